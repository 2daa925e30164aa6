//! The methods of Uint8Array for base64 and hexadecimal (§23.3).

use std::borrow::Cow;

use super::codec::{Alphabet, BASE64, BASE64_URL, Decoded, LastChunk, Notation, decode_hex};
use crate::runtime::{Args, ElementType, JsResult, JsString, Object, TypedArray, Value, Vm};
use crate::{error, throw};

fn this_bytes(vm: &mut Vm, args: Args) -> JsResult<TypedArray> {
    let this = TypedArray::of(args.this()).filter(|array| array.element() == ElementType::Uint8);
    this.ok_or_else(|| args.incompatible_receiver(vm, "Uint8Array"))
}

fn input(vm: &mut Vm, args: Args) -> JsResult<JsString> {
    args.get(0).as_string().ok_or_else(|| args.get(0).is_not(vm, "a string"))
}

fn narrow(vm: &mut Vm, text: JsString) -> Cow<'static, [u8]> {
    text.units(vm).saturated_bytes()
}

#[derive(Clone, Copy)]
struct Options(Option<Object>);

impl Options {
    fn new(vm: &mut Vm, options: Value) -> JsResult<Options> {
        options.defined().map(|options| options.expect_object(vm)).transpose().map(Options)
    }

    fn get(self, vm: &mut Vm, name: &'static str) -> JsResult<Value> {
        self.0.map_or(Ok(Value::UNDEFINED), |options| options.get(vm, name))
    }

    /// The meaning of one of the words. The first is the default.
    fn choice<T: Copy>(self, vm: &mut Vm, name: &'static str, words: &[(&str, T)]) -> JsResult<T> {
        let Some(value) = self.get(vm, name)?.defined() else { return Ok(words[0].1) };
        let found = value.as_string().and_then(|given| words.iter().find(|word| given.units(vm) == word.0));
        found.map(|word| word.1).ok_or_else(|| error!(vm, TypeError, "Invalid {name} option: {}", value.describe(vm)))
    }

    fn alphabet(self, vm: &mut Vm) -> JsResult<&'static Alphabet> {
        self.choice(vm, "alphabet", &[("base64", &BASE64), ("base64url", &BASE64_URL)])
    }
}

/// Reads the arguments, and gives the function that decodes up to a limit.
fn base64_decoder(vm: &mut Vm, args: Args) -> JsResult<impl Fn(usize) -> Decoded + use<>> {
    let (text, options) = (input(vm, args)?, Options::new(vm, args.get(1))?);
    let alphabet = options.alphabet(vm)?;
    let ways = [
        ("loose", LastChunk::Loose),
        ("strict", LastChunk::Strict),
        ("stop-before-partial", LastChunk::StopBeforePartial),
    ];
    let last_chunk = options.choice(vm, "lastChunkHandling", &ways)?;
    let text = narrow(vm, text);
    Ok(move |limit| alphabet.decode(&text, last_chunk, limit))
}

fn hex_decoder(vm: &mut Vm, args: Args) -> JsResult<impl Fn(usize) -> Decoded + use<>> {
    let text = input(vm, args).map(|text| narrow(vm, text))?;
    Ok(move |limit| match text.len() % 2 {
        0 => decode_hex(&text, limit),
        _ => Decoded { bytes: Vec::new(), read: 0, is_valid: false },
    })
}

/// Stores what was decoded, and then reports any error.
fn store(vm: &mut Vm, array: TypedArray, decoded: &Decoded, encoding: &str) -> JsResult<()> {
    array.checked_span(vm)?.get_mut(vm)[..decoded.bytes.len()].copy_from_slice(&decoded.bytes);
    if !decoded.is_valid {
        throw!(vm, SyntaxError, "The text is not valid {encoding} from position {} on", decoded.read);
    }
    Ok(())
}

fn create(vm: &mut Vm, decode: &dyn Fn(usize) -> Decoded, encoding: &str) -> JsResult<Value> {
    let decoded = decode(usize::MAX);
    let array = TypedArray::new(vm, ElementType::Uint8, None, decoded.bytes.len() as u64)?;
    store(vm, array, &decoded, encoding).map(|()| array.into())
}

fn overwrite(vm: &mut Vm, array: TypedArray, decode: &dyn Fn(usize) -> Decoded, encoding: &str) -> JsResult<Value> {
    let (decoded, progress) = (decode(array.checked_len(vm)?), vm.new_object());
    store(vm, array, &decoded, encoding)?;
    progress.create_data_property(vm, "read", decoded.read)?;
    progress.create_data_property(vm, "written", decoded.bytes.len())?;
    Ok(progress.into())
}

pub fn from_base64(vm: &mut Vm, args: Args) -> JsResult<Value> {
    base64_decoder(vm, args).and_then(|decode| create(vm, &decode, "base64"))
}

pub fn from_hex(vm: &mut Vm, args: Args) -> JsResult<Value> {
    hex_decoder(vm, args).and_then(|decode| create(vm, &decode, "hexadecimal"))
}

pub fn set_from_base64(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (array, decode) = (this_bytes(vm, args)?, base64_decoder(vm, args)?);
    overwrite(vm, array, &decode, "base64")
}

pub fn set_from_hex(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (array, decode) = (this_bytes(vm, args)?, hex_decoder(vm, args)?);
    overwrite(vm, array, &decode, "hexadecimal")
}

pub fn to_base64(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (array, options) = (this_bytes(vm, args)?, Options::new(vm, args.get(0))?);
    let (alphabet, pads) = (options.alphabet(vm)?, !options.get(vm, "omitPadding")?.to_boolean());
    spell(vm, array, Notation::Base64 { alphabet, pads })
}

pub fn to_hex(vm: &mut Vm, args: Args) -> JsResult<Value> {
    this_bytes(vm, args).and_then(|array| spell(vm, array, Notation::Hex))
}

fn spell(vm: &mut Vm, array: TypedArray, notation: Notation) -> JsResult<Value> {
    let span = array.checked_span(vm)?;
    vm.filled_string(notation.length_for(span.len()), &|vm, text| notation.write(span.get(vm), text)).map(Value::from)
}
