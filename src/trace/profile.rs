//! What a tree learns of its own running before it is fused: how long its loop is, and which branches matter.
//!
//! Code that is not fused counts the branches that it takes and the times that its loop ends. The counts are read
//! whenever the tree's ticks run out, so they are shares of one known period.

use super::tree::{End, ExitKind, SideExit, Trace, Tree};
use crate::bytecode::Op;
use crate::codegen::lir;
use crate::runtime::FastMap;

/// A branch is rare if it is taken less than once in this many iterations.
const RARITY: u64 = 64;
/// A loop of this many iterations loses little by not being fused into the one around it.
const MANY_TRIPS: u64 = 24;
/// How many ticks say something of a loop's length.
const MIN_SAMPLE: u32 = 1000;

impl Tree {
    /// Reads the counts of a loop's tree. Returns whether its numbers or arrays have outgrown the forms that were
    /// recorded, so that much of its time goes to a branch that a new trunk would not need.
    pub fn review(&self, period: u32) -> bool {
        if period < MIN_SAMPLE {
            return false;
        }
        let (is_first, period) = (self.fusions.get() == 0, u64::from(period));
        let (traces_per_iteration, mut branch_runs) = (1 + self.joins.borrow().len() as u64, 0);
        let endings = self.endings.take().max(1);
        let is_long = MANY_TRIPS <= if is_first { period / endings } else { self.trips.get().into() };
        let (mut traces, mut seen) = (Vec::from_iter(self.trunk.get().map(|trunk| &*trunk.0)), FastMap::default());
        let mut is_outgrown = false;
        while let Some(trace) = traces.pop() {
            for (exit, branch) in trace.exits.iter().filter_map(|exit| Some((exit, exit.branch.get()?))) {
                let runs = exit.runs.take();
                branch_runs += runs;
                // A branch that has been fused counts no longer.
                if is_first || runs > 0 {
                    exit.is_rare.set(runs * RARITY * traces_per_iteration < period);
                }
                is_outgrown |= 4 * runs > period && exit.is_about_a_form();
                if exit.is_rare.get() && branch.calls_helper() && is_long {
                    exit.is_left_out.set(true);
                    self.leaves_out_branches.set(true);
                }
            }
            traces.extend(
                trace.successors().map(|next| &**next).filter(|&next| seen.insert(&raw const *next, ()).is_none()),
            );
        }
        if is_first {
            // Few joins lie on every path.
            let iterations = period.saturating_sub(branch_runs) / traces_per_iteration.min(2);
            self.trips.set((iterations / endings).max(1) as u32);
        }
        is_outgrown
    }

    /// About how many iterations the loop makes each time, or zero if that is not known.
    pub fn expected_trips(&self, period: u32) -> u32 {
        let ticks = period.saturating_sub(self.ticks.get());
        match self.trips.get() {
            0 if ticks >= MIN_SAMPLE => (u64::from(ticks) / self.endings.get().max(1)) as u32,
            trips => trips,
        }
    }
}

impl SideExit {
    fn is_about_a_form(&self) -> bool {
        let op = self.place.instr().op;
        let is_access = matches!(op, Op::GetElement { .. } | Op::GetElementImm { .. } | Op::SetElement { .. });
        self.kind == ExitKind::Guard && self.retries > 0 && (is_access || op.as_binary().is_some())
    }
}

impl Trace {
    /// Whether it goes straight back to the header, by way of a call that writes to memory.
    fn calls_helper(&self) -> bool {
        let writes = |val| matches!(self.graph.op(val), op @ lir::Op::Call(_) if op.class() == lir::Class::Effect);
        matches!(self.end, End::Loop) && self.graph.vals().iter().any(writes)
    }
}
