//! The search for a match, and the memory that it works in.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use super::input::splits_pair;
use super::native::Native;
use super::program::{Program, UNSET};
use super::{Poll, Regexp};
use crate::codegen::CodeCache;
use crate::unicode::{CodeUnit, Units};

/// The most entries on the backtrack stack, which then takes 384 MB.
const MAX_STACK: usize = 1 << 25;
/// A larger stack is given back after the search.
const KEPT_STACK: usize = 1 << 16;
/// The attempts and backtracks between two polls, in a text of up to `SHORT_TEXT` code units.
const FUEL: u32 = 1 << 10;
const SHORT_TEXT: usize = 1 << 15;
/// What it costs to begin a scan, in the interpreter's steps.
const SCAN_HEAT: usize = 6;
/// The bytes of machine code that a matcher may hold. Patterns that find it full stay interpreted.
const CODE_CAPACITY: usize = 16 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The interpreter's steps after which a small pattern is compiled to machine code; a large one takes more. With
    /// `None`, no memory is made executable.
    pub hot: Option<u32>,
    /// Whether to scan with AVX2, if the processor has it.
    pub vectors: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { hot: None, vectors: true }
    }
}

/// Why a search gave no answer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Abort {
    /// The poll asked to stop.
    Interrupted,
    /// The backtrack stack reached its greatest size.
    StackOverflow,
    /// It reached [`Matcher::max_memory`].
    OutOfMemory,
}

/// A choice left to try, or a register to restore.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Entry {
    pub pc: u32,
    pub position: u32,
    pub bound: u32,
}

/// How a search from some start ended.
pub(super) enum Outcome {
    /// The registers hold the match.
    Matched,
    Failed,
    Interrupted,
    /// It is to go on from this start: natively, or with a larger stack.
    Abandoned(usize),
}

pub(super) enum Attempt {
    Matched {
        end: usize,
    },
    Failed {
        next_start: usize,
    },
    /// The program has become hot.
    Abandoned,
}

/// Each attempt or backtrack may pass over the whole text, so a long text gets fewer between two polls.
#[inline]
pub(super) fn fuel_for(length: usize) -> u32 {
    (FUEL / (1 + length / SHORT_TEXT) as u32).max(1)
}

/// Runs any number of patterns, one at a time. It allocates only to grow.
pub struct Matcher {
    pub(super) registers: Vec<u32>,
    pub(super) stack: Vec<Entry>,
    pub(super) fuel: u32,
    /// The bytes that the backtrack stack may take.
    pub max_memory: usize,
    settings: Settings,
    code_cache: Option<Rc<RefCell<CodeCache>>>,
}

impl Matcher {
    pub fn new(settings: Settings) -> Matcher {
        Matcher {
            registers: Vec::new(),
            stack: Vec::new(),
            fuel: FUEL,
            max_memory: usize::MAX,
            settings,
            code_cache: None,
        }
    }

    /// Where the machine code goes. Each compiled pattern shares it, and frees its own part.
    pub fn code_cache(&mut self) -> &Rc<RefCell<CodeCache>> {
        self.code_cache.get_or_insert_with(|| Rc::new(RefCell::new(CodeCache::new(CODE_CAPACITY))))
    }

    /// Finds the first match from `start` on, or at `start` alone if `sticky`. The pattern's own `g` and `y` flags
    /// play no part.
    #[inline(always)]
    pub fn search(
        &mut self,
        regexp: &Regexp,
        text: Units,
        start: usize,
        sticky: bool,
        poll: Poll,
    ) -> Result<Option<Range<usize>>, Abort> {
        let matched = match text {
            Units::Latin1(text) => self.search_in(regexp.program(false), text, start, sticky, poll),
            Units::Utf16(text) => self.search_in(regexp.program(true), text, start, sticky, poll),
        };
        Ok(matched?.then(|| self.registers[0] as usize..self.registers[1] as usize))
    }

    /// What a group took in the match that the last search found.
    #[inline(always)]
    pub fn group(&self, group: usize) -> Option<Range<usize>> {
        let (start, end) = (self.registers[2 * group], self.registers[2 * group + 1]);
        (end != UNSET).then_some(start as usize..end as usize)
    }

    #[inline(never)]
    fn search_in<U: CodeUnit>(
        &mut self,
        program: &Program,
        text: &[U],
        mut start: usize,
        sticky: bool,
        poll: Poll,
    ) -> Result<bool, Abort> {
        let Some(mut last) = text.len().checked_sub(program.min_length as usize) else { return Ok(false) };
        start -= usize::from(program.pairs && splits_pair(text, start));
        if program.anchored {
            last = 0;
        } else if sticky {
            last = last.min(start);
        }
        start = start.max(text.len().saturating_sub(program.max_distance_to_end as usize));
        if start > last {
            return Ok(false);
        }
        if text.len() >= SHORT_TEXT {
            self.fuel = self.fuel.min(fuel_for(text.len()));
        }
        if let Some(Some(native)) = program.native.get() {
            match native.run(self, program, text, (start, last), poll) {
                Outcome::Matched => return Ok(true),
                Outcome::Failed => return Ok(false),
                Outcome::Interrupted => return Err(Abort::Interrupted),
                Outcome::Abandoned(again) => start = again,
            }
        }
        self.search_slowly(program, text, (start, last), poll)
    }

    /// A search that must interpret, compile, or make room.
    #[inline(never)]
    fn search_slowly<U: CodeUnit>(
        &mut self,
        program: &Program,
        text: &[U],
        (mut start, last): (usize, usize),
        poll: Poll,
    ) -> Result<bool, Abort> {
        self.registers.resize(self.registers.len().max(program.register_count as usize), UNSET);
        let result = loop {
            let outcome = match program.native.get() {
                Some(Some(native)) => match native.run(self, program, text, (start, last), poll) {
                    Outcome::Abandoned(_) if poll() => Ok(Outcome::Interrupted),
                    outcome @ Outcome::Abandoned(_) => self.grow_stack().map(|()| outcome),
                    outcome => Ok(outcome),
                },
                _ => self.warm_up(program, text, (start, last), poll),
            };
            match outcome {
                Ok(Outcome::Abandoned(again)) => start = again,
                Ok(Outcome::Interrupted) => break Err(Abort::Interrupted),
                outcome => break outcome.map(|outcome| matches!(outcome, Outcome::Matched)),
            }
        };
        if self.stack.capacity() > KEPT_STACK {
            self.stack = Vec::new();
        }
        result
    }

    /// Interprets until it is time to compile.
    fn warm_up<U: CodeUnit>(
        &mut self,
        program: &Program,
        text: &[U],
        (mut start, last): (usize, usize),
        poll: Poll,
    ) -> Result<Outcome, Abort> {
        let Settings { hot, vectors } = self.settings;
        let hot = hot.filter(|_| program.native.get().is_none());
        let hot = hot.map_or(usize::MAX, |hot| hot as usize * (64 + program.ops.len()) / 64);
        // A failed attempt puts back whatever the next one could read.
        self.registers[..2 * program.group_count as usize].fill(UNSET);
        while program.heat.get() < hot {
            if let Some(scanner) = &program.scanner {
                let candidate = scanner.find(text, start, last, vectors).unwrap_or(last + 1);
                program.heat.update(|heat| heat + SCAN_HEAT + (candidate - start) / 16);
                start = candidate;
            }
            if start > last {
                return Ok(Outcome::Failed);
            }
            self.burn_fuel(text.len(), poll)?;
            let attempt = if program.pairs && splits_pair(text, start) {
                Attempt::Failed { next_start: start + 1 }
            } else {
                self.interpret(program, text, start, hot, poll)?
            };
            match attempt {
                Attempt::Matched { end } => {
                    self.registers[..2].copy_from_slice(&[start as u32, end as u32]);
                    return Ok(Outcome::Matched);
                }
                Attempt::Failed { next_start } if next_start > last => return Ok(Outcome::Failed),
                Attempt::Failed { next_start } => start = next_start,
                Attempt::Abandoned => break,
            }
        }
        program.native.get_or_init(|| Native::compile::<U>(program, vectors, self.code_cache()));
        Ok(Outcome::Abandoned(start))
    }

    #[inline(always)]
    pub(super) fn burn_fuel(&mut self, length: usize, poll: Poll) -> Result<(), Abort> {
        self.fuel -= 1;
        if self.fuel == 0 {
            self.fuel = fuel_for(length);
            if poll() {
                return Err(Abort::Interrupted);
            }
        }
        Ok(())
    }

    #[cold]
    pub(super) fn grow_stack(&mut self) -> Result<(), Abort> {
        let capacity = (2 * self.stack.capacity()).max(64);
        if capacity > MAX_STACK {
            return Err(Abort::StackOverflow);
        }
        if capacity * size_of::<Entry>() > self.max_memory {
            return Err(Abort::OutOfMemory);
        }
        self.stack.try_reserve_exact(capacity - self.stack.len()).map_err(|_| Abort::StackOverflow)
    }
}
