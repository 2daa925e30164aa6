//! Finds text in text, in linear time.
//!
//! A place is compared in full only if its first and last code units agree with the needle's, which vectors test 16
//! bytes at a time. If those comparisons come to more than a few passes over the text, Knuth–Morris–Pratt takes over.

use std::arch::x86_64::*;

use super::{CodeUnit, Units};
use crate::with_units;

impl Units<'_> {
    /// The first occurrence of `needle` that starts at `from` or later. `from` is at most the length.
    #[inline]
    pub fn find(self, needle: Units, from: usize) -> Option<usize> {
        with_units!(self, |text| with_units!(needle, |needle| find(&text[from..], needle))).map(|index| from + index)
    }

    /// The last occurrence of `needle` that starts at `from` or earlier.
    pub fn rfind(self, needle: Units, from: usize) -> Option<usize> {
        let last = from.min(self.len().checked_sub(needle.len())?);
        let Some((first_unit, last_unit)) = needle.get(0).zip(needle.iter().next_back()) else { return Some(last) };
        let mut compared = 0;
        let mut end = last + 1;
        while compared <= allowance(last + 1 - end, needle.len()) {
            end = with_units!(self, |text| last_candidate(text, end, first_unit, needle.len() - 1, last_unit))?;
            if self.slice(end..end + needle.len()) == needle {
                return Some(end);
            }
            compared += needle.len();
        }
        let rest = self.slice(0..end + needle.len() - 1);
        let from_end = knuth_morris_pratt(&mut rest.iter().rev(), &needle.iter().rev().collect::<Vec<_>>())?;
        Some(end - 1 - from_end)
    }
}

/// The last place before `end` that has `first`, and `last` at this distance from it.
fn last_candidate<T: CodeUnit>(text: &[T], mut end: usize, first: u16, distance: usize, last: u16) -> Option<usize> {
    while let Some(block) = end.checked_sub(16 / size_of::<T>()) {
        let hits = equal_lanes(&text[block..], first) & equal_lanes(&text[block + distance..], last);
        if let Some(lane) = hits.checked_ilog2() {
            return Some(block + lane as usize);
        }
        end = block;
    }
    text[..end].iter().rposition(|unit| unit.unit() == first)
}

/// How many code units may be compared in vain on the way to `progress`.
fn allowance(progress: usize, needle_length: usize) -> usize {
    16 * (progress + needle_length)
}

fn find<T: CodeUnit, N: CodeUnit>(text: &[T], needle: &[N]) -> Option<usize> {
    let starts = text.len().checked_sub(needle.len())? + 1;
    let (Some(first), Some(last)) = (needle.first(), needle.last()) else { return Some(0) };
    let occurs_at = |start: usize| text[start..].iter().zip(needle).all(|(a, b)| a.unit() == b.unit());
    let lanes = 16 / size_of::<T>();
    if size_of::<T>() < size_of::<N>() && needle.iter().any(|unit| unit.unit() > 0xFF) {
        return None;
    }
    if starts < lanes {
        return (0..starts).find(|&start| text[start].unit() == first.unit() && occurs_at(start));
    }
    let (mut from, mut compared) = (0, 0);
    while from < starts {
        // The last block overlaps the one before it.
        let block = from.min(starts - lanes);
        let mut hits =
            equal_lanes(&text[block..], first.unit()) & equal_lanes(&text[block + needle.len() - 1..], last.unit());
        while hits != 0 {
            let start = block + hits.trailing_zeros() as usize;
            if occurs_at(start) {
                return Some(start);
            }
            compared += needle.len();
            if compared > allowance(start, needle.len()) {
                let needle: Vec<_> = needle.iter().map(|unit| unit.unit()).collect();
                return Some(start + knuth_morris_pratt(&mut text[start..].iter().map(|unit| unit.unit()), &needle)?);
            }
            hits &= hits - 1;
        }
        from += lanes;
    }
    None
}

/// A bit for each code unit in the first 16 bytes that equals `unit`; in Latin-1 text, its low byte.
#[inline(always)]
fn equal_lanes<T: CodeUnit>(text: &[T], unit: u16) -> u32 {
    let block = text[..16 / size_of::<T>()].as_ptr();
    // SAFETY: every x86-64 processor has SSE2, and `block` points to 16 bytes.
    unsafe {
        let block = _mm_loadu_si128(block.cast());
        _mm_movemask_epi8(if size_of::<T>() == 1 {
            _mm_cmpeq_epi8(block, _mm_set1_epi8(unit as i8))
        } else {
            _mm_packs_epi16(_mm_cmpeq_epi16(block, _mm_set1_epi16(unit as i16)), _mm_setzero_si128())
        }) as u32
    }
}

#[cold]
fn knuth_morris_pratt(text: &mut dyn Iterator<Item = u16>, needle: &[u16]) -> Option<usize> {
    let extend = |borders: &[u32], mut matched: usize, unit: u16| {
        while matched > 0 && needle[matched] != unit {
            matched = borders[matched - 1] as usize;
        }
        matched + usize::from(needle[matched] == unit)
    };
    // For each prefix of the needle, the longest shorter one that is also its suffix.
    let mut borders = vec![0; needle.len()];
    for end in 1..needle.len() {
        borders[end] = extend(&borders, borders[end - 1] as usize, needle[end]) as u32;
    }
    let mut matched = 0;
    for (index, unit) in text.enumerate() {
        matched = extend(&borders, matched, unit);
        if matched == needle.len() {
            return Some(index + 1 - matched);
        }
    }
    None
}
