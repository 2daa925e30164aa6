//! Any text runs within its limits, on eager traces, and leaves the engine usable.

#![no_main]

use std::time::Duration;

use grivet::{Engine, JitOptions, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut jit = JitOptions::default();
    jit.apply("eager").unwrap();
    let time_limit = Some(Duration::from_millis(100));
    let options = Options { heap_limit: 32 << 20, time_limit, jit: Some(jit), ..Options::default() };
    let mut engine = Engine::with_options(options).unwrap();
    _ = engine.eval_named("fuzz.js", bytes);
    engine.collect_garbage();
});
