//! Spares a function the clearing of those `var`s that it always writes before it reads them, which is most.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::bytecode::{Bytecode, Effect, Op, Span};

/// Narrows or removes the `Clear` in a function's prologue.
pub(super) fn trim(bytecode: &mut Bytecode, pc: usize) {
    let Some(&Op::Clear { regs }) = bytecode.ops.get(pc) else { return };
    match read_before_written(bytecode, pc as u32, regs) {
        Some(regs) => bytecode.ops[pc] = Op::Clear { regs },
        None => remove(bytecode, pc),
    }
}

/// The span of those of `regs` that may be read while they still have the value given at `start`.
///
/// A write counts for the instructions after it, up to the first one that an earlier instruction can jump to.
fn read_before_written(bytecode: &Bytecode, start: u32, regs: Span) -> Option<Span> {
    let mut written_until = vec![0; regs.count.into()];
    let (mut low, mut high) = (usize::MAX, 0);
    let (mut landings, mut handlers) = (BinaryHeap::new(), bytecode.handlers.iter().peekable());
    for pc in start + 1..bytecode.ops.len() as u32 {
        while let Some(handler) = handlers.next_if(|handler| handler.start <= pc) {
            landings.push(Reverse(handler.target));
        }
        while landings.peek().is_some_and(|&Reverse(landing)| landing <= pc) {
            landings.pop();
        }
        let (op, horizon) = (&bytecode.ops[pc as usize], landings.peek().map_or(u32::MAX, |landing| landing.0));
        let mut written = None;
        op.effects(&mut |effect| match effect {
            Effect::Read(reg) => {
                let index = reg.index().wrapping_sub(regs.first.index());
                if written_until.get(index).is_some_and(|&until| until <= pc) {
                    (low, high) = (low.min(index), high.max(index));
                }
            }
            Effect::Write(reg) => written = Some(reg),
            Effect::Jump(offset) => landings.push(Reverse(pc.wrapping_add_signed(offset))),
        });
        if let Some(until) = written.and_then(|reg| written_until.get_mut(reg.index().wrapping_sub(regs.first.index())))
        {
            *until = horizon.max(*until);
        }
        if let Op::Switch { .. } = op {
            bytecode.successors(pc, &mut |target| landings.push(Reverse(target)));
        }
    }
    (low <= high).then(|| Span { first: regs.first.plus(low as u16), count: (high - low + 1) as u16 })
}

/// Removes an instruction that no jump passes over.
fn remove(bytecode: &mut Bytecode, pc: usize) {
    bytecode.ops.remove(pc);
    bytecode.positions.remove(pc);
    let cases = bytecode.switches.iter_mut().flat_map(|table| table.targets.iter_mut().chain([&mut table.default]));
    let ranges =
        bytecode.handlers.iter_mut().flat_map(|handler| [&mut handler.start, &mut handler.end, &mut handler.target]);
    cases.chain(ranges).for_each(|address| *address -= u32::from(*address as usize > pc));
}
