//! The methods that look into a string.

use super::{integer, method_name, position, this_string};
use crate::builtins::regexp::is_regexp;
use crate::runtime::{Args, JsResult, Value, Vm};
use crate::throw;
use crate::unicode::Units;

/// The receiver, and the first argument as an index, which is huge if it was negative.
#[inline(always)]
fn text_and_index<'a>(vm: &mut Vm, args: Args) -> JsResult<(Units<'a>, usize)> {
    let (string, index) = (this_string(vm, args)?, integer(vm, args.get(0))?);
    Ok((string.units(vm), index as usize))
}

pub fn at(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (text, index) = text_and_index(vm, args)?;
    let index = if (index as isize) < 0 { index.wrapping_add(text.len()) } else { index };
    Ok(text.get(index).map_or(Value::UNDEFINED, |unit| vm.char_string(unit).into()))
}

pub fn char_at(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (text, index) = text_and_index(vm, args)?;
    Ok(text.get(index).map_or(vm.names.empty, |unit| vm.char_string(unit)).into())
}

pub fn char_code_at(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (text, index) = text_and_index(vm, args)?;
    Ok(text.get(index).map_or(f64::NAN.into(), Value::from))
}

pub fn code_point_at(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (text, index) = text_and_index(vm, args)?;
    Ok(text.code_point_at(index).map_or(Value::UNDEFINED, Value::from))
}

/// The receiver, what to look for in it, and the position, which by default is the start or else the end.
#[inline(always)]
fn search_arguments<'a>(
    vm: &mut Vm,
    args: Args,
    refuse_regexp: bool,
    from_end: bool,
) -> JsResult<(Units<'a>, Units<'a>, usize)> {
    let string = this_string(vm, args)?;
    if refuse_regexp && is_regexp(vm, args.get(0))? {
        throw!(
            vm,
            TypeError,
            "First argument to String.prototype.{} must not be a regular expression",
            method_name(args)
        );
    }
    let needle = args.get(0).to_string(vm)?;
    let position = position(vm, args.get(1), string.len(), if from_end { string.len() } else { 0 })?;
    Ok((string.units(vm), needle.units(vm), position))
}

fn index_value(index: Option<usize>) -> Value {
    Value::int(index.map_or(-1, |index| index as i32))
}

pub fn index_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (text, needle, start) = search_arguments(vm, args, false, false)?;
    Ok(index_value(text.find(needle, start)))
}

pub fn last_index_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (string, needle, start) = (this_string(vm, args)?, args.get(0).to_string(vm)?, args.get(1).to_number(vm)?);
    Ok(index_value(string.units(vm).rfind(needle.units(vm), if start.is_nan() { usize::MAX } else { start as usize })))
}

pub fn includes(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (text, needle, start) = search_arguments(vm, args, true, false)?;
    Ok(text.find(needle, start).is_some().into())
}

pub fn starts_with(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (text, needle, start) = search_arguments(vm, args, true, false)?;
    Ok((start + needle.len() <= text.len() && text.slice(start..start + needle.len()) == needle).into())
}

pub fn ends_with(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (text, needle, end) = search_arguments(vm, args, true, true)?;
    Ok(end.checked_sub(needle.len()).is_some_and(|start| text.slice(start..end) == needle).into())
}

pub fn is_well_formed(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    Ok((!string.is_wide() || string.units(vm).is_well_formed()).into())
}
