//! The garbage-collected heap: non-moving and generational, with sticky mark bits.
//!
//! Cells of one size share a block and are allocated by bumping a cursor through the block's unmarked runs, so
//! there is no sweep. A collection leaves its marks in place, which makes the survivors old; a minor collection
//! marks from the roots and from the old cells that the write barrier remembered.
//!
//! Allocation never collects. It trips a wire that the client tests at its safepoints.

mod block;
mod cell;
mod collect;
mod region;
mod tracer;

use std::sync::atomic::{AtomicUsize, Ordering};

use block::{BLOCK_SIZE, Blocks, CLASS_COUNT, CLASS_SIZES, LARGEST_CLASS, LARGEST_EXACT, Usage, class_of};
pub use cell::{Gc, Header, RawCell};
pub use region::MAX_HEAP_SIZE;
pub use tracer::{Trace, Tracer, read_word};

/// Every cell's size and address is a multiple of this.
pub const GRANULE: usize = 16;

/// The free run that a size class is allocating from. Generated code bumps these too.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Run {
    cursor: usize,
    limit: usize,
}

struct Finalizer {
    cell: RawCell,
    run: unsafe fn(RawCell),
}

#[repr(C)]
pub struct Heap {
    /// Zeroed when the heap wants a collection. Otherwise the value is the client's.
    pub tripwire: AtomicUsize,
    runs: [Run; CLASS_COUNT],
    blocks: Blocks,
    /// For each class, the old blocks that have room.
    available: [Vec<u32>; CLASS_COUNT],
    /// The blocks allocated from since the last collection.
    fresh: Vec<u32>,
    remembered: Vec<RawCell>,
    /// The blocks that have dirty cards.
    dirty: Vec<u32>,
    tenured: Vec<RawCell>,
    worklist: Vec<RawCell>,
    finalizers: Vec<Finalizer>,
    /// How many of the finalizers belong to old cells.
    old_finalizers: usize,
    budget: collect::Budget,
    /// Collects as often as is bearable, and poisons dead cells.
    stress: bool,
}

impl Heap {
    /// Fails if the system refuses the address space.
    pub fn new(limit: usize, stress: bool) -> std::io::Result<Heap> {
        Ok(Heap {
            tripwire: AtomicUsize::new(0),
            runs: [Run::default(); CLASS_COUNT],
            blocks: Blocks::new()?,
            available: [const { Vec::new() }; CLASS_COUNT],
            fresh: Vec::new(),
            remembered: Vec::new(),
            dirty: Vec::new(),
            tenured: Vec::new(),
            worklist: Vec::new(),
            finalizers: Vec::new(),
            old_finalizers: 0,
            budget: collect::Budget::new(limit.min(MAX_HEAP_SIZE), stress),
            stress,
        })
    }

    /// Where, in the heap's own structure, the cursor and limit for small cells of `size` bytes lie.
    pub const fn run_offset(size: usize) -> usize {
        std::mem::offset_of!(Heap, runs) + class_of(size) * size_of::<Run>()
    }

    /// The size that a request for `size` bytes really gets.
    pub fn rounded_size(size: usize) -> usize {
        match size {
            ..=LARGEST_EXACT => size.next_multiple_of(GRANULE),
            _ if size <= LARGEST_CLASS => CLASS_SIZES[class_of(size)].into(),
            _ => size.next_multiple_of(BLOCK_SIZE),
        }
    }

    /// Uninitialized memory, which must hold a valid cell by the next safepoint.
    #[inline(always)]
    pub fn allocate(&mut self, size: usize) -> RawCell {
        let class = size.wrapping_sub(1) / GRANULE;
        if class < LARGEST_EXACT / GRANULE {
            self.bump(class, (class + 1) * GRANULE)
        } else {
            self.allocate_bigger(size)
        }
    }

    #[inline(never)]
    fn allocate_bigger(&mut self, size: usize) -> RawCell {
        if size > LARGEST_CLASS {
            return self.allocate_large(size).unwrap_or_else(|| out_of_memory(size)).0;
        }
        self.bump(class_of(size), CLASS_SIZES[class_of(size)].into())
    }

    #[inline(always)]
    fn bump(&mut self, class: usize, size: usize) -> RawCell {
        let run = &mut self.runs[class];
        let (start, end) = (run.cursor, run.cursor + size);
        if end > run.limit {
            return self.refill(class);
        }
        run.cursor = end;
        RawCell::at(start)
    }

    /// Zeroed memory of a size that a script chose. Fails if it could never fit under the limit.
    pub fn try_allocate_zeroed(&mut self, size: usize) -> Option<RawCell> {
        let (cell, is_zeroed) = match size {
            0..=LARGEST_CLASS => (self.allocate(size), false),
            _ if size > self.budget.limit => return None,
            _ => self.allocate_large(size)?,
        };
        if !is_zeroed {
            // SAFETY: the cell was just allocated with this size.
            unsafe { cell.as_ptr::<u8>().write_bytes(0, size) };
        }
        Some(cell)
    }

    /// Moves a value that starts with a [`Header`] into the heap, with `extra` uninitialized bytes after it.
    #[inline(always)]
    pub fn place<T>(&mut self, value: T, extra: usize) -> Gc<T> {
        let cell = self.allocate(size_of::<T>() + extra);
        // SAFETY: the cell is large enough for a `T`, and is finalized only as one.
        unsafe {
            cell.as_ptr::<T>().write(value);
            if std::mem::needs_drop::<T>() {
                self.finalize_with(cell, |cell| cell.as_ptr::<T>().drop_in_place());
            }
            cell.cast()
        }
    }

    /// Has `run` called when the cell dies. It must not look at other cells.
    pub fn finalize_with(&mut self, cell: RawCell, run: unsafe fn(RawCell)) {
        self.finalizers.push(Finalizer { cell, run });
    }

    /// Lets a cell survive until the next major collection, so that references to it need no barrier.
    pub fn tenure(&mut self, cell: RawCell) {
        self.tenured.push(cell);
    }

    /// Counts memory that a cell owns outside the heap, so that it too hastens a collection. The cell must
    /// also report it to [`Tracer::weigh`].
    pub fn charge(&mut self, bytes: usize) {
        self.budget.outside += bytes;
        self.spend(bytes);
    }

    fn spend(&mut self, bytes: usize) {
        if self.budget.spend(bytes) {
            self.tripwire.store(0, Ordering::Relaxed);
        }
    }

    #[cold]
    #[inline(never)]
    fn refill(&mut self, class: usize) -> RawCell {
        let size = usize::from(CLASS_SIZES[class]);
        let exhausted = self.runs[class].limit;
        let mut found = if exhausted == 0 { None } else { self.blocks.free_run_after(exhausted) };
        let (start, mut limit) = loop {
            if let Some(run) = found {
                break run;
            }
            let index = self.available[class].pop().or_else(|| Some(self.blocks.take(1, Usage::Small(class as u8))?.0));
            let index = index.unwrap_or_else(|| out_of_memory(size));
            self.fresh.push(index);
            found = self.blocks.start_allocating(index);
        };
        if self.stress {
            limit = limit.min(start + 4 * size);
        }
        self.runs[class] = Run { cursor: start + size, limit };
        self.spend(limit - start);
        RawCell::at(start)
    }

    /// Also tells whether the memory is known to be zero.
    #[inline(never)]
    fn allocate_large(&mut self, size: usize) -> Option<(RawCell, bool)> {
        let count = u32::try_from(size.div_ceil(BLOCK_SIZE)).ok()?;
        let (index, is_zeroed) = self.blocks.take(count, Usage::Large(count))?;
        self.fresh.push(index);
        self.spend(count as usize * BLOCK_SIZE);
        Some((RawCell::at(self.blocks.address(index)), is_zeroed))
    }

    /// The write barrier for a change to any part of `owner`.
    #[inline(always)]
    pub fn touch(&mut self, owner: RawCell) {
        if owner.header().is_guarded() {
            self.remember(owner, 0);
        }
    }

    /// The barrier's slow path: the old `owner` now refers to a young cell, from the word at `slot` if that is not
    /// zero. A slot in a large cell only dirties its card.
    #[inline(never)]
    pub fn remember(&mut self, owner: RawCell, slot: usize) {
        match self.blocks.dirty_card(slot) {
            Some((index, true)) => self.dirty.push(index),
            Some((_, false)) => {}
            None => {
                owner.header().set_guarded(false);
                self.remembered.push(owner);
            }
        }
    }

    /// The cell that contains an address.
    #[inline]
    pub fn cell_containing(&self, address: usize) -> Option<RawCell> {
        self.blocks.cell_containing(address).map(RawCell::at)
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        for finalizer in self.finalizers.drain(..) {
            // SAFETY: the cell is still mapped, and nothing uses it again.
            unsafe { (finalizer.run)(finalizer.cell) };
        }
    }
}

fn out_of_memory(size: usize) -> ! {
    std::alloc::handle_alloc_error(std::alloc::Layout::array::<u8>(size).unwrap_or(std::alloc::Layout::new::<u8>()))
}
