//! Collects instructions, and keeps track of labels, exception handlers and registers.

use std::mem::replace;

use super::clearing;
use crate::bytecode::{Bytecode, Handler, Op, Reg};
use crate::syntax::Name;

/// Leaves room above the last register for the few that are addressed relative to it.
const MAX_REGISTERS: usize = u16::MAX as usize - 64;

/// A place in the code. Until the code is finished, a jump's target is the index of its label.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Label(pub i32);

#[derive(Clone, Copy, Default)]
struct LabelState {
    pc: u32,
    is_used: bool,
}

/// Where exceptions go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Catcher {
    pub target: Label,
    pub exception: Reg,
}

pub(super) struct Emitter {
    pub bytecode: Bytecode,
    /// The source offset of the instructions to come.
    pub position: u32,
    /// Instructions that nothing can reach are dropped.
    pub is_reachable: bool,
    labels: Vec<LabelState>,
    catcher: Option<Catcher>,
    catcher_start: u32,
    /// For each register in use, the initialized variable that it holds.
    registers: Vec<Option<Name>>,
    register_count: usize,
}

impl Emitter {
    pub fn new(position: u32) -> Emitter {
        let mut registers = Vec::with_capacity(32);
        registers.resize(Reg::FIRST_ARGUMENT.index(), Some(Name::THIS));
        Emitter {
            bytecode: Bytecode {
                ops: Vec::with_capacity(32),
                positions: Vec::with_capacity(32),
                ..Bytecode::default()
            },
            position,
            is_reachable: true,
            labels: Vec::new(),
            catcher: None,
            catcher_start: 0,
            register_count: registers.len(),
            registers,
        }
    }

    fn pc(&self) -> u32 {
        self.bytecode.ops.len() as u32
    }

    pub fn emit(&mut self, op: Op) {
        if self.is_reachable {
            self.bytecode.ops.push(op);
            self.bytecode.positions.push(self.position);
            self.is_reachable = op.falls_through();
        }
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(LabelState::default());
        Label(self.labels.len() as i32 - 1)
    }

    /// The operand for a jump to `label` that is about to be emitted.
    pub fn to(&mut self, label: Label) -> i32 {
        self.labels[label.0 as usize].is_used |= self.is_reachable;
        label.0
    }

    pub fn jump(&mut self, label: Label) {
        let target = self.to(label);
        self.emit(Op::Jump { target });
    }

    /// Emits the jump that `op` makes for its target.
    #[inline]
    pub fn branch(&mut self, label: Label, op: impl FnOnce(i32) -> Op) {
        let target = self.to(label);
        self.emit(op(target));
    }

    pub fn bind(&mut self, label: Label) {
        let pc = self.pc();
        let state = &mut self.labels[label.0 as usize];
        state.pc = pc;
        self.is_reachable |= state.is_used;
    }

    /// Starts a loop. Gives the label of its header, and one to bind after its last instruction.
    pub fn loop_header(&mut self) -> (Label, Label) {
        let (header, end) = (self.label(), self.label());
        self.bind(header);
        self.emit(Op::Loop { length: end.0 as u32 });
        (header, end)
    }

    pub fn catcher(&self) -> Option<Catcher> {
        self.catcher
    }

    /// Sends the exceptions of the instructions to come to `catcher`, and gives the one that had them.
    pub fn set_catcher(&mut self, catcher: Option<Catcher>) -> Option<Catcher> {
        let end = self.pc();
        let (previous, start) = (replace(&mut self.catcher, catcher), replace(&mut self.catcher_start, end));
        if let Some(Catcher { target, exception }) = previous.filter(|_| start < end) {
            self.labels[target.0 as usize].is_used = true;
            self.bytecode.handlers.push(Handler { start, end, target: target.0 as u32, exception });
        }
        previous
    }

    /// The first free register.
    #[inline]
    pub fn top(&self) -> Reg {
        Reg(self.registers.len().min(MAX_REGISTERS) as u16)
    }

    #[inline]
    pub fn temporary(&mut self) -> Reg {
        let reg = self.top();
        self.registers.push(None);
        self.register_count = self.register_count.max(self.registers.len());
        reg
    }

    /// The first of `count` consecutive temporaries.
    pub fn temporaries(&mut self, count: usize) -> Reg {
        let first = self.top();
        self.registers.resize(self.registers.len() + count, None);
        self.register_count = self.register_count.max(self.registers.len());
        first
    }

    #[inline]
    pub fn free_from(&mut self, first: Reg) {
        self.registers.truncate(first.index());
    }

    /// The variable whose value `reg` holds. Any other register can be overwritten unobserved.
    #[inline]
    pub fn variable_in(&self, reg: Reg) -> Option<Name> {
        self.registers.get(reg.index()).copied().flatten()
    }

    pub fn set_variable(&mut self, reg: Reg, name: Name) {
        if let Some(variable) = self.registers.get_mut(reg.index()) {
            *variable = Some(name);
        }
    }

    /// Replaces labels by addresses. `None` if the registers ran out.
    pub fn finish(mut self) -> Option<Bytecode> {
        self.set_catcher(None);
        let Emitter { mut bytecode, labels, register_count, .. } = self;
        bytecode.register_count = Some(register_count).filter(|&count| count < MAX_REGISTERS)? as u16;
        let address = |label: u32| labels[label as usize].pc;
        // Going backwards, every forward jump that a jump lands on already has its final target.
        for pc in (0..bytecode.ops.len()).rev() {
            let mut op = bytecode.ops[pc];
            if let Op::Loop { length } = &mut op {
                *length = address(*length) - pc as u32;
            }
            if let Some(target) = op.target_mut() {
                let landing = address(*target as u32) as usize;
                *target = landing as i32 - pc as i32;
                match bytecode.ops[landing] {
                    Op::Jump { target: onward @ 1.. } if landing > pc => *target += onward,
                    exit @ Op::Return { .. } if matches!(bytecode.ops[pc], Op::Jump { .. }) => op = exit,
                    _ => {}
                }
            }
            bytecode.ops[pc] = op;
        }
        let cases = bytecode.switches.iter_mut().flat_map(|table| table.targets.iter_mut().chain([&mut table.default]));
        for target in cases.chain(bytecode.handlers.iter_mut().map(|handler| &mut handler.target)) {
            *target = address(*target);
        }
        let mut prologue = bytecode.ops.iter().take_while(|op| op.falls_through() && { **op }.target_mut().is_none());
        if let Some(pc) = prologue.position(|op| matches!(op, Op::Clear { .. } | Op::Loop { .. })) {
            clearing::trim(&mut bytecode, pc);
        }
        bytecode.ops.shrink_to_fit();
        bytecode.positions.shrink_to_fit();
        Some(bytecode)
    }
}
