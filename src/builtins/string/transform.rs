//! The methods that make one string from another.

use std::ops::Range;

use super::output::{build_piecewise, finish_text, start_text};
use super::{build, integer, position, this_string};
use crate::runtime::{Args, JsResult, JsString, Value, Vm, is_trimmed};
use crate::unicode::{Case, CodeUnit, NormalForm, Units};
use crate::{throw, with_units};

#[inline(always)]
fn part(vm: &mut Vm, string: JsString, Range { start, end }: Range<usize>) -> JsResult<Value> {
    Ok(string.substring(vm, start..end.max(start)).into())
}

#[inline(always)]
fn relative(vm: &mut Vm, value: Value, string: JsString, default: usize) -> JsResult<usize> {
    Ok(value.to_relative_index(vm, string.len() as u64, default as u64)? as usize)
}

pub fn slice(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    let range = relative(vm, args.get(0), string, 0)?..relative(vm, args.get(1), string, string.len())?;
    part(vm, string, range)
}

pub fn substring(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    let (a, b) = (position(vm, args.get(0), string.len(), 0)?, position(vm, args.get(1), string.len(), string.len())?);
    part(vm, string, a.min(b)..a.max(b))
}

pub fn substr(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    let start = relative(vm, args.get(0), string, 0)?;
    let length = position(vm, args.get(1), string.len() - start, string.len() - start)?;
    part(vm, string, start..start + length)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ends {
    Start,
    End,
    Both,
}

/// TrimString.
pub fn trim(vm: &mut Vm, args: Args, ends: Ends) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    let range = with_units!(string.units(vm), |units| {
        let start = units.iter().take_while(|&&unit| ends != Ends::End && is_trimmed(unit.unit())).count();
        let trailing = units[start..].iter().rev().take_while(|&&unit| ends != Ends::Start && is_trimmed(unit.unit()));
        start..units.len() - trailing.count()
    });
    part(vm, string, range)
}

pub fn concat(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let mut result = this_string(vm, args)?;
    for more in args.as_slice() {
        let more = more.to_string(vm)?;
        result = result.concat(vm, more)?;
    }
    Ok(result.into())
}

/// The first `length` code units of endless repetitions.
fn cycled(vm: &mut Vm, string: JsString, length: usize) -> JsResult<JsString> {
    /// Longer repetitions are ropes of these, which cost nothing until they are read.
    const CHUNK: usize = 512;
    const SHORT: usize = 32;
    vm.check_rope(length, string.is_wide())?;
    if length <= string.len() {
        return Ok(string.substring(vm, 0..length));
    }
    if let (Units::Latin1(bytes), ..=SHORT) = (string.units(vm), length) {
        let mut block = [bytes[0]; SHORT];
        if bytes.len() > 1 {
            block[..length].iter_mut().zip(bytes.iter().cycle()).for_each(|(to, &from)| *to = from);
        }
        return Ok(vm.string(Units::Latin1(&block[..length])));
    }
    if length <= CHUNK {
        let (units, mut text) = (string.units(vm), start_text(vm));
        text.push_units(units);
        text.cycle_to(length);
        return finish_text(vm, text);
    }
    let half_length = (length / 2 / string.len()).max(1) * string.len();
    let half = cycled(vm, string, half_length)?;
    let most = if 2 * half_length <= length { half.concat(vm, half)? } else { half };
    let rest = cycled(vm, string, length - most.len())?;
    most.concat(vm, rest)
}

pub fn repeat(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (string, count) = (this_string(vm, args)?, args.get(0).to_integer(vm)?);
    if count < 0.0 || count.is_infinite() {
        throw!(vm, RangeError, "Invalid count value: {}", args.get(0).describe(vm));
    }
    cycled(vm, string, string.len().saturating_mul(count as usize)).map(Value::from)
}

/// StringPaddingBuiltinsImpl.
pub fn pad(vm: &mut Vm, args: Args, at_start: bool) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    let missing = (integer(vm, args.get(0))?.max(0) as usize).saturating_sub(string.len());
    if missing == 0 {
        return Ok(string.into());
    }
    let filler = if args.get(1).is_undefined() { vm.string(" ") } else { args.get(1).to_string(vm)? };
    let padding = if filler.is_empty() { filler } else { cycled(vm, filler, missing)? };
    if at_start { padding.concat(vm, string) } else { string.concat(vm, padding) }.map(Value::from)
}

pub fn change_case(vm: &mut Vm, args: Args, case: Case) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    match string.units(vm) {
        Units::Latin1(bytes) if bytes.is_ascii() => {
            let first = if case == Case::Lower { b'A' } else { b'a' };
            let change = move |byte: u8| u8::from(byte.wrapping_sub(first) < 26) << 5;
            let unchanged = bytes.iter().fold(0, |any, &byte| any | change(byte)) == 0;
            Ok(if unchanged { string } else { vm.mapped_string(bytes, |byte| byte ^ change(byte)) }.into())
        }
        units => {
            let has_context = case.needs_context(units);
            build_piecewise(vm, units, &|unit| !has_context || unit == b' '.into(), &|piece, text| {
                case.convert(piece, text)
            })
        }
    }
}

pub fn normalize(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    let name = args.get(0).defined().map(|name| name.to_string(vm)).transpose()?;
    let form = match name.map(|name| name.to_rust(vm)).as_deref() {
        None | Some("NFC") => NormalForm::Nfc,
        Some("NFD") => NormalForm::Nfd,
        Some("NFKC") => NormalForm::Nfkc,
        Some("NFKD") => NormalForm::Nfkd,
        Some(_) => throw!(vm, RangeError, "The normalization form should be one of NFC, NFD, NFKC, NFKD."),
    };
    if form.trivially_holds(string.units(vm)) {
        return Ok(string.into());
    }
    let units = string.units(vm);
    build_piecewise(vm, units, &NormalForm::surely_starts_segment, &|piece, text| {
        text.push_units(form.apply(piece).units())
    })
}

pub fn to_well_formed(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    if string.units(vm).is_well_formed() {
        return Ok(string.into());
    }
    let units = string.units(vm);
    build_piecewise(vm, units, &|_| true, &|piece, text| text.push_str(&piece.to_string()))
}

/// CreateHTML.
pub fn html(vm: &mut Vm, args: Args, tag: &str, attribute: &str) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    build(vm, |vm, text| {
        text.push_str(&format!("<{tag}"));
        if !attribute.is_empty() {
            text.push_str(&format!(" {attribute}=\""));
            for unit in args.get(0).to_string(vm)?.units(vm).iter() {
                if unit == b'"'.into() {
                    text.push_str("&quot;")
                } else {
                    text.push(unit)
                }
                vm.check_text(text)?;
            }
            text.push_str("\"");
        }
        text.push_str(">");
        text.push_units(string.units(vm));
        text.push_str(&format!("</{tag}>"));
        Ok(())
    })
}
