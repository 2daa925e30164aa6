//! The URI functions of §19.2.6, and Annex B's `escape` and `unescape`.

use super::string::build;
use crate::error;
use crate::runtime::{Args, JsResult, Value, Vm};
use crate::unicode::{Text, Units};

/// What gives a URI its structure, and so is neither encoded nor decoded in a whole one.
const RESERVED: &[u8] = b";/?:@&=+$,#";
const MARKS: &[u8] = b"-_.!~*'()";
const PERCENT: Units = Units::Latin1(b"%");

pub fn encode_uri(vm: &mut Vm, args: Args) -> JsResult<Value> {
    encode(vm, args, &const { alphanumerics_and(&[MARKS, RESERVED]) })
}

pub fn encode_uri_component(vm: &mut Vm, args: Args) -> JsResult<Value> {
    encode(vm, args, &const { alphanumerics_and(&[MARKS]) })
}

pub fn decode_uri(vm: &mut Vm, args: Args) -> JsResult<Value> {
    decode(vm, args, RESERVED)
}

pub fn decode_uri_component(vm: &mut Vm, args: Args) -> JsResult<Value> {
    decode(vm, args, b"")
}

fn push_hex(text: &mut Text, prefix: &str, value: u16, digits: u32) {
    prefix.bytes().for_each(|byte| text.push(byte.into()));
    (0..digits).rev().for_each(|digit| text.push(b"0123456789ABCDEF"[usize::from(value >> (4 * digit) & 15)].into()));
}

/// The number that follows `prefix` at `start`, in exactly so many hexadecimal digits.
fn hex_at(text: Units, start: usize, prefix: &str, digits: usize) -> Option<u16> {
    let mut units = (start..).map(|index| text.get(index));
    prefix.bytes().all(|byte| units.next() == Some(Some(byte.into()))).then_some(())?;
    units.take(digits).try_fold(0, |value, unit| Some(value << 4 | char::from_u32(unit?.into())?.to_digit(16)? as u16))
}

/// A flag for each ASCII character.
const fn alphanumerics_and(mut lists: &[&[u8]]) -> [bool; 128] {
    let (mut members, mut index) = ([false; 128], 0);
    while index < members.len() {
        members[index] = (index as u8).is_ascii_alphanumeric();
        index += 1;
    }
    while let [list, others @ ..] = lists {
        let mut list = *list;
        while let [byte, rest @ ..] = list {
            (members[*byte as usize], list) = (true, rest);
        }
        lists = others;
    }
    members
}

/// Copies the characters of the argument that are `kept`, and lets `escape` spell the others, if it can.
fn add_escapes(
    vm: &mut Vm,
    args: Args,
    kept: &[bool; 128],
    escape: fn(u32, &mut Text) -> Option<()>,
) -> JsResult<Value> {
    let source = args.get(0).to_string(vm)?.units(vm);
    build(vm, |vm, text| {
        let mut position = 0;
        while let Some(point) = source.code_point_at(position) {
            if kept.get(point as usize) == Some(&true) {
                text.push(point as u16);
            } else {
                escape(point, text).ok_or_else(|| error!(vm, UriError, "URI malformed"))?;
                vm.check_text(text)?;
            }
            position += 1 + usize::from(point > 0xFFFF);
        }
        Ok(())
    })
}

fn encode(vm: &mut Vm, args: Args, kept: &[bool; 128]) -> JsResult<Value> {
    add_escapes(vm, args, kept, |point, text| {
        char::from_u32(point)?.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| push_hex(text, "%", byte.into(), 2));
        Some(())
    })
}

/// The character whose UTF-8 bytes are escaped from `start` on.
fn escaped_character(source: Units, start: usize) -> Option<char> {
    let length = hex_at(source, start, "%", 2).map(|first| (first as u8).leading_ones().max(1) as usize)?;
    let mut buffer = [0; 4];
    let bytes = buffer.get_mut(..length)?;
    for (index, byte) in bytes.iter_mut().enumerate() {
        *byte = hex_at(source, start + 3 * index, "%", 2)? as u8;
    }
    str::from_utf8(bytes).ok()?.chars().next()
}

/// Copies the argument, but lets `unescape` deal with each `%`, and say how many code units it took.
fn replace_escapes(
    vm: &mut Vm,
    args: Args,
    unescape: &dyn Fn(Units, usize, &mut Text) -> Option<usize>,
) -> JsResult<Value> {
    let source = args.get(0).to_string(vm)?.units(vm);
    build(vm, |vm, text| {
        let mut position = 0;
        while let Some(percent) = source.find(PERCENT, position) {
            text.push_units(source.slice(position..percent));
            position =
                percent + unescape(source, percent, text).ok_or_else(|| error!(vm, UriError, "URI malformed"))?;
            vm.check_text(text)?;
        }
        text.push_units(source.slice(position..source.len()));
        Ok(())
    })
}

fn decode(vm: &mut Vm, args: Args, kept: &[u8]) -> JsResult<Value> {
    replace_escapes(vm, args, &|source, start, text| {
        let character = escaped_character(source, start)?;
        if u8::try_from(character).is_ok_and(|byte| kept.contains(&byte)) {
            text.push_units(source.slice(start..start + 3));
        } else {
            text.push_code_point(character.into());
        }
        Some(3 * character.len_utf8())
    })
}

pub fn escape(vm: &mut Vm, args: Args) -> JsResult<Value> {
    add_escapes(vm, args, &const { alphanumerics_and(&[b"@*_+-./"]) }, |point, text| {
        match char::from_u32(point).filter(|_| point > 0xFFFF) {
            Some(astral) => astral.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| push_hex(text, "%u", unit, 4)),
            None if point > 0xFF => push_hex(text, "%u", point as u16, 4),
            None => push_hex(text, "%", point as u16, 2),
        }
        Some(())
    })
}

pub fn unescape(vm: &mut Vm, args: Args) -> JsResult<Value> {
    replace_escapes(vm, args, &|source, start, text| {
        let escape = |prefix: &str, digits| Some((hex_at(source, start, prefix, digits)?, prefix.len() + digits));
        let (unit, length) = escape("%u", 4).or_else(|| escape("%", 2)).unwrap_or((b'%'.into(), 1));
        text.push(unit);
        Some(length)
    })
}
