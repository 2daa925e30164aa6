//! What the JIT tells of its work: the log and the statistics.

use std::cell::Cell;
use std::fmt;
use std::io::Write;
use std::time::{Duration, Instant};

use super::Jit;
use crate::heap::Gc;
use crate::runtime::{Code, Statistics};

#[derive(Clone, Copy)]
pub enum Phase {
    Interpret,
    Monitor,
    Record,
    Compile,
    Native,
}

#[derive(Default)]
pub struct Counters {
    pub trees: Cell<u64>,
    pub branches: Cell<u64>,
    pub joins: Cell<u64>,
    pub nested_calls: Cell<u64>,
    pub fused: Cell<u64>,
    pub vectorized: Cell<u64>,
    pub aborts: Cell<u64>,
    pub blacklisted: Cell<u64>,
    pub invalidated: Cell<u64>,
    pub exits: Cell<u64>,
    pub code_bytes: Cell<u64>,
    /// Bytecodes. Generated code adds to the second.
    pub recorded: Cell<u64>,
    pub native: Cell<u64>,
    /// The state of the sequence behind `fail-guards`.
    pub dice: Cell<u32>,
    /// The current phase and when it began, if time is being measured.
    clock: Cell<Option<(Phase, Instant)>>,
    times: [Cell<Duration>; 5],
}

pub fn add(counter: &Cell<u64>, amount: usize) {
    counter.set(counter.get() + amount as u64);
}

impl Counters {
    pub fn new(timed: bool) -> Counters {
        Counters { clock: timed.then(|| (Phase::Interpret, Instant::now())).into(), ..Counters::default() }
    }

    #[inline(always)]
    fn switch(&self, phase: Phase) -> Phase {
        self.clock.get().map_or(phase, |(previous, since)| self.switch_clock(phase, previous, since))
    }

    #[cold]
    fn switch_clock(&self, phase: Phase, previous: Phase, since: Instant) -> Phase {
        let now = Instant::now();
        self.times[previous as usize].update(|time| time + (now - since));
        self.clock.set(Some((phase, now)));
        previous
    }

    /// Charges the time that `work` takes to a phase.
    #[inline(always)]
    pub fn during<R>(&self, phase: Phase, work: impl FnOnce() -> R) -> R {
        let outer = self.switch(phase);
        let result = work();
        self.switch(outer);
        result
    }

    /// Time spent collecting also counts towards the phase that it interrupted.
    pub fn to_json(&self, vm: &Statistics) -> String {
        self.switch(Phase::Interpret);
        let counts = [
            ("trees", &self.trees),
            ("branches", &self.branches),
            ("joins", &self.joins),
            ("nested_calls", &self.nested_calls),
            ("fused", &self.fused),
            ("vectorized", &self.vectorized),
            ("aborts", &self.aborts),
            ("blacklisted", &self.blacklisted),
            ("invalidated", &self.invalidated),
            ("exits", &self.exits),
            ("code_bytes", &self.code_bytes),
        ];
        let counts = counts.map(|(name, count)| format!("\"{name}\": {}", count.get())).join(", ");
        let names = ["interpret", "monitor", "record", "compile", "native", "gc"];
        let times = names.iter().zip(self.times.iter().map(Cell::get).chain([vm.gc_time]));
        let times: Vec<_> = times.map(|(name, time)| format!("\"{name}\": {:.3}", time.as_secs_f64() * 1e3)).collect();
        let (interpreted, recorded, native) = (vm.interpreted, self.recorded.get(), self.native.get());
        let bytecodes = format!("\"interpreted\": {interpreted}, \"recorded\": {recorded}, \"native\": {native}");
        format!("{{{counts}, \"bytecodes\": {{{bytecodes}}}, \"ms\": {{{}}}}}", times.join(", "))
    }
}

/// Prints as `file:line`.
#[derive(Clone, Copy)]
pub struct Line(pub Gc<Code>, pub u32);

impl Line {
    pub fn number(&self) -> u32 {
        self.0.info.source.line(self.0.body().bytecode.positions[self.1 as usize])
    }
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.0.info.source.name.escape_debug(), self.number())
    }
}

impl Jit {
    #[inline]
    pub fn log(&self, event: &str, at: Line, detail: fmt::Arguments) {
        if self.options.log {
            _ = std::io::stderr().write_all(format!("[{event} {at} {detail}]\n").as_bytes());
        }
    }
}
