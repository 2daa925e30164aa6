//! Array literals that hold nothing but plain numbers. Programs carry megabytes of such data, so these get no tree
//! and no constants: the parser only checks the text, and the array is filled straight from it.

use super::lexer::each_byte;
use super::literal::find_stop;
use crate::number;

/// Shorter arrays are not worth reading twice.
const MIN_LENGTH: u32 = 8;

fn skip(text: &[u8], mut at: usize, accepts: impl Fn(&u8) -> bool) -> usize {
    while text.get(at).is_some_and(&accepts) {
        at += 1;
    }
    at
}

/// The commonest element: up to seven digits without a leading zero, and then a comma. Gives its value and the
/// offset after the comma. Reading all the digits at once avoids a mispredicted branch for each number.
#[inline(always)]
fn short_integer(text: &[u8], at: usize) -> Option<(u32, usize)> {
    let bytes = u64::from_le_bytes(*text.get(at..)?.first_chunk()?);
    let values = bytes ^ each_byte(b'0');
    let length = ((values | values.wrapping_add(each_byte(6))) & each_byte(0xF0)).trailing_zeros() / 8;
    if !(1..8).contains(&length) || (bytes >> (8 * length)) as u8 != b',' || (values as u8 == 0) & (length > 1) {
        return None;
    }
    // With zeros in front there are eight digits, which combine into pairs, then fours, and then the whole.
    let digits = values << (64 - 8 * length);
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    Some((fours as u32 * 10_000 + (fours >> 32) as u32, at + length as usize + 1))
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
        if let Some((_, next)) = short_integer(text, at) {
            (at, count) = (skip(text, next, u8::is_ascii_whitespace), count + 1);
            continue;
        }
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
    let is_gap = |byte: &u8| (*byte == b',') | (*byte <= b' ');
    let mut at = 0;
    std::iter::from_fn(move || {
        at = skip(text, at, is_gap);
        let is_negative = *text.get(at)? == b'-';
        let start = at + usize::from(is_negative);
        let magnitude: f64;
        (magnitude, at) = match short_integer(text, start) {
            Some((value, next)) => (value.into(), next),
            None => {
                let end = start + find_stop(&text[start..], |byte| is_gap(&byte));
                (number::parse(&text[start..end]), end)
            }
        };
        Some(if is_negative { -magnitude } else { magnitude })
    })
}
