//! Promises.
//!
//! What waits for a promise is a *listener*: a single value, of one of three kinds.
//!
//! - A coroutine, which is resumed. So an `await` allocates nothing.
//! - Another promise, which follows this one, through its own pair of handlers if `then` made it.
//! - A [`Callback`], for everything else.

use std::cell::Cell;
use std::mem::offset_of;

use super::{
    Args, Coroutine, Instance, Intrinsic, Job, JsResult, List, Native, NativeSpec, Object, Payload, Protector, Value,
    Vm,
};
use crate::{class, error, throw, traced, untraced};

/// `then`, `Promise.resolve` and the species of a plain promise are the standard ones.
static PLAIN_PROMISES: Protector = Protector {
    id: 9,
    original: &[
        (Intrinsic::PromisePrototype, "then"),
        (Intrinsic::PromisePrototype, "constructor"),
        (Intrinsic::Promise, "[Symbol.species]"),
        (Intrinsic::Promise, "resolve"),
    ],
    absent: &[],
};

static NO_INHERITED_THEN: Protector =
    Protector { id: 10, original: &[], absent: &[(Intrinsic::ObjectPrototype, "then")] };

/// A value, or the reason for a failure.
pub type Outcome = Result<Value, Value>;

#[derive(Clone, Copy, Default, PartialEq)]
#[repr(u8)]
enum State {
    #[default]
    Pending,
    Fulfilled,
    Rejected,
}

/// Goes on with a [`Callback`]'s data, once the outcome is known.
pub type Continuation = fn(&mut Vm, [Value; 4], Outcome) -> JsResult<()>;

untraced!(State, Continuation);

traced! {
    #[derive(Default)]
    #[repr(C)]
    pub struct PromiseData {
        /// The result. Until there is one: `undefined`, a listener, or a list of them.
        value: Cell<Value>,
        /// For the fulfilment and the rejection of the promise that this one follows: functions or `undefined`.
        handlers: Cell<[Value; 2]>,
        state: Cell<State>,
        is_handled: Cell<bool>,
    }

    pub struct Callback {
        run: Continuation,
        data: [Value; 4],
    }
}

class!(PromiseData, "Promise");
class!(Callback, "Callback");

pub type Promise = Instance<PromiseData>;

impl Promise {
    /// A new promise has `undefined` in the words from the value up to the state, and zero in the two bytes.
    pub const VALUE_OFFSET: i32 = Object::PAYLOAD_OFFSET + offset_of!(PromiseData, value) as i32;
    pub const STATE_OFFSET: i32 = Object::PAYLOAD_OFFSET + offset_of!(PromiseData, state) as i32;
    pub const HANDLED_OFFSET: i32 = Object::PAYLOAD_OFFSET + offset_of!(PromiseData, is_handled) as i32;
    pub const FULFILLED: u8 = State::Fulfilled as u8;

    #[inline(always)]
    pub fn new(vm: &mut Vm) -> Promise {
        Promise::with_intrinsic(vm, Intrinsic::PromisePrototype, PromiseData::default())
    }

    /// A new promise that has been resolved or rejected.
    pub fn completed(vm: &mut Vm, outcome: Outcome) -> JsResult<Promise> {
        let promise = Promise::new(vm);
        promise.complete(vm, outcome).map(|()| promise)
    }

    /// The value, if it is a promise on which no script can observe `then` or `constructor` being used.
    #[inline]
    pub fn plain(vm: &mut Vm, value: Value) -> Option<Promise> {
        let promise = Promise::from_value(value)?;
        let shape = vm.instance_shape(Intrinsic::PromisePrototype, PromiseData::class());
        (promise.object().shape() == shape && vm.holds(&PLAIN_PROMISES)).then_some(promise)
    }

    /// `None` while the promise is pending.
    #[inline]
    pub fn outcome(self) -> Option<Outcome> {
        match self.state.get() {
            State::Pending => None,
            State::Fulfilled => Some(Ok(self.value.get())),
            State::Rejected => Some(Err(self.value.get())),
        }
    }

    pub fn is_handled(self) -> bool {
        self.is_handled.get()
    }

    /// Keeps a rejection from being reported as unhandled.
    pub fn mark_handled(self) {
        self.is_handled.set(true);
    }

    /// FulfillPromise or RejectPromise.
    #[inline]
    pub fn settle(self, vm: &mut Vm, outcome: Outcome) {
        debug_assert!(self.outcome().is_none());
        let listeners = self.value.get();
        self.store(vm, &self.value, outcome.unwrap_or_else(|reason| reason));
        self.state.set(if outcome.is_ok() { State::Fulfilled } else { State::Rejected });
        match List::from_value(listeners) {
            Some(listeners) => listeners.iter().for_each(|listener| vm.notify(listener, outcome)),
            None if !listeners.is_undefined() => vm.notify(listeners, outcome),
            None if outcome.is_err() && !self.is_handled() => vm.track_rejection(self),
            None => {}
        }
    }

    /// What the resolving functions do on their first call. It fails only if the script is being terminated.
    #[inline]
    pub fn complete(self, vm: &mut Vm, outcome: Outcome) -> JsResult<()> {
        match outcome.ok().and_then(Value::as_object) {
            Some(resolution) => return self.resolve_with_object(vm, resolution),
            None => self.settle(vm, outcome),
        }
        Ok(())
    }

    fn resolve_with_object(self, vm: &mut Vm, resolution: Object) -> JsResult<()> {
        let then = if resolution == self.object() {
            Err(error!(vm, TypeError, "Chaining cycle detected for promise #<Promise>"))
        } else if Promise::plain(vm, resolution.into()).is_some() {
            Ok(vm.intrinsic(Intrinsic::PromiseThen).into())
        } else if resolution.shape() == vm.iterator_result_shape() && vm.holds(&NO_INHERITED_THEN) {
            Ok(Value::UNDEFINED)
        } else {
            resolution.get(vm, "then")
        };
        match vm.outcome(then)? {
            Ok(then) if then.is_callable() => {
                vm.enqueue(Job { run: follow_thenable, data: [self.into(), resolution.into(), then] })
            }
            outcome => self.settle(vm, outcome.and(Ok(resolution.into()))),
        }
        Ok(())
    }

    /// CreateResolvingFunctions. Each holds the promise until either is called, and the other function.
    pub fn resolving_functions(self, vm: &mut Vm) -> [Value; 2] {
        static RESOLVE: NativeSpec = NativeSpec::new("", 1, |vm, args| complete_once(vm, args, Ok(args.get(0))));
        static REJECT: NativeSpec = NativeSpec::new("", 1, |vm, args| complete_once(vm, args, Err(args.get(0))));
        let resolve = vm.new_native(&RESOLVE, [self.into(); 2]);
        let reject = vm.new_native(&REJECT, [self.into(), resolve.into()]);
        resolve.set_native_data(vm, [self.into(), reject.into()]);
        [resolve.into(), reject.into()]
    }

    /// Calls `start` with new resolving functions, and rejects the promise if that throws before using either.
    pub fn start(self, vm: &mut Vm, start: Value, this: Value) -> JsResult<()> {
        let functions = self.resolving_functions(vm);
        let result = vm.call(start, this, &functions);
        match vm.outcome(result)? {
            Ok(_) => Ok(()),
            Err(reason) => vm.call(functions[1], Value::UNDEFINED, &[reason]).map(drop),
        }
    }

    /// PerformPromiseThen, for a listener of any kind.
    #[inline]
    pub fn listen(self, vm: &mut Vm, listener: Value) {
        self.mark_handled();
        match (self.outcome(), self.value.get()) {
            (Some(outcome), _) => vm.notify(listener, outcome),
            (None, Value::UNDEFINED) => self.store(vm, &self.value, listener),
            (None, earlier) => self.add_listener(vm, earlier, listener),
        }
    }

    fn add_listener(self, vm: &mut Vm, earlier: Value, listener: Value) {
        if let Some(listeners) = List::from_value(earlier) {
            return listeners.push(vm, listener);
        }
        let listeners = List::from_slice(vm, &[earlier, listener]);
        self.store(vm, &self.value, listeners.as_array().into());
    }

    /// PerformPromiseThen with a new promise for the result. Handlers that are not functions are ignored.
    #[inline]
    pub fn then(self, vm: &mut Vm, handlers: [Value; 2]) -> Promise {
        let follower = Promise::new(vm);
        follower.handlers.set(handlers);
        self.listen(vm, follower.into());
        follower
    }

    /// PromiseResolve with the realm's own constructor.
    #[inline]
    pub fn resolve(vm: &mut Vm, value: Value) -> JsResult<Promise> {
        if let Some(promise) = Promise::from_value(value)
            && (Promise::plain(vm, value).is_some()
                || value.get(vm, "constructor")? == vm.intrinsic(Intrinsic::Promise).into())
        {
            return Ok(promise);
        }
        Promise::completed(vm, Ok(value))
    }
}

/// NewPromiseResolveThenableJob.
fn follow_thenable(vm: &mut Vm, [promise, thenable, then]: [Value; 3]) -> JsResult<()> {
    match Promise::plain(vm, thenable) {
        Some(leader) if then == vm.intrinsic(Intrinsic::PromiseThen).into() => leader.listen(vm, promise),
        _ => Promise::known(promise).start(vm, then, thenable)?,
    }
    Ok(())
}

fn complete_once(vm: &mut Vm, args: Args, outcome: Outcome) -> JsResult<Value> {
    let [promise, other] = args.data(vm);
    if let (Some(promise), Some(other)) = (Promise::from_value(promise), other.as_object()) {
        args.callee().set_native_data(vm, Default::default());
        other.set_native_data(vm, Default::default());
        promise.complete(vm, outcome)?;
    }
    Ok(Value::UNDEFINED)
}

/// NewPromiseReactionJob.
fn react(vm: &mut Vm, [listener, value, is_fulfilled]: [Value; 3]) -> JsResult<()> {
    let outcome = if is_fulfilled == Value::TRUE { Ok(value) } else { Err(value) };
    if let Some(coroutine) = listener.downcast::<Coroutine>() {
        vm.wake(coroutine, outcome)
    } else if let Some(follower) = Promise::from_value(listener) {
        let outcome = vm.handle(follower.handlers.take(), outcome)?;
        follower.complete(vm, outcome)
    } else {
        let callback = Instance::<Callback>::known(listener);
        (callback.run)(vm, callback.data, outcome)
    }
}

/// A promise of any class, with its resolving functions.
#[derive(Clone, Copy)]
pub struct Capability {
    pub promise: Value,
    pub functions: [Value; 2],
}

impl Capability {
    /// NewPromiseCapability.
    pub fn new(vm: &mut Vm, constructor: Value) -> JsResult<Capability> {
        static EXECUTOR: NativeSpec = NativeSpec::new("", 2, |vm, args| {
            if args.data(vm) != [Value::UNDEFINED; 2] {
                throw!(vm, TypeError, "Promise executor has already been invoked with non-undefined arguments");
            }
            args.callee().set_native_data(vm, [args.get(0), args.get(1)]);
            Ok(Value::UNDEFINED)
        });
        if constructor == vm.intrinsic(Intrinsic::Promise).into() {
            let promise = Promise::new(vm);
            return Ok(Capability { promise: promise.into(), functions: promise.resolving_functions(vm) });
        }
        let executor = vm.new_native(&EXECUTOR, Default::default());
        let promise = vm.construct(constructor, &[executor.into()], None)?.into();
        match executor.data::<Native>(vm).map(|executor| executor.data) {
            Some(functions) if functions.iter().all(|function| function.is_callable()) => {
                Ok(Capability { promise, functions })
            }
            _ => throw!(vm, TypeError, "Promise resolve or reject function is not callable"),
        }
    }

    /// Calls the function that fits the outcome, and gives its result.
    pub fn complete(self, vm: &mut Vm, outcome: Outcome) -> JsResult<Value> {
        vm.call(
            self.functions[usize::from(outcome.is_err())],
            Value::UNDEFINED,
            &[outcome.unwrap_or_else(|reason| reason)],
        )
    }

    /// A listener that completes the promise through these handlers.
    pub fn follower(self, vm: &mut Vm, [on_fulfilled, on_rejected]: [Value; 2]) -> Value {
        let run: Continuation = |vm, [on_fulfilled, on_rejected, resolve, reject], outcome| {
            let outcome = vm.handle([on_fulfilled, on_rejected], outcome)?;
            Capability { promise: Value::UNDEFINED, functions: [resolve, reject] }.complete(vm, outcome).map(drop)
        };
        vm.callback(run, &[on_fulfilled, on_rejected, self.functions[0], self.functions[1]])
    }
}

impl Vm {
    /// Catches an exception. It fails only if the script is being terminated.
    #[inline]
    pub fn outcome<T>(&mut self, result: JsResult<T>) -> JsResult<Result<T, Value>> {
        result.map(Ok).or_else(|throw| self.catch(throw).map(Err))
    }

    /// A listener that runs Rust code, with up to four values.
    #[inline]
    pub fn callback(&mut self, run: Continuation, values: &[Value]) -> Value {
        let mut data = [Value::UNDEFINED; 4];
        data[..values.len()].copy_from_slice(values);
        self.new_instance(Intrinsic::CallbackPrototype, Callback { run, data }).into()
    }

    /// The first half of Await: the listener hears in a later job how the value settles.
    #[inline]
    pub fn wait_for(&mut self, value: Value, listener: Value) -> JsResult<()> {
        if value.is_object() {
            Promise::resolve(self, value)?.listen(self, listener);
        } else {
            self.notify(listener, Ok(value));
        }
        Ok(())
    }

    #[inline]
    fn notify(&mut self, listener: Value, outcome: Outcome) {
        self.enqueue(Job {
            run: react,
            data: [listener, outcome.unwrap_or_else(|reason| reason), outcome.is_ok().into()],
        });
    }

    /// Passes an outcome through the handler for it, if that is a function.
    #[inline]
    fn handle(&mut self, handlers: [Value; 2], outcome: Outcome) -> JsResult<Outcome> {
        let handler = handlers[usize::from(outcome.is_err())];
        if !handler.is_callable() {
            return Ok(outcome);
        }
        let result = self.call(handler, Value::UNDEFINED, &[outcome.unwrap_or_else(|reason| reason)]);
        self.outcome(result)
    }
}
