//! Prefixes, ModRM and SIB: the parts that all instructions share.
//!
//! ```text
//! legacy   [66] [F2|F3] [REX] [0F [38|3A]] opcode ModRM [SIB] [disp] [imm]
//! VEX      C5 RvvvvLpp | C4 RXBmmmmm WvvvvLpp  opcode ModRM [SIB] [disp] [imm]
//! ```

use super::{Addr, Assembler, Gpr, Rm, Size, Xmm};

/// A mandatory prefix, numbered as VEX's `pp` field.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Prefix {
    None,
    P66,
    F3,
    F2,
}

/// An opcode map, numbered as VEX's `mmmmm` field.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Map {
    Primary,
    M0F,
    M0F38,
    M0F3A,
}

#[derive(Clone, Copy)]
pub(super) struct Opcode {
    pub prefix: Prefix,
    pub map: Map,
    pub byte: u8,
}

pub(super) const fn opcode(prefix: Prefix, map: Map, byte: u8) -> Opcode {
    Opcode { prefix, map, byte }
}

pub(super) const fn primary(byte: u8) -> Opcode {
    opcode(Prefix::None, Map::Primary, byte)
}

pub(super) const fn escaped(byte: u8) -> Opcode {
    opcode(Prefix::None, Map::M0F, byte)
}

/// An immediate operand: its value, and how many bytes of it are encoded.
#[derive(Clone, Copy)]
pub(super) struct Imm(pub i32, pub u8);

impl Imm {
    pub const NONE: Imm = Imm(0, 0);

    /// The full-width immediate of an instruction of this size.
    pub fn full(value: i32, size: Size) -> Imm {
        Imm(value, size.bytes().min(4) as u8)
    }
}

/// The operands that ModRM names, with registers by number.
#[derive(Clone, Copy)]
pub(super) struct ModRm {
    pub reg: u8,
    pub rm: Rm<u8>,
}

impl ModRm {
    #[inline]
    pub fn gpr(reg: u8, rm: Rm<Gpr>) -> ModRm {
        match rm {
            Rm::Reg(other) => ModRm { reg, rm: Rm::Reg(other as u8) },
            Rm::Mem(addr) => ModRm { reg, rm: Rm::Mem(addr) },
        }
    }

    #[inline]
    pub fn xmm(reg: u8, rm: Rm<Xmm>) -> ModRm {
        match rm {
            Rm::Reg(other) => ModRm { reg, rm: Rm::Reg(other as u8) },
            Rm::Mem(addr) => ModRm { reg, rm: Rm::Mem(addr) },
        }
    }

    /// The R, X and B bits that extend the register numbers.
    #[inline]
    fn extension(&self) -> u8 {
        let high = |reg: Option<Gpr>| reg.map_or(0, |reg| reg as u8 >> 3);
        (self.reg >> 3) << 2
            | match self.rm {
                Rm::Reg(number) => number >> 3,
                Rm::Mem(Addr::Sum { base, index, .. }) => high(index) << 1 | high(base),
                Rm::Mem(Addr::Rip(_)) => 0,
            }
    }
}

pub(super) const REX: u8 = 0x40;
pub(super) const REX_W: u8 = 0x48;

/// The empty REX prefix, if a byte register needs it to mean `spl`, `bpl`, `sil` or `dil`.
#[inline]
pub(super) fn byte_rex(size: Size, operand: Rm<Gpr>) -> u8 {
    if size == Size::Byte && matches!(operand, Rm::Reg(reg) if reg as u8 >= 4) { REX } else { 0 }
}

impl Assembler {
    /// Emits an instruction without VEX. `rex` is zero, or `REX` to force the prefix.
    pub(super) fn legacy(&mut self, size: Size, mut rex: u8, op: Opcode, operands: ModRm, imm: Imm) {
        match size {
            Size::Word => self.bytes.push(0x66),
            Size::Qword => rex |= REX_W,
            Size::Byte | Size::Dword => {}
        }
        if op.prefix != Prefix::None {
            self.bytes.push([0, 0x66, 0xf3, 0xf2][op.prefix as usize]);
        }
        rex |= operands.extension();
        if rex != 0 {
            self.bytes.push(REX | rex);
        }
        match op.map {
            Map::Primary => {}
            Map::M0F => self.bytes.push(0x0f),
            Map::M0F38 => self.bytes.extend_from_slice(&[0x0f, 0x38]),
            Map::M0F3A => self.bytes.extend_from_slice(&[0x0f, 0x3a]),
        }
        self.opcode_and_operands(op.byte, operands, imm);
    }

    /// Emits an instruction with VEX. `extra` is the register in `vvvv`, or zero if there is none.
    pub(super) fn vex(&mut self, size: Size, ymm: bool, op: Opcode, extra: u8, operands: ModRm, imm: Imm) {
        let (extension, wide) = (operands.extension(), size == Size::Qword);
        let tail = (!extra & 15) << 3 | u8::from(ymm) << 2 | op.prefix as u8;
        if extension & 3 == 0 && !wide && op.map == Map::M0F {
            self.bytes.extend_from_slice(&[0xc5, (!extension & 4) << 5 | tail]);
        } else {
            self.bytes.extend_from_slice(&[0xc4, !extension << 5 | op.map as u8, u8::from(wide) << 7 | tail]);
        }
        self.opcode_and_operands(op.byte, operands, imm);
    }

    /// Emits an instruction whose register is in the opcode's low bits.
    pub(super) fn opcode_with_register(&mut self, rex: u8, byte: u8, reg: Gpr) {
        let rex = rex | reg as u8 >> 3;
        if rex != 0 {
            self.bytes.push(REX | rex);
        }
        self.bytes.push(byte | reg as u8 & 7);
    }

    #[inline]
    pub(super) fn immediate(&mut self, Imm(value, len): Imm) {
        let end = self.bytes.len() + usize::from(len);
        self.bytes.extend_from_slice(&value.to_le_bytes());
        self.bytes.truncate(end);
    }

    fn opcode_and_operands(&mut self, byte: u8, ModRm { reg, rm }: ModRm, imm: Imm) {
        // In ModRM, rm = 4 means that a SIB byte follows. In SIB, index = 4 means none. With mod = 0, rm = 5 means
        // rip-relative and base = 5 means none, so `rbp` and `r13` always take a displacement.
        let reg = (reg & 7) << 3;
        match rm {
            Rm::Reg(number) => self.bytes.extend_from_slice(&[byte, 0xc0 | reg | number & 7]),
            Rm::Mem(Addr::Rip(target)) => {
                self.bytes.extend_from_slice(&[byte, reg | 5]);
                self.relative(target, imm.1);
            }
            Rm::Mem(Addr::Sum { base, index, scale, disp }) => {
                debug_assert!(index != Some(Gpr::Rsp) && matches!(scale, 1 | 2 | 4 | 8));
                let low = base.map_or(5, |base| base as u8 & 7);
                let (mode, disp_len) = match disp {
                    _ if base.is_none() => (0x00, 4),
                    0 if low != 5 => (0x00, 0),
                    -128..=127 => (0x40, 1),
                    _ => (0x80, 4),
                };
                if index.is_some() || base.is_none() || low == 4 {
                    let scaled = index.map_or(4 << 3, |index| (scale.ilog2() as u8) << 6 | (index as u8 & 7) << 3);
                    self.bytes.extend_from_slice(&[byte, mode | reg | 4, scaled | low]);
                } else {
                    self.bytes.extend_from_slice(&[byte, mode | reg | low]);
                }
                self.immediate(Imm(disp, disp_len));
            }
        }
        self.immediate(imm);
    }
}
