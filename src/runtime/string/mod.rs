//! Strings: flat, sliced or ropes, in Latin-1 or UTF-16.
//!
//! ```text
//!           0        8     12       16     24
//! inline  | header | len | hash   | data | the code units ...
//! shared  | header | len | hash   | data | the string or buffer that holds the code units
//! rope    | header | len | pieces | left | right
//! ```

mod concat;
mod create;

use std::cell::Cell;
use std::ops::Range;

use super::cell::handle;
use super::{CellKind, Vm};
use crate::heap::{Gc, Header, Heap, RawCell, Trace, Tracer};
use crate::unicode::Units;

pub const MAX_STRING_LENGTH: usize = (1 << 29) - 24;
/// Results up to this many bytes are copied, as that is no dearer than referring to their sources.
const COPY_LIMIT: usize = 24;
const SHORT_COPY: usize = 32;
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
