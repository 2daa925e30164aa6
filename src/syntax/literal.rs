//! The values of string, template and number literals.

use super::source::next_code_point;
use crate::number;
use crate::unicode::{Text, Units};

/// How [`decode`] treats backslashes and line ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Escapes {
    /// Every character stands for itself.
    Verbatim,
    /// A template's raw text: CR and CRLF become LF.
    Raw,
    /// As `Raw`, and escapes, which the lexer has checked, are replaced.
    Cooked,
}

/// The index of the first byte that `is_stop` accepts, or the length. Whole blocks are tested without a branch, which
/// the compiler turns into vector instructions.
#[inline(always)]
pub(super) fn find_stop(bytes: &[u8], is_stop: impl Fn(u8) -> bool) -> usize {
    let (blocks, rest) = bytes.as_chunks::<16>();
    for (index, block) in blocks.iter().enumerate() {
        let mut flags = [0; 16];
        flags.iter_mut().zip(block).for_each(|(flag, &byte)| *flag = u8::from(is_stop(byte)).wrapping_neg());
        let stops = u128::from_le_bytes(flags);
        if stops != 0 {
            return 16 * index + stops.trailing_zeros() as usize / 8;
        }
    }
    16 * blocks.len() + rest.iter().take_while(|&&byte| !is_stop(byte)).count()
}

/// The index of the first line terminator, or the length.
#[inline(never)]
pub(super) fn find_line_end(bytes: &[u8]) -> usize {
    let mut at = 0;
    loop {
        at += find_stop(&bytes[at..], |byte| (byte == b'\n') | (byte == b'\r') | (byte == 0xE2));
        match bytes[at..] {
            [0xE2, 0x80, 0xA8 | 0xA9, ..] | [b'\n' | b'\r', ..] | [] => return at,
            _ => at += 1,
        }
    }
}

/// Whether the bytes are their own value as a string, however they are quoted.
pub fn is_plain_text(bytes: &[u8]) -> bool {
    plain_length(bytes) == bytes.len()
}

#[inline(always)]
fn plain_length(bytes: &[u8]) -> usize {
    find_stop(bytes, |byte| (byte >= 0x80) | (byte == b'\\') | (byte == b'\r'))
}

/// The string that a piece of source spells.
pub fn decode(mut bytes: &[u8], escapes: Escapes) -> Text {
    let mut text = Text::with_capacity(bytes.len());
    loop {
        let (plain, rest) = bytes.split_at(plain_length(bytes));
        text.push_units(Units::Latin1(plain));
        let (point, length) = match rest {
            [] => return text,
            [b'\\', escape @ ..] if escapes == Escapes::Cooked => {
                let escape = read_escape(escape).expect("the lexer checked the escape");
                (escape.value, escape.length + 1)
            }
            [b'\r', b'\n', ..] if escapes != Escapes::Verbatim => (Some(b'\n'.into()), 2),
            [b'\r', ..] if escapes != Escapes::Verbatim => (Some(b'\n'.into()), 1),
            _ => {
                let (point, length) = next_code_point(rest);
                (Some(point), length)
            }
        };
        if let Some(point) = point {
            text.push_code_point(point);
        }
        bytes = &rest[length..];
    }
}

pub(super) struct Escape {
    /// `None` for a line continuation.
    pub value: Option<u32>,
    pub length: usize,
    /// An octal escape, `\8` or `\9`.
    pub legacy: bool,
}

fn hex_value(digits: &[u8]) -> Option<u32> {
    let push = |value: u32, &digit: &u8| Some(value.saturating_mul(16).saturating_add(char::from(digit).to_digit(16)?));
    digits.iter().try_fold(0, push).filter(|_| !digits.is_empty())
}

/// Reads the escape that `bytes` starts with, its backslash left out.
#[inline(always)]
pub(super) fn read_escape(bytes: &[u8]) -> Result<Escape, &'static str> {
    let plain = |value: u32, length| Ok(Escape { value: Some(value), length, legacy: false });
    let continuation = |length| Ok(Escape { value: None, length, legacy: false });
    match *bytes {
        [] => Err(super::lexer::INVALID_TOKEN),
        [b'b', ..] => plain(8, 1),
        [b't', ..] => plain(9, 1),
        [b'n', ..] => plain(10, 1),
        [b'v', ..] => plain(11, 1),
        [b'f', ..] => plain(12, 1),
        [b'r', ..] => plain(13, 1),
        [b'\r', b'\n', ..] => continuation(2),
        [b'\r' | b'\n', ..] => continuation(1),
        [0xE2, 0x80, 0xA8 | 0xA9, ..] => continuation(3),
        [b'x', ..] => plain(bytes.get(1..3).and_then(hex_value).ok_or("Invalid hexadecimal escape sequence")?, 3),
        [b'u', ..] => read_unicode_escape(bytes).and_then(|(value, length)| plain(value, length)),
        [b'0', ..] if !bytes.get(1).is_some_and(u8::is_ascii_digit) => plain(0, 1),
        [first @ b'0'..=b'7', ..] => {
            let digits = bytes.iter().take(if first < b'4' { 3 } else { 2 }).take_while(|b| matches!(b, b'0'..=b'7'));
            let (value, length) = digits.fold((0, 0), |(value, n), digit| (value * 8 + u32::from(digit - b'0'), n + 1));
            Ok(Escape { value: Some(value), length, legacy: true })
        }
        [digit @ (b'8' | b'9'), ..] => Ok(Escape { value: Some(digit.into()), length: 1, legacy: true }),
        [ascii @ ..0x80, ..] => plain(ascii.into(), 1),
        _ => {
            let (point, length) = next_code_point(bytes);
            plain(point, length)
        }
    }
}

/// Reads `uXXXX` or `u{X}`, and gives the code point and the length.
pub(super) fn read_unicode_escape(bytes: &[u8]) -> Result<(u32, usize), &'static str> {
    const INVALID: &str = "Invalid Unicode escape sequence";
    match bytes {
        [b'u', b'{', rest @ ..] => {
            let count = rest.iter().take_while(|digit| digit.is_ascii_hexdigit()).count();
            match hex_value(&rest[..count]) {
                Some(0x110000..) => Err("Undefined Unicode code-point"),
                Some(point) if rest.get(count) == Some(&b'}') => Ok((point, count + 3)),
                _ => Err(INVALID),
            }
        }
        [b'u', ..] => Ok((bytes.get(1..5).and_then(hex_value).ok_or(INVALID)?, 5)),
        _ => Err(INVALID),
    }
}

/// The value of a number's text, which the lexer has checked. A prefix that gives the radix is left out.
pub(super) fn number_value(text: &[u8], radix: u32) -> f64 {
    if text.contains(&b'_') {
        return number_value(&without_separators(text), radix);
    }
    if radix == 10 { number::parse(text) } else { number::parse_radix(text, radix) }
}

pub fn without_separators(digits: &[u8]) -> Vec<u8> {
    digits.iter().copied().filter(|&byte| byte != b'_').collect()
}
