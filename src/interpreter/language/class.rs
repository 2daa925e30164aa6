//! The making of classes, and `super`.

use crate::runtime::{Attrs, Intrinsic, JsResult, Object, Property, Throw, Value, Vm};
use crate::{error, throw};

/// A class's prototype object, and the prototype of its constructor.
pub fn new_prototypes(vm: &mut Vm, heritage: Value) -> JsResult<(Object, Object)> {
    let functions = vm.intrinsic(Intrinsic::FunctionPrototype);
    let parent = match heritage.as_object() {
        Some(parent) if parent.is_constructor() => parent,
        None if heritage.is_hole() => return Ok((vm.new_object(), functions)),
        None if heritage.is_null() => return Ok((Object::new(vm, None, ()), functions)),
        _ => throw!(vm, TypeError, "Class extends value {} is not a constructor or null", heritage.describe(vm)),
    };
    let prototype = parent.get(vm, vm.names.prototype)?;
    if !prototype.is_object() && !prototype.is_null() {
        throw!(vm, TypeError, "Class extends value does not have valid prototype property {}", prototype.describe(vm));
    }
    Ok((Object::new(vm, prototype.as_object(), ()), parent))
}

pub fn link(vm: &mut Vm, constructor: Object, prototype: Object, parent: Object) {
    constructor.ordinary_set_prototype_of(vm, Some(parent));
    constructor.add(vm, vm.names.prototype, Property::data(prototype, Attrs::NONE));
    prototype.add(vm, "constructor", Property::data(constructor, Attrs::HIDDEN));
}

/// The error for what a derived constructor returns, which belongs to its caller's realm.
pub fn bad_result(vm: &mut Vm, result: Value) -> Throw {
    let realm = vm.stack_frames().nth(1).map_or(vm.realm, |caller| caller.code.realm);
    vm.in_realm(realm, |vm| match result {
        Value::HOLE => vm.uninitialized("this"),
        _ => error!(vm, TypeError, "Derived constructors may only return object or undefined"),
    })
}

pub fn get_super(vm: &mut Vm, base: Value, key: Value, this: Value) -> JsResult<Value> {
    let Some(base) = base.as_object() else {
        throw!(vm, TypeError, "Cannot read properties of null (reading '{}')", describe_key(vm, key));
    };
    let key = key.to_key(vm)?;
    base.get_for(vm, key, this)
}

pub fn set_super(vm: &mut Vm, base: Value, key: Value, this: Value, value: Value, strict: bool) -> JsResult<()> {
    let Some(base) = base.as_object() else {
        throw!(vm, TypeError, "Cannot set properties of null (setting '{}')", describe_key(vm, key));
    };
    let key = key.to_key(vm)?;
    if !base.set_for(vm, key, value, this)? && strict {
        throw!(vm, TypeError, "Cannot assign to read only property '{key}' of object '{}'", this.describe(vm));
    }
    Ok(())
}

fn describe_key(vm: &mut Vm, key: Value) -> String {
    match key.as_string() {
        Some(name) => name.to_rust(vm),
        None => key.describe(vm),
    }
}
