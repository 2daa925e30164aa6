//! Spelling text as a pattern, and a pattern as a literal.

use crate::builtins::string::build;
use crate::number::DIGITS;
use crate::runtime::{Args, JsResult, Value, Vm};
use crate::throw;
use crate::unicode::{Text, Units, is_line_terminator, is_whitespace};

/// `RegExp.escape`.
pub fn escape(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some(string) = args.get(0).as_string() else { throw!(vm, TypeError, "Input argument must be a string") };
    build(vm, |vm, out| {
        for point in string.units(vm).code_points() {
            match u8::try_from(point) {
                Ok(byte) if b"^$\\.*+?()[]{}|/".contains(&byte) => out.push_units(Units::Latin1(&[b'\\', byte])),
                Ok(byte @ 0x09..=0x0D) => out.push_units(Units::Latin1(&[b'\\', b"tnvfr"[usize::from(byte - 0x09)]])),
                // A first letter or digit could otherwise continue an escape that the text is appended to.
                Ok(byte)
                    if byte.is_ascii_alphanumeric() && out.is_empty()
                        || b",-=<>#&!%:;@~'`\"".contains(&byte)
                        || is_whitespace(point) =>
                {
                    out.push_units(Units::Latin1(&[
                        b'\\',
                        b'x',
                        DIGITS[usize::from(byte >> 4)],
                        DIGITS[usize::from(byte & 15)],
                    ]));
                }
                _ if is_whitespace(point) || is_line_terminator(point) || char::from_u32(point).is_none() => {
                    out.push_str(&format!("\\u{point:04x}"));
                }
                _ => out.push_code_point(point),
            }
            vm.check_text(out)?;
        }
        Ok(())
    })
}

/// EscapeRegExpPattern.
pub fn source_text(pattern: Units) -> Text {
    if pattern.is_empty() {
        return Text::from("(?:)");
    }
    let mut text = Text::with_capacity(pattern.len());
    let (mut in_class, mut escaped) = (false, false);
    for unit in pattern.iter() {
        let spelling = match unit {
            0x0A => "n",
            0x0D => "r",
            0x2028 => "u2028",
            0x2029 => "u2029",
            0x2F if !in_class => "/",
            _ => "",
        };
        if spelling.is_empty() {
            text.push(unit);
        } else {
            text.push_str(if escaped { "" } else { "\\" });
            text.push_str(spelling);
        }
        if !escaped && matches!(unit, 0x5B | 0x5D) {
            in_class = unit == 0x5B;
        }
        escaped = !escaped && unit == 0x5C;
    }
    text
}
