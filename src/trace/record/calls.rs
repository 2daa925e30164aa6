//! Calls: inlined, native to native, or through the runtime.
//!
//! The recorder makes each call itself, for real as well as on trace, since what it calls may differ from what the
//! instruction names: the function behind `call`, or an accessor.

use super::{Operand, Recorder};
use crate::bytecode::{Op, Reg};
use crate::codegen::lir::{self, Alias, Cond, Mem, Val};
use crate::heap::Gc;
use crate::interpreter;
use crate::runtime::{Assumption, CellKind, Closure, Code, Flow, Instr, JsResult, Link, Position, Shape, Value};
use crate::trace::helpers;
use crate::trace::layout::JIT;
use crate::trace::report::Phase;
use crate::trace::slots::offset;
use crate::trace::tree::{Event, ExitKind, Place, RESULT, Slot};

/// A site that has seen more callees than this calls through whatever it finds.
pub(super) const MAX_CALLEES: u8 = 3;
/// Once a tree has this many LIR instructions, it inlines only tiny functions.
const INLINING_BUDGET: usize = 3000;
const TINY_FUNCTION: usize = 12;

/// A function up to this size is inlined into itself once, and also where it could run on a tree of its own.
const SMALL_FUNCTION: usize = 48;

pub(super) struct Call {
    pub callee: Operand,
    pub this: Operand,
    pub arguments: Vec<Operand>,
    pub new_target: Option<Operand>,
    /// Where the callee's frame starts, and where the result goes.
    pub base: Reg,
    pub dst: Option<Reg>,
}

impl Call {
    fn link(&self, distance: usize, flags: u64) -> Link {
        let construct = if self.new_target.is_some() { Link::CONSTRUCT } else { 0 };
        Link::new(distance, self.dst.unwrap_or(self.base), self.arguments.len(), flags | construct)
    }
}

impl Recorder<'_> {
    pub(super) fn record_call(&mut self, instr: &Instr) {
        let (Op::Call { dst, frame }
        | Op::CallMethod { dst, frame }
        | Op::New { dst, frame }
        | Op::Construct { dst, frame }) = instr.op
        else {
            return;
        };
        let callee = self.get(frame.slot(Reg::CALLEE));
        let this = if let Op::CallMethod { .. } = instr.op {
            self.get(frame.slot(Reg::THIS))
        } else {
            self.constant(Value::UNDEFINED)
        };
        let new_target = match instr.op {
            Op::New { .. } => Some(callee),
            Op::Construct { .. } => Some(self.get(frame.slot(Reg::NEW_TARGET))),
            _ => None,
        };
        let arguments = frame.arguments().iter().map(|reg| self.get(reg)).collect();
        self.call(Call { callee, this, arguments, new_target, base: frame.base, dst: Some(dst) });
    }

    /// Calls a getter or a setter, in a frame above the current one.
    pub(super) fn call_accessor(
        &mut self,
        callee: Operand,
        this: Operand,
        argument: Option<Operand>,
        dst: Option<Reg>,
    ) {
        let base = Reg(self.place.context.code.body().bytecode.register_count);
        self.call(Call { callee, this, arguments: argument.into_iter().collect(), new_target: None, base, dst });
    }

    pub(super) fn call(&mut self, mut call: Call) {
        let may_speculate = self.may_specialize && (self.retries < MAX_CALLEES || self.is_constant(call.callee));
        if may_speculate && self.call_typed_native(&mut call).or_else(|| self.call_bound(&call)).is_some() {
            return;
        }
        match self.callable_code(&call) {
            Some(code) if may_speculate && self.call_known(&mut call, code).is_some() => {}
            Some(code) if call.new_target.is_none() && self.retries <= MAX_CALLEES && self.may_specialize => {
                self.call_unknown(&call, code)
            }
            _ => self.call_through_runtime(&call),
        }
    }

    /// The code of a callee that the interpreter would simply push a frame for.
    fn callable_code(&mut self, call: &Call) -> Option<Gc<Code>> {
        let function = call.callee.seen.as_object()?;
        let code = function.as_closure()?.code;
        let is_allowed = if call.new_target.is_some() { function.is_constructor() } else { !code.is_class };
        let has_room = self.current_frame().plus(call.base.index() + (1 << 17)).address() < self.vm.stack.limit();
        if !is_allowed || code.realm != self.vm.realm || !has_room {
            return None;
        }
        self.vm.publish(self.current_frame(), self.place.instr());
        // A failure comes again when the call is made.
        Code::prepare(code, self.vm).map_err(|throw| self.vm.catch(throw)).ok().map(|()| code)
    }

    fn load_code(&mut self, callee: Operand) -> Val {
        self.guard_kind(callee, CellKind::Closure, "another callee");
        self.b.load(Mem::I64, Alias::IMMUTABLE, callee.val, Closure::CODE_OFFSET)
    }

    pub(super) fn guard_code(&mut self, callee: Operand, code: Gc<Code>) {
        self.root(code);
        if !self.is_constant(callee) {
            let found = self.load_code(callee);
            self.guard_imm(Cond::Eq, found, code.address() as i64, "another callee");
        }
    }

    /// Guards on the code, not on the closure, which may be a new one each time.
    fn call_known(&mut self, call: &mut Call, code: Gc<Code>) -> Option<()> {
        let shape = match call.new_target {
            Some(new_target) if !code.is_derived => Some(self.instance_shape(new_target)?),
            _ => None,
        };
        self.guard_code(call.callee, code);
        if call.new_target.is_some() {
            call.this.val = match shape {
                Some(shape) => self.allocate_object(shape, &[]),
                None => self.constant(Value::HOLE).val,
            };
        }
        self.fill_frame(call, code.parameter_count.get() as usize);
        if self.should_inline(code, call) {
            self.inline(call, code, 0);
        } else {
            let entry = self.address(code.entry.as_ptr());
            let entry = self.b.load(Mem::I64, JIT, entry, 0);
            let entry = if code.entry.get() == 0 && self.jit.interpreter_entry.get() == 0 {
                self.entry_or_interpreter(entry, None)
            } else {
                entry
            };
            if code.entry.get() == 0 {
                code.entry.set(self.jit.interpreter_entry.get());
            }
            self.call_entry(call, entry, code.parameter_count.get() as usize);
        }
        Some(())
    }

    /// The shape that instances start with, for as long as the constructor keeps its `prototype`.
    fn instance_shape(&mut self, new_target: Operand) -> Option<Gc<Shape>> {
        let constructor = new_target.seen.as_object()?;
        let closure = constructor.as_closure()?;
        constructor.find(self.vm, self.vm.names.prototype)?;
        self.vm.shape_for_new(constructor).ok()?;
        let shape = closure.settled_instance_shape().filter(|shape| u32::from(shape.object_size) <= lir::MAX_ALLOC)?;
        self.pin(new_target, "another constructor");
        self.assume(Assumption::Value(constructor, self.vm.names.prototype));
        Some(shape)
    }

    fn should_inline(&self, code: Gc<Code>, call: &Call) -> bool {
        call.arguments.len() <= super::allocate::MAX_INLINE_ELEMENTS && self.may_inline(code) && !self.spares(code)
    }

    /// A function that runs natively already gains little from inlining, so a tree that is no longer small calls it,
    /// as any tree does its own function, and is recorded again if it stays hot.
    fn spares(&self, code: Gc<Code>) -> bool {
        let has_tree = ![0, self.jit.interpreter_entry.get()].contains(&code.entry.get());
        let is_small = self.tree.size.get() + self.b.graph().inst_count() < self.jit.options.max_frugal as usize;
        let is_recursive = self.place.chain().any(|place| place.context.code == code);
        let may_wait = !self.tree.anchor.is_proven.get() && self.jit.options.is_enabled("fuse");
        let spares = may_wait && (is_recursive || has_tree && !is_small);
        if spares {
            // The more calls there are to save, the sooner a second recording pays.
            self.tree.spared_calls.update(|calls| calls + 1);
            self.tree.ticks.set(self.jit.options.hot_fuse.saturating_mul(4).div_ceil(self.tree.spared_calls.get()));
        }
        spares
    }

    pub(super) fn may_inline(&self, code: Gc<Code>) -> bool {
        let (options, size) = (&self.jit.options, code.body().instrs.len());
        let is_within_budget =
            size <= options.max_inline as usize && self.tree.size.get() + self.b.graph().inst_count() < INLINING_BUDGET;
        (is_within_budget || size <= TINY_FUNCTION)
            && (size <= SMALL_FUNCTION || self.tree.anchor.body.is_some() || code.info.source.is_builtin)
            && self.place.chain().count() <= options.max_depth as usize
            && self.place.chain().filter(|place| place.context.code == code).count()
                <= usize::from(size <= SMALL_FUNCTION)
            && options.is_enabled("inline")
    }

    /// Writes the callee's frame, on trace and for real, with `undefined` up to `parameters` arguments.
    fn fill_frame(&mut self, call: &Call, parameters: usize) {
        let undefined = self.constant(Value::UNDEFINED);
        let padding = std::iter::repeat_n(undefined, parameters.saturating_sub(call.arguments.len()));
        let header = call.new_target.into_iter().chain([call.callee, call.this]);
        let first =
            self.slot(call.base) + Slot::from(if call.new_target.is_some() { Reg::NEW_TARGET } else { Reg::CALLEE }.0);
        for (operand, slot) in header.chain(call.arguments.iter().copied()).chain(padding).zip(first..) {
            if self.draft.values.get(slot as usize) != Some(&Some(operand.val)) {
                self.write(slot, operand.val);
            }
            self.frame.set_word(slot as usize, operand.seen.bits());
        }
    }

    /// Inlines the `next` method of a script's own iterator, for `IteratorNext`.
    pub(super) fn inline_next(&mut self, next: Operand, iterator: Operand, dst: Reg) -> Option<()> {
        let base = Reg(self.place.context.code.body().bytecode.register_count);
        let call = Call { callee: next, this: iterator, arguments: Vec::new(), new_target: None, base, dst: Some(dst) };
        let code = self
            .callable_code(&call)
            .filter(|&code| !code.info.is_generator && !code.info.is_async && self.may_inline(code))?;
        self.guard_object(iterator)?;
        self.guard_code(next, code);
        self.fill_frame(&call, code.parameter_count.get() as usize);
        self.inline(&call, code, Link::STEP);
        Some(())
    }

    fn inline(&mut self, call: &Call, code: Gc<Code>, flags: u64) {
        let (caller, link) = (self.current_frame(), call.link(call.base.index(), flags));
        let frame = caller.plus(call.base.index());
        frame.set_caller(Position::at(self.place.instr()), link);
        // The code is compiled and the shape is settled, so this cannot throw.
        _ = self.vm.prepare_call(frame, code);
        self.place = Place { context: self.tree.inline(&self.place, code, link), pc: 0 };
        self.outcome = Some(Flow::Resume(frame, code.start.get()));
    }

    /// `entry`, unless it is zero or the call is not `is_plain`.
    fn entry_or_interpreter(&mut self, entry: Val, is_plain: Option<Val>) -> Val {
        let fallback = self.address(self.jit.interpreter_entry.as_ptr());
        let fallback = self.b.load(Mem::I64, JIT, fallback, 0);
        let has_entry = self.b.binary_imm(lir::Op::Cmp(Cond::Ne), entry, 0);
        let entry = self.b.select(has_entry, entry, fallback);
        is_plain.map_or(entry, |is_plain| self.b.select(is_plain, entry, fallback))
    }

    /// Calls any compiled function of this realm through its entry.
    fn call_unknown(&mut self, call: &Call, seen: Gc<Code>) {
        const SPARE_PARAMETERS: usize = 2;
        let code = self.load_code(call.callee);
        let field = |recorder: &mut Self, mem, field: usize| recorder.b.load(mem, JIT, code, field as i32);
        let (realm, is_class) = (
            field(self, Mem::I64, std::mem::offset_of!(Code, realm)),
            field(self, Mem::U8, std::mem::offset_of!(Code, is_class)),
        );
        self.guard_imm(Cond::Eq, realm, seen.realm.0.0.address() as i64, "a callee of another realm");
        self.guard_imm(Cond::Eq, is_class, 0, "a class");
        let parameters = call.arguments.len() + SPARE_PARAMETERS;
        let (entry, count) = (
            field(self, Mem::I64, std::mem::offset_of!(Code, entry)),
            field(self, Mem::I32, std::mem::offset_of!(Code, parameter_count)),
        );
        let is_filled = self.b.binary_imm(lir::Op::Cmp(Cond::ULe), count, parameters as i64);
        let entry = self.entry_or_interpreter(entry, Some(is_filled));
        self.fill_frame(call, parameters);
        self.call_entry(call, entry, parameters);
    }

    /// Puts the callee's frame in memory, where it stays, and gives its first slot.
    fn hand_over(&mut self, call: &Call, parameters: usize) -> Slot {
        let base = self.slot(call.base);
        let first = if call.new_target.is_some() { Reg::NEW_TARGET } else { Reg::CALLEE };
        let end = Reg::FIRST_ARGUMENT.index() + parameters.max(call.arguments.len());
        (base + Slot::from(first.0)..base + end as Slot).for_each(|slot| self.event(Event::Flush(slot)));
        self.forget(base, RESULT);
        base
    }

    fn call_entry(&mut self, call: &Call, entry: Val, parameters: usize) {
        let base = self.hand_over(call, parameters);
        self.link_frame(&self.place.clone(), call.link(base as usize, Link::ENTRY));
        let mut result = self.b.call_trace(entry, offset(base));
        let exit = self.check_result(result, ExitKind::Finished(call.dst));
        if call.new_target.is_some() {
            let is_undefined = self.is_value(result, Value::UNDEFINED);
            result = self.b.select(is_undefined, call.this.val, result);
            let is_object = self.is_object(Operand { val: result, seen: Value::UNDEFINED });
            self.b.guard(is_object, true, exit);
        }
        self.finish_call(call, result);
    }

    fn call_through_runtime(&mut self, call: &Call) {
        let is_native = call.callee.seen.kind() == Some(CellKind::Native)
            && call.new_target.is_none()
            && self.is_constant(call.callee);
        self.fill_frame(call, 0);
        let base = self.hand_over(call, 0) as usize;
        let (link, extent) =
            (self.b.u64(call.link(base, 0).0), base + Reg::FIRST_ARGUMENT.index() + call.arguments.len());
        let result = self.call_at_site(if is_native { &helpers::CALL_NATIVE } else { &helpers::CALL }, extent, &[link]);
        self.check_result(result, ExitKind::Finished(call.dst));
        self.finish_call(call, result);
    }

    /// Makes the call for real, with the recording suspended meanwhile.
    fn finish_call(&mut self, call: &Call, result: Val) {
        call.dst.inspect(|&dst| self.set(dst, result));
        let (caller, instr) = (self.current_frame(), &raw const *self.place.instr());
        let frame = caller.plus(call.base.index());
        self.vm.publish(caller, instr);
        let outer = self.vm.reserve_stack(frame, call.arguments.len());
        let value: JsResult<Value> = self.jit.counters.during(Phase::Interpret, || {
            interpreter::call_from_trace(self.vm, frame, call.arguments.len(), call.new_target.is_some())
        });
        self.vm.stack.reserved = outer;
        self.outcome = Some(value.map_or(Flow::Throw(caller, instr), |value| {
            call.dst.inspect(|&dst| caller.set(dst, value));
            Flow::Resume(caller, instr.wrapping_add(1))
        }));
    }

    pub(super) fn record_new_target(&mut self, dst: Reg) {
        let is_construct = self.place.context.caller.as_ref().is_some_and(|(_, link)| link.has(Link::CONSTRUCT));
        let value = if is_construct { self.get(Reg::NEW_TARGET) } else { self.constant(Value::UNDEFINED) };
        self.set(dst, value.val);
    }
}
