//! The constructor and its functions.

use super::build;
use crate::runtime::{Args, Intrinsic, JsResult, StringWrapper, Value, Vm};
use crate::throw;

pub fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = match (args.get(0).as_symbol(), args.new_target()) {
        (Some(symbol), None) => {
            let (open, close) = (vm.string("Symbol("), vm.string(")"));
            open.concat(vm, symbol.description().unwrap_or(vm.names.empty))?.concat(vm, close)?
        }
        _ if args.is_empty() => vm.names.empty,
        _ => args.get(0).to_string(vm)?,
    };
    let Some(new_target) = args.new_target() else { return Ok(string.into()) };
    vm.new_from_constructor(new_target, Intrinsic::StringPrototype, |_| StringWrapper { string }).map(Value::from)
}

pub fn from_char_code(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if let [code] = args.as_slice() {
        let unit = code.to_int32(vm)? as u16;
        return Ok(vm.char_string(unit).into());
    }
    build(vm, |vm, text| {
        args.as_slice().iter().try_for_each(|code| code.to_int32(vm).map(|unit| text.push(unit as u16)))
    })
}

pub fn from_code_point(vm: &mut Vm, args: Args) -> JsResult<Value> {
    build(vm, |vm, text| {
        for &value in args.as_slice() {
            let number = value.to_number(vm)?;
            if f64::from(number as u32) != number || number as u32 > char::MAX.into() {
                throw!(vm, RangeError, "Invalid code point {}", value.describe(vm));
            }
            text.push_code_point(number as u32);
        }
        Ok(())
    })
}

pub fn raw(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let literals = args.get(0).to_object(vm)?.get(vm, "raw")?.to_object(vm)?;
    let mut result = vm.names.empty;
    for index in 0..literals.length_of_array_like(vm)? {
        if (1..args.len() as u64).contains(&index) {
            let substitution = args.get(index as usize).to_string(vm)?;
            result = result.concat(vm, substitution)?;
        }
        let literal = literals.get(vm, index)?.to_string(vm)?;
        result = result.concat(vm, literal)?;
        vm.poll()?;
    }
    Ok(result.into())
}
