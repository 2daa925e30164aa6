//! Looks ahead in the bytecode at what becomes of a number, so that no guard is spent on what cannot matter.

use super::Recorder;
use crate::bytecode::{BinaryOp, Effect, Op, Reg};
use crate::runtime::Code;

/// How many instructions one question may look at.
const REACH: u32 = 96;

/// The most that any use of a value can tell about it. Each allows what the later ones do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Use {
    /// It goes only to bitwise operators.
    Bits,
    /// Or also to sums that do.
    Summand,
    /// Nothing tells -0 from 0.
    Signless,
    /// It is an operand of arithmetic.
    Number,
    Any,
}

struct Search<'a> {
    code: &'a Code,
    fuel: u32,
}

impl Recorder<'_> {
    /// What is done with the result that the current instruction puts in a register.
    pub(super) fn use_of(&self, reg: Reg) -> Use {
        Search { code: self.place.context.code.get(), fuel: REACH }.uses_after(self.place.pc, reg)
    }
}

impl Search<'_> {
    /// Follows straight code until the value is dead.
    fn uses_after(&mut self, mut pc: u32, reg: Reg) -> Use {
        let (body, liveness, mut most) = (self.code.body(), self.code.liveness(), Use::Bits);
        while liveness.at(pc + 1).contains(reg.index()) {
            pc += 1;
            let op = &body.instrs[pc as usize].op;
            let (mut reads, mut writes, mut escapes) = (false, false, !op.falls_through());
            op.effects(&mut |effect| match effect {
                Effect::Read(other) => reads |= other == reg,
                Effect::Write(other) => writes |= other == reg,
                Effect::Jump(offset) => escapes |= liveness.at(pc.wrapping_add_signed(offset)).contains(reg.index()),
            });
            if escapes || self.fuel == 0 || body.bytecode.handler_at(pc).is_some() {
                return Use::Any;
            }
            self.fuel -= 1;
            if reads {
                most = most.max(self.use_by(pc, op, reg));
            }
            if writes || most == Use::Any {
                break;
            }
        }
        most
    }

    fn use_by(&mut self, pc: u32, op: &Op, reg: Reg) -> Use {
        match *op {
            Op::BitNot { .. } => Use::Bits,
            Op::Move { dst, .. } => self.uses_after(pc, dst),
            Op::ToPropertyKey { object, .. } | Op::GetElement { object, .. } if object != reg => Use::Signless,
            Op::SetElement { object, src, .. } if object != reg && src != reg => Use::Signless,
            _ if op.as_compare_jump().is_some() => Use::Signless,
            _ => match op.as_binary() {
                Some((BinaryOp::Add | BinaryOp::Sub, dst, ..)) => {
                    self.uses_after(pc, dst).clamp(Use::Summand, Use::Number)
                }
                Some((BinaryOp::Mul | BinaryOp::Rem, dst, ..)) => {
                    self.uses_after(pc, dst).clamp(Use::Signless, Use::Number)
                }
                Some((BinaryOp::Div | BinaryOp::Pow, ..)) => Use::Number,
                Some(_) => Use::Bits,
                None => Use::Any,
            },
        }
    }
}
