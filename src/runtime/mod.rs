//! Values, objects and the specification's operations.
//!
//! # Keeping cells alive
//!
//! The collector scans the native stack, so a `Value`, `Object` or `JsString` in a local variable needs no care. It
//! runs only at safepoints, which is wherever a script may run, and in [`Vm::poll`]. Values in a `Vec` or `Box` are
//! invisible to it: across a safepoint, keep them in a [`List`], a payload, or a [`Vm::state`].

mod arguments;
mod array;
mod bigint;
mod bound;
mod buffer;
mod builtin;
mod cache;
mod call;
mod cell;
mod class;
mod code;
mod convert;
mod coroutine;
mod elements;
mod enumerate;
mod error;
mod frame;
mod function;
mod gc;
mod hash;
mod internal;
mod iterate;
mod key;
mod list;
mod literal;
mod named;
mod object;
mod operators;
mod ordinary;
mod own;
mod private;
mod property;
mod realm;
mod scope;
mod shape;
mod stack_trace;
mod storage;
mod string;
mod symbol;
mod table;
mod time_zone;
mod typed_array;
mod typed_view;
mod value;
mod vm;
mod watch;
mod wrapper;

pub use arguments::*;
pub use array::*;
pub use bigint::*;
pub use bound::*;
pub use buffer::*;
pub use builtin::*;
pub use cache::*;
pub use call::*;
pub use cell::*;
pub use class::*;
pub use code::*;
pub use convert::*;
pub use coroutine::*;
pub use elements::*;
pub use enumerate::*;
pub use error::*;
pub use frame::*;
pub use function::*;
pub use hash::*;
pub use internal::*;
pub use iterate::*;
pub use key::*;
pub use list::*;
pub use object::*;
pub use operators::*;
pub use ordinary::*;
pub use property::*;
pub use realm::*;
pub use scope::*;
pub use shape::*;
pub use stack_trace::*;
pub use storage::*;
pub use string::*;
pub use symbol::*;
pub use time_zone::*;
pub use typed_array::*;
pub use typed_view::*;
pub use value::*;
pub use vm::*;
pub use watch::*;
pub use wrapper::*;
