//! Runs a program from one start.

use super::Poll;
use super::input::{holds, match_again, splits_pair, step};
use super::matcher::{Abort, Attempt, Entry, Matcher};
use super::program::{Op, Program, Run, RunMode, UNSET};
use crate::unicode::CodeUnit;

/// In place of an instruction: the entry puts `bound` back into the register `position`.
const RESTORE: u32 = u32::MAX;
/// What it costs to begin an attempt, in steps.
const ATTEMPT_HEAT: usize = 4;

impl Matcher {
    /// Abandons the attempt if the program's heat passes `hot`.
    pub(super) fn interpret<U: CodeUnit>(
        &mut self,
        program: &Program,
        text: &[U],
        start: usize,
        hot: usize,
        poll: Poll,
    ) -> Result<Attempt, Abort> {
        let mut heat = program.heat.get() + ATTEMPT_HEAT;
        let (mut pc, mut position) = (0, start);
        let mut next_start = start + 1;
        self.stack.clear();
        let attempt = loop {
            let here = pc;
            pc += 1;
            heat += 1;
            let from = position;
            let mut go_to = |next: Option<usize>| next.map(|next| position = next).is_some();
            let succeeded = match program.ops[here] {
                // The common ones have arms of their own, so that each is dispatched once.
                Op::Unit(unit) => go_to(test(program, Op::Unit(unit), text, &[], from)),
                Op::Class(class) => go_to(test(program, Op::Class(class), text, &[], from)),
                op @ (Op::Point(_) | Op::Back { .. } | Op::Assert(_) | Op::BackReference { .. }) => {
                    go_to(test(program, op, text, &self.registers, from))
                }
                Op::Run(run) => {
                    let limit = text.len().min(position + run.max as usize);
                    if run.mode != RunMode::Lazy {
                        position = run_end(program, run, &text[..limit], from);
                        heat += (position - from) / 4;
                    }
                    if run.leading {
                        next_start = position + 1;
                    }
                    match run.mode {
                        RunMode::Exact => position - from == run.max as usize,
                        RunMode::Possessive => true,
                        RunMode::Greedy => self.settle(program, here, run, text, &mut position, from)?,
                        RunMode::Lazy => self.settle(program, here, run, text, &mut position, limit)?,
                    }
                }
                Op::Fork { alternative, guarded, exclusive } => {
                    if guarded && !program.firsts[pc].admits(text, position) {
                        pc = alternative as usize;
                    } else if !exclusive {
                        self.push(Entry { pc: here as u32, position: position as u32, bound: 0 })?;
                    }
                    continue;
                }
                Op::Jump(target) => {
                    pc = target as usize;
                    continue;
                }
                Op::JumpIfBelow { register, bound, target } => {
                    if self.registers[register as usize] < bound {
                        pc = target as usize;
                    }
                    continue;
                }
                Op::Save { register, logged: false } => {
                    self.registers[register as usize] = position as u32;
                    continue;
                }
                Op::Save { register, logged: true } => self.log_and_set(register, position as u32)?,
                Op::Set { register, value } => self.log_and_set(register, value)?,
                Op::Increment(register) => self.log_and_set(register, self.registers[register as usize] + 1)?,
                Op::Progress(register) => self.registers[register as usize] != position as u32,
                Op::Mark { register, .. } => {
                    self.registers[register as usize] = position as u32;
                    self.registers[register as usize + 1] = self.stack.len() as u32;
                    continue;
                }
                Op::Cut(register) => {
                    position = self.registers[register as usize] as usize;
                    self.stack.truncate(self.registers[register as usize + 1] as usize);
                    self.burn_fuel(text.len(), poll)?;
                    continue;
                }
                Op::Fail => false,
                Op::Match => break Attempt::Matched { end: position },
            };
            if !succeeded {
                let Some(choice) = self.backtrack(program, text, poll)? else {
                    break Attempt::Failed { next_start };
                };
                if heat > hot {
                    break Attempt::Abandoned;
                }
                (pc, position) = choice;
            }
        };
        program.heat.set(heat);
        Ok(attempt)
    }

    #[inline(always)]
    fn push(&mut self, entry: Entry) -> Result<(), Abort> {
        if self.stack.len() == self.stack.capacity() {
            self.grow_stack()?;
        }
        self.stack.push(entry);
        Ok(())
    }

    #[inline(always)]
    fn log_and_set(&mut self, register: u32, value: u32) -> Result<bool, Abort> {
        let old = std::mem::replace(&mut self.registers[register as usize], value);
        self.push(Entry { pc: RESTORE, position: register, bound: old }).map(|()| true)
    }

    /// Returns to the latest choice: the instruction and position to go on from.
    #[inline(always)]
    fn backtrack<U: CodeUnit>(
        &mut self,
        program: &Program,
        text: &[U],
        poll: Poll,
    ) -> Result<Option<(usize, usize)>, Abort> {
        while let Some(entry) = self.stack.pop() {
            let (pc, position) = (entry.pc as usize, entry.position as usize);
            match program.ops.get(pc) {
                Some(&Op::Fork { alternative, .. }) => {
                    self.burn_fuel(text.len(), poll)?;
                    return Ok(Some((alternative as usize, position)));
                }
                Some(&Op::Run(run)) => {
                    self.burn_fuel(text.len(), poll)?;
                    if let Some(mut position) = next_choice(program, run, text, position)
                        && self.settle(program, pc, run, text, &mut position, entry.bound as usize)?
                    {
                        return Ok(Some((pc + 1, position)));
                    }
                }
                _ => self.registers[position] = entry.bound,
            }
        }
        Ok(None)
    }

    /// Moves the end of a greedy or lazy run towards `bound` until the rest of the pattern has a chance there, and
    /// leaves the further ends as a choice.
    #[inline]
    fn settle<U: CodeUnit>(
        &mut self,
        program: &Program,
        pc: usize,
        run: Run,
        text: &[U],
        position: &mut usize,
        bound: usize,
    ) -> Result<bool, Abort> {
        let follower = &program.firsts[pc + 1];
        while !follower.admits(text, *position) {
            let Some(next) = next_choice(program, run, text, *position).filter(|_| *position != bound) else {
                return Ok(false);
            };
            *position = next;
        }
        if *position != bound {
            self.push(Entry { pc: pc as u32, position: *position as u32, bound: bound as u32 })?;
        }
        Ok(true)
    }
}

/// Runs an instruction that consumes or inspects characters, and gives the position after it.
#[inline(always)]
pub fn test<U: CodeUnit>(program: &Program, op: Op, text: &[U], registers: &[u32], position: usize) -> Option<usize> {
    let consume = |class: u32, backward: bool, points: bool| {
        let (point, next) = step(text, position, backward, points)?;
        program.classes[class as usize].contains(point).then_some(next)
    };
    match op {
        Op::Unit(unit) => (text.get(position)?.unit() == unit).then_some(position + 1),
        Op::Class(class) => consume(class, false, false),
        Op::Point(class) => consume(class, false, true),
        Op::Back { class, points } => consume(class, true, points),
        Op::Assert(assertion) => holds(assertion, text, position).then_some(position),
        Op::BackReference { register, case, backward } => {
            let (from, to) = (registers[register as usize], registers[register as usize + 1]);
            let captured = if from == UNSET || to == UNSET { &[] } else { &text[from as usize..to as usize] };
            match_again(text, position, captured, case, backward, program.pairs)
        }
        _ => unreachable!("not a test"),
    }
}

/// Where the members of the run's class end.
#[inline(always)]
fn run_end<U: CodeUnit>(program: &Program, run: Run, text: &[U], mut position: usize) -> usize {
    let class = &program.classes[run.class as usize];
    if size_of::<U>() == 1 || !run.points {
        return position + text[position..].iter().take_while(|&&unit| class.contains(unit.into())).count();
    }
    while let Some((_, next)) = step(text, position, false, true).filter(|&(point, _)| class.contains(point)) {
        position = next;
    }
    position
}

/// The end of a run with one character fewer if it is greedy, or one more if it is lazy.
#[inline(always)]
fn next_choice<U: CodeUnit>(program: &Program, run: Run, text: &[U], position: usize) -> Option<usize> {
    if run.mode == RunMode::Greedy {
        let before = position.checked_sub(1)?;
        return Some(before - usize::from(run.points && splits_pair(text, before)));
    }
    let (point, next) = step(text, position, false, run.points)?;
    program.classes[run.class as usize].contains(point).then_some(next)
}
