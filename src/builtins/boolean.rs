//! Boolean objects (§20.3).

use crate::runtime::{Args, Builtin, Intrinsic, JsResult, Member, NativeSpec, Object, Query, Value, Vm, Wrapper};

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("Boolean", 1, construct).typed(Query::ToBoolean.typed()),
    &[Member::prototype(Intrinsic::BooleanPrototype)],
);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::Boolean),
    Member::method("toString", 0, |vm, args| Ok(this_boolean(vm, args)?.to_string(vm)?.into())),
    Member::method("valueOf", 0, this_boolean),
])
.made_by(|vm, parent| Object::new(vm, parent, Wrapper { primitive: Value::FALSE }));

fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let primitive = args.get(0).to_boolean().into();
    let Some(new_target) = args.new_target() else { return Ok(primitive) };
    Ok(vm.new_from_constructor(new_target, Intrinsic::BooleanPrototype, |_| Wrapper { primitive })?.into())
}

fn this_boolean(vm: &mut Vm, args: Args) -> JsResult<Value> {
    args.this().unwrapped(vm).as_bool().map(Value::bool).ok_or_else(|| args.incompatible_receiver(vm, "Boolean"))
}
