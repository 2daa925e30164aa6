//! `$262`, as the file INTERPRETING.md in test262 defines it.

use super::library::namespace;
use crate::runtime::{Args, ArrayBuffer, Attrs, Intrinsic, JsResult, Member, Realm, Value, Vm};

pub static GLOBALS: &[Member] = &[Member::Lazy("$262", |vm, _| namespace(vm, MEMBERS).into(), Attrs::HIDDEN)];

static MEMBERS: &[Member] = &[
    Member::Intrinsic("global", Intrinsic::Global, Attrs::HIDDEN),
    Member::method("createRealm", 0, create_realm),
    Member::method("detachArrayBuffer", 1, detach_array_buffer),
    Member::method("evalScript", 1, super::realms::evaluate),
    Member::method("gc", 0, |vm, _| {
        vm.collect(true);
        Ok(Value::UNDEFINED)
    }),
];

fn create_realm(vm: &mut Vm, _: Args) -> JsResult<Value> {
    let realm = Realm::new(vm);
    vm.in_realm(realm, |vm| {
        let global = vm.global();
        global.add_members(vm, super::globals::COMMON);
        global.add_members(vm, GLOBALS);
        global.get(vm, "$262")
    })
}

fn detach_array_buffer(vm: &mut Vm, args: Args) -> JsResult<Value> {
    ArrayBuffer::of(args.get(0)).ok_or_else(|| args.get(0).is_not(vm, "an ArrayBuffer"))?.detach(vm);
    Ok(Value::NULL)
}
