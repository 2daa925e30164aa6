//! Proves an allocation right, trusting nothing of the allocator's reasoning.
//!
//! The allocator claims where each value is at the start of each block. The checker runs the block on names instead of
//! numbers, from that claim, and requires every operand, snapshot and successor's claim to find the name it expects.

use super::state::Place;
use super::{Allocator, Move};
use crate::codegen::flow::Flow;
use crate::codegen::lir::{Block, Graph, Op, Val};
use crate::codegen::lower::{MInst, MOp, Mir, Need};
use crate::codegen::machine::{CONTEXT, FLOAT_SCRATCH, FRAME, Loc, Regs, SCRATCH};

/// The name of the value in each register and slot.
#[derive(Clone)]
struct Names<'a> {
    graph: &'a Graph,
    by_place: Vec<Val>,
}

impl Names<'_> {
    fn expect(&self, loc: Loc, val: Val) -> Result<(), String> {
        let is_there = match loc {
            Loc::CONSTANT => self.graph.constant(val).is_some(),
            _ => self.by_place.get(loc.index()) == Some(&val),
        };
        if is_there { Ok(()) } else { Err(format!("{val:?} is not in {loc:?}")) }
    }

    fn set(&mut self, loc: Loc, val: Val) -> Result<(), String> {
        let is_scratch = loc == Loc::gpr(SCRATCH) || loc == Loc::xmm(FLOAT_SCRATCH);
        let is_allowed = loc.as_slot().is_some() || is_scratch || Regs::for_type(self.graph.ty(val)).contains(loc);
        let place = self.by_place.get_mut(loc.index()).filter(|_| is_allowed);
        *place.ok_or_else(|| format!("{val:?} cannot be in {loc:?}"))? = val;
        Ok(())
    }

    fn run(&mut self, moves: &[Move]) -> Result<(), String> {
        for &Move { from, to, val } in moves {
            self.expect(from, val)?;
            if from == Loc::CONSTANT && !to.is_register() {
                self.by_place[Loc::gpr(SCRATCH).index()] = Val::NONE;
            }
            self.set(to, val)?;
        }
        self.by_place[Loc::gpr(SCRATCH).index()] = Val::NONE;
        self.by_place[Loc::xmm(FLOAT_SCRATCH).index()] = Val::NONE;
        Ok(())
    }
}

/// Gives a description of the first fault. The entry block's parameters arrive in `entry`.
pub fn check(graph: &Graph, flow: &Flow, mir: &Mir, allocator: &Allocator, entry: &[Loc]) -> Result<(), String> {
    let mut blank = Names { graph, by_place: vec![Val::NONE; Loc::REGISTERS + allocator.slot_count()] };
    blank.by_place[Loc::gpr(CONTEXT).index()] = Val::CONTEXT;
    blank.by_place[Loc::gpr(FRAME).index()] = Val::FRAME;

    let mut names = blank.clone();
    graph.params(Block::ENTRY).iter().zip(entry).try_for_each(|(param, &loc)| names.set(loc, param))?;
    claims(allocator, Block::ENTRY, mir.params(Block::ENTRY)).try_for_each(|(loc, val)| names.expect(loc, val))?;

    for &block in &flow.layout {
        let mut names = blank.clone();
        claims(allocator, block, mir.params(block)).try_for_each(|(loc, val)| names.set(loc, val))?;
        let mut args = Vec::new();
        for inst in &mir.insts[mir.insts(block)] {
            step(mir, allocator, inst, &mut names).map_err(|fault| format!("at {:?}: {fault}", inst.origin))?;
            if let MOp::Lir(Op::Jump(_)) = inst.op {
                args.extend(mir.operands(inst).iter().map(|arg| arg.val));
            }
        }
        for successor in graph.successors(block) {
            claims(allocator, successor, &args)
                .try_for_each(|(loc, val)| names.expect(loc, val))
                .map_err(|fault| format!("from {block:?} to {successor:?}: {fault}"))?;
        }
    }
    Ok(())
}

/// What the allocator says is where at the start of a block, with `params` standing for its parameters.
fn claims(allocator: &Allocator, block: Block, params: &[Val]) -> impl Iterator<Item = (Loc, Val)> {
    let vals = allocator.liveness.live_in(block).iter().map(|live| live.val).chain(params.iter().copied());
    let places = &allocator.places[allocator.arrivals[block.index()].places.unwrap_or_default().range()];
    let copies = vals.zip(places).flat_map(|(val, &Place { register, slot })| [(register, val), (slot, val)]);
    copies.filter(|&(loc, _)| loc != Loc::NONE)
}

fn step(mir: &Mir, allocator: &Allocator, inst: &MInst, names: &mut Names) -> Result<(), String> {
    names.run(allocator.moves(inst.moves))?;
    if let MOp::Lir(Op::Jump(_)) = inst.op {
        return Ok(());
    }
    let (mut is_read, mut is_shared) = (false, false);
    for (position, operand) in mir.operands(inst).iter().enumerate().filter(|(_, operand)| operand.val != Val::NONE) {
        names.expect(operand.loc, operand.val)?;
        if operand.need == Need::Register && !operand.loc.is_register() {
            return Err(format!("{:?} needs a register", operand.val));
        }
        is_read |= operand.loc == inst.def_loc;
        is_shared |= operand.loc == inst.def_loc && inst.shares >> position.min(7) & 1 != 0;
    }
    if is_read && !is_shared {
        return Err(format!("the result overwrites an operand in {:?}", inst.def_loc));
    }
    inst.clobbers.iter().for_each(|register| names.by_place[register.index()] = Val::NONE);
    if let Some(exit) = inst.exit {
        let mut leaving = names.clone();
        if inst.def != Val::NONE && !(inst.undoes && is_shared) {
            leaving.set(inst.def_loc, inst.def)?;
        }
        leaving.run(allocator.moves(inst.exit_moves))?;
        mir.snapshot(exit).iter().try_for_each(|held| leaving.expect(held.loc, held.val))?;
    }
    if inst.def != Val::NONE {
        names.set(inst.def_loc, inst.def)?;
    }
    Ok(())
}
