//! The methods that make one iterator out of others, lazily.

use super::helper::{Advance, Helper, HelperData, with_record};
use super::{check_count, choose, expect_integral, open_flattenable, open_receiver};
use crate::runtime::{Args, IteratorRecord, JsResult, List, Value, Vm, WellKnown};
use crate::throw;

fn by_function(vm: &mut Vm, args: Args, advance: Advance) -> JsResult<HelperData> {
    let (source, function) = open_receiver(vm, args, |vm| args.get(0).expect_callable(vm))?;
    Ok(HelperData::new(source, advance).with(function, 0.0))
}

fn by_count(vm: &mut Vm, args: Args, advance: Advance) -> JsResult<Value> {
    let (source, count) =
        open_receiver(vm, args, |vm| args.get(0).to_number(vm).and_then(|count| check_count(vm, count)))?;
    HelperData::new(source, advance).with(Value::UNDEFINED, count).finish(vm)
}

pub fn map(vm: &mut Vm, args: Args) -> JsResult<Value> {
    by_function(vm, args, |vm, helper| helper.pull(vm)?.map(|value| helper.apply(vm, value)).transpose())?.finish(vm)
}

pub fn filter(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let advance: Advance = |vm, helper| {
        while let Some(value) = helper.pull(vm)? {
            if helper.apply(vm, value)?.to_boolean() {
                return Ok(Some(value));
            }
            vm.poll()?;
        }
        Ok(None)
    };
    by_function(vm, args, advance)?.finish(vm)
}

pub fn take(vm: &mut Vm, args: Args) -> JsResult<Value> {
    by_count(vm, args, |vm, helper| match helper.count.replace(helper.count.get() - 1.0) > 0.0 {
        true => helper.pull(vm),
        false => helper.source.take().close(vm).map(|()| None),
    })
}

/// `drop`.
pub fn skip(vm: &mut Vm, args: Args) -> JsResult<Value> {
    by_count(vm, args, |vm, helper| {
        while helper.count.get() > 0.0 {
            let mut source = helper.source.take();
            if !source.skip(vm)? {
                return Ok(None);
            }
            helper.store(vm, &helper.source, source);
            helper.count.update(|count| count - 1.0);
            vm.poll()?;
        }
        helper.pull(vm)
    })
}

pub fn flat_map(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let advance: Advance = |vm, helper| {
        let others = helper.others.expect("there is a place for the inner iterator");
        with_record(vm, others, 0, |inner, vm| {
            loop {
                if let Some(value) = inner.step(vm)? {
                    return Ok(Some(value));
                }
                let Some(value) = helper.pull(vm)? else { return Ok(None) };
                *inner = helper.apply(vm, value).and_then(|mapped| open_flattenable(vm, mapped))?;
                vm.poll()?;
            }
        })
    };
    let inner = List::from_slice(vm, &[Value::UNDEFINED; 2]);
    by_function(vm, args, advance)?.with_others(inner).finish(vm)
}

/// `Iterator.concat`. The argument holds each iterable that is yet to be opened, and its method.
pub fn concat(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let advance: Advance = |vm, helper| {
        loop {
            if let Some(value) = helper.pull(vm)? {
                return Ok(Some(value));
            }
            let next = || List::from_value(helper.argument)?.shift();
            let Some((iterable, method)) = next().zip(next()) else { return Ok(None) };
            let source = IteratorRecord::from_method(vm, iterable, method)?;
            helper.store(vm, &helper.source, source);
        }
    };
    let pending = List::new(vm);
    for &iterable in args.as_slice() {
        iterable.expect_object(vm)?;
        let method = iterable.get_method(vm, WellKnown::Iterator)?.ok_or_else(|| iterable.is_not(vm, "iterable"))?;
        pending.as_array().extend_dense(vm, &[iterable, method]);
    }
    HelperData::new(IteratorRecord::default(), advance).with(pending.as_array(), 0.0).finish(vm)
}

fn group_size(vm: &mut Vm, size: Value) -> JsResult<f64> {
    match expect_integral(vm, size)? {
        number if number.is_infinite() => Err(size.is_not(vm, "an integer")),
        number if (1.0..=u32::MAX.into()).contains(&number) => Ok(number),
        _ => throw!(vm, RangeError, "The size {} is out of range", size.describe(vm)),
    }
}

/// Appends values to the list until it has `count` of them. Tells whether the source had enough.
fn fill(vm: &mut Vm, helper: Helper, group: List) -> JsResult<bool> {
    while (group.len() as f64) < helper.count.get() {
        let Some(value) = helper.pull(vm)? else { return Ok(false) };
        group.push(vm, value);
        vm.poll()?;
    }
    Ok(true)
}

pub fn chunks(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let advance: Advance = |vm, helper| {
        let chunk = List::new(vm);
        fill(vm, helper, chunk)?;
        Ok((!chunk.is_empty()).then(|| chunk.as_array().into()))
    };
    let (source, size) = open_receiver(vm, args, |vm| group_size(vm, args.get(0)))?;
    HelperData::new(source, advance).with(Value::UNDEFINED, size).finish(vm)
}

pub fn windows(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (source, (size, undersized)) = open_receiver(vm, args, |vm| {
        Ok((group_size(vm, args.get(0))?, choose(vm, args.get(1), &["only-full", "allow-partial"])?))
    })?;
    let advance: [Advance; 2] = [|vm, helper| slide(vm, helper, false), |vm, helper| slide(vm, helper, true)];
    HelperData::new(source, advance[undersized]).with(List::new(vm).as_array(), size).finish(vm)
}

/// The argument holds the last window.
fn slide(vm: &mut Vm, helper: Helper, allows_partial: bool) -> JsResult<Option<Value>> {
    let window = List::from_value(helper.argument).expect("the window is a list");
    if helper.source.get().is_done() {
        return Ok(None);
    }
    let is_first = window.shift().is_none();
    if !(fill(vm, helper, window)? || allows_partial && is_first && !window.is_empty()) {
        return Ok(None);
    }
    let copy = vm.new_array(&[]);
    copy.extend_dense_from(vm, window.as_array(), 0..window.len());
    Ok(Some(copy.into()))
}
