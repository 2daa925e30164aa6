//! Narrowing: does with `I32`s what was asked of doubles or `I64`s, where the answer is the same.

use super::{Builder, Op, Range, Type, Val};

/// How deep an expression is followed.
const DEPTH: u32 = 5;

impl Builder {
    pub(super) fn narrow(&mut self, op: Op, args: &[Val]) -> Option<Val> {
        let a = args[0];
        match op {
            Op::WrapToI32 if self.exact_integer(a, DEPTH).is_some() => Some(self.low_bits(a)),
            Op::WrapToI32 => self.narrow_quotient(a),
            Op::FloatToI32 if self.exact_integer(a, DEPTH)?.within(Range::I32) => Some(self.low_bits(a)),
            Op::FloatToI64 => self.converted_integer(a).map(|int| self.widened(int)),
            Op::Truncate if self.is_widened_arithmetic(a, DEPTH) => Some(self.low_bits(a)),
            Op::IntToFloat if self.is_extended_i32(a) => {
                let small = self.low_bits(a);
                Some(self.unary(op, small))
            }
            Op::Cmp(_) if self.is_extended_i32(a) && self.is_extended_i32(args[1]) => {
                let (a, b) = (self.low_bits(a), self.low_bits(args[1]));
                Some(self.binary(op, a, b))
            }
            Op::FCmp(cond) => {
                // Depth zero admits only conversions and constants.
                self.exact_integer(a, 0).and(self.exact_integer(args[1], 0))?;
                let (a, b) = (self.converted_integer(a)?, self.converted_integer(args[1])?);
                let (a, b) = if self.ty(a) == self.ty(b) { (a, b) } else { (self.widened(a), self.widened(b)) };
                Some(self.cmp(cond.on_integers(), a, b))
            }
            _ => None,
        }
    }

    /// The range of a double that is computed from integers without rounding. It may be -0 where it would be 0.
    fn exact_integer(&self, val: Val, depth: u32) -> Option<Range> {
        let range = match self.parts(val) {
            (Op::Const(bits), ..) => {
                Some(f64::from_bits(bits)).filter(|&n| n as i64 as f64 == n).map(|n| Range::only(n as i64))?
            }
            (Op::IntToFloat, int, _) => self.range(int),
            (op @ (Op::FAdd | Op::FSub | Op::FMul), a, b) if depth > 0 => {
                Range::arithmetic(&op, self.exact_integer(a, depth - 1)?, self.exact_integer(b, depth - 1)?)?
            }
            _ => return None,
        };
        range.within(Range::EXACT).then_some(range)
    }

    /// The integer that a double is an exact conversion of.
    fn converted_integer(&mut self, val: Val) -> Option<Val> {
        let range = self.exact_integer(val, 0)?;
        Some(match self.parts(val) {
            (Op::IntToFloat, int, _) => int,
            _ => self.constant(if range.within(Range::I32) { Type::I32 } else { Type::I64 }, range.lo as u64),
        })
    }

    fn widened(&mut self, int: Val) -> Val {
        if self.ty(int) == Type::I32 { self.unary(Op::SignExtend, int) } else { int }
    }

    /// Whether an `I64` is an extension or a constant whose value fits an `I32`.
    fn is_extended_i32(&self, val: Val) -> bool {
        self.ty(val) == Type::I64
            && matches!(self.graph.op(val), Op::SignExtend | Op::ZeroExtend | Op::Const(_))
            && self.range(val).within(Range::I32)
    }

    /// Whether an `I64` is computed from `I32`s and constants, by operations whose low bits need only low bits.
    fn is_widened_arithmetic(&self, val: Val, depth: u32) -> bool {
        match self.parts(val) {
            (Op::Const(_) | Op::SignExtend | Op::ZeroExtend, ..) => true,
            (Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor, a, b) if depth > 0 => {
                self.is_widened_arithmetic(a, depth - 1) && self.is_widened_arithmetic(b, depth - 1)
            }
            _ => false,
        }
    }

    /// The low 32 bits of an expression that `exact_integer` or `is_widened_arithmetic` accepts.
    fn low_bits(&mut self, val: Val) -> Val {
        let (op, a, b) = self.parts(val);
        let op = match op {
            Op::Const(bits) if self.ty(val) == Type::F64 => return self.i32(f64::from_bits(bits) as i64 as i32),
            Op::Const(bits) => return self.i32(bits as i32),
            Op::IntToFloat if self.ty(a) == Type::I64 => return self.unary(Op::Truncate, a),
            Op::IntToFloat | Op::SignExtend | Op::ZeroExtend => return a,
            Op::FAdd => Op::Add,
            Op::FSub => Op::Sub,
            Op::FMul => Op::Mul,
            _ => op,
        };
        let (a, b) = (self.low_bits(a), self.low_bits(b));
        self.binary(op, a, b)
    }

    /// `(x / n) | 0` for an `I32` and a positive constant. A quotient of such numbers never rounds up to an integer.
    fn narrow_quotient(&mut self, val: Val) -> Option<Val> {
        let (op @ (Op::FDiv | Op::FMul), a, b) = self.parts(val) else { return None };
        let bits = self.graph.constant(b)?;
        let divisor = match op {
            Op::FDiv => f64::from_bits(bits),
            _ if bits << 12 == 0 => f64::from_bits(bits).recip(),
            _ => return None,
        };
        if f64::from(divisor as i32) != divisor || divisor < 1.0 || !self.exact_integer(a, DEPTH)?.within(Range::I32) {
            return None;
        }
        let dividend = self.low_bits(a);
        Some(self.binary_imm(Op::Div, dividend, divisor as i64))
    }
}
