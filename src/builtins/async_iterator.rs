//! The prototype of async iterators, and the async view of a synchronous iterator (sections 27.1.4 to 27.1.6).

use crate::runtime::{
    Args, AsyncFromSync, Builtin, Continuation, Instance, Intrinsic, IteratorRecord, JsResult, Member, Promise, Value,
    Vm,
};
use crate::throw;

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::method("[Symbol.asyncIterator]", 0, |_, args| Ok(args.this())),
    Member::method("[Symbol.asyncDispose]", 0, |vm, args| {
        promising(vm, &mut |vm, promise| dispose(vm, args.this(), promise))
    }),
]);

pub static FROM_SYNC_PROTOTYPE: Builtin = Builtin::object(&[
    Member::method("next", 1, |vm, args| forward(vm, args, next)),
    Member::method("return", 1, |vm, args| forward(vm, args, close)),
    Member::method("throw", 1, |vm, args| forward(vm, args, throw)),
])
.inheriting(Some(Intrinsic::AsyncIteratorPrototype));

/// Gives a new promise, which `start` sees to, and which is rejected if that throws.
pub(super) fn promising(vm: &mut Vm, start: &mut dyn FnMut(&mut Vm, Promise) -> JsResult<()>) -> JsResult<Value> {
    let promise = Promise::new(vm);
    let result = start(vm, promise);
    reject_if_thrown(vm, promise, result).map(|()| promise.into())
}

/// IfAbruptRejectPromise.
pub(super) fn reject_if_thrown(vm: &mut Vm, promise: Promise, result: JsResult<()>) -> JsResult<()> {
    if let Err(error) = vm.outcome(result)? {
        promise.settle(vm, Err(error));
    }
    Ok(())
}

fn dispose(vm: &mut Vm, iterator: Value, promise: Promise) -> JsResult<()> {
    let Some(method) = iterator.get_method(vm, "return")? else { return promise.complete(vm, Ok(Value::UNDEFINED)) };
    let closed: Continuation =
        |vm, [promise, ..], outcome| Promise::known(promise).complete(vm, outcome.and(Ok(Value::UNDEFINED)));
    let (result, listener) = (vm.call(method, iterator, &[])?, vm.callback(closed, &[promise.into()]));
    vm.wait_for(result, listener)
}

type Method = fn(&mut Vm, IteratorRecord, &[Value], Promise) -> JsResult<()>;

fn forward(vm: &mut Vm, args: Args, method: Method) -> JsResult<Value> {
    let record = Instance::<AsyncFromSync>::this(vm, args)?.record;
    promising(vm, &mut |vm, promise| method(vm, record, &args.as_slice()[..args.len().min(1)], promise))
}

fn next(vm: &mut Vm, record: IteratorRecord, argument: &[Value], promise: Promise) -> JsResult<()> {
    let result = vm.call(record.next, record.iterator, argument)?;
    unwrap(vm, result, record.iterator, promise)
}

fn close(vm: &mut Vm, record: IteratorRecord, argument: &[Value], promise: Promise) -> JsResult<()> {
    let Some(method) = record.iterator.get_method(vm, "return")? else {
        let result = vm.new_iterator_result(argument.first().copied().unwrap_or_default(), true);
        return promise.complete(vm, Ok(result.into()));
    };
    let result = vm.call(method, record.iterator, argument)?;
    unwrap(vm, result, Value::UNDEFINED, promise)
}

fn throw(vm: &mut Vm, record: IteratorRecord, argument: &[Value], promise: Promise) -> JsResult<()> {
    let Some(method) = record.iterator.get_method(vm, "throw")? else {
        record.close(vm)?;
        throw!(vm, TypeError, "The iterator does not provide a 'throw' method");
    };
    let result = vm.call(method, record.iterator, argument)?;
    unwrap(vm, result, record.iterator, promise)
}

/// AsyncFromSyncIteratorContinuation. Unless it is `undefined` or done, `iterator` is closed on a rejection.
fn unwrap(vm: &mut Vm, result: Value, iterator: Value, promise: Promise) -> JsResult<()> {
    let settled: Continuation = |vm, [promise, done, iterator, _], outcome| {
        let result = match outcome {
            Ok(value) => Ok(vm.new_iterator_result(value, done.to_boolean()).into()),
            Err(error) => {
                let throw = vm.throw(error);
                Err(IteratorRecord::closable(iterator).close_after(vm, throw))
            }
        };
        let outcome = vm.outcome(result)?;
        Promise::known(promise).complete(vm, outcome)
    };
    let result = vm.expect_iterator_result(result)?;
    let (done, value) = (result.get(vm, "done")?.to_boolean(), result.get(vm, "value")?);
    let iterator = if done { Value::UNDEFINED } else { iterator };
    let listener = vm.callback(settled, &[promise.into(), done.into(), iterator]);
    vm.wait_for(value, listener).map_err(|throw| IteratorRecord::closable(iterator).close_after(vm, throw))
}
