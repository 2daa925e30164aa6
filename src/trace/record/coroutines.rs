//! Generators, async functions, and the steps of iterators that scripts define.
//!
//! A generator's `next` is inlined like a call: the trace loads the live registers from the coroutine, follows the
//! generator to its next `Suspend`, and stores the registers that have changed. No result object is made for
//! `for-of`, and the one for a call of `next` is an ordinary allocation, which fusing can sink.

use std::mem::offset_of;

use super::{MAX_RETRIES, Operand, Recorder, Stop};
use crate::bytecode::{CallFrame, Effect, Op, Reg, ResumeMode};
use crate::codegen::lir::{Alias, Cond, MAX_ALLOC, Mem, Val};
use crate::heap::Gc;
use crate::interpreter;
use crate::runtime::{
    Assumption, CellType, Code, Coroutine, Flow, Generator, GeneratorData, Instr, Intrinsic, Link, Object, Payload,
    Position, Promise, PromiseData, Value,
};
use crate::trace::helpers;
use crate::trace::layout;
use crate::trace::tree::{ExitKind, Place, RESULT, Slot};

/// A loop that suspends seldom goes round more than once on the way. After this many headers, its tree is called.
const MAX_LAPS: u32 = 3;
/// Larger frames are saved and restored by the interpreter.
const MAX_REGISTERS: u16 = 256;

const COROUTINE: i32 = Object::PAYLOAD_OFFSET + offset_of!(GeneratorData, coroutine) as i32;
const RESUME_AT: i32 = offset_of!(Coroutine, resume_at) as i32;
const OWNER: i32 = offset_of!(Coroutine, owner) as i32;

fn saved_offset(reg: Reg) -> i32 {
    Coroutine::REGISTERS_OFFSET + i32::from(reg.0 - Reg::CALLEE.0) * size_of::<Value>() as i32
}

/// The registers that must outlast the suspension before this `Resume`.
fn saved_registers(code: Gc<Code>, resume: u32) -> impl Iterator<Item = Reg> {
    let live = code.get().liveness().at(resume);
    (Reg::CALLEE.0..code.body().bytecode.register_count).map(Reg).filter(move |reg| live.contains(reg.index()))
}

/// For each register, whether this `Suspend` may find it changed since the coroutine last saved it.
fn changeable_registers(code: &Code, suspend: u32) -> Vec<bool> {
    let bytecode = &code.body().bytecode;
    let start = bytecode.ops[..suspend as usize].iter().position(|op| matches!(op, Op::Suspend { .. }));
    let start = start.filter(|_| code.info.is_generator);
    let mut is_written = vec![start.is_none(); bytecode.register_count.into()];
    for op in &bytecode.ops[start.unwrap_or(bytecode.ops.len())..] {
        op.effects(&mut |effect| {
            if let Effect::Write(reg) = effect {
                is_written[reg.index()] = true;
            }
        });
    }
    is_written
}

impl Recorder<'_> {
    pub(super) fn record_coroutine_op(&mut self, instr: &Instr) -> Option<()> {
        match instr.op {
            Op::NewCoroutine { dst, callee } => {
                let callee = self.get(callee);
                (!callee.seen.as_object()?.is_unsettled_generator()).then_some(())?;
                let (coroutine, owner) = self.allocate_coroutine(callee).unwrap_or_else(|| {
                    let coroutine = self.b.call(&helpers::NEW_COROUTINE, &[Val::CONTEXT, callee.val]);
                    self.guard_imm(Cond::Ne, coroutine, 0, "a new generator function");
                    (coroutine, self.b.load(Mem::I64, Alias::IMMUTABLE, coroutine, OWNER))
                });
                self.set(dst, coroutine);
                self.set(dst.plus(1), owner);
            }
            Op::Await { coroutine, src } => {
                let operands = [self.get(coroutine).val, self.get(src).val];
                self.finish_with(&helpers::AWAIT, None, &operands);
            }
            Op::Settle { rejected: false, coroutine, src } => {
                let (promise, value) = (self.get(coroutine.plus(1)), self.get(src));
                if self.fulfill_unheard(promise, value).is_none() {
                    self.finish_with(&helpers::RESOLVE, None, &[promise.val, value.val]);
                }
            }
            Op::Delegate { .. } => {}
            Op::CheckIteratorResult { src } => {
                let result = self.get(src);
                self.guard_object(result)?;
            }
            _ => return None,
        }
        Some(())
    }

    /// The coroutine of a small generator or async function, and its owner.
    fn allocate_coroutine(&mut self, callee: Operand) -> Option<(Val, Val)> {
        let (code, function) = (self.place.context.code, callee.seen.as_object()?);
        let end = Reg(code.body().bytecode.register_count);
        if saved_offset(end) as u32 > MAX_ALLOC || code.info.is_generator && (code.info.is_async || self.retries > 0) {
            return None;
        }
        let shape = if code.info.is_generator {
            self.pin(callee, "another generator function");
            self.assume(Assumption::Value(function, self.vm.names.prototype));
            function.as_closure()?.settled_instance_shape()?
        } else {
            self.vm.instance_shape(Intrinsic::PromisePrototype, PromiseData::class())
        };
        let (alias, owner) = (layout::named(code), self.allocate_shell(shape, &Object::new_header(shape), None));
        let coroutine = self.allocate(saved_offset(end) as usize, &Coroutine::new_header(), false);
        self.initialize(Mem::I64, alias, coroutine, RESUME_AT, 0);
        self.initialize(Mem::I64, Alias::IMMUTABLE, coroutine, Coroutine::SAVED_OFFSET, (end.0 - Reg::CALLEE.0).into());
        self.b.store(Mem::I64, Alias::IMMUTABLE, coroutine, OWNER, owner);
        if code.info.is_generator {
            self.b.store(Mem::I64, alias, owner, COROUTINE, coroutine);
        } else {
            for offset in (Promise::VALUE_OFFSET..Promise::STATE_OFFSET).step_by(size_of::<Value>()) {
                self.initialize(Mem::I64, layout::PROMISE, owner, offset, Value::UNDEFINED.bits());
            }
            for offset in [Promise::STATE_OFFSET, Promise::HANDLED_OFFSET] {
                self.initialize(Mem::U8, layout::PROMISE, owner, offset, 0);
            }
        }
        Some((coroutine, owner))
    }

    /// Fulfils a pending promise that has no listener with a primitive.
    fn fulfill_unheard(&mut self, promise: Operand, value: Operand) -> Option<()> {
        if self.retries > 0 || value.seen.is_object() || Promise::from_value(promise.seen)?.is_handled() {
            return None;
        }
        let (listener, is_object) =
            (self.b.load(Mem::I64, layout::PROMISE, promise.val, Promise::VALUE_OFFSET), self.is_object(value));
        self.guard_imm(Cond::Eq, listener, Value::UNDEFINED.bits() as i64, "a promise with a listener");
        self.guard(is_object, false, "an object, which may have a `then`");
        self.b.store(Mem::I64, layout::PROMISE, promise.val, Promise::VALUE_OFFSET, value.val);
        self.b.barrier(promise.val, value.val, None);
        self.initialize(Mem::U8, layout::PROMISE, promise.val, Promise::STATE_OFFSET, Promise::FULFILLED.into());
        Some(())
    }

    /// `IteratorNext` on a generator, or with a closure for `next`.
    pub(super) fn record_step(&mut self, dst: Reg, state: Reg) -> Option<()> {
        let (generator, next, sent) = (self.get(state), self.get(state.plus(1)), self.constant(Value::UNDEFINED));
        self.inline_generator(generator, next, sent, dst).or_else(|| self.inline_next(next, generator, dst))
    }

    /// `generator.next(value)`.
    pub(super) fn record_generator_call(&mut self, dst: Reg, call: CallFrame) -> Option<()> {
        Generator::from_value(self.current_frame().get(call.slot(Reg::THIS)))
            .filter(|_| self.may_specialize && self.retries < MAX_RETRIES)?;
        let (generator, next) = (self.get(call.slot(Reg::THIS)), self.get(call.slot(Reg::CALLEE)));
        let sent = call.arguments().iter().next().map(|reg| self.get(reg));
        let sent = sent.unwrap_or_else(|| self.constant(Value::UNDEFINED));
        self.inline_generator(generator, next, sent, dst)
    }

    fn inline_generator(&mut self, generator: Operand, next: Operand, sent: Operand, dst: Reg) -> Option<()> {
        let seen = Generator::from_value(generator.seen)?;
        let saved = seen.coroutine.get()?;
        let code = saved.code()?;
        let (caller, distance) = (self.current_frame(), self.place.context.code.body().bytecode.register_count.into());
        let frame = caller.plus(distance);
        let is_possible = self.vm.is_original(Intrinsic::GeneratorPrototype, "next", next.seen)
            && code.realm == self.vm.realm
            && code.body().bytecode.register_count <= MAX_REGISTERS
            && frame.address() < self.vm.stack.limit();
        (is_possible && self.may_inline(code)).then_some(())?;

        // What another code's coroutine holds under this alias may be stale, but is never this `Resume`.
        let alias = layout::named(code);
        self.root(code);
        self.pin(next, "another `next`");
        self.guard_shape(generator, seen.object());
        let coroutine = self.b.load(Mem::I64, alias, generator.val, COROUTINE);
        self.guard_imm(Cond::Ne, coroutine, 0, "a finished generator");
        let resume_at = self.b.load(Mem::I64, alias, coroutine, RESUME_AT);
        self.guard_imm(Cond::Eq, resume_at, saved.resume_at.get() as i64, "another `yield`");
        let running = self.b.u64(0);
        self.b.store(Mem::I64, alias, coroutine, RESUME_AT, running);

        let link = Link::new(distance, dst, 0, Link::STEP);
        frame.set_caller(Position::at(self.place.instr()), link);
        let resume = interpreter::enter_coroutine(frame, saved, sent.seen, ResumeMode::Next);
        self.place = Place { context: self.tree.inline(&self.place, code, link), pc: code.index_of(resume) };
        for reg in saved_registers(code, self.place.pc) {
            let is_own = frame.get(reg) == Value::cell(saved);
            let value = if is_own { coroutine } else { self.b.load(Mem::I64, alias, coroutine, saved_offset(reg)) };
            self.set(reg, value);
            self.draft.restored.push((self.slot(reg), value));
        }
        if let Op::Resume { dst } = resume.op {
            self.set(dst, sent.val);
            self.set_constant(dst.plus(1), Value::int(ResumeMode::Next as i32));
        }
        self.outcome = Some(Flow::Resume(frame, (&raw const *resume).wrapping_add(1)));
        Some(())
    }

    /// Goes straight through the header of a loop that suspends, and so is about to be left.
    pub(super) fn pass_suspending_loop(&mut self, length: u32) -> bool {
        let context = self.place.context.clone();
        let body = &context.code.body().bytecode.ops[self.place.pc as usize..][..length as usize];
        let passes = context.lap < MAX_LAPS
            && (context.caller.is_some() || self.tree.anchor.body.is_none())
            && body.iter().any(|op| matches!(op, Op::Suspend { .. }));
        if passes {
            self.execute();
            self.place.context = self.tree.next_lap(&context);
        }
        passes
    }

    pub(super) fn record_suspend(&mut self, coroutine: Reg, src: Reg) -> Option<Stop> {
        let (code, pc) = (self.place.context.code, self.place.pc);
        let (stepper, mut value) = (self.stepper(), self.get(src));
        let is_delegated = matches!(code.body().bytecode.ops[pc as usize - 1], Op::Delegate { .. });
        let mut is_possible = code.body().bytecode.register_count <= MAX_REGISTERS;
        if is_delegated && matches!(stepper, Some(Op::IteratorNext { .. })) {
            is_possible &= self.read_result(value).flatten().map(|val| value.val = val).is_some();
        }
        if !is_possible {
            return Some(self.stop_at(self.place.clone(), ExitKind::Interpret, "the interpreter suspends this frame"));
        }

        let (alias, coroutine, changeable) =
            (layout::named(code), self.get(coroutine).val, changeable_registers(&code, pc));
        for reg in saved_registers(code, pc + 1).filter(|reg| changeable[reg.index()]) {
            let value = self.get(reg).val;
            if !self.draft.restored.contains(&(self.slot(reg), value)) {
                self.b.store(Mem::I64, alias, coroutine, saved_offset(reg), value);
                self.b.barrier(coroutine, value, None);
            }
        }
        let resume_at = self.address(self.place.at(pc + 1).instr());
        self.b.store(Mem::I64, alias, coroutine, RESUME_AT, resume_at);
        match stepper {
            None => return self.record_return(src),
            Some(Op::CallMethod { .. }) if !is_delegated => value.val = self.allocate_result(value.val, false),
            Some(_) => {}
        }
        self.leave_step(value.val);
        None
    }

    /// The `Return` of an inlined generator or `next` method.
    pub(super) fn record_step_return(&mut self, src: Reg) -> Option<Stop> {
        let (context, value, undefined) =
            (self.place.context.clone(), self.get(src), self.constant(Value::UNDEFINED).val);
        let (call, _) = context.caller.as_ref()?;
        let (holder, is_call) = match call.instr().op {
            Op::CallMethod { frame, .. } => (frame.slot(Reg::THIS), true),
            Op::IteratorNext { state, .. } => (state, false),
            _ => unreachable!("no other instruction takes a step"),
        };
        let (holder, mut result) = (call.context.base + Slot::from(holder.0), None);
        if context.code.info.is_generator {
            let (generator, finished) = (self.get_slot(holder), self.b.u64(0));
            self.b.store(Mem::I64, layout::named(context.code), generator, COROUTINE, finished);
            result = is_call.then(|| self.allocate_result(value.val, true));
        } else if self.retries >= MAX_RETRIES || self.read_result(value).map(|next| result = next).is_none() {
            return Some(self.stop_at(self.place.clone(), ExitKind::Interpret, "an iterator's result is not plain"));
        }
        if result.is_none() {
            self.write(holder, undefined);
        }
        self.leave_step(result.unwrap_or(undefined));
        None
    }

    /// The instruction that is taking a step, if the current frame has been inlined for one.
    pub(super) fn stepper(&self) -> Option<Op> {
        self.place.context.caller.as_ref().filter(|(_, link)| link.has(Link::STEP)).map(|(call, _)| call.instr().op)
    }

    fn leave_step(&mut self, result: Val) {
        let context = self.place.context.clone();
        let Some((call, link)) = &context.caller else { return };
        self.execute();
        self.forget(context.base, RESULT);
        self.draft.restored.retain(|&(slot, _)| slot < context.base);
        self.place = call.clone();
        self.set(link.destination(), result);
    }

    pub(super) fn allocate_result(&mut self, value: Val, is_done: bool) -> Val {
        let (shape, done) = (self.vm.iterator_result_shape(), self.constant(is_done.into()));
        self.allocate_object(shape, &[value, done.val])
    }

    /// The value in a result object, or `None` within if it says that the iterator is done.
    fn read_result(&mut self, result: Operand) -> Option<Option<Val>> {
        let done = self.data_property(result, "done")?;
        let is_done = self.truthiness(done);
        self.guard(is_done, done.seen.to_boolean(), "the last result");
        if done.seen.to_boolean() {
            Some(None)
        } else {
            self.data_property(result, "value").map(|value| Some(value.val))
        }
    }
}
