//! NaN-boxed values.
//!
//! ```text
//! 0000 pppp pppp ppp0   a cell's address, unchanged, so that a conservative scan recognizes it
//! 0000 0000 0000 00xx   bit 1 set: null 02, false 06, true 07, undefined 0A, the hole 12
//! 0002 .... .... ....   a double's bits plus 2^49, up to
//! FFFA .... .... ....
//! FFFE 0000 iiii iiii   an int32
//! ```
//!
//! Zero is no value, so `JsResult<Value>` is one register, and zero in it means an exception.

use std::num::NonZeroU64;

use super::{CellKind, JsBigInt, JsString, Object, Symbol};
use crate::heap::{Gc, RawCell, Trace, Tracer};
use crate::number;

/// A JavaScript value. `==` compares the bits: see `strict_equals` and `same_value` for the language's equalities.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Value(NonZeroU64);

/// A value taken apart, for `match`.
#[derive(Clone, Copy)]
pub enum Unpacked {
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    String(JsString),
    Symbol(Symbol),
    BigInt(JsBigInt),
    Object(Object),
}

impl Value {
    pub const INT_TAG: u64 = 0xFFFE << 48;
    pub const DOUBLE_OFFSET: u64 = 1 << 49;
    pub const NOT_CELL: u64 = Value::INT_TAG | 2;
    /// The one bit in which `undefined` and `null` differ.
    pub const UNDEFINED_BIT: u64 = 8;

    pub const NULL: Value = Value::tagged(0x02);
    pub const FALSE: Value = Value::tagged(0x06);
    pub const TRUE: Value = Value::tagged(0x07);
    pub const UNDEFINED: Value = Value::tagged(0x0A);
    /// A missing element or an uninitialized binding. Scripts never see it.
    pub const HOLE: Value = Value::tagged(0x12);
    pub const NAN: Value = Value::double(f64::NAN);

    #[inline(always)]
    const fn tagged(bits: u64) -> Value {
        // SAFETY: every encoding has a bit set.
        Value(unsafe { NonZeroU64::new_unchecked(bits) })
    }

    /// # Safety
    /// The bits must be those of a value that is still alive.
    #[inline(always)]
    pub const unsafe fn from_bits(bits: u64) -> Value {
        Value::tagged(bits)
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0.get()
    }

    #[inline(always)]
    pub const fn int(int: i32) -> Value {
        Value::tagged(Value::INT_TAG | int as u32 as u64)
    }

    #[inline(always)]
    pub const fn bool(truth: bool) -> Value {
        Value::tagged(Value::FALSE.bits() | truth as u64)
    }

    /// A number in double form. Any NaN becomes the canonical one, as other NaNs would read as pointers.
    #[inline(always)]
    pub const fn double(double: f64) -> Value {
        Value::computed(number::canonical(double))
    }

    /// As [`Value::double`], for a result of arithmetic on values, whose NaNs are the processor's default ones.
    #[inline(always)]
    pub const fn computed(double: f64) -> Value {
        Value::tagged(double.to_bits().wrapping_add(Value::DOUBLE_OFFSET))
    }

    /// A number, in int32 form if it has one.
    #[inline]
    pub fn number(number: f64) -> Value {
        number::exact_int32(number).map_or_else(|| Value::double(number), Value::int)
    }

    #[inline(always)]
    pub fn cell<T>(cell: Gc<T>) -> Value {
        Value::tagged(cell.address() as u64)
    }

    #[inline(always)]
    pub fn is_int(self) -> bool {
        self.bits() >= Value::INT_TAG
    }

    #[inline(always)]
    pub fn is_number(self) -> bool {
        self.bits() & Value::INT_TAG != 0
    }

    #[inline(always)]
    pub fn is_double(self) -> bool {
        self.is_number() && !self.is_int()
    }

    #[inline(always)]
    pub fn is_undefined(self) -> bool {
        self == Value::UNDEFINED
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self == Value::NULL
    }

    #[inline(always)]
    pub fn is_nullish(self) -> bool {
        self.bits() & !Value::UNDEFINED_BIT == Value::NULL.bits()
    }

    #[inline(always)]
    pub fn is_hole(self) -> bool {
        self == Value::HOLE
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.as_object().is_some()
    }

    #[inline(always)]
    pub fn is_string(self) -> bool {
        self.as_string().is_some()
    }

    #[inline]
    pub fn is_callable(self) -> bool {
        self.as_object().is_some_and(Object::is_callable)
    }

    #[inline]
    pub fn is_constructor(self) -> bool {
        self.as_object().is_some_and(Object::is_constructor)
    }

    /// The number, if it is in int32 form. A double may be integral too: see [`Value::as_exact_int`].
    #[inline(always)]
    pub fn as_int(self) -> Option<i32> {
        self.is_int().then_some(self.bits() as i32)
    }

    #[inline]
    pub fn as_exact_int(self) -> Option<i32> {
        self.as_int().or_else(|| number::exact_int32(self.as_number()?))
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        match self.as_int() {
            Some(int) => Some(int.into()),
            None => self.is_number().then(|| f64::from_bits(self.bits() - Value::DOUBLE_OFFSET)),
        }
    }

    #[inline(always)]
    pub fn as_bool(self) -> Option<bool> {
        (self.bits() & !1 == Value::FALSE.bits()).then_some(self == Value::TRUE)
    }

    #[inline(always)]
    pub fn as_cell(self) -> Option<RawCell> {
        // SAFETY: a value without these bits is the address of a cell.
        (self.bits() & Value::NOT_CELL == 0).then(|| unsafe { Gc::from_address(self.bits() as usize) })
    }

    #[inline(always)]
    pub fn kind(self) -> Option<CellKind> {
        self.as_cell().map(CellKind::of)
    }

    #[inline(always)]
    pub fn as_object(self) -> Option<Object> {
        // SAFETY: all the kinds from this one on are objects.
        self.as_cell().filter(|cell| cell.kind >= CellKind::Object as u8).map(|cell| Object(unsafe { cell.cast() }))
    }

    #[inline(always)]
    pub fn as_string(self) -> Option<JsString> {
        self.downcast().map(JsString)
    }

    #[inline(always)]
    pub fn as_symbol(self) -> Option<Symbol> {
        self.downcast().map(Symbol)
    }

    #[inline(always)]
    pub fn as_bigint(self) -> Option<JsBigInt> {
        self.downcast().map(JsBigInt)
    }

    #[inline]
    pub fn unpack(self) -> Unpacked {
        None.or_else(|| self.as_number().map(Unpacked::Number))
            .or_else(|| self.as_object().map(Unpacked::Object))
            .or_else(|| self.as_string().map(Unpacked::String))
            .or_else(|| self.as_bool().map(Unpacked::Bool))
            .or_else(|| self.as_symbol().map(Unpacked::Symbol))
            .or_else(|| self.as_bigint().map(Unpacked::BigInt))
            .unwrap_or(if self.is_null() { Unpacked::Null } else { Unpacked::Undefined })
    }

    /// `None` for `undefined`.
    #[inline]
    pub fn defined(self) -> Option<Value> {
        (!self.is_undefined()).then_some(self)
    }

    /// `None` for the hole.
    #[inline(always)]
    pub fn present(self) -> Option<Value> {
        (!self.is_hole()).then_some(self)
    }
}

impl Default for Value {
    fn default() -> Value {
        Value::UNDEFINED
    }
}

impl Trace for Value {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        if let Some(cell) = self.as_cell() {
            tracer.mark(cell);
        }
    }
}

macro_rules! conversions {
    ($($($type:ty),* => |$from:ident| $value:expr;)*) => {$($(
        impl From<$type> for Value {
            #[inline(always)]
            fn from($from: $type) -> Value {
                $value
            }
        }
    )*)*};
}

conversions! {
    bool => |truth| Value::bool(truth);
    f64 => |number| Value::number(number);
    i32 => |int| Value::int(int);
    u8, u16 => |int| Value::int(int.into());
    u32, i64, u64, usize => |int| i32::try_from(int).map_or_else(|_| Value::computed(int as f64), Value::int);
    Object, JsString, Symbol, JsBigInt => |handle| Value::cell(handle.0);
}
