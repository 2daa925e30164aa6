//! The resources of a block with `using` declarations, or of a disposable stack.

use std::cell::Cell;

use super::{Attrs, ErrorData, Instance, Intrinsic, JsResult, List, Promise, Property, Value, Vm, WellKnown};
use crate::{class, throw, traced};

/// What becomes of the result of a resource's method.
#[derive(Clone, Copy, PartialEq)]
pub enum Disposal {
    Sync,
    Async,
    /// A synchronous method that stands in for an asynchronous one: only its completion is awaited.
    Adapted,
}

traced! {
    pub struct ResourcesData {
        /// For each resource: `this`, the method or `undefined`, its argument or the hole, and the [`Disposal`].
        stack: List,
        error: Cell<Option<Value>>,
        needs_await: Cell<bool>,
        has_awaited: Cell<bool>,
    }
}

class!(ResourcesData, "Resources");

pub type Resources = Instance<ResourcesData>;

impl Resources {
    pub fn new(vm: &mut Vm) -> Resources {
        let stack = List::with_capacity(vm, 4);
        Resources::with_prototype(
            vm,
            None,
            ResourcesData { stack, error: None.into(), needs_await: false.into(), has_awaited: false.into() },
        )
    }

    /// AddDisposableResource.
    pub fn add(self, vm: &mut Vm, resource: Value, is_async: bool) -> JsResult<()> {
        let (method, disposal) = if resource.is_nullish() {
            if !is_async {
                return Ok(());
            }
            (Value::UNDEFINED, Disposal::Async)
        } else if !resource.is_object() {
            throw!(vm, TypeError, "An object is expected with `using` declarations")
        } else if is_async && let Some(method) = resource.get_method(vm, WellKnown::AsyncDispose)? {
            (method, Disposal::Async)
        } else if let Some(method) = resource.get_method(vm, WellKnown::Dispose)? {
            (method, if is_async { Disposal::Adapted } else { Disposal::Sync })
        } else {
            throw!(
                vm,
                TypeError,
                "Symbol(Symbol.{}) is not a function",
                if is_async { "asyncDispose" } else { "dispose" }
            )
        };
        self.add_call(vm, method, resource, None, disposal);
        Ok(())
    }

    pub fn add_call(self, vm: &mut Vm, method: Value, this: Value, argument: Option<Value>, disposal: Disposal) {
        for value in [this, method, argument.unwrap_or(Value::HOLE), Value::int(disposal as i32)] {
            self.stack.push(vm, value);
        }
    }

    /// Records an error, which suppresses the one before.
    pub fn add_error(self, vm: &mut Vm, mut error: Value) {
        if let Some(suppressed) = self.error.get() {
            let both = vm.new_instance(Intrinsic::SuppressedErrorPrototype, ErrorData {});
            let message = vm.static_string("An error was suppressed during disposal");
            both.capture_stack(vm, None);
            for (name, value) in [("message", message.into()), ("error", error), ("suppressed", suppressed)] {
                both.add(vm, name, Property::data(value, Attrs::HIDDEN));
            }
            error = both.into();
        }
        self.store(vm, &self.error, Some(error));
    }

    /// Goes on with DisposeResources, and gives the next value to await. At the end it throws the recorded error.
    pub fn dispose(self, vm: &mut Vm) -> JsResult<Option<Value>> {
        loop {
            let top = self.stack.as_slice(vm).last_chunk::<4>().copied();
            let is = |disposal: Disposal| top.is_some_and(|[.., kind]| kind == Value::int(disposal as i32));
            if (top.is_none() || is(Disposal::Sync)) && self.needs_await.take() && !self.has_awaited.get() {
                return Ok(Some(Value::UNDEFINED));
            }
            let Some([this, method, argument, _]) = top else {
                return self.error.take().map_or(Ok(None), |error| Err(vm.throw(error)));
            };
            self.stack.truncate(self.stack.len() - 4);
            if method.is_undefined() {
                self.needs_await.set(true);
                continue;
            }
            let result = vm.call(method, this, argument.present().as_slice());
            let awaited = match vm.outcome(result)? {
                outcome if is(Disposal::Adapted) => Promise::completed(vm, outcome.and(Ok(Value::UNDEFINED)))?.into(),
                Ok(result) if is(Disposal::Async) => result,
                Ok(_) => continue,
                Err(error) => {
                    self.add_error(vm, error);
                    continue;
                }
            };
            self.has_awaited.set(true);
            return Ok(Some(awaited));
        }
    }
}
