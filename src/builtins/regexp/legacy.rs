//! `RegExp.$1` and its kin, which describe the latest successful match.
//!
//! Few programs read them, so a match only notes where it started, and reading one runs the pattern again.

use super::pattern::{Pattern, State};
use super::search::Search;
use crate::runtime::{Args, JsResult, JsString, Value, Vm};
use crate::traced;

// The parts that are no group.
pub const INPUT: usize = 10;
pub const LAST_GROUP: usize = 11;
pub const BEFORE: usize = 12;
pub const AFTER: usize = 13;

traced! {
    #[derive(Clone, Copy)]
    pub(super) struct LastMatch {
        pub pattern: Pattern,
        pub subject: JsString,
        pub start: usize,
        /// The match is the first of a global search, of which the last is meant.
        pub is_first: bool,
    }
}

macro_rules! accessor {
    ($name:literal, $part:expr) => {{
        use legacy::*;
        const FUNCTIONS: [NativeSpec; 2] = [
            NativeSpec::new(concat!("get ", $name), 0, |vm, _| get(vm, $part)),
            NativeSpec::new(concat!("set ", $name), 1, if $part == INPUT { set_input } else { ignore }),
        ];
        Member::Accessor(&FUNCTIONS)
    }};
}

pub(super) use accessor;

pub fn get(vm: &mut Vm, part: usize) -> JsResult<Value> {
    let State { last_match, input, .. } = *vm.state::<State>();
    let Some(LastMatch { pattern, subject, mut start, is_first }) = last_match.filter(|_| part != INPUT) else {
        return Ok(input.filter(|_| part == INPUT).unwrap_or(vm.names.empty).into());
    };
    let search = Search::new(vm, pattern, subject);
    if is_first {
        search.for_each_from(vm, start, |_, range| {
            start = range.start;
            Ok(())
        })?;
        vm.state::<State>().last_match = Some(LastMatch { pattern, subject, start, is_first: false });
    }
    let range = search.find_quietly(vm, start, true)?.and_then(|whole| match part {
        BEFORE => Some(0..whole.start),
        AFTER => Some(whole.end..subject.len()),
        LAST_GROUP => search.group(search.group_count() - 1).filter(|_| search.group_count() > 1),
        group => (group < search.group_count()).then(|| search.group(group))?,
    });
    Ok(subject.substring(vm, range.unwrap_or_default()).into())
}

pub fn set_input(vm: &mut Vm, args: Args) -> JsResult<Value> {
    vm.state::<State>().input = Some(args.get(0).to_string(vm)?);
    Ok(Value::UNDEFINED)
}

pub fn ignore(_: &mut Vm, _: Args) -> JsResult<Value> {
    Ok(Value::UNDEFINED)
}
