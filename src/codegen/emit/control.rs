//! Guards, jumps and calls.

use super::flags::Flag;
use super::unit::Emission;
use crate::codegen::lir::{Block, Helper, Op, Type};
use crate::codegen::lower::{MInst, MOp};
use crate::codegen::machine::{FRAME, Loc, SCRATCH, argument_registers};
use crate::codegen::x64::{Addr, Alu, Cc, Gpr, Label, Rm, Size, Target, Xmm};

impl Emission<'_> {
    fn label(&self, block: Block) -> Label {
        self.own.blocks[self.own.blocks[block.index()].destination.index()].label
    }

    fn falls_into(&self, block: Block) -> bool {
        Some(self.own.blocks[block.index()].destination) == self.next
    }

    fn go_to(&mut self, block: Block) {
        if !self.falls_into(block) {
            self.asm.jmp(self.label(block));
        }
    }

    pub fn emit_guard(&mut self, op: Op) {
        match op {
            Op::Exit(_) => self.leave(),
            Op::Tick(_) => {
                self.asm.alu_imm(Alu::Sub, Size::Dword, self.address(), 1);
                self.exit_if(Flag::Cc(Cc::E));
            }
            _ => {
                let flag = self.flag();
                self.exit_if(flag);
            }
        }
    }

    pub fn exit_if(&mut self, flag: Flag) {
        // A guard that closes a loop can be the loop's jump.
        if let MInst { op: MOp::Lir(Op::Jump(target)), moves, .. } = self.inputs.mir.insts[self.index + 1]
            && moves.is_empty()
            && !self.falls_into(target)
        {
            self.jump_if(flag.negated(), self.label(target));
            self.has_jumped = true;
            self.leave();
        } else if self.inst.exit_moves.is_empty() && !self.needs_undoing() {
            self.jumps_for(flag, Self::jump_to_exit);
        } else {
            let path = self.slow_path(None);
            self.jump_if(flag, path);
        }
    }

    /// Takes the current instruction's exit.
    pub fn leave(&mut self) {
        if let (MOp::Checked(op), true) = (self.inst.op, self.needs_undoing()) {
            self.undo(op);
        }
        self.emit_moves(self.inputs.allocator.moves(self.inst.exit_moves));
        self.jump_to_exit(None);
    }

    fn jump_to_exit(&mut self, cc: Option<Cc>) {
        let exit = self.inst.exit.expect("an instruction with an exit");
        let index = *self.own.exit_indices[exit.index()].get_or_insert_with(|| {
            self.own.exits.push((exit, self.asm.new_label()));
            self.own.exits.len() as u32 - 1
        });
        self.asm.jump_long(cc, Target::Label(self.own.exits[index as usize].1));
        self.own.sites.push((index, self.asm.here()));
    }

    pub fn emit_transfer(&mut self, op: Op) {
        match op {
            Op::Jump(_) if std::mem::take(&mut self.has_jumped) => {}
            Op::Jump(target) => self.go_to(target),
            Op::Branch(then, otherwise) => {
                let flag = self.flag();
                let is_cold = |block| self.inputs.flow.node(block).is_cold;
                // With neither block next, the conditional jump goes to the likelier, which then needs just the one.
                let inverts = self.falls_into(then) || (is_cold(then) && !self.falls_into(otherwise));
                let (flag, taken, other) =
                    if inverts { (flag.negated(), otherwise, then) } else { (flag, then, otherwise) };
                self.jump_if(flag, self.label(taken));
                self.go_to(other);
            }
            Op::Switch(table) => {
                let (&default, cases) = self.graph.table(table).split_last().expect("a default");
                let index = self.gpr(0);
                self.asm.alu_imm(Alu::Cmp, Size::Dword, index, cases.len() as i32);
                self.asm.jcc(Cc::Ae, self.label(default));
                let blocks = &self.own.blocks;
                let labels = cases.iter().map(|case| blocks[blocks[case.index()].destination.index()].label);
                let addresses = self.asm.jump_table(labels);
                self.asm.lea(Size::Qword, SCRATCH, addresses.into());
                self.asm.jmp_indirect(Addr::indexed(SCRATCH, index, 8, 0));
            }
            Op::Return => {
                self.fetch(Size::Qword, Gpr::Rax, 0);
                self.asm.alu_imm(Alu::Add, Size::Qword, Gpr::Rsp, self.frame_bytes);
                self.asm.ret();
            }
            _ => {
                let target = self.code_target(Gpr::Rsp);
                self.asm.alu_imm(Alu::Add, Size::Qword, Gpr::Rsp, self.frame_bytes);
                match target {
                    Ok(address) => self.asm.jump_long(None, address),
                    Err(pointer) => self.asm.jmp_indirect(pointer),
                }
            }
        }
    }

    /// The first operand as a direct target, or else as a pointer that does not depend on `changing`.
    fn code_target(&mut self, changing: Gpr) -> Result<Target, Rm<Gpr>> {
        if let Some(address) = self.constant(0).map(|bits| bits as usize).filter(|&address| self.asm.reaches(address)) {
            return Ok(Target::Absolute(address));
        }
        Err(match self.rm(0) {
            Rm::Mem(pointer) if pointer.uses(changing) => self.in_register(Size::Qword, 0).into(),
            pointer => pointer,
        })
    }

    pub fn emit_call_trace(&mut self, offset: i32) {
        let target = self.code_target(FRAME);
        if offset != 0 {
            self.asm.alu_imm(Alu::Add, Size::Qword, FRAME, offset);
        }
        match target {
            Ok(address) => self.asm.call(address),
            Err(pointer) => self.asm.call_indirect(pointer),
        }
        if offset != 0 {
            self.asm.alu_imm(Alu::Sub, Size::Qword, FRAME, offset);
        }
        self.copy(Size::Qword, self.def_gpr(), Gpr::Rax);
    }

    /// An indirect call's target is the last operand.
    pub fn emit_call(&mut self, helper: &Helper) {
        let operands = self.inputs.mir.operands(self.inst);
        let fixed_target = match operands.get(helper.params.len()) {
            Some(_) => self.constant(helper.params.len()).map(|bits| bits as usize),
            None => Some(helper.address.addr()),
        };
        let target_register = fixed_target.is_none().then_some(Loc::gpr(Gpr::Rax));
        for (operand, register) in operands.iter().zip(argument_registers(helper.params).chain(target_register)) {
            self.own.sequencer.add(operand.loc, register, operand.val);
        }
        let mut moves = std::mem::take(&mut self.own.moves);
        moves.clear();
        self.own.sequencer.finish(&mut moves);
        self.emit_moves(&moves);
        self.own.moves = moves;
        match fixed_target {
            Some(address) => self.asm.call_address(address),
            None => self.asm.call_indirect(Gpr::Rax),
        }
        match helper.result {
            Type::Void => {}
            // The ABI leaves the upper half undefined.
            Type::I32 => self.asm.mov(Size::Dword, self.def_gpr(), Gpr::Rax),
            Type::I64 => self.copy(Size::Qword, self.def_gpr(), Gpr::Rax),
            Type::F64 => self.copy_xmm(self.def_xmm(), Xmm::X0.into()),
        }
    }
}
