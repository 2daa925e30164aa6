//! Magnitudes: their storage, and the operations that take one pass over them.

use std::cmp::Ordering;
use std::ops::{Deref, DerefMut};

/// Enough for the product of two 128-bit numbers.
const INLINE: usize = 4;

/// A run of limbs whose length is chosen once and can only shrink.
#[derive(Clone)]
pub enum Limbs {
    Inline(usize, [u64; INLINE]),
    Heap(Vec<u64>),
}

impl Limbs {
    #[inline]
    pub fn zeroed(length: usize) -> Limbs {
        if length <= INLINE { Limbs::Inline(length, [0; INLINE]) } else { Limbs::Heap(vec![0; length]) }
    }

    /// A copy of `low`, with zeros on top to make up `length`.
    #[inline]
    pub fn padded(low: &[u64], length: usize) -> Limbs {
        if length <= INLINE {
            return Limbs::Inline(length, std::array::from_fn(|index| low.get(index).copied().unwrap_or(0)));
        }
        let mut limbs = Vec::with_capacity(length);
        limbs.extend_from_slice(low);
        limbs.resize(length, 0);
        Limbs::Heap(limbs)
    }

    /// Drops the zeros on top.
    #[inline]
    pub fn trim(&mut self) {
        let significant = trimmed(self).len();
        match self {
            Limbs::Inline(length, _) => *length = significant,
            Limbs::Heap(limbs) => limbs.truncate(significant),
        }
    }
}

impl From<u128> for Limbs {
    #[inline]
    fn from(value: u128) -> Limbs {
        let (low, high) = (value as u64, (value >> 64) as u64);
        Limbs::Inline(if high != 0 { 2 } else { usize::from(low != 0) }, [low, high, 0, 0])
    }
}

impl Default for Limbs {
    fn default() -> Limbs {
        Limbs::zeroed(0)
    }
}

impl Deref for Limbs {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        match self {
            Limbs::Inline(length, limbs) => &limbs[..*length],
            Limbs::Heap(limbs) => limbs,
        }
    }
}

impl DerefMut for Limbs {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        match self {
            Limbs::Inline(length, limbs) => &mut limbs[..*length],
            Limbs::Heap(limbs) => limbs,
        }
    }
}

/// `limbs` without the zeros on top.
#[inline]
pub fn trimmed(limbs: &[u64]) -> &[u64] {
    &limbs[..limbs.iter().rposition(|&limb| limb != 0).map_or(0, |top| top + 1)]
}

/// Orders two magnitudes that are trimmed, or of one length.
#[inline]
pub fn compare(a: &[u64], b: &[u64]) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev()))
}

/// Applies `step` along `target` and `operand`, then carries on up `target`. Returns the last carry.
#[inline(always)]
fn ripple(target: &mut [u64], operand: &[u64], step: impl Fn(u64, u64, bool) -> (u64, bool)) -> bool {
    let (low, high) = target.split_at_mut(operand.len());
    let mut carry = false;
    // Within a block the carry stays in the processor's flag.
    let (blocks, rest) = low.as_chunks_mut::<8>();
    let (operand_blocks, operand_rest) = operand.as_chunks::<8>();
    for (block, operands) in blocks.iter_mut().zip(operand_blocks) {
        for (limb, &operand) in block.iter_mut().zip(operands) {
            (*limb, carry) = step(*limb, operand, carry);
        }
    }
    for (limb, &operand) in rest.iter_mut().zip(operand_rest) {
        (*limb, carry) = step(*limb, operand, carry);
    }
    for limb in high {
        if !carry {
            break;
        }
        (*limb, carry) = step(*limb, 0, true);
    }
    carry
}

/// `target += addend`, which is no longer. Returns the carry.
pub fn add(target: &mut [u64], addend: &[u64]) -> bool {
    ripple(target, addend, u64::carrying_add)
}

/// `target -= subtrahend`, which is no longer. Returns the borrow.
pub fn subtract(target: &mut [u64], subtrahend: &[u64]) -> bool {
    ripple(target, subtrahend, u64::borrowing_sub)
}

/// `target = -target`, in two's complement.
pub fn negate(target: &mut [u64]) {
    let mut borrow = false;
    for limb in target {
        (*limb, borrow) = 0u64.borrowing_sub(*limb, borrow);
    }
}

/// `target = target * factor + carry`. Returns the limb that does not fit.
pub fn scale(target: &mut [u64], factor: u64, mut carry: u64) -> u64 {
    for limb in target {
        (*limb, carry) = limb.carrying_mul(factor, carry);
    }
    carry
}

/// `target += source * factor`, over the length of `source`. Returns the carry.
pub fn add_multiple(target: &mut [u64], source: &[u64], factor: u64) -> u64 {
    let mut carry = 0;
    for (limb, source) in target.iter_mut().zip(source) {
        (*limb, carry) = source.carrying_mul_add(factor, *limb, carry);
    }
    carry
}

/// `target -= source * factor`, over the length of `source`. Returns the borrow.
pub fn subtract_multiple(target: &mut [u64], source: &[u64], factor: u64) -> u64 {
    // `t - x` is `!(!t + x)`, which needs one carry where a subtraction needs two.
    let mut borrow = 0;
    for (limb, source) in target.iter_mut().zip(source) {
        let (low, high) = source.carrying_mul_add(factor, !*limb, borrow);
        (*limb, borrow) = (!low, high);
    }
    borrow
}

/// `source << count`, with `count / 64 + 1` more limbs than `source`.
pub fn shifted_left(source: &[u64], count: u64) -> Limbs {
    let (whole, bits) = ((count / 64) as usize, (count % 64) as u32);
    let mut result = Limbs::zeroed(source.len() + whole + 1);
    let target = &mut result[whole..];
    let mut carry = 0;
    for (limb, &source) in target.iter_mut().zip(source) {
        *limb = source << bits | carry;
        carry = source >> 1 >> (63 - bits);
    }
    target[source.len()] = carry;
    result
}

/// `target >>= bits`, for fewer than 64 bits.
pub fn shift_right(target: &mut [u64], bits: u32) {
    let mut carry = 0;
    for limb in target.iter_mut().rev() {
        (*limb, carry) = (*limb >> bits | carry, *limb << 1 << (63 - bits));
    }
}

/// The 64 bits from `position` up, with zeros beyond the end.
#[inline]
pub fn window(limbs: &[u64], position: u64) -> u64 {
    let limb = |index: u64| u128::from(limbs.get(index as usize).copied().unwrap_or(0));
    ((limb(position / 64 + 1) << 64 | limb(position / 64)) >> (position % 64)) as u64
}

/// The position of the lowest set bit; 0 if there is none.
pub fn trailing_zeros(limbs: &[u64]) -> u64 {
    let lowest = limbs.iter().position(|&limb| limb != 0);
    lowest.map_or(0, |index| index as u64 * 64 + u64::from(limbs[index].trailing_zeros()))
}
