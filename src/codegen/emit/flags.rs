//! Sets the flags for the current instruction's test, and jumps on them.

use super::unit::Emission;
use crate::codegen::lir::{FloatCond, Kind};
use crate::codegen::lower::{Test, size_of};
use crate::codegen::machine::{FLOAT_SCRATCH, Loc, SCRATCH};
use crate::codegen::x64::{Addr, Alu, Cc, Encoding, Gpr, Label, Rm, Size, ToGpr, VectorBinaryImm, VectorUnary};

/// When a test holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flag {
    Cc(Cc),
    /// Whether two doubles are equal, which takes two flags.
    FloatEqual(bool),
    Constant(bool),
}

impl Flag {
    pub fn negated(self) -> Flag {
        match self {
            Flag::Cc(cc) => Flag::Cc(cc.negated()),
            Flag::FloatEqual(equal) => Flag::FloatEqual(!equal),
            Flag::Constant(truth) => Flag::Constant(!truth),
        }
    }
}

impl Emission<'_> {
    /// It writes only the scratch registers.
    pub fn flag(&mut self) -> Flag {
        let (cc, sense) = match self.inst.test {
            Test::Constant(truth) => return Flag::Constant(truth),
            Test::Compare(cc, size) => {
                self.compare(size);
                (cc, true)
            }
            Test::Bits(cc, size) => {
                self.test_bits(size);
                (cc, true)
            }
            Test::Float(cond) => {
                let right = self.xmm_rm(1);
                self.asm.vector_unary(self.encoding, VectorUnary::Ucomisd, self.xmm(0), right);
                match cond {
                    FloatCond::Eq | FloatCond::Ne => return Flag::FloatEqual(cond == FloatCond::Eq),
                    FloatCond::Gt | FloatCond::NotGt => (Cc::A, cond == FloatCond::Gt),
                    _ => (Cc::Ae, cond == FloatCond::Ge),
                }
            }
            Test::IsNan(sense) => {
                self.asm.vector_unary(self.encoding, VectorUnary::Ucomisd, self.xmm(0), self.xmm(0));
                (Cc::P, sense)
            }
            Test::Is(kind, sense) => (self.test_kind(kind, self.gpr(0)), sense),
            Test::IsExact { sense, .. } => (self.test_exact(), sense),
            Test::Overflows(sense) => {
                let predicate = self.inst.test_origin;
                let size = size_of(self.graph.ty(self.graph.args(predicate)[0]));
                self.two_address(*self.graph.op(predicate), size, SCRATCH);
                (Cc::O, sense)
            }
            Test::StackBelow(sense) => {
                self.apply(Alu::Cmp, Size::Qword, Gpr::Rsp, 0);
                (Cc::B, sense)
            }
        };
        Flag::Cc(if sense { cc } else { cc.negated() })
    }

    /// The same as one condition, or else the test's constant answer.
    pub fn single_flag(&mut self) -> Result<Cc, bool> {
        if let Test::Float(cond @ (FloatCond::Eq | FloatCond::Ne)) = self.inst.test {
            self.float_mask(cond);
            self.asm.vector_to_gpr(self.encoding, ToGpr::Movd, Size::Dword, SCRATCH, FLOAT_SCRATCH);
            self.asm.test(Size::Dword, SCRATCH, SCRATCH);
            return Ok(Cc::Ne);
        }
        match self.flag() {
            Flag::Cc(cc) => Ok(cc),
            flag => Err(flag == Flag::Constant(true)),
        }
    }

    /// Fills the vector scratch register with the answer to a comparison of doubles. Only `Eq` and `Ne` work without AVX.
    pub fn float_mask(&mut self, cond: FloatCond) {
        let predicate = match cond {
            FloatCond::Eq => 0x0,
            FloatCond::Ne => 0x4,
            FloatCond::NotGe => 0x9,
            FloatCond::NotGt => 0xa,
            FloatCond::Ge => 0xd,
            _ => 0xe,
        };
        let left = if self.encoding == Encoding::Sse { FLOAT_SCRATCH } else { self.xmm(0) };
        self.copy_xmm(left, self.xmm(0).into());
        let right = self.xmm_rm(1);
        self.asm.vector_imm(self.encoding, VectorBinaryImm::Cmpsd, FLOAT_SCRATCH, left, right, predicate);
    }

    /// With no second operand, it compares with zero.
    fn compare(&mut self, size: Size) {
        let imm = if self.loc(1) == Loc::NONE { Some(0) } else { self.imm(1, size) };
        match (self.rm(0), imm) {
            (Rm::Reg(left), Some(0)) => self.asm.test(size, left, left),
            (left, Some(imm)) => self.asm.alu_imm(Alu::Cmp, size, left, imm),
            (Rm::Reg(left), None) => self.apply(Alu::Cmp, size, left, 1),
            (Rm::Mem(left), None) => self.asm.alu_store(Alu::Cmp, size, left, self.gpr(1)),
        }
    }

    fn test_bits(&mut self, size: Size) {
        let left = self.rm(0);
        match self.imm(1, size) {
            Some(mask @ 0..=0xff) => self.asm.test_imm(Size::Byte, left, mask),
            Some(mask) => self.asm.test_imm(size, left, mask),
            None => {
                let right = self.rm(1);
                self.asm.test(size, right, self.gpr(0));
            }
        }
    }

    /// Gives the condition that holds if the value has the kind.
    pub fn test_kind(&mut self, kind: Kind, value: Gpr) -> Cc {
        let boxing = self.inputs.layout.boxing;
        match kind {
            Kind::Int32 => {
                self.apply_constant(Alu::Cmp, Size::Qword, value, boxing.number_tag);
                Cc::Ae
            }
            Kind::Double => {
                // Unboxing moves the other forms to the top of the range.
                self.asm.mov(Size::Qword, SCRATCH, value);
                self.apply_constant(Alu::Add, Size::Qword, SCRATCH, boxing.number_tag);
                self.apply_constant(Alu::Cmp, Size::Qword, SCRATCH, boxing.number_tag.wrapping_mul(2));
                Cc::B
            }
            Kind::Bool => {
                self.asm.lea(Size::Qword, SCRATCH, Addr::at(value, -(boxing.false_value as i32)));
                self.asm.alu_imm(Alu::Cmp, Size::Qword, SCRATCH, 1);
                Cc::Be
            }
            Kind::Cell | Kind::Number | Kind::Wide => {
                let (mask, cc) =
                    if kind == Kind::Cell { (boxing.not_cell_mask(), Cc::E) } else { (boxing.number_tag, Cc::Ne) };
                let mask = self.asm.constant(mask);
                self.asm.test(Size::Qword, mask, value);
                cc
            }
        }
    }

    /// Makes the jumps that are taken if the flag holds, each with `jump`.
    pub fn jumps_for(&mut self, flag: Flag, mut jump: impl FnMut(&mut Self, Option<Cc>)) {
        match flag {
            Flag::Cc(cc) => jump(self, Some(cc)),
            Flag::Constant(true) => jump(self, None),
            Flag::Constant(false) => {}
            Flag::FloatEqual(false) => [Cc::Ne, Cc::P].into_iter().for_each(|cc| jump(self, Some(cc))),
            Flag::FloatEqual(true) => {
                let unordered = self.asm.new_label();
                self.asm.jcc(Cc::P, unordered);
                jump(self, Some(Cc::E));
                self.asm.bind(unordered);
            }
        }
    }

    pub fn jump_if(&mut self, flag: Flag, target: Label) {
        self.jumps_for(flag, |this, cc| match cc {
            Some(cc) => this.asm.jcc(cc, target),
            None => this.asm.jmp(target),
        });
    }
}
