//! Error and its subclasses.

use super::call_site::prepare_stack;
use crate::runtime::{
    Args, Attrs, Builtin, DEFAULT_STACK_TRACE_LIMIT, Descriptor, ErrorData, Intrinsic, IteratorRecord, JsResult,
    Member, NativeSpec, Object, Property, Value, Vm,
};
use crate::throw;

pub static ERROR: Builtin = Builtin::constructor(
    NativeSpec::new("Error", 1, |vm, args| construct(vm, args, Intrinsic::ErrorPrototype)),
    &[
        Member::prototype(Intrinsic::ErrorPrototype),
        Member::method("captureStackTrace", 2, capture_stack_trace),
        Member::method("isError", 1, is_error),
        Member::Lazy("stackTraceLimit", |_, _| DEFAULT_STACK_TRACE_LIMIT.into(), Attrs::ALL),
    ],
);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::Error),
    Member::Text("name", "Error", Attrs::HIDDEN),
    Member::Text("message", "", Attrs::HIDDEN),
    Member::method("toString", 0, to_string),
]);

/// Each row gives a constructor and its prototype.
macro_rules! subclasses {
    ($($table:ident $name:literal $length:literal $constructor:ident $prototype:ident $construct:ident;)*) => {$(
        pub static $table: [Builtin; 2] = [
            Builtin::constructor(
                NativeSpec::new($name, $length, |vm, args| $construct(vm, args, Intrinsic::$prototype)),
                &[Member::prototype(Intrinsic::$prototype)],
            )
            .inheriting(Some(Intrinsic::Error)),
            Builtin::object(&[
                Member::constructor(Intrinsic::$constructor),
                Member::Text("name", $name, Attrs::HIDDEN),
                Member::Text("message", "", Attrs::HIDDEN),
            ])
            .inheriting(Some(Intrinsic::ErrorPrototype)),
        ];
    )*};
}

subclasses! {
    EVAL "EvalError" 1 EvalError EvalErrorPrototype construct;
    RANGE "RangeError" 1 RangeError RangeErrorPrototype construct;
    REFERENCE "ReferenceError" 1 ReferenceError ReferenceErrorPrototype construct;
    SYNTAX "SyntaxError" 1 SyntaxError SyntaxErrorPrototype construct;
    TYPE "TypeError" 1 TypeError TypeErrorPrototype construct;
    URI "URIError" 1 UriError UriErrorPrototype construct;
    AGGREGATE "AggregateError" 2 AggregateError AggregateErrorPrototype construct_aggregate;
    SUPPRESSED "SuppressedError" 3 SuppressedError SuppressedErrorPrototype construct_suppressed;
}

fn create(vm: &mut Vm, args: Args, prototype: Intrinsic, message: Value, options: Value) -> JsResult<Object> {
    let new_target = args.new_target().filter(|&new_target| new_target != args.callee());
    let error = match new_target {
        Some(new_target) => vm.new_from_constructor(new_target, prototype, |_| ErrorData {})?,
        None => vm.new_instance(prototype, ErrorData {}),
    };
    let message = message.defined().map(|message| message.to_string(vm)).transpose()?;
    error.capture_stack(vm, new_target);
    message.inspect(|&message| error.add(vm, "message", Property::data(message, Attrs::HIDDEN)));
    if let Some(options) = options.as_object()
        && let Some(cause) = options.get_if_present(vm, "cause")?
    {
        error.add(vm, "cause", Property::data(cause, Attrs::HIDDEN));
    }
    prepare_stack(vm, error, new_target)?;
    Ok(error)
}

fn construct(vm: &mut Vm, args: Args, prototype: Intrinsic) -> JsResult<Value> {
    create(vm, args, prototype, args.get(0), args.get(1)).map(Value::from)
}

fn construct_aggregate(vm: &mut Vm, args: Args, prototype: Intrinsic) -> JsResult<Value> {
    let error = create(vm, args, prototype, args.get(1), args.get(2))?;
    let errors = IteratorRecord::open(vm, args.get(0))?.collect(vm)?;
    error.add(vm, "errors", Property::data(errors.as_array(), Attrs::HIDDEN));
    Ok(error.into())
}

fn construct_suppressed(vm: &mut Vm, args: Args, prototype: Intrinsic) -> JsResult<Value> {
    let error = create(vm, args, prototype, args.get(2), Value::UNDEFINED)?;
    error.add(vm, "error", Property::data(args.get(0), Attrs::HIDDEN));
    error.add(vm, "suppressed", Property::data(args.get(1), Attrs::HIDDEN));
    Ok(error.into())
}

fn is_error(_: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(args.get(0).as_object().is_some_and(Object::is::<ErrorData>).into())
}

fn capture_stack_trace(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some(object) = args.get(0).as_object() else {
        throw!(vm, TypeError, "Invalid argument {}", args.get(0).describe(vm));
    };
    // This is refused if the object is frozen, or its `stack` is fixed.
    let key = vm.key("stack");
    object.define_or_throw(vm, key, Descriptor::data(Value::UNDEFINED, Attrs::HIDDEN))?;
    if object.shape().find(key).is_some() {
        object.capture_stack(vm, args.get(1).as_object());
        prepare_stack(vm, object, args.get(1).as_object())?;
    }
    Ok(Value::UNDEFINED)
}

fn to_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let error = args.this().as_object().ok_or_else(|| args.incompatible_receiver(vm, "Error"))?;
    let mut part = |name: &'static str, default| match error.get(vm, name)?.defined() {
        Some(value) => value.to_string(vm),
        None => Ok(vm.static_string(default)),
    };
    let (mut text, message) = (part("name", "Error")?, part("message", "")?);
    if !text.is_empty() && !message.is_empty() {
        let separator = vm.static_string(": ");
        text = text.concat(vm, separator)?;
    }
    text.concat(vm, message).map(Value::from)
}
