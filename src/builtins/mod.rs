//! The standard library: a module for each object of the specification, declared in static tables.

mod global;
pub mod regexp;
pub mod string;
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

        // Binary data.

        // Collections.

        // Iteration and control.
        _ => &MISSING,
    }
}
