//! Comparisons, truthiness and other tests.

use super::numbers::Number;
use super::{MAX_RETRIES, Operand, Recorder};
use crate::bytecode::{self, Comparison, Reg, TypeName};
use crate::codegen::lir::{Alias, Cond, FloatCond, Kind, Mem, Op, Val};
use crate::runtime::{Assumption, CellKind, Found, Inline, Instr, Object, Seen, Shape, Typed, Value, WellKnown};
use crate::trace::helpers;
use crate::trace::layout::FLAGS;

fn conditions(comparison: Comparison) -> (Cond, FloatCond) {
    match comparison {
        Comparison::Lt => (Cond::Lt, FloatCond::Lt),
        Comparison::Le => (Cond::Le, FloatCond::Le),
        Comparison::Gt => (Cond::Gt, FloatCond::Gt),
        Comparison::Ge => (Cond::Ge, FloatCond::Ge),
        Comparison::Eq | Comparison::StrictEq => (Cond::Eq, FloatCond::Eq),
        Comparison::Ne | Comparison::StrictNe => (Cond::Ne, FloatCond::Ne),
    }
}

/// Whether only a value with the same bits is strictly equal to this one.
fn is_unique(value: Value) -> bool {
    !value.is_number() && !matches!(value.kind(), Some(CellKind::String | CellKind::BigInt))
}

impl Recorder<'_> {
    pub(super) fn record_compare_jump(&mut self, instr: &Instr) -> Option<()> {
        let (comparison, a, b, when) = instr.op.as_compare_jump()?;
        let (a, b) = (self.get(a), self.right(b));
        let condition = self.compare(comparison, a, b)?;
        self.jump_if(condition, when);
        Some(())
    }

    /// An instruction whose result is a boolean.
    pub(super) fn record_predicate(&mut self, instr: &Instr) -> Option<()> {
        let (dst, condition) = match instr.op {
            bytecode::Op::Not { dst, src } => {
                let value = self.get(src);
                let is_truthy = self.truthiness(value);
                (dst, self.b.negate(is_truthy))
            }
            bytecode::Op::IsType { kind, dst, src } => (dst, self.has_type(src, kind)),
            bytecode::Op::Compare { comparison, dst, a, b } => {
                let (a, b) = (self.get(a), self.get(b));
                (dst, self.compare(comparison, a, b)?)
            }
            bytecode::Op::InstanceOf { dst, value, constructor } => (dst, self.instance_of(value, constructor)?),
            bytecode::Op::HasProperty { dst, key, object } => (dst, self.has_element(object, key)?),
            _ => return None,
        };
        let result = self.b.boxed(Kind::Bool, condition);
        self.set(dst, result);
        Some(())
    }

    fn compare(&mut self, comparison: Comparison, a: Operand, b: Operand) -> Option<Val> {
        let (cond, is_strict) =
            (conditions(comparison).0, matches!(comparison, Comparison::StrictEq | Comparison::StrictNe));
        let is_equality = matches!(cond, Cond::Eq | Cond::Ne);
        if is_strict && [a, b].into_iter().any(|operand| self.is_always_unique(operand)) {
            return Some(self.b.cmp(cond, a.val, b.val));
        }
        if a.seen.is_string() && b.seen.is_string() && !(is_strict && self.retries > 1) {
            return self.compare_strings(cond, a, b);
        }
        let converts = |value: Value| {
            value.is_number() || !is_strict && (value.as_bool().is_some() || !is_equality && value.is_nullish())
        };
        if converts(a.seen) && converts(b.seen) && !(is_strict && self.retries > 1) {
            let instr = self.place.instr();
            let (x, y) =
                (self.numeric(a, instr.has_seen(Seen::DOUBLE_A))?, self.numeric(b, instr.has_seen(Seen::DOUBLE_B))?);
            return Some(self.compare_numbers(comparison, x, y));
        }
        if !is_equality {
            return None;
        }
        let is_equal = if is_strict { self.strictly_equal(a, b) } else { self.loosely_equal(a, b)? };
        Some(if cond == Cond::Eq { is_equal } else { self.b.negate(is_equal) })
    }

    pub(super) fn compare_numbers(&mut self, comparison: Comparison, x: Number, y: Number) -> Val {
        let (cond, float_cond) = conditions(comparison);
        if let (Number::Int(a), Number::Int(b)) = (x, y) {
            return self.b.cmp(cond, a, b);
        }
        if let (Some(a), Some(b)) = (self.wide(x), self.wide(y)) {
            return self.b.cmp(cond, a, b);
        }
        let (a, b) = (self.double(x), self.double(y));
        self.b.fcmp(float_cond, a, b)
    }

    fn is_always_unique(&self, operand: Operand) -> bool {
        let is_known = self.is_constant(operand) || self.known_cell_kind(operand).is_some();
        is_known && is_unique(operand.seen) || self.b.known_kind(operand.val, Kind::Bool) == Some(true)
    }

    fn strictly_equal(&mut self, a: Operand, b: Operand) -> Val {
        let Some(unique) = [b, a].into_iter().find(|operand| is_unique(operand.seen)).filter(|_| self.retries < 2)
        else {
            return self.b.call(&helpers::STRICT_EQUALS, &[Val::CONTEXT, a.val, b.val]);
        };
        let is_number = self.b.is(Kind::Number, unique.val);
        self.guard(is_number, false, "a number");
        let kind = self.cell_kind(unique);
        self.guard_imm(Cond::Ne, kind, CellKind::String as i64, "a string");
        self.guard_imm(Cond::Ne, kind, CellKind::BigInt as i64, "a BigInt");
        self.b.cmp(Cond::Eq, a.val, b.val)
    }

    fn loosely_equal(&mut self, a: Operand, b: Operand) -> Option<Val> {
        if let Some((nullish, other)) = [(b, a), (a, b)].into_iter().find(|pair| pair.0.seen.is_nullish()) {
            let is_nullish = self.is_nullish(nullish.val);
            self.guard(is_nullish, true, "another type");
            return Some(self.is_nullish(other.val));
        }
        a.seen.as_object().and(b.seen.as_object())?;
        self.guard_object(a).and(self.guard_object(b))?;
        Some(self.b.cmp(Cond::Eq, a.val, b.val))
    }

    pub(super) fn truthiness(&mut self, value: Operand) -> Val {
        let seen = value.seen;
        if self.is_constant(value) {
            self.b.i32(seen.to_boolean().into())
        } else if self.retries >= MAX_RETRIES || matches!(seen.kind(), Some(CellKind::BigInt | CellKind::Symbol)) {
            self.b.call(&helpers::TO_BOOLEAN, &[value.val])
        } else if self.guard_string(value).is_some() {
            let length = self.string_length(value);
            self.b.binary_imm(Op::Cmp(Cond::Ne), length, 0)
        } else if self.guard_object(value).is_some() {
            self.b.i32(1)
        } else if seen.is_nullish() {
            let is_nullish = self.is_nullish(value.val);
            self.guard(is_nullish, true, "another type");
            self.b.i32(0)
        } else {
            match self.numeric(value, false) {
                Some(Number::Int(int) | Number::Wide(int)) => self.b.binary_imm(Op::Cmp(Cond::Ne), int, 0),
                Some(Number::Double(double)) => {
                    let (magnitude, zero) = (self.b.unary(Op::FAbs, double), self.b.f64(0.0));
                    self.b.fcmp(FloatCond::Gt, magnitude, zero)
                }
                None => self.b.call(&helpers::TO_BOOLEAN, &[value.val]),
            }
        }
    }

    fn has_type(&mut self, src: Reg, name: TypeName) -> Val {
        let value = self.get(src);
        let kind = match name {
            _ if self.is_constant(value) => return self.b.i32((value.seen.type_name() == name).into()),
            TypeName::Undefined => return self.is_value(value.val, Value::UNDEFINED),
            TypeName::Boolean => return self.b.is(Kind::Bool, value.val),
            TypeName::Number => return self.b.is(Kind::Number, value.val),
            TypeName::String => CellKind::String,
            TypeName::Symbol => CellKind::Symbol,
            TypeName::BigInt => CellKind::BigInt,
            TypeName::Object | TypeName::Function => {
                match self.known_cell_kind(value) {
                    Some(CellKind::Closure) => return self.b.i32((name == TypeName::Function).into()),
                    Some(CellKind::Array) => return self.b.i32((name == TypeName::Object).into()),
                    _ => {}
                }
                let (is_object, cell) = (self.is_object(value), self.cell_or_blank(value));
                let flags = self.b.load(Mem::U8, Alias::VOLATILE, cell, FLAGS);
                let callable = self.b.binary_imm(Op::And, flags, Object::CALLABLE.into());
                let cond = if name == TypeName::Function { Cond::Ne } else { Cond::Eq };
                let (fits, is_null) =
                    (self.b.binary_imm(Op::Cmp(cond), callable, 0), self.is_value(value.val, Value::NULL));
                let answer = self.b.binary(Op::And, is_object, fits);
                return if name == TypeName::Function { answer } else { self.b.binary(Op::Or, answer, is_null) };
            }
        };
        let found = self.cell_kind(value);
        self.b.binary_imm(Op::Cmp(Cond::Eq), found, kind as i64)
    }

    pub(super) fn record_type_of(&mut self, dst: Reg, src: Reg) -> Option<()> {
        let name = self.get(src).seen.type_name();
        let has_type = self.has_type(src, name);
        self.guard(has_type, true, "another type");
        let text = self.vm.static_string(name.text());
        self.set_constant(dst, text.into());
        Some(())
    }

    fn instance_of(&mut self, value: Reg, constructor: Reg) -> Option<Val> {
        let (value, constructor) = (self.get(value), self.get(constructor));
        let function = constructor
            .seen
            .as_object()
            .filter(|function| matches!(function.kind(), CellKind::Closure | CellKind::Native))?;
        let mut chain = std::iter::successors(value.seen.as_object(), |object| object.prototype());
        if self.retries > 1 || chain.any(|object| object.kind() == CellKind::Exotic) {
            return None;
        }
        function.watch(self.vm);
        let constructor = self.pin(constructor, "another constructor");
        let key = self.vm.key(WellKnown::HasInstance);
        let Found::Inherited(holder, slot) = self.look_up(constructor, key)? else { return None };
        let method = self.fixed_property(holder, key, slot);
        let is_builtin =
            matches!(method.seen.as_object()?.native_spec()?.typed, Typed::Inline(Inline::FunctionHasInstance));
        let key = self.vm.names.prototype;
        let Found::Own(slot) = self.look_up(constructor, key).filter(|_| is_builtin && self.is_constant(method))?
        else {
            return None;
        };
        let prototype = self.fixed_property(function, key, slot);
        self.guard_object(prototype)?;
        if let Some(answer) = self.inherits_from_leaf(value, prototype) {
            return Some(answer);
        }
        let answer = self.b.call(&helpers::INHERITS, &[Val::CONTEXT, value.val, prototype.val]);
        self.guard_imm(Cond::ULt, answer, 2, "an exotic object");
        Some(answer)
    }

    /// For a class without subclasses, only the value's own prototype matters.
    fn inherits_from_leaf(&mut self, value: Operand, prototype: Operand) -> Option<Val> {
        let leaf = prototype.seen.as_object().filter(|object| !object.header().has(Object::ANCESTOR))?;
        // With plain prototypes, no proxy lies further up a chain.
        (self.is_constant(prototype) && self.retries == 0).then(|| self.assume_plain_prototypes())??;
        self.assume(Assumption::Leaf(leaf));
        let kind = self.cell_kind(value);
        self.guard_imm(Cond::Ne, kind, CellKind::Exotic as i64, "an exotic object");
        // The prototype stands in for a primitive, as it is no instance either.
        let is_object = self.is_object(value);
        let object = self.b.select(is_object, value.val, prototype.val);
        let shape = self.load_shape(object, leaf);
        let found = self.b.load(Mem::I64, Alias::IMMUTABLE, shape, std::mem::offset_of!(Shape, root.prototype) as i32);
        Some(self.b.cmp(Cond::Eq, found, prototype.val))
    }
}
