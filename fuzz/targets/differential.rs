//! The bytes drive a generator of loop-heavy programs, which must do the same with and without the JIT.

#![no_main]

#[path = "../../tests/generators/choices.rs"]
pub mod choices;
#[path = "../../tests/generators/program/mod.rs"]
mod program;

use std::sync::Mutex;

use grivet::{Engine, JitOptions, Options};

/// How many programs there have been, and how many reached each of `STAGES`.
static COUNTS: Mutex<[u32; 4]> = Mutex::new([0; 4]);
const STAGES: [&str; 3] = ["trees", "fused", "vectorized"];

/// The program's result, and the JIT's statistics.
fn run(text: &str, jit: Option<JitOptions>, gc_stress: bool) -> (String, String) {
    let mut engine = Engine::with_options(Options { jit, gc_stress, ..Options::default() }).unwrap();
    let result = engine.eval(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    (result.as_str().unwrap().into(), engine.jit_statistics())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let random = &mut choices::Random::with_bytes(0, bytes);
    let (options, gc_stress) = random.pick(&program::MODES);
    let text = program::program(random);
    // Printed first, since a crash in generated code leaves no chance to.
    if std::env::var_os("GRIVET_PRINT").is_some() {
        println!("// --jit-opt '{options}'{}\n{text}", if gc_stress { " --gc-stress" } else { "" });
    }
    let mut jit = JitOptions::default();
    jit.apply(options).unwrap();
    let (result, statistics) = run(&text, Some(jit), gc_stress);
    assert_eq!(result, run(&text, None, false).0);

    let [programs, reached @ ..] = &mut *COUNTS.lock().unwrap();
    *programs += 1;
    for (count, stage) in reached.iter_mut().zip(STAGES) {
        *count += u32::from(!statistics.contains(&format!("\"{stage}\": 0")));
    }
    if programs.is_power_of_two() && *programs >= 16 {
        let [compiled, fused, vectorized] = reached;
        eprintln!("of {programs} programs, {compiled} were compiled, {fused} fused and {vectorized} vectorized");
    }
});
