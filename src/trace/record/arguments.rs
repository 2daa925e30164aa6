//! Rest parameters, `arguments`, and the calls that pass on a list: spread, `call` and `apply`.

use super::calls::Call;
use super::{Operand, Recorder};
use crate::bytecode::{CallFrame, Op, Reg};
use crate::codegen::lir::{self, Cond, Mem, Val};
use crate::runtime::{
    Arguments, CellKind, ElementsKind, Flow, Found, Frame, Inline, Instr, Link, Object, Typed, Value,
};
use crate::trace::layout::FRAME;
use crate::trace::slots::offset;

/// Longer lists of arguments are left to the runtime.
const MAX_SPREAD: usize = 8;

impl Recorder<'_> {
    /// An inlined frame's arguments are all known.
    pub(super) fn record_arguments(&mut self, dst: Reg, skip: u16) {
        let argc = self.place.context.caller.as_ref().map_or(0, |(_, link)| link.argc());
        self.collect_arguments(dst, skip, argc);
    }

    /// The tree's own frame says how many arguments it has.
    pub(super) fn record_own_arguments(&mut self, dst: Reg, skip: u16) -> Option<()> {
        let argc = Some(self.frame.link().argc()).filter(|&argc| argc <= MAX_SPREAD)?;
        let link = self.b.load(Mem::I64, FRAME, Val::FRAME, offset(Frame::LINK_SLOT as u32));
        let shifted = self.b.binary_imm(lir::Op::Shr, link, Link::ARGC_SHIFT.into());
        let found = self.b.binary_imm(lir::Op::And, shifted, Link::ARGC_MASK as i64);
        self.guard_imm(Cond::Eq, found, argc as i64, "another number of arguments");
        self.collect_arguments(dst, skip, argc);
        Some(())
    }

    fn collect_arguments(&mut self, dst: Reg, skip: u16, argc: usize) {
        let values: Vec<Operand> = (skip..argc as u16).map(|index| self.get(Reg::FIRST_ARGUMENT.plus(index))).collect();
        self.finish_with_list(dst, &values);
    }

    /// Spreads a short array into the arguments of a call. Nothing else refers to their list, so a new one will do.
    pub(super) fn record_append_spread(&mut self, array: Reg, iterable: Reg) -> Option<()> {
        let (list, source) = (self.get(array), self.get(iterable));
        let mut following = self.place.context.code.body().instrs[self.place.pc as usize + 1..].iter().take(2);
        let is_for_call = following.any(|instr| matches!(instr.op, Op::CallSpread { .. } | Op::ConstructSpread { .. }));
        let is_short = |object: &Object| object.element_storage().len() <= MAX_SPREAD / 2;
        let object = source.seen.as_object().filter(|object| is_for_call && self.retries < 2 && is_short(object))?;
        self.guard_plain_iteration(source, object)?;
        let values = [self.spread(list)?, self.spread(source)?].concat();
        self.finish_with_list(array, &values);
        Some(())
    }

    /// Makes an array, on trace and for real. The types of the values are not known, so it admits any.
    fn finish_with_list(&mut self, dst: Reg, values: &[Operand]) {
        let array = self.allocate_array(ElementsKind::ANY, &values.iter().map(|value| value.val).collect::<Vec<_>>());
        self.set(dst, array);
        let real =
            crate::runtime::List::from_slice(self.vm, &values.iter().map(|value| value.seen).collect::<Vec<_>>());
        self.current_frame().set(dst, real.as_array());
        self.outcome = Some(Flow::Resume(self.current_frame(), (&raw const *self.place.instr()).wrapping_add(1)));
    }

    /// The object takes over the elements of an array that nothing else refers to.
    pub(super) fn record_arguments_object(&mut self, dst: Reg, values: Reg, callee: Reg) -> Option<()> {
        let (values, callee) = (self.get(values), self.get(callee));
        let dense = self.dense(values, true)?;
        let Flow::Resume(frame, _) = self.execute() else { return None };
        let sample = frame.get(dst).as_object()?;
        let second = sample.slot(1).get();
        let second = if second == callee.seen { callee } else { self.constant(second) };
        let slots = [self.b.boxed(lir::Kind::Int32, dense.length), second.val, self.constant(sample.slot(2).get()).val];
        let arguments = self.allocate_like(sample, dense.data, &slots);
        self.set(dst, arguments);
        Some(())
    }

    pub(super) fn record_spread_call(&mut self, instr: &Instr, dst: Reg, frame: CallFrame) -> Option<()> {
        let (callee, list) = (self.get(frame.slot(Reg::CALLEE)), self.get(frame.slot(Reg::FIRST_ARGUMENT)));
        let (this, new_target) = match instr.op {
            Op::CallSpread { .. } => (self.get(frame.slot(Reg::THIS)), None),
            _ => (self.constant(Value::UNDEFINED), Some(self.get(frame.slot(Reg::NEW_TARGET)))),
        };
        let arguments = self.spread(list)?;
        self.call(Call { callee, this, arguments, new_target, base: frame.base, dst: Some(dst) });
        Some(())
    }

    /// Turns `f.call(...)` or `f.apply(...)` into a call of `f`.
    pub(super) fn forward_call(&mut self, call: &Call, typed: Typed) -> Option<()> {
        let target = call.this.seen.as_object().filter(|target| target.is_callable())?;
        // A chain of these natives could go on for as long as a script likes.
        let is_forwarder = |typed| matches!(typed, Typed::Inline(Inline::FunctionCall | Inline::FunctionApply));
        (target.as_closure().is_some() || target.native_spec().is_some_and(|spec| !is_forwarder(spec.typed)))
            .then_some(())?;
        self.guard_kind(call.this, target.kind(), "another callee");
        let this = call.arguments.first().copied().unwrap_or_else(|| self.constant(Value::UNDEFINED));
        let mut arguments = call.arguments.get(1..).unwrap_or_default().to_vec();
        if matches!(typed, Typed::Inline(Inline::FunctionApply)) {
            arguments = self.spread(*arguments.first()?)?;
        }
        self.call(Call { callee: call.this, this, arguments, new_target: None, base: call.base, dst: call.dst });
        Some(())
    }

    /// The elements of a short array or `arguments` object without holes.
    fn spread(&mut self, list: Operand) -> Option<Vec<Operand>> {
        let object = list.seen.as_object().filter(|object| object.is_array() || object.is::<Arguments>())?;
        let seen = object.dense_elements(self.vm).to_vec();
        if seen.len() > MAX_SPREAD || seen.contains(&Value::HOLE) {
            return None;
        }
        if object.kind() != CellKind::Array {
            let key = self.vm.names.length;
            let found @ Found::Own(_) = self.look_up(list, key)? else { return None };
            let (length, _) = self.contents(list, key, found);
            (length.seen == seen.len().into()).then(|| self.pin(length, "another number of arguments"))?;
        }
        let dense = self.dense(list, false)?;
        self.guard_imm(Cond::Eq, dense.length, seen.len() as i64, "another number of arguments");
        let element = |(seen, index)| {
            let index = self.b.i32(index);
            let val = self.load_element(dense, index);
            self.guard_not_hole(val, "a hole");
            Operand { val, seen }
        };
        Some(seen.into_iter().zip(0..).map(element).collect())
    }
}
