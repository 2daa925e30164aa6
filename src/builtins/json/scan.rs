//! What the parser and the serializer both know about characters.

use crate::unicode::{CodeUnit, Units};

/// Each short escape's letter, and the character that it stands for.
pub const ESCAPES: [(u8, u8); 8] =
    [(b'"', b'"'), (b'\\', b'\\'), (b'n', b'\n'), (b'/', b'/'), (b't', b'\t'), (b'r', b'\r'), (b'b', 8), (b'f', 12)];

#[inline(always)]
pub fn is_space(unit: u16) -> bool {
    unit <= 0x20 && matches!(unit as u8, b' ' | b'\n' | b'\r' | b'\t')
}

/// A code unit of either width.
pub trait Unit: CodeUnit {
    fn units(slice: &[Self]) -> Units<'_>;

    /// How many code units come before the first quote, backslash, control character or surrogate.
    fn plain_run(slice: &[Self]) -> usize;
}

#[inline(always)]
fn is_special(unit: u16) -> bool {
    matches!(unit, ..0x20 | 0x22 | 0x5C | 0xD800..0xE000)
}

impl Unit for u8 {
    #[inline(always)]
    fn units(slice: &[u8]) -> Units<'_> {
        Units::Latin1(slice)
    }

    #[inline(always)]
    fn plain_run(slice: &[u8]) -> usize {
        // Eight bytes at a time. A subtraction borrows only above a special byte, so the lowest flag is exact.
        let flags = |bytes: &[u8; 8]| {
            let (word, each) = (u64::from_le_bytes(*bytes), |byte| u64::from_le_bytes([byte; 8]));
            // Flipping one bit makes the quote the last of the control characters.
            let below = (word ^ each(0x02)).wrapping_sub(each(0x21));
            let backslash = (word ^ each(b'\\')).wrapping_sub(each(1));
            (below | backslash) & !word & each(0x80)
        };
        let (words, rest) = slice.as_chunks();
        for (index, word) in words.iter().enumerate() {
            if let flags @ 1.. = flags(word) {
                return 8 * index + flags.trailing_zeros() as usize / 8;
            }
        }
        match slice.last_chunk() {
            Some(last) => slice.len() - 8 + flags(last).trailing_zeros() as usize / 8,
            None => rest.iter().take_while(|&&byte| !is_special(byte.into())).count(),
        }
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn units(slice: &[u16]) -> Units<'_> {
        Units::Utf16(slice)
    }

    #[inline]
    fn plain_run(slice: &[u16]) -> usize {
        // The test of a whole block has no branch, so it becomes vector code.
        let is_plain = |block: &&[u16; 8]| !block.iter().fold(false, |any, &unit| any | is_special(unit));
        let skipped = 8 * slice.as_chunks().0.iter().take_while(is_plain).count();
        skipped + slice[skipped..].iter().take_while(|&&unit| !is_special(unit)).count()
    }
}
