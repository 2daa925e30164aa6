//! Evaluating a graph of modules, with cycles and top-level `await`.

use std::cell::{Cell, RefCell};

use super::{Body, Module, ModuleStatus, Modules};
use crate::runtime::{Continuation, JsResult, List, Promise, Value, Vm};
use crate::sort::Order;
use crate::traced;

traced! {
    #[derive(Default)]
    pub(super) struct Evaluation {
        error: Cell<Option<Value>>,
        /// The module's place on the search's stack, and the lowest place that it reaches.
        place: Cell<usize>,
        ancestor: Cell<usize>,
        cycle_root: Cell<Option<Module>>,
        /// While the module evaluates asynchronously: when it started to.
        async_order: Cell<Option<u64>>,
        pending_dependencies: Cell<u32>,
        async_parents: RefCell<Vec<Module>>,
        promise: Cell<Option<Promise>>,
    }
}

impl Module {
    /// Evaluate. The module must be linked, and not be in the middle of its own synchronous evaluation.
    pub fn evaluate(self, vm: &mut Vm) -> JsResult<Promise> {
        if self.status() == ModuleStatus::Evaluating {
            crate::throw!(vm, Error, "Cannot evaluate the module {} from within itself", self.name);
        }
        let module = self.cycle_root();
        if let Some(promise) = module.evaluation.promise.get() {
            return Ok(promise);
        }
        let (promise, stack) = (Promise::new(vm), List::new(vm));
        module.store(vm, &module.evaluation.promise, Some(promise));
        let result = module.visit(vm, stack);
        match vm.outcome(result)? {
            Ok(()) if module.status() == ModuleStatus::Evaluated => promise.settle(vm, Ok(Value::UNDEFINED)),
            Ok(()) => {}
            Err(error) => {
                stack.iter().for_each(|module| Module::known(module).finish(vm, Some(error)));
                if promise.outcome().is_none() {
                    promise.settle(vm, Err(error));
                }
            }
        }
        Ok(promise)
    }

    /// Whether the module or any that it imports has a top-level `await`.
    pub fn is_graph_async(self) -> bool {
        let (mut pending, mut seen) = (vec![self], std::collections::HashSet::from([self.object()]));
        while let Some(module) = pending.pop_if(|module| !module.has_await()) {
            pending.extend(module.requested().filter(|requested| seen.insert(requested.object())));
        }
        !pending.is_empty()
    }

    fn has_await(self) -> bool {
        self.code().is_some_and(|code| code.evaluate.is_async)
    }

    fn cycle_root(self) -> Module {
        self.evaluation.cycle_root.get().unwrap_or(self)
    }

    fn rethrow(self, vm: &mut Vm) -> JsResult<()> {
        self.evaluation.error.get().map_or(Ok(()), |error| Err(vm.throw(error)))
    }

    /// InnerModuleEvaluation: Tarjan's search for cycles, with the path in a vector so that it may be long.
    fn visit(self, vm: &mut Vm, stack: List) -> JsResult<()> {
        if self.status() != ModuleStatus::Linked {
            return self.rethrow(vm);
        }
        let enter = |vm: &mut Vm, module: Module| {
            module.status.set(ModuleStatus::Evaluating);
            module.evaluation.place.set(stack.len());
            module.evaluation.ancestor.set(stack.len());
            stack.push(vm, module);
            (module, 0)
        };
        let mut path = vec![enter(vm, self)];
        while let Some((module, index)) = path.pop() {
            let required = module.requested.borrow().get(index).copied();
            match required {
                Some(required) if required.status() == ModuleStatus::Linked => {
                    path.extend([(module, index), enter(vm, required)])
                }
                Some(required) => {
                    module.depend_on(vm, required, stack)?;
                    path.push((module, index + 1));
                }
                None => module.leave(vm, stack)?,
            }
        }
        Ok(())
    }

    fn depend_on(self, vm: &mut Vm, mut required: Module, stack: List) -> JsResult<()> {
        let own = &self.evaluation;
        if required.status() != ModuleStatus::Evaluating {
            required.rethrow(vm)?;
            required = required.cycle_root();
            required.rethrow(vm)?;
        } else if stack.get(required.evaluation.place.get()) == Some(required.into()) {
            // A module on another stack belongs to an evaluation that the host has started this one from.
            own.ancestor.set(own.ancestor.get().min(required.evaluation.ancestor.get()));
        }
        if required.evaluation.async_order.get().is_some() {
            own.pending_dependencies.update(|count| count + 1);
            required.evaluation.async_parents.borrow_mut().push(self);
            required.touch(vm);
        }
        Ok(())
    }

    /// Runs a module whose imports have been visited, and closes its cycle if it is the root of one.
    fn leave(self, vm: &mut Vm, stack: List) -> JsResult<()> {
        let is_waiting = self.evaluation.pending_dependencies.get() > 0;
        if is_waiting || self.has_await() {
            let count = &mut vm.state::<Modules>().async_count;
            *count += 1;
            self.evaluation.async_order.set(Some(*count));
        }
        if !is_waiting {
            self.execute(vm)?;
        }
        let place = self.evaluation.place.get();
        if self.evaluation.ancestor.get() == place {
            for member in (place..stack.len()).filter_map(|place| stack.get(place)).map(Module::known) {
                let is_async = member.evaluation.async_order.get().is_some();
                member.status.set(if is_async { ModuleStatus::EvaluatingAsync } else { ModuleStatus::Evaluated });
                member.store(vm, &member.evaluation.cycle_root, Some(self));
            }
            stack.truncate(place);
        }
        Ok(())
    }

    /// ExecuteModule, or ExecuteAsyncModule.
    fn execute(self, vm: &mut Vm) -> JsResult<()> {
        let settled: Continuation = |vm, [module, ..], outcome| match outcome {
            Ok(_) => Module::known(module).fulfilled(vm),
            Err(error) => {
                Module::known(module).rejected(vm, error);
                Ok(())
            }
        };
        match &self.body {
            Body::Synthetic(steps, data) => steps(vm, self, *data),
            Body::Source(code) => {
                if let Some(promise) = Promise::from_value(self.call(vm, &code.evaluate)?) {
                    let listener = vm.callback(settled, &[self.into()]);
                    promise.listen(vm, listener);
                }
                Ok(())
            }
        }
    }

    fn finish(self, vm: &mut Vm, error: Option<Value>) {
        self.status.set(ModuleStatus::Evaluated);
        self.evaluation.async_order.set(None);
        self.store(vm, &self.evaluation.error, error);
        if let Some(promise) = self.evaluation.promise.get() {
            promise.settle(vm, error.map_or(Ok(Value::UNDEFINED), Err));
        }
    }

    /// AsyncModuleExecutionFulfilled.
    fn fulfilled(self, vm: &mut Vm) -> JsResult<()> {
        if self.status() == ModuleStatus::Evaluated {
            return Ok(());
        }
        self.finish(vm, None);
        let ready = List::from_slice(vm, &self.available_ancestors());
        for module in ready.iter().map(Module::known).filter(|module| module.status() != ModuleStatus::Evaluated) {
            let result = module.execute(vm);
            match vm.outcome(result)? {
                Ok(()) if module.has_await() => {}
                Ok(()) => module.finish(vm, None),
                Err(error) => module.rejected(vm, error),
            }
        }
        Ok(())
    }

    /// GatherAvailableAncestors, in the order in which they are to run.
    fn available_ancestors(self) -> Vec<Value> {
        let (mut ready, mut finished) = (Vec::new(), vec![self]);
        while let Some(module) = finished.pop() {
            for &parent in module.evaluation.async_parents.borrow().iter() {
                let pending = &parent.evaluation.pending_dependencies;
                if parent.cycle_root().evaluation.error.get().is_none() && pending.replace(pending.get() - 1) == 1 {
                    ready.push(parent);
                    finished.extend(Some(parent).filter(|parent| !parent.has_await()));
                }
            }
        }
        ready.order_by_key(|module| module.evaluation.async_order.get());
        ready.into_iter().map(Value::from).collect()
    }

    /// AsyncModuleExecutionRejected.
    fn rejected(self, vm: &mut Vm, error: Value) {
        let mut pending = vec![self];
        while let Some(module) = pending.pop() {
            if module.status() != ModuleStatus::Evaluated {
                module.finish(vm, Some(error));
                pending.extend(module.evaluation.async_parents.borrow().iter().rev());
            }
        }
    }
}
