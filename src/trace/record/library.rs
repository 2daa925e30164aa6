//! Bound functions, hosted methods, array and string iterators, and the spreading of records.

use std::mem::offset_of;

use super::calls::Call;
use super::{Operand, Recorder};
use crate::builtins::hosted;
use crate::builtins::string::CodePoints;
use crate::bytecode::Reg;
use crate::codegen::lir::{Alias, Cond, Kind, Mem, Op, Val};
use crate::runtime::{ArrayIterator, Attrs, Bound, CellKind, Intrinsic, List, Object, Shape};
use crate::trace::layout::CURSOR;
use crate::unicode::is_lead_surrogate;

/// More bound arguments, or properties to spread, go through the runtime.
pub(super) const MAX_BOUND: usize = 8;
const MAX_SPREAD: u32 = 24;

impl Recorder<'_> {
    fn load_payload(&mut self, mem: Mem, alias: Alias, object: Operand, field: usize) -> Val {
        self.b.load(mem, alias, object.val, Object::PAYLOAD_OFFSET + field as i32)
    }

    /// Turns a call of a bound function into one of its target.
    pub(super) fn call_bound(&mut self, call: &Call) -> Option<()> {
        let function = call.callee.seen.as_object().filter(|_| call.new_target.is_none())?;
        let bound = *function.data::<Bound>(self.vm)?;
        let first: Vec<_> = bound.arguments.into_iter().flat_map(List::iter).take(MAX_BOUND + 1).collect();
        // Each binding in a chain is one level of recursion here.
        let mut chain = std::iter::successors(Some(bound), |bound| bound.target.data::<Bound>(self.vm).copied());
        (first.len() <= MAX_BOUND && chain.nth(MAX_BOUND).is_none()).then_some(())?;
        let seen = [bound.target.into(), bound.this].into_iter().chain(first);
        let mut parts: Vec<Operand> = if self.is_constant(call.callee) {
            seen.map(|value| self.constant(value)).collect()
        } else {
            self.guard_shape(call.callee, function);
            let [target, this, list] =
                [offset_of!(Bound, target), offset_of!(Bound, this), offset_of!(Bound, arguments)]
                    .map(|field| self.load_payload(Mem::I64, Alias::IMMUTABLE, call.callee, field));
            self.guard_imm(if bound.arguments.is_some() { Cond::Ne } else { Cond::Eq }, list, 0, "bound arguments");
            let mut vals = vec![target, this];
            if let Some(count) = bound.arguments.map(|list| list.len() as i32) {
                let dense = self.load_dense(list, None);
                self.guard_imm(Cond::Eq, dense.length, count.into(), "bound arguments");
                for index in 0..count {
                    let index = self.b.i32(index);
                    vals.push(self.load_element(dense, index));
                }
            }
            vals.into_iter().zip(seen).map(|(val, seen)| Operand { val, seen }).collect()
        };
        parts.extend(&call.arguments);
        let (arguments, callee, this) = (parts.split_off(2), parts[0], parts[1]);
        self.call(Call { callee, this, arguments, ..*call });
        Some(())
    }

    /// Calls the copy of a hosted method that belongs to the callback. The callee has been pinned.
    pub(super) fn call_hosted(&mut self, call: &Call, position: u8) -> Option<()> {
        let callback = call.arguments.get(usize::from(position)).copied();
        let code = callback.and_then(|callback| Some((callback, callback.seen.as_object()?.as_closure()?.code)));
        (self.retries < super::calls::MAX_CALLEES).then_some(())?;
        code.inspect(|&(callback, code)| self.guard_code(callback, code));
        let copy = hosted::copy_for(self.vm, call.callee.seen.as_object()?, code.map(|known| known.1), usize::MAX);
        let callee = self.constant(copy.into());
        self.call(Call { callee, arguments: call.arguments.clone(), ..*call });
        Some(())
    }

    /// The next value of a built-in iterator that is not at its end.
    pub(super) fn builtin_step(&mut self, iterator: Operand, next: Operand) -> Option<Val> {
        self.array_step(iterator, next)
            .or_else(|| self.string_step(iterator, next))
            .or_else(|| self.collection_step(iterator, next))
    }

    /// A step of the iterator of an array or a typed array.
    fn array_step(&mut self, iterator: Operand, next: Operand) -> Option<Val> {
        let object = iterator.seen.as_object()?;
        let ArrayIterator { array, index: position, part } = *object.data(self.vm)?;
        let (seen, position) = (array?, position as usize);
        let typed = seen.fixed_typed_view(self.vm).is_some_and(|(_, view)| position < view.len);
        let is_plain = typed || seen.is_array() && seen.dense_element(position).is_some();
        (is_plain && self.vm.is_original(Intrinsic::ArrayIteratorPrototype, "next", next.seen)).then_some(())?;

        self.pin(next, "another `next`");
        self.guard_shape(iterator, object);
        let found = self.load_payload(Mem::U8, Alias::IMMUTABLE, iterator, offset_of!(ArrayIterator, part));
        self.guard_imm(Cond::Eq, found, part as i64, "another kind of iterator");
        let val = self.load_payload(Mem::I64, CURSOR, iterator, offset_of!(ArrayIterator, array));
        self.guard_imm(Cond::Ne, val, 0, "a finished iterator");
        // The index of an array fits the lower half of the field.
        let index = self.load_payload(Mem::I32, CURSOR, iterator, offset_of!(ArrayIterator, index));
        let element = self.element_in_range(Operand { val, seen: seen.into() }, index, position)?;
        let following = self.b.binary_imm(Op::Add, index, 1);
        let field = Object::PAYLOAD_OFFSET + offset_of!(ArrayIterator, index) as i32;
        self.b.store(Mem::I32, CURSOR, iterator.val, field, following);
        let key = self.b.boxed(Kind::Int32, index);
        Some(self.part_of_entry(part, [key, element]))
    }

    /// A step of a string's iterator that gives one code unit.
    fn string_step(&mut self, iterator: Operand, next: Operand) -> Option<Val> {
        let object = iterator.seen.as_object()?;
        let CodePoints { string, position } = *object.data(self.vm)?;
        (position < string.len() && self.vm.is_original(Intrinsic::StringIteratorPrototype, "next", next.seen))
            .then_some(())?;

        self.pin(next, "another `next`");
        self.guard_shape(iterator, object);
        let val = self.load_payload(Mem::I64, Alias::IMMUTABLE, iterator, offset_of!(CodePoints, string));
        let val = self.note_kind(val, CellKind::String);
        // The position in a string fits the lower half of the field.
        let index = self.load_payload(Mem::I32, CURSOR, iterator, offset_of!(CodePoints, position));
        let boxed = Operand { val: self.b.boxed(Kind::Int32, index), seen: position.into() };
        let unit = self.lone_code_unit(Operand { val, seen: string.into() }, boxed)?;
        let following = self.b.binary_imm(Op::Add, index, 1);
        let field = Object::PAYLOAD_OFFSET + offset_of!(CodePoints, position) as i32;
        self.b.store(Mem::I32, CURSOR, iterator.val, field, following);
        Some(self.char_string(unit))
    }

    /// The code unit at an index that is in range, if it is a whole code point.
    pub(super) fn lone_code_unit(&mut self, string: Operand, index: Operand) -> Option<Val> {
        let seen = string.seen.as_string()?;
        (!is_lead_surrogate(seen.units(self.vm).get(index.seen.as_int()? as usize)?.into())).then_some(())?;
        let unit = self.code_unit(string, index)??;
        if seen.is_wide() {
            let block = self.b.binary_imm(Op::And, unit, 0xFC00);
            self.guard_imm(Cond::Ne, block, 0xD800, "a surrogate pair");
        }
        Some(unit)
    }

    /// `AppendElement`, after a spread or for a rest element.
    pub(super) fn record_append(&mut self, array: Reg, src: Reg) -> Option<()> {
        let (array, value) = (self.get(array), self.get(src));
        let dense = value.seen.present().and_then(|_| self.dense(array, true))?;
        self.append(array, dense, value).map(drop)
    }

    pub(super) fn element_in_range(&mut self, array: Operand, index: Val, position: usize) -> Option<Val> {
        let view = self.typed_array(array);
        let dense = if view.is_none() { Some(self.dense(array, self.retries == 0)?) } else { None };
        let length = view.as_ref().map(|view| view.length).or(dense.map(|dense| dense.length))?;
        let is_in_range = self.b.cmp(Cond::ULt, index, length);
        self.guard(is_in_range, true, "the end of the array");
        let Some(dense) = dense else { return Some(self.load_typed(array, &view?, index, position, None)) };
        let element = self.load_element(dense, index);
        self.guard_not_hole(element, "a hole");
        Some(element)
    }

    /// `{ ...source }`, where both objects have shared shapes and plain properties only.
    pub(super) fn record_spread(&mut self, object: Reg, src: Reg) -> Option<()> {
        let (target, source) = (self.get(object), self.get(src));
        let (to, from) = (target.seen.as_object()?, source.seen.as_object()?);
        let is_plain = |object: Object| {
            let shape = object.shape();
            object.kind() == CellKind::Object
                && !shape.is_dictionary
                && shape.slot_count() <= MAX_SPREAD
                && shape.properties().all(|(key, slot)| slot.attrs == Attrs::ALL && !key.is_private())
        };
        (is_plain(to) && is_plain(from) && from.element_storage().is_empty() && self.retries < 3).then_some(())?;
        // Strings are copied before symbols.
        from.shape().properties().is_sorted_by_key(|(key, _)| key.as_symbol().is_some()).then_some(())?;
        let (mut shape, mut steps) = (to.shape(), Vec::new());
        for (key, slot) in from.shape().properties() {
            let is_new = shape.find(key).is_none();
            if is_new {
                shape = Shape::extended(shape, self.vm, key, Attrs::ALL)?;
            }
            steps.push((key, slot, shape.find(key)?, is_new.then_some(shape)));
        }

        self.guard_shape(target, to);
        self.guard_shape(source, from);
        let elements = self.load_dense(source.val, None);
        self.guard_imm(Cond::Eq, elements.length, 0, "an object with elements");
        self.root(shape);
        for (key, read, written, extended) in steps {
            let value = self.load_slot(source, key, read, false).val;
            extended.inspect(|&shape| self.add_slot(target, shape));
            self.store_slot(target, key, written, false, value);
        }
        Some(())
    }
}
