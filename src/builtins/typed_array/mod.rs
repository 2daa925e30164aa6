//! The typed array constructors (§23.2.1, §23.2.2 and §23.2.5).

pub mod codec;
mod elements;
mod loops;
mod prototype;
mod text;

use elements::Elements;
use loops::LOOPS;
pub use prototype::PROTOTYPE;

use super::hosted::hosted;
use crate::runtime::{
    ARRAY_ITERATION, Args, ArrayBuffer, Builtin, ElementType, ElementsKind, Inline, Intrinsic, IteratorRecord,
    JsResult, Member, NativeSpec, Object, Part, Protector, Query, Typed, TypedArray, Value, Vm, WellKnown,
};
use crate::throw;

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("TypedArray", 0, |vm, _| {
        throw!(vm, TypeError, "Abstract class TypedArray not directly constructable")
    }),
    &[
        Member::prototype(Intrinsic::TypedArrayPrototype),
        Member::method("of", 0, of),
        hosted!(LOOPS, "from"),
        Member::SPECIES,
    ],
);

/// A constructor and its prototype, each with any members of its own.
macro_rules! concrete {
    ($element:ident $(, [$($static:expr),*], [$($method:expr),*])?) => {{
        const ELEMENT: ElementType = ElementType::$element;
        const SIZE: Member = Member::Number("BYTES_PER_ELEMENT", ELEMENT.size() as f64);
        const STATICS: &[Member] = &[Member::prototype(ELEMENT.prototype()), SIZE $($(, $static)*)?];
        const METHODS: &[Member] = &[Member::constructor(ELEMENT.constructor()), SIZE $($(, $method)*)?];
        let spec = NativeSpec::new(ELEMENT.name(), 3, |vm, args| construct(vm, args, ELEMENT));
        [
            Builtin::constructor(spec, STATICS).inheriting(Some(Intrinsic::TypedArray)),
            Builtin::object(METHODS).inheriting(Some(Intrinsic::TypedArrayPrototype)),
        ]
    }};
}

static CONCRETE: [[Builtin; 2]; ElementType::ALL.len()] = [
    concrete!(Int8),
    concrete!(
        Uint8,
        [Member::method("fromBase64", 1, text::from_base64), Member::method("fromHex", 1, text::from_hex)],
        [
            Member::method("toBase64", 0, text::to_base64),
            Member::method("setFromBase64", 1, text::set_from_base64),
            Member::method("toHex", 0, text::to_hex),
            Member::method("setFromHex", 1, text::set_from_hex)
        ]
    ),
    concrete!(Uint8Clamped),
    concrete!(Int16),
    concrete!(Uint16),
    concrete!(Int32),
    concrete!(Uint32),
    concrete!(Float16),
    concrete!(Float32),
    concrete!(Float64),
    concrete!(BigInt64),
    concrete!(BigUint64),
];

/// Each element type's species is its own constructor.
static DEFAULT_SPECIES: Protector = {
    const TYPES: usize = ElementType::ALL.len();
    type Row = (Intrinsic, &'static str);
    const ROWS: ([Row; TYPES + 1], [Row; TYPES]) = {
        let species = (Intrinsic::TypedArray, "[Symbol.species]");
        let (mut original, mut absent, mut index) = ([species; _], [species; _], 0);
        while index < TYPES {
            original[index] = (ElementType::ALL[index].prototype(), "constructor");
            absent[index].0 = ElementType::ALL[index].constructor();
            index += 1;
        }
        (original, absent)
    };
    Protector { id: 15, original: &ROWS.0, absent: &ROWS.1 }
};

/// The definition of the constructor or prototype for an element type.
pub fn define(which: Intrinsic) -> &'static Builtin {
    &CONCRETE.as_flattened()[which as usize - Intrinsic::Int8Array as usize]
}

fn construct(vm: &mut Vm, args: Args, element: ElementType) -> JsResult<Value> {
    let new_target = args.require_new(vm)?;
    let Some(source) = args.get(0).as_object() else {
        let len = args.get(0).to_index(vm, "typed array length")?;
        let prototype = vm.prototype_from_constructor(new_target, element.prototype())?;
        return TypedArray::new(vm, element, Some(prototype), len).map(Value::from);
    };
    let prototype = Some(vm.prototype_from_constructor(new_target, element.prototype())?);
    if let Some(buffer) = ArrayBuffer::of(source.into()) {
        let offset = args.get(1).to_index(vm, "typed array offset")?;
        if !offset.is_multiple_of(element.size() as u64) {
            throw!(vm, RangeError, "start offset of {} should be a multiple of {}", element.name(), element.size());
        }
        let len = args.get(2).defined().map(|len| len.to_index(vm, "typed array length")).transpose()?;
        return TypedArray::over(vm, element, prototype, buffer, offset, len).map(Value::from);
    }
    let source = if TypedArray::of(source).is_some() { source } else { collect(vm, source.into(), true)? };
    let len = length_of(vm, source)?;
    let array = TypedArray::new(vm, element, prototype, len)?;
    copy_into(vm, array, 0, source, len as usize)?;
    Ok(array.into())
}

/// The values of an iterable, or else the array-like object itself. If the caller runs no script but conversions
/// while it reads them, it says `at_once`, and an array of numbers needs no copy.
fn collect(vm: &mut Vm, source: Value, at_once: bool) -> JsResult<Object> {
    if let Some(array) = source.as_object().filter(|array| array.iterates_plainly(vm)) {
        if at_once && array.array_length().is_some_and(|len| has_numbers(vm, array, len as usize)) {
            return Ok(array);
        }
        return Ok(IteratorRecord::open(vm, source)?.collect(vm)?.as_array());
    }
    match source.get_method(vm, WellKnown::Iterator)? {
        Some(method)
            if let Some(array) = TypedArray::of(source).filter(|array| !array.is_empty() && gives_values(method))
                && vm.holds(&ARRAY_ITERATION) =>
        {
            Ok(Elements::of(vm, array)?.duplicate(vm)?.object())
        }
        Some(method) => Ok(IteratorRecord::from_method(vm, source, method)?.collect(vm)?.as_array()),
        None => source.to_object(vm),
    }
}

/// Whether the method is the standard `values` of typed arrays.
fn gives_values(method: Value) -> bool {
    let typed = method.as_object().and_then(Object::native_spec).map(|spec| spec.typed);
    matches!(typed, Some(Typed::Inline(Inline::Query(Query::IterateTyped(Part::Values)))))
}

fn has_numbers(vm: &Vm, source: Object, len: usize) -> bool {
    let kind = source.elements_kind();
    let is_numeric = kind.content() != ElementsKind::ANY && !kind.has(ElementsKind::HOLEY);
    let values = source.dense_elements(vm).get(..len);
    values.is_some_and(|values| is_numeric || values.iter().all(|value| value.is_number()))
}

fn length_of(vm: &mut Vm, source: Object) -> JsResult<u64> {
    match TypedArray::of(source) {
        Some(array) => Ok(array.checked_len(vm)? as u64),
        None => source.length_of_array_like(vm),
    }
}

/// Stores the `len` elements of a typed array or an array-like object from `offset` on.
fn copy_into(vm: &mut Vm, target: TypedArray, offset: usize, source: Object, len: usize) -> JsResult<()> {
    if let Some(span) = target.span() {
        let elements = Elements { span, element: target.element() }.clip(offset..offset + len);
        if let Some(source) = TypedArray::of(source) {
            return Elements::of(vm, source).and_then(|source| elements.copy_from(vm, source));
        }
        if !target.element().is_bigint() && has_numbers(vm, source, len) {
            elements.write_batches(vm, len, &mut |vm, start, batch| {
                let values = &source.dense_elements(vm)[start..];
                batch.iter_mut().zip(values).for_each(|(number, value)| *number = value.as_number().unwrap_or(0.0));
            });
            return Ok(());
        }
    }
    (0..len).try_for_each(|index| {
        let value = source.get(vm, index)?;
        target.set(vm, offset + index, value)?;
        vm.poll()
    })
}

/// TypedArrayCreateFromCtor.
fn create(vm: &mut Vm, constructor: Object, arguments: &[Value]) -> JsResult<TypedArray> {
    let result = vm.construct(constructor, arguments, None)?;
    let array = TypedArray::of(result).ok_or_else(|| Value::from(result).is_not(vm, "a typed array"))?;
    let len = array.checked_len(vm)?;
    if matches!(arguments, [wanted] if wanted.as_number() > Some(len as f64)) {
        throw!(vm, TypeError, "Derived TypedArray constructor created an array which was too small");
    }
    Ok(array)
}

/// TypedArraySpeciesCreate. `make` does what the element type's own constructor would with these arguments.
#[inline]
fn create_like(
    vm: &mut Vm,
    model: TypedArray,
    arguments: &[Value],
    make: impl FnOnce(&mut Vm) -> JsResult<TypedArray>,
) -> JsResult<TypedArray> {
    let default = model.element().constructor();
    let is_plain = model.object().shape().slot_count() == 0
        && model.object().prototype() == Some(vm.intrinsic(model.element().prototype()));
    if is_plain && vm.holds(&DEFAULT_SPECIES) {
        return make(vm);
    }
    let constructor = model.object().species_constructor(vm, default)?;
    if constructor == vm.intrinsic(default) {
        return make(vm);
    }
    let array = create(vm, constructor, arguments)?;
    if array.element().is_bigint() != model.element().is_bigint() {
        throw!(vm, TypeError, "Content type mismatch");
    }
    Ok(array)
}

fn create_of_length(vm: &mut Vm, model: TypedArray, len: usize) -> JsResult<TypedArray> {
    create_like(vm, model, &[len.into()], |vm| TypedArray::new(vm, model.element(), None, len as u64))
}

fn of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let constructor = args.this().expect_constructor(vm)?;
    let array = create(vm, constructor, &[args.len().into()])?;
    args.as_slice().iter().enumerate().try_for_each(|(index, &value)| array.set(vm, index, value))?;
    Ok(array.into())
}
