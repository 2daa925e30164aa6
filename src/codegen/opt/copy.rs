//! Copies a graph through the filters, in an order that gives every block all that its dominators knew.
//!
//! That alone numbers values. The other passes hang on it, and rest on one device: an edge is not aimed at its target
//! when it is met. It ends in an empty block and waits, with its arguments and what its path knew, until all the edges
//! to that target are in. Only then is it decided which parameters the join needs, or whether it is a join at all.

use super::Passes;
use super::escape::Escapes;
use super::joins::Variable;
use super::memory::Memory;
use super::params::{Facts, Notes};
use super::settings::Pass;
use super::sink::Heap;
use super::source::{Loop, Source, Tracked};
use super::treatment::Treatment;
use crate::codegen::lir::{Address, Block, Builder, Exit, Filters, Graph, Kind, Op, Type, Val};
use crate::sort::Order;

/// The copy of a value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Value {
    Real(Val),
    /// A pointer into an object of the path's [`Heap`].
    Virtual {
        object: u32,
        offset: i32,
    },
}

/// What is known along one path.
#[derive(Clone, Default)]
pub struct Path {
    pub memory: Memory,
    pub heap: Heap,
}

/// An edge that waits for its target.
pub struct Edge {
    /// It has its predecessor, and has not been started.
    pub block: Block,
    /// The arguments for the target's live parameters, and then the tracked values that are live there.
    pub row: Vec<Value>,
    pub path: Path,
}

/// What one copy does beyond numbering values.
pub struct Plan {
    pub passes: Passes,
    /// By loop.
    pub treatments: Vec<Treatment>,
    /// Set if allocations are sunk.
    pub escapes: Option<Escapes>,
    /// Whether small branches become selects.
    pub selects: bool,
}

impl Plan {
    pub fn plain(passes: Passes) -> Plan {
        Plan { passes, treatments: Vec::new(), escapes: None, selects: false }
    }

    pub fn treats_loops(&self) -> bool {
        self.treatments.iter().any(|treatment| !matches!(treatment, Treatment::Plain))
    }

    pub fn treatment(&self, cycle: &Loop) -> &Treatment {
        self.treatments.get(cycle.id).unwrap_or(&Treatment::Plain)
    }
}

/// What a copy tells, beside the graph that it leaves in the builder.
#[derive(Default)]
pub struct Outcome {
    pub notes: Notes,
    /// The values that reached a loop's header as objects which its back edges do not match. If there are any, the
    /// graph is of no use.
    pub mismatches: Vec<(Block, Val)>,
}

pub struct Copier<'a> {
    pub source: &'a Source<'a>,
    pub graph: &'a Graph,
    pub facts: &'a Facts,
    pub plan: &'a Plan,
    pub tracked: &'a Tracked,
    pub b: &'a mut Builder,
    pub path: Path,
    pub outcome: Outcome,
    /// The guards and branches of the loop being copied that are known to hold, in order, with their conditions' values.
    pub proven: &'a [(Val, bool)],
    /// Whether this is the peeled iteration of a long loop, whose inner loops are not worth any work.
    pub is_in_prologue: bool,
    /// An exit, and the block that builds its objects as they are now and takes it.
    pub shared_exit: Option<(Exit, Block)>,
    /// By block.
    pub waiting: Vec<Vec<Edge>>,
    /// By block: the new block in which it ended.
    pub ends: Vec<Option<Block>>,
    /// By block: the join, once it is open, for a block on a cycle that is not a loop.
    pub open_joins: Vec<Option<(Block, Vec<Variable>)>>,
    values: Vec<Value>,
    exits: Vec<Option<Exit>>,
    operands: Vec<Val>,
}

pub fn copy(source: &Source, facts: &Facts, plan: &Plan, b: &mut Builder) -> Outcome {
    let graph = source.graph;
    let marked = plan.escapes.as_ref().map_or_else(|| vec![false; graph.inst_count()], Escapes::candidates);
    let tracked = &Tracked::new(source, marked, |cycle| plan.treatment(cycle).repeats_body());
    let params = b.begin(graph.param_types(Block::ENTRY));
    let mut copier = Copier {
        source,
        graph,
        facts,
        plan,
        tracked,
        b,
        path: Path::default(),
        outcome: Outcome::default(),
        proven: &[],
        is_in_prologue: false,
        shared_exit: None,
        waiting: graph.blocks().map(|_| Vec::new()).collect(),
        ends: vec![None; graph.block_count()],
        open_joins: vec![None; graph.block_count()],
        values: vec![Value::Real(Val::NONE); graph.inst_count()],
        exits: vec![None; graph.exit_count()],
        operands: Vec::new(),
    };
    graph.params(Block::ENTRY).iter().zip(params.iter()).for_each(|(old, new)| copier.bind(old, new));
    copier.copy_region(&source.flow.forward, None);
    copier.outcome
}

/// Blocks.
impl<'a> Copier<'a> {
    /// Copies the blocks of a loop, or of the whole graph. The first has been entered.
    pub fn copy_region(&mut self, blocks: &[Block], region: Option<&Loop>) {
        let (source, id) = (self.source, |cycle: Option<&Loop>| cycle.map(|cycle| cycle.id));
        self.copy_block(blocks[0]);
        for &block in &blocks[1..] {
            match source.loop_of(block) {
                own if id(own) == id(region) => {
                    let is_open = if source.flow.node(block).is_header {
                        self.enter_tangle(block)
                    } else {
                        let edges = std::mem::take(&mut self.waiting[block.index()]);
                        self.enter(block, edges)
                    };
                    if is_open {
                        self.copy_block(block);
                    }
                }
                Some(inner) if inner.header == block && id(source.parent(inner)) == id(region) => self.copy_loop(inner),
                _ => {}
            }
        }
    }

    fn copy_block(&mut self, mut block: Block) {
        loop {
            let terminator = self.graph.terminator(block);
            for val in self.source.body(block).take_while(|&val| val != terminator) {
                self.copy_inst(val);
                if self.b.current_block().is_none() {
                    return;
                }
            }
            self.ends[block.index()] = self.b.current_block();
            match self.source.sequel(block) {
                Some(sequel) => block = sequel,
                None => return self.copy_terminator(terminator),
            }
        }
    }

    fn copy_terminator(&mut self, val: Val) {
        self.b.set_source(self.graph.source(val));
        let targets = match *self.graph.op(val) {
            Op::Jump(target) => {
                let args = self.source.arguments(val, target).map(|(_, arg)| self.value(arg)).collect();
                return self.jump(target, args);
            }
            Op::Branch(then, otherwise) => {
                let cond = self.real(self.graph.args(val)[0]);
                if let Some(truth) = self.proof(val).or(self.b.known_truth(cond)) {
                    self.b.assume(cond, truth);
                    return self.jump(if truth { then } else { otherwise }, Vec::new());
                }
                if self.plan.selects && self.convert_branch(val, cond) {
                    return;
                }
                let targets = vec![(then, self.b.new_block()), (otherwise, self.b.new_block())];
                self.b.branch(cond, targets[0].1, targets[1].1);
                targets
            }
            Op::Switch(table) => {
                let mut distinct = self.graph.table(table).to_vec();
                distinct.order();
                distinct.dedup();
                let targets: Vec<(Block, Block)> = distinct.iter().map(|&old| (old, self.b.new_block())).collect();
                let copy = |old: &Block| targets[distinct.partition_point(|other| other < old)].1;
                let table = self.b.new_table(&self.graph.table(table).iter().map(copy).collect::<Vec<_>>());
                let index = self.real(self.graph.args(val)[0]);
                self.b.emit(Op::Switch(table), &[index]);
                targets
            }
            _ => return self.copy_inst(val),
        };
        // The filters may have decided the branch.
        let last = Val(self.b.position().0 - 1);
        let only = if let Op::Jump(only) = *self.b.graph().op(last) { Some(only) } else { None };
        for (target, block) in targets.into_iter().filter(|&(_, block)| only.is_none_or(|only| only == block)) {
            if self.source.is_cold(target) && only.is_none() {
                self.b.mark_cold(block);
            }
            let edge = Edge { block, row: self.row(target, Vec::new()), path: self.path.clone() };
            self.waiting[target.index()].push(edge);
        }
    }

    /// Ends the open block with an edge to a block of the source.
    pub fn jump(&mut self, target: Block, args: Vec<Value>) {
        let row = self.row(target, args);
        let edge = self.suspend(row);
        if self.open_joins[target.index()].is_some() {
            self.jump_into_tangle(target, edge);
        } else {
            self.waiting[target.index()].push(edge);
        }
    }

    fn row(&mut self, target: Block, mut args: Vec<Value>) -> Vec<Value> {
        args.extend(self.tracked.live_in(target).iter().map(|&val| self.values[val.index()]));
        args
    }

    /// The values of the source that a row for this block stands for.
    pub fn columns(&self, block: Block) -> impl Iterator<Item = Val> + use<'a> {
        self.source.params(block).chain(self.tracked.live_in(block).iter().copied())
    }

    /// The row that the block was entered with.
    pub fn current_row(&self, block: Block) -> Vec<Value> {
        self.columns(block).map(|val| self.values[val.index()]).collect()
    }

    /// Ends the open block with an edge that has no target yet.
    pub fn suspend(&mut self, row: Vec<Value>) -> Edge {
        let block = self.b.new_block();
        self.b.jump(block, &[]);
        Edge { block, row, path: std::mem::take(&mut self.path) }
    }

    /// Goes on along an edge, and gives its row.
    pub fn resume(&mut self, edge: Edge) -> Vec<Value> {
        self.b.start(edge.block);
        (self.path, self.shared_exit) = (edge.path, None);
        edge.row
    }

    /// A branch that has both its edges, whatever the filters know.
    pub fn branch(&mut self, cond: Val, [then, otherwise]: [Block; 2]) {
        let filters = self.b.replace_filters(Filters::NONE);
        self.b.branch(cond, then, otherwise);
        self.b.replace_filters(filters);
    }

    /// Goes on where the condition holds, and gives the edge on which it does not, for a block that has been entered.
    pub fn fork(&mut self, cond: Val, block: Block) -> Edge {
        let (then, otherwise) = (self.b.new_block(), self.b.new_block());
        self.branch(cond, [then, otherwise]);
        self.b.start(then);
        Edge { block: otherwise, row: self.current_row(block), path: self.path.clone() }
    }
}

/// Values and instructions.
impl Copier<'_> {
    pub fn bind(&mut self, old: Val, new: Val) {
        self.values[old.index()] = Value::Real(new);
    }

    pub fn bind_value(&mut self, old: Val, value: Value) {
        self.values[old.index()] = if self.tracked.has(old) { value } else { Value::Real(self.realize(value)) };
    }

    /// A box is made again wherever it is needed, so that it is the unboxed value that edges carry.
    #[inline]
    pub fn value(&mut self, old: Val) -> Value {
        let known = self.values[old.index()];
        let new = match *self.graph.op(old) {
            Op::Const(bits) if known == Value::Real(Val::NONE) => self.b.constant(self.graph.ty(old), bits),
            Op::Context | Op::Frame => old,
            Op::Box(kind) => self.boxed(kind, self.graph.args(old)[0], known),
            _ => return self.path.heap.resolve(known),
        };
        self.bind(old, new);
        Value::Real(new)
    }

    fn boxed(&mut self, kind: Kind, inner: Val, earlier: Value) -> Val {
        let inner = self.real(inner);
        if let Value::Real(earlier) = earlier
            && earlier != Val::NONE
            && (*self.b.graph().op(earlier), self.b.graph().args(earlier)) == (Op::Box(kind), &[inner])
            && self.b.is_available(earlier)
        {
            return earlier;
        }
        self.b.boxed(kind, inner)
    }

    /// The copy of a value, which is built here if it is a virtual object.
    #[inline]
    pub fn real(&mut self, old: Val) -> Val {
        let value = self.value(old);
        self.realize(value)
    }

    fn with_reals<T>(&mut self, old: &[Val], then: impl FnOnce(&mut Self, &[Val]) -> T) -> T {
        let mut operands = std::mem::take(&mut self.operands);
        operands.clear();
        operands.extend(old.iter().map(|&val| self.real(val)));
        let result = then(self, &operands);
        self.operands = operands;
        result
    }

    pub fn exit(&mut self, old: Exit) -> Exit {
        self.with_reals(self.graph.snapshot(old), |this, snapshot| {
            let same = this.exits[old.index()].filter(|&exit| this.b.graph().snapshot(exit) == snapshot);
            *this.exits[old.index()].insert(same.unwrap_or_else(|| this.b.new_exit(this.graph.exit_id(old), snapshot)))
        })
    }

    fn proof(&self, test: Val) -> Option<bool> {
        self.proven.binary_search_by_key(&test, |&(val, _)| val).ok().map(|index| self.proven[index].1)
    }

    pub fn copy_inst(&mut self, val: Val) {
        self.b.set_source(self.graph.source(val));
        let op = match *self.graph.op(val) {
            Op::Guard(expected, exit) => return self.copy_guard(val, expected, exit),
            Op::Box(_) => {
                self.value(val);
                return;
            }
            _ if self.plan.escapes.is_some() && self.copy_virtual(val) => return,
            op => op.exit().map_or(op, |exit| op.with_exit(self.exit(exit))),
        };
        let new = self.with_reals(self.graph.args(val), |this, args| this.emit(op, args));
        self.bind(val, new);
    }

    fn copy_guard(&mut self, val: Val, expected: bool, exit: Exit) {
        let cond = self.real(self.graph.args(val)[0]);
        match self.proof(val).or(self.b.known_truth(cond)) {
            Some(truth) if truth == expected => self.b.assume(cond, truth),
            Some(_) => {
                let exit = self.exit(exit);
                self.b.exit(exit);
            }
            None if self.holds_virtual(exit) => self.guard_with_objects(cond, expected, exit),
            None => {
                let exit = self.exit(exit);
                self.b.guard(cond, expected, exit);
            }
        }
    }

    /// Emits an instruction, and keeps what the path knows up to date.
    pub fn emit(&mut self, op: Op, args: &[Val]) -> Val {
        if let Some(address) = Address::of(&op, args) {
            return self.emit_access(address, matches!(op, Op::Store(_)).then_some(args[0]));
        }
        let position = self.b.position();
        let new = self.b.emit(op, args);
        match op {
            Op::Call(_) | Op::CallTrace(_) if self.b.position() > position => {
                self.path.memory.note_call(self.b.graph(), new);
            }
            Op::Add | Op::Sub if new >= position => self.outcome.notes.add_sum(self.b, new),
            _ => {}
        }
        new
    }

    /// Emits a store of the value, or else a load.
    pub fn emit_access(&mut self, mut address: Address, stored: Option<Val>) -> Val {
        if !self.proven.is_empty() {
            self.displace(&mut address);
        }
        let forwards = self.plan.passes.has(Pass::Forward);
        let parts = [stored.unwrap_or(Val::NONE), address.base, address.index.unwrap_or(Val::NONE)];
        let parts = &parts[..2 + usize::from(address.index.is_some())];
        if let Some(value) = stored {
            if forwards {
                self.path.memory.note_store(self.b.graph(), address, value);
            }
            return self.b.emit(Op::Store(address.access), parts);
        }
        self.path.memory.get(&address).unwrap_or_else(|| {
            let value = self.b.emit(Op::Load(address.access), &parts[1..]);
            if forwards {
                self.path.memory.note_load(address, value);
            }
            value
        })
    }

    /// Moves a constant from the index to the displacement. It pays where no bounds check needs the sum.
    fn displace(&self, address: &mut Address) {
        let graph = self.b.graph();
        if let Some(index) = address.index.filter(|&index| graph.ty(index) == Type::I32)
            && let (Op::Add, &[rest, addend]) = (graph.op(index), graph.args(index))
            && let Some(count @ -0xffff..=0xffff) = graph.int_constant(addend)
            && let Some(disp) = address.access.disp.checked_add(count as i32 * i32::from(address.access.scale))
            && self.b.range(rest).lo >= 0
        {
            (address.index, address.access.disp) = (Some(rest), disp);
        }
    }
}
