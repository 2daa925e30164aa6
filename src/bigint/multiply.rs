//! Products of magnitudes.

use super::limbs::{self, Limbs};
use super::{Poll, Result, keep_going, transform};

/// The lengths of the shorter factor from which each method is the fastest.
const COLUMNS_FROM: usize = 5;
const KARATSUBA_FROM: usize = 40;
const TRANSFORM_FROM: usize = 1500;

/// `a * b`, with as many limbs as both together.
pub fn product(a: &[u64], b: &[u64], poll: Poll) -> Result<Limbs> {
    let mut result = Limbs::zeroed(a.len() + b.len());
    let mut scratch = vec![0; scratch_length(a.len().min(b.len()))];
    multiply(&mut result, a, b, &mut scratch, poll)?;
    Ok(result)
}

/// The first level of [`karatsuba`] or [`by_pieces`] keeps at most twice the shorter factor, and each further level
/// about half of the one before.
fn scratch_length(shorter: usize) -> usize {
    if (KARATSUBA_FROM..TRANSFORM_FROM).contains(&shorter) { 4 * shorter + 64 } else { 0 }
}

/// Overwrites `out`, which is as long as both factors together. One slice given twice is squared.
fn multiply(out: &mut [u64], a: &[u64], b: &[u64], scratch: &mut [u64], poll: Poll) -> Result<()> {
    let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    match short.len() {
        0 => out.fill(0),
        1..COLUMNS_FROM => by_rows(out, long, short),
        COLUMNS_FROM..KARATSUBA_FROM if std::ptr::eq(a, b) => square_by_columns(out, a),
        COLUMNS_FROM..KARATSUBA_FROM => by_columns(out, long, short),
        KARATSUBA_FROM..TRANSFORM_FROM if short.len() > long.len().div_ceil(2) => {
            karatsuba(out, long, short, scratch, poll)?;
        }
        KARATSUBA_FROM..TRANSFORM_FROM => by_pieces(out, long, short, scratch, poll)?,
        _ => transform::multiply(out, long, short, poll)?,
    }
    Ok(())
}

fn by_rows(out: &mut [u64], long: &[u64], short: &[u64]) {
    out[..long.len()].fill(0);
    for (row, &factor) in short.iter().enumerate() {
        out[row + long.len()] = limbs::add_multiple(&mut out[row..], long, factor);
    }
}

/// The sum of one column of partial products: 192 bits.
#[derive(Clone, Copy, Default)]
struct Column {
    low: u128,
    high: u64,
}

impl Column {
    #[inline(always)]
    fn add(&mut self, term: u128) {
        let (low, carry) = self.low.overflowing_add(term);
        *self = Column { low, high: self.high + u64::from(carry) };
    }

    /// Adds the products of `rising` with the reverse of `falling`.
    #[inline(always)]
    fn add_products(&mut self, rising: &[u64], falling: &[u64]) {
        for (&a, &b) in rising.iter().zip(falling.iter().rev()) {
            self.add(u128::from(a) * u128::from(b));
        }
    }

    /// Takes the lowest limb, and keeps the rest as the carry into the next column.
    #[inline(always)]
    fn pop(&mut self) -> u64 {
        let limb = self.low as u64;
        *self = Column { low: self.low >> 64 | u128::from(self.high) << 64, high: 0 };
        limb
    }
}

/// Summing a column keeps its carries in registers, where a row would store each.
fn by_columns(out: &mut [u64], long: &[u64], short: &[u64]) {
    let mut sum = Column::default();
    for (column, limb) in out.iter_mut().enumerate() {
        let first = (column + 1).saturating_sub(short.len());
        sum.add_products(&long[first..], &short[..column + 1 - first]);
        *limb = sum.pop();
    }
}

/// Each product off the diagonal occurs twice, and is computed once.
fn square_by_columns(out: &mut [u64], a: &[u64]) {
    let mut sum = Column::default();
    for (column, limb) in out.iter_mut().enumerate() {
        let first = (column + 1).saturating_sub(a.len());
        let mut half = Column::default();
        half.add_products(&a[first..column.div_ceil(2)], &a[..column + 1 - first]);
        sum.high += 2 * half.high;
        sum.add(half.low);
        sum.add(half.low);
        if column % 2 == 0 {
            sum.add(u128::from(a[column / 2]).pow(2));
        }
        *limb = sum.pop();
    }
}

/// Cuts `long` into pieces the size of `short`.
fn by_pieces(out: &mut [u64], long: &[u64], short: &[u64], scratch: &mut [u64], poll: Poll) -> Result<()> {
    let (partial, scratch) = scratch.split_at_mut(2 * short.len());
    out.fill(0);
    for (index, piece) in long.chunks(short.len()).enumerate() {
        keep_going(poll)?;
        let partial = &mut partial[..piece.len() + short.len()];
        multiply(partial, piece, short, scratch, poll)?;
        limbs::add(&mut out[index * short.len()..], partial);
    }
    Ok(())
}

/// Three products of halves in place of four: `a1 b0 + a0 b1 = a0 b0 + a1 b1 - (a0 - a1)(b0 - b1)`.
fn karatsuba(out: &mut [u64], a: &[u64], b: &[u64], scratch: &mut [u64], poll: Poll) -> Result<()> {
    let half = a.len().div_ceil(2);
    let ((a0, a1), (b0, b1)) = (a.split_at(half), b.split_at(half));
    let (middle, scratch) = scratch.split_at_mut(2 * half + 1);

    // The differences borrow the room of the result.
    let (a_gap, b_gap) = out[..2 * half].split_at_mut(half);
    let a_negative = difference(a_gap, a0, a1);
    let (b_negative, b_gap) =
        if std::ptr::eq(a, b) { (a_negative, &*a_gap) } else { (difference(b_gap, b0, b1), &*b_gap) };
    multiply(&mut middle[..2 * half], a_gap, b_gap, scratch, poll)?;
    middle[2 * half] = 0;

    let (low, high) = out.split_at_mut(2 * half);
    multiply(low, a0, b0, scratch, poll)?;
    multiply(high, a1, b1, scratch, poll)?;

    // The middle term is never negative, so it may wrap on the way.
    if a_negative == b_negative {
        limbs::negate(middle);
    }
    limbs::add(middle, low);
    limbs::add(middle, high);
    limbs::add(&mut out[half..], limbs::trimmed(middle));
    Ok(())
}

/// `out = |low - high|`. Returns whether `high`, which is no longer than `low`, is the greater.
fn difference(out: &mut [u64], low: &[u64], high: &[u64]) -> bool {
    out.copy_from_slice(low);
    let negative = limbs::subtract(out, high);
    if negative {
        limbs::negate(out);
    }
    negative
}
