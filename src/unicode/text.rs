//! Sequences of UTF-16 code units, stored in one byte each where all of them fit.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::{combine_surrogates, is_lead_surrogate, is_trail_surrogate};

/// The storage of one code unit: `u8` for Latin-1, `u16` for UTF-16.
pub trait CodeUnit: Copy + Ord + Into<u16> + Into<u32> + From<u8> + 'static {
    /// The code unit's value.
    #[inline(always)]
    fn unit(self) -> u16 {
        self.into()
    }
}

impl CodeUnit for u8 {}
impl CodeUnit for u16 {}

/// Borrowed text. Equality, order and hash depend on the code units alone, not on how they are stored.
#[derive(Clone, Copy)]
pub enum Units<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

/// Evaluates an expression for the slice inside [`Units`], whichever width it has.
#[macro_export]
#[doc(hidden)]
macro_rules! with_units {
    ($units:expr, |$slice:ident| $body:expr) => {
        match $units {
            $crate::unicode::Units::Latin1($slice) => $body,
            $crate::unicode::Units::Utf16($slice) => $body,
        }
    };
}

impl<'a> Units<'a> {
    #[inline]
    pub fn len(self) -> usize {
        with_units!(self, |units| units.len())
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<u16> {
        with_units!(self, |units| units.get(index).map(|unit| unit.unit()))
    }

    /// The code unit at `index`, which must be in range.
    #[inline]
    pub fn at(self, index: usize) -> u16 {
        with_units!(self, |units| units[index].unit())
    }

    /// The code point that starts at `index`, a lone surrogate standing for itself.
    #[inline]
    pub fn code_point_at(self, index: usize) -> Option<u32> {
        let unit = self.get(index)?.into();
        let trail = is_lead_surrogate(unit).then(|| self.get(index + 1)).flatten().map(u32::from);
        Some(trail.filter(|&trail| is_trail_surrogate(trail)).map_or(unit, |trail| combine_surrogates(unit, trail)))
    }

    #[inline]
    pub fn slice(self, range: Range<usize>) -> Units<'a> {
        match self {
            Units::Latin1(units) => Units::Latin1(&units[range]),
            Units::Utf16(units) => Units::Utf16(&units[range]),
        }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.at(index))
    }

    /// The code points, a lone surrogate standing for itself.
    pub fn code_points(self) -> impl Iterator<Item = u32> + 'a {
        char::decode_utf16(self.iter())
            .map(|point| point.map_or_else(|lone| lone.unpaired_surrogate().into(), u32::from))
    }

    /// Whether every surrogate is one of a pair.
    pub fn is_well_formed(self) -> bool {
        let Units::Utf16(units) = self else { return true };
        let is_paired = |(&before, &unit): (&u16, &u16)| (before & 0xFC00 == 0xD800) == (unit & 0xFC00 == 0xDC00);
        // Without an early exit, this becomes vector code.
        units.iter().zip(units.get(1..).unwrap_or_default()).fold(true, |all, pair| all & is_paired(pair))
            && units
                .first()
                .zip(units.last())
                .is_none_or(|(first, last)| is_paired((&0, first)) && is_paired((last, &0)))
    }

    /// A byte for each code unit, with 0xFF for any that is wider, for grammars that are all ASCII.
    #[inline]
    pub fn saturated_bytes(self) -> Cow<'a, [u8]> {
        match self {
            Units::Latin1(bytes) => bytes.into(),
            Units::Utf16(units) => units.iter().map(|&unit| unit.min(0xFF) as u8).collect(),
        }
    }

    /// A hash of the code units, the same for both widths.
    #[inline]
    pub fn hash_code(self) -> u32 {
        with_units!(self, |units| hash_code(units))
    }
}

/// Takes four code units at a time. The last four overlap the others, so that short texts run no loop.
#[inline]
fn hash_code<U: CodeUnit>(units: &[U]) -> u32 {
    let mix = |hash: u64, four: &[U; 4]| {
        let word = four.iter().rfold(0, |word, unit| word << 16 | u64::from(unit.unit()));
        let product = u128::from(hash ^ word) * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    };
    let seed = (units.len() as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    let hash = match (units.first_chunk(), units.last_chunk(), units.last()) {
        (Some(first), Some(last), _) => {
            let middle = units.get(4..units.len() - 1).unwrap_or_default().as_chunks().0;
            mix(middle.iter().fold(mix(seed, first), mix), last)
        }
        (_, _, Some(&last)) => mix(seed, &[units[0], units[units.len() / 2], last, last]),
        _ => 0,
    };
    (hash ^ hash >> 32) as u32
}

/// For slices of one length. Two words that overlap cover a short one, which is quicker than a call of `memcmp`.
#[inline]
fn equal_bytes(a: &[u8], b: &[u8]) -> bool {
    fn ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    match a.len() {
        ..4 => a.iter().zip(b).all(|(a, b)| a == b),
        4..8 => ends::<4>(a, b),
        8..=16 => ends::<8>(a, b),
        _ => a == b,
    }
}

impl PartialEq for Units<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Units::Latin1(a), Units::Latin1(b)) => a.len() == b.len() && equal_bytes(a, b),
            (Units::Utf16(a), Units::Utf16(b)) => a == b,
            (a, b) => a.len() == b.len() && a.iter().eq(b.iter()),
        }
    }
}

impl Eq for Units<'_> {}

impl PartialEq<&str> for Units<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.iter().eq(other.encode_utf16())
    }
}

impl Ord for Units<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (*self, *other) {
            (Units::Latin1(a), Units::Latin1(b)) => a.cmp(b),
            (Units::Utf16(a), Units::Utf16(b)) => {
                let same = 8 * a.as_chunks::<8>().0.iter().zip(b.as_chunks().0).take_while(|(a, b)| a == b).count();
                a[same..].cmp(&b[same..])
            }
            (a, b) => a.iter().cmp(b.iter()),
        }
    }
}

impl PartialOrd for Units<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Units<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.hash_code());
    }
}

/// Writes UTF-8, with U+FFFD for each lone surrogate.
impl fmt::Display for Units<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Units::Latin1(bytes) = self
            && bytes.is_ascii()
            && let Ok(ascii) = str::from_utf8(bytes)
        {
            return out.pad(ascii);
        }
        let chars = char::decode_utf16(self.iter()).map(|point| point.unwrap_or(char::REPLACEMENT_CHARACTER));
        out.pad(&chars.collect::<String>())
    }
}

impl fmt::Debug for Units<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.to_string().fmt(out)
    }
}

/// Owned, growable text. It stays Latin-1 until a wider code unit arrives, so equal texts are stored alike.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Text(Storage);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Storage {
    Latin1(Vec<u8>),
    Utf16(Vec<u16>),
}

impl Default for Text {
    fn default() -> Text {
        Text::new()
    }
}

impl Text {
    pub const fn new() -> Text {
        Text(Storage::Latin1(Vec::new()))
    }

    pub fn with_capacity(capacity: usize) -> Text {
        Text(Storage::Latin1(Vec::with_capacity(capacity)))
    }

    pub fn from_latin1(bytes: Vec<u8>) -> Text {
        Text(Storage::Latin1(bytes))
    }

    #[inline]
    pub fn units(&self) -> Units<'_> {
        match &self.0 {
            Storage::Latin1(units) => Units::Latin1(units),
            Storage::Utf16(units) => Units::Utf16(units),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.units().len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Keeps the first `len` code units. The storage stays as wide as it was, so compare the result by its `units`.
    pub fn truncate(&mut self, len: usize) {
        match &mut self.0 {
            Storage::Latin1(units) => units.truncate(len),
            Storage::Utf16(units) => units.truncate(len),
        }
    }

    pub fn clear(&mut self) {
        match &mut self.0 {
            Storage::Latin1(units) => units.clear(),
            Storage::Utf16(_) => *self = Text::new(),
        }
    }

    #[inline]
    pub fn push(&mut self, unit: u16) {
        match &mut self.0 {
            Storage::Latin1(units) if unit <= 0xFF => units.push(unit as u8),
            _ => self.widen().push(unit),
        }
    }

    pub fn push_code_point(&mut self, point: u32) {
        if let Some(offset) = point.checked_sub(0x10000) {
            self.push(0xD800 + (offset >> 10) as u16);
            self.push(0xDC00 + (offset & 0x3FF) as u16);
        } else {
            self.push(point as u16);
        }
    }

    #[inline]
    pub fn push_units(&mut self, more: Units) {
        match (&mut self.0, more) {
            (Storage::Latin1(units), Units::Latin1(&[only])) => units.push(only),
            (Storage::Latin1(units), Units::Latin1(more)) => units.extend_from_slice(more),
            (Storage::Utf16(units), Units::Latin1(more)) => units.extend(more.iter().map(|unit| unit.unit())),
            (Storage::Latin1(units), Units::Utf16(more)) if more.iter().all(|&unit| unit <= 0xFF) => {
                units.extend(more.iter().map(|&unit| unit as u8));
            }
            (_, Units::Utf16(more)) => self.widen().extend_from_slice(more),
        }
    }

    /// Appends a part of `source`. Copying a fixed amount and taking some back is quicker for a short one.
    #[inline(always)]
    pub fn push_part(&mut self, source: Units, range: Range<usize>) {
        if let (Storage::Latin1(units), Units::Latin1(source)) = (&mut self.0, source)
            && let Some(block) = source[range.start..].first_chunk::<32>()
            && range.len() <= block.len()
        {
            let len = units.len() + range.len();
            units.extend_from_slice(block);
            return units.truncate(len);
        }
        self.push_units(source.slice(range));
    }

    /// Repeats the text, which is not empty, until it has this length.
    pub fn cycle_to(&mut self, len: usize) {
        while let more @ 1.. = self.len().min(len.saturating_sub(self.len())) {
            match &mut self.0 {
                Storage::Latin1(units) => units.extend_from_within(..more),
                Storage::Utf16(units) => units.extend_from_within(..more),
            }
        }
    }

    pub fn push_str(&mut self, text: &str) {
        if text.is_ascii() {
            self.push_units(Units::Latin1(text.as_bytes()));
        } else if text.bytes().any(|byte| byte > 0xC3) {
            let units = self.widen();
            units.reserve(text.chars().count());
            for character in text.chars() {
                match u16::try_from(character) {
                    Ok(unit) => units.push(unit),
                    Err(_) => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
                }
            }
        } else {
            text.chars().for_each(|character| self.push(character as u16));
        }
    }

    fn widen(&mut self) -> &mut Vec<u16> {
        if let Storage::Latin1(units) = &self.0 {
            self.0 = Storage::Utf16(units.iter().map(|unit| unit.unit()).collect());
        }
        let Storage::Utf16(units) = &mut self.0 else { unreachable!() };
        units
    }
}

impl From<&str> for Text {
    fn from(source: &str) -> Text {
        let mut text = Text::new();
        text.push_str(source);
        text
    }
}

impl From<Units<'_>> for Text {
    fn from(source: Units) -> Text {
        let mut text = Text::new();
        text.push_units(source);
        text
    }
}

impl fmt::Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&self.units(), out)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&self.units(), out)
    }
}
