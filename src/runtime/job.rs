//! The queue of jobs, and what else waits for the running script to end.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use super::{JsResult, List, Promise, Value, Vm};
use crate::heap::{Trace, Tracer};

#[derive(Clone, Copy)]
pub struct Job {
    pub run: fn(&mut Vm, [Value; 3]) -> JsResult<()>,
    pub data: [Value; 3],
}

impl Trace for Job {
    fn trace(&self, tracer: &mut Tracer) {
        self.data.trace(tracer);
    }
}

/// Jobs that a collection has found to be due. The collector has no VM, so it shares this with the queue.
pub type CleanupJobs = Rc<RefCell<Vec<Job>>>;

#[derive(Default)]
pub struct Jobs {
    queue: VecDeque<Job>,
    /// How many jobs were added since the last collection. A minor one looks at no others.
    fresh: Cell<usize>,
    /// Promises that were rejected without a handler. Some may have got one since.
    rejected: Option<List>,
    /// The targets of the weak references used since the queue was last empty, and how often it has been.
    kept: Option<List>,
    turn: u64,
    cleanups: Option<CleanupJobs>,
}

impl Trace for Jobs {
    fn trace(&self, tracer: &mut Tracer) {
        let fresh = self.fresh.take();
        tracer.weigh(self.queue.len() * size_of::<Job>());
        self.queue
            .iter()
            .rev()
            .take(if tracer.is_major() { usize::MAX } else { fresh })
            .for_each(|job| job.trace(tracer));
        (self.rejected, self.kept).trace(tracer);
        self.cleanups.trace(tracer);
    }
}

impl Vm {
    #[inline(always)]
    pub fn enqueue(&mut self, job: Job) {
        if self.jobs.queue.len() == self.jobs.queue.capacity() {
            self.heap.charge(self.jobs.queue.len() * size_of::<Job>());
        }
        self.jobs.queue.push_back(job);
        *self.jobs.fresh.get_mut() += 1;
    }

    /// Queues a call without arguments, as `queueMicrotask` does.
    pub fn enqueue_call(&mut self, callee: Value) {
        self.enqueue(Job {
            run: |vm, [callee, ..]| vm.call(callee, Value::UNDEFINED, &[]).map(drop),
            data: [callee; 3],
        });
    }

    pub fn has_jobs(&self) -> bool {
        !self.jobs.queue.is_empty() || self.jobs.cleanups.as_ref().is_some_and(|jobs| !jobs.borrow().is_empty())
    }

    /// Runs jobs until there are none. If one throws, the rest stay queued.
    pub fn run_jobs(&mut self) -> JsResult<()> {
        loop {
            while let Some(job) = self.jobs.queue.pop_front() {
                (job.run)(self, job.data)?;
                self.poll()?;
            }
            self.jobs.kept = None;
            self.jobs.turn += 1;
            match self.jobs.cleanups.as_ref().and_then(|jobs| jobs.borrow_mut().pop()) {
                Some(job) => self.enqueue(job),
                None => return Ok(()),
            }
        }
    }

    /// The oldest rejected promise that has no handler and has not been reported. Ask after [`Vm::run_jobs`].
    pub fn take_unhandled_rejection(&mut self) -> Option<Promise> {
        let rejected = self.jobs.rejected?;
        std::iter::from_fn(|| rejected.shift()).map(Promise::known).find(|promise| !promise.is_handled())
    }

    /// HostPromiseRejectionTracker.
    pub(super) fn track_rejection(&mut self, promise: Promise) {
        let rejected = self.jobs.rejected.unwrap_or_else(|| List::with_capacity(self, 16));
        self.jobs.rejected = Some(rejected);
        if rejected.len() == rejected.as_array().element_storage().capacity() {
            let waiting: Vec<Value> =
                rejected.iter().filter(|&promise| !Promise::known(promise).is_handled()).collect();
            rejected.truncate(0);
            rejected.as_array().reserve_dense(self, 2 * waiting.len());
            rejected.as_array().extend_dense(self, &waiting);
        }
        rejected.push(self, promise);
    }

    /// AddToKeptObjects. `kept_until` starts at zero, and saves adding the same target again.
    pub fn keep_during_job(&mut self, target: Value, kept_until: &Cell<u64>) {
        if kept_until.replace(self.jobs.turn + 1) <= self.jobs.turn {
            let kept = self.jobs.kept.unwrap_or_else(|| List::new(self));
            self.jobs.kept = Some(kept);
            kept.push(self, target);
        }
    }

    pub fn cleanup_jobs(&mut self) -> CleanupJobs {
        self.jobs.cleanups.get_or_insert_default().clone()
    }
}
