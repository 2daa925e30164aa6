//! The methods of `Iterator.prototype` that use an iterator up.

use super::{check_count, expect_integral, open_receiver, open_with_function};
use crate::runtime::{Args, IteratorRecord, JsResult, Value, Vm};
use crate::throw;

/// The first value that passes the test, which is also given its index. That closes the iterator.
fn search(
    vm: &mut Vm,
    mut source: IteratorRecord,
    test: &mut dyn FnMut(&mut Vm, Value, u64) -> JsResult<bool>,
) -> JsResult<Option<Value>> {
    let mut index = 0;
    while let Some(value) = source.step(vm)? {
        if test(vm, value, index).map_err(|throw| source.close_after(vm, throw))? {
            return source.close(vm).map(|()| Some(value));
        }
        index += 1;
        vm.poll()?;
    }
    Ok(None)
}

/// The first value for which the function in the first argument gives this truth.
fn search_by_function(vm: &mut Vm, args: Args, wanted: Option<bool>) -> JsResult<Option<Value>> {
    let (source, function) = open_with_function(vm, args)?;
    search(vm, source, &mut |vm, value, index| {
        Ok(Some(vm.call(function, Value::UNDEFINED, &[value, index.into()])?.to_boolean()) == wanted)
    })
}

pub fn for_each(vm: &mut Vm, args: Args) -> JsResult<Value> {
    search_by_function(vm, args, None).map(|_| Value::UNDEFINED)
}

pub fn some(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(search_by_function(vm, args, Some(true))?.is_some().into())
}

pub fn every(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(search_by_function(vm, args, Some(false))?.is_none().into())
}

pub fn find(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(search_by_function(vm, args, Some(true))?.unwrap_or_default())
}

pub fn includes(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (source, skipped) = open_receiver(vm, args, |vm| {
        let skipped = expect_integral(vm, args.get(1).defined().unwrap_or(Value::int(0)))?;
        check_count(vm, skipped)
    })?;
    let found = search(vm, source, &mut |vm, value, index| {
        Ok(index as f64 >= skipped && value.same_value_zero(vm, args.get(0)))
    })?;
    Ok(found.is_some().into())
}

pub fn reduce(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let ((source, reducer), mut total) = (open_with_function(vm, args)?, args.rest(1).first().copied());
    search(vm, source, &mut |vm, value, index| {
        total =
            Some(total.map_or(Ok(value), |total| vm.call(reducer, Value::UNDEFINED, &[total, value, index.into()]))?);
        Ok(false)
    })?;
    let Some(total) = total else { throw!(vm, TypeError, "Reduce of a done iterator with no initial value") };
    Ok(total)
}

pub fn to_array(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let ((source, ()), array) = (open_receiver(vm, args, |_| Ok(()))?, vm.new_array(&[]));
    source.append_to(vm, array).map(|()| array.into())
}
