//! Intervals of integers, and what each operation does to them.

use super::{Cond, Kind, Mem, Op, Type};

/// The signed values that an integer may have, both ends included.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Range {
    pub lo: i64,
    pub hi: i64,
}

impl Range {
    pub const BOOL: Range = Range::new(0, 1);
    pub const I32: Range = Range::new(i32::MIN as i64, i32::MAX as i64);
    pub const U32: Range = Range::new(0, u32::MAX as i64);
    pub const I64: Range = Range::new(i64::MIN, i64::MAX);
    /// The integers that a double holds exactly, along with all smaller ones.
    pub const EXACT: Range = Range::new(-(1 << 53), 1 << 53);

    pub const fn new(lo: i64, hi: i64) -> Range {
        Range { lo, hi }
    }

    pub const fn only(value: i64) -> Range {
        Range::new(value, value)
    }

    pub fn full(ty: Type) -> Range {
        if ty == Type::I32 { Range::I32 } else { Range::I64 }
    }

    pub fn single(self) -> Option<i64> {
        (self.lo == self.hi).then_some(self.lo)
    }

    pub fn contains(self, value: i64) -> bool {
        self.lo <= value && value <= self.hi
    }

    pub fn within(self, outer: Range) -> bool {
        outer.lo <= self.lo && self.hi <= outer.hi
    }

    pub fn union(self, other: Range) -> Range {
        Range::new(self.lo.min(other.lo), self.hi.max(other.hi))
    }

    pub fn intersection(self, other: Range) -> Option<Range> {
        let both = Range::new(self.lo.max(other.lo), self.hi.min(other.hi));
        (both.lo <= both.hi).then_some(both)
    }

    /// The exact results of an addition, subtraction or multiplication, if they fit in 64 bits.
    pub fn arithmetic(op: &Op, a: Range, b: Range) -> Option<Range> {
        match op {
            Op::Add | Op::AddOverflows | Op::FAdd => Some(Range::new(a.lo.checked_add(b.lo)?, a.hi.checked_add(b.hi)?)),
            Op::Sub | Op::SubOverflows | Op::FSub => Some(Range::new(a.lo.checked_sub(b.hi)?, a.hi.checked_sub(b.lo)?)),
            Op::Mul | Op::MulOverflows | Op::FMul => {
                let times = |n: i64| Some(Range::only(a.lo.checked_mul(n)?).union(Range::only(a.hi.checked_mul(n)?)));
                Some(times(b.lo)?.union(times(b.hi)?))
            }
            _ => None,
        }
    }

    /// The results of `op`, of type `ty`, when its first two operands lie in `a` and `b`. For a `Select`, these are
    /// the two alternatives.
    pub fn of(op: &Op, ty: Type, a: Range, b: Range) -> Range {
        let full = Range::full(ty);
        Range::exact(op, ty, a, b).filter(|range| range.within(full)).unwrap_or(full)
    }

    fn exact(op: &Op, ty: Type, a: Range, b: Range) -> Option<Range> {
        let count = || b.single().map(|n| n as u32 % ty.bits());
        // The least all-ones number that covers the magnitude of both operands.
        let ones = || i64::MAX >> ((a.hi | b.hi).max(a.hi).max(b.hi).max(!a.lo).max(!b.lo).max(1).leading_zeros() - 1);
        let narrowed = |to: Range| if a.within(to) { a } else { to };
        Some(match *op {
            Op::Add | Op::Sub | Op::Mul => Range::arithmetic(op, a, b)?,
            Op::Neg => Range::arithmetic(&Op::Sub, Range::only(0), a)?,
            Op::Not => Range::new(!a.hi, !a.lo),
            Op::And if a.lo >= 0 && b.lo >= 0 => Range::new(0, a.hi.min(b.hi)),
            Op::And if a.lo >= 0 || b.lo >= 0 => Range::new(0, if a.lo >= 0 { a.hi } else { b.hi }),
            Op::Or | Op::Xor if a.lo >= 0 && b.lo >= 0 => Range::new(0, ones()),
            Op::And | Op::Or | Op::Xor => Range::new(!ones(), ones()),
            Op::Shl => Range::arithmetic(&Op::Mul, a, Range::only(1i64.checked_shl(count()?).filter(|&n| n > 0)?))?,
            Op::Shr if a.lo < 0 => Range::new(0, (ty.mask(u64::MAX) >> count().filter(|&n| n > 0)?) as i64),
            Op::Shr | Op::Sar => match count() {
                Some(n) => Range::new(a.lo >> n, a.hi >> n),
                None => a.union(Range::only(0)),
            },
            Op::Div if b.lo > 0 => Range::new((a.lo / b.lo).min(0), (a.hi / b.lo).max(0)),
            Op::UDiv if a.lo >= 0 => Range::new(0, a.hi / b.lo.max(1)),
            Op::Rem => {
                let limit = (b.lo.checked_abs()?.max(b.hi.checked_abs()?) - 1).max(0);
                Range::new(a.lo.clamp(-limit, 0), a.hi.clamp(0, limit))
            }
            Op::URem if b.lo >= 0 => Range::new(0, (b.hi - 1).clamp(0, if a.lo >= 0 { a.hi } else { i64::MAX })),
            Op::Clz => Range::new(0, ty.bits().into()),
            Op::Select => a.union(b),
            Op::SignExtend8 => narrowed(Range::loaded(Mem::I8)),
            Op::SignExtend16 => narrowed(Range::loaded(Mem::I16)),
            Op::ZeroExtend => narrowed(Range::U32),
            Op::SignExtend | Op::Truncate => a,
            Op::Load(access) => Range::loaded(access.mem),
            Op::AddOverflows | Op::SubOverflows | Op::MulOverflows | Op::StackBelow => Range::BOOL,
            Op::Cmp(cond) => Range::decide(cond, a, b).map_or(Range::BOOL, |answer| Range::only(answer.into())),
            Op::FCmp(_) | Op::Is(_) | Op::Unbox(Kind::Bool) => Range::BOOL,
            _ => return None,
        })
    }

    pub fn loaded(mem: Mem) -> Range {
        match mem {
            Mem::I8 => Range::new(-0x80, 0x7f),
            Mem::U8 => Range::new(0, 0xff),
            Mem::I16 => Range::new(-0x8000, 0x7fff),
            Mem::U16 => Range::new(0, 0xffff),
            Mem::U31 => Range::new(0, Range::I32.hi),
            Mem::U32 => Range::U32,
            _ => Range::full(mem.loaded_type()),
        }
    }

    /// The answer to a comparison, if it is the same for all values in the two ranges.
    pub fn decide(cond: Cond, a: Range, b: Range) -> Option<bool> {
        match cond {
            Cond::Eq if a.intersection(b).is_none() => Some(false),
            Cond::Eq => (a == b && a.lo == a.hi).then_some(true),
            Cond::Lt if a.hi < b.lo => Some(true),
            Cond::Lt => (a.lo >= b.hi).then_some(false),
            Cond::ULt if b == Range::only(0) => Some(false),
            Cond::ULt if a.lo >= 0 && b.lo >= 0 => Range::decide(Cond::Lt, a, b),
            Cond::ULt => None,
            Cond::Gt | Cond::UGt => Range::decide(cond.swapped(), b, a),
            _ => Range::decide(cond.negated(), a, b).map(|answer| !answer),
        }
    }

    /// What is left of this range once `self cond other` is known to hold, or `None` if it cannot hold.
    pub fn given(self, cond: Cond, other: Range) -> Option<Range> {
        self.intersection(match cond {
            Cond::Eq => other,
            Cond::Ne if other == Range::only(self.lo) => Range::new(self.lo.checked_add(1)?, self.hi),
            Cond::Ne if other == Range::only(self.hi) => Range::new(self.lo, self.hi.checked_sub(1)?),
            Cond::Lt => Range::new(i64::MIN, other.hi.checked_sub(1)?),
            Cond::Le => Range::new(i64::MIN, other.hi),
            Cond::Gt => Range::new(other.lo.checked_add(1)?, i64::MAX),
            Cond::Ge => Range::new(other.lo, i64::MAX),
            Cond::ULt if other.lo >= 0 => Range::new(0, other.hi - 1),
            Cond::ULe if other.lo >= 0 => Range::new(0, other.hi),
            Cond::UGt if self.lo >= 0 && other.lo >= 0 => return self.given(Cond::Gt, other),
            Cond::UGe if self.lo >= 0 && other.lo >= 0 => return self.given(Cond::Ge, other),
            _ => self,
        })
    }
}
