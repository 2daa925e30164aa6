//! `match`, `matchAll` and `search`.

use super::pattern::Pattern;
use super::search::{DeclaredFlags, SPECIES, Search, exec, exec_onwards, is_plain, last_index, set_last_index};
use crate::builtins::string::Pieces;
use crate::regexp::Flags;
use crate::runtime::{Builtin, Intrinsic, JsResult, JsString, Member, Object, Typed, Value, Vm};
use crate::{class, throw, traced};

/// `RegExp.prototype[Symbol.match]`.
pub fn match_in(vm: &mut Vm, object: Object, subject: JsString) -> JsResult<Value> {
    let or_null = |result: Option<Object>| result.map_or(Value::NULL, Value::from);
    let search = Search::if_plain(vm, object, subject);
    if let Some(search) = search.as_ref().filter(|search| !search.has(Flags::GLOBAL)) {
        return Ok(or_null(search.step(vm, object)?.map(|_| search.result(vm))));
    }
    let mut matches = Pieces::default();
    if let Some(search) = search {
        search.for_each(vm, object, |vm, range| matches.push_part(vm, subject, range))?;
    } else {
        let flags = DeclaredFlags::of(vm, object)?;
        if !flags.has(vm, b'g') {
            return exec(vm, object, subject).map(or_null);
        }
        let unicode = flags.is_unicode(vm);
        set_last_index(vm, object, 0)?;
        while let Some((_, matched)) = exec_onwards(vm, object, subject, unicode)? {
            matches.push(vm, matched.into())?;
        }
    }
    Ok(if matches.count() == 0 { Value::NULL } else { matches.finish(vm) })
}

/// `RegExp.prototype[Symbol.search]`.
pub fn search_in(vm: &mut Vm, object: Object, subject: JsString) -> JsResult<Value> {
    if let Some(search) = Search::if_plain(vm, object, subject) {
        return Ok(search.find(vm, 0)?.map_or(Value::int(-1), |range| range.start.into()));
    }
    let swap_index = |vm: &mut Vm, index: Value| {
        let old = object.get(vm, "lastIndex")?;
        if !old.same_value(vm, index) {
            object.set(vm, "lastIndex", index)?;
        }
        Ok(old)
    };
    let previous = swap_index(vm, Value::int(0))?;
    let result = exec(vm, object, subject)?;
    swap_index(vm, previous)?;
    result.map_or(Ok(Value::int(-1)), |result| result.get(vm, "index"))
}

traced! {
    #[derive(Clone, Copy)]
    struct Matches {
        /// `None` once done.
        regexp: Option<Object>,
        subject: JsString,
        global: bool,
        unicode: bool,
    }
}

class!(Matches, "RegExp String Iterator");

/// `RegExp.prototype[Symbol.matchAll]`.
pub fn match_all(vm: &mut Vm, object: Object, subject: JsString) -> JsResult<Value> {
    let (copy, global, unicode) = match Pattern::of(vm, object.into()) {
        Some(pattern) if is_plain(vm, object) && vm.holds(&SPECIES) => {
            (pattern.instantiate(vm), pattern.flags(vm).has(Flags::GLOBAL), pattern.flags(vm).is_unicode())
        }
        _ => {
            let constructor = object.species_constructor(vm, Intrinsic::RegExp)?;
            let flags = DeclaredFlags::of(vm, object)?;
            (
                vm.construct(constructor, &[object.into(), flags.0.into()], None)?,
                flags.has(vm, b'g'),
                flags.is_unicode(vm),
            )
        }
    };
    let index = last_index(vm, object)?;
    set_last_index(vm, copy, index)?;
    let matches = Matches { regexp: Some(copy), subject, global, unicode };
    Ok(vm.new_instance(Intrinsic::RegExpStringIteratorPrototype, matches).into())
}

pub static STRING_ITERATOR_PROTOTYPE: Builtin = Builtin::object(&[
    Member::typed("next", 0, |vm, args| step(vm, args.this()).map(|step| vm.step_result(step)), Typed::Step(step)),
    Member::tag("RegExp String Iterator"),
])
.inheriting(Some(Intrinsic::IteratorPrototype));

fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    let Some((iterator, matches)) = this.as_object().and_then(|this| Some((this, *this.data::<Matches>(vm)?))) else {
        let receiver = this.describe(vm);
        throw!(vm, TypeError, "%RegExpStringIterator%.prototype.next called on incompatible receiver {receiver}");
    };
    let result = match matches.regexp {
        None => None,
        Some(regexp) if matches.global => {
            exec_onwards(vm, regexp, matches.subject, matches.unicode)?.map(|found| found.0)
        }
        Some(regexp) => exec(vm, regexp, matches.subject)?,
    };
    if (result.is_none() || !matches.global)
        && let Some(matches) = iterator.data_mut::<Matches>(vm)
    {
        matches.regexp = None;
    }
    Ok(result.map(Value::from))
}
