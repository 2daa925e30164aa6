//! What memory is known to hold, across joins and round loops. Within a tree of blocks the filters know as much.

use super::source::{Loop, Source};
use crate::codegen::lir::{Access, Address, Alias, Effects, Graph, Helper, Mem, Op, Val};

/// How many places are remembered on a path, and how many kinds of store in a loop.
const CAPACITY: usize = 96;

/// Addresses in the new graph, each with what a load of it would give.
#[derive(Clone, Default)]
pub struct Memory {
    pub known: Vec<(Address, Val)>,
}

impl Memory {
    pub fn get(&self, address: &Address) -> Option<Val> {
        self.known.iter().rev().find(|(other, _)| other == address).map(|&(_, value)| value)
    }

    pub fn note_load(&mut self, address: Address, value: Val) {
        if address.access.alias != Alias::VOLATILE && address.access.alias != Alias::IMMUTABLE {
            // The oldest are the ones that a loop does not change.
            if self.known.len() == CAPACITY {
                self.known.drain(CAPACITY / 2..CAPACITY * 3 / 4);
            }
            self.known.push((address, value));
        }
    }

    pub fn note_store(&mut self, graph: &Graph, address: Address, value: Val) {
        let Access { mem, alias, .. } = address.access;
        self.known.retain(|(other, _)| other.access.alias != alias || !other.may_overlap(&address, graph));
        if matches!(mem, Mem::I32 | Mem::U31 | Mem::I64 | Mem::F64) && graph.ty(value) == mem.loaded_type() {
            self.note_load(address, value);
        }
    }

    pub fn note_call(&mut self, graph: &Graph, call: Val) {
        self.known.retain(|(address, _)| !graph.may_clobber(call, address));
    }
}

/// What can be said of an address in a loop before the loop is copied.
#[derive(Clone, Copy, PartialEq)]
struct Pattern {
    access: Access,
    is_indexed: bool,
    /// The base, if it is a constant.
    base: Option<i64>,
}

impl Pattern {
    fn of(graph: &Graph, address: &Address) -> Pattern {
        Pattern { access: address.access, is_indexed: address.index.is_some(), base: graph.int_constant(address.base) }
    }

    fn may_overlap(&self, other: &Pattern) -> bool {
        let are_apart = |(a, b): (i64, i64)| a.abs_diff(b) >= 8;
        let are_distinct = self.access.disp != other.access.disp || self.base.zip(other.base).is_some_and(are_apart);
        self.access.may_alias(&other.access) && (self.is_indexed || other.is_indexed || !are_distinct)
    }
}

/// What a loop does to the memory that exists before it.
#[derive(Default)]
pub struct LoopEffects {
    stores: Vec<Pattern>,
    classes: Vec<Alias>,
    does_anything: bool,
    pub often_does_anything: bool,
}

impl LoopEffects {
    pub fn new(source: &Source, cycle: &Loop) -> LoopEffects {
        let (graph, mut effects) = (source.graph, LoopEffects::default());
        for val in source.insts(&cycle.blocks) {
            match (graph.op(val), graph.address(val)) {
                (Op::Store(access), Some(address)) => {
                    let (pattern, (anchor, _)) = (Pattern::of(graph, &address), address.anchor(graph));
                    let is_fresh = matches!(graph.op(anchor), Op::Alloc(_)) && !source.is_outside(cycle, anchor);
                    if effects.stores.len() == CAPACITY {
                        effects.add_class(access.alias);
                    } else if !is_fresh && !effects.stores.contains(&pattern) {
                        effects.stores.push(pattern);
                    }
                }
                (Op::Call(Helper { effects: Effects::Writes(classes), .. }), _) => {
                    classes.iter().for_each(|&class| effects.add_class(class));
                }
                (op, _) if op.does_anything() => {
                    effects.does_anything = true;
                    effects.often_does_anything |= !source.is_cold(source.home(val)) || source.is_cold(cycle.header);
                }
                _ => {}
            }
        }
        effects
    }

    fn add_class(&mut self, class: Alias) {
        if !self.classes.contains(&class) {
            self.classes.push(class);
        }
    }

    /// The address is one of `graph`, which need not be the loop's own.
    pub fn may_change(&self, graph: &Graph, address: &Address) -> bool {
        let pattern = Pattern::of(graph, address);
        self.does_anything
            || self.classes.contains(&address.access.alias)
            || self.stores.iter().any(|store| store.may_overlap(&pattern))
    }

    /// Whether a place that the loop may change should go round it in a parameter. A back edge that does not know
    /// the value then loads it, so the place must be one that cannot have been freed.
    pub fn should_carry(&self, graph: &Graph, address: &Address) -> bool {
        let pattern = Pattern::of(graph, address);
        let is_stable = !self.does_anything || (pattern.base.is_some() && !self.often_does_anything);
        let is_alike = |store: &Pattern| Pattern { base: store.base.or(pattern.base), ..*store } == pattern;
        is_stable && !pattern.is_indexed && self.stores.iter().any(is_alike)
    }
}
