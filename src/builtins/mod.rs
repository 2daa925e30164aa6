//! The standard library: a module for each object of the specification, declared in static tables.

mod global;

use crate::runtime::{Builtin, Hooks, Intrinsic};

pub static HOOKS: Hooks = Hooks {
    run: |vm, _| crate::throw!(vm, Error, "no interpreter"),

    define,

    function_realm: |vm, _| Ok(vm.realm),

    compile_regexp: |vm, _, _| crate::throw!(vm, SyntaxError, "no regular expressions"),
    clone_regexp: |_, template| template,
};

fn define(which: Intrinsic) -> &'static Builtin {
    static MISSING: Builtin = Builtin::object(&[]).inheriting(None);
    match which {
        Intrinsic::Global => &global::GLOBAL,

        // Objects, functions, symbols and errors.

        // Arrays.

        // Text.

        // Numbers and dates.

        // Binary data.

        // Collections.

        // Iteration and control.
        _ => &MISSING,
    }
}
