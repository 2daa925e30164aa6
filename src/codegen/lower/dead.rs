//! The backward filters: finds the dead stores and the dead code, and counts the uses of what is left.

use crate::codegen::Options;
use crate::codegen::flow::Flow;
use crate::codegen::lir::{Address, Alias, Block, Class, Graph, Kind, Op, Val};

/// How many later stores a store is compared with.
const STORE_WINDOW: usize = 16;

#[derive(Clone, Copy)]
struct Entry {
    uses: u32,
    /// Equal for two instructions of one block that no write to memory separates.
    epoch: u32,
    block: Block,
}

/// How often each instruction is used by live instructions. One that stays for its effect counts a use for that.
#[derive(Default)]
pub struct Usage {
    entries: Vec<Entry>,
    exit_is_used: Vec<bool>,
    unvisited: Vec<Val>,
    overwritten: Vec<Address>,
    keeps_dead_code: bool,
}

/// What an exit holds for a value of its snapshot: a box is left for the exit's reader to make.
#[inline]
pub fn strip_box(graph: &Graph, val: Val) -> (Val, Option<Kind>) {
    if let Op::Box(kind) = *graph.op(val) { (graph.args(val)[0], Some(kind)) } else { (val, None) }
}

impl Usage {
    pub fn analyze(&mut self, graph: &Graph, flow: &Flow, options: &Options) {
        self.entries.clear();
        self.entries.resize(graph.inst_count(), Entry { uses: 0, epoch: 0, block: Block::ENTRY });
        self.exit_is_used.clear();
        self.exit_is_used.resize(graph.exit_count(), false);
        self.keeps_dead_code = !options.dead_code;
        let mut epoch = 0;
        for &block in &flow.forward {
            self.overwritten.clear();
            for val in graph.span(block).iter().rev() {
                let op = graph.op(val);
                let class = op.class();
                let writes = matches!(
                    op,
                    Op::Store(_) | Op::Tick(_) | Op::Call(_) | Op::CallTrace(_) | Op::Alloc(_) | Op::Vector(_)
                );
                epoch += u32::from(writes || class == Class::Terminator);
                self.entries[val.index()].epoch = epoch;
                self.entries[val.index()].block = block;
                let is_root = match class {
                    Class::Floating | Class::Opaque => false,
                    Class::Pure | Class::Guarded => !options.dead_code,
                    _ if options.dead_stores && self.is_dead_store(graph, val) => false,
                    Class::Reads => !options.dead_code,
                    Class::Effect | Class::Terminator => true,
                };
                if is_root {
                    self.add_use(val);
                }
            }
        }
        while let Some(val) = self.unvisited.pop() {
            self.visit(graph, flow, val);
        }
    }

    #[inline]
    pub fn uses(&self, val: Val) -> u32 {
        self.entries[val.index()].uses
    }

    /// Whether an instruction gets code although nothing uses it, because the filter is off.
    pub fn is_kept(&self, val: Val) -> bool {
        self.keeps_dead_code && self.uses(val) == 1
    }

    #[inline]
    pub fn block(&self, val: Val) -> Block {
        self.entries[val.index()].block
    }

    #[inline]
    pub fn same_block(&self, a: Val, b: Val) -> bool {
        self.entries[a.index()].block == self.entries[b.index()].block
    }

    /// Whether a load would give the same if it were done as part of a later instruction.
    #[inline]
    pub fn can_delay(&self, load: Val, until: Val) -> bool {
        self.entries[load.index()].epoch == self.entries[until.index()].epoch
    }

    /// Takes a block's instructions from last to first, and tells whether one is a store that a later store
    /// overwrites before anything can see it.
    fn is_dead_store(&mut self, graph: &Graph, val: Val) -> bool {
        match (graph.op(val), graph.address(val)) {
            (_, Some(address)) if address.access.alias == Alias::VOLATILE => {}
            (Op::Store(_), Some(address)) => {
                if self.overwritten.iter().any(|later| later.same_bytes(&address)) {
                    return true;
                }
                if self.overwritten.len() < STORE_WINDOW {
                    self.overwritten.push(address);
                }
            }
            (_, Some(address)) => self.overwritten.retain(|later| !later.may_overlap(&address, graph)),
            (Op::Alloc(_) | Op::Barrier | Op::Keep | Op::Tally, _) => {}
            _ => self.overwritten.clear(),
        }
        false
    }

    #[inline]
    fn add_use(&mut self, val: Val) {
        let uses = &mut self.entries[val.index()].uses;
        *uses += 1;
        if *uses == 1 {
            self.unvisited.push(val);
        }
    }

    fn visit(&mut self, graph: &Graph, flow: &Flow, val: Val) {
        match graph.op(val) {
            // An argument lives only if its parameter does.
            Op::Jump(_) => {}
            Op::Param => {
                let block = self.entries[val.index()].block;
                let position = val.index() - graph.params(block).start.index();
                for &from in flow.predecessors(block) {
                    self.add_use(graph.args(graph.terminator(from))[position]);
                }
            }
            op => {
                graph.args(val).iter().for_each(|&arg| self.add_use(arg));
                if let Some(exit) = op.exit()
                    && !std::mem::replace(&mut self.exit_is_used[exit.index()], true)
                {
                    graph.snapshot(exit).iter().for_each(|&value| self.add_use(strip_box(graph, value).0));
                }
            }
        }
    }
}
