//! Typed arrays: where their elements are, and their internal methods (§10.4.5).

use super::{
    ArrayBuffer, Attrs, BufferData, CellKind, Descriptor, ElementType, Exotic, Intrinsic, JsBigInt, JsResult, List,
    Object, Property, PropertyKey, Span, Throw, TypedView, Value, Vm, set_with_property, trimmed_bytes,
};
use crate::heap::{Trace, Tracer};
use crate::{class, error, number, throw};

impl ElementType {
    pub const ALL: [ElementType; 12] = {
        use ElementType::*;
        [Int8, Uint8, Uint8Clamped, Int16, Uint16, Int32, Uint32, Float16, Float32, Float64, BigInt64, BigUint64]
    };

    /// The name of the constructor.
    pub const fn name(self) -> &'static str {
        [
            "Int8Array",
            "Uint8Array",
            "Uint8ClampedArray",
            "Int16Array",
            "Uint16Array",
            "Int32Array",
            "Uint32Array",
            "Float16Array",
            "Float32Array",
            "Float64Array",
            "BigInt64Array",
            "BigUint64Array",
        ][self as usize]
    }

    /// The intrinsics list each constructor and its prototype in the order of the element types.
    pub const fn constructor(self) -> Intrinsic {
        Intrinsic::ALL[Intrinsic::Int8Array as usize + 2 * self as usize]
    }

    pub const fn prototype(self) -> Intrinsic {
        Intrinsic::ALL[self.constructor() as usize + 1]
    }

    pub fn is_float(self) -> bool {
        matches!(self, ElementType::Float16 | ElementType::Float32 | ElementType::Float64)
    }

    /// Converts a value to an element, which is in the low bytes of the result.
    #[inline]
    pub fn encode(self, vm: &mut Vm, value: Value) -> JsResult<u64> {
        if self.is_bigint() {
            return Ok(value.as_bigint().map_or_else(|| value.to_bigint(vm), Ok)?.get().wrap_to_u64());
        }
        if let Some(int) = value.as_int().filter(|_| !self.is_float() && self != ElementType::Uint8Clamped) {
            return Ok(int as u64 & u64::MAX >> (64 - 8 * self.size()));
        }
        let number = if value.is_number() { value } else { value.to_number(vm)?.into() };
        let mut bits = 0u64;
        TypedView { data: &raw mut bits as usize, len: 1 }.set_number(self, 0, number);
        Ok(bits)
    }

    /// The value of the element in the low bytes of `bits`.
    #[inline]
    pub fn decode(self, vm: &mut Vm, bits: u64) -> Value {
        TypedView { data: &raw const bits as usize, len: 1 }.get_number(self, 0).unwrap_or_else(|| {
            JsBigInt::from_i128(vm, if self == ElementType::BigInt64 { (bits as i64).into() } else { bits.into() })
                .into()
        })
    }
}

impl Span {
    /// The `size` bytes at `offset`, as a little-endian number.
    #[inline]
    pub fn load(self, vm: &Vm, offset: usize, size: usize) -> Option<u64> {
        let bytes = self.get::<u8>(vm).get(offset..)?;
        Some(match size {
            1 => (*bytes.first()?).into(),
            2 => u16::from_le_bytes(*bytes.first_chunk()?).into(),
            4 => u32::from_le_bytes(*bytes.first_chunk()?).into(),
            _ => u64::from_le_bytes(*bytes.first_chunk()?),
        })
    }

    /// Stores the low `size` bytes of `bits` at `offset`, if they fit.
    #[inline]
    pub fn store(self, vm: &mut Vm, offset: usize, size: usize, bits: u64) -> Option<()> {
        let bytes = self.get_mut::<u8>(vm).get_mut(offset..)?;
        match size {
            1 => *bytes.first_mut()? = bits as u8,
            2 => *bytes.first_chunk_mut()? = (bits as u16).to_le_bytes(),
            4 => *bytes.first_chunk_mut()? = (bits as u32).to_le_bytes(),
            _ => *bytes.first_chunk_mut()? = bits.to_le_bytes(),
        }
        Some(())
    }
}

#[repr(C)]
pub struct TypedArrayData {
    /// Empty if the buffer is resizable.
    view: TypedView,
    /// The buffer, or just its `Bytes` cell until a script asks for it.
    owner: Value,
    offset: usize,
    /// In elements. `None` follows the length of a resizable buffer.
    len: Option<u32>,
}

const _: () =
    assert!(Object::PAYLOAD_OFFSET + std::mem::offset_of!(TypedArrayData, offset) as i32 == TypedView::START_OFFSET);

impl Trace for TypedArrayData {
    fn trace(&self, tracer: &mut Tracer) {
        self.owner.trace(tracer);
    }
}

class!(TypedArrayData, "TypedArray", exotic(&Methods), kind(CellKind::TypedArray));

#[derive(Clone, Copy, PartialEq)]
pub struct TypedArray(Object);

impl From<TypedArray> for Value {
    fn from(array: TypedArray) -> Value {
        array.0.into()
    }
}

fn check_len(vm: &mut Vm, len: u64) -> JsResult<u32> {
    if len > i32::MAX as u64 { throw!(vm, RangeError, "Invalid typed array length: {len}") } else { Ok(len as u32) }
}

impl TypedArray {
    #[inline(always)]
    pub fn of(value: impl Into<Value>) -> Option<TypedArray> {
        value.into().as_object().filter(|object| object.kind() == CellKind::TypedArray).map(TypedArray)
    }

    /// An array of zeros. The prototype defaults to that of the element type.
    pub fn new(vm: &mut Vm, element: ElementType, prototype: Option<Object>, len: u64) -> JsResult<TypedArray> {
        let count = check_len(vm, len)?;
        let (cell, span) = Span::allocate(vm, len * element.size() as u64)?;
        let view = TypedView { data: span.data, len: len as usize };
        Ok(TypedArray::place(
            vm,
            element,
            prototype,
            TypedArrayData { view, owner: Value::cell(cell), offset: 0, len: Some(count) },
        ))
    }

    /// InitializeTypedArrayFromArrayBuffer, once the arguments are converted. The offset must be aligned.
    pub fn over(
        vm: &mut Vm,
        element: ElementType,
        prototype: Option<Object>,
        buffer: ArrayBuffer,
        offset: u64,
        len: Option<u64>,
    ) -> JsResult<TypedArray> {
        let (offset, size) = (offset as usize, element.size());
        assert!(offset.is_multiple_of(size));
        let Some(span) = buffer.span() else {
            throw!(vm, TypeError, "Cannot perform Construct on a detached ArrayBuffer")
        };
        let is_variable = buffer.max_len().is_some();
        let len = match len {
            Some(len) if offset + len as usize * size > span.len => {
                throw!(vm, RangeError, "Invalid typed array length: {len}")
            }
            Some(len) => Some(check_len(vm, len)?),
            None if !is_variable && !span.len.is_multiple_of(size) => {
                throw!(vm, RangeError, "byte length of {} should be a multiple of {size}", element.name())
            }
            None if offset > span.len => {
                throw!(vm, RangeError, "Start offset {offset} is outside the bounds of the buffer")
            }
            None if is_variable => None,
            None => Some(check_len(vm, ((span.len - offset) / size) as u64)?),
        };
        let view = TypedView { data: span.data + offset, len: len.filter(|_| !is_variable).unwrap_or(0) as usize };
        let array =
            TypedArray::place(vm, element, prototype, TypedArrayData { view, owner: buffer.into(), offset, len });
        array.0.header().aux.set(element as u8 | if is_variable { TypedView::VARIABLE } else { 0 });
        Ok(array)
    }

    #[inline]
    fn place(vm: &mut Vm, element: ElementType, prototype: Option<Object>, data: TypedArrayData) -> TypedArray {
        let object = match prototype {
            Some(prototype) if Some(prototype) != vm.existing_intrinsic(element.prototype()) => {
                Object::new(vm, Some(prototype), data)
            }
            _ => vm.new_instance(element.prototype(), data),
        };
        object.header().aux.set(element as u8);
        TypedArray(object)
    }

    #[inline(always)]
    fn with<R>(self, use_data: impl FnOnce(&mut TypedArrayData) -> R) -> R {
        // SAFETY: the kind tells the payload's type, and only this module refers to it.
        use_data(unsafe { &mut *self.0.payload_ptr() })
    }

    pub fn object(self) -> Object {
        self.0
    }

    #[inline(always)]
    pub fn element(self) -> ElementType {
        ElementType::ALL[usize::from(self.0.header().aux.get() & !TypedView::VARIABLE)]
    }

    /// Where the elements start in the buffer, even if they are gone.
    pub fn byte_offset(self) -> usize {
        self.with(|data| data.offset)
    }

    #[inline(always)]
    pub fn is_detached(self) -> bool {
        self.with(|data| data.owner).as_cell().is_some_and(|owner| owner.has(Object::DETACHED))
    }

    pub fn tracks_length(self) -> bool {
        self.with(|data| data.len.is_none())
    }

    /// The buffer, unless no script has asked for it yet.
    #[inline(always)]
    pub fn existing_buffer(self) -> Option<ArrayBuffer> {
        ArrayBuffer::of(self.with(|data| data.owner))
    }

    pub fn buffer(self, vm: &mut Vm) -> ArrayBuffer {
        self.existing_buffer().unwrap_or_else(|| {
            let (cell, len) = self.with(|data| (data.owner.as_cell().expect("an owner is a cell"), data.view.len));
            let buffer = ArrayBuffer::new(vm, BufferData::holding(cell, len * self.element().size()));
            self.with(|data| data.owner = buffer.into());
            vm.heap.touch(self.0.0.raw());
            buffer
        })
    }

    /// Where the elements are now, unless the buffer is detached or has shrunk too far.
    #[inline]
    fn view(self) -> Option<TypedView> {
        let (view, offset, len) = self.with(|data| (data.view, data.offset, data.len));
        if self.0.header().aux.get() < TypedView::VARIABLE {
            return (!self.is_detached()).then_some(view);
        }
        let buffer = self.existing_buffer()?;
        let shift = self.element().size().trailing_zeros();
        let span = buffer.window(offset, len.map(|len| (len as usize) << shift))?;
        Some(TypedView { data: span.data, len: span.len >> shift })
    }

    /// The bytes of the elements, unless they are gone.
    #[inline]
    pub fn span(self) -> Option<Span> {
        self.view().map(|view| Span { data: view.data, len: view.len * self.element().size() })
    }

    #[inline]
    pub fn checked_span(self, vm: &mut Vm) -> JsResult<Span> {
        self.span().ok_or_else(|| out_of_bounds(vm))
    }

    /// Zero if the elements are gone.
    #[inline]
    pub fn len(self) -> usize {
        self.view().map_or(0, |view| view.len)
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn checked_len(self, vm: &mut Vm) -> JsResult<usize> {
        self.view().map(|view| view.len).ok_or_else(|| out_of_bounds(vm))
    }

    /// TypedArrayGetElement.
    #[inline]
    pub fn get(self, vm: &mut Vm, index: usize) -> Option<Value> {
        let (view, element) = (self.view().filter(|view| index < view.len)?, self.element());
        view.get_number(element, index).or_else(|| Some(element.decode(vm, self.span()?.load(vm, 8 * index, 8)?)))
    }

    /// TypedArraySetElement: converts the value, and stores it if the index is in range afterwards.
    #[inline]
    pub fn set(self, vm: &mut Vm, index: usize, value: Value) -> JsResult<()> {
        let element = self.element();
        if !self.view().is_some_and(|view| view.set_number(element, index, value)) {
            let bits = element.encode(vm, value)?;
            self.span().and_then(|span| span.store(vm, index.checked_mul(element.size())?, element.size(), bits));
        }
        Ok(())
    }
}

#[cold]
fn out_of_bounds(vm: &mut Vm) -> Throw {
    error!(vm, TypeError, "Cannot use a typed array whose buffer is detached or too short")
}

struct Methods;

/// The index for a key that is a canonical number. Numbers that are no array index are out of every range.
fn index_of(key: PropertyKey) -> usize {
    key.as_index().map_or(usize::MAX, |index| index as usize)
}

impl Exotic for Methods {
    /// CanonicalNumericIndexString.
    fn intercepts(&self, vm: &mut Vm, key: PropertyKey) -> bool {
        let Some(name) = key.as_atom().map(|atom| atom.units(vm)) else { return key.as_index().is_some() };
        name.get(0).is_some_and(|first| matches!(first as u8, b'0'..=b'9' | b'-' | b'I' | b'N'))
            && (name == "-0"
                || name == number::format(number::parse(&trimmed_bytes(name)), &mut number::Buffer::default()))
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> JsResult<bool> {
        // IsTypedArrayFixedLength: a shared buffer only grows.
        let array = TypedArray(object);
        let may_change =
            |buffer: ArrayBuffer| array.tracks_length() || buffer.max_len().is_some() && !buffer.is_shared();
        let is_fixed = !array.existing_buffer().is_some_and(may_change);
        if is_fixed {
            object.ordinary_prevent_extensions(vm);
        }
        Ok(is_fixed)
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<Option<Property>> {
        Ok(TypedArray(object).get(vm, index_of(key)).map(|value| Property::data(value, Attrs::ALL)))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: PropertyKey, new: Descriptor) -> JsResult<bool> {
        let is_restricted =
            new.is_accessor() || [new.configurable, new.enumerable, new.writable].contains(&Some(false));
        if is_restricted || index_of(key) >= TypedArray(object).len() {
            return Ok(false);
        }
        new.value.map_or(Ok(()), |value| TypedArray(object).set(vm, index_of(key), value)).map(|()| true)
    }

    fn has_property(&self, _: &mut Vm, object: Object, key: PropertyKey) -> JsResult<bool> {
        Ok(index_of(key) < TypedArray(object).len())
    }

    fn get(&self, vm: &mut Vm, object: Object, key: PropertyKey, _: Value) -> JsResult<Value> {
        Ok(TypedArray(object).get(vm, index_of(key)).unwrap_or_default())
    }

    fn set(&self, vm: &mut Vm, object: Object, key: PropertyKey, value: Value, receiver: Value) -> JsResult<bool> {
        if receiver == object.into() {
            return TypedArray(object).set(vm, index_of(key), value).map(|()| true);
        }
        match self.get_own_property(vm, object, key)? {
            None => Ok(true),
            found => set_with_property(vm, found, key, value, receiver),
        }
    }

    fn delete(&self, _: &mut Vm, object: Object, key: PropertyKey) -> JsResult<bool> {
        Ok(index_of(key) >= TypedArray(object).len())
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<List> {
        let (keys, len) = (List::new(vm), TypedArray(object).len());
        if len > super::MAX_DENSE_LENGTH / 2 {
            throw!(vm, RangeError, "Too many properties to enumerate");
        }
        for index in 0..len {
            keys.push(vm, index);
            vm.poll()?;
        }
        object.ordinary_own_keys(vm).keys().for_each(|key| keys.push_key(vm, key));
        Ok(keys)
    }
}
