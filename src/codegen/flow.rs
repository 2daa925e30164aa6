//! The shape of a graph: predecessors, loops, cold blocks, and the order in which blocks are laid out.

use super::lir::{Block, Graph, Op};
use crate::sort::Order;

const UNREACHED: u32 = u32::MAX;
const ENTERED: u32 = u32::MAX - 1;
/// Loops that are nested deeper count as one, which keeps the search for their bodies linear.
const MAX_DEPTH: u32 = 12;

#[derive(Clone, Copy)]
pub struct Node {
    /// The block's place in reverse postorder.
    rank: u32,
    /// Its place in the layout.
    pub position: u32,
    predecessors: (u32, u32),
    /// Marked cold, or reached only through blocks that are.
    pub is_cold: bool,
    /// Whether an edge leads back to it. Every cycle has such a block, reducible or not.
    pub is_header: bool,
    /// How many loops it lies in. In an irreducible graph this is an estimate.
    pub depth: u32,
    /// For a header, the last place in the layout from which an equally hot block jumps back.
    pub loop_end: Option<u32>,
    /// The last header whose loop was found to hold it.
    visitor: Block,
}

const NEW_NODE: Node = Node {
    rank: UNREACHED,
    position: UNREACHED,
    predecessors: (0, 0),
    is_cold: false,
    is_header: false,
    depth: 0,
    loop_end: None,
    visitor: Block::ENTRY,
};

/// Covers the blocks that can be reached. It keeps its buffers from one graph to the next.
#[derive(Default)]
pub struct Flow {
    nodes: Vec<Node>,
    predecessors: Vec<Block>,
    /// Reverse postorder, with each loop's body before what follows the loop.
    pub forward: Vec<Block>,
    /// The same, with the cold blocks moved to the end. A block still comes after its dominators.
    pub layout: Vec<Block>,
    pub has_loops: bool,
    stack: Vec<(Block, bool)>,
}

impl Flow {
    pub fn analyze(&mut self, graph: &Graph) {
        self.nodes.clear();
        self.nodes.resize(graph.block_count(), NEW_NODE);
        let has_branches = self.search(graph);
        self.link(graph);
        self.find_loops();
        if self.has_loops && has_branches {
            // Now that depths are known, search again, staying in each loop as long as possible.
            self.search(graph);
            self.find_loops();
        }
        self.lay_out(graph);
    }

    #[inline]
    pub fn node(&self, block: Block) -> &Node {
        &self.nodes[block.index()]
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.node(block).rank != UNREACHED
    }

    /// A block that a `Switch` names many times has its predecessor as often.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        let (start, end) = self.node(block).predecessors;
        &self.predecessors[start as usize..end as usize]
    }

    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.node(to).rank <= self.node(from).rank
    }

    /// Ranks the blocks, and tells whether any has several successors.
    fn search(&mut self, graph: &Graph) -> bool {
        let mut has_branches = false;
        self.nodes.iter_mut().for_each(|node| node.rank = UNREACHED);
        self.forward.clear();
        self.stack.push((Block::ENTRY, false));
        while let Some((block, is_finished)) = self.stack.pop() {
            if is_finished {
                self.forward.push(block);
            } else if !self.is_reachable(block) {
                self.nodes[block.index()].rank = ENTERED;
                self.stack.push((block, true));
                let first = self.stack.len();
                self.stack.extend(graph.successors(block).map(|successor| (successor, false)));
                // What is pushed first is searched last, and so comes next in reverse postorder.
                if self.stack.len() > first + 1 {
                    has_branches = true;
                    let key = |block: Block| {
                        u64::from(!self.nodes[block.index()].depth) << 32 | u64::from(graph.span(block).start.0)
                    };
                    self.stack[first..].order_by_key(|&(successor, _)| key(successor));
                }
            }
        }
        self.forward.reverse();
        for (rank, block) in self.forward.iter().enumerate() {
            self.nodes[block.index()].rank = rank as u32;
        }
        has_branches
    }

    fn link(&mut self, graph: &Graph) {
        let edges = || self.forward.iter().flat_map(|&from| graph.successors(from).map(move |to| (from, to)));
        edges().for_each(|(_, to)| self.nodes[to.index()].predecessors.1 += 1);
        let mut total = 0;
        for node in &mut self.nodes {
            total += std::mem::replace(&mut node.predecessors, (total, total)).1;
        }
        self.predecessors.resize(total as usize, Block::ENTRY);
        for (from, to) in edges() {
            let end = &mut self.nodes[to.index()].predecessors.1;
            self.predecessors[*end as usize] = from;
            *end += 1;
        }
    }

    fn find_loops(&mut self) {
        self.has_loops = false;
        self.nodes.iter_mut().for_each(|node| (node.depth, node.is_header, node.visitor) = (0, false, Block::ENTRY));
        for rank in 0..self.forward.len() {
            let header = self.forward[rank];
            if !self.predecessors(header).iter().any(|&from| self.is_back_edge(from, header)) {
                continue;
            }
            self.has_loops = true;
            self.nodes[header.index()].is_header = true;
            self.stack.push((header, false));
            while let Some((block, _)) = self.stack.pop() {
                let node = &mut self.nodes[block.index()];
                if node.visitor != header && node.rank >= rank as u32 && node.depth < MAX_DEPTH {
                    node.visitor = header;
                    node.depth += 1;
                    let (start, end) = node.predecessors;
                    self.stack
                        .extend(self.predecessors[start as usize..end as usize].iter().map(|&from| (from, false)));
                }
            }
        }
    }

    fn lay_out(&mut self, graph: &Graph) {
        for &block in &self.forward[1..] {
            let only_jumps_to_cold = || {
                let first = graph.body(block).map(|val| graph.op(val)).find(|&op| *op != Op::Tally);
                matches!(first, Some(&Op::Jump(target)) if graph.is_cold(target))
            };
            let is_cold_edge = |&from: &Block| self.node(from).is_cold || self.is_back_edge(from, block);
            self.nodes[block.index()].is_cold =
                graph.is_cold(block) || self.predecessors(block).iter().all(is_cold_edge) || only_jumps_to_cold();
        }
        self.layout.clear();
        for cold in [false, true] {
            self.layout.extend(self.forward.iter().filter(|block| self.nodes[block.index()].is_cold == cold));
        }
        for (position, &block) in self.layout.iter().enumerate() {
            self.nodes[block.index()].position = position as u32;
            if let Op::Jump(target) = *graph.op(graph.terminator(block))
                && self.is_back_edge(block, target)
                && self.node(target).is_cold == self.node(block).is_cold
            {
                self.nodes[target.index()].loop_end = Some(position as u32);
            }
        }
    }
}
