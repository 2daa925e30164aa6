//! Anchors, jumps, joins, inner loops and returns.

use super::{Failure, Recorder, Stop};
use crate::bytecode::{Effect, Op, Reg};
use crate::codegen::lir::{self, Alias, Cond, Kind, Mem, Val};
use crate::runtime::{Flow, Instr, Link, Value};
use crate::trace::exit::jump_offset;
use crate::trace::layout::{JIT, NATIVE_LIMIT, TRIPWIRE};
use crate::trace::monitor::stack_reserve;
use crate::trace::report::add;
use crate::trace::slots::offset;
use crate::trace::tree::{End, Event, ExitKind, InnerCall, Place, RESULT, Slot, SlotType};

/// A branch is unbiased if its rarer direction is taken at least once in this many times.
const BIAS: u32 = 8;

impl Recorder<'_> {
    /// The checks with which a trunk starts. A loop's poll is the one test that preemption costs.
    pub(super) fn record_anchor(&mut self) {
        if self.tree.anchor.body.is_some() {
            self.expect_global_assignments();
            self.note_totals();
            let tripwire = self.b.load(Mem::I64, Alias::VOLATILE, Val::CONTEXT, TRIPWIRE);
            self.side_exit(self.place.clone(), ExitKind::Mismatch, "the typemap does not match");
            let needs_attention = self.b.binary_imm(lir::Op::Cmp(Cond::Eq), tripwire, 0);
            let exit = self.new_exit(self.place.clone(), ExitKind::Interpret, "the VM needs attention");
            self.b.guard(needs_attention, false, exit);
            self.place.pc += 1;
            self.draft.length += 1;
            return;
        }
        self.draft.is_past_entry = true;
        let exit = self.new_exit(self.place.clone(), ExitKind::Entry, "the stack is short, or the VM needs attention");
        self.guard_stacks(exit);
    }

    /// Guards that the current frame fits on its stack, and that the native stack has room too.
    fn guard_stacks(&mut self, exit: lir::Exit) {
        let tripwire = self.b.load(Mem::I64, Alias::VOLATILE, Val::CONTEXT, TRIPWIRE);
        let extent = i64::from(offset(self.place.context.base)) + self.place.context.code.frame_bytes.get() as i64;
        let end = self.b.binary_imm(lir::Op::Add, Val::FRAME, extent);
        let fits = self.b.cmp(Cond::ULe, end, tripwire);
        self.b.guard(fits, true, exit);
        let limit = self.b.load(Mem::I64, Alias::VOLATILE, Val::CONTEXT, NATIVE_LIMIT);
        let limit = self.b.binary_imm(lir::Op::Add, limit, stack_reserve(self.vm) as i64);
        let is_short = self.b.unary(lir::Op::StackBelow, limit);
        self.b.guard(is_short, false, exit);
    }

    pub(super) fn stop_at(&mut self, place: Place, kind: ExitKind, reason: &'static str) -> Stop {
        let kind = if self.leaves_loop(&place) { ExitKind::Leave } else { kind };
        Stop::End(End::Exit(self.side_exit(place, kind, reason)))
    }

    fn leaves_loop(&self, place: &Place) -> bool {
        place.context.caller.is_none() && self.tree.anchor.ends_at(place.pc)
    }

    /// Ends the trace if it has come to the header, to the loop's end, or to a join that it should not pass.
    pub(super) fn arrive(&mut self, may_join: bool, has_returned: bool) -> Option<Stop> {
        if self.leaves_loop(&self.place) {
            let suspends = matches!(self.place.instr().op, Op::Suspend { .. });
            return Some(match self.is_patient && !suspends {
                true => Stop::Fail(Failure::LeftLoop),
                false => self.stop_at(self.place.clone(), ExitKind::Leave, "the loop ends"),
            });
        }
        if self.tree.anchor.body.is_some() && self.place.key() == self.tree.start().key() {
            return Some(self.close_loop());
        }
        // Surplus arguments are in no snapshot, so nothing may end between a call and its first instruction.
        if !may_join || self.place.pc == 0 || self.retries > 0 {
            return None;
        }
        let is_too_long = self.draft.length >= self.jit.options.max_trace;
        let is_join = has_returned || self.place.context.code.liveness().is_join(self.place.pc);
        let is_last = matches!(self.place.instr().op, Op::Return { .. } | Op::Jump { .. });
        if !is_too_long && (!is_join || is_last) {
            return None;
        }
        match self.tree.joins.borrow().get(&self.place.key()) {
            Some(join) => Some(Stop::End(End::Join(join.clone()))),
            None => (self.draft.wants_join || is_too_long).then_some(Stop::NewJoin),
        }
    }

    /// Tells the oracle of slots that came in as integers and go round as doubles.
    fn close_loop(&mut self) -> Stop {
        let is_trunk = self.tree.trunk.get().is_none();
        for total in std::mem::take(&mut self.totals) {
            let is_number = self.frame.get(Reg(total.0 as u16)).is_number();
            if is_number && self.typemap.iter().all(|entry| entry.0 != total.0) {
                self.typemap.push(total);
            }
        }
        let typemap = self.tree.trunk.get().map_or(&self.typemap, |trunk| &trunk.1);
        let widened =
            |&&(slot, ty): &&(Slot, SlotType)| ty == SlotType::Int32 && self.frame.get(Reg(slot as u16)).is_double();
        let unstable: Vec<Slot> = typemap.iter().filter(widened).map(|entry| entry.0).collect();
        for &slot in &unstable {
            self.jit.log(
                "oracle",
                self.tree.anchor.line(),
                format_args!("r{slot} is not to be speculated as an integer"),
            );
            self.tree.anchor.doubles.borrow_mut().push(slot);
        }
        if is_trunk && self.is_patient && !unstable.is_empty() {
            return Stop::Fail(Failure::Unstable);
        }
        let is_stable = typemap.iter().all(|&(slot, ty)| {
            let value = self.frame.get(Reg(slot as u16));
            if ty == SlotType::Int32 { value.is_int() } else { value.is_number() }
        });
        if !is_stable {
            self.jit.log(
                "link",
                self.tree.anchor.line(),
                format_args!("tree {} is type-unstable, and links to its peers", self.tree.id),
            );
        }
        Stop::End(End::Loop)
    }

    /// Follows a conditional jump. The condition is true if it is taken.
    pub(super) fn follow(&mut self, condition: Val, is_taken: bool) {
        self.follow_on(condition, is_taken, is_taken);
    }

    /// Follows a conditional jump, which goes this way while the condition has this truth.
    fn follow_on(&mut self, condition: Val, truth: bool, is_taken: bool) {
        if self.b.known_truth(condition) == Some(truth) {
            return;
        }
        let other = self.other_direction(is_taken);
        let kind = if self.leaves_loop(&other) { ExitKind::Leave } else { ExitKind::Guard };
        let exit = self.new_exit(other, kind, "the other branch");
        self.b.guard(condition, truth, exit);
    }

    fn other_direction(&mut self, is_taken: bool) -> Place {
        let instr = self.place.instr();
        let other = self.place.at(self.place.pc.wrapping_add_signed(if is_taken { 1 } else { jump_offset(&instr.op) }));
        let (taken, not_taken) = instr.branch_counts();
        self.draft.wants_join |= taken.min(not_taken) * BIAS > taken + not_taken && !self.leaves_loop(&other);
        other
    }

    /// Executes the current jump, and tells whether it was taken.
    pub(super) fn execute_jump(&mut self) -> Option<bool> {
        let Flow::Resume(_, next) = self.execute() else { return None };
        Some(next != (&raw const *self.place.instr()).wrapping_add(1))
    }

    /// Follows the current jump, which is taken if the condition equals `when`.
    pub(super) fn jump_if(&mut self, condition: Val, when: bool) {
        if jump_offset(&self.place.instr().op) != 1 {
            let is_taken = self.execute_jump() == Some(true);
            self.follow_on(condition, is_taken == when, is_taken);
        }
    }

    pub(super) fn record_simple_jump(&mut self, instr: &Instr) {
        let (Op::JumpTruthy { when, src, .. }
        | Op::JumpNullish { when, src, .. }
        | Op::JumpUndefined { when, src, .. }
        | Op::JumpNull { when, src, .. }) = instr.op
        else {
            return;
        };
        let value = self.get(src);
        let condition = match instr.op {
            Op::JumpTruthy { .. } => {
                let (taken, not_taken) = instr.branch_counts();
                self.draft.wants_join |= taken.min(not_taken) * BIAS > taken + not_taken
                    && !value.seen.is_number()
                    && value.seen.as_bool().is_none();
                self.truthiness(value)
            }
            Op::JumpNullish { .. } => self.is_nullish(value.val),
            Op::JumpUndefined { .. } => self.is_value(value.val, Value::UNDEFINED),
            _ => self.is_value(value.val, Value::NULL),
        };
        self.jump_if(condition, when);
    }

    /// A `switch` ends the trace with a jump table, whose cases grow as branches.
    pub(super) fn record_switch(&mut self, src: Reg, table: u32) -> Option<Stop> {
        let value = self.get(src);
        if self.is_constant(value) {
            return None;
        }
        let table = &self.place.context.code.get().body().bytecode.switches[table as usize];
        let case = if value.seen.is_int() && self.retries == 0 {
            self.int_operand(value)
        } else {
            let is_number = self.b.is(Kind::Number, value.val);
            self.guard(is_number, value.seen.is_number(), "another type");
            if !value.seen.is_number() {
                return None;
            }
            let number = self.b.unbox(Kind::Number, value.val);
            let int = self.b.unary(lir::Op::FloatToI32, number);
            let back = self.b.unary(lir::Op::IntToFloat, int);
            let (is_exact, no_case) =
                (self.b.fcmp(lir::FloatCond::Eq, back, number), self.b.i32(table.low.wrapping_sub(1)));
            self.b.select(is_exact, int, no_case)
        };
        let index = self.b.binary_imm(lir::Op::Sub, case, table.low.into());
        let mut known = crate::runtime::FastMap::default();
        let mut exit_for = |&target: &u32| {
            *known.entry(target).or_insert_with(|| {
                let place = self.place.at(target);
                let kind = if self.leaves_loop(&place) { ExitKind::Leave } else { ExitKind::Guard };
                self.side_exit(place, kind, "another case")
            })
        };
        let exits = table.targets.iter().chain([&table.default]).map(&mut exit_for).collect();
        Some(Stop::End(End::Switch(index, exits)))
    }

    pub(super) fn record_return(&mut self, src: Reg) -> Option<Stop> {
        let mut value = self.get(src);
        let Some((call, link)) = self.place.context.caller.clone() else {
            self.draft.length += 1;
            return Some(Stop::End(End::Return(value.val)));
        };
        if link.has(Link::CONSTRUCT) {
            let is_object = self.is_object(value);
            self.guard(is_object, value.seen.is_object(), "another result of a constructor");
            if !value.seen.is_object() {
                value = self.get(Reg::THIS);
            }
        }
        self.execute();
        self.forget(self.place.context.base, RESULT);
        self.place = call;
        self.set(link.destination(), value.val);
        None
    }

    /// A `throw` whose handler is in one of the tree's frames is a jump.
    pub(super) fn record_caught_throw(&mut self, src: Reg) -> Option<()> {
        let is_plain = |place: &&Place| !place.context.code.info.is_generator && !place.context.code.info.is_async;
        let (place, handler) = self
            .place
            .chain()
            .take_while(is_plain)
            .find_map(|place| Some((place, *place.context.code.body().bytecode.handler_at(place.pc)?)))?;
        let (place, exception) = (place.clone(), self.get(src));
        self.place = place;
        self.set(handler.exception, exception.val);
        self.current_frame().set(handler.exception, exception.seen);
        self.outcome = Some(Flow::Resume(self.current_frame(), self.place.at(handler.target).instr()));
        Some(())
    }

    /// Calls an inner loop's tree as a subroutine, and guards on where the loop ends.
    pub(super) fn record_inner_loop(&mut self) -> Option<Stop> {
        let (frame, code) = (self.current_frame(), self.place.context.code);
        let inner = self.jit.anchor(self.vm, frame, Some(self.place.instr()));
        if !inner.has_tree() && self.is_patient && self.tree.anchor.failures.get() == 0 {
            inner.wait(0);
            return Some(Stop::Fail(Failure::InnerLoop(inner)));
        }
        let end = match self.jit.run_loop(self.vm, &inner, frame) {
            Ok(flow @ Flow::Resume(_, end)) => {
                self.outcome = Some(flow);
                end
            }
            Ok(flow) | Err(flow) => {
                self.outcome = Some(flow);
                let kind =
                    if inner.is_blacklisted.get() || self.retries > 2 { ExitKind::Interpret } else { ExitKind::Guard };
                return Some(self.stop_at(self.place.clone(), kind, "an inner loop could not be followed"));
            }
        };
        let (first_instruction, first_event) = (self.b.position(), self.draft.events.len());
        let entry = self.address(inner.entry().as_ptr());
        let entry = self.b.load(Mem::I64, JIT, entry, 0);
        let (has_tree, exit) = (
            self.b.binary_imm(lir::Op::Cmp(Cond::Ne), entry, 0),
            self.new_exit(self.place.clone(), ExitKind::Interpret, "the inner loop has no tree, or no stack"),
        );
        self.b.guard(has_tree, true, exit);
        // Through inlined calls, loops can recurse without passing any function's entry.
        if self.place.context.caller.is_some() {
            self.guard_stacks(exit);
        }

        // The inner tree finds in the frame the registers that it uses, and leaves there those that it writes.
        let mut is_written = vec![None; code.body().bytecode.register_count.into()];
        (is_written[Reg::CALLEE.index()], is_written[Reg::THIS.index()]) = (Some(false), Some(false));
        for pc in inner.body.clone().unwrap_or_default() {
            code.body().instrs[pc as usize].op.effects(&mut |effect| match effect {
                Effect::Read(reg) => _ = is_written[reg.index()].get_or_insert(false),
                Effect::Write(reg) => is_written[reg.index()] = Some(true),
                Effect::Jump(_) => {}
            });
            if let Some(handler) = code.body().bytecode.handler_at(pc) {
                is_written[handler.exception.index()] = Some(true);
            }
        }
        let base = self.place.context.base;
        for (is_written, slot) in is_written.into_iter().zip(base..) {
            let is_live = self.place.is_live(slot, None);
            if is_written.is_some() && is_live {
                self.event(Event::Flush(slot));
            }
            if is_written == Some(true) {
                self.forget(slot, slot + 1);
            }
        }
        self.draft.is_past_entry = true;
        if let Some((call, link)) = self.place.context.caller.clone() {
            self.link_frame(&call, Link::new(base as usize, link.destination(), link.argc(), link.0 & Link::CONSTRUCT));
        }
        let result = self.b.call_trace(entry, offset(base));
        let (instructions, events) = (first_instruction..self.b.position(), first_event..self.draft.events.len());
        self.draft.inner_calls.push(InnerCall {
            anchor: inner.clone(),
            place: self.place.clone(),
            base,
            instructions,
            events,
        });
        self.expect_inner_exit(Some(result), end);
        add(&self.jit.counters.nested_calls, 1);
        self.jit.log("nested", inner.line(), format_args!("tree {} calls this loop's tree", self.tree.id));
        None
    }

    /// Guards that an inner tree has returned at `end`, and left this one valid. A branch trace finds what it returned
    /// in `RESULT`.
    pub(super) fn expect_inner_exit(&mut self, result: Option<Val>, end: *const Instr) {
        let is_branch = result.is_none();
        let result = result.unwrap_or_else(|| self.input(RESULT));
        self.write(RESULT, result);
        let limit = self.limit();
        let combined = self.b.binary(lir::Op::Or, result, limit);
        let is_expected = self.b.binary_imm(lir::Op::Cmp(Cond::Eq), combined, end as i64);
        let exit = self.new_exit(self.place.clone(), ExitKind::Inner, "the inner loop ended elsewhere");
        self.b.guard(is_expected, true, exit);
        if is_branch {
            (self.place.pc, self.retries) = (self.place.context.code.index_of(end), 0);
        }
    }
}
