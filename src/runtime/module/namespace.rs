//! Module namespace objects. Each export is mirrored in a real property, which holds the hole until it has a value.

use std::collections::HashSet;

use super::{Mirror, Module};
use crate::runtime::{Attrs, Descriptor, Exotic, JsResult, List, Object, Property, PropertyKey, Value, Vm, WellKnown};
use crate::{class, traced};

traced! {
    pub struct NamespaceData {
        /// The exported names, in the order of their code units.
        keys: List,
    }
}

class!(NamespaceData, "Module", exotic(&Namespace));

impl Module {
    /// GetModuleNamespace. The module's graph must have been loaded.
    pub fn namespace(self, vm: &mut Vm) -> JsResult<Object> {
        if let Some(namespace) = self.namespace.get() {
            return Ok(namespace);
        }
        let mut exports = Vec::new();
        for name in self.exported_names() {
            exports.extend(
                self.resolve_export(vm, &name, &mut HashSet::new())?.map(|binding| (vm.intern(name.units()), binding)),
            );
        }
        let keys = List::with_capacity(vm, exports.len());
        let namespace = Object::new(vm, None, NamespaceData { keys });
        namespace.reserve_properties(vm, exports.len() + 1);
        for &(key, _) in &exports {
            keys.push_key(vm, key);
            namespace.add(vm, key, Property::data(Value::HOLE, Attrs::WRITABLE | Attrs::ENUMERABLE));
        }
        let tag = vm.static_string("Module");
        namespace.add(vm, WellKnown::ToStringTag, Property::data(tag, Attrs::NONE));
        namespace.ordinary_prevent_extensions(vm);
        namespace.watch(vm);
        self.store(vm, &self.namespace, Some(namespace));
        exports.into_iter().try_for_each(|(key, binding)| binding.feed(vm, Mirror::Property(namespace, key)))?;
        Ok(namespace)
    }
}

impl Object {
    /// Whether this is a namespace in which reading the name is an ordinary load, and will always be.
    pub(in crate::runtime) fn has_initialized_export(self, key: PropertyKey) -> bool {
        self.is::<NamespaceData>()
            && key.as_atom().is_some()
            && self.shape().find(key).is_some_and(|slot| !self.slot(slot.index).get().is_hole())
    }
}

struct Namespace;

impl Exotic for Namespace {
    fn get_own_property(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<Option<Property>> {
        match object.ordinary_get_own_property(vm, key) {
            Some(property) if property.value.is_hole() => Err(vm.uninitialized(&key.to_string())),
            found => Ok(found),
        }
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: PropertyKey, new: Descriptor) -> JsResult<bool> {
        let Some(current) = self.get_own_property(vm, object, key)? else { return Ok(false) };
        Ok(new.is_compatible(vm, false, Some(current))
            && new.writable.is_none_or(|writable| writable == current.is_writable())
            && new.value.is_none_or(|value| value.same_value(vm, current.value)))
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<bool> {
        Ok(object.ordinary_get_own_property(vm, key).is_some())
    }

    fn set(&self, _: &mut Vm, _: Object, _: PropertyKey, _: Value, _: Value) -> JsResult<bool> {
        Ok(false)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<List> {
        let names: Vec<Value> =
            object.data::<NamespaceData>(vm).into_iter().flat_map(|data| data.keys.iter()).collect();
        let (keys, tag) = (List::from_slice(vm, &names), vm.key(WellKnown::ToStringTag));
        keys.push_key(vm, tag);
        Ok(keys)
    }
}
