//! What `replace` does with its matches, whether a string or a pattern found them.

use std::ops::Range;

use super::output::{finish_text, start_text};
use crate::runtime::{JsResult, JsString, Value, Vm};
use crate::unicode::{Text, Units};

/// With one replacement in a string this long, the result is a rope that shares the rest.
const MIN_SHARED: usize = 256;
const DOLLAR: Units = Units::Latin1(b"$");

#[derive(Clone, Copy)]
pub enum Replacement {
    Function(Value),
    /// A string without `$`.
    Literal(JsString),
    Template(JsString),
}

impl Replacement {
    #[inline]
    pub fn new(vm: &mut Vm, value: Value) -> JsResult<Replacement> {
        if value.is_callable() {
            return Ok(Replacement::Function(value));
        }
        let string = value.to_string(vm)?;
        Ok(if string.units(vm).find(DOLLAR, 0).is_some() {
            Replacement::Template(string)
        } else {
            Replacement::Literal(string)
        })
    }
}

/// A group that a template names. Number 0 is the whole match.
pub enum Reference<'a> {
    Number(usize),
    Name(Units<'a>),
}

type TextOf<'a> = dyn FnMut(&mut Vm, Reference<'a>) -> JsResult<Option<Units<'a>>> + 'a;

/// The groups of a match.
pub struct Groups<'g, 'a> {
    /// Including the whole match.
    pub count: usize,
    pub has_names: bool,
    pub text_of: &'g mut TextOf<'a>,
}

/// A copy of a string in which ranges are replaced, from left to right.
pub struct Splice {
    subject: JsString,
    /// `None` until something is replaced.
    text: Option<Text>,
    /// How much of the subject has been dealt with.
    consumed: usize,
}

impl Splice {
    pub fn new(subject: JsString) -> Splice {
        Splice { subject, text: None, consumed: 0 }
    }

    /// Copies what comes before the range and skips the range, unless that starts in what is already dealt with.
    #[inline(always)]
    fn cut(&mut self, vm: &mut Vm, range: Range<usize>) -> Option<&mut Text> {
        if range.start < self.consumed {
            return None;
        }
        let text = self.text.get_or_insert_with(|| start_text(vm));
        text.push_part(self.subject.units(vm), self.consumed..range.start);
        self.consumed = range.end;
        Some(text)
    }

    #[inline(always)]
    pub fn replace(&mut self, vm: &mut Vm, range: Range<usize>, replacement: JsString) -> JsResult<()> {
        let Some(text) = self.cut(vm, range) else { return Ok(()) };
        text.push_units(replacement.units(vm));
        vm.check_text(text)
    }

    /// As [`Splice::replace`] and [`Splice::finish`], when there is nothing else to replace.
    #[inline]
    pub fn replace_once(mut self, vm: &mut Vm, range: Range<usize>, replacement: JsString) -> JsResult<Value> {
        let subject = self.subject;
        if subject.len() < MIN_SHARED {
            return self.replace(vm, range, replacement).and_then(|()| self.finish(vm));
        }
        let (before, after) = (subject.substring(vm, 0..range.start), subject.substring(vm, range.end..subject.len()));
        Ok(before.concat(vm, replacement)?.concat(vm, after)?.into())
    }

    /// Replaces the range by GetSubstitution.
    pub fn expand(&mut self, vm: &mut Vm, range: Range<usize>, template: JsString, groups: Groups) -> JsResult<()> {
        let (subject, template) = (self.subject.units(vm), template.units(vm));
        // Looking up a name may run a script, so it is done even if the result is not used.
        let mut discarded = Text::new();
        let text = self.cut(vm, range.clone()).unwrap_or(&mut discarded);
        let byte = |index: usize| template.get(index).and_then(|unit| u8::try_from(unit).ok());
        let digit = |index: usize| byte(index).filter(u8::is_ascii_digit).map(|digit| usize::from(digit - b'0'));
        let is_group = |number: &usize| (1..groups.count).contains(number);
        let mut names_may_close = groups.has_names;
        let mut position = 0;
        while let Some(dollar) = template.find(DOLLAR, position) {
            let one_digit = digit(dollar + 1);
            let two_digits = one_digit.zip(digit(dollar + 2)).map(|(tens, ones)| 10 * tens + ones);
            let name_end =
                (byte(dollar + 1) == Some(b'<') && names_may_close).then(|| template.find(Units::Latin1(b">"), dollar));
            names_may_close &= name_end != Some(None);
            let (length, expansion) = if let Some(number) = two_digits.filter(is_group) {
                (3, (groups.text_of)(vm, Reference::Number(number))?)
            } else if let Some(number) = one_digit.filter(is_group) {
                (2, (groups.text_of)(vm, Reference::Number(number))?)
            } else if let Some(Some(end)) = name_end {
                (end + 1 - dollar, (groups.text_of)(vm, Reference::Name(template.slice(dollar + 2..end)))?)
            } else {
                match byte(dollar + 1) {
                    Some(b'&') => (2, (groups.text_of)(vm, Reference::Number(0))?),
                    Some(b'`') => (2, Some(subject.slice(0..range.start))),
                    Some(b'\'') => (2, Some(subject.slice(range.end.min(subject.len())..subject.len()))),
                    next => (1 + usize::from(next == Some(b'$')), Some(DOLLAR)),
                }
            };
            if dollar > position {
                text.push_units(template.slice(position..dollar));
            }
            expansion.into_iter().for_each(|expansion| text.push_units(expansion));
            vm.check_text(text)?;
            position = dollar + length;
        }
        text.push_units(template.slice(position..template.len()));
        Ok(())
    }

    pub fn finish(self, vm: &mut Vm) -> JsResult<Value> {
        let Some(mut text) = self.text else { return Ok(self.subject.into()) };
        text.push_units(self.subject.units(vm).slice(self.consumed.min(self.subject.len())..self.subject.len()));
        finish_text(vm, text).map(Value::from)
    }
}
