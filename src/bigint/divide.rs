//! Quotients and remainders of magnitudes.

use super::limbs::{self, Limbs};
use super::{Error, Poll, Result, keep_going, multiply};

/// The length of quotient and divisor from which it pays to divide by halves.
const RECURSIVE_FROM: usize = 64;

/// A limb to divide by, with the reciprocal that turns each division into two multiplications
/// (Möller and Granlund, "Improved division by invariant integers").
#[derive(Clone, Copy)]
pub struct LimbDivisor {
    /// The divisor, shifted until its top bit is set.
    normalized: u64,
    shift: u32,
    reciprocal: u64,
}

impl LimbDivisor {
    pub fn new(divisor: u64) -> LimbDivisor {
        let shift = divisor.leading_zeros();
        let normalized = divisor << shift;
        LimbDivisor { normalized, shift, reciprocal: (join(!normalized, u64::MAX) / u128::from(normalized)) as u64 }
    }

    /// The quotient and remainder of two limbs by `normalized`, which exceeds `high`.
    #[inline(always)]
    fn step(self, high: u64, low: u64) -> (u64, u64) {
        let estimate = u128::from(high) * u128::from(self.reciprocal) + join(high, low);
        let quotient = ((estimate >> 64) as u64).wrapping_add(1);
        let rest = low.wrapping_sub(quotient.wrapping_mul(self.normalized));
        let over = rest > estimate as u64;
        let quotient = quotient.wrapping_sub(over.into());
        let rest = std::hint::select_unpredictable(over, rest.wrapping_add(self.normalized), rest);
        if rest >= self.normalized {
            std::hint::cold_path();
            return (quotient + 1, rest - self.normalized);
        }
        (quotient, rest)
    }

    /// Divides `target` in place, and returns the remainder.
    pub fn divide(self, target: &mut [u64]) -> u64 {
        let mut rest = 0;
        for limb in target.iter_mut().rev() {
            (*limb, rest) = self.step(rest | *limb >> 1 >> (63 - self.shift), *limb << self.shift);
        }
        rest >> self.shift
    }
}

#[inline(always)]
fn join(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

/// Divides trimmed magnitudes.
pub fn quotient_and_remainder(dividend: &[u64], divisor: &[u64], poll: Poll) -> Result<(Limbs, Limbs)> {
    let small = <Limbs as From<u128>>::from;
    let by_machine = |top: u128, bottom: u128| (small(top / bottom), small(top % bottom));
    let copy = || Limbs::padded(dividend, dividend.len());
    Ok(match (dividend, divisor) {
        (_, []) => return Err(Error::DivisionByZero),
        _ if dividend.len() < divisor.len() => (Limbs::default(), copy()),
        (&[low, high], &[bottom]) => by_machine(join(high, low), bottom.into()),
        (&[low, high], &[bottom_low, bottom_high]) => by_machine(join(high, low), join(bottom_high, bottom_low)),
        (_, &[bottom]) => {
            let mut quotient = copy();
            let remainder = LimbDivisor::new(bottom).divide(&mut quotient);
            (quotient, small(remainder.into()))
        }
        (_, [.., top]) => {
            let shift = top.leading_zeros();
            let mut rest = limbs::shifted_left(dividend, shift.into());
            let normalized = limbs::shifted_left(divisor, shift.into());
            let mut quotient = Limbs::zeroed(rest.len() - divisor.len());
            divide(&mut quotient, &mut rest, &normalized[..divisor.len()], poll)?;
            limbs::shift_right(&mut rest[..divisor.len()], shift);
            rest.trim();
            (quotient, rest)
        }
    })
}

/// Fills `quotient` and leaves the remainder in `rest`, which is as long as `quotient` and `divisor` together.
/// The divisor has two limbs or more and its top bit set, and the quotient must fit.
fn divide(quotient: &mut [u64], rest: &mut [u64], divisor: &[u64], poll: Poll) -> Result<()> {
    if quotient.len().min(divisor.len()) < RECURSIVE_FROM {
        by_limbs(quotient, rest, divisor);
        return Ok(());
    }
    keep_going(poll)?;
    if quotient.len() < divisor.len() {
        return by_top_of_divisor(quotient, rest, divisor, poll);
    }
    let half = quotient.len() / 2;
    divide(&mut quotient[half..], &mut rest[half..], divisor, poll)?;
    divide(&mut quotient[..half], &mut rest[..half + divisor.len()], divisor, poll)
}

/// A short quotient depends almost wholly on as many of the divisor's top limbs: they give at most two too much.
fn by_top_of_divisor(quotient: &mut [u64], rest: &mut [u64], divisor: &[u64], poll: Poll) -> Result<()> {
    let (low, top) = divisor.split_at(divisor.len() - quotient.len());
    if rest[divisor.len()..] == *top {
        quotient.fill(u64::MAX);
        rest[divisor.len()..].fill(0);
        limbs::add(&mut rest[low.len()..], top);
    } else {
        divide(quotient, &mut rest[low.len()..], top, poll)?;
    }
    let mut negative = limbs::subtract(rest, &multiply::product(quotient, low, poll)?);
    while negative {
        limbs::subtract(quotient, &[1]);
        negative = !limbs::add(rest, divisor);
    }
    Ok(())
}

/// Knuth's algorithm D.
fn by_limbs(quotient: &mut [u64], rest: &mut [u64], divisor: &[u64]) {
    let &[.., next, top] = divisor else { unreachable!("a divisor of one limb") };
    let by_top = LimbDivisor::new(top);
    for (index, digit) in quotient.iter_mut().enumerate().rev() {
        let window = &mut rest[index..=index + divisor.len()];
        let &[.., third, second, first] = &*window else { unreachable!("a divisor of one limb") };
        let (mut guess, mut left) = if first < top {
            let (guess, left) = by_top.step(first, second);
            (guess, Some(left))
        } else {
            (u64::MAX, second.checked_add(top))
        };
        while let Some(high) = left
            && u128::from(guess) * u128::from(next) > join(high, third)
        {
            guess -= 1;
            left = high.checked_add(top);
        }
        let (window, last) = window.split_at_mut(divisor.len());
        if limbs::subtract_multiple(window, divisor, guess) > first {
            guess -= 1;
            limbs::add(window, divisor);
        }
        last[0] = 0;
        *digit = guess;
    }
}
