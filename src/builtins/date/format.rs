//! Dates to text, in the forms that the specification fixes.

use super::calendar::{Civil, MONTHS, MS_PER_MINUTE, Part, WEEKDAYS};
use crate::number::write_decimal;

/// ASCII text under construction.
pub struct Writer(pub Vec<u8>);

impl Default for Writer {
    fn default() -> Writer {
        Writer(Vec::with_capacity(80))
    }
}

impl Writer {
    pub fn text(&mut self, text: &str) -> &mut Writer {
        self.0.extend_from_slice(text.as_bytes());
        self
    }

    /// Writes at least `width` digits, after any minus sign.
    #[inline]
    pub fn number(&mut self, value: i32, width: usize) -> &mut Writer {
        if value < 0 {
            self.0.push(b'-');
        }
        let mut digits = [b'0'; 10];
        let start = write_decimal(value.unsigned_abs().into(), &mut digits).min(digits.len() - width);
        self.0.extend(digits[start..].iter());
        self
    }

    fn name(&mut self, names: &[&str], index: i32) -> &mut Writer {
        self.text(&names[index as usize][..3])
    }

    /// `03:04:05`
    fn clock(&mut self, date: Civil) -> &mut Writer {
        self.number(date.get(Part::Hour), 2)
            .text(":")
            .number(date.get(Part::Minute), 2)
            .text(":")
            .number(date.get(Part::Second), 2)
    }

    /// `Sun Jan 05 2020`
    pub fn date(&mut self, date: Civil) -> &mut Writer {
        self.name(&WEEKDAYS, date.get(Part::Weekday)).text(" ").name(&MONTHS, date.get(Part::Month)).text(" ");
        self.number(date.get(Part::Day), 2).text(" ").number(date.get(Part::Year), 4)
    }

    /// `03:04:05 GMT-0500 (Eastern Standard Time)`
    pub fn time(&mut self, date: Civil, offset: i64, zone: &str) -> &mut Writer {
        let minutes = (offset.abs() / MS_PER_MINUTE) as i32;
        self.clock(date).text(if offset < 0 { " GMT-" } else { " GMT+" });
        self.number(minutes / 60 * 100 + minutes % 60, 4).text(" (").text(zone).text(")")
    }

    /// `Sun, 05 Jan 2020 03:04:05 GMT`
    pub fn utc(&mut self, date: Civil) -> &mut Writer {
        self.name(&WEEKDAYS, date.get(Part::Weekday)).text(", ").number(date.get(Part::Day), 2).text(" ");
        self.name(&MONTHS, date.get(Part::Month))
            .text(" ")
            .number(date.get(Part::Year), 4)
            .text(" ")
            .clock(date)
            .text(" GMT")
    }

    /// `2020-01-05T03:04:05.000Z`
    pub fn iso(&mut self, date: Civil) -> &mut Writer {
        match date.get(Part::Year) {
            year @ ..0 => self.number(year, 6),
            year @ 0..10_000 => self.number(year, 4),
            year => self.text("+").number(year, 6),
        };
        self.text("-").number(date.get(Part::Month) + 1, 2).text("-").number(date.get(Part::Day), 2);
        self.text("T").clock(date).text(".").number(date.get(Part::Millisecond), 3).text("Z")
    }
}
