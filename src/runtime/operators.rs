//! The operators, for all types. The interpreter's fast paths are the first cases of these same functions.

use std::cmp::Ordering;

use super::{Hint, Inline, JsResult, Object, Typed, Unpacked, Value, Vm, WellKnown};
use crate::bigint::BigInt;
use crate::bytecode::{BinaryOp, Comparison};
use crate::{number, throw};

/// The result for int32 operands, if it is one too.
#[inline(always)]
pub fn int_arithmetic(op: BinaryOp, a: i32, b: i32) -> Option<i32> {
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b).filter(|&product| product != 0 || a | b >= 0),
        BinaryOp::Div => number::exact_int32(f64::from(a) / f64::from(b)),
        BinaryOp::Rem => a.checked_rem(b).filter(|&remainder| remainder != 0 || a >= 0),
        BinaryOp::Pow => a.checked_pow(b.try_into().ok()?),
        BinaryOp::And => Some(a & b),
        BinaryOp::Or => Some(a | b),
        BinaryOp::Xor => Some(a ^ b),
        BinaryOp::Shl => Some(a.wrapping_shl(b as u32)),
        BinaryOp::Sar => Some(a.wrapping_shr(b as u32)),
        BinaryOp::Shr => (a as u32).wrapping_shr(b as u32).try_into().ok(),
    }
}

/// Sums, products and quotients stay in double form even when integral, so that a site's type is stable.
#[inline(always)]
pub fn double_arithmetic(op: BinaryOp, a: f64, b: f64) -> Value {
    match op {
        BinaryOp::Add => Value::computed(a + b),
        BinaryOp::Sub => Value::computed(a - b),
        BinaryOp::Mul => Value::computed(a * b),
        BinaryOp::Div => Value::computed(a / b),
        BinaryOp::Rem => Value::number(number::remainder(a, b)),
        BinaryOp::Pow => Value::double(number::power(a, b)),
        BinaryOp::Shr => (number::to_int32(a) as u32).wrapping_shr(number::to_int32(b) as u32).into(),
        _ => Value::int(int_arithmetic(op, number::to_int32(a), number::to_int32(b)).unwrap_or_default()),
    }
}

impl Comparison {
    /// The result for operands in this order; `None` if one is NaN.
    #[inline(always)]
    pub fn holds_for(self, order: Option<Ordering>) -> bool {
        match self {
            Comparison::Lt => order == Some(Ordering::Less),
            Comparison::Le => order.is_some_and(Ordering::is_le),
            Comparison::Gt => order == Some(Ordering::Greater),
            Comparison::Ge => order.is_some_and(Ordering::is_ge),
            Comparison::Eq | Comparison::StrictEq => order == Some(Ordering::Equal),
            Comparison::Ne | Comparison::StrictNe => order != Some(Ordering::Equal),
        }
    }
}

impl Value {
    #[inline]
    pub fn strict_equals(self, vm: &mut Vm, other: Value) -> bool {
        if let (Some(a), Some(b)) = (self.as_number(), other.as_number()) {
            return a == b;
        }
        self == other
            || matches!((self.as_string(), other.as_string()), (Some(a), Some(b)) if a.equals(vm, b))
            || matches!((self.as_bigint(), other.as_bigint()), (Some(a), Some(b)) if a.get() == b.get())
    }

    #[inline]
    pub fn same_value_zero(self, vm: &mut Vm, other: Value) -> bool {
        self.strict_equals(vm, other) || [self, other].iter().all(|value| value.as_number().is_some_and(f64::is_nan))
    }

    pub fn same_value(self, vm: &mut Vm, other: Value) -> bool {
        match (self.as_number(), other.as_number()) {
            (Some(a), Some(b)) => a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan(),
            _ => self.strict_equals(vm, other),
        }
    }

    pub fn loose_equals(self, vm: &mut Vm, other: Value) -> JsResult<bool> {
        if self.is_nullish() || other.is_nullish() {
            return Ok(self.is_nullish() && other.is_nullish());
        }
        if self.is_object() && other.is_object() || self.is_string() && other.is_string() {
            return Ok(self.strict_equals(vm, other));
        }
        let (a, b) = (self.to_primitive(vm, Hint::Default)?, other.to_primitive(vm, Hint::Default)?);
        if a.is_nullish() || b.is_nullish() || a.as_symbol().is_some() || b.as_symbol().is_some() {
            return Ok(a == b);
        }
        Ok(vm.order_primitives(a, b)? == Some(Ordering::Equal))
    }

    /// InstanceofOperator.
    pub fn instance_of(self, vm: &mut Vm, constructor: Value) -> JsResult<bool> {
        if !constructor.is_object() {
            throw!(vm, TypeError, "Right-hand side of 'instanceof' is not an object");
        }
        let method = constructor.get_method(vm, WellKnown::HasInstance)?;
        let typed = method.and_then(|method| Some(method.as_object()?.native_spec()?.typed));
        match (method, constructor.as_object().filter(|object| object.is_callable())) {
            (_, Some(function)) if matches!(typed, Some(Typed::Inline(Inline::FunctionHasInstance))) => {
                self.inherits_prototype_of(vm, function)
            }
            (Some(method), _) => vm.call(method, constructor, &[self]).map(Value::to_boolean),
            (None, Some(function)) => self.inherits_prototype_of(vm, function),
            (None, None) => throw!(vm, TypeError, "Right-hand side of 'instanceof' is not callable"),
        }
    }

    /// OrdinaryHasInstance.
    pub fn inherits_prototype_of(self, vm: &mut Vm, function: Object) -> JsResult<bool> {
        if let Some(target) = function.data::<super::Bound>(vm).map(|bound| bound.target) {
            return vm.check_native_stack().and_then(|()| self.instance_of(vm, target.into()));
        }
        let Some(object) = self.as_object() else { return Ok(false) };
        let prototype = function.get(vm, vm.names.prototype)?;
        match prototype.as_object() {
            Some(prototype) => object.inherits_from(vm, prototype),
            None => throw!(
                vm,
                TypeError,
                "Function has non-object prototype '{}' in instanceof check",
                prototype.describe(vm)
            ),
        }
    }
}

impl Object {
    pub fn inherits_from(mut self, vm: &mut Vm, ancestor: Object) -> JsResult<bool> {
        if let Some(answer) = self.inherits(vm, ancestor) {
            return Ok(answer);
        }
        while let Some(parent) = self.get_prototype_of(vm)? {
            if parent == ancestor {
                return Ok(true);
            }
            // Proxies can make a chain without end.
            vm.poll()?;
            self = parent;
        }
        Ok(false)
    }
}

impl Vm {
    pub fn binary(&mut self, op: BinaryOp, mut a: Value, mut b: Value) -> JsResult<Value> {
        if let (Some(a), Some(b)) = (a.as_bigint(), b.as_bigint()) {
            return self.bigint_arithmetic(op, a.get(), b.get());
        }
        if op == BinaryOp::Add {
            (a, b) = (a.to_primitive(self, Hint::Default)?, b.to_primitive(self, Hint::Default)?);
            if a.is_string() || b.is_string() {
                let (a, b) = (a.to_string(self)?, b.to_string(self)?);
                return a.concat(self, b).map(Value::from);
            }
        }
        let (a, b) = (a.to_numeric(self)?, b.to_numeric(self)?);
        if let Some(result) = a.as_int().zip(b.as_int()).and_then(|(a, b)| int_arithmetic(op, a, b)) {
            return Ok(Value::int(result));
        }
        match (a.unpack(), b.unpack()) {
            (Unpacked::Number(a), Unpacked::Number(b)) => Ok(double_arithmetic(op, a, b)),
            (Unpacked::BigInt(a), Unpacked::BigInt(b)) => self.bigint_arithmetic(op, a.get(), b.get()),
            _ => throw!(self, TypeError, "Cannot mix BigInt and other types, use explicit conversions"),
        }
    }

    /// Applies an operator to a value and a small constant of the value's own numeric type: `++` is `Add` 1, `-` is
    /// `Mul` -1, and `~` is `Xor` -1.
    pub fn unary(&mut self, op: BinaryOp, operand: Value, constant: i32) -> JsResult<Value> {
        let operand = operand.to_numeric(self)?;
        match operand.as_bigint() {
            Some(bigint) => self.bigint_arithmetic(op, bigint.get(), BigInt::from(i64::from(constant)).as_ref()),
            None => self.binary(op, operand, Value::int(constant)),
        }
    }

    pub fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> JsResult<bool> {
        match comparison {
            Comparison::StrictEq | Comparison::StrictNe => {
                Ok(a.strict_equals(self, b) == (comparison == Comparison::StrictEq))
            }
            Comparison::Eq | Comparison::Ne => Ok(a.loose_equals(self, b)? == (comparison == Comparison::Eq)),
            _ if let (Some(a), Some(b)) = (a.as_bigint(), b.as_bigint()) => {
                Ok(comparison.holds_for(Some(a.get().cmp(&b.get()))))
            }
            _ => {
                let (a, b) = (a.to_primitive(self, Hint::Number)?, b.to_primitive(self, Hint::Number)?);
                Ok(comparison.holds_for(self.order_primitives(a, b)?))
            }
        }
    }

    fn order_primitives(&mut self, a: Value, b: Value) -> JsResult<Option<Ordering>> {
        Ok(match (a.unpack(), b.unpack()) {
            (Unpacked::String(a), Unpacked::String(b)) => Some(a.units(self).cmp(&b.units(self))),
            (Unpacked::BigInt(a), Unpacked::BigInt(b)) => Some(a.get().cmp(&b.get())),
            (Unpacked::BigInt(a), Unpacked::String(b)) => b.to_bigint(self)?.map(|b| a.get().cmp(&b.get())),
            (Unpacked::BigInt(a), _) => a.get().compare_f64(b.to_number(self)?),
            (_, Unpacked::BigInt(_)) => self.order_primitives(b, a)?.map(Ordering::reverse),
            _ => a.to_number(self)?.partial_cmp(&b.to_number(self)?),
        })
    }

    /// `object[key]`.
    #[inline]
    pub fn get_element(&mut self, object: Value, key: Value) -> JsResult<Value> {
        let known = key.as_string().and_then(|name| self.shared_slot(object, name.known_key()?.bits()));
        known.map_or_else(|| self.get_uncached_element(object, key), |(_, place)| Ok(place.get()))
    }

    #[inline(never)]
    fn get_uncached_element(&mut self, object: Value, key: Value) -> JsResult<Value> {
        if object.is_nullish() && key.is_object() {
            throw!(self, TypeError, "Cannot read properties of {}", object.describe(self));
        }
        let key = key.to_key(self)?;
        match object.as_object() {
            Some(object) => object.get_keyed(self, key),
            None => object.get(self, key),
        }
    }

    /// `object[key] = value`.
    pub fn set_element(&mut self, object: Value, key: Value, value: Value, strict: bool) -> JsResult<()> {
        if object.is_nullish() && key.is_object() {
            throw!(self, TypeError, "Cannot set properties of {}", object.describe(self));
        }
        let key = key.to_key(self)?;
        match object.as_object() {
            Some(object) => object.set_keyed(self, key, value, strict),
            None => object.set_property(self, key, value, strict),
        }
    }

    /// `key in object`.
    pub fn has_element(&mut self, object: Value, key: Value) -> JsResult<bool> {
        let Some(object) = object.as_object() else {
            let key = key.as_string().map(|key| key.to_rust(self)).unwrap_or_else(|| key.describe(self));
            let object = object.as_string().map(|text| text.to_rust(self)).unwrap_or_else(|| object.describe(self));
            throw!(self, TypeError, "Cannot use 'in' operator to search for '{key}' in {object}");
        };
        let key = key.to_key(self)?;
        object.has_keyed(self, key)
    }
}
