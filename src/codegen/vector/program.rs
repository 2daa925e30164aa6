//! The instructions of a vector loop, and their registers.

use crate::codegen::x64::{Encoding, Packed, Xmm};

/// A virtual register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Reg(pub(super) usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Reg(Reg),
    /// The elements from the index on, of an array whose base is this operand of the loop.
    Elements {
        position: usize,
        scale: u8,
        disp: i32,
    },
    Constant([u32; 8]),
    /// An operand of the loop, for a broadcast.
    Scalar(usize),
}

/// `dst = left op right`. A store or a test has no `dst`, and reads `left`.
#[derive(Clone, Copy)]
pub struct Step {
    pub op: Packed,
    pub width: Encoding,
    pub dst: Option<Reg>,
    pub left: Option<Reg>,
    pub right: Operand,
    pub mask: Option<Reg>,
    pub imm: Option<u8>,
}

impl Step {
    pub(super) fn sources(&self) -> impl Iterator<Item = Reg> {
        let right = if let Operand::Reg(reg) = self.right { Some(reg) } else { None };
        [self.left, right, self.mask].into_iter().flatten()
    }
}

#[derive(Default)]
pub struct Program {
    pub before: Vec<Step>,
    /// The loop stops after a `Ptest` that finds a bit set.
    pub body: Vec<Step>,
    pub after: Vec<Step>,
    /// Its first lane holds the reduction at the end.
    pub result: Option<Reg>,
    pub(super) reg_count: usize,
    registers: Vec<Xmm>,
}

impl Program {
    pub fn register(&self, reg: Reg) -> Xmm {
        self.registers[reg.0]
    }

    /// Tells whether there were enough.
    pub(super) fn assign_registers(&mut self) -> bool {
        let steps = || self.before.iter().chain(&self.body).chain(&self.after).enumerate();
        let body = self.before.len()..self.before.len() + self.body.len();
        // A register is held from the step that first writes it until the step that last reads it.
        let mut spans = vec![(usize::MAX, 0); self.reg_count];
        for (position, step) in steps() {
            for reg in step.sources().chain(step.dst) {
                let (first, last) = &mut spans[reg.0];
                *first = position.min(*first);
                *last = if *first < body.start && body.contains(&position) { body.end } else { position };
            }
        }
        let mut busy_until = [0; Xmm::ALL.len()];
        let mut registers = vec![Xmm::X0; self.reg_count];
        for (position, step) in steps() {
            if let Some(dst) = step.dst.filter(|dst| spans[dst.0].0 == position) {
                let Some(free) = busy_until.iter().position(|&last| last <= position) else { return false };
                (registers[dst.0], busy_until[free]) = (Xmm::ALL[free], spans[dst.0].1.max(position + 1));
            }
        }
        self.registers = registers;
        true
    }
}
