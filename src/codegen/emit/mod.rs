//! Turns allocated MIR into instructions.
//!
//! A unit is laid out as its hot blocks, its cold blocks, the slow paths of single instructions, and the exit stubs.

mod control;
mod divide;
mod flags;
mod float;
mod heap;
mod integer;
mod number;
mod operands;
mod routines;
mod unit;
mod vector;

pub use routines::Routines;
pub use unit::{Emitter, Inputs, Mark};
