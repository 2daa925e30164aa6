//! Takes small inner trees into the fused graph of the tree that calls them, so that a nest of loops shares registers.
//!
//! An exit of such a tree has no native frame to return through, so nothing can be stitched to it. If it gets hot, the
//! outer tree is fused again.

use std::rc::Rc;

use super::Assembler;
use crate::codegen::lir::{Class, Val};
use crate::trace::slots::Slots;
use crate::trace::tree::{InnerCall, Place, RESULT, Slot, Trace, Tree};

/// In LIR instructions, those of its own inner trees included.
const MAX_INNER_SIZE: usize = 700;

/// An inner tree in an outer one's graph.
pub struct Nest {
    pub tree: Rc<Tree>,
    /// Where its frame is, from the outermost tree's.
    pub base: Slot,
    /// The loop's header, as a place in the tree that calls it.
    pub call: Place,
    pub outer: Option<Rc<Nest>>,
}

impl Nest {
    /// Whether a slot is live, given a test for the slots from the innermost tree's frame up.
    pub fn is_live(nest: &Option<Rc<Nest>>, slot: Slot, is_live_inside: impl Fn(Slot) -> bool) -> bool {
        let Some(mut nest) = nest.as_ref().filter(|_| slot != RESULT) else { return is_live_inside(slot) };
        if slot >= nest.base {
            return is_live_inside(slot - nest.base);
        }
        while let Some(outer) = nest.outer.as_ref().filter(|outer| slot < outer.base) {
            nest = outer;
        }
        nest.call.is_live(slot - nest.outer_base(), None)
    }

    pub fn outer_base(&self) -> Slot {
        self.outer.as_ref().map_or(0, |outer| outer.base)
    }
}

impl Assembler<'_> {
    /// The tree to take in at this call, if any.
    pub(super) fn inner_tree(&self, call: &InnerCall) -> Option<Rc<Tree>> {
        let inner = self.newest_tree(call).filter(|_| self.is_fusing && self.takes_in_trees)?;
        self.room_after(&inner, MAX_INNER_SIZE).map(|_| inner)
    }

    fn newest_tree(&self, call: &InnerCall) -> Option<Rc<Tree>> {
        call.anchor.peers.borrow().last().and_then(|id| self.jit.trees.borrow().get(id).cloned())
    }

    /// What is left of the room once the tree and its inner ones are taken in; trees that call one another use it up.
    /// A tree that calls out does not fit: such a call needs the tree's own frame, and costs more than calling the tree.
    fn room_after(&self, tree: &Tree, room: usize) -> Option<usize> {
        let rest =
            room.checked_sub(tree.size.get()).filter(|_| !tree.calls_out.get() && !tree.leaves_out_branches.get())?;
        tree.inner_calls.borrow().iter().try_fold(rest, |rest, call| self.room_after(&*self.newest_tree(call)?, rest))
    }

    /// Assembles the inner tree in place of the call, and gives the slots where its loop has ended, if it can end.
    pub(super) fn take_in(&mut self, inner: &Rc<Tree>, trace: &Trace, call: &InnerCall, slots: Slots) -> Option<Slots> {
        // Later instructions may share what the call computes from constants and the frame alone.
        for val in (call.instructions.start.0..call.instructions.end.0).map(Val) {
            let graph = &trace.graph;
            if graph.op(val).class() == Class::Pure && graph.args(val).iter().all(|&arg| graph.op(arg).is_floating()) {
                self.replay.inst(self.builder, graph, val);
            }
        }
        let outermost = self.assembly.outermost.get_or_insert_with(|| self.tree.clone());
        inner.dependents.borrow_mut().push(outermost.id);
        outermost.roots.borrow_mut().extend(inner.roots.borrow().iter());
        let nest = Nest {
            tree: inner.clone(),
            base: self.base() + call.base,
            call: call.place.clone(),
            outer: self.nest.clone(),
        };
        let mut assembler = Assembler::new(self.jit, inner, self.builder, self.assembly, true);
        (assembler.nest, assembler.takes_in_trees) = (Some(Rc::new(nest)), true);
        assembler.root(slots);
        let endings = Some(assembler.endings).filter(|endings| !endings.is_empty())?;
        let mut slots = self.merge(endings);
        let result = slots.read(self.builder, RESULT);
        self.replay.bind(Val(call.instructions.end.0 - 1), result);
        debug_assert!(trace.graph.op(Val(call.instructions.end.0 - 1)).does_anything());
        Some(slots)
    }
}
