//! `Promise.all`, `allSettled`, `any` and `race`.

use std::cell::Cell;

use super::{invoke_then, is_intrinsic};
use crate::runtime::{
    Args, Attrs, Capability, Continuation, ErrorData, Instance, Intrinsic, IteratorRecord, JsResult, List, NativeSpec,
    Outcome, Promise, Property, Value, Vm,
};
use crate::{class, traced, untraced};

#[derive(Clone, Copy, PartialEq)]
pub enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

untraced!(Combinator);

impl Combinator {
    /// Whether such an outcome is collected. Any other completes the combined promise at once.
    fn collects(self, is_fulfilled: bool) -> bool {
        self == Combinator::AllSettled || self == if is_fulfilled { Combinator::All } else { Combinator::Any }
    }
}

traced! {
    struct CombinationData {
        combinator: Combinator,
        functions: [Value; 2],
        /// The hole stands for each element that has not reported.
        results: List,
        /// How many holes there are, plus one while the input is being read.
        remaining: Cell<usize>,
    }
}

class!(CombinationData, "Combination");

type Combination = Instance<CombinationData>;

pub fn combine(vm: &mut Vm, args: Args, combinator: Combinator) -> JsResult<Value> {
    let (capability, results) = (Capability::new(vm, args.this())?, List::new(vm));
    let data = CombinationData { combinator, functions: capability.functions, results, remaining: 1.into() };
    let result = Combination::with_prototype(vm, None, data).start(vm, args.this(), args.get(0));
    if let Err(error) = vm.outcome(result)? {
        capability.complete(vm, Err(error))?;
    }
    Ok(capability.promise)
}

impl Combination {
    fn start(self, vm: &mut Vm, constructor: Value, iterable: Value) -> JsResult<()> {
        let resolve = constructor.get(vm, "resolve")?.expect_callable(vm)?;
        let is_standard = is_intrinsic(vm, constructor);
        IteratorRecord::open(vm, iterable)?.for_each(vm, &mut |vm, element| {
            let index = self.results.len().into();
            self.results.push(vm, Value::HOLE);
            let promise = vm.call(resolve, constructor, &[element])?;
            self.remaining.update(|count| count + 1);
            self.subscribe(vm, promise, index, is_standard)
        })?;
        match self.count_down(vm) {
            Some(Err(error)) => Err(vm.throw(error)),
            Some(outcome) => self.complete(vm, outcome).map(drop),
            None => Ok(()),
        }
    }

    fn subscribe(self, vm: &mut Vm, promise: Value, index: Value, is_standard: bool) -> JsResult<()> {
        static ELEMENT: [NativeSpec; 2] = [
            NativeSpec::new("", 1, |vm, args| report(vm, args.data(vm), Ok(args.get(0)))),
            NativeSpec::new("", 1, |vm, args| report(vm, args.data(vm), Err(args.get(0)))),
        ];
        // The standard resolving functions never throw, so the promise that `then` would make has no effect.
        if is_standard && let Some(promise) = Promise::plain(vm, promise) {
            let run: Continuation = |vm, [this, index, ..], outcome| report(vm, [this, index], outcome).map(drop);
            let listener = vm.callback(run, &[self.into(), index]);
            promise.listen(vm, listener);
            return Ok(());
        }
        let handlers = [0, 1].map(|which| match self.combinator.collects(which == 0) {
            true => vm.new_native(&ELEMENT[which], [self.into(), index]).into(),
            false => self.functions[which],
        });
        invoke_then(vm, promise, &handlers).map(drop)
    }

    fn complete(self, vm: &mut Vm, outcome: Outcome) -> JsResult<Value> {
        Capability { promise: Value::UNDEFINED, functions: self.functions }.complete(vm, outcome)
    }

    /// Gives the combined outcome if nothing remains.
    fn count_down(self, vm: &mut Vm) -> Option<Outcome> {
        if self.remaining.replace(self.remaining.get() - 1) != 1 || self.combinator == Combinator::Race {
            return None;
        }
        let results = vm.new_array_with_capacity(self.results.len());
        self.results.iter().for_each(|result| results.push_dense(vm, result));
        if self.combinator != Combinator::Any {
            return Some(Ok(results.into()));
        }
        let error = vm.new_instance(Intrinsic::AggregateErrorPrototype, ErrorData {});
        let message = vm.static_string("All promises were rejected");
        error.capture_stack(vm, None);
        error.add(vm, "message", Property::data(message, Attrs::HIDDEN));
        error.add(vm, "errors", Property::data(results, Attrs::HIDDEN));
        Some(Err(error.into()))
    }
}

/// Takes in the outcome of the element with this index.
fn report(vm: &mut Vm, [combination, index]: [Value; 2], outcome: Outcome) -> JsResult<Value> {
    let (this, index) = (Combination::known(combination), index.as_int().unwrap_or_default() as usize);
    if !this.combinator.collects(outcome.is_ok()) {
        return this.complete(vm, outcome);
    }
    if this.results.get(index) != Some(Value::HOLE) {
        return Ok(Value::UNDEFINED);
    }
    let mut result = outcome.unwrap_or_else(|reason| reason);
    if this.combinator == Combinator::AllSettled {
        let (status, name) = if outcome.is_ok() { ("fulfilled", "value") } else { ("rejected", "reason") };
        let (record, status) = (vm.new_object(), vm.static_string(status));
        record.add(vm, "status", Property::data(status, Attrs::ALL));
        record.add(vm, name, Property::data(result, Attrs::ALL));
        result = record.into();
    }
    this.results.set(vm, index, result);
    this.count_down(vm).map_or(Ok(Value::UNDEFINED), |outcome| this.complete(vm, outcome))
}
