//! How each built-in kind of object is introduced, and what it holds besides its properties.

use super::layout::Outline;
use super::object::Title;
use super::{Inspector, Style};
use crate::builtins::collection::{MapData, MapIteratorData, SetData, SetIteratorData, WeakMapData, WeakSetData};
use crate::builtins::data_view::DataViewData;
use crate::builtins::date::DateData;
use crate::builtins::regexp;
use crate::bytecode::FunctionKind;
use crate::runtime::{
    ArrayBuffer, Cursor, ErrorData, Instance, Intrinsic, JsResult, List, NamespaceData, Object, Part, Promise, Span,
    TypedArray, Value,
};

pub(super) enum Contents {
    None,
    Note(&'static str),
    /// Values, each after a text.
    Labelled([Option<(&'static str, Value)>; 3]),
    Bytes(Span),
    /// The object has this many indexed elements.
    Elements(usize),
    Values(List),
    /// Keys and values in turn.
    Pairs(List),
}

impl Contents {
    pub fn is_empty(&self) -> bool {
        match self {
            Contents::None | Contents::Elements(0) => true,
            Contents::Values(list) | Contents::Pairs(list) => list.is_empty(),
            _ => false,
        }
    }
}

fn entries(mut cursor: Option<Cursor>) -> impl Iterator<Item = [Value; 2]> {
    std::iter::from_fn(move || cursor.as_mut()?.advance().map(Into::into))
}

fn braced(title: &str, contents: Contents) -> (Outline, Contents) {
    let is_list = matches!(contents, Contents::Elements(_));
    let open = [title, if title.is_empty() { "" } else { " " }, if is_list { "[" } else { "{" }].concat();
    (Outline { open, is_list, ..Outline::default() }, contents)
}

impl Inspector<'_> {
    /// `keys` are the properties to show, which an error amends.
    pub(super) fn classify(&mut self, object: Object, title: &Title, keys: List) -> JsResult<(Outline, Contents)> {
        if let Some(base) = self.base(object, title, keys)? {
            return Ok((Outline { base, ..braced("", Contents::None).0 }, Contents::None));
        }
        let (vm, class) = (&mut *self.vm, object.class().name);
        let (size, contents) = if let Some(len) = object.array_length().map(|len| len as usize) {
            if title.is_just("Array") {
                return Ok(braced("", Contents::Elements(len)));
            }
            (Some(len), Contents::Elements(len))
        } else if let Some(array) = TypedArray::of(object) {
            (Some(array.len()), Contents::Elements(array.len()))
        } else if let Some(buffer) = ArrayBuffer::of(object.into()) {
            (None, buffer.span().map_or(Contents::Note("(detached)"), Contents::Bytes))
        } else if object.data::<DataViewData>(vm).is_some_and(|view| view.span().is_some()) {
            let mut part = |label, name: &'static str| object.get(vm, name).map(|value| Some((label, value)));
            let parts = [part("[byteLength]: ", "byteLength")?, part("[byteOffset]: ", "byteOffset")?];
            (None, Contents::Labelled([parts[0], parts[1], part("[buffer]: ", "buffer")?]))
        } else if object.is_arguments() && title.is_just("Object") {
            return Ok(braced("[Arguments]", Contents::None));
        } else if title.is_just("Object") {
            return Ok(braced("", Contents::None));
        } else {
            return self.collection(object, title);
        };
        Ok(braced(&title.text(class, size), contents))
    }

    fn collection(&mut self, object: Object, title: &Title) -> JsResult<(Outline, Contents)> {
        let (vm, class, value) = (&mut *self.vm, object.class().name, Value::from(object));
        let iterator = Instance::<MapIteratorData>::from_value(value)
            .map(|iterator| ("Map", iterator.cursor.get(), iterator.part))
            .or_else(|| {
                Instance::<SetIteratorData>::from_value(value)
                    .map(|iterator| ("Set", iterator.cursor.get(), iterator.part))
            });
        let (size, contents) = if let Some(map) = Instance::<MapData>::from_value(value) {
            let parts = List::new(vm);
            entries(Some(map.entries.cursor())).flatten().for_each(|part| parts.push(vm, part));
            (Some(parts.len() / 2), Contents::Pairs(parts))
        } else if let Some(set) = Instance::<SetData>::from_value(value) {
            let values = List::new(vm);
            entries(Some(set.entries.cursor())).for_each(|[key, _]| values.push(vm, key));
            (Some(values.len()), Contents::Values(values))
        } else if let Some((kind, cursor, part)) = iterator {
            let values = List::new(vm);
            for entry in entries(cursor) {
                let value = match part {
                    Part::Keys => entry[0],
                    Part::Values => entry[1],
                    Part::Entries => vm.new_array(&entry).into(),
                };
                values.push(vm, value);
            }
            let noun = if matches!(part, Part::Entries) { "Entries" } else { "Iterator" };
            return Ok(braced(&format!("[{kind} {noun}]"), Contents::Values(values)));
        } else if object.is::<WeakMapData>() || object.is::<WeakSetData>() {
            (None, Contents::Note("<items unknown>"))
        } else if let Some(promise) = Promise::from_value(value) {
            let labelled = |label, value| Contents::Labelled([Some((label, value)), None, None]);
            let settled = |outcome: Result<_, _>| {
                outcome.map_or_else(|reason| labelled("<rejected> ", reason), |value| labelled("", value))
            };
            (None, promise.outcome().map_or(Contents::Note("<pending>"), settled))
        } else if object.is::<NamespaceData>() {
            return Ok(braced("[Module: null prototype]", Contents::None));
        } else {
            (None, Contents::None)
        };
        Ok(braced(&title.text(class, size), contents))
    }

    /// The text of an object that needs no braces unless it has properties.
    fn base(&mut self, object: Object, title: &Title, keys: List) -> JsResult<Option<String>> {
        let (class, inner) = (object.class().name, Value::from(object).unwrapped(self.vm));
        let titled =
            |text: String| if title.is_just(class) { text } else { format!("{} {text}", title.text(class, None)) };
        let (text, style) = if object.is_callable() {
            (self.function(object, title)?, Style::Special)
        } else if object.is::<ErrorData>() || title.constructor.is_some() && self.inherits_from_error(object)? {
            return self.error(object, title, keys).map(Some);
        } else if let Some(literal) = regexp::literal_text(self.vm, object) {
            (titled(literal.to_string()), Style::RegExp)
        } else if let Some(date) = object.data::<DateData>(self.vm) {
            (titled(date.to_iso().unwrap_or_else(|| "Invalid Date".into())), Style::Date)
        } else if !inner.is_object() {
            let kind = if inner.as_bigint().is_some() { "bigint" } else { inner.type_name().text() };
            let kind = (kind[..1].to_uppercase() + &kind[1..]).replace("Bigint", "BigInt");
            let subclass = title.constructor.as_ref().filter(|&name| *name != kind).map(|name| format!(" ({name})"));
            let text = super::inspect(self.vm, inner, super::Options { colors: false, ..self.options })?;
            let style = if inner.is_string() { Style::String } else { Style::Number };
            (format!("[{kind}{}: {text}]", subclass.unwrap_or_default()), style)
        } else {
            return Ok(None);
        };
        Ok(Some(if keys.is_empty() { self.styled(text, style) } else { text }))
    }

    /// Errors made in the old way, by a function whose prototype is one, are errors too.
    fn inherits_from_error(&mut self, object: Object) -> JsResult<bool> {
        let prototype = self.vm.existing_intrinsic(Intrinsic::ErrorPrototype);
        prototype.map_or(Ok(false), |prototype| object.inherits_from(self.vm, prototype))
    }

    fn name_of(&mut self, function: Object) -> JsResult<Option<String>> {
        let name = function.get(self.vm, "name")?.as_string().filter(|name| !name.is_empty());
        Ok(name.map(|name| name.to_rust(self.vm)))
    }

    fn function(&mut self, function: Object, title: &Title) -> JsResult<String> {
        let (name, info) = (self.name_of(function)?, function.as_closure().map(|closure| closure.code.info.clone()));
        let is_class = |kind| matches!(kind, FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor);
        if info.as_ref().is_some_and(|info| is_class(info.kind)) {
            let parent = function.prototype().map(|parent| self.name_of(parent)).transpose()?.flatten();
            let extends = parent.map(|parent| format!(" extends {parent}")).unwrap_or_default();
            return Ok(format!("[class {}{extends}]", name.as_deref().unwrap_or("(anonymous)")));
        }
        let kind = match info.map_or((false, false), |info| (info.is_async, info.is_generator)) {
            (false, false) => "Function",
            (false, true) => "GeneratorFunction",
            (true, false) => "AsyncFunction",
            (true, true) => "AsyncGeneratorFunction",
        };
        let name = name.map_or(" (anonymous)".into(), |name| format!(": {name}"));
        Ok(match &title.constructor {
            None => format!("[{kind} (null prototype){name}]"),
            Some(constructor) if constructor == kind => format!("[{kind}{name}]"),
            Some(constructor) => format!("[{kind}{name}] {constructor}"),
        })
    }

    fn error(&mut self, error: Object, title: &Title, keys: List) -> JsResult<String> {
        let vm = &mut *self.vm;
        let mut part = |name: &'static str| match error.get(vm, name)? {
            value if value.is_nullish() || value.as_symbol().is_some() => Ok(String::new()),
            value => value.to_string(vm).map(|text| text.to_rust(vm)),
        };
        let parts = [("name", part("name")?), ("message", part("message")?), ("stack", part("stack")?)];
        let [name, message, stack] = parts.each_ref().map(|(_, text)| text.as_str());
        let mut text = match (stack, name, message) {
            ("", only, "") | ("", "", only) => only.to_owned(),
            ("", _, _) => format!("{name}: {message}"),
            _ => stack.to_owned(),
        };

        // Properties that the stack already shows are left out, and two that are not enumerable are added.
        let repeated = parts.each_ref().map(|(key, part)| text.contains(part.as_str()).then(|| vm.key(*key)));
        let given = List::from_slice(vm, &keys.iter().collect::<Vec<_>>());
        keys.truncate(0);
        given
            .keys()
            .filter(|&key| self.options.show_hidden || !repeated.contains(&Some(key)))
            .for_each(|key| keys.push_key(vm, key));
        for key in ["cause", "errors"].map(|name| vm.key(name)) {
            if error.has_own_property(vm, key)? && !keys.keys().any(|known| known == key) {
                keys.push_key(vm, key);
            }
        }

        let is_headed = text.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '\n']));
        let class = title.text("Error", None);
        if name.ends_with("Error") && is_headed && class != name {
            text.replace_range(..name.len(), &if class.contains(name) { class } else { format!("{class} [{name}]") });
        }
        let frames = text.find(message).map_or(0, |start| start + message.len());
        Ok(self.indented(if text[frames..].contains("\n    at") { text } else { format!("[{text}]") }))
    }
}
