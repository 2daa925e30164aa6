//! Map (section 24.1).

use super::iterator::MAP_LOOP;
use super::{MapData, MapIteratorData};
use crate::builtins::hosted::hosted;
use crate::builtins::object::fill_groups;
use crate::runtime::{Args, Builtin, Instance, Intrinsic, JsResult, Member, NativeSpec, Value, Vm};

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("Map", 0, |vm, args| MapData::construct(vm, args, Intrinsic::MapPrototype)),
    &[Member::prototype(Intrinsic::MapPrototype), Member::method("groupBy", 2, group_by), Member::SPECIES],
);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::Map),
    MapData::GET,
    MapData::SET,
    MapData::HAS,
    MapData::DELETE,
    Member::method("clear", 0, MapData::clear),
    MapIteratorData::ENTRIES,
    hosted!(MAP_LOOP, "forEach"),
    MapIteratorData::KEYS,
    MapData::SIZE,
    MapIteratorData::VALUES,
    Member::method("getOrInsert", 2, MapData::get_or_insert),
    Member::method("getOrInsertComputed", 2, MapData::get_or_insert_computed),
    Member::tag("Map"),
    Member::Alias("[Symbol.iterator]", "entries"),
]);

impl MapData {
    /// `new Map()`.
    pub fn create(vm: &mut Vm) -> Instance<MapData> {
        let data = MapData::empty(vm);
        Instance::with_intrinsic(vm, Intrinsic::MapPrototype, data)
    }
}

fn group_by(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let groups = MapData::create(vm);
    fill_groups(vm, args, &|vm, key| match groups.find(vm, key).and_then(Value::as_object) {
        Some(group) => Ok(group),
        None => {
            let group = vm.new_array(&[]);
            groups.insert(vm, key, group.into()).map(|()| group)
        }
    })?;
    Ok(groups.into())
}
