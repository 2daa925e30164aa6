//! Properties, their attributes, and descriptors.

use std::ops::{BitOr, Sub};

use super::{CellType, JsResult, Object, Value, Vm};
use crate::heap::{Gc, Header, Trace, Tracer};
use crate::{throw, traced};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attrs(u8);

impl Attrs {
    pub const NONE: Attrs = Attrs(0);
    pub const WRITABLE: Attrs = Attrs(1);
    pub const ENUMERABLE: Attrs = Attrs(2);
    pub const CONFIGURABLE: Attrs = Attrs(4);
    /// What assignment gives a new property.
    pub const ALL: Attrs = Attrs(7);
    /// What built-in methods have: writable and configurable.
    pub const HIDDEN: Attrs = Attrs(5);
    /// The slot holds an [`Accessor`].
    pub const ACCESSOR: Attrs = Attrs(8);
    /// The slot may hold a [`Lazy`].
    pub const LAZY: Attrs = Attrs(16);
    /// On a watched object: the value has been replaced, so traces do not take it for a constant.
    pub const VARYING: Attrs = Attrs(32);
    /// On a built-in object: the property is as the standard library made it.
    pub const ORIGINAL: Attrs = Attrs(64);

    /// Whether any of the attributes is set.
    #[inline(always)]
    pub const fn has(self, any: Attrs) -> bool {
        self.0 & any.0 != 0
    }

    pub const fn with(self, attrs: Attrs, set: bool) -> Attrs {
        Attrs(if set { self.0 | attrs.0 } else { self.0 & !attrs.0 })
    }

    /// Without the engine's own bookkeeping.
    #[inline(always)]
    pub const fn visible(self) -> Attrs {
        Attrs(self.0 & 15)
    }
}

impl BitOr for Attrs {
    type Output = Attrs;

    fn bitor(self, other: Attrs) -> Attrs {
        self.with(other, true)
    }
}

impl Sub for Attrs {
    type Output = Attrs;

    fn sub(self, other: Attrs) -> Attrs {
        self.with(other, false)
    }
}

traced! {
    /// Each is a function or `undefined`.
    #[repr(C)]
    pub struct Accessor {
        header: Header,
        pub getter: Value,
        pub setter: Value,
    }
}

/// Computes a property's value from the data given with it. It must run no script.
pub type MakeValue = fn(&mut Vm, Value) -> Value;

/// Stands in a slot for a value that is made when first needed.
#[repr(C)]
pub struct Lazy {
    header: Header,
    pub(super) make: MakeValue,
    pub(super) data: Value,
    pub(super) realm: Object,
}

impl Trace for Lazy {
    fn trace(&self, tracer: &mut Tracer) {
        (self.data, self.realm).trace(tracer);
    }
}

/// A property as it is stored.
#[derive(Clone, Copy)]
pub struct Property {
    /// An [`Accessor`] cell if the attributes say so.
    pub value: Value,
    pub attrs: Attrs,
}

impl Property {
    #[inline(always)]
    pub fn data(value: impl Into<Value>, attrs: Attrs) -> Property {
        Property { value: value.into(), attrs }
    }

    pub fn accessor(vm: &mut Vm, getter: Value, setter: Value, attrs: Attrs) -> Property {
        let accessor = vm.heap.place(Accessor { header: Accessor::new_header(), getter, setter }, 0);
        Property { value: Value::cell(accessor), attrs: (attrs - Attrs::WRITABLE) | Attrs::ACCESSOR }
    }

    /// A data property whose value is `make(vm, data)`, in the current realm. Only for [`Object::add`].
    pub fn lazy(vm: &mut Vm, make: MakeValue, data: Value, attrs: Attrs) -> Property {
        let lazy = Lazy { header: Lazy::new_header(), make, data, realm: vm.realm.0 };
        Property { value: Value::cell(vm.heap.place(lazy, 0)), attrs: attrs | Attrs::LAZY }
    }

    #[inline(always)]
    pub fn as_accessor(self) -> Option<Gc<Accessor>> {
        if self.attrs.has(Attrs::ACCESSOR) { self.value.downcast() } else { None }
    }

    pub fn is_writable(self) -> bool {
        self.attrs.has(Attrs::WRITABLE)
    }

    pub fn is_enumerable(self) -> bool {
        self.attrs.has(Attrs::ENUMERABLE)
    }

    pub fn is_configurable(self) -> bool {
        self.attrs.has(Attrs::CONFIGURABLE)
    }

    /// The value, or what the getter gives.
    #[inline]
    pub fn read(self, vm: &mut Vm, receiver: Value) -> JsResult<Value> {
        match self.as_accessor() {
            None => Ok(self.value),
            Some(accessor) if accessor.getter.is_undefined() => Ok(Value::UNDEFINED),
            Some(accessor) => vm.call(accessor.getter, receiver, &[]),
        }
    }
}

traced! {
    /// A property descriptor, any field of which may be absent.
    #[derive(Clone, Copy, Default)]
    pub struct Descriptor {
        pub value: Option<Value>,
        pub writable: Option<bool>,
        pub get: Option<Value>,
        pub set: Option<Value>,
        pub enumerable: Option<bool>,
        pub configurable: Option<bool>,
    }
}

impl From<Property> for Descriptor {
    fn from(property: Property) -> Descriptor {
        let accessor = property.as_accessor();
        Descriptor {
            value: accessor.is_none().then_some(property.value),
            writable: accessor.is_none().then_some(property.is_writable()),
            get: accessor.map(|accessor| accessor.getter),
            set: accessor.map(|accessor| accessor.setter),
            enumerable: Some(property.is_enumerable()),
            configurable: Some(property.is_configurable()),
        }
    }
}

impl Descriptor {
    pub fn data(value: impl Into<Value>, attrs: Attrs) -> Descriptor {
        Property::data(value, attrs).into()
    }

    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// ToPropertyDescriptor.
    pub fn from_value(vm: &mut Vm, value: Value) -> JsResult<Descriptor> {
        let Some(object) = value.as_object() else {
            throw!(vm, TypeError, "Property description must be an object: {}", value.describe(vm));
        };
        let field = |vm: &mut Vm, name: &'static str| object.get_if_present(vm, name);
        let function = |vm: &mut Vm, name: &'static str, role: &str| match field(vm, name)? {
            Some(function) if !function.is_undefined() && !function.is_callable() => {
                throw!(vm, TypeError, "{role} must be a function: {}", function.describe(vm))
            }
            found => Ok(found),
        };
        let descriptor = Descriptor {
            enumerable: field(vm, "enumerable")?.map(Value::to_boolean),
            configurable: field(vm, "configurable")?.map(Value::to_boolean),
            value: field(vm, "value")?,
            writable: field(vm, "writable")?.map(Value::to_boolean),
            get: function(vm, "get", "Getter")?,
            set: function(vm, "set", "Setter")?,
        };
        if descriptor.is_accessor() && descriptor.is_data() {
            throw!(
                vm,
                TypeError,
                "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute"
            );
        }
        Ok(descriptor)
    }

    /// FromPropertyDescriptor.
    pub fn to_object(&self, vm: &mut Vm) -> Object {
        let object = vm.new_object();
        let flag = |flag: Option<bool>| flag.map(Value::bool);
        let fields = [
            ("value", self.value),
            ("writable", flag(self.writable)),
            ("get", self.get),
            ("set", self.set),
            ("enumerable", flag(self.enumerable)),
            ("configurable", flag(self.configurable)),
        ];
        for (name, value) in fields {
            value.inspect(|&value| object.add(vm, name, Property::data(value, Attrs::ALL)));
        }
        object
    }

    /// IsCompatiblePropertyDescriptor.
    pub fn is_compatible(&self, vm: &mut Vm, extensible: bool, current: Option<Property>) -> bool {
        let Some(current) = current else { return extensible };
        if current.is_configurable() {
            return true;
        }
        if self.configurable == Some(true) || self.enumerable.is_some_and(|flag| flag != current.is_enumerable()) {
            return false;
        }
        let mut keeps = |new: Option<Value>, old: Value| new.is_none_or(|new| new.same_value(vm, old));
        match current.as_accessor() {
            Some(old) => !self.is_data() && keeps(self.get, old.getter) && keeps(self.set, old.setter),
            None if current.is_writable() => !self.is_accessor(),
            None => !self.is_accessor() && self.writable != Some(true) && keeps(self.value, current.value),
        }
    }

    /// The property that results from applying the descriptor to an existing one, or to none.
    pub fn applied_to(&self, vm: &mut Vm, current: Option<Property>) -> Property {
        let old = current.map(Descriptor::from).unwrap_or_default();
        let attrs = Attrs::NONE
            .with(Attrs::ENUMERABLE, self.enumerable.or(old.enumerable) == Some(true))
            .with(Attrs::CONFIGURABLE, self.configurable.or(old.configurable) == Some(true));
        if self.is_accessor() || old.is_accessor() && !self.is_data() {
            return Property::accessor(
                vm,
                self.get.or(old.get).unwrap_or_default(),
                self.set.or(old.set).unwrap_or_default(),
                attrs,
            );
        }
        let attrs = attrs.with(Attrs::WRITABLE, self.writable.or(old.writable) == Some(true));
        Property::data(self.value.or(old.value).unwrap_or_default(), attrs)
    }
}
