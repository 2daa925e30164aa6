//! The parts of literals and classes that are known only when they run.

use crate::bytecode::{Constant, ConstantId, Definition};
use crate::heap::Gc;
use crate::runtime::{Attrs, Code, Descriptor, IntegrityLevel, JsResult, List, Object, Property, Value, Vm};
use crate::unicode::Text;

pub fn define(
    vm: &mut Vm,
    object: Object,
    key: Value,
    value: Value,
    definition: Definition,
    enumerable: bool,
) -> JsResult<()> {
    let key = key.to_key(vm)?;
    let accessor = Descriptor { enumerable: Some(enumerable), configurable: Some(true), ..Descriptor::default() };
    let descriptor = match definition {
        Definition::Value if enumerable => return object.define_keyed(vm, key, value),
        Definition::Value => Descriptor::data(value, Attrs::HIDDEN),
        Definition::Getter => Descriptor { get: Some(value), ..accessor },
        Definition::Setter => Descriptor { set: Some(value), ..accessor },
    };
    object.define_or_throw(vm, key, descriptor)
}

/// SetFunctionName, for a key that is a primitive.
pub fn name_function(vm: &mut Vm, function: Object, key: Value, definition: Definition) -> JsResult<()> {
    let mut name = Text::from(definition.name_prefix());
    match key.as_symbol().map(|symbol| symbol.description()) {
        Some(Some(description)) => {
            name.push_str("[");
            name.push_units(description.units(vm));
            name.push_str("]");
        }
        Some(None) => {}
        None => name.push_units(key.to_string(vm)?.units(vm)),
    }
    let name = vm.string(&name);
    function.put(vm, vm.names.name, Property::data(name, Attrs::CONFIGURABLE));
    Ok(())
}

/// CopyDataProperties, for `excluded` keys that are primitives.
pub fn copy_properties(vm: &mut Vm, object: Object, source: Value, excluded: &[Value]) -> JsResult<()> {
    if excluded.is_empty() {
        return object.copy_data_properties(vm, source, &[]);
    }
    // The list keeps the keys alive while getters run.
    let kept = List::with_capacity(vm, excluded.len());
    for key in excluded {
        let key = key.to_key(vm)?;
        kept.push_key(vm, key);
    }
    let result = object.copy_data_properties(vm, source, &kept.keys().collect::<Vec<_>>());
    std::hint::black_box(kept);
    result
}

/// GetTemplateObject.
pub fn template_object(vm: &mut Vm, code: Gc<Code>, constant: ConstantId) -> Value {
    if let Some(known) = code.body().constants[constant as usize].get().present() {
        return known;
    }
    let Constant::Template(strings) = &code.body().bytecode.constants[constant as usize] else {
        unreachable!("the constant is a template")
    };
    let (template, raw_strings) =
        (vm.new_array_with_capacity(strings.len()), vm.new_array_with_capacity(strings.len()));
    for (cooked, raw) in strings {
        let (cooked, raw) = (cooked.as_ref().map_or(Value::UNDEFINED, |text| vm.string(text).into()), vm.string(raw));
        template.push_dense(vm, cooked);
        raw_strings.push_dense(vm, raw.into());
    }
    raw_strings.ordinary_set_integrity_level(vm, IntegrityLevel::Frozen);
    template.add(vm, "raw", Property::data(raw_strings, Attrs::NONE));
    template.ordinary_set_integrity_level(vm, IntegrityLevel::Frozen);
    Code::cache(code, vm, constant, template.into());
    template.into()
}
