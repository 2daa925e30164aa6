//! Array iterators, which serve typed arrays too.

use super::this_object;
use crate::runtime::{Args, Builtin, Intrinsic, JsResult, Member, NativeSpec, Object, Typed, TypedArray, Value, Vm};
use crate::{class, throw, traced, untraced};

pub static VALUES: Builtin =
    Builtin::function(NativeSpec::new("values", 0, |vm, args| iterate(vm, args, IterationKind::Values)));

pub static ITERATOR_PROTOTYPE: Builtin =
    Builtin::object(&[Member::typed("next", 0, next, Typed::Step(step)), Member::tag("Array Iterator")])
        .inheriting(Some(Intrinsic::IteratorPrototype));

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum IterationKind {
    Keys,
    Values,
    Entries,
}

untraced!(IterationKind);

traced! {
    #[derive(Clone, Copy)]
    pub struct ArrayIterator {
        /// `None` once done.
        pub array: Option<Object>,
        pub index: u64,
        pub kind: IterationKind,
    }
}

class!(ArrayIterator, "Array Iterator");

impl ArrayIterator {
    /// Whether the value is the built-in `next` of array iterators.
    pub fn is_next(value: Value) -> bool {
        let spec = value.as_object().and_then(Object::native_spec);
        matches!((spec, ITERATOR_PROTOTYPE.members), (Some(spec), [Member::Method(next, _), ..]) if std::ptr::eq(spec, next))
    }
}

/// CreateArrayIterator.
pub fn new_iterator(vm: &mut Vm, array: Object, kind: IterationKind) -> Object {
    vm.new_instance(Intrinsic::ArrayIteratorPrototype, ArrayIterator { array: Some(array), index: 0, kind })
}

pub fn iterate(vm: &mut Vm, args: Args, kind: IterationKind) -> JsResult<Value> {
    let array = this_object(vm, args)?;
    Ok(new_iterator(vm, array, kind).into())
}

fn next(vm: &mut Vm, args: Args) -> JsResult<Value> {
    step(vm, args.this()).map(|step| vm.step_result(step))
}

fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    let Some((this, &state)) = this.as_object().and_then(|this| Some((this, this.data::<ArrayIterator>(vm)?))) else {
        throw!(vm, TypeError, "next method called on incompatible receiver {}", this.describe(vm));
    };
    let ArrayIterator { array: Some(array), index, kind } = state else { return Ok(None) };
    let length = match TypedArray::of(array) {
        Some(typed) => typed.checked_len(vm)? as u64,
        None => array.length_of_array_like(vm)?,
    };
    if let Some(iterator) = this.data_mut::<ArrayIterator>(vm) {
        (iterator.array, iterator.index) = (iterator.array.filter(|_| index < length), index + 1);
    }
    Ok(match kind {
        _ if index >= length => None,
        IterationKind::Keys => Some(index.into()),
        IterationKind::Values => Some(array.get(vm, index)?),
        IterationKind::Entries => {
            let element = array.get(vm, index)?;
            Some(vm.new_pair(index.into(), element).into())
        }
    })
}
