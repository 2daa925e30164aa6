//! The last copy, which runs no filter. It joins the blocks that follow each other, drops dead code, and moves what is
//! needed only on the way out of a loop, or on a cold path, to where it is needed.

use super::source::Source;
use crate::codegen::lir::{Block, Builder, Class, Exit, Filters, Op, Val};
use crate::codegen::lower::strip_box;

/// How long a chain of instructions may be that all wait for their user. It bounds the recursion.
const MAX_CHAIN: u8 = 16;

/// Who needs a value.
#[derive(Clone, Copy, PartialEq)]
enum Users {
    None,
    /// Instructions of one block, at the end of a chain of this many that wait for them.
    In(Block, u8),
    /// Several blocks that are all run less often than the value's own.
    Colder,
    /// Several blocks, none of which lies in a loop that the value is outside of.
    NoHotter,
    Hotter,
}

struct Scheduler<'a> {
    source: &'a Source<'a>,
    b: &'a mut Builder,
    /// By value: whether it is emitted only when it is used.
    waits: Vec<bool>,
    values: Vec<Val>,
    exits: Vec<Option<Exit>>,
    blocks: Vec<Option<Block>>,
    /// A stack, for the instructions that are being emitted.
    operands: Vec<Val>,
}

pub fn schedule(source: &Source, b: &mut Builder) {
    let graph = source.graph;
    let filters = b.replace_filters(Filters::NONE);
    let params = b.begin(graph.param_types(Block::ENTRY));
    let mut scheduler = Scheduler {
        source,
        b,
        waits: find_waiting(source),
        values: vec![Val::NONE; graph.inst_count()],
        exits: vec![None; graph.exit_count()],
        blocks: vec![None; graph.block_count()],
        operands: Vec::new(),
    };
    graph.params(Block::ENTRY).iter().zip(params.iter()).for_each(|(old, new)| scheduler.values[old.index()] = new);
    let mut ends = vec![Block::ENTRY; graph.block_count()];
    for &first in &source.flow.forward {
        if let Some(copy) = scheduler.blocks[first.index()] {
            let params = scheduler.b.start_dominated(copy, ends[source.dominators.parent(first).index()]);
            source.params(first).zip(params.iter()).for_each(|(old, new)| scheduler.values[old.index()] = new);
        }
        let Some(copy) = scheduler.b.current_block() else { continue };
        for block in std::iter::successors(Some(first), |&block| source.sequel(block)) {
            ends[block.index()] = copy;
            let skipped = source.sequel(block).map(|_| graph.terminator(block));
            for val in source.body(block) {
                if !scheduler.waits[val.index()] && Some(val) != skipped {
                    scheduler.emit(val);
                }
            }
        }
    }
    b.replace_filters(filters);
}

fn find_waiting(source: &Source) -> Vec<bool> {
    let graph = source.graph;
    let (mut users, mut waits) = (vec![Users::None; graph.inst_count()], vec![false; graph.inst_count()]);
    let compare = |block: Block, home: Block| {
        if source.loop_of(block).is_some_and(|cycle| !source.contains(cycle, home)) {
            if source.is_cold(block) && !source.is_cold(home) { Users::Colder } else { Users::Hotter }
        } else if (source.is_cold(block) && !source.is_cold(home))
            || source.loop_of(home).is_some_and(|cycle| !source.contains(cycle, block))
        {
            Users::Colder
        } else {
            Users::NoHotter
        }
    };
    let spread = |users, home| if let Users::In(block, _) = users { compare(block, home) } else { users };
    for &block in source.flow.forward.iter().rev() {
        for val in source.body(block).rev() {
            let (op, own) = (graph.op(val), users[val.index()]);
            // A sum that was checked has been computed by its check.
            let is_checked = op.overflow_predicate().is_some() && matches!(graph.op(Val(val.0 - 1)), Op::Guard(..));
            let is_movable = (op.class() == Class::Pure || matches!(op, Op::Unbox(_))) && !is_checked;
            let place = match own {
                Users::In(user, length)
                    if is_movable && length < MAX_CHAIN && compare(user, block) == Users::Colder =>
                {
                    waits[val.index()] = true;
                    Users::In(user, length + 1)
                }
                _ => {
                    waits[val.index()] = matches!(op, Op::Box(_)) && spread(own, block) != Users::Hotter;
                    Users::In(block, 0)
                }
            };
            for operand in source.operands(val).chain(source.held(val)) {
                let (known, home) = (&mut users[operand.index()], source.home(operand));
                *known = match (*known, place) {
                    (Users::None, _) => place,
                    (Users::In(a, m), Users::In(b, n)) if a == b => Users::In(a, m.max(n)),
                    (a, b) => match (spread(a, home), spread(b, home)) {
                        (Users::Hotter, _) | (_, Users::Hotter) => Users::Hotter,
                        (Users::Colder, Users::Colder) => Users::Colder,
                        _ => Users::NoHotter,
                    },
                };
            }
        }
    }
    waits
}

impl Scheduler<'_> {
    fn val(&mut self, old: Val) -> Val {
        let (graph, known) = (self.source.graph, self.values[old.index()]);
        match *graph.op(old) {
            Op::Context | Op::Frame => old,
            Op::Const(bits) if known == Val::NONE => {
                self.values[old.index()] = self.b.constant(graph.ty(old), bits);
                self.values[old.index()]
            }
            _ if self.waits[old.index()] && (known == Val::NONE || !self.b.is_available(known)) => self.emit(old),
            _ => known,
        }
    }

    /// A snapshot gets boxes of its own, which cost nothing, so that no path computes one for another path's sake.
    fn exit(&mut self, old: Exit) -> Exit {
        let graph = self.source.graph;
        let is_usable = |&exit: &Exit| self.b.graph().snapshot(exit).iter().all(|&val| self.b.is_available(val));
        self.exits[old.index()].filter(is_usable).unwrap_or_else(|| {
            let first = self.operands.len();
            for (inner, kind) in graph.snapshot(old).iter().map(|&value| strip_box(graph, value)) {
                let inner = self.val(inner);
                self.operands.push(kind.map_or(inner, |kind| self.b.boxed(kind, inner)));
            }
            let exit = self.b.new_exit(graph.exit_id(old), &self.operands[first..]);
            self.operands.truncate(first);
            *self.exits[old.index()].insert(exit)
        })
    }

    fn block(&mut self, old: Block) -> Block {
        let source = self.source;
        *self.blocks[old.index()].get_or_insert_with(|| {
            let types: Vec<_> = source.params(old).map(|param| source.graph.ty(param)).collect();
            let block = if source.graph.is_join(old) { self.b.new_join(&types) } else { self.b.new_block() };
            if source.is_cold(old) {
                self.b.mark_cold(block);
            }
            block
        })
    }

    fn emit(&mut self, old: Val) -> Val {
        let source = self.source;
        let first = self.operands.len();
        for operand in source.operands(old) {
            let copy = self.val(operand);
            self.operands.push(copy);
        }
        let op = match *source.graph.op(old) {
            Op::Jump(target) => Op::Jump(self.block(target)),
            Op::Vector(kernel) => Op::Vector(self.b.new_kernel(source.graph.kernel(kernel).clone())),
            Op::Branch(then, otherwise) => Op::Branch(self.block(then), self.block(otherwise)),
            Op::Switch(table) => {
                let targets: Vec<Block> = source.graph.table(table).iter().map(|&target| self.block(target)).collect();
                Op::Switch(self.b.new_table(&targets))
            }
            op => op.exit().map_or(op, |exit| op.with_exit(self.exit(exit))),
        };
        self.b.set_source(source.graph.source(old));
        self.values[old.index()] = self.b.emit(op, &self.operands[first..]);
        self.operands.truncate(first);
        self.values[old.index()]
    }
}
