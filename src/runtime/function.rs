//! Function objects: closures over bytecode, and natives.
//!
//! Most functions are only ever called, so `length`, `name` and `prototype` are made when first touched.

use std::cell::Cell;

use super::{
    Args, Attrs, CellKind, Code, ElementType, Intrinsic, JsResult, Object, Payload, Property, Realm, Root, Shape,
    Value, Vm,
};
use crate::bytecode::FunctionKind;
use crate::heap::Gc;
use crate::{class, traced, untraced};

pub type NativeFn = fn(&mut Vm, Args) -> JsResult<Value>;

#[derive(Clone, Copy)]
pub struct NativeSpec {
    pub name: &'static str,
    pub length: u8,
    pub call: NativeFn,
    pub typed: Typed,
}

untraced!(&'static NativeSpec);

/// A quicker way to the same result as calling the native.
#[derive(Clone, Copy)]
pub enum Typed {
    None,
    /// A pure function of one or two numbers.
    Unary(extern "C" fn(f64) -> f64),
    Binary(extern "C" fn(f64, f64) -> f64),
    /// An iterator's `next`, given `this`, without the result object: `None` when done.
    Step(fn(&mut Vm, Value) -> JsResult<Option<Value>>),
    /// A method of the collections of this class.
    Keyed(Keyed, fn() -> &'static super::Class),
    /// The recorder has its own translation of the common cases.
    Inline(Inline),
    /// It calls a function written in JavaScript, of which `make` gives a new copy by name. `callback` is the
    /// position of the argument that the function calls in a loop.
    Hosted {
        make: fn(&mut Vm, &str) -> Object,
        callback: u8,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Keyed {
    Get,
    Has,
    Add,
    Delete,
    Size,
    Iterate(super::Part),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Inline {
    MathAbs,
    MathCeil,
    MathClz32,
    MathFloor,
    MathFround,
    MathImul,
    MathMax,
    MathMin,
    MathRandom,
    MathRound,
    MathSqrt,
    MathTrunc,
    StringCharAt,
    StringCharCodeAt,
    StringFromCharCode,
    ArrayConstructor,
    ArrayIsArray,
    ArrayPop,
    ArrayPush,
    FunctionApply,
    FunctionCall,
    FunctionHasInstance,
    TypedArrayLength,
    DataViewGet(ElementType),
    DataViewSet(ElementType),
    /// Returns `this`.
    This,
    Query(Query),
}

/// The small built-ins that at most allocate, and that `record/queries.rs` translates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Query {
    ArrayAt,
    StringAt,
    CodePointAt,
    ToBoolean,
    ToNumber,
    ToString,
    IsFinite,
    IsInteger,
    IsSafeInteger,
    IsNan,
    SameValue,
    HasOwn,
    HasOwnProperty,
    Bind,
    IterateArray(super::Part),
    IterateTyped(super::Part),
    IterateString,
    /// The `byteLength` or else the `byteOffset` of a typed array or else of a DataView.
    Extent {
        is_typed: bool,
        is_length: bool,
    },
    DatePart {
        is_local: bool,
        part: u8,
    },
    /// The helpers with which `map` and its like make their results.
    OpenSink,
    CloseSink,
}

impl Query {
    pub const fn typed(self) -> Typed {
        Typed::Inline(Inline::Query(self))
    }
}

impl NativeSpec {
    pub const fn new(name: &'static str, length: u8, call: NativeFn) -> NativeSpec {
        NativeSpec { name, length, call, typed: Typed::None }
    }

    pub const fn typed(self, typed: Typed) -> NativeSpec {
        NativeSpec { typed, ..self }
    }
}

traced! {
    #[repr(C)]
    pub struct Native {
        pub spec: &'static NativeSpec,
        pub realm: Realm,
        /// What the function closes over: see [`Args::data`].
        pub data: [Value; 2],
    }

    #[repr(C)]
    pub struct Closure {
        pub code: Gc<Code>,
        /// A scope, or `undefined`.
        pub scope: Value,
        /// The initial shape of instances, while the `prototype` property has not been replaced.
        pub(super) instance_shape: Cell<Option<Gc<Shape>>>,
    }
}

class!(Native, "Function", kind(CellKind::Native), call(|vm, args| vm.call_native(args)));
class!(Closure, "Function", kind(CellKind::Closure));

impl Closure {
    pub const CODE_OFFSET: i32 = Object::PAYLOAD_OFFSET + std::mem::offset_of!(Closure, code) as i32;
    pub const SCOPE_OFFSET: i32 = Object::PAYLOAD_OFFSET + std::mem::offset_of!(Closure, scope) as i32;
    pub const INSTANCE_SHAPE_OFFSET: i32 =
        Object::PAYLOAD_OFFSET + std::mem::offset_of!(Closure, instance_shape) as i32;
}

impl Object {
    #[inline(always)]
    pub fn as_closure<'a>(self) -> Option<&'a Closure> {
        // SAFETY: the kind tells the payload's type, and nothing takes a unique reference to it.
        (self.kind() == CellKind::Closure).then(|| unsafe { &*self.payload_ptr() })
    }

    #[inline(always)]
    pub fn native_spec(self) -> Option<&'static NativeSpec> {
        // SAFETY: the kind tells the payload's type.
        (self.kind() == CellKind::Native).then(|| unsafe { (*self.payload_ptr::<Native>()).spec })
    }

    /// Changes what a native closes over.
    pub fn set_native_data(self, vm: &mut Vm, data: [Value; 2]) {
        if let Some(native) = self.data_mut::<Native>(vm) {
            native.data = data;
        }
    }

    /// Makes a function's initial properties, if that has not happened yet.
    #[inline(always)]
    pub fn realize(self, vm: &mut Vm) {
        if self.shape().root.is_unrealized {
            self.realize_function(vm);
        }
    }

    /// Gives an unrealized function its first two properties.
    pub(super) fn start_realizing(self, vm: &mut Vm, length: Value, name: super::JsString) {
        self.set_shape(Shape::for_root(vm, Root { is_unrealized: false, ..self.shape().root }));
        self.add_named(vm, vm.names.length, Property::data(length, Attrs::CONFIGURABLE));
        self.add_named(vm, vm.names.name, Property::data(name, Attrs::CONFIGURABLE));
    }

    #[inline(never)]
    fn realize_function(self, vm: &mut Vm) {
        let code = self.as_closure().map(|closure| closure.code);
        let (length, name) = match self.declared_length_and_name() {
            Some((length, name)) => (length, vm.string(name)),
            None => self.data::<super::Bound>(vm).copied().expect("this is a function").initial_properties(vm),
        };
        self.start_realizing(vm, length.into(), name);
        let Some(code) = code else { return };
        let parent = match (code.info.is_generator, code.info.is_async) {
            (true, false) => Intrinsic::GeneratorPrototype,
            (true, true) => Intrinsic::AsyncGeneratorPrototype,
            (false, false) if code.info.kind == FunctionKind::Normal => Intrinsic::ObjectPrototype,
            _ => return,
        };
        let prototype = vm.in_realm(code.realm, |vm| vm.new_instance(parent, ()));
        if !code.info.is_generator {
            prototype.add(vm, "constructor", Property::data(self, Attrs::HIDDEN));
        }
        self.add_named(vm, vm.names.prototype, Property::data(prototype, Attrs::WRITABLE));
    }
}

pub(super) fn unrealized_shape<T: Payload>(vm: &mut Vm, prototype: Option<Object>) -> Gc<Shape> {
    Shape::for_root(vm, Root { class: T::class(), prototype, inline_slots: 0, is_unrealized: true })
}

impl Code {
    /// The initial shape of this code's closures.
    #[inline(always)]
    pub fn closure_shape(&self, vm: &mut Vm) -> Gc<Shape> {
        self.closure_shape.get().unwrap_or_else(|| self.make_closure_shape(vm))
    }

    #[cold]
    fn make_closure_shape(&self, vm: &mut Vm) -> Gc<Shape> {
        let prototype = match (self.info.is_generator, self.info.is_async) {
            _ if self.info.kind == FunctionKind::TopLevel => None,
            (false, false) => Some(Intrinsic::FunctionPrototype),
            (true, false) => Some(Intrinsic::GeneratorFunctionPrototype),
            (false, true) => Some(Intrinsic::AsyncFunctionPrototype),
            (true, true) => Some(Intrinsic::AsyncGeneratorFunctionPrototype),
        };
        let prototype = prototype.map(|prototype| vm.in_realm(self.realm, |vm| vm.intrinsic(prototype)));
        let shape = unrealized_shape::<Closure>(vm, prototype);
        self.closure_shape.set(Some(shape));
        shape
    }
}

impl Vm {
    #[inline]
    pub fn new_closure(&mut self, code: Gc<Code>, scope: Value) -> Object {
        let shape = code.closure_shape(self);
        let closure =
            Object::with_slots(&mut self.heap, shape, Closure { code, scope, instance_shape: None.into() }, &[]);
        if code.is_constructor {
            closure.make_constructor();
        }
        closure
    }

    /// A built-in function of the current realm that closes over `data`.
    pub fn new_native(&mut self, spec: &'static NativeSpec, data: [Value; 2]) -> Object {
        let shape = self.realm_data().native_shape.unwrap_or_else(|| {
            let prototype = self.intrinsic(Intrinsic::FunctionPrototype);
            let shape = unrealized_shape::<Native>(self, Some(prototype));
            *self.realm_data().native_shape.insert(shape)
        });
        Object::with_slots(&mut self.heap, shape, Native { spec, realm: self.realm, data }, &[])
    }

    pub fn new_native_inheriting(&mut self, spec: &'static NativeSpec, prototype: Option<Object>) -> Object {
        let shape = unrealized_shape::<Native>(self, prototype);
        Object::with_slots(&mut self.heap, shape, Native { spec, realm: self.realm, data: [Value::UNDEFINED; 2] }, &[])
    }

    /// The shape of the `this` that a base constructor starts with.
    #[inline]
    pub fn shape_for_new(&mut self, new_target: Object) -> JsResult<Gc<Shape>> {
        let cached = new_target.as_closure().and_then(|closure| closure.instance_shape.get());
        match cached {
            Some(shape) if shape.slots_wanted.get() <= shape.root.inline_slots => Ok(shape),
            _ => self.find_shape_for_new(new_target),
        }
    }

    fn find_shape_for_new(&mut self, new_target: Object) -> JsResult<Gc<Shape>> {
        let prototype = Some(self.prototype_from_constructor(new_target, Intrinsic::ObjectPrototype)?);
        let constructors = std::iter::successors(Some(new_target), |constructor| constructor.prototype());
        let assigned: usize =
            constructors.map_while(Object::as_closure).map(|closure| closure.code.assigned_fields()).sum();
        let mut shape = Shape::initial(self, <()>::class(), prototype, if assigned == 0 { 5 } else { assigned });
        while shape.slots_wanted.get() > shape.root.inline_slots {
            shape = Shape::initial(self, <()>::class(), prototype, shape.slots_wanted.get().into());
        }
        self.settle_instance_shape(new_target, shape);
        Ok(shape)
    }

    /// Has a closure remember the shape of its instances, unless its `prototype` varies or is not theirs.
    pub(super) fn settle_instance_shape(&mut self, function: Object, shape: Gc<Shape>) {
        if let Some(closure) = function.as_closure() {
            function.watch(self);
            let slot = function.find(self, self.names.prototype);
            if slot.is_some_and(|slot| {
                !slot.attrs.has(Attrs::VARYING) && function.slot(slot.index).get().as_object() == shape.root.prototype
            }) {
                closure.instance_shape.set(Some(shape));
            }
        }
    }
}

impl Closure {
    /// The shape that [`Vm::shape_for_new`] gives for as long as the `prototype` property keeps its value.
    pub fn settled_instance_shape(&self) -> Option<Gc<Shape>> {
        self.instance_shape.get()
    }
}
