//! From LIR to machine instructions over values: the backward filters, then instruction selection.

mod address;
mod condition;
mod dead;
mod mir;
mod select;

pub use condition::size_of;
pub use dead::{Usage, strip_box};
pub use mir::{Held, Hint, MInst, MOp, Mir, Mode, Need, Operand, Run, Test};
pub use select::Selector;
