//! Primitives and property names.

use std::fmt::Write;

use super::{Inspector, Style, more};
use crate::number;
use crate::runtime::{JsResult, PropertyKey, Unpacked, Value};
use crate::unicode::Units;

/// Strings up to this long are never split into lines.
const SHORT_STRING: usize = 16;

pub(super) fn number_text(number: f64, buffer: &mut number::Buffer) -> &str {
    if number == 0.0 && number.is_sign_negative() { "-0" } else { number::format(number, buffer) }
}

/// The text between quotes of a kind that it does not contain, if there is one.
fn quoted(text: Units) -> String {
    let has = |needle: &[u8]| text.find(Units::Latin1(needle), 0).is_some();
    let quote = match () {
        () if !has(b"'") => '\'',
        () if !has(b"\"") => '"',
        () if !has(b"`") && !has(b"${") => '`',
        () => '\'',
    };
    let mut out = String::with_capacity(text.len() + 2);
    out.push(quote);
    for point in text.code_points() {
        match char::from_u32(point) {
            Some('\x08') => out.push_str("\\b"),
            Some('\t') => out.push_str("\\t"),
            Some('\n') => out.push_str("\\n"),
            Some('\x0C') => out.push_str("\\f"),
            Some('\r') => out.push_str("\\r"),
            Some(letter) if letter == '\\' || letter == quote => out.extend(['\\', letter]),
            Some(letter) if letter.is_control() => _ = write!(out, "\\x{point:02X}"),
            Some(letter) => out.push(letter),
            None => _ = write!(out, "\\u{point:x}"),
        }
    }
    out.push(quote);
    out
}

impl Inspector<'_> {
    pub(super) fn primitive(&mut self, value: Value) -> JsResult<String> {
        let (text, style) = match value.unpack() {
            Unpacked::String(string) => {
                let units = string.units(self.vm);
                return Ok(self.string(units));
            }
            Unpacked::Number(number) => (number_text(number, &mut number::Buffer::default()).into(), Style::Number),
            Unpacked::BigInt(_) => (value.to_string(self.vm)?.to_rust(self.vm) + "n", Style::Number),
            Unpacked::Bool(truth) => (truth.to_string(), Style::Number),
            Unpacked::Symbol(symbol) => (symbol.to_string(), Style::String),
            Unpacked::Null => ("null".into(), Style::Null),
            Unpacked::Undefined | Unpacked::Object(_) => ("undefined".into(), Style::Undefined),
        };
        Ok(self.styled(text, style))
    }

    fn string(&self, whole: Units) -> String {
        let len = whole.len().min(self.options.max_string_length as usize);
        let is_split = !self.options.is_dense_layout()
            && len > SHORT_STRING
            && (len + self.indentation + 4) as f64 > self.options.break_length;
        let breaks = (1..len).filter(|&end| is_split && whole.at(end - 1) == u16::from(b'\n'));
        let (mut out, mut start) = (String::new(), 0);
        for end in breaks.chain([len]) {
            if start > 0 {
                out += " +";
                out += &self.new_line(2);
            }
            out += &self.styled(quoted(whole.slice(start..end)), Style::String);
            start = end;
        }
        if len < whole.len() { out + &more(whole.len() - len, "character") } else { out }
    }

    pub(super) fn key(&mut self, key: PropertyKey, is_enumerable: bool) -> String {
        let name = match key.to_value(self.vm).as_string().map(|name| name.units(self.vm)) {
            None => self.styled(key.to_string(), Style::String),
            Some(name) if name == "__proto__" => return "['__proto__']".into(),
            Some(name) if is_word(name) => name.to_string(),
            Some(name) => self.styled(quoted(name), Style::String),
        };
        if is_enumerable { name } else { format!("[{name}]") }
    }
}

fn is_word(name: Units) -> bool {
    let is_letter = |unit| u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    name.get(0).is_some_and(|first| first > u16::from(b'9')) && name.iter().all(is_letter)
}
