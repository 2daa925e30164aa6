//! From LIR to x86-64 machine code.
