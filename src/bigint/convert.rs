//! To and from machine numbers.

use std::cmp::Ordering;

use super::limbs;
use super::{BigInt, Ref};
use crate::number::{decompose, power_of_two};

impl From<i128> for BigInt {
    #[inline]
    fn from(value: i128) -> BigInt {
        BigInt { negative: value < 0, limbs: value.unsigned_abs().into() }
    }
}

impl From<i64> for BigInt {
    #[inline]
    fn from(value: i64) -> BigInt {
        i128::from(value).into()
    }
}

impl From<u64> for BigInt {
    #[inline]
    fn from(value: u64) -> BigInt {
        i128::from(value).into()
    }
}

impl BigInt {
    /// The integer equal to `number`, if there is one.
    pub fn from_f64(number: f64) -> Option<BigInt> {
        if number.abs() < power_of_two(63) {
            let int = number as i64;
            return (int as f64 == number).then(|| int.into());
        }
        let (mantissa, exponent) = decompose(number);
        number.is_finite().then(|| BigInt::new(number < 0.0, limbs::shifted_left(&[mantissa], exponent as u64)))
    }
}

impl Ref<'_> {
    /// The value modulo 2^64.
    #[inline]
    pub fn wrap_to_u64(self) -> u64 {
        let low = self.limbs.first().copied().unwrap_or(0);
        if self.negative { low.wrapping_neg() } else { low }
    }

    /// The value, if it fits.
    #[inline]
    pub fn to_i64(self) -> Option<i64> {
        let value = self.wrap_to_u64() as i64;
        (self.limbs.len() <= 1 && (value < 0) == self.negative).then_some(value)
    }

    /// The value, if its magnitude is below 2^127.
    #[inline(always)]
    pub fn to_i128(self) -> Option<i128> {
        let magnitude = match *self.limbs {
            [low] => low.into(),
            [] => 0,
            [low, high] if high >> 63 == 0 => i128::from(high) << 64 | i128::from(low),
            _ => return None,
        };
        Some(if self.negative { -magnitude } else { magnitude })
    }

    /// The nearest double, ties to even.
    #[inline]
    pub fn to_f64(self) -> f64 {
        self.to_i64().map_or_else(|| self.to_f64_scaled(0), |int| int as f64)
    }

    /// The double nearest to `self * 2^exponent`. The exponent is at least -1074, so a subnormal result is exact.
    pub fn to_f64_scaled(self, exponent: i32) -> f64 {
        let dropped = self.bit_length().saturating_sub(64);
        // The dropped bits can only break a tie.
        let top = limbs::window(self.limbs, dropped) | u64::from(limbs::trailing_zeros(self.limbs) < dropped);
        let exponent = (dropped as i32 + exponent).min(1024);
        let magnitude = top as f64 * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
        if self.negative { -magnitude } else { magnitude }
    }

    /// Compares exactly. NaN has no order.
    pub fn compare_f64(self, number: f64) -> Option<Ordering> {
        // Rounding keeps order, so only a draw needs a closer look.
        Some(match self.to_f64().partial_cmp(&number)? {
            Ordering::Equal => match BigInt::from_f64(number) {
                Some(integer) => self.cmp(&integer.as_ref()),
                None => 0f64.total_cmp(&number),
            },
            order => order,
        })
    }
}
