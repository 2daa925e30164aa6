//! `toLocaleString` and its kin, for `en-US`.

use super::calendar::{Civil, MONTHS, Part, WEEKDAYS};
use super::zone_names::Zone;
use super::{Show, this_time};
use crate::builtins::locale::{Options, check_locale};
use crate::runtime::{Args, JsResult, TimeZone, Value, Vm};
use crate::throw;

const NUMBERS: &[&str] = &["numeric", "2-digit"];
const NAMES: &[&str] = &["long", "short", "narrow"];
const NUMBERS_OR_NAMES: &[&str] = &["numeric", "2-digit", "long", "short", "narrow"];
const STYLES: &[&str] = &["full", "long", "medium", "short"];
const FIXED_OPTIONS: [(&str, &str); 4] =
    [("calendar", "gregory"), ("numberingSystem", "latn"), ("era", ""), ("dayPeriod", "")];

/// How a part is written, if it is.
type Form = Option<&'static str>;

const NUMERIC: Form = Some("numeric");
const LONG: Form = Some("long");
const SHORT: Form = Some("short");

struct Format {
    /// Weekday, year, month and day.
    date: [Form; 4],
    /// Hour, minute and second.
    clock: [Form; 3],
    fraction: Option<i32>,
    zone: Form,
    cycle: &'static str,
}

impl Format {
    fn read(vm: &mut Vm, options: Options, show: Show) -> JsResult<Format> {
        options.require_defaults(vm, &FIXED_OPTIONS)?;
        let cycle = options.choice(vm, "hourCycle", &["h11", "h12", "h23", "h24"])?.unwrap_or("h12");
        let mut format = Format {
            cycle: options.flag(vm, "hour12")?.map_or(cycle, |twelve| if twelve { "h12" } else { "h23" }),
            date: [
                options.choice(vm, "weekday", NAMES)?,
                options.choice(vm, "year", NUMBERS)?,
                options.choice(vm, "month", NUMBERS_OR_NAMES)?,
                options.choice(vm, "day", NUMBERS)?,
            ],
            clock: [
                options.choice(vm, "hour", NUMBERS)?,
                options.choice(vm, "minute", NUMBERS)?,
                options.choice(vm, "second", NUMBERS)?,
            ],
            fraction: options.count(vm, "fractionalSecondDigits", 1, 3)?,
            zone: options.choice(vm, "timeZoneName", &["short", "long"])?,
        };
        let has_date = format.date != [None; 4];
        let has_clock = format.clock != [None; 3] || format.fraction.is_some();
        match (options.choice(vm, "dateStyle", STYLES)?, options.choice(vm, "timeStyle", STYLES)?, show) {
            (None, None, _) => {
                if !has_date && (show == Show::Date || show == Show::Both && !has_clock) {
                    format.date = [None, NUMERIC, NUMERIC, NUMERIC];
                }
                if !has_clock && (show == Show::Time || show == Show::Both && !has_date) {
                    format.clock = [NUMERIC; 3];
                }
            }
            (Some(_), _, Show::Time) => throw!(vm, TypeError, "Invalid option : dateStyle"),
            (_, Some(_), Show::Date) => throw!(vm, TypeError, "Invalid option : timeStyle"),
            _ if has_date || has_clock || format.zone.is_some() => {
                throw!(vm, TypeError, "dateStyle and timeStyle cannot be used with options for single parts")
            }
            (date, time, _) => format.set_styles(date, time),
        }
        Ok(format)
    }

    fn set_styles(&mut self, date: Form, time: Form) {
        self.date = match date {
            Some("full") => [LONG, NUMERIC, LONG, NUMERIC],
            Some("long") => [None, NUMERIC, LONG, NUMERIC],
            Some("medium") => [None, NUMERIC, SHORT, NUMERIC],
            Some(_) => [None, Some("2-digit"), NUMERIC, NUMERIC],
            None => [None; 4],
        };
        (self.clock, self.zone) = match time {
            Some("full") => ([NUMERIC; 3], LONG),
            Some("long") => ([NUMERIC; 3], SHORT),
            Some("medium") => ([NUMERIC; 3], None),
            Some(_) => ([NUMERIC, NUMERIC, None], None),
            None => ([None; 3], None),
        };
    }

    fn date_text(&self, civil: Civil) -> String {
        let [weekday, year, month, day] = self.date;
        let is_named = month.is_some_and(|form| NAMES.contains(&form));
        let weekday = spell(weekday, 0, WEEKDAYS[civil.get(Part::Weekday) as usize]);
        // The year before 1 is 1 BC.
        let year = spell(year, civil.get(Part::Year).max(1 - civil.get(Part::Year)), "");
        let month = spell(month, civil.get(Part::Month) + 1, MONTHS[civil.get(Part::Month) as usize]);
        let day = spell(day, civil.get(Part::Day), "");
        let is_whole = !month.is_empty() && !day.is_empty();
        let date = match (is_named, is_whole) {
            (true, true) => join(&[&join(&[&month, &day], " "), &year], ", "),
            (true, false) => join(&[&month, &year], " "),
            _ if month.is_empty() && !year.is_empty() && !day.is_empty() => format!("{year} (day: {day})"),
            _ => join(&[&month, &day, &year], "/"),
        };
        if is_whole { join(&[&weekday, &date], ", ") } else { join(&[&date, &weekday], " ") }
    }

    fn clock_text(&self, civil: Civil) -> String {
        let [hour, minute, second] = self.clock;
        let padded = |form: Form, pad: bool| if pad { form.and(Some("2-digit")) } else { form };
        let (value, is_twelve) = match (self.cycle, civil.get(Part::Hour)) {
            ("h11", hour) => (hour % 12, true),
            ("h12", hour) => ((hour + 11) % 12 + 1, true),
            ("h24", 0) => (24, false),
            (_, hour) => (hour, false),
        };
        // Minutes and seconds are padded in company, whatever was asked.
        let in_company = self.clock.iter().flatten().count() > 1;
        let hours = spell(padded(hour, !is_twelve), value, "");
        let minutes = spell(padded(minute.and(NUMERIC), in_company), civil.get(Part::Minute), "");
        let seconds = spell(padded(second.and(NUMERIC), in_company), civil.get(Part::Second), "");
        let fraction = &format!("{:03}", civil.get(Part::Millisecond))[..self.fraction.unwrap_or(0) as usize];
        let half = if hour.is_none() || !is_twelve { "" } else { ["AM", "PM"][civil.get(Part::Hour) as usize / 12] };
        join(&[&join(&[&join(&[&hours, &minutes, &seconds], ":"), fraction], "."), half], " ")
    }
}

fn spell(form: Form, number: i32, name: &str) -> String {
    match form {
        None => String::new(),
        NUMERIC => number.to_string(),
        Some("2-digit") => format!("{:02}", number % 100),
        LONG => name.into(),
        SHORT => name[..3].into(),
        Some(_) => name[..1].into(),
    }
}

/// Joins the parts that are not empty.
fn join(parts: &[&str], separator: &str) -> String {
    parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}

pub fn format(vm: &mut Vm, args: Args, show: Show) -> JsResult<Value> {
    let Some(time) = this_time(vm, args)? else { return Ok(vm.static_string(super::INVALID).into()) };
    check_locale(vm, args.get(0))?;
    let options = Options::new(vm, args.get(1))?;
    let zone = match options.choice(vm, "timeZone", &["UTC", "GMT", "Etc/UTC", "Etc/GMT"])? {
        Some(_) => Zone::universal(),
        None => Zone::local(vm.state::<TimeZone>(), time),
    };
    let format = Format::read(vm, options, show)?;
    let civil = Civil::new(time + zone.offset);
    let zone = format.zone.map(|form| if form == "long" { zone.long_name() } else { zone.short_name() });
    let clock = join(&[&format.clock_text(civil), &zone.unwrap_or_default()], " ");
    let separator = match format.date {
        [_, _, LONG, _] => " at ",
        [_, None, None, None] => " ",
        _ => ", ",
    };
    Ok(vm.string(&join(&[&format.date_text(civil), &clock], separator)).into())
}
