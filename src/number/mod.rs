//! Exact arithmetic and conversions between numbers and text.
//!
//! The interpreter, compiled traces and the constant folder all call these functions, so they agree to the bit.

mod arithmetic;
mod float16;
pub mod libm;
mod parse;
mod print;
mod rounded;

pub use arithmetic::{
    canonical, decompose, exact_int32, max, min, power, power_of_two, remainder, round, to_int32, to_uint8_clamp,
};
pub use float16::{from_f16, to_f16};
pub use parse::{
    accumulate_digits, digit_value, parse, parse_float, parse_int, parse_literal, parse_radix, short_decimal_value,
    split_radix_prefix,
};
pub use print::{Buffer, DIGITS, format, format_int, format_radix, shortest, write_decimal, write_digits};
pub use rounded::{format_exponential, format_fixed, format_precision};

/// The greatest integer `n` for which `n` and `n + 1` are both doubles.
pub const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// The powers of ten that are doubles.
const POWERS_OF_TEN: [f64; 23] = {
    let mut powers = [1.0; 23];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10.0;
        exponent += 1;
    }
    powers
};
