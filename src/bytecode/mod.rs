//! The register bytecode and its compiler.

mod compiler;
mod function;
mod liveness;
mod op;
mod operand;
mod print;

pub use compiler::{
    compile_dynamic_function, compile_eval, compile_function_body, compile_line, compile_module, compile_script,
};
pub use function::*;
pub use liveness::Liveness;
pub use op::*;
pub use operand::*;
