//! WeakMap and WeakSet (sections 24.3 and 24.4).

use super::{WeakMapData, WeakSetData};
use crate::runtime::{Builtin, Intrinsic, Member, NativeSpec};

pub static MAP_CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("WeakMap", 0, |vm, args| WeakMapData::construct(vm, args, Intrinsic::WeakMapPrototype)),
    &[Member::prototype(Intrinsic::WeakMapPrototype)],
);

pub static MAP_PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::WeakMap),
    WeakMapData::DELETE,
    WeakMapData::GET,
    WeakMapData::SET,
    WeakMapData::HAS,
    Member::method("getOrInsert", 2, WeakMapData::get_or_insert),
    Member::method("getOrInsertComputed", 2, WeakMapData::get_or_insert_computed),
    Member::tag("WeakMap"),
]);

pub static SET_CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("WeakSet", 0, |vm, args| WeakSetData::construct(vm, args, Intrinsic::WeakSetPrototype)),
    &[Member::prototype(Intrinsic::WeakSetPrototype)],
);

pub static SET_PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::WeakSet),
    WeakSetData::DELETE,
    WeakSetData::HAS,
    WeakSetData::ADD,
    Member::tag("WeakSet"),
]);
