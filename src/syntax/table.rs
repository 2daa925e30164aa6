//! Array literals that hold nothing but plain numbers. Programs carry megabytes of such data, so these get no tree
//! and no constants: the parser only checks the text, and the array is filled straight from it.

use crate::number;

/// Shorter arrays are not worth reading twice.
const MIN_LENGTH: u32 = 8;

fn skip(text: &[u8], mut at: usize, accepts: impl Fn(&u8) -> bool) -> usize {
    while text.get(at).is_some_and(&accepts) {
        at += 1;
    }
    at
}

/// The end of the number at `start`, if it is in one of the common forms.
#[inline]
fn number_end(text: &[u8], start: usize) -> Option<usize> {
    let digits = |from: usize, accepts: fn(&u8) -> bool| Some(skip(text, from, accepts)).filter(|&end| end > from);
    let mut at = start + usize::from(text.get(start) == Some(&b'-'));
    at = match text[at..] {
        [b'0', b'x' | b'X', ..] => return digits(at + 2, u8::is_ascii_hexdigit),
        [b'0', ..] => at + 1,
        _ => digits(at, u8::is_ascii_digit)?,
    };
    if text.get(at) == Some(&b'.') {
        at = digits(at + 1, u8::is_ascii_digit)?;
    }
    match text[at..] {
        [b'e' | b'E', b'+' | b'-', ..] => digits(at + 2, u8::is_ascii_digit),
        [b'e' | b'E', ..] => digits(at + 1, u8::is_ascii_digit),
        _ => Some(at),
    }
}

/// If the text after a `[` is such a table, gives the offset of its `]` and the number of its elements.
pub(super) fn measure(text: &[u8]) -> Option<(usize, u32)> {
    let (mut at, mut count) = (skip(text, 0, u8::is_ascii_whitespace), 0);
    while *text.get(at)? != b']' {
        at = skip(text, number_end(text, at)?, u8::is_ascii_whitespace);
        count += 1;
        match text.get(at)? {
            b',' => at = skip(text, at + 1, u8::is_ascii_whitespace),
            b']' => {}
            _ => return None,
        }
    }
    (count >= MIN_LENGTH).then_some((at, count))
}

/// The values in a table's text, which lies between its brackets.
pub fn table_values(text: &[u8]) -> impl Iterator<Item = f64> {
    let is_gap = |byte: &u8| *byte == b',' || *byte <= b' ';
    let mut at = 0;
    std::iter::from_fn(move || {
        at = skip(text, at, is_gap);
        let is_negative = *text.get(at)? == b'-';
        at += usize::from(is_negative);
        let (start, mut integer) = (at, 0i64);
        while let Some(digit @ b'0'..=b'9') = text.get(at) {
            (integer, at) = (integer.wrapping_mul(10).wrapping_add(i64::from(digit - b'0')), at + 1);
        }
        let magnitude = if text.get(at).is_none_or(is_gap) && at - start <= 15 {
            integer as f64
        } else {
            at = skip(text, at, |byte| !is_gap(byte));
            number::parse(&text[start..at])
        };
        Some(if is_negative { -magnitude } else { magnitude })
    })
}
