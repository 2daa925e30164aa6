//! Loads and stores, and what the client's layout describes: boxes, allocation and the write barrier.

use super::unit::Emission;
use crate::codegen::lir::{Kind, Mem, Op};
use crate::codegen::machine::{CONTEXT, FLOAT_SCRATCH, SCRATCH};
use crate::codegen::x64::{
    Addr, Alu, Cc, Extend, FromGpr, Size, Target, ToGpr, VectorBinary, VectorStore, VectorUnary, Xmm,
};

impl Emission<'_> {
    pub fn emit_load(&mut self, mem: Mem) {
        let src = self.address();
        let extend = match mem {
            Mem::I8 => Extend::Sign8,
            Mem::U8 => Extend::Zero8,
            Mem::I16 => Extend::Sign16,
            Mem::U16 => Extend::Zero16,
            Mem::F64 => return self.copy_xmm(self.def_xmm(), src.into()),
            Mem::F32 => {
                self.asm.vector_unary(self.encoding, VectorUnary::Movss, self.def_xmm(), src);
                return self.float_unary(VectorBinary::Cvtss2sd, self.def_xmm(), self.def_xmm());
            }
            _ => return self.asm.mov(Size::from_bytes(mem.size()), self.def_gpr(), src),
        };
        self.asm.extend(extend, Size::Dword, self.def_gpr(), src);
    }

    pub fn emit_store(&mut self, mem: Mem) {
        let (dst, size) = (self.address(), Size::from_bytes(mem.size()));
        match (self.imm(0, size), mem) {
            (Some(imm), _) => self.asm.store_imm(size, dst, imm),
            (None, Mem::F64) => self.asm.vector_store(self.encoding, VectorStore::Movsd, dst, self.xmm(0)),
            (None, Mem::F32) => {
                self.float_unary(VectorBinary::Cvtsd2ss, FLOAT_SCRATCH, self.xmm(0));
                self.asm.vector_store(self.encoding, VectorStore::Movss, dst, FLOAT_SCRATCH);
            }
            (None, _) => self.asm.store(size, dst, self.gpr(0)),
        }
    }

    pub fn emit_update(&mut self, alu: Alu) {
        let stored = self.graph.address(self.inst.origin).expect("a store");
        let (dst, size) = (self.address(), Size::from_bytes(stored.access.mem.size()));
        match self.imm(0, size) {
            Some(imm) => self.asm.alu_imm(alu, size, dst, imm),
            None => self.asm.alu_store(alu, size, dst, self.gpr(0)),
        }
    }

    pub fn emit_store_boxed_double(&mut self) {
        let tag = self.packed(self.inputs.layout.boxing.number_tag);
        self.float_op(VectorBinary::Psubq, FLOAT_SCRATCH, self.xmm(0), tag);
        self.asm.vector_store(self.encoding, VectorStore::Movsd, self.address(), FLOAT_SCRATCH);
    }

    pub fn emit_box(&mut self, kind: Kind) {
        let (dst, boxing) = (self.def_gpr(), self.inputs.layout.boxing);
        match kind {
            Kind::Int32 | Kind::Bool => {
                self.fetch(Size::Dword, dst, 0);
                self.apply_constant(Alu::Or, Size::Qword, dst, boxing.boxed(kind, 0));
            }
            Kind::Wide => {
                let wide = self.gpr(0);
                self.asm.extend(Extend::Sign32, Size::Qword, SCRATCH, wide);
                self.asm.alu(Alu::Cmp, Size::Qword, SCRATCH, wide);
                self.unless(Cc::Ne, |this| {
                    this.asm.mov(Size::Dword, dst, wide);
                    this.apply_constant(Alu::Or, Size::Qword, dst, boxing.number_tag);
                });
            }
            _ => self.box_double(self.xmm(0)),
        }
    }

    fn box_double(&mut self, src: Xmm) {
        self.asm.vector_to_gpr(self.encoding, ToGpr::Movd, Size::Qword, self.def_gpr(), src);
        self.apply_constant(Alu::Sub, Size::Qword, self.def_gpr(), self.inputs.layout.boxing.number_tag);
    }

    pub fn emit_box_wide_as_double(&mut self) {
        self.int_to_float(Size::Qword, FLOAT_SCRATCH, self.gpr(0).into());
        self.box_double(FLOAT_SCRATCH);
    }

    pub fn emit_unbox(&mut self, kind: Kind) {
        match kind {
            Kind::Int32 => self.emit_integer_unary(Op::Truncate),
            Kind::Bool => {
                self.fetch(Size::Dword, self.def_gpr(), 0);
                self.asm.alu_imm(Alu::And, Size::Dword, self.def_gpr(), 1);
            }
            Kind::Number => {
                let is_int = self.test_kind(Kind::Int32, self.gpr(0));
                self.unless(is_int, Self::unbox_double);
            }
            _ => self.unbox_double(),
        }
    }

    fn unbox_double(&mut self) {
        let (dst, tag) = (self.def_xmm(), self.packed(self.inputs.layout.boxing.number_tag));
        self.bits_to_float();
        self.float_op(VectorBinary::Paddq, dst, dst, tag);
    }

    pub fn emit_alloc(&mut self, bytes: u32) {
        let (dst, offset) = (self.def_gpr(), (self.inputs.layout.cursor_offset)(bytes));
        let (cursor, limit) = (Addr::at(CONTEXT, offset), Addr::at(CONTEXT, offset + 8));
        self.asm.mov(Size::Qword, dst, cursor);
        self.asm.lea(Size::Qword, SCRATCH, Addr::at(dst, bytes as i32));
        self.asm.alu(Alu::Cmp, Size::Qword, SCRATCH, limit);
        self.unless(Cc::A, |this| this.asm.store(Size::Qword, cursor, SCRATCH));
    }

    pub fn emit_refill(&mut self, bytes: u32) {
        self.asm.mov_imm(SCRATCH, bytes.into());
        self.asm.call(Target::Absolute(self.inputs.routines.refill));
        self.asm.mov(Size::Qword, self.def_gpr(), SCRATCH);
    }

    pub fn emit_barrier(&mut self) {
        let (owner, value, age) = (self.gpr(0), self.gpr(1), self.inputs.layout.age_offset);
        let done = self.asm.new_label();
        self.asm.alu_imm(Alu::Cmp, Size::Byte, Addr::at(owner, age), 0);
        self.asm.jcc(Cc::E, done);
        if !matches!(self.graph.op(self.operand(1).val), Op::Alloc(_)) {
            let is_cell = self.test_kind(Kind::Cell, value);
            self.asm.jcc(is_cell.negated(), done);
        }
        self.asm.alu_imm(Alu::Cmp, Size::Byte, Addr::at(value, age), 0);
        self.unless(Cc::E, |_| {});
        self.asm.bind(done);
    }

    pub fn emit_remember(&mut self) {
        if self.inst.mode.is_some() {
            self.asm.lea(Size::Qword, SCRATCH, self.address());
            self.asm.gpr_to_vector(self.encoding, FromGpr::Movd, Size::Qword, FLOAT_SCRATCH, SCRATCH);
        } else {
            self.zero_xmm(FLOAT_SCRATCH);
        }
        self.asm.mov(Size::Qword, SCRATCH, self.gpr(0));
        self.asm.call(Target::Absolute(self.inputs.routines.remember));
    }
}
