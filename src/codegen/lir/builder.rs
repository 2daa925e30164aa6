//! Builds a graph: its blocks, and shorthands for the instructions that go through the forward filters.

use std::rc::Rc;

use super::filters::Filters;
use super::graph::{BlockData, Span};
use super::knowledge::{Fact, Knowledge, hash};
use super::{
    Access, Alias, Block, Boxing, Cond, Exit, FloatCond, Graph, Helper, Kernel, KernelId, Kind, Mem, Op, Range, Table,
    Type, Val, Vals,
};

/// How control reaches a block.
#[derive(Clone, Copy, Default)]
struct Incoming {
    /// A predecessor, once one has been emitted.
    from: Option<Block>,
    is_reachable: bool,
}

/// Builds one graph at a time, and keeps its buffers for the next.
///
/// One block is open at a time, from `start` to its terminator. A block with one predecessor starts with all that was
/// known at the end of that predecessor, whenever it is started, so a tree of blocks can be emitted in any order.
pub struct Builder {
    pub(super) graph: Graph,
    pub(super) known: Knowledge,
    pub(super) boxing: Boxing,
    pub(super) filters: Filters,
    incoming: Vec<Incoming>,
    open: Option<Block>,
    source: u32,
}

impl Builder {
    /// Allocates nothing. Call `begin` before emitting.
    pub fn new(boxing: Boxing, filters: Filters) -> Builder {
        let (graph, known) = Default::default();
        Builder { graph, known, boxing, filters, incoming: Vec::new(), open: None, source: 0 }
    }

    /// Drops the graph so far, and opens the entry block of a new one. A function entry has no parameters.
    pub fn begin(&mut self, params: &[Type]) -> Vals {
        self.graph.clear();
        self.known.clear();
        self.incoming.clear();
        self.open = None;
        self.source = 0;
        let entry = self.add_block(params, false);
        self.incoming[entry.index()].is_reachable = true;
        self.append(Op::Context, Type::I64, &[]);
        self.append(Op::Frame, Type::I64, &[]);
        self.open_block(entry, entry)
    }

    /// The graph so far. Clone it to keep it.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Gives up the graph. Call `begin` before emitting again.
    pub fn take_graph(&mut self) -> Graph {
        std::mem::take(&mut self.graph)
    }

    /// The same, but keeps the buffers of a graph that is no longer needed.
    pub fn exchange_graph(&mut self, spent: Graph) -> Graph {
        std::mem::replace(&mut self.graph, spent)
    }

    pub fn boxing(&self) -> Boxing {
        self.boxing
    }

    /// Gives the filters that ran until now.
    pub fn replace_filters(&mut self, filters: Filters) -> Filters {
        std::mem::replace(&mut self.filters, filters)
    }

    /// The index that the next instruction will have.
    pub fn position(&self) -> Val {
        self.graph.vals().end
    }

    /// Tags the instructions that follow with a source position, which means nothing to the back end.
    pub fn set_source(&mut self, source: u32) {
        self.source = source;
    }

    pub fn ty(&self, val: Val) -> Type {
        self.graph.ty(val)
    }

    /// The bits of a value, if it is known to be a constant here.
    #[inline]
    pub fn constant_bits(&self, val: Val) -> Option<u64> {
        self.graph.constant(val).or_else(|| self.range(val).single().map(|n| self.ty(val).mask(n as u64)))
    }

    /// What is known here of an integer.
    #[inline]
    pub fn range(&self, val: Val) -> Range {
        self.known.fact(val).range
    }

    /// Whether a boxed value has a kind, if that is known here.
    pub fn known_kind(&self, val: Val, kind: Kind) -> Option<bool> {
        let forms = self.known.fact(val).forms;
        if forms & kind.forms() == 0 { Some(false) } else { (forms & !kind.forms() == 0).then_some(true) }
    }

    /// Whether a condition is true, if that is known here.
    pub fn known_truth(&self, cond: Val) -> Option<bool> {
        let range = self.range(cond);
        if range.contains(0) { (range.lo == range.hi).then_some(false) } else { Some(true) }
    }

    /// Whether a value's block is among those that the open block inherits from.
    pub fn is_available(&self, val: Val) -> bool {
        self.known.is_available(val)
    }

    /// Whether an `Add`, `Sub` or `Mul` is known here not to wrap.
    pub fn is_exact(&self, val: Val) -> bool {
        let (op, a, b) = self.parts(val);
        let exact = Range::arithmetic(&op, self.range(a), self.range(b));
        exact.is_some_and(|exact| exact.within(Range::full(self.ty(val)))) || self.cannot_overflow(&op, &[a, b])
    }

    /// An available instruction that computes exactly this.
    #[inline]
    pub fn find(&self, op: Op, args: &[Val]) -> Option<Val> {
        self.known.find(hash(&op, args), |val| self.graph.computes(val, &op, args))
    }
}

/// Blocks.
impl Builder {
    /// A block that will have one predecessor.
    pub fn new_block(&mut self) -> Block {
        self.add_block(&[], false)
    }

    /// A block that any number of `Jump`s may reach.
    pub fn new_join(&mut self, params: &[Type]) -> Block {
        self.add_block(params, true)
    }

    /// Moves a block, and those that only it leads to, out of line.
    pub fn mark_cold(&mut self, block: Block) {
        self.graph.blocks[block.index()].is_cold = true;
    }

    pub fn expect_trips(&mut self, header: Block, trips: u32) {
        self.graph.blocks[header.index()].trips = trips;
    }

    /// Whether an edge that can be taken leads to the block so far. A branch on a known condition has only one edge.
    /// A block that nothing leads to need not be started.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.incoming[block.index()].is_reachable
    }

    pub fn current_block(&self) -> Option<Block> {
        self.open
    }

    /// Opens a block and gives its parameters. A join knows only what the entry block computed and guarded.
    pub fn start(&mut self, block: Block) -> Vals {
        let Incoming { from: Some(parent), .. } = self.incoming[block.index()] else {
            return self.start_dominated(block, Block::ENTRY);
        };
        if self.graph.is_join(block) {
            return self.start_dominated(block, Block::ENTRY);
        }
        let params = self.open_block(block, parent);
        let terminator = self.graph.terminator(parent);
        if let Op::Branch(then, _) = *self.graph.op(terminator) {
            self.assume(self.graph.args(terminator)[0], block == then);
        }
        params
    }

    /// Opens a join that every path reaches through `dominator`. It knows what that block knew, except about memory.
    pub fn start_dominated(&mut self, block: Block, dominator: Block) -> Vals {
        let params = self.open_block(block, dominator);
        self.known.forget_memory(params.start);
        params
    }

    /// The nearest block that two started blocks both inherit from.
    pub fn common_ancestor(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            let later = if self.graph.span(a).start > self.graph.span(b).start { &mut a } else { &mut b };
            *later = self.known.parent(*later);
        }
        a
    }

    fn add_block(&mut self, params: &[Type], is_join: bool) -> Block {
        let param_types = Span::append(&mut self.graph.types, params);
        let insts = Vals { start: Val(0), end: Val(0) };
        self.graph.blocks.push(BlockData { insts, param_types, is_join, is_cold: false, trips: 0 });
        self.incoming.push(Incoming::default());
        self.known.add_block();
        Block(self.incoming.len() as u32 - 1)
    }

    fn open_block(&mut self, block: Block, parent: Block) -> Vals {
        debug_assert!(self.open.is_none(), "the open block has no terminator");
        debug_assert_eq!(self.graph.span(block).end, Val(0), "a block is started once");
        self.open = Some(block);
        self.known.enter(block, parent);
        self.graph.blocks[block.index()].insts = Vals { start: self.position(), end: self.position() };
        for index in 0..self.graph.param_types(block).len() {
            self.append(Op::Param, self.graph.param_types(block)[index], &[]);
        }
        self.graph.params(block)
    }

    pub(super) fn terminate(&mut self, op: Op, args: &[Val]) -> Val {
        let val = self.append(op, Type::Void, args);
        let block = self.open.take().expect("a terminator ends an open block");
        let is_reachable = self.is_reachable(block);
        for successor in self.graph.successors(block) {
            let incoming = &mut self.incoming[successor.index()];
            *incoming = Incoming { from: Some(block), is_reachable: is_reachable || incoming.is_reachable };
        }
        val
    }

    /// Makes a target for a conditional edge, with a block that jumps on if the target is a join.
    fn edge_to(&mut self, target: Block) -> Block {
        if self.graph.is_join(target) { self.new_block() } else { target }
    }

    pub fn jump(&mut self, target: Block, args: &[Val]) {
        self.emit(Op::Jump(target), args);
    }

    /// A target that is a join must have no parameters.
    pub fn branch(&mut self, cond: Val, then: Block, otherwise: Block) {
        let edges = [(self.edge_to(then), then), (self.edge_to(otherwise), otherwise)];
        self.emit(Op::Branch(edges[0].0, edges[1].0), &[cond]);
        for (edge, target) in edges {
            if edge != target && self.incoming[edge.index()].from.is_some() {
                self.start(edge);
                self.jump(target, &[]);
            }
        }
    }

    /// Goes to `cases[index]`, or to `default` for any other index. No target is a join; one may be named many times.
    pub fn switch(&mut self, index: Val, cases: &[Block], default: Block) {
        let table = self.new_table(&[cases, &[default]].concat());
        self.emit(Op::Switch(table), &[index]);
    }

    /// The last target is the default.
    pub fn new_table(&mut self, targets: &[Block]) -> Table {
        Table(Span::append(&mut self.graph.targets, targets))
    }

    pub fn new_kernel(&mut self, kernel: Rc<Kernel>) -> KernelId {
        self.graph.kernels.push(kernel);
        KernelId(self.graph.kernels.len() as u32 - 1)
    }

    /// An exit, which several guards may share. Its values are `I64`s.
    pub fn new_exit(&mut self, id: u32, snapshot: &[Val]) -> Exit {
        self.graph.push_exit(id, snapshot)
    }

    pub fn exit(&mut self, exit: Exit) {
        self.emit(Op::Exit(exit), &[]);
    }

    pub fn ret(&mut self, value: Val) {
        self.emit(Op::Return, &[value]);
    }

    pub fn tail_jump(&mut self, address: Val) {
        self.emit(Op::TailJump, &[address]);
    }
}

/// Appending, after the filters.
impl Builder {
    pub(super) fn append(&mut self, op: Op, ty: Type, args: &[Val]) -> Val {
        let fact = if ty.is_int() { self.derive_fact(&op, ty, args) } else { Fact::of_type(ty) };
        self.push(op, ty, args, fact)
    }

    #[inline]
    pub(super) fn push(&mut self, op: Op, ty: Type, args: &[Val], fact: Fact) -> Val {
        let val = self.graph.push(op, ty, args, self.source);
        self.known.define(fact, op.is_floating());
        if let Some(block) = self.open {
            self.graph.blocks[block.index()].insts.end = self.position();
        }
        val
    }
}

/// Shorthands for `emit`.
impl Builder {
    /// A constant with these bits. It is available in every block.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Val {
        let op = Op::Const(ty.mask(bits));
        let hash = hash(&op, &[]);
        let is_same = |val| self.graph.constant(val) == Some(ty.mask(bits)) && self.ty(val) == ty;
        self.known.find(hash, is_same).unwrap_or_else(|| {
            let val = self.append(op, ty, &[]);
            self.known.file(val, hash);
            val
        })
    }

    pub fn i32(&mut self, value: i32) -> Val {
        self.constant(Type::I32, value as u64)
    }

    pub fn i64(&mut self, value: i64) -> Val {
        self.constant(Type::I64, value as u64)
    }

    pub fn u64(&mut self, value: u64) -> Val {
        self.constant(Type::I64, value)
    }

    pub fn f64(&mut self, value: f64) -> Val {
        self.constant(Type::F64, value.to_bits())
    }

    pub fn input(&mut self) -> Val {
        self.emit(Op::Input, &[])
    }

    pub fn unary(&mut self, op: Op, a: Val) -> Val {
        self.emit(op, &[a])
    }

    pub fn binary(&mut self, op: Op, a: Val, b: Val) -> Val {
        self.emit(op, &[a, b])
    }

    /// An integer operation whose second operand is a constant of the type that it needs.
    pub fn binary_imm(&mut self, op: Op, a: Val, b: i64) -> Val {
        let ty = if matches!(op, Op::Shl | Op::Shr | Op::Sar | Op::Rol) { Type::I32 } else { self.ty(a) };
        let b = self.constant(ty, b as u64);
        self.binary(op, a, b)
    }

    /// An `Add`, `Sub` or `Mul` that takes the exit if it overflows.
    pub fn checked(&mut self, op: Op, a: Val, b: Val, exit: Exit) -> Val {
        let overflows = self.binary(op.overflow_predicate().expect("an operation that can overflow"), a, b);
        self.guard(overflows, false, exit);
        self.binary(op, a, b)
    }

    pub fn cmp(&mut self, cond: Cond, a: Val, b: Val) -> Val {
        self.binary(Op::Cmp(cond), a, b)
    }

    pub fn fcmp(&mut self, cond: FloatCond, a: Val, b: Val) -> Val {
        self.binary(Op::FCmp(cond), a, b)
    }

    /// The opposite of a condition.
    pub fn negate(&mut self, cond: Val) -> Val {
        self.binary_imm(Op::Cmp(Cond::Eq), cond, 0)
    }

    pub fn select(&mut self, cond: Val, then: Val, otherwise: Val) -> Val {
        self.emit(Op::Select, &[cond, then, otherwise])
    }

    pub fn is(&mut self, kind: Kind, value: Val) -> Val {
        self.unary(Op::Is(kind), value)
    }

    pub fn unbox(&mut self, kind: Kind, value: Val) -> Val {
        self.unary(Op::Unbox(kind), value)
    }

    pub fn boxed(&mut self, kind: Kind, value: Val) -> Val {
        self.unary(Op::Box(kind), value)
    }

    pub fn load(&mut self, mem: Mem, alias: Alias, base: Val, disp: i32) -> Val {
        self.emit(Op::Load(Access::new(mem, alias, disp)), &[base])
    }

    /// Loads element `index` of an array of `mem` that starts at `base + disp`.
    pub fn load_element(&mut self, mem: Mem, alias: Alias, base: Val, index: Val, disp: i32) -> Val {
        self.emit(Op::Load(Access::new(mem, alias, disp)), &[base, index])
    }

    pub fn store(&mut self, mem: Mem, alias: Alias, base: Val, disp: i32, value: Val) {
        self.emit(Op::Store(Access::new(mem, alias, disp)), &[value, base]);
    }

    pub fn store_element(&mut self, mem: Mem, alias: Alias, base: Val, index: Val, disp: i32, value: Val) {
        self.emit(Op::Store(Access::new(mem, alias, disp)), &[value, base, index]);
    }

    pub fn alloc(&mut self, bytes: u32) -> Val {
        self.emit(Op::Alloc(bytes), &[])
    }

    /// Sums and shifts that compute `slot` stay off the fast path.
    pub fn barrier(&mut self, owner: Val, value: Val, slot: Option<Val>) {
        let slot = slot.unwrap_or_else(|| self.u64(0));
        self.emit(Op::Barrier, &[owner, value, slot]);
    }

    pub fn call(&mut self, helper: &'static Helper, args: &[Val]) -> Val {
        self.emit(Op::Call(helper), args)
    }

    pub fn call_trace(&mut self, address: Val, frame_offset: i32) -> Val {
        self.emit(Op::CallTrace(frame_offset), &[address])
    }

    /// Gives the guard, or `None` if it cannot fail and was dropped.
    pub fn guard(&mut self, cond: Val, expected: bool, exit: Exit) -> Option<Val> {
        Some(self.emit(Op::Guard(expected, exit), &[cond])).filter(|&val| val != Val::NONE)
    }

    pub fn tick(&mut self, counter: Val, exit: Exit) {
        self.emit(Op::Tick(exit), &[counter]);
    }
}
