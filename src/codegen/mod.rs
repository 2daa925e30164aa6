//! From LIR to x86-64 machine code.
//!
//! A client builds a [`lir::Graph`], has a [`Backend`] compile it into a *unit*, and installs the units compiled so far
//! with one change of protection. A unit's entry is of one of two sorts:
//!
//! - A **function entry** has no parameters. It is reached by `CallTrace`, by `TailJump`, or from Rust through the
//!   [`Trampoline`].
//! - An entry **attached to an exit** of an earlier unit takes its parameters where that exit left them, and inherits
//!   the native frame. Installing it patches the exit's jumps.
//!
//! An exit with nothing attached saves the registers and calls the client's [`ExitHandler`], whose result is returned
//! to the unit's caller.

mod backend;
mod cache;
mod describe;
mod dominators;
pub mod dump;
mod emit;
mod exits;
pub mod flow;
pub mod journal;
pub mod lir;
mod lower;
mod machine;
pub mod opt;
mod regalloc;
mod vector;
mod verify;
pub mod x64;

pub use backend::{Backend, Entry, Error, ExitHandler, ExitId, Options, Trampoline, UnitId};
pub use cache::{Code, CodeCache};
pub use describe::Description;
pub use dominators::Dominators;
pub use exits::SavedRegisters;
pub use verify::verify;
pub use x64::Features;
