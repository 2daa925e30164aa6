//! What the `toLocale` methods give for `en-US`. Any other locale, and any option that is not known here, is refused.

mod number;

pub use number::format_number;

use crate::runtime::{JsResult, Object, Throw, Value, Vm};
use crate::{error, throw};

/// Throws unless the first choice among `locales` is American English.
pub fn check_locale(vm: &mut Vm, locales: Value) -> JsResult<()> {
    let first = match locales.as_object() {
        Some(list) => list.get(vm, 0u32)?,
        None if locales.is_null() => throw!(vm, TypeError, "Cannot convert undefined or null to object"),
        None => locales,
    };
    let Some(tag) = first.as_string().map(|tag| tag.to_rust(vm)) else { return Ok(()) };
    // No locale is called "default", so Node.js falls back to its own.
    if !["en", "en-US", "und", "default"].iter().any(|known| known.eq_ignore_ascii_case(&tag)) {
        throw!(vm, RangeError, "Unsupported locale {}: only en-US is available", first.describe(vm));
    }
    Ok(())
}

/// An options argument.
#[derive(Clone, Copy)]
pub struct Options(Option<Object>);

impl Options {
    pub fn new(vm: &mut Vm, options: Value) -> JsResult<Options> {
        options.defined().map(|options| options.to_object(vm)).transpose().map(Options)
    }

    fn get(self, vm: &mut Vm, name: &'static str) -> JsResult<Option<Value>> {
        self.0.map_or(Ok(None), |options| options.get(vm, name).map(Value::defined))
    }

    pub fn flag(self, vm: &mut Vm, name: &'static str) -> JsResult<Option<bool>> {
        Ok(self.get(vm, name)?.map(Value::to_boolean))
    }

    /// One of the `known` words, in any case.
    pub fn choice(self, vm: &mut Vm, name: &'static str, known: &[&'static str]) -> JsResult<Option<&'static str>> {
        let Some(value) = self.get(vm, name)? else { return Ok(None) };
        let word = value.to_string(vm)?.to_rust(vm);
        let found = known.iter().copied().find(|known| known.eq_ignore_ascii_case(&word));
        found.map(Some).ok_or_else(|| unsupported(vm, name, value))
    }

    /// A whole number from `least` to `most`.
    pub fn count(self, vm: &mut Vm, name: &'static str, least: u8, most: u8) -> JsResult<Option<i32>> {
        match self.get(vm, name)?.map(|value| value.to_number(vm)).transpose()? {
            Some(count) if !(least.into()..=most.into()).contains(&count) => {
                throw!(vm, RangeError, "{name} value is out of range.")
            }
            count => Ok(count.map(|count| count as i32)),
        }
    }

    /// Refuses each option that has another value than its default. An empty default allows none.
    pub fn require_defaults(self, vm: &mut Vm, defaults: &[(&'static str, &'static str)]) -> JsResult<()> {
        defaults.iter().try_for_each(|&(name, default)| self.choice(vm, name, &[default]).map(drop))
    }
}

fn unsupported(vm: &mut Vm, name: &str, value: Value) -> Throw {
    error!(vm, RangeError, "Unsupported value {} for the option {name}", value.describe(vm))
}
