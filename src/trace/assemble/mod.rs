//! Joins kept traces into one LIR graph.
//!
//! A trace is replayed through the forward filters with the slots' values in hand, so a type guard disappears wherever
//! an earlier trace has settled it. A link between two traces of the graph is an edge, and the slots stay in
//! registers. A link that leaves the graph stores the live slots and jumps to the other trace's entry.

mod loops;
mod merge;
mod nest;

use std::ops::Range;
use std::rc::Rc;

use merge::Carried;
pub use nest::Nest;

use super::Jit;
use super::slots::Slots;
use super::tree::{End, Event, ExitKind, RESULT, Slot, Trace, Tree};
use crate::codegen::lir::{Block, Builder, Exit, Op, Replay, Type, Val};
use crate::runtime::FastMap;

/// Fusing takes in no more traces once the graph has this many instructions.
const MAX_FUSED: usize = 16_000;

/// A side exit as it is in one graph.
pub struct Stub {
    pub trace: Rc<Trace>,
    pub index: u32,
    /// The slots of its snapshot, in [`Stubs::slots`].
    pub slots: Range<usize>,
    /// Present if the trace is that of an inner tree, taken into an outer one's graph.
    pub nest: Option<Rc<Nest>>,
}

/// Indexed by the ids that the graph's exits have.
#[derive(Default)]
pub struct Stubs {
    pub stubs: Vec<Stub>,
    pub slots: Vec<Slot>,
}

/// What the assemblers of one graph share, one for each tree in it.
#[derive(Default)]
pub struct Assembly {
    pub stubs: Stubs,
    snapshot: Vec<Val>,
    /// The immediate dominator of each block after the entry.
    dominators: Vec<Block>,
    /// The tree whose graph it is, once that has taken in another.
    outermost: Option<Rc<Tree>>,
}

/// A block that has not been started, and the slots on the way to it.
type Path = (Block, Slots);

/// The loop's header, its parameters, and the slots that are held there.
struct Header {
    block: Block,
    carried: Vec<Carried>,
    slots: Slots,
}

/// Slots are counted from the frame of the outermost tree, so those of a trace are offset by the nest's base.
pub struct Assembler<'a> {
    jit: &'a Jit,
    tree: &'a Rc<Tree>,
    builder: &'a mut Builder,
    assembly: &'a mut Assembly,
    is_fusing: bool,
    takes_in_trees: bool,
    nest: Option<Rc<Nest>>,
    replay: Replay,
    header: Option<Rc<Header>>,
    /// The paths on which an exit of a trace is taken.
    departures: Vec<(Path, Rc<Trace>, u32)>,
    joins: Vec<(Rc<Trace>, Vec<Path>)>,
    /// For an inner tree, the paths on which its loop ends.
    endings: Vec<Path>,
}

impl<'a> Assembler<'a> {
    /// A block must be open.
    pub fn new(
        jit: &'a Jit,
        tree: &'a Rc<Tree>,
        builder: &'a mut Builder,
        assembly: &'a mut Assembly,
        is_fusing: bool,
    ) -> Assembler<'a> {
        let (nest, replay, header, departures, joins, endings) = Default::default();
        let takes_in_trees = tree.takes_in_trees.get() && jit.options.is_enabled("nest");
        Assembler {
            jit,
            tree,
            builder,
            assembly,
            is_fusing,
            takes_in_trees,
            nest,
            replay,
            header,
            departures,
            joins,
            endings,
        }
    }

    /// Assembles from the tree's anchor.
    pub fn root(&mut self, mut slots: Slots) {
        let (trunk, typemap) = self.tree.trunk.get().expect("the trunk has been recorded");
        if self.tree.anchor.body.is_none() || self.open_loop(trunk, typemap, &mut slots) {
            self.trace(trunk, slots);
        }
        self.follow_paths();
    }

    /// Assembles from a branch or a join.
    pub fn from(&mut self, trace: &Rc<Trace>, slots: Slots) {
        self.trace(trace, slots);
        self.follow_paths();
    }

    fn follow_paths(&mut self) {
        loop {
            if let Some(((block, slots), trace, index)) = self.departures.pop() {
                self.builder.start(block);
                self.depart(&trace, index, slots);
            } else if let Some(first) = (0..self.joins.len()).min_by_key(|&index| self.joins[index].0.start().order()) {
                let (trace, paths) = self.joins.swap_remove(first);
                let slots = self.merge(paths);
                self.trace(&trace, slots);
            } else {
                return;
            }
        }
    }

    fn new_block(&mut self) -> Block {
        self.assembly.dominators.extend(self.builder.current_block());
        self.builder.new_block()
    }

    /// Ends the open block with a jump to one that will be started later.
    fn set_aside(&mut self, slots: Slots) -> Path {
        let block = self.new_block();
        self.builder.jump(block, &[]);
        (block, slots)
    }

    /// Takes the exit unless the condition is as expected, by an edge. Returns whether it can be as expected.
    fn fork(&mut self, condition: Val, expected: bool, trace: &Rc<Trace>, index: u32, slots: &Slots) -> bool {
        let (on, off) = (self.new_block(), self.new_block());
        if expected {
            self.builder.branch(condition, on, off)
        } else {
            self.builder.branch(condition, off, on)
        }
        if self.builder.is_reachable(off) {
            // However rare, a branch may lead to an inner loop that does most of the work.
            let exit = &trace.exits[index as usize];
            let is_rare = exit.is_rare.get() && self.tree.inner_calls.borrow().is_empty();
            if is_rare || exit.branch.get().is_none() && self.nest.is_none() {
                self.builder.mark_cold(off);
            }
            self.departures.push(((off, slots.clone()), trace.clone(), index));
        }
        self.builder.is_reachable(on).then(|| self.builder.start(on)).is_some()
    }

    fn stub(&mut self, trace: &Rc<Trace>, index: u32, slots: &Slots) -> Exit {
        let (exit, start) = (&trace.exits[index as usize], self.assembly.stubs.slots.len());
        let Assembly { stubs, snapshot, .. } = self.assembly;
        snapshot.clear();
        for held in
            slots.iter().filter(|held| held.is_dirty && Nest::is_live(&self.nest, held.slot, |slot| exit.is_live(slot)))
        {
            stubs.slots.push(held.slot);
            snapshot.push(held.value);
        }
        stubs.stubs.push(Stub {
            trace: trace.clone(),
            index,
            slots: start..stubs.slots.len(),
            nest: self.nest.clone(),
        });
        self.builder.new_exit(stubs.stubs.len() as u32 - 1, snapshot)
    }

    /// An inner tree is taken in whole, as its links cannot leave the graph.
    fn has_room(&self) -> bool {
        self.nest.is_some() || self.is_fusing && self.builder.graph().inst_count() < MAX_FUSED
    }

    /// Whether the graph goes on where this exit is taken.
    fn is_edge(&self, trace: &Trace, index: u32) -> bool {
        let exit = &trace.exits[index as usize];
        exit.kind == ExitKind::Leave || exit.branch.get().is_some() && !exit.is_left_out.get() && self.has_room()
    }

    /// Ends the open block with a trace's exit.
    fn depart(&mut self, trace: &Rc<Trace>, index: u32, mut slots: Slots) {
        let exit = &trace.exits[index as usize];
        if !self.is_edge(trace, index) {
            let stub = self.stub(trace, index, &slots);
            return self.builder.exit(stub);
        }
        self.count(exit.executed);
        slots.retain(|slot| Nest::is_live(&self.nest, slot, |slot| exit.is_live(slot)));
        if let Some(branch) = exit.branch.get() {
            return self.trace(branch, slots);
        }
        let address = self.builder.u64(&raw const *exit.place.instr() as u64);
        if self.nest.is_some() {
            slots.put(RESULT, address, true);
            let ending = self.set_aside(slots);
            self.endings.push(ending);
        } else {
            slots.flush_all(self.builder, |_| true);
            if !self.is_fusing {
                self.tally(1, self.tree.endings.as_ptr());
            }
            self.builder.ret(address);
        }
    }

    /// As `depart`, but without recursion, as a chain of branches may be long.
    fn depart_later(&mut self, trace: &Rc<Trace>, index: u32, slots: Slots) {
        let path = self.set_aside(slots);
        self.departures.push((path, trace.clone(), index));
    }

    /// Counts bytecodes, if statistics are wanted.
    pub fn count(&mut self, bytecodes: u32) {
        if self.jit.options.stats {
            self.tally(bytecodes, self.jit.counters.native.as_ptr());
        }
    }

    pub fn tally(&mut self, amount: u32, counter: *mut u64) {
        let (amount, address) = (self.builder.u64(amount.into()), self.builder.u64(counter as u64));
        self.builder.binary(Op::Tally, amount, address);
    }

    /// Replays a trace into the open block, and ends that.
    fn trace(&mut self, trace: &Rc<Trace>, mut slots: Slots) {
        let graph = &trace.graph;
        if !self.is_fusing && trace.exits[0].kind == ExitKind::Tick && self.jit.options.is_enabled("fuse") {
            let (counter, exit) = (self.builder.u64(self.tree.ticks.as_ptr() as u64), self.stub(trace, 0, &slots));
            self.builder.tick(counter, exit);
        }
        self.replay.begin(graph);
        let (mut position, mut event) = (Val(0), 0);
        let mut inner_calls = trace.inner_calls.iter().peekable();
        // Consecutive guards of one instruction share a stub.
        let mut shared = None;
        loop {
            if let Some(call) =
                inner_calls.next_if(|call| call.instructions.start == position && call.events.start == event)
            {
                if let Some(inner) = self.inner_tree(call) {
                    let Some(after) = self.take_in(&inner, trace, call, slots) else { return };
                    (slots, position, event) = (after, call.instructions.end, call.events.end);
                } else {
                    // The inner tree may put frames where dead slots are, which no later exit may overwrite.
                    slots.retain(|slot| Nest::is_live(&self.nest, slot, |slot| call.place.is_live(slot, None)));
                }
            } else if let Some(&(_, next)) = trace.events.get(event).filter(|next| next.0 <= position) {
                self.apply(trace, next, &mut slots);
                event += 1;
            } else if position.index() == graph.inst_count() {
                return self.end(trace, slots);
            } else if self.instruction(trace, position, &slots, &mut shared) {
                position.0 += 1;
            } else {
                return;
            }
        }
    }

    /// Returns whether the trace can go on after it.
    fn instruction(
        &mut self,
        trace: &Rc<Trace>,
        position: Val,
        slots: &Slots,
        shared: &mut Option<(u32, Exit)>,
    ) -> bool {
        let graph = &trace.graph;
        let (expected, index) = match *graph.op(position) {
            Op::Guard(expected, exit) => (expected, graph.exit_id(exit)),
            Op::Input | Op::Const(_) | Op::Context | Op::Frame => return true,
            _ if self.is_fusing => {
                self.replay.inst(self.builder, graph, position);
                return true;
            }
            _ => {
                self.replay.inst_shallowly(self.builder, graph, position);
                return true;
            }
        };
        let condition = self.replay.val(self.builder, graph, graph.args(position)[0]);
        self.builder.set_source(graph.source(position));
        match self.builder.known_truth(condition) {
            Some(truth) if truth == expected => true,
            None if !self.is_edge(trace, index) => {
                let stub = shared
                    .filter(|shared| shared.0 == index)
                    .map_or_else(|| self.stub(trace, index, slots), |shared| shared.1);
                *shared = Some((index, stub));
                if self.is_fusing || self.replay.is_news(graph.args(position)[0]) {
                    self.builder.guard(condition, expected, stub);
                } else {
                    self.builder.emit_unfiltered(Op::Guard(expected, stub), Type::Void, &[condition]);
                }
                true
            }
            None => self.fork(condition, expected, trace, index, slots),
            Some(_) => {
                self.depart_later(trace, index, slots.clone());
                false
            }
        }
    }

    fn base(&self) -> Slot {
        self.nest.as_ref().map_or(0, |nest| nest.base)
    }

    fn apply(&mut self, trace: &Trace, event: Event, slots: &mut Slots) {
        match event.offset(self.base()) {
            Event::Read(slot, input) => match slots.held(slot) {
                Some(held) => self.replay.bind_news(input, held.value),
                None => self.replay.bind(input, slots.read(self.builder, slot)),
            },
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
                slots.retain(|slot| Nest::is_live(&self.nest, slot, |slot| join.start().is_live(slot, None)));
                let known = self.joins.iter().position(|known| Rc::ptr_eq(&known.0, join));
                if known.is_none() && !self.has_room() {
                    slots.flush_all(self.builder, |_| true);
                    let entry = self.builder.u64(join.entry.get() as u64);
                    return self.builder.tail_jump(entry);
                }
                let path = self.set_aside(slots);
                match known {
                    Some(known) => self.joins[known].1.push(path),
                    None => self.joins.push((join.clone(), vec![path])),
                }
            }
            End::Switch(value, exits) => {
                let value = self.replay.val(self.builder, &trace.graph, *value);
                let mut blocks = FastMap::default();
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
