//! Translates a program's control flow and backtracking.
//!
//! The code is a System V function of a [`Context`] and a start. It keeps to caller-saved registers, so it has no frame.
//! First come the instructions in order, then a *handler* for each that leaves an entry on the stack.

use std::mem::offset_of;

use super::{Context, FAILED, INTERRUPTED, MATCHED, POLL, STACK_FULL};
use crate::codegen::x64::Gpr::{R8, R9, R10, R11, Rax, Rcx, Rdi, Rdx, Rsi, Rsp};
use crate::codegen::x64::Size::{Dword, Qword};
use crate::codegen::x64::{Addr, Alu, Assembler, Cc, Data, Gpr, Label, Target};
use crate::regexp::analysis;
use crate::regexp::matcher::Entry;
use crate::regexp::program::{Op, Program, Run, RunMode, UNSET};
use crate::regexp::set::CharSet;
use crate::regexp::tree::{Assertion, UNBOUNDED};

const CONTEXT: Gpr = Rdi;
/// In code units.
pub const POSITION: Gpr = Rsi;
pub const TEXT: Gpr = R8;
pub const LENGTH: Gpr = R9;
const REGISTERS: Gpr = R10;
/// Just beyond the top entry.
const STACK: Gpr = R11;

const ENTRY_SIZE: i32 = size_of::<Entry>() as i32;

macro_rules! context {
    ($field:ident) => {
        Addr::at(CONTEXT, offset_of!(Context<u8>, $field) as i32)
    };
}

/// A field of the top entry.
macro_rules! top {
    ($field:ident) => {
        Addr::at(STACK, offset_of!(Entry, $field) as i32 - ENTRY_SIZE)
    };
}

fn register(index: u32) -> Addr {
    Addr::at(REGISTERS, 4 * index as i32)
}

/// What is known of the top of the stack on reaching an instruction.
#[derive(Clone, Copy, PartialEq)]
enum Top {
    Unreached,
    Empty,
    LeftBy(usize),
    Unknown,
}

fn leaves_entry(op: Op) -> bool {
    match op {
        Op::Fork { exclusive, .. } => !exclusive,
        Op::Run(run) => matches!(run.mode, RunMode::Greedy | RunMode::Lazy),
        Op::Save { logged, .. } => logged,
        Op::Set { .. } | Op::Increment(_) => true,
        _ => false,
    }
}

fn tops(ops: &[Op]) -> Vec<Top> {
    let mut tops = vec![Top::Unreached; ops.len()];
    let mut pending = vec![(0, Top::Empty)];
    while let Some((pc, top)) = pending.pop() {
        let top = if tops[pc] == Top::Unreached || tops[pc] == top { top } else { Top::Unknown };
        if std::mem::replace(&mut tops[pc], top) != top {
            let after = match ops[pc] {
                Op::Cut(_) => Top::Unknown,
                op if leaves_entry(op) => Top::LeftBy(pc),
                _ => top,
            };
            pending.extend(ops[pc].successors(pc).zip([after, top]));
        }
    }
    tops
}

#[derive(Clone, Copy)]
struct Labels {
    start: Label,
    handler: Label,
    /// The loop in a run's handler, and where that rejoins the run.
    next_choice: Label,
    settled: Label,
}

pub struct Generator<'a> {
    pub asm: &'a mut Assembler,
    pub program: &'a Program,
    /// The bytes in a code unit.
    pub width: u8,
    /// The latest tables, for sharing.
    pub tables: Vec<(CharSet, Data)>,
    tops: Vec<Top>,
    labels: Vec<Labels>,
    /// By the number in an entry's `pc`.
    handlers: Vec<Label>,
    /// The handler of the empty stack.
    failed: Label,
    /// Goes to the top entry's handler.
    dispatch: Label,
    stack_full: Label,
    call_out: Label,
    poll: Label,
}

pub fn generate(asm: &mut Assembler, program: &Program, width: u8, vectors: bool, call_out_address: usize) {
    let mut label = || asm.new_label();
    let labels = program
        .ops
        .iter()
        .map(|_| Labels { start: label(), handler: label(), next_choice: label(), settled: label() })
        .collect();
    let [failed, dispatch, stack_full, call_out, poll] = std::array::from_fn(|_| label());
    let (tops, tables, handlers) = (tops(&program.ops), Vec::new(), vec![failed]);
    let mut generator =
        Generator { asm, program, width, tables, tops, labels, handlers, failed, dispatch, stack_full, call_out, poll };
    generator.search(vectors);
    for (pc, &op) in program.ops.iter().enumerate() {
        if leaves_entry(op) && generator.tops[pc] != Top::Unreached {
            generator.handler(pc, op);
        }
    }
    generator.stubs(call_out_address);
}

impl Generator<'_> {
    fn load_context(&mut self) {
        self.asm.mov(Qword, TEXT, context!(text));
        self.asm.mov(Qword, LENGTH, context!(length));
        self.asm.mov(Qword, REGISTERS, context!(registers));
    }

    fn leave(&mut self, status: u32) {
        self.asm.mov_imm(Rax, status.into());
        self.asm.ret();
    }

    fn search(&mut self, vectors: bool) {
        let program = self.program;
        let skips = program.ops.iter().any(|op| matches!(op, Op::Run(Run { leading: true, .. })));
        let [next_start, exhausted] = std::array::from_fn(|_| self.asm.new_label());
        self.load_context();
        self.asm.mov(Qword, STACK, context!(stack));
        self.asm.alu_imm(Alu::Add, Qword, STACK, ENTRY_SIZE);
        self.asm.store_imm(Dword, top!(pc), 0);
        // A failed attempt puts back whatever the next one could read.
        (1..program.group_count).for_each(|group| self.asm.store_imm(Qword, register(2 * group), UNSET as i32));

        let again = self.asm.here();
        let scanner = program.scanner.as_ref().filter(|_| vectors);
        if let Some(scanner) = scanner {
            self.scan(scanner, context!(last_start), exhausted);
        }
        if program.pairs {
            self.jump_if_within_pair(next_start);
        }
        self.asm.store(Qword, context!(start), POSITION);
        if skips {
            self.asm.store(Qword, context!(next_start), POSITION);
        }
        self.attempt();

        self.asm.bind(self.failed);
        self.asm.mov(Dword, POSITION, if skips { context!(next_start) } else { context!(start) });
        self.asm.bind(next_start);
        self.asm.alu_imm(Alu::Add, Dword, POSITION, 1);
        self.asm.alu(Alu::Cmp, Qword, POSITION, context!(last_start));
        self.asm.jcc(Cc::A, exhausted);
        if scanner.is_none() && !program.anchored {
            self.require(analysis::firsts(program, true)[0], next_start);
        }
        self.burn_fuel(Some(again));
        self.asm.bind(exhausted);
        self.leave(FAILED);
    }

    fn attempt(&mut self) {
        let ops = &self.program.ops;
        let mut is_target = vec![false; ops.len()];
        for (pc, op) in ops.iter().enumerate() {
            op.successors(pc).filter(|&next| next != pc + 1).for_each(|next| is_target[next] = true);
        }
        let mut pc = 0;
        while pc < ops.len() {
            let is_unit = |pc: usize| matches!(ops[pc], Op::Unit(_) | Op::Class(_));
            let end = (pc + 1..ops.len()).find(|&next| !is_unit(pc) || !is_unit(next) || is_target[next]);
            let end = end.unwrap_or(ops.len());
            self.asm.bind(self.labels[pc].start);
            match self.tops[pc] {
                Top::Unreached => {}
                _ if is_unit(pc) => self.units(&ops[pc..end], self.on_failure(pc)),
                _ => self.op(pc, ops[pc]),
            }
            pc = end;
        }
    }

    /// Where to go when the instruction at `pc` fails.
    fn on_failure(&self, pc: usize) -> Label {
        match self.tops[pc] {
            Top::Empty => self.failed,
            Top::LeftBy(pc) => self.labels[pc].handler,
            Top::Unreached | Top::Unknown => self.dispatch,
        }
    }

    fn start_of(&self, pc: u32) -> Label {
        self.labels[pc as usize].start
    }

    /// Pushes an entry for the handler of `pc`. Its other fields are the caller's to fill.
    fn push(&mut self, pc: usize) {
        self.asm.alu(Alu::Cmp, Qword, STACK, context!(stack_end));
        self.asm.jcc(Cc::Ae, self.stack_full);
        self.asm.alu_imm(Alu::Add, Qword, STACK, ENTRY_SIZE);
        self.asm.store_imm(Dword, top!(pc), self.handlers.len() as i32);
        self.handlers.push(self.labels[pc].handler);
    }

    fn pop(&mut self) {
        self.asm.alu_imm(Alu::Sub, Qword, STACK, ENTRY_SIZE);
    }

    fn log(&mut self, pc: usize, index: u32) {
        self.push(pc);
        self.asm.mov(Dword, Rax, register(index));
        self.asm.store(Dword, top!(bound), Rax);
    }

    /// Counts a step towards the next poll, and goes on at `next`, or else below.
    fn burn_fuel(&mut self, next: Option<Label>) {
        let below = self.asm.new_label();
        self.asm.alu_imm(Alu::Sub, Dword, context!(fuel), 1);
        self.asm.jcc(Cc::Ne, next.unwrap_or(below));
        self.asm.call(Target::Label(self.poll));
        next.into_iter().for_each(|next| self.asm.jmp(next));
        self.asm.bind(below);
    }

    fn op(&mut self, pc: usize, op: Op) {
        let fail = self.on_failure(pc);
        match op {
            Op::Unit(_) | Op::Class(_) => unreachable!("code units are translated in groups"),
            Op::Point(class) => {
                self.asm.alu(Alu::Cmp, Dword, POSITION, LENGTH);
                self.asm.jcc(Cc::Ae, fail);
                self.consume(class, true, fail);
            }
            Op::Back { class, points: false } => self.consume_backward(class, fail),
            Op::Assert(assertion) if !matches!(assertion, Assertion::WordBoundary { folded: true, .. }) => {
                self.assertion(assertion, fail);
            }
            Op::BackReference { register: index, case: None, backward: false } if !self.program.pairs => {
                self.consume_again([register(index), register(index + 1)], fail);
            }
            Op::Back { .. } | Op::Assert(_) | Op::BackReference { .. } => {
                self.asm.mov_imm(Rdx, pc as u64);
                self.asm.call(Target::Label(self.call_out));
                self.asm.jcc(Cc::S, fail);
            }
            Op::Run(run) => self.run(pc, run, fail),
            Op::Fork { alternative, guarded, exclusive } => {
                if guarded {
                    self.require(self.program.firsts[pc + 1], self.start_of(alternative));
                }
                if !exclusive {
                    self.push(pc);
                    self.asm.store(Dword, top!(position), POSITION);
                }
            }
            Op::Jump(target) => self.asm.jmp(self.start_of(target)),
            Op::JumpIfBelow { register: index, bound, target } => {
                self.asm.alu_imm(Alu::Cmp, Dword, register(index), bound as i32);
                self.asm.jcc(Cc::B, self.start_of(target));
            }
            Op::Save { register: index, logged } => {
                if logged {
                    self.log(pc, index);
                }
                self.asm.store(Dword, register(index), POSITION);
            }
            Op::Set { register: index, value } => {
                self.log(pc, index);
                self.asm.store_imm(Dword, register(index), value as i32);
            }
            Op::Increment(index) => {
                self.log(pc, index);
                self.asm.alu_imm(Alu::Add, Dword, register(index), 1);
            }
            Op::Progress(index) => {
                self.asm.alu(Alu::Cmp, Dword, POSITION, register(index));
                self.asm.jcc(Cc::E, fail);
            }
            Op::Mark { register: index, .. } => {
                self.asm.store(Dword, register(index), POSITION);
                self.asm.mov(Qword, Rax, STACK);
                self.asm.alu(Alu::Sub, Qword, Rax, context!(stack));
                self.asm.store(Dword, register(index + 1), Rax);
            }
            Op::Cut(index) => {
                self.asm.mov(Dword, POSITION, register(index));
                self.asm.mov(Dword, STACK, register(index + 1));
                self.asm.alu(Alu::Add, Qword, STACK, context!(stack));
                self.burn_fuel(None);
            }
            Op::Fail => self.asm.jmp(fail),
            Op::Match => {
                self.asm.mov(Dword, Rax, context!(start));
                self.asm.store(Dword, register(0), Rax);
                self.asm.store(Dword, register(1), POSITION);
                self.leave(MATCHED);
            }
        }
    }

    /// A greedy or lazy run keeps its entry until the handler finds it exhausted, so that the top is known.
    fn run(&mut self, pc: usize, run: Run, fail: Label) {
        let limit = if run.max == UNBOUNDED { LENGTH } else { Rdx };
        if run.max != UNBOUNDED {
            self.asm.lea(Dword, limit, Addr::at(POSITION, run.max as i32));
            self.asm.alu(Alu::Cmp, Dword, limit, LENGTH);
            match run.mode {
                RunMode::Exact => self.asm.jcc(Cc::A, fail),
                _ => self.asm.cmov(Cc::A, Dword, limit, LENGTH),
            }
        }
        let backtracks = leaves_entry(Op::Run(run));
        if backtracks {
            self.push(pc);
            self.asm.store(Dword, top!(bound), if run.mode == RunMode::Lazy { limit } else { POSITION });
        }
        if run.mode != RunMode::Lazy {
            self.skip_members(run, limit);
        }
        if run.leading {
            self.asm.store(Qword, context!(next_start), POSITION);
        }
        if run.mode == RunMode::Exact {
            self.asm.alu(Alu::Cmp, Dword, POSITION, limit);
            self.asm.jcc(Cc::Ne, fail);
        }
        if backtracks {
            let Labels { next_choice, settled, .. } = self.labels[pc];
            self.require(self.program.firsts[pc + 1], next_choice);
            self.asm.bind(settled);
            self.asm.store(Dword, top!(position), POSITION);
        }
    }

    fn handler(&mut self, pc: usize, op: Op) {
        let Labels { handler, next_choice, settled, .. } = self.labels[pc];
        self.asm.bind(handler);
        match op {
            Op::Fork { alternative, .. } => {
                self.asm.mov(Dword, POSITION, top!(position));
                self.pop();
                return self.burn_fuel(Some(self.start_of(alternative)));
            }
            Op::Run(run) => {
                let exhausted = self.asm.new_label();
                self.asm.mov(Dword, POSITION, top!(position));
                self.burn_fuel(None);
                self.asm.bind(next_choice);
                self.asm.alu(Alu::Cmp, Dword, POSITION, top!(bound));
                self.asm.jcc(Cc::E, exhausted);
                if run.mode == RunMode::Lazy {
                    self.consume(run.class, run.points, exhausted);
                } else {
                    self.give_back(run.points);
                }
                self.require(self.program.firsts[pc + 1], next_choice);
                self.asm.jmp(settled);
                self.asm.bind(exhausted);
            }
            Op::Save { register: index, .. } | Op::Set { register: index, .. } | Op::Increment(index) => {
                self.asm.mov(Dword, Rax, top!(bound));
                self.asm.store(Dword, register(index), Rax);
            }
            _ => unreachable!("{op:?} leaves no entry"),
        }
        self.pop();
        self.asm.jmp(self.on_failure(pc));
    }

    fn stubs(&mut self, call_out_address: usize) {
        let table = self.asm.jump_table(self.handlers.iter().copied());
        self.asm.bind(self.dispatch);
        self.asm.mov(Dword, Rax, top!(pc));
        self.asm.lea(Qword, Rcx, table.into());
        self.asm.jmp_indirect(Addr::indexed(Rcx, Rax, 8, 0));

        self.asm.bind(self.stack_full);
        self.leave(STACK_FULL);

        // Both are called from the body, where `rsp` is 8 past a multiple of 16, and call with it aligned.
        self.asm.bind(self.call_out);
        self.call_rust(call_out_address);
        self.asm.ret();

        let interrupted = self.asm.new_label();
        self.asm.bind(self.poll);
        self.asm.mov_imm(Rdx, POLL.into());
        self.call_rust(call_out_address);
        self.asm.jcc(Cc::S, interrupted);
        self.asm.ret();
        self.asm.bind(interrupted);
        self.asm.alu_imm(Alu::Add, Qword, Rsp, 8);
        self.leave(INTERRUPTED);
    }

    /// Takes the new position from the call, and sets the sign flag if it failed.
    fn call_rust(&mut self, address: usize) {
        self.asm.push(CONTEXT);
        self.asm.push(STACK);
        self.asm.call_address(address);
        self.asm.pop(STACK);
        self.asm.pop(CONTEXT);
        self.load_context();
        self.asm.mov(Dword, POSITION, Rax);
        self.asm.test(Qword, Rax, Rax);
    }
}
