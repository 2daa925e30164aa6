//! Vector loops. The index lives in the scratch register.

use super::unit::{Emission, LOOP_ALIGNMENT};
use crate::codegen::lir::Kernel;
use crate::codegen::machine::SCRATCH;
use crate::codegen::vector::{Operand, Program, Step, translate};
use crate::codegen::x64::{Addr, Alu, Cc, Encoding, FromGpr, Packed, Rm, Shift, Size, ToGpr};

impl Emission<'_> {
    pub fn emit_vector_loop(&mut self, kernel: &Kernel) {
        let program = translate(kernel, self.inputs.layout.boxing).expect("the vectorizer has tried this");
        program.before.iter().for_each(|step| self.emit_step(&program, step));
        self.fetch(Size::Dword, SCRATCH, 0);
        self.asm.align(LOOP_ALIGNMENT);
        let (top, done) = (self.asm.here(), self.asm.new_label());
        for step in &program.body {
            self.emit_step(&program, step);
            if step.op == Packed::Ptest {
                self.asm.jcc(Cc::Ne, done);
            }
        }
        self.asm.alu_imm(Alu::Add, Size::Dword, SCRATCH, kernel.lanes() as i32);
        let end = self.rm(1);
        self.asm.alu(Alu::Cmp, Size::Dword, SCRATCH, end);
        self.asm.jcc(Cc::B, top);
        self.asm.bind(done);
        program.after.iter().for_each(|step| self.emit_step(&program, step));
        let result = self.def_gpr();
        if let Some(total) = program.result {
            self.asm.vector_to_gpr(Encoding::Avx128, ToGpr::Movd, Size::Dword, result, program.register(total));
            self.asm.shift_imm(Shift::Shl, Size::Qword, result, 32);
            self.asm.alu(Alu::Or, Size::Qword, result, SCRATCH);
        } else {
            self.asm.mov(Size::Dword, result, SCRATCH);
        }
        self.asm.vzeroupper();
    }

    fn emit_step(&mut self, program: &Program, step: &Step) {
        let (dst, left) = (step.dst.map(|reg| program.register(reg)), step.left.map(|reg| program.register(reg)));
        let reg = dst.or(left).expect("a step writes or reads a register");
        let rm = match step.right {
            Operand::Reg(right) => Rm::Reg(program.register(right)),
            Operand::Elements { position, scale, disp } => {
                Addr::indexed(self.gpr(position), SCRATCH, scale, disp).into()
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
