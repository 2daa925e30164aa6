//! Text to dates: the Date Time String Format (§21.4.1.32), and the other spellings that Node.js accepts.

use super::calendar::{MONTHS, MS_PER_MINUTE, make_date};

/// A date as it was written.
pub enum Parsed {
    Universal(f64),
    Local(f64),
}

/// Parses Latin-1 text.
pub fn parse(text: &[u8]) -> Option<Parsed> {
    standard(Scanner(text)).or_else(|| loose(Scanner(text)))
}

/// Hours, minutes, seconds and milliseconds.
type Clock = [i32; 4];

/// Checks the ranges. The month counts from 1, and the offset is in minutes east.
fn finish([year, month, day]: [i32; 3], clock: Clock, offset: Option<f64>) -> Option<Parsed> {
    let [hour, minute, second, millisecond] = clock;
    let valid_clock = matches!(clock, [0..24, 0..60, 0..60, 0..1000] | [24, 0, 0, 0]);
    let time = make_date([year, month - 1, day, hour, minute, second, millisecond].map(f64::from));
    let parsed = offset.map_or(Parsed::Local(time), |offset| Parsed::Universal(time - offset * MS_PER_MINUTE as f64));
    (valid_clock && (1..=12).contains(&month) && (1..=31).contains(&day)).then_some(parsed)
}

/// The text that is left.
struct Scanner<'a>(&'a [u8]);

impl<'a> Scanner<'a> {
    fn peek(&self) -> Option<u8> {
        self.0.first().map(u8::to_ascii_uppercase)
    }

    fn skip(&mut self, byte: u8) -> bool {
        self.peek() == Some(byte) && self.0.split_off_first().is_some()
    }

    fn take_while(&mut self, wanted: fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|byte| wanted(byte)).count());
        self.0 = rest;
        taken
    }

    fn sign(&mut self) -> Option<i32> {
        if self.skip(b'-') { Some(-1) } else { self.skip(b'+').then_some(1) }
    }

    #[inline(always)]
    fn digits(&mut self) -> &'a [u8] {
        self.take_while(u8::is_ascii_digit)
    }

    /// A number of exactly `width` digits.
    fn fixed(&mut self, width: usize) -> Option<i32> {
        Some(self.digits()).filter(|digits| digits.len() == width).map(value)
    }

    /// The digits after a decimal point, as thousandths.
    fn milliseconds(&mut self) -> Option<i32> {
        let digits = self.digits();
        let digits = &digits[..digits.len().min(3)];
        (!digits.is_empty()).then(|| value(digits) * 10i32.pow(3 - digits.len() as u32))
    }

    /// Skips to the end of a comment whose opening parenthesis has been read.
    fn skip_comment(&mut self) {
        let mut depth = 1usize;
        while depth > 0 {
            match self.0.split_off_first() {
                Some(b'(') => depth += 1,
                Some(b')') | None => depth -= 1,
                Some(_) => {}
            }
        }
    }
}

fn value(digits: &[u8]) -> i32 {
    digits.iter().fold(0, |sum: i32, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()))
}

fn standard(mut text: Scanner) -> Option<Parsed> {
    let year = match text.sign() {
        Some(sign) => sign * text.fixed(6).filter(|&year| sign > 0 || year != 0)?,
        None => text.fixed(4)?,
    };
    let mut date = [year, 1, 1];
    for part in &mut date[1..] {
        if text.skip(b'-') {
            *part = text.fixed(2)?;
        }
    }
    if text.0.is_empty() {
        return finish(date, [0; 4], Some(0.0));
    }
    let mut clock = [0; 4];
    for (part, separator) in clock.iter_mut().zip(*b"T:") {
        *part = if text.skip(separator) { text.fixed(2)? } else { return None };
    }
    if text.skip(b':') {
        clock[2] = text.fixed(2)?;
        if text.skip(b'.') {
            clock[3] = text.milliseconds()?;
        }
    }
    let offset = match text.sign() {
        Some(sign) => {
            let digits = text.digits();
            let (hours, minutes) = match digits.len() {
                2 if text.skip(b':') => (value(digits), text.fixed(2)?),
                4 => (value(&digits[..2]), value(&digits[2..])),
                _ => return None,
            };
            Some((hours < 24 && minutes < 60).then_some(f64::from(sign * (hours * 60 + minutes)))?)
        }
        None => text.skip(b'Z').then_some(0.0),
    };
    finish(date, clock, offset).filter(|_| text.0.is_empty())
}

/// The zones that have names, with their hours east.
const ZONES: [(&str, i32); 12] = [
    ("Z", 0),
    ("UT", 0),
    ("UTC", 0),
    ("GMT", 0),
    ("EDT", -4),
    ("EST", -5),
    ("CDT", -5),
    ("CST", -6),
    ("MDT", -6),
    ("MST", -7),
    ("PDT", -7),
    ("PST", -8),
];

#[derive(Clone, Copy, PartialEq)]
struct Offset {
    sign: i32,
    hours: i32,
    /// Missing between the colon and the number that follows it.
    minutes: Option<i32>,
}

impl Offset {
    fn hours(hours: i32) -> Offset {
        Offset { sign: if hours < 0 { -1 } else { 1 }, hours: hours.abs(), minutes: Some(0) }
    }
}

/// What has been read of a date whose parts come in any order.
#[derive(Default)]
struct Loose {
    /// The numbers of the date, whose meaning depends on their size and on whether the month was named.
    numbers: [Option<i32>; 3],
    month: Option<i32>,
    clock: Clock,
    clock_length: usize,
    /// 0 after "am", and 12 after "pm".
    half_day: Option<i32>,
    offset: Option<Offset>,
    /// Unknown words and stray signs may only come before the first number.
    started: bool,
}

fn loose(mut text: Scanner) -> Option<Parsed> {
    let mut date = Loose::default();
    while let Some(byte) = text.peek() {
        match byte {
            b'0'..=b'9' => date.number(&mut text)?,
            _ if is_letter(&byte) => date.word(&mut text)?,
            b'+' | b'-' if date.offset == Some(Offset::hours(0)) || date.clock_length > 0 => date.offset(&mut text)?,
            b'+' | b'-' | b')' if date.started => return None,
            _ if text.skip(b'(') => text.skip_comment(),
            _ => text.0 = &text.0[1..],
        }
    }
    date.finish()
}

fn is_letter(byte: &u8) -> bool {
    *byte >= b'A' && *byte != 0xA0
}

impl Loose {
    fn push_clock(&mut self, part: i32) -> Option<()> {
        *self.clock.get_mut(self.clock_length)? = part;
        self.clock_length += 1;
        Some(())
    }

    fn number(&mut self, text: &mut Scanner) -> Option<()> {
        let number = value(text.digits());
        self.started = true;
        if text.skip(b':') {
            return self.push_clock(number);
        }
        let continues_clock = matches!((self.clock_length, number), (1 | 2, ..60) | (3, ..1000));
        if text.skip(b'.') && continues_clock {
            self.push_clock(number)?;
            self.push_clock(text.milliseconds()?)?;
            self.clock_length = self.clock.len();
        } else if let Some(Offset { minutes: minutes @ None, .. }) = &mut self.offset
            && number < 60
        {
            *minutes = Some(number);
        } else if continues_clock {
            self.push_clock(number)?;
            self.clock_length = self.clock.len();
            return matches!(text.peek(), None | Some(b' ' | b'\t'..=b'\r' | 0xA0 | b'Z' | b'+' | b'-')).then_some(());
        } else {
            *self.numbers.iter_mut().find(|slot| slot.is_none())? = Some(number);
            text.skip(b'-');
        }
        Some(())
    }

    fn word(&mut self, text: &mut Scanner) -> Option<()> {
        let word = text.take_while(is_letter);
        let is = |name: &str| word.eq_ignore_ascii_case(name.as_bytes());
        let begins = |name: &&str| word.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(&name.as_bytes()[..3]));
        if self.clock_length > 0 && (is("am") || is("pm")) {
            self.half_day = Some(if is("am") { 0 } else { 12 });
        } else if let Some(month) = MONTHS.iter().position(begins) {
            self.month = Some(month as i32 + 1);
            text.skip(b'-');
        } else if self.started {
            self.offset = Some(Offset::hours(ZONES.iter().find(|(name, _)| is(name))?.1));
        } else if text.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            return None;
        }
        Some(())
    }

    fn offset(&mut self, text: &mut Scanner) -> Option<()> {
        let (sign, digits) = (text.sign()?, text.digits());
        let (hours, minutes) = match digits.len() {
            _ if text.peek() == Some(b':') => (value(digits), None),
            1 | 2 => (value(digits), Some(0)),
            3 | 4 => (value(digits) / 100, Some(value(digits) % 100)),
            _ => return None,
        };
        self.offset = Some(Offset { sign, hours, minutes });
        self.started = true;
        Some(())
    }

    fn finish(mut self) -> Option<Parsed> {
        let [first, second, third] = self.numbers.map(|number| number.unwrap_or(1));
        let year_first = !(1..=31).contains(&self.numbers[0]?);
        let (year, month, day) = match (self.month, year_first) {
            (None, true) => (first, second, third),
            (None, false) => (third, first, second),
            (Some(month), true) => (first, month, second),
            (Some(month), false) => (second, month, first),
        };
        let year = match year {
            0..50 => year + 2000,
            50..100 => year + 1900,
            _ => year,
        };
        if let Some(half_day) = self.half_day {
            self.clock[0] = Some(self.clock[0]).filter(|&hour| hour <= 12)? % 12 + half_day;
        }
        let minutes = |Offset { sign, hours, minutes }| {
            f64::from(sign) * (f64::from(hours) * 60.0 + f64::from(minutes.unwrap_or(0)))
        };
        finish([year, month, day], self.clock, self.offset.map(minutes))
    }
}
