//! A graph that is about to be copied, with its flow, dominators, loops and live instructions.

use std::cell::OnceCell;

use super::memory::LoopEffects;
use crate::codegen::flow::Flow;
use crate::codegen::lir::{Block, Graph, Op, Val, Vals};
use crate::codegen::lower::{Usage, strip_box};
use crate::codegen::{Dominators, Options};

/// A cycle that is nested deeper does not count as a loop. That bounds both the work and the recursion.
const MAX_DEPTH: usize = 10;

/// A natural loop: its header dominates it.
pub struct Loop {
    /// Its position among the loops, which is after that of any loop around it.
    pub id: usize,
    pub header: Block,
    parent: Option<usize>,
    depth: usize,
    /// In reverse postorder, with those of inner loops.
    pub blocks: Vec<Block>,
    /// The blocks that jump back.
    pub latches: Vec<Block>,
    pub is_innermost: bool,
    effects: OnceCell<LoopEffects>,
}

pub struct Source<'a> {
    pub graph: &'a Graph,
    pub flow: Flow,
    pub dominators: Dominators,
    usage: Usage,
    pub loops: Vec<Loop>,
    /// By block: the innermost loop that holds it.
    innermost: Vec<Option<usize>>,
    /// Whether every cycle is a loop. If not, nothing that gives a value several copies is done.
    pub is_structured: bool,
}

impl<'a> Source<'a> {
    pub fn new(graph: &'a Graph, (mut flow, mut usage): (Flow, Usage)) -> Source<'a> {
        flow.analyze(graph);
        usage.analyze(graph, &flow, &Options::default());
        let (dominators, innermost) = (Dominators::new(graph, &flow), vec![None; graph.block_count()]);
        let mut source = Source { graph, flow, dominators, usage, loops: Vec::new(), innermost, is_structured: true };
        if source.flow.has_loops {
            source.find_loops();
        }
        source
    }

    /// Gives back the buffers that it was made with.
    pub fn finish(self) -> (Flow, Usage) {
        (self.flow, self.usage)
    }

    fn find_loops(&mut self) {
        for &header in self.flow.forward.iter().filter(|&&block| self.flow.node(block).is_header) {
            let predecessors = self.flow.predecessors(header).iter().copied();
            let latches: Vec<Block> = predecessors.filter(|&from| self.flow.is_back_edge(from, header)).collect();
            let (id, parent) = (self.loops.len(), self.innermost[header.index()]);
            let depth = parent.map_or(0, |parent| self.loops[parent].depth + 1);
            if depth == MAX_DEPTH || !latches.iter().all(|&latch| self.dominators.dominates(header, latch)) {
                self.is_structured = false;
                continue;
            }
            self.innermost[header.index()] = Some(id);
            let mut unvisited = latches.clone();
            while let Some(block) = unvisited.pop() {
                if self.innermost[block.index()].replace(id) != Some(id) {
                    unvisited.extend(self.flow.predecessors(block));
                }
            }
            if let Some(parent) = parent {
                self.loops[parent].is_innermost = false;
            }
            let (blocks, effects) = Default::default();
            self.loops.push(Loop { id, header, parent, depth, blocks, latches, is_innermost: true, effects });
        }
        for &block in &self.flow.forward {
            let mut next = self.innermost[block.index()];
            while let Some(id) = next {
                self.loops[id].blocks.push(block);
                next = self.loops[id].parent;
            }
        }
    }

    pub fn loop_of(&self, block: Block) -> Option<&Loop> {
        self.innermost[block.index()].map(|id| &self.loops[id])
    }

    pub fn parent(&self, inner: &Loop) -> Option<&Loop> {
        inner.parent.map(|id| &self.loops[id])
    }

    pub fn contains(&self, outer: &Loop, block: Block) -> bool {
        let mut next = self.innermost[block.index()];
        while let Some(id) = next.filter(|&id| id > outer.id) {
            next = self.loops[id].parent;
        }
        next == Some(outer.id)
    }

    pub fn effects<'b>(&self, cycle: &'b Loop) -> &'b LoopEffects {
        cycle.effects.get_or_init(|| LoopEffects::new(self, cycle))
    }

    /// In live instructions.
    pub fn size(&self, cycle: &Loop) -> usize {
        self.insts(&cycle.blocks).filter(|&val| *self.graph.op(val) != Op::Tally).count()
    }

    /// The block of a value that does not float.
    pub fn home(&self, val: Val) -> Block {
        self.usage.block(val)
    }

    pub fn is_outside(&self, cycle: &Loop, val: Val) -> bool {
        self.graph.op(val).is_floating() || !self.contains(cycle, self.home(val))
    }

    pub fn is_cold(&self, block: Block) -> bool {
        self.flow.node(block).is_cold
    }

    /// A box that only snapshots hold does not count as live.
    pub fn is_live(&self, val: Val) -> bool {
        self.usage.uses(val) > 0
    }

    pub fn params(&self, block: Block) -> impl Iterator<Item = Val> {
        self.graph.params(block).iter().filter(|&param| self.is_live(param))
    }

    /// The live parameters of a jump's target, each with its argument.
    pub fn arguments(&self, jump: Val, target: Block) -> impl Iterator<Item = (Val, Val)> {
        let pairs = self.graph.params(target).iter().zip(self.graph.args(jump).iter().copied());
        pairs.filter(|&(param, _)| self.is_live(param))
    }

    /// What each predecessor of a join passes to a parameter.
    pub fn inputs(&self, param: Val) -> impl Iterator<Item = Val> {
        self.flow.predecessors(self.home(param)).iter().map(move |&from| self.input(param, from))
    }

    pub fn input(&self, param: Val, from: Block) -> Val {
        let position = param.index() - self.graph.params(self.home(param)).start.index();
        self.graph.args(self.graph.terminator(from))[position]
    }

    pub fn body(&self, block: Block) -> impl DoubleEndedIterator<Item = Val> {
        let vals = Vals { start: self.graph.params(block).end, end: self.graph.span(block).end };
        vals.iter().filter(|&val| self.is_live(val) && !self.graph.op(val).is_floating())
    }

    pub fn insts(&self, blocks: &[Block]) -> impl Iterator<Item = Val> {
        blocks.iter().flat_map(|&block| self.body(block))
    }

    /// The operands of a live instruction, less the arguments for dead parameters.
    pub fn operands(&self, val: Val) -> impl Iterator<Item = Val> {
        let params = if let Op::Jump(target) = *self.graph.op(val) { Some(self.graph.params(target)) } else { None };
        let operands = self.graph.args(val).iter().enumerate();
        operands.filter(move |&(index, _)| params.is_none_or(|all| self.is_live(all.get(index)))).map(|(_, &arg)| arg)
    }

    /// What an instruction's exit holds, without the boxes.
    pub fn held(&self, val: Val) -> impl Iterator<Item = Val> {
        let snapshot = self.graph.op(val).exit().map_or(&[][..], |exit| self.graph.snapshot(exit));
        snapshot.iter().map(|&value| strip_box(self.graph, value).0)
    }

    /// The block that a block jumps to, if that has no other predecessor.
    pub fn sequel(&self, block: Block) -> Option<Block> {
        match *self.graph.op(self.graph.terminator(block)) {
            Op::Jump(target) if !self.graph.is_join(target) => Some(target),
            _ => None,
        }
    }
}

/// Where the *tracked* values are live. These are the values whose copy depends on the path, so that an edge has to
/// carry them just as it does its arguments.
pub struct Tracked {
    is_tracked: Vec<bool>,
    live_in: Vec<Vec<Val>>,
}

impl Tracked {
    /// Tracks the values that are marked already, and those that outlive a loop whose body is copied several times.
    pub fn new(source: &Source, mut is_tracked: Vec<bool>, is_repeated: impl Fn(&Loop) -> bool) -> Tracked {
        let mut live_in = vec![Vec::new(); source.graph.block_count()];
        if !is_tracked.contains(&true) && !source.loops.iter().any(&is_repeated) {
            return Tracked { is_tracked, live_in };
        }
        let (mut uses, has_marks) = (Vec::new(), is_tracked.contains(&true));
        for &block in &source.flow.forward {
            for user in source.body(block) {
                let operands = source.operands(user).map(|operand| strip_box(source.graph, operand).0);
                for val in operands.chain(source.held(user)) {
                    if source.home(val) != block && !source.graph.op(val).is_floating() {
                        let mut around = std::iter::successors(source.loop_of(source.home(val)), |l| source.parent(l));
                        is_tracked[val.index()] |= around.any(|l| is_repeated(l) && !source.contains(l, block));
                        if has_marks || source.loop_of(source.home(val)).is_some() {
                            uses.push((val, block));
                        }
                    }
                }
            }
        }
        uses.retain(|(val, _)| is_tracked[val.index()]);
        uses.sort_unstable();
        let mut unvisited = Vec::new();
        for (val, user) in uses {
            unvisited.push(user);
            while let Some(block) = unvisited.pop() {
                if block != source.home(val) && live_in[block.index()].last() != Some(&val) {
                    live_in[block.index()].push(val);
                    unvisited.extend(source.flow.predecessors(block));
                }
            }
        }
        Tracked { is_tracked, live_in }
    }

    pub fn has(&self, val: Val) -> bool {
        self.is_tracked[val.index()]
    }

    pub fn live_in(&self, block: Block) -> &[Val] {
        &self.live_in[block.index()]
    }
}
