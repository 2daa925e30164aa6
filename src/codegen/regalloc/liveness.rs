//! Which values are live where, and how far away their next uses are.

use crate::codegen::flow::Flow;
use crate::codegen::lir::{Block, Graph, Val};
use crate::codegen::lower::{Mir, Need, Run};
use crate::codegen::machine::Regs;

/// The distance of a value that is no longer live.
pub const DEAD: u32 = u32::MAX;
/// The distance of a value that only exits still need.
pub const FAR: u32 = 1 << 28;
const LEAVING_A_LOOP: u32 = 1 << 16;
const TURNING_COLD: u32 = 1 << 22;
/// A constant can be made anywhere, so it counts as live across blocks only in loops, and only this close to a use.
const CONSTANT_HORIZON: u32 = 256;

#[derive(Clone, Copy)]
pub struct Live {
    pub val: Val,
    /// In instructions, from the start of the block.
    pub distance: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Summary {
    /// The values from other blocks that this one uses.
    exposed: Run,
    live_in: Run,
    /// The most general and vector values that are live at once.
    pub pressure: [u32; 2],
    /// What its calls clobber, and what its other instructions do.
    pub call_clobbers: Regs,
    pub other_clobbers: Regs,
}

#[derive(Clone, Copy)]
struct Scan {
    distance: u32,
    /// Where the value's life ends in the block.
    end: u32,
}

#[derive(Default)]
pub struct Liveness {
    summaries: Vec<Summary>,
    pool: Vec<Live>,
    /// By value. Between scans every distance is `DEAD`.
    scans: Vec<Scan>,
    /// The values that the current scan has met.
    met: Vec<Val>,
    /// The distance of each of the MIR's parameters.
    pub param_distances: Vec<u32>,
    /// Each instruction whose exit is a value's last use, with that value. The first instruction is last.
    pub deaths: Vec<(u32, Val)>,
}

/// Which entry of `Summary::pressure` counts a value.
pub fn bank(graph: &Graph, val: Val) -> usize {
    usize::from(!graph.ty(val).is_int())
}

impl Liveness {
    /// Also fills in the MIR's next uses, and the registers that each value should avoid.
    pub fn analyze(&mut self, graph: &Graph, flow: &Flow, mir: &mut Mir) {
        self.summaries.clear();
        self.summaries.resize(graph.block_count(), Summary::default());
        self.pool.clear();
        self.deaths.clear();
        self.param_distances.resize(mir.params.len(), DEAD);
        if self.scans.len() < graph.inst_count() {
            self.scans.resize(graph.inst_count(), Scan { distance: DEAD, end: 0 });
        }
        for &block in &flow.forward[1..] {
            self.find_exposed(graph, mir, block);
        }
        let mut is_settled = false;
        while !is_settled {
            is_settled = true;
            for &block in flow.forward[1..].iter().rev() {
                let grew = self.update_live_in(graph, flow, mir, block);
                is_settled &= !(grew && flow.node(block).is_header);
            }
        }
        for &block in flow.layout.iter().rev() {
            self.scan_backward(graph, flow, mir, block);
        }
    }

    pub fn summary(&self, block: Block) -> &Summary {
        &self.summaries[block.index()]
    }

    /// The values that are live at the start of a block, without its parameters.
    pub fn live_in(&self, block: Block) -> &[Live] {
        &self.pool[self.summary(block).live_in.range()]
    }

    pub fn exposed(&self, block: Block) -> &[Live] {
        &self.pool[self.summary(block).exposed.range()]
    }

    /// Notes a use, of which the nearest counts.
    #[inline]
    fn meet(&mut self, val: Val, distance: u32, end: u32) {
        let scan = &mut self.scans[val.index()];
        if scan.distance == DEAD {
            self.met.push(val);
            scan.end = end;
        }
        scan.distance = scan.distance.min(distance);
    }

    /// Moves the values met that come from outside the block to the end of the pool, and ends the scan.
    fn collect(&mut self, graph: &Graph, block: Block) -> Run {
        let (start, span) = (self.pool.len(), graph.span(block));
        for val in self.met.drain(..) {
            let distance = std::mem::replace(&mut self.scans[val.index()].distance, DEAD);
            if val < span.start || val >= span.end || graph.op(val).is_floating() {
                self.pool.push(Live { val, distance });
            }
        }
        Run::new(start, self.pool.len())
    }

    fn find_exposed(&mut self, graph: &Graph, mir: &Mir, block: Block) {
        let mut last_exit = None;
        for (position, inst) in mir.insts[mir.insts(block)].iter().enumerate() {
            for operand in mir.operands(inst).iter().filter(|operand| operand.need != Need::Placed) {
                self.meet(operand.val, position as u32, 0);
            }
            if let Some(exit) = inst.exit.filter(|&exit| last_exit.replace(exit) != Some(exit)) {
                mir.snapshot(exit).iter().filter(|held| !held.is_placed).for_each(|held| self.meet(held.val, FAR, 0));
            }
        }
        self.summaries[block.index()].exposed = self.collect(graph, block);
    }

    /// Meets what is live at the end of a block.
    fn meet_live_out(&mut self, graph: &Graph, flow: &Flow, mir: &Mir, block: Block) {
        let (here, length) = (flow.node(block), mir.insts(block).len() as u32);
        let mut previous = block;
        for (index, successor) in graph.successors(block).enumerate() {
            if std::mem::replace(&mut previous, successor) == successor && index > 0 {
                continue;
            }
            let there = flow.node(successor);
            let penalty = if there.is_cold && !here.is_cold {
                TURNING_COLD
            } else if there.depth < here.depth {
                LEAVING_A_LOOP
            } else {
                0
            };
            let carries_constants = here.depth > 0 && here.depth == there.depth;
            for index in self.summary(successor).live_in.range() {
                let Live { val, distance } = self.pool[index];
                let distance = (distance + length + penalty).min(FAR);
                if !graph.op(val).is_floating() || (carries_constants && distance - length < CONSTANT_HORIZON) {
                    self.meet(val, distance, length);
                }
            }
        }
    }

    /// Tells whether the block has gained a value that is not a constant.
    fn update_live_in(&mut self, graph: &Graph, flow: &Flow, mir: &Mir, block: Block) -> bool {
        self.meet_live_out(graph, flow, mir, block);
        for index in self.summary(block).exposed.range() {
            self.meet(self.pool[index].val, self.pool[index].distance, 0);
        }
        let (old, mut new) = (self.summary(block).live_in, self.collect(graph, block));
        let count = |run: Run| self.pool[run.range()].iter().filter(|live| !graph.op(live.val).is_floating()).count();
        let grew = flow.node(block).is_header && count(new) > count(old);
        if new.range().len() <= old.range().len() {
            self.pool.copy_within(new.range(), old.start as usize);
            self.pool.truncate(new.start as usize);
            new = Run { start: old.start, end: old.start + new.end - new.start };
        }
        self.summaries[block.index()].live_in = new;
        grew
    }

    fn scan_backward(&mut self, graph: &Graph, flow: &Flow, mir: &mut Mir, block: Block) {
        self.meet_live_out(graph, flow, mir, block);
        let mut summary = *self.summary(block);
        let mut live = [0; 2];
        self.met.iter().for_each(|&val| live[bank(graph, val)] += 1);
        // The position of the nearest later call, and of the nearest other clobber, with what they clobber.
        let mut ahead = [(DEAD, Regs::EMPTY); 2];
        let crossed = |ahead: &[(u32, Regs); 2], end: u32| {
            ahead.iter().filter(|(position, _)| *position < end).fold(Regs::EMPTY, |all, (_, clobbers)| all | *clobbers)
        };
        let mut last_exit = None;
        let insts = mir.insts(block);
        for index in insts.clone().rev() {
            let position = (index - insts.start) as u32;
            let inst = &mut mir.insts[index];
            summary.pressure = [0, 1].map(|bank| summary.pressure[bank].max(live[bank]));
            if inst.def != Val::NONE {
                let scan = &mut self.scans[inst.def.index()];
                inst.def_next_use = std::mem::replace(&mut scan.distance, DEAD);
                if inst.def_next_use != DEAD {
                    live[bank(graph, inst.def)] -= 1;
                    mir.hints[inst.def.index()].avoid |= crossed(&ahead, scan.end);
                }
            }
            if inst.clobbers & Regs::VECTOR == Regs::VECTOR {
                summary.call_clobbers |= inst.clobbers;
                // No register is better than another for what must outlive a call that clobbers them all.
                ahead[0] = (position, if inst.clobbers == Regs::ALL { Regs::EMPTY } else { inst.clobbers });
            } else if !inst.clobbers.is_empty() {
                summary.other_clobbers |= inst.clobbers;
                ahead[1] = (position, summary.other_clobbers);
            }
            let (operands, exit) = (&mut mir.operands[inst.operands.range()], inst.exit);
            for operand in operands.iter_mut().filter(|operand| operand.need != Need::Placed) {
                operand.next_use = self.scans[operand.val.index()].distance;
            }
            for operand in operands.iter().filter(|operand| operand.need != Need::Placed) {
                live[bank(graph, operand.val)] += u32::from(self.scans[operand.val.index()].distance == DEAD);
                self.meet(operand.val, position, position);
            }
            if let Some(exit) = exit.filter(|&exit| last_exit.replace(exit) != Some(exit)) {
                for held in mir.snapshot(exit) {
                    if !held.is_placed && self.scans[held.val.index()].distance == DEAD {
                        live[bank(graph, held.val)] += 1;
                        self.meet(held.val, FAR, position);
                        self.deaths.push((index as u32, held.val));
                    }
                }
            }
        }
        summary.pressure = [0, 1].map(|bank| summary.pressure[bank].max(live[bank]));
        self.summaries[block.index()] = summary;
        for index in mir.blocks[block.index()].params.range() {
            self.param_distances[index] = self.scans[mir.params[index].index()].distance;
        }
        for val in self.met.drain(..) {
            let scan = &mut self.scans[val.index()];
            if std::mem::replace(&mut scan.distance, DEAD) != DEAD && !flow.node(block).is_cold {
                mir.hints[val.index()].avoid |= crossed(&ahead, scan.end);
            }
        }
    }
}
