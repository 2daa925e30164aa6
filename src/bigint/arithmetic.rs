//! The arithmetic operators: signs, limits and special cases.

use super::limbs::{self, Limbs};
use super::{BigInt, Error, MAX_BITS, Poll, Ref, Result, divide, multiply};

impl Ref<'_> {
    /// The `+` operator.
    pub fn plus(self, other: Ref) -> Result {
        let (large, small) =
            if limbs::compare(self.limbs, other.limbs).is_lt() { (other, self) } else { (self, other) };
        let mut sum = Limbs::padded(large.limbs, large.limbs.len() + 1);
        if large.negative == small.negative {
            limbs::add(&mut sum, small.limbs);
        } else {
            limbs::subtract(&mut sum, small.limbs);
        }
        BigInt::checked(large.negative, sum)
    }

    /// The `-` operator.
    pub fn minus(self, other: Ref) -> Result {
        self.plus(other.negate())
    }

    /// The `*` operator.
    pub fn multiply(self, other: Ref, poll: Poll) -> Result {
        let negative = self.negative != other.negative;
        if self.bit_length() + other.bit_length() > MAX_BITS + 1 {
            return Err(Error::TooBig);
        }
        BigInt::checked(negative, multiply::product(self.limbs, other.limbs, poll)?)
    }

    /// The `/` operator, which rounds toward zero.
    pub fn divide(self, divisor: Ref, poll: Poll) -> Result {
        let (quotient, _) = divide::quotient_and_remainder(self.limbs, divisor.limbs, poll)?;
        Ok(BigInt::new(self.negative != divisor.negative, quotient))
    }

    /// The `%` operator, whose result has the sign of the dividend.
    pub fn remainder(self, divisor: Ref, poll: Poll) -> Result {
        let (_, remainder) = divide::quotient_and_remainder(self.limbs, divisor.limbs, poll)?;
        Ok(BigInt::new(self.negative, remainder))
    }

    /// The `**` operator.
    pub fn power(self, exponent: Ref, poll: Poll) -> Result {
        let exponent = match (self.limbs, exponent.limbs) {
            _ if exponent.negative => return Err(Error::NegativeExponent),
            (_, []) => return Ok(Ref::ONE.into()),
            ([] | [1], [low, ..]) => return Ok(if low % 2 == 0 { self.abs() } else { self }.into()),
            (_, &[exponent]) if self.log2() * exponent as f64 <= MAX_BITS as f64 => exponent,
            _ => return Err(Error::TooBig),
        };
        // The factors of two become one shift at the end.
        let twos = limbs::trailing_zeros(self.limbs);
        let odd = self.right_by(twos);
        let mut result = odd.clone();
        for bit in (0..exponent.ilog2()).rev() {
            result = result.as_ref().multiply(result.as_ref(), poll)?;
            if exponent >> bit & 1 == 1 {
                result = result.as_ref().multiply(odd.as_ref(), poll)?;
            }
        }
        if twos == 0 { Ok(result) } else { result.as_ref().left_by(twos * exponent) }
    }

    /// About the logarithm of the magnitude, which is not zero.
    fn log2(self) -> f64 {
        let dropped = self.bit_length().saturating_sub(53);
        dropped as f64 + (limbs::window(self.limbs, dropped) as f64).log2()
    }
}
