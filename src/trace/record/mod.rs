//! The recorder. It has the interpreter execute one instruction at a time, and emits LIR that does the same for
//! values like the ones it sees, with a guard at each speculation.
//!
//! It is total: what no specialization covers becomes a call to the interpreter's slow path. A specialization gives
//! `None` to decline, which it may do after emitting guards but not after an effect. Each instruction's guards come
//! before its effects, so a side exit repeats the whole instruction.

mod allocate;
mod arguments;
mod arithmetic;
mod binary;
mod calls;
mod collections;
mod compare;
mod control;
mod coroutines;
mod elements;
mod generic;
mod iterate;
mod library;
mod natives;
mod numbers;
mod properties;
mod queries;
mod strings;
mod uses;
mod values;
mod variables;

use std::fmt;
use std::rc::Rc;

use super::Jit;
use super::report::add;
use super::tree::{Anchor, End, Event, ExitKind, InnerCall, Place, SideExit, Slot, Trace, Tree, Typemap};
use crate::bytecode::{BinaryOp, Op, Reg};
use crate::codegen::lir::{Builder, Exit, Val};
use crate::interpreter;
use crate::runtime::{Flow, Frame, Instr, Value, Vm};

/// After this many traces in a row have failed at one instruction, it is recorded without speculation.
const MAX_RETRIES: u8 = 4;
/// A trace takes as much memory as this many instructions, besides its own.
const TRACE_OVERHEAD: usize = 48;
const INSTRUCTION_BYTES: usize = 64;

const TYPICAL_EVENTS: usize = 32;

pub enum Failure {
    /// An iteration that ends the loop makes a poor trunk.
    LeftLoop,
    InnerLoop(Rc<Anchor>),
    /// The oracle has learnt something, and the next recording will be better.
    Unstable,
    Invalidated,
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Failure::LeftLoop => write!(out, "the loop ended"),
            Failure::InnerLoop(inner) => write!(out, "the inner loop at {} has no tree yet", inner.line()),
            Failure::Unstable => write!(out, "an int32 slot became a double"),
            Failure::Invalidated => write!(out, "an assumption broke during recording"),
        }
    }
}

/// A boxed value on trace, and the one that the interpreter has there now.
#[derive(Clone, Copy)]
struct Operand {
    val: Val,
    seen: Value,
}

/// How a trace ends.
enum Stop {
    End(End),
    /// At a join that has no trace yet, which is recorded next.
    NewJoin,
    Fail(Failure),
}

/// What belongs to the one trace that is being recorded.
#[derive(Default)]
struct Draft {
    /// Each slot's boxed value, once the trace has read or written it.
    values: Vec<Option<Val>>,
    events: Vec<(Val, Event)>,
    exits: Vec<SideExit>,
    inner_calls: Vec<InnerCall>,
    /// The exit that repeats the current instruction.
    exit: Option<Exit>,
    length: u32,
    /// The values that are slots as they were at the anchor.
    entry_values: Vec<(Val, Slot)>,
    /// Whether the frame may have changed since the anchor in ways that the trace has not seen.
    is_past_entry: bool,
    /// The strings that are known to be one code unit, with that unit.
    chars: Vec<(Val, Val)>,
    /// The values that are known to be strings, or objects of a kind, without a guard.
    kinds: Vec<(Val, crate::runtime::CellKind)>,
    /// The slots of inlined generators, with the values that their coroutines still hold.
    restored: Vec<(Slot, Val)>,
    /// The latest key of a `for-in`, the shape that it was listed for, and its position.
    enumerated: Option<[Val; 3]>,
    wants_join: bool,
}

pub struct Recorder<'a> {
    vm: &'a mut Vm,
    jit: &'a Jit,
    tree: &'a Rc<Tree>,
    b: Builder,
    /// The tree's frame.
    frame: Frame,
    place: Place,
    draft: Draft,
    typemap: Typemap,
    /// The types at the anchor of the slots in which the loop computes, on whatever path.
    totals: Typemap,
    /// Where the interpreter has got to, once it has executed the current instruction.
    outcome: Option<Flow>,
    /// How many traces in a row have failed at the current instruction.
    retries: u8,
    /// Whether to fail, and try again later, rather than settle for a poor trunk.
    is_patient: bool,
    may_specialize: bool,
}

impl<'a> Recorder<'a> {
    fn new(vm: &'a mut Vm, jit: &'a Jit, tree: &'a Rc<Tree>, frame: Frame, place: Place) -> Recorder<'a> {
        let (b, may_specialize) = (jit.take_builder(), jit.options.is_enabled("specialize"));
        let (draft, typemap, totals) = Default::default();
        Recorder {
            vm,
            jit,
            tree,
            b,
            frame,
            place,
            draft,
            typemap,
            totals,
            outcome: None,
            retries: 0,
            is_patient: false,
            may_specialize,
        }
    }

    /// Records from the tree's anchor.
    pub fn trunk(
        vm: &mut Vm,
        jit: &Jit,
        tree: &Rc<Tree>,
        frame: Frame,
        is_patient: bool,
    ) -> (Flow, Result<(Rc<Trace>, Typemap), Failure>) {
        let mut recorder = Recorder::new(vm, jit, tree, frame, tree.start());
        recorder.is_patient = is_patient && tree.anchor.body.is_some();
        recorder.begin();
        recorder.record_anchor();
        let (flow, trace) = recorder.record_traces();
        let typemap = std::mem::take(&mut recorder.typemap);
        jit.return_builder(recorder.b);
        (flow, trace.map(|trace| (trace, typemap)))
    }

    /// Records from a side exit, which has brought the interpreter to `instr`.
    pub fn branch(
        vm: &mut Vm,
        jit: &Jit,
        tree: &Rc<Tree>,
        frame: Frame,
        exit: &SideExit,
        instr: *const Instr,
    ) -> (Flow, Result<Rc<Trace>, Failure>) {
        let mut recorder = Recorder::new(vm, jit, tree, frame, exit.place.clone());
        recorder.begin();
        recorder.retries = exit.retries;
        recorder.draft.is_past_entry = true;
        recorder.draft.wants_join = tree.branches.get() >= jit.options.max_branches;
        if exit.kind == ExitKind::Inner {
            recorder.draft.exits[0].kind = ExitKind::Inner;
            recorder.expect_inner_exit(None, instr);
        }
        let result = recorder.record_traces();
        jit.return_builder(recorder.b);
        result
    }

    fn begin(&mut self) {
        self.b.begin(&[]);
        let (events, exits) = (Vec::with_capacity(TYPICAL_EVENTS), Vec::with_capacity(TYPICAL_EVENTS / 4));
        self.draft = Draft { events, exits, ..Draft::default() };
        self.side_exit(self.place.clone(), ExitKind::Tick, "time to fuse");
    }

    /// Records a trace, and those of the new joins that follow it.
    fn record_traces(&mut self) -> (Flow, Result<Rc<Trace>, Failure>) {
        let mut drafts = Vec::new();
        let mut end = loop {
            let stop = self.record_trace(!drafts.is_empty());
            add(&self.jit.counters.recorded, self.draft.length as usize);
            drafts.push((self.b.graph().clone(), std::mem::take(&mut self.draft)));
            match stop {
                _ if self.tree.is_dead() => return (self.flow(), Err(Failure::Invalidated)),
                Stop::Fail(failure) => return (self.flow(), Err(failure)),
                Stop::End(end) => break end,
                Stop::NewJoin => self.begin(),
            }
            self.draft.is_past_entry = true;
        };
        loop {
            let (graph, Draft { events, exits, inner_calls, length, .. }) =
                drafts.pop().expect("the first draft ends the loop");
            self.tree.size.update(|size| size + graph.inst_count());
            self.jit.kept.update(|kept| kept + graph.inst_count() + TRACE_OVERHEAD);
            add(&self.jit.recorded, graph.inst_count());
            self.vm.heap.charge(INSTRUCTION_BYTES * (graph.inst_count() + TRACE_OVERHEAD));
            let calls = graph.vals().iter().filter(|&val| graph.op(val).does_anything()).count();
            self.tree.calls_out.update(|calls_out| calls_out || calls > inner_calls.len());
            self.tree.inner_calls.borrow_mut().extend(inner_calls.iter().cloned());
            let trace = Rc::new(Trace { graph, events, exits, inner_calls, end, length, entry: 0.into() });
            if drafts.is_empty() {
                return (self.flow(), Ok(trace));
            }
            add(&self.jit.counters.joins, 1);
            self.tree.joins.borrow_mut().insert(trace.start().key(), trace.clone());
            end = End::Join(trace);
        }
    }

    fn record_trace(&mut self, starts_at_join: bool) -> Stop {
        let mut may_join = !starts_at_join && self.draft.is_past_entry;
        let mut has_returned = false;
        loop {
            if let Some(stop) = self.arrive(may_join, has_returned) {
                return stop;
            }
            self.b.set_source(self.jit.source_tag(self.place.line()));
            let instr = self.place.instr();
            has_returned = matches!(instr.op, Op::Return { .. } | Op::Suspend { .. });
            if let Some(stop) = self.record_instruction(instr).or_else(|| self.advance()) {
                return stop;
            }
            may_join = true;
        }
    }

    /// Where the interpreter is.
    fn flow(&self) -> Flow {
        self.outcome.unwrap_or(Flow::Resume(self.current_frame(), self.place.instr()))
    }

    fn current_frame(&self) -> Frame {
        self.frame.plus(self.place.context.base as usize)
    }

    /// Has the interpreter execute the current instruction, calls to accessors included, unless it has already.
    fn execute(&mut self) -> Flow {
        let (frame, instr) = (self.current_frame(), self.place.instr());
        let flow = self.outcome.unwrap_or_else(|| match interpreter::step(self.vm, frame, instr) {
            flow @ Flow::Resume(deeper, _) if deeper > frame => {
                super::monitor::finish_call(self.vm, frame, deeper, flow)
            }
            flow => flow,
        });
        *self.outcome.insert(flow)
    }

    /// Executes the instruction that has been recorded, and moves on to the next.
    fn advance(&mut self) -> Option<Stop> {
        let first_event = self.draft.events.len();
        let Flow::Resume(_, next) = self.execute() else {
            // The guard for the exception has been recorded. What follows it is left for a branch trace.
            self.draft.length += 1;
            let after = self.place.at((self.place.pc + 1).min(self.place.context.code.body().instrs.len() as u32 - 1));
            return Some(self.stop_at(after, ExitKind::Guard, "it threw while being recorded"));
        };
        self.align_number_forms(first_event);
        self.place.pc = self.place.context.code.index_of(next);
        (self.outcome, self.draft.exit, self.retries) = (None, None, 0);
        self.draft.length += 1;
        self.tree.is_dead().then_some(Stop::Fail(Failure::Invalidated))
    }

    fn record_instruction(&mut self, instr: &'a Instr) -> Option<Stop> {
        match instr.op {
            Op::Move { dst, src } => {
                let value = self.get(src);
                self.set(dst, value.val);
            }
            Op::LoadInt { dst, value } => self.set_constant(dst, value.into()),
            Op::LoadBool { dst, value } => self.set_constant(dst, value.into()),
            Op::LoadUndefined { dst } => self.set_constant(dst, Value::UNDEFINED),
            Op::LoadNull { dst } => self.set_constant(dst, Value::NULL),
            Op::LoadHole { dst } => self.set_constant(dst, Value::HOLE),
            Op::LoadConstant { dst, constant } => {
                self.set_constant(dst, self.place.context.code.body().constants[constant as usize].get())
            }
            Op::Clear { regs } => regs.iter().for_each(|reg| self.set_constant(reg, Value::UNDEFINED)),
            Op::LoadOuterScope { dst } => {
                let scope = self.outer_scope(0);
                self.set(dst, scope.val);
            }
            Op::LoadNewTarget { dst } if self.place.context.caller.is_some() => self.record_new_target(dst),
            Op::CollectArguments { dst, skip } if self.place.context.caller.is_some() => {
                self.record_arguments(dst, skip)
            }

            Op::Loop { length } if self.pass_suspending_loop(length) => {}
            Op::Loop { .. } => return self.record_inner_loop(),
            Op::Jump { .. } => {}
            Op::JumpTruthy { .. } | Op::JumpNullish { .. } | Op::JumpUndefined { .. } | Op::JumpNull { .. } => {
                self.record_simple_jump(instr)
            }
            Op::Switch { src, table } => return self.record_switch(src, table),
            Op::Return { src } if self.stepper().is_some() => return self.record_step_return(src),
            Op::Suspend { coroutine, src } => return self.record_suspend(coroutine, src),
            Op::Return { src } => return self.record_return(src),
            Op::Throw { src } if self.record_caught_throw(src).is_some() => {}
            Op::Throw { .. } | Op::Resume { .. } => {
                return Some(self.stop_at(self.place.clone(), ExitKind::Interpret, "control leaves the frame"));
            }
            Op::CallMethod { dst, frame } if self.record_generator_call(dst, frame).is_some() => {}
            Op::Call { .. } | Op::CallMethod { .. } | Op::New { .. } | Op::Construct { .. } => self.record_call(instr),

            _ => {
                let may_specialize = self.may_specialize && self.retries < MAX_RETRIES;
                if !may_specialize || self.specialize(instr).is_none() {
                    return self.record_generically(instr);
                }
            }
        }
        None
    }

    fn specialize(&mut self, instr: &'a Instr) -> Option<()> {
        use crate::bytecode::Right::Imm;
        match instr.op {
            Op::CheckInitialized { src, .. } => self.record_check_initialized(src),
            Op::Increment { dst, src } => self.record_arithmetic(BinaryOp::Add, dst, src, Imm(1)),
            Op::Decrement { dst, src } => self.record_arithmetic(BinaryOp::Sub, dst, src, Imm(1)),
            Op::Negate { dst, src } => self.record_arithmetic(BinaryOp::Mul, dst, src, Imm(-1)),
            Op::BitNot { dst, src } => self.record_arithmetic(BinaryOp::Xor, dst, src, Imm(-1)),
            Op::ToNumber { dst, src } | Op::ToNumeric { dst, src } => self.record_to_number(dst, src),
            Op::ToString { dst, src } => self.record_to_string(dst, src),
            Op::ToPropertyKey { dst, src, .. } => self.record_to_key(dst, src),
            Op::Not { .. }
            | Op::IsType { .. }
            | Op::Compare { .. }
            | Op::InstanceOf { .. }
            | Op::HasProperty { .. } => self.record_predicate(instr),
            Op::TypeOf { dst, src } => self.record_type_of(dst, src),
            Op::CollectArguments { dst, skip } => self.record_own_arguments(dst, skip),
            Op::NewArguments { dst, values, callee, .. } => self.record_arguments_object(dst, values, callee),
            Op::CallSpread { dst, frame } | Op::ConstructSpread { dst, frame } => {
                self.record_spread_call(instr, dst, frame)
            }
            Op::CheckThisUnbound { this } => self.record_check_unbound(this),
            Op::CheckDerivedResult { src } => self.record_check_derived_result(src),
            Op::CoerceThis { this } => self.record_coerce_this(this),
            Op::CheckDestructurable { src } => self.record_check_destructurable(src),

            Op::GetGlobal { dst, site, .. } => self.record_get_global(dst, site),
            Op::SetGlobal { src, site, .. } => self.record_set_global(src, site),
            Op::NewScope { .. } | Op::CloneScope { .. } => self.record_new_scope(instr),
            Op::GetScoped { .. } | Op::GetOuter { .. } | Op::SetScoped { .. } | Op::SetOuter { .. } => {
                self.record_variable(instr)
            }
            Op::NewClosure { dst, scope, function } => self.record_closure(dst, scope, function),

            Op::GetProperty { dst, object, site } => self.record_get_property(dst, object, site, false),
            Op::GetMethod { dst, object, site } => self.record_get_property(dst, object, site, true),
            Op::GetLength { dst, object, site } => {
                self.record_length(dst, object).or_else(|| self.record_get_property(dst, object, site, false))
            }
            Op::SetProperty { object, src, site, .. } => self.record_set_property(object, src, site, false),
            Op::DefineProperty { object, src, site } => self.record_set_property(object, src, site, true),
            Op::GetPrivate { .. } | Op::SetPrivate { .. } | Op::DefinePrivate { .. } => self.record_private(instr),
            Op::HasPrivate { dst, object, name } => self.record_has_private(dst, object, name),
            Op::GetPrototype { dst, object } => self.record_get_prototype(dst, object),
            Op::GetSuper { dst, object, key, this } => self.record_get_super(dst, object, key, this),
            Op::GetElement { dst, object, key } => {
                let key = self.get(key);
                self.record_get_element(dst, object, key)
            }
            Op::GetElementImm { dst, object, index } => {
                let key = self.constant(index.into());
                self.record_get_element(dst, object, key)
            }
            Op::SetElement { object, key, src, .. } => self.record_set_element(object, key, src),

            Op::NewObject { dst, values, keys } => self.record_new_object(dst, values, keys),
            Op::CopyProperties { object, src, excluded } if excluded.iter().next().is_none() => {
                self.record_spread(object, src)
            }
            Op::NewArray { dst, values } => self.record_new_array(dst, values),
            Op::AppendSpread { array, iterable } => self.record_append_spread(array, iterable),
            Op::AppendElement { array, src } => self.record_append(array, src),
            Op::NewLiteral { dst, constant } => self.record_literal(dst, constant),
            Op::TemplateObject { dst, constant } => {
                let known = self.place.context.code.body().constants[constant as usize].get().present();
                known.map(|template| self.set_constant(dst, template))
            }

            Op::IteratorOpen { state, iterable } => {
                self.record_iterator_open(state, iterable).or_else(|| self.record_builtin_open(state, iterable))
            }
            Op::IteratorNext { dst, state, .. } => {
                self.record_iterator_next(dst, state).or_else(|| self.record_step(dst, state))
            }
            Op::IteratorClose { state, .. } => self.record_iterator_close(state),
            Op::ForInOpen { state, object } => self.record_for_in_open(state, object),
            Op::ForInNext { dst, state, .. } => self.record_for_in_next(dst, state),

            Op::NewCoroutine { .. }
            | Op::Await { .. }
            | Op::Settle { .. }
            | Op::Delegate { .. }
            | Op::CheckIteratorResult { .. } => self.record_coroutine_op(instr),

            op => match op.as_binary() {
                Some((op, dst, a, b)) => {
                    self.record_arithmetic(op, dst, a, b).or_else(|| self.record_concat(op, dst, a, b))
                }
                None => self.record_compare_jump(instr),
            },
        }
    }

    fn slot(&self, reg: Reg) -> Slot {
        self.place.context.base + Slot::from(reg.0)
    }
}
