//! Strings: concatenation, indexing and comparison.

use super::{Operand, Recorder};
use crate::bytecode::{BinaryOp, Reg, Right};
use crate::codegen::lir::{Alias, Cond, Kind, Mem, Op, Val};
use crate::runtime::{CellKind, JsString, MAX_STRING_LENGTH};
use crate::trace::helpers;
use crate::trace::layout::{CHARS, KIND, STRING, WORD};
use crate::unicode::Units;

impl Recorder<'_> {
    pub(super) fn string_length(&mut self, string: Operand) -> Val {
        match string.seen.as_string() {
            Some(seen) if self.is_constant(string) => self.b.i32(seen.len() as i32),
            _ if self.known_char(string).is_some() => self.b.i32(1),
            _ => self.b.load(Mem::U31, Alias::IMMUTABLE, string.val, JsString::LEN_OFFSET),
        }
    }

    /// A string, a number, a boolean, `null` or `undefined` as a string.
    pub(super) fn stringified(&mut self, value: Operand) -> Option<Val> {
        if value.seen.is_nullish() || value.seen.as_bool().is_some() {
            let text = value.seen.to_string(self.vm).ok()?;
            self.pin(value, "another value");
            return Some(self.constant(text.into()).val);
        }
        if !value.seen.is_number() {
            return self.guard_string(value).map(|_| value.val);
        }
        self.guard_is(Kind::Number, value.val, "not a number");
        let string = self.b.call(&helpers::NUMBER_TO_STRING, &[Val::CONTEXT, value.val]);
        Some(self.note_kind(string, CellKind::String))
    }

    pub(super) fn record_to_string(&mut self, dst: Reg, src: Reg) -> Option<()> {
        let value = self.get(src);
        self.stringified(value).map(|string| self.set(dst, string))
    }

    pub(super) fn record_concat(&mut self, op: BinaryOp, dst: Reg, a: Reg, b: Right) -> Option<()> {
        let (a, b) = (self.get(a), self.right(b));
        let is_short = |value: Operand| {
            value.seen.is_number() || value.seen.as_string().is_some_and(|string| string.len() < MAX_STRING_LENGTH / 2)
        };
        // An increment converts its operand to a number instead.
        if op != BinaryOp::Add || self.place.instr().op.as_binary().is_none() || !is_short(a) || !is_short(b) {
            return None;
        }
        let operands = [Val::CONTEXT, self.stringified(a)?, self.stringified(b)?];
        let result = self.b.call(&helpers::CONCAT, &operands);
        self.guard_imm(Cond::Ne, result, 0, "too long a string");
        self.note_kind(result, CellKind::String);
        self.set(dst, result);
        Some(())
    }

    /// Guards that the index is in range, or that it is not, as it is now. Gives the code unit in the first case.
    pub(super) fn code_unit(&mut self, string: Operand, index: Operand) -> Option<Option<Val>> {
        let seen = self.guard_string(string)?;
        let (index, position) = self.index(index)?;
        let length = self.string_length(string);
        let is_in_range = self.b.cmp(Cond::ULt, index, length);
        self.guard(is_in_range, position < seen.len(), "the end of the string");
        if position >= seen.len() {
            return Some(None);
        }
        let data = if self.is_constant(string) {
            let data = crate::with_units!(seen.units(self.vm), |units| units.as_ptr() as u64);
            self.b.u64(data)
        } else {
            if seen.is_rope() || self.retries > 0 {
                self.b.call(&helpers::FLATTEN, &[Val::CONTEXT, string.val]);
            }
            let flags = self.b.load(Mem::U8, STRING, string.val, KIND + 1);
            let form = self.b.binary_imm(Op::And, flags, (JsString::ROPE | JsString::WIDE).into());
            self.guard_imm(Cond::Eq, form, seen.is_wide().into(), "a rope, or another width");
            self.b.load(Mem::I64, STRING, string.val, JsString::DATA_OFFSET)
        };
        Some(Some(self.b.load_element(
            if seen.is_wide() { Mem::U16 } else { Mem::U8 },
            Alias::IMMUTABLE,
            data,
            index,
            0,
        )))
    }

    /// The string of one code unit.
    pub(super) fn char_string(&mut self, unit: Val) -> Val {
        let string = if self.b.range(unit).hi <= 0xFF {
            (0..=0xFF).for_each(|unit| _ = self.vm.char_string(unit));
            self.b.load_element(Mem::I64, Alias::IMMUTABLE, Val::CONTEXT, unit, CHARS)
        } else {
            self.b.call(&helpers::CHAR_STRING, &[Val::CONTEXT, unit])
        };
        self.draft.chars.push((string, unit));
        self.note_kind(string, CellKind::String)
    }

    fn known_char(&mut self, string: Operand) -> Option<Val> {
        if let Some(seen) = string.seen.as_string().filter(|seen| seen.len() == 1 && self.is_constant(string)) {
            let unit = seen.units(self.vm).at(0);
            return Some(self.b.i32(unit.into()));
        }
        self.draft.chars.iter().rev().find(|known| known.0 == string.val).map(|known| known.1)
    }

    /// Speculates that a string which is ordered against a character is one too, and gives its code unit.
    fn guard_char(&mut self, string: Operand, cond: Cond) -> Option<Val> {
        let is_likely = self.retries == 0 && !matches!(cond, Cond::Eq | Cond::Ne);
        string.seen.as_string().filter(|seen| is_likely && seen.len() == 1).and_then(|_| self.guard_string(string))?;
        let (length, first) = (self.string_length(string), self.constant(0.into()));
        self.guard_imm(Cond::Eq, length, 1, "more than a character");
        let unit = self.code_unit(string, first)??;
        self.draft.chars.push((string.val, unit));
        Some(unit)
    }

    /// Whether a string is this short text, which is compared a word at a time. A rope is never as short.
    fn spells(&mut self, string: Operand, text: &[u8]) -> Val {
        let flags = self.b.load(Mem::U8, STRING, string.val, KIND + 1);
        let width = self.b.binary_imm(Op::And, flags, JsString::WIDE.into());
        self.guard_imm(Cond::Eq, width, 0, "another width");
        let length = self.string_length(string);
        let mut is_equal = self.b.binary_imm(Op::Cmp(Cond::Eq), length, text.len() as i64);
        // A word can be read from any string, but more only from one that is as long.
        let mut data = self.b.load(Mem::I64, STRING, string.val, JsString::DATA_OFFSET);
        if text.len() > 8 {
            let fallback = self.address(text.as_ptr());
            data = self.b.select(is_equal, data, fallback);
        }
        for start in (0..text.len()).step_by(8).map(|start| start.min(text.len().saturating_sub(8))) {
            let (mut bytes, count) = ([0; 8], text.len().min(8));
            bytes[..count].copy_from_slice(&text[start..start + count]);
            let word = self.b.load(Mem::I64, Alias::IMMUTABLE, data, start as i32);
            let word = self.b.binary_imm(Op::And, word, (u64::MAX >> (64 - 8 * count)) as i64);
            let matches = self.b.binary_imm(Op::Cmp(Cond::Eq), word, i64::from_le_bytes(bytes));
            is_equal = self.b.binary(Op::And, is_equal, matches);
        }
        is_equal
    }

    pub(super) fn compare_strings(&mut self, cond: Cond, a: Operand, b: Operand) -> Option<Val> {
        match (self.known_char(a), self.known_char(b)) {
            (Some(a), Some(b)) => return Some(self.b.cmp(cond, a, b)),
            (Some(a), None) if let Some(b) = self.guard_char(b, cond) => return Some(self.b.cmp(cond, a, b)),
            (None, Some(b)) if let Some(a) = self.guard_char(a, cond) => return Some(self.b.cmp(cond, a, b)),
            _ => {}
        }
        let seen = [self.guard_string(a)?, self.guard_string(b)?];
        if !matches!(cond, Cond::Eq | Cond::Ne) {
            let order = self.b.call(&helpers::ORDER_STRINGS, &[Val::CONTEXT, a.val, b.val]);
            return Some(self.b.binary_imm(Op::Cmp(cond), order, 0));
        }
        if let Some(other) =
            [(a, seen[1], b), (b, seen[0], a)].into_iter().find(|row| row.1.is_empty() && self.is_constant(row.2))
        {
            let length = self.string_length(other.0);
            return Some(self.b.binary_imm(Op::Cmp(cond), length, 0));
        }
        if self.retries == 0 && seen.iter().all(|string| string.known_key().is_some()) {
            let [a, b] = [(a, seen[0]), (b, seen[1])].map(|(string, seen)| {
                if self.is_constant(string) {
                    return self.b.i32(seen.0.header().word.get() as i32);
                }
                let atom = self.b.load(Mem::I32, STRING, string.val, WORD);
                self.guard_imm(Cond::Ne, atom, 0, "a string that is not interned");
                atom
            });
            return Some(self.b.cmp(cond, a, b));
        }
        let mut pairs = [(a, seen[0], b, seen[1]), (b, seen[1], a, seen[0])].into_iter();
        if let Some((string, _, _, text)) = pairs.find(|pair| self.is_constant(pair.2) && !pair.1.is_wide())
            && let Units::Latin1(text) = text.units(self.vm)
            && text.len() <= JsString::MAX_FLAT
        {
            let is_equal = self.spells(string, text);
            return Some(if cond == Cond::Eq { is_equal } else { self.b.negate(is_equal) });
        }
        let is_equal = self.b.call(&helpers::STRICT_EQUALS, &[Val::CONTEXT, a.val, b.val]);
        Some(self.b.binary_imm(Op::Cmp(cond.negated()), is_equal, 0))
    }
}
