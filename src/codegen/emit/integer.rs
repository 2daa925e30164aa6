//! Integer arithmetic.

use super::flags::Flag;
use super::operands::immediate;
use super::unit::Emission;
use crate::codegen::lir::Op;
use crate::codegen::machine::{Loc, SCRATCH};
use crate::codegen::x64::{Addr, Alu, BitScan, Cc, Extend, Gpr, Shift, Size, Unary};

impl Emission<'_> {
    /// `dst op= operand`
    pub fn apply(&mut self, alu: Alu, size: Size, dst: Gpr, position: usize) {
        match self.imm(position, size) {
            Some(imm) => self.asm.alu_imm(alu, size, dst, imm),
            None => {
                let src = self.rm(position);
                self.asm.alu(alu, size, dst, src);
            }
        }
    }

    /// `dst op= bits`, through the unit's constants if need be.
    pub fn apply_constant(&mut self, alu: Alu, size: Size, dst: Gpr, bits: u64) {
        match immediate(bits, size) {
            Some(imm) => self.asm.alu_imm(alu, size, dst, imm),
            None => {
                let src = self.asm.constant(bits);
                self.asm.alu(alu, size, dst, src);
            }
        }
    }

    /// The positions of the operand that the result overwrites, and of the other.
    pub fn ordered(&self, dst: Loc) -> (usize, usize) {
        if self.loc(1) == dst && self.loc(0) != dst { (1, 0) } else { (0, 1) }
    }

    /// The operation as the one instruction that sets its flags.
    pub fn two_address(&mut self, op: Op, size: Size, dst: Gpr) {
        let (left, right) = self.ordered(Loc::gpr(dst));
        if let (Op::Mul | Op::MulOverflows, Some(imm)) = (op, self.imm(right, size)) {
            let src = self.rm(left);
            return self.asm.imul_imm(size, dst, src, imm);
        }
        self.fetch(size, dst, left);
        let alu = match op {
            Op::Add | Op::AddOverflows => Alu::Add,
            Op::Sub | Op::SubOverflows => Alu::Sub,
            Op::And => Alu::And,
            Op::Or => Alu::Or,
            Op::Xor => Alu::Xor,
            _ => {
                let src = self.rm(right);
                return self.asm.imul(size, dst, src);
            }
        };
        self.apply(alu, size, dst, right);
    }

    pub fn emit_arithmetic(&mut self, op: Op) {
        let (size, dst) = (self.size(), self.def_gpr());
        let left = self.loc(0).as_gpr();
        let is_in_place = left == Some(dst) || self.loc(1) == Loc::gpr(dst);
        match (op, left, self.loc(1).as_gpr(), self.constant(1)) {
            (Op::Add, Some(a), Some(b), _) if !is_in_place => self.asm.lea(size, dst, Addr::indexed(a, b, 1, 0)),
            (Op::Add, Some(a), ..) if !is_in_place && let Some(imm) = self.imm(1, size) => {
                self.asm.lea(size, dst, Addr::at(a, imm))
            }
            (Op::Mul, Some(a), _, Some(factor @ (2 | 3 | 5 | 9))) => {
                self.asm.lea(size, dst, Addr::indexed(a, a, factor as u8 - 1, 0))
            }
            (Op::Mul, .., Some(factor)) if factor.is_power_of_two() => {
                self.fetch(size, dst, 0);
                self.asm.shift_imm(Shift::Shl, size, dst, factor.ilog2() as u8);
            }
            (Op::And, .., Some(mask @ (0xff | 0xffff))) => {
                let src = self.rm(0);
                self.asm.extend(if mask == 0xff { Extend::Zero8 } else { Extend::Zero16 }, Size::Dword, dst, src);
            }
            _ => self.two_address(op, size, dst),
        }
    }

    pub fn emit_checked(&mut self, op: Op) {
        self.two_address(op, self.size(), self.def_gpr());
        self.exit_if(Flag::Cc(Cc::O));
    }

    /// Whether the current instruction has overwritten an operand that its exit needs.
    pub fn needs_undoing(&self) -> bool {
        self.inst.undoes && {
            let overwritten = self.operand(self.ordered(self.inst.def_loc).0);
            let is_held = |exit| self.inputs.mir.snapshot(exit).iter().any(|held| held.val == overwritten.val);
            overwritten.loc == self.inst.def_loc && self.inst.exit.is_some_and(is_held)
        }
    }

    pub fn undo(&mut self, op: Op) {
        let (_, other) = self.ordered(self.inst.def_loc);
        self.apply(if op == Op::Add { Alu::Sub } else { Alu::Add }, self.size(), self.def_gpr(), other);
    }

    pub fn emit_shift(&mut self, op: Op) {
        let (size, dst) = (self.size(), self.def_gpr());
        let shift = match op {
            Op::Shl => Shift::Shl,
            Op::Shr => Shift::Shr,
            Op::Sar => Shift::Sar,
            _ => Shift::Rol,
        };
        let width = self.inst.ty.bits() as u8;
        let elsewhere = self.loc(0).as_gpr().filter(|&src| src != dst);
        match (self.constant(1).map(|count| count as u8 % width), shift, elsewhere) {
            (Some(1), Shift::Shl, Some(src)) => self.asm.lea(size, dst, Addr::indexed(src, src, 1, 0)),
            (Some(count), Shift::Rol, Some(src)) if self.inputs.features.bmi2 => {
                self.asm.rorx(size, dst, src, (width - count) % width)
            }
            (Some(count), ..) => {
                self.fetch(size, dst, 0);
                self.asm.shift_imm(shift, size, dst, count);
            }
            (None, ..) if self.inst.clobbers.is_empty() => {
                let src = self.rm(0);
                self.asm.shift_bmi2(shift, size, dst, src, self.gpr(1));
            }
            (None, ..) => {
                let work = if dst == Gpr::Rcx || self.loc(1) == Loc::gpr(dst) { SCRATCH } else { dst };
                self.fetch(size, work, 0);
                self.fetch(Size::Dword, Gpr::Rcx, 1);
                self.asm.shift_cl(shift, size, work);
                self.copy(size, dst, work);
            }
        }
    }

    pub fn emit_integer_unary(&mut self, op: Op) {
        let (size, dst) = (self.size(), self.def_gpr());
        if let Op::Neg | Op::Not = op {
            self.fetch(size, dst, 0);
            return self.asm.unary(if op == Op::Neg { Unary::Neg } else { Unary::Not }, size, dst);
        }
        let src = self.rm(0);
        match op {
            Op::SignExtend8 => self.asm.extend(Extend::Sign8, Size::Dword, dst, src),
            Op::SignExtend16 => self.asm.extend(Extend::Sign16, Size::Dword, dst, src),
            Op::SignExtend => self.asm.extend(Extend::Sign32, Size::Qword, dst, src),
            Op::Truncate => self.asm.mov(Size::Dword, dst, src),
            _ if self.inputs.features.lzcnt => self.asm.bit_scan(BitScan::Lzcnt, size, dst, src),
            _ => {
                // The highest bit's index, flipped, counts the zeros above it. Zero gets an index that flips to the width.
                let width = self.inst.ty.bits() as i32;
                self.asm.bit_scan(BitScan::Bsr, size, dst, src);
                self.asm.mov_imm(SCRATCH, 2 * width as u64 - 1);
                self.asm.cmov(Cc::E, size, dst, SCRATCH);
                self.asm.alu_imm(Alu::Xor, Size::Dword, dst, width - 1);
            }
        }
    }

    pub fn emit_set(&mut self) {
        let dst = self.def_gpr();
        self.asm.alu(Alu::Xor, Size::Dword, dst, dst);
        match self.single_flag() {
            Ok(cc) => self.asm.setcc(cc, dst),
            Err(truth) => self.asm.mov_imm(dst, truth.into()),
        }
    }

    pub fn emit_select(&mut self) {
        let (size, dst) = (self.size(), self.def_gpr());
        let (cc, default, other) = match self.single_flag() {
            Ok(cc) if self.loc(2) == Loc::gpr(dst) => (cc.negated(), 2, 3),
            Ok(cc) => (cc, 3, 2),
            Err(truth) => return self.fetch(size, dst, if truth { 2 } else { 3 }),
        };
        self.fetch(size, dst, default);
        let src = if self.constant(other).is_some() { self.in_register(size, other).into() } else { self.rm(other) };
        self.asm.cmov(cc, size, dst, src);
    }
}
