//! A collection: the roots, and the weak tables.

use std::collections::BTreeSet;
use std::time::Instant;

use super::cell::trace_cell;
use super::key::LiteralCache;
use super::{OrderedTable, Shape, SharedCache, Value, Vm, stack_pointer};
use crate::heap::{Gc, Trace, Tracer};

impl Vm {
    /// The words on the native stack, among which are the return addresses of all running code.
    pub fn native_stack_words(&self) -> impl Iterator<Item = usize> {
        // SAFETY: the range is the part of the stack that is in use.
        (stack_pointer()..self.native_base)
            .step_by(size_of::<usize>())
            .map(|address| unsafe { crate::heap::read_word(address) })
    }

    /// Collects now, which makes the caller a safepoint.
    #[inline(never)]
    pub fn collect(&mut self, major: bool) {
        assert_ne!(self.native_base, 0, "a collection outside Vm::enter");
        let started = self.config.statistics.then(Instant::now);
        let mut registers = [0usize; 6];
        // SAFETY: this stores the System V ABI's callee-saved registers into the array. Any that this function has
        // already overwritten were first saved in its frame.
        unsafe {
            std::arch::asm!(
                "mov [rdi], rbx; mov [rdi+8], rbp; mov [rdi+16], r12; mov [rdi+24], r13; mov [rdi+32], r14; mov [rdi+40], r15",
                in("rdi") registers.as_mut_ptr(),
                options(nostack, preserves_flags),
            );
        }
        let (frames, natives) =
            (self.stack.base().address()..self.stack_top().address(), stack_pointer()..self.native_base);
        let tracer = &mut self.heap.start_collection(major);
        registers.into_iter().for_each(|word| tracer.mark_if_pointer(word));
        // SAFETY: both ranges are parts of stacks that are in use.
        unsafe {
            tracer.scan(natives);
            tracer.scan(frames);
        }
        let roots: [&dyn Trace; 6] =
            [&self.realm, &self.names, &self.exception, &self.throw_site, &self.symbols, &self.chars];
        roots.into_iter().for_each(|root| root.trace(tracer));
        self.jobs.trace(tracer);
        tracer.weigh(self.atoms.size());
        self.states.iter().for_each(|state| state.1.trace(tracer));
        drain(tracer);
        if major {
            if let Some(monitor) = self.monitor {
                // SAFETY: the data is this monitor's.
                unsafe { (monitor.trace_trees)(monitor.data, tracer) };
            }
            process_weak(tracer);
            self.atoms.sweep(tracer, self.names.empty);
            self.root_shapes.retain(|_, shape| tracer.is_marked(shape.raw()));
            self.assumptions.sweep(tracer);
            self.literals = LiteralCache::EMPTY;
            self.shared_cache = SharedCache::default();
        }
        self.heap.finish_collection(major);
        if self.heap.is_stressed() {
            drain(&mut self.heap.start_verification());
        }
        self.statistics.gc_time += started.map(|started| started.elapsed()).unwrap_or_default();
    }
}

/// Returns whether there was anything to visit.
fn drain(tracer: &mut Tracer) -> bool {
    tracer.drain(trace_cell)
}

fn process_weak(tracer: &mut Tracer) {
    mark_ephemerons(tracer);
    for &cell in &tracer.weak {
        let cell = Value::cell(cell);
        if let Some((object, sweep)) = cell.as_object().and_then(|object| Some((object, object.class().weak?))) {
            // SAFETY: the function is that of the payload's class.
            unsafe { sweep(object.payload_ptr(), tracer) };
        } else if let Some(shape) = cell.downcast::<Shape>() {
            shape.sweep(tracer);
        } else if let Some(table) = cell.downcast::<OrderedTable>() {
            table.retain(&|key| is_alive(key, tracer));
        }
    }
}

fn is_alive(value: Value, tracer: &Tracer) -> bool {
    value.as_cell().is_none_or(|cell| tracer.is_marked(cell))
}

/// Marks the values in weak maps whose keys are alive. Each cell that this reaches is looked up among the keys that
/// seemed dead, so a chain of entries takes one pass.
fn mark_ephemerons(tracer: &mut Tracer) {
    let (mut waiting, mut seen) = (BTreeSet::new(), 0);
    loop {
        tracer.drain(|cell, tracer| {
            trace_cell(cell, tracer);
            let key = cell.address();
            // SAFETY: these are the addresses of cells that have not been freed yet.
            waiting
                .range((key, 0)..(key + 1, 0))
                .for_each(|&(_, value)| tracer.mark(unsafe { Gc::from_address(value) }));
        });
        let Some(&cell) = tracer.weak.get(seen) else { return };
        seen += 1;
        let Some(table) = Value::cell(cell).downcast::<OrderedTable>() else { continue };
        for (key, value) in table.entries() {
            if is_alive(key, tracer) {
                value.trace(tracer);
            } else if key != value && !is_alive(value, tracer) {
                waiting.insert((key.bits() as usize, value.bits() as usize));
            }
        }
    }
}
