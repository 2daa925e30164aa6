//! Recognizes an integer that a loop folds its elements into, in a way whose order does not matter.

use super::kernel::Planned;
use super::source::Source;
use crate::codegen::lir::{Graph, Op, Reduction, Type, Val};
use crate::sort::Order;

const CARRIED: &str = "a value passes from one iteration to the next";

pub struct Accumulator {
    pub param: Val,
    /// Its value for the next iteration. With the parameter taken as the identity, that is what the iteration adds.
    pub next: Val,
    pub reduction: Reduction,
    /// For a minimum or a maximum, what is compared with it.
    pub term: Option<Val>,
    /// The parameter and the partial results.
    chain: Vec<Val>,
}

impl Accumulator {
    pub fn find(source: &Source, path: &[Val], param: Val, next: Val) -> Planned<Accumulator> {
        let graph = source.graph;
        match graph.ty(param) {
            Type::I32 => {}
            Type::F64 => return Err("the order of its floating-point operations matters"),
            _ => return Err(CARRIED),
        }
        if let (Op::Select, &[cond, then, otherwise]) = (graph.op(next), graph.args(next))
            && let Some(reduction) = Reduction::chosen_by(graph, [cond, then, otherwise])
            && (then == param) != (otherwise == param)
        {
            let (term, chain) = (Some(if then == param { otherwise } else { then }), vec![param, cond, next]);
            let is_private = |&val: &Val| chain.contains(&val) || !reads(graph, val, &chain);
            return if path.iter().all(is_private) {
                Ok(Accumulator { param, next, reduction, term, chain })
            } else {
                Err(CARRIED)
            };
        }

        let (mut chain, mut reduction) = (vec![param], None);
        for &val in path {
            let on_chain: Vec<bool> = graph.args(val).iter().map(|arg| chain.contains(arg)).collect();
            let own = match (*graph.op(val), &on_chain[..]) {
                _ if !reads(graph, val, &chain) => continue,
                (Op::Add | Op::AddOverflows, [true, false] | [false, true]) => Some(Reduction::Add),
                (Op::Sub | Op::SubOverflows, [true, false]) => Some(Reduction::Add),
                (Op::And, [true, false] | [false, true]) => Some(Reduction::And),
                (Op::Or, [true, false] | [false, true]) => Some(Reduction::Or),
                (Op::Xor, [true, false] | [false, true]) => Some(Reduction::Xor),
                (Op::Select, [false, true, true]) => None,
                _ => return Err(CARRIED),
            };
            if own.is_some_and(|own| *reduction.get_or_insert(own) != own) {
                return Err(CARRIED);
            }
            chain.push(val);
        }
        match reduction {
            Some(reduction) if chain.contains(&next) => Ok(Accumulator { param, next, reduction, term: None, chain }),
            _ => Err(CARRIED),
        }
    }

    /// Whether a condition tells if a partial sum overflows.
    pub fn is_check(&self, graph: &Graph, cond: Val) -> bool {
        matches!(graph.op(cond), Op::AddOverflows | Op::SubOverflows) && self.chain.contains(&cond)
    }

    /// If any partial sum is checked, all that an iteration may add or subtract.
    pub fn checked_terms(&self, graph: &Graph) -> Vec<Val> {
        let mut sums: Vec<&[Val]> =
            self.chain.iter().map(|&val| graph.args(val)).filter(|args| args.len() == 2).collect();
        sums.order();
        sums.dedup();
        let is_checked = self.chain.iter().any(|&val| self.is_check(graph, val));
        sums.concat().into_iter().filter(|arg| is_checked && !self.chain.contains(arg)).collect()
    }
}

/// Whether an instruction needs the true value of any of these. A kernel has no use for a box that nothing reads, and
/// makes its own test in place of a check for overflow.
fn reads(graph: &Graph, val: Val, values: &[Val]) -> bool {
    let is_among =
        |&arg: &Val| values.contains(if let Op::Box(_) = graph.op(arg) { &graph.args(arg)[0] } else { &arg });
    match (*graph.op(val), graph.args(val)) {
        (Op::Box(_) | Op::Jump(_), _) => false,
        (Op::Guard(false, _), &[cond]) if matches!(graph.op(cond), Op::AddOverflows | Op::SubOverflows) => false,
        (_, args) => args.iter().any(is_among),
    }
}
