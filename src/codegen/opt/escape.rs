//! Chooses the allocations that are worth sinking.
//!
//! Sinking is right whichever are chosen. But an object that will be needed anyway had better be built at once, or
//! every exit on the way gets its own copy of the stores.

use super::source::Source;
use crate::codegen::lir::{Block, Cond, Mem, Op, Type, Val};

/// How many times an escape is followed to the objects that it drags along.
const MAX_ROUNDS: usize = 6;

#[derive(Clone)]
pub struct Escapes {
    /// By value: whether it may point into a virtual object.
    is_candidate: Vec<bool>,
    /// The values that must be real at a loop's header, or `None` if all must.
    real_at_headers: Option<Vec<(Block, Val)>>,
}

impl Escapes {
    /// Gives `None` if there is nothing to sink.
    pub fn find(source: &Source) -> Option<Escapes> {
        let (graph, blocks) = (source.graph, &source.flow.forward);
        if !source.is_structured || !source.insts(blocks).any(|val| matches!(graph.op(val), Op::Alloc(_))) {
            return None;
        }
        let may_point = |val: Val| match graph.op(val) {
            Op::Load(access) => access.mem == Mem::I64,
            Op::Param => graph.ty(val) == Type::I64 && source.home(val) != Block::ENTRY,
            op => matches!(op, Op::Alloc(_) | Op::Add) && graph.ty(val) == Type::I64,
        };
        let is_candidate = graph.vals().iter().map(|val| source.is_live(val) && may_point(val)).collect();
        let mut escapes = Escapes { is_candidate, real_at_headers: Some(Vec::new()) };
        // By block: the first of the blocks that always run in a row with it.
        let mut runs: Vec<Block> = graph.blocks().collect();
        for (block, sequel) in blocks.iter().filter_map(|&block| Some((block, source.sequel(block)?))) {
            runs[sequel.index()] = runs[block.index()];
        }
        for _ in 0..MAX_ROUNDS {
            if !(escapes.follow_definitions(source) | escapes.follow_uses(source, &runs)) {
                break;
            }
        }
        (escapes.count(source) > 0).then_some(escapes)
    }

    pub fn count(&self, source: &Source) -> usize {
        let is_sunk = |&val: &Val| self.has(val) && matches!(source.graph.op(val), Op::Alloc(_));
        source.graph.vals().iter().filter(is_sunk).count()
    }

    pub fn candidates(&self) -> Vec<bool> {
        self.is_candidate.clone()
    }

    pub fn is_real_at(&self, header: Block, val: Val) -> bool {
        self.real_at_headers.as_ref().is_none_or(|real| real.contains(&(header, val)))
    }

    /// Has these values built before their loops.
    pub fn build_at_headers(&mut self, values: &[(Block, Val)]) {
        self.real_at_headers.iter_mut().for_each(|real| real.extend(values));
    }

    /// Has every object built before any loop that it lives in.
    pub fn build_at_all_headers(&mut self) {
        self.real_at_headers = None;
    }

    fn has(&self, val: Val) -> bool {
        self.is_candidate[val.index()]
    }

    fn reject(&mut self, val: Val) -> bool {
        std::mem::replace(&mut self.is_candidate[val.index()], false)
    }

    /// Rejects what is not made from candidates, and tells whether there was any.
    fn follow_definitions(&mut self, source: &Source) -> bool {
        let (graph, mut has_changed) = (source.graph, false);
        for val in source.flow.forward.iter().flat_map(|&block| graph.span(block).iter()) {
            let stays = match (graph.op(val), graph.args(val)) {
                _ if !self.has(val) => true,
                (Op::Param, _) => source.inputs(val).all(|input| self.has(input)),
                (Op::Add, &[pointer, bytes]) => self.has(pointer) && graph.constant(bytes).is_some(),
                (Op::Load(_), &[base, ..]) => self.has(base),
                _ => true,
            };
            has_changed |= !stays && self.reject(val);
        }
        has_changed
    }

    /// Rejects the objects that are bound to be needed, and tells whether there were any.
    fn follow_uses(&mut self, source: &Source, runs: &[Block]) -> bool {
        let (graph, mut has_changed) = (source.graph, false);
        for user in source.flow.forward.iter().rev().flat_map(|&block| source.body(block).rev()) {
            let (op, args, block) = (graph.op(user), graph.args(user), source.home(user));
            let is_fixed = graph.address(user).and_then(|at| at.index).is_none_or(|i| graph.constant(i).is_some());
            let held = if let Op::Exit(exit) | Op::Tick(exit) = *op { graph.snapshot(exit) } else { args };
            for (position, &arg) in held.iter().enumerate() {
                let is_needed = match *op {
                    _ if !self.has(arg) => false,
                    Op::Is(_) | Op::Cmp(Cond::Eq | Cond::Ne) | Op::Keep | Op::Barrier | Op::Add => false,
                    Op::Store(_) if position == 0 => !self.has(args[1]),
                    Op::Load(_) | Op::Store(_) => !is_fixed,
                    Op::Jump(target) => {
                        let param = graph.params(target).get(position);
                        source.is_live(param) && !self.has(param)
                    }
                    _ => true,
                };
                if !is_needed {
                    continue;
                }
                let object = if *graph.op(arg) == Op::Add { graph.args(arg)[0] } else { arg };
                let home = source.home(object);
                let is_on_every_trip = |latches: &[Block]| {
                    latches.iter().all(|&latch| source.is_cold(latch) || source.dominators.dominates(block, latch))
                };
                let is_certain = runs[home.index()] == runs[block.index()]
                    || source.loop_of(home).is_some_and(|l| source.contains(l, block) && is_on_every_trip(&l.latches));
                has_changed |= is_certain && self.reject(object);
            }
        }
        has_changed
    }
}
