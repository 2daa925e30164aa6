//! BigInt objects (§21.2).

use super::{locale, number};
use crate::bigint::BigInt;
use crate::runtime::{Args, Builtin, Hint, Intrinsic, JsBigInt, JsResult, Member, NativeSpec, Value, Vm};
use crate::throw;

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("BigInt", 1, convert),
    &[
        Member::prototype(Intrinsic::BigIntPrototype),
        Member::method("asUintN", 2, |vm, args| wrap(vm, args, false)),
        Member::method("asIntN", 2, |vm, args| wrap(vm, args, true)),
    ],
);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::BigInt),
    Member::method("toLocaleString", 0, |vm, args| {
        let bigint = this_bigint(vm, args)?;
        locale::format_number(vm, bigint.into(), args)
    }),
    Member::method("toString", 0, to_string),
    Member::method("valueOf", 0, |vm, args| this_bigint(vm, args).map(Value::from)),
    Member::tag("BigInt"),
]);

fn convert(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if args.new_target().is_some() {
        throw!(vm, TypeError, "BigInt is not a constructor");
    }
    if let Some(int) = args.get(0).as_int() {
        return Ok(JsBigInt::from_i128(vm, int.into()).into());
    }
    let primitive = args.get(0).to_primitive(vm, Hint::Number)?;
    match primitive.as_number().map(BigInt::from_f64) {
        None => primitive.to_bigint(vm).map(Value::from),
        Some(Some(integer)) => Ok(JsBigInt::new(vm, integer.as_ref()).into()),
        Some(None) => {
            let number = primitive.describe(vm);
            throw!(vm, RangeError, "The number {number} cannot be converted to a BigInt because it is not an integer")
        }
    }
}

fn wrap(vm: &mut Vm, args: Args, signed: bool) -> JsResult<Value> {
    if let (Some(bits @ 1..=64), Some(bigint)) = (args.get(0).as_int(), args.get(1).as_bigint()) {
        let top = bigint.get().wrap_to_u64() << (64 - bits);
        let top = if signed { i128::from(top as i64) } else { i128::from(top) };
        return Ok(JsBigInt::from_i128(vm, top >> (64 - bits)).into());
    }
    let (bits, bigint) = (args.get(0).to_index(vm, "count of bits")?, args.get(1).to_bigint(vm)?.get());
    Ok(vm.new_bigint(|_| if signed { Ok(bigint.as_int_n(bits)) } else { bigint.as_uint_n(bits) })?.into())
}

fn this_bigint(vm: &mut Vm, args: Args) -> JsResult<JsBigInt> {
    args.this().unwrapped(vm).as_bigint().ok_or_else(|| args.incompatible_receiver(vm, "BigInt"))
}

fn to_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (bigint, radix) = (this_bigint(vm, args)?, number::to_radix(vm, args.get(0))?);
    vm.check_string_length((bigint.get().bit_length() as f64 / f64::from(radix).log2()) as usize + 2)?;
    let digits = vm.try_bigint(|poll| bigint.get().to_string_radix(radix, poll))?;
    Ok(vm.string(&digits).into())
}
