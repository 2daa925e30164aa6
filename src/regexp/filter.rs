//! Sets in the forms that matching tests: exact classes, and filters that may admit too much.

use std::array;
use std::ops::{BitAnd, BitOr};

use super::set::CharSet;
use crate::unicode::CodeUnit;

/// A set of Latin-1 code units.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub struct Bytes([u64; 4]);

impl Bytes {
    pub const ALL: Bytes = Bytes([u64::MAX; 4]);

    /// The Latin-1 part of sorted ranges.
    pub const fn new(mut ranges: &[(u32, u32)]) -> Bytes {
        let mut words = [0; 4];
        while let [(low @ ..=0xFF, high), rest @ ..] = ranges {
            let mut from = *low;
            while from <= *high && from <= 0xFF {
                let to = if *high < from | 63 { *high } else { from | 63 };
                words[from as usize >> 6] |= (u64::MAX >> (63 - (to & 63))) & (u64::MAX << (from & 63));
                from = to + 1;
            }
            ranges = rest;
        }
        Bytes(words)
    }

    #[inline(always)]
    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte >> 6)] >> (byte & 63) & 1 != 0
    }

    pub fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn to_set(self) -> CharSet {
        let carry = |index: usize| index.checked_sub(1).map_or(0, |below| self.0[below] >> 63);
        let edges = Bytes(array::from_fn(|index| self.0[index] ^ (self.0[index] << 1 | carry(index))));
        let edges: Vec<u32> = edges.iter().map(u32::from).chain([0x100]).collect();
        CharSet::new(edges.as_chunks().0.iter().map(|&[start, end]| (start, end - 1)).collect())
    }

    pub fn iter(mut self) -> impl Iterator<Item = u8> {
        std::iter::from_fn(move || {
            let index = self.0.iter().position(|&word| word != 0)?;
            let bit = self.0[index].trailing_zeros();
            self.0[index] ^= 1 << bit;
            Some((index as u8) << 6 | bit as u8)
        })
    }
}

impl BitOr for Bytes {
    type Output = Bytes;

    fn bitor(self, other: Bytes) -> Bytes {
        Bytes(array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl BitAnd for Bytes {
    type Output = Bytes;

    fn bitand(self, other: Bytes) -> Bytes {
        Bytes(array::from_fn(|index| self.0[index] & other.0[index]))
    }
}

/// The characters that an instruction consumes.
pub struct Class {
    pub narrow: Bytes,
    /// The members beyond Latin-1.
    pub wide: CharSet,
}

impl Class {
    /// The members of `set` up to `max`, the largest character of the input.
    pub fn new(set: &CharSet, max: u32) -> Class {
        Class { narrow: Bytes::new(set.ranges()), wide: set.clipped(0x100, max) }
    }

    #[inline(always)]
    pub fn contains(&self, point: u32) -> bool {
        match u8::try_from(point) {
            Ok(byte) => self.narrow.contains(byte),
            Err(_) => self.wide.contains(point),
        }
    }

    /// Whether a test of one code unit would be wrong among surrogate pairs.
    pub fn needs_points(&self) -> bool {
        self.wide.ranges().iter().any(|&(low, high)| high > 0xFFFF || high >= 0xD800 && low < 0xE000)
    }

    pub fn filter(&self) -> Filter {
        Filter { narrow: self.narrow, wide: !self.wide.ranges().is_empty(), end: false }
    }
}

/// What may stand at a position.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub struct Filter {
    pub narrow: Bytes,
    /// Any code unit beyond Latin-1.
    pub wide: bool,
    /// The end of the input.
    pub end: bool,
}

impl Filter {
    pub const ALL: Filter = Filter { narrow: Bytes::ALL, wide: true, end: true };

    pub fn of_unit(unit: u16) -> Filter {
        Filter { narrow: Bytes::new(&[(unit.into(), unit.into())]), wide: unit > 0xFF, end: false }
    }

    #[inline(always)]
    pub fn admits<U: CodeUnit>(&self, text: &[U], position: usize) -> bool {
        match text.get(position).map(|unit| u8::try_from(unit.unit())) {
            Some(Ok(byte)) => self.narrow.contains(byte),
            Some(Err(_)) => self.wide,
            None => self.end,
        }
    }

    pub fn overlaps(self, other: Filter) -> bool {
        self & other != Filter::default()
    }
}

impl BitOr for Filter {
    type Output = Filter;

    fn bitor(self, other: Filter) -> Filter {
        Filter { narrow: self.narrow | other.narrow, wide: self.wide | other.wide, end: self.end | other.end }
    }
}

impl BitAnd for Filter {
    type Output = Filter;

    fn bitand(self, other: Filter) -> Filter {
        Filter { narrow: self.narrow & other.narrow, wide: self.wide & other.wide, end: self.end & other.end }
    }
}
