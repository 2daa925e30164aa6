//! `RegExp.prototype[Symbol.replace]`.

use std::ops::Range;

use super::search::{DeclaredFlags, Search, exec, exec_onwards, set_last_index};
use crate::builtins::string::{Groups, Reference, Replacement, Splice};
use crate::regexp::Flags;
use crate::runtime::{JsResult, JsString, List, Object, Value, Vm};

/// A callback with up to this many arguments gets them from the native stack.
const INLINE_ARGUMENTS: usize = 8;

pub fn replace_in(vm: &mut Vm, object: Object, subject: JsString, replacement: Value) -> JsResult<Value> {
    let replacement = Replacement::new(vm, replacement)?;
    let mut splice = Splice::new(subject);
    match Search::if_plain(vm, object, subject) {
        Some(search) if search.has(Flags::GLOBAL) => match replacement {
            Replacement::Literal(text) => search.for_each(vm, object, |vm, range| splice.replace(vm, range, text))?,
            _ => {
                search.for_each(vm, object, |vm, range| replace_match(vm, &search, range, replacement, &mut splice))?
            }
        },
        Some(search) => match (search.step(vm, object)?, replacement) {
            (Some(range), Replacement::Literal(text)) => return splice.replace_once(vm, range, text),
            (Some(range), _) => replace_match(vm, &search, range, replacement, &mut splice)?,
            (None, _) => {}
        },
        None => {
            for result in all_results(vm, object, subject)?.iter().filter_map(Value::as_object) {
                replace_result(vm, result, subject, replacement, &mut splice)?;
            }
        }
    }
    splice.finish(vm)
}

#[inline]
fn replace_match(
    vm: &mut Vm,
    search: &Search,
    range: Range<usize>,
    replacement: Replacement,
    splice: &mut Splice,
) -> JsResult<()> {
    let text = match replacement {
        Replacement::Literal(text) => text,
        Replacement::Function(function) => call_back(vm, search, function, range.start)?.to_string(vm)?,
        Replacement::Template(template) => {
            let names = search.compiled.regexp.names();
            let text_of = &mut |_: &mut Vm, reference| {
                let group = match reference {
                    Reference::Number(group) => Some(group),
                    Reference::Name(name) => names
                        .iter()
                        .find(|named| named.name.units() == name)
                        .and_then(|named| search.group_among(&named.groups)),
                };
                Ok(group.and_then(|group| search.group(group)).map(|range| search.text.slice(range)))
            };
            let groups = Groups { count: search.group_count(), has_names: !names.is_empty(), text_of };
            return splice.expand(vm, range, template, groups);
        }
    };
    splice.replace(vm, range, text)
}

fn call_back(vm: &mut Vm, search: &Search, function: Value, start: usize) -> JsResult<Value> {
    let (count, named) = (search.group_count(), search.named(vm, |vm, group| search.group_value(vm, group)));
    // The call copies its arguments to the JavaScript stack before anything can be collected.
    let (mut inline, mut spilled) = ([Value::UNDEFINED; INLINE_ARGUMENTS], Vec::new());
    let arguments = inline.get_mut(..count + 3).unwrap_or_else(|| {
        spilled.resize(count + 3, Value::UNDEFINED);
        &mut spilled
    });
    (0..count).for_each(|group| arguments[group] = search.group_value(vm, group));
    [arguments[count], arguments[count + 1], arguments[count + 2]] =
        [Value::int(start as i32), search.subject.into(), named];
    vm.call(function, Value::UNDEFINED, &arguments[..count + 2 + usize::from(named.is_object())])
}

fn all_results(vm: &mut Vm, object: Object, subject: JsString) -> JsResult<List> {
    let (flags, results) = (DeclaredFlags::of(vm, object)?, List::new(vm));
    if flags.has(vm, b'g') {
        let unicode = flags.is_unicode(vm);
        set_last_index(vm, object, 0)?;
        while let Some((result, _)) = exec_onwards(vm, object, subject, unicode)? {
            results.push(vm, result);
        }
    } else if let Some(result) = exec(vm, object, subject)? {
        results.push(vm, result);
    }
    Ok(results)
}

/// Replaces what some `exec` has reported, which need not make sense.
fn replace_result(
    vm: &mut Vm,
    result: Object,
    subject: JsString,
    replacement: Replacement,
    splice: &mut Splice,
) -> JsResult<()> {
    let count = result.length_of_array_like(vm)?.max(1);
    let matched = result.get(vm, 0u32)?.to_string(vm)?;
    let start = subject.len().min(result.get(vm, "index")?.to_length(vm)? as usize);
    let range = start..start + matched.len();
    let as_string = |vm: &mut Vm, value: Value| value.defined().map(|value| value.to_string(vm)).transpose();
    let captures = List::from_slice(vm, &[matched.into()]);
    for group in 1..count {
        let capture = result.get(vm, group)?;
        let capture = as_string(vm, capture)?;
        captures.push(vm, capture.map_or(Value::UNDEFINED, Value::from));
        vm.poll()?;
    }
    let named = result.get(vm, "groups")?.defined();
    match replacement {
        Replacement::Function(function) => {
            [start.into(), subject.into()].into_iter().chain(named).for_each(|value: Value| captures.push(vm, value));
            let text = vm.call_with_list(function, Value::UNDEFINED, None, captures, &[])?.to_string(vm)?;
            splice.replace(vm, range, text)
        }
        Replacement::Literal(template) | Replacement::Template(template) => {
            let named = named.map(|named| named.to_object(vm)).transpose()?;
            let text_of = &mut |vm: &mut Vm, reference| {
                let capture = match (reference, named) {
                    (Reference::Number(group), _) => captures.get(group).unwrap_or_default(),
                    (Reference::Name(name), Some(named)) => {
                        let key = vm.intern(name);
                        named.get(vm, key)?
                    }
                    (Reference::Name(_), None) => Value::UNDEFINED,
                };
                Ok(as_string(vm, capture)?.map(|capture| capture.units(vm)))
            };
            splice.expand(vm, range, template, Groups { count: captures.len(), has_names: named.is_some(), text_of })
        }
    }
}
