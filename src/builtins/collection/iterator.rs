//! The iterators of maps and sets (sections 24.1.5 and 24.2.6).

use std::cell::Cell;

use super::Collection;
use crate::builtins::iterator::incompatible_next;
use crate::class;
use crate::heap::{Trace, Tracer};
use crate::runtime::{
    Args, Builtin, Cursor, Instance, Intrinsic, JsResult, Member, OrderedTable, Payload, Typed, Value, Vm,
};

pub static MAP_PROTOTYPE: Builtin = Builtin::object(&[MapIteratorData::NEXT, Member::tag("Map Iterator")])
    .inheriting(Some(Intrinsic::IteratorPrototype));

pub static SET_PROTOTYPE: Builtin = Builtin::object(&[SetIteratorData::NEXT, Member::tag("Set Iterator")])
    .inheriting(Some(Intrinsic::IteratorPrototype));

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Part {
    Keys,
    Values,
    Entries,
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
    const NEXT: Member = Member::typed(
        "next",
        0,
        |vm, args| Self::step(vm, args.this()).map(|step| vm.step_result(step)),
        Typed::Step(Self::step),
    );

    pub(super) fn open(vm: &mut Vm, args: Args, part: Part) -> JsResult<Value> {
        let cursor = Instance::<Collection<FLAGS>>::this(vm, args)?.entries.cursor();
        let prototype = if FLAGS == 0 { Intrinsic::SetIteratorPrototype } else { Intrinsic::MapIteratorPrototype };
        Ok(vm.new_instance(prototype, Self { cursor: Some(cursor).into(), part }).into())
    }

    fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
        let Some(iterator) = Instance::<Self>::from_value(this) else {
            return Err(incompatible_next(vm, this, Self::class().name));
        };
        let Some(mut cursor) = iterator.cursor.take() else { return Ok(None) };
        let Some((key, value)) = cursor.advance() else { return Ok(None) };
        iterator.store(vm, &iterator.cursor, Some(cursor));
        Ok(Some(match iterator.part {
            Part::Keys => key,
            Part::Values => value,
            Part::Entries => vm.new_pair(key, value).into(),
        }))
    }
}
