//! Number::toString: the shortest text that reads back as the same number.

use std::fmt::{self, Write};

use super::{MAX_SAFE_INTEGER, POWERS_OF_TEN, decompose, parse};

/// The digits of every radix.
pub const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

const DIGIT_PAIRS: [[u8; 2]; 100] = {
    let mut pairs = [[0; 2]; 100];
    let mut value = 0;
    while value < 100 {
        pairs[value] = [DIGITS[value / 10], DIGITS[value % 10]];
        value += 1;
    }
    pairs
};

/// Room for the text of any number in radix 10.
#[derive(Default)]
pub struct Buffer {
    bytes: [u8; 32],
    length: usize,
}

impl Buffer {
    #[inline]
    fn text(&self, range: std::ops::Range<usize>) -> &str {
        debug_assert!(self.bytes[range.clone()].is_ascii());
        // SAFETY: this module asks only for the text of a number that it has just written, which is ASCII.
        unsafe { str::from_utf8_unchecked(&self.bytes[range]) }
    }

    fn as_str(&self) -> &str {
        self.text(0..self.length)
    }

    /// Between two equally near texts of `number`, `std` takes the greater, and JavaScript the even one.
    /// The last digit is at `index`, and counts `10^place`.
    fn prefer_even(&mut self, number: f64, index: usize, place: i32) {
        if is_tie(number, place) && self.bytes[index] % 2 == 1 {
            self.bytes[index] -= 1;
            if parse(self.as_str().as_bytes()) != number {
                self.bytes[index] += 1;
            }
        }
    }
}

impl Write for Buffer {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = self.bytes.get_mut(self.length..self.length + text.len());
        room.ok_or(fmt::Error)?.copy_from_slice(text.as_bytes());
        self.length += text.len();
        Ok(())
    }
}

/// Writes the decimal digits of `value` at the end of `out`, and returns where they start.
#[inline]
pub fn write_decimal(mut value: u64, out: &mut [u8]) -> usize {
    let mut start = out.len();
    while value >= 100 {
        start -= 2;
        out[start..start + 2].copy_from_slice(&DIGIT_PAIRS[(value % 100) as usize]);
        value /= 100;
    }
    let [tens, ones] = DIGIT_PAIRS[value as usize];
    out[start - 1] = ones;
    if value < 10 {
        return start - 1;
    }
    out[start - 2] = tens;
    start - 2
}

/// As [`write_decimal`], in any radix.
#[inline]
pub fn write_digits(mut value: u64, radix: u32, out: &mut [u8]) -> usize {
    if radix == 10 {
        return write_decimal(value, out);
    }
    let (radix, mut start) = (u64::from(radix), out.len());
    loop {
        let rest = if radix.is_power_of_two() { value >> radix.trailing_zeros() } else { value / radix };
        start -= 1;
        (out[start], value) = (DIGITS[(value - rest * radix) as usize], rest);
        if value == 0 {
            return start;
        }
    }
}

/// Number::toString of an integer.
#[inline]
pub fn format_int(int: i32, buffer: &mut Buffer) -> &str {
    format_scaled(int < 0, int.unsigned_abs().into(), 0, buffer)
}

/// The text of `magnitude / 10^places`, with exactly that many places, of which there may be 29.
#[inline]
pub(super) fn format_scaled(negative: bool, magnitude: u64, places: usize, buffer: &mut Buffer) -> &str {
    let bytes = &mut buffer.bytes;
    *bytes = [b'0'; 32];
    let mut start = write_decimal(magnitude, bytes);
    if places > 0 {
        let point = bytes.len() - places - 1;
        start = start.min(point) - 1;
        bytes.copy_within(1..=point, 0);
        bytes[point] = b'.';
    }
    if negative {
        start -= 1;
        bytes[start] = b'-';
    }
    buffer.text(start..32)
}

/// Number::toString.
pub fn format(number: f64, buffer: &mut Buffer) -> &str {
    let magnitude = number.abs();
    let whole = magnitude as i64;
    if whole as f64 == magnitude && magnitude <= MAX_SAFE_INTEGER {
        return format_scaled(number < 0.0, whole as u64, 0, buffer);
    }
    if let Some((scaled, places)) = short_decimal(magnitude) {
        return format_scaled(number < 0.0, scaled, places, buffer);
    }
    if !number.is_finite() {
        return if number.is_nan() { "NaN" } else { &"-Infinity"[usize::from(number > 0.0)..] };
    }
    buffer.length = 0;
    if (1e-6..1e21).contains(&magnitude) {
        write!(buffer, "{number}").expect("the buffer holds any number");
        if let Some(point) = buffer.as_str().bytes().position(|byte| byte == b'.') {
            buffer.prefer_even(number, buffer.length - 1, point as i32 + 1 - buffer.length as i32);
        }
    } else {
        let mut scratch = Buffer::default();
        let (digits, exponent) = shortest(magnitude, &mut scratch);
        write_scientific(buffer, number < 0.0, digits, exponent).expect("the buffer holds any number");
    }
    buffer.as_str()
}

/// The power of ten of the first digit, or one more, for a magnitude between 1e-100 and 1e100.
pub(super) fn decimal_exponent_bound(magnitude: f64) -> i32 {
    // 1233 / 4096 approximates log10(2).
    ((decompose(magnitude).1 + 53) * 1233) >> 12
}

/// The fraction `magnitude` as `scaled / 10^places`, if it has few digits, as prices and measurements do.
/// No two decimals of 15 digits read as the same double, so one that reads back is the shortest.
fn short_decimal(magnitude: f64) -> Option<(u64, usize)> {
    if !(1e-6..1e14).contains(&magnitude) {
        return None;
    }
    let mut places = (14 - decimal_exponent_bound(magnitude)) as usize;
    let scale = POWERS_OF_TEN[places];
    let scaled = (magnitude * scale + 0.5) as i64;
    if scaled as f64 / scale != magnitude {
        return None;
    }
    let mut scaled = scaled as u64;
    for (zeros, divisor) in [(8, 100_000_000), (4, 10_000), (2, 100), (1, 10)] {
        if scaled.is_multiple_of(divisor) {
            scaled /= divisor;
            places -= zeros;
        }
    }
    Some((scaled, places))
}

/// The fewest digits that identify the finite `magnitude`, and the power of ten of the first.
pub fn shortest(magnitude: f64, scratch: &mut Buffer) -> (&str, i32) {
    scratch.length = 0;
    write!(scratch, "{magnitude:e}").expect("the buffer holds any number");
    let (mantissa, exponent) = split_exponent(scratch.as_str());
    let end = mantissa.len();
    scratch.prefer_even(magnitude, end - 1, exponent - end.saturating_sub(2) as i32);
    // The first digit moves over the point.
    let start = usize::from(end > 1);
    scratch.bytes[start] = scratch.bytes[0];
    (scratch.text(start..end), exponent)
}

/// Splits what `{:e}` writes.
pub(super) fn split_exponent(text: &str) -> (&str, i32) {
    let mark = text.bytes().rposition(|byte| byte == b'e').expect("an exponent");
    (&text[..mark], text[mark + 1..].parse().expect("an exponent"))
}

/// Whether `magnitude` lies exactly halfway between two multiples of `10^place`.
pub(super) fn is_tie(magnitude: f64, place: i32) -> bool {
    let (mantissa, exponent) = decompose(magnitude);
    mantissa != 0
        && exponent + mantissa.trailing_zeros() as i32 == place - 1
        && 5u64.checked_pow(place.max(0) as u32).is_some_and(|fives| mantissa.is_multiple_of(fives))
}

/// Writes `digits`, the first of which counts `10^exponent`, without an exponent. They must reach the units.
pub(super) fn write_positional(out: &mut dyn Write, negative: bool, digits: &str, exponent: i32) -> fmt::Result {
    if negative {
        out.write_str("-")?;
    }
    let parts = match usize::try_from(exponent).map(|exponent| exponent + 1) {
        Err(_) => [&"0.00000"[..(1 - exponent) as usize], digits, ""],
        Ok(whole) if whole < digits.len() => [&digits[..whole], ".", &digits[whole..]],
        Ok(_) => [digits, "", ""],
    };
    parts.into_iter().try_for_each(|part| out.write_str(part))
}

/// Writes `digits`, the first of which counts `10^exponent`, with an exponent.
pub(super) fn write_scientific(out: &mut dyn Write, negative: bool, digits: &str, exponent: i32) -> fmt::Result {
    write_positional(out, negative, digits, 0)?;
    write!(out, "e{exponent:+}")
}

/// Number::toString in a radix from 2 to 36.
pub fn format_radix(number: f64, radix: u32) -> String {
    if radix == 10 || !number.is_finite() {
        return format(number, &mut Buffer::default()).to_owned();
    }
    let magnitude = number.abs();
    let (fraction, carry) = fraction_digits(magnitude, radix);
    let mut whole = magnitude.trunc() + f64::from(carry);
    // Digits, last first.
    let mut text = Vec::with_capacity(fraction.len() + 16);
    text.extend(fraction.iter().rev().map(|&digit| DIGITS[digit as usize]));
    if !fraction.is_empty() {
        text.push(b'.');
    }
    // Digits beyond the precision of a double are written as zeros.
    let base = f64::from(radix);
    while whole / base > MAX_SAFE_INTEGER {
        whole /= base;
        text.push(b'0');
    }
    if whole > MAX_SAFE_INTEGER {
        let digit = whole % base;
        text.push(DIGITS[digit as usize]);
        whole = (whole - digit) / base;
    }
    let mut leading = [0; 64];
    let start = write_digits(whole as u64, radix, &mut leading);
    text.extend(leading[start..].iter().rev());
    if number < 0.0 {
        text.push(b'-');
    }
    text.into_iter().rev().map(char::from).collect()
}

/// As many digits after the point as tell `magnitude` from its neighbours, and whether rounding them carried out.
fn fraction_digits(magnitude: f64, radix: u32) -> (Vec<u8>, bool) {
    let mut digits = Vec::new();
    let mut rest = magnitude.fract();
    let mut slack = ((magnitude.next_up() - magnitude) / 2.0).max(0f64.next_up());
    while rest >= slack {
        rest *= f64::from(radix);
        slack *= f64::from(radix);
        let digit = rest as u8;
        rest -= f64::from(digit);
        digits.push(digit);
        if (rest > 0.5 || (rest == 0.5 && digit % 2 == 1)) && rest + slack > 1.0 {
            while digits.pop_if(|last| u32::from(*last) == radix - 1).is_some() {}
            let carry = digits.last_mut().map(|last| *last += 1).is_none();
            return (digits, carry);
        }
    }
    (digits, false)
}
