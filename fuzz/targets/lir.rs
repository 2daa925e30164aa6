//! The bytes drive a generator of LIR, which must mean the same evaluated, filtered and compiled. The verifier and the
//! allocator's checker are on, as `cargo fuzz` keeps debug assertions.

#![no_main]

#[path = "../../tests/generators/choices.rs"]
pub mod choices;
#[path = "../../tests/codegen/client.rs"]
pub mod client;
#[path = "../../tests/codegen/differential.rs"]
pub mod differential;
#[path = "../../tests/codegen/random.rs"]
pub mod random;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| differential::check(&mut choices::Random::with_bytes(0, bytes)));
