//! BigInt objects (§21.2).

use super::{locale, number};
use crate::bigint::BigInt;
use crate::runtime::{Args, Builtin, Hint, Intrinsic, JsBigInt, JsResult, Member, NativeSpec, Value, Vm};
use crate::throw;

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("BigInt", 1, convert),
    &[
        Member::prototype(Intrinsic::BigIntPrototype),
        Member::method("asUintN", 2, |vm, args| {
            let (bits, bigint) = bits_and_bigint(vm, args)?;
            Ok(vm.new_bigint(|_| bigint.get().as_uint_n(bits))?.into())
        }),
        Member::method("asIntN", 2, |vm, args| {
            let (bits, bigint) = bits_and_bigint(vm, args)?;
            Ok(JsBigInt::new(vm, bigint.get().as_int_n(bits).as_ref()).into())
        }),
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

fn bits_and_bigint(vm: &mut Vm, args: Args) -> JsResult<(u64, JsBigInt)> {
    Ok((args.get(0).to_index(vm, "count of bits")?, args.get(1).to_bigint(vm)?))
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
