//! Parsing and printing.

use super::divide::{self, LimbDivisor};
use super::limbs::{self, Limbs};
use super::{BigInt, Error, MAX_BITS, Poll, Ref, Result, multiply};
use crate::number::{self, DIGITS, digit_value};

/// The most groups of digits that are converted one at a time. Longer text is cut in halves.
const LEAF_GROUPS: usize = 32;

impl BigInt {
    /// The value of `digits`, which are all valid in `radix`.
    pub fn parse(digits: &[u8], radix: u32, poll: Poll) -> Result {
        let digits = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
        if digits.len() > 1 << 20 && (digits.len() - 1) as f64 * f64::from(radix).log2() >= MAX_BITS as f64 {
            return Err(Error::TooBig);
        }
        if radix.is_power_of_two() {
            return BigInt::checked(false, pack_bits(digits, radix.ilog2()));
        }
        let converter = Converter::new(radix, digits.len(), poll)?;
        BigInt::checked(false, converter.read(digits, &converter.splits)?)
    }

    /// StringToBigInt, on text without surrounding white space. Gives `None` if the text is no integer.
    pub fn parse_text(ascii: &[u8], poll: Poll) -> Result<Option<BigInt>> {
        let (radix, digits) = match number::split_radix_prefix(ascii) {
            (10, [b'+' | b'-', digits @ ..]) => (10, digits),
            split => split,
        };
        if (digits.is_empty() && !ascii.is_empty()) || digits.iter().any(|&digit| digit_value(digit) >= radix) {
            return Ok(None);
        }
        Ok(Some(BigInt::new(ascii.starts_with(b"-"), BigInt::parse(digits, radix, poll)?.limbs)))
    }
}

impl Ref<'_> {
    /// The digits in a radix from 2 to 36, after a minus sign if there is one.
    pub fn to_string_radix(self, radix: u32, poll: Poll) -> Result<String> {
        // One place is for the sign, and one against rounding.
        let mut text = vec![b'0'; (self.bit_length() as f64 / f64::from(radix).log2()) as usize + 3];
        if radix.is_power_of_two() {
            for (place, digit) in (0..).zip(text.iter_mut().rev()) {
                let bits = limbs::window(self.limbs, place * u64::from(radix.ilog2()));
                *digit = DIGITS[(bits & u64::from(radix - 1)) as usize];
            }
        } else {
            let converter = Converter::new(radix, text.len(), poll)?;
            converter.write(self.limbs, &mut text, &converter.splits)?;
        }
        let mut start = text.iter().position(|&digit| digit != b'0').unwrap_or(text.len() - 1);
        if self.negative {
            start -= 1;
            text[start] = b'-';
        }
        text.drain(..start);
        Ok(String::from_utf8(text).expect("digits are ASCII"))
    }
}

/// Reads digits of `width` bits each.
fn pack_bits(digits: &[u8], width: u32) -> Limbs {
    let mut result = Limbs::zeroed((digits.len() * width as usize).div_ceil(64));
    let mut digits = digits.iter().rev();
    let (mut pending, mut count) = (0u128, 0);
    for limb in result.iter_mut() {
        while count < 64 {
            pending |= u128::from(digits.next().map_or(0, |&digit| digit_value(digit))) << count;
            count += width;
        }
        *limb = pending as u64;
        (pending, count) = (pending >> 64, count - 64);
    }
    result
}

/// A place to cut text: `power` is the radix to the count of `digits` below the cut.
struct Split {
    digits: usize,
    power: Limbs,
}

/// Converts text of one length in a radix that is no power of two.
struct Converter<'a> {
    radix: u64,
    /// How many digits one limb holds.
    group: usize,
    /// The radix to the power of `group`.
    group_power: u64,
    /// Each has twice the digits of the one before, and the last halves the whole text.
    splits: Vec<Split>,
    poll: Poll<'a>,
}

impl<'a> Converter<'a> {
    fn new(radix: u32, length: usize, poll: Poll<'a>) -> Result<Converter<'a>> {
        let radix = u64::from(radix);
        let group = if radix == 10 { u64::MAX.ilog10() } else { u64::MAX.ilog(radix) };
        let (group, group_power) = (group as usize, radix.pow(group));
        let groups = length.div_ceil(group);
        let leaves = groups.div_ceil(LEAF_GROUPS).next_power_of_two();
        let mut splits: Vec<Split> = Vec::new();
        for _ in 0..leaves.ilog2() {
            let mut split = match splits.last() {
                Some(Split { digits, power }) => {
                    Split { digits: 2 * digits, power: multiply::product(power, power, poll)? }
                }
                None => {
                    let leaf = groups.div_ceil(leaves);
                    let mut power = Limbs::padded(&[1], leaf);
                    for _ in 0..leaf {
                        limbs::scale(&mut power, group_power, 0);
                    }
                    Split { digits: leaf * group, power }
                }
            };
            split.power.trim();
            splits.push(split);
        }
        Ok(Converter { radix, group, group_power, splits, poll })
    }

    fn read(&self, digits: &[u8], splits: &[Split]) -> Result<Limbs> {
        let [splits @ .., split] = splits else { return Ok(self.read_leaf(digits)) };
        let (high, low) = digits.split_at(digits.len().saturating_sub(split.digits));
        let (high, low) = (self.read(high, splits)?, self.read(low, splits)?);
        let mut result = multiply::product(limbs::trimmed(&high), &split.power, self.poll)?;
        limbs::add(&mut result, limbs::trimmed(&low));
        Ok(result)
    }

    fn read_leaf(&self, digits: &[u8]) -> Limbs {
        let mut result = Limbs::zeroed(digits.len().div_ceil(self.group));
        for (length, group) in digits.rchunks(self.group).rev().enumerate() {
            let value = group.iter().fold(0, |sum, &digit| sum * self.radix + u64::from(digit_value(digit)));
            result[length] = limbs::scale(&mut result[..length], self.group_power, value);
        }
        result
    }

    /// Writes the trimmed `value` at the end of `out`, which holds zeros.
    fn write(&self, value: &[u64], out: &mut [u8], splits: &[Split]) -> Result<()> {
        let [splits @ .., split] = splits else {
            self.write_leaf(value, out);
            return Ok(());
        };
        let (quotient, remainder) = divide::quotient_and_remainder(value, &split.power, self.poll)?;
        let (high, low) = out.split_at_mut(out.len().saturating_sub(split.digits));
        self.write(limbs::trimmed(&quotient), high, splits)?;
        self.write(limbs::trimmed(&remainder), low, splits)
    }

    fn write_leaf(&self, value: &[u64], out: &mut [u8]) {
        let mut rest = Limbs::padded(value, value.len());
        let divisor = LimbDivisor::new(self.group_power);
        for digits in out.rchunks_mut(self.group) {
            if rest.is_empty() {
                break;
            }
            number::write_digits(divisor.divide(&mut rest), self.radix as u32, digits);
            rest.trim();
        }
    }
}
