//! DisposableStack and AsyncDisposableStack.

use std::cell::Cell;

use super::async_iterator::{promising, reject_if_thrown};
use crate::heap::{Trace, Tracer};
use crate::runtime::{
    Args, Builtin, Continuation, Disposal, Instance, Intrinsic, JsResult, Member, NativeSpec, Payload, Promise,
    Resources, Value, Vm,
};
use crate::{class, error};

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("DisposableStack", 0, SyncStack::construct),
    &[Member::prototype(SyncStack::PROTOTYPE)],
);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::DisposableStack),
    Member::method("use", 1, SyncStack::use_resource),
    Member::method("dispose", 0, dispose),
    Member::method("adopt", 2, SyncStack::adopt),
    Member::method("defer", 1, SyncStack::defer),
    Member::method("move", 0, SyncStack::move_resources),
    Member::getter("get disposed", SyncStack::disposed),
    Member::Alias("[Symbol.dispose]", "dispose"),
    Member::tag("DisposableStack"),
]);

pub static ASYNC_CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("AsyncDisposableStack", 0, AsyncStack::construct),
    &[Member::prototype(AsyncStack::PROTOTYPE)],
);

pub static ASYNC_PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::AsyncDisposableStack),
    Member::method("use", 1, AsyncStack::use_resource),
    Member::method("disposeAsync", 0, dispose_async),
    Member::method("adopt", 2, AsyncStack::adopt),
    Member::method("defer", 1, AsyncStack::defer),
    Member::method("move", 0, AsyncStack::move_resources),
    Member::getter("get disposed", AsyncStack::disposed),
    Member::Alias("[Symbol.asyncDispose]", "disposeAsync"),
    Member::tag("AsyncDisposableStack"),
]);

struct DisposableStack<const IS_ASYNC: bool> {
    /// `None` once the stack has been disposed of.
    resources: Cell<Option<Resources>>,
}

type SyncStack = DisposableStack<false>;
type AsyncStack = DisposableStack<true>;

class!(SyncStack, "DisposableStack");
class!(AsyncStack, "AsyncDisposableStack");

impl<const IS_ASYNC: bool> Trace for DisposableStack<IS_ASYNC> {
    fn trace(&self, tracer: &mut Tracer) {
        self.resources.trace(tracer);
    }
}

impl<const IS_ASYNC: bool> DisposableStack<IS_ASYNC>
where
    DisposableStack<IS_ASYNC>: Payload,
{
    const PROTOTYPE: Intrinsic =
        if IS_ASYNC { Intrinsic::AsyncDisposableStackPrototype } else { Intrinsic::DisposableStackPrototype };
    const DISPOSAL: Disposal = if IS_ASYNC { Disposal::Async } else { Disposal::Sync };

    fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
        Instance::construct(vm, args, Self::PROTOTYPE, |vm| Self { resources: Some(Resources::new(vm)).into() })
            .map(Value::from)
    }

    fn resources(vm: &mut Vm, args: Args) -> JsResult<Resources> {
        let resources = Instance::<Self>::this(vm, args)?.resources.get();
        resources.ok_or_else(|| error!(vm, ReferenceError, "The {} has already been disposed of", Self::class().name))
    }

    fn take(vm: &mut Vm, args: Args) -> JsResult<Option<Resources>> {
        Ok(Instance::<Self>::this(vm, args)?.resources.take())
    }

    fn disposed(vm: &mut Vm, args: Args) -> JsResult<Value> {
        Ok(Instance::<Self>::this(vm, args)?.resources.get().is_none().into())
    }

    fn use_resource(vm: &mut Vm, args: Args) -> JsResult<Value> {
        Self::resources(vm, args)?.add(vm, args.get(0), IS_ASYNC).map(|()| args.get(0))
    }

    fn adopt(vm: &mut Vm, args: Args) -> JsResult<Value> {
        let (resources, method) = (Self::resources(vm, args)?, args.get(1).expect_callable(vm)?);
        resources.add_call(vm, method.into(), Value::UNDEFINED, Some(args.get(0)), Self::DISPOSAL);
        Ok(args.get(0))
    }

    fn defer(vm: &mut Vm, args: Args) -> JsResult<Value> {
        let (resources, method) = (Self::resources(vm, args)?, args.get(0).expect_callable(vm)?);
        resources.add_call(vm, method.into(), Value::UNDEFINED, None, Self::DISPOSAL);
        Ok(Value::UNDEFINED)
    }

    fn move_resources(vm: &mut Vm, args: Args) -> JsResult<Value> {
        Self::resources(vm, args)?;
        let moved = Self { resources: Self::take(vm, args)?.into() };
        Ok(vm.new_instance(Self::PROTOTYPE, moved).into())
    }
}

fn dispose(vm: &mut Vm, args: Args) -> JsResult<Value> {
    SyncStack::take(vm, args)?.map(|resources| resources.dispose(vm)).transpose().map(|_| Value::UNDEFINED)
}

fn dispose_async(vm: &mut Vm, args: Args) -> JsResult<Value> {
    promising(vm, &mut |vm, promise| match AsyncStack::take(vm, args)? {
        Some(resources) => continue_disposal(vm, resources, promise),
        None => promise.complete(vm, Ok(Value::UNDEFINED)),
    })
}

fn continue_disposal(vm: &mut Vm, resources: Resources, promise: Promise) -> JsResult<()> {
    let awaited: Continuation = |vm, [resources, promise, ..], outcome| {
        let (resources, promise) = (Resources::known(resources), Promise::known(promise));
        outcome.err().into_iter().for_each(|error| resources.add_error(vm, error));
        let result = continue_disposal(vm, resources, promise);
        reject_if_thrown(vm, promise, result)
    };
    while let Some(value) = resources.dispose(vm)? {
        let listener = vm.callback(awaited, &[resources.into(), promise.into()]);
        match vm.wait_for(value, listener) {
            Ok(()) => return Ok(()),
            Err(throw) => vm.catch(throw).map(|error| resources.add_error(vm, error))?,
        }
    }
    promise.complete(vm, Ok(Value::UNDEFINED))
}
