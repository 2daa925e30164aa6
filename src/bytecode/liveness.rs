//! Which registers are live at each instruction, and where paths join. Snapshots hold live registers only.

use super::{Bytecode, Effect, Op, Reg};

/// A set of registers.
#[derive(Clone, Copy)]
pub struct RegSet<'a>(&'a [u64]);

impl RegSet<'_> {
    #[inline]
    pub fn contains(self, reg: usize) -> bool {
        self.0.get(reg / 64).is_some_and(|word| word >> (reg % 64) & 1 != 0)
    }
}

pub struct Liveness {
    /// `width` words for each instruction, and for the position after the last.
    live: Vec<u64>,
    width: usize,
    predecessors: Vec<u8>,
}

impl Liveness {
    pub fn new(bytecode: &Bytecode) -> Liveness {
        let count = bytecode.ops.len();
        let width = usize::from(bytecode.register_count).div_ceil(64);
        let mut liveness = Liveness { live: vec![0; (count + 1) * width], width, predecessors: vec![0; count] };
        let mut handlers = vec![None; if bytecode.handlers.is_empty() { 0 } else { count }];
        for handler in bytecode.handlers.iter().rev() {
            handlers[handler.start as usize..handler.end as usize].fill(Some(handler));
        }
        for pc in 0..count as u32 {
            bytecode.successors(pc, &mut |next| {
                let predecessors = &mut liveness.predecessors[next as usize];
                *predecessors = predecessors.saturating_add(1);
            });
        }
        let mut set = vec![0; width];
        loop {
            let mut header_changed = false;
            for (pc, op) in bytecode.ops.iter().enumerate().rev() {
                set.fill(0);
                bytecode.successors(pc as u32, &mut |next| liveness.add_to(&mut set, next, None));
                transfer(op, &mut set);
                if let Some(Some(handler)) = handlers.get(pc) {
                    liveness.add_to(&mut set, handler.target, Some(handler.exception));
                }
                let stored = &mut liveness.live[pc * width..][..width];
                header_changed |= matches!(op, Op::Loop { .. }) && *stored != *set;
                stored.copy_from_slice(&set);
            }
            if !header_changed {
                return liveness;
            }
        }
    }

    fn add_to(&self, set: &mut [u64], pc: u32, except: Option<Reg>) {
        for (index, (word, &more)) in set.iter_mut().zip(self.at(pc).0).enumerate() {
            let excepted = except.filter(|reg| reg.index() / 64 == index).map_or(0, |reg| 1 << (reg.0 % 64));
            *word |= more & !excepted;
        }
    }

    /// The registers that are live just before an instruction.
    #[inline]
    pub fn at(&self, pc: u32) -> RegSet<'_> {
        RegSet(&self.live[pc as usize * self.width..][..self.width])
    }

    /// Whether more than one path leads to an instruction.
    pub fn is_join(&self, pc: u32) -> bool {
        self.predecessors[pc as usize] > 1
    }
}

/// Turns the set that is live after an instruction into the one before it.
fn transfer(op: &Op, set: &mut [u64]) {
    op.effects(&mut |effect| {
        if let Effect::Write(reg) = effect {
            set[reg.index() / 64] &= !(1 << (reg.0 % 64));
        }
    });
    // Any instruction may consult the callee, and a return from a construct call falls back on `this`.
    set[0] |= 1 << Reg::CALLEE.0 | 1 << Reg::THIS.0;
    if let Op::LoadNewTarget { .. } = op {
        set[0] |= 1 << Reg::NEW_TARGET.0;
    }
    op.effects(&mut |effect| {
        if let Effect::Read(reg) = effect {
            set[reg.index() / 64] |= 1 << (reg.0 % 64);
        }
    });
}
