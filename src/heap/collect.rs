//! The start and end of a collection, and when to have one.

use std::collections::BTreeSet;

use super::block::{BLOCK_SIZE, Bits, CARD_SIZE, CLASS_SIZES, Usage};
use super::{GRANULE, Heap, RawCell, Run, Tracer};

const LEAST_YOUNG: usize = 1 << 20;
const MOST_YOUNG: usize = 32 << 20;
const LEAST_OLD: usize = 12 << 20;
/// Free memory beyond this, and beyond the size of the live heap, goes back to the system.
const KEPT_FREE: usize = 64 << 20;
/// A block whose holes are shorter than this on average waits for a major collection, as each costs a refill.
const LEAST_HOLE: usize = 512;
/// How many major collections in a row do without minor ones, before those are tried again.
const STRIDES: u32 = 6;
const POISON: u8 = 0xDB;

/// Sizes in bytes.
#[derive(Default)]
pub(super) struct Budget {
    pub limit: usize,
    /// Allocated since the last collection, and how much may be before the next.
    young: usize,
    young_limit: usize,
    /// Marked, and how much may be before a major collection.
    old: usize,
    old_limit: usize,
    /// Charged since the last major collection. Its owners are mostly tenured, and so die only in the next.
    pub outside: usize,
    /// What live cells owned outside the heap in the last major collection.
    held: usize,
    /// In holes that are not allocated from until the next major collection.
    wasted: usize,
    /// Of the old bytes, those in the blocks that the current collection counts again.
    recounted: usize,
    /// Whether most of the young space survived the last minor collection.
    young_survive: bool,
    /// How many more collections are major, because objects outlive the young space only to die old.
    strides: u32,
    collections: u64,
}

impl Budget {
    pub fn new(limit: usize, stress: bool) -> Budget {
        let young_limit = if stress { 0 } else { LEAST_YOUNG };
        Budget { limit, young_limit, old_limit: LEAST_OLD.min(limit), ..Budget::default() }
    }

    /// Returns whether a collection is due.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.young += bytes;
        self.is_spent()
    }

    fn is_spent(&self) -> bool {
        self.young > self.young_limit && (self.strides == 0 || self.old + self.held + self.young > self.old_limit)
    }
}

impl Heap {
    pub fn wants_collection(&self) -> bool {
        self.budget.is_spent()
    }

    pub fn wants_major_collection(&self) -> bool {
        self.size() + self.budget.outside + self.budget.wasted > self.budget.old_limit + self.budget.young_limit
            || self.size() + self.budget.outside > self.budget.limit
            || self.budget.strides > 0
            || self.stress && self.budget.collections % 4 == 3
    }

    /// The bytes in cells that are alive, or not yet known to be dead, and in what those own.
    pub fn size(&self) -> usize {
        self.budget.old + self.budget.young + self.budget.held
    }

    pub fn limit(&self) -> usize {
        self.budget.limit
    }

    pub fn is_stressed(&self) -> bool {
        self.stress
    }

    /// Starts a collection. The client marks its roots, empties the tracer, and calls [`Heap::finish_collection`].
    pub fn start_collection(&mut self, major: bool) -> Tracer<'_> {
        for run in &mut self.runs {
            if run.limit != 0 {
                let (index, _) = self.blocks.locate(run.limit - 1);
                self.blocks.table[index].fresh_limit = (run.cursor - self.blocks.address(index as u32)) as u32;
            }
            *run = Run::default();
        }
        self.budget.recounted =
            self.fresh.iter().map(|&index| usize::from(self.blocks.table[index as usize].live)).sum();
        self.budget.old -= self.budget.recounted;
        let previous_marks = major.then(|| {
            self.budget.held = 0;
            let cleared = vec![Bits::default(); self.blocks.marks.len()];
            std::mem::replace(&mut self.blocks.marks, cleared)
        });
        let (blocks, worklist, held) = (&mut self.blocks, &mut self.worklist, &mut self.budget.held);
        let mut tracer = Tracer {
            blocks,
            worklist,
            previous_marks,
            verifying: false,
            weak: Vec::new(),
            held,
            shared: BTreeSet::new(),
        };
        if !major {
            tracer.worklist.append(&mut self.remembered);
            self.tenured.iter().for_each(|&cell| tracer.mark(cell));
        }
        self.remembered.clear();
        self.tenured.clear();
        for index in self.dirty.drain(..) {
            let cards = std::mem::take(&mut tracer.blocks.table[index as usize].cards);
            for card in (0..u32::BITS as usize).filter(|card| !major && cards >> card & 1 != 0) {
                let start = tracer.blocks.address(index) + card * CARD_SIZE;
                // SAFETY: the card lies in a block of the heap.
                unsafe { tracer.scan(start..start + CARD_SIZE) };
            }
        }
        tracer
    }

    /// Runs the finalizers of unmarked cells, and makes their memory available.
    pub fn finish_collection(&mut self, major: bool) {
        self.run_finalizers(if major { 0 } else { self.old_finalizers });
        let (mut swept, old_before) = (std::mem::take(&mut self.fresh), self.budget.old);
        if major {
            self.available.iter_mut().for_each(Vec::clear);
            self.budget.old = 0;
            swept = (0..self.blocks.table.len() as u32).collect();
        }
        let fresh_bytes: usize = swept.iter().rev().map(|&index| self.classify(index, major)).sum();
        swept.clear();
        self.fresh = swept;
        self.budget.old += fresh_bytes;
        if major && !self.stress {
            let have_died_old = self.budget.young_survive && old_before > fresh_bytes + fresh_bytes / 4;
            self.budget.strides = self.budget.strides.checked_sub(1).unwrap_or(if have_died_old { STRIDES } else { 0 });
        }
        self.plan(major, fresh_bytes.saturating_sub(self.budget.recounted));
        if major {
            self.release_excess();
        }
    }

    /// Sets the limits for the next collections. The young space grows while much of it survives.
    fn plan(&mut self, major: bool, survivors: usize) {
        let budget = &mut self.budget;
        if major {
            (budget.outside, budget.wasted) = (0, 0);
            budget.old_limit = (2 * (budget.old + budget.held)).max(LEAST_OLD).min(budget.limit);
        }
        budget.young_survive = !major && survivors > budget.young / 2;
        budget.collections += 1;
        budget.young_limit = if self.stress {
            // Collecting costs as much as the heap is large, so a large heap is stressed less often.
            (budget.old / 8).saturating_sub(16 << 10) + (budget.collections as usize).min(1 << 16)
        } else if !major && survivors > budget.young / 8
            || budget.collections.is_power_of_two() && budget.collections > 16
        {
            (2 * budget.young_limit).min(MOST_YOUNG).min(budget.limit / 4).min(4 * budget.old.max(LEAST_YOUNG))
        } else {
            budget.young_limit
        };
        budget.young = 0;
    }

    fn run_finalizers(&mut self, first: usize) {
        let mut kept = first;
        for position in first..self.finalizers.len() {
            let (cell, run) = (self.finalizers[position].cell, self.finalizers[position].run);
            let (index, offset) = self.blocks.locate(cell.address());
            if super::block::is_set(&self.blocks.marks[index], offset) {
                self.finalizers.swap(kept, position);
                kept += 1;
            } else {
                // SAFETY: the cell is dead, and its memory not yet reused.
                unsafe { run(cell) };
            }
        }
        self.finalizers.truncate(kept);
        self.old_finalizers = kept;
    }

    fn marked_bytes(&self, index: u32) -> usize {
        let marks = &self.blocks.marks[index as usize];
        match self.blocks.table[index as usize].usage {
            Usage::Small(_) if marks.iter().fold(0, |any, word| any | word) == 0 => 0,
            Usage::Small(class) => {
                let count: u32 = marks.iter().filter(|&&word| word != 0).map(|word| word.count_ones()).sum();
                count as usize * usize::from(CLASS_SIZES[class as usize])
            }
            Usage::Large(count) if marks[0] != 0 => count as usize * BLOCK_SIZE,
            _ => 0,
        }
    }

    /// Frees a block, or offers its holes to the allocator if they are worth it. Returns its live bytes.
    fn classify(&mut self, index: u32, major: bool) -> usize {
        let live = self.marked_bytes(index);
        if self.stress {
            self.poison(index, live);
        }
        let block = &mut self.blocks.table[index as usize];
        block.fresh_limit = 0;
        block.live = if let Usage::Small(_) = block.usage { live as u16 } else { 0 };
        match block.usage {
            Usage::Small(_) if live == 0 => self.blocks.give_back(index, 1),
            Usage::Small(class) if live <= BLOCK_SIZE * 3 / 4 => {
                if major || self.stress || self.blocks.count_holes(index, class) * LEAST_HOLE <= BLOCK_SIZE - live {
                    self.available[class as usize].push(index);
                } else {
                    self.budget.wasted += BLOCK_SIZE - live;
                }
            }
            Usage::Large(count) if live == 0 => self.blocks.give_back(index, count),
            _ => {}
        }
        live
    }

    fn poison(&mut self, index: u32, live: usize) {
        let start = self.blocks.address(index);
        let mut run = match self.blocks.table[index as usize].usage {
            Usage::Large(count) if live == 0 => Some((start, start + count as usize * BLOCK_SIZE)),
            _ => self.blocks.free_run(index as usize, 0),
        };
        while let Some((start, limit)) = run {
            // SAFETY: the run holds dead cells only.
            unsafe { (start as *mut u8).write_bytes(POISON, limit - start) };
            run = self.blocks.free_run_after(limit);
        }
    }

    fn release_excess(&mut self) {
        let kept = (2 * self.budget.old + KEPT_FREE).min(self.budget.limit.saturating_sub(self.budget.held));
        let mut excess = (self.blocks.table.len() * BLOCK_SIZE).saturating_sub(kept);
        let mut end = self.blocks.table.len();
        while excess > 0 && end > 0 {
            let free = self.blocks.table[..end].iter().rev().take_while(|block| block.usage == Usage::Free).count();
            let count = free.min(excess.div_ceil(BLOCK_SIZE));
            if count > 0 {
                self.blocks.region.release(self.blocks.address((end - count) as u32), count * BLOCK_SIZE);
            }
            excess = excess.saturating_sub(count * BLOCK_SIZE);
            end -= free.max(1);
        }
    }

    /// After a collection: a tracer that holds every marked cell, and panics if one refers to an unmarked cell.
    pub fn start_verification(&mut self) -> Tracer<'_> {
        for (index, marks) in self.blocks.marks.iter().enumerate() {
            for (position, &word) in marks.iter().enumerate() {
                let mut rest = word;
                while rest != 0 {
                    let offset = (position * 64 + rest.trailing_zeros() as usize) * GRANULE;
                    self.worklist.push(RawCell::at(self.blocks.address(index as u32) + offset));
                    rest &= rest - 1;
                }
            }
        }
        let (blocks, worklist, held) = (&mut self.blocks, &mut self.worklist, &mut self.budget.held);
        Tracer {
            blocks,
            worklist,
            previous_marks: None,
            verifying: true,
            weak: Vec::new(),
            held,
            shared: BTreeSet::new(),
        }
    }
}
