//! Reflect.

use super::function::call_spreading;
use super::object::{descriptor_value, key_array, parse_prototype, prototype_value};
use crate::error;
use crate::runtime::{Args, Builtin, Descriptor, JsResult, Member, Object, PropertyKey, Value, Vm};

pub static REFLECT: Builtin = Builtin::object(&[
    Member::method("defineProperty", 3, define_property),
    Member::method("deleteProperty", 2, delete_property),
    Member::method("apply", 3, apply),
    Member::method("construct", 2, construct),
    Member::method("get", 2, get),
    Member::method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
    Member::method("getPrototypeOf", 1, |vm, args| target(vm, args)?.get_prototype_of(vm).map(prototype_value)),
    Member::method("has", 2, has),
    Member::method("isExtensible", 1, |vm, args| target(vm, args)?.is_extensible(vm).map(Value::bool)),
    Member::method("ownKeys", 1, own_keys),
    Member::method("preventExtensions", 1, |vm, args| target(vm, args)?.prevent_extensions(vm).map(Value::bool)),
    Member::method("set", 3, set),
    Member::method("setPrototypeOf", 2, set_prototype_of),
    Member::tag("Reflect"),
]);

fn target(vm: &mut Vm, args: Args) -> JsResult<Object> {
    args.get(0).as_object().ok_or_else(|| {
        let name = args.callee().native_spec().map_or("", |spec| spec.name);
        error!(vm, TypeError, "Reflect.{name} called on non-object")
    })
}

fn target_and_key(vm: &mut Vm, args: Args) -> JsResult<(Object, PropertyKey)> {
    Ok((target(vm, args)?, args.get(1).to_key(vm)?))
}

fn apply(vm: &mut Vm, args: Args) -> JsResult<Value> {
    args.get(0).expect_callable(vm)?;
    call_spreading(vm, args.get(0), args.get(1), None, args.get(2))
}

fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let constructor = args.get(0).expect_constructor(vm)?;
    let new_target = if args.len() > 2 { args.get(2).expect_constructor(vm)? } else { constructor };
    call_spreading(vm, constructor.into(), Value::UNDEFINED, Some(new_target), args.get(1))
}

fn define_property(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (target, key) = target_and_key(vm, args)?;
    let descriptor = Descriptor::from_value(vm, args.get(2))?;
    target.define_own_property(vm, key, descriptor).map(Value::bool)
}

fn delete_property(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (target, key) = target_and_key(vm, args)?;
    target.delete(vm, key).map(Value::bool)
}

fn get(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (target, key) = target_and_key(vm, args)?;
    target.get_keyed_for(vm, key, args.get(if args.len() > 2 { 2 } else { 0 }))
}

fn get_own_property_descriptor(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (target, key) = target_and_key(vm, args)?;
    descriptor_value(vm, target, key)
}

fn has(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (target, key) = target_and_key(vm, args)?;
    target.has_property(vm, key).map(Value::bool)
}

fn own_keys(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let target = target(vm, args)?;
    key_array(vm, target, |_| true)
}

fn set(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (target, key) = target_and_key(vm, args)?;
    target.set_for(vm, key, args.get(2), args.get(if args.len() > 3 { 3 } else { 0 })).map(Value::bool)
}

fn set_prototype_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (target, prototype) = (target(vm, args)?, parse_prototype(vm, args.get(1))?);
    target.set_prototype_of(vm, prototype).map(Value::bool)
}
