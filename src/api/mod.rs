//! The safe embedding API, which the crate's root exports.

mod context;
mod engine;
mod error;
mod function;
mod jobs;
mod value;
mod watchdog;

pub use crate::runtime::Interrupt;
pub use crate::trace::Options as JitOptions;
pub use context::Context;
pub use engine::{CodeReport, Engine, Options};
pub use error::{Error, Exception, Location, Result};
pub use function::Call;
pub use value::{Handle, Value};
