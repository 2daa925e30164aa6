//! SSE and AVX instructions. A row of a table gives an instruction in every [`Encoding`]; AVX adds a `v` to its name.

use super::encode::Map::{M0F, M0F3A, M0F38};
use super::encode::Prefix::{F2, F3, P66};
use super::encode::{Imm, ModRm, Opcode, escaped, opcode};
use super::{Addr, Assembler, Gpr, Rm, Size, Xmm};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Encoding {
    /// The destination must be the left operand, and a 16-byte memory operand must be aligned (but for `Movdqu`).
    Sse,
    Avx128,
    Avx256,
}

instructions! {
    /// `dst = left op right`. Scalar conversions and roots read `right`, and copy their upper half from `left`.
    VectorBinary: Opcode {
        Addsd "addsd" opcode(F2, M0F, 0x58),
        Subsd "subsd" opcode(F2, M0F, 0x5c),
        Mulsd "mulsd" opcode(F2, M0F, 0x59),
        Divsd "divsd" opcode(F2, M0F, 0x5e),
        Minsd "minsd" opcode(F2, M0F, 0x5d),
        Maxsd "maxsd" opcode(F2, M0F, 0x5f),
        Sqrtsd "sqrtsd" opcode(F2, M0F, 0x51),
        Cvtsd2ss "cvtsd2ss" opcode(F2, M0F, 0x5a),
        Cvtss2sd "cvtss2sd" opcode(F3, M0F, 0x5a),
        Andps "andps" escaped(0x54),
        Orps "orps" escaped(0x56),
        Xorps "xorps" escaped(0x57),
        Pand "pand" opcode(P66, M0F, 0xdb),
        Por "por" opcode(P66, M0F, 0xeb),
        Pcmpeqb "pcmpeqb" opcode(P66, M0F, 0x74),
        Pcmpeqw "pcmpeqw" opcode(P66, M0F, 0x75),
        Pshufb "pshufb" opcode(P66, M0F38, 0x00),
        Pminuw "pminuw" opcode(P66, M0F38, 0x3a),
        Pmulhuw "pmulhuw" opcode(P66, M0F, 0xe4),
        Paddq "paddq" opcode(P66, M0F, 0xd4),
        Psubq "psubq" opcode(P66, M0F, 0xfb),
    }
    /// `dst = left op right`, with an immediate. `Roundsd` needs SSE4.1. `Blendvpd` needs AVX, and takes its mask
    /// register in the immediate's upper four bits.
    VectorBinaryImm: Opcode {
        Roundsd "roundsd" opcode(P66, M0F3A, 0x0b),
        Cmpsd "cmpsd" opcode(F2, M0F, 0xc2),
        Blendvpd "blendvpd" opcode(P66, M0F3A, 0x4b),
    }
    /// `dst = op src`, or a comparison of the two. `Movsd` and `Movss` take memory only.
    VectorUnary: Opcode {
        Movaps "movaps" escaped(0x28),
        Movdqu "movdqu" opcode(F3, M0F, 0x6f),
        Movsd "movsd" opcode(F2, M0F, 0x10),
        Movss "movss" opcode(F3, M0F, 0x10),
        Ucomisd "ucomisd" opcode(P66, M0F, 0x2e),
    }
    VectorStore: Opcode {
        Movdqu "movdqu" opcode(F3, M0F, 0x7f),
        Movsd "movsd" opcode(F2, M0F, 0x11),
        Movss "movss" opcode(F3, M0F, 0x11),
    }
    /// `Movd` is `movq` for a `Qword`.
    ToGpr: Opcode {
        Movd "movd" opcode(P66, M0F, 0x7e),
        Cvttsd2si "cvttsd2si" opcode(F2, M0F, 0x2c),
        Pmovmskb "pmovmskb" opcode(P66, M0F, 0xd7),
    }
    /// `Movd` is `movq` for a `Qword`.
    FromGpr: Opcode {
        Movd "movd" opcode(P66, M0F, 0x6e),
        Cvtsi2sd "cvtsi2sd" opcode(F2, M0F, 0x2a),
    }
}

impl Assembler {
    fn simd(&mut self, encoding: Encoding, size: Size, op: Opcode, left: Option<Xmm>, operands: ModRm, imm: Imm) {
        if encoding == Encoding::Sse {
            debug_assert!(left.is_none_or(|left| left as u8 == operands.reg), "SSE has two operands");
            self.legacy(size, 0, op, operands, imm);
        } else {
            self.vex(size, encoding == Encoding::Avx256, op, left.map_or(0, |left| left as u8), operands, imm);
        }
    }

    pub fn vector(&mut self, encoding: Encoding, op: VectorBinary, dst: Xmm, left: Xmm, right: impl Into<Rm<Xmm>>) {
        self.simd(encoding, Size::Dword, op.code(), Some(left), ModRm::xmm(dst as u8, right.into()), Imm::NONE);
    }

    pub fn vector_imm(
        &mut self,
        encoding: Encoding,
        op: VectorBinaryImm,
        dst: Xmm,
        left: Xmm,
        right: Rm<Xmm>,
        imm: u8,
    ) {
        self.simd(encoding, Size::Dword, op.code(), Some(left), ModRm::xmm(dst as u8, right), Imm(imm.into(), 1));
    }

    pub fn vector_unary(&mut self, encoding: Encoding, op: VectorUnary, dst: Xmm, src: impl Into<Rm<Xmm>>) {
        self.simd(encoding, Size::Dword, op.code(), None, ModRm::xmm(dst as u8, src.into()), Imm::NONE);
    }

    /// Clears the upper halves of the `ymm` registers, which would slow down SSE code. Of AVX.
    pub fn vzeroupper(&mut self) {
        self.bytes.extend_from_slice(&[0xc5, 0xf8, 0x77]);
    }

    pub fn vector_store(&mut self, encoding: Encoding, op: VectorStore, dst: Addr, src: Xmm) {
        self.simd(encoding, Size::Dword, op.code(), None, ModRm::xmm(src as u8, dst.into()), Imm::NONE);
    }

    pub fn vector_to_gpr(&mut self, encoding: Encoding, op: ToGpr, size: Size, dst: Gpr, src: Xmm) {
        let operands =
            if op == ToGpr::Movd { ModRm::gpr(src as u8, dst.into()) } else { ModRm::xmm(dst as u8, src.into()) };
        self.simd(encoding, size, op.code(), None, operands, Imm::NONE);
    }

    /// `Cvtsi2sd` keeps the upper half of `dst`, and so waits for it.
    pub fn gpr_to_vector(&mut self, encoding: Encoding, op: FromGpr, size: Size, dst: Xmm, src: impl Into<Rm<Gpr>>) {
        let left = (op == FromGpr::Cvtsi2sd).then_some(dst);
        self.simd(encoding, size, op.code(), left, ModRm::gpr(dst as u8, src.into()), Imm::NONE);
    }
}
