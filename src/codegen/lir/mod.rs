//! LIR: typed SSA with blocks and block parameters, in flat append-only arrays.
//!
//! A [`Graph`] is made by a [`Builder`], which runs the forward filters on each instruction as it arrives. A graph is
//! never edited: a pass copies it through another builder with a [`Replay`], and so gets those filters for free.

mod builder;
mod evaluate;
mod filters;
mod fold;
mod graph;
mod kernel;
mod knowledge;
mod layout;
mod memory;
mod narrow;
mod op;
mod parse;
mod print;
mod range;
mod replay;
mod simplify;
mod typing;

pub use builder::Builder;
pub use evaluate::{Machine, Outcome, evaluate};
pub use filters::Filters;
pub use fold::{CANONICAL_NAN, fold};
pub use graph::{Block, Exit, Graph, Inst, KernelId, Table, Val, Vals};
pub use kernel::{Kernel, Reduction};
pub use layout::{Boxing, Kind, Layout};
pub use memory::{Access, Address, Alias, Effects, Helper, Mem};
pub use op::{Class, Cond, FloatCond, Op, Type};
pub use parse::parse;
pub use print::Printer;
pub use range::Range;
pub use replay::Replay;
pub use typing::MAX_ALLOC;
