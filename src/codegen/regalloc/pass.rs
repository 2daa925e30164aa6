//! The forward pass within a block.

use super::joins::Edge;
use super::liveness::{DEAD, FAR, Liveness};
use super::state::{Place, State};
use super::{Move, Sequencer};
use crate::codegen::Error;
use crate::codegen::flow::Flow;
use crate::codegen::lir::{Block, Exit, Graph, Op, Val};
use crate::codegen::lower::{MInst, MOp, Mir, Need, Run};
use crate::codegen::machine::{Loc, MAX_SLOTS, Regs};

/// How many block parameters a hint is followed through.
const HINT_DEPTH: usize = 4;

#[derive(Clone, Copy, Default)]
pub(super) struct Arrival {
    /// Where the block's live values are when it starts, and then its parameters: a run of `Allocator::places`.
    pub places: Option<Run>,
    /// The newest of the jumps that wait for that to be decided.
    pub waiting: Option<u32>,
    /// The registers that the enclosing loop's header expects its values in.
    pub reserved: Regs,
}

/// The allocator's buffers, and its results beyond what it writes in the MIR.
#[derive(Default)]
pub struct Allocator {
    pub(super) liveness: Liveness,
    pub(super) state: State,
    pub(super) arrivals: Vec<Arrival>,
    pub(super) places: Vec<Place>,
    pub(super) edges: Vec<Edge>,
    pub(super) sequencer: Sequencer,
    pub(super) ranked: Vec<u64>,
    /// By value: the last loop header in whose loop it was found to be used.
    pub(super) used_in: Vec<Block>,
}

pub(super) struct Pass<'a> {
    pub graph: &'a Graph,
    pub flow: &'a Flow,
    pub mir: &'a mut Mir,
    pub own: &'a mut Allocator,
    pub reserved: Regs,
    /// The block's last exit, the count of evictions then, and the moves that it needed.
    last_exit: Option<(Exit, u32, Run)>,
}

impl Allocator {
    /// The entry block's parameters start in `entry`, in a frame that has `inherited_slots` already.
    pub fn run(
        &mut self,
        graph: &Graph,
        flow: &Flow,
        mir: &mut Mir,
        entry: &[Loc],
        inherited_slots: usize,
    ) -> Result<(), Error> {
        self.liveness.analyze(graph, flow, mir);
        self.state.begin(graph.inst_count(), inherited_slots);
        self.arrivals.clear();
        self.arrivals.resize(graph.block_count(), Arrival::default());
        self.edges.clear();
        self.used_in.clear();
        self.places.clear();
        let first = graph.params(Block::ENTRY).start.index();
        self.places.extend(mir.params(Block::ENTRY).iter().map(|param| Place::at(entry[param.index() - first])));
        self.arrivals[Block::ENTRY.index()].places = Some(Run::new(0, self.places.len()));

        let mut pass = Pass { graph, flow, mir, own: self, reserved: Regs::EMPTY, last_exit: None };
        for &block in &flow.layout {
            pass.enter(block);
            pass.last_exit = None;
            for index in pass.mir.insts(block) {
                pass.allocate(index);
                if pass.own.state.slot_count > MAX_SLOTS {
                    return Err(Error::TooLarge);
                }
            }
            pass.leave(block);
        }
        Ok(())
    }

    pub fn moves(&self, run: Run) -> &[Move] {
        &self.state.moves[run.range()]
    }

    pub fn slot_count(&self) -> usize {
        self.state.slot_count
    }
}

impl Pass<'_> {
    fn allocate(&mut self, index: usize) {
        let mut inst = self.mir.insts[index];
        if let MOp::Lir(Op::Jump(_)) = inst.op {
            return;
        }
        let first_move = self.own.state.moves.len();
        let read = self.place_operands(&inst);
        if !inst.clobbers.is_empty() {
            self.evacuate(inst.clobbers, read);
        }
        if inst.def != Val::NONE {
            inst.def_loc = self.choose_result(&inst, read);
        }
        inst.moves = Run::new(first_move, self.own.state.moves.len());
        if let Some(exit) = inst.exit {
            inst.exit_moves = self.place_snapshot(exit);
        }

        let state = &mut self.own.state;
        for operand in self.mir.operands(&inst) {
            if operand.need != Need::Placed && operand.next_use == DEAD {
                state.release(operand.val);
            }
        }
        while let Some((_, val)) = self.own.liveness.deaths.pop_if(|death| death.0 as usize == index) {
            state.release(val);
        }
        if inst.def != Val::NONE && inst.def_next_use != DEAD {
            state.put(inst.def, Place::at(inst.def_loc), inst.def_next_use);
        }
        let stored = &mut self.mir.insts[index];
        (stored.def_loc, stored.moves, stored.exit_moves) = (inst.def_loc, inst.moves, inst.exit_moves);
    }

    /// Gives every operand its place, and tells which registers they are in.
    fn place_operands(&mut self, inst: &MInst) -> Regs {
        let mut read = Regs::EMPTY;
        for operand in self.mir.operands(inst).iter().filter(|operand| operand.need != Need::Placed) {
            read |= Regs::only(self.own.state.place(operand.val).register);
        }
        for index in inst.operands.range() {
            let operand = self.mir.operands[index];
            if operand.need == Need::Placed {
                continue;
            }
            if operand.need == Need::Register && self.own.state.place(operand.val).register == Loc::NONE {
                let allowed = self.bank(operand.val) & !read;
                let register = self.choose(operand.val, allowed & !self.own.state.occupied, Regs::EMPTY);
                let register = register.unwrap_or_else(|| self.evict_one(allowed));
                self.own.state.load(operand.val, register);
                read |= Regs::only(register);
            }
            self.own.state.values[operand.val.index()].next_use = operand.next_use;
            self.mir.operands[index].loc = self.own.state.place(operand.val).source();
        }
        read
    }

    /// Gets the values that outlive an instruction out of the registers that it clobbers.
    fn evacuate(&mut self, clobbers: Regs, read: Regs) {
        loop {
            let state = &self.own.state;
            let threatened = (state.occupied & clobbers).iter().map(|register| state.occupant(register));
            let soonest = threatened.min_by_key(|&val| state.next_use(val));
            let Some(val) = soonest.filter(|&val| state.next_use(val) != DEAD) else { return };
            let is_wanted = state.next_use(val) < FAR && !self.graph.op(val).is_floating();
            let shelters = self.bank(val) & !(state.occupied | clobbers | read);
            match self.choose(val, shelters, Regs::EMPTY).filter(|_| is_wanted) {
                Some(register) => self.own.state.load(val, register),
                None => self.evict(val),
            }
        }
    }

    fn choose_result(&mut self, inst: &MInst, read: Regs) -> Loc {
        let state = &self.own.state;
        let (mut shared, mut dying, mut first_dying) = (Regs::EMPTY, Regs::EMPTY, Regs::EMPTY);
        let bank = self.bank(inst.def);
        for (position, operand) in self.mir.operands(inst).iter().enumerate() {
            if operand.need == Need::Placed || inst.shares >> position.min(7) & 1 == 0 {
                continue;
            }
            let register = Regs::only(operand.loc) & bank;
            shared |= register;
            let is_held = |exit| self.mir.snapshot(exit).iter().any(|held| held.val == operand.val);
            if operand.next_use == DEAD && (inst.undoes || !inst.exit.is_some_and(is_held)) {
                dying |= register;
                first_dying = if first_dying.is_empty() { register } else { first_dying };
            }
        }
        let natural = if inst.clobbers.is_empty() { first_dying } else { Regs::only(inst.natural) };
        self.choose(inst.def, bank & (!state.occupied | dying), natural)
            .unwrap_or_else(|| self.evict_one(bank & (shared | !read)))
    }

    /// Records where an exit's values are, or gives the moves that bring them to where they were recorded.
    fn place_snapshot(&mut self, exit: Exit) -> Run {
        let Allocator { state, sequencer, .. } = self.own;
        if let Some((last, evictions, moves)) = self.last_exit
            && (last, evictions) == (exit, state.evictions)
        {
            return moves;
        }
        let range = self.mir.snapshot_range(exit);
        for held in self.mir.held[range].iter_mut().filter(|held| !held.is_placed) {
            let place = state.place(held.val);
            if held.loc == Loc::NONE {
                held.loc = place.source();
            } else if !place.includes(held.loc) {
                sequencer.add(place.source(), held.loc, held.val);
            }
        }
        let first = state.moves.len();
        sequencer.finish(&mut state.moves);
        let moves = Run::new(first, state.moves.len());
        self.last_exit = Some((exit, state.evictions, moves));
        moves
    }

    #[inline]
    pub fn bank(&self, val: Val) -> Regs {
        Regs::for_type(self.graph.ty(val))
    }

    /// The register that a value's uses, or the parameters that it flows to, would like it in.
    pub fn hinted(&self, mut val: Val) -> Loc {
        for _ in 0..HINT_DEPTH {
            let Some(hint) = self.mir.hints.get(val.index()) else { break };
            if hint.register != Loc::NONE {
                return hint.register;
            }
            val = hint.like;
        }
        Loc::NONE
    }

    /// The best of the `available` registers for a value. Being in a `natural` one saves a move now.
    pub fn choose(&self, val: Val, available: Regs, natural: Regs) -> Option<Loc> {
        available
            .preferring(!self.mir.hints[val.index()].avoid)
            .preferring(Regs::only(self.hinted(val)))
            .preferring(natural)
            .preferring(!self.reserved)
            .preferring(Regs::CALLER_SAVED)
            .first()
    }

    /// The value in `registers` that is needed least.
    pub fn victim(&self, registers: Regs) -> Option<Val> {
        let state = &self.own.state;
        let candidates = (registers & state.occupied).iter().map(|register| state.occupant(register));
        // A dying operand that could be shared would have been. One that needs no store is cheaper to give up.
        candidates.filter(|&val| state.next_use(val) != DEAD).max_by_key(|&val| {
            let is_clean = state.place(val).slot != Loc::NONE || self.graph.op(val).is_floating();
            state.next_use(val) + if is_clean { 8 } else { 0 }
        })
    }

    fn evict_one(&mut self, registers: Regs) -> Loc {
        let val = self.victim(registers).expect("an instruction has fewer operands than there are registers");
        let register = self.own.state.place(val).register;
        self.evict(val);
        register
    }

    /// Leaves a value without a register.
    pub fn evict(&mut self, val: Val) {
        if !self.graph.op(val).is_floating() {
            self.own.state.store(val);
        }
        self.own.state.take_register(val);
        self.own.state.evictions += 1;
    }
}
