//! The body of a vector loop.

use super::{Block, Cond, Graph, Op, Type, Val};

/// What `vector start, end, inputs...` does for each index from `start` up to `end`, several indices at a time.
///
/// The body is one block, whose parameter is the index and whose `Input`s are the remaining operands in order. Each
/// access goes to an input plus the index, scaled by the size of the element. The stores come last, and nothing that
/// one index stores is read or written by another of the same trip. The count is a positive multiple of the lanes.
///
/// If a guard fails, the loop stops at that index or at an earlier one of the same trip. The result has the index
/// where it stopped in its lower half, and in its upper half the reduction of what the body returned until then.
#[derive(Debug)]
pub struct Kernel {
    pub body: Graph,
    pub reduction: Option<Reduction>,
    /// Whether the index falls from `start` to just above `end` instead.
    pub descends: bool,
}

/// An operation on `I32`s whose order does not matter.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reduction {
    Add,
    And,
    Or,
    Xor,
    Min,
    Max,
}

impl Reduction {
    /// `Min` or `Max`, if that is what a `Select` with these operands computes.
    pub fn chosen_by(graph: &Graph, [cond, then, otherwise]: [Val; 3]) -> Option<Reduction> {
        let (Op::Cmp(test), &[a, b]) = (*graph.op(cond), graph.args(cond)) else { return None };
        let test =
            if (a, b) == (then, otherwise) { test } else { ((b, a) == (then, otherwise)).then(|| test.swapped())? };
        match (test, graph.ty(a)) {
            (Cond::Lt | Cond::Le, Type::I32) => Some(Reduction::Min),
            (Cond::Gt | Cond::Ge, Type::I32) => Some(Reduction::Max),
            _ => None,
        }
    }

    pub fn identity(self) -> i32 {
        match self {
            Reduction::Add | Reduction::Or | Reduction::Xor => 0,
            Reduction::And => -1,
            Reduction::Min => i32::MAX,
            Reduction::Max => i32::MIN,
        }
    }

    pub fn apply(self, a: i32, b: i32) -> i32 {
        match self {
            Reduction::Add => a.wrapping_add(b),
            Reduction::And => a & b,
            Reduction::Or => a | b,
            Reduction::Xor => a ^ b,
            Reduction::Min => a.min(b),
            Reduction::Max => a.max(b),
        }
    }
}

impl Kernel {
    pub fn index(&self) -> Val {
        self.body.params(Block::ENTRY).get(0)
    }

    /// What the index gains in one iteration.
    pub fn step(&self) -> i32 {
        if self.descends { -1 } else { 1 }
    }

    pub fn inputs(&self) -> impl Iterator<Item = Val> {
        self.body.vals().iter().filter(|&val| *self.body.op(val) == Op::Input)
    }

    /// Whether an input is the base of an access.
    pub fn is_base(&self, input: Val) -> bool {
        self.body.vals().iter().any(|val| self.body.address(val).is_some_and(|address| address.base == input))
    }

    /// How many indices a trip does: as many as 256 bits hold of the widest value that it needs.
    pub fn lanes(&self) -> u32 {
        let mut is_needed = vec![false; self.body.inst_count()];
        for val in self.body.vals().iter().rev() {
            let (op, ty, args) = (self.body.op(val), self.body.ty(val), self.body.args(val));
            let is_narrow_input = *op == Op::Truncate && *self.body.op(args[0]) == Op::Input;
            if is_needed[val.index()] && ty != Type::I32 && !op.is_floating() {
                return 4;
            }
            let operands = match op {
                Op::Store(access) if access.mem.loaded_type() == Type::F64 || access.mem.size() == 8 => return 4,
                Op::Store(_) | Op::Guard(..) => &args[..1],
                Op::Return if *self.body.op(args[0]) == Op::ZeroExtend => self.body.args(args[0]),
                Op::Load(_) => &[],
                _ if is_needed[val.index()] && !is_narrow_input => args,
                _ => &[],
            };
            operands.iter().for_each(|operand| is_needed[operand.index()] = true);
        }
        8
    }
}
