//! The `grivet` command.

// Rust's own entry point spends a dozen system calls on a guard for a stack that this program does not use.
#![no_main]

mod cli;

#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    cli::main()
}
