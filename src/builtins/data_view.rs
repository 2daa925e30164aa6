//! DataView objects (§25.3).

use super::array_buffer::attached;
use crate::runtime::{
    Args, ArrayBuffer, Builtin, ElementType, Inline, Intrinsic, JsResult, Member, NativeSpec, Object, Query, Span,
    Throw, Typed, TypedView, Value, Vm,
};
use crate::{class, error, throw, traced};

traced! {
    #[derive(Clone, Copy)]
    #[repr(C)]
    pub struct DataViewData {
        /// For traces, which find this, the buffer and the offset where a typed array has its own.
        pub fixed: TypedView,
        pub buffer: ArrayBuffer,
        pub offset: usize,
        /// `None` follows the length of a resizable buffer.
        pub len: Option<usize>,
    }
}

class!(DataViewData, "DataView");

pub static CONSTRUCTOR: Builtin =
    Builtin::constructor(NativeSpec::new("DataView", 1, construct), &[Member::prototype(Intrinsic::DataViewPrototype)]);

macro_rules! prototype {
    ($($element:ident)*) => {
        Builtin::object(&[
            Member::constructor(Intrinsic::DataView),
            Member::getter("get buffer", |vm, args| Ok(this_view(vm, args)?.buffer.into())),
            Member::typed_getter("get byteLength", |vm, args| Ok(this_view(vm, args)?.checked_span(vm)?.len().into()), Query::Extent { is_typed: false, is_length: true }.typed()),
            Member::typed_getter("get byteOffset", byte_offset, Query::Extent { is_typed: false, is_length: false }.typed()),
            $(
                Member::typed(
                    concat!("get", stringify!($element)),
                    1,
                    |vm, args| get(vm, args, ElementType::$element),
                    Typed::Inline(Inline::DataViewGet(ElementType::$element)),
                ),
                Member::typed(
                    concat!("set", stringify!($element)),
                    2,
                    |vm, args| set(vm, args, ElementType::$element),
                    Typed::Inline(Inline::DataViewSet(ElementType::$element)),
                ),
            )*
            Member::tag("DataView"),
        ])
    };
}

pub static PROTOTYPE: Builtin =
    prototype!(Int8 Uint8 Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64);

impl DataViewData {
    /// The bytes in view, unless they are gone.
    #[inline]
    pub fn span(self) -> Option<Span> {
        self.buffer.window(self.offset, self.len)
    }

    #[inline]
    fn checked_span(self, vm: &mut Vm) -> JsResult<Span> {
        self.span().ok_or_else(|| error!(vm, TypeError, "Cannot use a DataView whose buffer is detached or too short"))
    }
}

#[inline]
fn this_view(vm: &mut Vm, args: Args) -> JsResult<DataViewData> {
    let view = args.this().as_object().and_then(|this| this.data(vm).copied());
    view.ok_or_else(|| args.incompatible_receiver(vm, "DataView"))
}

fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let new_target = args.require_new(vm)?;
    let Some(buffer) = ArrayBuffer::of(args.get(0)) else {
        throw!(vm, TypeError, "First argument to DataView constructor must be an ArrayBuffer")
    };
    let check = |vm: &mut Vm, available: usize, offset: usize, len: Option<usize>| match len {
        _ if offset > available => throw!(vm, RangeError, "Start offset {offset} is outside the bounds of the buffer"),
        Some(len) if offset + len > available => throw!(vm, RangeError, "Invalid DataView length {len}"),
        _ => Ok(()),
    };
    let offset = args.get(1).to_index(vm, "DataView offset")? as usize;
    let available = attached(vm, buffer)?.len();
    check(vm, available, offset, None)?;
    let len = args.get(2).defined().map(|len| len.to_index(vm, "DataView length")).transpose()?.map(|len| len as usize);
    check(vm, available, offset, len)?;
    let prototype = vm.prototype_from_constructor(new_target, Intrinsic::DataViewPrototype)?;
    // Finding the prototype may have run a script.
    let available = attached(vm, buffer)?.len();
    check(vm, available, offset, len)?;
    Ok(Object::new(vm, Some(prototype), DataViewData { fixed: buffer.fixed_bytes(offset, len), buffer, offset, len })
        .into())
}

fn byte_offset(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let view = this_view(vm, args)?;
    view.checked_span(vm).map(|_| view.offset.into())
}

#[inline]
fn to_offset(vm: &mut Vm, offset: Value) -> JsResult<usize> {
    match offset.as_int() {
        Some(offset @ 0..) => Ok(offset as usize),
        _ => Ok(offset.to_index(vm, "DataView offset")? as usize),
    }
}

/// Converts an element between little-endian and the order asked for.
#[inline]
fn ordered(bits: u64, size: usize, little_endian: Value) -> u64 {
    if little_endian.to_boolean() { bits } else { bits.swap_bytes() >> (64 - 8 * size) }
}

#[cold]
fn outside(vm: &mut Vm) -> Throw {
    error!(vm, RangeError, "Offset is outside the bounds of the DataView")
}

/// GetViewValue.
fn get(vm: &mut Vm, args: Args, element: ElementType) -> JsResult<Value> {
    let (view, offset) = (this_view(vm, args)?, to_offset(vm, args.get(0))?);
    let bits = view.checked_span(vm)?.load(vm, offset, element.size()).ok_or_else(|| outside(vm))?;
    Ok(element.decode(vm, ordered(bits, element.size(), args.get(1))))
}

/// SetViewValue.
fn set(vm: &mut Vm, args: Args, element: ElementType) -> JsResult<Value> {
    let (view, offset) = (this_view(vm, args)?, to_offset(vm, args.get(0))?);
    let bits = ordered(element.encode(vm, args.get(1))?, element.size(), args.get(2));
    view.checked_span(vm)?.store(vm, offset, element.size(), bits).ok_or_else(|| outside(vm))?;
    Ok(Value::UNDEFINED)
}
