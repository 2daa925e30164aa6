//! Conversions between strings and bytes.

use std::borrow::Cow;

use super::output::push_utf8;
use super::system;
use crate::builtins::typed_array::codec::{BASE64, BASE64_URL, LastChunk, Notation, decode_hex};
use crate::runtime::{Args, ElementType, ErrorKind, JsResult, JsString, Member, Object, Span, TypedArray, Value, Vm};
use crate::unicode::{CodeUnit, Text, Units};
use crate::with_units;

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Utf8,
    Utf16,
    Latin1,
    Ascii,
    Base64,
    Base64Url,
    Hex,
}

/// The first name of each is the usual one.
const NAMES: &[(&str, Encoding)] = &[
    ("utf8", Encoding::Utf8),
    ("utf-8", Encoding::Utf8),
    ("utf16le", Encoding::Utf16),
    ("utf-16le", Encoding::Utf16),
    ("ucs2", Encoding::Utf16),
    ("ucs-2", Encoding::Utf16),
    ("latin1", Encoding::Latin1),
    ("binary", Encoding::Latin1),
    ("ascii", Encoding::Ascii),
    ("base64", Encoding::Base64),
    ("base64url", Encoding::Base64Url),
    ("hex", Encoding::Hex),
];

pub static NATIVES: &[Member] = &[
    Member::method("normalize", 1, |vm, args| {
        let encoding = Encoding::named(vm, args.get(0));
        let name = NAMES.iter().find(|(_, known)| Some(*known) == encoding);
        Ok(name.map(|(name, _)| vm.static_string(name).into()).unwrap_or_default())
    }),
    // (text, encoding, prototype)
    Member::method("encode", 3, |vm, args| {
        let bytes = encode(vm, args.get(0), args.get(1))?;
        new_bytes(vm, &bytes, args.get(2).as_object())
    }),
    Member::method("byteLength", 2, |vm, args| Ok(encode(vm, args.get(0), args.get(1))?.len().into())),
    // (bytes, encoding, start, end)
    Member::method("decode", 4, |vm, args| {
        let encoding = Encoding::of(vm, args.get(1))?;
        let start = args.get(2).to_integer(vm)? as usize;
        let end = args.get(3).defined().map_or(Ok(f64::INFINITY), |end| end.to_integer(vm))? as usize;
        let bytes = system::bytes(vm, "buffer", args.get(0))?.clip(start..end.max(start));
        encoding.decode_from(vm, Source::Heap(bytes)).map(Value::from)
    }),
    // These two give `undefined` for a text that is not valid.
    Member::method("btoa", 1, |vm, args| {
        let text = args.get(0).to_string(vm)?.units(vm);
        let is_valid = matches!(text, Units::Latin1(_)) || text.iter().all(|unit| unit <= 0xFF);
        let digits = is_valid.then(|| Encoding::Base64.decode(vm, &text.saturated_bytes())).transpose()?;
        Ok(digits.map(Value::from).unwrap_or_default())
    }),
    Member::method("atob", 1, |vm, args| {
        let decoded =
            BASE64.decode(&args.get(0).to_string(vm)?.units(vm).saturated_bytes(), LastChunk::Loose, usize::MAX);
        Ok(if decoded.is_valid { vm.string(Units::Latin1(&decoded.bytes)).into() } else { Value::UNDEFINED })
    }),
    // (source, target, offset, start, end): copies as much as fits, and gives how much that was.
    Member::method("copy", 5, |vm, args| {
        let (offset, start) = (args.get(2).to_integer(vm)? as usize, args.get(3).to_integer(vm)? as usize);
        let end = args.get(4).defined().map_or(Ok(f64::INFINITY), |end| end.to_integer(vm))? as usize;
        let (source, target) = two_arrays(vm, args)?;
        let target = target.clip(offset..usize::MAX);
        let source = source.clip(start..end.max(start)).clip(0..target.len());
        target.copy_from(vm, source);
        Ok(source.len().into())
    }),
    Member::method("isUtf8", 1, |vm, args| {
        Ok(str::from_utf8(system::bytes(vm, "input", args.get(0))?.get(vm)).is_ok().into())
    }),
    Member::method("compare", 2, |vm, args| {
        let (a, b) = two_arrays(vm, args)?;
        Ok((a.get::<u8>(vm).cmp(b.get(vm)) as i32).into())
    }),
    // (bytes, needle, from, backwards)
    Member::method("search", 4, |vm, args| {
        let (from, (bytes, needle)) = (args.get(2).to_integer(vm)? as usize, two_arrays(vm, args)?);
        let (bytes, needle) = (Units::Latin1(bytes.get(vm)), Units::Latin1(needle.get(vm)));
        let from = from.min(bytes.len());
        let found = if args.get(3).to_boolean() { bytes.rfind(needle, from) } else { bytes.find(needle, from) };
        Ok(found.map_or(Value::int(-1), Value::from))
    }),
];

fn two_arrays(vm: &mut Vm, args: Args) -> JsResult<(Span, Span)> {
    Ok((system::bytes(vm, "buf1", args.get(0))?, system::bytes(vm, "buf2", args.get(1))?))
}

/// The bytes of a string in the named encoding.
pub fn encode<'a>(vm: &mut Vm, text: Value, encoding: Value) -> JsResult<Cow<'a, [u8]>> {
    let encoding = Encoding::of(vm, encoding)?;
    Ok(encoding.encode(text.to_string(vm)?.units(vm)))
}

/// A new `Uint8Array`, or an instance of a class that extends it.
pub fn new_bytes(vm: &mut Vm, bytes: &[u8], prototype: Option<Object>) -> JsResult<Value> {
    let array = TypedArray::new(vm, ElementType::Uint8, prototype, bytes.len() as u64)?;
    array.checked_span(vm)?.get_mut(vm).copy_from_slice(bytes);
    Ok(array.into())
}

impl Encoding {
    fn named(vm: &mut Vm, name: Value) -> Option<Encoding> {
        match name.as_string().map(|name| name.units(vm)) {
            _ if !name.to_boolean() => Some(Encoding::Utf8),
            Some(Units::Latin1(name)) => {
                NAMES.iter().find(|row| name.eq_ignore_ascii_case(row.0.as_bytes())).map(|row| row.1)
            }
            Some(name) => NAMES.iter().find(|row| name == row.0).map(|row| row.1),
            None => None,
        }
    }

    /// UTF-8 if the name is absent.
    pub fn of(vm: &mut Vm, name: Value) -> JsResult<Encoding> {
        if let Some(encoding) = Encoding::named(vm, name) {
            return Ok(encoding);
        }
        let message = format!("Unknown encoding: {}", name.to_string(vm)?.to_rust(vm));
        Err(system::coded(vm, ErrorKind::TypeError, "ERR_UNKNOWN_ENCODING", &message))
    }

    pub fn encode(self, text: Units) -> Cow<[u8]> {
        let low_bytes = || text.iter().map(|unit| unit as u8);
        Cow::Owned(match (self, text) {
            (Encoding::Latin1 | Encoding::Ascii, Units::Latin1(bytes)) => return bytes.into(),
            (Encoding::Utf8, Units::Latin1(bytes)) if bytes.is_ascii() => return bytes.into(),
            (Encoding::Latin1 | Encoding::Ascii, _) => low_bytes().collect(),
            (Encoding::Utf8, _) => {
                let mut bytes = Vec::with_capacity(text.len());
                push_utf8(&mut bytes, text);
                bytes
            }
            (Encoding::Utf16, _) => {
                with_units!(text, |units| units.iter().map(|unit| unit.unit().to_le_bytes()).collect::<Vec<_>>())
                    .into_flattened()
            }
            (Encoding::Hex, _) => decode_hex(&Encoding::Latin1.encode(text), usize::MAX).bytes,
            // Node takes either alphabet, skips what is in neither, and stops at padding.
            (Encoding::Base64 | Encoding::Base64Url, _) => {
                let alphabet = if self == Encoding::Base64 { &BASE64 } else { &BASE64_URL };
                let decoded = alphabet.decode(&text.saturated_bytes(), LastChunk::Loose, usize::MAX);
                if decoded.is_valid {
                    return decoded.bytes.into();
                }
                let digit = |byte: u8| match byte {
                    b'-' | b'+' => Some(b'+'),
                    b'_' | b'/' => Some(b'/'),
                    _ => byte.is_ascii_alphanumeric().then_some(byte),
                };
                let digits: Vec<u8> = low_bytes().take_while(|&byte| byte != b'=').filter_map(digit).collect();
                BASE64.decode(&digits, LastChunk::Loose, usize::MAX).bytes
            }
        })
    }

    pub fn decode(self, vm: &mut Vm, bytes: &[u8]) -> JsResult<JsString> {
        self.decode_from(vm, Source::Slice(bytes))
    }

    fn decode_from(self, vm: &mut Vm, source: Source) -> JsResult<JsString> {
        let (bytes, len) = (source.get(vm), source.get(vm).len());
        let notation = match self {
            Encoding::Hex => Notation::Hex,
            Encoding::Base64 => Notation::Base64 { alphabet: &BASE64, pads: true },
            Encoding::Base64Url => Notation::Base64 { alphabet: &BASE64_URL, pads: false },
            Encoding::Utf8 if !bytes.is_ascii() => {
                let text =
                    Text::from(&*str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from));
                return new_string(vm, text.units());
            }
            Encoding::Utf16 => {
                let units: Vec<u16> = bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
                return new_string(vm, Units::Utf16(&units));
            }
            Encoding::Utf8 | Encoding::Latin1 | Encoding::Ascii => {
                let mask = if self == Encoding::Ascii { 0x7F } else { 0xFF };
                return vm.filled_string(len, &|vm, text| {
                    text.iter_mut().zip(source.get(vm)).for_each(|(unit, byte)| *unit = byte & mask)
                });
            }
        };
        vm.filled_string(notation.length_for(len), &|vm, text| notation.write(source.get(vm), text))
    }
}

/// Bytes to decode. Those in the heap cannot be borrowed while the string is allocated.
#[derive(Clone, Copy)]
enum Source<'a> {
    Slice(&'a [u8]),
    Heap(Span),
}

impl<'a> Source<'a> {
    fn get(self, vm: &'a Vm) -> &'a [u8] {
        match self {
            Source::Slice(bytes) => bytes,
            Source::Heap(span) => span.get(vm),
        }
    }
}

fn new_string(vm: &mut Vm, text: Units) -> JsResult<JsString> {
    vm.check_string_length(text.len()).map(|()| vm.string(text))
}
