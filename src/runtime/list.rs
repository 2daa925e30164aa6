//! A growable list of values in the heap, for holding many across a safepoint, where a `Vec` would hide them.

use super::{ElementsKind, JsResult, MAX_DENSE_LENGTH, Object, PropertyKey, Value, Vm};
use crate::heap::{Trace, Tracer};
use crate::throw;

const BATCH: usize = 32;

/// Values come out of a list with the bits that they went in with, holes included.
#[derive(Clone, Copy, PartialEq)]
pub struct List(Object);

impl Trace for List {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

impl List {
    pub fn new(vm: &mut Vm) -> List {
        List::with_capacity(vm, 0)
    }

    pub fn with_capacity(vm: &mut Vm, capacity: usize) -> List {
        let array = vm.new_array_with_capacity(capacity);
        array.set_elements_kind(ElementsKind::ANY);
        List(array)
    }

    pub fn from_slice(vm: &mut Vm, values: &[Value]) -> List {
        let list = List::with_capacity(vm, values.len());
        list.0.extend_dense(vm, values);
        list
    }

    /// A copy from the second value on.
    pub(super) fn without_first(self, vm: &mut Vm) -> List {
        let list = List::with_capacity(vm, self.len() - 1);
        list.0.element_storage().extend(&self.as_slice(vm)[1..]);
        list
    }

    /// The list that [`List::as_array`] came from.
    pub fn from_value(value: Value) -> Option<List> {
        value
            .as_object()
            .filter(|array| array.is_array() && array.elements_kind().content() == ElementsKind::ANY)
            .map(List)
    }

    /// The list as an array. If a script gets it, it is a list no longer.
    pub fn as_array(self) -> Object {
        self.0
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.element_storage().len()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<Value> {
        self.0.element_storage().cells().get(index).map(|cell| cell.get())
    }

    #[inline]
    pub fn set(self, vm: &mut Vm, index: usize, value: Value) {
        self.0.set_dense(vm, index, value);
    }

    #[inline]
    pub fn push(self, vm: &mut Vm, value: impl Into<Value>) {
        self.0.push_dense(vm, value.into());
    }

    /// Removes the first value, in constant time.
    pub fn shift(self) -> Option<Value> {
        self.get(0).inspect(|_| self.0.shift_dense(1))
    }

    pub fn truncate(self, len: usize) {
        self.0.element_storage().truncate(len);
    }

    #[inline]
    pub fn as_slice(self, vm: &Vm) -> &[Value] {
        self.0.dense_elements(vm)
    }

    /// The values, read one at a time, so that a script may run in between.
    pub fn iter(self) -> impl Iterator<Item = Value> {
        (0..).map_while(move |index| self.get(index))
    }

    pub fn push_key(self, vm: &mut Vm, key: PropertyKey) {
        self.push(vm, key.to_compact_value());
    }

    /// The keys of a list made by [`List::push_key`].
    pub fn keys(self) -> impl Iterator<Item = PropertyKey> {
        self.iter().filter_map(|value| match value.as_number() {
            Some(index) => Some(PropertyKey::index(index as u32)),
            None => value.as_symbol().map(PropertyKey::from).or_else(|| value.as_string()?.known_key()),
        })
    }
}

/// An array in the making. Values arrive in batches, so a short array is allocated once, at its final size. This lives
/// on the native stack, where the collector sees it.
#[derive(Default)]
pub struct Pieces {
    array: Option<Object>,
    batch: [Value; BATCH],
    count: usize,
}

impl Pieces {
    /// Appends to an array that no script knows yet.
    pub fn onto(array: Object) -> Pieces {
        Pieces { array: Some(array), ..Pieces::default() }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// A safepoint.
    #[inline(always)]
    pub fn push(&mut self, vm: &mut Vm, value: Value) -> JsResult<()> {
        self.batch[self.count % BATCH] = value;
        self.count += 1;
        if self.count.is_multiple_of(BATCH) { self.end_batch(vm) } else { Ok(()) }
    }

    fn end_batch(&mut self, vm: &mut Vm) -> JsResult<()> {
        if self.flush(vm, BATCH).element_storage().len() + BATCH > MAX_DENSE_LENGTH {
            throw!(vm, RangeError, "Invalid array length");
        }
        vm.poll()
    }

    fn flush(&mut self, vm: &mut Vm, count: usize) -> Object {
        let array = *self.array.get_or_insert_with(|| vm.new_array_with_capacity(count));
        array.extend_dense(vm, &self.batch[..count]);
        array
    }

    pub fn finish(&mut self, vm: &mut Vm) -> Value {
        self.flush(vm, self.count % BATCH).into()
    }
}
