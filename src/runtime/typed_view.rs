//! The part of a typed array that the interpreter and traces access directly.

use super::{CellKind, Object, TypedArray, Value, Vm};
use crate::number;

/// A typed array's header holds this in `aux`, plus [`TypedView::VARIABLE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ElementType {
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float16,
    Float32,
    Float64,
    BigInt64,
    BigUint64,
}

impl ElementType {
    #[inline(always)]
    pub const fn size(self) -> usize {
        [1, 1, 1, 2, 2, 4, 4, 2, 4, 8, 8, 8][self as usize]
    }

    #[inline(always)]
    pub fn is_bigint(self) -> bool {
        self as u8 >= ElementType::BigInt64 as u8
    }
}

/// The start of the payload of every object of kind `TypedArray`. The elements lie in a `Bytes` cell, which a
/// pointer to them keeps alive.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TypedView {
    pub data: usize,
    /// In elements, and at most `i32::MAX`.
    pub len: usize,
}

crate::untraced!(TypedView);

impl TypedView {
    /// The buffer can be resized, so `data` and `len` may be out of date. Otherwise they hold for the array's whole
    /// life, unless its buffer is detached.
    pub const VARIABLE: u8 = 16;
    pub const DATA_OFFSET: i32 = Object::PAYLOAD_OFFSET + std::mem::offset_of!(TypedView, data) as i32;
    pub const LEN_OFFSET: i32 = Object::PAYLOAD_OFFSET + std::mem::offset_of!(TypedView, len) as i32;
    /// The view is followed by its owner: a cell whose header has [`Object::DETACHED`] once the elements are gone.
    pub const OWNER_OFFSET: i32 = Object::PAYLOAD_OFFSET + size_of::<TypedView>() as i32;
    /// And that by where the view starts in its buffer.
    pub const START_OFFSET: i32 = TypedView::OWNER_OFFSET + size_of::<Value>() as i32;

    /// The element, unless it is out of range or a BigInt.
    #[inline(always)]
    pub fn get_number(self, element: ElementType, index: usize) -> Option<Value> {
        // SAFETY: the index is in range, and elements are aligned.
        (index < self.len && !element.is_bigint()).then(|| unsafe {
            match element {
                ElementType::Int8 => Value::int((*self.at::<i8>(index)).into()),
                ElementType::Uint8 | ElementType::Uint8Clamped => (*self.at::<u8>(index)).into(),
                ElementType::Int16 => Value::int((*self.at::<i16>(index)).into()),
                ElementType::Uint16 => (*self.at::<u16>(index)).into(),
                ElementType::Int32 => Value::int(*self.at(index)),
                ElementType::Uint32 => (*self.at::<u32>(index)).into(),
                ElementType::Float16 => Value::double(number::from_f16(*self.at(index))),
                ElementType::Float32 => Value::double((*self.at::<f32>(index)).into()),
                _ => Value::double(*self.at(index)),
            }
        })
    }

    /// Stores a number, unless the index is out of range or the elements are BigInts. Returns whether it did.
    #[inline(always)]
    pub fn set_number(self, element: ElementType, index: usize, value: Value) -> bool {
        let Some(number) = value.as_number().filter(|_| index < self.len && !element.is_bigint()) else { return false };
        let number = number::canonical(number);
        let int = || value.as_int().unwrap_or_else(|| number::to_int32(number));
        // SAFETY: the index is in range, and elements are aligned.
        unsafe {
            match element {
                ElementType::Int8 | ElementType::Uint8 => *self.at(index) = int() as u8,
                ElementType::Uint8Clamped => *self.at(index) = number::to_uint8_clamp(number),
                ElementType::Int16 | ElementType::Uint16 => *self.at(index) = int() as u16,
                ElementType::Int32 | ElementType::Uint32 => *self.at(index) = int(),
                ElementType::Float16 => *self.at(index) = number::to_f16(number),
                ElementType::Float32 => *self.at(index) = number as f32,
                _ => *self.at(index) = number,
            }
        }
        true
    }

    #[inline(always)]
    fn at<T>(self, index: usize) -> *mut T {
        (self.data as *mut T).wrapping_add(index)
    }
}

impl Object {
    /// The elements of a typed array, if they are known to be where they were when it was made.
    #[inline(always)]
    pub fn fixed_typed_view(self, vm: &Vm) -> Option<(ElementType, TypedView)> {
        let aux = self.header().aux.get();
        let is_attached = || vm.no_detached_buffers || TypedArray::of(self).is_some_and(|array| !array.is_detached());
        // SAFETY: such an object's payload starts with a view, and without the flag its `aux` is an element type.
        (self.kind() == CellKind::TypedArray && aux < TypedView::VARIABLE && is_attached())
            .then(|| unsafe { (std::mem::transmute::<u8, ElementType>(aux), *self.payload_ptr()) })
    }
}
