//! The bytecode interpreter.

pub mod language;
