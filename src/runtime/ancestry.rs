//! Whether one object inherits from another. Most tests in a chain of `instanceof` fail, so a shape keeps a Bloom
//! filter of its ancestors, which gives that answer without a walk.

use std::cell::Cell;

use super::{CellKind, Object, Vm};

#[derive(Default)]
pub struct Ancestry {
    /// The count of [`Vm::reparentings`] for which the filter holds. That starts at one.
    version: Cell<u64>,
    filter: Cell<u64>,
}

fn filter_bit(object: Object) -> u64 {
    1 << (u64::from(object.0.id()).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 58)
}

impl Object {
    /// Whether the prototype is among the object's ancestors, unless an exotic object is in the way.
    #[inline]
    pub fn inherits(self, vm: &Vm, prototype: Object) -> Option<bool> {
        let ancestry = &self.shape().get().ancestry;
        if ancestry.version.replace(vm.reparentings) != vm.reparentings {
            ancestry.filter.set(self.ancestor_filter());
        }
        if ancestry.filter.get() & filter_bit(prototype) == 0 {
            return Some(false);
        }
        let mut object = self;
        while object.kind() != CellKind::Exotic {
            match object.prototype() {
                Some(parent) if parent != prototype => object = parent,
                parent => return Some(parent.is_some()),
            }
        }
        None
    }

    #[cold]
    fn ancestor_filter(self) -> u64 {
        let bits = |object: Object| match object.kind() {
            CellKind::Exotic => u64::MAX,
            _ => object.prototype().map_or(0, filter_bit),
        };
        // Past this depth the filter would be nearly full anyway.
        let mut chain = std::iter::successors(Some(self), |object| object.prototype());
        let filter = chain.by_ref().take(64).fold(0, |filter, object| filter | bits(object));
        if chain.next().is_some() { u64::MAX } else { filter }
    }
}
