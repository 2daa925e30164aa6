//! The instructions of the backtracking machine, which the interpreter runs and the native compiler translates.
//!
//! The machine has a position, registers, and a stack of what to do when a step fails: choices left to try, and old
//! values of registers to put back. Group `n` lives in registers `2n` and `2n + 1`; loops and lookarounds use those
//! after the groups.

use std::cell::{Cell, OnceCell};

use super::filter::{Class, Filter};
use super::native::Native;
use super::scan::Scanner;
use super::tree::Assertion;
use crate::unicode::CaseRule;

/// The value of a register that holds no position.
pub const UNSET: u32 = u32::MAX;

/// A pattern, compiled for one width of input.
pub struct Program {
    pub ops: Vec<Op>,
    pub classes: Vec<Class>,
    /// For each instruction, what must come next in the input if running from there is to get anywhere.
    pub firsts: Vec<Filter>,
    /// Including group 0, whose registers are set once the match is complete.
    pub group_count: u32,
    pub register_count: u32,
    /// Whether the input can hold surrogate pairs that count as one character.
    pub pairs: bool,
    pub min_length: u32,
    /// Whether a match starts at the start of the input.
    pub anchored: bool,
    /// How far from the end of the input a match can start.
    pub max_distance_to_end: u32,
    pub scanner: Option<Scanner>,
    /// The steps that the interpreter has taken.
    pub heat: Cell<usize>,
    /// Set once the program is hot; to `None` if it could not be compiled.
    pub native: OnceCell<Option<Native>>,
}

/// `class` indexes [`Program::classes`], and targets index [`Program::ops`].
#[derive(Clone, Copy, Debug)]
pub enum Op {
    Unit(u16),
    /// One code unit.
    Class(u32),
    /// One code point.
    Point(u32),
    /// The code unit before the position, or the code point if `points`.
    Back {
        class: u32,
        points: bool,
    },
    Run(Run),
    Assert(Assertion),
    BackReference {
        register: u32,
        case: Option<CaseRule>,
        backward: bool,
    },
    /// Goes on, and leaves `alternative` as a choice. If `guarded`, it goes straight there when the input rules out
    /// the next instruction; if also `exclusive`, the input never allows both, so no choice is left.
    Fork {
        alternative: u32,
        guarded: bool,
        exclusive: bool,
    },
    Jump(u32),
    JumpIfBelow {
        register: u32,
        bound: u32,
        target: u32,
    },
    /// Stores the position. The old value is `logged` on the stack unless nothing can read it again.
    Save {
        register: u32,
        logged: bool,
    },
    /// Logs and stores.
    Set {
        register: u32,
        value: u32,
    },
    /// Logs and adds one.
    Increment(u32),
    /// Fails at the position that the register holds, which ends a loop whose body consumed nothing.
    Progress(u32),
    /// Opens a lookaround: stores the position and, in the next register, the height of the stack. Matching
    /// continues from this position at `resume`.
    Mark {
        register: u32,
        resume: u32,
    },
    /// Closes a lookaround: returns to the marked position, and forgets the choices made since.
    Cut(u32),
    Fail,
    Match,
}

/// Up to `max` characters of one class. However many it takes, it leaves at most one entry on the stack.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub class: u32,
    pub max: u32,
    pub mode: RunMode,
    /// Whether it steps by code points, in which case it is unbounded.
    pub points: bool,
    /// Whether it opens the pattern. If the attempt fails, so would any that started within the run.
    pub leading: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum RunMode {
    /// All `max` of them.
    Exact,
    /// As many as there are, since giving any back cannot help.
    Possessive,
    Greedy,
    Lazy,
}

impl Op {
    /// Where control goes from the instruction at `pc`, other than by failing.
    pub fn successors(self, pc: usize) -> impl Iterator<Item = usize> {
        let (falls_through, target) = match self {
            Op::Fork { alternative: target, .. } | Op::JumpIfBelow { target, .. } => (true, Some(target)),
            Op::Jump(target) => (false, Some(target)),
            Op::Fail | Op::Match => (false, None),
            _ => (true, None),
        };
        falls_through.then_some(pc + 1).into_iter().chain(target.map(|target| target as usize))
    }
}
