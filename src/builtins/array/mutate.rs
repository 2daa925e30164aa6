//! The methods that change an array in place.

use super::copy::species_slice;
use super::{check_length, is_writable, set_length, splice_range, this_and_length};
use crate::runtime::{Args, JsResult, Object, Value, Vm};

/// Assigns an element, or deletes it.
fn store(vm: &mut Vm, object: Object, index: u64, element: Option<Value>) -> JsResult<()> {
    let key = vm.key(index);
    match element {
        Some(element) => object.set(vm, key, element)?,
        None => object.delete_or_throw(vm, key)?,
    }
    vm.poll()
}

fn move_element(vm: &mut Vm, object: Object, from: u64, to: u64) -> JsResult<()> {
    let element = object.get_if_present(vm, from)?;
    store(vm, object, to, element)
}

/// Replaces `count` elements from `start` on with the items, and gives the new length.
fn replace(vm: &mut Vm, object: Object, length: u64, start: u64, count: u64, items: &[Value]) -> JsResult<Value> {
    let added = items.len() as u64;
    let new_length = check_length(vm, length - count + added)?;
    if is_writable(vm, object, length, items.len()) {
        object.splice_dense(vm, start as usize..(start + count) as usize, items);
        return Ok(new_length.into());
    }
    let mut tail = start..length - count;
    if added < count {
        tail.try_for_each(|index| move_element(vm, object, index + count, index + added))?;
        (new_length..length).rev().try_for_each(|index| store(vm, object, index, None))?;
    } else if added > count {
        tail.rev().try_for_each(|index| move_element(vm, object, index + count, index + added))?;
    }
    items.iter().zip(start..).try_for_each(|(&item, index)| object.set(vm, index, item))?;
    set_length(vm, object, new_length)
}

pub fn push(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, length) = this_and_length(vm, args)?;
    if !is_writable(vm, object, length, args.len()) {
        return replace(vm, object, length, length, 0, args.as_slice());
    }
    match *args.as_slice() {
        [item] => object.push_dense(vm, item),
        ref items => object.extend_dense(vm, items),
    }
    Ok((length + args.len() as u64).into())
}

/// Removes the element at this index, if the array is not empty.
fn remove(vm: &mut Vm, object: Object, length: u64, index: u64) -> JsResult<Value> {
    let element = if length == 0 { Value::UNDEFINED } else { object.get(vm, index)? };
    replace(vm, object, length, index, length.min(1), &[]).map(|_| element)
}

pub fn pop(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, length) = this_and_length(vm, args)?;
    let last = length.saturating_sub(1);
    if !is_writable(vm, object, length, 0) {
        return remove(vm, object, length, last);
    }
    let element = object.dense_element(last as usize);
    object.element_storage().truncate(last as usize);
    Ok(element.unwrap_or_default())
}

pub fn shift(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, length) = this_and_length(vm, args)?;
    if length == 0 || !is_writable(vm, object, length, 0) {
        return remove(vm, object, length, 0);
    }
    let element = object.dense_element(0);
    object.shift_dense(1);
    Ok(element.unwrap_or_default())
}

pub fn unshift(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, length) = this_and_length(vm, args)?;
    replace(vm, object, length, 0, 0, args.as_slice())
}

pub fn splice(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, length) = this_and_length(vm, args)?;
    let ((start, count), items) = (splice_range(vm, args, length)?, args.rest(2));
    check_length(vm, length - count + items.len() as u64)?;
    let removed = species_slice(vm, object, start..start + count)?;
    replace(vm, object, length, start, count, items).map(|_| removed.into())
}

pub fn reverse(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, length) = this_and_length(vm, args)?;
    if is_writable(vm, object, length, 0) {
        object.rearrange_dense(vm).reverse();
        return Ok(object.into());
    }
    for (lower, upper) in (0..length / 2).zip((0..length).rev()) {
        let (first, second) = (object.get_if_present(vm, lower)?, object.get_if_present(vm, upper)?);
        if first.is_some() || second.is_some() {
            store(vm, object, lower, second)?;
            store(vm, object, upper, first)?;
        }
        vm.poll()?;
    }
    Ok(object.into())
}

pub fn fill(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, length) = this_and_length(vm, args)?;
    let start = args.get(1).to_relative_index(vm, length, 0)?;
    let end = args.get(2).to_relative_index(vm, length, length)?;
    if start < end && is_writable(vm, object, length, 0) {
        object.fill_dense(vm, start as usize..end as usize, args.get(0));
    } else {
        (start..end).try_for_each(|index| store(vm, object, index, Some(args.get(0))))?;
    }
    Ok(object.into())
}

pub fn copy_within(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, length) = this_and_length(vm, args)?;
    let to = args.get(0).to_relative_index(vm, length, 0)?;
    let from = args.get(1).to_relative_index(vm, length, 0)?;
    let count = args.get(2).to_relative_index(vm, length, length)?.saturating_sub(from).min(length - to);
    if is_writable(vm, object, length, 0) {
        object.rearrange_dense(vm).copy_within(from as usize..(from + count) as usize, to as usize);
    } else if from < to && to < from + count {
        (0..count).rev().try_for_each(|offset| move_element(vm, object, from + offset, to + offset))?;
    } else {
        (0..count).try_for_each(|offset| move_element(vm, object, from + offset, to + offset))?;
    }
    Ok(object.into())
}

/// Assigns the sorted elements, and deletes the rest.
pub fn write_back(vm: &mut Vm, object: Object, length: u64, sorted: Object) -> JsResult<()> {
    let count = sorted.element_storage().len();
    if is_writable(vm, object, length, 0) {
        object.element_storage().truncate(0);
        object.extend_dense_from(vm, sorted, 0..count);
        object.resize_dense(vm, length as usize);
        return Ok(());
    }
    (0..length).try_for_each(|index| store(vm, object, index, sorted.dense_element(index as usize)))
}
