//! Array iterators, which serve typed arrays too.

use super::this_object;
use crate::runtime::{
    Args, ArrayIterator, Attrs, Builtin, Inline, Intrinsic, JsResult, Member, NativeSpec, Part, Query, Typed,
    TypedArray, Value, Vm,
};
use crate::throw;

const fn opener(name: &'static str, part: Part) -> NativeSpec {
    NativeSpec::new(name, 0, iterate).typed(Query::IterateArray(part).typed())
}

pub static VALUES: Builtin = Builtin::function(opener("values", Part::Values));
pub const KEYS: Member = Member::Method(opener("keys", Part::Keys), Attrs::HIDDEN);
pub const ENTRIES: Member = Member::Method(opener("entries", Part::Entries), Attrs::HIDDEN);

pub static ITERATOR_PROTOTYPE: Builtin =
    Builtin::object(&[Member::typed("next", 0, next, Typed::Step(step)), Member::tag("Array Iterator")])
        .inheriting(Some(Intrinsic::IteratorPrototype));

/// `keys`, `values` and `entries`, of arrays and of typed arrays. The method's row tells which it is.
pub fn iterate(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some(Typed::Inline(Inline::Query(Query::IterateArray(part) | Query::IterateTyped(part)))) =
        args.callee().native_spec().map(|spec| spec.typed)
    else {
        unreachable!("no other method calls this")
    };
    let array = this_object(vm, args)?;
    Ok(vm.new_array_iterator(array, part, 0).into())
}

fn next(vm: &mut Vm, args: Args) -> JsResult<Value> {
    step(vm, args.this()).map(|step| vm.step_result(step))
}

fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    let Some((this, &state)) = this.as_object().and_then(|this| Some((this, this.data::<ArrayIterator>(vm)?))) else {
        throw!(vm, TypeError, "next method called on incompatible receiver {}", this.describe(vm));
    };
    let ArrayIterator { array: Some(array), index, part } = state else { return Ok(None) };
    let length = match TypedArray::of(array) {
        Some(typed) => typed.checked_len(vm)? as u64,
        None => array.length_of_array_like(vm)?,
    };
    if let Some(iterator) = this.data_mut::<ArrayIterator>(vm) {
        (iterator.array, iterator.index) = (iterator.array.filter(|_| index < length), index + 1);
    }
    if index >= length {
        return Ok(None);
    }
    let element = if part == Part::Keys { Value::UNDEFINED } else { array.get(vm, index)? };
    Ok(Some(part.of(vm, index.into(), element)))
}
