//! The methods that look for an element.

use std::ops::Range;

use super::{is_readable, this_and_length};
use crate::runtime::{Args, ElementsKind, JsResult, JsString, Object, Value, Vm};

/// The index that counts from the end if negative, provided that it is in range.
pub fn position(relative: f64, length: u64) -> Option<u64> {
    let index = if relative < 0.0 { relative + length as f64 } else { relative };
    (0.0..length as f64).contains(&index).then_some(index as u64)
}

pub fn at(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, length) = this_and_length(vm, args)?;
    position(args.get(0).to_integer(vm)?, length).map_or(Ok(Value::UNDEFINED), |index| object.get(vm, index))
}

/// The first or last value that has either of the bit patterns. Testing eight at a time lets the compiler use vectors.
fn find_bits(values: &[Value], from_end: bool, [first, second]: [Value; 2]) -> Option<usize> {
    let test = |value: Value| (value == first) | (value == second);
    let lacks = |block: &&[Value; 8]| !block.iter().fold(false, |found, &value| found | test(value));
    if from_end {
        let skipped = 8 * values.as_rchunks().1.iter().rev().take_while(lacks).count();
        return values[..values.len() - skipped].iter().rposition(|&value| test(value));
    }
    let skipped = 8 * values.as_chunks().0.iter().take_while(lacks).count();
    Some(skipped + values[skipped..].iter().position(|&value| test(value))?)
}

/// The first or last dense element in the range that is strictly equal to the needle.
fn find_dense(vm: &mut Vm, array: Object, range: Range<usize>, from_end: bool, needle: Value) -> Option<usize> {
    let forms = match needle.as_number() {
        Some(number) if number.is_nan() => return None,
        Some(0.0) if array.elements_kind().content() == ElementsKind::DOUBLE => Some([0.0, -0.0].map(Value::double)),
        Some(0.0) if array.elements_kind().content() == ElementsKind::ANY => None,
        Some(number) => Some([Value::number(number + 0.0), Value::double(number)]),
        None if needle.is_string() || needle.as_bigint().is_some() => None,
        None => Some([needle; 2]),
    };
    let cells = &array.element_storage().cells()[range.clone()];
    let offset = match (forms, needle.as_string()) {
        (Some(forms), _) => find_bits(&array.dense_elements(vm)[range.clone()], from_end, forms),
        _ if from_end => cells.iter().rposition(|cell| needle.strict_equals(vm, cell.get())),
        (_, Some(text)) => {
            let units = text.units(vm);
            let mut is_equal = |other: JsString| other.len() == units.len() && other.units(vm) == units;
            cells.iter().position(|cell| cell.get().as_string().is_some_and(&mut is_equal))
        }
        _ => cells.iter().position(|cell| needle.strict_equals(vm, cell.get())),
    };
    Some(range.start + offset?)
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
        return Ok(find_dense(vm, object, start as usize..length as usize, false, args.get(0))
            .map_or(Value::int(-1), Value::from));
    }
    find_present(vm, object, &mut (start..length), args.get(0))
}

pub fn last_index_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let ((object, length), needle) = (this_and_length(vm, args)?, args.get(0));
    let last = if length == 0 || args.len() < 2 { -1.0 } else { args.get(1).to_integer(vm)? };
    let end = ((if last < 0.0 { last + length as f64 } else { last } + 1.0) as u64).min(length);
    if is_readable(vm, object, length) {
        return Ok(find_dense(vm, object, 0..end as usize, true, needle).map_or(Value::int(-1), Value::from));
    }
    find_present(vm, object, &mut (0..end).rev(), needle)
}

pub fn includes(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let ((object, length, start), needle) = (forward_range(vm, args)?, args.get(0));
    if is_readable(vm, object, length) {
        let (range, is_nan) =
            (start as usize..length as usize, |value: &Value| value.as_number().is_some_and(f64::is_nan));
        let values = &object.dense_elements(vm)[range.clone()];
        return Ok(Value::bool(match needle {
            Value::UNDEFINED => find_bits(values, false, [needle, Value::HOLE]).is_some(),
            _ if is_nan(&needle) => values.iter().any(is_nan),
            _ => find_dense(vm, object, range, false, needle).is_some(),
        }));
    }
    for index in start..length {
        if object.get(vm, index)?.same_value_zero(vm, needle) {
            return Ok(Value::TRUE);
        }
        vm.poll()?;
    }
    Ok(Value::FALSE)
}
