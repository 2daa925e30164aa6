//! The binary operators on numbers.

use super::Recorder;
use super::numbers::Number;
use super::uses::Use;
use crate::bytecode::{self, BinaryOp, Reg, Right};
use crate::codegen::lir::{Cond, FloatCond, Op, Range, Type, Val};
use crate::number;
use crate::runtime::{Seen, double_arithmetic, int_arithmetic};

const EXACT: Range = Range { lo: -(1 << 53) + 1, hi: (1 << 53) - 1 };
/// Thousands of these add up exactly.
const TERM: Range = Range { lo: -(1 << 40), hi: 1 << 40 };

impl Recorder<'_> {
    pub(super) fn record_arithmetic(&mut self, op: BinaryOp, dst: Reg, a: Reg, b: Right) -> Option<()> {
        let (a, b, instr) = (self.get(a), self.right(b), self.place.instr());
        if a.seen.as_cell().is_some() || b.seen.as_cell().is_some() {
            return None;
        }
        let seen = (a.seen.to_number(self.vm).ok()?, b.seen.to_number(self.vm).ok()?);
        let (x, y) =
            (self.numeric(a, instr.has_seen(Seen::DOUBLE_A))?, self.numeric(b, instr.has_seen(Seen::DOUBLE_B))?);
        let fits = number::exact_int32(seen.0)
            .zip(number::exact_int32(seen.1))
            .and_then(|(a, b)| int_arithmetic(op, a, b))
            .is_some();
        let stays_int = fits && !instr.has_seen(Seen::OVERFLOW);
        let result = match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => self.ring_operation(op, dst, [x, y], seen, stays_int),
            BinaryOp::Pow if self.is_constant(b) && seen.1 == 2.0 => {
                self.ring_operation(BinaryOp::Mul, dst, [x, x], (seen.0, seen.0), stays_int)
            }
            BinaryOp::Div
                if let (Number::Int(x), Number::Int(y)) = (x, y)
                    && stays_int
                    && self.is_constant(b)
                    && seen.1 > 0.0 =>
            {
                Number::Int(self.exact_quotient(x, y, seen.1 as u32))
            }
            BinaryOp::Div => {
                let (are_ints, x, y) =
                    (matches!((x, y), (Number::Int(_), Number::Int(_))), self.double(x), self.double(y));
                let quotient = self.b.binary(Op::FDiv, x, y);
                self.narrowed_if(are_ints && stays_int, quotient)
            }
            BinaryOp::Rem => self.remainder(x, y, seen),
            BinaryOp::Pow => {
                let (are_ints, operands) =
                    (matches!((x, y), (Number::Int(_), Number::Int(_))), [self.double(x), self.double(y)]);
                let power = self.call_math(number::power as *const (), &operands);
                self.narrowed_if(are_ints && stays_int, power)
            }
            _ => {
                let is_small = op == BinaryOp::Shr && stays_int && !instr.has_seen(Seen::DOUBLE_A);
                self.bitwise(op, x, y, is_small && self.use_of(dst) > Use::Summand)
            }
        };
        let result = self.boxed(result);
        self.set(dst, result);
        Some(())
    }

    fn ring_operation(
        &mut self,
        op: BinaryOp,
        dst: Reg,
        [x, y]: [Number; 2],
        seen: (f64, f64),
        stays_int: bool,
    ) -> Number {
        let (int_op, overflows, double_op) = match op {
            BinaryOp::Add => (Op::Add, Op::AddOverflows, Op::FAdd),
            BinaryOp::Sub => (Op::Sub, Op::SubOverflows, Op::FSub),
            _ => (Op::Mul, Op::MulOverflows, Op::FMul),
        };
        let (usage, is_product) = (self.use_of(dst), op == BinaryOp::Mul);
        let minds_sign = is_product && usage > Use::Signless && x != y && !(stays_int && self.is_added_to_int(dst));
        let may_be_negative_zero =
            |a: Range, b: Range| minds_sign && (a.contains(0) && b.lo < 0 || b.contains(0) && a.lo < 0);
        if let (Number::Int(a), Number::Int(b), true) = (x, y, stays_int && (is_product || usage > Use::Bits)) {
            let is_risky = may_be_negative_zero(self.b.range(a), self.b.range(b));
            let overflows = self.b.binary(overflows, a, b);
            self.guard(overflows, false, "an overflow");
            let result = self.b.binary(int_op, a, b);
            if is_risky {
                let signs = self.b.binary(Op::Or, a, b);
                self.guard_no_negative_zero(result, signs);
            }
            return Number::Int(result);
        }
        let is_term = |(number, seen): (Number, f64)| {
            !matches!(number, Number::Double(_)) || seen.fract() == 0.0 && TERM.contains(seen as i64)
        };
        let (x, y) = match usage <= Use::Summand && !is_product && self.retries == 0 {
            true if is_term((x, seen.0)) && is_term((y, seen.1)) => (self.term(x), self.term(y)),
            _ => (x, y),
        };
        if usage == Use::Bits && !is_product && [x, y].iter().all(|&number| self.is_small(number)) {
            let (a, b) = (self.truncated(x), self.truncated(y));
            return Number::Int(self.b.binary(int_op, a, b));
        }
        if let (Some(a), Some(b)) = (self.wide(x), self.wide(y))
            && let (left, right) = (self.b.range(a), self.b.range(b))
            && let Some(range) = Range::arithmetic(&int_op, left, right)
        {
            if range.within(EXACT) && !may_be_negative_zero(left, right) {
                return Number::Wide(self.b.binary(int_op, a, b));
            }
            // A product that is about to be reduced is mostly meant to be exact.
            if is_product && self.feeds_remainder(dst) && (1.0..EXACT.hi as f64).contains(&(seen.0 * seen.1)) {
                let product = self.b.binary(Op::Mul, a, b);
                self.guard_within(product, Range::new(1, EXACT.hi), "an inexact product");
                return Number::Wide(product);
            }
        }
        let (a, b) = (self.double(x), self.double(y));
        let negates = is_product && self.b.constant_bits(b) == Some((-1f64).to_bits());
        Number::Double(if negates { self.b.unary(Op::FNeg, a) } else { self.b.binary(double_op, a, b) })
    }

    /// Whether it is an integer that can be added to another such without rounding.
    fn is_small(&self, number: Number) -> bool {
        match number {
            Number::Int(int) | Number::Wide(int) => self.b.range(int).within(Range::new(EXACT.lo / 2, EXACT.hi / 2)),
            Number::Double(_) => false,
        }
    }

    /// Whether a result only goes into a sum with an int32, which hides the sign of a zero. This guards that it is one.
    fn is_added_to_int(&mut self, dst: Reg) -> bool {
        let next = self.place.at(self.place.pc + 1);
        let Some((BinaryOp::Add, sum, a, b)) = next.instr().op.as_binary() else { return false };
        let other = match b {
            Right::Reg(b) if b == dst && a != dst => Right::Reg(a),
            Right::Reg(b) if b == dst => return false,
            _ if a == dst => b,
            _ => return false,
        };
        let is_spent = sum == dst || !next.at(next.pc + 1).is_live(self.slot(dst), None);
        let (other, has_seen_doubles) = (self.right(other), next.instr().has_seen(Seen::DOUBLE_A | Seen::DOUBLE_B));
        let applies = is_spent && other.seen.is_int() && !has_seen_doubles && self.retries == 0;
        applies.then(|| self.int_operand(other)).is_some()
    }

    fn feeds_remainder(&self, dst: Reg) -> bool {
        let following = self.place.context.code.body().instrs[self.place.pc as usize + 1..].iter().take(2);
        let takes_it = |op: &bytecode::Op| op.as_binary().is_some_and(|(op, _, a, _)| op == BinaryOp::Rem && a == dst);
        self.retries == 0 && following.map(|instr| &instr.op).any(takes_it)
    }

    /// Guards that a double is an integer, so that a sum which is truncated waits for no conversions. It may be -0.
    fn term(&mut self, number: Number) -> Number {
        let Number::Double(double) = number else { return number };
        let whole = self.b.unary(Op::FloatToI64, double);
        let back = self.b.unary(Op::IntToFloat, whole);
        let is_exact = self.b.fcmp(FloatCond::Eq, back, double);
        self.guard(is_exact, true, "not an integer");
        self.guard_within(whole, TERM, "a huge integer");
        Number::Wide(whole)
    }

    fn guard_within(&mut self, wide: Val, range: Range, reason: &'static str) {
        self.guard_imm(Cond::Ge, wide, range.lo, reason);
        self.guard_imm(Cond::Le, wide, range.hi, reason);
    }

    /// Guards that a division by a positive constant leaves no remainder.
    fn exact_quotient(&mut self, dividend: Val, divisor: Val, seen: u32) -> Val {
        let (remainder, quotient) = match seen.is_power_of_two() {
            true => (
                self.b.binary_imm(Op::And, dividend, i64::from(seen) - 1),
                self.b.binary_imm(Op::Sar, dividend, seen.ilog2().into()),
            ),
            false => (self.b.binary(Op::Rem, dividend, divisor), self.b.binary(Op::Div, dividend, divisor)),
        };
        self.guard(remainder, false, "a fraction");
        quotient
    }

    /// The floor of a double that is the quotient of two int32s, for a positive divisor.
    pub(super) fn floored_quotient(&mut self, quotient: Val) -> Option<Val> {
        let graph = self.b.graph();
        let (op @ (Op::FDiv | Op::FMul), &[a, b]) = (*graph.op(quotient), graph.args(quotient)) else { return None };
        let converted = |val| {
            let int = (*graph.op(val) == Op::IntToFloat).then(|| graph.args(val)[0]);
            int.filter(|&int| graph.ty(int) == Type::I32)
        };
        let dividend = converted(a)?;
        let divisor = match graph.constant(b) {
            // The filters multiply by the reciprocal of a power of two.
            Some(bits) if op == Op::FMul => {
                let divisor =
                    number::exact_int32(f64::from_bits(bits).recip()).filter(|&n| n > 0 && bits << 12 == 0)?;
                return Some(self.b.binary_imm(Op::Sar, dividend, divisor.ilog2().into()));
            }
            Some(bits) => number::exact_int32(f64::from_bits(bits)).filter(|&n| n > 0).map(|n| self.b.i32(n))?,
            None => converted(b).filter(|_| op == Op::FDiv && self.retries == 0)?,
        };
        self.guard_imm(Cond::Gt, divisor, 0, "a divisor that is not positive");
        // The floor of a negative quotient is the complement of the quotient of the complement.
        let sign = self.b.binary_imm(Op::Sar, dividend, 31);
        let magnitude = self.b.binary(Op::Xor, dividend, sign);
        let quotient = self.b.binary(Op::UDiv, magnitude, divisor);
        Some(self.b.binary(Op::Xor, quotient, sign))
    }

    /// Guards that the result is not zero while `signs` is negative.
    fn guard_no_negative_zero(&mut self, result: Val, signs: Val) {
        let (is_nonzero, zero) = (self.b.binary_imm(Op::Cmp(Cond::Ne), result, 0), self.b.i32(0));
        let signs = self.b.select(is_nonzero, zero, signs);
        self.guard_imm(Cond::Ge, signs, 0, "a negative zero");
    }

    fn remainder(&mut self, x: Number, y: Number, (dividend, divisor): (f64, f64)) -> Number {
        let result = double_arithmetic(BinaryOp::Rem, dividend, divisor);
        let is_whole = |number: f64| number.fract() == 0.0 && number.abs() < number::MAX_SAFE_INTEGER;
        let is_integral = is_whole(dividend) && is_whole(divisor) && divisor > 0.0 && self.retries < 2;
        if let (Number::Int(a), Number::Int(b), true) = (x, y, is_integral && result.is_int()) {
            self.guard_imm(Cond::Gt, b, 0, "a divisor that is not positive");
            if dividend >= 0.0 && self.retries == 0 {
                self.guard_imm(Cond::Ge, a, 0, "a negative dividend");
                return Number::Int(self.b.binary(Op::URem, a, b));
            }
            let remainder = self.b.binary(Op::Rem, a, b);
            self.guard_no_negative_zero(remainder, a);
            return Number::Int(remainder);
        }
        if is_integral && dividend.is_sign_positive() {
            let (a, b) = (self.whole(x), self.whole(y));
            self.guard_imm(Cond::Ge, a, 0, "a negative dividend");
            self.guard_imm(Cond::Gt, b, 0, "a divisor that is not positive");
            self.guard_imm(Cond::Le, b, EXACT.hi, "a huge divisor");
            return Number::Wide(self.b.binary(Op::URem, a, b));
        }
        let operands = [self.double(x), self.double(y)];
        let remainder = self.call_math(number::remainder as *const (), &operands);
        self.narrowed_if(result.is_int(), remainder)
    }

    /// Guards that the number is a 64-bit integer, and not -0.
    fn whole(&mut self, number: Number) -> Val {
        self.wide(number).unwrap_or_else(|| {
            let double = self.double(number);
            let whole = self.b.unary(Op::FloatToI64, double);
            let back = self.b.unary(Op::IntToFloat, whole);
            let is_exact = self.same_bits(back, double);
            self.guard(is_exact, true, "not an integer");
            whole
        })
    }

    fn bitwise(&mut self, op: BinaryOp, x: Number, y: Number, stays_int: bool) -> Number {
        let lir_op = match op {
            BinaryOp::And => Op::And,
            BinaryOp::Or => Op::Or,
            BinaryOp::Xor => Op::Xor,
            BinaryOp::Shl => Op::Shl,
            BinaryOp::Sar => Op::Sar,
            _ => Op::Shr,
        };
        let (a, b) = (self.truncated(x), self.truncated(y));
        let result = self.b.binary(lir_op, a, b);
        if op != BinaryOp::Shr {
            return Number::Int(result);
        }
        self.unsigned(result, stays_int)
    }
}
