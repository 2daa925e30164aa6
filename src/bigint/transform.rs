//! Multiplication in `n log n` steps.
//!
//! The limbs of a product are a convolution of the factors' limbs, with carries. A number-theoretic transform
//! computes that convolution modulo a prime. Three primes of 62 bits determine each term, which is below 2^152.

use super::{Poll, Result, keep_going};

/// Each is a multiple of 2^32 plus one, so it has the roots of unity for any transform, and is below 2^62.
const FIELDS: [Field; 3] =
    [Field::new(0x3FFF_FFA0_0000_0001, 3), Field::new(0x3FFF_FFB4_0000_0001, 17), Field::new(0x3FFF_FFEE_0000_0001, 3)];

/// A block of this many terms is finished while it is in the first-level cache.
const CACHED_TERMS: usize = 1024;

/// Arithmetic modulo a prime `p`. Constants are in Montgomery form, that is times 2^64. Terms are reduced lazily.
#[derive(Clone, Copy)]
struct Field {
    prime: u64,
    /// The inverse of `prime` modulo 2^64.
    inverse: u64,
    /// A number that is not a square, and so yields a root of unity of every order that is a power of two.
    non_square: u64,
}

impl Field {
    const fn new(prime: u64, non_square: u64) -> Field {
        // With p = 1 + x and x^2 = 0, the inverse is 1 - x.
        Field { prime, inverse: 2u64.wrapping_sub(prime), non_square }
    }

    /// `a * b / 2^64`, below `2p`, provided that `a * b < p * 2^64`.
    #[inline(always)]
    fn multiply(self, a: u64, b: u64) -> u64 {
        let high = |a: u64, b: u64| a.carrying_mul(b, 0).1;
        let quotient = a.wrapping_mul(b.wrapping_mul(self.inverse));
        high(a, b) + self.prime - high(quotient, self.prime)
    }

    /// As [`Field::multiply`], below `p`.
    #[inline(always)]
    fn multiply_reduced(self, a: u64, b: u64) -> u64 {
        below(self.multiply(a, b), self.prime)
    }

    fn constant(self, value: u64) -> u64 {
        ((u128::from(value) << 64) % u128::from(self.prime)) as u64
    }

    /// The constant `base^exponent`.
    fn power(self, base: u64, exponent: u64) -> u64 {
        let base = self.constant(base);
        (0..=exponent.ilog2()).rev().fold(self.constant(1), |power, bit| {
            let square = self.multiply_reduced(power, power);
            if exponent >> bit & 1 == 1 { self.multiply_reduced(square, base) } else { square }
        })
    }

    /// The constant `1 / value`.
    fn reciprocal(self, value: u64) -> u64 {
        self.power(value, self.prime - 2)
    }
}

/// `value`, less `bound` unless it is below that already.
#[inline(always)]
fn below(value: u64, bound: u64) -> u64 {
    std::hint::select_unpredictable(value < bound, value, value.wrapping_sub(bound))
}

/// The transform of one length in one field.
///
/// Block `k` of any level holds a polynomial modulo `x^2m - r^2`, where `r` is `roots[k]`. A step splits it into its
/// remainders modulo `x^m - r` and `x^m + r`, which are blocks `2k` and `2k + 1` of the next level.
struct Transform<'a> {
    field: Field,
    roots: Vec<u64>,
    poll: Poll<'a>,
}

impl<'a> Transform<'a> {
    fn new(field: Field, length: usize, poll: Poll<'a>) -> Transform<'a> {
        let mut roots = Vec::with_capacity(length / 2);
        roots.push(field.constant(1));
        while roots.len() < length / 2 {
            let known = roots.len();
            let step = field.power(field.non_square, (field.prime - 1) / (4 * known as u64));
            roots.extend_from_within(..);
            roots[known..].iter_mut().for_each(|root| *root = field.multiply_reduced(*root, step));
        }
        Transform { field, roots, poll }
    }

    /// Applies `butterfly` across each block of `size` terms, the first of which is block `first` of its level.
    #[inline(always)]
    fn level(&self, terms: &mut [u64], size: usize, first: usize, butterfly: impl Fn(u64, u64, u64) -> (u64, u64)) {
        for (block, &root) in terms.chunks_exact_mut(size).zip(&self.roots[first..]) {
            let (low, high) = block.split_at_mut(size / 2);
            for (a, b) in low.iter_mut().zip(high) {
                (*a, *b) = butterfly(*a, *b, root);
            }
        }
    }

    /// One level forward. Terms stay below `4p`.
    fn split(&self, terms: &mut [u64], size: usize, first: usize) {
        let (field, twice) = (self.field, 2 * self.field.prime);
        self.level(terms, size, first, |a, b, root| {
            let (a, b) = (below(a, twice), field.multiply(b, root));
            (a + b, a + twice - b)
        });
    }

    /// The transpose of [`Transform::split`]. Terms stay below `2p`.
    fn join(&self, terms: &mut [u64], size: usize, first: usize) {
        let (field, twice) = (self.field, 2 * self.field.prime);
        self.level(terms, size, first, |a, b, root| (below(a + b, twice), field.multiply(a + twice - b, root)));
    }

    fn forward(&self, terms: &mut [u64], block: usize) -> Result<()> {
        let length = terms.len();
        if length <= CACHED_TERMS {
            (0..length.ilog2()).for_each(|level| self.split(terms, length >> level, block << level));
            return keep_going(self.poll);
        }
        self.split(terms, length, block);
        let (low, high) = terms.split_at_mut(length / 2);
        self.forward(low, 2 * block)?;
        self.forward(high, 2 * block + 1)
    }

    /// Undoes [`Transform::forward`] with the same roots, which leaves term `i` at index `-i`, times the length.
    fn backward(&self, terms: &mut [u64], block: usize) -> Result<()> {
        let length = terms.len();
        if length <= CACHED_TERMS {
            (0..length.ilog2()).rev().for_each(|level| self.join(terms, length >> level, block << level));
            return keep_going(self.poll);
        }
        let (low, high) = terms.split_at_mut(length / 2);
        self.backward(low, 2 * block)?;
        self.backward(high, 2 * block + 1)?;
        self.join(terms, length, block);
        Ok(())
    }

    fn spectrum(&self, limbs: &[u64]) -> Result<Vec<u64>> {
        let length = 2 * self.roots.len();
        let mut terms = Vec::with_capacity(length);
        terms.extend(limbs.iter().map(|&limb| below(limb, 2 * self.field.prime)));
        terms.resize(length, 0);
        self.forward(&mut terms, 0)?;
        Ok(terms)
    }

    /// The convolution of `a` and `b`, fully reduced.
    fn convolve(&self, a: &[u64], b: &[u64]) -> Result<Vec<u64>> {
        let (field, twice) = (self.field, 2 * self.field.prime);
        let product = |a: u64, b: u64| field.multiply(below(a, twice), below(b, twice));
        let mut terms = self.spectrum(a)?;
        if std::ptr::eq(a, b) {
            terms.iter_mut().for_each(|term| *term = product(*term, *term));
        } else {
            terms.iter_mut().zip(self.spectrum(b)?).for_each(|(term, other)| *term = product(*term, other));
        }
        self.backward(&mut terms, 0)?;
        terms[1..].reverse();
        // The second factor of 2^64 makes up for the one that `product` lost.
        let scale = field.constant(field.reciprocal(terms.len() as u64));
        terms.truncate(a.len() + b.len());
        terms.iter_mut().for_each(|term| *term = field.multiply_reduced(*term, scale));
        Ok(terms)
    }
}

/// Overwrites `out`, which is as long as both factors together.
pub fn multiply(out: &mut [u64], a: &[u64], b: &[u64], poll: Poll) -> Result<()> {
    let convolve = |field| Transform::new(field, out.len().next_power_of_two(), poll).convolve(a, b);
    let [p, q, r] = FIELDS;
    let (modulo_p, modulo_q, modulo_r) = (convolve(p)?, convolve(q)?, convolve(r)?);

    // Garner's algorithm: a term is `x + p (y + q z)`, with `x < p < q < r`.
    let (p_in_q, p_in_r, q_in_r) = (q.reciprocal(p.prime), r.reciprocal(p.prime), r.reciprocal(q.prime));
    let mut carry = 0u128;
    for (limb, ((x, y), z)) in out.iter_mut().zip(modulo_p.into_iter().zip(modulo_q).zip(modulo_r)) {
        let y = q.multiply_reduced(y + q.prime - x, p_in_q);
        let z = r.multiply_reduced(r.multiply(z + r.prime - x, p_in_r) + r.prime - y, q_in_r);
        let (low, high) = z.carrying_mul(q.prime, y);
        let sum = carry + u128::from(x) + u128::from(low) * u128::from(p.prime);
        *limb = sum as u64;
        carry = (sum >> 64) + u128::from(high) * u128::from(p.prime);
    }
    Ok(())
}
