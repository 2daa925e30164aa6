//! Strings: flat, sliced or ropes, in Latin-1 or UTF-16.
//!
//! ```text
//!           0        8     12       16     24
//! inline  | header | len | hash   | data | the code units ...
//! shared  | header | len | hash   | data | the string or buffer that holds the code units
//! rope    | header | len | pieces | left | right
//! ```
//!
//! A buffer may have room to spare, and a string that ends where the buffer's contents end is appended to in place.
//! A rope that grows by small pieces is flattened into such a buffer, so `s += x` takes amortized constant time
//! whether or not the loop reads `s`, and leaves no long chain for the collector. Likewise, a buffer may have room before
//! its contents, for `s = x + s`.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ops::Range;

use super::cell::handle;
use super::{CellKind, JsResult, Vm};
use crate::heap::{Gc, Header, Heap, RawCell, Trace, Tracer};
use crate::number;
use crate::unicode::{Text, Units};

pub const MAX_STRING_LENGTH: usize = (1 << 29) - 24;
/// Results up to this many bytes are copied, as that is no dearer than referring to their sources.
const COPY_LIMIT: usize = 24;
const SHORT_COPY: usize = 32;
/// A piece up to this length counts as a small edit of a string that is longer by far.
const EDIT_LENGTH: usize = 256;
const INLINE_START: usize = 24;

/// The header's word is the id of the equal atom, once that is known.
#[repr(C)]
pub struct StringCell {
    header: Header,
    len: u32,
    hash: Cell<u32>,
    data: Cell<usize>,
    link: Cell<usize>,
}

#[repr(C)]
struct Buffer {
    /// Its word is the number of bytes that are free before the contents.
    header: Header,
    /// In bytes, with those.
    used: Cell<u32>,
    capacity: Cell<u32>,
}

handle!(
    /// A string. `==` compares identities: see [`JsString::equals`].
    JsString(StringCell)
);

impl Trace for StringCell {
    fn trace(&self, tracer: &mut Tracer) {
        // SAFETY: the flags tell which fields are cells, and the word is zero or an atom's id.
        unsafe {
            if self.header.word.get() != 0 {
                tracer.mark(RawCell::from_address(&raw const *self as usize).sibling(self.header.word.get()));
            }
            if self.header.aux.get() & JsString::ROPE != 0 {
                tracer.mark(Gc::from_address(self.data.get()));
            }
            if self.header.aux.get() & JsString::INLINE == 0 {
                tracer.mark(Gc::from_address(self.link.get()));
            }
        }
    }
}

impl JsString {
    /// Bits of the header's `aux`.
    pub const WIDE: u8 = 1;
    pub const ROPE: u8 = 2;
    const INLINE: u8 = 4;
    /// No Latin-1 string up to this length is a rope.
    pub const MAX_FLAT: usize = COPY_LIMIT;
    pub const LEN_OFFSET: i32 = std::mem::offset_of!(StringCell, len) as i32;
    pub const DATA_OFFSET: i32 = std::mem::offset_of!(StringCell, data) as i32;

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.len as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    fn is(self, flag: u8) -> bool {
        self.0.header.aux.get() & flag != 0
    }

    #[inline(always)]
    pub fn is_rope(self) -> bool {
        self.is(JsString::ROPE)
    }

    /// Whether the string is stored as UTF-16. It may hold Latin-1 text all the same.
    #[inline(always)]
    pub fn is_wide(self) -> bool {
        self.is(JsString::WIDE)
    }

    /// The code units. They never change, and the slice keeps them alive as a handle would.
    #[inline(always)]
    pub fn units<'a>(self, vm: &mut Vm) -> Units<'a> {
        if self.is_rope() {
            self.flatten(&mut vm.heap, false);
        }
        self.flat_units()
    }

    #[inline(always)]
    pub(super) fn flat_units<'a>(self) -> Units<'a> {
        debug_assert!(!self.is_rope());
        // SAFETY: a flat string's data is `len` code units of its width.
        unsafe {
            if self.is_wide() {
                Units::Utf16(std::slice::from_raw_parts(self.0.data.get() as *const u16, self.len()))
            } else {
                Units::Latin1(std::slice::from_raw_parts(self.0.data.get() as *const u8, self.len()))
            }
        }
    }

    /// UTF-8, with U+FFFD for each lone surrogate.
    pub fn to_rust(self, vm: &mut Vm) -> String {
        self.units(vm).to_string()
    }

    #[inline]
    pub fn hash_code(self, vm: &mut Vm) -> u32 {
        let units = self.units(vm);
        if self.0.hash.get() == 0 {
            self.0.hash.set(units.hash_code());
        }
        self.0.hash.get()
    }

    pub(super) fn set_hash(self, hash: u32) {
        self.0.hash.set(hash);
    }

    #[inline]
    pub fn equals(self, vm: &mut Vm, other: JsString) -> bool {
        match (self.0.header.word.get(), other.0.header.word.get()) {
            (a, b) if a != 0 && b != 0 => a == b,
            _ => self == other || self.len() == other.len() && self.units(vm) == other.units(vm),
        }
    }

    pub fn substring(self, vm: &mut Vm, range: Range<usize>) -> JsString {
        if range.len() == self.len() {
            return self;
        }
        if range.start == 0
            && self.is_rope()
            && let Some(prefix) = self.trimmed_rope(vm, range.end)
        {
            return prefix;
        }
        let units = self.units(vm).slice(range.clone());
        if units.len() <= 1 {
            return units.get(0).map_or(vm.names.empty, |unit| vm.char_string(unit));
        }
        let shift = usize::from(self.is_wide());
        if units.len() << shift <= COPY_LIMIT {
            if let Units::Latin1(source) = self.flat_units()
                && let Some(block) = source[range.start..].first_chunk::<COPY_LIMIT>()
            {
                return JsString::from_block(&mut vm.heap, block, range.len());
            }
            return vm.string(units);
        }
        let owner = if self.is(JsString::INLINE) { self.0.address() } else { self.0.link.get() };
        JsString::linked(&mut vm.heap, self.width(), units.len(), self.0.data.get() + (range.start << shift), owner)
    }

    /// Takes back a little of what has just been appended to a long string, without copying that.
    #[inline(never)]
    fn trimmed_rope(self, vm: &mut Vm, len: usize) -> Option<JsString> {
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

    /// Zero or one: the `WIDE` bit, which is also the shift from code units to bytes.
    #[inline(always)]
    fn width(self) -> u8 {
        self.0.header.aux.get() & JsString::WIDE
    }

    #[inline(always)]
    fn linked(heap: &mut Heap, aux: u8, len: usize, data: usize, link: usize) -> JsString {
        let header = Header::new(CellKind::String as u8, 0, aux, 0);
        JsString(
            heap.place(StringCell { header, len: len as u32, hash: 0.into(), data: data.into(), link: link.into() }, 0),
        )
    }

    /// A string whose code units are still to be written.
    #[inline(always)]
    fn inline(heap: &mut Heap, width: u8, len: usize) -> JsString {
        JsString::with_room(heap, width, len, len << width)
    }

    #[inline(always)]
    fn with_room(heap: &mut Heap, width: u8, len: usize, bytes: usize) -> JsString {
        let header = Header::new(CellKind::String as u8, 0, width | JsString::INLINE, 0);
        let cell = StringCell { header, len: len as u32, hash: 0.into(), data: 0.into(), link: 0.into() };
        let string = heap.place(cell, (INLINE_START + bytes).saturating_sub(size_of::<StringCell>()));
        string.data.set(string.address() + INLINE_START);
        JsString(string)
    }

    /// The first `len` of some Latin-1 code units. Filling the whole cell is quicker than copying just those.
    #[inline(always)]
    fn from_block(heap: &mut Heap, block: &[u8; COPY_LIMIT], len: usize) -> JsString {
        const SMALL: usize = size_of::<StringCell>() - INLINE_START;
        let string = JsString::with_room(heap, 0, len, if len <= SMALL { SMALL } else { COPY_LIMIT });
        let data = string.0.data.get() as *mut u8;
        // SAFETY: the string has room for this many bytes, which the block has.
        unsafe {
            data.copy_from_nonoverlapping(block.as_ptr(), SMALL);
            if len > SMALL {
                data.copy_from_nonoverlapping(block.as_ptr(), COPY_LIMIT);
            }
        }
        string
    }

    /// A copy, in Latin-1 if the text allows.
    #[inline]
    pub(super) fn copied(heap: &mut Heap, units: Units) -> JsString {
        let wide = matches!(units, Units::Utf16(units) if units.iter().any(|&unit| unit > 0xFF));
        let string = JsString::inline(heap, wide.into(), units.len());
        // SAFETY: the string has room for the code units at this width.
        unsafe { copy_units(units, string.0.data.get(), wide.into()) };
        string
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
    fn flatten(self, heap: &mut Heap, growable: bool) {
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

/// # Safety
/// `target` must have room for the code units at this width, and they must fit it.
#[inline(always)]
unsafe fn copy_units(units: Units, target: usize, width: u8) {
    // SAFETY: as the caller promised. A target is new memory, so it overlaps no source.
    unsafe {
        match (units, width) {
            (Units::Latin1(units), 0) if (1..=SHORT_COPY).contains(&units.len()) => {
                copy_short(units.as_ptr() as usize, target, units.len())
            }
            (Units::Latin1(units), 0) => (target as *mut u8).copy_from_nonoverlapping(units.as_ptr(), units.len()),
            (Units::Utf16(units), 1) => (target as *mut u16).copy_from_nonoverlapping(units.as_ptr(), units.len()),
            (Units::Latin1(units), _) => {
                units.iter().enumerate().for_each(|(index, &unit)| (target as *mut u16).add(index).write(unit.into()));
            }
            (Units::Utf16(units), _) => {
                units.iter().enumerate().for_each(|(index, &unit)| (target as *mut u8).add(index).write(unit as u8));
            }
        }
    }
}

/// Copies from one to `SHORT_COPY` bytes as two pieces that overlap, which is quicker than a call of `memcpy`.
///
/// # Safety
/// As for `std::ptr::copy_nonoverlapping`.
#[inline(always)]
unsafe fn copy_short(source: usize, target: usize, len: usize) {
    // SAFETY: no piece is longer than `len`.
    let ends = |size: usize| unsafe {
        (target as *mut u8).copy_from_nonoverlapping(source as *const u8, size);
        ((target + len - size) as *mut u8).copy_from_nonoverlapping((source + len - size) as *const u8, size);
    };
    match len {
        ..2 => ends(1),
        2..4 => ends(2),
        4..8 => ends(4),
        8..16 => ends(8),
        _ => ends(16),
    }
}

/// What a string can be made from.
pub trait IntoJsString {
    fn into_js_string(self, vm: &mut Vm) -> JsString;
}

impl IntoJsString for Units<'_> {
    #[inline]
    fn into_js_string(self, vm: &mut Vm) -> JsString {
        match self.len() {
            0 => vm.names.empty,
            1 => vm.char_string(self.at(0)),
            _ => JsString::copied(&mut vm.heap, self),
        }
    }
}

impl IntoJsString for &Text {
    fn into_js_string(self, vm: &mut Vm) -> JsString {
        vm.string(self.units())
    }
}

impl IntoJsString for &str {
    fn into_js_string(self, vm: &mut Vm) -> JsString {
        if self.is_ascii() { vm.string(Units::Latin1(self.as_bytes())) } else { vm.string(&Text::from(self)) }
    }
}

impl IntoJsString for &String {
    fn into_js_string(self, vm: &mut Vm) -> JsString {
        vm.string(self.as_str())
    }
}

impl IntoJsString for f64 {
    fn into_js_string(self, vm: &mut Vm) -> JsString {
        vm.string(Units::Latin1(number::format(self, &mut number::Buffer::default()).as_bytes()))
    }
}

impl IntoJsString for i32 {
    fn into_js_string(self, vm: &mut Vm) -> JsString {
        vm.string(Units::Latin1(number::format_int(self, &mut number::Buffer::default()).as_bytes()))
    }
}

impl Vm {
    /// A new string. If a script controls its length, call [`Vm::check_text`] while building the text.
    #[inline]
    pub fn string(&mut self, source: impl IntoJsString) -> JsString {
        source.into_js_string(self)
    }

    /// A new Latin-1 string, with `map` applied to each of `bytes`.
    #[inline]
    pub fn mapped_string(&mut self, bytes: &[u8], map: impl Fn(u8) -> u8) -> JsString {
        if let &[byte] = bytes {
            return self.char_string(map(byte).into());
        }
        let string = JsString::inline(&mut self.heap, 0, bytes.len());
        // SAFETY: the string has room for this many bytes, and nothing else refers to it yet.
        let room = unsafe { std::slice::from_raw_parts_mut(string.0.data.get() as *mut MaybeUninit<u8>, bytes.len()) };
        room.iter_mut().zip(bytes).for_each(|(unit, &byte)| _ = unit.write(map(byte)));
        string
    }

    /// The string of one code unit.
    #[inline]
    pub fn char_string(&mut self, unit: u16) -> JsString {
        match self.chars.get(usize::from(unit)) {
            Some(&Some(string)) => string,
            Some(None) => {
                let string = self.interned_string(Units::Latin1(&[unit as u8]));
                *self.chars[usize::from(unit)].insert(string)
            }
            None => JsString::copied(&mut self.heap, Units::Utf16(&[unit])),
        }
    }
}
