//! The local time zone, as the C library knows it. Times and offsets are in milliseconds.

use std::ffi::CStr;

/// A period lasts 2^19 seconds, about six days. No zone changes its offset twice in so short a time.
const PERIOD_BITS: u32 = 19;
const CACHED_PERIODS: usize = 256;
const MS_PER_DAY: i64 = 86_400_000;

/// The offsets during one period, in seconds.
#[derive(Clone, Copy)]
struct Period {
    number: i32,
    /// The second of the period from which `after` holds.
    change: i32,
    before: i32,
    after: i32,
}

/// Remembers the offsets near the times that it was asked about.
#[derive(Default)]
pub struct TimeZone {
    periods: Option<Box<[Period; CACHED_PERIODS]>>,
}

crate::untraced!(TimeZone);

impl TimeZone {
    /// How far local time is ahead of UTC at `time`.
    #[inline]
    pub fn offset(&mut self, time: i64) -> i64 {
        let second = time.div_euclid(1000);
        let number = (second >> PERIOD_BITS) as i32;
        let cached = self.periods.as_ref().map(|periods| periods[number as usize % CACHED_PERIODS]);
        let period = cached.filter(|period| period.number == number).unwrap_or_else(|| self.learn(number));
        let within = second as i32 & ((1 << PERIOD_BITS) - 1);
        1000 * i64::from(if within < period.change { period.before } else { period.after })
    }

    /// The instant at which clocks show `local`. A repeated or skipped time takes the offset from before the change.
    pub fn to_universal(&mut self, local: i64) -> i64 {
        let (before, after) = (self.offset(local - MS_PER_DAY), self.offset(local + MS_PER_DAY));
        let changed = before != after && self.offset(local - before) != before && self.offset(local - after) == after;
        local - if changed { after } else { before }
    }

    /// The short name of the zone at `time`, such as `EST`.
    pub fn abbreviation(time: i64) -> String {
        let name = broken_down(time.div_euclid(1000)).tm_zone;
        if name.is_null() {
            return String::new();
        }
        // SAFETY: `tm_zone` points to a C string that lasts until the process changes its zone.
        unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned()
    }

    #[cold]
    fn learn(&mut self, number: i32) -> Period {
        let offset = |within: i32| broken_down((i64::from(number) << PERIOD_BITS) + i64::from(within)).tm_gmtoff as i32;
        let (mut unchanged, mut change) = (0, 1 << PERIOD_BITS);
        let (before, after) = (offset(unchanged), offset(change));
        while before != after && change - unchanged > 1 {
            let middle = unchanged.midpoint(change);
            *(if offset(middle) == before { &mut unchanged } else { &mut change }) = middle;
        }
        let period = Period { number, change, before, after };
        self.periods.get_or_insert_with(|| Box::new([period; CACHED_PERIODS]))[number as usize % CACHED_PERIODS] =
            period;
        period
    }
}

fn broken_down(second: libc::time_t) -> libc::tm {
    // SAFETY: `tm` is integers and a pointer, so zeros are valid; both arguments outlive the call.
    unsafe {
        let mut parts = std::mem::zeroed();
        libc::localtime_r(&second, &mut parts);
        parts
    }
}
