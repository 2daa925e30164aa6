//! What the input must look like for a program to succeed, and the backtracking that this rules out.

use super::filter::{Bytes, Filter};
use super::program::{Op, Program, RunMode};
use super::scan::MAX_PREFIX;
use super::tree::Assertion;

/// For each instruction, what must come next. With `past_start`, that is for attempts that do not start the input.
pub fn firsts(program: &Program, past_start: bool) -> Vec<Filter> {
    let mut firsts = vec![Filter::default(); program.ops.len()];
    let has_loops = program.ops.iter().enumerate().any(|(pc, op)| matches!(op, Op::Jump(to) if *to as usize <= pc));
    loop {
        let mut changed = false;
        for pc in (0..firsts.len()).rev() {
            if !(past_start && matches!(program.ops[pc], Op::Assert(Assertion::TextStart))) {
                let first = first(program, &firsts, pc);
                changed |= std::mem::replace(&mut firsts[pc], first) != first;
            }
        }
        if !(changed && has_loops) {
            return firsts;
        }
    }
}

/// Fills in [`Program::firsts`], guards the forks, and makes runs possessive.
pub fn refine(program: &mut Program) {
    let firsts = firsts(program, false);
    // Whether running from each instruction cannot fail. A lookaround's body has succeeded when it reaches its cut.
    let mut certain = vec![false; firsts.len()];
    for (pc, op) in program.ops.iter_mut().enumerate().rev() {
        certain[pc] = match op {
            Op::Fork { alternative, guarded, exclusive } => {
                *guarded = firsts[pc + 1] != Filter::ALL;
                *exclusive = *guarded && !firsts[pc + 1].overlaps(firsts[*alternative as usize]);
                certain[*alternative as usize]
            }
            Op::Run(run) if run.mode != RunMode::Exact => {
                let class = program.classes[run.class as usize].filter();
                if !class.overlaps(firsts[pc + 1]) || run.mode == RunMode::Greedy && certain[pc + 1] {
                    run.mode = RunMode::Possessive;
                }
                certain[pc + 1]
            }
            Op::Save { .. } | Op::Set { .. } => certain[pc + 1],
            Op::Jump(target) => certain[*target as usize],
            Op::Cut(_) | Op::Match => true,
            _ => false,
        };
    }
    program.firsts = firsts;
}

fn first(program: &Program, firsts: &[Filter], pc: usize) -> Filter {
    const END: Filter = Filter { narrow: Bytes::new(&[]), wide: false, end: true };
    const LINE_END: Filter = Filter { narrow: Bytes::new(&[(0x0A, 0x0A), (0x0D, 0x0D)]), wide: true, end: true };
    let of_class = |class: u32| program.classes[class as usize].filter();
    match program.ops[pc] {
        Op::Unit(unit) => Filter::of_unit(unit),
        Op::Class(class) | Op::Point(class) => of_class(class),
        Op::Run(run) if run.mode == RunMode::Exact => of_class(run.class),
        Op::Run(run) => of_class(run.class) | firsts[pc + 1],
        Op::Assert(Assertion::TextEnd) => END & firsts[pc + 1],
        Op::Assert(Assertion::LineEnd) => LINE_END & firsts[pc + 1],
        Op::Mark { resume, .. } => firsts[pc + 1] & firsts[resume as usize],
        Op::Back { .. } | Op::BackReference { .. } | Op::Cut(_) | Op::Match => Filter::ALL,
        op => op.successors(pc).fold(Filter::default(), |union, next| union | firsts[next]),
    }
}

/// A filter for each of the first code units of any match, as far as all matches go.
pub fn prefix(program: &Program) -> Vec<Filter> {
    const TRAIL: Filter = Filter { narrow: Bytes::new(&[]), wide: true, end: false };
    let mut filters = vec![Filter::default(); MAX_PREFIX.min(program.min_length as usize)];
    // Bit `n` says that the instruction has been reached `n` code units into the match.
    let mut reached = vec![0u32; program.ops.len()];
    let mut pending = vec![(0, 0)];
    while let Some((pc, offset)) = pending.pop() {
        if offset >= filters.len() || reached[pc] >> offset & 1 != 0 {
            continue;
        }
        reached[pc] |= 1 << offset;
        let mut consume = |filter: Filter, offset: usize, next: usize| {
            if let Some(slot) = filters.get_mut(offset) {
                *slot = *slot | filter;
                pending.push((next, offset + 1));
            }
        };
        let of_class = |class: u32| program.classes[class as usize].filter();
        match program.ops[pc] {
            Op::Unit(unit) => consume(Filter::of_unit(unit), offset, pc + 1),
            Op::Class(class) => consume(of_class(class), offset, pc + 1),
            Op::Point(class) => {
                consume(of_class(class), offset, pc + 1);
                consume(TRAIL, offset + 1, pc + 1);
            }
            // A trail surrogate passes for one more member of the run.
            Op::Run(run) => {
                for taken in 0..MAX_PREFIX.min(run.max as usize) {
                    consume(of_class(run.class), offset + taken, pc + 1);
                }
                pending.push((pc + 1, offset));
            }
            Op::Mark { resume, .. } => pending.push((resume as usize, offset)),
            Op::BackReference { .. } | Op::Match => filters.truncate(offset),
            op => pending.extend(op.successors(pc).map(|next| (next, offset))),
        }
    }
    if let Some(slot) = filters.first_mut() {
        *slot = *slot & program.firsts[0];
    }
    filters
}
