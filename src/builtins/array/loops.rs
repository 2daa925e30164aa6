//! What the methods in `loops.js` need from Rust.
//!
//! A method assigns its results to a *sink*, where an assignment acts as CreateDataPropertyOrThrow. For a plain
//! array that is the array itself, without a prototype until it is closed.

use super::copy::flatten;
use super::{IS_ARRAY, custom_constructor, custom_species, reserve, set_length};
use crate::builtins::hosted::{Script, hosted};
use crate::runtime::{
    Args, Attrs, Descriptor, Exotic, Intrinsic, IteratorRecord, JsResult, Member, Object, Property, PropertyKey, Query,
    Value, Vm, WellKnown,
};
use crate::{class, throw, traced};

pub const BIND_CALLBACK: Member = Member::method("bindCallback", 2, bind_callback);

pub static LOOPS_TEXT: &str = include_str!("loops.js");

pub static LOOPS: Script = Script {
    text: LOOPS_TEXT,
    helpers: &[
        IS_ARRAY,
        Member::method("toObject", 2, to_object),
        Member::method("toLength", 1, |vm, args| args.get(0).to_length(vm).map(Value::from)),
        BIND_CALLBACK,
        Member::typed("openSpecies", 2, open_species, Query::OpenSink.typed()),
        Member::method("openConstructed", 2, open_constructed),
        Member::typed("close", 3, close, Query::CloseSink.typed()),
        Member::method("appendAll", 3, append_all),
        Member::method("iterableOf", 2, iterable_of),
        Member::method("drain", 2, drain),
        Member::Intrinsic("TypeError", Intrinsic::TypeError, Attrs::NONE),
        hosted!(LOOPS, "lengthOf"),
        hosted!(LOOPS, "gather"),
        hosted!(LOOPS, "collectAsync"),
    ],
};

traced! {
    /// The sink for an object that a script has constructed.
    struct Definer {
        target: Object,
    }
}

class!(Definer, "Object", exotic(&Defining));

struct Defining;

impl Exotic for Defining {
    fn define_own_property(&self, vm: &mut Vm, sink: Object, key: PropertyKey, new: Descriptor) -> JsResult<bool> {
        let target = sink.data::<Definer>(vm).expect("the sink has this class").target;
        target.define_or_throw(vm, key, new).map(|()| true)
    }
}

fn open(vm: &mut Vm, custom: Option<Object>, length: u64) -> JsResult<Value> {
    let sink = match custom {
        Some(target) => Object::new(vm, None, Definer { target }),
        None => reserve(vm, length)?.into_orphan(vm),
    };
    Ok(sink.into())
}

/// `(original, length)`.
fn open_species(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (original, length) = (args.get(0).expect_object(vm)?, args.get(1).to_length(vm)?);
    let custom = custom_species(vm, original, length)?;
    open(vm, custom, length)
}

/// `(constructor)` or `(constructor, length)`.
fn open_constructed(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let custom = custom_constructor(vm, args.get(0)).map(|constructor| vm.construct(constructor, args.rest(1), None));
    let (custom, length) = (custom.transpose()?, args.get(1).to_length(vm)?);
    open(vm, custom, length)
}

/// `(sink, length, assign)`: gives the result. A constructed one gets the length only if `assign` is true.
fn close(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (sink, length) = (args.get(0).expect_object(vm)?, args.get(1).to_length(vm)?);
    let result = sink.data::<Definer>(vm).map(|definer| definer.target).unwrap_or_else(|| sink.adopt_orphan(vm));
    if result == sink || args.get(2).to_boolean() {
        set_length(vm, result, length)?;
    }
    Ok(result.into())
}

/// `(value, method name)`.
fn to_object(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if let Some(name) = args.get(1).as_string().filter(|_| args.get(0).is_nullish()) {
        throw!(vm, TypeError, "Array.prototype.{} called on null or undefined", name.to_rust(vm));
    }
    args.get(0).to_object(vm).map(Value::from)
}

/// `(callback, thisArg)`: a function that calls the callback with that `this`.
fn bind_callback(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let callback = args.get(0).expect_callable(vm)?;
    Ok(args.get(1).defined().map_or(callback, |this| vm.new_bound(callback, None, this, &[])).into())
}

/// `(sink, index, array)`: gives the index after the last that it has filled.
fn append_all(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (sink, next, array) = (args.get(0).expect_object(vm)?, args.get(1).to_length(vm)?, args.get(2).to_object(vm)?);
    let length = array.length_of_array_like(vm)?;
    flatten(vm, sink, next, array, length, 0).map(Value::from)
}

/// `(items, isAsync)`: looks the iterator method up once, and gives something to loop over, or `undefined`.
fn iterable_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (items, is_async) = (args.get(0), args.get(1).to_boolean());
    if items.is_nullish() {
        return Err(items.is_not(vm, "iterable"));
    }
    // Nothing can tell that a data property is read again.
    let (start, key) = (items.lookup_start(vm), vm.key(WellKnown::Iterator));
    if !is_async && start.and_then(|start| vm.try_shared(start, key)?).is_some_and(Value::is_callable) {
        return Ok(items);
    }
    for &symbol in &[WellKnown::AsyncIterator, WellKnown::Iterator][usize::from(!is_async)..] {
        if let Some(method) = items.get_method(vm, symbol)?.and_then(Value::as_object) {
            let (iterable, method) = (Object::new(vm, None, ()), vm.new_bound(method, None, items, &[]));
            iterable.add(vm, symbol, Property::data(method, Attrs::ALL));
            return Ok(iterable.into());
        }
    }
    Ok(Value::UNDEFINED)
}

/// `(sink, iterable)`: gives the number of values.
fn drain(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (sink, values) = (args.get(0).expect_object(vm)?, IteratorRecord::open(vm, args.get(1))?);
    if sink.is_array() {
        return values.append_to(vm, sink).map(|()| sink.element_storage().len().into());
    }
    let mut count = 0u64;
    values.for_each(vm, &mut |vm, value| {
        count += 1;
        sink.create_data_property(vm, count - 1, value)
    })?;
    Ok(count.into())
}
