//! The iterator protocol, with short cuts for arrays and for built-in iterators.

use super::{Attrs, Intrinsic, JsResult, List, Object, Property, Protector, Throw, Typed, Value, Vm, WellKnown};
use crate::{throw, traced};

/// Iterating over an array reads its elements in order, and nothing else happens.
pub static ARRAY_ITERATION: Protector = Protector {
    id: 0,
    original: &[(Intrinsic::ArrayPrototype, "[Symbol.iterator]"), (Intrinsic::ArrayIteratorPrototype, "next")],
    absent: &[
        (Intrinsic::ArrayIteratorPrototype, "return"),
        (Intrinsic::IteratorPrototype, "return"),
        (Intrinsic::ObjectPrototype, "return"),
    ],
};

traced! {
    /// An iterator and its `next` method, or an array and an int32 position. `iterator` is `undefined` once done.
    #[derive(Clone, Copy)]
    pub struct IteratorRecord {
        pub iterator: Value,
        pub next: Value,
    }
}

impl Object {
    /// Whether this is an array that is iterated in the standard way.
    #[inline]
    pub fn iterates_plainly(self, vm: &mut Vm) -> bool {
        self.is_array()
            && self.prototype() == Some(vm.intrinsic(Intrinsic::ArrayPrototype))
            && (self.shape().slot_count() == 0 || self.shape().find(vm.key(WellKnown::Iterator)).is_none())
            && vm.holds(&ARRAY_ITERATION)
    }
}

impl IteratorRecord {
    /// GetIterator.
    #[inline]
    pub fn open(vm: &mut Vm, iterable: Value) -> JsResult<IteratorRecord> {
        if iterable.as_object().is_some_and(|object| object.iterates_plainly(vm)) {
            return Ok(IteratorRecord { iterator: iterable, next: Value::int(0) });
        }
        IteratorRecord::open_generic(vm, iterable)
    }

    /// GetIterator without the short cut for arrays.
    pub fn open_generic(vm: &mut Vm, iterable: Value) -> JsResult<IteratorRecord> {
        let method = if iterable.is_nullish() { iterable } else { iterable.get(vm, WellKnown::Iterator)? };
        if !method.is_callable() {
            return Err(iterable.is_not(vm, "iterable"));
        }
        IteratorRecord::from_method(vm, iterable, method)
    }

    /// GetIteratorFromMethod.
    pub fn from_method(vm: &mut Vm, iterable: Value, method: Value) -> JsResult<IteratorRecord> {
        match vm.call(method, iterable, &[])?.as_object() {
            Some(iterator) => IteratorRecord::direct(vm, iterator),
            None => throw!(vm, TypeError, "Result of the Symbol.iterator method is not an object"),
        }
    }

    /// GetIteratorDirect.
    pub fn direct(vm: &mut Vm, iterator: Object) -> JsResult<IteratorRecord> {
        let next = iterator.get(vm, "next")?;
        Ok(IteratorRecord {
            iterator: iterator.into(),
            next: next.as_int().map_or(next, |int| Value::double(int.into())),
        })
    }

    pub fn is_done(&self) -> bool {
        self.iterator.is_undefined()
    }

    /// IteratorStepValue. The end, or an exception, leaves the record done.
    #[inline]
    pub fn step(&mut self, vm: &mut Vm) -> JsResult<Option<Value>> {
        let Some(iterator) = std::mem::take(&mut self.iterator).as_object() else { return Ok(None) };
        let value = match self.next.as_int().map(|position| position as u32) {
            Some(position) if Some(position) < iterator.array_length() => {
                self.next = Value::int(position.wrapping_add(1) as i32);
                Some(iterator.get(vm, position)?)
            }
            Some(_) => None,
            None => call_next(vm, iterator, self.next)?,
        };
        if value.is_some() {
            self.iterator = iterator.into();
        }
        Ok(value)
    }

    /// IteratorClose after a normal completion, unless the record is done.
    pub fn close(&self, vm: &mut Vm) -> JsResult<()> {
        if !self.is_done()
            && !self.next.is_int()
            && let Some(method) = self.iterator.get_method(vm, "return")?
        {
            expect_result(vm, |vm| vm.call(method, self.iterator, &[]))?;
        }
        Ok(())
    }

    /// IteratorClose after an exception, which goes on.
    pub fn close_after(&self, vm: &mut Vm, throw: Throw) -> Throw {
        vm.rethrow_after(throw, |vm| self.close(vm))
    }

    /// Visits the remaining values, and closes the iterator if the visitor throws.
    pub fn for_each(mut self, vm: &mut Vm, visit: &mut dyn FnMut(&mut Vm, Value) -> JsResult<()>) -> JsResult<()> {
        while let Some(value) = self.step(vm)? {
            visit(vm, value).map_err(|throw| self.close_after(vm, throw))?;
            vm.poll()?;
        }
        Ok(())
    }

    /// IteratorToList.
    pub fn collect(self, vm: &mut Vm) -> JsResult<List> {
        let list = List::new(vm);
        self.for_each(vm, &mut |vm, value| {
            list.push(vm, value);
            Ok(())
        })?;
        Ok(list)
    }
}

fn expect_result(vm: &mut Vm, call: impl FnOnce(&mut Vm) -> JsResult<Value>) -> JsResult<Object> {
    let result = call(vm)?;
    result
        .as_object()
        .ok_or_else(|| crate::error!(vm, TypeError, "Iterator result {} is not an object", result.describe(vm)))
}

fn call_next(vm: &mut Vm, iterator: Object, next: Value) -> JsResult<Option<Value>> {
    if let Some(Typed::Step(step)) = next.as_object().and_then(Object::native_spec).map(|spec| spec.typed) {
        vm.check_native_stack()?;
        return step(vm, iterator.into());
    }
    let result = expect_result(vm, |vm| vm.call(next, iterator, &[]))?;
    if result.get(vm, "done")?.to_boolean() { Ok(None) } else { result.get(vm, "value").map(Some) }
}

impl Vm {
    /// CreateIteratorResultObject.
    pub fn new_iterator_result(&mut self, value: Value, done: bool) -> Object {
        let result = self.new_object();
        result.add(self, "value", Property::data(value, Attrs::ALL));
        result.add(self, "done", Property::data(done, Attrs::ALL));
        result
    }

    /// The result object for what a [`Typed::Step`] function gave.
    pub fn step_result(&mut self, step: Option<Value>) -> Value {
        self.new_iterator_result(step.unwrap_or_default(), step.is_none()).into()
    }
}
