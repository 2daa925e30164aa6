//! MIR: selected instructions, whose operands are still LIR values. The register allocator fills in their places.

use std::ops::Range;

use crate::codegen::lir::{Block, Exit, FloatCond, Kind, Op, Type, Val};
use crate::codegen::machine::{Loc, Regs};
use crate::codegen::x64::{Alu, Cc, Size};

/// A range of one of the pools.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct Run {
    pub start: u32,
    pub end: u32,
}

impl Run {
    #[inline]
    pub fn new(start: usize, end: usize) -> Run {
        Run { start: start as u32, end: end as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum MOp {
    /// A LIR operation on its operands in order, except that a condition is replaced by the two operands of the
    /// instruction's test, and an address by its mode.
    Lir(Op),
    /// Computes the address.
    Lea,
    /// Computes the test, as 0 or 1.
    Set,
    /// An addition, subtraction or multiplication that takes the exit if it overflows.
    Checked(Op),
    /// Applies the operand to the memory at the address.
    Update(Alu),
    /// Boxes a double and stores it, without its leaving the vector registers.
    StoreBoxedDouble,
    /// `WrapToI32` or `FloatToI32` of a boxed number, which converts nothing if that is an int32.
    NumberToInt(Op),
}

/// How the flags are set from an instruction's first two operands, and what they must then say.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Test {
    Compare(Cc, Size),
    /// On the bits that both have set.
    Bits(Cc, Size),
    /// The left operand is the greater one: no `Lt` or `Le`.
    Float(FloatCond),
    /// The remaining forms carry the answer that makes them true.
    IsNan(bool),
    Is(Kind, bool),
    /// Whether a boxed number survives conversion to an `I32`.
    IsExact {
        sense: bool,
        allows_negative_zero: bool,
    },
    /// Of the operation at the instruction's `test_origin`.
    Overflows(bool),
    StackBelow(bool),
    Constant(bool),
}

/// `base + index * scale + disp`, with the base and the index by their place among the operands.
#[derive(Clone, Copy, Debug)]
pub struct Mode {
    /// A constant without a register here is either low, or within reach of the instruction pointer.
    pub base: u8,
    pub index: Option<u8>,
    pub scale: u8,
    pub disp: i32,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Need {
    Register,
    /// A register or a slot.
    Any,
    /// It has its place already: a pinned register, a constant, or memory.
    Placed,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub val: Val,
    pub need: Need,
    pub loc: Loc,
    /// Where in the block the value is next used, after this instruction.
    pub next_use: u32,
}

/// An instruction reads its operands and its exit's snapshot, changes its `clobbers`, and writes its result.
#[derive(Clone, Copy, Debug)]
pub struct MInst {
    pub op: MOp,
    /// The type that it works on.
    pub ty: Type,
    /// The LIR instruction that it stands for.
    pub origin: Val,
    pub operands: Run,
    pub mode: Option<Mode>,
    pub test: Test,
    pub test_origin: Val,
    pub exit: Option<Exit>,
    /// Operands may lie in these registers. With any, the result is written last.
    pub clobbers: Regs,

    /// The result, or `Val::NONE`.
    pub def: Val,
    pub def_loc: Loc,
    pub def_next_use: u32,
    /// A bit for each of the first operands whose register the result may take. It takes no other operand's.
    pub shares: u8,
    /// Whether the result may take a register that the snapshot needs, because the exit's path undoes the operation.
    pub undoes: bool,
    /// Where the machine leaves the result.
    pub natural: Loc,

    /// The moves that come before it. Those of a jump bring everything to where its target expects it.
    pub moves: Run,
    /// The moves that bring the snapshot to where an earlier user of the same exit had it.
    pub exit_moves: Run,
}

/// A value of a snapshot, and the box that it lacks.
#[derive(Clone, Copy, Debug)]
pub struct Held {
    pub val: Val,
    pub kind: Option<Kind>,
    /// Where the exit has it. Until that is decided, `Loc::NONE`.
    pub loc: Loc,
    /// Whether it is a constant or a pinned register, which the allocator ignores.
    pub is_placed: bool,
}

/// Where a value would best be put.
#[derive(Clone, Copy, Debug)]
pub struct Hint {
    pub register: Loc,
    /// Failing that, wherever this block parameter goes.
    pub like: Val,
    /// The registers that are clobbered while it lives.
    pub avoid: Regs,
}

#[derive(Clone, Copy, Default, Debug)]
pub struct MBlock {
    pub insts: Run,
    /// The parameters that are used. Jumps have operands for these alone.
    pub params: Run,
}

#[derive(Default)]
pub struct Mir {
    /// In the order of the layout.
    pub insts: Vec<MInst>,
    pub operands: Vec<Operand>,
    pub blocks: Vec<MBlock>,
    pub params: Vec<Val>,
    /// For each exit that is used, its run of `held`.
    pub snapshots: Vec<Option<Run>>,
    pub held: Vec<Held>,
    /// By value.
    pub hints: Vec<Hint>,
}

impl Mir {
    #[inline]
    pub fn insts(&self, block: Block) -> Range<usize> {
        self.blocks[block.index()].insts.range()
    }

    #[inline]
    pub fn params(&self, block: Block) -> &[Val] {
        &self.params[self.blocks[block.index()].params.range()]
    }

    #[inline]
    pub fn operands(&self, inst: &MInst) -> &[Operand] {
        &self.operands[inst.operands.range()]
    }

    #[inline]
    pub fn snapshot_range(&self, exit: Exit) -> Range<usize> {
        self.snapshots[exit.index()].unwrap_or_default().range()
    }

    #[inline]
    pub fn snapshot(&self, exit: Exit) -> &[Held] {
        &self.held[self.snapshot_range(exit)]
    }
}
