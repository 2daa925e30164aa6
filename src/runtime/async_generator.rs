//! Async generators, which serve their requests one after another.

use std::cell::Cell;

use super::{Continuation, Coroutine, Instance, JsResult, List, Outcome, Pause, Promise, Value, Vm};
use crate::bytecode::ResumeMode;
use crate::heap::Gc;
use crate::{class, traced};

traced! {
    pub struct AsyncGeneratorData {
        /// `None` once the generator has finished.
        coroutine: Cell<Option<Gc<Coroutine>>>,
        /// The promise of the request that is being served.
        current: Cell<Option<Promise>>,
        /// The promise, value and mode of each later request.
        waiting: Cell<Option<List>>,
    }
}

class!(AsyncGeneratorData, "AsyncGenerator");

pub type AsyncGenerator = Instance<AsyncGeneratorData>;

impl AsyncGeneratorData {
    pub(super) fn new(coroutine: Gc<Coroutine>) -> AsyncGeneratorData {
        AsyncGeneratorData { coroutine: Some(coroutine).into(), current: None.into(), waiting: None.into() }
    }
}

impl AsyncGenerator {
    /// AsyncGeneratorEnqueue, and AsyncGeneratorResume if the generator is idle.
    pub fn request(self, vm: &mut Vm, value: Value, mode: ResumeMode) -> JsResult<Promise> {
        let promise = Promise::new(vm);
        if self.current.get().is_none() {
            self.store(vm, &self.current, Some(promise));
            self.serve(vm, value, mode)?;
        } else {
            let waiting = self.waiting.get().unwrap_or_else(|| List::new(vm));
            self.store(vm, &self.waiting, Some(waiting));
            waiting.as_array().extend_dense(vm, &[promise.into(), value, Value::int(mode as i32)]);
        }
        Ok(promise)
    }

    pub fn is_finished(self) -> bool {
        self.coroutine.get().is_none()
    }

    /// Goes on with the current request and the later ones, until one has to wait or none is left.
    pub(super) fn serve(self, vm: &mut Vm, value: Value, mode: ResumeMode) -> JsResult<()> {
        let mut request = Some((value, mode));
        while let Some((value, mode)) = request
            && let Some(outcome) = self.advance(vm, value, mode)?
        {
            request = self.answer(vm, outcome)?;
        }
        Ok(())
    }

    /// The outcome of the current request, unless that has to wait.
    fn advance(self, vm: &mut Vm, value: Value, mode: ResumeMode) -> JsResult<Option<Outcome>> {
        let coroutine = self.coroutine.get();
        if let Some(coroutine) =
            coroutine.filter(|coroutine| mode == ResumeMode::Next || coroutine.pause() != Some(Pause::Start))
        {
            let result = (vm.hooks.resume)(vm, coroutine, value, mode);
            match coroutine.pause() {
                Some(Pause::Await) if result.is_ok() => return Ok(None),
                Some(_) => {}
                None => self.coroutine.set(None),
            }
            return vm.outcome(result).map(Some);
        }
        self.coroutine.set(None);
        match mode {
            ResumeMode::Next => Ok(Some(Ok(Value::UNDEFINED))),
            ResumeMode::Throw => Ok(Some(Err(value))),
            ResumeMode::Return => self.await_return(vm, value),
        }
    }

    /// AsyncGeneratorAwaitReturn.
    fn await_return(self, vm: &mut Vm, value: Value) -> JsResult<Option<Outcome>> {
        let finish: Continuation = |vm, [generator, ..], outcome| {
            let generator = AsyncGenerator::known(generator);
            generator.answer(vm, outcome)?.map_or(Ok(()), |(value, mode)| generator.serve(vm, value, mode))
        };
        let listener = vm.callback(finish, &[self.into()]);
        let result = vm.wait_for(value, listener);
        Ok(vm.outcome(result)?.err().map(Err))
    }

    /// AsyncGeneratorCompleteStep. The next request, if any, becomes the current one.
    fn answer(self, vm: &mut Vm, outcome: Outcome) -> JsResult<Option<(Value, ResumeMode)>> {
        if let Some(promise) = self.current.get() {
            let outcome = outcome.map(|value| vm.new_iterator_result(value, self.is_finished()).into());
            promise.complete(vm, outcome)?;
        }
        let next = || self.waiting.get()?.shift();
        self.store(vm, &self.current, next().map(Promise::known));
        let modes = [ResumeMode::Next, ResumeMode::Throw, ResumeMode::Return];
        Ok(next().zip(next().and_then(Value::as_int)).map(|(value, mode)| (value, modes[mode as usize])))
    }
}
