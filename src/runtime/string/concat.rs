//! Concatenation: ropes, and buffers that grow in place.
//!
//! A buffer may have room to spare, and a string that ends where the buffer's contents end is appended to in place.
//! A rope that grows by small pieces is flattened into such a buffer, so `s += x` takes amortized constant time
//! whether or not the loop reads `s`, and leaves no long chain for the collector. Likewise, a buffer may have room before
//! its contents, for `s = x + s`.

use std::cell::Cell;

use super::{COPY_LIMIT, JsString, MAX_STRING_LENGTH, SHORT_COPY, StringCell, copy_short, copy_units};
use crate::heap::{Gc, Header, Heap};
use crate::runtime::{CellKind, JsResult, Vm};

/// A piece up to this length counts as a small edit of a string that is longer by far.
const EDIT_LENGTH: usize = 256;

#[repr(C)]
struct Buffer {
    /// Its word is the number of bytes that are free before the contents.
    header: Header,
    /// In bytes, with those.
    used: Cell<u32>,
    capacity: Cell<u32>,
}

impl JsString {
    /// Takes back a little of what has just been appended to a long string, without copying that.
    #[inline(never)]
    pub(super) fn trimmed_rope(self, vm: &mut Vm, len: usize) -> Option<JsString> {
        let edits = std::iter::successors(self.halves(), |(left, _)| left.halves()).take(8);
        let mut edits = edits.take_while(|(left, right)| left.len() > 4 * EDIT_LENGTH && right.len() <= EDIT_LENGTH);
        let (left, right) = edits.find(|(left, _)| left.len() <= len)?;
        let kept = right.substring(vm, 0..len - left.len());
        left.concat(vm, kept).ok()
    }

    #[inline]
    pub fn concat(self, vm: &mut Vm, right: JsString) -> JsResult<JsString> {
        self.concat_quickly(&mut vm.heap, right).map_or_else(|| self.concat_slowly(vm, right), Ok)
    }

    /// The two usual cases in Latin-1: a short result, and a short piece for a buffer that has room.
    #[inline(always)]
    fn concat_quickly(self, heap: &mut Heap, right: JsString) -> Option<JsString> {
        let len = self.len() + right.len();
        let is_plain = |string: JsString| !string.is(JsString::ROPE | JsString::WIDE) && !string.is_empty();
        (is_plain(self) && is_plain(right) && right.len() <= SHORT_COPY).then_some(())?;
        if len <= size_of::<u128>() {
            let (left, right) = (self.short_text(), right.short_text());
            let text = left & !(u128::MAX << (8 * self.len())) | right << (8 * self.len());
            let mut block = [0; COPY_LIMIT];
            block[..size_of::<u128>()].copy_from_slice(&text.to_le_bytes());
            return Some(JsString::from_block(heap, &block, len));
        }
        let (result, end) = if len <= COPY_LIMIT {
            let result = JsString::inline(heap, 0, len);
            // SAFETY: the result has room for both.
            unsafe { copy_short(self.0.data.get(), result.0.data.get(), self.len()) };
            (result, result.0.data.get() + self.len())
        } else {
            let buffer = self.tip_of(0).filter(|_| len <= MAX_STRING_LENGTH)?;
            let used = Some(buffer.used.get() + right.0.len).filter(|&used| used <= buffer.capacity.get())?;
            buffer.used.set(used);
            (JsString::linked(heap, 0, len, self.0.data.get(), buffer.address()), self.0.data.get() + self.len())
        };
        // SAFETY: the room for `right` has just been allocated or claimed.
        unsafe { copy_short(right.0.data.get(), end, right.len()) };
        Some(result)
    }

    /// Up to sixteen Latin-1 code units, followed by garbage. Whole words are read as they were written, so that a
    /// chain of concatenations never waits for a store to reach the cache.
    #[inline(always)]
    fn short_text(self) -> u128 {
        let data = self.0.data.get() as *const u64;
        // SAFETY: a string this short is inline, and has room for one word, or for three if it is longer than one.
        let (low, high) = unsafe { (data.read(), data.add(usize::from(self.len() > 8)).read()) };
        u128::from(low) | u128::from(high) << 64
    }

    #[inline(never)]
    fn concat_slowly(self, vm: &mut Vm, right: JsString) -> JsResult<JsString> {
        if self.is_empty() || right.is_empty() {
            return Ok(if self.is_empty() { right } else { self });
        }
        let (len, width) = (self.len() + right.len(), self.width() | right.width());
        vm.check_rope(len, width != 0)?;
        let heap = &mut vm.heap;
        if len << width <= COPY_LIMIT {
            let result = JsString::inline(heap, width, len);
            // SAFETY: the result has room for both, and strings this short are never ropes.
            unsafe {
                self.copy_flat_to(result.0.data.get(), width);
                right.copy_flat_to(result.0.data.get() + (self.len() << width), width);
            }
            return Ok(result);
        }
        let pieces = if self.is_rope() { self.0.hash.get() + 1 } else { 1 };
        if pieces > 8 && pieces as usize * 4 * size_of::<StringCell>() > self.len() {
            self.flatten(heap, true);
        }
        if let Some((data, buffer)) = self.claim_tip(heap, width, right.len()) {
            // SAFETY: the room after this string was just claimed.
            unsafe { right.copy_to(data + (self.len() << width), width) };
            return Ok(JsString::linked(heap, width, len, data, buffer));
        }
        if let Some(data) = (self.len() <= EDIT_LENGTH).then(|| right.claim_front(width, self.len())).flatten() {
            // SAFETY: the room before the right half was just claimed.
            unsafe { self.copy_to(data, width) };
            return Ok(JsString::linked(heap, width, len, data, right.0.link.get()));
        }
        let rope = JsString::linked(heap, width | JsString::ROPE, len, self.0.address(), right.0.address());
        rope.0.hash.set(if self.is_rope() { pieces } else { 1 });
        Ok(rope)
    }

    /// The buffer that holds this string, if it is flat and of this width.
    #[inline]
    fn buffer(self, width: u8) -> Option<Gc<Buffer>> {
        // SAFETY: a string that is neither inline nor a rope links to a cell, and `Bytes` there are a buffer.
        let buffer =
            (self.0.header.aux.get() == width).then(|| unsafe { Gc::<Buffer>::from_address(self.0.link.get()) });
        buffer.filter(|buffer| buffer.header().kind == CellKind::Bytes as u8)
    }

    /// The growable buffer whose contents end where this flat string does.
    #[inline]
    fn tip_of(self, width: u8) -> Option<Gc<Buffer>> {
        let end = self.0.data.get() + (self.len() << width);
        self.buffer(width).filter(|buffer| {
            buffer.capacity.get() != 0 && end == buffer.address() + size_of::<Buffer>() + buffer.used.get() as usize
        })
    }

    /// Reserves `more` code units before this string, if its buffer has them free there, and gives their address.
    fn claim_front(self, width: u8, more: usize) -> Option<usize> {
        let (buffer, bytes) = (self.buffer(width)?, more << width);
        let free = buffer.header.word.get() as usize;
        (bytes <= free && self.0.data.get() == buffer.address() + size_of::<Buffer>() + free).then(|| {
            buffer.header.word.set((free - bytes) as u32);
            self.0.data.get() - bytes
        })
    }

    /// Reserves `more` code units after this string, if it is the tip of a buffer, which moves when it is full.
    /// Gives the address of the string's code units, and the buffer.
    #[inline]
    fn claim_tip(self, heap: &mut Heap, width: u8, more: usize) -> Option<(usize, usize)> {
        let buffer = self.tip_of(width).filter(|_| more <= self.len() + 256)?;
        let used = buffer.used.get() + ((more as u32) << width);
        if used <= buffer.capacity.get() {
            buffer.used.set(used);
            return Some((self.0.data.get(), buffer.address()));
        }
        // Closing the old buffer keeps a string that is extended in many ways from being copied for each.
        buffer.capacity.set(0);
        let (data, buffer) = new_buffer(heap, 0, (self.len() + more) << width, true);
        // SAFETY: the new buffer is larger than this string.
        unsafe { self.copy_flat_to(data, width) };
        Some((data, buffer))
    }

    #[inline(never)]
    pub(super) fn flatten(self, heap: &mut Heap, growable: bool) {
        let width = self.width();
        // A rope that extends an earlier flattened one is being built and read in turns.
        let growable = growable || self.halves().is_some_and(|(left, _)| left.tip_or_closed());
        let is_prepended =
            |(left, right): (JsString, JsString)| left.len() <= EDIT_LENGTH && right.len() > 4 * EDIT_LENGTH;
        let front = if self.halves().is_some_and(is_prepended) { self.len() / 8 } else { 0 };
        let (data, buffer) = new_buffer(heap, front << width, self.len() << width, growable);
        // SAFETY: the buffer is as large as the string.
        unsafe { self.copy_to(data, width) };
        self.0.header.aux.set(width);
        self.0.hash.set(0);
        self.0.data.set(data);
        self.0.link.set(buffer);
        heap.touch(self.0.raw());
    }

    /// Whether the leftmost piece shares another cell's code units.
    fn tip_or_closed(self) -> bool {
        let leftmost = std::iter::successors(Some(self), |string| Some(string.halves()?.0)).last();
        leftmost.is_some_and(|string| !string.is(JsString::INLINE))
    }

    #[inline(always)]
    fn halves(self) -> Option<(JsString, JsString)> {
        // SAFETY: a rope's fields are its halves.
        let half = |address: &Cell<usize>| JsString(unsafe { Gc::from_address(address.get()) });
        self.is_rope().then(|| (half(&self.0.data), half(&self.0.link)))
    }

    /// # Safety
    /// `target` must have room for the string at this width, which must be no less than its own.
    #[inline]
    unsafe fn copy_to(mut self, mut target: usize, width: u8) {
        // Recursing into the shorter half only bounds the depth by the logarithm of the length.
        while let Some((left, right)) = self.halves() {
            let (left, right) = ((left, target), (right, target + (left.len() << width)));
            let (shorter, longer) = if left.0.len() < right.0.len() { (left, right) } else { (right, left) };
            // SAFETY: each half has its part of the room.
            unsafe {
                if shorter.0.is_rope() {
                    shorter.0.copy_to(shorter.1, width)
                } else {
                    shorter.0.copy_flat_to(shorter.1, width)
                }
            };
            (self, target) = longer;
        }
        // SAFETY: as the caller promised.
        unsafe { self.copy_flat_to(target, width) };
    }

    /// # Safety
    /// As for `copy_to`.
    #[inline(always)]
    unsafe fn copy_flat_to(self, target: usize, width: u8) {
        // SAFETY: as the caller promised.
        unsafe { copy_units(self.flat_units(), target, width) };
    }
}

/// Gives the address of the contents, which come after `front` free bytes, and that of the cell.
fn new_buffer(heap: &mut Heap, front: usize, bytes: usize, growable: bool) -> (usize, usize) {
    let used = front + bytes;
    let room = Heap::rounded_size(size_of::<Buffer>() + used + if growable { bytes } else { 0 }) - size_of::<Buffer>();
    let header = Header::new(CellKind::Bytes as u8, front as u32, 0, 0);
    let capacity = if growable { room as u32 } else { 0 };
    let buffer = heap.place(Buffer { header, used: (used as u32).into(), capacity: capacity.into() }, room);
    (buffer.address() + size_of::<Buffer>() + front, buffer.address())
}
