//! Generators, async generators and async functions, and their constructors (sections 27.3 to 27.7).

use super::function::dynamic_function;
use super::iterator::incompatible_receiver;
use crate::bytecode::ResumeMode;
use crate::runtime::{
    Args, AsyncGenerator, Attrs, Builtin, Generator, Intrinsic, JsResult, Member, NativeSpec, Promise, Typed, Value, Vm,
};

const fn link(name: &'static str, which: Intrinsic) -> Member {
    Member::Intrinsic(name, which, Attrs::CONFIGURABLE)
}

pub static FUNCTION: Builtin = Builtin::constructor(
    NativeSpec::new("GeneratorFunction", 1, |vm, args| {
        dynamic_function(vm, args, "function*", Intrinsic::GeneratorFunctionPrototype)
    }),
    &[Member::prototype(Intrinsic::GeneratorFunctionPrototype)],
)
.inheriting(Some(Intrinsic::Function));

pub static FUNCTION_PROTOTYPE: Builtin = Builtin::object(&[
    link("prototype", Intrinsic::GeneratorPrototype),
    link("constructor", Intrinsic::GeneratorFunction),
    Member::tag("GeneratorFunction"),
])
.inheriting(Some(Intrinsic::FunctionPrototype));

pub static PROTOTYPE: Builtin = Builtin::object(&[
    link("constructor", Intrinsic::GeneratorFunctionPrototype),
    Member::typed("next", 1, |vm, args| resume(vm, args, ResumeMode::Next), Typed::Step(step)),
    Member::method("return", 1, |vm, args| resume(vm, args, ResumeMode::Return)),
    Member::method("throw", 1, |vm, args| resume(vm, args, ResumeMode::Throw)),
    Member::tag("Generator"),
])
.inheriting(Some(Intrinsic::IteratorPrototype));

pub static ASYNC_GENERATOR_FUNCTION: Builtin = Builtin::constructor(
    NativeSpec::new("AsyncGeneratorFunction", 1, |vm, args| {
        dynamic_function(vm, args, "async function*", Intrinsic::AsyncGeneratorFunctionPrototype)
    }),
    &[Member::prototype(Intrinsic::AsyncGeneratorFunctionPrototype)],
)
.inheriting(Some(Intrinsic::Function));

pub static ASYNC_GENERATOR_FUNCTION_PROTOTYPE: Builtin = Builtin::object(&[
    link("prototype", Intrinsic::AsyncGeneratorPrototype),
    link("constructor", Intrinsic::AsyncGeneratorFunction),
    Member::tag("AsyncGeneratorFunction"),
])
.inheriting(Some(Intrinsic::FunctionPrototype));

pub static ASYNC_GENERATOR_PROTOTYPE: Builtin = Builtin::object(&[
    link("constructor", Intrinsic::AsyncGeneratorFunctionPrototype),
    Member::method("next", 1, |vm, args| request(vm, args, ResumeMode::Next)),
    Member::method("return", 1, |vm, args| request(vm, args, ResumeMode::Return)),
    Member::method("throw", 1, |vm, args| request(vm, args, ResumeMode::Throw)),
    Member::tag("AsyncGenerator"),
])
.inheriting(Some(Intrinsic::AsyncIteratorPrototype));

pub static ASYNC_FUNCTION: Builtin = Builtin::constructor(
    NativeSpec::new("AsyncFunction", 1, |vm, args| {
        dynamic_function(vm, args, "async function", Intrinsic::AsyncFunctionPrototype)
    }),
    &[Member::prototype(Intrinsic::AsyncFunctionPrototype)],
)
.inheriting(Some(Intrinsic::Function));

pub static ASYNC_FUNCTION_PROTOTYPE: Builtin =
    Builtin::object(&[link("constructor", Intrinsic::AsyncFunction), Member::tag("AsyncFunction")])
        .inheriting(Some(Intrinsic::FunctionPrototype));

fn resume(vm: &mut Vm, args: Args, mode: ResumeMode) -> JsResult<Value> {
    Ok(Generator::this(vm, args)?.resume(vm, args.get(0), mode)?.into_result(vm))
}

fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    let Some(generator) = Generator::from_value(this) else {
        return Err(incompatible_receiver(vm, this, "Generator", "next"));
    };
    generator.resume(vm, Value::UNDEFINED, ResumeMode::Next)?.into_step(vm)
}

fn request(vm: &mut Vm, args: Args, mode: ResumeMode) -> JsResult<Value> {
    let generator = AsyncGenerator::this(vm, args);
    let promise = match vm.outcome(generator)? {
        Ok(generator) => generator.request(vm, args.get(0), mode),
        Err(error) => Promise::completed(vm, Err(error)),
    };
    promise.map(Value::from)
}
