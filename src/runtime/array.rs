//! Arrays, whose `length` is that of their dense elements unless they are sparse.

use super::{
    Attrs, CellKind, Descriptor, ElementsKind, Intrinsic, JsResult, MAX_DENSE_LENGTH, Object, Payload, Property,
    PropertyKey, Shape, Storage, Value, Vm,
};
use crate::heap::Gc;
use crate::{class, throw, traced};

traced! {
    /// All zeros for a new array.
    #[derive(Default)]
    #[repr(C)]
    pub struct ArrayData {
        sparse_length: u32,
        is_length_read_only: bool,
    }
}

class!(ArrayData, "Array", kind(CellKind::Array));

impl Object {
    /// Whether this is an array itself, which a proxy for one is not.
    #[inline(always)]
    pub fn is_array(self) -> bool {
        self.kind() == CellKind::Array
    }

    /// Whether this is an array whose elements are all dense and present.
    #[inline]
    pub fn is_packed_array(self, vm: &Vm) -> bool {
        let kind = self.elements_kind();
        self.is_array()
            && !kind.has(ElementsKind::SPARSE)
            && !(kind.has(ElementsKind::HOLEY) && self.dense_elements(vm).contains(&Value::HOLE))
    }

    /// Takes the prototype from a new array, so that assignments to it can meet no setter.
    pub fn into_orphan(self, vm: &mut Vm) -> Object {
        self.set_shape(vm.orphan_shape());
        self
    }

    /// Undoes [`Object::into_orphan`].
    pub fn adopt_orphan(self, vm: &mut Vm) -> Object {
        let shape = vm.instance_shape(Intrinsic::ArrayPrototype, ArrayData::class());
        if self.shape().is_dictionary {
            self.replace_root(vm, shape.root)
        } else {
            self.set_shape(shape)
        }
        self
    }

    fn with_array_data<R>(self, use_data: impl FnOnce(&mut ArrayData) -> R) -> Option<R> {
        // SAFETY: the kind tells the payload's type, and only this module refers to it.
        self.is_array().then(|| use_data(unsafe { &mut *self.payload_ptr() }))
    }

    #[inline]
    pub fn array_length(self) -> Option<u32> {
        self.with_array_data(
            |data| if self.is_sparse() { data.sparse_length } else { self.element_storage().len() as u32 },
        )
    }

    pub(super) fn is_length_writable(self) -> bool {
        self.with_array_data(|data| !data.is_length_read_only).unwrap_or(true)
    }

    pub(super) fn start_sparse_length(self, length: u32) {
        self.with_array_data(|data| data.sparse_length = length);
    }

    pub(super) fn raise_sparse_length(self, length: u32) {
        self.with_array_data(|data| data.sparse_length = data.sparse_length.max(length));
    }

    pub(super) fn length_property(self) -> Option<Property> {
        Some(Property::data(self.array_length()?, Attrs::NONE.with(Attrs::WRITABLE, self.is_length_writable())))
    }

    pub(super) fn make_length_read_only(self) {
        self.with_array_data(|data| data.is_length_read_only = true);
        self.set_elements_kind(self.elements_kind().with(ElementsKind::FIXED));
    }

    /// Assigns to an array's `length`, if that merely drops dense elements.
    #[inline]
    pub(super) fn try_truncate(self, length: Value) -> bool {
        let (storage, is_plain) = (self.element_storage(), self.is_array() && self.elements_kind().is_unrestricted());
        let length =
            length.as_int().map(|length| length as usize).filter(|&length| is_plain && length <= storage.len());
        length.inspect(|&length| storage.truncate(length)).is_some()
    }

    /// ArraySetLength.
    pub(super) fn define_length(self, vm: &mut Vm, mut new: Descriptor) -> JsResult<bool> {
        let mut length = None;
        if let Some(value) = new.value {
            let truncated = value.to_uint32(vm)?;
            if f64::from(truncated) != value.to_number(vm)? {
                throw!(vm, RangeError, "Invalid array length");
            }
            (length, new.value) = (Some(truncated), Some(truncated.into()));
        }
        if !new.is_compatible(vm, false, self.length_property()) {
            return Ok(false);
        }
        let reached = length.is_none_or(|length| self.set_array_length(vm, length));
        if new.writable == Some(false) {
            self.make_length_read_only();
        }
        Ok(reached)
    }

    /// Returns false if an element that cannot be deleted stopped the array from getting this short.
    fn set_array_length(self, vm: &mut Vm, length: u32) -> bool {
        if !self.is_sparse() && !self.elements_kind().has(ElementsKind::SEALED) {
            let limit = vm.max_preallocated().max(self.element_storage().len());
            if length as usize <= limit {
                self.resize_dense(vm, length as usize);
                return true;
            }
        }
        self.make_sparse(vm);
        let mut reached = length;
        let old = self.array_length().unwrap_or(0);
        if old.saturating_sub(length) < self.shape().slot_count() {
            let fixed = (length..old).rev().find(|&index| !self.ordinary_delete(vm, PropertyKey::index(index)));
            reached = fixed.map_or(length, |index| index + 1);
        } else if length < old {
            let fixed = self.shape().properties().filter(|(_, slot)| !slot.attrs.has(Attrs::CONFIGURABLE));
            reached = fixed.filter_map(|(key, _)| key.as_index()).map(|index| index + 1).fold(length, u32::max);
            self.retain_named(vm, |key| key.as_index().is_none_or(|index| index < reached));
        }
        self.start_sparse_length(reached);
        reached == length
    }
}

impl Vm {
    /// How many elements are allocated at once for an array whose length a script has merely stated.
    #[inline]
    pub fn max_preallocated(&self) -> usize {
        (MAX_DENSE_LENGTH / 4).min(self.heap.limit() / 16)
    }

    /// The shape of an array without a prototype.
    #[inline]
    pub fn orphan_shape(&mut self) -> Gc<Shape> {
        self.realm_data().orphan_shape.unwrap_or_else(|| {
            let shape = Shape::initial(self, ArrayData::class(), None, 0);
            *self.realm_data().orphan_shape.insert(shape)
        })
    }

    /// An array of these values or holes.
    #[inline]
    pub fn new_array(&mut self, values: &[Value]) -> Object {
        let array = self.new_array_with_capacity(values.len());
        array.extend_dense(self, values);
        array
    }

    /// An array of any values but holes, with a shape of arrays and a value for each of its slots.
    #[inline(always)]
    pub fn new_array_from_fn(
        &mut self,
        shape: Gc<Shape>,
        slots: &[Value],
        len: usize,
        mut element: impl FnMut(&mut Vm, usize) -> Value,
    ) -> Object {
        // Making an element may allocate but not collect, so the array is young throughout, and needs no barrier.
        let storage = Storage::new(&mut self.heap, len);
        (0..len).for_each(|index| storage.extend_with(element(self, index), 1));
        let array = Object::with_slots(&mut self.heap, shape, ArrayData::default(), slots);
        array.0.elements.set(storage);
        array.set_elements_kind(ElementsKind::ANY);
        array
    }

    /// An entry: an array of two values. All are of one kind, so that a loop over entries sees only that.
    #[inline]
    pub fn new_pair(&mut self, first: Value, second: Value) -> Object {
        let pair = self.new_array_with_capacity(2);
        pair.set_elements_kind(ElementsKind::ANY);
        pair.element_storage().extend(&[first, second]);
        pair
    }

    /// An empty array with room for this many elements.
    #[inline]
    pub fn new_array_with_capacity(&mut self, capacity: usize) -> Object {
        let shape = self.instance_shape(Intrinsic::ArrayPrototype, ArrayData::class());
        let array = Object::with_slots(&mut self.heap, shape, ArrayData::default(), &[]);
        if capacity > 0 {
            array.0.elements.set(Storage::new(&mut self.heap, capacity));
        }
        array
    }

    /// ArrayCreate: an array of this many holes.
    pub fn new_array_of_length(&mut self, length: u64, prototype: Option<Object>) -> JsResult<Object> {
        let Ok(length) = u32::try_from(length) else { throw!(self, RangeError, "Invalid array length") };
        let array = match prototype {
            None => self.new_array_with_capacity(0),
            prototype => Object::new(self, prototype, ArrayData::default()),
        };
        array.set_array_length(self, length);
        Ok(array)
    }
}
