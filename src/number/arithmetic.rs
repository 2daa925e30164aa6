//! The operations on doubles that JavaScript defines differently from the processor or from C.

use super::MAX_SAFE_INTEGER;

const TWO_TO_THE_52: f64 = (1u64 << 52) as f64;
const TWO_TO_THE_63: f64 = (1u64 << 63) as f64;

/// The magnitude of a finite number as `mantissa * 2^exponent`, the mantissa having at most 53 bits.
#[inline]
pub fn decompose(number: f64) -> (u64, i32) {
    let bits = number.to_bits();
    let fraction = bits & ((1 << 52) - 1);
    match (bits >> 52) as i32 & 0x7FF {
        0 => (fraction, -1074),
        biased => (fraction | 1 << 52, biased - 1075),
    }
}

/// Two to the power of `exponent`, which must be in `-1022..=1023`.
#[inline]
pub fn power_of_two(exponent: i32) -> f64 {
    debug_assert!((-1022..=1023).contains(&exponent));
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// ToInt32: the integer part modulo 2^32.
#[inline]
pub fn to_int32(number: f64) -> i32 {
    if number.abs() < TWO_TO_THE_63 {
        // SAFETY: the number is finite and its integer part fits.
        unsafe { number.to_int_unchecked::<i64>() as i32 }
    } else {
        huge_to_int32(number)
    }
}

/// Infinities and NaN decompose with an exponent that shifts every bit out.
#[cold]
fn huge_to_int32(number: f64) -> i32 {
    let (mantissa, exponent) = decompose(number);
    let low = mantissa.unbounded_shl(exponent as u32) as i32;
    if number < 0.0 { low.wrapping_neg() } else { low }
}

/// The `i32` that is the same value as `number`. There is none for -0.
#[inline]
pub fn exact_int32(number: f64) -> Option<i32> {
    // Adding 1.5 * 2^52 leaves a small integer in the low bits, without the range checks of a cast.
    let int = (number + 1.5 * TWO_TO_THE_52).to_bits() as i32;
    (f64::from(int).to_bits() == number.to_bits()).then_some(int)
}

/// ToUint8Clamp: the nearest byte, ties to even.
#[inline]
pub fn to_uint8_clamp(number: f64) -> u8 {
    // The addition rounds away the fraction.
    if number > 0.0 { (number.min(255.0) + TWO_TO_THE_52).to_bits() as u8 } else { 0 }
}

/// Replaces every NaN by one and the same. Which NaN arithmetic gives depends on the order of its operands, which
/// compiled code may change, so no other may reach a buffer.
#[inline(always)]
pub const fn canonical(number: f64) -> f64 {
    if number.is_nan() { f64::NAN } else { number }
}

/// The `%` operator.
pub extern "C" fn remainder(dividend: f64, divisor: f64) -> f64 {
    if dividend.abs() < divisor.abs() {
        return dividend;
    }
    // `fmod` works a bit at a time. One integer division does, when the operands are of comparable size.
    let (top, top_exponent) = decompose(dividend);
    let (bottom, bottom_exponent) = decompose(divisor);
    let gap = top_exponent - bottom_exponent;
    if !dividend.is_finite() || !(-1022..=971).contains(&bottom_exponent) || gap > 64 {
        return dividend % divisor;
    }
    let spare = (bottom.trailing_zeros() as i32).min(gap);
    let (bottom, gap) = (bottom >> spare, gap - spare);
    let rest = if gap <= 11 { (top << gap) % bottom } else { ((u128::from(top) << gap) % u128::from(bottom)) as u64 };
    (rest as i64 as f64 * power_of_two(bottom_exponent + spare)).copysign(dividend)
}

/// The `**` operator.
pub extern "C" fn power(base: f64, exponent: f64) -> f64 {
    match exact_int32(exponent) {
        Some(2) => return base * base,
        Some(exponent @ -1022..=1023) if base == 2.0 => return power_of_two(exponent),
        Some(exponent @ 0..=33) if exact_int32(base).is_some() => {
            let product = multiply_out(base, exponent as u32);
            if product.abs() <= MAX_SAFE_INTEGER {
                return product;
            }
        }
        Some(_) => {}
        None if exponent == 0.5 && base > 0.0 => return base.sqrt(),
        // C gives 1 here.
        None if !exponent.is_finite() && base.abs() == 1.0 => return f64::NAN,
        None => {}
    }
    base.powf(exponent)
}

/// A power by repeated squaring. It is exact for an integer base while the result is a safe integer.
fn multiply_out(mut base: f64, mut exponent: u32) -> f64 {
    let mut product = 1.0;
    while exponent != 0 {
        if exponent & 1 == 1 {
            product *= base;
        }
        base *= base;
        exponent >>= 1;
    }
    product
}

/// `Math.round`: the nearest integer, ties toward positive infinity.
pub extern "C" fn round(number: f64) -> f64 {
    if number.abs() >= TWO_TO_THE_52 {
        return number;
    }
    let shift = TWO_TO_THE_52.copysign(number);
    let even = (number + shift) - shift;
    (if number - even == 0.5 { even + 1.0 } else { even }).copysign(number)
}

/// `Math.max` of two numbers: NaN wins, and 0 is above -0.
pub extern "C" fn max(a: f64, b: f64) -> f64 {
    match a.partial_cmp(&b) {
        Some(std::cmp::Ordering::Less) => b,
        Some(std::cmp::Ordering::Equal) => f64::from_bits(a.to_bits() & b.to_bits()),
        Some(std::cmp::Ordering::Greater) => a,
        None => f64::NAN,
    }
}

/// `Math.min` of two numbers: NaN wins, and -0 is below 0.
pub extern "C" fn min(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { -max(-a, -b) }
}
