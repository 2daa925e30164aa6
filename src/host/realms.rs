//! Global scripts and further realms, for `js/vm.js` and for `$262`.

use super::library::namespace;
use crate::bytecode::compile_script;
use crate::runtime::{Args, Attrs, Intrinsic, JsResult, Member, Realm, Value, Vm};
use crate::syntax::Source;

pub static NATIVES: &[Member] = &[
    Member::Intrinsic("global", Intrinsic::Global, Attrs::HIDDEN),
    Member::method("evaluate", 2, evaluate),
    // Throws any syntax error that `evaluate` would.
    Member::method("check", 2, |vm, args| {
        let source = source(vm, args)?;
        let compiled = compile_script(source.clone(), true, vm.source_limits());
        compiled.map(|_| Value::UNDEFINED).map_err(|error| vm.throw_syntax_error(&error, &source))
    }),
    // Gives these same members, for a new realm.
    Member::method("create", 0, |vm, _| {
        let realm = Realm::new(vm);
        Ok(vm.in_realm(realm, |vm| namespace(vm, NATIVES)).into())
    }),
];

fn source(vm: &mut Vm, args: Args) -> JsResult<std::rc::Rc<Source>> {
    let name = args.get(1).as_string().map_or("evalmachine.<anonymous>".into(), |name| name.to_rust(vm));
    Ok(Source::from_units(name, args.get(0).to_string(vm)?.units(vm)))
}

/// (code, file name)
pub fn evaluate(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let source = source(vm, args)?;
    vm.run_script(source, true)
}
