//! Date objects (§21.4).

mod calendar;
mod format;
mod locale;
mod parse;
mod zone_names;

use std::cell::OnceCell;
use std::time::{SystemTime, UNIX_EPOCH};

use calendar::{Civil, MAX_TIME, MS_PER_DAY, MS_PER_MINUTE, Part, clip, make_date};
use format::Writer;
use parse::Parsed;
use zone_names::Zone;

use crate::runtime::{
    Args, Attrs, Builtin, Hint, Intrinsic, JsResult, JsString, Member, NativeSpec, Object, Query, TimeZone, Value, Vm,
    is_trimmed,
};
use crate::unicode::Units;
use crate::{class, throw, traced, untraced};

const INVALID: &str = "Invalid Date";

traced! {
    pub struct DateData {
        /// A time value: whole milliseconds in range, or NaN.
        pub time: f64,
        /// The local date, once a getter has needed it. The next getter is seldom far behind.
        local: OnceCell<Civil>,
    }
}

untraced!(Civil);
class!(DateData, "Date");

#[derive(Clone, Copy, PartialEq)]
enum Clock {
    Local,
    Universal,
}

#[derive(Clone, Copy, PartialEq)]
enum Show {
    Date,
    Time,
    Both,
}

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("Date", 7, construct),
    &[
        Member::prototype(Intrinsic::DatePrototype),
        Member::method("now", 0, |_, _| Ok(now().into())),
        Member::method("parse", 1, |vm, args| args.get(0).to_string(vm).map(|text| parse(vm, text).into())),
        Member::method("UTC", 7, |vm, args| Ok(clip(from_arguments(vm, args)?).into())),
    ],
);

macro_rules! getter {
    ($name:literal, $clock:ident, $part:ident) => {
        Member::typed(
            $name,
            0,
            |vm, args| get(vm, args, Clock::$clock, Part::$part),
            Query::DatePart { is_local: Clock::$clock as u8 == Clock::Local as u8, part: Part::$part as u8 }.typed(),
        )
    };
}

/// A setter takes its own part and, optionally, the smaller ones of the date or of the time.
macro_rules! setter {
    ($name:literal, $clock:ident, $part:ident, $count:literal) => {
        Member::method($name, $count, |vm, args| set(vm, args, Clock::$clock, Part::$part, $count, |year| year))
    };
}

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::Date),
    Member::method("toString", 0, |vm, args| this_time(vm, args).map(|time| to_text(vm, time, Show::Both))),
    Member::method("toDateString", 0, |vm, args| this_time(vm, args).map(|time| to_text(vm, time, Show::Date))),
    Member::method("toTimeString", 0, |vm, args| this_time(vm, args).map(|time| to_text(vm, time, Show::Time))),
    Member::method("toISOString", 0, to_iso_string),
    Member::method("toUTCString", 0, to_utc_string),
    Member::Alias("toGMTString", "toUTCString"),
    getter!("getDate", Local, Day),
    setter!("setDate", Local, Day, 1),
    getter!("getDay", Local, Weekday),
    getter!("getFullYear", Local, Year),
    setter!("setFullYear", Local, Year, 3),
    getter!("getHours", Local, Hour),
    setter!("setHours", Local, Hour, 4),
    getter!("getMilliseconds", Local, Millisecond),
    setter!("setMilliseconds", Local, Millisecond, 1),
    getter!("getMinutes", Local, Minute),
    setter!("setMinutes", Local, Minute, 3),
    getter!("getMonth", Local, Month),
    setter!("setMonth", Local, Month, 2),
    getter!("getSeconds", Local, Second),
    setter!("setSeconds", Local, Second, 2),
    Member::method("getTime", 0, get_time),
    Member::method("setTime", 1, set_time),
    Member::method("getTimezoneOffset", 0, get_timezone_offset),
    getter!("getUTCDate", Universal, Day),
    setter!("setUTCDate", Universal, Day, 1),
    getter!("getUTCDay", Universal, Weekday),
    getter!("getUTCFullYear", Universal, Year),
    setter!("setUTCFullYear", Universal, Year, 3),
    getter!("getUTCHours", Universal, Hour),
    setter!("setUTCHours", Universal, Hour, 4),
    getter!("getUTCMilliseconds", Universal, Millisecond),
    setter!("setUTCMilliseconds", Universal, Millisecond, 1),
    getter!("getUTCMinutes", Universal, Minute),
    setter!("setUTCMinutes", Universal, Minute, 3),
    getter!("getUTCMonth", Universal, Month),
    setter!("setUTCMonth", Universal, Month, 2),
    getter!("getUTCSeconds", Universal, Second),
    setter!("setUTCSeconds", Universal, Second, 2),
    Member::method("valueOf", 0, get_time),
    Member::method("getYear", 0, |vm, args| {
        Ok(get(vm, args, Clock::Local, Part::Year)?.as_int().map_or(Value::NAN, |year| Value::int(year - 1900)))
    }),
    Member::method("setYear", 1, |vm, args| set(vm, args, Clock::Local, Part::Year, 1, full_year)),
    Member::method("toJSON", 1, to_json),
    Member::method("toLocaleString", 0, |vm, args| locale::format(vm, args, Show::Both)),
    Member::method("toLocaleDateString", 0, |vm, args| locale::format(vm, args, Show::Date)),
    Member::method("toLocaleTimeString", 0, |vm, args| locale::format(vm, args, Show::Time)),
    Member::Method(NativeSpec::new("[Symbol.toPrimitive]", 1, to_primitive), Attrs::CONFIGURABLE),
]);

impl Clock {
    #[inline(always)]
    fn read(self, vm: &mut Vm, time: i64) -> Civil {
        Civil::new(if self == Clock::Local { time + vm.state::<TimeZone>().offset(time) } else { time })
    }

    /// The time value at which this clock shows `shown`.
    fn time_at(self, vm: &mut Vm, shown: f64) -> f64 {
        let is_local = self == Clock::Local && shown.abs() <= MAX_TIME + MS_PER_DAY as f64;
        clip(if is_local { vm.state::<TimeZone>().to_universal(shown as i64) as f64 } else { shown })
    }
}

fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as i64)
}

fn valid(time: f64) -> Option<i64> {
    (!time.is_nan()).then_some(time as i64)
}

#[inline]
fn this_date(vm: &Vm, args: Args) -> Option<&DateData> {
    args.this().as_object()?.data(vm)
}

/// The time of `this`, unless it is an invalid date.
#[inline]
fn this_time(vm: &mut Vm, args: Args) -> JsResult<Option<i64>> {
    match this_date(vm, args) {
        Some(date) => Ok(valid(date.time)),
        None => Err(args.incompatible_receiver(vm, "Date")),
    }
}

fn store(vm: &mut Vm, args: Args, time: f64) -> Value {
    if let Some(date) = args.this().as_object().and_then(|this| this.data_mut::<DateData>(vm)) {
        *date = DateData::new(time);
    }
    time.into()
}

fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some(new_target) = args.new_target() else { return Ok(to_text(vm, Some(now()), Show::Both)) };
    let time = match *args.as_slice() {
        [] => now() as f64,
        [value] => from_value(vm, value)?,
        _ => from_arguments(vm, args).map(|shown| Clock::Local.time_at(vm, shown))?,
    };
    Ok(vm.new_from_constructor(new_target, Intrinsic::DatePrototype, |_| DateData::new(time))?.into())
}

fn from_value(vm: &mut Vm, value: Value) -> JsResult<f64> {
    if let Some(date) = value.as_object().and_then(|object| object.data::<DateData>(vm)) {
        return Ok(date.time);
    }
    let primitive = value.to_primitive(vm, Hint::Default)?;
    match primitive.as_string() {
        Some(text) => Ok(parse(vm, text)),
        None => primitive.to_number(vm).map(clip),
    }
}

fn from_arguments(vm: &mut Vm, args: Args) -> JsResult<f64> {
    let mut parts = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (part, argument) in parts.iter_mut().zip(args.as_slice()) {
        *part = argument.to_number(vm)?;
    }
    parts[0] = full_year(parts[0]);
    Ok(make_date(parts))
}

/// MakeFullYear.
fn full_year(year: f64) -> f64 {
    if year > -1.0 && year < 100.0 { 1900.0 + year.trunc() } else { year }
}

fn parse(vm: &mut Vm, text: JsString) -> f64 {
    let narrow = |&unit: &u16| if is_trimmed(unit) { b' ' } else { u8::try_from(unit).unwrap_or(u8::MAX) };
    let parsed = match text.units(vm) {
        Units::Latin1(bytes) => parse::parse(bytes),
        Units::Utf16(units) => parse::parse(&units.iter().map(narrow).collect::<Vec<_>>()),
    };
    match parsed {
        Some(Parsed::Universal(time)) => clip(time),
        Some(Parsed::Local(shown)) => Clock::Local.time_at(vm, shown),
        None => f64::NAN,
    }
}

#[inline(never)]
fn get(vm: &mut Vm, args: Args, clock: Clock, part: Part) -> JsResult<Value> {
    args.this_as::<DateData>(vm).map(|date| part_of(vm, date, clock == Clock::Local, part as u8))
}

/// What a getter gives. Traces call this too.
#[inline]
pub fn part_of(vm: &mut Vm, date: Object, is_local: bool, part: u8) -> Value {
    let known = date.data::<DateData>(vm).filter(|_| is_local).and_then(|date| date.local.get());
    known.map(|local| Value::int(local.nth(part))).unwrap_or_else(|| compute(vm, date, is_local, part))
}

#[inline(never)]
fn compute(vm: &mut Vm, date: Object, is_local: bool, part: u8) -> Value {
    let Some(time) = date.data::<DateData>(vm).and_then(|date| valid(date.time)) else { return Value::NAN };
    let civil = if is_local { Clock::Local } else { Clock::Universal }.read(vm, time);
    if let Some(date) = date.data::<DateData>(vm).filter(|_| is_local) {
        date.local.get_or_init(|| civil);
    }
    Value::int(civil.nth(part))
}

fn get_time(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(this_time(vm, args)?.map_or(Value::NAN, Value::from))
}

fn get_timezone_offset(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(this_time(vm, args)?.map_or(Value::NAN, |time| (-vm.state::<TimeZone>().offset(time) / MS_PER_MINUTE).into()))
}

/// Replaces up to `count` parts, from `first` on, with the arguments. `adjust` is for the year.
fn set(vm: &mut Vm, args: Args, clock: Clock, first: Part, count: usize, adjust: fn(f64) -> f64) -> JsResult<Value> {
    let time = this_time(vm, args)?;
    let mut parts = time.map_or(Civil::new(0), |time| clock.read(vm, time)).parts();
    for (index, part) in parts[first as usize..][..args.len().clamp(1, count)].iter_mut().enumerate() {
        *part = args.get(index).to_number(vm)?;
    }
    if time.is_none() && first != Part::Year {
        return Ok(Value::NAN);
    }
    parts[0] = adjust(parts[0]);
    let time = clock.time_at(vm, make_date(parts));
    Ok(store(vm, args, time))
}

fn set_time(vm: &mut Vm, args: Args) -> JsResult<Value> {
    this_time(vm, args)?;
    let time = clip(args.get(0).to_number(vm)?);
    Ok(store(vm, args, time))
}

fn finish(vm: &mut Vm, writer: &Writer) -> Value {
    vm.string(Units::Latin1(&writer.0)).into()
}

fn to_text(vm: &mut Vm, time: Option<i64>, show: Show) -> Value {
    let Some(time) = time else { return vm.static_string(INVALID).into() };
    let (civil, mut writer) = (Clock::Local.read(vm, time), Writer::default());
    if show != Show::Time {
        writer.date(civil).text(if show == Show::Both { " " } else { "" });
    }
    if show != Show::Date {
        let zone = Zone::local(vm.state(), time);
        writer.time(civil, zone.offset, &zone.long_name());
    }
    finish(vm, &writer)
}

impl DateData {
    pub fn new(time: f64) -> DateData {
        DateData { time, local: OnceCell::new() }
    }

    /// What `toISOString` gives, unless the date is invalid.
    pub fn to_iso(&self) -> Option<String> {
        String::from_utf8(std::mem::take(&mut Writer::default().iso(Civil::new(valid(self.time)?)).0)).ok()
    }
}

fn to_iso_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some(time) = this_time(vm, args)? else { throw!(vm, RangeError, "Invalid time value") };
    Ok(finish(vm, Writer::default().iso(Civil::new(time))))
}

fn to_utc_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some(time) = this_time(vm, args)? else { return Ok(vm.static_string(INVALID).into()) };
    Ok(finish(vm, Writer::default().utc(Civil::new(time))))
}

fn to_json(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let this = Value::from(args.this().to_object(vm)?);
    match this.to_primitive(vm, Hint::Number)?.as_number() {
        Some(time) if !time.is_finite() => Ok(Value::NULL),
        _ => this.invoke(vm, "toISOString", &[]),
    }
}

fn to_primitive(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some(this) = args.this().as_object() else { return Err(args.incompatible_receiver(vm, "Date")) };
    match args.get(0).as_string().map(|hint| hint.units(vm)) {
        Some(hint) if hint == "number" => this.ordinary_to_primitive(vm, Hint::Number),
        Some(hint) if hint == "default" || hint == "string" => this.ordinary_to_primitive(vm, Hint::String),
        _ => throw!(vm, TypeError, "Invalid hint: {}", args.get(0).describe(vm)),
    }
}
