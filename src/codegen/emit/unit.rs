//! Walks a unit's blocks, and dispatches each instruction.

use super::Routines;
use crate::codegen::UnitId;
use crate::codegen::flow::Flow;
use crate::codegen::lir::{Block, Exit, Graph, Kind, Layout, Op, Type, Val};
use crate::codegen::lower::{MInst, MOp, Mir, Test, size_of};
use crate::codegen::machine::{SCRATCH, frame_bytes};
use crate::codegen::regalloc::{Allocator, Move, Sequencer};
use crate::codegen::x64::{Alu, Assembler, Encoding, Features, Gpr, Label, Size, Target};

pub(super) const LOOP_ALIGNMENT: u8 = 32;

pub struct Inputs<'a> {
    pub graph: &'a Graph,
    pub flow: &'a Flow,
    pub mir: &'a Mir,
    pub allocator: &'a Allocator,
    pub layout: &'a Layout,
    pub features: Features,
    pub routines: Routines,
    pub unit: UnitId,
    /// The bytes of native frame that exist on entry.
    pub inherited_bytes: i32,
    pub wants_marks: bool,
}

/// What the code from a label on is for.
#[derive(Clone, Copy)]
pub enum Mark {
    Block(Block),
    Inst(Val),
    SlowPath(Val),
    Stubs,
    /// What a group of stubs share.
    Tail(usize),
}

/// The rest of an instruction, to be emitted out of line.
#[derive(Clone, Copy)]
pub(super) struct SlowPath {
    inst: usize,
    entry: Label,
    /// Where to go on. A path to an exit has none.
    resume: Option<Label>,
}

#[derive(Clone, Copy)]
pub(super) struct BlockInfo {
    pub label: Label,
    /// The block itself, or the one that it only jumps to.
    pub destination: Block,
}

/// The emitter's buffers, and what it tells of the unit beyond the code.
#[derive(Default)]
pub struct Emitter {
    /// The exits that are used, with their stubs. An exit's index is its position here.
    pub exits: Vec<(Exit, Label)>,
    /// The end of each patchable jump, with its exit's index.
    pub sites: Vec<(u32, Label)>,
    pub marks: Vec<(Label, Mark)>,
    pub(super) exit_indices: Vec<Option<u32>>,
    pub(super) blocks: Vec<BlockInfo>,
    slow_paths: Vec<SlowPath>,
    pub(super) sequencer: Sequencer,
    pub(super) moves: Vec<Move>,
}

pub(super) struct Emission<'a> {
    pub asm: &'a mut Assembler,
    pub own: &'a mut Emitter,
    pub inputs: &'a Inputs<'a>,
    pub graph: &'a Graph,
    pub encoding: Encoding,
    pub frame_bytes: i32,
    /// The instruction being emitted, and its index.
    pub inst: &'a MInst,
    pub index: usize,
    /// The block that is laid out next.
    pub next: Option<Block>,
    /// Whether the block's closing jump has been folded into the guard before it.
    pub has_jumped: bool,
}

impl Emitter {
    pub fn run(&mut self, asm: &mut Assembler, inputs: &Inputs) {
        self.exits.clear();
        self.sites.clear();
        self.marks.clear();
        self.exit_indices.clear();
        self.exit_indices.resize(inputs.graph.exit_count(), None);
        self.find_destinations(asm, inputs);
        let mut emission = Emission {
            asm,
            own: self,
            inputs,
            graph: inputs.graph,
            encoding: if inputs.features.avx { Encoding::Avx128 } else { Encoding::Sse },
            frame_bytes: frame_bytes(inputs.allocator.slot_count()),
            inst: &inputs.mir.insts[0],
            index: 0,
            next: None,
            has_jumped: false,
        };
        emission.emit_blocks();
        emission.emit_slow_paths();
        emission.emit_stubs();
    }

    fn find_destinations(&mut self, asm: &mut Assembler, inputs: &Inputs) {
        self.blocks.clear();
        self.blocks.extend(inputs.graph.blocks().map(|block| BlockInfo { label: asm.new_label(), destination: block }));
        // Headers are never skipped, so any block that is skipped to has been dealt with.
        for &block in inputs.flow.forward[1..].iter().rev() {
            if let [MInst { op: MOp::Lir(Op::Jump(target)), moves, .. }] = inputs.mir.insts[inputs.mir.insts(block)]
                && moves.is_empty()
                && !inputs.flow.node(block).is_header
            {
                self.blocks[block.index()].destination = self.blocks[target.index()].destination;
            }
        }
    }
}

impl Emission<'_> {
    fn emit_blocks(&mut self) {
        let Inputs { flow, mir, allocator, inherited_bytes, .. } = *self.inputs;
        if self.frame_bytes > inherited_bytes {
            self.asm.alu_imm(Alu::Sub, Size::Qword, Gpr::Rsp, self.frame_bytes - inherited_bytes);
        }
        let mut rest = flow.layout[1..].iter().copied();
        self.next = Some(Block::ENTRY);
        while let Some(block) = self.next {
            self.next = rest.find(|next| self.own.blocks[next.index()].destination == *next);
            if flow.node(block).loop_end.is_some() && !flow.node(block).is_cold {
                self.asm.align(LOOP_ALIGNMENT);
            }
            self.asm.bind(self.own.blocks[block.index()].label);
            self.mark(Mark::Block(block));
            for index in mir.insts(block) {
                (self.inst, self.index) = (&mir.insts[index], index);
                self.mark(Mark::Inst(self.inst.origin));
                self.emit_moves(allocator.moves(self.inst.moves));
                self.emit_inst();
            }
        }
    }

    #[inline]
    fn mark(&mut self, mark: Mark) {
        if self.inputs.wants_marks {
            self.own.marks.push((self.asm.here(), mark));
        }
    }

    fn emit_inst(&mut self) {
        let op = match self.inst.op {
            MOp::Lir(op) => op,
            MOp::Lea => {
                let address = self.address();
                return self.asm.lea(self.size(), self.def_gpr(), address);
            }
            MOp::Set => return self.emit_set(),
            MOp::Checked(op) => return self.emit_checked(op),
            MOp::Update(alu) => return self.emit_update(alu),
            MOp::NumberToInt(_) => return self.emit_number_to_int(),
            MOp::StoreBoxedDouble => return self.emit_store_boxed_double(),
        };
        match op {
            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor => self.emit_arithmetic(op),
            Op::Div | Op::Rem | Op::UDiv | Op::URem => self.emit_division(op),
            Op::Shl | Op::Shr | Op::Sar | Op::Rol => self.emit_shift(op),
            Op::Neg | Op::Not | Op::Clz | Op::SignExtend8 | Op::SignExtend16 | Op::SignExtend | Op::Truncate => {
                self.emit_integer_unary(op)
            }
            Op::Select if self.inst.ty == Type::F64 => self.emit_float_select(),
            Op::Select => self.emit_select(),
            Op::Box(kind) => self.emit_box(kind),
            Op::Unbox(kind) => self.emit_unbox(kind),
            Op::Load(access) => self.emit_load(access.mem),
            Op::Store(access) => self.emit_store(access.mem),
            Op::Alloc(bytes) => self.emit_alloc(bytes),
            Op::Barrier => self.emit_barrier(),
            Op::Keep => {}
            Op::Tally => self.asm.alu_store(Alu::Add, Size::Qword, self.address(), self.gpr(0)),
            Op::Vector(kernel) => self.emit_vector_loop(self.graph.kernel(kernel)),
            Op::Call(helper) => self.emit_call(helper),
            Op::CallTrace(offset) => self.emit_call_trace(offset),
            Op::Guard(..) | Op::Tick(_) | Op::Exit(_) => self.emit_guard(op),
            Op::Jump(_) | Op::Branch(..) | Op::Switch(_) | Op::Return | Op::TailJump => self.emit_transfer(op),
            _ => self.emit_float(op),
        }
    }

    /// A label for the current instruction's slow path, which goes on at `resume`.
    pub fn slow_path(&mut self, resume: Option<Label>) -> Label {
        let entry = self.asm.new_label();
        self.own.slow_paths.push(SlowPath { inst: self.index, entry, resume });
        entry
    }

    fn emit_slow_paths(&mut self) {
        for position in 0..self.own.slow_paths.len() {
            let SlowPath { inst, entry, resume } = self.own.slow_paths[position];
            (self.inst, self.index) = (&self.inputs.mir.insts[inst], inst);
            self.asm.bind(entry);
            self.mark(Mark::SlowPath(self.inst.origin));
            let Some(resume) = resume else {
                self.leave();
                continue;
            };
            match (self.inst.op, self.inst.test) {
                (_, Test::IsExact { allows_negative_zero, .. }) => self.test_exact_double(allows_negative_zero, resume),
                (MOp::NumberToInt(op), _) => self.emit_double_to_int(op, resume),
                (MOp::Lir(Op::Alloc(bytes)), _) => self.emit_refill(bytes),
                (MOp::Lir(Op::Barrier), _) => self.emit_remember(),
                (MOp::Lir(Op::Unbox(_)), _) => self.int_to_float(Size::Dword, self.def_xmm(), self.gpr(0).into()),
                (MOp::Lir(Op::Box(Kind::Wide)), _) => self.emit_box_wide_as_double(),
                (MOp::Lir(op), _) => self.emit_float_slow_path(op, resume),
                (op, _) => unreachable!("{op:?} has no slow path"),
            }
            self.asm.jmp(resume);
        }
        self.own.slow_paths.clear();
    }

    /// Stubs come in groups that are small enough for a short jump to the tail that they share.
    fn emit_stubs(&mut self) {
        const GROUP: usize = 18;
        self.mark(Mark::Stubs);
        for (group, exits) in self.own.exits.chunks(GROUP).enumerate() {
            let tail = self.asm.new_label();
            for (offset, &(_, stub)) in exits.iter().enumerate() {
                self.asm.bind(stub);
                self.asm.push_imm((group * GROUP + offset) as i32);
                if offset + 1 < exits.len() {
                    self.asm.jmp(tail);
                }
            }
            self.asm.bind(tail);
            if self.inputs.wants_marks {
                self.own.marks.push((tail, Mark::Tail(group)));
            }
            self.asm.push_imm(self.frame_bytes);
            self.asm.mov_imm(SCRATCH, self.inputs.unit.0.into());
            self.asm.jump_long(None, Target::Absolute(self.inputs.routines.exit));
        }
    }

    /// The size that the current instruction works on.
    pub fn size(&self) -> Size {
        size_of(self.inst.ty)
    }
}
