//! `for-of` and destructuring over arrays, and `for-in`.

use super::{Operand, Recorder};
use crate::bytecode::Reg;
use crate::codegen::lir::{Alias, Cond, Kind, Mem, Op, Val};
use crate::runtime::{ARRAY_ITERATION, Assumption, CellKind, Enumeration, Found, List, Object, Shape, Value};
use crate::trace::helpers;

impl Recorder<'_> {
    pub(super) fn record_iterator_open(&mut self, state: Reg, iterable: Reg) -> Option<()> {
        let iterable = self.get(iterable);
        self.guard_plain_iteration(iterable, iterable.seen.as_object()?)?;
        self.set(state, iterable.val);
        self.set_constant(state.plus(1), Value::int(0));
        Some(())
    }

    /// Guards that iterating over the value gives its elements, with no effect that a script could see.
    pub(super) fn guard_plain_iteration(&mut self, iterable: Operand, array: Object) -> Option<()> {
        let is_plain = array.iterates_plainly(self.vm) && !array.shape().is_dictionary;
        (is_plain && self.assume_protector(&ARRAY_ITERATION)).then(|| self.guard_shape(iterable, array))
    }

    /// The jump to `done` repeats the instruction on a branch trace, which then writes what the end calls for.
    pub(super) fn record_iterator_next(&mut self, dst: Reg, state: Reg) -> Option<()> {
        let (array, position) = (self.get(state), self.get(state.plus(1)));
        let Some(seen) = position.seen.as_int() else {
            return self.builtin_step(array, position).map(|value| self.set(dst, value));
        };
        let seen = usize::try_from(seen).ok()?;
        let object = array.seen.as_object()?;
        let index = self.int_operand(position);
        let dense = self.dense(array, self.retries < 2)?;
        let has_next = seen < object.element_storage().len();
        let is_in_range = self.b.cmp(Cond::ULt, index, dense.length);
        self.guard(is_in_range, has_next, "the end of the array");
        if !has_next {
            self.set_constant(state, Value::UNDEFINED);
            self.set_constant(dst, Value::UNDEFINED);
            return Some(());
        }
        let element = self.load_element(dense, index);
        object.dense_element(seen)?;
        if dense.kind.is_none_or(|kind| kind.has(crate::runtime::ElementsKind::HOLEY)) {
            self.guard_not_hole(element, "a hole");
        }
        let next = self.b.binary_imm(Op::Add, index, 1);
        let next = self.b.boxed(Kind::Int32, next);
        self.set(state.plus(1), next);
        self.set(dst, element);
        Some(())
    }

    pub(super) fn record_iterator_close(&mut self, state: Reg) -> Option<()> {
        let (iterator, next) = (self.get(state), self.get(state.plus(1)));
        if next.seen.is_int() {
            self.assume_protector(&ARRAY_ITERATION)
                .then(|| self.guard_is(Kind::Int32, next.val, "another iterator"))?;
        } else if iterator.seen.is_undefined() {
            self.pin(iterator, "an iterator that is not done");
        } else {
            let key = self.vm.key("return");
            iterator.seen.as_object().filter(|iterator| !iterator.is_array())?;
            matches!(self.look_up(iterator, key)?, Found::Absent).then_some(())?;
        }
        Some(())
    }

    /// The keys follow from the shape, for as long as the prototypes have nothing enumerable.
    pub(super) fn record_for_in_open(&mut self, state: Reg, object: Reg) -> Option<()> {
        let value = self.get(object);
        let is_plain = |object: &Object| object.kind() == CellKind::Object && object.element_storage().is_empty();
        let object = value
            .seen
            .as_object()
            .filter(|object| is_plain(object) && !object.shape().is_dictionary && self.retries < 2)?;
        object
            .prototypes()
            .all(|prototype| is_plain(&prototype) && !prototype.shape().has_enumerable())
            .then_some(())?;
        self.assume_plain_prototypes()?;
        for prototype in object.prototypes() {
            prototype.watch(self.vm);
            self.root(prototype.0);
            self.assume(Assumption::Keys(prototype));
        }
        let keys = Enumeration::new(self.vm, value.seen).ok()?.keys;
        self.guard_shape(value, object);
        let elements = self.load_dense(value.val, None);
        self.guard_imm(Cond::Eq, elements.length, 0, "an object with elements");
        self.set(state, value.val);
        self.set_constant(state.plus(1), keys.as_array().into());
        self.set_constant(state.plus(2), Enumeration::FIRST_POSITION.into());
        Some(())
    }

    /// The slot of a `for-in` loop's key in a record that has the shape which the keys were listed for.
    pub(super) fn enumerated_slot(&mut self, owner: Operand, key: Operand) -> Option<Val> {
        let [_, listed, position] = self.draft.enumerated.filter(|known| known[0] == key.val && self.retries == 0)?;
        let object = owner.seen.as_object().filter(|object| object.shape().is_record.get())?;
        object.shape().find(key.seen.as_string()?.known_key()?)?;
        self.guard_object(owner)?;
        let shape = self.load_shape(owner.val, object);
        let is_same = self.b.cmp(Cond::Eq, listed, shape);
        self.guard(is_same, true, "the keys of another shape");
        // A dictionary forgets this when it is added to, but what was true of its earlier slots stays so.
        let is_record = self.b.load(Mem::U8, Alias::IMMUTABLE, shape, std::mem::offset_of!(Shape, is_record) as i32);
        self.guard_imm(Cond::Ne, is_record, 0, "not a record");
        Some(self.b.binary_imm(Op::Sub, position, Enumeration::FIRST_POSITION.into()))
    }

    /// `object[key]` for such a key.
    pub(super) fn enumerated_property(&mut self, owner: Operand, key: Operand) -> Option<Val> {
        self.enumerated_slot(owner, key).map(|slot| self.b.call(&helpers::READ_SLOT, &[owner.val, slot]))
    }

    /// While the object has the shape that its keys were listed for, all of them still exist.
    pub(super) fn record_for_in_next(&mut self, dst: Reg, state: Reg) -> Option<()> {
        let (object, keys, position) = (self.get(state), self.get(state.plus(1)), self.get(state.plus(2)));
        let list = List::from_value(keys.seen)?;
        let has_next = (position.seen.as_int()? as usize) < list.len();
        if has_next && list.get(0) != Some(Value::cell(object.seen.as_object()?.shape())) {
            return None;
        }
        let (index, dense) = (self.int_operand(position), self.load_dense(keys.val, None));
        let is_in_range = self.b.cmp(Cond::ULt, index, dense.length);
        self.guard(is_in_range, has_next, "the last key");
        if !has_next {
            self.set_constant(dst, Value::UNDEFINED);
            return Some(());
        }
        let first = self.b.i32(Enumeration::FIRST_POSITION - 1);
        let (listed, shape) = (self.load_element(dense, first), self.load_shape(object.val, list.as_array()));
        let is_unchanged = self.b.cmp(Cond::Eq, listed, shape);
        self.guard(is_unchanged, true, "another shape");
        let (key, next) = (self.load_element(dense, index), self.b.binary_imm(Op::Add, index, 1));
        let next = self.b.boxed(Kind::Int32, next);
        self.note_kind(key, CellKind::String);
        self.draft.enumerated = Some([key, listed, index]);
        self.set(state.plus(2), next);
        self.set(dst, key);
        Some(())
    }
}
