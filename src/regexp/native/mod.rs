//! Machine code for hot programs.
//!
//! The code does a whole search: it scans for a start, and tries there. It is the same machine as the interpreter,
//! on the same registers and stack, with three economies: neighbouring
//! characters share a bounds check and a comparison; a failure jumps straight to its handler wherever the top of the
//! stack is known; and runs that stop at a few characters are scanned with vectors. What is rare calls back into Rust.

mod characters;
mod generate;
mod scan;

use std::cell::RefCell;
use std::rc::Rc;

use super::Poll;
use super::interpret::test;
use super::matcher::{Entry, Matcher, Outcome, fuel_for};
use super::program::Program;
use crate::codegen::x64::Assembler;
use crate::codegen::{Code, CodeCache};
use crate::unicode::CodeUnit;

/// Larger programs stay interpreted.
const MAX_OPS: usize = 1 << 16;

/// What generated code reads and writes, through `rdi`. Its layout does not depend on `U`.
#[repr(C)]
struct Context<'a, U> {
    text: *const U,
    length: usize,
    registers: *mut u32,
    /// The first entry, and the end of the space for entries.
    stack: *mut Entry,
    stack_end: *mut Entry,
    /// Of the current attempt.
    start: usize,
    last_start: usize,
    next_start: usize,
    fuel: u32,
    program: &'a Program,
    poll: Poll<'a>,
}

// What the code returns.
const MATCHED: u32 = 0;
const FAILED: u32 = 1;
const STACK_FULL: u32 = 2;
const INTERRUPTED: u32 = 3;

/// In place of an instruction for [`call_out`]: poll, and refill the fuel.
const POLL: u32 = u32::MAX;

/// Runs the test at `pc` for generated code. It gives the new position, or -1 to fail.
extern "C" fn call_out<U: CodeUnit>(context: &mut Context<U>, position: usize, pc: u32) -> isize {
    let program = context.program;
    let result = if pc == POLL {
        context.fuel = fuel_for(context.length);
        (!(context.poll)()).then_some(position)
    } else {
        // SAFETY: `Native::run` took both from slices of these lengths, which outlive the call.
        let (text, registers) = unsafe {
            let registers = std::slice::from_raw_parts(context.registers, program.register_count as usize);
            (std::slice::from_raw_parts(context.text, context.length), registers)
        };
        test(program, program.ops[pc as usize], text, registers, position)
    };
    result.map_or(-1, |position| position as isize)
}

/// A program's code, which is freed with it.
pub struct Native {
    entry: usize,
    code: Code,
    cache: Rc<RefCell<CodeCache>>,
}

impl Native {
    /// Returns `None` if the program is too large, or the cache is full or may not be executed.
    pub fn compile<U: CodeUnit>(program: &Program, vectors: bool, shared: &Rc<RefCell<CodeCache>>) -> Option<Native> {
        if program.ops.len() > MAX_OPS {
            return None;
        }
        let call_out = call_out::<U> as *const () as usize;
        let mut asm = Assembler::default();
        let mut cache = shared.borrow_mut();
        cache.begin(&mut asm).ok()?;
        generate::generate(
            &mut asm,
            program,
            size_of::<U>() as u8,
            vectors && is_x86_feature_detected!("avx2"),
            call_out,
        );
        let code = cache.add(&mut asm).ok()?;
        let entry = code.instructions.start;
        if let Some(journal) = cache.journal_mut() {
            let piece = journal.piece_mut(entry);
            piece.name = format!("regexp_{entry:x}");
            piece.helpers.push((call_out, "regexp_call_out"));
        }
        let installed = cache.install();
        drop(cache);
        let native = Native { entry, code, cache: Rc::clone(shared) };
        installed.ok().map(|()| native)
    }

    /// Tries the starts up to `last_start`, which is within the text. `program` and `U` are those it was compiled for.
    /// It abandons the search if the matcher needs more registers or stack.
    #[inline(always)]
    pub(super) fn run<U: CodeUnit>(
        &self,
        matcher: &mut Matcher,
        program: &Program,
        text: &[U],
        (start, last_start): (usize, usize),
        poll: Poll,
    ) -> Outcome {
        if matcher.stack.capacity() == 0 || matcher.registers.len() < program.register_count as usize {
            return Outcome::Abandoned(start);
        }
        let stack = matcher.stack.as_mut_ptr();
        let mut context = Context {
            text: text.as_ptr(),
            length: text.len(),
            registers: matcher.registers.as_mut_ptr(),
            stack,
            stack_end: stack.wrapping_add(matcher.stack.capacity()),
            start,
            last_start,
            next_start: 0,
            fuel: matcher.fuel,
            program,
            poll,
        };
        // SAFETY: `entry` is installed code with this signature, kept alive by `self`. Given starts within the text, it
        // reads only the text's pages, and writes only the context, the program's registers and the stack's capacity.
        let status = unsafe {
            std::mem::transmute::<usize, extern "C" fn(&mut Context<U>, usize) -> u32>(self.entry)(&mut context, start)
        };
        matcher.fuel = context.fuel;
        match status {
            MATCHED => Outcome::Matched,
            FAILED => Outcome::Failed,
            STACK_FULL => Outcome::Abandoned(context.start),
            _ => Outcome::Interrupted,
        }
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        self.cache.borrow_mut().free(std::mem::take(&mut self.code));
    }
}
