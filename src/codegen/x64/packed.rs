//! The AVX and AVX2 instructions that only vector loops use.

use super::encode::Map::{M0F, M0F3A, M0F38};
use super::encode::Prefix::{F3, P66};
use super::encode::{Imm, ModRm, Opcode, escaped, opcode};
use super::{Assembler, Encoding, Rm, Size, Xmm};

instructions! {
    /// With the opcode, the size that stands for the `W` bit.
    Packed: (Opcode, Size) {
        Load "vmovdqu" (opcode(F3, M0F, 0x6f), Size::Dword),
        Store "vmovdqu" (opcode(F3, M0F, 0x7f), Size::Dword),
        StoreQword "vmovq" (opcode(P66, M0F, 0xd6), Size::Dword),
        StoreDword "vmovd" (opcode(P66, M0F, 0x7e), Size::Dword),
        Extracti128 "vextracti128" (opcode(P66, M0F3A, 0x39), Size::Dword),
        Pbroadcastd "vpbroadcastd" (opcode(P66, M0F38, 0x58), Size::Dword),
        Pbroadcastq "vpbroadcastq" (opcode(P66, M0F38, 0x59), Size::Dword),
        Pmovsxbd "vpmovsxbd" (opcode(P66, M0F38, 0x21), Size::Dword),
        Pmovzxbd "vpmovzxbd" (opcode(P66, M0F38, 0x31), Size::Dword),
        Pmovsxwd "vpmovsxwd" (opcode(P66, M0F38, 0x23), Size::Dword),
        Pmovzxwd "vpmovzxwd" (opcode(P66, M0F38, 0x33), Size::Dword),
        Pmovsxdq "vpmovsxdq" (opcode(P66, M0F38, 0x25), Size::Dword),
        Pmovzxdq "vpmovzxdq" (opcode(P66, M0F38, 0x35), Size::Dword),
        Cvtps2pd "vcvtps2pd" (escaped(0x5a), Size::Dword),
        Cvtpd2ps "vcvtpd2ps" (opcode(P66, M0F, 0x5a), Size::Dword),
        Cvtdq2pd "vcvtdq2pd" (opcode(F3, M0F, 0xe6), Size::Dword),
        Cvttpd2dq "vcvttpd2dq" (opcode(P66, M0F, 0xe6), Size::Dword),
        Sqrtpd "vsqrtpd" (opcode(P66, M0F, 0x51), Size::Dword),
        Roundpd "vroundpd" (opcode(P66, M0F3A, 0x09), Size::Dword),
        Pshufd "vpshufd" (opcode(P66, M0F, 0x70), Size::Dword),
        Ptest "vptest" (opcode(P66, M0F38, 0x17), Size::Dword),
        Paddd "vpaddd" (opcode(P66, M0F, 0xfe), Size::Dword),
        Psubd "vpsubd" (opcode(P66, M0F, 0xfa), Size::Dword),
        Paddq "vpaddq" (opcode(P66, M0F, 0xd4), Size::Dword),
        Psubq "vpsubq" (opcode(P66, M0F, 0xfb), Size::Dword),
        Pmulld "vpmulld" (opcode(P66, M0F38, 0x40), Size::Dword),
        Pmuldq "vpmuldq" (opcode(P66, M0F38, 0x28), Size::Dword),
        Pminsd "vpminsd" (opcode(P66, M0F38, 0x39), Size::Dword),
        Pmaxsd "vpmaxsd" (opcode(P66, M0F38, 0x3d), Size::Dword),
        Pand "vpand" (opcode(P66, M0F, 0xdb), Size::Dword),
        Por "vpor" (opcode(P66, M0F, 0xeb), Size::Dword),
        Pxor "vpxor" (opcode(P66, M0F, 0xef), Size::Dword),
        Psllvd "vpsllvd" (opcode(P66, M0F38, 0x47), Size::Dword),
        Psrlvd "vpsrlvd" (opcode(P66, M0F38, 0x45), Size::Dword),
        Psravd "vpsravd" (opcode(P66, M0F38, 0x46), Size::Dword),
        Psllvq "vpsllvq" (opcode(P66, M0F38, 0x47), Size::Qword),
        Psrlvq "vpsrlvq" (opcode(P66, M0F38, 0x45), Size::Qword),
        Pcmpeqd "vpcmpeqd" (opcode(P66, M0F, 0x76), Size::Dword),
        Pcmpgtd "vpcmpgtd" (opcode(P66, M0F, 0x66), Size::Dword),
        Pcmpeqq "vpcmpeqq" (opcode(P66, M0F38, 0x29), Size::Dword),
        Pcmpgtq "vpcmpgtq" (opcode(P66, M0F38, 0x37), Size::Dword),
        Pshufb "vpshufb" (opcode(P66, M0F38, 0x00), Size::Dword),
        Permd "vpermd" (opcode(P66, M0F38, 0x36), Size::Dword),
        Addpd "vaddpd" (opcode(P66, M0F, 0x58), Size::Dword),
        Subpd "vsubpd" (opcode(P66, M0F, 0x5c), Size::Dword),
        Mulpd "vmulpd" (opcode(P66, M0F, 0x59), Size::Dword),
        Divpd "vdivpd" (opcode(P66, M0F, 0x5e), Size::Dword),
        Minpd "vminpd" (opcode(P66, M0F, 0x5d), Size::Dword),
        Maxpd "vmaxpd" (opcode(P66, M0F, 0x5f), Size::Dword),
        Cmppd "vcmppd" (opcode(P66, M0F, 0xc2), Size::Dword),
        Pblendd "vpblendd" (opcode(P66, M0F3A, 0x02), Size::Dword),
        Blendvps "vblendvps" (opcode(P66, M0F3A, 0x4a), Size::Dword),
    }
}

impl Assembler {
    /// `reg = left op rm`, or `rm = op reg` for a store or an extraction. Conversions are encoded by their wider side.
    /// `Blendvps` takes its mask register in the immediate's upper four bits.
    pub fn packed(&mut self, width: Encoding, op: Packed, reg: Xmm, left: Option<Xmm>, rm: Rm<Xmm>, imm: Option<u8>) {
        let ((code, size), imm) = (op.code(), imm.map_or(Imm::NONE, |imm| Imm(imm.into(), 1)));
        let left = left.map_or(0, |left| left as u8);
        self.vex(size, width == Encoding::Avx256, code, left, ModRm::xmm(reg as u8, rm), imm);
    }
}
