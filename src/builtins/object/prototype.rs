//! Object.prototype.

use super::{prototype_value, set_prototype_or_throw};
use crate::builtins::is_array;
use crate::runtime::{
    Args, Base, Builtin, Descriptor, Intrinsic, JsResult, Member, NativeSpec, Object, Property, Query, Unpacked, Value,
    Vm, WellKnown,
};
use crate::throw;

pub static PROTOTYPE: Builtin = Builtin {
    base: Base::Custom(make),
    parent: None,
    members: &[
        Member::constructor(Intrinsic::Object),
        Member::method("__defineGetter__", 2, |vm, args| define_accessor(vm, args, true)),
        Member::method("__defineSetter__", 2, |vm, args| define_accessor(vm, args, false)),
        Member::typed(
            "hasOwnProperty",
            1,
            |vm, args| Ok(own_property(vm, args)?.is_some().into()),
            Query::HasOwnProperty.typed(),
        ),
        Member::method("__lookupGetter__", 1, |vm, args| Ok(look_up(vm, args)?.get.unwrap_or_default())),
        Member::method("__lookupSetter__", 1, |vm, args| Ok(look_up(vm, args)?.set.unwrap_or_default())),
        Member::method("isPrototypeOf", 1, is_prototype_of),
        Member::method("propertyIsEnumerable", 1, property_is_enumerable),
        Member::method("toString", 0, |vm, args| to_string(vm, args.this())),
        Member::method("valueOf", 0, |vm, args| args.this().to_object(vm).map(Value::from)),
        Member::Accessor(&[
            NativeSpec::new("get __proto__", 0, get_proto),
            NativeSpec::new("set __proto__", 1, set_proto),
        ]),
        Member::method("toLocaleString", 0, |vm, args| args.this().invoke(vm, "toString", &[])),
    ],
};

fn make(vm: &mut Vm, parent: Option<Object>) -> Object {
    let prototype = Object::new(vm, parent, ());
    prototype.header().add(Object::IMMUTABLE_PROTOTYPE);
    prototype
}

fn own_property(vm: &mut Vm, args: Args) -> JsResult<Option<Property>> {
    let key = args.get(0).to_key(vm)?;
    args.this().to_object(vm)?.get_own_property(vm, key)
}

fn property_is_enumerable(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(own_property(vm, args)?.is_some_and(Property::is_enumerable).into())
}

fn is_prototype_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some(object) = args.get(0).as_object() else { return Ok(Value::FALSE) };
    let ancestor = args.this().to_object(vm)?;
    object.inherits_from(vm, ancestor).map(Value::bool)
}

/// Object.prototype.toString.
pub fn to_string(vm: &mut Vm, this: Value) -> JsResult<Value> {
    let builtin = match this.unwrapped(vm).unpack() {
        Unpacked::Undefined => return Ok(vm.static_string("[object Undefined]").into()),
        Unpacked::Null => return Ok(vm.static_string("[object Null]").into()),
        Unpacked::Bool(_) => "[object Boolean]",
        Unpacked::Number(_) => "[object Number]",
        Unpacked::String(_) => "[object String]",
        Unpacked::Symbol(_) | Unpacked::BigInt(_) => "[object Object]",
        Unpacked::Object(_) if is_array(vm, this)? => "[object Array]",
        Unpacked::Object(object) if object.is_callable() => "[object Function]",
        Unpacked::Object(object) => match object.class().name {
            "Arguments" => "[object Arguments]",
            "Date" => "[object Date]",
            "Error" => "[object Error]",
            "RegExp" => "[object RegExp]",
            _ => "[object Object]",
        },
    };
    let Some(tag) = this.to_object(vm)?.get(vm, WellKnown::ToStringTag)?.as_string() else {
        return Ok(vm.static_string(builtin).into());
    };
    let (open, close) = (vm.static_string("[object "), vm.string("]"));
    open.concat(vm, tag)?.concat(vm, close).map(Value::from)
}

fn get_proto(vm: &mut Vm, args: Args) -> JsResult<Value> {
    args.this().to_object(vm)?.get_prototype_of(vm).map(prototype_value)
}

fn set_proto(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if args.this().is_nullish() {
        throw!(vm, TypeError, "set Object.prototype.__proto__ called on null or undefined");
    }
    if let Some(object) = args.this().as_object().filter(|_| args.get(0).is_object() || args.get(0).is_null()) {
        set_prototype_or_throw(vm, object, args.get(0).as_object())?;
    }
    Ok(Value::UNDEFINED)
}

fn define_accessor(vm: &mut Vm, args: Args, is_getter: bool) -> JsResult<Value> {
    let (object, function) = (args.this().to_object(vm)?, Some(args.get(1).expect_callable(vm)?.into()));
    let (get, set) = if is_getter { (function, None) } else { (None, function) };
    let descriptor = Descriptor { get, set, enumerable: Some(true), configurable: Some(true), ..Descriptor::default() };
    let key = args.get(0).to_key(vm)?;
    object.define_or_throw(vm, key, descriptor).map(|()| Value::UNDEFINED)
}

/// The descriptor of an own or inherited property, or an empty one.
fn look_up(vm: &mut Vm, args: Args) -> JsResult<Descriptor> {
    let (mut next, key) = (Some(args.this().to_object(vm)?), args.get(0).to_key(vm)?);
    while let Some(object) = next {
        if let Some(property) = object.get_own_property(vm, key)? {
            return Ok(property.into());
        }
        next = object.get_prototype_of(vm)?;
        vm.poll()?;
    }
    Ok(Descriptor::default())
}
