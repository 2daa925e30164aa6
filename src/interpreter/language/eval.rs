//! Direct `eval`.

use crate::heap::Gc;
use crate::runtime::{Attrs, Code, Intrinsic, JsResult, JsString, Object, Property, Value, Vm};
use crate::syntax::Source;

/// Each call site remembers the code of this many texts, up to this length.
const MAX_CACHED_TEXTS: u32 = 64;
const MAX_CACHED_LENGTH: usize = 2048;

/// The code that a call of `callee` runs, if the call is a direct `eval` of a string.
pub fn direct_eval_code(
    vm: &mut Vm,
    caller: Gc<Code>,
    site: u32,
    callee: Value,
    source: Value,
) -> JsResult<Option<Gc<Code>>> {
    let is_eval = callee.as_object().is_some_and(|callee| Some(callee) == vm.existing_intrinsic(Intrinsic::Eval));
    let Some(text) = source.as_string().filter(|_| is_eval) else { return Ok(None) };
    let site = &caller.body().bytecode.evals[site as usize];
    let cache = caller.body().constants[site.cache as usize].get().as_object();
    let key = (text.len() <= MAX_CACHED_LENGTH).then(|| vm.key(text));
    if let Some(known) = cache.zip(key).and_then(|(cache, key)| cache.ordinary_get_own_property(vm, key)) {
        return Ok(known.value.downcast());
    }
    let source = Source::from_units(caller.info.source.name.clone(), text.units(vm));
    let info =
        site.compile(source.clone(), vm.source_limits()).map_err(|error| vm.throw_syntax_error(&error, &source))?;
    let code = Code::new(vm, info, caller.realm);
    if let Some(key) = key.filter(|_| !may_have_template(vm, text)) {
        let cache = cache.filter(|cache| cache.shape().slot_count() < MAX_CACHED_TEXTS).unwrap_or_else(|| {
            let cache = Object::new(vm, None, ());
            cache.reserve_properties(vm, 1);
            Code::cache(caller, vm, site.cache, cache.into());
            cache
        });
        cache.add(vm, key, Property::data(Value::cell(code), Attrs::ALL));
    }
    Ok(Some(code))
}

/// Each evaluation of a tagged template's text must make a template object of its own.
fn may_have_template(vm: &mut Vm, text: JsString) -> bool {
    text.units(vm).iter().any(|unit| unit == u16::from(b'`'))
}
