//! The bytecode interpreter, which is the reference for what a program means.
//!
//! `dispatch` holds the fast paths. Every instruction also has a complete, slow form in `slow`, which traces call for
//! whatever the recorder does not specialize.

mod calls;
mod coroutine;
mod dispatch;
mod fast;
mod language;
mod slow;

pub use calls::{call_from_trace, check_entry, run};
pub use coroutine::{end_step, enter_coroutine, resume};
pub use dispatch::{finish, step};
pub use slow::{execute_slowly, test_slowly};
