//! Fuses conditions into the instructions that test them. A condition is computed again for each, which is cheaper
//! than keeping it in a register.

use super::Test;
use super::select::Selection;
use crate::codegen::lir::{Cond, FloatCond, Kind, Mem, Op, Range, Type, Val};
use crate::codegen::machine::Loc;
use crate::codegen::x64::{Cc, Size};

pub fn size_of(ty: Type) -> Size {
    if ty == Type::I32 { Size::Dword } else { Size::Qword }
}

fn cc_of(cond: Cond) -> Cc {
    match cond {
        Cond::Eq => Cc::E,
        Cond::Lt => Cc::L,
        Cond::Gt => Cc::G,
        Cond::ULt => Cc::B,
        Cond::UGt => Cc::A,
        _ => cc_of(cond.negated()).negated(),
    }
}

impl Selection<'_> {
    /// Gives the instruction two operands, and a test that holds when the truth of `cond` is `sense`.
    pub fn condition(&mut self, cond: Val, sense: bool) {
        let args = self.graph.args(cond);
        // An operand may be loaded by the test only if the test is made once.
        let own_uses = u32::from(self.usage.uses(cond) == 1 || cond == self.inst.origin);
        self.inst.test_origin = cond;
        self.inst.test = match *self.graph.op(cond) {
            Op::Const(bits) => Test::Constant((bits != 0) == sense),
            Op::Cmp(Cond::Eq | Cond::Ne) | Op::FCmp(FloatCond::Eq | FloatCond::Ne)
                if let Some(boxed) =
                    self.round_trip(args[0], args[1]).or_else(|| self.round_trip(args[1], args[0])) =>
            {
                self.register(boxed);
                let is_equal = matches!(self.graph.op(cond), Op::Cmp(Cond::Eq) | Op::FCmp(FloatCond::Eq));
                Test::IsExact { sense: is_equal == sense, allows_negative_zero: self.graph.ty(args[0]) == Type::F64 }
            }
            Op::Cmp(test) => self.compare(if sense { test } else { test.negated() }, args[0], args[1], own_uses),
            Op::FCmp(test) => {
                self.compare_floats(if sense { test } else { test.negated() }, args[0], args[1], own_uses)
            }
            Op::Is(kind) => {
                self.register(args[0]);
                Test::Is(kind, sense)
            }
            Op::AddOverflows | Op::SubOverflows | Op::MulOverflows => {
                args.iter().for_each(|&arg| self.any(arg));
                Test::Overflows(sense)
            }
            // The stack pointer is the same throughout a unit.
            Op::StackBelow => {
                self.any_or_load(args[0], own_uses);
                Test::StackBelow(sense)
            }
            _ => self.compare_with_zero(if sense { Cc::Ne } else { Cc::E }, cond, 1),
        };
        while self.mir.operands.len() < self.inst.operands.start as usize + 2 {
            self.placeholder(Loc::NONE);
        }
    }

    /// The operand of `val`, if it applies `op`.
    fn operand_of(&self, op: Op, val: Val) -> Option<Val> {
        (*self.graph.op(val) == op).then(|| self.graph.args(val)[0])
    }

    /// The boxed value that a double was taken from, if that may be of either form.
    pub fn boxed_number(&self, double: Val) -> Option<Val> {
        self.operand_of(Op::Unbox(Kind::Number), double)
    }

    /// The boxed number behind `original`, if `back` is that converted to an `I32` and back. Both may be bits instead.
    fn round_trip(&self, back: Val, original: Val) -> Option<Val> {
        let double =
            |val| if self.graph.ty(val) == Type::F64 { Some(val) } else { self.operand_of(Op::FloatToBits, val) };
        let converted = self.operand_of(Op::FloatToI32, self.operand_of(Op::IntToFloat, double(back)?)?)?;
        self.boxed_number(converted).filter(|_| double(original) == Some(converted))
    }

    fn compare(&mut self, cond: Cond, a: Val, b: Val, own_uses: u32) -> Test {
        let size = size_of(self.graph.ty(a));
        match self.graph.int_constant(b) {
            Some(0) if matches!(cond, Cond::Eq | Cond::Ne) => return self.compare_with_zero(cc_of(cond), a, own_uses),
            Some(n) if let Some(narrow) = self.narrow_load(a, n, own_uses) => {
                self.memory(a);
                self.any(b);
                // Neither side is negative, so the unsigned order is the signed one.
                return Test::Compare(cc_of(cond.unsigned()), narrow);
            }
            Some(n) if i32::try_from(n).is_ok() => {
                self.any_or_load(a, own_uses);
                self.any(b);
            }
            _ if let Some(load) = self.absorbable_load(a, own_uses) => {
                self.memory(load);
                self.register(b);
            }
            _ => {
                self.register(a);
                self.any_or_load(b, own_uses);
            }
        }
        Test::Compare(cc_of(cond), size)
    }

    /// The size of an unsigned narrow load that can be absorbed, and that can hold `n`.
    fn narrow_load(&self, val: Val, n: i64, own_uses: u32) -> Option<Size> {
        let Op::Load(access) = self.graph.op(val) else { return None };
        let fits = matches!(access.mem, Mem::U8 | Mem::U16) && Range::loaded(access.mem).contains(n);
        (fits && self.can_absorb(val, own_uses)).then(|| Size::from_bytes(access.mem.size()))
    }

    fn compare_with_zero(&mut self, cc: Cc, val: Val, own_uses: u32) -> Test {
        let size = size_of(self.graph.ty(val));
        if let (Op::And, &[a, b]) = (self.graph.op(val), self.graph.args(val))
            && self.usage.uses(val) == 1
        {
            let mask = self.graph.int_constant(b).filter(|&mask| i32::try_from(mask).is_ok());
            let narrow = mask.and_then(|mask| self.narrow_load(a, mask, own_uses));
            match (mask, narrow) {
                (_, Some(_)) => self.memory(a),
                (Some(_), None) => self.any_or_load(a, own_uses),
                (None, None) => self.register(a),
            }
            self.any(b);
            return Test::Bits(cc, narrow.unwrap_or(size));
        }
        let narrow = self.narrow_load(val, 0, own_uses);
        if narrow.is_some() {
            self.memory(val)
        } else {
            self.any_or_load(val, own_uses)
        }
        Test::Compare(cc, narrow.unwrap_or(size))
    }

    fn compare_floats(&mut self, cond: FloatCond, a: Val, b: Val, own_uses: u32) -> Test {
        // An unordered comparison sets the flags as "below" does, so only "above" is false for NaN by itself.
        let (cond, a, b) = match cond {
            FloatCond::Eq | FloatCond::Ne if a == b => {
                self.register(a);
                return Test::IsNan(cond == FloatCond::Ne);
            }
            FloatCond::Lt => (FloatCond::Gt, b, a),
            FloatCond::NotLt => (FloatCond::NotGt, b, a),
            FloatCond::Le => (FloatCond::Ge, b, a),
            FloatCond::NotLe => (FloatCond::NotGe, b, a),
            _ => (cond, a, b),
        };
        self.register(a);
        self.any_or_load(b, own_uses);
        Test::Float(cond)
    }
}
