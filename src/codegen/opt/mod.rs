//! The costly passes, which run on fused graphs.
//!
//! Each stage copies the graph once, through the forward filters and with all that is known of its parameters:
//!
//! 1. Loops of a few iterations are written out, and then the others are peeled.
//! 2. Allocations are sunk.
//! 3. While the last copy showed parameters that can go or be unboxed, the graph is copied again, and small branches
//!    become selects.
//! 4. Counted loops are split or vectorized. This copy also applies the ranges that are new.
//! 5. What only cold paths need is moved there.

mod copy;
mod counted;
mod escape;
mod expand;
mod joins;
mod kernel;
mod memory;
mod params;
mod peel;
mod reduction;
mod schedule;
mod select;
mod settings;
mod sink;
mod source;
mod treatment;
mod unify;
mod vectorize;

use copy::{Plan, copy};
use escape::Escapes;
use params::{Facts, Notes};
pub use settings::{LoopReport, Pass, Passes, Report, Settings};
use source::Source;
use treatment::Treatment;

use super::lir::{Builder, Graph};

/// How many copies are made only to apply what earlier ones taught.
const MAX_SETTLING_COPIES: usize = 4;
/// How many times sinking is tried before it leaves alone all objects that live across a loop's header.
const MAX_SINKING_ATTEMPTS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Expand,
    Peel,
    Sink,
    Settle(usize),
    Count,
    Schedule,
}

/// Gives a graph that does the same as `graph`, with the same entry parameters and client ids. Only it may poll less
/// often, and allocate less. It uses up whatever `builder` held, and takes its boxing scheme and filters.
pub fn optimize(mut graph: Graph, builder: &mut Builder, settings: Settings) -> (Graph, Report) {
    let has_vectors = settings.features.available().avx2;
    let passes = if has_vectors { settings.passes } else { settings.passes.without(Pass::Vectorize) };
    let (mut report, mut notes, mut stage) = (Report::default(), Notes::default(), Stage::Expand);
    let mut buffers = Default::default();
    loop {
        let source = Source::new(&graph, buffers);
        let mut facts = None;
        notes = loop {
            if stage == Stage::Schedule {
                schedule::schedule(&source, builder);
                return (builder.take_graph(), report);
            }
            let facts = facts.get_or_insert_with(|| Facts::new(&source, &notes, passes));
            let (next, made) = run(stage, &source, facts, passes, builder, &mut report);
            stage = next;
            if let Some(notes) = made {
                break notes;
            }
        };
        buffers = source.finish();
        graph = builder.exchange_graph(graph);
        debug_assert_eq!(super::verify(&graph), Ok(()), "in\n{graph}");
    }
}

/// Gives the next stage, and the notes on the builder's graph if this stage had anything to do.
fn run(
    stage: Stage,
    source: &Source,
    facts: &Facts,
    passes: Passes,
    b: &mut Builder,
    report: &mut Report,
) -> (Stage, Option<Notes>) {
    let mut plan = Plan::plain(passes);
    let (next, has_work) = match stage {
        Stage::Expand => {
            if passes.has(Pass::Expand) {
                plan.treatments = expand::treatments(source);
            }
            (Stage::Peel, plan.treats_loops())
        }
        Stage::Peel => {
            let loops = source.loops.iter().filter(|_| passes.has(Pass::Peel));
            plan.treatments = loops.map(|cycle| peel::treatment(source, cycle)).collect();
            (Stage::Sink, true)
        }
        Stage::Sink => {
            plan.escapes = passes.has(Pass::Sink).then(|| Escapes::find(source)).flatten();
            report.sunk = plan.escapes.as_ref().map_or(0, |escapes| escapes.count(source) as u32);
            (Stage::Settle(0), plan.escapes.is_some())
        }
        Stage::Settle(done) => {
            plan.selects = passes.has(Pass::Select) && select::has_diamond(source);
            let has_work = (facts.has_news || plan.selects) && done < MAX_SETTLING_COPIES;
            (if has_work { Stage::Settle(done + 1) } else { Stage::Count }, has_work)
        }
        Stage::Count | Stage::Schedule => {
            for cycle in &source.loops {
                let planned = cycle.is_innermost.then(|| Treatment::for_counting(source, facts, cycle, passes, b));
                report.loops.extend(planned.as_ref().map(|&(_, report)| report));
                plan.treatments.push(planned.map_or(Treatment::Plain, |(treatment, _)| treatment));
            }
            (Stage::Schedule, plan.treats_loops() || facts.has_new_ranges)
        }
    };
    (next, has_work.then(|| copy_until_matched(source, facts, plan, b)))
}

/// Sinking takes it that an object which enters a loop virtual comes round virtual. Where not, it starts again.
fn copy_until_matched(source: &Source, facts: &Facts, mut plan: Plan, b: &mut Builder) -> Notes {
    let mut attempts = 0;
    loop {
        let outcome = copy(source, facts, &plan, b);
        let Some(escapes) = plan.escapes.as_mut().filter(|_| !outcome.mismatches.is_empty()) else {
            return outcome.notes;
        };
        attempts += 1;
        if attempts < MAX_SINKING_ATTEMPTS {
            escapes.build_at_headers(&outcome.mismatches);
        } else {
            escapes.build_at_all_headers();
        }
    }
}
