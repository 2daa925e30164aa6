//! Number objects (§21.1), and the global functions on numbers (§19.2).

use super::locale;
use crate::number::{self, MAX_SAFE_INTEGER};
use crate::runtime::{
    Args, Attrs, Builtin, Intrinsic, JsResult, Member, NativeSpec, Object, Query, Value, Vm, Wrapper, trimmed_bytes,
};
use crate::throw;
use crate::unicode::Units;

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("Number", 1, construct).typed(Query::ToNumber.typed()),
    &[
        Member::prototype(Intrinsic::NumberPrototype),
        Member::typed("isFinite", 1, |_, args| is_number_that(args, f64::is_finite), Query::IsFinite.typed()),
        Member::typed(
            "isInteger",
            1,
            |_, args| is_number_that(args, |number| number.fract() == 0.0),
            Query::IsInteger.typed(),
        ),
        Member::typed("isNaN", 1, |_, args| is_number_that(args, f64::is_nan), Query::IsNan.typed()),
        Member::typed(
            "isSafeInteger",
            1,
            |_, args| is_number_that(args, |number| number.abs() <= MAX_SAFE_INTEGER && number as i64 as f64 == number),
            Query::IsSafeInteger.typed(),
        ),
        Member::Intrinsic("parseFloat", Intrinsic::ParseFloat, Attrs::HIDDEN),
        Member::Intrinsic("parseInt", Intrinsic::ParseInt, Attrs::HIDDEN),
        Member::Number("MAX_VALUE", f64::MAX),
        Member::Number("MIN_VALUE", f64::from_bits(1)),
        Member::Number("NaN", f64::NAN),
        Member::Number("NEGATIVE_INFINITY", f64::NEG_INFINITY),
        Member::Number("POSITIVE_INFINITY", f64::INFINITY),
        Member::Number("MAX_SAFE_INTEGER", MAX_SAFE_INTEGER),
        Member::Number("MIN_SAFE_INTEGER", -MAX_SAFE_INTEGER),
        Member::Number("EPSILON", f64::EPSILON),
    ],
);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::Number),
    Member::method("toExponential", 1, to_exponential),
    Member::method("toFixed", 1, to_fixed),
    Member::method("toPrecision", 1, to_precision),
    Member::method("toString", 1, to_string),
    Member::method("valueOf", 0, |vm, args| this_number(vm, args).map(Value::number)),
    Member::method("toLocaleString", 0, |vm, args| {
        let number = this_number(vm, args)?;
        locale::format_number(vm, number.into(), args)
    }),
])
.made_by(|vm, parent| Object::new(vm, parent, Wrapper { primitive: Value::int(0) }));

pub static PARSE_INT: Builtin = Builtin::function(NativeSpec::new("parseInt", 2, parse_int));
pub static PARSE_FLOAT: Builtin = Builtin::function(NativeSpec::new("parseFloat", 1, parse_float));
pub const IS_NAN: Member =
    Member::typed("isNaN", 1, |vm, args| Ok(args.get(0).to_number(vm)?.is_nan().into()), Query::IsNan.typed());
pub const IS_FINITE: Member =
    Member::typed("isFinite", 1, |vm, args| Ok(args.get(0).to_number(vm)?.is_finite().into()), Query::IsFinite.typed());

fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let numeric = if args.is_empty() { Value::int(0) } else { args.get(0).to_numeric(vm)? };
    let primitive = numeric.as_bigint().map_or(numeric, |bigint| bigint.get().to_f64().into());
    let Some(new_target) = args.new_target() else { return Ok(primitive) };
    Ok(vm.new_from_constructor(new_target, Intrinsic::NumberPrototype, |_| Wrapper { primitive })?.into())
}

#[inline]
fn is_number_that(args: Args, test: fn(f64) -> bool) -> JsResult<Value> {
    Ok(args.get(0).as_number().is_some_and(test).into())
}

fn parse_int(vm: &mut Vm, args: Args) -> JsResult<Value> {
    // In this range a number is written without an exponent.
    if let Some(number @ 1.0..=MAX_SAFE_INTEGER) = args.get(0).as_number()
        && (args.get(1).is_undefined() || args.get(1) == Value::int(10))
    {
        return Ok((number as i64).into());
    }
    let (text, radix) = (args.get(0).to_string(vm)?, args.get(1).to_int32(vm)?);
    Ok(number::parse_int(&trimmed_bytes(text.units(vm)), radix).into())
}

fn parse_float(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(number::parse_float(&trimmed_bytes(args.get(0).to_string(vm)?.units(vm))).into())
}

fn this_number(vm: &mut Vm, args: Args) -> JsResult<f64> {
    args.this().unwrapped(vm).as_number().ok_or_else(|| args.incompatible_receiver(vm, "Number"))
}

/// The argument of `toString`.
pub(super) fn to_radix(vm: &mut Vm, radix: Value) -> JsResult<u32> {
    match radix.defined().map_or(Ok(10.0), |radix| radix.to_integer(vm))? {
        radix @ 2.0..=36.0 => Ok(radix as u32),
        _ => throw!(vm, RangeError, "toString() radix argument must be between 2 and 36"),
    }
}

fn to_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let number = this_number(vm, args)?;
    let (radix, whole, mut digits) = (to_radix(vm, args.get(0))?, number as u64, [0; 64]);
    let text = if radix == 10 {
        Value::number(number).to_string(vm)?
    } else if whole as f64 == number && number <= MAX_SAFE_INTEGER {
        let start = number::write_digits(whole, radix, &mut digits);
        vm.string(Units::Latin1(&digits[start..]))
    } else {
        vm.string(&number::format_radix(number, radix))
    };
    Ok(text.into())
}

fn check_digits(vm: &mut Vm, count: f64, least: f64, what: &str) -> JsResult<usize> {
    if !(least..=100.0).contains(&count) {
        throw!(vm, RangeError, "{what} argument must be between {least} and 100");
    }
    Ok(count as usize)
}

fn to_fixed(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (number, places) = (this_number(vm, args)?, args.get(0).to_integer(vm)?);
    let places = check_digits(vm, places, 0.0, "toFixed() digits")?;
    Ok(vm.string(&number::format_fixed(number, places)).into())
}

fn to_exponential(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (number, places) = (this_number(vm, args)?, args.get(0).to_integer(vm)?);
    if !number.is_finite() {
        return Ok(vm.string(number).into());
    }
    let places = check_digits(vm, places, 0.0, "toExponential()")?;
    Ok(vm.string(&number::format_exponential(number, args.get(0).defined().map(|_| places))).into())
}

fn to_precision(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (number, precision) = (this_number(vm, args)?, args.get(0).to_integer(vm)?);
    if !number.is_finite() || args.get(0).is_undefined() {
        return Ok(vm.string(number).into());
    }
    let precision = check_digits(vm, precision, 1.0, "toPrecision()")?;
    Ok(vm.string(&number::format_precision(number, precision)).into())
}
