//! ArrayBuffer (§25.1) and SharedArrayBuffer (§25.2), which on one thread differ in little but their names.

use super::data_view::DataViewData;
use crate::runtime::{
    Args, ArrayBuffer, BufferData, Builtin, Intrinsic, JsResult, Member, NativeSpec, Object, Span, TypedArray, Value,
    Vm,
};
use crate::{error, throw};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Own,
    Shared,
}

impl Kind {
    fn of(buffer: ArrayBuffer) -> Kind {
        if buffer.is_shared() { Kind::Shared } else { Kind::Own }
    }

    fn name(self) -> &'static str {
        ["ArrayBuffer", "SharedArrayBuffer"][self as usize]
    }

    fn this(self, vm: &mut Vm, args: Args) -> JsResult<ArrayBuffer> {
        let this = ArrayBuffer::of(args.this()).filter(|&buffer| Kind::of(buffer) == self);
        this.ok_or_else(|| args.incompatible_receiver(vm, self.name()))
    }
}

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("ArrayBuffer", 1, |vm, args| construct(vm, args, Kind::Own)),
    &[Member::prototype(Intrinsic::ArrayBufferPrototype), Member::method("isView", 1, is_view), Member::SPECIES],
);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::ArrayBuffer),
    Member::getter("get byteLength", |vm, args| byte_length(vm, args, Kind::Own)),
    Member::method("slice", 2, |vm, args| slice(vm, args, Kind::Own)),
    Member::getter("get maxByteLength", |vm, args| max_byte_length(vm, args, Kind::Own)),
    Member::getter("get resizable", |vm, args| Ok(Kind::Own.this(vm, args)?.max_len().is_some().into())),
    Member::method("resize", 1, |vm, args| resize(vm, args, Kind::Own)),
    Member::method("transfer", 0, |vm, args| transfer(vm, args, true)),
    Member::method("transferToFixedLength", 0, |vm, args| transfer(vm, args, false)),
    Member::getter("get detached", |vm, args| Ok(Kind::Own.this(vm, args)?.span().is_none().into())),
    Member::tag("ArrayBuffer"),
]);

pub static SHARED_CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("SharedArrayBuffer", 1, |vm, args| construct(vm, args, Kind::Shared)),
    &[Member::prototype(Intrinsic::SharedArrayBufferPrototype), Member::SPECIES],
);

pub static SHARED_PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::SharedArrayBuffer),
    Member::getter("get byteLength", |vm, args| byte_length(vm, args, Kind::Shared)),
    Member::method("slice", 2, |vm, args| slice(vm, args, Kind::Shared)),
    Member::getter("get maxByteLength", |vm, args| max_byte_length(vm, args, Kind::Shared)),
    Member::getter("get growable", |vm, args| Ok(Kind::Shared.this(vm, args)?.max_len().is_some().into())),
    Member::method("grow", 1, |vm, args| resize(vm, args, Kind::Shared)),
    Member::tag("SharedArrayBuffer"),
]);

/// The contents of a buffer that must not be detached.
pub(super) fn attached(vm: &mut Vm, buffer: ArrayBuffer) -> JsResult<Span> {
    buffer.span().ok_or_else(|| error!(vm, TypeError, "Cannot use a detached ArrayBuffer"))
}

fn check_within(vm: &mut Vm, len: u64, max_len: Option<u64>) -> JsResult<()> {
    match max_len {
        Some(max_len) if len > max_len => {
            throw!(vm, RangeError, "The length {len} exceeds the buffer's maximum of {max_len}")
        }
        _ => Ok(()),
    }
}

fn construct(vm: &mut Vm, args: Args, kind: Kind) -> JsResult<Value> {
    let (new_target, len) = (args.require_new(vm)?, args.get(0).to_index(vm, "array buffer length")?);
    let max_len = args.get(1).as_object().map_or(Ok(Value::UNDEFINED), |options| options.get(vm, "maxByteLength"))?;
    let max_len = max_len.defined().map(|max_len| max_len.to_index(vm, "array buffer max length")).transpose()?;
    check_within(vm, len, max_len)?;
    let fallback = [Intrinsic::ArrayBufferPrototype, Intrinsic::SharedArrayBufferPrototype][kind as usize];
    let prototype = vm.prototype_from_constructor(new_target, fallback)?;
    let data = BufferData::allocate(vm, len, max_len, kind == Kind::Shared)?;
    Ok(Object::new(vm, Some(prototype), data).into())
}

fn is_view(_: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(args.get(0).as_object().is_some_and(|view| TypedArray::of(view).is_some() || view.is::<DataViewData>()).into())
}

fn byte_length(vm: &mut Vm, args: Args, kind: Kind) -> JsResult<Value> {
    Ok(kind.this(vm, args)?.span().map_or(0, Span::len).into())
}

fn max_byte_length(vm: &mut Vm, args: Args, kind: Kind) -> JsResult<Value> {
    let this = kind.this(vm, args)?;
    Ok(this.span().map_or(0, |span| this.max_len().unwrap_or(span.len() as u64)).into())
}

fn slice(vm: &mut Vm, args: Args, kind: Kind) -> JsResult<Value> {
    let this = kind.this(vm, args)?;
    let len = attached(vm, this)?.len() as u64;
    let range =
        args.get(0).to_relative_index(vm, len, 0)? as usize..args.get(1).to_relative_index(vm, len, len)? as usize;
    let default = [Intrinsic::ArrayBuffer, Intrinsic::SharedArrayBuffer][kind as usize];
    let constructor = this.object().species_constructor(vm, default)?;
    let result = vm.construct(constructor, &[range.len().into()], None)?;
    let target =
        ArrayBuffer::of(result.into()).filter(|&new| Kind::of(new) == kind && new != this).and_then(ArrayBuffer::span);
    let Some(target) = target.filter(|target| target.len() >= range.len()) else {
        throw!(vm, TypeError, "The species constructor did not return a new {} of the length asked for", kind.name())
    };
    let source = attached(vm, this)?.clip(range);
    target.copy_from(vm, source);
    Ok(result.into())
}

fn resize(vm: &mut Vm, args: Args, kind: Kind) -> JsResult<Value> {
    let this = kind.this(vm, args)?;
    if this.max_len().is_none() {
        return Err(args.incompatible_receiver(vm, kind.name()));
    }
    let len = args.get(0).to_index(vm, "array buffer length")?;
    if len < attached(vm, this)?.len() as u64 && kind == Kind::Shared {
        throw!(vm, RangeError, "A SharedArrayBuffer cannot shrink");
    }
    check_within(vm, len, this.max_len())?;
    this.resize(vm, len).map(|()| Value::UNDEFINED)
}

/// ArrayBufferCopyAndDetach.
fn transfer(vm: &mut Vm, args: Args, stays_resizable: bool) -> JsResult<Value> {
    let this = Kind::Own.this(vm, args)?;
    let len = args.get(0).defined().map(|len| len.to_index(vm, "array buffer length")).transpose()?;
    let source = attached(vm, this)?;
    let (len, max_len) = (len.unwrap_or(source.len() as u64), this.max_len().filter(|_| stays_resizable));
    check_within(vm, len, max_len)?;
    if (len, max_len) == (source.len() as u64, this.max_len()) {
        let data = this.detach(vm);
        return Ok(ArrayBuffer::new(vm, data).into());
    }
    let data = BufferData::allocate(vm, len, max_len, false)?;
    let copy = ArrayBuffer::new(vm, data);
    attached(vm, copy)?.copy_from(vm, source);
    this.detach(vm);
    Ok(copy.into())
}
