//! The options of `util.inspect`.

use crate::runtime::{JsResult, Object, Value, Vm};
use crate::untraced;

/// Each is as Node documents it. A VM's state of this type holds its defaults.
#[derive(Clone, Copy)]
pub struct Options {
    pub depth: f64,
    pub break_length: f64,
    pub max_array_length: f64,
    pub max_string_length: f64,
    /// How many inner levels may share a line. Infinity stands for `true`, which is a layout of its own.
    pub compact: f64,
    pub colors: bool,
    pub show_hidden: bool,
    pub custom: bool,
    pub sorted: bool,
    pub getters: bool,
}

untraced!(Options);

impl Default for Options {
    fn default() -> Options {
        Options {
            depth: 2.0,
            break_length: 80.0,
            max_array_length: 100.0,
            max_string_length: 10_000.0,
            compact: 3.0,
            colors: false,
            show_hidden: false,
            custom: true,
            sorted: false,
            getters: false,
        }
    }
}

impl Options {
    fn limits(&mut self) -> [(&'static str, &mut f64); 5] {
        [
            ("depth", &mut self.depth),
            ("breakLength", &mut self.break_length),
            ("maxArrayLength", &mut self.max_array_length),
            ("maxStringLength", &mut self.max_string_length),
            ("compact", &mut self.compact),
        ]
    }

    fn switches(&mut self) -> [(&'static str, &mut bool); 5] {
        [
            ("colors", &mut self.colors),
            ("showHidden", &mut self.show_hidden),
            ("customInspect", &mut self.custom),
            ("sorted", &mut self.sorted),
            ("getters", &mut self.getters),
        ]
    }

    /// The VM's defaults, overridden by the properties of `given` if that is an object.
    pub fn from_value(vm: &mut Vm, given: Value) -> JsResult<Options> {
        let mut options = *vm.state::<Options>();
        let Some(given) = given.as_object() else { return Ok(options) };
        for (name, limit) in options.limits() {
            match given.get(vm, name)? {
                Value::UNDEFINED => {}
                Value::NULL | Value::TRUE => *limit = f64::INFINITY,
                value => *limit = value.to_number(vm)?,
            }
        }
        for (name, switch) in options.switches() {
            *switch = given.get(vm, name)?.defined().map_or(*switch, Value::to_boolean);
        }
        Ok(options)
    }

    /// `library` is the module that has `stylize`.
    pub fn to_object(mut self, vm: &mut Vm, library: Value) -> JsResult<Object> {
        let (object, stylize) = (vm.new_object(), library.get(vm, if self.colors { "stylize" } else { "plain" })?);
        object.set(vm, "stylize", stylize)?;
        self.limits().into_iter().try_for_each(|(name, limit)| object.set(vm, name, *limit))?;
        self.switches().into_iter().try_for_each(|(name, switch)| object.set(vm, name, *switch))?;
        Ok(object)
    }

    pub(super) fn is_dense_layout(&self) -> bool {
        self.compact == f64::INFINITY
    }
}
