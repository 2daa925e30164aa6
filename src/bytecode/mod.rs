//! The register bytecode and its compiler.

mod compiler;
mod function;
mod liveness;
mod op;
mod operand;

pub use function::*;
pub use liveness::{Liveness, RegSet};
pub use op::*;
pub use operand::*;
