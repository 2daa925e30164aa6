//! The operators that see an integer as an endless string of bits in two's complement.

use super::limbs::{self, Limbs};
use super::{BigInt, Error, MAX_BITS, Ref, Result};

impl Ref<'_> {
    /// The `&` operator.
    pub fn and(self, other: Ref) -> Result {
        // A mask bounds the result, however long the other operand is.
        let bound = |operand: Ref| if operand.negative { usize::MAX } else { operand.limbs.len() };
        self.combine(other, bound(self).min(bound(other)), |a, b| a & b)
    }

    /// The `|` operator.
    pub fn or(self, other: Ref) -> Result {
        self.combine(other, usize::MAX, |a, b| a | b)
    }

    /// The `^` operator.
    pub fn xor(self, other: Ref) -> Result {
        self.combine(other, usize::MAX, |a, b| a ^ b)
    }

    /// Applies `operator` to each pair of limbs. The result is known to need at most `bound` of them.
    #[inline]
    fn combine(self, other: Ref, bound: usize, operator: impl Fn(u64, u64) -> u64) -> Result {
        let negative = operator(self.negative.into(), other.negative.into()) != 0;
        let length = bound.min(self.limbs.len().max(other.limbs.len())) + usize::from(negative);
        let mut result = self.twos_complement(length);
        for (limb, &operand) in result.iter_mut().zip(other.twos_complement(length).iter()) {
            *limb = operator(*limb, operand);
        }
        if negative {
            limbs::negate(&mut result);
        }
        BigInt::checked(negative, result)
    }

    /// The lowest `length` limbs in two's complement.
    #[inline]
    fn twos_complement(self, length: usize) -> Limbs {
        let mut result = Limbs::padded(&self.limbs[..length.min(self.limbs.len())], length);
        if self.negative {
            limbs::negate(&mut result);
        }
        result
    }

    /// The `<<` operator.
    pub fn shift_left(self, count: Ref) -> Result {
        let distance = match *count.limbs {
            [] => 0,
            [distance] => distance,
            _ => u64::MAX,
        };
        if count.negative { Ok(self.right_by(distance)) } else { self.left_by(distance) }
    }

    /// The `>>` operator, which rounds down.
    pub fn shift_right(self, count: Ref) -> Result {
        self.shift_left(count.negate())
    }

    pub(super) fn left_by(self, distance: u64) -> Result {
        if self.is_zero() {
            return Ok(BigInt::default());
        }
        if distance > MAX_BITS - self.bit_length() {
            return Err(Error::TooBig);
        }
        Ok(BigInt::new(self.negative, limbs::shifted_left(self.limbs, distance)))
    }

    pub(super) fn right_by(self, distance: u64) -> BigInt {
        let kept = self.limbs.get((distance / 64) as usize..).unwrap_or_default();
        let mut result = Limbs::padded(kept, kept.len() + 1);
        limbs::shift_right(&mut result, (distance % 64) as u32);
        if self.negative && limbs::trailing_zeros(self.limbs) < distance {
            limbs::add(&mut result, &[1]);
        }
        BigInt::new(self.negative, result)
    }

    /// `BigInt.asUintN`: the lowest `bits` bits.
    pub fn as_uint_n(self, bits: u64) -> Result {
        if !self.negative && self.bit_length() <= bits {
            return Ok(self.into());
        }
        if bits > MAX_BITS {
            return Err(Error::TooBig);
        }
        let mut result = self.twos_complement(bits.div_ceil(64) as usize);
        clear_above(&mut result, bits);
        Ok(BigInt::new(false, result))
    }

    /// `BigInt.asIntN`: the lowest `bits` bits, the highest of them being the sign.
    pub fn as_int_n(self, bits: u64) -> BigInt {
        if self.bit_length() < bits {
            return self.into();
        }
        let mut result = self.twos_complement(bits.div_ceil(64) as usize);
        let negative = bits > 0 && limbs::window(&result, bits - 1) & 1 == 1;
        if negative {
            limbs::negate(&mut result);
        }
        clear_above(&mut result, bits);
        BigInt::new(negative, result)
    }
}

/// Keeps the lowest `bits` bits, which reach into the last limb.
fn clear_above(limbs: &mut [u64], bits: u64) {
    if let Some(top) = limbs.last_mut() {
        *top &= u64::MAX >> (bits.wrapping_neg() % 64);
    }
}
