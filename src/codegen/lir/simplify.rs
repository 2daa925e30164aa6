//! Algebraic identities and strength reduction. None of them changes a NaN's being one, or the sign of a zero.
//!
//! Multiplication and division by constants are left for instruction selection, so that passes still see them whole.

use super::{Builder, Cond, Kind, Op, Range, Type, Val, fold};

/// How deep a sum of shifts is searched for the halves of a rotation.
const MAX_TERMS: u32 = 5;

impl Builder {
    /// A simpler form of a pure operation, whose operands are in order and not all constant.
    pub(super) fn simplify(&mut self, op: Op, ty: Type, args: &[Val]) -> Option<Val> {
        if self.ty(args[0]) == Type::F64
            && let Some(later) = self.postpone_canonicalizing(op, args)
        {
            return Some(later);
        }
        match *args {
            [a] => self.simplify_unary(op, a),
            [a, b] if self.ty(a) == Type::F64 => self.simplify_float(op, a, b),
            [a, b] => match self.graph.int_constant(b) {
                Some(n) => self.simplify_with_constant(op, a, n),
                None => self.simplify_binary(op, ty, a, b),
            }
            .or_else(|| self.make_unsigned(op, a, b)),
            [cond, then, otherwise] => self.simplify_select(cond, then, otherwise),
            _ => None,
        }
    }

    /// The same double, for a use to which all NaNs are alike.
    pub fn with_any_nan(&self, val: Val) -> Val {
        if *self.graph.op(val) == Op::Canonicalize { self.graph.args(val)[0] } else { val }
    }

    /// Which NaN arithmetic gives is not defined, and matters only to a box or a store. So it is the result that is
    /// made canonical, and not each operand.
    fn postpone_canonicalizing(&mut self, op: Op, args: &[Val]) -> Option<Val> {
        use Op::*;
        let bare = &[args[0], args[args.len() - 1]].map(|arg| self.with_any_nan(arg))[..args.len()];
        match op {
            _ if bare == args => None,
            FCmp(_) | FMin | FMax | WrapToI32 | FloatToI32 | FloatToI64 => Some(self.emit(op, bare)),
            FAdd | FSub | FMul | FDiv | FSqrt | FNeg | FAbs | FFloor | FCeil | FTrunc | FRoundToF32 => {
                let result = self.emit(op, bare);
                Some(self.unary(Canonicalize, result))
            }
            _ => None,
        }
    }

    /// An instruction's operation and first two operands.
    #[inline]
    pub(super) fn parts(&self, val: Val) -> (Op, Val, Val) {
        let arg = |index: usize| self.graph.args(val).get(index).copied().unwrap_or(Val::NONE);
        (*self.graph.op(val), arg(0), arg(1))
    }

    /// The operands of `val`, if it applies `op` to a value and a constant.
    fn with_constant(&self, val: Val, op: Op) -> Option<(Val, i64)> {
        let (actual, a, b) = self.parts(val);
        if actual == op { Some((a, self.graph.int_constant(b)?)) } else { None }
    }

    fn simplify_unary(&mut self, op: Op, a: Val) -> Option<Val> {
        let (inner, x, _) = self.parts(a);
        Some(match (op, inner) {
            (Op::Neg, Op::Neg) | (Op::Not, Op::Not) | (Op::FNeg, Op::FNeg) => x,
            (Op::FloatToBits, Op::BitsToFloat) | (Op::BitsToFloat, Op::FloatToBits) => x,
            (Op::Truncate, Op::SignExtend | Op::ZeroExtend) => x,
            (Op::SignExtend, Op::Truncate) if self.range(x).within(Range::I32) => x,
            (Op::ZeroExtend, Op::Truncate) if self.range(x).within(Range::U32) => x,
            (Op::SignExtend, _) if self.range(a).lo >= 0 => self.unary(Op::ZeroExtend, a),
            (Op::SignExtend8, _) if self.range(a).within(Range::new(-0x80, 0x7f)) => a,
            (Op::SignExtend16, _) if self.range(a).within(Range::new(-0x8000, 0x7fff)) => a,
            (Op::FAbs, Op::FAbs | Op::FNeg) => self.unary(Op::FAbs, x),
            (Op::FRoundToF32, Op::FRoundToF32) => a,
            (Op::Canonicalize, Op::Canonicalize | Op::IntToFloat | Op::FMin | Op::FMax) => a,
            (Op::FFloor | Op::FCeil | Op::FTrunc, Op::FFloor | Op::FCeil | Op::FTrunc | Op::IntToFloat) => a,
            (Op::WrapToI32 | Op::FloatToI32 | Op::FloatToI64, Op::FTrunc) => self.unary(op, x),

            // Where no guard has shown the kind, the box is all that tells it.
            (Op::Box(kind), Op::Unbox(from)) if kind == from && self.known_kind(x, kind) == Some(true) => x,
            (Op::Box(Kind::Wide), _) if self.range(a).within(Range::I32) => {
                let small = self.unary(Op::Truncate, a);
                self.boxed(Kind::Int32, small)
            }
            (Op::Unbox(kind), Op::Box(from)) if kind == from => x,
            (Op::Unbox(Kind::Number), Op::Box(Kind::Double)) => x,
            (Op::Unbox(Kind::Number), Op::Box(Kind::Int32)) => self.unary(Op::IntToFloat, x),
            (Op::Unbox(Kind::Number | Kind::Double), Op::Box(Kind::Wide)) => self.unary(Op::IntToFloat, x),
            (Op::Unbox(Kind::Int32), Op::Box(Kind::Wide)) => self.unary(Op::Truncate, x),
            (Op::Unbox(Kind::Number), _) if self.known_kind(a, Kind::Double) == Some(false) => {
                let int = self.unbox(Kind::Int32, a);
                self.unary(Op::IntToFloat, int)
            }
            (Op::Unbox(Kind::Number), _) if self.known_kind(a, Kind::Int32) == Some(false) => {
                self.unbox(Kind::Double, a)
            }
            (Op::Is(kind @ (Kind::Int32 | Kind::Double)), Op::Box(Kind::Wide)) => {
                let low = self.unary(Op::Truncate, x);
                let extended = self.unary(Op::SignExtend, low);
                self.cmp(if kind == Kind::Int32 { Cond::Eq } else { Cond::Ne }, x, extended)
            }
            (Op::Is(kind), Op::Box(from)) => self.i32((kind.forms() & from.forms() != 0).into()),
            _ => return None,
        })
    }

    fn simplify_float(&mut self, op: Op, a: Val, b: Val) -> Option<Val> {
        let bits = self.graph.constant(b)?;
        let n = f64::from_bits(bits);
        let is_power_of_two = bits << 12 == 0 && n.is_normal();
        Some(match op {
            Op::FMul | Op::FDiv if n == 1.0 => a,
            Op::FSub if bits == 0 => a,
            Op::FMul if n == 2.0 => self.binary(Op::FAdd, a, a),
            Op::FDiv if is_power_of_two && n.recip().is_normal() => {
                let reciprocal = self.f64(n.recip());
                self.binary(Op::FMul, a, reciprocal)
            }
            _ => return None,
        })
    }

    fn simplify_with_constant(&mut self, op: Op, a: Val, n: i64) -> Option<Val> {
        let ty = self.ty(a);
        let range = self.range(a);
        let width = i64::from(ty.bits());
        let unsigned = ty.mask(n as u64);
        Some(match (op, n) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr | Op::Sar | Op::Rol, 0) => a,
            (Op::Mul | Op::Div | Op::UDiv, 1) | (Op::And, -1) => a,
            (Op::Mul | Op::And, 0) | (Op::Rem | Op::URem, 1) => self.constant(ty, 0),
            (Op::Or, -1) => self.constant(ty, u64::MAX),
            (Op::Xor, -1) => self.unary(Op::Not, a),
            (Op::Xor, 1) if ty == Type::I32 && range.within(Range::BOOL) => self.negate(a),
            (Op::AddOverflows | Op::SubOverflows, 0) | (Op::MulOverflows, 0 | 1) => self.i32(0),
            (Op::Sub, _) if n != Range::full(ty).lo => self.binary_imm(Op::Add, a, -n),
            (Op::SubOverflows, _) if n != Range::full(ty).lo => self.binary_imm(Op::AddOverflows, a, -n),
            (Op::UDiv, _) if unsigned.is_power_of_two() => self.binary_imm(Op::Shr, a, n.trailing_zeros().into()),
            (Op::URem, _) if unsigned.is_power_of_two() => self.binary_imm(Op::And, a, n.wrapping_sub(1)),
            (Op::URem, 1..) if range.within(Range::new(0, n - 1)) => a,
            (Op::And, 0..) if (unsigned + 1).is_power_of_two() && range.within(Range::new(0, n)) => a,
            (Op::Shl | Op::Shr | Op::Sar | Op::Rol, _) if n & (width - 1) != n => {
                self.binary_imm(op, a, n & (width - 1))
            }
            (Op::Shl | Op::Shr | Op::Sar, _) => {
                if op == Op::Sar
                    && ty == Type::I32
                    && let Some((x, count @ (16 | 24))) = self.with_constant(a, Op::Shl)
                    && count == n
                {
                    return Some(self.unary(if n == 24 { Op::SignExtend8 } else { Op::SignExtend16 }, x));
                }
                let (x, first) = self.with_constant(a, op).filter(|&(_, first)| first + n < width)?;
                self.binary_imm(op, x, first + n)
            }
            // A sum that was checked stays beside its check, so that the two become one instruction.
            (Op::Add | Op::And | Op::Or | Op::Xor, _) => {
                let (x, first) = self.with_constant(a, op)?;
                let second = self.constant(ty, unsigned);
                if self.cannot_overflow(&op, &[a, second]) {
                    return None;
                }
                let both = fold(&op, ty, &[ty.mask(first as u64), unsigned], &self.boxing)?;
                self.binary_imm(op, x, both as i64)
            }
            (Op::Cmp(cond @ (Cond::Eq | Cond::Ne)), _) => return self.simplify_equality(cond, a, n),
            _ => return None,
        })
    }

    fn simplify_equality(&mut self, cond: Cond, a: Val, n: i64) -> Option<Val> {
        let (inner, x, y) = self.parts(a);
        if let Op::Box(kind @ (Kind::Int32 | Kind::Bool)) = inner {
            let bits = self.boxing.unboxed(kind, n as u64);
            return Some(if self.boxing.boxed(kind, bits) == n as u64 {
                self.binary_imm(Op::Cmp(cond), x, bits as i64)
            } else {
                self.i32((cond == Cond::Ne).into())
            });
        }
        if matches!(inner, Op::Box(_)) && !self.boxing.is(Kind::Number, n as u64) {
            return Some(self.i32((cond == Cond::Ne).into()));
        }
        if self.ty(a) != Type::I32 || !self.range(a).within(Range::BOOL) || !Range::BOOL.contains(n) {
            return None;
        }
        Some(match inner {
            _ if (cond == Cond::Eq) == (n == 1) => a,
            Op::Cmp(test) => self.cmp(test.negated(), x, y),
            Op::FCmp(test) => self.fcmp(test.negated(), x, y),
            _ if n == 1 => self.negate(a),
            _ => return None,
        })
    }

    fn simplify_binary(&mut self, op: Op, ty: Type, a: Val, b: Val) -> Option<Val> {
        Some(match op {
            Op::And | Op::Or if a == b => a,
            Op::Sub | Op::Xor | Op::SubOverflows if a == b => self.constant(ty, 0),
            Op::Cmp(cond) if a == b => self.i32(Range::decide(cond, Range::only(0), Range::only(0))?.into()),
            Op::Cmp(Cond::Eq | Cond::Ne) => match (self.parts(a), self.parts(b)) {
                ((Op::Box(kind @ (Kind::Int32 | Kind::Bool)), x, _), (other, y, _)) if other == Op::Box(kind) => {
                    self.binary(op, x, y)
                }
                _ => return None,
            },
            Op::Shl | Op::Shr | Op::Sar | Op::Rol => {
                let needed = i64::from(ty.bits() - 1);
                let (count, _) = self.with_constant(b, Op::And).filter(|&(_, mask)| mask & needed == needed)?;
                self.binary(op, a, count)
            }
            Op::Xor
                if let Some(rotated) =
                    self.rotation_among(a, b, MAX_TERMS).or_else(|| self.rotation_among(b, a, MAX_TERMS)) =>
            {
                rotated
            }
            Op::Or | Op::Add => return self.rotation(op, a, b).or_else(|| self.rotation(op, b, a)),
            _ => return None,
        })
    }

    /// Recognizes `x << n | x >>> (width - n)`.
    fn rotation(&mut self, op: Op, left: Val, right: Val) -> Option<Val> {
        let ((Op::Shl, x, up), (Op::Shr, y, down)) = (self.parts(left), self.parts(right)) else { return None };
        let width = i64::from(self.ty(x).bits());
        let is_complement = |count: Val, of: Val| match self.parts(count) {
            (Op::Sub, whole, part) => part == of && self.graph.int_constant(whole) == Some(width),
            _ => false,
        };
        let matches = match (self.graph.int_constant(up), self.graph.int_constant(down)) {
            (Some(up), Some(down)) => up + down == width && up % width != 0,
            // A variable count may be zero, and then only `|` gives `x` back.
            _ => op == Op::Or && (is_complement(down, up) || is_complement(up, down)),
        };
        (x == y && matches).then(|| self.binary(Op::Rol, x, up))
    }

    /// `terms ^ left`, where one of the terms makes a rotation with `left`.
    fn rotation_among(&mut self, terms: Val, left: Val, depth: u32) -> Option<Val> {
        let (Op::Xor, a, b) = self.parts(terms) else { return self.rotation(Op::Xor, left, terms) };
        let depth = depth.checked_sub(1).filter(|_| *self.graph.op(left) == Op::Shl)?;
        let mut found = |term, other| Some((self.rotation_among(term, left, depth)?, other));
        let (rotated, other) = found(a, b).or_else(|| found(b, a))?;
        Some(self.binary(Op::Xor, rotated, other))
    }

    /// Unsigned division is cheaper, above all by a constant.
    fn make_unsigned(&mut self, op: Op, a: Val, b: Val) -> Option<Val> {
        let unsigned = match op {
            Op::Div => Op::UDiv,
            Op::Rem => Op::URem,
            _ => return None,
        };
        (self.range(a).lo >= 0 && self.range(b).lo >= 0).then(|| self.binary(unsigned, a, b))
    }

    fn simplify_select(&mut self, cond: Val, then: Val, otherwise: Val) -> Option<Val> {
        if let Some(truth) = self.known_truth(cond) {
            return Some(if truth { then } else { otherwise });
        }
        if then == otherwise {
            return Some(then);
        }
        if let ((Op::Box(kind), x, _), (Op::Box(other), y, _)) = (self.parts(then), self.parts(otherwise))
            && kind == other
        {
            let chosen = self.select(cond, x, y);
            return Some(self.boxed(kind, chosen));
        }
        match (self.ty(then), self.graph.constant(then)?, self.graph.constant(otherwise)?) {
            (Type::I32, 1, 0) => Some(self.binary_imm(Op::Cmp(Cond::Ne), cond, 0)),
            (Type::I32, 0, 1) => Some(self.negate(cond)),
            _ => None,
        }
    }
}
