//! `RegExp`, §22.2.
//!
//! The methods behind `match`, `replace`, `search` and `split` are specified in terms of `exec` and of properties that a
//! script can redefine. While an object [is plain](search::is_plain), none of that can be observed, and they work on the
//! matcher's positions instead, with no result objects.

mod escape;
mod legacy;
mod matching;
mod pattern;
mod replace;
mod result;
mod search;
mod split;

pub use matching::{STRING_ITERATOR_PROTOTYPE, match_all, match_in, search_in};
pub use pattern::{RegExpData, clone_literal, compile_literal, shared_matcher};
pub use replace::replace_in;
pub use search::is_plain;
pub use split::split_in;

use crate::regexp::Flags;
use crate::runtime::{Args, Builtin, Intrinsic, JsResult, JsString, Member, NativeSpec, Object, Value, Vm, WellKnown};
use crate::throw;
use crate::unicode::Text;
use pattern::Pattern;
use search::Search;

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("RegExp", 2, construct),
    &[
        Member::prototype(Intrinsic::RegExpPrototype),
        legacy::accessor!("input", INPUT),
        legacy::accessor!("$_", INPUT),
        legacy::accessor!("lastMatch", 0),
        legacy::accessor!("$&", 0),
        legacy::accessor!("lastParen", LAST_GROUP),
        legacy::accessor!("$+", LAST_GROUP),
        legacy::accessor!("leftContext", BEFORE),
        legacy::accessor!("$`", BEFORE),
        legacy::accessor!("rightContext", AFTER),
        legacy::accessor!("$'", AFTER),
        legacy::accessor!("$1", 1),
        legacy::accessor!("$2", 2),
        legacy::accessor!("$3", 3),
        legacy::accessor!("$4", 4),
        legacy::accessor!("$5", 5),
        legacy::accessor!("$6", 6),
        legacy::accessor!("$7", 7),
        legacy::accessor!("$8", 8),
        legacy::accessor!("$9", 9),
        Member::method("escape", 1, escape::escape),
        Member::SPECIES,
    ],
);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::RegExp),
    Member::method("exec", 1, exec),
    Member::getter("get dotAll", |vm, args| flag(vm, args, Flags::DOT_ALL)),
    Member::getter("get flags", flags),
    Member::getter("get global", |vm, args| flag(vm, args, Flags::GLOBAL)),
    Member::getter("get hasIndices", |vm, args| flag(vm, args, Flags::HAS_INDICES)),
    Member::getter("get ignoreCase", |vm, args| flag(vm, args, Flags::IGNORE_CASE)),
    Member::getter("get multiline", |vm, args| flag(vm, args, Flags::MULTILINE)),
    Member::getter("get source", source),
    Member::getter("get sticky", |vm, args| flag(vm, args, Flags::STICKY)),
    Member::getter("get unicode", |vm, args| flag(vm, args, Flags::UNICODE)),
    Member::getter("get unicodeSets", |vm, args| flag(vm, args, Flags::UNICODE_SETS)),
    Member::method("compile", 2, compile),
    Member::method("toString", 0, to_string),
    Member::method("test", 1, test),
    Member::method("[Symbol.match]", 1, |vm, args| with_subject(vm, args, match_in)),
    Member::method("[Symbol.matchAll]", 1, |vm, args| with_subject(vm, args, match_all)),
    Member::method("[Symbol.replace]", 2, |vm, args| {
        with_subject(vm, args, |vm, object, subject| replace_in(vm, object, subject, args.get(1)))
    }),
    Member::method("[Symbol.search]", 1, |vm, args| with_subject(vm, args, search_in)),
    Member::method("[Symbol.split]", 2, |vm, args| {
        with_subject(vm, args, |vm, object, subject| split_in(vm, object, subject, args.get(1)))
    }),
]);

/// The properties that stand for [`Flags::LETTERS`].
const FLAG_NAMES: [&str; 8] =
    ["hasIndices", "global", "ignoreCase", "multiline", "dotAll", "unicode", "unicodeSets", "sticky"];

fn this_object(vm: &mut Vm, args: Args) -> JsResult<Object> {
    args.this().as_object().ok_or_else(|| args.incompatible_receiver(vm, "RegExp"))
}

#[inline(always)]
fn with_subject(
    vm: &mut Vm,
    args: Args,
    method: impl FnOnce(&mut Vm, Object, JsString) -> JsResult<Value>,
) -> JsResult<Value> {
    let (object, subject) = (this_object(vm, args)?, args.get(0).to_string(vm)?);
    method(vm, object, subject)
}

/// IsRegExp.
#[inline]
pub fn is_regexp(vm: &mut Vm, value: Value) -> JsResult<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    Ok(object.get(vm, WellKnown::Match)?.defined().map_or(object.is::<RegExpData>(), Value::to_boolean))
}

/// The flags of a plain object.
pub fn plain_flags(vm: &mut Vm, object: Object) -> Option<Flags> {
    Pattern::of(vm, object.into()).filter(|_| is_plain(vm, object)).map(|pattern| pattern.flags(vm))
}

/// RegExpCreate.
pub fn create(vm: &mut Vm, source: Value, flags: Value) -> JsResult<Object> {
    Ok(Pattern::from_values(vm, source, flags)?.instantiate(vm))
}

/// A RegExp object as a literal, without running any script.
pub fn literal_text(vm: &mut Vm, object: Object) -> Option<Text> {
    let pattern = Pattern::of(vm, object.into())?;
    let mut text = Text::from("/");
    text.push_units(escape::source_text(pattern.source(vm).units(vm)).units());
    text.push_str(&format!("/{}", pattern.flags(vm)));
    Some(text)
}

fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (mut source, mut flags) = (args.get(0), args.get(1));
    let like_regexp = is_regexp(vm, source)?;
    if args.new_target().is_none()
        && like_regexp
        && flags.is_undefined()
        && source.get(vm, "constructor")?.as_object() == Some(args.callee())
    {
        return Ok(source);
    }
    let original = Pattern::of(vm, source);
    if let Some(original) = original {
        source = original.source(vm).into();
    } else if like_regexp {
        source = args.get(0).get(vm, "source")?;
        flags = flags.defined().map_or_else(|| args.get(0).get(vm, "flags"), Ok)?;
    }
    let prototype =
        vm.prototype_from_constructor(args.new_target().unwrap_or(args.callee()), Intrinsic::RegExpPrototype)?;
    let pattern =
        original.filter(|_| flags.is_undefined()).map_or_else(|| Pattern::from_values(vm, source, flags), Ok)?;
    Ok(pattern.instantiate_inheriting(vm, prototype).into())
}

/// Annex B.2.4.1.
fn compile(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = args.this_as::<RegExpData>(vm)?;
    let pattern = match Pattern::of(vm, args.get(0)) {
        Some(_) if !args.get(1).is_undefined() => {
            throw!(vm, TypeError, "Cannot supply flags when constructing one RegExp from another")
        }
        Some(pattern) => pattern,
        None => Pattern::from_values(vm, args.get(0), args.get(1))?,
    };
    if let Some(data) = object.data_mut::<RegExpData>(vm) {
        data.pattern = pattern;
    }
    search::set_last_index(vm, object, 0).map(|()| object.into())
}

fn exec(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, subject) = (args.this_as::<RegExpData>(vm)?, args.get(0).to_string(vm)?);
    Ok(search::builtin_exec(vm, object, subject)?.map_or(Value::NULL, Value::from))
}

fn test(vm: &mut Vm, args: Args) -> JsResult<Value> {
    with_subject(vm, args, |vm, object, subject| match Search::if_plain(vm, object, subject) {
        Some(search) => Ok(search.step(vm, object)?.is_some().into()),
        None => Ok(search::exec(vm, object, subject)?.is_some().into()),
    })
}

/// The receiver's pattern, or `None` for `RegExp.prototype`, which has defaults.
fn this_pattern(vm: &mut Vm, args: Args) -> JsResult<Option<Pattern>> {
    match Pattern::of(vm, args.this()) {
        None if args.this().as_object() != Some(vm.intrinsic(Intrinsic::RegExpPrototype)) => {
            Err(args.incompatible_receiver(vm, "RegExp"))
        }
        pattern => Ok(pattern),
    }
}

fn flag(vm: &mut Vm, args: Args, flag: Flags) -> JsResult<Value> {
    Ok(this_pattern(vm, args)?.map_or(Value::UNDEFINED, |pattern| pattern.flags(vm).has(flag).into()))
}

fn flags(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = this_object(vm, args)?;
    let mut flags = Flags::default();
    if let Some(flags) = plain_flags(vm, object) {
        return Ok(vm.string(&flags.to_string()).into());
    }
    for (bit, name) in FLAG_NAMES.into_iter().enumerate() {
        flags.0 |= u8::from(object.get(vm, name)?.to_boolean()) << bit;
    }
    Ok(vm.string(&flags.to_string()).into())
}

fn source(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let source = this_pattern(vm, args)?.map_or(vm.names.empty, |pattern| pattern.source(vm));
    let text = escape::source_text(source.units(vm));
    vm.check_string_length(text.len())?;
    Ok(vm.string(&text).into())
}

fn to_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, slash) = (this_object(vm, args)?, vm.string("/"));
    let mut text = vm.names.empty;
    for name in ["source", "flags"] {
        let part = object.get(vm, name)?.to_string(vm)?;
        text = text.concat(vm, slash)?.concat(vm, part)?;
    }
    Ok(text.into())
}
