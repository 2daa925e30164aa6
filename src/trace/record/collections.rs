//! Maps and sets, and the iterators that need no result object.

use std::mem::offset_of;

use super::calls::Call;
use super::{Operand, Recorder};
use crate::builtins::collection::{MapIteratorData, Part, SetIteratorData};
use crate::bytecode::Reg;
use crate::codegen::lir::{Alias, Cond, Kind, Mem, Op, Val};
use crate::runtime::{Class, Cursor, ElementsKind, Instance, Intrinsic, Keyed, Object, OrderedTable, Payload, Value};
use crate::trace::helpers;
use crate::trace::layout::{CURSOR, TABLE};

const CURSOR_OFFSET: i32 = Object::PAYLOAD_OFFSET + offset_of!(MapIteratorData, cursor) as i32;

impl Recorder<'_> {
    /// A method of a collection, as a call that needs no frame, and that the rest of memory is known to outlast.
    pub(super) fn call_keyed(&mut self, method: Keyed, class: &Class, call: &Call) -> Option<Val> {
        let this = call.this.seen.as_object().filter(|this| this.class() == class)?;
        self.guard_shape(call.this, this);
        let undefined = self.constant(Value::UNDEFINED);
        let [key, value] = [0, 1].map(|index| call.arguments.get(index).unwrap_or(&undefined).val);
        let operands = [Val::CONTEXT, call.this.val, key, value];
        Some(match method {
            Keyed::Get => self.b.call(&helpers::TABLE_GET, &operands[..3]),
            Keyed::Has | Keyed::Delete => {
                let helper = if method == Keyed::Has { &helpers::TABLE_HAS } else { &helpers::TABLE_DELETE };
                let truth = self.b.call(helper, &operands[..3]);
                self.b.boxed(Kind::Bool, truth)
            }
            Keyed::Add => {
                let is_added = self.b.call(&helpers::TABLE_ADD, &operands);
                self.guard_imm(Cond::Ne, is_added, 0, "the collection refuses the key");
                call.this.val
            }
            Keyed::Size => {
                let table = self.b.load(Mem::I64, TABLE, call.this.val, Object::PAYLOAD_OFFSET);
                let len = self.b.load(Mem::U31, TABLE, table, OrderedTable::LEN_OFFSET);
                self.b.boxed(Kind::Int32, len)
            }
        })
    }

    /// `IteratorNext` on the iterator of a map or set. A replaced table or a deleted entry takes the generic way.
    pub(super) fn record_collection_step(&mut self, dst: Reg, state: Reg) -> Option<()> {
        let (iterator, next) = (self.get(state), self.get(state.plus(1)));
        let map = Instance::<MapIteratorData>::from_value(iterator.seen).map(|map| (map.cursor.get(), map.part));
        let set = || Instance::<SetIteratorData>::from_value(iterator.seen).map(|set| (set.cursor.get(), set.part));
        let ((cursor, part), object) = (map.or_else(set)?, iterator.seen.as_object()?);
        let prototype = if map.is_some() { Intrinsic::MapIteratorPrototype } else { Intrinsic::SetIteratorPrototype };
        (self.retries == 0 && cursor?.is_at_entry() && self.vm.is_original(prototype, "next", next.seen))
            .then_some(())?;

        self.pin(next, "another `next`");
        self.guard_shape(iterator, object);
        let found = self.b.load(
            Mem::U8,
            Alias::IMMUTABLE,
            iterator.val,
            Object::PAYLOAD_OFFSET + offset_of!(MapIteratorData, part) as i32,
        );
        self.guard_imm(Cond::Eq, found, part as i64, "another kind of iterator");
        let (entry, words) = self.next_entry(iterator, object.class() == MapIteratorData::class());
        let following = self.b.binary_imm(Op::Add, entry, 1);
        self.b.store(Mem::U31, CURSOR, iterator.val, CURSOR_OFFSET + Cursor::ENTRY_OFFSET, following);
        let value = match part {
            Part::Keys => words[0],
            Part::Values => words[1],
            Part::Entries => self.allocate_array(ElementsKind::ANY, &words),
        };
        self.set(dst, value);
        Some(())
    }

    /// The number of the entry that an iterator is at, and its key and value.
    fn next_entry(&mut self, iterator: Operand, has_values: bool) -> (Val, [Val; 2]) {
        let table = self.b.load(Mem::I64, CURSOR, iterator.val, CURSOR_OFFSET + Cursor::TABLE_OFFSET);
        self.guard_imm(Cond::Ne, table, 0, "a finished iterator");
        let successor = self.b.load(Mem::I64, TABLE, table, OrderedTable::SUCCESSOR_OFFSET);
        self.guard_imm(Cond::Eq, successor, 0, "a replaced table");
        let entry = self.b.load(Mem::U31, CURSOR, iterator.val, CURSOR_OFFSET + Cursor::ENTRY_OFFSET);
        let used = self.b.load(Mem::U31, TABLE, table, OrderedTable::USED_OFFSET);
        let is_in_range = self.b.cmp(Cond::ULt, entry, used);
        self.guard(is_in_range, true, "the last entry");
        let index = self.b.binary_imm(Op::Shl, entry, has_values.into());
        let words = [0, 8 * i32::from(has_values)]
            .map(|offset| self.b.load_element(Mem::I64, TABLE, table, index, OrderedTable::ENTRIES_OFFSET + offset));
        self.guard_not_hole(words[0], "a deleted entry");
        (entry, words)
    }
}
