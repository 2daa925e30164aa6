//! Variables that are properties: those of a `with` object, and those that `eval` adds to a function.

use crate::runtime::{Attrs, JsResult, Object, Property, PropertyKey, Value, Vm, WellKnown};
use crate::throw;

pub fn declare(vm: &mut Vm, variables: Object, name: PropertyKey) {
    if variables.ordinary_get_own_property(vm, name).is_none() {
        variables.add(vm, name, Property::data(Value::UNDEFINED, Attrs::ALL));
    }
}

/// HasBinding.
pub fn has(vm: &mut Vm, object: Object, name: PropertyKey, is_with: bool) -> JsResult<bool> {
    let is_present = object.has_property(vm, name)?;
    if !is_present || !is_with {
        return Ok(is_present);
    }
    match object.get(vm, WellKnown::Unscopables)?.as_object() {
        Some(unscopables) => Ok(!unscopables.get(vm, name)?.to_boolean()),
        None => Ok(true),
    }
}

/// GetBindingValue. The property may have gone since it was found.
pub fn get(vm: &mut Vm, object: Object, name: PropertyKey, strict: bool) -> JsResult<Value> {
    match object.get_if_present(vm, name)? {
        None if strict => throw!(vm, ReferenceError, "{name} is not defined"),
        value => Ok(value.unwrap_or_default()),
    }
}

/// SetMutableBinding.
pub fn set(vm: &mut Vm, object: Object, name: PropertyKey, value: Value, strict: bool) -> JsResult<()> {
    if !object.has_property(vm, name)? && strict {
        throw!(vm, ReferenceError, "{name} is not defined");
    }
    Value::from(object).set_property(vm, name, value, strict)
}
