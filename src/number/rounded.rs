//! Text with a chosen count of digits. JavaScript rounds a tie away from zero, where `std` rounds it to even.

use std::fmt::{self, Write};

use super::print::{
    decimal_exponent_bound, format_scaled, is_tie, shortest, split_exponent, write_positional, write_scientific,
};
use super::{Buffer, decompose, format};

type Layout = fn(&mut dyn Write, bool, &str, i32) -> fmt::Result;

/// `toFixed`.
pub fn format_fixed(number: f64, places: usize) -> String {
    let magnitude = number.abs();
    if magnitude >= 1e21 || number.is_nan() {
        return format(number, &mut Buffer::default()).to_owned();
    }
    if let Some(scaled) = scale_exactly(magnitude, places) {
        return format_scaled(number < 0.0, scaled, places, &mut Buffer::default()).to_owned();
    }
    let sign = if number < 0.0 { "-" } else { "" };
    if is_tie(magnitude, -(places as i32)) {
        // With no places, `scale_exactly` took every tie. The others end in 25 or 75, so nothing carries.
        let mut text = format!("{sign}{magnitude:.0$}", places + 1);
        let last = if text.ends_with("25") { "3" } else { "8" };
        text.replace_range(text.len() - 2.., last);
        return text;
    }
    format!("{sign}{magnitude:.places$}")
}

/// `magnitude * 10^places` rounded to an integer, if machine integers can hold the work.
fn scale_exactly(magnitude: f64, places: usize) -> Option<u64> {
    let (mantissa, exponent) = decompose(magnitude);
    let product = u128::from(mantissa) * u128::from(10u64.checked_pow(places as u32)?);
    let halves = product.unbounded_shr(u32::try_from(-exponent - 1).ok()?);
    halves.div_ceil(2).try_into().ok()
}

/// `toExponential`. Without `places`, as many digits as identify the number.
pub fn format_exponential(number: f64, places: Option<usize>) -> String {
    if !number.is_finite() {
        return format(number, &mut Buffer::default()).to_owned();
    }
    let mut scratch = Buffer::default();
    let (digits, exponent) = match places {
        Some(places) => significant(number.abs(), places + 1),
        None => {
            let (digits, exponent) = shortest(number.abs(), &mut scratch);
            (digits.to_owned(), exponent)
        }
    };
    lay_out(write_scientific, number, &digits, exponent)
}

/// `toPrecision`, with one digit or more.
pub fn format_precision(number: f64, precision: usize) -> String {
    if !number.is_finite() {
        return format(number, &mut Buffer::default()).to_owned();
    }
    let (digits, exponent) = significant(number.abs(), precision);
    let layout = if (-6..precision as i32).contains(&exponent) { write_positional } else { write_scientific };
    lay_out(layout, number, &digits, exponent)
}

fn lay_out(layout: Layout, number: f64, digits: &str, exponent: i32) -> String {
    let mut text = String::with_capacity(digits.len() + 8);
    layout(&mut text, number < 0.0, digits, exponent).expect("a string grows");
    text
}

/// `magnitude` rounded to `count` digits, and the power of ten of the first.
fn significant(magnitude: f64, count: usize) -> (String, i32) {
    if (1e-19..1e15).contains(&magnitude) {
        // The exponent is the least that does not give a digit too many.
        let bound = decimal_exponent_bound(magnitude);
        for exponent in bound - 1..=bound + 1 {
            let places = usize::try_from(count as i32 - 1 - exponent).ok();
            let Some(scaled) = places.and_then(|places| scale_exactly(magnitude, places)) else { break };
            if scaled.checked_ilog10() == Some(count as u32 - 1) {
                return (format_scaled(false, scaled, 0, &mut Buffer::default()).to_owned(), exponent);
            }
        }
    }
    let ties_to_even = |count: usize| {
        let text = format!("{magnitude:.0$e}", count - 1);
        let (mantissa, exponent) = split_exponent(&text);
        (mantissa.replace('.', ""), exponent)
    };
    let (mut digits, exponent) = ties_to_even(count);
    // A tie that went down left an even digit, so nothing carries.
    if is_tie(magnitude, exponent + 1 - count as i32)
        && ties_to_even(count + 1).0.starts_with(&digits)
        && let Some(last) = digits.pop()
    {
        digits.push(char::from(last as u8 + 1));
    }
    (digits, exponent)
}
