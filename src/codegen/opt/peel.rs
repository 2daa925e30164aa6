//! Peeling. Nothing can be hoisted past a guard, since the guard may be what makes it safe. Peeling gets the same effect
//! without moving anything: the first iteration is copied before the loop, and what is invariant in the loop is then a
//! common subexpression.
//!
//! That leaves in the loop what only one arm of a branch does, as after `if (...) continue`. Where most of the invariant
//! work lies behind a branch, the peeled copy therefore repeats until it has passed through that *key* block.

use super::copy::{Copier, Edge};
use super::memory::LoopEffects;
use super::source::{Loop, Source};
use super::treatment::Treatment;
use crate::codegen::lir::{Alias, Block, Class, Op};

/// The largest loops that are peeled, in instructions: an innermost one; and one with inner loops, or with calls that
/// leave nothing in registers.
const MAX_PEELED: usize = 1200;
const MAX_PEELED_OTHER: usize = 150;
/// An inner loop of this many iterations leaves the loop around it nothing to gain.
const OUTWEIGHING_TRIPS: u32 = 500;
/// How many invariant guards and loads a key block must gain.
const MIN_GAIN: u32 = 4;

pub fn treatment(source: &Source, cycle: &Loop) -> Treatment {
    let size = source.size(cycle);
    if !source.is_structured || source.is_cold(cycle.header) || size > MAX_PEELED {
        return Treatment::Plain;
    }
    let effects = source.effects(cycle);
    let outweighs = |inner: &Loop| {
        source.graph.trips(inner.header) >= OUTWEIGHING_TRIPS
            && cycle.latches.iter().all(|&latch| source.dominators.dominates(inner.header, latch))
    };
    let inner_loops = source.loops[cycle.id + 1..].iter().filter(|inner| source.contains(cycle, inner.header));
    match cycle.is_innermost && !effects.often_does_anything {
        true => Treatment::Peel { key: find_key(source, cycle, effects) },
        false if size <= MAX_PEELED_OTHER && !inner_loops.clone().any(outweighs) => Treatment::Peel { key: None },
        false => Treatment::Plain,
    }
}

fn find_key(source: &Source, cycle: &Loop, effects: &LoopEffects) -> Option<Block> {
    let graph = source.graph;
    let mut is_invariant = vec![false; graph.inst_count()];
    // By block: the invariant guards and loads from the header to its end, and the first of the blocks in a row with it.
    let mut work = vec![(0, cycle.header); graph.block_count()];
    let (mut common, mut best) = (0, None);
    for &block in &cycle.blocks {
        let parent = source.dominators.parent(block);
        let (mut count, first) = work[parent.index()];
        for val in source.body(block) {
            let (op, address) = (graph.op(val), graph.address(val));
            let is_fixed = match (op, address) {
                (Op::Load(access), Some(address)) => match access.alias {
                    Alias::IMMUTABLE => true,
                    alias => alias != Alias::VOLATILE && !effects.may_change(graph, &address),
                },
                _ => matches!(op, Op::Guard(..)) || matches!(op.class(), Class::Pure | Class::Guarded),
            };
            is_invariant[val.index()] = is_fixed
                && graph.args(val).iter().all(|&arg| is_invariant[arg.index()] || source.is_outside(cycle, arg));
            count += u32::from(is_invariant[val.index()] && matches!(op, Op::Guard(..) | Op::Load(_)));
        }
        let first = if source.sequel(parent) == Some(block) { first } else { block };
        work[block.index()] = (count, first);
        if cycle.latches.iter().all(|&latch| source.dominators.dominates(block, latch)) {
            common = count;
        } else if !source.is_cold(block) {
            // Of two arms the earlier was recorded first, and so is the likelier to run.
            let is_better =
                |(key, known)| count > if source.dominators.dominates(key, block) { known } else { 2 * known };
            if best.is_none_or(is_better) {
                best = Some((first, count));
            }
        }
    }
    // Until the key block runs, even the common work is repeated.
    best.filter(|&(_, count)| count >= common + MIN_GAIN.max(common / 2)).map(|(key, _)| key)
}

impl Copier<'_> {
    /// Copies iterations from a loop's entered header, and gives the edges on which the loop proper starts.
    pub fn peel(&mut self, cycle: &Loop, effects: &LoopEffects, key: Option<Block>) -> Vec<Edge> {
        let Some(position) = cycle.blocks.iter().position(|&block| Some(block) == key) else {
            return self.copy_iteration(cycle, &cycle.blocks);
        };
        let (open, key) = (self.open_loop(cycle, effects), cycle.blocks[position]);
        let others = [&cycle.blocks[..position], &cycle.blocks[position + 1..]].concat();
        for edge in self.copy_iteration(cycle, &others) {
            let row = self.resume(edge);
            self.close_loop(&open, &row);
        }
        let edges = std::mem::take(&mut self.waiting[key.index()]);
        if self.enter(key, edges) { self.copy_iteration(cycle, &cycle.blocks[position..]) } else { Vec::new() }
    }
}
