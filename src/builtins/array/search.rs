//! The methods that look for an element.

use super::{is_readable, this_and_length};
use crate::runtime::{Args, ElementsKind, JsResult, Object, Value, Vm};

/// The index that counts from the end if negative, provided that it is in range.
pub fn position(relative: f64, length: u64) -> Option<u64> {
    let index = if relative < 0.0 { relative + length as f64 } else { relative };
    (0.0..length as f64).contains(&index).then_some(index as u64)
}

pub fn at(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, length) = this_and_length(vm, args)?;
    position(args.get(0).to_integer(vm)?, length).map_or(Ok(Value::UNDEFINED), |index| object.get(vm, index))
}

/// The first value that has either of the bit patterns. Testing eight at a time lets the compiler use vectors.
fn find_bits(values: &[Value], [first, second]: [Value; 2]) -> Option<usize> {
    let matches = |value: &Value| (*value == first) | (*value == second);
    let has_match = |block: &[Value; 8]| block.iter().fold(false, |found, value| found | matches(value));
    let skipped = 8 * values.as_chunks().0.iter().take_while(|block| !has_match(block)).count();
    Some(skipped + values[skipped..].iter().position(matches)?)
}

/// The first dense element from `start` on that is strictly equal to the needle.
fn find_dense(vm: &mut Vm, array: Object, start: usize, needle: Value) -> Option<usize> {
    let forms = match needle.as_number() {
        Some(number) if number.is_nan() => None,
        Some(0.0) if array.elements_kind().content() != ElementsKind::INT32 => None,
        Some(number) => Some([Value::number(number + 0.0), Value::double(number)]),
        None if needle.is_string() || needle.as_bigint().is_some() => None,
        None => Some([needle; 2]),
    };
    let mut values = array.element_storage().cells()[start..].iter().map(|cell| cell.get());
    let offset = match (forms, needle.as_string()) {
        (Some(forms), _) => find_bits(&array.dense_elements(vm)[start..], forms),
        (_, Some(text)) => values.position(|value| value.as_string().is_some_and(|other| text.equals(vm, other))),
        _ => values.position(|value| needle.strict_equals(vm, value)),
    };
    Some(start + offset?)
}

/// The object, its length, and where a forward search starts.
#[inline]
fn forward_range(vm: &mut Vm, args: Args) -> JsResult<(Object, u64, u64)> {
    let (object, length) = this_and_length(vm, args)?;
    Ok((object, length, if length == 0 { 0 } else { args.get(1).to_relative_index(vm, length, 0)? }))
}

fn find_present(vm: &mut Vm, object: Object, indices: &mut dyn Iterator<Item = u64>, needle: Value) -> JsResult<Value> {
    for index in indices {
        if object.get_if_present(vm, index)?.is_some_and(|element| element.strict_equals(vm, needle)) {
            return Ok(index.into());
        }
        vm.poll()?;
    }
    Ok(Value::int(-1))
}

pub fn index_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, length, start) = forward_range(vm, args)?;
    if is_readable(vm, object, length) {
        return Ok(find_dense(vm, object, start as usize, args.get(0)).map_or(Value::int(-1), Value::from));
    }
    find_present(vm, object, &mut (start..length), args.get(0))
}

pub fn last_index_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let ((object, length), needle) = (this_and_length(vm, args)?, args.get(0));
    let last = if length == 0 || args.len() < 2 { -1.0 } else { args.get(1).to_integer(vm)? };
    let end = ((if last < 0.0 { last + length as f64 } else { last } + 1.0) as u64).min(length);
    if is_readable(vm, object, length) {
        let mut cells = object.element_storage().cells()[..end as usize].iter();
        return Ok(cells.rposition(|cell| needle.strict_equals(vm, cell.get())).map_or(Value::int(-1), Value::from));
    }
    find_present(vm, object, &mut (0..end).rev(), needle)
}

pub fn includes(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let ((object, length, start), needle) = (forward_range(vm, args)?, args.get(0));
    if is_readable(vm, object, length) && !needle.is_undefined() && !needle.as_number().is_some_and(f64::is_nan) {
        return Ok(find_dense(vm, object, start as usize, needle).is_some().into());
    }
    for index in start..length {
        if object.get(vm, index)?.same_value_zero(vm, needle) {
            return Ok(Value::TRUE);
        }
        vm.poll()?;
    }
    Ok(Value::FALSE)
}
