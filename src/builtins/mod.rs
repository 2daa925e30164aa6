//! The standard library: a module for each object of the specification, declared in static tables.

pub mod array_buffer;
mod atomics;
mod bigint;
mod boolean;
pub mod data_view;
pub mod date;
mod global;
pub mod json;
mod locale;
mod math;
mod number;
pub mod regexp;
pub mod string;
pub mod typed_array;
mod uri;

use crate::runtime::{Builtin, Hooks, Intrinsic};

pub static HOOKS: Hooks = Hooks {
    run: |vm, _| crate::throw!(vm, Error, "no interpreter"),

    define,

    function_realm: |vm, _| Ok(vm.realm),

    compile_regexp: regexp::compile_literal,
    clone_regexp: regexp::clone_literal,
};

fn define(which: Intrinsic) -> &'static Builtin {
    static MISSING: Builtin = Builtin::object(&[]).inheriting(None);
    match which {
        Intrinsic::Global => &global::GLOBAL,

        // Objects, functions, symbols and errors.

        // Arrays.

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
