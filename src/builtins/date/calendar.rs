//! Time values, which count milliseconds from 1970, and the Gregorian calendar (§21.4.1).

pub const MS_PER_MINUTE: i64 = 60_000;
pub const MS_PER_HOUR: i64 = 60 * MS_PER_MINUTE;
pub const MS_PER_DAY: i64 = 24 * MS_PER_HOUR;

/// The furthest that a time value reaches from 1970.
pub const MAX_TIME: f64 = 8.64e15;

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

// The arithmetic counts from the first of March of a year long ago, so that it is unsigned and leap days come last.
const DAYS_PER_400_YEARS: i64 = 146_097;
const YEARS_BEFORE_ZERO: i64 = 2500 * 400;
const DAYS_BEFORE_1970: i64 = 2500 * DAYS_PER_400_YEARS + 719_468;

/// The parts of a date, in the order that the constructor takes them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    Millisecond,
    Weekday,
}

/// A time value taken apart. Months count from 0, and weekdays from Sunday.
#[derive(Clone, Copy)]
pub struct Civil {
    year: i32,
    /// The other parts, in order.
    rest: [u16; 7],
}

impl Civil {
    #[inline(always)]
    pub fn new(time: i64) -> Civil {
        let time = (time + DAYS_BEFORE_1970 * MS_PER_DAY) as u64;
        let (days, clock) = ((time / MS_PER_DAY as u64) as u32, (time % MS_PER_DAY as u64) as u32);
        let quarters = 4 * days + 3;
        let (century, quarters) = (quarters / DAYS_PER_400_YEARS as u32, (quarters % DAYS_PER_400_YEARS as u32) | 3);
        let (year, day) = (100 * century + quarters / 1461, quarters % 1461 / 4);
        let month = (5 * day + 2) / 153;
        let day = day - (153 * month + 2) / 5 + 1;
        let (year, month) = if month < 10 { (year, month + 2) } else { (year + 1, month - 10) };
        let year = year.wrapping_sub(YEARS_BEFORE_ZERO as u32);
        let (seconds, weekday) = (clock / 1000, (days + 3) % 7);
        let rest = [month, day, seconds / 3600, seconds / 60 % 60, seconds % 60, clock % 1000, weekday];
        Civil { year: year as i32, rest: rest.map(|part| part as u16) }
    }

    #[inline(always)]
    pub fn get(&self, part: Part) -> i32 {
        self.nth(part as u8)
    }

    #[inline(always)]
    pub fn nth(&self, part: u8) -> i32 {
        usize::from(part).checked_sub(1).map_or(self.year, |index| self.rest[index].into())
    }

    /// The parts that [`make_date`] takes.
    pub fn parts(self) -> [f64; 7] {
        std::array::from_fn(|part| if part == 0 { self.year.into() } else { self.rest[part - 1].into() })
    }
}

/// MakeDate of MakeDay and MakeTime. Each part may overflow into the one before.
pub fn make_date(parts: [f64; 7]) -> f64 {
    let [year, month, day, hour, minute, second, millisecond] = parts.map(f64::trunc);
    let months = (year + YEARS_BEFORE_ZERO as f64) * 12.0 + month - 2.0;
    if !(0.0..24.0 * YEARS_BEFORE_ZERO as f64).contains(&months) {
        return f64::NAN;
    }
    let (year, month) = (months as i64 / 12, months as i64 % 12);
    let first = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 - DAYS_BEFORE_1970;
    let clock = hour * MS_PER_HOUR as f64 + minute * MS_PER_MINUTE as f64 + second * 1000.0 + millisecond;
    (first as f64 + day - 1.0) * MS_PER_DAY as f64 + clock
}

/// TimeClip.
pub fn clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME { time as i64 as f64 } else { f64::NAN }
}
