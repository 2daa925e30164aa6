use std::cmp::Ordering;

use grivet::bigint::{BigInt, Error, MAX_BITS, NEVER, Ref};

use crate::Random;

/// Lengths on both sides of each change of method.
const LENGTHS: [usize; 17] = [0, 1, 2, 3, 4, 5, 9, 33, 39, 40, 64, 65, 131, 300, 1499, 2048, 3100];

fn int(value: i128) -> BigInt {
    value.into()
}

/// Runs of zeros and ones reach the rare carries and corrections.
fn random_big(random: &mut Random, length: usize) -> BigInt {
    let style = random.below(4);
    let mut limbs: Vec<u64> = (0..length)
        .map(|_| match (style, random.below(8)) {
            (0, _) | (1, 0..=2) => u64::MAX,
            (1, 3..=5) => 0,
            (1, 6) => 1 << 63,
            _ => random.next(),
        })
        .collect();
    if let Some(top) = limbs.last_mut() {
        *top = (*top >> (random.below(2) * random.below(64))).max(1);
    }
    Ref { negative: length > 0 && random.below(2) == 0, limbs: &limbs }.into()
}

fn random_small(random: &mut Random, bits: u64) -> i128 {
    let value = match random.below(4) {
        0 => i128::MIN + random.below(2) as i128,
        _ => (random.next() as i128) << 64 | random.next() as i128,
    };
    value >> (128 - bits + random.below(bits))
}

fn long_multiplication(a: &[u64], b: &[u64]) -> Vec<u64> {
    let mut product = vec![0; a.len() + b.len()];
    for (i, &x) in a.iter().enumerate() {
        let mut carry = 0;
        for (j, &y) in b.iter().enumerate() {
            (product[i + j], carry) = x.carrying_mul_add(y, product[i + j], carry);
        }
        product[i + b.len()] = carry;
    }
    while product.pop_if(|top| *top == 0).is_some() {}
    product
}

#[test]
fn operators_agree_with_machine_integers() {
    let random = &mut Random(1);
    for _ in 0..20_000 {
        let (x, y, count) = (random_small(random, 126), random_small(random, 126), random.below(127));
        let (a, b, shift) = (int(x), int(y), BigInt::from(count));
        let (a, b, shift) = (a.as_ref(), b.as_ref(), shift.as_ref());
        assert_eq!(a.plus(b), Ok(int(x + y)));
        assert_eq!(a.minus(b), Ok(int(x - y)));
        assert_eq!(a.divide(b, NEVER), x.checked_div(y).map(int).ok_or(Error::DivisionByZero));
        assert_eq!(a.remainder(b, NEVER), x.checked_rem(y).map(int).ok_or(Error::DivisionByZero));
        assert_eq!(a.and(b), Ok(int(x & y)));
        assert_eq!(a.or(b), Ok(int(x | y)));
        assert_eq!(a.xor(b), Ok(int(x ^ y)));
        assert_eq!(a.shift_right(shift), Ok(int(x >> count)));
        assert_eq!(a.shift_left(shift), a.multiply(int(1 << count).as_ref(), NEVER));
        assert_eq!(a.as_uint_n(count), Ok(int(x & ((1 << count) - 1))));
        assert_eq!(a.as_int_n(count + 1), int(x << (127 - count) >> (127 - count)));
        assert_eq!(a.cmp(&b), x.cmp(&y));
        assert_eq!(a.to_f64(), x as f64);
        assert_eq!(a.to_i64(), x.try_into().ok());
        assert_eq!(a.to_i128(), Some(x));
        assert_eq!(a.wrap_to_u64(), x as u64);
        assert_eq!(a.compare_f64(x as f64), Some(x.cmp(&(x as f64 as i128))));
        assert_eq!(a.to_string(), x.to_string());
        if let Some(power) = x.checked_pow(count as u32 % 9) {
            assert_eq!(a.power(BigInt::from(count % 9).as_ref(), NEVER), Ok(int(power)));
        }
    }
}

#[test]
fn every_method_of_multiplication_agrees_with_long_multiplication() {
    let random = &mut Random(2);
    for (long, short) in LENGTHS.into_iter().flat_map(|long| LENGTHS.map(|short| (long, short))) {
        let (a, b) = (random_big(random, long), random_big(random, short));
        let (a, b) = (a.as_ref(), if long == short { a.as_ref() } else { b.as_ref() });
        assert!(
            a.multiply(b, NEVER).unwrap().as_ref().limbs == long_multiplication(a.limbs, b.limbs),
            "{long} {short}"
        );
    }
}

#[test]
fn division_undoes_multiplication() {
    let random = &mut Random(3);
    let mut cases: Vec<_> = LENGTHS.into_iter().flat_map(|a| LENGTHS.map(|b| (a, b.max(1)))).collect();
    cases.extend((0..3000).map(|_| (random.below(6) as usize, 1 + random.below(6) as usize)));
    cases.extend((0..300).map(|_| (random.below(300) as usize, 1 + random.below(300) as usize)));
    for (quotient_length, divisor_length) in cases {
        let (quotient, divisor) = (random_big(random, quotient_length), random_big(random, divisor_length));
        let [quotient, divisor] = [&quotient, &divisor].map(|big| Ref { negative: false, ..big.as_ref() });
        for remainder in [int(0), divisor.minus(Ref::ONE).unwrap()] {
            let dividend = quotient.multiply(divisor, NEVER).unwrap().as_ref().plus(remainder.as_ref()).unwrap();
            assert!(dividend.as_ref().divide(divisor, NEVER).unwrap().as_ref() == quotient);
            assert!(dividend.as_ref().remainder(divisor, NEVER).unwrap() == remainder);
        }
    }
}

#[test]
fn text_reads_back_in_every_radix() {
    let random = &mut Random(4);
    for length in LENGTHS {
        for radix in (2..=36).filter(|radix| length < 200 || [7, 8, 10].contains(radix)) {
            let big = random_big(random, length);
            let text = big.as_ref().to_string_radix(radix, NEVER).unwrap();
            assert_eq!(text.starts_with('-'), big.as_ref().negative);
            let parsed = BigInt::parse(text.trim_start_matches('-').as_bytes(), radix, NEVER).unwrap();
            assert!(parsed.as_ref().limbs == big.as_ref().limbs, "{length} limbs in radix {radix}");
        }
    }
}

#[test]
fn powers_of_ten_print_with_all_their_zeros() {
    for zeros in [18, 19, 20, 607, 608, 609, 5000, 40_000] {
        let power = int(10).as_ref().power(int(zeros as i128).as_ref(), NEVER).unwrap();
        assert!(power.to_string() == format!("1{}", "0".repeat(zeros)));
        assert!(power.as_ref().minus(Ref::ONE).unwrap().to_string() == "9".repeat(zeros));
    }
}

#[test]
fn strings_become_integers_by_the_grammar() {
    let parse = |text: &str| BigInt::parse_text(text.as_bytes(), NEVER).unwrap();
    for (text, value) in [("", 0), ("-0", 0), ("+007", 7), ("-12", -12), ("0xfF", 255), ("0O17", 15), ("0b101", 5)] {
        assert_eq!(parse(text), Some(int(value)), "{text}");
    }
    for text in ["-", "0x", "-0x1", "1n", "1.0", "1e3", "1_0", "0b2", "--1"] {
        assert_eq!(parse(text), None, "{text}");
    }
}

#[test]
fn doubles_convert_and_compare_exactly() {
    let largest = BigInt::from_f64(f64::MAX).unwrap();
    assert_eq!(largest.as_ref().to_f64(), f64::MAX);
    assert_eq!(largest.as_ref().plus(Ref::ONE).unwrap().as_ref().compare_f64(f64::MAX), Some(Ordering::Greater));
    let beyond = largest.as_ref().shift_left(Ref::ONE).unwrap();
    assert_eq!(beyond.as_ref().to_f64(), f64::INFINITY);
    assert_eq!(beyond.as_ref().compare_f64(f64::INFINITY), Some(Ordering::Less));
    assert_eq!(beyond.as_ref().negate().compare_f64(f64::NEG_INFINITY), Some(Ordering::Greater));
    assert_eq!(Ref::ZERO.compare_f64(-0.0), Some(Ordering::Equal));
    assert_eq!(Ref::ONE.compare_f64(f64::NAN), None);
    assert_eq!([0.5, f64::NAN, f64::INFINITY].map(BigInt::from_f64), [None, None, None]);
}

#[test]
fn results_past_the_limit_are_refused_before_any_work() {
    let limit = BigInt::from(MAX_BITS);
    let huge = int(1 << 100);
    assert_eq!(Ref::ONE.shift_left(limit.as_ref()), Err(Error::TooBig));
    assert_eq!(int(3).as_ref().power(int(700_000_000).as_ref(), NEVER), Err(Error::TooBig));
    assert_eq!(int(2).as_ref().power(huge.as_ref(), NEVER), Err(Error::TooBig));
    assert_eq!(int(-1).as_ref().as_uint_n(MAX_BITS + 1), Err(Error::TooBig));
    assert_eq!(int(-1).as_ref().power(huge.as_ref(), NEVER), Ok(int(1)));
    assert_eq!(int(-5).as_ref().shift_right(huge.as_ref()), Ok(int(-1)));
    assert_eq!(Ref::ZERO.shift_left(huge.as_ref()), Ok(int(0)));
    assert_eq!(Ref::ONE.power(int(-1).as_ref(), NEVER), Err(Error::NegativeExponent));
}

#[test]
fn long_operations_can_be_interrupted() {
    let random = &mut Random(5);
    let (a, b) = (random_big(random, 6000), random_big(random, 3000));
    let stop = &|| true;
    assert_eq!(a.as_ref().multiply(b.as_ref(), stop), Err(Error::Interrupted));
    assert_eq!(a.as_ref().divide(b.as_ref(), stop), Err(Error::Interrupted));
    assert_eq!(a.as_ref().to_string_radix(10, stop), Err(Error::Interrupted));
    assert_eq!(BigInt::parse(&[b'7'; 100_000], 10, stop), Err(Error::Interrupted));
    assert_eq!(int(3).as_ref().power(int(100_000_000).as_ref(), stop), Err(Error::Interrupted));
}
