//! The arrays that hold a graph, and the indices into them.

use std::rc::Rc;

use super::{Kernel, Op, Type};

macro_rules! index_types {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

index_types! {
    /// An instruction, and the value that it computes. Later instructions have greater indices.
    Val;
    /// A run of instructions that ends in a terminator.
    Block;
    /// A way out of compiled code: a client's id and a snapshot of `I64` values.
    Exit;
    /// The body of a vector loop.
    KernelId;
}

impl Val {
    pub const CONTEXT: Val = Val(0);
    pub const FRAME: Val = Val(1);
    /// Stands for no instruction, as when the filters drop one that has no result.
    pub const NONE: Val = Val(u32::MAX);
}

impl Block {
    pub const ENTRY: Block = Block(0);
}

/// Consecutive instructions.
#[derive(Clone, Copy, Debug)]
pub struct Vals {
    pub start: Val,
    pub end: Val,
}

impl Vals {
    pub fn get(&self, index: usize) -> Val {
        debug_assert!(index < self.len());
        Val(self.start.0 + index as u32)
    }

    pub fn len(&self) -> usize {
        self.end.index() - self.start.index()
    }

    pub fn is_empty(&self) -> bool {
        self.start == self.end
    }

    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Val> + ExactSizeIterator + use<> {
        (self.start.0..self.end.0).map(Val)
    }
}

/// A run of one of the graph's pools.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct Span {
    start: u32,
    len: u32,
}

impl Span {
    pub fn append<T: Copy>(pool: &mut Vec<T>, items: &[T]) -> Span {
        let span = Span { start: pool.len() as u32, len: items.len() as u32 };
        pool.extend_from_slice(items);
        span
    }

    #[inline]
    fn of<T>(self, pool: &[T]) -> &[T] {
        &pool[self.start as usize..][..self.len as usize]
    }
}

/// The targets of a `Switch`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Table(pub(super) Span);

const INLINE_ARGS: usize = 3;
/// The room that buffers start with, in instructions. Growing in small steps would touch more pages.
pub(super) const TYPICAL_SIZE: usize = 128;

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    /// More than `INLINE_ARGS` means that `args` holds a span of the graph's lists.
    count: u8,
    args: [Val; INLINE_ARGS],
}

#[derive(Clone, Copy, Debug)]
pub(super) struct BlockData {
    /// Empty until the block is started. Its parameters come first.
    pub insts: Vals,
    pub param_types: Span,
    pub is_join: bool,
    pub is_cold: bool,
    pub trips: u32,
}

/// A control-flow graph, which may be irreducible.
///
/// A *join* has any number of predecessors, which all end in a `Jump`, and may have parameters. Every other block has
/// one predecessor and no parameters. So no edge is critical. Nothing jumps to the entry block.
#[derive(Clone, Default, Debug)]
pub struct Graph {
    insts: Vec<Inst>,
    sources: Vec<u32>,
    lists: Vec<Val>,
    exits: Vec<(u32, Span)>,
    pub(super) blocks: Vec<BlockData>,
    pub(super) types: Vec<Type>,
    pub(super) targets: Vec<Block>,
    pub(super) kernels: Vec<Rc<Kernel>>,
}

impl Graph {
    /// The number of instructions, floating ones included.
    pub fn inst_count(&self) -> usize {
        self.insts.len()
    }

    /// Every instruction, in the order of emission.
    pub fn vals(&self) -> Vals {
        Vals { start: Val(0), end: Val(self.insts.len() as u32) }
    }

    #[inline]
    pub fn inst(&self, val: Val) -> &Inst {
        &self.insts[val.index()]
    }

    #[inline]
    pub fn op(&self, val: Val) -> &Op {
        &self.inst(val).op
    }

    #[inline]
    pub fn ty(&self, val: Val) -> Type {
        self.inst(val).ty
    }

    /// An instruction's operands, without those of its exit.
    #[inline]
    pub fn args(&self, val: Val) -> &[Val] {
        let inst = self.inst(val);
        match inst.args.get(..usize::from(inst.count)) {
            Some(args) => args,
            None => Span { start: inst.args[0].0, len: inst.args[1].0 }.of(&self.lists),
        }
    }

    /// Whether an instruction applies this operation to these operands.
    #[inline]
    pub(super) fn computes(&self, val: Val, op: &Op, args: &[Val]) -> bool {
        self.args(val).iter().eq(args) && self.op(val) == op
    }

    /// The client's tag for the source position of an instruction.
    pub fn source(&self, val: Val) -> u32 {
        self.sources[val.index()]
    }

    /// A constant's bits.
    #[inline]
    pub fn constant(&self, val: Val) -> Option<u64> {
        if let Op::Const(bits) = *self.op(val) { Some(bits) } else { None }
    }

    /// An integer constant, sign-extended.
    #[inline]
    pub fn int_constant(&self, val: Val) -> Option<i64> {
        self.constant(val).map(|bits| self.ty(val).signed(bits))
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + use<> {
        (0..self.blocks.len() as u32).map(Block)
    }

    /// Everything that was emitted while the block was open, parameters and floating instructions included.
    pub fn span(&self, block: Block) -> Vals {
        self.blocks[block.index()].insts
    }

    pub fn param_types(&self, block: Block) -> &[Type] {
        self.blocks[block.index()].param_types.of(&self.types)
    }

    /// The parameters of a block that has been started.
    pub fn params(&self, block: Block) -> Vals {
        let data = &self.blocks[block.index()];
        Vals { start: data.insts.start, end: Val(data.insts.start.0 + data.param_types.len) }
    }

    /// A block's instructions in order, without its parameters and floating instructions.
    pub fn body(&self, block: Block) -> impl DoubleEndedIterator<Item = Val> {
        Vals { start: self.params(block).end, end: self.span(block).end }
            .iter()
            .filter(|&val| !self.op(val).is_floating())
    }

    /// The last instruction of a finished block.
    pub fn terminator(&self, block: Block) -> Val {
        Val(self.span(block).end.0 - 1)
    }

    /// The targets of a finished block's terminator. A `Switch` may name one many times.
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + Clone {
        let (first, rest) = match self.op(self.terminator(block)) {
            Op::Jump(target) => (Some(*target), &[][..]),
            Op::Branch(then, otherwise) => (Some(*then), std::slice::from_ref(otherwise)),
            Op::Switch(table) => (None, self.table(*table)),
            _ => (None, &[][..]),
        };
        first.into_iter().chain(rest.iter().copied())
    }

    pub fn is_join(&self, block: Block) -> bool {
        self.blocks[block.index()].is_join
    }

    pub fn is_cold(&self, block: Block) -> bool {
        self.blocks[block.index()].is_cold
    }

    /// About how many iterations the loop with this header makes each time, or zero. Only speed depends on it.
    pub fn trips(&self, block: Block) -> u32 {
        self.blocks[block.index()].trips
    }

    /// A `Switch`'s targets. The last is the default.
    pub fn table(&self, table: Table) -> &[Block] {
        table.0.of(&self.targets)
    }

    pub fn kernel(&self, id: KernelId) -> &Rc<Kernel> {
        &self.kernels[id.index()]
    }

    pub fn exit_count(&self) -> usize {
        self.exits.len()
    }

    /// The client's id for an exit. Copies of an exit share it.
    pub fn exit_id(&self, exit: Exit) -> u32 {
        self.exits[exit.index()].0
    }

    #[inline]
    pub fn snapshot(&self, exit: Exit) -> &[Val] {
        self.exits[exit.index()].1.of(&self.lists)
    }

    pub(super) fn clear(&mut self) {
        self.insts.clear();
        self.sources.clear();
        self.lists.clear();
        self.exits.clear();
        self.blocks.clear();
        self.types.clear();
        self.targets.clear();
        self.kernels.clear();
        self.insts.reserve(TYPICAL_SIZE);
        self.sources.reserve(TYPICAL_SIZE);
        self.lists.reserve(TYPICAL_SIZE);
    }

    #[inline]
    pub(super) fn push(&mut self, op: Op, ty: Type, operands: &[Val], source: u32) -> Val {
        let args = match *operands {
            [] => [Val::NONE; INLINE_ARGS],
            [a] => [a, Val::NONE, Val::NONE],
            [a, b] => [a, b, Val::NONE],
            [a, b, c] => [a, b, c],
            _ => {
                let span = Span::append(&mut self.lists, operands);
                [Val(span.start), Val(span.len), Val::NONE]
            }
        };
        self.insts.push(Inst { op, ty, count: operands.len().min(INLINE_ARGS + 1) as u8, args });
        self.sources.push(source);
        Val(self.insts.len() as u32 - 1)
    }

    pub(super) fn push_exit(&mut self, id: u32, snapshot: &[Val]) -> Exit {
        self.exits.push((id, Span::append(&mut self.lists, snapshot)));
        Exit(self.exits.len() as u32 - 1)
    }
}
