//! A number on trace is an int32, a double, or a *wide* integer: a sum, product or unsigned shift that may have left
//! the int32 range but is exact as a double, so that truncating it again costs nothing.

use super::{Operand, Recorder};
use crate::bytecode::{self, BinaryOp, Reg};
use crate::codegen::lir::{Cond, FloatCond, Kind, Op, Range, Val};
use crate::runtime::{Seen, Value};
use crate::trace::helpers;
use crate::trace::tree::SlotType;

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
    pub(super) fn same_bits(&mut self, a: Val, b: Val) -> Val {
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
