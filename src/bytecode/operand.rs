//! Registers, the frame layout, and the roles that an operand can play.
//!
//! ```text
//!   0           1      2            3        4      5 ...
//! | caller pc | link | new.target | callee | this | parameters | locals | temporaries |
//! ```
//!
//! A call passes its arguments without copying: the caller fills in a new frame among its own temporaries, at
//! [`CallFrame::base`], and that becomes the callee's frame. So a call destroys every register from `base` up.
//!
//! On entry, missing parameters are `undefined`, surplus arguments lie where the locals will be, and every other
//! register holds garbage. So the instructions that read surplus arguments come first in a function, and no
//! register is live on entry but `callee`, `this` and the parameters. `callee` is never written, and `this` only by
//! [`Op::CoerceThis`](super::Op::CoerceThis). Scripts, modules and eval code have frames of the same form.

use std::fmt;

/// A slot of the current frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u16);

impl Reg {
    /// Valid only in a frame made by a construct call; read it with `LoadNewTarget`.
    pub const NEW_TARGET: Reg = Reg(2);
    pub const CALLEE: Reg = Reg(3);
    pub const THIS: Reg = Reg(4);
    pub const FIRST_ARGUMENT: Reg = Reg(5);

    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub const fn plus(self, count: u16) -> Reg {
        Reg(self.0 + count)
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Reg::CALLEE => write!(out, "callee"),
            Reg::THIS => write!(out, "this"),
            Reg(index) => write!(out, "r{index}"),
        }
    }
}

/// Consecutive registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub first: Reg,
    pub count: u16,
}

impl Span {
    pub fn iter(self) -> impl Iterator<Item = Reg> {
        (0..self.count).map(move |offset| self.first.plus(offset))
    }
}

/// The frame that a call instruction hands to its callee.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallFrame {
    pub base: Reg,
    pub argc: u16,
}

impl CallFrame {
    /// The caller's name for a register of the callee.
    #[inline(always)]
    pub const fn slot(self, reg: Reg) -> Reg {
        self.base.plus(reg.0)
    }

    pub const fn arguments(self) -> Span {
        Span { first: self.slot(Reg::FIRST_ARGUMENT), count: self.argc }
    }
}

/// One effect of an instruction on registers or control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Read(Reg),
    /// Written after all reads, and only if the instruction does not throw.
    Write(Reg),
    /// May jump this many instructions from its own position.
    Jump(i32),
}

/// The type of an operand, by its role in the opcode table.
#[rustfmt::skip]
macro_rules! operand_type {
    (In) => { Reg }; (Out) => { Reg }; (InOut) => { Reg };
    (In2) => { Reg }; (Out2) => { Reg }; (InOut2) => { Reg };
    (Out3) => { Reg }; (InOut3) => { Reg };
    (Ins) => { Span }; (Outs) => { Span };
    (PlainCall) => { CallFrame }; (MethodCall) => { CallFrame }; (ConstructCall) => { CallFrame };
    (Target) => { i32 };
    ($immediate:ident) => { $immediate };
}

/// Reports an operand's effects. A digit in a role's name counts consecutive registers.
#[rustfmt::skip]
macro_rules! operand_effects {
    (@span $effect:ident, $first:expr, $count:expr, $visit:ident) => {
        Span { first: $first, count: $count }.iter().for_each(|reg| $visit(Effect::$effect(reg)))
    };
    (@both $first:expr, $count:expr, $visit:ident) => {{
        operand_effects!(@span Read, $first, $count, $visit);
        operand_effects!(@span Write, $first, $count, $visit);
    }};
    (@call $frame:ident, [$($slot:ident)*], $visit:ident) => {{
        $($visit(Effect::Read($frame.slot(Reg::$slot)));)*
        operand_effects!(@span Read, $frame.arguments().first, $frame.argc, $visit);
    }};
    (In, $x:ident, $visit:ident) => { $visit(Effect::Read($x)) };
    (Out, $x:ident, $visit:ident) => { $visit(Effect::Write($x)) };
    (InOut, $x:ident, $visit:ident) => { operand_effects!(@both $x, 1, $visit) };
    (In2, $x:ident, $visit:ident) => { operand_effects!(@span Read, $x, 2, $visit) };
    (Out2, $x:ident, $visit:ident) => { operand_effects!(@span Write, $x, 2, $visit) };
    (InOut2, $x:ident, $visit:ident) => { operand_effects!(@both $x, 2, $visit) };
    (Out3, $x:ident, $visit:ident) => { operand_effects!(@span Write, $x, 3, $visit) };
    (InOut3, $x:ident, $visit:ident) => { operand_effects!(@both $x, 3, $visit) };
    (Ins, $x:ident, $visit:ident) => { operand_effects!(@span Read, $x.first, $x.count, $visit) };
    (Outs, $x:ident, $visit:ident) => { operand_effects!(@span Write, $x.first, $x.count, $visit) };
    (PlainCall, $x:ident, $visit:ident) => { operand_effects!(@call $x, [CALLEE], $visit) };
    (MethodCall, $x:ident, $visit:ident) => { operand_effects!(@call $x, [CALLEE THIS], $visit) };
    (ConstructCall, $x:ident, $visit:ident) => { operand_effects!(@call $x, [NEW_TARGET CALLEE], $visit) };
    (Target, $x:ident, $visit:ident) => { $visit(Effect::Jump($x)) };
    ($immediate:ident, $x:ident, $visit:ident) => { { let _ = $x; } };
}

#[rustfmt::skip]
macro_rules! operand_target {
    (Target, $x:ident) => { Some($x) };
    ($other:ident, $x:ident) => { { let _ = $x; None } };
}

#[rustfmt::skip]
macro_rules! operand_constant {
    (ConstantId, $x:ident, $sites:ident) => { Some($x) };
    (SiteId, $x:ident, $sites:ident) => { Some($sites[$x as usize]) };
    ($other:ident, $x:ident, $sites:ident) => { { let _ = $x; None } };
}

pub(super) use {operand_constant, operand_effects, operand_target, operand_type};

/// An index into [`Bytecode::constants`](super::Bytecode::constants).
pub type ConstantId = u32;
/// An index into [`Bytecode::sites`](super::Bytecode::sites). No two instructions share a site.
pub type SiteId = u32;
