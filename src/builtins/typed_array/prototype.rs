//! The methods that all typed arrays share (§23.2.3).
//!
//! Converting an argument may run a script that detaches or resizes the buffer, so each method looks at the elements
//! again afterwards, and keeps to those that are left.

use std::ops::Range;

use super::loops::SEARCHES;
use super::{Elements, LOOPS, copy_into, create_like, create_of_length, length_of};
use crate::builtins::array;
use crate::builtins::hosted::looping;
use crate::runtime::{
    Args, Attrs, Builtin, Inline, Intrinsic, JsResult, MAX_DENSE_LENGTH, Member, Part, Query, Span, Typed, TypedArray,
    Value, Vm,
};
use crate::throw;

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::TypedArray),
    Member::getter("get buffer", |vm, args| Ok(this_array(vm, args)?.buffer(vm).into())),
    Member::typed_getter(
        "get byteLength",
        |vm, args| Ok(this_array(vm, args)?.span().map_or(0, Span::len).into()),
        Query::Extent { is_typed: true, is_length: true }.typed(),
    ),
    Member::typed_getter(
        "get byteOffset",
        |vm, args| this_array(vm, args).map(|this| this.span().map_or(0, |_| this.byte_offset()).into()),
        Query::Extent { is_typed: true, is_length: false }.typed(),
    ),
    Member::typed_getter(
        "get length",
        |vm, args| Ok(this_array(vm, args)?.len().into()),
        Typed::Inline(Inline::TypedArrayLength),
    ),
    Member::typed("entries", 0, iterate, Query::IterateTyped(Part::Entries).typed()),
    Member::typed("keys", 0, iterate, Query::IterateTyped(Part::Keys).typed()),
    Member::typed("values", 0, iterate, Query::IterateTyped(Part::Values).typed()),
    Member::method("at", 1, at),
    Member::method("copyWithin", 2, copy_within),
    looping!(LOOPS, "every"),
    Member::method("fill", 1, fill),
    looping!(SEARCHES, "find"),
    looping!(SEARCHES, "findIndex"),
    looping!(SEARCHES, "findLast"),
    looping!(SEARCHES, "findLastIndex"),
    Member::method("includes", 1, includes),
    Member::method("indexOf", 1, index_of),
    Member::method("join", 1, join),
    Member::method("lastIndexOf", 1, last_index_of),
    Member::method("reverse", 0, |vm, args| this_elements(vm, args).map(|this| this.reverse(vm)).map(|()| args.this())),
    Member::method("set", 1, set),
    Member::method("slice", 2, slice),
    looping!(LOOPS, "some"),
    Member::method("sort", 1, |vm, args| sort(vm, args, false)),
    Member::method("subarray", 2, subarray),
    Member::method("toReversed", 0, to_reversed),
    Member::method("toSorted", 1, |vm, args| sort(vm, args, true)),
    Member::method("with", 2, with),
    looping!(LOOPS, "filter"),
    looping!(LOOPS, "forEach"),
    looping!(LOOPS, "map"),
    looping!(LOOPS, "reduce"),
    looping!(LOOPS, "reduceRight"),
    Member::method("toLocaleString", 0, to_locale_string),
    Member::Intrinsic("toString", Intrinsic::ArrayToString, Attrs::HIDDEN),
    Member::Alias("[Symbol.iterator]", "values"),
    Member::getter("get [Symbol.toStringTag]", |vm, args| {
        Ok(TypedArray::of(args.this()).map_or(Value::UNDEFINED, |this| vm.static_string(this.element().name()).into()))
    }),
]);

#[inline]
fn this_array(vm: &mut Vm, args: Args) -> JsResult<TypedArray> {
    TypedArray::of(args.this()).ok_or_else(|| args.incompatible_receiver(vm, "TypedArray"))
}

/// ValidateTypedArray, and the length.
fn this_and_len(vm: &mut Vm, args: Args) -> JsResult<(TypedArray, usize)> {
    let this = this_array(vm, args)?;
    Ok((this, this.checked_len(vm)?))
}

fn this_elements(vm: &mut Vm, args: Args) -> JsResult<Elements> {
    this_array(vm, args).and_then(|this| Elements::of(vm, this))
}

fn to_position(vm: &mut Vm, position: Value, len: usize) -> JsResult<usize> {
    Ok(position.to_relative_index(vm, len as u64, 0)? as usize)
}

/// The range that two arguments give, from the `first` on.
fn to_range(vm: &mut Vm, args: Args, first: usize, len: usize) -> JsResult<Range<usize>> {
    Ok(to_position(vm, args.get(first), len)?
        ..args.get(first + 1).to_relative_index(vm, len as u64, len as u64)? as usize)
}

/// An index that counts from the end if negative. One before the start is out of every range.
fn to_signed_index(vm: &mut Vm, index: Value, len: usize) -> JsResult<usize> {
    let index = index.to_integer(vm)? as isize;
    Ok(if index < 0 { len.checked_add_signed(index).unwrap_or(usize::MAX) } else { index as usize })
}

fn at(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (this, len) = this_and_len(vm, args)?;
    let index = to_signed_index(vm, args.get(0), len)?;
    Ok(this.get(vm, index).filter(|_| index < len).unwrap_or_default())
}

fn with(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (this, len) = this_and_len(vm, args)?;
    let (index, element) = (to_signed_index(vm, args.get(0), len)?, this.element());
    let bits = element.encode(vm, args.get(1))?;
    if index >= this.len() {
        throw!(vm, RangeError, "Invalid typed array index");
    }
    let (source, copy) = (Elements::of(vm, this)?, TypedArray::new(vm, element, None, len as u64)?);
    let target = Elements::of(vm, copy)?;
    target.copy_from(vm, source)?;
    if source.len() < len {
        let missing = element.encode(vm, Value::UNDEFINED)?;
        target.clip(source.len()..len).fill(vm, missing);
    }
    target.clip(index..index + 1).fill(vm, bits);
    Ok(copy.into())
}

fn copy_within(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (this, len) = this_and_len(vm, args)?;
    let (target, source) = (to_position(vm, args.get(0), len)?..len, to_range(vm, args, 1, len)?);
    if !target.is_empty() && !source.is_empty() {
        let elements = Elements::of(vm, this)?;
        elements.clip(target).span.copy_from(vm, elements.clip(source).span);
    }
    Ok(this.into())
}

fn fill(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (this, len) = this_and_len(vm, args)?;
    let (bits, range) = (this.element().encode(vm, args.get(0))?, to_range(vm, args, 1, len)?);
    Elements::of(vm, this)?.clip(range).fill(vm, bits);
    Ok(this.into())
}

/// Searches the part of `range` that is left.
fn find(vm: &mut Vm, this: TypedArray, value: Value, range: Range<usize>, backward: bool) -> JsResult<Option<usize>> {
    let Some(span) = this.span() else { return Ok(None) };
    let found = Elements { span, element: this.element() }.clip(range.clone()).find(vm, value, backward)?;
    Ok(found.map(|index| range.start + index))
}

/// The index of an element that is strictly equal, or -1.
fn find_index(vm: &mut Vm, this: TypedArray, value: Value, range: Range<usize>, backward: bool) -> JsResult<Value> {
    let found = if value.as_number().is_some_and(f64::is_nan) { None } else { find(vm, this, value, range, backward)? };
    Ok(found.map_or(Value::int(-1), Value::from))
}

fn includes(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (this, len) = this_and_len(vm, args)?;
    let start = if len == 0 { 0 } else { to_position(vm, args.get(1), len)? };
    // The elements that are gone read as `undefined`.
    let is_missing = args.get(0).is_undefined() && start.max(this.len()) < len;
    Ok((is_missing || find(vm, this, args.get(0), start..len, false)?.is_some()).into())
}

fn index_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (this, len) = this_and_len(vm, args)?;
    let start = if len == 0 { 0 } else { to_position(vm, args.get(1), len)? };
    find_index(vm, this, args.get(0), start..len, false)
}

fn last_index_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (this, len) = this_and_len(vm, args)?;
    let end =
        if len == 0 || args.len() < 2 { len } else { to_signed_index(vm, args.get(1), len)?.wrapping_add(1).min(len) };
    find_index(vm, this, args.get(0), 0..end, true)
}

fn iterate(vm: &mut Vm, args: Args) -> JsResult<Value> {
    this_and_len(vm, args).and_then(|_| array::iterate(vm, args))
}

fn join(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (this, len) = this_and_len(vm, args)?;
    array::join(vm, this.object(), len as u64, args.get(0))
}

fn to_locale_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (this, len) = this_and_len(vm, args)?;
    array::to_locale_string(vm, this.object(), len as u64, args)
}

fn to_reversed(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let copy = this_elements(vm, args)?.duplicate(vm)?;
    Elements::of(vm, copy)?.reverse(vm);
    Ok(copy.into())
}

fn sort(vm: &mut Vm, args: Args, copy: bool) -> JsResult<Value> {
    let comparator = args.get(0).defined().map(|comparator| comparator.expect_callable(vm)).transpose()?;
    let this = if copy { this_elements(vm, args)?.duplicate(vm)? } else { this_and_len(vm, args)?.0 };
    let Some(comparator) = comparator else {
        Elements::of(vm, this)?.sort(vm);
        return vm.check_interrupt().map(|()| this.into());
    };
    let (len, items) = (this.len(), vm.new_array(&[]));
    if len > MAX_DENSE_LENGTH {
        throw!(vm, RangeError, "The typed array is too long to sort with a comparator");
    }
    for index in 0..len {
        let element = this.get(vm, index).unwrap_or_default();
        items.push_dense(vm, element);
        vm.poll()?;
    }
    let sorted = array::merge_sort(vm, items, comparator.into())?;
    copy_into(vm, this, 0, sorted, len).map(|()| this.into())
}

fn set(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (this, offset) = (this_array(vm, args)?, args.get(1).to_integer(vm)?);
    if offset >= 0.0 {
        let (room, source) = (this.checked_len(vm)?, args.get(0).to_object(vm)?);
        let len = length_of(vm, source)?;
        if offset + len as f64 <= room as f64 {
            return copy_into(vm, this, offset as usize, source, len as usize).map(|()| Value::UNDEFINED);
        }
    }
    throw!(vm, RangeError, "offset is out of bounds")
}

fn slice(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (this, len) = this_and_len(vm, args)?;
    let range = to_range(vm, args, 0, len)?;
    let result = create_of_length(vm, this, range.len())?;
    if range.is_empty() {
        return Ok(result.into());
    }
    let (source, target) = (Elements::of(vm, this)?.clip(range.clone()), Elements::of(vm, result)?);
    if !source.span.overlaps(target.span) {
        return target.copy_from(vm, source).map(|()| result.into());
    }
    // A species constructor has shared the buffer, so the order of the stores shows.
    for index in 0..source.len() {
        let element = this.get(vm, range.start + index).unwrap_or_default();
        result.set(vm, index, element)?;
    }
    Ok(result.into())
}

fn subarray(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let this = this_array(vm, args)?;
    let (buffer, element, range) = (this.buffer(vm), this.element(), to_range(vm, args, 0, this.len())?);
    let offset = (this.byte_offset() + range.start * element.size()) as u64;
    let len = Some(range.len() as u64).filter(|_| !(this.tracks_length() && args.get(1).is_undefined()));
    let arguments = &[buffer.into(), offset.into(), range.len().into()][..2 + usize::from(len.is_some())];
    create_like(vm, this, arguments, |vm| TypedArray::over(vm, element, None, buffer, offset, len)).map(Value::from)
}
