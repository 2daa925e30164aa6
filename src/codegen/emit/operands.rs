//! Reads the current instruction's operands as the encoder's, and emits moves.

use super::unit::Emission;
use crate::codegen::lir::Val;
use crate::codegen::lower::{Mode, Operand, size_of};
use crate::codegen::machine::{Loc, SCRATCH};
use crate::codegen::regalloc::Move;
use crate::codegen::x64::{
    Addr, Alu, FromGpr, Gpr, Rm, Size, Target, ToGpr, VectorBinary, VectorStore, VectorUnary, Xmm,
};

/// The immediate that stands for a constant in an instruction of this size, if there is one.
pub(super) fn immediate(bits: u64, size: Size) -> Option<i32> {
    if size == Size::Qword { i32::try_from(bits as i64).ok() } else { Some(bits as i32) }
}

impl Emission<'_> {
    #[inline]
    pub fn operand(&self, position: usize) -> &Operand {
        &self.inputs.mir.operands[self.inst.operands.start as usize + position]
    }

    #[inline]
    pub fn loc(&self, position: usize) -> Loc {
        self.operand(position).loc
    }

    #[inline]
    pub fn gpr(&self, position: usize) -> Gpr {
        self.loc(position).as_gpr().expect("a general register")
    }

    #[inline]
    pub fn xmm(&self, position: usize) -> Xmm {
        self.loc(position).as_xmm().expect("a vector register")
    }

    #[inline]
    pub fn def_gpr(&self) -> Gpr {
        self.inst.def_loc.as_gpr().expect("a general register")
    }

    #[inline]
    pub fn def_xmm(&self) -> Xmm {
        self.inst.def_loc.as_xmm().expect("a vector register")
    }

    /// The bits of an operand that is a constant without a register.
    #[inline]
    pub fn constant(&self, position: usize) -> Option<u64> {
        let Operand { loc: Loc::CONSTANT, val, .. } = *self.operand(position) else { return None };
        self.graph.constant(val)
    }

    #[inline]
    pub fn imm(&self, position: usize, size: Size) -> Option<i32> {
        immediate(self.constant(position)?, size)
    }

    /// The instruction's address.
    pub fn address(&self) -> Addr {
        let Mode { base, index, scale, disp } = self.inst.mode.expect("an address");
        let index = index.map(|index| self.gpr(index.into()));
        match self.constant(base.into()).map(|bits| bits.wrapping_add(disp as u64) as usize) {
            Some(address) if let Ok(disp) = i32::try_from(address) => Addr::Sum { base: None, index, scale, disp },
            Some(address) => Addr::Rip(Target::Absolute(address)),
            None => Addr::Sum { base: Some(self.gpr(base.into())), index, scale, disp },
        }
    }

    fn slot(&self, number: usize) -> Addr {
        Addr::at(Gpr::Rsp, self.frame_bytes - 8 * (number as i32 + 1))
    }

    /// Where a value that has no register is. A constant is put among the unit's constants.
    fn memory(&mut self, loc: Loc, val: Val) -> Addr {
        match loc.as_slot() {
            Some(number) => self.slot(number),
            None if loc == Loc::MEMORY => self.address(),
            None => self.asm.constant(self.graph.constant(val).expect("a constant")).into(),
        }
    }

    #[inline]
    pub fn rm(&mut self, position: usize) -> Rm<Gpr> {
        let Operand { loc, val, .. } = *self.operand(position);
        loc.as_gpr().map_or_else(|| Rm::Mem(self.memory(loc, val)), Rm::Reg)
    }

    #[inline]
    pub fn xmm_rm(&mut self, position: usize) -> Rm<Xmm> {
        let Operand { loc, val, .. } = *self.operand(position);
        loc.as_xmm().map_or_else(|| Rm::Mem(self.memory(loc, val)), Rm::Reg)
    }

    /// Brings an operand to a register, if it is not there. It leaves the flags alone.
    pub fn fetch(&mut self, size: Size, dst: Gpr, position: usize) {
        if let Some(bits) = self.constant(position) {
            self.asm.mov_imm(dst, if size == Size::Qword { bits } else { u64::from(bits as u32) });
        } else if self.loc(position) != Loc::gpr(dst) {
            let src = self.rm(position);
            self.asm.mov(size, dst, src);
        }
    }

    /// The register that an operand is in, which is the scratch register if it had none.
    pub fn in_register(&mut self, size: Size, position: usize) -> Gpr {
        let reg = self.loc(position).as_gpr().unwrap_or(SCRATCH);
        self.fetch(size, reg, position);
        reg
    }

    pub fn copy(&mut self, size: Size, dst: Gpr, src: Gpr) {
        if dst != src {
            self.asm.mov(size, dst, src);
        }
    }

    pub fn copy_xmm(&mut self, dst: Xmm, src: Rm<Xmm>) {
        match src {
            Rm::Reg(src) if src == dst => {}
            Rm::Reg(_) => self.asm.vector_unary(self.encoding, VectorUnary::Movaps, dst, src),
            Rm::Mem(_) => self.asm.vector_unary(self.encoding, VectorUnary::Movsd, dst, src),
        }
    }

    pub fn zero_xmm(&mut self, reg: Xmm) {
        self.asm.vector(self.encoding, VectorBinary::Xorps, reg, reg, reg);
    }

    /// Changes the flags.
    #[inline]
    pub fn emit_moves(&mut self, moves: &[Move]) {
        moves.iter().for_each(|&one| self.emit_move(one));
    }

    fn emit_move(&mut self, Move { from, to, val }: Move) {
        let bits = self.graph.constant(val).filter(|_| from == Loc::CONSTANT);
        let encoding = self.encoding;
        if let Some(dst) = to.as_gpr() {
            match (bits, from.as_gpr(), from.as_xmm()) {
                (Some(0), ..) => self.asm.alu(Alu::Xor, Size::Dword, dst, dst),
                (Some(bits), ..) => self.asm.mov_imm(dst, bits),
                (_, Some(src), _) => self.asm.mov(size_of(self.graph.ty(val)), dst, src),
                (.., Some(src)) => self.asm.vector_to_gpr(encoding, ToGpr::Movd, Size::Qword, dst, src),
                _ => {
                    let src = self.memory(from, val);
                    self.asm.mov(size_of(self.graph.ty(val)), dst, src);
                }
            }
        } else if let Some(dst) = to.as_xmm() {
            match (bits, from.as_gpr(), from.as_xmm()) {
                (Some(0), ..) => self.zero_xmm(dst),
                (_, Some(src), _) => self.asm.gpr_to_vector(encoding, FromGpr::Movd, Size::Qword, dst, src),
                (.., src) => {
                    let src = src.map_or_else(|| Rm::Mem(self.memory(from, val)), Rm::Reg);
                    self.copy_xmm(dst, src);
                }
            }
        } else {
            // A slot gets all 64 bits, so an `I32` is zero-extended there too.
            let dst = self.memory(to, val);
            match (bits, from.as_xmm()) {
                (Some(bits), _) if let Some(imm) = immediate(bits, Size::Qword) => {
                    self.asm.store_imm(Size::Qword, dst, imm)
                }
                (_, Some(src)) => self.asm.vector_store(encoding, VectorStore::Movsd, dst, src),
                _ => {
                    bits.into_iter().for_each(|bits| self.asm.mov_imm(SCRATCH, bits));
                    self.asm.store(Size::Qword, dst, from.as_gpr().unwrap_or(SCRATCH));
                }
            }
        }
    }
}
