//! Division, which by a constant is a multiplication (Granlund and Montgomery, PLDI 1994).

use super::operands::immediate;
use super::unit::Emission;
use crate::codegen::lir::Op;
use crate::codegen::machine::SCRATCH;
use crate::codegen::x64::Gpr::{Rax, Rdx};
use crate::codegen::x64::{Addr, Alu, Cc, Extend, Shift, Size, Unary};

/// The least shift, with a multiplier below 2^64, for which `x * multiplier >> (64 + shift)` is `x / divisor` whenever
/// `x` is at most 2^`bits`. The product always errs upward.
fn reciprocal(divisor: u64, bits: u32) -> Option<(u64, u8)> {
    (0..=divisor.ilog2()).find_map(|shift| {
        let scale = 1u128 << (64 + shift);
        let multiplier = scale / u128::from(divisor) + 1;
        let error = multiplier * u128::from(divisor) - scale;
        u64::try_from(multiplier).ok().filter(|_| error <= scale >> bits).map(|multiplier| (multiplier, shift as u8))
    })
}

impl Emission<'_> {
    pub fn emit_division(&mut self, op: Op) {
        let (size, dst) = (self.size(), self.def_gpr());
        let (is_signed, wants_quotient) = (matches!(op, Op::Div | Op::Rem), matches!(op, Op::Div | Op::UDiv));
        let Some(divisor) = self.constant(1).filter(|&bits| self.inst.ty.signed(bits) > 1) else {
            let mut divisor = self.rm(1);
            if divisor == Rax.into() || divisor == Rdx.into() {
                self.asm.mov(size, SCRATCH, divisor);
                divisor = SCRATCH.into();
            }
            self.fetch(size, Rax, 0);
            if is_signed {
                self.asm.extend_sign_into_rdx(size)
            } else {
                self.asm.alu(Alu::Xor, Size::Dword, Rdx, Rdx)
            }
            self.asm.unary(if is_signed { Unary::Idiv } else { Unary::Div }, size, divisor);
            return self.copy(size, dst, if wants_quotient { Rax } else { Rdx });
        };
        if self.inst.clobbers.is_empty() {
            return self.divide_by_power_of_two(divisor, wants_quotient);
        }
        if is_signed {
            self.signed_quotient(divisor)
        } else {
            self.unsigned_quotient(divisor)
        }
        if wants_quotient {
            return self.copy(size, dst, Rdx);
        }
        match immediate(divisor, size) {
            Some(imm) => self.asm.imul_imm(size, Rdx, Rdx, imm),
            None => {
                let factor = self.asm.constant(divisor);
                self.asm.imul(size, Rdx, factor);
            }
        }
        self.asm.alu(Alu::Sub, size, SCRATCH, Rdx);
        self.asm.mov(size, dst, SCRATCH);
    }

    /// Signed. A negative dividend is first moved up by `divisor - 1`, so that the shift rounds toward zero.
    fn divide_by_power_of_two(&mut self, divisor: u64, wants_quotient: bool) {
        let (size, dst, dividend) = (self.size(), self.def_gpr(), self.gpr(0));
        match immediate(divisor - 1, size) {
            Some(bias) => self.asm.lea(size, SCRATCH, Addr::at(dividend, bias)),
            None => {
                self.asm.mov_imm(SCRATCH, divisor - 1);
                self.asm.alu(Alu::Add, size, SCRATCH, dividend);
            }
        }
        self.asm.test(size, dividend, dividend);
        self.asm.cmov(Cc::Ns, size, SCRATCH, dividend);
        if wants_quotient {
            self.asm.shift_imm(Shift::Sar, size, SCRATCH, divisor.ilog2() as u8);
            self.asm.mov(size, dst, SCRATCH);
        } else {
            self.apply_constant(Alu::And, size, SCRATCH, divisor.wrapping_neg());
            self.copy(size, dst, dividend);
            self.asm.alu(Alu::Sub, size, dst, SCRATCH);
        }
    }

    /// Leaves the dividend in the scratch register, and the high half of its product in `rdx`.
    fn multiply_high(&mut self, multiply: Unary, multiplier: u64) {
        if multiply == Unary::Imul && self.size() == Size::Dword {
            let dividend = self.rm(0);
            self.asm.extend(Extend::Sign32, Size::Qword, SCRATCH, dividend);
        } else {
            self.fetch(self.size(), SCRATCH, 0);
        }
        self.asm.mov_imm(Rax, multiplier);
        self.asm.unary(multiply, Size::Qword, SCRATCH);
    }

    fn shift_quotient(&mut self, shift: Shift, count: u8) {
        if count > 0 {
            self.asm.shift_imm(shift, Size::Qword, Rdx, count);
        }
    }

    fn signed_quotient(&mut self, divisor: u64) {
        let (multiplier, shift) = reciprocal(divisor, self.inst.ty.bits() - 1).expect("63 bits always have one");
        self.multiply_high(Unary::Imul, multiplier);
        // `imul` took such a multiplier for 2^64 less.
        if (multiplier as i64) < 0 {
            self.asm.alu(Alu::Add, Size::Qword, Rdx, SCRATCH);
        }
        self.shift_quotient(Shift::Sar, shift);
        self.asm.mov(Size::Qword, Rax, SCRATCH);
        self.asm.shift_imm(Shift::Sar, Size::Qword, Rax, 63);
        self.asm.alu(Alu::Sub, self.size(), Rdx, Rax);
    }

    fn unsigned_quotient(&mut self, divisor: u64) {
        if let Some((multiplier, shift)) = reciprocal(divisor, self.inst.ty.bits()) {
            self.multiply_high(Unary::Mul, multiplier);
            return self.shift_quotient(Shift::Shr, shift);
        }
        // The multiplier has 65 bits. Its top bit adds the dividend, halved first so that the sum fits.
        let shift = (divisor - 1).ilog2();
        self.multiply_high(Unary::Mul, ((1u128 << (65 + shift)) / u128::from(divisor) + 1) as u64);
        self.asm.mov(Size::Qword, Rax, SCRATCH);
        self.asm.alu(Alu::Sub, Size::Qword, Rax, Rdx);
        self.asm.shift_imm(Shift::Shr, Size::Qword, Rax, 1);
        self.asm.alu(Alu::Add, Size::Qword, Rdx, Rax);
        self.shift_quotient(Shift::Shr, shift as u8);
    }
}
