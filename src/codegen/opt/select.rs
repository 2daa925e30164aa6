//! If-conversion: a branch whose arms are short, have no effects and meet again is replaced by selects.
//!
//! A client marks the arm that is seldom taken as cold, and such a branch stays: it is predicted well.

use super::copy::{Copier, Value};
use super::params::{common_kind, evident_kind, reboxed, unboxed};
use super::source::Source;
use crate::codegen::lir::{Block, Class, Cond, Exit, Graph, Kind, Op, Val};

/// The most that both arms and their selects may cost, in simple instructions.
const MAX_COST: usize = 12;

struct Arm {
    insts: Vec<Val>,
    jump: Val,
    target: Block,
    cost: usize,
}

impl Arm {
    fn find(source: &Source, first: Block) -> Option<Arm> {
        let (graph, mut insts, mut cost) = (source.graph, Vec::new(), 0);
        for block in std::iter::successors(Some(first), |&block| source.sequel(block)) {
            for val in source.body(block) {
                cost += match *graph.op(val) {
                    Op::Jump(target) if graph.is_join(target) => return Some(Arm { insts, jump: val, target, cost }),
                    Op::Jump(_) => continue,
                    Op::Box(_) | Op::AddOverflows | Op::SubOverflows | Op::Tally => 0,
                    Op::Guard(..) => 3,
                    Op::FDiv | Op::FSqrt | Op::FFloor | Op::FCeil | Op::FTrunc | Op::WrapToI32 => MAX_COST,
                    op if op.class() == Class::Pure => 1,
                    _ => return None,
                };
                if cost > MAX_COST {
                    return None;
                }
                insts.push(val);
            }
        }
        None
    }

    fn tally(&self, graph: &Graph) -> u64 {
        let tallies = self.insts.iter().filter(|&&val| *graph.op(val) == Op::Tally);
        tallies.filter_map(|&val| graph.constant(graph.args(val)[0])).sum()
    }
}

fn diamond(source: &Source, branch: Val) -> Option<[Arm; 2]> {
    let Op::Branch(then, otherwise) = *source.graph.op(branch) else { return None };
    if source.is_cold(then) || source.is_cold(otherwise) {
        return None;
    }
    let [a, b] = [Arm::find(source, then)?, Arm::find(source, otherwise)?];
    let pairs = || source.arguments(a.jump, a.target).zip(source.arguments(b.jump, b.target));
    let is_small = a.target == b.target && a.cost + b.cost + 2 * pairs().filter(|(x, y)| x != y).count() <= MAX_COST;
    is_small.then_some([a, b])
}

pub fn has_diamond(source: &Source) -> bool {
    source.flow.forward.iter().any(|&block| diamond(source, source.graph.terminator(block)).is_some())
}

impl Copier<'_> {
    /// Copies both arms of a branch into the open block and jumps to where they meet, if they are fit for that.
    pub fn convert_branch(&mut self, branch: Val, cond: Val) -> bool {
        let Some(arms) = diamond(self.source, branch) else { return false };
        // Each sum that adds nothing unless its arm is taken, with its other operand.
        let mut masked_sums = Vec::new();
        // Both arms run, and the one that tallies more stands for them.
        let graph = self.graph;
        let tallies_then = arms[0].tally(graph) >= arms[1].tally(graph);
        for (arm, is_taken) in arms.iter().zip([true, false]) {
            let mut insts =
                arm.insts.iter().copied().filter(|&val| is_taken == tallies_then || *graph.op(val) != Op::Tally);
            while let Some(val) = insts.next() {
                let Op::Guard(expected, exit) = *self.graph.op(val) else {
                    self.copy_inst(val);
                    continue;
                };
                self.b.set_source(self.graph.source(val));
                let test = self.graph.args(val)[0];
                let sum = insts.clone().next().filter(|&sum| {
                    !expected
                        && matches!(self.graph.op(sum), Op::Add | Op::Sub)
                        && self.graph.op(sum).overflow_predicate() == Some(*self.graph.op(test))
                        && self.graph.args(sum) == self.graph.args(test)
                });
                match sum {
                    Some(sum) => {
                        masked_sums.push((is_taken, self.masked_sum(sum, exit, cond, is_taken)));
                        insts.next();
                    }
                    None => self.masked_guard(test, expected, exit, cond, is_taken),
                }
            }
        }
        let [then, otherwise] = arms.each_ref().map(|arm| self.source.arguments(arm.jump, arm.target));
        let choose = |((param, a), (_, b))| {
            let (a, b) = (self.real(a), self.real(b));
            Value::Real(if masked_sums.contains(&(true, (a, b))) {
                a
            } else if masked_sums.contains(&(false, (b, a))) {
                b
            } else {
                self.select_unboxed(param, cond, a, b)
            })
        };
        let args = then.zip(otherwise).map(choose).collect();
        self.jump(arms[0].target, args);
        true
    }

    fn select_unboxed(&mut self, param: Val, cond: Val, a: Val, b: Val) -> Val {
        let kind = common_kind(evident_kind(self.b, a), evident_kind(self.b, b)).or(self.facts.of(param).kind);
        let Some(kind) = kind.filter(|&kind| kind != Kind::Cell && a != b) else { return self.b.select(cond, a, b) };
        // An unbox is only as safe as the guards before it, and those of one arm hold no longer.
        if [a, b].iter().any(|&val| evident_kind(self.b, val).is_none()) {
            let chosen = self.b.select(cond, a, b);
            self.b.assume_kind(chosen, kind, true);
            return chosen;
        }
        let (ty, a, b) = (self.b.ty(a), unboxed(self.b, kind, a), unboxed(self.b, kind, b));
        let chosen = self.b.select(cond, a, b);
        reboxed(self.b, kind, ty, chosen)
    }

    /// Copies a checked sum so that it adds zero when its arm is not taken. Gives the sum and its first operand.
    fn masked_sum(&mut self, sum: Val, exit: Exit, cond: Val, is_taken: bool) -> (Val, Val) {
        let [left, right] = [0, 1].map(|index| self.real(self.graph.args(sum)[index]));
        let zero = self.b.constant(self.b.ty(right), 0);
        let right = if is_taken { self.b.select(cond, right, zero) } else { self.b.select(cond, zero, right) };
        let exit = self.exit(exit);
        let copy = self.b.checked(*self.graph.op(sum), left, right, exit);
        self.bind(sum, copy);
        (copy, left)
    }

    fn masked_guard(&mut self, test: Val, expected: bool, exit: Exit, cond: Val, is_taken: bool) {
        let equals = |truth| Op::Cmp(if truth { Cond::Ne } else { Cond::Eq });
        let test = self.real(test);
        let (fails, applies) =
            (self.b.binary_imm(equals(!expected), test, 0), self.b.binary_imm(equals(is_taken), cond, 0));
        let leaves = self.b.binary(Op::And, fails, applies);
        let exit = self.exit(exit);
        self.b.guard(leaves, false, exit);
    }
}
