//! Joins kept traces into one LIR graph.
//!
//! A trace is replayed through the forward filters with the slots' values in hand, so a type guard disappears wherever
//! an earlier trace has settled it. A link between two traces of the graph is an edge, and the slots stay in
//! registers. A link that leaves the graph stores the live slots and jumps to the other trace's entry.

use std::ops::Range;
use std::rc::Rc;

use super::Jit;
use super::layout::{COUNTER, JIT};
use super::slots::Slots;
use super::tree::{End, Event, ExitKind, Slot, SlotType, Trace, Tree};
use crate::codegen::lir::{Block, Builder, Exit, Kind, Mem, Op, Replay, Type, Val};

/// Fusing takes in no more traces once the graph has this many instructions.
const MAX_FUSED: usize = 16_000;

/// A side exit as it is in one graph.
pub struct Stub {
    pub trace: Rc<Trace>,
    pub index: u32,
    /// The slots of its snapshot, in [`Stubs::slots`].
    pub slots: Range<usize>,
}

/// Indexed by the ids that the graph's exits have.
#[derive(Default)]
pub struct Stubs {
    pub stubs: Vec<Stub>,
    pub slots: Vec<Slot>,
}

/// A slot that goes round a loop, or across a join, as a block's parameter.
#[derive(Clone, Copy)]
struct Carried {
    slot: Slot,
    kind: Option<Kind>,
}

impl Carried {
    fn ty(self) -> Type {
        self.kind.map_or(Type::I64, Kind::unboxed_type)
    }
}

/// A block that has not been started, and the slots on the way to it.
type Path = (Block, Slots);

pub struct Assembler<'a> {
    jit: &'a Jit,
    tree: &'a Tree,
    builder: &'a mut Builder,
    is_fusing: bool,
    replay: Replay,
    stubs: Stubs,
    snapshot: Vec<Val>,
    /// The loop's header, if it is in the graph.
    header: Option<(Block, Vec<Carried>)>,
    /// The paths on which an exit of a trace is taken.
    departures: Vec<(Path, Rc<Trace>, u32)>,
    joins: Vec<(Rc<Trace>, Vec<Path>)>,
    /// Each block's immediate dominator.
    dominators: Vec<Block>,
}

impl<'a> Assembler<'a> {
    /// The builder's entry block must be open.
    pub fn new(jit: &'a Jit, tree: &'a Tree, builder: &'a mut Builder, is_fusing: bool) -> Assembler<'a> {
        let (replay, stubs, snapshot, header, departures, joins) = Default::default();
        Assembler {
            jit,
            tree,
            builder,
            is_fusing,
            replay,
            stubs,
            snapshot,
            header,
            departures,
            joins,
            dominators: vec![Block::ENTRY],
        }
    }

    /// The graph that starts at the tree's anchor.
    pub fn root(mut self) -> Stubs {
        let (trunk, typemap) = self.tree.trunk.get().expect("the trunk has been recorded");
        let mut slots = Slots::default();
        if self.tree.anchor.body.is_some() {
            self.check_typemap(trunk, typemap, &mut slots);
            self.open_loop(trunk, typemap, &mut slots);
        }
        self.from(trunk, slots)
    }

    /// The graph that starts with a branch or a join.
    pub fn from(mut self, trace: &Rc<Trace>, slots: Slots) -> Stubs {
        self.trace(trace, slots);
        loop {
            if let Some(((block, slots), trace, index)) = self.departures.pop() {
                self.builder.start(block);
                self.depart(&trace, index, slots);
            } else if let Some(first) = (0..self.joins.len()).min_by_key(|&index| self.joins[index].0.start().order()) {
                let (trace, paths) = self.joins.swap_remove(first);
                let slots = self.merge(paths);
                self.trace(&trace, slots);
            } else {
                return self.stubs;
            }
        }
    }

    fn new_block(&mut self) -> Block {
        self.dominators.extend(self.builder.current_block());
        self.builder.new_block()
    }

    fn new_join(&mut self, carried: &[Carried], dominator: Block) -> Block {
        self.dominators.push(dominator);
        self.builder.new_join(&carried.iter().map(|carried| carried.ty()).collect::<Vec<_>>())
    }

    /// Goes on where the condition is as expected. Gives the other block, if it can be reached, and whether this can.
    fn fork(&mut self, condition: Val, expected: bool) -> (Option<Block>, bool) {
        let (on, off) = (self.new_block(), self.new_block());
        if expected {
            self.builder.branch(condition, on, off)
        } else {
            self.builder.branch(condition, off, on)
        }
        let goes_on = self.builder.is_reachable(on);
        if goes_on {
            self.builder.start(on);
        }
        (Some(off).filter(|&off| self.builder.is_reachable(off)), goes_on)
    }

    /// Unless all the conditions hold, stores the slots and jumps to the code that a word of the JIT's points to.
    /// Returns whether they can hold.
    fn require(&mut self, conditions: &[Val], slots: &Slots, entry: *mut usize) -> bool {
        for &condition in conditions {
            if self.builder.known_truth(condition) == Some(true) {
                continue;
            }
            let (on, off) = (self.new_block(), self.new_block());
            self.builder.branch(condition, on, off);
            if self.builder.is_reachable(off) {
                self.builder.mark_cold(off);
                self.builder.start(off);
                self.link_through(entry, slots.clone());
            }
            if !self.builder.is_reachable(on) {
                return false;
            }
            self.builder.start(on);
        }
        true
    }

    fn link_through(&mut self, entry: *mut usize, mut slots: Slots) {
        let header = self.tree.start();
        slots.flush_all(self.builder, |slot| header.is_live(slot, None));
        let address = self.builder.u64(entry as u64);
        let target = self.builder.load(Mem::I64, JIT, address, 0);
        self.builder.tail_jump(target);
    }

    fn check_typemap(&mut self, trunk: &Rc<Trace>, typemap: &[(Slot, SlotType)], slots: &mut Slots) {
        let kinds =
            typemap.iter().map(|&(slot, ty)| (slot, if ty == SlotType::Int32 { Kind::Int32 } else { Kind::Number }));
        let conditions: Vec<Val> = kinds
            .map(|(slot, kind)| {
                let value = slots.read(self.builder, slot);
                self.builder.is(kind, value)
            })
            .collect();
        if let Some(peer) = self.tree.older_peer.get() {
            self.require(&conditions, slots, peer.entry.as_ptr());
        } else if let Some(index) = trunk.exits.iter().position(|exit| exit.kind == ExitKind::Mismatch) {
            let exit = self.stub(trunk, index as u32, slots);
            conditions.into_iter().for_each(|condition| _ = self.builder.guard(condition, true, exit));
        }
    }

    /// Loads the slots that the graph's traces use, and makes parameters of those that they change.
    fn open_loop(&mut self, trunk: &Rc<Trace>, typemap: &[(Slot, SlotType)], slots: &mut Slots) {
        const READ: u8 = 1;
        const WRITTEN: u8 = 2;
        const IN_FRAME: u8 = 4;
        let mut uses = vec![0u8; self.tree.anchor.code.body().bytecode.register_count.into()];
        let mut traces = vec![trunk];
        let mut seen = crate::runtime::FastMap::default();
        while let Some(trace) = traces.pop() {
            for &(_, event) in &trace.events {
                let (range, flag) = match event {
                    Event::Read(slot, _) => (slot..slot.saturating_add(1), READ),
                    Event::Write(slot, _) => (slot..slot.saturating_add(1), WRITTEN),
                    Event::Forget(start, end) => (start..end, IN_FRAME),
                    Event::Flush(_) => continue,
                };
                uses.iter_mut().take(range.end as usize).skip(range.start as usize).for_each(|used| *used |= flag);
            }
            traces.extend(
                trace.successors().filter(|&next| self.is_fusing && seen.insert(Rc::as_ptr(next), ()).is_none()),
            );
        }
        let (header, mut carried, mut arguments) = (self.tree.start(), Vec::new(), Vec::new());
        for (used, slot) in uses.into_iter().zip(0..) {
            if used == 0 || used & IN_FRAME != 0 || !header.is_live(slot, None) {
                slots.retain(|held| held != slot);
                continue;
            }
            let ty = typemap.iter().find(|entry| entry.0 == slot).map(|entry| entry.1);
            let kind = ty.map(|ty| if ty == SlotType::Int32 { Kind::Int32 } else { Kind::Double });
            let value = slots.read(self.builder, slot);
            let unboxed = self.unboxed(kind, value);
            if used & WRITTEN != 0 {
                carried.push(Carried { slot, kind });
                arguments.push(unboxed);
            } else if let Some(kind) = kind {
                slots.put(slot, self.builder.boxed(kind, unboxed), false);
            }
        }
        let entry = self.builder.current_block().expect("the typemap may match");
        let block = self.new_join(&carried, entry);
        self.builder.jump(block, &arguments);
        self.start_join(block, &carried, slots);
        self.header = Some((block, carried));
    }

    fn unboxed(&mut self, kind: Option<Kind>, value: Val) -> Val {
        kind.map_or(value, |kind| self.builder.unbox(if kind == Kind::Double { Kind::Number } else { kind }, value))
    }

    fn start_join(&mut self, block: Block, carried: &[Carried], slots: &mut Slots) {
        let parameters = self.builder.start_dominated(block, self.dominators[block.index()]);
        for (carried, parameter) in carried.iter().zip(parameters.iter()) {
            slots.put(carried.slot, carried.kind.map_or(parameter, |kind| self.builder.boxed(kind, parameter)), true);
        }
    }

    /// An iteration whose types differ from the typemap's goes to whichever peer they match.
    fn close_loop(&mut self, mut slots: Slots) {
        let entry = self.tree.anchor.entry().as_ptr();
        let Some((block, carried)) = self.header.clone() else { return self.link_through(entry, slots) };
        let values: Vec<Val> = carried.iter().map(|carried| slots.read(self.builder, carried.slot)).collect();
        let typed = carried.iter().zip(&values).filter_map(|(carried, &value)| Some((carried.kind?, value)));
        let conditions: Vec<Val> = typed
            .map(|(kind, value)| self.builder.is(if kind == Kind::Double { Kind::Number } else { kind }, value))
            .collect();
        if self.require(&conditions, &slots, entry) {
            let header = self.tree.start();
            slots.flush_all(self.builder, |slot| {
                header.is_live(slot, None) && carried.iter().all(|carried| carried.slot != slot)
            });
            let arguments: Vec<Val> =
                carried.iter().zip(values).map(|(carried, value)| self.unboxed(carried.kind, value)).collect();
            self.builder.jump(block, &arguments);
        }
    }

    /// Brings paths together. Slots on which they differ become parameters, unboxed if all agree on the type.
    fn merge(&mut self, mut paths: Vec<Path>) -> Slots {
        if let [(block, slots)] = &mut paths[..] {
            self.builder.start(*block);
            return std::mem::take(slots);
        }
        let mut all: Vec<Slot> = paths.iter().flat_map(|path| path.1.iter().map(|held| held.slot)).collect();
        all.sort_unstable();
        all.dedup();
        let (mut merged, mut carried) = (Slots::default(), Vec::new());
        for slot in all {
            let values: Vec<Option<Val>> = paths.iter().map(|path| path.1.held(slot).map(|held| held.value)).collect();
            let is_dirty = paths.iter().any(|path| path.1.held(slot).is_some_and(|held| held.is_dirty));
            match values[0].filter(|_| values.iter().all(|&value| value == values[0])) {
                Some(value) => merged.put(slot, value, is_dirty),
                None if is_dirty => {
                    let all_are = |&kind: &Kind| {
                        values.iter().all(|value| value.is_some_and(|value| self.is_made_as(kind, value)))
                    };
                    carried.push(Carried {
                        slot,
                        kind: [Kind::Int32, Kind::Double, Kind::Bool].into_iter().find(all_are),
                    });
                }
                None => {}
            }
        }
        let dominator =
            paths.iter().map(|path| path.0).reduce(|a, b| self.common_dominator(a, b)).expect("a join has paths");
        let join = self.new_join(&carried, dominator);
        for (block, mut slots) in paths {
            self.builder.start(block);
            let arguments: Vec<Val> = carried
                .iter()
                .map(|carried| {
                    let value = slots.read(self.builder, carried.slot);
                    self.unboxed(carried.kind, value)
                })
                .collect();
            self.builder.jump(join, &arguments);
        }
        self.start_join(join, &carried, &mut merged);
        merged
    }

    /// Whether a value has this kind on every path, not just on those that a guard has passed.
    fn is_made_as(&self, kind: Kind, value: Val) -> bool {
        let graph = self.builder.graph();
        *graph.op(value) == Op::Box(kind)
            || graph.constant(value).is_some_and(|bits| self.builder.boxing().is(kind, bits))
    }

    fn common_dominator(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            if a > b { a = self.dominators[a.index()] } else { b = self.dominators[b.index()] }
        }
        a
    }

    fn stub(&mut self, trace: &Rc<Trace>, index: u32, slots: &Slots) -> Exit {
        let (exit, start) = (&trace.exits[index as usize], self.stubs.slots.len());
        self.snapshot.clear();
        for held in slots.iter().filter(|held| held.is_dirty && exit.is_live(held.slot)) {
            self.stubs.slots.push(held.slot);
            self.snapshot.push(held.value);
        }
        self.stubs.stubs.push(Stub { trace: trace.clone(), index, slots: start..self.stubs.slots.len() });
        self.builder.new_exit(self.stubs.stubs.len() as u32 - 1, &self.snapshot)
    }

    fn has_room(&self) -> bool {
        self.is_fusing && self.builder.graph().inst_count() < MAX_FUSED
    }

    /// Whether the graph goes on where this exit is taken.
    fn is_edge(&self, trace: &Trace, index: u32) -> bool {
        let exit = &trace.exits[index as usize];
        exit.kind == ExitKind::Leave || exit.branch.get().is_some() && self.has_room()
    }

    /// Ends the open block with a trace's exit.
    fn depart(&mut self, trace: &Rc<Trace>, index: u32, mut slots: Slots) {
        let exit = &trace.exits[index as usize];
        if exit.kind == ExitKind::Leave {
            self.count(exit.executed);
            slots.flush_all(self.builder, |slot| exit.is_live(slot));
            let address = self.builder.u64(&raw const *exit.place.instr() as u64);
            self.builder.ret(address);
        } else if let Some(branch) = exit.branch.get().filter(|_| self.has_room()) {
            self.count(exit.executed);
            slots.retain(|slot| exit.is_live(slot));
            self.trace(branch, slots);
        } else {
            let stub = self.stub(trace, index, &slots);
            self.builder.exit(stub);
        }
    }

    /// Counts bytecodes, if statistics are wanted.
    pub fn count(&mut self, bytecodes: u32) {
        if self.jit.options.stats {
            let address = self.builder.u64(self.jit.counters.native.as_ptr() as u64);
            let count = self.builder.load(Mem::I64, COUNTER, address, 0);
            let count = self.builder.binary_imm(Op::Add, count, bytecodes.into());
            self.builder.store(Mem::I64, COUNTER, address, 0, count);
        }
    }

    /// Replays a trace into the open block, and ends that.
    fn trace(&mut self, trace: &Rc<Trace>, mut slots: Slots) {
        let graph = &trace.graph;
        if !self.is_fusing && self.jit.options.is_enabled("fuse") {
            let (counter, exit) = (self.builder.u64(self.tree.ticks.as_ptr() as u64), self.stub(trace, 0, &slots));
            self.builder.tick(counter, exit);
        }
        self.replay.begin(graph);
        let mut events = trace.events.iter().peekable();
        // Consecutive guards of one instruction share a stub.
        let mut shared: Option<(u32, Exit)> = None;
        for position in graph.vals().iter().chain([Val(graph.inst_count() as u32)]) {
            while let Some(&(_, event)) = events.next_if(|event| event.0 <= position) {
                self.apply(trace, event, &mut slots);
            }
            match (position.index() < graph.inst_count()).then(|| *graph.op(position)) {
                None | Some(Op::Input | Op::Const(_) | Op::Context | Op::Frame) => {}
                Some(Op::Guard(expected, exit)) => {
                    let (index, condition) =
                        (graph.exit_id(exit), self.replay.val(self.builder, graph, graph.args(position)[0]));
                    self.builder.set_source(graph.source(position));
                    match self.builder.known_truth(condition) {
                        Some(truth) if truth == expected => {}
                        Some(_) => return self.depart_later(trace, index, slots),
                        None if self.is_edge(trace, index) => {
                            let (other, goes_on) = self.fork(condition, expected);
                            self.departures.extend(other.map(|other| ((other, slots.clone()), trace.clone(), index)));
                            other
                                .filter(|_| trace.exits[index as usize].kind == ExitKind::Leave)
                                .inspect(|&other| self.builder.mark_cold(other));
                            if !goes_on {
                                return;
                            }
                        }
                        None => {
                            let stub = shared
                                .filter(|shared| shared.0 == index)
                                .map_or_else(|| self.stub(trace, index, &slots), |shared| shared.1);
                            shared = Some((index, stub));
                            self.builder.guard(condition, expected, stub);
                        }
                    }
                }
                Some(_) => _ = self.replay.inst(self.builder, graph, position),
            }
        }
        self.end(trace, slots);
    }

    /// As `depart`, but without recursion, as a chain of branches may be long.
    fn depart_later(&mut self, trace: &Rc<Trace>, index: u32, slots: Slots) {
        let block = self.new_block();
        self.builder.jump(block, &[]);
        self.departures.push(((block, slots), trace.clone(), index));
    }

    fn apply(&mut self, trace: &Trace, event: Event, slots: &mut Slots) {
        match event {
            Event::Read(slot, input) => self.replay.bind(input, slots.read(self.builder, slot)),
            Event::Write(slot, value) => slots.put(slot, self.replay.val(self.builder, &trace.graph, value), true),
            Event::Flush(slot) => slots.flush(self.builder, slot),
            Event::Forget(start, end) => slots.retain(|slot| !(start..end).contains(&slot)),
        }
    }

    fn end(&mut self, trace: &Rc<Trace>, mut slots: Slots) {
        if !matches!(trace.end, End::Exit(_) | End::Switch(..)) {
            self.count(trace.length);
        }
        match &trace.end {
            End::Loop => self.close_loop(slots),
            End::Return(value) => {
                let value = self.replay.val(self.builder, &trace.graph, *value);
                self.builder.ret(value);
            }
            End::Exit(index) => self.depart_later(trace, *index, slots),
            End::Join(join) => {
                slots.retain(|slot| join.start().is_live(slot, None));
                let known = self.joins.iter().position(|known| Rc::ptr_eq(&known.0, join));
                if known.is_none() && !self.has_room() {
                    slots.flush_all(self.builder, |_| true);
                    let entry = self.builder.u64(join.entry.get() as u64);
                    return self.builder.tail_jump(entry);
                }
                let block = self.new_block();
                self.builder.jump(block, &[]);
                match known {
                    Some(known) => self.joins[known].1.push((block, slots)),
                    None => self.joins.push((join.clone(), vec![(block, slots)])),
                }
            }
            End::Switch(value, exits) => {
                let value = self.replay.val(self.builder, &trace.graph, *value);
                let mut blocks = crate::runtime::FastMap::default();
                let targets: Vec<Block> =
                    exits.iter().map(|&index| *blocks.entry(index).or_insert_with(|| self.new_block())).collect();
                let (default, cases) = targets.split_last().expect("a switch has a default");
                self.builder.switch(value, cases, *default);
                let reached = blocks.into_iter().filter(|&(_, block)| self.builder.is_reachable(block));
                self.departures.extend(reached.map(|(index, block)| ((block, slots.clone()), trace.clone(), index)));
            }
        }
    }
}
