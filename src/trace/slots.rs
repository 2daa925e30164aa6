//! Where the slots' values are at one point of a graph that is being assembled.

use super::layout::FRAME;
use super::tree::{RESULT, Slot};
use crate::codegen::lir::{Builder, Mem, Val};

#[derive(Clone, Copy, PartialEq)]
pub struct Held {
    pub slot: Slot,
    /// Boxed.
    pub value: Val,
    /// Whether the frame's copy is out of date.
    pub is_dirty: bool,
}

/// The slots whose values are in LIR, in order. All others are in the frame.
#[derive(Clone, Default)]
pub struct Slots(Vec<Held>);

pub fn offset(slot: Slot) -> i32 {
    slot as i32 * 8
}

impl Slots {
    fn position(&self, slot: Slot) -> Result<usize, usize> {
        self.0.binary_search_by_key(&slot, |held| held.slot)
    }

    pub fn held(&self, slot: Slot) -> Option<Held> {
        self.position(slot).ok().map(|index| self.0[index])
    }

    pub fn iter(&self) -> impl Iterator<Item = Held> {
        self.0.iter().copied()
    }

    pub fn put(&mut self, slot: Slot, value: Val, is_dirty: bool) {
        match self.position(slot) {
            Ok(index) => self.0[index] = Held { slot, value, is_dirty },
            Err(index) => self.0.insert(index, Held { slot, value, is_dirty }),
        }
    }

    pub fn read(&mut self, builder: &mut Builder, slot: Slot) -> Val {
        self.held(slot).map(|held| held.value).unwrap_or_else(|| {
            let value = builder.load(Mem::I64, FRAME, Val::FRAME, offset(slot));
            self.put(slot, value, false);
            value
        })
    }

    pub fn flush(&mut self, builder: &mut Builder, slot: Slot) {
        if let Ok(index) = self.position(slot) {
            store(builder, &mut self.0[index]);
        }
    }

    /// Brings the frame up to date for the slots that `is_needed` picks.
    pub fn flush_all(&mut self, builder: &mut Builder, is_needed: impl Fn(Slot) -> bool) {
        self.0
            .iter_mut()
            .filter(|held| held.is_dirty && held.slot != RESULT && is_needed(held.slot))
            .for_each(|held| store(builder, held));
    }

    pub fn retain(&mut self, keep: impl Fn(Slot) -> bool) {
        self.0.retain(|held| keep(held.slot));
    }
}

fn store(builder: &mut Builder, held: &mut Held) {
    if std::mem::take(&mut held.is_dirty) {
        builder.store(Mem::I64, FRAME, Val::FRAME, offset(held.slot), held.value);
    }
}
