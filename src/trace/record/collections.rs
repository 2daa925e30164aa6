//! Maps and sets, and the iterators that need no result object.

use std::mem::offset_of;

use super::calls::Call;
use super::{Operand, Recorder};
use crate::builtins::collection::{MapData, MapIteratorData, SetData, SetIteratorData, standard_iteration};
use crate::bytecode::Reg;
use crate::codegen::lir::{Alias, Cond, Kind, Mem, Op, Val};
use crate::runtime::{
    Class, Cursor, ElementsKind, Inline, Instance, Keyed, Native, Object, OrderedTable, Part, Payload, Typed, Value,
    WellKnown,
};
use crate::trace::helpers;
use crate::trace::layout::{CURSOR, TABLE};

const CURSOR_OFFSET: i32 = Object::PAYLOAD_OFFSET + offset_of!(MapIteratorData, cursor) as i32;
const PART_OFFSET: i32 = Object::PAYLOAD_OFFSET + offset_of!(MapIteratorData, part) as i32;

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
            Keyed::Iterate(part) => self.allocate_iterator(call.this, part)?.val,
            Keyed::Size => {
                let table = self.b.load(Mem::I64, TABLE, call.this.val, Object::PAYLOAD_OFFSET);
                let len = self.b.load(Mem::U31, TABLE, table, OrderedTable::LEN_OFFSET);
                self.b.boxed(Kind::Int32, len)
            }
        })
    }

    /// A new iterator for a map or set whose shape has been guarded, with a sample of it.
    fn allocate_iterator(&mut self, collection: Operand, part: Part) -> Option<Operand> {
        let sample = match Instance::<MapData>::from_value(collection.seen) {
            Some(map) => MapIteratorData::create(self.vm, map.entries.cursor(), part),
            None => SetIteratorData::create(
                self.vm,
                Instance::<SetData>::from_value(collection.seen)?.entries.cursor(),
                part,
            ),
        };
        let table = self.b.load(Mem::I64, TABLE, collection.val, Object::PAYLOAD_OFFSET);
        let first = self.b.load(Mem::U31, TABLE, table, OrderedTable::FIRST_OFFSET);
        self.initialize(Mem::U8, TABLE, table, OrderedTable::VISITED_OFFSET, 1);
        let iterator = self.allocate_shell(sample.shape(), sample.header(), None);
        self.b.store(Mem::I64, CURSOR, iterator, CURSOR_OFFSET + Cursor::TABLE_OFFSET, table);
        self.b.store(Mem::U31, CURSOR, iterator, CURSOR_OFFSET + Cursor::ENTRY_OFFSET, first);
        self.initialize(Mem::U8, Alias::IMMUTABLE, iterator, PART_OFFSET, part as u64);
        Some(Operand { val: iterator, seen: sample.into() })
    }

    /// `IteratorOpen` on a built-in iterable, or an iterator that is its own iterable.
    pub(super) fn record_builtin_open(&mut self, state: Reg, iterable: Reg) -> Option<()> {
        let iterable = self.get(iterable);
        let start = iterable.seen.lookup_start(self.vm).filter(|start| !start.iterates_plainly(self.vm))?;
        let native = start.peek(self.vm, "[Symbol.iterator]")?.as_object()?.data::<Native>(self.vm);
        let typed = native.filter(|native| native.realm == self.vm.realm)?.spec.typed;
        let key = self.vm.key(WellKnown::Iterator);
        let found = self.look_up(iterable, key)?;
        let (method, _) = self.contents(iterable, key, found);
        self.pin(method, "another way to iterate");
        let iterator = match typed {
            Typed::Inline(Inline::This) => iterable,
            Typed::Inline(Inline::Query(which)) => self.allocate_cursor(which, iterable)?,
            Typed::Keyed(Keyed::Iterate(part), class) if start.class() == class() => {
                self.allocate_iterator(iterable, part)?
            }
            _ => return None,
        };
        let next = self.data_property(iterator, "next")?;
        // An int32 there would stand for a position in an array.
        self.guard_object(next)?;
        self.set(state, iterator.val);
        self.set(state.plus(1), next.val);
        Some(())
    }

    /// A step of the iterator of a map or set. A replaced table or a deleted entry takes the generic way.
    pub(super) fn collection_step(&mut self, iterator: Operand, next: Operand) -> Option<Val> {
        let ((cursor, part), object) = (standard_iteration(iterator.seen, next.seen)?, iterator.seen.as_object()?);
        if self.retries > 0 || !cursor.is_at_entry() {
            return None;
        }
        self.pin(next, "another `next`");
        self.guard_shape(iterator, object);
        let found = self.b.load(Mem::U8, Alias::IMMUTABLE, iterator.val, PART_OFFSET);
        self.guard_imm(Cond::Eq, found, part as i64, "another kind of iterator");
        let (entry, words) = self.next_entry(iterator, object.class() == MapIteratorData::class());
        let following = self.b.binary_imm(Op::Add, entry, 1);
        self.b.store(Mem::U31, CURSOR, iterator.val, CURSOR_OFFSET + Cursor::ENTRY_OFFSET, following);
        Some(self.part_of_entry(part, words))
    }

    pub(super) fn part_of_entry(&mut self, part: Part, entry: [Val; 2]) -> Val {
        match part {
            Part::Keys => entry[0],
            Part::Values => entry[1],
            Part::Entries => self.allocate_array(ElementsKind::ANY, &entry),
        }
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
