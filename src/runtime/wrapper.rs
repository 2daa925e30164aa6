//! The objects that wrap primitives.

use super::{
    Attrs, Descriptor, Exotic, Intrinsic, JsResult, JsString, List, Object, Property, PropertyKey, Unpacked, Value, Vm,
};
use crate::{class, throw, traced};

traced! {
    /// A Boolean, Number, Symbol or BigInt object.
    pub struct Wrapper {
        pub primitive: Value,
    }

    pub struct StringWrapper {
        pub string: JsString,
    }
}

class!(Wrapper, "Object");
class!(StringWrapper, "String", exotic(&StringMethods));

impl JsString {
    /// The string's `length`, or one of its characters.
    pub fn own_property(self, vm: &mut Vm, key: PropertyKey) -> Option<Property> {
        if key == vm.names.length {
            return Some(Property::data(self.len(), Attrs::NONE));
        }
        let index = key.as_index()? as usize;
        let unit = self.units(vm).get(index)?;
        Some(Property::data(vm.char_string(unit), Attrs::ENUMERABLE))
    }
}

struct StringMethods;

fn string_property(vm: &mut Vm, object: Object, key: PropertyKey) -> Option<Property> {
    object.data::<StringWrapper>(vm)?.string.own_property(vm, key)
}

impl Exotic for StringMethods {
    fn intercepts(&self, vm: &mut Vm, key: PropertyKey) -> bool {
        key == vm.names.length || key.as_index().is_some()
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<Option<Property>> {
        Ok(string_property(vm, object, key).or_else(|| object.ordinary_get_own_property(vm, key)))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: PropertyKey, new: Descriptor) -> JsResult<bool> {
        match string_property(vm, object, key) {
            None => object.ordinary_define_own_property(vm, key, new),
            current => Ok(new.is_compatible(vm, false, current)),
        }
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<bool> {
        Ok(string_property(vm, object, key).is_none() && object.ordinary_delete(vm, key))
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<List> {
        let (list, others) = (List::new(vm), object.ordinary_own_keys(vm));
        let len = object.data::<StringWrapper>(vm).map_or(0, |wrapper| wrapper.string.len());
        for index in 0..len {
            list.push(vm, index);
            vm.poll()?;
        }
        let indices = others.keys().take_while(|key| key.as_index().is_some());
        let names = others.keys().skip_while(|key| key.as_index().is_some());
        indices.chain([vm.names.length]).chain(names).for_each(|key| list.push_key(vm, key));
        Ok(list)
    }
}

impl Value {
    fn wrapper_prototype(self) -> Option<Intrinsic> {
        match self.unpack() {
            Unpacked::Bool(_) => Some(Intrinsic::BooleanPrototype),
            Unpacked::Number(_) => Some(Intrinsic::NumberPrototype),
            Unpacked::String(_) => Some(Intrinsic::StringPrototype),
            Unpacked::Symbol(_) => Some(Intrinsic::SymbolPrototype),
            Unpacked::BigInt(_) => Some(Intrinsic::BigIntPrototype),
            Unpacked::Undefined | Unpacked::Null | Unpacked::Object(_) => None,
        }
    }

    /// Where the search for a property starts: the object itself, or a primitive's prototype.
    #[inline]
    pub fn lookup_start(self, vm: &mut Vm) -> Option<Object> {
        self.as_object().or_else(|| Some(vm.intrinsic(self.wrapper_prototype()?)))
    }

    #[inline]
    pub fn to_object(self, vm: &mut Vm) -> JsResult<Object> {
        self.as_object().map_or_else(|| self.wrap(vm), Ok)
    }

    fn wrap(self, vm: &mut Vm) -> JsResult<Object> {
        match (self.wrapper_prototype(), self.as_string()) {
            (Some(prototype), Some(string)) => Ok(vm.new_instance(prototype, StringWrapper { string })),
            (Some(prototype), None) => Ok(vm.new_instance(prototype, Wrapper { primitive: self })),
            (None, _) => throw!(vm, TypeError, "Cannot convert undefined or null to object"),
        }
    }

    /// The primitive inside a wrapper object, or else the value itself.
    #[inline]
    pub fn unwrapped(self, vm: &Vm) -> Value {
        let Some(object) = self.as_object() else { return self };
        let string = || object.data::<StringWrapper>(vm).map(|wrapper| wrapper.string.into());
        object.data::<Wrapper>(vm).map(|wrapper| wrapper.primitive).or_else(string).unwrap_or(self)
    }
}
