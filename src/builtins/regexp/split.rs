//! `RegExp.prototype[Symbol.split]`.

use super::search::{DeclaredFlags, SPECIES, Search, advance, exec, last_index, set_last_index};
use crate::builtins::string::{Pieces, split_limit};
use crate::runtime::{Intrinsic, JsResult, JsString, Object, Value, Vm};

pub fn split_in(vm: &mut Vm, object: Object, subject: JsString, limit: Value) -> JsResult<Value> {
    if !limit.is_object()
        && let Some(search) = Search::if_plain(vm, object, subject)
        && vm.holds(&SPECIES)
    {
        let limit = split_limit(vm, limit)?;
        return split_plainly(vm, &search, limit);
    }
    let constructor = object.species_constructor(vm, Intrinsic::RegExp)?;
    let flags = DeclaredFlags::of(vm, object)?;
    let (unicode, letter) = (flags.is_unicode(vm), vm.string("y"));
    let flags = if flags.has(vm, b'y') { flags.0 } else { flags.0.concat(vm, letter)? };
    let splitter = vm.construct(constructor, &[object.into(), flags.into()], None)?;
    let (limit, length) = (split_limit(vm, limit)?, subject.len());

    let mut pieces = Pieces::default();
    if length == 0 && limit > 0 && exec(vm, splitter, subject)?.is_some() {
        return Ok(pieces.finish(vm));
    }
    let (mut piece_start, mut position) = (0, 0);
    while position < length && pieces.count() < limit {
        vm.poll()?;
        set_last_index(vm, splitter, position as u64)?;
        if let Some(result) = exec(vm, splitter, subject)?
            && let end = length.min(last_index(vm, splitter)? as usize)
            && end != piece_start
        {
            pieces.push_part(vm, subject, piece_start.min(position)..position)?;
            let groups = if pieces.count() < limit { result.length_of_array_like(vm)? } else { 0 };
            for group in (1..groups).take(limit - pieces.count()) {
                let capture = result.get(vm, group)?;
                pieces.push(vm, capture)?;
            }
            (piece_start, position) = (end, end);
        } else {
            position = advance(subject.units(vm), position as u64, unicode) as usize;
        }
    }
    pieces.finish_with_rest(vm, subject, piece_start, limit)
}

/// Trying a sticky copy at each position comes to the same as searching.
fn split_plainly(vm: &mut Vm, search: &Search, limit: usize) -> JsResult<Value> {
    let (subject, mut pieces) = (search.subject, Pieces::default());
    if subject.is_empty() && search.find(vm, 0)?.is_some() {
        return Ok(pieces.finish(vm));
    }
    let (mut piece_start, mut position) = (0, 0);
    while pieces.count() < limit
        && let Some(separator) = search.find_quietly(vm, position, false)?
        && separator.start < subject.len()
    {
        search.publish(vm, separator.start, false);
        if separator.end == piece_start {
            position = search.after(position);
            continue;
        }
        pieces.push_part(vm, subject, piece_start..separator.start)?;
        for group in (1..search.group_count()).take(limit - pieces.count()) {
            let capture = search.group_value(vm, group);
            pieces.push(vm, capture)?;
        }
        (piece_start, position) = (separator.end, separator.end);
    }
    pieces.finish_with_rest(vm, subject, piece_start, limit)
}
