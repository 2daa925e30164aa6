//! The layout of objects.
//!
//! ```text
//!  0                                 8       16         24
//! | header: shape id, elements kind | slots | elements | the class's payload | inline slots |
//! ```
//!
//! Named properties fill the inline slots first, and then the storage at `slots`.

use std::cell::Cell;

use super::cell::handle;
use super::{CellKind, Class, ElementsKind, Intrinsic, JsResult, Payload, Shape, Storage, Value, Vm};
use crate::heap::{Gc, Header, Heap, Trace, Tracer};

#[repr(C)]
pub struct ObjectCell {
    pub(super) header: Header,
    pub(super) slots: Cell<Storage>,
    pub(super) elements: Cell<Storage>,
}

handle!(Object(ObjectCell));

impl Object {
    /// Header flags.
    pub const CALLABLE: u8 = 1;
    pub const CONSTRUCTOR: u8 = 2;
    /// Caches or traces rely on its properties, so changes must be reported: see `watch.rs`.
    pub const WATCHED: u8 = 4;
    /// It is, or was, the prototype of another object.
    pub const PROTOTYPE: u8 = 8;
    pub const BUILTIN: u8 = 16;
    pub const IMMUTABLE_PROTOTYPE: u8 = 32;
    /// It is, or was, the prototype of a prototype.
    pub const ANCESTOR: u8 = 64;
    /// An array buffer that has lost its bytes.
    pub const DETACHED: u8 = 128;

    pub const SLOTS_OFFSET: i32 = std::mem::offset_of!(ObjectCell, slots) as i32;
    pub const ELEMENTS_OFFSET: i32 = std::mem::offset_of!(ObjectCell, elements) as i32;
    pub const PAYLOAD_OFFSET: i32 = size_of::<ObjectCell>() as i32;

    /// The header of a new object of this shape.
    #[inline(always)]
    pub fn new_header(shape: Gc<Shape>) -> Header {
        let class = shape.root.class;
        let elements = if class.kind == CellKind::Exotic { ElementsKind::SPARSE } else { ElementsKind::INT32 };
        let callable = class.call.is_some() || class.kind == CellKind::Closure;
        Header::new(class.kind as u8, shape.id(), elements.0, if callable { Object::CALLABLE } else { 0 })
    }

    /// A new object. The shape must be shared, of the payload's class, and have one slot for each value.
    #[inline(always)]
    pub fn with_slots<T: Payload>(heap: &mut Heap, shape: Gc<Shape>, payload: T, values: &[Value]) -> Object {
        assert!(shape.root.class == T::class() && shape.slot_count() as usize == values.len() && !shape.is_dictionary);
        let (inline, outside) = values.split_at(values.len().min(shape.root.inline_slots.into()));
        let slots = if outside.is_empty() { Storage::empty() } else { Storage::copied(heap, outside, 0) };
        let cell =
            ObjectCell { header: Object::new_header(shape), slots: slots.into(), elements: Storage::empty().into() };
        let object = Object(heap.place(cell, usize::from(shape.object_size) - size_of::<ObjectCell>()));
        // SAFETY: the shape's size covers the payload and the inline slots.
        unsafe {
            object.payload_ptr::<T>().write(payload);
            let first = (object.0.address() + usize::from(shape.inline_offset)) as *mut Value;
            inline.iter().enumerate().for_each(|(index, &value)| first.add(index).write(value));
            if std::mem::needs_drop::<T>() {
                heap.finalize_with(object.0.raw(), |cell| Object(cell.cast()).payload_ptr::<T>().drop_in_place());
            }
        }
        object
    }

    /// A new object with any prototype. [`Vm::new_instance`] is quicker for an intrinsic one.
    pub fn new<T: Payload>(vm: &mut Vm, prototype: Option<Object>, payload: T) -> Object {
        let shape = Shape::initial(vm, T::class(), prototype, default_inline_slots(T::class()));
        Object::with_slots(&mut vm.heap, shape, payload, &[])
    }

    #[inline(always)]
    pub fn header<'a>(self) -> &'a Header {
        self.0.header()
    }

    #[inline(always)]
    pub fn shape_id(self) -> u32 {
        self.header().word.get()
    }

    #[inline(always)]
    pub fn shape(self) -> Gc<Shape> {
        // SAFETY: an object's word is the id of its shape, which it keeps alive.
        unsafe { self.0.sibling(self.shape_id()) }
    }

    #[inline(always)]
    pub(super) fn set_shape(self, shape: Gc<Shape>) {
        self.header().word.set(shape.id());
    }

    #[inline(always)]
    pub fn kind(self) -> CellKind {
        CellKind::of(self.0.raw())
    }

    #[inline(always)]
    pub fn class(self) -> &'static Class {
        self.shape().root.class
    }

    /// The prototype in the shape. For a proxy, see [`Object::get_prototype_of`].
    #[inline(always)]
    pub fn prototype(self) -> Option<Object> {
        self.shape().root.prototype
    }

    /// The chain of prototypes in the shapes, which ends at a proxy.
    #[inline]
    pub fn prototypes(self) -> impl Iterator<Item = Object> {
        std::iter::successors(self.prototype(), |prototype| prototype.prototype())
    }

    #[inline(always)]
    pub fn is_callable(self) -> bool {
        self.header().has(Object::CALLABLE)
    }

    #[inline(always)]
    pub fn is_constructor(self) -> bool {
        self.header().has(Object::CONSTRUCTOR)
    }

    /// Lets a new callable object be used with `new`.
    pub fn make_constructor(self) {
        debug_assert!(self.is_callable());
        self.header().add(Object::CONSTRUCTOR);
    }

    #[inline(always)]
    pub(super) fn payload_ptr<T>(self) -> *mut T {
        (self.0.address() + size_of::<ObjectCell>()) as *mut T
    }

    #[inline(always)]
    pub fn is<T: Payload>(self) -> bool {
        self.class() == T::class()
    }

    /// The payload, if the object is of that class. It borrows the VM, as a script could change it.
    #[inline(always)]
    pub fn data<T: Payload>(self, _vm: &Vm) -> Option<&T> {
        // SAFETY: the class tells the type, and a change needs the VM's unique borrow.
        self.is::<T>().then(|| unsafe { &*self.payload_ptr() })
    }

    /// As [`Object::data`], with the write barrier for whatever is stored through it. The next minor collection
    /// traces the whole payload, so a payload keeps many values in a [`List`](super::List).
    #[inline(always)]
    pub fn data_mut<T: Payload>(self, vm: &mut Vm) -> Option<&mut T> {
        vm.heap.touch(self.0.raw());
        // SAFETY: the class tells the type, and the VM's unique borrow excludes other references.
        self.is::<T>().then(|| unsafe { &mut *self.payload_ptr() })
    }

    /// The slot with this number, which must be in use.
    #[inline(always)]
    pub fn slot<'a>(self, index: u32) -> &'a Cell<Value> {
        let shape = self.shape();
        assert!(index < shape.slot_count());
        match index.checked_sub(shape.root.inline_slots.into()) {
            Some(outside) => &self.0.slots.get().cells()[outside as usize],
            // SAFETY: the inline slots in use are initialized.
            None => unsafe {
                &*((self.0.address() + usize::from(shape.inline_offset)) as *const Cell<Value>).add(index as usize)
            },
        }
    }

    /// Stores into one of this object's slots or elements, with the write barrier.
    #[inline(always)]
    pub fn store(self, heap: &mut Heap, place: &Cell<Value>, value: Value) {
        store(heap, self.0.raw(), place, value);
    }

    /// Takes on a shape with one more slot, or fills the slot that its own dictionary has just gained.
    #[inline]
    pub fn append_slot(self, heap: &mut Heap, shape: Gc<Shape>, value: Value) {
        let index = shape.slot_count() - 1;
        if index >= shape.root.inline_slots.into() {
            let slots = self.0.slots.get();
            if slots.len() == slots.capacity() {
                self.reserve_slots(heap, slots.len().max(4));
            }
            self.0.slots.get().extend(&[Value::UNDEFINED]);
        }
        self.set_shape(shape);
        self.store(heap, self.slot(index), value);
    }

    /// The values in the inline slots, and those outside.
    #[inline]
    pub(super) fn slot_values<'a>(self) -> [&'a [Value]; 2] {
        let shape = self.shape();
        let count = shape.slot_count().min(shape.root.inline_slots.into()) as usize;
        let first = (self.0.address() + usize::from(shape.inline_offset)) as *const Value;
        // SAFETY: the inline slots in use are initialized.
        [unsafe { std::slice::from_raw_parts(first, count) }, self.0.slots.get().values()]
    }

    /// Takes an object without properties to a shape of its tree that has a slot for each of those of `source`.
    #[inline]
    pub(super) fn copy_slots(self, heap: &mut Heap, shape: Gc<Shape>, source: Object) {
        let (count, inline) = (shape.slot_count() as usize, usize::from(shape.root.inline_slots));
        assert!(shape.root == self.shape().root && shape.slot_count() == source.shape().slot_count());
        let slots = if count > inline { Storage::new(heap, count - inline) } else { Storage::empty() };
        let first = (self.0.address() + usize::from(shape.inline_offset)) as *mut Value;
        for (index, &value) in source.slot_values().into_iter().flatten().enumerate() {
            // SAFETY: the object has this many inline slots.
            if index < inline { unsafe { first.add(index).write(value) } } else { slots.extend(&[value]) }
        }
        self.0.slots.set(slots);
        self.set_shape(shape);
        heap.touch(self.0.raw());
    }

    /// Moves the slots outside the object to storage with room for `more`.
    #[inline(never)]
    pub(super) fn reserve_slots(self, heap: &mut Heap, more: usize) {
        let slots = self.0.slots.get();
        self.0.slots.set(Storage::copied(heap, slots.values(), slots.len() + more));
        heap.touch(self.0.raw());
    }

    pub fn outside_slots(self) -> Storage {
        self.0.slots.get()
    }

    #[inline]
    pub(super) fn trace_contents(self, tracer: &mut Tracer) {
        let shape = self.shape();
        tracer.mark(shape.raw());
        let class = shape.root.class;
        // SAFETY: the class's function fits the payload.
        unsafe {
            if let Some(trace) = class.trace {
                trace(self.payload_ptr(), tracer);
                if class.weak.is_some() && tracer.is_major() {
                    tracer.weak.push(self.0.raw());
                }
            }
        }
        self.slot_values()[0].trace(tracer);
        self.0.slots.get().trace(tracer, true);
        self.0.elements.get().trace(tracer, self.elements_kind().content() == ElementsKind::ANY);
    }
}

/// Stores into a cell, or into storage that it owns, with the write barrier.
#[inline(always)]
pub fn store(heap: &mut Heap, owner: crate::heap::RawCell, place: &Cell<Value>, value: Value) {
    place.set(value);
    if owner.is_guarded() && value.as_cell().is_some_and(|cell| !cell.is_guarded()) {
        heap.remember(owner, place.as_ptr() as usize);
    }
}

/// Plain objects are likely to get properties; others have what they need in their payload.
pub(super) fn default_inline_slots(class: &Class) -> usize {
    if class == <()>::class() { 5 } else { 0 }
}

impl Vm {
    /// `{}`.
    pub fn new_object(&mut self) -> Object {
        self.new_instance(Intrinsic::ObjectPrototype, ())
    }

    /// A new object whose prototype is an intrinsic of the current realm.
    #[inline]
    pub fn new_instance<T: Payload>(&mut self, prototype: Intrinsic, payload: T) -> Object {
        let shape = self.instance_shape(prototype, T::class());
        Object::with_slots(&mut self.heap, shape, payload, &[])
    }

    /// OrdinaryCreateFromConstructor.
    pub fn new_from_constructor<T: Payload>(
        &mut self,
        new_target: Object,
        fallback: Intrinsic,
        payload: impl FnOnce(&mut Vm) -> T,
    ) -> JsResult<Object> {
        let prototype = self.prototype_from_constructor(new_target, fallback)?;
        let payload = payload(self);
        Ok(if prototype == self.intrinsic(fallback) {
            self.new_instance(fallback, payload)
        } else {
            Object::new(self, Some(prototype), payload)
        })
    }

    /// GetPrototypeFromConstructor.
    pub fn prototype_from_constructor(&mut self, constructor: Object, fallback: Intrinsic) -> JsResult<Object> {
        if let Some(prototype) = constructor.get_keyed(self, self.names.prototype)?.as_object() {
            return Ok(prototype);
        }
        let realm = (self.hooks.function_realm)(self, constructor)?;
        Ok(self.in_realm(realm, |vm| vm.intrinsic(fallback)))
    }
}
