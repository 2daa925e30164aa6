//! The code that all units share.

use std::mem::{offset_of, size_of};

use crate::codegen::lir::Layout;
use crate::codegen::machine::{CONTEXT, FLOAT_SCRATCH, FRAME, Regs, SCRATCH};
use crate::codegen::x64::{Addr, Alu, Assembler, Encoding, Gpr, Label, Shift, Size, ToGpr, VectorStore, VectorUnary};
use crate::codegen::{CodeCache, Error, ExitHandler, SavedRegisters};
use crate::number;

/// The routines' addresses.
#[derive(Clone, Copy)]
pub struct Routines {
    /// A C function of a context, a frame and the address of a function entry.
    pub enter: usize,
    /// Where `enter`'s call returns to.
    pub entered: usize,
    /// Jumped to with the exit's index and then the frame's size pushed, and the unit's id in the scratch register.
    pub exit: usize,
    /// These three take their arguments in the two scratch registers, give their result in the general one, and
    /// preserve all the others.
    pub refill: usize,
    pub remember: usize,
    pub wrap: usize,
}

extern "C" fn wrap(_context: *mut u8, bits: u64) -> i32 {
    number::to_int32(f64::from_bits(bits))
}

impl Routines {
    pub fn add(
        cache: &mut CodeCache,
        asm: &mut Assembler,
        layout: &Layout,
        handler: ExitHandler,
    ) -> Result<Self, Error> {
        cache.begin(asm)?;
        let entered = emit_enter(asm);
        let exit = asm.here();
        emit_exit(asm, handler as usize);
        let helpers = [
            (layout.refill as usize, "refill"),
            (layout.remember as usize, "remember"),
            (wrap as *const () as usize, "wrap"),
        ];
        let preserve = asm.new_label();
        let thunks = helpers.map(|(address, _)| {
            let start = asm.here();
            asm.push(Gpr::Rax);
            asm.mov_imm(Gpr::Rax, address as u64);
            asm.jmp(preserve);
            start
        });
        asm.bind(preserve);
        emit_preserving_call(asm);

        let start = cache.add(asm)?.instructions.start;
        if let Some(journal) = cache.journal_mut() {
            let piece = journal.piece_mut(start);
            (piece.name, piece.title) = ("routines".into(), "enter".into());
            piece.labels.push((asm.offset_of(exit), "exit".into()));
            let names = helpers.map(|(_, name)| format!("call_{name}"));
            piece.labels.extend(thunks.map(|thunk| asm.offset_of(thunk)).into_iter().zip(names));
            piece.labels.push((asm.offset_of(preserve), "call_preserving_registers".into()));
            piece.helpers.extend(helpers.into_iter().chain([(handler as usize, "exit_handler")]));
        }
        let address = |label| start + asm.offset_of(label);
        let [refill, remember, wrap] = thunks.map(address);
        Ok(Routines { enter: start, entered: address(entered), exit: address(exit), refill, remember, wrap })
    }
}

/// The callee-saved registers go on the stack, where a collector that scans it finds them.
fn emit_enter(asm: &mut Assembler) -> Label {
    Gpr::CALLEE_SAVED.into_iter().for_each(|reg| asm.push(reg));
    // A seventh word aligns the stack.
    asm.push(Gpr::Rdi);
    asm.mov(Size::Qword, CONTEXT, Gpr::Rdi);
    asm.mov(Size::Qword, FRAME, Gpr::Rsi);
    asm.call_indirect(Gpr::Rdx);
    let entered = asm.here();
    asm.pop(Gpr::Rdi);
    Gpr::CALLEE_SAVED.into_iter().rev().for_each(|reg| asm.pop(reg));
    asm.ret();
    entered
}

/// Completes a `SavedRegisters` below the two words that were pushed, and calls the handler.
fn emit_exit(asm: &mut Assembler, handler: usize) {
    let field = |offset: usize| Addr::at(Gpr::Rsp, offset as i32);
    let top = field(offset_of!(SavedRegisters, top));
    asm.alu_imm(Alu::Sub, Size::Qword, Gpr::Rsp, offset_of!(SavedRegisters, frame_bytes) as i32);
    for loc in (Regs::ALL | Regs::of(&[CONTEXT, FRAME])).iter() {
        let saved = field(offset_of!(SavedRegisters, registers) + 8 * loc.index());
        loc.as_gpr().into_iter().for_each(|reg| asm.store(Size::Qword, saved, reg));
        loc.as_xmm().into_iter().for_each(|reg| asm.vector_store(Encoding::Sse, VectorStore::Movsd, saved, reg));
    }
    asm.mov(Size::Qword, Gpr::Rax, field(offset_of!(SavedRegisters, frame_bytes)));
    asm.lea(Size::Qword, Gpr::Rax, Addr::indexed(Gpr::Rsp, Gpr::Rax, 1, size_of::<SavedRegisters>() as i32));
    asm.store(Size::Qword, top, Gpr::Rax);
    asm.mov(Size::Qword, Gpr::Rdi, CONTEXT);
    asm.mov(Size::Qword, Gpr::Rsi, FRAME);
    // The two halves of an `ExitId` travel in one register.
    asm.mov(Size::Qword, Gpr::Rdx, field(offset_of!(SavedRegisters, exit_index)));
    asm.shift_imm(Shift::Shl, Size::Qword, Gpr::Rdx, 32);
    asm.alu(Alu::Or, Size::Qword, Gpr::Rdx, SCRATCH);
    asm.mov(Size::Qword, Gpr::Rcx, Gpr::Rsp);
    asm.mov(Size::Qword, Gpr::R8, Addr::at(Gpr::Rax, 0));
    asm.call_address(handler);
    asm.mov(Size::Qword, Gpr::Rsp, top);
    asm.ret();
}

/// Calls the function in `rax`, whose old value has been pushed.
fn emit_preserving_call(asm: &mut Assembler) {
    let others = Regs::CALLER_SAVED & !Regs::of(&[Gpr::Rax]);
    let slots = || others.iter().zip((0..).step_by(8).map(|offset| Addr::at(Gpr::Rsp, offset)));
    // With the return address and `rax`, an even number of words keeps the stack aligned.
    let bytes = others.len().next_multiple_of(2) as i32 * 8;
    asm.alu_imm(Alu::Sub, Size::Qword, Gpr::Rsp, bytes);
    for (loc, slot) in slots() {
        loc.as_gpr().into_iter().for_each(|reg| asm.store(Size::Qword, slot, reg));
        loc.as_xmm().into_iter().for_each(|reg| asm.vector_store(Encoding::Sse, VectorStore::Movsd, slot, reg));
    }
    asm.mov(Size::Qword, Gpr::Rdi, CONTEXT);
    asm.mov(Size::Qword, Gpr::Rsi, SCRATCH);
    asm.vector_to_gpr(Encoding::Sse, ToGpr::Movd, Size::Qword, Gpr::Rdx, FLOAT_SCRATCH);
    asm.call_indirect(Gpr::Rax);
    asm.mov(Size::Qword, SCRATCH, Gpr::Rax);
    for (loc, slot) in slots() {
        loc.as_gpr().into_iter().for_each(|reg| asm.mov(Size::Qword, reg, slot));
        loc.as_xmm().into_iter().for_each(|reg| asm.vector_unary(Encoding::Sse, VectorUnary::Movsd, reg, slot));
    }
    asm.alu_imm(Alu::Add, Size::Qword, Gpr::Rsp, bytes);
    asm.pop(Gpr::Rax);
    asm.ret();
}
