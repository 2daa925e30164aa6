//! Marking. The client drains the tracer, and reports what each cell refers to.

use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::rc::Rc;

use super::block::{Bits, Blocks, is_set};
use super::{GRANULE, Gc, RawCell};

pub struct Tracer<'a> {
    pub(super) blocks: &'a mut Blocks,
    pub(super) worklist: &'a mut Vec<RawCell>,
    /// In a major collection, the marks of the one before, which tell old cells from free memory.
    pub(super) previous_marks: Option<Vec<Bits>>,
    /// Set while checking the heap after a collection, when meeting an unmarked cell is a fault.
    pub(super) verifying: bool,
    /// The cells that asked to be visited again once everything strongly reachable is marked.
    pub weak: Vec<RawCell>,
    /// The bytes that the cells marked so far own outside the heap.
    pub(super) held: &'a mut usize,
    /// The address and size of each part of those that has several owners.
    pub(super) shared: BTreeSet<(usize, usize)>,
}

impl Tracer<'_> {
    /// Weak references may be treated as strong in a minor collection.
    pub fn is_major(&self) -> bool {
        self.previous_marks.is_some()
    }

    /// Counts memory that the cell being visited owns outside the heap against the heap's limit.
    #[inline]
    pub fn weigh(&mut self, bytes: usize) {
        if self.is_major() {
            *self.held += bytes;
        }
    }

    /// As [`Tracer::weigh`], but once for all the owners.
    pub fn weigh_shared<T>(&mut self, shared: &Rc<T>, bytes: usize) {
        if self.is_major() && self.shared.insert((Rc::as_ptr(shared).addr(), bytes)) {
            *self.held += bytes;
        }
    }

    #[inline(always)]
    pub fn mark(&mut self, cell: RawCell) {
        if self.set_mark(cell) {
            self.worklist.push(cell);
        }
    }

    /// Marks the cell that contains an address, without visiting it: storage, whose owner traces the contents.
    #[inline]
    pub fn mark_storage(&mut self, address: usize) {
        if let Some(cell) = self.blocks.cell_containing(address) {
            self.set_mark(RawCell::at(cell));
        }
    }

    /// Marks the cell that the word points into, if there is one.
    #[inline]
    pub fn mark_if_pointer(&mut self, word: usize) {
        let Some(cell) = self.blocks.cell_containing(word) else { return };
        let (index, offset) = self.blocks.locate(cell);
        let is_young = offset < self.blocks.table[index].fresh_limit as usize;
        if is_young || self.previous_marks.as_ref().is_some_and(|marks| is_set(&marks[index], offset)) {
            self.mark(RawCell::at(cell));
        }
    }

    /// Scans memory conservatively.
    ///
    /// # Safety
    /// The aligned range must be readable. It need not be initialized.
    pub unsafe fn scan(&mut self, range: std::ops::Range<usize>) {
        for address in range.step_by(size_of::<usize>()) {
            // SAFETY: as the caller promised.
            self.mark_if_pointer(unsafe { read_word(address) });
        }
    }

    #[inline]
    pub fn is_marked(&self, cell: RawCell) -> bool {
        let (index, offset) = self.blocks.locate(cell.address());
        is_set(&self.blocks.marks[index], offset)
    }

    /// Visits the marked cells that have not been visited yet, and tells whether there were any.
    ///
    /// A cell waits in a short queue while its memory is fetched, for marking is bound by cache misses.
    #[inline(always)]
    pub fn drain(&mut self, mut visit: impl FnMut(RawCell, &mut Self)) -> bool {
        const AHEAD: usize = 16;
        let Some(&first) = self.worklist.first() else { return false };
        let (mut queue, mut queued, mut visited) = ([first; AHEAD], 0, 0);
        loop {
            while queued - visited < AHEAD
                && let Some(cell) = self.worklist.pop()
            {
                // SAFETY: a prefetch has no effect but on speed, and every x86-64 processor has it.
                unsafe { _mm_prefetch::<_MM_HINT_T0>(cell.address() as *const i8) };
                queue[queued % AHEAD] = cell;
                queued += 1;
            }
            if visited == queued {
                return true;
            }
            let cell = queue[visited % AHEAD];
            visited += 1;
            cell.header().set_guarded(true);
            visit(cell, self);
        }
    }

    /// Returns whether the cell was unmarked.
    #[inline(always)]
    fn set_mark(&mut self, cell: RawCell) -> bool {
        let (index, offset) = self.blocks.locate(cell.address());
        let (word, bit) = (&mut self.blocks.marks[index][offset / GRANULE / 64], 1 << (offset / GRANULE % 64));
        if *word & bit != 0 {
            return false;
        }
        assert!(!self.verifying, "heap verifier: a live cell refers to the dead cell at {:#x}", cell.address());
        *word |= bit;
        true
    }
}

/// Reads through assembly, which may see what Rust, or a sanitizer, considers uninitialized or out of bounds.
///
/// # Safety
/// The address must be readable.
#[inline(always)]
pub unsafe fn read_word(address: usize) -> usize {
    let word;
    // SAFETY: as the caller promised.
    unsafe {
        std::arch::asm!("mov {}, [{}]", out(reg) word, in(reg) address, options(nostack, readonly, preserves_flags))
    };
    word
}

/// Reports the cells that a value refers to. Declare a struct inside `traced!` to derive this.
pub trait Trace {
    fn trace(&self, tracer: &mut Tracer);
}

/// Declares structs, and traces all their fields.
#[macro_export]
#[doc(hidden)]
macro_rules! traced {
    ($($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
    })*) => {$(
        $(#[$meta])* $vis struct $name { $($(#[$field_meta])* $field_vis $field: $type),* }

        impl $crate::heap::Trace for $name {
            #[inline]
            fn trace(&self, _tracer: &mut $crate::heap::Tracer) {
                $($crate::heap::Trace::trace(&self.$field, _tracer);)*
            }
        }
    )*};
}

/// Declares that types refer to no cells.
#[macro_export]
#[doc(hidden)]
macro_rules! untraced {
    ($($type:ty),*) => {$(
        impl $crate::heap::Trace for $type {
            #[inline(always)]
            fn trace(&self, _: &mut $crate::heap::Tracer) {}
        }
    )*};
}

untraced!((), bool, u8, u16, u32, u64, usize, i32, i64, f64, String, &'static str, super::Header, crate::unicode::Text);

impl<T> Trace for Gc<T> {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.raw());
    }
}

macro_rules! trace_containers {
    ($([$($parameters:tt)*] $type:ty => |$this:ident| $items:expr;)*) => {$(
        impl<$($parameters)*> Trace for $type {
            #[inline]
            fn trace(&self, tracer: &mut Tracer) {
                let $this = self;
                $items.into_iter().for_each(|item| item.trace(tracer));
            }
        }
    )*};
}

trace_containers! {
    [T: Trace] Option<T> => |option| option;
    [T: Trace] [T] => |slice| slice;
    [T: Trace, const N: usize] [T; N] => |array| array;
    [T: Trace] Vec<T> => |vec| vec;
    [T: Trace] VecDeque<T> => |queue| queue;
    [T: Trace + ?Sized] Box<T> => |boxed| [&**boxed];
    [T: Trace + ?Sized] Rc<T> => |shared| [&**shared];
    [T: Trace + Copy] Cell<T> => |cell| [cell.get()];
    [T: Trace] OnceCell<T> => |cell| cell.get();
    [T: Trace] RefCell<T> => |cell| [cell.borrow()];
    [A: Trace, B: Trace] (A, B) => |pair| [&pair.0 as &dyn Trace, &pair.1];
    [K: Trace, V: Trace, S] HashMap<K, V, S> => |map| map.iter().flat_map(|(key, value)| [key as &dyn Trace, value]);
}
