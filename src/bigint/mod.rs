//! Integers of any size.
//!
//! An integer is a sign and a magnitude in 64-bit limbs, least significant first. Operations read a borrowed
//! [`Ref`], so the limbs can stay in the JavaScript heap, and give an owned [`BigInt`].
//!
//! | Operation | Small | Large | Huge |
//! |---|---|---|---|
//! | multiplication | by columns | Karatsuba | number-theoretic transform |
//! | division | Knuth's algorithm D | Burnikel-Ziegler | |
//! | parsing, printing | a limb at a time | by halves | |

mod arithmetic;
mod bits;
mod convert;
mod divide;
mod limbs;
mod multiply;
mod text;
mod transform;

use std::cmp::Ordering;
use std::fmt;

use limbs::Limbs;

/// The most bits that a magnitude may have.
pub const MAX_BITS: u64 = 1 << 30;

/// Long operations call this often, and give up when it returns true.
pub type Poll<'a> = &'a dyn Fn() -> bool;

/// Lets an operation run to its end.
pub const NEVER: Poll = &|| false;

/// Why an operation has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    TooBig,
    DivisionByZero,
    NegativeExponent,
    /// The [`Poll`] asked to stop.
    Interrupted,
}

impl Error {
    /// The message of the `RangeError`.
    pub fn message(self) -> &'static str {
        match self {
            Error::TooBig => "Maximum BigInt size exceeded",
            Error::DivisionByZero => "Division by zero",
            Error::NegativeExponent => "Exponent must be non-negative",
            Error::Interrupted => "Interrupted",
        }
    }
}

pub type Result<T = BigInt> = std::result::Result<T, Error>;

fn keep_going(poll: Poll) -> Result<()> {
    if poll() { Err(Error::Interrupted) } else { Ok(()) }
}

/// A borrowed integer. The last limb is not zero, so zero has no limbs; and zero is not negative.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ref<'a> {
    pub negative: bool,
    pub limbs: &'a [u64],
}

impl<'a> Ref<'a> {
    pub const ZERO: Ref<'static> = Ref { negative: false, limbs: &[] };
    pub const ONE: Ref<'static> = Ref { negative: false, limbs: &[1] };

    #[inline]
    pub fn is_zero(self) -> bool {
        self.limbs.is_empty()
    }

    /// The count of bits in the magnitude.
    #[inline]
    pub fn bit_length(self) -> u64 {
        self.limbs.last().map_or(0, |top| self.limbs.len() as u64 * 64 - u64::from(top.leading_zeros()))
    }

    /// Unary `-`.
    #[inline]
    pub fn negate(self) -> Ref<'a> {
        Ref { negative: !self.negative && !self.is_zero(), limbs: self.limbs }
    }

    fn abs(self) -> Ref<'a> {
        Ref { negative: false, limbs: self.limbs }
    }
}

impl Ord for Ref<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.negative, other.negative) {
            (false, false) => limbs::compare(self.limbs, other.limbs),
            (true, true) => limbs::compare(other.limbs, self.limbs),
            (negative, other_negative) => other_negative.cmp(&negative),
        }
    }
}

impl PartialOrd for Ref<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Writes decimal digits.
impl fmt::Display for Ref<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.to_string_radix(10, NEVER).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Ref<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{self}n")
    }
}

/// An owned integer. Small ones need no allocation.
#[derive(Clone, Default)]
pub struct BigInt {
    negative: bool,
    limbs: Limbs,
}

impl BigInt {
    /// The integer with this magnitude, which may have zeros on top.
    #[inline]
    fn new(negative: bool, mut limbs: Limbs) -> BigInt {
        limbs.trim();
        BigInt { negative: negative && !limbs.is_empty(), limbs }
    }

    /// As [`BigInt::new`], for a result that may have outgrown the limit.
    #[inline]
    fn checked(negative: bool, limbs: Limbs) -> Result {
        let integer = BigInt::new(negative, limbs);
        if integer.limbs.len() as u64 > MAX_BITS / 64 { Err(Error::TooBig) } else { Ok(integer) }
    }

    #[inline]
    pub fn as_ref(&self) -> Ref<'_> {
        Ref { negative: self.negative, limbs: &self.limbs }
    }
}

impl From<Ref<'_>> for BigInt {
    #[inline]
    fn from(integer: Ref) -> BigInt {
        BigInt { negative: integer.negative, limbs: Limbs::padded(integer.limbs, integer.limbs.len()) }
    }
}

impl PartialEq for BigInt {
    fn eq(&self, other: &BigInt) -> bool {
        self.as_ref() == other.as_ref()
    }
}

impl Eq for BigInt {}

impl fmt::Display for BigInt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&self.as_ref(), out)
    }
}

impl fmt::Debug for BigInt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&self.as_ref(), out)
    }
}
