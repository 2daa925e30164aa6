use grivet::number::{self, Buffer};

use crate::Random;

const EDGES: [f64; 16] = [
    0.0,
    0.49999999999999994,
    0.5,
    1.0,
    2.5,
    3.0,
    254.5,
    2147483648.0,
    4503599627370495.5,
    9007199254740993.0,
    1e21,
    5e-324,
    f64::MIN_POSITIVE,
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
];

/// Edge cases, integers, short decimals, short binary fractions and arbitrary bits.
fn random_double(random: &mut Random) -> f64 {
    let int = (random.next() >> random.below(64)) as f64;
    let magnitude = match random.below(5) {
        0 => EDGES[random.below(16) as usize],
        1 => int,
        2 => int / 10f64.powi(random.below(22) as i32),
        3 => int / 2f64.powi(random.below(60) as i32),
        _ => f64::from_bits(random.next()),
    };
    if random.below(2) == 0 { magnitude } else { -magnitude }
}

fn same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

fn format(number: f64) -> String {
    number::format(number, &mut Buffer::default()).to_owned()
}

#[test]
fn fast_paths_agree_with_the_plain_definitions() {
    let random = &mut Random(1);
    for _ in 0..100_000 {
        let (x, y) = (random_double(random), random_double(random));
        assert!(same(number::remainder(x, y), x % y), "{x} % {y}");
        assert_eq!(number::to_int32(x), (x.trunc() % 4294967296.0) as i64 as i32, "{x}");
        assert_eq!(number::exact_int32(x), Some(x as i32).filter(|&int| same(int.into(), x)), "{x}");
        assert_eq!(number::to_uint8_clamp(x), x.round_ties_even() as u8, "{x}");
        let nearest = if x - x.floor() >= 0.5 { x.ceil() } else { x.floor() };
        assert!(same(number::round(x), nearest), "{x}");
        let (base, exponent) = (random.below(41) as f64 - 20.0, random.below(41) as f64 - 5.0);
        assert!(same(number::power(base, exponent), base.powf(exponent)), "{base} ** {exponent}");
    }
}

#[test]
fn powers_differ_from_c_where_javascript_does() {
    assert!(number::power(1.0, f64::NAN).is_nan());
    assert!(number::power(-1.0, f64::INFINITY).is_nan());
    assert_eq!(number::power(f64::NAN, -0.0), 1.0);
    assert_eq!(number::power(f64::NEG_INFINITY, 0.5), f64::INFINITY);
    assert!(same(number::power(-0.0, 0.5), 0.0));
}

#[test]
fn printing_is_shortest_and_reads_back() {
    let random = &mut Random(2);
    let digits = |text: &str| text.split('e').next().unwrap().replace(['-', '.'], "").trim_matches('0').len();
    for _ in 0..100_000 {
        let x = random_double(random);
        let text = format(x);
        assert!(same(number::parse(text.as_bytes()), x + 0.0), "{text}");
        assert!(!x.is_finite() || digits(&text) == digits(&format!("{x:e}")), "{text}");
    }
}

#[test]
fn printing_lays_numbers_out_as_the_specification_does() {
    for text in [
        "0",
        "-2147483648",
        "0.000001",
        "-0.0000012345678901234567",
        "1e-7",
        "0.30000000000000004",
        "100000000000000000000",
        "1e+21",
        "5e-324",
        "-1.7976931348623157e+308",
        "-Infinity",
        "NaN",
        // Two candidates are equally near, and the even one wins.
        "2.9802322387695312e-8",
        "1125899906842624.2",
    ] {
        assert_eq!(format(text.parse().unwrap()), text);
    }
    assert_eq!(number::format_int(i32::MIN, &mut Buffer::default()), "-2147483648");
    assert_eq!(number::format_radix(-255.5, 16), "-ff.8");
    assert_eq!(number::format_radix(0.1, 3), "0.0022002200220022002200220022002201");
}

#[test]
fn ties_round_away_from_zero() {
    assert_eq!(number::format_fixed(2.5, 0), "3");
    assert_eq!(number::format_fixed(-0.125, 2), "-0.13");
    assert_eq!(number::format_fixed(1.005, 2), "1.00");
    assert_eq!(number::format_fixed(-1e-9, 2), "-0.00");
    assert_eq!(number::format_fixed(2f64.powi(-25), 24), "0.000000029802322387695313");
    assert_eq!(number::format_precision(25.0, 1), "3e+1");
    assert_eq!(number::format_precision(99.5, 2), "1.0e+2");
    assert_eq!(number::format_precision(0.0, 3), "0.00");
    assert_eq!(number::format_exponential(1.25, Some(1)), "1.3e+0");
    assert_eq!(number::format_exponential(-0.00123, None), "-1.23e-3");
}

#[test]
fn parsing_follows_the_grammar() {
    for text in ["inf", "infinity", "nan", ".", "1e", "e5", "0x", "-0x1", "1_0", "1 2", "+", "0b2"] {
        assert!(number::parse(text.as_bytes()).is_nan(), "{text}");
    }
    for (text, value) in
        [("", 0.0), ("-0", -0.0), ("1.", 1.0), ("+.5e1", 5.0), ("0o17", 15.0), ("1e999", f64::INFINITY)]
    {
        assert!(same(number::parse(text.as_bytes()), value), "{text}");
    }
    assert_eq!(number::parse_float(b"1.5e+px"), 1.5);
    assert_eq!(number::parse_int(b"-0x1fz", 0), -31.0);
    assert_eq!(number::parse_int(b"0x1f", 10), 0.0);
    // A far digit breaks the tie.
    let tie = format!("20000000000001{}", "0".repeat(30));
    assert_eq!(number::parse_radix(format!("{tie}0").as_bytes(), 16), 2f64.powi(177));
    assert_eq!(number::parse_radix(format!("{tie}1").as_bytes(), 16), 2f64.powi(177).next_up());
}

#[test]
fn every_half_precision_number_rounds_to_nearest_even() {
    for bits in 0..0x7BFF {
        let (low, high) = (number::from_f16(bits), number::from_f16(bits + 1));
        let middle = low.midpoint(high);
        let rounded = [low, -low, middle.next_down(), middle, middle.next_up()].map(number::to_f16);
        assert_eq!(rounded, [bits, bits | 0x8000, bits, bits + bits % 2, bits + 1]);
    }
    assert_eq!([65519.9, 65520.0].map(|x| number::from_f16(number::to_f16(x))), [65504.0, f64::INFINITY]);
}
