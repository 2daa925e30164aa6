//! `String`, §22.1.

mod create;
mod inspect;
mod iterator;
mod locale;
mod output;
mod patterns;
mod replacement;
mod transform;

pub use crate::runtime::Pieces;
pub use iterator::{CodePoints, ITERATOR_PROTOTYPE};
pub use output::build;
pub use patterns::split_limit;
pub use replacement::{Groups, Reference, Replacement, Splice};

use crate::runtime::{
    Args, Builtin, Inline, Intrinsic, JsResult, JsString, Member, NativeSpec, Object, Query, StringWrapper, Typed,
    Value, Vm,
};
use crate::throw;
use crate::unicode::Case;
use transform::{Ends, html};

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("String", 1, create::construct).typed(Query::ToString.typed()),
    &[
        Member::prototype(Intrinsic::StringPrototype),
        Member::typed("fromCharCode", 1, create::from_char_code, Typed::Inline(Inline::StringFromCharCode)),
        Member::method("fromCodePoint", 1, create::from_code_point),
        Member::method("raw", 1, create::raw),
    ],
);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::String),
    Member::typed("at", 1, inspect::at, Query::StringAt.typed()),
    Member::typed("charAt", 1, inspect::char_at, Typed::Inline(Inline::StringCharAt)),
    Member::typed("charCodeAt", 1, inspect::char_code_at, Typed::Inline(Inline::StringCharCodeAt)),
    Member::typed("codePointAt", 1, inspect::code_point_at, Query::CodePointAt.typed()),
    Member::method("concat", 1, transform::concat),
    Member::method("endsWith", 1, inspect::ends_with),
    Member::method("includes", 1, inspect::includes),
    Member::method("indexOf", 1, inspect::index_of),
    Member::method("isWellFormed", 0, inspect::is_well_formed),
    Member::method("lastIndexOf", 1, inspect::last_index_of),
    Member::method("localeCompare", 1, locale::compare),
    Member::method("match", 1, patterns::match_),
    Member::method("matchAll", 1, patterns::match_all),
    Member::method("normalize", 0, transform::normalize),
    Member::method("padEnd", 1, |vm, args| transform::pad(vm, args, false)),
    Member::method("padStart", 1, |vm, args| transform::pad(vm, args, true)),
    Member::method("repeat", 1, transform::repeat),
    Member::method("replace", 2, |vm, args| patterns::replace(vm, args, false)),
    Member::method("replaceAll", 2, |vm, args| patterns::replace(vm, args, true)),
    Member::method("search", 1, patterns::search),
    Member::method("slice", 2, transform::slice),
    Member::method("split", 2, patterns::split),
    Member::method("startsWith", 1, inspect::starts_with),
    Member::method("substr", 2, transform::substr),
    Member::method("substring", 2, transform::substring),
    Member::method("toLocaleLowerCase", 0, |vm, args| locale::change_case(vm, args, Case::Lower)),
    Member::method("toLocaleUpperCase", 0, |vm, args| locale::change_case(vm, args, Case::Upper)),
    Member::method("toLowerCase", 0, |vm, args| transform::change_case(vm, args, Case::Lower)),
    Member::method("toString", 0, value_of),
    Member::method("toUpperCase", 0, |vm, args| transform::change_case(vm, args, Case::Upper)),
    Member::method("toWellFormed", 0, transform::to_well_formed),
    Member::method("trim", 0, |vm, args| transform::trim(vm, args, Ends::Both)),
    Member::method("trimEnd", 0, |vm, args| transform::trim(vm, args, Ends::End)),
    Member::method("trimStart", 0, |vm, args| transform::trim(vm, args, Ends::Start)),
    Member::method("valueOf", 0, value_of),
    Member::typed("[Symbol.iterator]", 0, iterator::iterate, Query::IterateString.typed()),
    // Annex B.2.2.
    Member::Alias("trimLeft", "trimStart"),
    Member::Alias("trimRight", "trimEnd"),
    Member::method("anchor", 1, |vm, args| html(vm, args, "a", "name")),
    Member::method("big", 0, |vm, args| html(vm, args, "big", "")),
    Member::method("blink", 0, |vm, args| html(vm, args, "blink", "")),
    Member::method("bold", 0, |vm, args| html(vm, args, "b", "")),
    Member::method("fixed", 0, |vm, args| html(vm, args, "tt", "")),
    Member::method("fontcolor", 1, |vm, args| html(vm, args, "font", "color")),
    Member::method("fontsize", 1, |vm, args| html(vm, args, "font", "size")),
    Member::method("italics", 0, |vm, args| html(vm, args, "i", "")),
    Member::method("link", 1, |vm, args| html(vm, args, "a", "href")),
    Member::method("small", 0, |vm, args| html(vm, args, "small", "")),
    Member::method("strike", 0, |vm, args| html(vm, args, "strike", "")),
    Member::method("sub", 0, |vm, args| html(vm, args, "sub", "")),
    Member::method("sup", 0, |vm, args| html(vm, args, "sup", "")),
])
.made_by(|vm, parent| Object::new(vm, parent, StringWrapper { string: vm.names.empty }));

fn method_name(args: Args) -> &'static str {
    args.callee().native_spec().map_or("", |spec| spec.name)
}

/// RequireObjectCoercible.
#[inline(always)]
fn require_this(vm: &mut Vm, args: Args) -> JsResult<Value> {
    #[cold]
    fn refuse(vm: &mut Vm, args: Args) -> JsResult<Value> {
        throw!(vm, TypeError, "String.prototype.{} called on null or undefined", method_name(args))
    }
    if args.this().is_nullish() { refuse(vm, args) } else { Ok(args.this()) }
}

#[inline(always)]
fn this_string(vm: &mut Vm, args: Args) -> JsResult<JsString> {
    #[inline(never)]
    fn convert(vm: &mut Vm, args: Args) -> JsResult<JsString> {
        require_this(vm, args)?.to_string(vm)
    }
    args.this().as_string().map_or_else(|| convert(vm, args), Ok)
}

/// ToIntegerOrInfinity, saturating.
#[inline(always)]
fn integer(vm: &mut Vm, value: Value) -> JsResult<i64> {
    value.as_int().map_or_else(|| value.to_integer(vm).map(|integer| integer as i64), |int| Ok(int.into()))
}

/// A position clamped to `0..=length`, or `default` for `undefined`.
#[inline(always)]
fn position(vm: &mut Vm, value: Value, length: usize, default: usize) -> JsResult<usize> {
    if value.is_undefined() { Ok(default) } else { Ok(length.min(integer(vm, value)?.max(0) as usize)) }
}

fn value_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let primitive = args.this().unwrapped(vm);
    if !primitive.is_string() {
        throw!(vm, TypeError, "String.prototype.{} requires that 'this' be a String", method_name(args));
    }
    Ok(primitive)
}
