//! The standard library: a module for each object of the specification, declared in static tables.

mod array;
pub mod array_buffer;
mod async_iterator;
pub mod atomics;
mod bigint;
mod boolean;
mod call_site;
pub mod collection;
pub mod data_view;
pub mod date;
mod disposable_stack;
mod error;
mod function;
mod generator;
mod global;
pub mod hosted;
mod iterator;
pub mod json;
mod locale;
pub mod math;
mod number;
mod object;
mod promise;
pub mod proxy;
mod reflect;
pub mod regexp;
pub mod string;
mod symbol;
pub mod typed_array;
mod uri;
pub mod weak_ref;

pub use self::array::{SPECIES as ARRAY_SPECIES, is_array};
pub use self::symbol::registered_symbol;
use crate::runtime::{Builtin, Hooks, Intrinsic};

pub static HOOKS: Hooks = Hooks {
    run: crate::interpreter::run,
    resume: crate::interpreter::resume,

    define,

    drain_collection: collection::iterator::drain,
    function_realm: function::function_realm,

    compile_regexp: regexp::compile_literal,
    clone_regexp: regexp::clone_literal,
};

fn define(which: Intrinsic) -> &'static Builtin {
    match which {
        Intrinsic::Global => &global::GLOBAL,

        // Objects, functions, symbols and errors.
        Intrinsic::Object => &object::OBJECT,
        Intrinsic::ObjectPrototype => &object::PROTOTYPE,
        Intrinsic::Reflect => &reflect::REFLECT,
        Intrinsic::Proxy => &proxy::PROXY,
        Intrinsic::Function => &function::FUNCTION,
        Intrinsic::FunctionPrototype => &function::PROTOTYPE,
        Intrinsic::ThrowTypeError => &function::THROW_TYPE_ERROR,
        Intrinsic::Eval => &function::EVAL,
        Intrinsic::Symbol => &symbol::SYMBOL,
        Intrinsic::SymbolPrototype => &symbol::PROTOTYPE,
        Intrinsic::Error => &error::ERROR,
        Intrinsic::ErrorPrototype => &error::PROTOTYPE,
        Intrinsic::EvalError => &error::EVAL[0],
        Intrinsic::EvalErrorPrototype => &error::EVAL[1],
        Intrinsic::RangeError => &error::RANGE[0],
        Intrinsic::RangeErrorPrototype => &error::RANGE[1],
        Intrinsic::ReferenceError => &error::REFERENCE[0],
        Intrinsic::ReferenceErrorPrototype => &error::REFERENCE[1],
        Intrinsic::SyntaxError => &error::SYNTAX[0],
        Intrinsic::SyntaxErrorPrototype => &error::SYNTAX[1],
        Intrinsic::TypeError => &error::TYPE[0],
        Intrinsic::TypeErrorPrototype => &error::TYPE[1],
        Intrinsic::UriError => &error::URI[0],
        Intrinsic::UriErrorPrototype => &error::URI[1],
        Intrinsic::AggregateError => &error::AGGREGATE[0],
        Intrinsic::AggregateErrorPrototype => &error::AGGREGATE[1],
        Intrinsic::SuppressedError => &error::SUPPRESSED[0],
        Intrinsic::SuppressedErrorPrototype => &error::SUPPRESSED[1],

        // Arrays.
        Intrinsic::Array => &array::ARRAY,
        Intrinsic::ArrayPrototype => &array::PROTOTYPE,
        Intrinsic::ArrayValues => &array::VALUES,
        Intrinsic::ArrayToString => &array::TO_STRING,
        Intrinsic::ArrayIteratorPrototype => &array::ITERATOR_PROTOTYPE,
        Intrinsic::MergeSort => &array::MERGE_SORT,

        // Text.
        Intrinsic::String => &string::CONSTRUCTOR,
        Intrinsic::StringPrototype => &string::PROTOTYPE,
        Intrinsic::StringIteratorPrototype => &string::ITERATOR_PROTOTYPE,
        Intrinsic::RegExp => &regexp::CONSTRUCTOR,
        Intrinsic::RegExpPrototype => &regexp::PROTOTYPE,
        Intrinsic::RegExpStringIteratorPrototype => &regexp::STRING_ITERATOR_PROTOTYPE,

        // Numbers and dates.
        Intrinsic::Boolean => &boolean::CONSTRUCTOR,
        Intrinsic::BooleanPrototype => &boolean::PROTOTYPE,
        Intrinsic::Number => &number::CONSTRUCTOR,
        Intrinsic::NumberPrototype => &number::PROTOTYPE,
        Intrinsic::BigInt => &bigint::CONSTRUCTOR,
        Intrinsic::BigIntPrototype => &bigint::PROTOTYPE,
        Intrinsic::Date => &date::CONSTRUCTOR,
        Intrinsic::DatePrototype => &date::PROTOTYPE,
        Intrinsic::Math => &math::MATH,
        Intrinsic::Json => &json::JSON,
        Intrinsic::ParseInt => &number::PARSE_INT,
        Intrinsic::ParseFloat => &number::PARSE_FLOAT,

        // Binary data.
        Intrinsic::ArrayBuffer => &array_buffer::CONSTRUCTOR,
        Intrinsic::ArrayBufferPrototype => &array_buffer::PROTOTYPE,
        Intrinsic::SharedArrayBuffer => &array_buffer::SHARED_CONSTRUCTOR,
        Intrinsic::SharedArrayBufferPrototype => &array_buffer::SHARED_PROTOTYPE,
        Intrinsic::DataView => &data_view::CONSTRUCTOR,
        Intrinsic::DataViewPrototype => &data_view::PROTOTYPE,
        Intrinsic::Atomics => &atomics::ATOMICS,
        Intrinsic::TypedArray => &typed_array::CONSTRUCTOR,
        Intrinsic::TypedArrayPrototype => &typed_array::PROTOTYPE,
        Intrinsic::Int8Array
        | Intrinsic::Int8ArrayPrototype
        | Intrinsic::Uint8Array
        | Intrinsic::Uint8ArrayPrototype
        | Intrinsic::Uint8ClampedArray
        | Intrinsic::Uint8ClampedArrayPrototype
        | Intrinsic::Int16Array
        | Intrinsic::Int16ArrayPrototype
        | Intrinsic::Uint16Array
        | Intrinsic::Uint16ArrayPrototype
        | Intrinsic::Int32Array
        | Intrinsic::Int32ArrayPrototype
        | Intrinsic::Uint32Array
        | Intrinsic::Uint32ArrayPrototype
        | Intrinsic::Float16Array
        | Intrinsic::Float16ArrayPrototype
        | Intrinsic::Float32Array
        | Intrinsic::Float32ArrayPrototype
        | Intrinsic::Float64Array
        | Intrinsic::Float64ArrayPrototype
        | Intrinsic::BigInt64Array
        | Intrinsic::BigInt64ArrayPrototype
        | Intrinsic::BigUint64Array
        | Intrinsic::BigUint64ArrayPrototype => typed_array::define(which),

        // Collections.
        Intrinsic::Map => &collection::map::CONSTRUCTOR,
        Intrinsic::MapPrototype => &collection::map::PROTOTYPE,
        Intrinsic::MapIteratorPrototype => &collection::iterator::MAP_PROTOTYPE,
        Intrinsic::Set => &collection::set::CONSTRUCTOR,
        Intrinsic::SetPrototype => &collection::set::PROTOTYPE,
        Intrinsic::SetIteratorPrototype => &collection::iterator::SET_PROTOTYPE,
        Intrinsic::PrivateMapIteratorPrototype => &collection::iterator::PRIVATE_MAP_PROTOTYPE,
        Intrinsic::PrivateSetIteratorPrototype => &collection::iterator::PRIVATE_SET_PROTOTYPE,
        Intrinsic::WeakMap => &collection::weak::MAP_CONSTRUCTOR,
        Intrinsic::WeakMapPrototype => &collection::weak::MAP_PROTOTYPE,
        Intrinsic::WeakSet => &collection::weak::SET_CONSTRUCTOR,
        Intrinsic::WeakSetPrototype => &collection::weak::SET_PROTOTYPE,
        Intrinsic::WeakRef => &weak_ref::CONSTRUCTOR,
        Intrinsic::WeakRefPrototype => &weak_ref::PROTOTYPE,
        Intrinsic::FinalizationRegistry => &weak_ref::REGISTRY_CONSTRUCTOR,
        Intrinsic::FinalizationRegistryPrototype => &weak_ref::REGISTRY_PROTOTYPE,

        // Iteration and control.
        Intrinsic::Iterator => &iterator::CONSTRUCTOR,
        Intrinsic::IteratorPrototype => &iterator::PROTOTYPE,
        Intrinsic::IteratorHelperPrototype => &iterator::HELPER_PROTOTYPE,
        Intrinsic::WrapForValidIteratorPrototype => &iterator::WRAPPER_PROTOTYPE,
        Intrinsic::AsyncIteratorPrototype => &async_iterator::PROTOTYPE,
        Intrinsic::AsyncFromSyncIteratorPrototype => &async_iterator::FROM_SYNC_PROTOTYPE,
        Intrinsic::Promise => &promise::CONSTRUCTOR,
        Intrinsic::PromisePrototype => &promise::PROTOTYPE,
        Intrinsic::PromiseThen => &promise::THEN,
        Intrinsic::CallbackPrototype => &promise::CALLBACK_PROTOTYPE,
        Intrinsic::GeneratorFunction => &generator::FUNCTION,
        Intrinsic::GeneratorFunctionPrototype => &generator::FUNCTION_PROTOTYPE,
        Intrinsic::GeneratorPrototype => &generator::PROTOTYPE,
        Intrinsic::AsyncFunction => &generator::ASYNC_FUNCTION,
        Intrinsic::AsyncFunctionPrototype => &generator::ASYNC_FUNCTION_PROTOTYPE,
        Intrinsic::AsyncGeneratorFunction => &generator::ASYNC_GENERATOR_FUNCTION,
        Intrinsic::AsyncGeneratorFunctionPrototype => &generator::ASYNC_GENERATOR_FUNCTION_PROTOTYPE,
        Intrinsic::AsyncGeneratorPrototype => &generator::ASYNC_GENERATOR_PROTOTYPE,
        Intrinsic::DisposableStack => &disposable_stack::CONSTRUCTOR,
        Intrinsic::DisposableStackPrototype => &disposable_stack::PROTOTYPE,
        Intrinsic::AsyncDisposableStack => &disposable_stack::ASYNC_CONSTRUCTOR,
        Intrinsic::AsyncDisposableStackPrototype => &disposable_stack::ASYNC_PROTOTYPE,
    }
}
