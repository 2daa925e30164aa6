//! Text to numbers. Callers trim white space first.

use super::POWERS_OF_TEN;

/// The value of a digit in any radix up to 36. Other bytes give 36 or more.
#[inline]
pub fn digit_value(byte: u8) -> u32 {
    char::from(byte).to_digit(36).unwrap_or(u32::MAX)
}

/// The radix that a prefix such as `0x` names, or 10, and the text after the prefix.
pub fn split_radix_prefix(text: &[u8]) -> (u32, &[u8]) {
    match text {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'o' | b'O', digits @ ..] => (8, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        _ => (10, text),
    }
}

/// StringToNumber.
pub fn parse(ascii: &[u8]) -> f64 {
    match split_radix_prefix(ascii) {
        (10, []) => 0.0,
        (10, _) => {
            let (number, length) = decimal_prefix(ascii);
            if length == ascii.len() { number } else { f64::NAN }
        }
        (radix, digits @ [_, ..]) if count_digits(digits, radix) == digits.len() => parse_radix(digits, radix),
        _ => f64::NAN,
    }
}

/// `parseFloat`: the value of the longest prefix that is a decimal literal.
pub fn parse_float(text: &[u8]) -> f64 {
    decimal_prefix(text).0
}

/// `parseInt`. A radix of 0 means 10, or 16 after `0x`.
pub fn parse_int(text: &[u8], radix: i32) -> f64 {
    let (sign, text) = split_sign(text);
    let (radix, text) = match (radix, text) {
        (0 | 16, [b'0', b'x' | b'X', rest @ ..]) => (16, rest),
        (0, _) => (10, text),
        (2..=36, _) => (radix as u32, text),
        _ => return f64::NAN,
    };
    match count_digits(text, radix) {
        0 => f64::NAN,
        count => sign * parse_radix(&text[..count], radix),
    }
}

/// The value of `digits`, which are all valid in `radix`. It is correctly rounded for 10 and the powers of two.
pub fn parse_radix(digits: &[u8], radix: u32) -> f64 {
    if digits.len() <= 12 {
        return digits.iter().fold(0, |sum, &digit| sum * i64::from(radix) + i64::from(digit_value(digit))) as f64;
    }
    if radix == 10 {
        return parse_float(digits);
    }
    let mut leading = 0u128;
    let mut scale = 1.0;
    for &digit in digits {
        if leading >> 120 == 0 {
            leading = leading * u128::from(radix) + u128::from(digit_value(digit));
        } else {
            // Digits this far down can only break a tie.
            leading |= u128::from(digit != b'0');
            scale *= f64::from(radix);
        }
    }
    leading as f64 * scale
}

fn split_sign(text: &[u8]) -> (f64, &[u8]) {
    match text {
        [b'-', rest @ ..] => (-1.0, rest),
        [b'+', rest @ ..] => (1.0, rest),
        _ => (1.0, text),
    }
}

fn count_digits(text: &[u8], radix: u32) -> usize {
    text.iter().take_while(|&&byte| digit_value(byte) < radix).count()
}

/// Appends the leading decimal digits of `text` to `mantissa`, modulo 2^64, and counts them.
#[inline]
pub fn accumulate_digits<U: Copy + Into<u32>>(text: &[U], mantissa: &mut u64) -> usize {
    let digits = text.iter().map(|&unit| unit.into().wrapping_sub(b'0'.into())).take_while(|&digit| digit < 10);
    digits.fold(0, |count, digit| {
        *mantissa = mantissa.wrapping_mul(10).wrapping_add(digit.into());
        count + 1
    })
}

/// The value of accumulated digits, `whole` of them before the point and `places` after it, if they are few.
#[inline]
pub fn short_decimal_value(mantissa: u64, whole: usize, places: usize) -> Option<f64> {
    // Both operands are exact, so the quotient is correctly rounded.
    (whole + places <= 19 && mantissa <= 1 << 53).then(|| mantissa as i64 as f64 / POWERS_OF_TEN[places])
}

/// The value and length of the longest prefix that is a StrDecimalLiteral; NaN and 0 if there is none.
fn decimal_prefix(text: &[u8]) -> (f64, usize) {
    let (sign, unsigned) = split_sign(text);
    let mut mantissa = 0;
    let whole = accumulate_digits(unsigned, &mut mantissa);
    let (fraction, rest) = match &unsigned[whole..] {
        [b'.', rest @ ..] => {
            let fraction = accumulate_digits(rest, &mut mantissa);
            (fraction, &rest[fraction..])
        }
        rest => (0, rest),
    };
    if whole + fraction == 0 {
        let infinite = |rest: &[u8]| (sign * f64::INFINITY, text.len() - rest.len());
        return unsigned.strip_prefix(b"Infinity").map_or((f64::NAN, 0), infinite);
    }
    let exponent = exponent_length(rest);
    let length = text.len() - rest.len() + exponent;
    if let Some(magnitude) = short_decimal_value(mantissa, whole, fraction).filter(|_| exponent == 0) {
        return (sign * magnitude, length);
    }
    (parse_literal(&text[..length]), length)
}

/// The value of text that is known to be a signed decimal literal.
pub fn parse_literal(literal: &[u8]) -> f64 {
    str::from_utf8(literal).ok().and_then(|literal| literal.parse().ok()).unwrap_or(f64::NAN)
}

/// The length of the ExponentPart at the start of `text`, if there is one.
fn exponent_length(text: &[u8]) -> usize {
    let [b'e' | b'E', signed @ ..] = text else { return 0 };
    let digits = split_sign(signed).1;
    match count_digits(digits, 10) {
        0 => 0,
        count => text.len() - digits.len() + count,
    }
}
