//! Integers from boxed numbers of either form. An int32 takes the straight path, and a double the slow one.

use super::unit::Emission;
use crate::codegen::lir::{Kind, Op};
use crate::codegen::machine::{FLOAT_SCRATCH, SCRATCH};
use crate::codegen::x64::{Alu, Cc, FromGpr, Gpr, Label, Size, Target, ToGpr, Unary, VectorBinary};

impl Emission<'_> {
    /// Unboxes the first operand into the vector scratch register, and converts it.
    fn convert_double(&mut self, size: Size, dst: Gpr) {
        let tag = self.packed(self.inputs.layout.boxing.number_tag);
        self.asm.gpr_to_vector(self.encoding, FromGpr::Movd, Size::Qword, FLOAT_SCRATCH, self.gpr(0));
        self.float_op(VectorBinary::Paddq, FLOAT_SCRATCH, FLOAT_SCRATCH, tag);
        self.asm.vector_to_gpr(self.encoding, ToGpr::Cvttsd2si, size, dst, FLOAT_SCRATCH);
    }

    pub fn emit_number_to_int(&mut self) {
        let is_int = self.test_kind(Kind::Int32, self.gpr(0));
        self.unless(is_int.negated(), |this| this.asm.mov(Size::Dword, this.def_gpr(), this.gpr(0)));
    }

    pub fn emit_double_to_int(&mut self, op: Op, resume: Label) {
        if op == Op::FloatToI32 {
            return self.convert_double(Size::Dword, self.def_gpr());
        }
        self.convert_double(Size::Qword, SCRATCH);
        self.asm.mov(Size::Dword, self.def_gpr(), SCRATCH);
        self.asm.alu_imm(Alu::Cmp, Size::Qword, SCRATCH, 1);
        self.asm.jcc(Cc::No, resume);
        self.asm.vector_to_gpr(self.encoding, ToGpr::Movd, Size::Qword, SCRATCH, FLOAT_SCRATCH);
        self.asm.call(Target::Absolute(self.inputs.routines.wrap));
        self.asm.mov(Size::Dword, self.def_gpr(), SCRATCH);
    }

    /// Both paths leave the carry flag clear if the number is exact.
    pub fn test_exact(&mut self) -> Cc {
        self.apply_constant(Alu::Cmp, Size::Qword, self.gpr(0), self.inputs.layout.boxing.number_tag);
        self.unless(Cc::B, |_| {});
        Cc::Ae
    }

    pub fn test_exact_double(&mut self, allows_negative_zero: bool, resume: Label) {
        let (boxed, boxing) = (self.gpr(0), self.inputs.layout.boxing);
        if allows_negative_zero {
            self.apply_constant(Alu::Cmp, Size::Qword, boxed, boxing.boxed(Kind::Double, (-0f64).to_bits()));
            self.asm.jcc(Cc::E, resume);
        }
        self.convert_double(Size::Dword, SCRATCH);
        self.int_to_float(Size::Dword, FLOAT_SCRATCH, SCRATCH.into());
        self.asm.vector_to_gpr(self.encoding, ToGpr::Movd, Size::Qword, SCRATCH, FLOAT_SCRATCH);
        self.apply_constant(Alu::Sub, Size::Qword, SCRATCH, boxing.number_tag);
        self.asm.alu(Alu::Sub, Size::Qword, SCRATCH, boxed);
        self.asm.unary(Unary::Neg, Size::Qword, SCRATCH);
    }
}
