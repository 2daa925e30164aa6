//! `for-of` and destructuring over arrays, and `for-in`.

use super::Recorder;
use crate::bytecode::Reg;
use crate::codegen::lir::{Cond, Kind, Op};
use crate::runtime::{ARRAY_ITERATION, Enumeration, List, Value};

impl Recorder<'_> {
    pub(super) fn record_iterator_open(&mut self, state: Reg, iterable: Reg) -> Option<()> {
        let iterable = self.get(iterable);
        let array = iterable
            .seen
            .as_object()
            .filter(|array| array.iterates_plainly(self.vm) && !array.shape().is_dictionary)?;
        self.assume_protector(&ARRAY_ITERATION).then_some(())?;
        self.guard_shape(iterable, array);
        self.set(state, iterable.val);
        self.set_constant(state.plus(1), Value::int(0));
        Some(())
    }

    /// The jump to `done` repeats the instruction on a branch trace, which then writes what the end calls for.
    pub(super) fn record_iterator_next(&mut self, dst: Reg, state: Reg) -> Option<()> {
        let (array, position) = (self.get(state), self.get(state.plus(1)));
        let Some(seen) = position.seen.as_int() else { return self.record_array_step(dst, state) };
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
            self.guard_is(Kind::Int32, next.val, "another iterator");
        } else {
            iterator.seen.is_undefined().then(|| self.pin(iterator, "an iterator that is not done"))?;
        }
        Some(())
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
        self.note_kind(key, crate::runtime::CellKind::String);
        self.set(state.plus(2), next);
        self.set(dst, key);
        Some(())
    }
}
