//! IEEE 754 binary16: a sign, five bits of exponent and ten of fraction.

use super::{decompose, power_of_two};

const INFINITY: u16 = 0x7C00;
const NAN: u16 = 0x7E00;

/// The bits of the nearest binary16, ties to even. Going through `f32` would round twice.
pub fn to_f16(number: f64) -> u16 {
    if number.is_nan() {
        return NAN;
    }
    let sign = (number.to_bits() >> 48) as u16 & 0x8000;
    if number.abs() >= 65520.0 {
        return sign | INFINITY;
    }
    // Subnormals share the least exponent.
    let exponent = (decompose(number).1 + 52).max(-14);
    // The last place of this sum is the last place of the result, so the addition rounds the mantissa.
    let mantissa = (number.abs() + power_of_two(exponent + 42)).to_bits() as u16;
    // The mantissa's leading bit, and any carry out of it, add to the exponent.
    sign | ((((exponent + 14) as u16) << 10) + mantissa)
}

/// The value of a binary16. Every NaN becomes the canonical one.
pub fn from_f16(bits: u16) -> f64 {
    let fraction = bits & 0x3FF;
    let magnitude = match i32::from(bits >> 10 & 0x1F) {
        0 => f64::from(fraction) * power_of_two(-24),
        0x1F if fraction == 0 => f64::INFINITY,
        0x1F => return f64::NAN,
        exponent => f64::from(fraction | 0x400) * power_of_two(exponent - 25),
    };
    if bits & 0x8000 == 0 { magnitude } else { -magnitude }
}
