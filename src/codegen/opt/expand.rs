//! Finds the loops that are to be written out in full: those that count between constants, only a few times.
//!
//! Such a loop is peeled that many times, and the filters then fold its last test, so that nothing is left of it. Its
//! index becomes a constant in each copy, and the loop around it becomes an innermost one.

use super::counted::{Step, is_poll, step_of};
use super::source::{Loop, Source};
use super::treatment::Treatment;
use crate::codegen::lir::{Block, Cond, Op, Range, Type, Val};
use crate::sort::Order;

const MAX_TRIPS: usize = 32;
/// In instructions, with the inner loops written out too. A loop of many trips gains less from each.
const MAX_SIZE: usize = 1600;
const FEW_TRIPS: usize = 9;
const MAX_SIZE_OF_MANY: usize = 400;

/// `counter + offset` compares so with `bound`, or the loop ends in this block.
struct Test {
    block: Block,
    offset: i64,
    cond: Cond,
    bound: i64,
}

/// By loop.
pub fn treatments(source: &Source) -> Vec<Treatment> {
    let mut treatments: Vec<Treatment> = source.loops.iter().map(|_| Treatment::Plain).collect();
    // By loop: what writing out its inner loops adds to it, or `None` if one of them stays.
    let mut growth = vec![Some(0); source.loops.len()];
    for cycle in source.loops.iter().rev().filter(|_| source.is_structured) {
        let planned = growth[cycle.id].filter(|_| !source.is_cold(cycle.header)).and_then(|inner| {
            let trips = source.params(cycle.header).find_map(|param| trips(source, cycle, param))?;
            let (size, limit) = (source.size(cycle), if trips <= FEW_TRIPS { MAX_SIZE } else { MAX_SIZE_OF_MANY });
            Some(trips * (size + inner)).filter(|&total| total <= limit).map(|total| (trips, total - size))
        });
        if let Some(parent) = source.parent(cycle) {
            growth[parent.id] = growth[parent.id].zip(planned).map(|(sum, (_, added))| sum + added);
        }
        if let Some((trips, _)) = planned {
            treatments[cycle.id] = Treatment::Expand { trips, polls: polls(source, cycle) };
        }
    }
    treatments
}

fn polls(source: &Source, cycle: &Loop) -> Vec<(Val, bool)> {
    let poll = |val| match *source.graph.op(val) {
        Op::Guard(expected, _) if is_poll(source, source.graph.args(val)[0]) => Some((val, expected)),
        _ => None,
    };
    let mut polls: Vec<_> = source.insts(&cycle.blocks).filter_map(poll).collect();
    polls.order();
    polls
}

/// The most iterations that this counter allows.
fn trips(source: &Source, cycle: &Loop, counter: Val) -> Option<usize> {
    let graph = source.graph;
    let entries = source.flow.predecessors(cycle.header).iter().filter(|from| !cycle.latches.contains(from));
    let mut starts = entries.map(|&from| graph.int_constant(source.input(counter, from)));
    let start = starts.next()?.filter(|&start| graph.ty(counter) == Type::I32 && starts.all(|n| n == Some(start)))?;
    let Step::Constant(step) = step_of(source, cycle, counter)? else { return None };
    let tests: Vec<Test> = cycle.blocks.iter().filter_map(|&block| test(source, cycle, counter, block)).collect();
    (1..=MAX_TRIPS).find(|&trip| {
        let value = start + step * (trip as i64 - 1);
        let fails = |test: &&Test| {
            Range::decide(test.cond, Range::only(value + test.offset), Range::only(test.bound)) == Some(false)
        };
        let is_cut_off = |&latch| tests.iter().filter(fails).any(|test| source.dominators.dominates(test.block, latch));
        cycle.latches.iter().all(is_cut_off)
    })
}

fn test(source: &Source, cycle: &Loop, counter: Val, block: Block) -> Option<Test> {
    let (graph, branch) = (source.graph, source.graph.terminator(block));
    let Op::Branch(then, otherwise) = *graph.op(branch) else { return None };
    let stays = Some(source.contains(cycle, then)).filter(|&stays| stays != source.contains(cycle, otherwise))?;
    let condition = graph.args(branch)[0];
    let (cond, compared, bound) = match (*graph.op(condition), graph.args(condition)) {
        (Op::Cmp(cond), &[compared, bound]) => (cond, compared, graph.int_constant(bound)?),
        _ => (Cond::Ne, condition, 0),
    };
    let offset = match (graph.op(compared), graph.args(compared)) {
        (Op::Add, &[from, offset]) if from == counter => graph.int_constant(offset)?,
        _ => (compared == counter).then_some(0)?,
    };
    Some(Test { block, offset, cond: if stays { cond } else { cond.negated() }, bound })
}
