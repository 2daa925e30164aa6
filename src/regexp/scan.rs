//! Finds the places where a match can start, 32 at a time, for the interpreter. Machine code has its probes built in.
//!
//! Each of a match's first code units must pass a filter. The most selective of these become *probes*. A vector tests
//! a probe with two table look-ups: the low half of a byte gives the high halves that go with it, and the high half
//! picks one. Literal prefixes, case-insensitive ones, classes and alternations are all found this way.

use std::arch::x86_64::*;

use super::filter::{Bytes, Filter};
use crate::unicode::CodeUnit;

/// How many code units at the start of a match are considered.
pub const MAX_PREFIX: usize = 8;
/// The bit of [`Probe::halves`] for each high half of a byte.
pub const BIT_OF_HALF: [u8; 8] = [1, 2, 4, 8, 16, 32, 64, 128];
const LANES: usize = 32;
/// This many places are tried singly first, since matches often follow one another closely.
const NEAR: usize = 4;

pub struct Scanner {
    /// The most selective first.
    pub probes: Vec<Probe>,
    /// Bit `n` is set for what passes probe `n`. Code units beyond Latin-1 count as 0xFF.
    passes: [u8; 256],
}

pub struct Probe {
    pub offset: usize,
    pub bytes: Bytes,
    /// For each low half of a byte, a bit for each high half. Bytes that differ in their top bit alone are not told
    /// apart, so a few false candidates come through.
    pub halves: [u8; 16],
}

/// A rough measure of how often the bytes occur in text.
fn frequency(bytes: Bytes) -> u32 {
    const PRINTABLE: Bytes = Bytes::new(&[(0x0A, 0x0A), (0x20, 0x7E)]);
    const COMMON: Bytes = Bytes::new(&[(0x20, 0x20), (0x61, 0x7A)]);
    bytes.count() + 8 * (bytes & PRINTABLE).count() + 32 * (bytes & COMMON).count()
}

impl Scanner {
    /// Returns `None` if the filters would rule out too little.
    pub fn new(prefix: &[Filter]) -> Option<Scanner> {
        const WIDE: Bytes = Bytes::new(&[(0xFF, 0xFF)]);
        let mut ranked: Vec<_> = (prefix.iter().enumerate())
            .map(|(offset, filter)| (offset, if filter.wide { filter.narrow | WIDE } else { filter.narrow }))
            .filter(|(_, bytes)| bytes.count() < 224)
            .map(|(offset, bytes)| (frequency(bytes), offset, bytes))
            .collect();
        let mut scanner = Scanner { probes: Vec::with_capacity(ranked.len()), passes: [0; 256] };
        while let Some(rarest) = (0..ranked.len()).min_by_key(|&index| ranked[index].0) {
            let (_, offset, bytes) = ranked.swap_remove(rarest);
            let mut halves = [0; 16];
            for byte in bytes.iter() {
                halves[usize::from(byte & 15)] |= 1 << (byte >> 4 & 7);
                scanner.passes[usize::from(byte)] |= 1 << scanner.probes.len();
            }
            scanner.probes.push(Probe { offset, bytes, halves });
        }
        (!scanner.probes.is_empty()).then_some(scanner)
    }

    /// The first candidate in `from..=last`. The whole prefix must fit into `text` at `last`.
    #[inline]
    pub fn find<U: CodeUnit>(&self, text: &[U], from: usize, last: usize, vectors: bool) -> Option<usize> {
        if last < LANES || last - from < 2 * NEAR || !vectors || !is_x86_feature_detected!("avx2") {
            return self.find_singly(text, from, last);
        }
        self.find_singly(text, from, from + NEAR - 1).or_else(|| {
            // SAFETY: the processor has AVX2.
            unsafe { self.find_by_vectors(text, from + NEAR, last) }
        })
    }

    #[inline(always)]
    fn find_singly<U: CodeUnit>(&self, text: &[U], from: usize, last: usize) -> Option<usize> {
        let passes = |unit: U, probe: usize| self.passes[usize::from(unit.unit().min(0xFF))] >> probe & 1 != 0;
        let offset = self.probes[0].offset;
        (from..).zip(&text[from + offset..last + offset + 1]).find_map(|(start, &unit)| {
            let mut others = self.probes.iter().enumerate().skip(1);
            (passes(unit, 0) && others.all(|(index, probe)| passes(text[start + probe.offset], index))).then_some(start)
        })
    }

    #[target_feature(enable = "avx2")]
    fn find_by_vectors<U: CodeUnit>(&self, text: &[U], mut from: usize, last: usize) -> Option<usize> {
        // One branch decides on the first two probes together, which keeps it predictable.
        let (first, second) = (&self.probes[0], self.probes.get(1));
        while from <= last {
            // The last block overlaps the one before it.
            let block = from.min(last + 1 - LANES);
            let mut misses = first.misses(text, block);
            if let Some(second) = second {
                misses = _mm256_or_si256(misses, second.misses(text, block));
            }
            if _mm256_movemask_epi8(misses) != -1 {
                for probe in self.probes.iter().skip(2) {
                    misses = _mm256_or_si256(misses, probe.misses(text, block));
                }
                let hits = !_mm256_movemask_epi8(misses) as u32 >> (from - block);
                if hits != 0 {
                    return Some(from + hits.trailing_zeros() as usize);
                }
            }
            from += LANES;
        }
        None
    }
}

impl Probe {
    /// All ones in the lane of each start, from `block` on, that fails this probe.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn misses<U: CodeUnit>(&self, text: &[U], block: usize) -> __m256i {
        let units = text[block + self.offset..][..LANES].as_ptr().cast::<__m256i>();
        // SAFETY: `units` points to 32 code units, which fill one vector if they are bytes and else two, and `halves`
        // fills half a vector.
        let (bytes, halves) = unsafe {
            let bytes = if size_of::<U>() == 1 {
                _mm256_loadu_si256(units)
            } else {
                let clamped = |index| _mm256_min_epu16(_mm256_loadu_si256(units.add(index)), _mm256_set1_epi16(0xFF));
                _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packus_epi16(clamped(0), clamped(1)))
            };
            (bytes, _mm256_broadcastsi128_si256(_mm_loadu_si128(self.halves.as_ptr().cast())))
        };
        let half = |bits| _mm256_and_si256(bits, _mm256_set1_epi8(15));
        let bit_of_half = _mm256_set1_epi64x(i64::from_le_bytes(BIT_OF_HALF));
        let allowed = _mm256_shuffle_epi8(halves, half(bytes));
        let present = _mm256_shuffle_epi8(bit_of_half, half(_mm256_srli_epi16::<4>(bytes)));
        _mm256_cmpeq_epi8(_mm256_and_si256(allowed, present), _mm256_setzero_si256())
    }
}
