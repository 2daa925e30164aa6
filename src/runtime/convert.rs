//! Type conversions.

use std::borrow::Cow;

use super::{
    CellKind, JsBigInt, JsResult, JsString, List, Object, PropertyKey, Unpacked, Value, Vm, WellKnown, parse_index,
};
use crate::bigint::{BigInt, Ref};
use crate::bytecode::TypeName;
use crate::number::{self, MAX_SAFE_INTEGER};
use crate::unicode::{self, Units};
use crate::{error, throw};

#[derive(Clone, Copy, PartialEq)]
pub enum Hint {
    Default,
    Number,
    String,
}

impl TypeName {
    pub fn text(self) -> &'static str {
        ["undefined", "object", "boolean", "number", "string", "symbol", "bigint", "function"][self as usize]
    }
}

/// Whether `trim` removes the code unit.
pub fn is_trimmed(unit: u16) -> bool {
    unicode::is_whitespace(unit.into()) || unicode::is_line_terminator(unit.into())
}

/// The text without the white space around it, as bytes, in which anything wider is no digit.
pub fn trimmed_bytes(units: Units<'_>) -> Cow<'_, [u8]> {
    if let Units::Latin1(bytes @ [b'!'..=b'~', .., b'!'..=b'~']) = units {
        return bytes.into();
    }
    let start = units.iter().position(|unit| !is_trimmed(unit)).unwrap_or(0);
    let end = units.iter().rposition(|unit| !is_trimmed(unit)).map_or(0, |last| last + 1);
    units.slice(start..end).saturated_bytes()
}

impl JsString {
    pub fn to_number(self, vm: &mut Vm) -> f64 {
        let units = self.units(vm);
        parse_index(units).map_or_else(|| number::parse(&trimmed_bytes(units)), f64::from)
    }

    /// StringToBigInt.
    pub fn to_bigint(self, vm: &mut Vm) -> JsResult<Option<JsBigInt>> {
        let text = trimmed_bytes(self.units(vm));
        Ok(vm.try_bigint(|poll| BigInt::parse_text(&text, poll))?.map(|parsed| JsBigInt::new(vm, parsed.as_ref())))
    }
}

impl Object {
    /// OrdinaryToPrimitive.
    pub fn ordinary_to_primitive(self, vm: &mut Vm, hint: Hint) -> JsResult<Value> {
        for name in if hint == Hint::String { ["toString", "valueOf"] } else { ["valueOf", "toString"] } {
            let method = self.get(vm, name)?;
            if method.is_callable()
                && let result = vm.call(method, self, &[])?
                && !result.is_object()
            {
                return Ok(result);
            }
        }
        throw!(vm, TypeError, "Cannot convert object to primitive value")
    }

    fn to_primitive(self, vm: &mut Vm, hint: Hint) -> JsResult<Value> {
        let method = self.get(vm, WellKnown::ToPrimitive)?;
        if method.is_nullish() {
            return self.ordinary_to_primitive(vm, hint);
        }
        let hint = vm.key(["default", "number", "string"][hint as usize]).to_value(vm);
        match vm.call(method, self, &[hint])? {
            result if result.is_object() => throw!(vm, TypeError, "Cannot convert object to primitive value"),
            result => Ok(result),
        }
    }
}

impl Value {
    #[inline]
    pub fn type_name(self) -> TypeName {
        match self.unpack() {
            Unpacked::Undefined => TypeName::Undefined,
            Unpacked::Bool(_) => TypeName::Boolean,
            Unpacked::Number(_) => TypeName::Number,
            Unpacked::String(_) => TypeName::String,
            Unpacked::Symbol(_) => TypeName::Symbol,
            Unpacked::BigInt(_) => TypeName::BigInt,
            Unpacked::Object(object) if object.is_callable() => TypeName::Function,
            Unpacked::Object(_) | Unpacked::Null => TypeName::Object,
        }
    }

    #[inline(always)]
    pub fn to_boolean(self) -> bool {
        if let Some(number) = self.as_int() {
            return number != 0;
        }
        match self.kind() {
            None => self == Value::TRUE || self.as_number().is_some_and(|number| number.abs() > 0.0),
            Some(CellKind::String) => self.as_string().is_some_and(|string| !string.is_empty()),
            Some(CellKind::BigInt) => self.as_bigint().is_some_and(|bigint| !bigint.get().is_zero()),
            Some(_) => true,
        }
    }

    #[inline]
    pub fn to_primitive(self, vm: &mut Vm, hint: Hint) -> JsResult<Value> {
        self.as_object().map_or(Ok(self), |object| object.to_primitive(vm, hint))
    }

    #[inline(always)]
    pub fn to_number(self, vm: &mut Vm) -> JsResult<f64> {
        self.as_number().map_or_else(|| self.convert_to_number(vm), Ok)
    }

    fn convert_to_number(self, vm: &mut Vm) -> JsResult<f64> {
        match self.unpack() {
            Unpacked::Undefined => Ok(f64::NAN),
            Unpacked::Null => Ok(0.0),
            Unpacked::Bool(truth) => Ok(u8::from(truth).into()),
            Unpacked::Number(number) => Ok(number),
            Unpacked::String(string) => Ok(string.to_number(vm)),
            Unpacked::Symbol(_) => throw!(vm, TypeError, "Cannot convert a Symbol value to a number"),
            Unpacked::BigInt(_) => throw!(vm, TypeError, "Cannot convert a BigInt value to a number"),
            Unpacked::Object(object) => object.to_primitive(vm, Hint::Number)?.to_number(vm),
        }
    }

    /// A number or a BigInt.
    pub fn to_numeric(self, vm: &mut Vm) -> JsResult<Value> {
        match self.to_primitive(vm, Hint::Number)? {
            numeric if numeric.is_number() || numeric.as_bigint().is_some() => Ok(numeric),
            other => other.to_number(vm).map(Value::number),
        }
    }

    #[inline]
    pub fn to_int32(self, vm: &mut Vm) -> JsResult<i32> {
        self.as_int().map_or_else(|| self.to_number(vm).map(number::to_int32), Ok)
    }

    #[inline]
    pub fn to_uint32(self, vm: &mut Vm) -> JsResult<u32> {
        self.to_int32(vm).map(|int| int as u32)
    }

    /// ToIntegerOrInfinity.
    #[inline]
    pub fn to_integer(self, vm: &mut Vm) -> JsResult<f64> {
        match self.as_int() {
            Some(int) => Ok(int.into()),
            None => self.to_number(vm).map(|number| if number.is_nan() { 0.0 } else { number.trunc() + 0.0 }),
        }
    }

    #[inline]
    pub fn to_length(self, vm: &mut Vm) -> JsResult<u64> {
        match self.as_int() {
            Some(int) => Ok(int.max(0) as u64),
            None => Ok(self.to_integer(vm)?.clamp(0.0, MAX_SAFE_INTEGER) as u64),
        }
    }

    /// ToIndex. `what` completes the message "Invalid ...".
    #[inline]
    pub fn to_index(self, vm: &mut Vm, what: &str) -> JsResult<u64> {
        match self.as_int() {
            Some(index @ 0..) => Ok(index as u64),
            _ => self.convert_to_index(vm, what),
        }
    }

    fn convert_to_index(self, vm: &mut Vm, what: &str) -> JsResult<u64> {
        match self.to_integer(vm)? {
            index @ 0.0..=MAX_SAFE_INTEGER => Ok(index as u64),
            index => throw!(vm, RangeError, "Invalid {what}: {}", Value::number(index).describe(vm)),
        }
    }

    /// A position that counts from the end if negative, clamped to `0..=len`; `default` for `undefined`.
    #[inline]
    pub fn to_relative_index(self, vm: &mut Vm, len: u64, default: u64) -> JsResult<u64> {
        if self.is_undefined() {
            return Ok(default);
        }
        let index =
            self.as_int().map_or_else(|| self.to_integer(vm).map(|index| index as i64), |int| Ok(int.into()))?;
        Ok(if index < 0 { len.saturating_add_signed(index) } else { len.min(index as u64) })
    }

    pub fn to_bigint(self, vm: &mut Vm) -> JsResult<JsBigInt> {
        let primitive = self.to_primitive(vm, Hint::Number)?;
        match primitive.unpack() {
            Unpacked::BigInt(bigint) => Ok(bigint),
            Unpacked::Bool(truth) => Ok(JsBigInt::new(vm, if truth { Ref::ONE } else { Ref::ZERO })),
            Unpacked::String(text) => text
                .to_bigint(vm)?
                .ok_or_else(|| error!(vm, SyntaxError, "Cannot convert {} to a BigInt", text.to_rust(vm))),
            _ => throw!(vm, TypeError, "Cannot convert {} to a BigInt", primitive.describe(vm)),
        }
    }

    #[inline(always)]
    pub fn to_string(self, vm: &mut Vm) -> JsResult<JsString> {
        self.as_string().map_or_else(|| self.convert_to_string(vm), Ok)
    }

    fn convert_to_string(self, vm: &mut Vm) -> JsResult<JsString> {
        if let Some(int) = self.as_int() {
            return Ok(if int < 0 { vm.string(int) } else { vm.numeral(int as u32) });
        }
        let word = match self.unpack() {
            Unpacked::Undefined => "undefined",
            Unpacked::Null => "null",
            Unpacked::Bool(true) => "true",
            Unpacked::Bool(false) => "false",
            Unpacked::Number(number) => return Ok(vm.string(number)),
            Unpacked::String(string) => return Ok(string),
            Unpacked::Symbol(_) => throw!(vm, TypeError, "Cannot convert a Symbol value to a string"),
            Unpacked::BigInt(bigint) => {
                let digits = vm.try_bigint(|poll| bigint.get().to_string_radix(10, poll))?;
                return Ok(vm.string(&digits));
            }
            Unpacked::Object(object) => return object.to_primitive(vm, Hint::String)?.to_string(vm),
        };
        Ok(vm.static_string(word))
    }

    #[inline]
    pub fn to_key(self, vm: &mut Vm) -> JsResult<PropertyKey> {
        match (self.as_int(), self.as_string()) {
            (Some(index @ 0..), _) => Ok(PropertyKey::index(index as u32)),
            (_, Some(string)) => Ok(vm.key(string)),
            _ => self.convert_to_key(vm),
        }
    }

    fn convert_to_key(self, vm: &mut Vm) -> JsResult<PropertyKey> {
        let primitive = self.to_primitive(vm, Hint::String)?;
        if let Some(index @ 0..) = primitive.as_exact_int() {
            return Ok(PropertyKey::index(index as u32));
        }
        primitive
            .as_symbol()
            .map_or_else(|| primitive.to_string(vm).map(|string| vm.key(string)), |symbol| Ok(symbol.into()))
    }

    /// A short description for an error message. It runs no script.
    pub fn describe(self, vm: &mut Vm) -> String {
        match self.unpack() {
            Unpacked::String(string) => {
                let units = string.units(vm);
                format!("\"{}{}\"", units.slice(0..units.len().min(80)), if units.len() > 80 { "..." } else { "" })
            }
            Unpacked::Symbol(symbol) => symbol.to_string(),
            Unpacked::BigInt(bigint) if bigint.get().bit_length() > 512 => "a BigInt".into(),
            Unpacked::Object(object) if object.is_array() => "[object Array]".into(),
            Unpacked::Object(object) => format!("#<{}>", object.constructor_name(vm)),
            _ => self.to_string(vm).map(|string| string.to_rust(vm)).unwrap_or_default(),
        }
    }
}

impl Object {
    /// The value of an own or inherited data property, found without running any script.
    pub fn peek(self, vm: &mut Vm, name: &'static str) -> Option<Value> {
        let key = vm.key(name);
        let mut chain = std::iter::successors(Some(self), |object| object.prototype());
        let property = chain.find_map(|object| object.ordinary_get_own_property(vm, key))?;
        property.as_accessor().is_none().then_some(property.value)
    }

    /// The name of the object's constructor, or of its class. It runs no script.
    pub fn constructor_name(self, vm: &mut Vm) -> String {
        let name =
            self.peek(vm, "constructor").and_then(|constructor| constructor.as_object()?.peek(vm, "name")?.as_string());
        name.filter(|name| !name.is_empty()).map_or_else(|| self.class().name.into(), |name| name.to_rust(vm))
    }
}

impl Vm {
    /// An index as a string. The small ones, which keys and coordinates mostly are, are made only once.
    pub fn numeral(&mut self, index: u32) -> JsString {
        const KEPT: u32 = 1024;
        if index >= KEPT {
            return i32::try_from(index).map(|int| self.string(int)).unwrap_or_else(|_| self.string(f64::from(index)));
        }
        let known = self.realm_data().numerals.and_then(|numerals| numerals.get(index as usize)?.as_string());
        known.unwrap_or_else(|| {
            let (string, numerals) =
                (self.string(index as i32), self.realm_data().numerals.unwrap_or_else(|| List::new(self)));
            self.realm_data().numerals = Some(numerals);
            self.heap.touch(self.realm.0.0.raw());
            numerals.as_array().resize_dense(self, numerals.len().max(index as usize + 1));
            numerals.set(self, index as usize, string.into());
            string
        })
    }

    /// An interned string, without allocation after the first time.
    pub fn static_string(&mut self, text: &'static str) -> JsString {
        self.key(text).as_atom().unwrap_or_else(|| self.string(text))
    }
}
