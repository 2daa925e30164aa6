//! The ways in which a loop is copied.
//!
//! *Splitting* puts a second loop at the top of a counted one. It runs while the index is within bounds that are
//! computed beforehand, and lacks the tests that those bounds prove. Every other iteration, the last one included, goes
//! through the original body, so no speculation can fail. A vector loop takes the same place.
//!
//! ```text
//! header:  if lo <= i <= hi { do { body without checks } while i <= hi }
//!          original body; jump header
//! ```

use super::copy::{Copier, Edge, Value};
use super::counted::{Counted, Step};
use super::memory::LoopEffects;
use super::params::Facts;
use super::source::{Loop, Source};
use super::vectorize::VectorLoop;
use super::{LoopReport, Pass, Passes};
use crate::codegen::lir::{Block, Builder, Op, Range, Val};

/// The largest loop that is split, and the most instructions that it may have for each test that is saved.
const MAX_SPLIT: usize = 300;
const SIZE_PER_SAVED_TEST: usize = 24;
/// What it takes to repay the bounds: in iterations, and in tests that are saved each time that the loop is entered.
const MIN_SPLIT_TRIPS: u32 = 4;
const MIN_VECTOR_TRIPS: u32 = 7;
const MIN_SAVED_TESTS: usize = 20;
/// From this many iterations on, the inner loops of the peeled one are left as they are.
const MIN_TRIPS_FOR_PROLOGUE: u32 = 128;
/// The largest loop that is unrolled, not counting the tests that it loses, and how many times.
const MAX_UNROLLED: usize = 10;
const UNROLL_FACTOR: i64 = 4;

pub enum Treatment {
    Plain,
    Expand { trips: usize, polls: Vec<(Val, bool)> },
    Peel { key: Option<Block> },
    Split { counted: Counted, copies: i64 },
    Vectorize(Box<VectorLoop>),
}

impl Treatment {
    pub fn repeats_body(&self) -> bool {
        matches!(self, Treatment::Expand { .. } | Treatment::Peel { .. } | Treatment::Split { .. })
    }

    /// For an innermost loop. The builder is used for kernels.
    pub fn for_counting(
        source: &Source,
        facts: &Facts,
        cycle: &Loop,
        passes: Passes,
        b: &mut Builder,
    ) -> (Treatment, LoopReport) {
        let position = source.body(cycle.header).next().map_or(0, |val| source.graph.source(val));
        let refused = |treatment, reason| (treatment, LoopReport { source: position, lanes: Err(reason) });
        let size = source.size(cycle);
        let trips = Some(source.graph.trips(cycle.header)).filter(|&trips| trips > 0).unwrap_or(u32::MAX);
        if !source.is_structured || source.is_cold(cycle.header) {
            return refused(Treatment::Plain, "it is part of a tangle of loops");
        } else if trips < MIN_SPLIT_TRIPS {
            return refused(Treatment::Plain, "it makes few iterations");
        } else if size > MAX_SPLIT {
            return refused(Treatment::Plain, "it is too long");
        }
        let Some(counted) = Counted::find(source, facts, cycle) else {
            return refused(Treatment::Plain, "it has no counter");
        };
        let vectorized = match passes.has(Pass::Vectorize) {
            true if trips < MIN_VECTOR_TRIPS => Err("it makes few iterations"),
            true => VectorLoop::plan(source, cycle, &counted, b),
            false => Err("AVX2 is missing or switched off"),
        };
        let reason = match vectorized {
            Ok(vector) => {
                let report = LoopReport { source: position, lanes: Ok(vector.lanes()) };
                return (Treatment::Vectorize(Box::new(vector)), report);
            }
            Err(reason) => reason,
        };
        // The new loop has one test of its own. Each proven test is about two instructions.
        let saved = counted.saved_tests.saturating_sub(1);
        let is_tiny = size <= MAX_UNROLLED + 2 * counted.proven.len() && cycle.latches.len() == 1;
        let unrolls = passes.has(Pass::Unroll) && is_tiny && matches!(counted.step, Step::Constant(_));
        let is_worthwhile = size <= saved * SIZE_PER_SAVED_TEST
            && saved * trips as usize >= MIN_SAVED_TESTS
            && !source.effects(cycle).often_does_anything;
        if passes.has(Pass::Ranges) && is_worthwhile {
            return refused(Treatment::Split { counted, copies: if unrolls { UNROLL_FACTOR } else { 1 } }, reason);
        }
        refused(Treatment::Plain, reason)
    }
}

impl<'a> Copier<'a> {
    pub fn copy_loop(&mut self, cycle: &'a Loop) {
        let header = cycle.header;
        let treatment = if self.is_in_prologue { &Treatment::Plain } else { self.plan.treatment(cycle) };
        let entries = std::mem::take(&mut self.waiting[header.index()]);
        if !self.enter(header, entries) {
            return;
        }
        if let Treatment::Expand { trips, polls } = treatment {
            let outer = std::mem::replace(&mut self.proven, polls);
            let goes_on = (0..*trips).all(|_| {
                let edges = self.copy_iteration(cycle, &cycle.blocks);
                self.enter(header, edges)
            });
            self.proven = outer;
            if !goes_on {
                return;
            }
        }
        let effects = self.source.effects(cycle);
        if let Treatment::Peel { key } = *treatment {
            self.is_in_prologue = !cycle.is_innermost && self.graph.trips(header) >= MIN_TRIPS_FOR_PROLOGUE;
            let edges = self.peel(cycle, effects, key);
            self.is_in_prologue = false;
            if !self.enter(header, edges) {
                return;
            }
        }
        let open = match treatment {
            Treatment::Plain | Treatment::Expand { .. } | Treatment::Peel { .. } => self.open_loop(cycle, effects),
            Treatment::Split { counted, copies } => {
                let bounds = self.bounds(counted);
                let bounds = self.shortened(counted, bounds, copies - 1);
                let (open, mut edges) = (self.open_loop(cycle, effects), Vec::new());
                let last = self.enter_bounds(cycle, counted, bounds, &mut edges);
                self.copy_unchecked_loop(cycle, effects, (counted, *copies), last, &mut edges);
                self.enter(header, edges);
                open
            }
            Treatment::Vectorize(vector) => {
                let prepared = self.prepare_vector_loop(vector);
                let (open, mut edges) = (self.open_loop(cycle, effects), Vec::new());
                self.run_vector_loop(cycle, vector, &prepared, &mut edges);
                self.enter(header, edges);
                open
            }
        };
        if self.b.current_block().is_some() {
            for edge in self.copy_iteration(cycle, &cycle.blocks) {
                let row = self.resume(edge);
                self.close_loop(&open, &row);
            }
        }
    }

    /// Copies blocks of a loop, of which the first has been entered, and gives the back edges.
    pub fn copy_iteration(&mut self, cycle: &Loop, blocks: &[Block]) -> Vec<Edge> {
        self.copy_region(blocks, Some(cycle));
        std::mem::take(&mut self.waiting[cycle.header.index()])
    }

    /// Adds the edges by which it goes on to the original body.
    fn copy_unchecked_loop(
        &mut self,
        cycle: &Loop,
        effects: &LoopEffects,
        (counted, copies): (&'a Counted, i64),
        last: Val,
        onward: &mut Vec<Edge>,
    ) {
        let last = self.b.unary(Op::Truncate, last);
        let open = self.open_loop(cycle, effects);
        let first = self.real(counted.index);
        if counted.is_natural {
            self.b.assume_range(first, Range::new(0, Range::I32.hi));
        }
        self.proven = &counted.proven;
        let mut edges = self.copy_iteration(cycle, &cycle.blocks);
        for done in 1..copies {
            if self.enter(cycle.header, edges) {
                self.count_from(first, counted, done);
                edges = self.copy_iteration(cycle, &cycle.blocks);
            } else {
                edges = Vec::new();
            }
        }
        self.proven = &[];
        for edge in edges {
            self.enter(cycle.header, vec![edge]);
            let next = self.count_from(first, counted, copies);
            let goes_on = self.is_within(counted, next, last);
            onward.push(self.fork(goes_on, cycle.header));
            let row: Vec<Value> = self.current_row(cycle.header);
            self.close_loop(&open, &row);
        }
    }

    /// Computes the index from that of the trip's first iteration, so that it waits for no other.
    fn count_from(&mut self, first: Val, counted: &Counted, iterations: i64) -> Val {
        if let Step::Constant(step) = counted.step {
            let index = self.b.binary_imm(Op::Add, first, step * iterations);
            self.bind(counted.index, index);
        }
        self.real(counted.index)
    }
}
