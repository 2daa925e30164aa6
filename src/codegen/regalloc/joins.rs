//! Carries the allocation from block to block, and arranges the values at joins and loop headers.

use super::liveness::{DEAD, FAR, Live, bank};
use super::pass::{Allocator, Pass};
use super::state::Place;
use crate::codegen::lir::{Block, Op, Val};
use crate::codegen::lower::{MOp, Need, Run};
use crate::codegen::machine::{Loc, Regs};
use crate::sort::Order;

/// How many blocks of a loop are looked at, to arrange its header.
const LOOP_WINDOW: usize = 256;
/// A loop calls often if at least one block in this many has a call.
const CALL_RARITY: usize = 4;

/// A jump, and where it has its target's live values and arguments.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    jump: u32,
    places: Run,
    /// The edge that was waiting for the same target before.
    older: Option<u32>,
}

/// What a loop's hot blocks need.
#[derive(Default)]
struct Demand {
    /// How many more general and vector values are live at once than there are registers.
    excess: [i32; 2],
    has_calls: bool,
    /// The registers in which a value would rarely last a whole iteration.
    unsafe_registers: Regs,
}

impl Pass<'_> {
    pub fn enter(&mut self, block: Block) {
        self.own.state.clear();
        self.reserved = self.own.arrivals[block.index()].reserved;
        let Some(places) = self.own.arrivals[block.index()].places else { return self.arrange_join(block) };
        let Allocator { state, liveness, places: pool, .. } = self.own;
        let params = self.mir.blocks[block.index()].params.range();
        let params =
            params.map(|index| Live { val: self.mir.params[index], distance: liveness.param_distances[index] });
        for (live, &place) in liveness.live_in(block).iter().copied().chain(params).zip(&pool[places.range()]) {
            if live.distance != DEAD {
                state.put(live.val, place, live.distance);
            }
        }
    }

    /// Tells the block's successors where their values are.
    pub fn leave(&mut self, block: Block) {
        let last = self.mir.insts(block).end - 1;
        for successor in self.graph.successors(block) {
            let is_join = self.graph.is_join(successor);
            let Allocator { state, liveness, places, arrivals, edges, .. } = self.own;
            let arrival = &mut arrivals[successor.index()];
            if !is_join && arrival.places.is_some() {
                continue;
            }
            let first = places.len();
            places.extend(liveness.live_in(successor).iter().map(|live| state.place(live.val)));
            if arrival.places.is_none() {
                arrival.reserved = self.reserved;
            }
            if !is_join {
                arrival.places = Some(Run::new(first, places.len()));
                continue;
            }
            let inst = &self.mir.insts[last];
            debug_assert!(matches!(inst.op, MOp::Lir(Op::Jump(_))));
            for (arg, param) in inst.operands.range().zip(self.mir.blocks[successor.index()].params.range()) {
                let (arg, param) = (self.mir.operands[arg], self.mir.params[param]);
                let place = if arg.need == Need::Placed { Place::at(arg.loc) } else { state.place(arg.val) };
                places.push(place);
                // The other predecessors should aim for the same register, unless it stays in use.
                let hint = &mut self.mir.hints[param.index()];
                if hint.register == Loc::NONE && arg.need != Need::Placed && arg.next_use == DEAD {
                    hint.register = place.register;
                }
            }
            let edge = Edge { jump: last as u32, places: Run::new(first, places.len()), older: arrival.waiting };
            if arrival.places.is_some() {
                self.resolve(edge, successor);
                self.own.places.truncate(first);
            } else {
                arrival.waiting = Some(edges.len() as u32);
                edges.push(edge);
            }
        }
    }

    /// Gives a jump the moves that its target expects.
    fn resolve(&mut self, edge: Edge, target: Block) {
        let Allocator { state, liveness, places, arrivals, sequencer, .. } = self.own;
        let jump = &mut self.mir.insts[edge.jump as usize];
        let args = self.mir.operands[jump.operands.range()].iter().map(|arg| arg.val);
        let vals = liveness.live_in(target).iter().map(|live| live.val).chain(args);
        let expected = &places[arrivals[target.index()].places.unwrap_or_default().range()];
        for ((val, from), to) in vals.zip(&places[edge.places.range()]).zip(expected) {
            for loc in [to.register, to.slot] {
                if loc != Loc::NONE && !from.includes(loc) {
                    sequencer.add(from.source(), loc, val);
                }
            }
        }
        let first = state.moves.len();
        sequencer.finish(&mut state.moves);
        jump.moves = Run::new(first, state.moves.len());
    }

    fn waiting_edges(&self, block: Block) -> impl Iterator<Item = Edge> {
        let edge = |index: Option<u32>| index.map(|index| self.own.edges[index as usize]);
        std::iter::successors(edge(self.own.arrivals[block.index()].waiting), move |newer| edge(newer.older))
    }

    /// Decides where a join's values are, by editing the state of its best predecessor. The moves that the edits ask
    /// for are dropped, since each jump gets its own.
    fn arrange_join(&mut self, block: Block) {
        let in_registers = |edge: &Edge| {
            self.own.places[edge.places.range()].iter().filter(|place| place.register != Loc::NONE).count()
        };
        let model = self.waiting_edges(block).max_by_key(in_registers).expect("a predecessor comes first").places;
        let first_move = self.own.state.moves.len();
        let live_count = self.own.liveness.live_in(block).len();
        for index in 0..live_count {
            let Live { val, distance } = self.own.liveness.live_in(block)[index];
            let mut place = self.own.places[model.start as usize + index];
            let others = || self.waiting_edges(block).map(|edge| self.own.places[edge.places.start as usize + index]);
            // Keep a second copy, or a constant, only if no predecessor has to make it.
            if self.graph.op(val).is_floating() && others().any(|other| other != place) {
                place = Place::NOWHERE;
            } else if place.register != Loc::NONE && others().any(|other| other.slot != place.slot) {
                place.slot = Loc::NONE;
            }
            self.own.state.put(val, place, distance);
        }

        let args = model.start as usize + live_count;
        if let Some(end) = self.flow.node(block).loop_end {
            let demand = self.measure_loop(block, end);
            self.make_room(block, &demand);
            self.place_params(block, args, demand.unsafe_registers);
            self.load_invariants(&demand);
            self.reserved = self.own.state.occupied;
        } else {
            self.place_params(block, args, Regs::EMPTY);
        }
        self.own.state.moves.truncate(first_move);

        let Allocator { state, liveness, places, arrivals, .. } = self.own;
        let first = places.len();
        let params = &self.mir.params[self.mir.blocks[block.index()].params.range()];
        let vals = liveness.live_in(block).iter().map(|live| live.val).chain(params.iter().copied());
        for (index, val) in vals.enumerate() {
            let place = state.place(val);
            places.push(place);
            // Later jumps here will want the same registers.
            if place.register != Loc::NONE && (index >= live_count || self.flow.node(block).is_header) {
                self.mir.hints[val.index()].register = place.register;
            }
        }
        arrivals[block.index()].places = Some(Run::new(first, places.len()));
        let mut waiting = arrivals[block.index()].waiting.take();
        while let Some(index) = waiting {
            let edge = self.own.edges[index as usize];
            self.resolve(edge, block);
            waiting = edge.older;
        }
    }

    /// Places a join's parameters, near their arguments at `args` in the pool if it can.
    fn place_params(&mut self, block: Block, args: usize, unsafe_registers: Regs) {
        let params = self.mir.blocks[block.index()].params.range();
        for (offset, index) in params.clone().enumerate() {
            let (param, distance) = (self.mir.params[index], self.own.liveness.param_distances[index]);
            let arg = self.own.places[args + offset];
            let free = self.bank(param) & !self.own.state.occupied;
            let safe = free.preferring(!(self.mir.hints[param.index()].avoid & unsafe_registers));
            let stays = distance != DEAD && safe.contains(arg.register);
            self.own.state.put(param, if stays { Place::at(arg.register) } else { Place::NOWHERE }, distance);
            self.own.state.values[param.index()].home = arg.slot;
        }
        for (offset, index) in params.enumerate() {
            let param = self.mir.params[index];
            let distance = self.own.state.next_use(param);
            if distance == DEAD || self.own.state.place(param) != Place::NOWHERE {
                continue;
            }
            let bank = self.bank(param);
            if (bank & !self.own.state.occupied).is_empty()
                && let Some(victim) = self.victim(bank).filter(|&victim| self.own.state.next_use(victim) > distance)
            {
                self.evict(victim);
            }
            // A value that only exits need gains nothing from leaving its slot.
            let rests = distance == FAR && self.own.places[args + offset].source().as_slot().is_some();
            match self.choose(param, bank & !self.own.state.occupied, Regs::EMPTY).filter(|_| !rests) {
                Some(register) => self.own.state.give_register(param, register),
                None => self.own.state.reserve_slot(param),
            }
        }
    }

    /// Also marks the values that the loop uses, other than in exits.
    fn measure_loop(&mut self, header: Block, end: u32) -> Demand {
        let Allocator { liveness, used_in, .. } = self.own;
        used_in.resize(self.graph.inst_count(), Block::ENTRY);
        let body = &self.flow.layout[self.flow.node(header).position as usize..=end as usize];
        let body = &body[..body.len().min(LOOP_WINDOW)];
        let (mut demand, mut pressure) = (Demand::default(), [0; 2]);
        let (mut calling_blocks, mut call_clobbers) = (0, Regs::EMPTY);
        for &block in body {
            let summary = liveness.summary(block);
            pressure = [0, 1].map(|bank| pressure[bank].max(summary.pressure[bank]));
            calling_blocks += usize::from(!summary.call_clobbers.is_empty());
            call_clobbers |= summary.call_clobbers;
            demand.unsafe_registers |= summary.other_clobbers;
            for live in liveness.exposed(block).iter().filter(|live| live.distance < FAR) {
                used_in[live.val.index()] = header;
            }
        }
        demand.excess =
            [pressure[0] as i32 - Regs::GENERAL.len() as i32, pressure[1] as i32 - Regs::VECTOR.len() as i32];
        demand.has_calls = calling_blocks > 0;
        if calling_blocks * CALL_RARITY >= body.len() {
            demand.unsafe_registers |= call_clobbers;
        }
        demand
    }

    /// Before a loop, stores whatever the loop would otherwise store on each iteration, and evicts what it can do
    /// without. Leaves the invariants that deserve a register in `ranked`, the most deserving last.
    fn make_room(&mut self, header: Block, demand: &Demand) {
        let mut ranked = std::mem::take(&mut self.own.ranked);
        ranked.clear();
        let mut used_count = [0; 2];
        for live in self.own.liveness.live_in(header) {
            let is_used = self.own.used_in[live.val.index()] == header;
            used_count[bank(self.graph, live.val)] += i32::from(is_used);
            let worth = if is_used { 2 * FAR } else { FAR } - live.distance + u32::from(is_used);
            ranked.push(u64::from(worth) << 32 | u64::from(live.val.0));
        }
        ranked.order();
        let mut excess = demand.excess;
        // The pressure may peak on a path that is seldom taken, so half of the used ones keep their registers anyway.
        let mut may_drop = used_count.map(|count| (count + 1) / 2);
        ranked.retain(|&entry| {
            let val = Val(entry as u32);
            let (bank, is_used) = (bank(self.graph, val), self.own.used_in[val.index()] == header);
            let is_dropped =
                if is_used { excess[bank] > 0 && may_drop[bank] > 0 } else { excess[bank] > 0 || demand.has_calls };
            let register = self.own.state.place(val).register;
            let is_in_the_way = demand.has_calls && !demand.unsafe_registers.is_empty();
            if is_dropped || is_in_the_way || demand.unsafe_registers.contains(register) {
                self.mir.hints[val.index()].register = register;
                self.evict(val);
            } else if (demand.excess[bank] > 0 || demand.has_calls) && !self.graph.op(val).is_floating() {
                self.own.state.store(val);
            }
            excess[bank] -= i32::from(is_dropped);
            may_drop[bank] -= i32::from(is_dropped && is_used);
            is_used && !is_dropped
        });
        self.own.ranked = ranked;
    }

    fn load_invariants(&mut self, demand: &Demand) {
        while let Some(entry) = self.own.ranked.pop() {
            let val = Val(entry as u32);
            let free = self.bank(val) & !(self.own.state.occupied | demand.unsafe_registers);
            if self.own.state.place(val).register == Loc::NONE
                && let Some(register) = self.choose(val, free, Regs::EMPTY)
            {
                self.own.state.give_register(val, register);
            }
        }
    }
}
