//! Generators and async functions: what a coroutine works for.

use std::cell::Cell;

use super::{
    AsyncGenerator, AsyncGeneratorData, Coroutine, Instance, Intrinsic, JsResult, Object, Outcome, Pause, Promise,
    Value, Vm,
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
        match coroutine.pause() {
            Some(Pause::Delegate) => result.map(Resumed::Delegated),
            Some(_) => result.map(Resumed::Yielded),
            None => {
                self.coroutine.set(None);
                result.map(Resumed::Returned)
            }
        }
    }
}

impl Vm {
    /// The coroutine for a call of a generator or async function. Its owner is what the caller receives.
    pub fn new_coroutine(&mut self, callee: Object) -> Gc<Coroutine> {
        let code = callee.as_closure().expect("only closures run bytecode").code;
        let coroutine = Coroutine::new(self, &code, Value::UNDEFINED);
        coroutine.owner.set(if !code.info.is_generator {
            Promise::new(self).into()
        } else if code.info.is_async {
            let prototype = self.generator_prototype(callee, Intrinsic::AsyncGeneratorPrototype);
            AsyncGenerator::with_prototype(self, Some(prototype), AsyncGeneratorData::new(coroutine)).into()
        } else {
            let prototype = self.generator_prototype(callee, Intrinsic::GeneratorPrototype);
            Generator::with_prototype(self, Some(prototype), GeneratorData { coroutine: Some(coroutine).into() }).into()
        });
        coroutine
    }

    /// A generator function's `prototype` is a data property that cannot be deleted, so no script runs here.
    fn generator_prototype(&mut self, callee: Object, fallback: Intrinsic) -> Object {
        let slot = callee.find(self, self.names.prototype);
        slot.and_then(|slot| callee.slot(slot.index).get().as_object()).unwrap_or_else(|| self.intrinsic(fallback))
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
