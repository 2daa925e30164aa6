//! Blocks that several paths reach, and the slots that become their parameters.

use super::{Assembler, Path};
use crate::codegen::lir::{Block, Kind, Op, Type, Val};
use crate::sort::Order;
use crate::trace::slots::Slots;
use crate::trace::tree::Slot;

/// A slot that goes round a loop, or across a join, as a block's parameter: unboxed, if it has a kind.
#[derive(Clone, Copy)]
pub struct Carried {
    pub slot: Slot,
    pub kind: Option<Kind>,
}

/// The values that can be carried as this kind.
pub fn accepted_as(kind: Kind) -> Kind {
    if kind == Kind::Double { Kind::Number } else { kind }
}

impl Assembler<'_> {
    pub(super) fn new_join(&mut self, carried: &[Carried], dominator: Block) -> Block {
        self.assembly.dominators.push(dominator);
        let types: Vec<Type> =
            carried.iter().map(|carried| carried.kind.map_or(Type::I64, Kind::unboxed_type)).collect();
        self.builder.new_join(&types)
    }

    pub(super) fn jump_to_join(&mut self, block: Block, carried: &[Carried], slots: &mut Slots) {
        let mut argument = |carried: &Carried| {
            let value = slots.read(self.builder, carried.slot);
            carried.kind.map_or(value, |kind| self.builder.unbox(accepted_as(kind), value))
        };
        let arguments: Vec<Val> = carried.iter().map(&mut argument).collect();
        self.builder.jump(block, &arguments);
    }

    pub(super) fn start_join(&mut self, block: Block, carried: &[Carried], slots: &mut Slots) {
        let parameters = self.builder.start_dominated(block, self.dominator(block));
        for (carried, parameter) in carried.iter().zip(parameters.iter()) {
            slots.put(carried.slot, carried.kind.map_or(parameter, |kind| self.builder.boxed(kind, parameter)), true);
        }
    }

    /// Brings paths together. Slots on which they differ become parameters, unboxed if all agree on the type.
    pub(super) fn merge(&mut self, mut paths: Vec<Path>) -> Slots {
        if let [(block, slots)] = &mut paths[..] {
            self.builder.start(*block);
            return std::mem::take(slots);
        }
        let mut all: Vec<Slot> = paths.iter().flat_map(|path| path.1.iter().map(|held| held.slot)).collect();
        all.order();
        all.dedup();
        let (mut merged, mut carried) = (Slots::default(), Vec::new());
        for slot in all {
            let values: Vec<Option<Val>> = paths.iter().map(|path| path.1.held(slot).map(|held| held.value)).collect();
            let is_dirty = paths.iter().any(|path| path.1.held(slot).is_some_and(|held| held.is_dirty));
            let all_are =
                |&kind: &Kind| values.iter().all(|value| value.is_some_and(|value| self.is_made_as(kind, value)));
            match values[0].filter(|_| values.iter().all(|&value| value == values[0])) {
                Some(value) => merged.put(slot, value, is_dirty),
                None if is_dirty => carried
                    .push(Carried { slot, kind: [Kind::Int32, Kind::Double, Kind::Bool].into_iter().find(all_are) }),
                None => {}
            }
        }
        let dominator = paths.iter().map(|path| path.0).reduce(|a, b| self.common_dominator(a, b));
        let join = self.new_join(&carried, dominator.expect("a join has paths"));
        for (block, mut slots) in paths {
            self.builder.start(block);
            self.jump_to_join(join, &carried, &mut slots);
        }
        self.start_join(join, &carried, &mut merged);
        merged
    }

    /// Whether a value has this kind on every path, not just on those that a guard has passed.
    fn is_made_as(&self, kind: Kind, value: Val) -> bool {
        let graph = self.builder.graph();
        *graph.op(value) == Op::Box(kind)
            || graph.constant(value).is_some_and(|bits| self.builder.boxing().is(kind, bits))
    }

    fn dominator(&self, block: Block) -> Block {
        self.assembly.dominators[block.index() - 1]
    }

    fn common_dominator(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            if a > b { a = self.dominator(a) } else { b = self.dominator(b) }
        }
        a
    }
}
