//! Global variables: GlobalDeclarationInstantiation, and its twin for eval code.

use crate::heap::Gc;
use crate::runtime::{Attrs, Code, Descriptor, JsResult, Property, PropertyKey, Value, Vm};
use crate::throw;
use crate::unicode::Text;

pub fn declare_globals(vm: &mut Vm, code: Gc<Code>, scope: Value) -> JsResult<()> {
    let bytecode = &code.body().bytecode;
    let declarations = bytecode.globals.as_deref().expect("the code has global declarations");
    let (global, lexicals) = (vm.global(), vm.global_lexicals());
    // The global object is an ordinary one, so no script runs here, and no collection can miss these keys.
    let mut keys =
        |names: &mut dyn Iterator<Item = &Text>| names.map(|name| vm.intern(name.units())).collect::<Vec<_>>();
    let lexical_names = keys(&mut declarations.lexicals.iter().map(|(name, _)| name));
    let functions = keys(&mut declarations.functions.iter().map(|&index| &bytecode.functions[index as usize].name));
    let (vars, hoisted) = (keys(&mut declarations.vars.iter()), keys(&mut declarations.hoisted.iter()));
    let is_extensible = global.shape().is_extensible;

    for (index, &name) in lexical_names.iter().chain(&functions).chain(&vars).enumerate() {
        let is_fixed = |vm| global.ordinary_get_own_property(vm, name).is_some_and(|own| !own.is_configurable());
        if is_lexical(vm, name) || (index < lexical_names.len() && is_fixed(vm)) {
            throw!(vm, SyntaxError, "Identifier '{name}' has already been declared");
        }
    }
    for (index, &name) in functions.iter().chain(&vars).enumerate() {
        match global.ordinary_get_own_property(vm, name) {
            None if !is_extensible => throw!(vm, TypeError, "Cannot add property {name}, object is not extensible"),
            Some(own)
                if index < functions.len() && !own.is_configurable() && !(own.is_writable() && own.is_enumerable()) =>
            {
                throw!(vm, TypeError, "Cannot redefine property: {name}")
            }
            _ => {}
        }
    }

    let attrs = Attrs::ALL.with(Attrs::CONFIGURABLE, declarations.deletable);
    let declare_var = |vm: &mut Vm, name| {
        if is_extensible && global.shape().find(name).is_none() && global.ordinary_get_own_property(vm, name).is_none()
        {
            global.add(vm, name, Property::data(Value::UNDEFINED, attrs));
        }
    };
    for name in hoisted {
        if !is_lexical(vm, name) {
            declare_var(vm, name);
        }
    }
    for (name, &(_, is_constant)) in lexical_names.into_iter().zip(&declarations.lexicals) {
        lexicals.add(vm, name, Property::data(Value::HOLE, Attrs::ENUMERABLE.with(Attrs::WRITABLE, !is_constant)));
    }
    for (name, &index) in functions.into_iter().zip(&declarations.functions) {
        let inner = code.inner(vm, index);
        let function = Value::from(vm.new_closure(inner, scope));
        let descriptor = match global.ordinary_get_own_property(vm, name) {
            Some(own) if !own.is_configurable() => Descriptor { value: Some(function), ..Descriptor::default() },
            _ => Descriptor::data(function, attrs),
        };
        global.define_or_throw(vm, name, descriptor)?;
    }
    vars.into_iter().for_each(|name| declare_var(vm, name));
    Ok(())
}

fn is_lexical(vm: &mut Vm, name: PropertyKey) -> bool {
    vm.global_lexicals().find(vm, name).is_some()
}

pub fn initialize_global(vm: &mut Vm, name: PropertyKey, value: Value) {
    let lexicals = vm.global_lexicals();
    let slot = lexicals.find(vm, name).expect("the script has declared the name");
    lexicals.write(vm, name, slot, value);
}

pub fn set_hoisted_global(vm: &mut Vm, name: PropertyKey, value: Value) -> JsResult<()> {
    if is_lexical(vm, name) { Ok(()) } else { Value::from(vm.global()).set_property(vm, name, value, false) }
}

pub fn delete_global(vm: &mut Vm, name: PropertyKey) -> JsResult<bool> {
    if is_lexical(vm, name) { Ok(false) } else { vm.global().delete(vm, name) }
}
