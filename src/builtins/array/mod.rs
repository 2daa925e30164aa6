//! Array. A method works on the dense elements when nothing could tell the difference, and else step by step.

mod copy;
mod iterator;
mod join;
mod loops;
mod mutate;
mod search;
mod sort;

pub use self::iterator::{ITERATOR_PROTOTYPE, VALUES, iterate};
pub use self::join::{join, to_locale_string};
use self::loops::LOOPS;
pub use self::loops::{BIND_CALLBACK, LOOPS_TEXT};
pub use self::sort::{MERGE_SORT, merge_sort};
use super::hosted::{hosted, looping};
use super::proxy::Proxy;
use crate::number::MAX_SAFE_INTEGER;
use crate::runtime::{
    Args, ArrayData, Attrs, Builtin, CellKind, ElementsKind, Inline, Intrinsic, JsResult, MAX_DENSE_LENGTH, Member,
    NativeSpec, Object, Property, Protector, Query, Typed, Value, Vm, WellKnown,
};
use crate::throw;

pub static ARRAY: Builtin = Builtin::constructor(
    NativeSpec::new("Array", 1, construct).typed(Typed::Inline(Inline::ArrayConstructor)),
    &[
        Member::prototype(Intrinsic::ArrayPrototype),
        IS_ARRAY,
        looping!(LOOPS, "from", 1),
        hosted!(LOOPS, "fromAsync"),
        Member::method("of", 0, of),
        Member::SPECIES,
    ],
);

pub const IS_ARRAY: Member = Member::typed(
    "isArray",
    1,
    |vm, args| is_array(vm, args.get(0)).map(Value::bool),
    Typed::Inline(Inline::ArrayIsArray),
);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::Array),
    Member::typed("at", 1, search::at, Query::ArrayAt.typed()),
    Member::method("concat", 1, copy::concat),
    Member::method("copyWithin", 2, mutate::copy_within),
    Member::method("fill", 1, mutate::fill),
    looping!(LOOPS, "find"),
    looping!(LOOPS, "findIndex"),
    looping!(LOOPS, "findLast"),
    looping!(LOOPS, "findLastIndex"),
    Member::method("lastIndexOf", 1, search::last_index_of),
    Member::typed("pop", 0, mutate::pop, Typed::Inline(Inline::ArrayPop)),
    Member::typed("push", 1, mutate::push, Typed::Inline(Inline::ArrayPush)),
    Member::method("reverse", 0, mutate::reverse),
    Member::method("shift", 0, mutate::shift),
    Member::method("unshift", 1, mutate::unshift),
    Member::method("slice", 2, copy::slice),
    Member::method("sort", 1, sort::sort),
    Member::method("splice", 2, mutate::splice),
    Member::method("includes", 1, search::includes),
    Member::method("indexOf", 1, search::index_of),
    Member::method("join", 1, join::join_this),
    iterator::KEYS,
    iterator::ENTRIES,
    Member::Intrinsic("values", Intrinsic::ArrayValues, Attrs::HIDDEN),
    looping!(LOOPS, "forEach"),
    looping!(LOOPS, "filter"),
    Member::method("flat", 0, copy::flat),
    looping!(LOOPS, "flatMap"),
    looping!(LOOPS, "map"),
    looping!(LOOPS, "every"),
    looping!(LOOPS, "some"),
    looping!(LOOPS, "reduce"),
    looping!(LOOPS, "reduceRight"),
    Member::method("toReversed", 0, copy::to_reversed),
    Member::method("toSorted", 1, sort::to_sorted),
    Member::method("toSpliced", 2, copy::to_spliced),
    Member::method("with", 2, copy::with),
    Member::method("toLocaleString", 0, join::this_to_locale_string),
    Member::Intrinsic("toString", Intrinsic::ArrayToString, Attrs::HIDDEN),
    Member::Intrinsic("[Symbol.iterator]", Intrinsic::ArrayValues, Attrs::HIDDEN),
    Member::Lazy("[Symbol.unscopables]", unscopables, Attrs::CONFIGURABLE),
])
.made_by(|vm, parent| Object::new(vm, parent, ArrayData::default()));

pub static TO_STRING: Builtin = Builtin::function(NativeSpec::new("toString", 0, join::to_string));

/// The methods of a plain array make plain arrays.
pub static SPECIES: Protector = Protector {
    id: 1,
    original: &[(Intrinsic::ArrayPrototype, "constructor"), (Intrinsic::Array, "[Symbol.species]")],
    absent: &[],
};

fn unscopables(vm: &mut Vm, _: Value) -> Value {
    let names = "at copyWithin entries fill find findIndex findLast findLastIndex flat flatMap includes keys \
                 toReversed toSorted toSpliced values";
    let object = Object::new(vm, None, ());
    names.split(' ').for_each(|name| object.add(vm, name, Property::data(true, Attrs::ALL)));
    object.into()
}

/// IsArray.
pub fn is_array(vm: &mut Vm, value: Value) -> JsResult<bool> {
    let Some(mut object) = value.as_object() else { return Ok(false) };
    while !object.is_array() {
        let Some(proxy) = Proxy::of(vm, object) else { return Ok(false) };
        object = proxy.parts(vm, "IsArray")?.0;
    }
    Ok(true)
}

fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let new_target = args.new_target().filter(|&new_target| new_target != args.callee());
    let prototype = new_target.map(|target| vm.prototype_from_constructor(target, Intrinsic::ArrayPrototype));
    let prototype = prototype.transpose()?;
    if let [length] = args.as_slice()
        && let Some(length) = length.as_number()
    {
        if length != f64::from(length as u32) {
            throw!(vm, RangeError, "Invalid array length");
        }
        return vm.new_array_of_length(length as u64, prototype).map(Value::from);
    }
    let array = vm.new_array_of_length(0, prototype)?;
    array.extend_dense(vm, args.as_slice());
    Ok(array.into())
}

/// What a static method constructs its result with, unless that is to be a plain array.
fn custom_constructor(vm: &mut Vm, this: Value) -> Option<Object> {
    this.as_object().filter(|&this| this.is_constructor() && this != vm.intrinsic(Intrinsic::Array))
}

fn of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some(constructor) = custom_constructor(vm, args.this()) else {
        return Ok(vm.new_array(args.as_slice()).into());
    };
    let array = vm.construct(constructor, &[args.len().into()], None)?;
    for (index, &item) in args.as_slice().iter().enumerate() {
        array.create_data_property(vm, index, item)?;
    }
    set_length(vm, array, args.len() as u64).map(|_| array.into())
}

/// Whether the object is an array that has its property of this name from `Array.prototype`.
#[inline]
fn inherits_plainly(vm: &mut Vm, object: Object, name: &'static str) -> bool {
    object.is_array()
        && object.prototype() == Some(vm.intrinsic(Intrinsic::ArrayPrototype))
        && (object.shape().slot_count() == 0 || object.shape().find(vm.key(name)).is_none())
}

/// ArraySpeciesCreate, but `None` where that would make a plain array.
#[inline]
fn custom_species(vm: &mut Vm, original: Object, length: u64) -> JsResult<Option<Object>> {
    if inherits_plainly(vm, original, "constructor") && vm.holds(&SPECIES) {
        return Ok(None);
    }
    construct_species(vm, original, length)
}

fn construct_species(vm: &mut Vm, original: Object, length: u64) -> JsResult<Option<Object>> {
    if !is_array(vm, original.into())? {
        return Ok(None);
    }
    let mut species = original.get(vm, "constructor")?;
    if let Some(constructor) = species.as_object() {
        if constructor.is_constructor() {
            let realm = (vm.hooks.function_realm)(vm, constructor)?;
            if realm != vm.realm && constructor == vm.in_realm(realm, |vm| vm.intrinsic(Intrinsic::Array)) {
                return Ok(None);
            }
        }
        species = Some(constructor.get(vm, WellKnown::Species)?).filter(|s| !s.is_null()).unwrap_or_default();
    }
    if species.is_undefined() {
        return Ok(None);
    }
    if !species.is_constructor() {
        throw!(vm, TypeError, "object.constructor[Symbol.species] is not a constructor");
    }
    vm.construct(species, &[length.into()], None).map(Some)
}

/// `this` as an object, and its length.
#[inline]
fn this_and_length(vm: &mut Vm, args: Args) -> JsResult<(Object, u64)> {
    let object = this_object(vm, args)?;
    Ok((object, object.length_of_array_like(vm)?))
}

#[inline]
fn this_object(vm: &mut Vm, args: Args) -> JsResult<Object> {
    if args.this().is_nullish() {
        let name = args.callee().native_spec().map_or("", |spec| spec.name);
        throw!(vm, TypeError, "Array.prototype.{name} called on null or undefined");
    }
    args.this().to_object(vm)
}

/// Whether the object is an array of this length, whose dense elements are all that a read can meet.
#[inline]
fn is_readable(vm: &Vm, object: Object, length: u64) -> bool {
    object.is_array() && object.element_storage().len() as u64 == length && has_only_dense_elements(vm, object)
}

#[inline]
fn has_only_dense_elements(vm: &Vm, object: Object) -> bool {
    object.has_only_dense_elements(vm) || !vm.no_indexed_prototypes && inherits_no_elements(object)
}

/// Some prototype has elements, but that need not slow down the arrays of all others.
#[cold]
fn inherits_no_elements(object: Object) -> bool {
    let is_dense =
        |object: Object| object.kind() < CellKind::TypedArray && !object.elements_kind().has(ElementsKind::SPARSE);
    is_dense(object)
        && object.prototypes().all(|prototype| is_dense(prototype) && prototype.element_storage().is_empty())
}

/// As [`is_readable`], and the elements may be changed at will, and `growth` more added.
#[inline]
fn is_writable(vm: &Vm, object: Object, length: u64, growth: usize) -> bool {
    is_readable(vm, object, length)
        && object.elements_kind().is_unrestricted()
        && length as usize + growth <= MAX_DENSE_LENGTH
}

/// Assigns the length, and gives it.
fn set_length(vm: &mut Vm, object: Object, length: u64) -> JsResult<Value> {
    if object.array_length().map(u64::from) != Some(length) || !object.elements_kind().is_unrestricted() {
        object.set(vm, vm.names.length, length)?;
    }
    Ok(length.into())
}

fn check_length(vm: &mut Vm, length: u64) -> JsResult<u64> {
    if length > MAX_SAFE_INTEGER as u64 { throw!(vm, TypeError, "Invalid array length") } else { Ok(length) }
}

/// An empty array that is going to be filled to this length.
fn reserve(vm: &mut Vm, length: u64) -> JsResult<Object> {
    if length > u32::MAX.into() {
        throw!(vm, RangeError, "Invalid array length");
    }
    Ok(vm.new_array_with_capacity(if length as usize <= vm.max_preallocated() { length as usize } else { 0 }))
}

/// The start and the number of the elements that `splice` or `toSpliced` removes.
fn splice_range(vm: &mut Vm, args: Args, length: u64) -> JsResult<(u64, u64)> {
    let start = args.get(0).to_relative_index(vm, length, 0)?;
    let count = match args.len() {
        0 => 0,
        1 => length,
        _ => args.get(1).to_length(vm)?,
    };
    Ok((start, count.min(length - start)))
}
