//! A loop's header: the check of the typemap, the slots that go round, and the links to peers.

use std::rc::Rc;

use super::merge::{Carried, accepted_as};
use super::{Assembler, Header, Nest};
use crate::codegen::lir::{Kind, Mem};
use crate::runtime::FastMap;
use crate::trace::layout::JIT;
use crate::trace::slots::Slots;
use crate::trace::tree::{Event, ExitKind, Slot, SlotType, Trace};

/// What a loop's traces do with a slot.
const READ: u8 = 1;
const WRITTEN: u8 = 2;
const WRITTEN_IN_FRAME: u8 = 4;

fn kind_of(ty: SlotType) -> Kind {
    if ty == SlotType::Int32 { Kind::Int32 } else { Kind::Double }
}

fn mismatch_exit(trunk: &Trace) -> u32 {
    trunk.exits.iter().position(|exit| exit.kind == ExitKind::Mismatch).expect("a loop's trunk has this exit") as u32
}

impl Assembler<'_> {
    /// Checks the typemap, loads the slots that the graph's traces use, and makes parameters of those that they
    /// change. Returns whether the typemap can match.
    pub(super) fn open_loop(&mut self, trunk: &Rc<Trace>, typemap: &[(Slot, SlotType)], slots: &mut Slots) -> bool {
        let base = self.base();
        for &(slot, ty) in typemap {
            if !self.require(base + slot, kind_of(ty), trunk, slots) {
                return false;
            }
        }
        let mut uses = vec![0; self.tree.anchor.code.body().bytecode.register_count.into()];
        self.note_uses(trunk, 0, &mut uses);
        let (start, mut carried) = (self.tree.start(), Vec::new());
        slots.retain(|slot| slot < base || start.is_live(slot - base, None));
        for (used, own) in uses.into_iter().zip(0..).filter(|&(used, own)| used != 0 && start.is_live(own, None)) {
            let (slot, kind) = (base + own, typemap.iter().find(|entry| entry.0 == own).map(|entry| kind_of(entry.1)));
            if used & WRITTEN_IN_FRAME != 0 {
                slots.flush(self.builder, slot);
                slots.retain(|held| held != slot);
            } else if used & WRITTEN != 0 {
                carried.push(Carried { slot, kind });
            } else {
                // The traces find this unboxing again as a common subexpression.
                let value = slots.read(self.builder, slot);
                kind.inspect(|&kind| _ = self.builder.unbox(accepted_as(kind), value));
            }
        }
        let block = self.new_join(&carried, self.builder.current_block().expect("the typemap may match"));
        if self.is_fusing {
            self.builder.expect_trips(block, self.tree.expected_trips(self.jit.options.hot_fuse));
        }
        self.jump_to_join(block, &carried, slots);
        self.start_join(block, &carried, slots);
        self.header = Some(Rc::new(Header { block, carried, slots: slots.clone() }));
        true
    }

    /// Adds what the traces of a tree whose frame is at `base` do with the slots.
    fn note_uses(&self, trunk: &Rc<Trace>, base: Slot, uses: &mut [u8]) {
        let (mut traces, mut seen) = (vec![trunk], FastMap::default());
        while let Some(trace) = traces.pop() {
            let mut skipped = Vec::new();
            for (call, inner) in trace.inner_calls.iter().filter_map(|call| Some((call, self.inner_tree(call)?))) {
                inner.trunk.get().inspect(|trunk| self.note_uses(&trunk.0, base + call.base, uses));
                skipped.push(&call.events);
            }
            for (index, &(_, event)) in trace.events.iter().enumerate() {
                let (range, flag) = match event.offset(base) {
                    _ if skipped.iter().any(|events| events.contains(&index)) => continue,
                    Event::Read(slot, _) => (slot..slot.saturating_add(1), READ),
                    Event::Write(slot, _) => (slot..slot.saturating_add(1), WRITTEN),
                    Event::Forget(start, end) => (start..end, WRITTEN_IN_FRAME),
                    Event::Flush(_) => continue,
                };
                uses.iter_mut().take(range.end as usize).skip(range.start as usize).for_each(|used| *used |= flag);
            }
            traces.extend(
                trace.successors().filter(|&next| self.is_fusing && seen.insert(Rc::as_ptr(next), ()).is_none()),
            );
        }
    }

    /// Goes to the peers unless the slot can be carried as this kind. Returns whether it can be.
    fn require(&mut self, slot: Slot, kind: Kind, trunk: &Rc<Trace>, slots: &mut Slots) -> bool {
        let value = slots.read(self.builder, slot);
        let (condition, index) = (self.builder.is(accepted_as(kind), value), mismatch_exit(trunk));
        // A mismatch on entry tries the older peer, and an iteration that is type-unstable starts with the newest.
        let peers = match self.header {
            None => self.tree.older_peer.get().map(|peer| &peer.entry),
            Some(_) => Some(self.tree.anchor.entry()),
        };
        match (self.builder.known_truth(condition), peers.filter(|_| self.nest.is_none())) {
            (Some(true), _) => true,
            (Some(false), None) => {
                self.depart_later(trunk, index, slots.clone());
                false
            }
            (None, None) => {
                let stub = self.stub(trunk, index, slots);
                self.builder.guard(condition, true, stub);
                true
            }
            (_, Some(peers)) => {
                let (on, off) = (self.new_block(), self.new_block());
                self.builder.branch(condition, on, off);
                if self.builder.is_reachable(off) {
                    self.builder.mark_cold(off);
                    self.builder.start(off);
                    self.link_through(peers.as_ptr(), slots.clone());
                }
                self.builder.is_reachable(on).then(|| self.builder.start(on)).is_some()
            }
        }
    }

    fn link_through(&mut self, entry: *mut usize, mut slots: Slots) {
        let start = self.tree.start();
        slots.flush_all(self.builder, |slot| start.is_live(slot, None));
        let address = self.builder.u64(entry as u64);
        let target = self.builder.load(Mem::I64, JIT, address, 0);
        self.builder.tail_jump(target);
    }

    pub(super) fn close_loop(&mut self, mut slots: Slots) {
        let (Some(header), Some((trunk, _))) = (self.header.clone(), self.tree.trunk.get()) else {
            return self.link_through(self.tree.anchor.entry().as_ptr(), slots);
        };
        for carried in &header.carried {
            if carried.kind.is_some_and(|kind| !self.require(carried.slot, kind, trunk, &mut slots)) {
                return;
            }
        }
        let (start, nest) = (self.tree.start(), &self.nest);
        let is_in_frame =
            |slot| header.slots.held(slot).is_none() && Nest::is_live(nest, slot, |slot| start.is_live(slot, None));
        slots.flush_all(self.builder, is_in_frame);
        self.jump_to_join(header.block, &header.carried, &mut slots);
    }
}
