//! Anchors, trace trees, and the traces that they keep.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use super::helpers::CallSite;
use super::report::Line;
use crate::bytecode::{Op, Reg};
use crate::codegen::UnitId;
use crate::codegen::lir::{Graph, Val};
use crate::heap::{Gc, RawCell};
use crate::runtime::{Code, FastMap, Instr, Link};

/// A register, counted from the tree's own frame up through the frames that it inlines.
pub type Slot = u32;

/// No register: it carries the result of a call to the exit that follows the call.
pub const RESULT: Slot = Slot::MAX;

/// A loop header, a function's entry, or a place where a coroutine resumes, which is treated as another entry.
pub struct Anchor {
    pub code: Gc<Code>,
    /// The loop's instructions, or `None` for a function.
    pub body: Option<Range<u32>>,
    /// The instruction that counts the visits: the header, or the `Resume`. A function's code counts for itself.
    counter: Option<u32>,
    /// Where the newest tree starts, or zero. A function has this in its code.
    pub own_entry: Cell<usize>,
    /// The ids of its trees, oldest first.
    pub peers: RefCell<Vec<u32>>,
    /// The oracle: the slots that must not be speculated as integers on entry.
    pub doubles: RefCell<Vec<Slot>>,
    /// About how often it has been visited without having a tree.
    pub visits: Cell<u32>,
    /// How many recordings have failed, and how many more have been forgiven.
    pub failures: Cell<u32>,
    pub pardons: Cell<u32>,
    pub invalidations: Cell<u32>,
    pub recordings: Cell<u32>,
    pub is_blacklisted: Cell<bool>,
    /// It has stayed hot for long enough to pay for inlining functions that have trees of their own.
    pub is_proven: Cell<bool>,
    /// How often it was recorded anew because its data had changed form.
    pub renewals: Cell<u32>,
    /// The outer loops whose recordings failed because this loop had no tree.
    pub waiting: RefCell<Vec<std::rc::Weak<Anchor>>>,
}

impl Anchor {
    pub fn new(code: Gc<Code>, counter: Option<u32>) -> Anchor {
        let body = counter.and_then(|pc| match code.body().instrs[pc as usize].op {
            Op::Loop { length } => Some(pc..pc + length),
            _ => None,
        });
        let (own_entry, peers, doubles, failures, invalidations, recordings, is_blacklisted, waiting) =
            Default::default();
        Anchor {
            code,
            body,
            counter,
            own_entry,
            peers,
            doubles,
            failures,
            invalidations,
            recordings,
            is_blacklisted,
            is_proven: false.into(),
            visits: 0.into(),
            pardons: 0.into(),
            renewals: 0.into(),
            waiting,
        }
    }

    pub fn pc(&self) -> u32 {
        self.counter.map_or(0, |pc| pc + u32::from(self.body.is_none()))
    }

    pub fn line(&self) -> Line {
        Line(self.code, self.pc())
    }

    pub fn entry(&self) -> &Cell<usize> {
        if self.counter.is_some() { &self.own_entry } else { &self.code.entry }
    }

    pub fn has_tree(&self) -> bool {
        !self.peers.borrow().is_empty()
    }

    /// Sets how many visits the interpreter lets pass before it tells the monitor again.
    pub fn wait(&self, visits: u32) {
        match self.counter {
            Some(pc) => self.code.body().instrs[pc as usize].profile.set(visits),
            None => self.code.countdown.set(visits),
        }
    }

    /// Whether a loop's tree stops before this instruction of its own frame.
    pub fn ends_at(&self, pc: u32) -> bool {
        let leaves_frame = matches!(self.code.body().instrs[pc as usize].op, Op::Return { .. } | Op::Suspend { .. });
        self.body.as_ref().is_some_and(|body| !body.contains(&pc) || leaves_frame)
    }
}

/// The tree's own frame, or one that it inlines.
pub struct Context {
    pub code: Gc<Code>,
    pub base: Slot,
    /// The call, and the link that the interpreter would have made for it.
    pub caller: Option<(Place, Link)>,
    /// How many headers of loops that suspend the frame has passed. Each lap is a context of its own.
    pub lap: u32,
}

#[derive(Clone)]
pub struct Place {
    pub context: Rc<Context>,
    pub pc: u32,
}

impl Place {
    pub fn instr<'a>(&self) -> &'a Instr {
        &self.context.code.get().body().instrs[self.pc as usize]
    }

    pub fn at(&self, pc: u32) -> Place {
        Place { context: self.context.clone(), pc }
    }

    pub fn line(&self) -> Line {
        Line(self.context.code, self.pc)
    }

    /// Equal for equal places of one tree.
    pub fn key(&self) -> (usize, u32) {
        (Rc::as_ptr(&self.context) as usize, self.pc)
    }

    /// This place and the calls that lead to it, innermost first.
    pub fn chain(&self) -> impl Iterator<Item = &Place> {
        std::iter::successors(Some(self), |place| place.context.caller.as_ref().map(|(call, _)| call))
    }

    /// Whether any of these frames has something to do when an exception passes.
    pub fn may_catch(&self) -> bool {
        self.chain().any(|Place { context, pc }| {
            let is_step = context.caller.as_ref().is_some_and(|(_, link)| link.has(Link::STEP));
            is_step || context.code.body().bytecode.handler_at(*pc).is_some()
        })
    }

    /// Sorts places so that control only ever moves to a later one, back edges to the anchor aside.
    pub fn order(&self) -> Vec<u32> {
        let mut path: Vec<u32> = self.chain().flat_map(|place| [place.pc, place.context.lap]).collect();
        path.reverse();
        path
    }

    /// Whether the slot is needed before the instruction, or if `underway` with this destination, after it.
    pub fn is_live(&self, slot: Slot, underway: Option<Reg>) -> bool {
        let Some(reg) = slot.checked_sub(self.context.base).map(|reg| reg as usize) else {
            // A step may yet take its instruction's jump, and finds its iterator among the operands.
            let underway = |link: &Link| (!link.has(Link::STEP)).then(|| link.destination());
            return self.context.caller.as_ref().is_some_and(|(call, link)| call.is_live(slot, underway(link)));
        };
        let liveness = self.context.code.liveness();
        let Some(destination) = underway else { return liveness.at(self.pc).contains(reg) };
        let may_be_caught = || self.context.code.body().bytecode.handler_at(self.pc).is_some();
        liveness.at(self.pc + 1).contains(reg) && reg != destination.index()
            || liveness.at(self.pc).contains(reg) && may_be_caught()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum ExitKind {
    /// A speculation failed, or the trace stopped, before this instruction. It may grow a branch.
    Guard,
    /// Before an instruction that the interpreter must do itself.
    Interpret,
    /// The loop has ended. This is no side exit: the tree stores its slots and returns the instruction's address.
    Leave,
    /// The slots at the anchor do not match the typemap.
    Mismatch,
    /// At a function's entry, the stack is short or the VM needs attention.
    Entry,
    /// The tree's counter has run out.
    Tick,
    /// The instruction has thrown, or has finished and broken an assumption. `RESULT` is zero if it threw, and else
    /// goes to the register, if there is one.
    Finished(Option<Reg>),
    /// Likewise for a jump, whose `RESULT` is odd if it is taken.
    Tested,
    /// The inner loop with this header did not end where expected. `RESULT` is where, or zero after a side exit.
    Inner,
}

pub struct SideExit {
    pub place: Place,
    pub kind: ExitKind,
    pub reason: &'static str,
    /// How many bytecodes the trace has done by then.
    pub executed: u32,
    /// How many traces in a row have failed at this same instruction.
    pub retries: u8,
    pub count: Cell<u32>,
    /// How often its branch has run since the tree's ticks last ran out.
    pub runs: Cell<u64>,
    pub is_rare: Cell<bool>,
    /// Whether fusing leaves the branch apart, as what it calls would keep the loop from relying on anything.
    pub is_left_out: Cell<bool>,
    pub branch: OnceCell<Rc<Trace>>,
}

impl SideExit {
    pub fn is_live(&self, slot: Slot) -> bool {
        match self.kind {
            ExitKind::Finished(destination) => {
                slot == RESULT || self.place.is_live(slot, Some(destination.unwrap_or(Reg(0))))
            }
            ExitKind::Tested if slot == RESULT => true,
            // Where the loop has ended is not known, so all that is held of its frame counts.
            ExitKind::Inner if slot >= self.place.context.base => true,
            _ => self.place.is_live(slot, None),
        }
    }
}

/// What a trace does to a slot. Where the slot's value is, in the frame or in a register, is decided on assembly.
#[derive(Clone, Copy)]
pub enum Event {
    /// The `Input` stands for the slot's boxed value.
    Read(Slot, Val),
    Write(Slot, Val),
    /// The frame must hold the slot's value.
    Flush(Slot),
    /// Something else has written these slots in the frame.
    Forget(Slot, Slot),
}

impl Event {
    /// The same event for a tree whose frame is at `base`.
    pub fn offset(self, base: Slot) -> Event {
        let moved = |slot: Slot| slot.saturating_add(base);
        match self {
            Event::Read(slot, input) => Event::Read(moved(slot), input),
            Event::Write(slot, value) => Event::Write(moved(slot), value),
            Event::Flush(slot) => Event::Flush(moved(slot)),
            Event::Forget(start, end) => Event::Forget(moved(start), moved(end)),
        }
    }
}

/// Where a trace calls an inner loop's tree.
#[derive(Clone)]
pub struct InnerCall {
    pub anchor: Rc<Anchor>,
    /// The header, and the slot where its frame starts.
    pub place: Place,
    pub base: Slot,
    /// What the trace does to make the call, which is the last of these instructions.
    pub instructions: Range<Val>,
    pub events: Range<usize>,
}

pub enum End {
    /// Back to the tree's header.
    Loop,
    Join(Rc<Trace>),
    Return(Val),
    Exit(u32),
    /// Takes the exit for the index, or the last for any other.
    Switch(Val, Vec<u32>),
}

pub struct Trace {
    /// One block, without a terminator. Its exits' ids index `exits`; the first is the one for a tick at the start.
    pub graph: Graph,
    /// Each happens before the instruction at its position.
    pub events: Vec<(Val, Event)>,
    pub exits: Vec<SideExit>,
    pub inner_calls: Vec<InnerCall>,
    pub end: End,
    pub length: u32,
    /// For a trace that starts at a join, the code that other units jump to.
    pub entry: Cell<usize>,
}

impl Trace {
    pub fn start(&self) -> &Place {
        &self.exits[0].place
    }

    /// The branches and the join that this trace leads to.
    pub fn successors(&self) -> impl Iterator<Item = &Rc<Trace>> {
        let join = if let End::Join(join) = &self.end { Some(join) } else { None };
        self.exits.iter().filter_map(|exit| exit.branch.get()).chain(join)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum SlotType {
    Int32,
    /// An int32 is converted on entry.
    Double,
}

/// The types of the slots that a trunk uses as numbers.
pub type Typemap = Vec<(Slot, SlotType)>;

pub struct Tree {
    pub id: u32,
    pub anchor: Rc<Anchor>,
    pub context: Rc<Context>,
    pub trunk: OnceCell<(Rc<Trace>, Typemap)>,
    /// Where its newest code starts.
    pub entry: Cell<usize>,
    /// The tree to try if the typemap does not match.
    pub older_peer: OnceCell<Rc<Tree>>,
    /// Zero while the tree is valid, and then all ones: a call's result must be above it, or the trace exits.
    pub limit: Cell<u64>,
    /// Counted down by traces that have not been fused.
    pub ticks: Cell<u32>,
    /// How often those traces have come to the loop's end since that last ran out, and the ratio of the two then.
    pub endings: Cell<u64>,
    pub trips: Cell<u32>,
    pub leaves_out_branches: Cell<bool>,
    /// How many times the ticks have run out since the tree was last fused, and how often the tree has been.
    pub laps: Cell<u32>,
    pub fusions: Cell<u32>,
    /// LIR instructions in all its traces, and in those that have been fused.
    pub size: Cell<usize>,
    pub fused_size: Cell<usize>,
    pub branches: Cell<u32>,
    /// Whether any of its traces makes a call that may run a script, other than these.
    pub calls_out: Cell<bool>,
    /// How many calls it would have inlined, had its anchor been proven.
    pub spared_calls: Cell<u32>,
    pub inner_calls: RefCell<Vec<InnerCall>>,
    /// Whether fusing takes in inner trees, and the ids of the trees that have taken in this one.
    pub takes_in_trees: Cell<bool>,
    pub dependents: RefCell<Vec<u32>>,
    pub joins: RefCell<FastMap<(usize, u32), Rc<Trace>>>,
    contexts: RefCell<FastMap<ContextKey, Rc<Context>>>,
    /// The cells and sites whose addresses are in its code.
    pub roots: RefCell<Vec<RawCell>>,
    pub sites: RefCell<Vec<Rc<CallSite>>>,
    pub units: RefCell<Vec<UnitId>>,
}

/// The call's place, the callee and the link.
type ContextKey = ((usize, u32), usize, u64);

impl Tree {
    pub fn new(id: u32, anchor: Rc<Anchor>, ticks: u32) -> Tree {
        let context = Rc::new(Context { code: anchor.code, base: 0, caller: None, lap: 0 });
        let (trunk, entry, older_peer, limit, laps, fusions, size, fused_size) = Default::default();
        let (branches, joins, contexts, roots, sites, units) = Default::default();
        let (ticks, takes_in_trees, (calls_out, inner_calls, dependents)) =
            (ticks.into(), true.into(), Default::default());
        Tree {
            id,
            anchor,
            context,
            trunk,
            entry,
            older_peer,
            limit,
            ticks,
            leaves_out_branches: false.into(),
            endings: 0.into(),
            trips: 0.into(),
            laps,
            fusions,
            size,
            fused_size,
            branches,
            calls_out,
            spared_calls: 0.into(),
            inner_calls,
            takes_in_trees,
            dependents,
            joins,
            contexts,
            roots,
            sites,
            units,
        }
    }

    pub fn is_dead(&self) -> bool {
        self.limit.get() != 0
    }

    pub fn typemap_text(&self) -> String {
        let typemap = self.trunk.get().into_iter().flat_map(|trunk| &trunk.1);
        let types =
            typemap.map(|&(slot, ty)| format!("r{slot}:{}", if ty == SlotType::Int32 { "int32" } else { "double" }));
        format!("{{{}}}", types.collect::<Vec<_>>().join(" "))
    }

    pub fn start(&self) -> Place {
        Place { context: self.context.clone(), pc: self.anchor.pc() }
    }

    /// The context that follows this one when it passes the header of a loop.
    pub fn next_lap(&self, context: &Rc<Context>) -> Rc<Context> {
        let make = || Rc::new(Context { caller: context.caller.clone(), lap: context.lap + 1, ..**context });
        self.contexts.borrow_mut().entry(((Rc::as_ptr(context) as usize, 0), 0, 0)).or_insert_with(make).clone()
    }

    /// The one context for this call of this code.
    pub fn inline(&self, call: &Place, code: Gc<Code>, link: Link) -> Rc<Context> {
        let make = || {
            Rc::new(Context {
                code,
                base: call.context.base + link.distance() as Slot,
                caller: Some((call.clone(), link)),
                lap: 0,
            })
        };
        self.contexts.borrow_mut().entry((call.key(), code.address(), link.0)).or_insert_with(make).clone()
    }
}
