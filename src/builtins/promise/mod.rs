//! Promise (section 27.2).

mod combinator;

use combinator::{Combinator, combine};

use crate::runtime::{
    Args, Attrs, Builtin, Capability, Intrinsic, JsResult, Member, NativeSpec, Outcome, Promise, PromiseData, Property,
    Value, Vm,
};
use crate::throw;

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("Promise", 1, construct),
    &[
        Member::prototype(Intrinsic::PromisePrototype),
        Member::method("all", 1, |vm, args| combine(vm, args, Combinator::All)),
        Member::method("allSettled", 1, |vm, args| combine(vm, args, Combinator::AllSettled)),
        Member::method("any", 1, |vm, args| combine(vm, args, Combinator::Any)),
        Member::method("resolve", 1, |vm, args| {
            args.this().expect_object(vm).and_then(|_| promise_resolve(vm, args.this(), args.get(0)))
        }),
        Member::method("withResolvers", 0, with_resolvers),
        Member::method("race", 1, |vm, args| combine(vm, args, Combinator::Race)),
        Member::method("reject", 1, |vm, args| completed(vm, args.this(), Err(args.get(0)))),
        Member::method("try", 1, try_call),
        Member::SPECIES,
    ],
);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::Promise),
    Member::Intrinsic("then", Intrinsic::PromiseThen, Attrs::HIDDEN),
    Member::method("catch", 1, |vm, args| invoke_then(vm, args.this(), &[Value::UNDEFINED, args.get(0)])),
    Member::method("finally", 1, finally),
    Member::tag("Promise"),
]);

pub static THEN: Builtin = Builtin::function(NativeSpec::new("then", 2, then));

/// No script sees this. It gives the engine's own listeners a shape that is quick to find.
pub static CALLBACK_PROTOTYPE: Builtin = Builtin::object(&[]).inheriting(None);

fn is_intrinsic(vm: &mut Vm, constructor: Value) -> bool {
    constructor == vm.intrinsic(Intrinsic::Promise).into()
}

fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if args.new_target().is_none() {
        throw!(vm, TypeError, "Promise constructor cannot be invoked without 'new'");
    }
    if !args.get(0).is_callable() {
        throw!(vm, TypeError, "Promise resolver {} is not a function", args.get(0).describe(vm));
    }
    let promise = Promise::construct(vm, args, Intrinsic::PromisePrototype, |_| PromiseData::default())?;
    promise.start(vm, args.get(0), Value::UNDEFINED).map(|()| promise.into())
}

/// A new promise of the constructor's class that has been resolved or rejected.
fn completed(vm: &mut Vm, constructor: Value, outcome: Outcome) -> JsResult<Value> {
    if is_intrinsic(vm, constructor) {
        return Promise::completed(vm, outcome).map(Value::from);
    }
    let capability = Capability::new(vm, constructor)?;
    capability.complete(vm, outcome).map(|_| capability.promise)
}

/// PromiseResolve.
fn promise_resolve(vm: &mut Vm, constructor: Value, value: Value) -> JsResult<Value> {
    if is_intrinsic(vm, constructor) {
        Promise::resolve(vm, value).map(Value::from)
    } else if Promise::from_value(value).is_some() && value.get(vm, "constructor")? == constructor {
        Ok(value)
    } else {
        completed(vm, constructor, Ok(value))
    }
}

fn with_resolvers(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (Capability { promise, functions: [resolve, reject] }, result) =
        (Capability::new(vm, args.this())?, vm.new_object());
    for (name, value) in [("promise", promise), ("resolve", resolve), ("reject", reject)] {
        result.add(vm, name, Property::data(value, Attrs::ALL));
    }
    Ok(result.into())
}

fn try_call(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let capability = Capability::new(vm, args.this())?;
    let result = vm.call(args.get(0), Value::UNDEFINED, args.rest(1));
    let outcome = vm.outcome(result)?;
    capability.complete(vm, outcome).map(|_| capability.promise)
}

fn then(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let handlers = [args.get(0), args.get(1)];
    if let Some(promise) = Promise::plain(vm, args.this()) {
        return Ok(promise.then(vm, handlers).into());
    }
    let promise = Promise::this(vm, args)?;
    let constructor = promise.object().species_constructor(vm, Intrinsic::Promise)?;
    let capability = Capability::new(vm, constructor.into())?;
    let listener = capability.follower(vm, handlers);
    promise.listen(vm, listener);
    Ok(capability.promise)
}

fn invoke_then(vm: &mut Vm, target: Value, handlers: &[Value]) -> JsResult<Value> {
    match Promise::plain(vm, target) {
        Some(promise) => Ok(promise.then(vm, [handlers[0], handlers.get(1).copied().unwrap_or_default()]).into()),
        None => target.invoke(vm, "then", handlers),
    }
}

fn finally(vm: &mut Vm, args: Args) -> JsResult<Value> {
    static RETURN: NativeSpec = NativeSpec::new("", 0, |vm, args| Ok(args.data(vm)[0]));
    static THROW: NativeSpec = NativeSpec::new("", 0, |vm, args| Err(vm.throw(args.data(vm)[0])));
    static AFTER: [NativeSpec; 2] = [
        NativeSpec::new("", 1, |vm, args| run_finally(vm, args, &RETURN)),
        NativeSpec::new("", 1, |vm, args| run_finally(vm, args, &THROW)),
    ];
    let constructor = args.this().expect_object(vm)?.species_constructor(vm, Intrinsic::Promise)?;
    let action = args.get(0);
    let handlers = match action.is_callable() {
        true => AFTER.each_ref().map(|spec| vm.new_native(spec, [action, constructor.into()]).into()),
        false => [action; 2],
    };
    invoke_then(vm, args.this(), &handlers)
}

/// Runs the action, waits for its result, and then has `repeat` give the outcome from before.
fn run_finally(vm: &mut Vm, args: Args, repeat: &'static NativeSpec) -> JsResult<Value> {
    let [action, constructor] = args.data(vm);
    let result = vm.call(action, Value::UNDEFINED, &[])?;
    let (promise, repeat) = (promise_resolve(vm, constructor, result)?, vm.new_native(repeat, [args.get(0); 2]));
    invoke_then(vm, promise, &[repeat.into()])
}
