//! Arithmetic. A number on trace is an int32, a double, or a *wide* integer: a sum, product or unsigned shift that may
//! have left the int32 range but is exact as a double, so that truncating it again costs nothing.

use super::uses::Use;
use super::{Operand, Recorder};
use crate::bytecode::{self, BinaryOp, Reg, Right};
use crate::codegen::lir::{Cond, FloatCond, Kind, Op, Range, Type, Val};
use crate::number;
use crate::runtime::{Seen, Value, double_arithmetic, int_arithmetic};
use crate::trace::helpers;
use crate::trace::tree::SlotType;

const EXACT: Range = Range { lo: -(1 << 53) + 1, hi: (1 << 53) - 1 };
/// Thousands of these add up exactly.
const TERM: Range = Range { lo: -(1 << 40), hi: 1 << 40 };

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Number {
    Int(Val),
    Wide(Val),
    Double(Val),
}

fn is_bitwise(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor | BinaryOp::Shl | BinaryOp::Sar | BinaryOp::Shr)
}

impl Recorder<'_> {
    /// Adds a slot to the typemap when the trunk needs its type. A use that takes any number gives way to one that
    /// needs an int32, so that `Math.sin(i)` does not make a double of a counter.
    fn demand(&mut self, val: Val, ty: SlotType) {
        let Some(&(_, slot)) = self.draft.entry_values.iter().find(|entry| entry.0 == val) else { return };
        match self.typemap.iter_mut().find(|entry| entry.0 == slot) {
            Some(entry) if ty == SlotType::Int32 => entry.1 = ty,
            Some(_) => {}
            None => self.typemap.push((slot, ty)),
        }
    }

    /// A number that only branches, joins or inner loops update belongs in the typemap too, or it would go round boxed.
    pub(super) fn note_totals(&mut self) {
        let (body, instrs) = (self.tree.anchor.body.clone().unwrap_or_default(), &self.tree.anchor.code.body().instrs);
        for instr in &instrs[body.start as usize..body.end as usize] {
            let (op, dst) = match instr.op {
                bytecode::Op::Increment { dst, .. } | bytecode::Op::Decrement { dst, .. } => (BinaryOp::Add, dst),
                op if let Some((op, dst, ..)) = op.as_binary() => (op, dst),
                _ => continue,
            };
            let slot = self.slot(dst);
            if self.place.is_live(slot, None) && self.frame.get(dst).is_number() {
                let stays_int = is_bitwise(op) || !instr.has_seen(Seen::DOUBLE_A | Seen::DOUBLE_B | Seen::OVERFLOW);
                let is_int = stays_int && self.frame.get(dst).is_int();
                self.totals.push((slot, if is_int { SlotType::Int32 } else { SlotType::Double }));
            }
        }
    }

    /// Guards that a value which is an int32 now always is.
    pub(super) fn int_operand(&mut self, operand: Operand) -> Val {
        self.demand(operand.val, SlotType::Int32);
        self.guard_is(Kind::Int32, operand.val, "not an int32");
        self.b.unbox(Kind::Int32, operand.val)
    }

    /// A number. At a site that `has_seen_doubles`, either form is accepted.
    pub(super) fn number(&mut self, operand: Operand, has_seen_doubles: bool) -> Option<Number> {
        if *self.b.graph().op(operand.val) == Op::Box(Kind::Wide) {
            return Some(Number::Wide(self.b.graph().args(operand.val)[0]));
        }
        let may_be_int = self.b.known_kind(operand.val, Kind::Int32);
        if may_be_int == Some(true)
            || operand.seen.is_int() && may_be_int.is_none() && !has_seen_doubles && self.retries < 2
        {
            return Some(Number::Int(self.int_operand(operand)));
        }
        operand.seen.as_number()?;
        self.demand(operand.val, SlotType::Double);
        self.guard_is(Kind::Number, operand.val, "not a number");
        Some(Number::Double(self.b.unbox(Kind::Number, operand.val)))
    }

    /// As `number`, also for the primitives that convert without a call.
    pub(super) fn numeric(&mut self, operand: Operand, has_seen_doubles: bool) -> Option<Number> {
        if operand.seen.as_bool().is_some() {
            self.guard_is(Kind::Bool, operand.val, "not a boolean");
            return Some(Number::Int(self.b.unbox(Kind::Bool, operand.val)));
        }
        if operand.seen.is_nullish() {
            self.pin(operand, "another type");
            return Some(if operand.seen.is_null() {
                Number::Int(self.b.i32(0))
            } else {
                Number::Double(self.b.f64(f64::NAN))
            });
        }
        self.number(operand, has_seen_doubles)
    }

    pub(super) fn boxed(&mut self, number: Number) -> Val {
        match number {
            Number::Int(int) => self.b.boxed(Kind::Int32, int),
            Number::Wide(wide) if self.b.range(wide).within(Range::I32) => {
                let int = self.b.unary(Op::Truncate, wide);
                self.b.boxed(Kind::Int32, int)
            }
            Number::Wide(wide) => self.b.boxed(Kind::Wide, wide),
            Number::Double(double) => self.b.boxed(Kind::Double, double),
        }
    }

    pub(super) fn double(&mut self, number: Number) -> Val {
        match number {
            Number::Int(int) | Number::Wide(int) => self.b.unary(Op::IntToFloat, int),
            Number::Double(double) => double,
        }
    }

    /// What goes into a buffer, where the bits of a NaN show.
    pub(super) fn canonical(&mut self, number: Number) -> Val {
        let double = self.double(number);
        self.b.unary(Op::Canonicalize, double)
    }

    /// ToInt32.
    pub(super) fn truncated(&mut self, number: Number) -> Val {
        match number {
            Number::Int(int) => int,
            Number::Wide(wide) => self.b.unary(Op::Truncate, wide),
            Number::Double(double) => self.b.unary(Op::WrapToI32, double),
        }
    }

    pub(super) fn wide(&mut self, number: Number) -> Option<Val> {
        match number {
            Number::Int(int) => Some(self.b.unary(Op::SignExtend, int)),
            Number::Wide(wide) => Some(wide),
            Number::Double(_) => None,
        }
    }

    /// Guards that the number is an int32, and unless `ignores_sign`, not -0.
    pub(super) fn exact_int(&mut self, number: Number, ignores_sign: bool) -> Val {
        let (int, is_exact) = match number {
            Number::Int(int) => return int,
            Number::Wide(wide) => {
                let int = self.b.unary(Op::Truncate, wide);
                let back = self.b.unary(Op::SignExtend, int);
                (int, self.b.cmp(Cond::Eq, back, wide))
            }
            Number::Double(double) => {
                let int = self.b.unary(Op::FloatToI32, double);
                let back = self.b.unary(Op::IntToFloat, int);
                (
                    int,
                    if ignores_sign { self.b.fcmp(FloatCond::Eq, back, double) } else { self.same_bits(back, double) },
                )
            }
        };
        self.guard(is_exact, true, "not an int32");
        int
    }

    /// The first is no NaN.
    fn same_bits(&mut self, a: Val, b: Val) -> Val {
        let (a, b) = (self.b.unary(Op::FloatToBits, a), self.b.unary(Op::FloatToBits, self.b.with_any_nan(b)));
        self.b.cmp(Cond::Eq, a, b)
    }

    /// A result that the runtime gives in int32 form when it can, as it does now if `is_int`.
    pub(super) fn narrowed_if(&mut self, is_int: bool, double: Val) -> Number {
        if is_int && self.retries == 0 {
            Number::Int(self.exact_int(Number::Double(double), false))
        } else {
            Number::Double(double)
        }
    }

    pub(super) fn call_math(&mut self, function: *const (), operands: &[Val]) -> Val {
        let helper = if operands.len() == 1 { &helpers::UNARY_MATH } else { &helpers::BINARY_MATH };
        let arguments = [&[self.address(function)], operands].concat();
        self.b.call(helper, &arguments)
    }

    pub(super) fn record_to_number(&mut self, dst: Reg, src: Reg) -> Option<()> {
        let value = self.get(src);
        let result = match value.seen.is_number() {
            true => {
                self.guard_is(Kind::Number, value.val, "not a number");
                value.val
            }
            false if value.seen.is_string() => self.parse_number(value)?,
            false => self.numeric(value, false).map(|number| self.boxed(number))?,
        };
        self.set(dst, result);
        Some(())
    }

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

    /// An I32 read as unsigned.
    pub(super) fn unsigned(&mut self, bits: Val, stays_int: bool) -> Number {
        if !stays_int && self.b.range(bits).lo < 0 {
            return Number::Wide(self.b.unary(Op::ZeroExtend, bits));
        }
        self.guard_imm(Cond::Ge, bits, 0, "beyond int32");
        Number::Int(bits)
    }

    /// An array index, if the key is one now. It may be negative or too large on trace.
    pub(super) fn index(&mut self, key: Operand) -> Option<(Val, usize)> {
        let seen = key.seen.as_exact_int().or((key.seen == Value::double(-0.0)).then_some(0))?;
        let number = self.number(key, self.place.instr().has_seen(Seen::DOUBLE_B))?;
        Some((self.exact_int(number, true), seen as u32 as usize))
    }
}
