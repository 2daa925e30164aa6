//! The storage behind an object's properties and elements.
//!
//! ```text
//! | header | ... | len: u32 | capacity: u32 | values ...
//!                                           ^ the object points here
//! ```
//!
//! The gap is empty at first. `shift` widens it, by moving the bounds forward over the first value.

use std::cell::Cell;

use super::{CellKind, Value};
use crate::heap::{Header, Heap, RawCell, Trace, Tracer};

#[repr(C, align(8))]
struct Bounds {
    len: u32,
    capacity: u32,
}

/// The storage of everything that has none. Its capacity is zero, so it is never written.
static EMPTY: Bounds = Bounds { len: 0, capacity: 0 };

#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Storage(*mut Value);

impl Storage {
    pub const LEN_OFFSET: i32 = -8;
    pub const CAPACITY_OFFSET: i32 = -4;
    /// The room that an empty array gets when one element is added.
    pub const FIRST_CAPACITY: usize = 4;
    /// From the start of a new cell to its values.
    pub const PREFIX: usize = size_of::<Header>() + size_of::<Bounds>();

    #[inline(always)]
    pub fn empty() -> Storage {
        Storage((&raw const EMPTY).wrapping_add(1) as *mut Value)
    }

    /// The size of the cell that holds `capacity` values, and how many it really has room for.
    #[inline(always)]
    pub fn size_for(capacity: usize) -> (usize, u32) {
        let size = Heap::rounded_size(Storage::PREFIX + capacity * size_of::<Value>());
        (size, ((size - Storage::PREFIX) / size_of::<Value>()) as u32)
    }

    /// New storage of length zero.
    #[inline]
    pub fn new(heap: &mut Heap, capacity: usize) -> Storage {
        let (size, capacity) = Storage::size_for(capacity);
        let cell = heap.allocate(size);
        // SAFETY: the cell has room for the header, the bounds and the values.
        unsafe {
            // The word holds the capacity that `shift` will not change.
            cell.as_ptr::<Header>().write(Header::new(CellKind::Values as u8, capacity, 0, 0));
            cell.as_ptr::<Bounds>().add(1).write(Bounds { len: 0, capacity });
            Storage(cell.as_ptr::<u8>().add(Storage::PREFIX).cast())
        }
    }

    /// New storage that starts with `values`.
    #[inline]
    pub fn copied(heap: &mut Heap, values: &[Value], capacity: usize) -> Storage {
        let storage = Storage::new(heap, capacity.max(values.len()));
        storage.extend(values);
        storage
    }

    #[inline(always)]
    fn bounds(self) -> *mut Bounds {
        self.0.cast::<Bounds>().wrapping_sub(1)
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        // SAFETY: the bounds always lie just before the values.
        unsafe { (*self.bounds()).len as usize }
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn capacity(self) -> usize {
        // SAFETY: as in `len`.
        unsafe { (*self.bounds()).capacity as usize }
    }

    #[inline(always)]
    pub fn cells<'a>(self) -> &'a [Cell<Value>] {
        // SAFETY: the first `len` values are initialized.
        unsafe { std::slice::from_raw_parts(self.0.cast(), self.len()) }
    }

    /// The values, which must not be changed while the slice is in use.
    #[inline(always)]
    pub(super) fn values<'a>(self) -> &'a [Value] {
        // SAFETY: as in `cells`.
        unsafe { std::slice::from_raw_parts(self.0, self.len()) }
    }

    #[inline(always)]
    pub(super) fn values_mut<'a>(self) -> &'a mut [Value] {
        // SAFETY: as in `cells`; callers hold the VM's unique borrow meanwhile.
        unsafe { std::slice::from_raw_parts_mut(self.0, self.len()) }
    }

    /// Makes room for `count` more values within the capacity, and gives the address of the first.
    #[inline(always)]
    fn grow(self, count: usize) -> *mut Value {
        let len = self.len();
        assert!(count <= self.capacity() - len);
        if count > 0 {
            // SAFETY: storage with spare capacity is not the shared empty one.
            unsafe { (*self.bounds()).len = (len + count) as u32 };
        }
        self.0.wrapping_add(len)
    }

    #[inline(always)]
    pub fn extend(self, values: &[Value]) {
        // SAFETY: `grow` checked the room, which lies beyond any initialized values.
        unsafe { self.grow(values.len()).copy_from_nonoverlapping(values.as_ptr(), values.len()) };
    }

    #[inline(always)]
    pub fn extend_with(self, value: Value, count: usize) {
        let start = self.grow(count);
        // SAFETY: `grow` checked the room.
        (0..count).for_each(|index| unsafe { start.add(index).write(value) });
    }

    #[inline(always)]
    pub fn truncate(self, len: usize) {
        if len < self.len() {
            // SAFETY: storage with values is not the shared empty one.
            unsafe { (*self.bounds()).len = len as u32 };
        }
    }

    /// Drops the first `count` values in constant time. This handle is no longer valid.
    #[must_use]
    pub fn shifted(self, count: usize) -> Storage {
        let (len, capacity) = (self.len() - count, self.capacity() - count);
        let shifted = Storage(self.0.wrapping_add(count));
        if count > 0 {
            // SAFETY: the new bounds overwrite a dropped value.
            unsafe { shifted.bounds().write(Bounds { len: len as u32, capacity: capacity as u32 }) };
        }
        shifted
    }

    /// Undoes [`Storage::shifted`], with holes for the new values, if the gap is wide enough.
    pub fn unshifted(self, heap: &Heap, count: usize) -> Option<Storage> {
        let start = heap.cell_containing(self.bounds() as usize)?.address() + Storage::PREFIX;
        if (self.address() - start) / size_of::<Value>() < count {
            return None;
        }
        let bounds = Bounds { len: (self.len() + count) as u32, capacity: (self.capacity() + count) as u32 };
        let unshifted = Storage(self.0.wrapping_sub(count));
        // SAFETY: the gap has room for the new values and the bounds.
        unsafe {
            (0..count).for_each(|index| unshifted.0.add(index).write(Value::HOLE));
            unshifted.bounds().write(bounds);
        }
        Some(unshifted)
    }

    #[inline(always)]
    pub(super) fn trace(self, tracer: &mut Tracer, has_cells: bool) {
        if self != Storage::empty() {
            tracer.mark_storage(self.bounds() as usize);
            if has_cells {
                self.values().trace(tracer);
            }
        }
    }
}

/// Storage that only a stack or register points to may have outlived its owner, and its bounds cannot be found.
pub(super) fn scan_without_owner(cell: RawCell, tracer: &mut Tracer) {
    let start = cell.address() + Storage::PREFIX;
    // SAFETY: the header's word is the capacity of the whole cell.
    unsafe { tracer.scan(start..start + cell.word.get() as usize * size_of::<Value>()) };
}
