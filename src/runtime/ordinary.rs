//! The internal methods of ordinary objects and arrays.

use super::shape::Root;
use super::{
    Attrs, CellKind, Change, Descriptor, ElementsKind, JsResult, List, Object, Property, PropertyKey, Shape, Vm,
};

#[derive(Clone, Copy, PartialEq)]
pub enum IntegrityLevel {
    Sealed,
    Frozen,
}

impl Object {
    #[inline]
    pub(super) fn own_named(self, vm: &mut Vm, key: PropertyKey) -> Option<Property> {
        let slot = self.find(vm, key)?;
        Some(Property { value: self.slot(slot.index).get(), attrs: slot.attrs.visible() })
    }

    #[inline]
    pub fn ordinary_get_own_property(self, vm: &mut Vm, key: PropertyKey) -> Option<Property> {
        match key.as_index() {
            Some(index) => self.own_element(vm, index),
            None if key == vm.names.length && self.is_array() => self.length_property(),
            None => self.own_named(vm, key),
        }
    }

    pub fn ordinary_define_own_property(self, vm: &mut Vm, key: PropertyKey, new: Descriptor) -> JsResult<bool> {
        if key == vm.names.length && self.is_array() {
            return self.define_length(vm, new);
        }
        let current = self.ordinary_get_own_property(vm, key);
        if !new.is_compatible(vm, self.may_add(key), current) {
            return Ok(false);
        }
        let property = new.applied_to(vm, current);
        self.put(vm, key, property);
        Ok(true)
    }

    /// Adds or replaces an own property, without asking whether it may.
    pub fn put(self, vm: &mut Vm, key: PropertyKey, property: Property) {
        match key.as_index().is_none().then(|| self.find(vm, key)).flatten() {
            Some(slot) => self.reconfigure(vm, key, slot, property),
            None => self.add(vm, key, property),
        }
    }

    pub(super) fn may_add(self, key: PropertyKey) -> bool {
        let is_in_range = |index| self.is_length_writable() || Some(index) < self.array_length();
        self.shape().is_extensible && key.as_index().is_none_or(is_in_range) || key.is_private()
    }

    pub fn ordinary_delete(self, vm: &mut Vm, key: PropertyKey) -> bool {
        let Some(current) = self.ordinary_get_own_property(vm, key) else { return true };
        if current.is_configurable() {
            match (self.find(vm, key), key.as_index()) {
                (Some(slot), _) => self.remove_named(vm, key, slot),
                (None, index) => self.delete_dense(vm, index.unwrap_or_default() as usize),
            }
        }
        current.is_configurable()
    }

    /// Indices in order, then strings and symbols as they were added.
    pub fn ordinary_own_keys(self, vm: &mut Vm) -> List {
        if let Some(names) = (!self.is_array()).then(|| self.record_names(vm)).flatten() {
            return names.without_first(vm);
        }
        let list = List::with_capacity(vm, self.element_storage().len() + self.shape().slot_count() as usize);
        self.each_own_key(vm, &mut |vm, key, _| list.push_key(vm, key));
        list
    }

    /// Visits the ordinary own keys in order, and tells whether each is enumerable. No script may run meanwhile.
    pub(super) fn each_own_key(self, vm: &mut Vm, visit: &mut dyn FnMut(&mut Vm, PropertyKey, bool)) {
        self.realize(vm);
        let dense = (0..self.element_storage().len()).filter(|&index| self.dense_element(index).is_some());
        dense.for_each(|index| visit(vm, PropertyKey::index(index as u32), true));
        if self.is_array() && self.shape().slot_count() == 0 {
            return visit(vm, vm.names.length, false);
        }
        let properties = self.shape().properties().filter(|(key, _)| !key.is_private());
        let mut named: Vec<_> = properties.map(|(key, slot)| (key, slot.attrs.has(Attrs::ENUMERABLE))).collect();
        if self.is_array() {
            named.insert(0, (vm.names.length, false));
        }
        if named.iter().any(|(key, _)| key.as_atom().is_none()) {
            named.sort_by_key(|(key, _)| (key.as_symbol().is_some(), key.as_index().unwrap_or(u32::MAX)));
        }
        named.into_iter().for_each(|(key, is_enumerable)| visit(vm, key, is_enumerable));
    }

    pub fn ordinary_set_prototype_of(self, vm: &mut Vm, prototype: Option<Object>) -> bool {
        if prototype == self.prototype() {
            return true;
        }
        // A proxy has no prototype in its shape, so the search for a cycle stops there, as it should.
        let mut ancestors = std::iter::successors(prototype, |ancestor| ancestor.prototype());
        if !self.shape().is_extensible || self.header().has(Object::IMMUTABLE_PROTOTYPE) || ancestors.any(|o| o == self)
        {
            return false;
        }
        self.realize(vm);
        self.replace_root(vm, Root { prototype, ..self.shape().root });
        self.note_ancestor(vm);
        self.report(vm, Change::Everything);
        true
    }

    pub fn ordinary_prevent_extensions(self, vm: &mut Vm) {
        self.restrict(vm, Attrs::NONE);
    }

    /// Prevents extensions, and takes attributes from the public named properties.
    fn restrict(self, vm: &mut Vm, lost: Attrs) {
        self.realize(vm);
        if let Some(shape) = Shape::restricted(self.shape(), vm, lost) {
            self.set_shape(shape);
        } else {
            self.renew_dictionary(vm, self.shape().root, false);
            self.edit_table(|table| {
                let public = table.entries.iter_mut().filter(|entry| !entry.key.is_some_and(PropertyKey::is_private));
                public.for_each(|entry| entry.attrs = entry.attrs - lost);
            });
        }
        if self.kind() != CellKind::TypedArray {
            self.set_elements_kind(self.elements_kind().with(ElementsKind::FIXED));
        }
    }

    /// Whether an object that is neither exotic nor extensible has a public property with any of the attributes.
    pub fn has_property_with(self, any: Attrs) -> bool {
        let has_elements = || (0..self.element_storage().len()).any(|index| self.dense_element(index).is_some());
        self.elements_kind().attrs().has(any) && has_elements()
            || self.length_property().is_some_and(|length| length.attrs.has(any))
            || self.shape().has_any(&|key, attrs| attrs.has(any) && !key.is_private())
    }

    /// SetIntegrityLevel for an object that is not exotic. Dense elements stay dense.
    pub fn ordinary_set_integrity_level(self, vm: &mut Vm, level: IntegrityLevel) {
        let is_frozen = level == IntegrityLevel::Frozen;
        self.restrict(vm, Attrs::CONFIGURABLE.with(Attrs::WRITABLE, is_frozen));
        self.set_elements_kind(self.elements_kind().with(ElementsKind::SEALED));
        if is_frozen {
            self.set_elements_kind(self.elements_kind().with(ElementsKind::FROZEN));
            self.make_length_read_only();
        }
        self.report(vm, Change::Everything);
    }
}
