//! From the syntax tree to bytecode.

pub struct EvalSite;
pub struct Pending;
