//! The header of every cell, and pointers to cells.

use std::cell::Cell;
use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::ops::Deref;

use super::{GRANULE, MAX_HEAP_SIZE};

/// The first word of a cell. All but the last byte is the client's.
///
/// ```text
///  0           4      5     6       7
/// | word: u32 | kind | aux | flags | guarded |
/// ```
#[repr(C, align(8))]
pub struct Header {
    pub word: Cell<u32>,
    pub kind: u8,
    pub aux: Cell<u8>,
    pub flags: Cell<u8>,
    /// Set on an old cell that is not in the remembered set.
    guarded: Cell<bool>,
}

impl Header {
    #[inline(always)]
    pub const fn new(kind: u8, word: u32, aux: u8, flags: u8) -> Header {
        Header { word: Cell::new(word), kind, aux: Cell::new(aux), flags: Cell::new(flags), guarded: Cell::new(false) }
    }

    /// The header as generated code stores it.
    pub fn to_bits(&self) -> u64 {
        u64::from(self.word.get())
            | u64::from(u32::from_le_bytes([self.kind, self.aux.get(), self.flags.get(), 0])) << 32
    }

    #[inline(always)]
    pub fn has(&self, flag: u8) -> bool {
        self.flags.get() & flag != 0
    }

    #[inline(always)]
    pub fn add(&self, flag: u8) {
        self.flags.set(self.flags.get() | flag);
    }

    /// Whether storing a young cell into this one must be reported to the heap.
    #[inline(always)]
    pub fn is_guarded(&self) -> bool {
        self.guarded.get()
    }

    #[inline(always)]
    pub(super) fn set_guarded(&self, guarded: bool) {
        self.guarded.set(guarded);
    }
}

/// A pointer to a cell of any type.
pub type RawCell = Gc<Header>;

/// A pointer to a cell. On the native stack or in a register it keeps the cell alive; anywhere else it must be
/// traced, or be dropped before the next safepoint.
#[repr(transparent)]
pub struct Gc<T>(NonZeroUsize, PhantomData<*const T>);

impl RawCell {
    #[inline(always)]
    pub(super) fn at(address: usize) -> RawCell {
        // SAFETY: the heap passes only addresses of its own cells.
        unsafe { Gc::from_address(address) }
    }
}

impl<T> Gc<T> {
    /// # Safety
    /// The address must be that of a live cell that holds a `T`.
    #[inline(always)]
    pub unsafe fn from_address(address: usize) -> Gc<T> {
        // SAFETY: no cell lies at address zero.
        Gc(unsafe { NonZeroUsize::new_unchecked(address) }, PhantomData)
    }

    /// # Safety
    /// The cell must hold a `U`.
    #[inline(always)]
    pub unsafe fn cast<U>(self) -> Gc<U> {
        Gc(self.0, PhantomData)
    }

    #[inline(always)]
    pub fn raw(self) -> RawCell {
        Gc(self.0, PhantomData)
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.get()
    }

    #[inline(always)]
    pub fn as_ptr<U>(self) -> *mut U {
        self.0.get() as *mut U
    }

    /// The contents, for as long as the caller keeps the cell or this reference where the collector sees it.
    #[inline(always)]
    pub fn get<'a>(self) -> &'a T {
        // SAFETY: cells never move, and an interior pointer on the stack keeps its cell alive.
        unsafe { &*self.as_ptr() }
    }

    #[inline(always)]
    pub fn header<'a>(self) -> &'a Header {
        self.raw().get()
    }

    /// A 32-bit name for the cell, unique in its heap and never small.
    #[inline(always)]
    pub fn id(self) -> u32 {
        (self.address() % MAX_HEAP_SIZE / GRANULE) as u32
    }

    /// The cell of the same heap that has this [`id`](Gc::id).
    ///
    /// # Safety
    /// That cell must be alive and hold a `U`.
    #[inline(always)]
    pub unsafe fn sibling<U>(self, id: u32) -> Gc<U> {
        // SAFETY: a heap's region is aligned to its greatest size.
        unsafe { Gc::from_address((self.address() & !(MAX_HEAP_SIZE - 1)) + id as usize * GRANULE) }
    }
}

impl<T> Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.get()
    }
}

impl<T> Clone for Gc<T> {
    fn clone(&self) -> Gc<T> {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    #[inline(always)]
    fn eq(&self, other: &Gc<T>) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Gc<T> {}

impl<T> std::hash::Hash for Gc<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_usize(self.address());
    }
}
