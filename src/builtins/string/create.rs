//! The constructor and its functions.

use super::build;
use crate::builtins::symbol::descriptive_string;
use crate::runtime::{Args, Intrinsic, JsResult, StringWrapper, Value, Vm};
use crate::throw;
use crate::unicode::Units;

pub fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = match (args.get(0).as_symbol(), args.new_target()) {
        (Some(symbol), None) => descriptive_string(vm, symbol)?,
        _ if args.is_empty() => vm.names.empty,
        _ => args.get(0).to_string(vm)?,
    };
    let Some(new_target) = args.new_target() else { return Ok(string.into()) };
    vm.new_from_constructor(new_target, Intrinsic::StringPrototype, |_| StringWrapper { string }).map(Value::from)
}

pub fn from_char_code(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (mut few, mut many) = ([0; 4], Vec::new());
    let units = few.get_mut(..args.len()).unwrap_or_else(|| {
        many.resize(args.len(), 0);
        &mut many
    });
    for (unit, code) in units.iter_mut().zip(args.as_slice()) {
        *unit = code.to_int32(vm)? as u16;
    }
    Ok(vm.string(Units::Utf16(units)).into())
}

pub fn from_code_point(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if let Some(character) = args.get(0).as_int().filter(|_| args.len() == 1).and_then(|int| char::from_u32(int as u32))
    {
        return Ok(vm.string(Units::Utf16(character.encode_utf16(&mut [0; 2]))).into());
    }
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
