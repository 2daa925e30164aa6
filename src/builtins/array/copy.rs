//! The methods that make a new array from parts of others.

use std::ops::Range;

use super::{
    check_length, custom_species, has_only_dense_elements, inherits_plainly, is_array, is_readable, is_writable,
    reserve, set_length, splice_range, this_and_length, this_object,
};
use crate::runtime::{Args, Intrinsic, JsResult, Object, Protector, Value, Vm, WellKnown};
use crate::throw;

/// `concat` spreads plain arrays.
static SPREADING: Protector = Protector {
    id: 2,
    original: &[],
    absent: &[
        (Intrinsic::ArrayPrototype, "[Symbol.isConcatSpreadable]"),
        (Intrinsic::ObjectPrototype, "[Symbol.isConcatSpreadable]"),
    ],
};

/// Defines the elements that `source` has in the range on `target`, from `start` on.
fn copy_present(vm: &mut Vm, target: Object, start: u64, source: Object, range: Range<u64>) -> JsResult<()> {
    let dense = range.start as usize..range.end as usize;
    if has_only_dense_elements(vm, source)
        && dense.end <= source.element_storage().len()
        && is_writable(vm, target, start, dense.len())
        && target != source
    {
        target.extend_dense_from(vm, source, dense);
        return Ok(());
    }
    for (from, to) in range.zip(start..) {
        if let Some(element) = source.get_if_present(vm, from)? {
            target.create_data_property(vm, to, element)?;
        }
        vm.poll()?;
    }
    Ok(())
}

/// Appends a range of elements to a new array, with `undefined` for those that are missing.
pub fn append_filled(vm: &mut Vm, target: Object, source: Object, mut range: Range<u64>) -> JsResult<()> {
    if source.is_packed_array(vm) && range.end <= source.element_storage().len() as u64 {
        let start = target.length_of_array_like(vm)?;
        return copy_present(vm, target, start, source, range);
    }
    append_each(vm, target, source, &mut range)
}

fn append_each(vm: &mut Vm, target: Object, source: Object, indices: &mut dyn Iterator<Item = u64>) -> JsResult<()> {
    for (from, to) in indices.zip(target.length_of_array_like(vm)?..) {
        let element = source.get(vm, from)?;
        target.create_data_property(vm, to, element)?;
        vm.poll()?;
    }
    Ok(())
}

/// A new array of the source's species, with a range of its elements.
#[inline]
pub fn species_slice(vm: &mut Vm, source: Object, range: Range<u64>) -> JsResult<Object> {
    let count = range.end - range.start;
    let result = custom_species(vm, source, count)?.map_or_else(|| reserve(vm, count), Ok)?;
    copy_present(vm, result, 0, source, range)?;
    set_length(vm, result, count).map(|_| result)
}

pub fn slice(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, length) = this_and_length(vm, args)?;
    let start = args.get(0).to_relative_index(vm, length, 0)?;
    let end = args.get(1).to_relative_index(vm, length, length)?;
    species_slice(vm, object, start..end.max(start)).map(Value::from)
}

/// IsConcatSpreadable.
fn is_spreadable(vm: &mut Vm, object: Object) -> JsResult<bool> {
    if inherits_plainly(vm, object, "[Symbol.isConcatSpreadable]") && vm.holds(&SPREADING) {
        return Ok(true);
    }
    match object.get(vm, WellKnown::IsConcatSpreadable)?.defined() {
        Some(flag) => Ok(flag.to_boolean()),
        None => is_array(vm, object.into()),
    }
}

pub fn concat(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = this_object(vm, args)?;
    let items = || [Value::from(object)].into_iter().chain(args.as_slice().iter().copied());
    let size = |item: Value| item.as_object().map_or(1, |object| object.element_storage().len() as u64);
    let expected = items().map(size).sum::<u64>().min(u32::MAX.into());
    let result = custom_species(vm, object, 0)?.map_or_else(|| reserve(vm, expected), Ok)?;
    let mut length = 0;
    for item in items() {
        let start = length;
        if let Some(source) = item.as_object()
            && is_spreadable(vm, source)?
        {
            let count = source.length_of_array_like(vm)?;
            length = check_length(vm, start + count)?;
            copy_present(vm, result, start, source, 0..count)?;
            vm.poll()?;
        } else {
            length = check_length(vm, start + 1)?;
            result.create_data_property(vm, start, item)?;
        }
    }
    set_length(vm, result, length).map(|_| result.into())
}

/// FlattenIntoArray. Gives the index after the last that it has filled.
pub fn flatten(vm: &mut Vm, target: Object, mut next: u64, source: Object, length: u64, depth: u64) -> JsResult<u64> {
    vm.check_native_stack()?;
    for index in 0..length {
        match source.get_if_present(vm, index)? {
            Some(element) if depth > 0 && is_array(vm, element)? => {
                let inner = element.expect_object(vm)?;
                let length = inner.length_of_array_like(vm)?;
                next = flatten(vm, target, next, inner, length, depth - 1)?;
            }
            Some(element) => {
                target.create_data_property(vm, next, element)?;
                next += 1;
            }
            None => {}
        }
        vm.poll()?;
    }
    Ok(next)
}

pub fn flat(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, length) = this_and_length(vm, args)?;
    let depth = args.get(0).defined().map_or(Ok(1), |depth| depth.to_length(vm))?;
    let result = custom_species(vm, object, 0)?.unwrap_or_else(|| vm.new_array(&[]));
    flatten(vm, result, 0, object, length, depth).map(|_| result.into())
}

pub fn to_reversed(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, length) = this_and_length(vm, args)?;
    let result = reserve(vm, length)?;
    if is_readable(vm, object, length) {
        append_filled(vm, result, object, 0..length)?;
        result.rearrange_dense(vm).reverse();
    } else {
        append_each(vm, result, object, &mut (0..length).rev())?;
    }
    Ok(result.into())
}

/// A copy without holes, in which the items replace a range.
fn spliced(vm: &mut Vm, object: Object, length: u64, range: Range<u64>, items: &[Value]) -> JsResult<Value> {
    let new_length = check_length(vm, length - (range.end - range.start) + items.len() as u64)?;
    let result = reserve(vm, new_length)?;
    append_filled(vm, result, object, 0..range.start)?;
    items.iter().zip(range.start..).try_for_each(|(&item, index)| result.create_data_property(vm, index, item))?;
    append_filled(vm, result, object, range.end..length).map(|()| result.into())
}

pub fn to_spliced(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, length) = this_and_length(vm, args)?;
    let (start, count) = splice_range(vm, args, length)?;
    spliced(vm, object, length, start..start + count, args.rest(2))
}

pub fn with(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, length) = this_and_length(vm, args)?;
    let relative = args.get(0).to_integer(vm)?;
    let Some(index) = super::search::position(relative, length) else {
        throw!(vm, RangeError, "Invalid index : {}", Value::number(relative).describe(vm));
    };
    spliced(vm, object, length, index..index + 1, &[args.get(1)])
}
