//! Values as text, in the format of Node's `util.inspect`.

mod format;
mod layout;
mod object;
mod options;
mod primitive;
mod special;

pub use format::format;
pub use layout::display_width;
pub use options::Options;

pub use self::object::named_keys;
use super::library;
use crate::builtins::{self, proxy::Proxy};
use crate::runtime::{JsResult, Object, Value, Vm};

/// The colour of a piece of text on a terminal.
#[derive(Clone, Copy)]
enum Style {
    Special,
    Number,
    Undefined,
    Null,
    String,
    Date,
    RegExp,
}

struct Inspector<'a> {
    vm: &'a mut Vm,
    options: Options,
    /// The objects being printed, outermost first. These and the next are only compared, so they need no roots.
    ancestors: Vec<Object>,
    /// The objects that contain themselves, in the order of their reference numbers.
    circular: Vec<Object>,
    indentation: usize,
    /// The level of the object most recently entered.
    latest_level: usize,
}

pub fn inspect(vm: &mut Vm, value: Value, options: Options) -> JsResult<String> {
    Inspector { vm, options, ancestors: Vec::new(), circular: Vec::new(), indentation: 0, latest_level: 0 }
        .value(value, 0)
}

impl Inspector<'_> {
    fn styled(&self, text: impl Into<String>, style: Style) -> String {
        let (on, off) = match style {
            _ if !self.options.colors => return text.into(),
            Style::Special => (36, 39),
            Style::Number => (33, 39),
            Style::Undefined => (90, 39),
            Style::Null => (1, 22),
            Style::String => (32, 39),
            Style::Date => (35, 39),
            Style::RegExp => (31, 39),
        };
        format!("\x1b[{on}m{}\x1b[{off}m", text.into())
    }

    fn value(&mut self, value: Value, level: usize) -> JsResult<String> {
        let Some(outer) = value.as_object() else { return self.primitive(value) };
        self.vm.check_native_stack()?;
        self.vm.poll()?;
        // A proxy shows its target, so that printing springs no traps.
        let (mut object, mut proxies) = (outer, 0);
        while let Some(proxy) = Proxy::of(self.vm, object) {
            let Some((target, _)) = proxy.state else { return Ok(self.styled("<Revoked Proxy>", Style::Special)) };
            (object, proxies) = (target, proxies + 1);
        }
        if let Some(text) = self.custom(object, value, level)? {
            return Ok(text);
        }
        if self.ancestors.contains(&object) {
            let number = self.circular.iter().position(|&known| known == object).unwrap_or_else(|| {
                self.circular.push(object);
                self.circular.len() - 1
            });
            return Ok(self.styled(format!("[Circular *{}]", number + 1), Style::Special));
        }
        let text = self.object(object, level)?;
        self.vm.check_string_length(text.len())?;
        Ok(if proxies == 0 { text } else { format!("{}{text}{}", "Proxy(".repeat(proxies), ")".repeat(proxies)) })
    }

    /// A value that is part of an object at `level`.
    fn nested(&mut self, value: Value, level: usize) -> JsResult<String> {
        self.indentation += 2;
        let text = self.value(value, level + 1);
        self.indentation -= 2;
        text
    }

    /// What the object's `util.inspect.custom` method makes of it.
    fn custom(&mut self, object: Object, this: Value, level: usize) -> JsResult<Option<String>> {
        if !self.options.custom {
            return Ok(None);
        }
        let vm = &mut *self.vm;
        let name = vm.static_string("nodejs.util.inspect.custom");
        let symbol = builtins::registered_symbol(vm, name);
        let method = object.get(vm, symbol)?;
        if !method.is_callable() {
            return Ok(None);
        }
        let constructor = object.peek(vm, "constructor").and_then(Value::as_object);
        if constructor.and_then(|constructor| constructor.peek(vm, "prototype")) == Some(object.into()) {
            return Ok(None);
        }
        let options = Options { depth: self.options.depth - level as f64, ..self.options };
        let library = library::load(vm, "internal/inspect")?;
        let arguments = [options.depth.into(), options.to_object(vm, library)?.into(), library.get(vm, "inspect")?];
        match vm.call(method, this, &arguments)? {
            result if result == this => Ok(None),
            result if result.is_string() => {
                let text = result.to_string(vm)?.to_rust(vm);
                Ok(Some(self.indented(text)))
            }
            result => self.value(result, level).map(Some),
        }
    }

    /// Moves every line but the first to the present indentation.
    fn indented(&self, text: String) -> String {
        if self.indentation == 0 { text } else { text.replace('\n', &self.new_line(0)) }
    }

    fn new_line(&self, extra: usize) -> String {
        format!("\n{}", " ".repeat(self.indentation + extra))
    }
}

/// `... 3 more items`.
fn more(count: usize, noun: &str) -> String {
    format!("... {count} more {noun}{}", if count == 1 { "" } else { "s" })
}
