//! Classes: what Rust data an object carries, and which internal methods it overrides.

use std::hash::{Hash, Hasher};

use super::{CellKind, Descriptor, JsResult, List, NativeFn, Object, Property, PropertyKey, Value, Vm};
use crate::heap::{Trace, Tracer};

pub struct Class {
    /// For messages and inspection.
    pub name: &'static str,
    pub kind: CellKind,
    pub(super) size: usize,
    pub(super) trace: Option<unsafe fn(*const u8, &mut Tracer)>,
    pub exotic: Option<&'static dyn Exotic>,
    /// Whether `exotic` decides on every public key, so that no look-up is worth trying to cache.
    pub(super) is_opaque: bool,
    /// Makes the objects callable. Whether one is a constructor is up to [`Object::make_constructor`].
    pub call: Option<NativeFn>,
    /// For a class with weak references: called on each reachable object at the end of a major collection.
    pub(super) weak: Option<unsafe fn(*const u8, &Tracer)>,
}

/// The Rust data of a class of objects. Implement it with `class!`.
///
/// # Safety
/// The class must have been made by [`Class::of`] for this type.
pub unsafe trait Payload: Trace + Sized + 'static {
    fn class() -> &'static Class;
}

/// A payload that refers to cells without keeping them alive. Its `Trace` reports only the strong references, and
/// it [tenures](crate::heap::Heap::tenure) the targets of the others, which so outlive every minor collection.
pub trait WeakPayload: Payload {
    /// Forgets the cells that are not marked.
    fn sweep(&self, tracer: &Tracer);
}

/// Gives a traced type a class: `class!(MapData, "Map")`, or `class!(ProxyData, "Proxy", exotic(&Traps), call(f))`.
#[macro_export]
#[doc(hidden)]
macro_rules! class {
    ($type:ty, $name:expr $(, $option:ident $(::<$parameter:ty>)? ($($argument:expr)?))* $(,)?) => {
        // SAFETY: the class is made for this type.
        unsafe impl $crate::runtime::Payload for $type {
            #[inline(always)]
            fn class() -> &'static $crate::runtime::Class {
                static CLASS: $crate::runtime::Class =
                    $crate::runtime::Class::of::<$type>($name)$(.$option$(::<$parameter>)?($($argument)?))*;
                &CLASS
            }
        }
    };
}

impl Class {
    pub const fn of<T: Trace>(name: &'static str) -> Class {
        assert!(align_of::<T>() <= 8);
        // SAFETY: the collector passes the payload of an object of this class.
        let trace: unsafe fn(*const u8, &mut Tracer) =
            |payload, tracer| unsafe { (*payload.cast::<T>()).trace(tracer) };
        let trace = if size_of::<T>() == 0 { None } else { Some(trace) };
        let size = size_of::<T>().next_multiple_of(8);
        Class { name, kind: CellKind::Object, size, trace, exotic: None, is_opaque: false, call: None, weak: None }
    }

    pub const fn exotic(self, methods: &'static dyn Exotic) -> Class {
        Class { exotic: Some(methods), kind: CellKind::Exotic, ..self }
    }

    pub const fn opaque(self, methods: &'static dyn Exotic) -> Class {
        Class { is_opaque: true, ..self.exotic(methods) }
    }

    pub const fn call(self, call: NativeFn) -> Class {
        Class { call: Some(call), ..self }
    }

    pub const fn kind(self, kind: CellKind) -> Class {
        Class { kind, ..self }
    }

    /// `T` must be the class's own type.
    pub const fn weak<T: WeakPayload>(self) -> Class {
        // SAFETY: the collector passes the payload of an object of this class.
        Class { weak: Some(|payload, tracer| unsafe { (*payload.cast::<T>()).sweep(tracer) }), ..self }
    }
}

impl PartialEq for Class {
    #[inline(always)]
    fn eq(&self, other: &Class) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Class {}

impl Hash for Class {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

class!((), "Object");

/// The internal methods of an exotic object. Each defaults to the ordinary one. Private names never come here.
pub trait Exotic: Sync {
    /// Whether the key is treated specially. Other keys take the ordinary path, and may be cached by shape.
    fn intercepts(&self, _vm: &mut Vm, _key: PropertyKey) -> bool {
        true
    }

    fn get_prototype_of(&self, _vm: &mut Vm, object: Object) -> JsResult<Option<Object>> {
        Ok(object.prototype())
    }

    fn set_prototype_of(&self, vm: &mut Vm, object: Object, prototype: Option<Object>) -> JsResult<bool> {
        Ok(object.ordinary_set_prototype_of(vm, prototype))
    }

    fn is_extensible(&self, _vm: &mut Vm, object: Object) -> JsResult<bool> {
        Ok(object.shape().is_extensible)
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> JsResult<bool> {
        object.ordinary_prevent_extensions(vm);
        Ok(true)
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<Option<Property>> {
        Ok(object.ordinary_get_own_property(vm, key))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: PropertyKey, new: Descriptor) -> JsResult<bool> {
        object.ordinary_define_own_property(vm, key, new)
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<bool> {
        if self.get_own_property(vm, object, key)?.is_some() {
            return Ok(true);
        }
        object.prototype().map_or(Ok(false), |parent| parent.has_property(vm, key))
    }

    fn get(&self, vm: &mut Vm, object: Object, key: PropertyKey, receiver: Value) -> JsResult<Value> {
        match (self.get_own_property(vm, object, key)?, object.prototype()) {
            (Some(property), _) => property.read(vm, receiver),
            (None, Some(parent)) => parent.get_for(vm, key, receiver),
            (None, None) => Ok(Value::UNDEFINED),
        }
    }

    fn set(&self, vm: &mut Vm, object: Object, key: PropertyKey, value: Value, receiver: Value) -> JsResult<bool> {
        match (self.get_own_property(vm, object, key)?, object.prototype()) {
            (None, Some(parent)) => parent.set_for(vm, key, value, receiver),
            (found, _) => super::internal::set_with_property(vm, found, key, value, receiver),
        }
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<bool> {
        Ok(object.ordinary_delete(vm, key))
    }

    /// A list of keys: see [`List::keys`].
    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<List> {
        Ok(object.ordinary_own_keys(vm))
    }
}
