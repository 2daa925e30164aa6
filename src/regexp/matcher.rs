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
/// The attempts and backtracks between two polls.
pub const FUEL: u32 = 1 << 10;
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
    /// Compiling takes about as long as these steps.
    fn default() -> Settings {
        Settings { hot: Some(6000), vectors: true }
    }
}

/// Why a search gave no answer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Abort {
    /// The poll asked to stop.
    Interrupted,
    /// The backtrack stack reached its limit.
    StackOverflow,
}

/// A choice left to try, or a register to restore.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Entry {
    pub pc: u32,
    pub position: u32,
    pub bound: u32,
}

pub(super) enum Attempt {
    Matched {
        start: usize,
        end: usize,
    },
    Failed {
        next_start: usize,
    },
    /// To be made again: natively, or with a larger stack.
    Abandoned {
        start: usize,
    },
}

/// Runs any number of patterns, one at a time. It allocates only to grow.
pub struct Matcher {
    pub(super) registers: Vec<u32>,
    pub(super) stack: Vec<Entry>,
    pub(super) fuel: u32,
    pub settings: Settings,
    code_cache: Option<Rc<RefCell<CodeCache>>>,
}

impl Default for Matcher {
    fn default() -> Matcher {
        Matcher {
            registers: Vec::new(),
            stack: Vec::new(),
            fuel: FUEL,
            settings: Settings::default(),
            code_cache: None,
        }
    }
}

impl Matcher {
    /// Where the machine code goes. Each compiled pattern shares it, and frees its own part.
    pub fn code_cache(&mut self) -> &Rc<RefCell<CodeCache>> {
        self.code_cache.get_or_insert_with(|| Rc::new(RefCell::new(CodeCache::new(CODE_CAPACITY))))
    }

    /// Finds the first match from `start` on, or at `start` alone if `sticky`. The pattern's own `g` and `y` flags
    /// play no part.
    #[inline]
    pub fn search(
        &mut self,
        regexp: &Regexp,
        text: Units,
        start: usize,
        sticky: bool,
        poll: Poll,
    ) -> Result<Option<Range<usize>>, Abort> {
        let result = match text {
            Units::Latin1(text) => self.search_in(regexp.program(false), text, start, sticky, poll),
            Units::Utf16(text) => self.search_in(regexp.program(true), text, start, sticky, poll),
        };
        if self.stack.capacity() > KEPT_STACK {
            self.stack = Vec::new();
        }
        result
    }

    /// What a group took in the match that the last search found.
    #[inline]
    pub fn group(&self, group: usize) -> Option<Range<usize>> {
        let (start, end) = (self.registers[2 * group], self.registers[2 * group + 1]);
        (end != UNSET).then_some(start as usize..end as usize)
    }

    fn search_in<U: CodeUnit>(
        &mut self,
        program: &Program,
        text: &[U],
        mut start: usize,
        sticky: bool,
        poll: Poll,
    ) -> Result<Option<Range<usize>>, Abort> {
        let Some(mut last) = text.len().checked_sub(program.min_length as usize) else { return Ok(None) };
        start -= usize::from(program.pairs && splits_pair(text, start));
        if program.anchored {
            last = 0;
        } else if sticky {
            last = last.min(start);
        }
        start = start.max(text.len().saturating_sub(program.max_distance_to_end as usize));
        // A failed attempt puts back whatever the next one could read.
        self.registers.clear();
        self.registers.resize(program.register_count as usize, UNSET);
        while start <= last {
            if let Some(scanner) = &program.scanner {
                let Some(candidate) = scanner.find(text, start, last, self.settings.vectors) else { break };
                start = candidate;
            }
            if program.pairs && splits_pair(text, start) {
                start += 1;
                continue;
            }
            self.burn_fuel(poll)?;
            let attempt = match program.native.get() {
                Some(Some(native)) => native.run(self, program, text, (start, last), poll)?,
                _ => self.warm_up(program, text, start, poll)?,
            };
            match attempt {
                Attempt::Matched { start, end } => {
                    self.registers[..2].copy_from_slice(&[start as u32, end as u32]);
                    return Ok(Some(start..end));
                }
                Attempt::Failed { next_start } => start = next_start,
                Attempt::Abandoned { start: again } => {
                    self.registers.fill(UNSET);
                    start = again;
                }
            }
        }
        Ok(None)
    }

    /// Interprets an attempt, unless it is time to compile.
    #[inline(never)]
    fn warm_up<U: CodeUnit>(
        &mut self,
        program: &Program,
        text: &[U],
        start: usize,
        poll: Poll,
    ) -> Result<Attempt, Abort> {
        let hot = self.settings.hot.filter(|_| program.native.get().is_none());
        let hot = hot.map_or(usize::MAX, |hot| hot as usize * (64 + program.ops.len()) / 64);
        if program.heat.get() < hot {
            return self.interpret(program, text, start, hot, poll);
        }
        program.native.get_or_init(|| Native::compile::<U>(program, self.code_cache()));
        Ok(Attempt::Abandoned { start })
    }

    #[inline(always)]
    pub(super) fn burn_fuel(&mut self, poll: Poll) -> Result<(), Abort> {
        self.fuel -= 1;
        if self.fuel == 0 {
            self.fuel = FUEL;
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
        self.stack.try_reserve_exact(capacity - self.stack.len()).map_err(|_| Abort::StackOverflow)
    }
}
