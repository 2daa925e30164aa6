//! Typed handles for objects whose payload is made of `Cell`s, and so may be in use while a script runs.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Deref;

use super::{Args, Intrinsic, JsResult, Object, Payload, Value, Vm};
use crate::heap::{Trace, Tracer};

/// An object with the payload `T`. Nothing may use [`Object::data_mut`] on such a class.
#[repr(transparent)]
pub struct Instance<T>(Object, PhantomData<T>);

impl<T: Payload> Instance<T> {
    #[inline(always)]
    pub fn with_intrinsic(vm: &mut Vm, prototype: Intrinsic, payload: T) -> Instance<T> {
        let shape = vm.instance_shape(prototype, T::class());
        Instance(Object::with_slots(&mut vm.heap, shape, payload, &[]), PhantomData)
    }

    pub fn with_prototype(vm: &mut Vm, prototype: Option<Object>, payload: T) -> Instance<T> {
        Instance(Object::new(vm, prototype, payload), PhantomData)
    }

    /// OrdinaryCreateFromConstructor, in a constructor that must be called with `new`.
    pub fn construct(
        vm: &mut Vm,
        args: Args,
        fallback: Intrinsic,
        payload: impl FnOnce(&mut Vm) -> T,
    ) -> JsResult<Instance<T>> {
        let new_target = args.require_new(vm)?;
        let object = if new_target == args.callee() {
            let payload = payload(vm);
            vm.new_instance(fallback, payload)
        } else {
            vm.new_from_constructor(new_target, fallback, payload)?
        };
        Ok(Instance(object, PhantomData))
    }

    #[inline(always)]
    pub fn from_value(value: Value) -> Option<Instance<T>> {
        value.as_object().filter(|object| object.is::<T>()).map(|object| Instance(object, PhantomData))
    }

    /// For a value that the engine itself has put aside.
    #[inline(always)]
    pub fn known(value: Value) -> Instance<T> {
        Instance::from_value(value).expect("an internal value has its class")
    }

    /// The `this` of a method.
    #[inline(always)]
    pub fn this(vm: &mut Vm, args: Args) -> JsResult<Instance<T>> {
        args.this_as::<T>(vm).map(|object| Instance(object, PhantomData))
    }

    #[inline(always)]
    pub fn object(self) -> Object {
        self.0
    }

    /// Stores into a field of the payload, with the write barrier.
    #[inline(always)]
    pub fn store<F>(self, vm: &mut Vm, field: &Cell<F>, value: F) {
        field.set(value);
        self.touch(vm);
    }

    /// The write barrier for any change to the payload.
    #[inline(always)]
    pub fn touch(self, vm: &mut Vm) {
        vm.heap.touch(self.0.0.raw());
    }
}

impl<T> Deref for Instance<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the object has this payload, to which there are only shared references.
        unsafe { &*self.0.payload_ptr() }
    }
}

impl<T> Clone for Instance<T> {
    fn clone(&self) -> Instance<T> {
        *self
    }
}

impl<T> Copy for Instance<T> {}

impl<T> PartialEq for Instance<T> {
    fn eq(&self, other: &Instance<T>) -> bool {
        self.0 == other.0
    }
}

impl<T> Trace for Instance<T> {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

impl<T> From<Instance<T>> for Value {
    #[inline(always)]
    fn from(instance: Instance<T>) -> Value {
        instance.0.into()
    }
}
