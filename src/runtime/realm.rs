//! Realms and their intrinsics, each of which is made when first needed.

use super::{ArgumentsTemplate, Class, List, Object, PROTECTOR_COUNT, Shape, Vm, default_inline_slots};
use crate::heap::Gc;
use crate::{class, traced};

macro_rules! intrinsics {
    ($($name:ident)*) => {
        /// The built-in objects that the engine, or other built-ins, refer to.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Intrinsic { $($name),* }

        impl Intrinsic {
            pub const ALL: &[Intrinsic] = &[$(Intrinsic::$name),*];
        }
    };
}

intrinsics! {
    Global Eval ThrowTypeError Reflect Proxy
    Object ObjectPrototype Function FunctionPrototype Symbol SymbolPrototype
    Array ArrayPrototype ArrayValues ArrayToString MergeSort ArrayIteratorPrototype

    Error ErrorPrototype EvalError EvalErrorPrototype RangeError RangeErrorPrototype
    ReferenceError ReferenceErrorPrototype SyntaxError SyntaxErrorPrototype TypeError TypeErrorPrototype
    UriError UriErrorPrototype AggregateError AggregateErrorPrototype SuppressedError SuppressedErrorPrototype

    String StringPrototype StringIteratorPrototype RegExp RegExpPrototype RegExpStringIteratorPrototype

    Boolean BooleanPrototype Number NumberPrototype BigInt BigIntPrototype Date DatePrototype
    Math Json ParseInt ParseFloat

    ArrayBuffer ArrayBufferPrototype SharedArrayBuffer SharedArrayBufferPrototype DataView DataViewPrototype Atomics
    TypedArray TypedArrayPrototype Int8Array Int8ArrayPrototype Uint8Array Uint8ArrayPrototype
    Uint8ClampedArray Uint8ClampedArrayPrototype Int16Array Int16ArrayPrototype Uint16Array Uint16ArrayPrototype
    Int32Array Int32ArrayPrototype Uint32Array Uint32ArrayPrototype Float16Array Float16ArrayPrototype
    Float32Array Float32ArrayPrototype Float64Array Float64ArrayPrototype
    BigInt64Array BigInt64ArrayPrototype BigUint64Array BigUint64ArrayPrototype

    Map MapPrototype MapIteratorPrototype Set SetPrototype SetIteratorPrototype
    PrivateMapIteratorPrototype PrivateSetIteratorPrototype
    WeakMap WeakMapPrototype WeakSet WeakSetPrototype WeakRef WeakRefPrototype
    FinalizationRegistry FinalizationRegistryPrototype

    Iterator IteratorPrototype IteratorHelperPrototype WrapForValidIteratorPrototype
    AsyncIteratorPrototype AsyncFromSyncIteratorPrototype Promise PromisePrototype PromiseThen CallbackPrototype
    GeneratorFunction GeneratorFunctionPrototype GeneratorPrototype AsyncFunction AsyncFunctionPrototype
    AsyncGeneratorFunction AsyncGeneratorFunctionPrototype AsyncGeneratorPrototype
    DisposableStack DisposableStackPrototype AsyncDisposableStack AsyncDisposableStackPrototype
}

traced! {
    pub struct RealmData {
        intrinsics: [Option<Object>; Intrinsic::ALL.len()],
        /// For each prototype, the initial shape of the instances last made.
        shapes: [Option<Gc<Shape>>; Intrinsic::ALL.len()],
        /// The top-level `let`, `const` and `class` declarations of scripts, as properties. One that is not yet
        /// initialized holds the hole, and a constant is not writable.
        lexicals: Option<Object>,
        /// One for each form of `arguments` object.
        pub(super) arguments: [Option<ArgumentsTemplate>; 3],
        pub(super) native_shape: Option<Gc<Shape>>,
        pub(super) orphan_shape: Option<Gc<Shape>>,
        /// The strings of small integers, or holes.
        pub(super) numerals: Option<List>,
        pub(super) iterator_result: Option<Gc<Shape>>,
        /// For each protector, when it was last checked and whether it held.
        pub(super) protectors: [(u64, bool); PROTECTOR_COUNT],
    }
}

class!(RealmData, "Realm");

/// A realm, held in an object that no script sees.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Realm(pub Object);

impl crate::heap::Trace for Realm {
    fn trace(&self, tracer: &mut crate::heap::Tracer) {
        self.0.trace(tracer);
    }
}

impl Realm {
    pub fn new(vm: &mut Vm) -> Realm {
        let lexicals = Object::new(vm, None, ());
        let (intrinsics, shapes) = ([None; Intrinsic::ALL.len()], [None; Intrinsic::ALL.len()]);
        let data = RealmData {
            intrinsics,
            shapes,
            lexicals: Some(lexicals),
            native_shape: None,
            orphan_shape: None,
            numerals: None,
            iterator_result: None,
            arguments: [None; 3],
            protectors: [(0, false); PROTECTOR_COUNT],
        };
        Realm(Object::new(vm, None, data))
    }
}

impl Vm {
    #[inline(always)]
    pub(super) fn realm_data(&mut self) -> &mut RealmData {
        // SAFETY: a realm's object has this payload, and the VM's unique borrow excludes other references.
        unsafe { &mut *self.realm.0.payload_ptr() }
    }

    #[inline]
    pub fn in_realm<R>(&mut self, realm: Realm, body: impl FnOnce(&mut Vm) -> R) -> R {
        let outer = std::mem::replace(&mut self.realm, realm);
        let result = body(self);
        self.realm = outer;
        result
    }

    #[inline]
    pub fn intrinsic(&mut self, which: Intrinsic) -> Object {
        self.existing_intrinsic(which).unwrap_or_else(|| self.make_intrinsic(which))
    }

    /// The intrinsic, if anything has needed it yet.
    #[inline(always)]
    pub fn existing_intrinsic(&mut self, which: Intrinsic) -> Option<Object> {
        self.realm_data().intrinsics[which as usize]
    }

    pub(super) fn register_intrinsic(&mut self, which: Intrinsic, object: Object) {
        self.realm_data().intrinsics[which as usize] = Some(object);
        self.heap.touch(self.realm.0.0.raw());
    }

    pub fn global(&mut self) -> Object {
        self.intrinsic(Intrinsic::Global)
    }

    /// The object whose properties are the realm's top-level lexical declarations.
    pub fn global_lexicals(&mut self) -> Object {
        self.realm_data().lexicals.expect("a realm is made with its lexicals")
    }

    /// The initial shape for objects of a class with an intrinsic prototype.
    #[inline(always)]
    pub fn instance_shape(&mut self, prototype: Intrinsic, class: &'static Class) -> Gc<Shape> {
        let cached = self.realm_data().shapes[prototype as usize];
        cached.filter(|shape| shape.root.class == class).unwrap_or_else(|| self.make_instance_shape(prototype, class))
    }

    #[cold]
    fn make_instance_shape(&mut self, prototype: Intrinsic, class: &'static Class) -> Gc<Shape> {
        let object = self.intrinsic(prototype);
        let shape = Shape::initial(self, class, Some(object), default_inline_slots(class));
        *self.realm_data().shapes[prototype as usize].insert(shape)
    }
}
