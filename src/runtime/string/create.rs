//! Making strings from text and numbers.

use std::mem::MaybeUninit;

use super::JsString;
use crate::number;
use crate::runtime::{JsResult, Vm};
use crate::unicode::{Text, Units};

/// What a string can be made from.
pub trait IntoJsString {
    fn into_js_string(self, vm: &mut Vm) -> JsString;
}

impl IntoJsString for Units<'_> {
    #[inline]
    fn into_js_string(self, vm: &mut Vm) -> JsString {
        match self.len() {
            0 => vm.names.empty,
            1 => vm.char_string(self.at(0)),
            _ => JsString::copied(&mut vm.heap, self),
        }
    }
}

impl IntoJsString for &Text {
    fn into_js_string(self, vm: &mut Vm) -> JsString {
        vm.string(self.units())
    }
}

impl IntoJsString for &str {
    fn into_js_string(self, vm: &mut Vm) -> JsString {
        if self.is_ascii() { vm.string(Units::Latin1(self.as_bytes())) } else { vm.string(&Text::from(self)) }
    }
}

impl IntoJsString for &String {
    fn into_js_string(self, vm: &mut Vm) -> JsString {
        vm.string(self.as_str())
    }
}

impl IntoJsString for f64 {
    fn into_js_string(self, vm: &mut Vm) -> JsString {
        vm.string(Units::Latin1(number::format(self, &mut number::Buffer::default()).as_bytes()))
    }
}

impl IntoJsString for i32 {
    fn into_js_string(self, vm: &mut Vm) -> JsString {
        vm.string(Units::Latin1(number::format_int(self, &mut number::Buffer::default()).as_bytes()))
    }
}

impl Vm {
    /// A new string. If a script controls its length, call [`Vm::check_text`] while building the text.
    #[inline]
    pub fn string(&mut self, source: impl IntoJsString) -> JsString {
        source.into_js_string(self)
    }

    /// A new Latin-1 string, with `map` applied to each of `bytes`.
    #[inline]
    pub fn mapped_string(&mut self, bytes: &[u8], map: impl Fn(u8) -> u8) -> JsString {
        if let &[byte] = bytes {
            return self.char_string(map(byte).into());
        }
        let string = JsString::inline(&mut self.heap, 0, bytes.len());
        // SAFETY: the string has room for this many bytes, and nothing else refers to it yet.
        let room = unsafe { std::slice::from_raw_parts_mut(string.0.data.get() as *mut MaybeUninit<u8>, bytes.len()) };
        room.iter_mut().zip(bytes).for_each(|(unit, &byte)| _ = unit.write(map(byte)));
        string
    }

    /// A new Latin-1 string that `fill` writes in place.
    pub fn filled_string(&mut self, len: usize, fill: &dyn Fn(&Vm, &mut [u8])) -> JsResult<JsString> {
        self.check_string_length(len)?;
        let string = JsString::inline(&mut self.heap, 0, len);
        // SAFETY: the string has room for this many bytes, which are zeroed first, and nothing else refers to it yet.
        let room = unsafe {
            (string.0.data.get() as *mut u8).write_bytes(0, len);
            std::slice::from_raw_parts_mut(string.0.data.get() as *mut u8, len)
        };
        fill(self, room);
        Ok(if len > 1 { string } else { self.string(Units::Latin1(room)) })
    }

    /// The string of one code unit.
    #[inline]
    pub fn char_string(&mut self, unit: u16) -> JsString {
        match self.chars.get(usize::from(unit)) {
            Some(&Some(string)) => string,
            Some(None) => {
                let string = self.interned_string(Units::Latin1(&[unit as u8]));
                *self.chars[usize::from(unit)].insert(string)
            }
            None => JsString::copied(&mut self.heap, Units::Utf16(&[unit])),
        }
    }
}
