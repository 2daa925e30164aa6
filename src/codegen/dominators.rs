//! The dominator tree, by Cooper, Harvey and Kennedy's iteration.

use super::flow::Flow;
use super::lir::{Block, Graph};

/// Covers the blocks that can be reached.
pub struct Dominators {
    parents: Vec<Option<Block>>,
    /// Each block's subtree, as a range of a preorder numbering.
    subtrees: Vec<(u32, u32)>,
}

impl Dominators {
    pub fn new(graph: &Graph, flow: &Flow) -> Dominators {
        let mut parents = vec![None; graph.block_count()];
        parents[Block::ENTRY.index()] = Some(Block::ENTRY);
        let mut is_settled = false;
        while !is_settled {
            is_settled = true;
            for &block in &flow.forward[1..] {
                let known = flow.predecessors(block).iter().copied().filter(|from| parents[from.index()].is_some());
                let parent = known.reduce(|mut a, mut b| {
                    while a != b {
                        let later = if flow.is_back_edge(a, b) { &mut a } else { &mut b };
                        *later = parents[later.index()].unwrap_or(Block::ENTRY);
                    }
                    a
                });
                is_settled &= std::mem::replace(&mut parents[block.index()], parent) == parent || !flow.has_loops;
            }
        }
        let mut tree = Dominators { parents, subtrees: vec![(0, 0); graph.block_count()] };
        let mut sizes = vec![1; graph.block_count()];
        for &block in flow.forward[1..].iter().rev() {
            sizes[tree.parent(block).index()] += sizes[block.index()];
        }
        // A subtree's end moves up as its children are given their ranges.
        tree.subtrees[Block::ENTRY.index()] = (0, 1);
        for &block in &flow.forward[1..] {
            let parent = tree.parent(block).index();
            let start = tree.subtrees[parent].1;
            tree.subtrees[parent].1 += sizes[block.index()];
            tree.subtrees[block.index()] = (start, start + 1);
        }
        tree
    }

    /// The immediate dominator. The entry block is its own.
    pub fn parent(&self, block: Block) -> Block {
        self.parents[block.index()].unwrap_or(Block::ENTRY)
    }

    /// A block dominates itself.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let (start, end) = self.subtrees[dominator.index()];
        (start..end).contains(&self.subtrees[block.index()].0)
    }
}
