//! The methods of typed arrays that call a function for each element.

use super::prototype::this_and_len;
use super::{copy_into, create_of_length};
use crate::runtime::{Args, JsResult, List, Object, TypedArray, Value, Vm};
use crate::throw;

#[derive(Clone, Copy)]
pub enum Direction {
    Up,
    Down,
}

impl Direction {
    fn indices(self, len: usize) -> impl Iterator<Item = usize> {
        (0..len).map(move |step| match self {
            Direction::Up => step,
            Direction::Down => len - 1 - step,
        })
    }
}

#[derive(Clone, Copy)]
struct Visit {
    array: TypedArray,
    len: usize,
    callback: Object,
    receiver: Value,
}

impl Visit {
    fn new(vm: &mut Vm, args: Args) -> JsResult<Visit> {
        let (array, len) = this_and_len(vm, args)?;
        Ok(Visit { array, len, callback: args.get(0).expect_callable(vm)?, receiver: args.get(1) })
    }

    /// The element, and what the callback makes of it.
    fn call(self, vm: &mut Vm, index: usize) -> JsResult<(Value, Value)> {
        vm.poll()?;
        let element = self.array.get(vm, index).unwrap_or_default();
        Ok((element, vm.call(self.callback, self.receiver, &[element, index.into(), self.array.into()])?))
    }
}

/// The first element, and its index, for which the callback's result has the `wanted` truth.
pub fn search(vm: &mut Vm, args: Args, direction: Direction, wanted: bool) -> JsResult<Option<(Value, usize)>> {
    let visit = Visit::new(vm, args)?;
    for index in direction.indices(visit.len) {
        let (element, result) = visit.call(vm, index)?;
        if result.to_boolean() == wanted {
            return Ok(Some((element, index)));
        }
    }
    Ok(None)
}

pub fn find(vm: &mut Vm, args: Args, direction: Direction) -> JsResult<Value> {
    Ok(search(vm, args, direction, true)?.map_or(Value::UNDEFINED, |found| found.0))
}

pub fn find_index(vm: &mut Vm, args: Args, direction: Direction) -> JsResult<Value> {
    Ok(search(vm, args, direction, true)?.map_or(Value::int(-1), |found| found.1.into()))
}

pub fn for_each(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let visit = Visit::new(vm, args)?;
    (0..visit.len).try_for_each(|index| visit.call(vm, index).map(drop)).map(|()| Value::UNDEFINED)
}

pub fn map(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let visit = Visit::new(vm, args)?;
    let result = create_of_length(vm, visit.array, visit.len)?;
    (0..visit.len).try_for_each(|index| visit.call(vm, index).and_then(|(_, mapped)| result.set(vm, index, mapped)))?;
    Ok(result.into())
}

pub fn filter(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (visit, kept) = (Visit::new(vm, args)?, List::new(vm));
    for index in 0..visit.len {
        let (element, keep) = visit.call(vm, index)?;
        if keep.to_boolean() {
            kept.push(vm, element);
        }
    }
    let result = create_of_length(vm, visit.array, kept.len())?;
    copy_into(vm, result, 0, kept.as_array(), kept.len()).map(|()| result.into())
}

pub fn reduce(vm: &mut Vm, args: Args, direction: Direction) -> JsResult<Value> {
    let Visit { array, len, callback, .. } = Visit::new(vm, args)?;
    let mut indices = direction.indices(len);
    let Some(initial) = args.as_slice().get(1).copied().or_else(|| array.get(vm, indices.next()?)) else {
        throw!(vm, TypeError, "Reduce of empty array with no initial value")
    };
    indices.try_fold(initial, |total, index| {
        vm.poll()?;
        let element = array.get(vm, index).unwrap_or_default();
        vm.call(callback, Value::UNDEFINED, &[total, element, index.into(), array.into()])
    })
}

pub fn sort(vm: &mut Vm, array: TypedArray, comparator: Object) -> JsResult<()> {
    let len = array.len();
    let values = List::new(vm);
    for index in 0..len {
        let element = array.get(vm, index).unwrap_or_default();
        values.push(vm, element);
        vm.poll()?;
    }
    vm.call(comparator, Value::UNDEFINED, &[])?;
    throw!(vm, Error, "no merge sort yet");
    #[expect(unreachable_code)]
    copy_into(vm, array, 0, values.as_array(), len)
}
