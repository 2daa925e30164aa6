//! The methods that take a string or a regular expression.

use super::replacement::{Groups, Replacement, Splice};
use super::{require_this, this_string};
use crate::builtins::regexp;
use crate::runtime::{Args, JsResult, JsString, Object, Pieces, Value, Vm, WellKnown};
use crate::throw;
use crate::unicode::Units;

/// Leaves the work to the first argument, if that is an object with the method. `standard` is what the method does
/// when it is that of `RegExp.prototype`.
#[inline(always)]
fn delegate(
    vm: &mut Vm,
    args: Args,
    method: WellKnown,
    standard: impl FnOnce(&mut Vm, Object, JsString) -> JsResult<Value>,
) -> JsResult<Option<Value>> {
    let this = require_this(vm, args)?;
    let Some(object) = args.get(0).as_object() else { return Ok(None) };
    if regexp::is_plain(vm, object) {
        let subject = this.to_string(vm)?;
        return standard(vm, object, subject).map(Some);
    }
    let count = if matches!(method, WellKnown::Replace | WellKnown::Split) { 2 } else { 1 };
    args.get(0).get_method(vm, method)?.map(|method| vm.call(method, object, &[this, args.get(1)][..count])).transpose()
}

/// For the methods that make a regular expression of anything else.
fn delegate_or_create(
    vm: &mut Vm,
    args: Args,
    method: WellKnown,
    standard: fn(&mut Vm, Object, JsString) -> JsResult<Value>,
) -> JsResult<Value> {
    if let Some(result) = delegate(vm, args, method, standard)? {
        return Ok(result);
    }
    let subject = this_string(vm, args)?;
    let flags = vm.string(if matches!(method, WellKnown::MatchAll) { "g" } else { "" });
    let object = regexp::create(vm, args.get(0), flags.into())?;
    Value::from(object).invoke(vm, method, &[subject.into()])
}

fn require_global(vm: &mut Vm, args: Args, name: &str) -> JsResult<()> {
    require_this(vm, args)?;
    let is_global = match args.get(0).as_object().and_then(|object| regexp::plain_flags(vm, object)) {
        Some(flags) => flags.has(crate::regexp::Flags::GLOBAL),
        None if regexp::is_regexp(vm, args.get(0))? => {
            let flags = args.get(0).get(vm, "flags")?;
            !flags.is_nullish() && flags.to_string(vm)?.units(vm).find(Units::Latin1(b"g"), 0).is_some()
        }
        None => true,
    };
    if !is_global {
        throw!(vm, TypeError, "String.prototype.{name} called with a non-global RegExp argument");
    }
    Ok(())
}

pub fn match_(vm: &mut Vm, args: Args) -> JsResult<Value> {
    delegate_or_create(vm, args, WellKnown::Match, regexp::match_in)
}

pub fn match_all(vm: &mut Vm, args: Args) -> JsResult<Value> {
    require_global(vm, args, "matchAll")?;
    delegate_or_create(vm, args, WellKnown::MatchAll, regexp::match_all)
}

pub fn search(vm: &mut Vm, args: Args) -> JsResult<Value> {
    delegate_or_create(vm, args, WellKnown::Search, regexp::search_in)
}

/// `replace`, or `replaceAll` if `all`.
pub fn replace(vm: &mut Vm, args: Args, all: bool) -> JsResult<Value> {
    if all {
        require_global(vm, args, "replaceAll")?;
    }
    let standard = |vm: &mut Vm, object, subject| regexp::replace_in(vm, object, subject, args.get(1));
    if let Some(result) = delegate(vm, args, WellKnown::Replace, standard)? {
        return Ok(result);
    }
    let (subject, needle) = (this_string(vm, args)?, args.get(0).to_string(vm)?);
    let replacement = Replacement::new(vm, args.get(1))?;
    let (text, wanted) = (subject.units(vm), needle.units(vm));
    let mut splice = Splice::new(subject);
    let mut from = 0;
    while from <= text.len()
        && let Some(start) = text.find(wanted, from)
    {
        let range = start..start + wanted.len();
        match replacement {
            Replacement::Literal(literal) if !all => return splice.replace_once(vm, range, literal),
            Replacement::Literal(literal) => splice.replace(vm, range, literal)?,
            Replacement::Function(function) => {
                let result = vm.call(function, Value::UNDEFINED, &[needle.into(), start.into(), subject.into()])?;
                let result = result.to_string(vm)?;
                splice.replace(vm, range, result)?;
            }
            Replacement::Template(template) => {
                let groups = Groups { count: 1, has_names: false, text_of: &mut |_, _| Ok(Some(wanted)) };
                splice.expand(vm, range, template, groups)?;
            }
        }
        from = if all { start + wanted.len().max(1) } else { usize::MAX };
    }
    splice.finish(vm)
}

pub fn split_limit(vm: &mut Vm, limit: Value) -> JsResult<usize> {
    Ok(limit.defined().map_or(Ok(u32::MAX), |limit| limit.to_uint32(vm))? as usize)
}

pub fn split(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let standard = |vm: &mut Vm, object, subject| regexp::split_in(vm, object, subject, args.get(1));
    if let Some(result) = delegate(vm, args, WellKnown::Split, standard)? {
        return Ok(result);
    }
    let (subject, limit) = (this_string(vm, args)?, split_limit(vm, args.get(1))?);
    let separator = args.get(0).to_string(vm)?;
    let (text, separator) = (subject.units(vm), separator.units(vm));
    let mut pieces = Pieces::default();
    if separator.is_empty() {
        for unit in text.iter().take(limit) {
            let character = vm.char_string(unit);
            pieces.push(vm, character.into())?;
        }
        return Ok(pieces.finish(vm));
    }
    let mut start = 0;
    while !args.get(0).is_undefined()
        && pieces.count() < limit
        && let Some(end) = text.find(separator, start)
    {
        pieces.push_part(vm, subject, start..end)?;
        start = end + separator.len();
    }
    pieces.finish_with_rest(vm, subject, start, limit)
}
