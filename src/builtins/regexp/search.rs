//! Running a pattern over a string, and keeping `lastIndex`.

use std::ops::Range;
use std::rc::Rc;

use super::legacy::LastMatch;
use super::pattern::{Compiled, Pattern, RegExpData, Shapes, State};
use crate::regexp::{Abort, Flags};
use crate::runtime::Intrinsic::{RegExp, RegExpPrototype};
use crate::runtime::{JsResult, JsString, Object, Protector, Termination, Throw, Value, Vm};
use crate::unicode::Units;
use crate::{error, throw};

static METHODS: Protector = Protector {
    id: 4,
    original: &[
        (RegExpPrototype, "exec"),
        (RegExpPrototype, "flags"),
        (RegExpPrototype, "hasIndices"),
        (RegExpPrototype, "global"),
        (RegExpPrototype, "ignoreCase"),
        (RegExpPrototype, "multiline"),
        (RegExpPrototype, "dotAll"),
        (RegExpPrototype, "unicode"),
        (RegExpPrototype, "unicodeSets"),
        (RegExpPrototype, "sticky"),
        (RegExpPrototype, "[Symbol.match]"),
        (RegExpPrototype, "[Symbol.matchAll]"),
        (RegExpPrototype, "[Symbol.replace]"),
        (RegExpPrototype, "[Symbol.search]"),
        (RegExpPrototype, "[Symbol.split]"),
    ],
    absent: &[],
};

/// Copies of a plain object are plain.
pub static SPECIES: Protector =
    Protector { id: 5, original: &[(RegExpPrototype, "constructor"), (RegExp, "[Symbol.species]")], absent: &[] };

/// Whether this is a RegExp object whose methods and flags are the standard ones, and whose `lastIndex` can be read and
/// written without any effect that a script could see.
#[inline(always)]
pub fn is_plain(vm: &mut Vm, object: Object) -> bool {
    object.is::<RegExpData>() && has_initial_shape(vm, object) && object.slot(0).get().is_number() && vm.holds(&METHODS)
}

#[inline(always)]
fn has_initial_shape(vm: &mut Vm, object: Object) -> bool {
    object.shape() == Shapes::current(vm).regexp
}

pub fn last_index(vm: &mut Vm, object: Object) -> JsResult<u64> {
    object.get(vm, "lastIndex")?.to_length(vm)
}

#[inline(always)]
pub fn set_last_index(vm: &mut Vm, object: Object, index: u64) -> JsResult<()> {
    #[inline(never)]
    fn assign(vm: &mut Vm, object: Object, index: u64) -> JsResult<()> {
        object.set(vm, "lastIndex", index)
    }
    match i32::try_from(index) {
        Ok(index) if has_initial_shape(vm, object) => object.slot(0).set(Value::int(index)),
        _ => assign(vm, object, index)?,
    }
    Ok(())
}

/// AdvanceStringIndex.
#[inline]
pub fn advance(text: Units, index: u64, unicode: bool) -> u64 {
    index + 1 + u64::from(unicode && text.code_point_at(index as usize).is_some_and(|point| point > 0xFFFF))
}

/// What the `flags` property of any object says.
pub struct DeclaredFlags(pub JsString);

impl DeclaredFlags {
    pub fn of(vm: &mut Vm, object: Object) -> JsResult<DeclaredFlags> {
        object.get(vm, "flags")?.to_string(vm).map(DeclaredFlags)
    }

    pub fn has(&self, vm: &mut Vm, letter: u8) -> bool {
        self.0.units(vm).iter().any(|unit| unit == letter.into())
    }

    pub fn is_unicode(&self, vm: &mut Vm) -> bool {
        self.has(vm, b'u') || self.has(vm, b'v')
    }
}

/// RegExpExec.
pub fn exec(vm: &mut Vm, object: Object, subject: JsString) -> JsResult<Option<Object>> {
    if !is_plain(vm, object) {
        let method = object.get(vm, "exec")?;
        if method.is_callable() {
            let result = vm.call(method, object, &[subject.into()])?;
            if !result.is_object() && !result.is_null() {
                throw!(vm, TypeError, "{} is not an object or null", result.describe(vm));
            }
            return Ok(result.as_object());
        }
        if !object.is::<RegExpData>() {
            let receiver = Value::from(object).describe(vm);
            throw!(vm, TypeError, "Method RegExp.prototype.exec called on incompatible receiver {receiver}");
        }
    }
    builtin_exec(vm, object, subject)
}

/// RegExpExec as one turn of a global loop, which must get past an empty match. It also gives the matched text.
pub fn exec_onwards(
    vm: &mut Vm,
    object: Object,
    subject: JsString,
    unicode: bool,
) -> JsResult<Option<(Object, JsString)>> {
    vm.poll()?;
    let Some(result) = exec(vm, object, subject)? else { return Ok(None) };
    let matched = result.get(vm, 0u32)?.to_string(vm)?;
    if matched.is_empty() {
        let index = last_index(vm, object)?;
        let index = advance(subject.units(vm), index, unicode);
        set_last_index(vm, object, index)?;
    }
    Ok(Some((result, matched)))
}

/// RegExpBuiltinExec, on a RegExp object.
pub fn builtin_exec(vm: &mut Vm, object: Object, subject: JsString) -> JsResult<Option<Object>> {
    // Converting `lastIndex` may compile another pattern.
    let index = object.slot(0).get().to_length(vm)?;
    let search = Search::of(vm, object, subject);
    Ok(search.step_from(vm, object, index)?.map(|_| search.result(vm)))
}

/// A pattern and a string to look in.
pub struct Search<'a> {
    pub(super) pattern: Pattern,
    pub compiled: Rc<Compiled>,
    pub subject: JsString,
    pub text: Units<'a>,
}

impl Search<'_> {
    #[inline(always)]
    pub(super) fn new(vm: &mut Vm, pattern: Pattern, subject: JsString) -> Self {
        Search { pattern, compiled: pattern.compiled(vm), subject, text: subject.units(vm) }
    }

    #[inline(always)]
    fn of(vm: &mut Vm, object: Object, subject: JsString) -> Self {
        let pattern = Pattern::of(vm, object.into()).expect("the receiver is a RegExp object");
        Search::new(vm, pattern, subject)
    }

    #[inline(always)]
    pub fn if_plain(vm: &mut Vm, object: Object, subject: JsString) -> Option<Self> {
        is_plain(vm, object).then(|| Search::of(vm, object, subject))
    }

    #[inline(always)]
    pub fn has(&self, flag: Flags) -> bool {
        self.compiled.regexp.flags().has(flag)
    }

    /// Including the whole match.
    #[inline(always)]
    pub fn group_count(&self) -> usize {
        self.compiled.regexp.group_count()
    }

    /// The first match from `start` on, of which the legacy properties do not learn.
    #[inline(always)]
    pub fn find_quietly(&self, vm: &mut Vm, start: usize, sticky: bool) -> JsResult<Option<Range<usize>>> {
        let Compiled { regexp, matcher } = &*self.compiled;
        let found = matcher.borrow_mut().search(regexp, self.text, start, sticky, &|| vm.is_interrupted());
        found.map_err(|abort| abort_error(vm, abort))
    }

    /// Has the legacy properties describe the match that starts here, or if it `is_first` of many, the last one.
    #[inline(always)]
    pub(super) fn publish(&self, vm: &mut Vm, start: usize, is_first: bool) {
        let state = vm.state::<State>();
        state.last_match = Some(LastMatch { pattern: self.pattern, subject: self.subject, start, is_first });
        state.input = Some(self.subject);
    }

    #[inline(always)]
    pub fn find(&self, vm: &mut Vm, start: usize) -> JsResult<Option<Range<usize>>> {
        let found = self.find_quietly(vm, start, self.has(Flags::STICKY))?;
        Ok(found.inspect(|range| self.publish(vm, range.start, false)))
    }

    /// The match that a plain object's `exec` would find.
    #[inline(always)]
    pub fn step(&self, vm: &mut Vm, object: Object) -> JsResult<Option<Range<usize>>> {
        let index = if self.has(Flags::GLOBAL | Flags::STICKY) { object.slot(0).get().to_length(vm)? } else { 0 };
        self.step_from(vm, object, index)
    }

    #[inline(always)]
    fn step_from(&self, vm: &mut Vm, object: Object, last_index: u64) -> JsResult<Option<Range<usize>>> {
        let keeps_index = self.has(Flags::GLOBAL | Flags::STICKY);
        let found = self.find(vm, if keeps_index { last_index as usize } else { 0 })?;
        if keeps_index {
            set_last_index(vm, object, found.as_ref().map_or(0, |range| range.end as u64))?;
        }
        Ok(found)
    }

    /// Visits the matches of a plain object with the `g` flag. A script sees them as if all had been found first.
    #[inline(always)]
    pub fn for_each(
        &self,
        vm: &mut Vm,
        object: Object,
        mut visit: impl FnMut(&mut Vm, Range<usize>) -> JsResult<()>,
    ) -> JsResult<()> {
        object.slot(0).set(Value::int(0));
        let mut is_first = true;
        self.for_each_from(vm, 0, |vm, range| {
            if std::mem::take(&mut is_first) {
                self.publish(vm, range.start, true);
            }
            visit(vm, range)
        })
    }

    #[inline(always)]
    pub(super) fn for_each_from(
        &self,
        vm: &mut Vm,
        mut start: usize,
        mut visit: impl FnMut(&mut Vm, Range<usize>) -> JsResult<()>,
    ) -> JsResult<()> {
        while let Some(range) = self.find_quietly(vm, start, self.has(Flags::STICKY))? {
            start = if range.is_empty() { self.after(range.end) } else { range.end };
            visit(vm, range)?;
        }
        Ok(())
    }

    /// The position one character on.
    pub fn after(&self, position: usize) -> usize {
        advance(self.text, position as u64, self.compiled.regexp.flags().is_unicode()) as usize
    }

    /// What a group took in the latest match.
    #[inline(always)]
    pub fn group(&self, group: usize) -> Option<Range<usize>> {
        self.compiled.matcher.borrow().group(group)
    }

    /// The same as a string, or `undefined`.
    #[inline(always)]
    pub fn group_value(&self, vm: &mut Vm, group: usize) -> Value {
        self.group(group).map_or(Value::UNDEFINED, |range| self.subject.substring(vm, range).into())
    }
}

#[cold]
fn abort_error(vm: &mut Vm, abort: Abort) -> Throw {
    match abort {
        Abort::Interrupted => vm.terminate(Termination::Interrupted),
        Abort::OutOfMemory => vm.terminate(Termination::OutOfMemory),
        Abort::StackOverflow => error!(vm, RangeError, "Regular expression needs too much memory to backtrack"),
    }
}
