//! Iterator (section 27.1.3): the constructor, its prototype, and the wrapper that `Iterator.from` makes.

mod adapt;
mod consume;
mod helper;
mod zip;

pub use helper::PROTOTYPE as HELPER_PROTOTYPE;

use super::hosted::looping;
use crate::runtime::{
    Args, Builtin, Inline, Instance, Intrinsic, IteratorRecord, JsResult, Member, NativeSpec, Throw, Typed, Value, Vm,
    WellKnown,
};
use crate::{class, error, throw, traced};

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("Iterator", 0, construct),
    &[
        Member::prototype(Intrinsic::IteratorPrototype),
        Member::method("from", 1, from),
        Member::method("concat", 0, adapt::concat),
        Member::method("zip", 1, zip::zip),
        Member::method("zipKeyed", 1, zip::zip_keyed),
    ],
);

pub(super) const ITERATE_SELF: Member =
    Member::typed("[Symbol.iterator]", 0, |_, args| Ok(args.this()), Typed::Inline(Inline::This));

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::Accessor(&[
        NativeSpec::new("get constructor", 0, |vm, _| Ok(vm.intrinsic(Intrinsic::Iterator).into())),
        NativeSpec::new("set constructor", 1, |vm, args| set_on_heir(vm, args, "constructor")),
    ]),
    looping!(consume::LOOPS, "reduce"),
    Member::method("toArray", 0, consume::to_array),
    looping!(consume::LOOPS, "forEach"),
    looping!(consume::LOOPS, "some"),
    looping!(consume::LOOPS, "every"),
    looping!(consume::LOOPS, "find"),
    Member::method("includes", 1, consume::includes),
    Member::method("map", 1, adapt::map),
    Member::method("filter", 1, adapt::filter),
    Member::method("take", 1, adapt::take),
    Member::method("drop", 1, adapt::skip),
    Member::method("flatMap", 1, adapt::flat_map),
    Member::method("chunks", 1, adapt::chunks),
    Member::method("windows", 1, adapt::windows),
    ITERATE_SELF,
    Member::method("[Symbol.dispose]", 0, |vm, args| call_return(vm, args.this()).map(|_| Value::UNDEFINED)),
    Member::Accessor(&[
        NativeSpec::new("get [Symbol.toStringTag]", 0, |vm, _| Ok(vm.static_string("Iterator").into())),
        NativeSpec::new("set [Symbol.toStringTag]", 1, |vm, args| set_on_heir(vm, args, "[Symbol.toStringTag]")),
    ]),
]);

pub static WRAPPER_PROTOTYPE: Builtin = Builtin::object(&[
    Member::typed(
        "next",
        0,
        |vm, args| {
            Instance::<Wrapper>::this(vm, args).and_then(|this| vm.call(this.record.next, this.record.iterator, &[]))
        },
        Typed::Step(|vm, this| match Instance::<Wrapper>::from_value(this) {
            Some(wrapper) => { wrapper.record }.step(vm),
            None => Err(incompatible_receiver(vm, this, "Iterator", "next")),
        }),
    ),
    Member::method("return", 0, |vm, args| {
        let record = Instance::<Wrapper>::this(vm, args)?.record;
        Ok(call_return(vm, record.iterator)?.unwrap_or_else(|| vm.step_result(None)))
    }),
])
.inheriting(Some(Intrinsic::IteratorPrototype));

traced! {
    struct Wrapper {
        record: IteratorRecord,
    }
}

class!(Wrapper, "Iterator");

/// As [`Args::incompatible_receiver`], for a method that has no frame.
#[cold]
pub(super) fn incompatible_receiver(vm: &mut Vm, this: Value, class: &str, method: &str) -> Throw {
    error!(vm, TypeError, "Method {class}.prototype.{method} called on incompatible receiver {}", this.describe(vm))
}

fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let new_target = args.require_new(vm)?;
    if new_target == args.callee() {
        throw!(vm, TypeError, "Abstract class Iterator not directly constructable");
    }
    vm.new_from_constructor(new_target, Intrinsic::IteratorPrototype, |_| ()).map(Value::from)
}

/// SetterThatIgnoresPrototypeProperties.
fn set_on_heir(vm: &mut Vm, args: Args, name: &'static str) -> JsResult<Value> {
    let this = args.this().expect_object(vm)?;
    if this == vm.intrinsic(Intrinsic::IteratorPrototype) {
        throw!(vm, TypeError, "Cannot assign to read only property '{name}' of Iterator.prototype");
    }
    if this.has_own_property(vm, name)? {
        this.set(vm, name, args.get(0))?;
    } else {
        this.create_data_property(vm, name, args.get(0))?;
    }
    Ok(Value::UNDEFINED)
}

fn call_return(vm: &mut Vm, iterator: Value) -> JsResult<Option<Value>> {
    iterator.get_method(vm, "return")?.map(|method| vm.call(method, iterator, &[])).transpose()
}

/// GetIteratorFlattenable, without its check for primitives.
fn open_iterator_or_iterable(vm: &mut Vm, source: Value) -> JsResult<IteratorRecord> {
    match source.get_method(vm, WellKnown::Iterator)? {
        Some(method) => IteratorRecord::from_method(vm, source, method),
        None => source.expect_object(vm).and_then(|iterator| IteratorRecord::direct(vm, iterator)),
    }
}

/// GetIteratorFlattenable, for a record that no script will see.
fn open_flattenable(vm: &mut Vm, source: Value) -> JsResult<IteratorRecord> {
    match source.expect_object(vm)?.iterates_plainly(vm) {
        true => IteratorRecord::open(vm, source),
        false => open_iterator_or_iterable(vm, source),
    }
}

fn from(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if !args.get(0).is_string() {
        args.get(0).expect_object(vm)?;
    }
    let (record, constructor) = (open_iterator_or_iterable(vm, args.get(0))?, vm.intrinsic(Intrinsic::Iterator));
    if record.iterator.inherits_prototype_of(vm, constructor)? {
        return Ok(record.iterator);
    }
    Ok(vm.new_instance(Intrinsic::WrapForValidIteratorPrototype, Wrapper { record }).into())
}

/// The start of each method: the receiver is closed if `validate` throws, and otherwise asked for its `next`.
#[inline]
fn open_receiver<T>(
    vm: &mut Vm,
    args: Args,
    validate: impl FnOnce(&mut Vm) -> JsResult<T>,
) -> JsResult<(IteratorRecord, T)> {
    let this = args.this().expect_object(vm)?;
    let argument = validate(vm).map_err(|throw| IteratorRecord::closable(this.into()).close_after(vm, throw))?;
    Ok((IteratorRecord::direct(vm, this)?, argument))
}

/// A count that is given as a number, with no conversion. It may be infinite.
fn expect_integral(vm: &mut Vm, value: Value) -> JsResult<f64> {
    value.as_number().filter(|number| number.trunc() == *number).ok_or_else(|| value.is_not(vm, "an integer"))
}

/// A number of values to take or skip: a safe integer, or infinity.
fn check_count(vm: &mut Vm, count: f64) -> JsResult<f64> {
    if count.trunc() >= 0.0 && (count <= crate::number::MAX_SAFE_INTEGER || count.is_infinite()) {
        return Ok(count.trunc());
    }
    throw!(vm, RangeError, "{} must be positive and a safe integer", Value::number(count).describe(vm))
}

/// An option that must be one of some strings, and defaults to the first. Gives its position.
fn choose(vm: &mut Vm, option: Value, choices: &[&str]) -> JsResult<usize> {
    let text = option.as_string().map(|string| string.units(vm));
    let position = choices.iter().position(|&choice| option.is_undefined() || text.is_some_and(|text| text == choice));
    position.ok_or_else(|| option.is_not(vm, &format!("one of \"{}\"", choices.join("\", \""))))
}
