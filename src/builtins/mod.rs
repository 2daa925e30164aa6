//! The standard library: a module for each object of the specification, declared in static tables.

mod array;
pub mod array_buffer;
mod atomics;
mod bigint;
mod boolean;
pub mod data_view;
pub mod date;
mod error;
mod function;
mod global;
mod hosted;
pub mod json;
mod locale;
mod math;
mod number;
mod object;
pub mod proxy;
mod reflect;
pub mod regexp;
pub mod string;
mod symbol;
pub mod typed_array;
mod uri;

pub use self::array::is_array;
use crate::runtime::{Builtin, Hooks, Intrinsic};

pub static HOOKS: Hooks = Hooks {
    run: crate::interpreter::run,

    define,

    function_realm: function::function_realm,

    compile_regexp: regexp::compile_literal,
    clone_regexp: regexp::clone_literal,
};

fn define(which: Intrinsic) -> &'static Builtin {
    static MISSING: Builtin = Builtin::object(&[]).inheriting(None);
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

        // Iteration and control.
        _ => &MISSING,
    }
}
