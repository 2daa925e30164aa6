//! The internal methods of all objects, and the specification's operations on top of them.
//!
//! Each public method converts its key inline and leaves the work to a function that is not generic.

use super::{
    Attrs, CellKind, Descriptor, Exotic, IntoKey, JsResult, List, Object, Property, PropertyKey, Throw, Value, Vm,
};
use crate::{error, throw};

/// An object on a prototype chain that treats a key specially, and its methods.
type Interceptor = (Object, &'static dyn Exotic);

impl Object {
    #[inline(always)]
    fn exotic(self) -> Option<&'static dyn Exotic> {
        if self.kind() >= CellKind::TypedArray { self.class().exotic } else { None }
    }

    /// The object's own methods, if they decide on every public key.
    #[inline(always)]
    pub(super) fn opaque(self) -> Option<&'static dyn Exotic> {
        self.exotic().filter(|_| self.class().is_opaque)
    }

    /// The object's own methods, if it treats this key specially.
    #[inline(always)]
    pub fn exotic_for(self, vm: &mut Vm, key: PropertyKey) -> Option<&'static dyn Exotic> {
        self.exotic().filter(|exotic| !key.is_private() && exotic.intercepts(vm, key))
    }

    pub fn get_prototype_of(self, vm: &mut Vm) -> JsResult<Option<Object>> {
        self.exotic().map_or(Ok(self.prototype()), |exotic| exotic.get_prototype_of(vm, self))
    }

    pub fn set_prototype_of(self, vm: &mut Vm, prototype: Option<Object>) -> JsResult<bool> {
        match self.exotic() {
            Some(exotic) => exotic.set_prototype_of(vm, self, prototype),
            None => Ok(self.ordinary_set_prototype_of(vm, prototype)),
        }
    }

    pub fn is_extensible(self, vm: &mut Vm) -> JsResult<bool> {
        self.exotic().map_or(Ok(self.shape().is_extensible), |exotic| exotic.is_extensible(vm, self))
    }

    pub fn prevent_extensions(self, vm: &mut Vm) -> JsResult<bool> {
        if let Some(exotic) = self.exotic() {
            return exotic.prevent_extensions(vm, self);
        }
        self.ordinary_prevent_extensions(vm);
        Ok(true)
    }

    pub fn get_own_property(self, vm: &mut Vm, key: PropertyKey) -> JsResult<Option<Property>> {
        match self.exotic_for(vm, key) {
            Some(exotic) => exotic.get_own_property(vm, self, key),
            None => Ok(self.ordinary_get_own_property(vm, key)),
        }
    }

    pub fn define_own_property(self, vm: &mut Vm, key: PropertyKey, new: Descriptor) -> JsResult<bool> {
        match self.exotic_for(vm, key) {
            Some(exotic) => exotic.define_own_property(vm, self, key, new),
            None => self.ordinary_define_own_property(vm, key, new),
        }
    }

    pub fn delete(self, vm: &mut Vm, key: PropertyKey) -> JsResult<bool> {
        match self.exotic_for(vm, key) {
            Some(exotic) => exotic.delete(vm, self, key),
            None => Ok(self.ordinary_delete(vm, key)),
        }
    }

    /// A list of keys: see [`List::keys`].
    pub fn own_keys(self, vm: &mut Vm) -> JsResult<List> {
        match self.exotic() {
            Some(exotic) => exotic.own_keys(vm, self),
            None => Ok(self.ordinary_own_keys(vm)),
        }
    }

    /// Follows the prototype chain to the property, or to the first object that treats the key specially.
    #[inline]
    fn search(mut self, vm: &mut Vm, key: PropertyKey) -> Result<Option<(Object, Property)>, Interceptor> {
        loop {
            if let Some(exotic) = self.exotic_for(vm, key) {
                return Err((self, exotic));
            }
            match (self.ordinary_get_own_property(vm, key), self.prototype()) {
                (None, Some(parent)) => self = parent,
                (found, _) => return Ok(found.map(|property| (self, property))),
            }
        }
    }

    pub fn has_property(self, vm: &mut Vm, key: PropertyKey) -> JsResult<bool> {
        match self.search(vm, key) {
            Ok(found) => Ok(found.is_some()),
            Err((holder, exotic)) => vm.check_native_stack().and_then(|()| exotic.has_property(vm, holder, key)),
        }
    }

    /// \[\[Get\]\].
    pub fn get_for(self, vm: &mut Vm, key: PropertyKey, receiver: Value) -> JsResult<Value> {
        match self.search(vm, key) {
            Ok(found) => found.map_or(Ok(Value::UNDEFINED), |(_, property)| property.read(vm, receiver)),
            Err((holder, exotic)) => vm.check_native_stack().and_then(|()| exotic.get(vm, holder, key, receiver)),
        }
    }

    /// \[\[Set\]\].
    pub fn set_for(self, vm: &mut Vm, key: PropertyKey, value: Value, receiver: Value) -> JsResult<bool> {
        let found = match self.search(vm, key) {
            Ok(found) => found,
            Err((holder, exotic)) => {
                return vm.check_native_stack().and_then(|()| exotic.set(vm, holder, key, value, receiver));
            }
        };
        let is_array_length = key == vm.names.length && self.is_array();
        if receiver != self.into() || is_array_length || found.is_some_and(|(_, property)| !property.is_writable()) {
            return set_with_property(vm, found.map(|found| found.1), key, value, receiver);
        }
        match found {
            Some((holder, property)) if holder == self => self.put(vm, key, Property::data(value, property.attrs)),
            _ if self.may_add(key) => self.add(vm, key, Property::data(value, Attrs::ALL)),
            _ => return Ok(false),
        }
        Ok(true)
    }

    #[inline]
    pub fn get<K: IntoKey>(self, vm: &mut Vm, key: K) -> JsResult<Value> {
        let key = key.into_key(vm);
        if K::IS_FIXED {
            return vm.get_shared(self, key);
        }
        match key.as_index().and_then(|index| self.dense_element(index as usize)) {
            Some(element) => Ok(element),
            None => self.get_for(vm, key, self.into()),
        }
    }

    /// HasProperty, and then Get.
    #[inline]
    pub fn get_if_present<K: IntoKey>(self, vm: &mut Vm, key: K) -> JsResult<Option<Value>> {
        let key = key.into_key(vm);
        if let Some(known) = K::IS_FIXED.then(|| vm.try_shared(self, key)).flatten() {
            return Ok(known);
        }
        match key.as_index().and_then(|index| self.dense_element(index as usize)) {
            None if self.has_property(vm, key)? => self.get_for(vm, key, self.into()).map(Some),
            element => Ok(element),
        }
    }

    /// Set, throwing on failure.
    #[inline]
    pub fn set(self, vm: &mut Vm, key: impl IntoKey, value: impl Into<Value>) -> JsResult<()> {
        let key = key.into_key(vm);
        Value::from(self).set_property(vm, key, value.into(), true)
    }

    #[inline]
    pub fn has_own_property(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<bool> {
        let key = key.into_key(vm);
        Ok(self.get_own_property(vm, key)?.is_some())
    }

    /// CreateDataPropertyOrThrow.
    #[inline]
    pub fn create_data_property(self, vm: &mut Vm, key: impl IntoKey, value: impl Into<Value>) -> JsResult<()> {
        let (key, value) = (key.into_key(vm), value.into());
        if key
            .as_index()
            .is_some_and(|index| self.has_plain_elements(vm) && self.try_set_dense(vm, index as usize, value))
        {
            return Ok(());
        }
        self.define_or_throw(vm, key, Descriptor::data(value, Attrs::ALL))
    }

    /// DefinePropertyOrThrow.
    pub fn define_or_throw(self, vm: &mut Vm, key: PropertyKey, new: Descriptor) -> JsResult<()> {
        match self.define_own_property(vm, key, new)? {
            true => Ok(()),
            false if self.shape().is_extensible || self.ordinary_get_own_property(vm, key).is_some() => {
                throw!(vm, TypeError, "Cannot redefine property: {key}")
            }
            false => throw!(vm, TypeError, "Cannot define property {key}, object is not extensible"),
        }
    }

    /// DeletePropertyOrThrow.
    pub fn delete_or_throw(self, vm: &mut Vm, key: PropertyKey) -> JsResult<()> {
        if !self.delete(vm, key)? {
            throw!(vm, TypeError, "Cannot delete property '{key}' of {}", Value::from(self).describe(vm));
        }
        Ok(())
    }

    /// LengthOfArrayLike.
    #[inline]
    pub fn length_of_array_like(self, vm: &mut Vm) -> JsResult<u64> {
        match self.array_length() {
            Some(length) => Ok(length.into()),
            None => self.get(vm, vm.names.length)?.to_length(vm),
        }
    }

    /// SpeciesConstructor.
    pub fn species_constructor(self, vm: &mut Vm, default: super::Intrinsic) -> JsResult<Object> {
        let constructor = self.get(vm, "constructor")?;
        let species = match constructor.as_object() {
            Some(constructor) => constructor.get(vm, super::WellKnown::Species)?,
            None if constructor.is_undefined() => constructor,
            None => throw!(vm, TypeError, "The .constructor property is not an object"),
        };
        match species.as_object() {
            Some(species) if species.is_constructor() => Ok(species),
            None if species.is_nullish() => Ok(vm.intrinsic(default)),
            _ => throw!(vm, TypeError, "object.constructor[Symbol.species] is not a constructor"),
        }
    }
}

/// The end of OrdinarySet, given the property that the prototype chain has.
pub fn set_with_property(
    vm: &mut Vm,
    found: Option<Property>,
    key: PropertyKey,
    value: Value,
    receiver: Value,
) -> JsResult<bool> {
    if let Some(accessor) = found.and_then(Property::as_accessor) {
        return accessor.setter.defined().map_or(Ok(false), |setter| vm.call(setter, receiver, &[value]).map(|_| true));
    }
    let Some(receiver) = receiver.as_object().filter(|_| found.is_none_or(Property::is_writable)) else {
        return Ok(false);
    };
    match receiver.get_own_property(vm, key)? {
        Some(own) if !own.is_writable() => Ok(false),
        Some(_) => receiver.define_own_property(vm, key, Descriptor { value: Some(value), ..Descriptor::default() }),
        None => receiver.define_own_property(vm, key, Descriptor::data(value, Attrs::ALL)),
    }
}

impl Value {
    /// GetV.
    #[inline]
    pub fn get<K: IntoKey>(self, vm: &mut Vm, key: K) -> JsResult<Value> {
        let key = key.into_key(vm);
        if K::IS_FIXED { self.get_fixed(vm, key) } else { self.get_property(vm, key) }
    }

    fn get_fixed(self, vm: &mut Vm, key: PropertyKey) -> JsResult<Value> {
        match self.as_object() {
            Some(object) => vm.get_shared(object, key),
            None => self.get_property(vm, key),
        }
    }

    fn get_property(self, vm: &mut Vm, key: PropertyKey) -> JsResult<Value> {
        if let Some(own) = self.as_string().and_then(|string| string.own_property(vm, key)) {
            return Ok(own.value);
        }
        match self.lookup_start(vm) {
            Some(object) => object.get_for(vm, key, self),
            None => throw!(vm, TypeError, "Cannot read properties of {} (reading '{key}')", self.describe(vm)),
        }
    }

    /// GetMethod.
    #[inline]
    pub fn get_method(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<Option<Value>> {
        let method = self.get(vm, key)?;
        if method.is_nullish() { Ok(None) } else { method.expect_callable(vm).map(|_| Some(method)) }
    }

    /// Invoke.
    #[inline]
    pub fn invoke(self, vm: &mut Vm, key: impl IntoKey, arguments: &[Value]) -> JsResult<Value> {
        let method = self.get(vm, key)?;
        vm.call(method, self, arguments)
    }

    /// An assignment to a property of this value. A refusal is an error in strict code only.
    pub fn set_property(self, vm: &mut Vm, key: PropertyKey, value: Value, strict: bool) -> JsResult<()> {
        let Some(start) = self.lookup_start(vm) else {
            throw!(vm, TypeError, "Cannot set properties of {} (setting '{key}')", self.describe(vm));
        };
        if let (Some(object), Some(index)) = (self.as_object(), key.as_index())
            && object.try_set_dense(vm, index as usize, value)
        {
            return Ok(());
        }
        if key == vm.names.length && self.as_object().is_some_and(|array| array.try_truncate(value)) {
            return Ok(());
        }
        let is_own_of_string = self.as_string().is_some_and(|string| string.own_property(vm, key).is_some());
        if !is_own_of_string && start.set_for(vm, key, value, self)? || !strict {
            return Ok(());
        }
        Err(self.refuse_assignment(vm, start, key))
    }

    #[cold]
    fn refuse_assignment(self, vm: &mut Vm, start: Object, key: PropertyKey) -> Throw {
        let (target, kind) = (self.describe(vm), self.type_name().text());
        match start.search(vm, key) {
            Ok(Some((_, property))) if property.as_accessor().is_some() => {
                error!(vm, TypeError, "Cannot set property {key} of {target} which has only a getter")
            }
            Ok(found) if found.is_none_or(|(_, property)| property.is_writable()) => match self.is_object() {
                true => error!(vm, TypeError, "Cannot add property {key}, object is not extensible"),
                false => error!(vm, TypeError, "Cannot create property '{key}' on {kind} {target}"),
            },
            _ => error!(vm, TypeError, "Cannot assign to read only property '{key}' of {kind} '{target}'"),
        }
    }
}
