//! Typed calls to natives, and the natives that the recorder translates itself.

use super::calls::Call;
use super::numbers::Number;
use super::{Operand, Recorder};
use crate::builtins::math::Random;
use crate::codegen::lir::{Cond, FloatCond, Kind, Mem, Op, Val};
use crate::number;
use crate::runtime::{CellKind, Inline, Native, Seen, Storage, Typed, Value};
use crate::trace::helpers;
use crate::trace::layout::LENGTH;

impl Recorder<'_> {
    pub(super) fn call_typed_native(&mut self, call: &mut Call) -> Option<()> {
        let native =
            call.callee.seen.as_object()?.data::<Native>(self.vm).filter(|native| native.realm == self.vm.realm)?;
        let typed = native.spec.typed;
        let dst = call.dst?;
        call.callee = self.pin(call.callee, "another callee");
        if let Some(new_target) = call.new_target {
            let is_array =
                matches!(typed, Typed::Inline(Inline::ArrayConstructor)) && new_target.seen == call.callee.seen;
            is_array.then(|| self.pin(new_target, "another constructor"))?;
        }
        let result = match typed {
            Typed::Unary(function) => self.typed_call(function as *const (), &call.arguments, 1)?,
            Typed::Binary(function) => self.typed_call(function as *const (), &call.arguments, 2)?,
            Typed::Inline(Inline::FunctionCall | Inline::FunctionApply) => return self.forward_call(call, typed),
            Typed::Hosted { callback, .. } => return self.call_hosted(call, callback),
            Typed::Inline(which) => self.translate(which, call)?,
            Typed::Keyed(method, class) => self.call_keyed(method, class(), call)?,
            Typed::Step(_) => {
                self.builtin_step(call.this, call.callee).map(|value| self.allocate_result(value, false))?
            }
            Typed::None => return None,
        };
        self.set(dst, result);
        Some(())
    }

    fn typed_call(&mut self, function: *const (), arguments: &[Operand], count: usize) -> Option<Val> {
        let numbers: Vec<Number> =
            arguments.get(..count)?.iter().map(|&argument| self.number(argument, true)).collect::<Option<_>>()?;
        let are_ints = numbers.iter().all(|number| matches!(number, Number::Int(_)));
        let operands: Vec<Val> = numbers.into_iter().map(|number| self.double(number)).collect();
        let is_power = function == number::power as *const ();
        let result = if is_power && self.b.constant_bits(operands[1]) == Some(2f64.to_bits()) {
            self.b.binary(Op::FMul, operands[0], operands[0])
        } else {
            let result = self.call_math(function, &operands);
            self.b.unary(Op::Canonicalize, result)
        };
        // A power of integers is mostly wanted as one.
        let is_int = are_ints && is_power && {
            let seen = |index: usize| arguments[index].seen.as_number().unwrap_or_default();
            number::exact_int32(number::power(seen(0), seen(1))).is_some()
        };
        let result = self.narrowed_if(is_int, result);
        Some(self.boxed(result))
    }

    fn translate(&mut self, which: Inline, call: &Call) -> Option<Val> {
        let zero = self.constant(Value::int(0));
        let first = call.arguments.first().copied();
        match which {
            Inline::StringCharCodeAt => Some(match self.code_unit(call.this, first.unwrap_or(zero))? {
                Some(unit) => self.b.boxed(Kind::Int32, unit),
                None => self.constant(Value::NAN).val,
            }),
            Inline::StringCharAt => Some(match self.code_unit(call.this, first.unwrap_or(zero))? {
                Some(unit) => self.char_string(unit),
                None => self.constant(self.vm.names.empty.into()).val,
            }),
            Inline::StringFromCharCode => {
                let code = first.filter(|_| call.arguments.len() == 1)?;
                let number = self.number(code, false)?;
                let unit = self.truncated(number);
                let unit = self.b.binary_imm(Op::And, unit, 0xFFFF);
                if self.retries == 0 && number::to_int32(code.seen.as_number()?) as u16 <= 0xFF {
                    self.guard_imm(Cond::ULe, unit, 0xFF, "beyond Latin-1");
                }
                Some(self.char_string(unit))
            }
            Inline::ArrayConstructor => self.construct_array(&call.arguments),
            Inline::ArrayIsArray => {
                let value = first.filter(|value| value.seen.kind() != Some(CellKind::Exotic))?;
                let kind = self.cell_kind(value);
                self.guard_imm(Cond::Ne, kind, CellKind::Exotic as i64, "an exotic object");
                let is_array = self.b.binary_imm(Op::Cmp(Cond::Eq), kind, CellKind::Array as i64);
                Some(self.b.boxed(Kind::Bool, is_array))
            }
            Inline::ArrayPush if call.arguments.len() > 1 => {
                self.append_all(call.this, &call.arguments).map(|length| self.b.boxed(Kind::Int32, length))
            }
            Inline::ArrayPush => {
                let value =
                    first.filter(|_| call.arguments.len() == 1 && call.this.seen.kind() == Some(CellKind::Array))?;
                let dense = self.dense(call.this, true)?;
                self.append(call.this, dense, value).map(|length| self.b.boxed(Kind::Int32, length))
            }
            Inline::This => Some(call.this.val),
            Inline::Query(which) => self.translate_query(which, call),
            Inline::ArrayPop => self.pop(call.this),
            Inline::DataViewGet(element) => self.get_view_value(element, call),
            Inline::DataViewSet(element) => self.set_view_value(element, call),
            Inline::MathRandom => {
                // A state never moves, and lasts as long as the VM.
                let state: *mut Random = self.vm.state();
                let state = self.address(state);
                let number = self.b.call(&helpers::RANDOM, &[state]);
                Some(self.boxed(Number::Double(number)))
            }
            Inline::FunctionApply | Inline::FunctionCall | Inline::FunctionHasInstance | Inline::TypedArrayLength => {
                None
            }
            _ => self.translate_math(which, &call.arguments).map(|number| self.boxed(number)),
        }
    }

    fn construct_array(&mut self, arguments: &[Operand]) -> Option<Val> {
        let &[length] = arguments else { return self.array_of(arguments) };
        let seen = usize::try_from(length.seen.as_int()?).ok()?;
        if self.is_constant(length) && (1..=super::allocate::MAX_INLINE_ELEMENTS).contains(&seen) {
            let holes = vec![self.constant(Value::HOLE).val; seen];
            return Some(self.allocate_array(crate::runtime::ElementsKind::HOLEY, &holes));
        }
        let length = self.int_operand(length);
        self.guard_imm(Cond::Ge, length, 0, "a negative length");
        let array = self.b.call(&helpers::NEW_ARRAY, &[Val::CONTEXT, length]);
        Some(self.note_kind(array, CellKind::Array))
    }

    fn pop(&mut self, array: Operand) -> Option<Val> {
        let object =
            array.seen.as_object().filter(|object| object.is_array() && object.elements_kind().is_unrestricted())?;
        object.dense_element(object.element_storage().len().checked_sub(1)?)?;
        let dense = self.dense(array, true)?;
        self.guard_imm(Cond::Gt, dense.length, 0, "an empty array");
        let last = self.b.binary_imm(Op::Sub, dense.length, 1);
        let element = self.load_element(dense, last);
        let element = self.unholed(dense, element, false)?;
        self.b.store(Mem::U31, LENGTH, dense.data, Storage::LEN_OFFSET, last);
        Some(element)
    }

    fn translate_math(&mut self, which: Inline, arguments: &[Operand]) -> Option<Number> {
        let has_seen_doubles = self.retries > 0 || self.place.instr().has_seen(Seen::DOUBLE_A);
        let first = *arguments.first()?;
        let (x, seen) = (self.number(first, has_seen_doubles)?, first.seen.as_number()?);
        let (op, function): (Op, fn(f64) -> f64) = match (which, x) {
            (Inline::MathMin | Inline::MathMax, _) => {
                return arguments[1..].iter().try_fold(x, |best, &next| {
                    self.number(next, has_seen_doubles).map(|next| self.extreme(which, best, next))
                });
            }
            (Inline::MathImul, _) => {
                let y = self.number(*arguments.get(1)?, has_seen_doubles)?;
                let (a, b) = (self.truncated(x), self.truncated(y));
                return Some(Number::Int(self.b.binary(Op::Mul, a, b)));
            }
            (Inline::MathClz32, _) => {
                let int = self.truncated(x);
                return Some(Number::Int(self.b.unary(Op::Clz, int)));
            }
            (Inline::MathAbs, Number::Int(int)) if seen != f64::from(i32::MIN) => {
                self.guard_imm(Cond::Ne, int, i32::MIN.into(), "the least int32");
                let (is_negative, negated) = (self.b.binary_imm(Op::Cmp(Cond::Lt), int, 0), self.b.unary(Op::Neg, int));
                return Some(Number::Int(self.b.select(is_negative, negated, int)));
            }
            (Inline::MathAbs | Inline::MathSqrt | Inline::MathFround, _) => {
                let op = if which == Inline::MathAbs {
                    Op::FAbs
                } else if which == Inline::MathSqrt {
                    Op::FSqrt
                } else {
                    Op::FRoundToF32
                };
                let double = self.double(x);
                return Some(Number::Double(self.b.unary(op, double)));
            }
            (_, Number::Int(_) | Number::Wide(_)) => return Some(x),
            (Inline::MathFloor, Number::Double(quotient))
                if seen.is_finite()
                    && let Some(floor) = self.floored_quotient(quotient) =>
            {
                return Some(Number::Int(floor));
            }
            (Inline::MathFloor, _) => (Op::FFloor, f64::floor),
            (Inline::MathCeil, _) => (Op::FCeil, f64::ceil),
            (Inline::MathTrunc, _) => (Op::FTrunc, f64::trunc),
            (_, Number::Double(double)) => {
                let rounded = self.round(double);
                return Some(self.narrowed_if(number::exact_int32(number::round(seen)).is_some(), rounded));
            }
        };
        let double = self.double(x);
        let rounded = self.b.unary(op, double);
        Some(self.narrowed_if(number::exact_int32(function(seen)).is_some(), rounded))
    }

    /// Rounds up, and steps back if that went more than a half too far.
    fn round(&mut self, double: Val) -> Val {
        let (ceiling, half, one) = (self.b.unary(Op::FCeil, double), self.b.f64(0.5), self.b.f64(1.0));
        let (threshold, below) = (self.b.binary(Op::FSub, ceiling, half), self.b.binary(Op::FSub, ceiling, one));
        let is_too_far = self.b.fcmp(FloatCond::Gt, threshold, double);
        self.b.select(is_too_far, below, ceiling)
    }

    fn extreme(&mut self, which: Inline, x: Number, y: Number) -> Number {
        let is_min = which == Inline::MathMin;
        if let (Number::Int(a), Number::Int(b)) = (x, y) {
            let prefers_first = self.b.cmp(if is_min { Cond::Lt } else { Cond::Gt }, a, b);
            return Number::Int(self.b.select(prefers_first, a, b));
        }
        let (a, b) = (self.double(x), self.double(y));
        Number::Double(self.b.binary(if is_min { Op::FMin } else { Op::FMax }, a, b))
    }
}
