//! Vector loops. The index lives in the scratch register.

use super::unit::{Emission, LOOP_ALIGNMENT};
use crate::codegen::lir::Kernel;
use crate::codegen::machine::SCRATCH;
use crate::codegen::vector::{Operand, Program, Step, translate};
use crate::codegen::x64::{Addr, Alu, Cc, Encoding, FromGpr, Packed, Rm, Shift, Size, ToGpr};

/// A body of so few instructions, and with no checks, is emitted twice.
const MAX_DOUBLED: usize = 8;

impl Emission<'_> {
    pub fn emit_vector_loop(&mut self, kernel: &Kernel) {
        let program = translate(kernel, self.inputs.layout.boxing).expect("the vectorizer has tried this");
        program.before.iter().for_each(|step| self.emit_step(&program, step, 0));
        self.fetch(Size::Dword, SCRATCH, 0);
        let (end, stride) = (self.rm(1), kernel.lanes() as i32 * kernel.step());
        let (second, done) = (self.asm.new_label(), self.asm.new_label());
        let is_doubled = program.body.len() <= MAX_DOUBLED && program.body.iter().all(|step| step.op != Packed::Ptest);
        if is_doubled {
            // An odd number of trips starts at the second copy, from an index that may be negative.
            let even = self.asm.new_label();
            self.asm.alu(Alu::Xor, Size::Dword, SCRATCH, end);
            self.asm.test_imm(Size::Byte, SCRATCH, kernel.lanes() as i32);
            self.fetch(Size::Dword, SCRATCH, 0);
            self.asm.jcc(Cc::E, even);
            self.asm.alu_imm(Alu::Sub, Size::Qword, SCRATCH, stride);
            self.asm.jmp(second);
            self.asm.bind(even);
        }
        self.asm.align(LOOP_ALIGNMENT);
        let top = self.asm.here();
        for step in &program.body {
            self.emit_step(&program, step, 0);
            if step.op == Packed::Ptest {
                self.asm.jcc(Cc::Ne, done);
            }
        }
        self.asm.bind(second);
        program.body.iter().filter(|_| is_doubled).for_each(|step| self.emit_step(&program, step, stride));
        self.asm.alu_imm(Alu::Add, Size::Qword, SCRATCH, if is_doubled { 2 * stride } else { stride });
        self.asm.alu(Alu::Cmp, Size::Dword, SCRATCH, end);
        self.asm.jcc(Cc::Ne, top);
        self.asm.bind(done);
        program.after.iter().for_each(|step| self.emit_step(&program, step, 0));
        let result = self.def_gpr();
        if let Some(total) = program.result {
            self.asm.vector_to_gpr(Encoding::Avx128, ToGpr::Movd, Size::Dword, result, program.register(total));
            self.asm.shift_imm(Shift::Shl, Size::Qword, result, 32);
            self.asm.mov(Size::Dword, SCRATCH, SCRATCH);
            self.asm.alu(Alu::Or, Size::Qword, result, SCRATCH);
        } else {
            self.asm.mov(Size::Dword, result, SCRATCH);
        }
        self.asm.vzeroupper();
    }

    /// Its elements lie `ahead` of the index.
    fn emit_step(&mut self, program: &Program, step: &Step, ahead: i32) {
        let (dst, left) = (step.dst.map(|reg| program.register(reg)), step.left.map(|reg| program.register(reg)));
        let reg = dst.or(left).expect("a step writes or reads a register");
        let rm = match step.right {
            Operand::Reg(right) => Rm::Reg(program.register(right)),
            Operand::Elements { position, scale, disp } => {
                Addr::indexed(self.gpr(position), SCRATCH, scale, disp + ahead * i32::from(scale)).into()
            }
            Operand::Constant(lanes) => self.asm.shared_data(lanes.map(u32::to_le_bytes).as_flattened()).into(),
            Operand::Scalar(position) => {
                let scalar = self.rm(position);
                self.asm.gpr_to_vector(Encoding::Avx128, FromGpr::Movd, Size::Qword, reg, scalar);
                Rm::Reg(reg)
            }
        };
        let imm = step.imm.or(step.mask.map(|mask| (program.register(mask) as u8) << 4));
        match (step.op, rm) {
            (Packed::Extracti128, Rm::Reg(source)) => {
                self.asm.packed(step.width, step.op, source, None, reg.into(), imm)
            }
            _ => self.asm.packed(step.width, step.op, reg, dst.and(left), rm, imm),
        }
    }
}
