//! Instructions on general-purpose registers. Operands come in Intel's order, destination first.

use super::encode::{Imm, Map, ModRm, Opcode, Prefix, REX_W, byte_rex, escaped, opcode, primary};
use super::{Addr, Assembler, Cc, Gpr, Rm, Size};

instructions! {
    Alu: u8 {
        Add "add" 0,
        Or "or" 1,
        And "and" 4,
        Sub "sub" 5,
        Xor "xor" 6,
        Cmp "cmp" 7,
    }
    Shift: u8 {
        Rol "rol" 0,
        Shl "shl" 4,
        Shr "shr" 5,
        Sar "sar" 7,
    }
    /// The multiplications and divisions work on `rdx:rax`.
    Unary: u8 {
        Not "not" 2,
        Neg "neg" 3,
        Mul "mul" 4,
        Imul "imul" 5,
        Div "div" 6,
        Idiv "idiv" 7,
    }
    /// `Lzcnt` needs its feature.
    BitScan: Opcode {
        Bsf "bsf" escaped(0xbc),
        Bsr "bsr" escaped(0xbd),
        Lzcnt "lzcnt" opcode(Prefix::F3, Map::M0F, 0xbd),
    }
    /// A widening move, with the size of its source. That of `Sign32` must be to a `Qword`.
    Extend: (Opcode, Size) {
        Zero8 "movzx" (escaped(0xb6), Size::Byte),
        Zero16 "movzx" (escaped(0xb7), Size::Word),
        Sign8 "movsx" (escaped(0xbe), Size::Byte),
        Sign16 "movsx" (escaped(0xbf), Size::Word),
        Sign32 "movsxd" (primary(0x63), Size::Dword),
    }
}

/// Most opcodes come in pairs: the even one works on bytes.
fn sized(byte: u8, size: Size) -> Opcode {
    primary(byte | u8::from(size != Size::Byte))
}

impl Assembler {
    /// An instruction on a register and another operand of the same size.
    fn two(&mut self, size: Size, op: Opcode, reg: Gpr, rm: Rm<Gpr>, imm: Imm) {
        self.legacy(size, byte_rex(size, reg.into()) | byte_rex(size, rm), op, ModRm::gpr(reg as u8, rm), imm);
    }

    /// An instruction on one operand, with an opcode extension in place of the register.
    fn one(&mut self, size: Size, op: Opcode, digit: u8, rm: Rm<Gpr>, imm: Imm) {
        self.legacy(size, byte_rex(size, rm), op, ModRm::gpr(digit, rm), imm);
    }

    pub fn mov(&mut self, size: Size, dst: Gpr, src: impl Into<Rm<Gpr>>) {
        self.two(size, sized(0x8a, size), dst, src.into(), Imm::NONE);
    }

    /// Sets all 64 bits with the shortest `mov`, which leaves the flags alone.
    pub fn mov_imm(&mut self, dst: Gpr, value: u64) {
        if let Ok(small) = u32::try_from(value) {
            self.opcode_with_register(0, 0xb8, dst);
            self.bytes.extend_from_slice(&small.to_le_bytes());
        } else if let Ok(negative) = i32::try_from(value as i64) {
            self.one(Size::Qword, primary(0xc7), 0, dst.into(), Imm(negative, 4));
        } else {
            self.opcode_with_register(REX_W, 0xb8, dst);
            self.bytes.extend_from_slice(&value.to_le_bytes());
        }
    }

    pub fn store(&mut self, size: Size, dst: Addr, src: Gpr) {
        self.two(size, sized(0x88, size), src, dst.into(), Imm::NONE);
    }

    /// Immediates are sign-extended to a `Qword`, and cut to the smaller sizes.
    pub fn store_imm(&mut self, size: Size, dst: Addr, value: i32) {
        self.one(size, sized(0xc6, size), 0, dst.into(), Imm::full(value, size));
    }

    /// Widens to a `Dword` or a `Qword`.
    pub fn extend(&mut self, op: Extend, size: Size, dst: Gpr, src: impl Into<Rm<Gpr>>) {
        let ((op, from), src) = (op.code(), src.into());
        self.legacy(size, byte_rex(from, src), op, ModRm::gpr(dst as u8, src), Imm::NONE);
    }

    pub fn lea(&mut self, size: Size, dst: Gpr, src: Addr) {
        self.two(size, primary(0x8d), dst, src.into(), Imm::NONE);
    }

    pub fn alu(&mut self, op: Alu, size: Size, dst: Gpr, src: impl Into<Rm<Gpr>>) {
        self.two(size, sized(op.code() << 3 | 2, size), dst, src.into(), Imm::NONE);
    }

    pub fn alu_store(&mut self, op: Alu, size: Size, dst: Addr, src: Gpr) {
        self.two(size, sized(op.code() << 3, size), src, dst.into(), Imm::NONE);
    }

    pub fn alu_imm(&mut self, op: Alu, size: Size, dst: impl Into<Rm<Gpr>>, value: i32) {
        let is_short = size != Size::Byte && i8::try_from(value).is_ok();
        let (byte, imm) = if is_short { (0x82, Imm(value, 1)) } else { (0x80, Imm::full(value, size)) };
        self.one(size, sized(byte, size), op.code(), dst.into(), imm);
    }

    pub fn test(&mut self, size: Size, a: impl Into<Rm<Gpr>>, b: Gpr) {
        self.two(size, sized(0x84, size), b, a.into(), Imm::NONE);
    }

    pub fn test_imm(&mut self, size: Size, a: impl Into<Rm<Gpr>>, value: i32) {
        self.one(size, sized(0xf6, size), 0, a.into(), Imm::full(value, size));
    }

    /// Copies a bit to the carry flag. With a memory operand the bit may lie beyond it, and the instruction is slow.
    pub fn bt(&mut self, size: Size, bits: impl Into<Rm<Gpr>>, index: Gpr) {
        self.two(size, escaped(0xa3), index, bits.into(), Imm::NONE);
    }

    pub fn shift_imm(&mut self, op: Shift, size: Size, dst: impl Into<Rm<Gpr>>, count: u8) {
        let (byte, imm) = if count == 1 { (0xd0, Imm::NONE) } else { (0xc0, Imm(count.into(), 1)) };
        self.one(size, sized(byte, size), op.code(), dst.into(), imm);
    }

    pub fn shift_cl(&mut self, op: Shift, size: Size, dst: impl Into<Rm<Gpr>>) {
        self.one(size, sized(0xd2, size), op.code(), dst.into(), Imm::NONE);
    }

    /// `shlx`, `shrx` or `sarx`, of BMI2. There is no such rotation.
    pub fn shift_bmi2(&mut self, op: Shift, size: Size, dst: Gpr, src: impl Into<Rm<Gpr>>, count: Gpr) {
        let prefix = match op {
            Shift::Shl => Prefix::P66,
            Shift::Shr => Prefix::F2,
            Shift::Sar => Prefix::F3,
            Shift::Rol => unreachable!("BMI2 rotates by constants only"),
        };
        let operands = ModRm::gpr(dst as u8, src.into());
        self.vex(size, false, opcode(prefix, Map::M0F38, 0xf7), count as u8, operands, Imm::NONE);
    }

    /// Of BMI2.
    pub fn rorx(&mut self, size: Size, dst: Gpr, src: impl Into<Rm<Gpr>>, count: u8) {
        let operands = ModRm::gpr(dst as u8, src.into());
        self.vex(size, false, opcode(Prefix::F2, Map::M0F3A, 0xf0), 0, operands, Imm(count.into(), 1));
    }

    pub fn unary(&mut self, op: Unary, size: Size, operand: impl Into<Rm<Gpr>>) {
        self.one(size, sized(0xf6, size), op.code(), operand.into(), Imm::NONE);
    }

    pub fn imul(&mut self, size: Size, dst: Gpr, src: impl Into<Rm<Gpr>>) {
        self.two(size, escaped(0xaf), dst, src.into(), Imm::NONE);
    }

    pub fn imul_imm(&mut self, size: Size, dst: Gpr, src: impl Into<Rm<Gpr>>, value: i32) {
        let (byte, imm) =
            if i8::try_from(value).is_ok() { (0x6b, Imm(value, 1)) } else { (0x69, Imm::full(value, size)) };
        self.two(size, primary(byte), dst, src.into(), imm);
    }

    /// `cdq` or `cqo`: fills `rdx` with the sign of `rax`.
    pub fn extend_sign_into_rdx(&mut self, size: Size) {
        self.bytes.extend_from_slice(if size == Size::Qword { &[REX_W, 0x99] } else { &[0x99] });
    }

    pub fn bit_scan(&mut self, op: BitScan, size: Size, dst: Gpr, src: impl Into<Rm<Gpr>>) {
        self.two(size, op.code(), dst, src.into(), Imm::NONE);
    }

    pub fn setcc(&mut self, cc: Cc, dst: impl Into<Rm<Gpr>>) {
        self.one(Size::Byte, escaped(0x90 | cc as u8), 0, dst.into(), Imm::NONE);
    }

    pub fn cmov(&mut self, cc: Cc, size: Size, dst: Gpr, src: impl Into<Rm<Gpr>>) {
        self.two(size, escaped(0x40 | cc as u8), dst, src.into(), Imm::NONE);
    }

    pub fn push(&mut self, src: Gpr) {
        self.opcode_with_register(0, 0x50, src);
    }

    pub fn push_imm(&mut self, value: i32) {
        let (byte, len) = if i8::try_from(value).is_ok() { (0x6a, 1) } else { (0x68, 4) };
        self.bytes.push(byte);
        self.immediate(Imm(value, len));
    }

    pub fn pop(&mut self, dst: Gpr) {
        self.opcode_with_register(0, 0x58, dst);
    }

    pub fn call_indirect(&mut self, target: impl Into<Rm<Gpr>>) {
        self.one(Size::Dword, primary(0xff), 2, target.into(), Imm::NONE);
    }

    pub fn jmp_indirect(&mut self, target: impl Into<Rm<Gpr>>) {
        self.one(Size::Dword, primary(0xff), 4, target.into(), Imm::NONE);
    }

    pub fn ret(&mut self) {
        self.bytes.push(0xc3);
    }
}
