//! The iterators of maps and sets (sections 24.1.5 and 24.2.6).

use std::cell::Cell;

use super::Collection;
use crate::builtins::array::BIND_CALLBACK;
use crate::builtins::hosted::Script;
use crate::builtins::iterator::{ITERATE_SELF, incompatible_receiver};
use crate::class;
use crate::heap::{Gc, Trace, Tracer};
use crate::runtime::{
    Args, Builtin, Cursor, Instance, Intrinsic, IteratorRecord, JsResult, Keyed, MAX_DENSE_LENGTH, Member, NativeFn,
    Object, OrderedTable, Part, Payload, Typed, Value, Vm,
};

const MAP_NEXT: Member = Member::typed("next", 0, MapIteratorData::next, Typed::Step(map_step));
const SET_NEXT: Member = Member::typed("next", 0, SetIteratorData::next, Typed::Step(set_step));

pub static MAP_PROTOTYPE: Builtin =
    Builtin::object(&[MAP_NEXT, Member::tag("Map Iterator")]).inheriting(Some(Intrinsic::IteratorPrototype));
pub static SET_PROTOTYPE: Builtin =
    Builtin::object(&[SET_NEXT, Member::tag("Set Iterator")]).inheriting(Some(Intrinsic::IteratorPrototype));

/// The prototypes of the iterators in `forEach`.
pub static PRIVATE_MAP_PROTOTYPE: Builtin = Builtin::object(&[MAP_NEXT, ITERATE_SELF]).inheriting(None);
pub static PRIVATE_SET_PROTOTYPE: Builtin = Builtin::object(&[SET_NEXT, ITERATE_SELF]).inheriting(None);

const FOR_EACH: &str = include_str!("for_each.js");
pub(super) static MAP_LOOP: Script =
    Script { text: FOR_EACH, helpers: &[Member::method("entriesOf", 1, MapIteratorData::entries_of), BIND_CALLBACK] };
pub(super) static SET_LOOP: Script =
    Script { text: FOR_EACH, helpers: &[Member::method("entriesOf", 1, SetIteratorData::entries_of), BIND_CALLBACK] };

#[inline(never)]
fn map_step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    MapIteratorData::step(vm, this)
}

#[inline(never)]
fn set_step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    SetIteratorData::step(vm, this)
}

/// The cursor of the iterator of a map or set, and what it gives, if `next` is the standard method for it.
pub fn standard_iteration(iterator: Value, next: Value) -> Option<(Cursor, Part)> {
    let Typed::Step(step) = next.as_object()?.native_spec()?.typed else { return None };
    let (standard, cursor, part): (fn(&mut Vm, Value) -> _, _, _) =
        match Instance::<MapIteratorData>::from_value(iterator) {
            Some(map) => (map_step, map.cursor.get(), map.part),
            None => Instance::<SetIteratorData>::from_value(iterator)
                .map(|set| (set_step as _, set.cursor.get(), set.part))?,
        };
    std::ptr::fn_addr_eq(step, standard).then_some((cursor?, part))
}

/// Ends the iterator of a map or set.
fn exhaust(iterator: Value) {
    Instance::<MapIteratorData>::from_value(iterator).inspect(|map| map.cursor.set(None));
    Instance::<SetIteratorData>::from_value(iterator).inspect(|set| set.cursor.set(None));
}

/// Exhausts a standard iterator that would give every entry of a table with these flags, and gives the table.
pub(super) fn take_whole(items: IteratorRecord, flags: u8) -> Option<Gc<OrderedTable>> {
    let (cursor, part) = standard_iteration(items.iterator, items.next)?;
    let has_pairs = flags & OrderedTable::VALUES != 0;
    let table = cursor.whole_table().filter(|table| table.flags() == flags && has_pairs == (part == Part::Entries));
    table.inspect(|_| exhaust(items.iterator))
}

/// See [`Hooks::drain_collection`](crate::runtime::Hooks::drain_collection).
pub fn drain(vm: &mut Vm, items: IteratorRecord, array: Object) -> bool {
    let Some((cursor, part)) = standard_iteration(items.iterator, items.next) else { return false };
    let fits = |table: &Gc<OrderedTable>| array.element_storage().len() + table.len() as usize <= MAX_DENSE_LENGTH;
    let Some(table) = cursor.whole_table().filter(fits) else { return false };
    exhaust(items.iterator);
    array.reserve_dense(vm, table.len() as usize);
    for (key, value) in table.entries() {
        let item = part.of(vm, key, value);
        array.push_dense(vm, item);
    }
    true
}

#[repr(C)]
pub struct CollectionIterator<const FLAGS: u8> {
    /// `None` once the end has been reached.
    pub cursor: Cell<Option<Cursor>>,
    pub part: Part,
}

pub type SetIteratorData = CollectionIterator<0>;
pub type MapIteratorData = CollectionIterator<{ OrderedTable::VALUES }>;

class!(SetIteratorData, "Set Iterator");
class!(MapIteratorData, "Map Iterator");

impl<const FLAGS: u8> Trace for CollectionIterator<FLAGS> {
    fn trace(&self, tracer: &mut Tracer) {
        self.cursor.trace(tracer);
    }
}

impl<const FLAGS: u8> CollectionIterator<FLAGS>
where
    CollectionIterator<FLAGS>: Payload,
    Collection<FLAGS>: Payload,
{
    pub(super) const KEYS: Member = Self::opener("keys", |vm, args| Self::open(vm, args, Part::Keys), Part::Keys);
    pub(super) const VALUES: Member =
        Self::opener("values", |vm, args| Self::open(vm, args, Part::Values), Part::Values);
    pub(super) const ENTRIES: Member =
        Self::opener("entries", |vm, args| Self::open(vm, args, Part::Entries), Part::Entries);

    const fn opener(name: &'static str, open: NativeFn, part: Part) -> Member {
        Member::typed(name, 0, open, Typed::Keyed(Keyed::Iterate(part), Collection::<FLAGS>::class))
    }

    pub fn create(vm: &mut Vm, cursor: Cursor, part: Part) -> Object {
        let prototype = if FLAGS == 0 { Intrinsic::SetIteratorPrototype } else { Intrinsic::MapIteratorPrototype };
        vm.new_instance(prototype, Self { cursor: Some(cursor).into(), part })
    }

    fn open(vm: &mut Vm, args: Args, part: Part) -> JsResult<Value> {
        let cursor = Instance::<Collection<FLAGS>>::this(vm, args)?.entries.cursor();
        Ok(Self::create(vm, cursor, part).into())
    }

    fn entries_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
        let Some(collection) = Instance::<Collection<FLAGS>>::from_value(args.get(0)) else {
            return Err(incompatible_receiver(vm, args.get(0), Collection::<FLAGS>::class().name, "forEach"));
        };
        let prototype =
            if FLAGS == 0 { Intrinsic::PrivateSetIteratorPrototype } else { Intrinsic::PrivateMapIteratorPrototype };
        Ok(vm
            .new_instance(prototype, Self { cursor: Some(collection.entries.cursor()).into(), part: Part::Entries })
            .into())
    }

    fn next(vm: &mut Vm, args: Args) -> JsResult<Value> {
        Self::step(vm, args.this()).map(|step| vm.step_result(step))
    }

    #[inline]
    fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
        let Some(iterator) = Instance::<Self>::from_value(this) else {
            return Err(incompatible_receiver(vm, this, Self::class().name, "next"));
        };
        let Some(mut cursor) = iterator.cursor.take() else { return Ok(None) };
        let Some((key, value)) = cursor.advance() else { return Ok(None) };
        iterator.store(vm, &iterator.cursor, Some(cursor));
        Ok(Some(iterator.part.of(vm, key, value)))
    }
}
