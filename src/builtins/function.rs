//! Function, its prototype, and the indirect `eval`.

use std::rc::Rc;

use super::proxy::Proxy;
use crate::bytecode::{FunctionInfo, compile_dynamic_function, compile_eval};
use crate::runtime::{
    Args, Attrs, Base, Bound, Builtin, Code, Inline, Intrinsic, JsResult, Member, Native, NativeSpec, Object, Query,
    Realm, Typed, Value, Vm,
};
use crate::syntax::{Source, Span, SyntaxError};
use crate::throw;
use crate::unicode::Text;

pub static FUNCTION: Builtin = Builtin::constructor(
    NativeSpec::new("Function", 1, |vm, args| dynamic_function(vm, args, "function", Intrinsic::FunctionPrototype)),
    &[Member::prototype(Intrinsic::FunctionPrototype)],
);

pub static PROTOTYPE: Builtin = Builtin {
    base: Base::Custom(make_prototype),
    parent: Some(Intrinsic::ObjectPrototype),
    members: &[
        Member::constructor(Intrinsic::Function),
        Member::typed("apply", 2, apply, Typed::Inline(Inline::FunctionApply)),
        Member::typed("bind", 1, bind, Query::Bind.typed()),
        Member::typed("call", 1, call, Typed::Inline(Inline::FunctionCall)),
        Member::method("toString", 0, to_string),
        Member::Method(
            NativeSpec::new("[Symbol.hasInstance]", 1, has_instance).typed(Typed::Inline(Inline::FunctionHasInstance)),
            Attrs::NONE,
        ),
        Member::Restricted("arguments"),
        Member::Restricted("caller"),
    ],
};

pub static THROW_TYPE_ERROR: Builtin =
    Builtin { base: Base::Custom(make_thrower), parent: Some(Intrinsic::FunctionPrototype), members: &[] };

pub static EVAL: Builtin = Builtin::function(NativeSpec::new("eval", 1, eval));

fn make_prototype(vm: &mut Vm, parent: Option<Object>) -> Object {
    static EMPTY: NativeSpec = NativeSpec::new("", 0, |_, _| Ok(Value::UNDEFINED));
    vm.new_native_inheriting(&EMPTY, parent)
}

fn make_thrower(vm: &mut Vm, parent: Option<Object>) -> Object {
    static THROWER: NativeSpec = NativeSpec::new("", 0, |vm, args| {
        // Old code reads `caller` and `arguments` from sloppy functions, and expects no error.
        let code = args.this().as_object().and_then(Object::as_closure).map(|closure| closure.code);
        if code.is_some_and(|code| code.is_constructor && !code.info.strict) {
            return Ok(Value::UNDEFINED);
        }
        throw!(
            vm,
            TypeError,
            "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or the \
             arguments objects for calls to them"
        )
    });
    let thrower = vm.new_native_inheriting(&THROWER, parent);
    thrower.ordinary_set_integrity_level(vm, crate::runtime::IntegrityLevel::Frozen);
    thrower
}

/// Runs the code of `eval` or of a dynamic function in the global scope.
fn run(vm: &mut Vm, compiled: Result<Rc<FunctionInfo>, Box<SyntaxError>>) -> JsResult<Value> {
    let info = compiled.map_err(|error| vm.refuse_source(&error))?;
    if let Some(caller) = vm.stack_frames().next() {
        _ = info.source.maker.set(caller.code.info.source.referrer().clone());
    }
    let code = Code::new(vm, info, vm.realm);
    let (function, global) = (vm.new_closure(code, Value::UNDEFINED), vm.global());
    vm.call(function, global, &[])
}

fn eval(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some(text) = args.get(0).as_string() else { return Ok(args.get(0)) };
    let source = Source::from_units("<eval>", text.units(vm));
    run(vm, compile_eval(source, vm.source_limits()))
}

/// CreateDynamicFunction. `prefix` is `function`, `async function*` and so on.
pub fn dynamic_function(vm: &mut Vm, args: Args, prefix: &str, fallback: Intrinsic) -> JsResult<Value> {
    let (mut parameters, mut body) = (Text::new(), Text::new());
    for (index, argument) in args.as_slice().iter().enumerate() {
        let part = argument.to_string(vm)?.units(vm);
        vm.check_string_length(parameters.len() + part.len())?;
        if index + 1 == args.len() {
            body.push_units(part);
        } else {
            parameters.push_str(if index == 0 { "" } else { "," });
            parameters.push_units(part);
            vm.check_text(&parameters)?;
        }
    }
    let compiled =
        compile_dynamic_function("<anonymous>", prefix, parameters.units(), body.units(), vm.source_limits());
    let function = run(vm, compiled)?.expect_object(vm)?;
    if let Some(new_target) = args.new_target() {
        let prototype = vm.prototype_from_constructor(new_target, fallback)?;
        function.ordinary_set_prototype_of(vm, Some(prototype));
    }
    Ok(function.into())
}

/// GetFunctionRealm.
pub fn function_realm(vm: &mut Vm, mut function: Object) -> JsResult<Realm> {
    loop {
        function = match (function.data::<Bound>(vm), Proxy::of(vm, function)) {
            (Some(bound), _) => bound.target,
            (_, Some(proxy)) => proxy.parts(vm, "getPrototypeOf")?.0,
            _ => break,
        };
    }
    let native = || function.data::<Native>(vm).map(|native| native.realm);
    Ok(function.as_closure().map(|closure| closure.code.realm).or_else(native).unwrap_or(vm.realm))
}

/// Calls, or constructs if there is a `new_target`, with the elements of an array-like object as the arguments.
pub fn call_spreading(
    vm: &mut Vm,
    callee: Value,
    this: Value,
    new_target: Option<Object>,
    arguments: Value,
) -> JsResult<Value> {
    if let Some(array) = arguments.as_object().filter(|array| array.is_packed_array(vm)) {
        return vm.call_with_elements(callee, this, new_target, array);
    }
    let list = arguments.to_argument_list(vm)?;
    vm.call_with_list(callee, this, new_target, list, &[])
}

fn apply(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let function = args.this().expect_callable(vm)?;
    if args.get(1).is_nullish() {
        return vm.call(function, args.get(0), &[]);
    }
    call_spreading(vm, function.into(), args.get(0), None, args.get(1))
}

fn call(vm: &mut Vm, args: Args) -> JsResult<Value> {
    vm.call(args.this(), args.get(0), args.rest(1))
}

fn bind(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some(target) = args.this().as_object().filter(|target| target.is_callable()) else {
        throw!(vm, TypeError, "Bind must be called on a function");
    };
    vm.bind(target, args.get(0), args.rest(1)).map(Value::from)
}

fn to_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some(function) = args.this().as_object().filter(|function| function.is_callable()) else {
        throw!(vm, TypeError, "Function.prototype.toString requires that 'this' be a Function");
    };
    let name = match function.as_closure().map(|closure| &closure.code.get().info) {
        Some(info) if info.source.is_builtin => info.name.to_string(),
        Some(info) => {
            let text = info.source.slice(Span { start: info.range.start, end: info.range.end });
            return Ok(vm.string(&text).into());
        }
        // The text must parse as a function, which it would not with a name such as `get $&`.
        None => function.native_spec().map(|spec| spec.name).filter(|name| !name.contains('$')).unwrap_or("").into(),
    };
    Ok(vm.string(&format!("function {name}() {{ [native code] }}")).into())
}

fn has_instance(vm: &mut Vm, args: Args) -> JsResult<Value> {
    match args.this().as_object().filter(|function| function.is_callable()) {
        Some(function) => args.get(0).inherits_prototype_of(vm, function).map(Value::bool),
        None => Ok(Value::FALSE),
    }
}
