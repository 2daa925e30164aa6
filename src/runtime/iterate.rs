//! The iterator protocol, with short cuts for arrays and for built-in iterators.

use super::{
    Attrs, ElementsKind, Intrinsic, JsResult, List, MAX_DENSE_LENGTH, Object, Part, Payload, Pieces, Protector, Shape,
    Throw, Typed, Value, Vm, WellKnown,
};
use crate::heap::Gc;
use crate::{class, throw, traced, untraced};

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
    #[derive(Clone, Copy, Default)]
    pub struct IteratorRecord {
        pub iterator: Value,
        pub next: Value,
    }

    /// The payload of the iterator of an array, or of anything like one.
    #[derive(Clone, Copy)]
    pub struct ArrayIterator {
        /// `None` once done.
        pub array: Option<Object>,
        pub index: u64,
        pub part: Part,
    }

    /// The payload of an async iterator that stands for a synchronous one.
    pub struct AsyncFromSync {
        pub record: IteratorRecord,
    }
}

untraced!(Part);
class!(ArrayIterator, "Array Iterator");
class!(AsyncFromSync, "Async-from-Sync Iterator");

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

    /// GetIterator for `for await`.
    pub fn open_async(vm: &mut Vm, iterable: Value) -> JsResult<IteratorRecord> {
        if !iterable.is_nullish() {
            if let Some(method) = iterable.get_method(vm, WellKnown::AsyncIterator)? {
                return IteratorRecord::from_method(vm, iterable, method);
            }
            if let Some(method) = iterable.get_method(vm, WellKnown::Iterator)? {
                let record = IteratorRecord::from_method(vm, iterable, method)?;
                let iterator = vm.new_instance(Intrinsic::AsyncFromSyncIteratorPrototype, AsyncFromSync { record });
                return IteratorRecord::direct(vm, iterator);
            }
        }
        Err(iterable.is_not(vm, "async iterable"))
    }

    /// A record that is good only for closing.
    pub fn closable(iterator: Value) -> IteratorRecord {
        IteratorRecord { iterator, next: Value::UNDEFINED }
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

    /// IteratorStep, which does not read the value. Tells whether there was one.
    pub fn skip(&mut self, vm: &mut Vm) -> JsResult<bool> {
        if self.is_done() || self.next.is_int() {
            return Ok(self.step(vm)?.is_some());
        }
        let iterator = std::mem::take(&mut self.iterator);
        let result = vm.call(self.next, iterator, &[])?;
        if !vm.expect_iterator_result(result)?.get(vm, "done")?.to_boolean() {
            self.iterator = iterator;
        }
        Ok(!self.is_done())
    }

    /// IteratorClose after a normal completion, unless the record is done.
    pub fn close(&self, vm: &mut Vm) -> JsResult<()> {
        let iterator = match (self.iterator.as_object(), self.next.as_int()) {
            (None, _) => return Ok(()),
            (Some(_), Some(_)) if vm.holds(&ARRAY_ITERATION) => return Ok(()),
            // A `return` method may have been added meanwhile, which gets the iterator that has been spared so far.
            (Some(array), Some(position)) => vm.new_array_iterator(array, Part::Values, position as u32).into(),
            (Some(_), None) => self.iterator,
        };
        if let Some(method) = iterator.get_method(vm, "return")? {
            let result = vm.call(method, iterator, &[])?;
            vm.expect_iterator_result(result)?;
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

    /// Appends the remaining values to an array that no script knows yet.
    pub fn append_to(mut self, vm: &mut Vm, array: Object) -> JsResult<()> {
        let start = array.element_storage().len();
        if let Some(source) = self.iterator.as_object().filter(|_| self.next == Value::int(0))
            && let end = start + source.element_storage().len()
            && source.has_only_dense_elements(vm)
            && end <= MAX_DENSE_LENGTH
        {
            array.extend_dense_from(vm, source, 0..end - start);
            if source.elements_kind().has(ElementsKind::HOLEY) {
                let holes = (start..end).filter(|&index| array.dense_element(index).is_none());
                holes.for_each(|index| array.set_dense(vm, index, Value::UNDEFINED));
            }
            return Ok(());
        }
        if (vm.hooks.drain_collection)(vm, self, array) {
            return Ok(());
        }
        let mut pieces = Pieces::onto(array);
        while let Some(value) = self.step(vm)? {
            pieces.push(vm, value).map_err(|throw| self.close_after(vm, throw))?;
        }
        pieces.finish(vm);
        Ok(())
    }

    /// IteratorToList.
    pub fn collect(self, vm: &mut Vm) -> JsResult<List> {
        let list = List::new(vm);
        self.append_to(vm, list.as_array()).map(|()| list)
    }
}

fn call_next(vm: &mut Vm, iterator: Object, next: Value) -> JsResult<Option<Value>> {
    if let Some(Typed::Step(step)) = next.as_object().and_then(Object::native_spec).map(|spec| spec.typed) {
        vm.check_native_stack()?;
        return step(vm, iterator.into());
    }
    let result = vm.call(next, iterator, &[])?;
    vm.read_iterator_result(result)
}

impl Vm {
    /// CreateArrayIterator.
    pub fn new_array_iterator(&mut self, array: Object, part: Part, index: u32) -> Object {
        self.new_instance(
            Intrinsic::ArrayIteratorPrototype,
            ArrayIterator { array: Some(array), index: index.into(), part },
        )
    }

    pub fn expect_iterator_result(&mut self, result: Value) -> JsResult<Object> {
        result
            .as_object()
            .ok_or_else(|| crate::error!(self, TypeError, "Iterator result {} is not an object", result.describe(self)))
    }

    /// The value in a result object, unless that says that the iterator is done.
    #[inline]
    pub fn read_iterator_result(&mut self, result: Value) -> JsResult<Option<Value>> {
        let result = self.expect_iterator_result(result)?;
        if result.shape() == self.iterator_result_shape() {
            return Ok((!result.slot(1).get().to_boolean()).then(|| result.slot(0).get()));
        }
        if result.get(self, "done")?.to_boolean() { Ok(None) } else { result.get(self, "value").map(Some) }
    }

    /// The shape of `{ value, done }`.
    #[inline]
    pub fn iterator_result_shape(&mut self) -> Gc<Shape> {
        self.realm_data().iterator_result.unwrap_or_else(|| self.make_iterator_result_shape())
    }

    #[cold]
    fn make_iterator_result_shape(&mut self) -> Gc<Shape> {
        let prototype = self.intrinsic(Intrinsic::ObjectPrototype);
        let shape = Shape::initial(self, <()>::class(), Some(prototype), 2);
        let shape = ["value", "done"].into_iter().fold(shape, |shape, name| {
            let key = self.key(name);
            Shape::extended(shape, self, key, Attrs::ALL)
                .unwrap_or_else(|| Shape::add_child(shape, self, key, Attrs::ALL))
        });
        *self.realm_data().iterator_result.insert(shape)
    }

    /// CreateIteratorResultObject.
    #[inline(always)]
    pub fn new_iterator_result(&mut self, value: Value, done: bool) -> Object {
        let shape = self.iterator_result_shape();
        Object::with_slots(&mut self.heap, shape, (), &[value, done.into()])
    }

    /// The result object for what a [`Typed::Step`] function gave.
    pub fn step_result(&mut self, step: Option<Value>) -> Value {
        self.new_iterator_result(step.unwrap_or_default(), step.is_none()).into()
    }
}
