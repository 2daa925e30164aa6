//! Generators and async functions: what a coroutine works for.

use std::cell::Cell;

use super::{
    AsyncGenerator, AsyncGeneratorData, Coroutine, Instance, Intrinsic, JsResult, Object, Outcome, Pause, Payload,
    Promise, Shape, Value, Vm,
};
use crate::bytecode::ResumeMode;
use crate::heap::Gc;
use crate::{class, throw, traced};

traced! {
    #[repr(C)]
    pub struct GeneratorData {
        /// `None` once the generator has finished. It is running if the coroutine is not suspended.
        pub coroutine: Cell<Option<Gc<Coroutine>>>,
    }
}

class!(GeneratorData, "Generator");

pub type Generator = Instance<GeneratorData>;

/// What came of resuming a generator.
#[derive(Clone, Copy)]
pub enum Resumed {
    Yielded(Value),
    /// The result object of the iterator that a `yield*` is at.
    Delegated(Value),
    Returned(Value),
}

impl Generator {
    /// GeneratorResume and GeneratorResumeAbrupt.
    #[inline(always)]
    pub fn resume(self, vm: &mut Vm, value: Value, mode: ResumeMode) -> JsResult<Resumed> {
        let coroutine = match self.coroutine.get().map(|coroutine| (coroutine, coroutine.pause())) {
            Some((_, None)) => throw!(vm, TypeError, "Generator is already running"),
            Some((coroutine, pause)) if mode == ResumeMode::Next || pause != Some(Pause::Start) => coroutine,
            _ => {
                self.coroutine.set(None);
                return match mode {
                    ResumeMode::Next => Ok(Resumed::Returned(Value::UNDEFINED)),
                    ResumeMode::Return => Ok(Resumed::Returned(value)),
                    ResumeMode::Throw => Err(vm.throw(value)),
                };
            }
        };
        let result = (vm.hooks.resume)(vm, coroutine, value, mode);
        self.conclude(result)
    }

    /// Takes in what the generator's frame has suspended, returned or thrown with.
    #[inline(always)]
    pub fn conclude(self, result: JsResult<Value>) -> JsResult<Resumed> {
        match self.coroutine.get().and_then(|coroutine| coroutine.pause()) {
            Some(Pause::Delegate) => result.map(Resumed::Delegated),
            Some(_) => result.map(Resumed::Yielded),
            None => {
                self.coroutine.set(None);
                result.map(Resumed::Returned)
            }
        }
    }
}

impl Resumed {
    /// What `next` returns.
    #[inline]
    pub fn into_result(self, vm: &mut Vm) -> Value {
        match self {
            Resumed::Yielded(value) => vm.new_iterator_result(value, false).into(),
            Resumed::Returned(value) => vm.new_iterator_result(value, true).into(),
            Resumed::Delegated(result) => result,
        }
    }

    /// What IteratorStepValue gives.
    #[inline]
    pub fn into_step(self, vm: &mut Vm) -> JsResult<Option<Value>> {
        match self {
            Resumed::Yielded(value) => Ok(Some(value)),
            Resumed::Returned(_) => Ok(None),
            Resumed::Delegated(result) => vm.read_iterator_result(result),
        }
    }
}

impl Object {
    /// Whether this is a generator function that has to look up the prototype of its next generator.
    #[inline]
    pub fn is_unsettled_generator(self) -> bool {
        self.as_closure()
            .is_some_and(|closure| closure.settled_instance_shape().is_none() && closure.code.info.is_generator)
    }
}

impl Vm {
    /// The coroutine for a call of a generator or async function. Its owner is what the caller receives.
    pub fn new_coroutine(&mut self, callee: Object) -> Gc<Coroutine> {
        let closure = callee.as_closure().expect("only closures run bytecode");
        let (coroutine, info) = (Coroutine::new(self, &closure.code, Value::UNDEFINED), &closure.code.info);
        coroutine.owner.set(if info.is_generator {
            let shape = closure.settled_instance_shape().unwrap_or_else(|| self.generator_shape(callee, info.is_async));
            match info.is_async {
                true => Object::with_slots(&mut self.heap, shape, AsyncGeneratorData::new(coroutine), &[]).into(),
                false => {
                    Object::with_slots(&mut self.heap, shape, GeneratorData { coroutine: Some(coroutine).into() }, &[])
                        .into()
                }
            }
        } else {
            Promise::new(self).into()
        });
        coroutine
    }

    /// A generator function's `prototype` is a data property that cannot be deleted, so no script runs here.
    #[cold]
    fn generator_shape(&mut self, callee: Object, is_async: bool) -> Gc<Shape> {
        let (class, fallback) = match is_async {
            true => (AsyncGeneratorData::class(), Intrinsic::AsyncGeneratorPrototype),
            false => (GeneratorData::class(), Intrinsic::GeneratorPrototype),
        };
        let prototype =
            callee.find(self, self.names.prototype).and_then(|slot| callee.slot(slot.index).get().as_object());
        let prototype = prototype.unwrap_or_else(|| self.intrinsic(fallback));
        let shape = Shape::initial(self, class, Some(prototype), 0);
        self.settle_instance_shape(callee, shape);
        shape
    }

    /// The second half of Await.
    #[inline]
    pub(super) fn wake(&mut self, coroutine: Gc<Coroutine>, outcome: Outcome) -> JsResult<()> {
        let (value, mode) =
            outcome.map_or_else(|reason| (reason, ResumeMode::Throw), |value| (value, ResumeMode::Next));
        match AsyncGenerator::from_value(coroutine.owner.get()) {
            Some(generator) => generator.serve(self, value, mode),
            None => (self.hooks.resume)(self, coroutine, value, mode).map(drop),
        }
    }
}
