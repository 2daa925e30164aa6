//! Operations on doubles.

use super::unit::Emission;
use crate::codegen::lir::{CANONICAL_NAN, Op};
use crate::codegen::lower::Test;
use crate::codegen::machine::{FLOAT_SCRATCH, Loc, SCRATCH};
use crate::codegen::x64::{
    Addr, Alu, Cc, Encoding, FromGpr, Gpr, Label, Rm, Size, Target, ToGpr, Unary, VectorBinary, VectorBinaryImm,
    VectorUnary, Xmm,
};

const SIGN: u64 = 1 << 63;

impl Emission<'_> {
    /// `dst = left op right`. Without AVX, `right` must not be `dst` unless `left` is too.
    pub fn float_op(&mut self, op: VectorBinary, dst: Xmm, left: Xmm, right: Rm<Xmm>) {
        let left = self.left_for(dst, left);
        self.asm.vector(self.encoding, op, dst, left, right);
    }

    /// The register to name as the left operand, which without AVX is a copy in `dst`.
    fn left_for(&mut self, dst: Xmm, left: Xmm) -> Xmm {
        if self.encoding != Encoding::Sse {
            return left;
        }
        self.copy_xmm(dst, left.into());
        dst
    }

    /// `dst = op src`, waiting for nothing but `src`.
    pub fn float_unary(&mut self, op: VectorBinary, dst: Xmm, src: Xmm) {
        let src = self.left_for(dst, src);
        self.asm.vector(self.encoding, op, dst, src, src);
    }

    /// A constant for an operation on the whole register.
    pub fn packed(&mut self, bits: u64) -> Rm<Xmm> {
        self.asm.shared_data(&u128::from(bits).to_le_bytes()).into()
    }

    pub fn int_to_float(&mut self, size: Size, dst: Xmm, src: Rm<Gpr>) {
        // The conversion merges into `dst`, and would wait for whatever last wrote it.
        self.zero_xmm(dst);
        self.asm.gpr_to_vector(self.encoding, FromGpr::Cvtsi2sd, size, dst, src);
    }

    fn float_binary(&mut self, op: VectorBinary) {
        let (left, right) = if self.encoding == Encoding::Sse { self.ordered(self.inst.def_loc) } else { (0, 1) };
        let right = self.xmm_rm(right);
        self.float_op(op, self.def_xmm(), self.xmm(left), right);
    }

    /// Does `fast` unless the flags have `cc`, and else the instruction's slow path.
    pub fn unless(&mut self, cc: Cc, fast: impl FnOnce(&mut Self)) {
        let resume = self.asm.new_label();
        let slow = self.slow_path(Some(resume));
        self.asm.jcc(cc, slow);
        fast(self);
        self.asm.bind(resume);
    }

    pub fn emit_float(&mut self, op: Op) {
        let encoding = self.encoding;
        match op {
            Op::FAdd => self.float_binary(VectorBinary::Addsd),
            Op::FSub => self.float_binary(VectorBinary::Subsd),
            Op::FMul => self.float_binary(VectorBinary::Mulsd),
            Op::FDiv => self.float_binary(VectorBinary::Divsd),
            Op::FMin | Op::FMax => {
                // The zero flag is set for the two awkward cases: equal (perhaps zeros) and unordered.
                self.asm.vector_unary(encoding, VectorUnary::Ucomisd, self.xmm(0), self.xmm(1));
                let extreme = if op == Op::FMin { VectorBinary::Minsd } else { VectorBinary::Maxsd };
                self.unless(Cc::E, |this| this.float_binary(extreme));
            }
            Op::FNeg | Op::FAbs => {
                let (op, mask) =
                    if op == Op::FNeg { (VectorBinary::Xorps, SIGN) } else { (VectorBinary::Andps, !SIGN) };
                let mask = self.packed(mask);
                self.float_op(op, self.def_xmm(), self.xmm(0), mask);
            }
            Op::FSqrt => self.float_unary(VectorBinary::Sqrtsd, self.def_xmm(), self.xmm(0)),
            Op::FFloor | Op::FCeil | Op::FTrunc => {
                // Bit 3 suppresses the inexact exception.
                let mode = 8 | if op == Op::FFloor {
                    1
                } else if op == Op::FCeil {
                    2
                } else {
                    3
                };
                let src = self.left_for(self.def_xmm(), self.xmm(0));
                self.asm.vector_imm(encoding, VectorBinaryImm::Roundsd, self.def_xmm(), src, src.into(), mode);
            }
            Op::FRoundToF32 => {
                self.float_unary(VectorBinary::Cvtsd2ss, self.def_xmm(), self.xmm(0));
                self.float_unary(VectorBinary::Cvtss2sd, self.def_xmm(), self.def_xmm());
            }
            Op::Canonicalize => {
                self.asm.vector_unary(encoding, VectorUnary::Ucomisd, self.xmm(0), self.xmm(0));
                self.unless(Cc::P, |this| this.copy_xmm(this.def_xmm(), this.xmm(0).into()));
            }
            Op::IntToFloat => {
                let src = self.rm(0);
                self.int_to_float(self.size(), self.def_xmm(), src);
            }
            Op::FloatToI32 | Op::FloatToI64 => {
                let size = if op == Op::FloatToI32 { Size::Dword } else { Size::Qword };
                self.asm.vector_to_gpr(encoding, ToGpr::Cvttsd2si, size, self.def_gpr(), self.xmm(0));
            }
            Op::WrapToI32 => {
                // A failed conversion gives the least integer, which is the only one that subtracting 1 overflows.
                self.asm.vector_to_gpr(encoding, ToGpr::Cvttsd2si, Size::Qword, SCRATCH, self.xmm(0));
                self.asm.alu_imm(Alu::Cmp, Size::Qword, SCRATCH, 1);
                self.unless(Cc::O, |_| {});
                self.asm.mov(Size::Dword, self.def_gpr(), SCRATCH);
            }
            Op::FloatToBits => self.asm.vector_to_gpr(encoding, ToGpr::Movd, Size::Qword, self.def_gpr(), self.xmm(0)),
            Op::BitsToFloat => self.bits_to_float(),
            _ => unreachable!("{op:?} is not selected as itself"),
        }
    }

    /// Copies the first operand's bits to the result's vector register.
    pub fn bits_to_float(&mut self) {
        match self.rm(0) {
            Rm::Mem(src) => self.copy_xmm(self.def_xmm(), src.into()),
            src => self.asm.gpr_to_vector(self.encoding, FromGpr::Movd, Size::Qword, self.def_xmm(), src),
        }
    }

    pub fn emit_float_slow_path(&mut self, op: Op, resume: Label) {
        if op == Op::WrapToI32 {
            self.asm.vector_to_gpr(self.encoding, ToGpr::Movd, Size::Qword, SCRATCH, self.xmm(0));
            return self.asm.call(Target::Absolute(self.inputs.routines.wrap));
        }
        if op != Op::Canonicalize {
            // Of two equal numbers, the lesser has the sign bit if either has. This leaves the flags alone.
            self.float_binary(if op == Op::FMin { VectorBinary::Orps } else { VectorBinary::Andps });
            self.asm.jcc(Cc::Np, resume);
        }
        let nan = self.asm.constant(CANONICAL_NAN);
        self.copy_xmm(self.def_xmm(), Addr::from(nan).into());
    }

    pub fn emit_float_select(&mut self) {
        let (dst, then, otherwise) = (self.def_xmm(), self.xmm(2), self.xmm(3));
        if self.encoding == Encoding::Sse {
            let (flag, done) = (self.flag(), self.asm.new_label());
            let (flag, default, other) =
                if self.loc(3) == Loc::xmm(dst) { (flag.negated(), otherwise, then) } else { (flag, then, otherwise) };
            self.copy_xmm(dst, default.into());
            self.jump_if(flag, done);
            self.copy_xmm(dst, other.into());
            return self.asm.bind(done);
        }
        if let Test::Float(cond) = self.inst.test {
            self.float_mask(cond);
        } else {
            let flag = self.single_flag();
            self.asm.mov_imm(SCRATCH, flag.err().unwrap_or(false).into());
            flag.into_iter().for_each(|cc| self.asm.setcc(cc, SCRATCH));
            self.asm.unary(Unary::Neg, Size::Qword, SCRATCH);
            self.asm.gpr_to_vector(self.encoding, FromGpr::Movd, Size::Qword, FLOAT_SCRATCH, SCRATCH);
        }
        let mask = (FLOAT_SCRATCH as u8) << 4;
        self.asm.vector_imm(self.encoding, VectorBinaryImm::Blendvpd, dst, otherwise, then.into(), mask);
    }
}
