//! The Object constructor.

mod prototype;

pub use self::prototype::{PROTOTYPE, to_string};
use super::proxy::Proxy;
use crate::runtime::{
    Args, Attrs, Builtin, CellKind, Descriptor, IntegrityLevel, Intrinsic, IteratorRecord, JsResult, List, Member,
    NativeSpec, Object, Property, PropertyKey, Query, Value, Vm,
};
use crate::{error, throw};

pub static OBJECT: Builtin = Builtin::constructor(
    NativeSpec::new("Object", 1, construct),
    &[
        Member::prototype(Intrinsic::ObjectPrototype),
        Member::method("assign", 2, assign),
        Member::method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
        Member::method("getOwnPropertyDescriptors", 1, get_own_property_descriptors),
        Member::method("getOwnPropertyNames", 1, get_own_property_names),
        Member::method("getOwnPropertySymbols", 1, get_own_property_symbols),
        Member::typed("hasOwn", 2, has_own, Query::HasOwn.typed()),
        Member::typed("is", 2, |vm, args| Ok(args.get(0).same_value(vm, args.get(1)).into()), Query::SameValue.typed()),
        Member::method("preventExtensions", 1, prevent_extensions),
        Member::method("seal", 1, |vm, args| set_integrity_level(vm, args.get(0), IntegrityLevel::Sealed)),
        Member::method("create", 2, create),
        Member::method("defineProperties", 2, define_properties),
        Member::method("defineProperty", 3, define_property),
        Member::method("freeze", 1, |vm, args| set_integrity_level(vm, args.get(0), IntegrityLevel::Frozen)),
        Member::method("getPrototypeOf", 1, get_prototype_of),
        Member::method("setPrototypeOf", 2, set_prototype_of),
        Member::method("isExtensible", 1, is_extensible),
        Member::method("isFrozen", 1, |vm, args| test_integrity_level(vm, args.get(0), IntegrityLevel::Frozen)),
        Member::method("isSealed", 1, |vm, args| test_integrity_level(vm, args.get(0), IntegrityLevel::Sealed)),
        Member::method("keys", 1, |vm, args| args.get(0).to_object(vm)?.enumerable_names(vm).map(Value::from)),
        Member::method("entries", 1, |vm, args| args.get(0).to_object(vm)?.enumerable_entries(vm).map(Value::from)),
        Member::method("fromEntries", 1, from_entries),
        Member::method("values", 1, |vm, args| args.get(0).to_object(vm)?.enumerable_values(vm).map(Value::from)),
        Member::method("groupBy", 2, group_by),
    ],
);

pub fn prototype_value(prototype: Option<Object>) -> Value {
    prototype.map_or(Value::NULL, Value::from)
}

pub fn parse_prototype(vm: &mut Vm, prototype: Value) -> JsResult<Option<Object>> {
    if !prototype.is_object() && !prototype.is_null() {
        throw!(vm, TypeError, "Object prototype may only be an Object or null: {}", prototype.describe(vm));
    }
    Ok(prototype.as_object())
}

/// The descriptor object of an own property, or `undefined`.
pub fn descriptor_value(vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<Value> {
    let property = object.get_own_property(vm, key)?;
    Ok(property.map(|property| Descriptor::from(property).to_object(vm).into()).unwrap_or_default())
}

/// An array of the own keys that pass.
pub fn key_array(vm: &mut Vm, object: Object, keep: fn(&PropertyKey) -> bool) -> JsResult<Value> {
    let (keys, mut count) = (object.own_keys(vm)?, 0);
    for key in keys.keys().filter(keep) {
        let name = key.to_value(vm);
        keys.set(vm, count, name);
        count += 1;
    }
    keys.truncate(count);
    Ok(keys.as_array().into())
}

fn is_name(key: PropertyKey) -> bool {
    key.as_symbol().is_none()
}

fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = match args.new_target().filter(|&new_target| new_target != args.callee()) {
        Some(new_target) => vm.new_from_constructor(new_target, Intrinsic::ObjectPrototype, |_| ())?,
        None if args.get(0).is_nullish() => vm.new_object(),
        None => args.get(0).to_object(vm)?,
    };
    Ok(object.into())
}

fn assign(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let target = args.get(0).to_object(vm)?;
    for source in args.rest(1).iter().filter(|source| !source.is_nullish()) {
        let source = source.to_object(vm)?;
        if !target.try_copy_record(vm, source) {
            source.visit_enumerable(vm, &|_| true, &mut |vm, key, value| target.set_keyed(vm, key, value, true))?;
        }
    }
    Ok(target.into())
}

fn create(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let prototype = parse_prototype(vm, args.get(0))?;
    let object = Object::new(vm, prototype, ());
    args.get(1).defined().map_or(Ok(object.into()), |properties| define_all(vm, object, properties))
}

/// ObjectDefineProperties.
fn define_all(vm: &mut Vm, object: Object, properties: Value) -> JsResult<Value> {
    // The descriptors wait in a vector, and what they refer to in a list, where the collector sees it.
    let (mut descriptors, roots) = (Vec::new(), List::new(vm));
    properties.to_object(vm)?.visit_enumerable(vm, &|_| true, &mut |vm, key, value| {
        let descriptor = Descriptor::from_value(vm, value)?;
        roots.push_key(vm, key);
        [descriptor.value, descriptor.get, descriptor.set].into_iter().flatten().for_each(|root| roots.push(vm, root));
        descriptors.push((key, descriptor));
        Ok(())
    })?;
    descriptors.into_iter().try_for_each(|(key, descriptor)| object.define_or_throw(vm, key, descriptor))?;
    std::hint::black_box(roots);
    Ok(object.into())
}

fn define_properties(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = args.get(0).as_object();
    let object = object.ok_or_else(|| error!(vm, TypeError, "Object.defineProperties called on non-object"))?;
    define_all(vm, object, args.get(1))
}

fn define_property(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = args.get(0).as_object();
    let object = object.ok_or_else(|| error!(vm, TypeError, "Object.defineProperty called on non-object"))?;
    let (key, descriptor) = (args.get(1).to_key(vm)?, Descriptor::from_value(vm, args.get(2))?);
    object.define_or_throw(vm, key, descriptor).map(|()| object.into())
}

/// The key and the value in an item for `Object.fromEntries` or a map.
pub fn read_entry(vm: &mut Vm, item: Value) -> JsResult<[Value; 2]> {
    let Some(entry) = item.as_object() else {
        throw!(vm, TypeError, "Iterator value {} is not an entry object", item.describe(vm));
    };
    Ok([entry.get(vm, 0u32)?, entry.get(vm, 1u32)?])
}

fn from_entries(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = vm.new_object();
    IteratorRecord::open(vm, args.get(0))?.for_each(vm, &mut |vm, entry| {
        let [key, value] = read_entry(vm, entry)?;
        let key = key.to_key(vm)?;
        object.put_keyed(vm, key, value);
        Ok(())
    })?;
    Ok(object.into())
}

/// GroupBy. `group_of` gives the array for a key that the callback has chosen.
pub fn fill_groups(vm: &mut Vm, args: Args, group_of: &dyn Fn(&mut Vm, Value) -> JsResult<Object>) -> JsResult<()> {
    let (callback, mut index) = (args.get(1).expect_callable(vm)?, 0u64);
    IteratorRecord::open(vm, args.get(0))?.for_each(vm, &mut |vm, item| {
        let key = vm.call(callback, Value::UNDEFINED, &[item, index.into()])?;
        index += 1;
        group_of(vm, key).map(|group| group.push_dense(vm, item))
    })
}

fn group_by(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if args.get(0).is_nullish() {
        throw!(vm, TypeError, "Object.groupBy called on null or undefined");
    }
    let groups = Object::new(vm, None, ());
    fill_groups(vm, args, &|vm, key| {
        let key = key.to_key(vm)?;
        Ok(groups.get(vm, key)?.as_object().unwrap_or_else(|| {
            let group = vm.new_array(&[]);
            groups.put_keyed(vm, key, group.into());
            group
        }))
    })?;
    Ok(groups.into())
}

fn get_own_property_descriptor(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, key) = (args.get(0).to_object(vm)?, args.get(1).to_key(vm)?);
    descriptor_value(vm, object, key)
}

fn get_own_property_descriptors(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, descriptors) = (args.get(0).to_object(vm)?, vm.new_object());
    for key in object.own_keys(vm)?.keys() {
        if let Some(descriptor) = descriptor_value(vm, object, key)?.defined() {
            descriptors.add(vm, key, Property::data(descriptor, Attrs::ALL));
        }
        vm.poll()?;
    }
    Ok(descriptors.into())
}

fn get_own_property_names(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = args.get(0).to_object(vm)?;
    key_array(vm, object, |&key| is_name(key))
}

fn get_own_property_symbols(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = args.get(0).to_object(vm)?;
    key_array(vm, object, |&key| !is_name(key))
}

fn has_own(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, key) = (args.get(0).to_object(vm)?, args.get(1).to_key(vm)?);
    object.has_own_property(vm, key).map(Value::bool)
}

fn get_prototype_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    args.get(0).to_object(vm)?.get_prototype_of(vm).map(prototype_value)
}

fn set_prototype_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if args.get(0).is_nullish() {
        throw!(vm, TypeError, "Object.setPrototypeOf called on null or undefined");
    }
    let prototype = parse_prototype(vm, args.get(1))?;
    args.get(0).as_object().map_or(Ok(()), |object| set_prototype_or_throw(vm, object, prototype))?;
    Ok(args.get(0))
}

fn set_prototype_or_throw(vm: &mut Vm, object: Object, prototype: Option<Object>) -> JsResult<()> {
    match object.set_prototype_of(vm, prototype)? {
        true => Ok(()),
        _ if Proxy::of(vm, object).is_some() => {
            throw!(vm, TypeError, "'setPrototypeOf' on proxy: trap returned falsish")
        }
        _ if object.header().has(Object::IMMUTABLE_PROTOTYPE) => {
            throw!(vm, TypeError, "Immutable prototype object 'Object.prototype' cannot have their prototype set")
        }
        _ if object.is_extensible(vm)? => throw!(vm, TypeError, "Cyclic __proto__ value"),
        _ => throw!(vm, TypeError, "{} is not extensible", Value::from(object).describe(vm)),
    }
}

fn is_extensible(vm: &mut Vm, args: Args) -> JsResult<Value> {
    args.get(0).as_object().map_or(Ok(false), |object| object.is_extensible(vm)).map(Value::bool)
}

fn prevent_extensions_or_throw(vm: &mut Vm, object: Object) -> JsResult<()> {
    if object.prevent_extensions(vm)? { Ok(()) } else { throw!(vm, TypeError, "Cannot prevent extensions") }
}

fn prevent_extensions(vm: &mut Vm, args: Args) -> JsResult<Value> {
    args.get(0).as_object().map_or(Ok(()), |object| prevent_extensions_or_throw(vm, object)).map(|()| args.get(0))
}

/// SetIntegrityLevel.
fn set_integrity_level(vm: &mut Vm, value: Value, level: IntegrityLevel) -> JsResult<Value> {
    let Some(object) = value.as_object() else { return Ok(value) };
    if object.kind() < CellKind::TypedArray {
        object.ordinary_set_integrity_level(vm, level);
        return Ok(value);
    }
    prevent_extensions_or_throw(vm, object)?;
    for key in object.own_keys(vm)?.keys() {
        let mut descriptor = Descriptor { configurable: Some(false), ..Descriptor::default() };
        if level == IntegrityLevel::Frozen {
            let Some(current) = object.get_own_property(vm, key)? else { continue };
            descriptor.writable = current.as_accessor().is_none().then_some(false);
        }
        object.define_or_throw(vm, key, descriptor)?;
    }
    Ok(value)
}

/// TestIntegrityLevel.
fn test_integrity_level(vm: &mut Vm, value: Value, level: IntegrityLevel) -> JsResult<Value> {
    let Some(object) = value.as_object() else { return Ok(Value::TRUE) };
    if object.is_extensible(vm)? {
        return Ok(Value::FALSE);
    }
    let forbidden = Attrs::CONFIGURABLE.with(Attrs::WRITABLE, level == IntegrityLevel::Frozen);
    if object.kind() < CellKind::TypedArray {
        return Ok((!object.has_property_with(forbidden)).into());
    }
    for key in object.own_keys(vm)?.keys() {
        if object.get_own_property(vm, key)?.is_some_and(|property| property.attrs.has(forbidden)) {
            return Ok(Value::FALSE);
        }
    }
    Ok(Value::TRUE)
}
