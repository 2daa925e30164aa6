//! Matches addresses, and the loads that can become memory operands.

use super::select::Selection;
use super::{MOp, Mode};
use crate::codegen::lir::{Kind, Mem, Op, Val};
use crate::codegen::machine::Loc;

/// `base + index * scale + disp`
#[derive(Clone, Copy)]
pub(super) struct Parts {
    base: Val,
    index: Option<Val>,
    scale: u8,
    disp: i32,
}

impl Parts {
    fn of(base: Val) -> Parts {
        Parts { base, index: None, scale: 1, disp: 0 }
    }

    fn displaced(self, count: i64, scale: u8) -> Option<Parts> {
        let disp = count.checked_mul(scale.into())?.checked_add(self.disp.into())?;
        Some(Parts { disp: disp.try_into().ok()?, ..self })
    }
}

impl Selection<'_> {
    /// Whether the instruction being made can do a load itself, at whatever width.
    pub fn can_absorb(&self, load: Val, own_uses: u32) -> bool {
        self.address.is_none() && self.usage.uses(load) <= own_uses && self.usage.can_delay(load, self.inst.origin)
    }

    /// The load whose address holds `val` in full, if the instruction being made can do that load itself.
    #[inline]
    pub fn absorbable_load(&self, val: Val, own_uses: u32) -> Option<Val> {
        match self.graph.op(val) {
            Op::Load(access) if matches!(access.mem, Mem::I32 | Mem::U31 | Mem::I64 | Mem::F64) => {
                self.can_absorb(val, own_uses).then_some(val)
            }
            Op::Truncate | Op::Unbox(Kind::Int32) if self.usage.uses(val) <= own_uses => {
                self.absorbable_load(self.graph.args(val)[0], 1)
            }
            _ => None,
        }
    }

    /// Adds an operand that is what a load would read.
    pub fn memory(&mut self, load: Val) {
        self.placeholder(Loc::MEMORY);
        self.access(load);
    }

    /// Gives the instruction the address of a load or a store.
    pub fn access(&mut self, val: Val) {
        let address = self.graph.address(val).expect("a load or a store");
        let mut parts =
            Parts { base: address.base, index: address.index, scale: address.access.scale, disp: address.access.disp };
        if let Some(count) = parts.index.and_then(|index| self.graph.int_constant(index)) {
            parts = Parts { index: None, ..parts }.displaced(count, parts.scale).unwrap_or(parts);
        }
        self.address = Some(self.absorb_sums(parts, false));
    }

    /// Gives the instruction the address that `val` holds.
    pub fn pointer(&mut self, val: Val) {
        self.address = Some(self.absorb_sums(Parts::of(val), true));
    }

    /// Makes an addition a `lea`, if that saves an instruction.
    pub fn select_lea(&mut self, sum: Val) -> bool {
        let &[a, b] = self.graph.args(sum) else { return false };
        let parts = match self.graph.int_constant(b) {
            Some(count) if self.is_private_sum(a) => Parts::of(a)
                .displaced(count, 1)
                .map(|parts| self.absorb_sums(parts, false))
                .filter(|parts| parts.base != a),
            Some(_) => None,
            None => Some(self.split_sum(Parts::of(sum), a, b)).filter(|parts| parts.scale > 1),
        };
        if parts.is_some() {
            (self.inst.op, self.address) = (MOp::Lea, parts);
        }
        parts.is_some()
    }

    /// Whether a value is an addition that nothing else uses, and that is computed nearby.
    fn is_private_sum(&self, val: Val) -> bool {
        matches!(self.graph.op(val), Op::Add) && self.is_private(val) && !self.is_checked(val)
    }

    fn is_private(&self, val: Val) -> bool {
        self.usage.uses(val) == 1 && self.usage.same_block(val, self.inst.origin)
    }

    /// Whether an operation is computed anyway, for the overflow guard before it.
    fn is_checked(&self, val: Val) -> bool {
        self.overflow_guard(val).is_some()
    }

    /// Moves the additions that compute the base into the other parts.
    fn absorb_sums(&self, mut parts: Parts, is_cold: bool) -> Parts {
        while let (Op::Add, &[a, b]) = (self.graph.op(parts.base), self.graph.args(parts.base)) {
            let is_worthwhile = is_cold || self.is_private_sum(parts.base);
            let simpler = match self.graph.int_constant(b) {
                Some(count) if is_worthwhile || self.graph.op(a).is_floating() => {
                    Parts { base: a, ..parts }.displaced(count, 1)
                }
                _ => None,
            };
            parts = match simpler {
                Some(simpler) => simpler,
                None if is_worthwhile && parts.index.is_none() => self.split_sum(parts, a, b),
                None => break,
            };
        }
        parts
    }

    fn split_sum(&self, parts: Parts, a: Val, b: Val) -> Parts {
        let (base, (index, scale)) = match (self.scaled(a), self.scaled(b)) {
            (_, Some(scaled)) => (a, scaled),
            (Some(scaled), None) => (b, scaled),
            (None, None) => (a, (b, 1)),
        };
        Parts { base, index: Some(index), scale, ..parts }
    }

    /// Reads a value as another times 2, 4 or 8.
    fn scaled(&self, val: Val) -> Option<(Val, u8)> {
        let &[index, factor] = self.graph.args(val) else { return None };
        let scale = match (self.graph.op(val), self.graph.int_constant(factor)?) {
            (Op::Shl, count @ 1..=3) => 1 << count,
            (Op::Mul, factor @ (2 | 4 | 8)) if !self.is_checked(val) => factor as u8,
            _ => return None,
        };
        self.is_private(val).then_some((index, scale))
    }

    /// Adds the address's registers after the instruction's other operands.
    pub fn finish_address(&mut self) {
        let Some(Parts { base, index, scale, disp }) = self.address.take() else { return };
        let position = (self.mir.operands.len() - self.inst.operands.start as usize) as u8;
        let absolute = self.graph.constant(base).map(|bits| bits.wrapping_add(disp as u64) as usize);
        if absolute
            .is_some_and(|address| i32::try_from(address).is_ok() || (index.is_none() && self.asm.reaches(address)))
        {
            self.any(base);
        } else {
            self.register(base);
        }
        index.into_iter().for_each(|index| self.register(index));
        self.inst.mode = Some(Mode { base: position, index: index.map(|_| position + 1), scale, disp });
    }
}
