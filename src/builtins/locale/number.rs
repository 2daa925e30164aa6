//! Numbers with grouped digits, as percentages, as money, or in compact notation.

use super::{Options, check_locale};
use crate::number::{self, Buffer};
use crate::runtime::{Args, JsResult, Value, Vm};
use crate::throw;

/// Each currency's code, symbol and count of places.
const CURRENCIES: [(&str, &str, i32); 14] = [
    ("USD", "$", 2),
    ("EUR", "€", 2),
    ("GBP", "£", 2),
    ("JPY", "¥", 0),
    ("CNY", "CN¥", 2),
    ("INR", "₹", 2),
    ("KRW", "₩", 0),
    ("CAD", "CA$", 2),
    ("AUD", "A$", 2),
    ("NZD", "NZ$", 2),
    ("HKD", "HK$", 2),
    ("MXN", "MX$", 2),
    ("BRL", "R$", 2),
    ("CHF", "CHF\u{A0}", 2),
];

const FIXED_OPTIONS: [(&str, &str); 8] = [
    ("numberingSystem", "latn"),
    ("currencyDisplay", "symbol"),
    ("currencySign", "standard"),
    ("compactDisplay", "short"),
    ("roundingMode", "halfExpand"),
    ("roundingIncrement", "1"),
    ("roundingPriority", "auto"),
    ("trailingZeroDisplay", "auto"),
];

/// A magnitude: `point` of its digits come before the decimal point. Zero has no digits.
struct Decimal {
    digits: Vec<u8>,
    point: i32,
}

impl Decimal {
    fn new(digits: &str, point: i32) -> Decimal {
        let digits: Vec<u8> = digits.trim_end_matches('0').into();
        Decimal { point: if digits.is_empty() { 1 } else { point }, digits }
    }

    fn shift(&mut self, places: i32) {
        self.point += if self.digits.is_empty() { 0 } else { places };
    }

    /// Keeps `count` digits, rounding half up, and no zeros at the end.
    fn round(&mut self, count: i32) {
        let up = self.digit(count) >= '5';
        self.digits.truncate(count.max(0) as usize);
        while self.digits.pop_if(|last| *last == if up { b'9' } else { b'0' }).is_some() {}
        match self.digits.last_mut() {
            Some(last) => *last += u8::from(up),
            None if up => *self = Decimal::new("1", self.point + 1),
            None => self.point = 1,
        }
    }

    fn digit(&self, index: i32) -> char {
        self.digits.get(index as usize).map_or('0', |&digit| digit.into())
    }
}

/// The least and the most digits to show.
#[derive(Clone, Copy)]
enum Precision {
    Places(i32, i32),
    Significant(i32, i32),
    /// A whole number, but two digits at least.
    Compact,
}

impl Precision {
    /// `least` and `most` are the style's counts of places.
    fn read(vm: &mut Vm, options: Options, (least, most): (i32, i32), compact: bool) -> JsResult<Precision> {
        let places =
            [options.count(vm, "minimumFractionDigits", 0, 100)?, options.count(vm, "maximumFractionDigits", 0, 100)?];
        let significant = [
            options.count(vm, "minimumSignificantDigits", 1, 21)?,
            options.count(vm, "maximumSignificantDigits", 1, 21)?,
        ];
        Ok(match (significant, places) {
            ([Some(least), Some(most)], _) | ([None, None], [Some(least), Some(most)]) if least > most => {
                throw!(vm, RangeError, "The minimum count of digits exceeds the maximum")
            }
            ([None, None], [None, None]) if compact => Precision::Compact,
            ([None, None], [low, high]) => {
                let least = low.unwrap_or(least.min(high.unwrap_or(least)));
                Precision::Places(least, high.unwrap_or(most.max(least)))
            }
            ([least, most], _) => Precision::Significant(least.unwrap_or(1), most.unwrap_or(21)),
        })
    }

    /// Rounds, and gives the count of places to show.
    fn apply(self, decimal: &mut Decimal) -> i32 {
        decimal.round(match self {
            Precision::Places(_, most) => decimal.point + most,
            Precision::Significant(_, most) => most,
            Precision::Compact => decimal.point.max(2),
        });
        (decimal.digits.len() as i32 - decimal.point).max(match self {
            Precision::Places(least, _) => least,
            Precision::Significant(least, _) => least - decimal.point,
            Precision::Compact => 0,
        })
    }
}

/// `toLocaleString` for a number or a BigInt.
pub fn format_number(vm: &mut Vm, numeric: Value, args: Args) -> JsResult<Value> {
    check_locale(vm, args.get(0))?;
    let options = Options::new(vm, args.get(1))?;
    options.require_defaults(vm, &FIXED_OPTIONS)?;
    let compact = options.choice(vm, "notation", &["standard", "compact"])? == Some("compact");
    let (prefix, suffix, places) = match options.choice(vm, "style", &["decimal", "percent", "currency"])? {
        Some("percent") => ("", "%", (0, 0)),
        Some("currency") => {
            let code = options.choice(vm, "currency", &CURRENCIES.map(|currency| currency.0))?;
            let Some(&(_, symbol, places)) = CURRENCIES.iter().find(|currency| Some(currency.0) == code) else {
                throw!(vm, TypeError, "Currency code is required with currency style.")
            };
            (symbol, "", if compact { (0, 3) } else { (places, places) })
        }
        _ => ("", "", (0, 3)),
    };
    let precision = Precision::read(vm, options, places, compact)?;
    let width = options.count(vm, "minimumIntegerDigits", 1, 21)?.unwrap_or(1);
    let grouped_from = match options.choice(vm, "useGrouping", &["false", "0", "true", "always", "auto", "min2"])? {
        Some("false" | "0") => i32::MAX,
        Some("min2") => 5,
        Some("auto") | None if compact => 5,
        _ => 4,
    };
    let sign_display = options.choice(vm, "signDisplay", &["auto", "always", "never", "exceptZero", "negative"])?;

    let number =
        numeric.as_number().or(numeric.as_bigint().map(|bigint| bigint.get().to_f64().signum())).unwrap_or(0.0);
    let mut decimal = if numeric.is_number() && number.is_finite() {
        let scratch = &mut Buffer::default();
        let (digits, exponent) = number::shortest(number.abs(), scratch);
        Decimal::new(digits, exponent + 1)
    } else {
        let text = numeric.to_string(vm)?.to_rust(vm);
        let digits = text.trim_matches(|c: char| !c.is_ascii_digit());
        Decimal::new(digits, digits.len() as i32)
    };
    decimal.shift(if suffix == "%" { 2 } else { 0 });
    let mut thousands = 0;
    let places = loop {
        // Rounding may carry into the next unit.
        let more = if compact { ((decimal.point - 1) / 3).clamp(0, 4 - thousands) } else { 0 };
        decimal.shift(-3 * more);
        thousands += more;
        let places = precision.apply(&mut decimal);
        if !compact || decimal.point <= 3 || thousands == 4 {
            break places;
        }
    };

    let is_zero = decimal.digits.is_empty() && !number.is_infinite();
    let mut text = String::from(match (sign_display, number.is_sign_negative()) {
        (Some("never"), _) => "",
        (Some("exceptZero" | "negative"), _) if is_zero => "",
        (_, true) => "-",
        (Some("always" | "exceptZero"), _) => "+",
        _ => "",
    });
    text += prefix;
    if number.is_finite() {
        let width = width.max(decimal.point);
        for place in (-places.max(0)..width).rev() {
            text.extend((place == -1).then_some('.'));
            text.push(decimal.digit(decimal.point - 1 - place));
            text.extend((place > 0 && place % 3 == 0 && width >= grouped_from).then_some(','));
        }
    } else {
        text += if number.is_nan() { "NaN" } else { "∞" };
    }
    text.extend([["", "K", "M", "B", "T"][thousands as usize], suffix]);
    Ok(vm.string(&text).into())
}
