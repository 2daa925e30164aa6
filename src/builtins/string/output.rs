//! Putting results together: a string from parts, and an array from pieces of a string.

use std::ops::Range;

use crate::runtime::{JsResult, JsString, Pieces, Value, Vm};
use crate::traced;
use crate::unicode::{Text, Units, is_trail_surrogate};

/// A scratch text that has held more code units is given back.
const MAX_KEPT: usize = 1 << 20;
const PIECE: usize = 1 << 14;

traced! {
    /// Reused, so that building a string neither allocates nor touches new pages.
    #[derive(Default)]
    struct Scratch {
        text: Text,
    }
}

/// An empty text, to be ended with [`finish_text`].
pub(super) fn start_text(vm: &mut Vm) -> Text {
    std::mem::take(&mut vm.state::<Scratch>().text)
}

pub(super) fn finish_text(vm: &mut Vm, mut text: Text) -> JsResult<JsString> {
    vm.check_text(&text)?;
    let string = vm.string(&text);
    if text.len() <= MAX_KEPT {
        text.clear();
        vm.state::<Scratch>().text = text;
    }
    Ok(string)
}

/// The string that `write` writes. If that can be many times its input, it checks the length as it goes.
pub fn build(vm: &mut Vm, write: impl FnOnce(&mut Vm, &mut Text) -> JsResult<()>) -> JsResult<Value> {
    let mut text = start_text(vm);
    write(vm, &mut text)?;
    finish_text(vm, text).map(Value::from)
}

/// The string that `convert` makes of `source`, piece by piece, so that the limits are looked at in between. A piece
/// ends only before a code unit that `may_start` the next.
pub(super) fn build_piecewise(
    vm: &mut Vm,
    mut source: Units,
    may_start: &dyn Fn(u16) -> bool,
    convert: &dyn Fn(Units, &mut Text),
) -> JsResult<Value> {
    build(vm, |vm, text| {
        while !source.is_empty() {
            let is_start = |unit: u16| !is_trail_surrogate(unit.into()) && may_start(unit);
            let end = (PIECE..source.len()).find(|&index| is_start(source.at(index))).unwrap_or(source.len());
            // A conversion may hold each of the piece's characters decoded.
            vm.check_scratch(end.saturating_sub(PIECE) * size_of::<u64>())?;
            convert(source.slice(0..end), text);
            vm.check_text(text)?;
            source = source.slice(end..source.len());
        }
        Ok(())
    })
}

impl Pieces {
    #[inline(always)]
    pub fn push_part(&mut self, vm: &mut Vm, string: JsString, range: Range<usize>) -> JsResult<()> {
        let part = string.substring(vm, range);
        self.push(vm, part.into())
    }

    /// Ends a split with what is left from `start` on, unless there are `limit` pieces already.
    pub fn finish_with_rest(&mut self, vm: &mut Vm, string: JsString, start: usize, limit: usize) -> JsResult<Value> {
        if self.count() < limit {
            self.push_part(vm, string, start..string.len())?;
        }
        Ok(self.finish(vm))
    }
}
