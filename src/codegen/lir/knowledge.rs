//! What the builder knows at the point where it is emitting.
//!
//! Each block inherits from one *parent* that dominates it, so the blocks form a tree. Everything learnt is filed under
//! the block that learnt it, and counts only while that block is on the path from the root to the open block. Moving
//! to another block therefore saves and restores nothing, and blocks may be emitted in any order.

use std::hash::{Hash, Hasher};

use super::graph::TYPICAL_SIZE;
use super::{Address, Alias, Block, Graph, Op, Range, Type, Val};

/// How many entries of any chain a query looks at. It keeps building linear.
const SEARCH_LIMIT: usize = 48;
const NO_FACT: u32 = u32::MAX;

/// What is known of one value.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Fact {
    pub range: Range,
    /// The forms of box that it may have: see `Kind::forms`.
    pub forms: u8,
}

impl Fact {
    pub fn of_type(ty: Type) -> Fact {
        Fact { range: Range::full(ty), forms: u8::MAX }
    }
}

struct Entry {
    /// What holds wherever the value is available.
    range: Range,
    forms: u8,
    block: Block,
    /// The next older instruction in the same bucket.
    next: Val,
    /// The newest of the facts that guards and branches have added.
    learnt: u32,
}

struct Learnt {
    fact: Fact,
    block: Block,
    older: u32,
}

/// The writes to memory along a path.
#[derive(Clone, Copy)]
struct Memory {
    /// One more than the index in `writes` of the newest, or zero.
    last_write: u32,
    /// Nothing is known of mutable memory, or of the age of cells, from before this instruction.
    floor: Val,
}

#[derive(Clone, Copy)]
struct Scope {
    parent: Block,
    on_path: bool,
    /// As at the end of the block, or so far.
    memory: Memory,
}

#[derive(Default)]
pub(super) struct Knowledge {
    entries: Vec<Entry>,
    learnt: Vec<Learnt>,
    scopes: Vec<Scope>,
    path: Vec<Block>,
    /// Each write, with the `last_write` from before it.
    writes: Vec<(Val, u32)>,
    buckets: Vec<Val>,
    /// The instructions in the buckets, with their hashes.
    filed: Vec<(Val, u32)>,
}

struct Mixer(u64);

impl Hasher for Mixer {
    fn finish(&self) -> u64 {
        self.0 >> 32
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0.rotate_left(23) ^ word ^ (word >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
}

#[inline]
pub(super) fn hash(op: &Op, args: &[Val]) -> u32 {
    let mut mixer = Mixer(0);
    // Other payloads hardly ever tell apart two operations on the same operands.
    match *op {
        Op::Const(bits) => mixer.write_u64(bits),
        _ => std::mem::discriminant(op).hash(&mut mixer),
    }
    args.iter().for_each(|arg| mixer.write_u32(arg.0));
    mixer.finish() as u32
}

/// Loads and stores of the same bytes hash alike.
pub(super) fn hash_address(address: &Address) -> u32 {
    let mut mixer = Mixer(0);
    (address.base, address.index.unwrap_or(Val::NONE), address.access.disp, address.access.alias).hash(&mut mixer);
    mixer.finish() as u32
}

impl Knowledge {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.learnt.clear();
        self.scopes.clear();
        self.path.clear();
        self.writes.clear();
        self.filed.clear();
        self.buckets.clear();
        self.buckets.resize(2 * TYPICAL_SIZE, Val::NONE);
        self.entries.reserve(TYPICAL_SIZE);
        self.filed.reserve(TYPICAL_SIZE);
    }

    pub fn add_block(&mut self) {
        let memory = Memory { last_write: 0, floor: Val(0) };
        self.scopes.push(Scope { parent: Block::ENTRY, on_path: false, memory });
    }

    /// Opens `block` with what was known at the end of `parent`.
    pub fn enter(&mut self, block: Block, parent: Block) {
        self.scopes[block.index()] = Scope { parent, on_path: false, memory: self.scopes[parent.index()].memory };
        let mut ancestor = parent;
        while !self.path.is_empty() && !self.scopes[ancestor.index()].on_path {
            ancestor = self.scopes[ancestor.index()].parent;
        }
        while let Some(left) = self.path.pop_if(|top| *top != ancestor) {
            self.scopes[left.index()].on_path = false;
        }
        let kept = self.path.len();
        let mut step = block;
        while !self.scopes[step.index()].on_path {
            self.scopes[step.index()].on_path = true;
            self.path.push(step);
            step = self.scopes[step.index()].parent;
        }
        self.path[kept..].reverse();
    }

    pub fn parent(&self, block: Block) -> Block {
        self.scopes[block.index()].parent
    }

    #[inline]
    pub fn is_available(&self, val: Val) -> bool {
        self.scopes[self.entries[val.index()].block.index()].on_path
    }

    fn current(&self) -> Block {
        self.path.last().copied().unwrap_or(Block::ENTRY)
    }

    fn memory(&self) -> Memory {
        self.scopes[self.current().index()].memory
    }

    /// Registers the graph's newest instruction.
    #[inline]
    pub fn define(&mut self, fact: Fact, floating: bool) {
        let block = if floating { Block::ENTRY } else { self.current() };
        self.entries.push(Entry { range: fact.range, forms: fact.forms, block, next: Val::NONE, learnt: NO_FACT });
    }

    #[inline]
    pub fn fact(&self, val: Val) -> Fact {
        let entry = &self.entries[val.index()];
        let mut next = entry.learnt;
        for _ in 0..SEARCH_LIMIT {
            let Some(learnt) = self.learnt.get(next as usize) else { break };
            if self.scopes[learnt.block.index()].on_path {
                return learnt.fact;
            }
            next = learnt.older;
        }
        Fact { range: entry.range, forms: entry.forms }
    }

    /// Replaces what is known of a value, from here on.
    pub fn learn(&mut self, val: Val, fact: Fact) {
        let older = std::mem::replace(&mut self.entries[val.index()].learnt, self.learnt.len() as u32);
        self.learnt.push(Learnt { fact, block: self.current(), older });
    }

    /// Makes an instruction known to `find`.
    #[inline]
    pub fn file(&mut self, val: Val, hash: u32) {
        if self.filed.len() * 2 >= self.buckets.len() {
            self.grow();
        }
        self.filed.push((val, hash));
        self.link(val, hash);
    }

    #[inline]
    fn link(&mut self, val: Val, hash: u32) {
        let bucket = hash as usize & (self.buckets.len() - 1);
        self.entries[val.index()].next = std::mem::replace(&mut self.buckets[bucket], val);
    }

    #[cold]
    fn grow(&mut self) {
        let size = self.buckets.len() * 4;
        self.buckets.clear();
        self.buckets.resize(size, Val::NONE);
        (0..self.filed.len()).for_each(|index| self.link(self.filed[index].0, self.filed[index].1));
    }

    /// The newest available instruction with this hash that `matches` accepts.
    #[inline]
    pub fn find(&self, hash: u32, matches: impl Fn(Val) -> bool) -> Option<Val> {
        let mut val = self.buckets[hash as usize & (self.buckets.len() - 1)];
        for _ in 0..SEARCH_LIMIT {
            let entry = self.entries.get(val.index())?;
            if matches(val) && self.scopes[entry.block.index()].on_path {
                return Some(val);
            }
            val = entry.next;
        }
        None
    }

    pub fn note_write(&mut self, val: Val) {
        self.writes.push((val, self.memory().last_write));
        let current = self.current();
        self.scopes[current.index()].memory.last_write = self.writes.len() as u32;
    }

    /// Forgets the contents of mutable memory, and which cells are young, up to `position`.
    pub fn forget_memory(&mut self, position: Val) {
        let current = self.current();
        self.scopes[current.index()].memory = Memory { last_write: 0, floor: position };
    }

    /// Whether no collection can have run since an available instruction.
    pub fn is_recent(&self, val: Val) -> bool {
        val >= self.memory().floor
    }

    /// The load or store that tells what these bytes hold now.
    pub fn last_access(&self, graph: &Graph, address: &Address) -> Option<Val> {
        let same = |val| graph.address(val).is_some_and(|other| other.same_bytes(address));
        let found = self.find(hash_address(address), same)?;
        if address.access.alias == Alias::IMMUTABLE {
            return Some(found);
        }
        if !self.is_recent(found) {
            return None;
        }
        let mut next = self.memory().last_write;
        for _ in 0..SEARCH_LIMIT * 2 {
            match next.checked_sub(1).map(|index| self.writes[index as usize]) {
                Some((write, _)) if write > found && graph.may_clobber(write, address) => return None,
                Some((write, older)) if write > found => next = older,
                _ => return Some(found),
            }
        }
        None
    }
}
