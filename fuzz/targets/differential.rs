//! The bytes drive a generator of loop-heavy programs, which must do the same with and without the JIT.

#![no_main]

#[path = "../../tests/generators/choices.rs"]
pub mod choices;
#[path = "../../tests/generators/program/mod.rs"]
mod program;

use std::cell::RefCell;

use program::run::{Tally, run};

thread_local!(static TALLY: RefCell<Tally> = RefCell::default());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let random = &mut choices::Random::with_bytes(0, bytes);
    let mode @ (options, gc_stress) = random.pick(&program::MODES);
    let text = program::program(random);
    // Printed first, since a crash in generated code leaves no chance to.
    if std::env::var_os("GRIVET_PRINT").is_some() {
        println!("// --jit-opt '{options}'{}\n{text}", if gc_stress { " --gc-stress" } else { "" });
    }
    let (lines, reached) = run(&text, Some(mode));
    assert_eq!(lines, run(&text, None).0);
    TALLY.with_borrow_mut(|tally| {
        tally.add(reached);
        if tally.programs % 256 == 0 {
            eprintln!("{tally}");
        }
    });
});
