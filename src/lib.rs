//! Grivet is a JavaScript engine with a tracing JIT.
//!
//! ```
//! let mut engine = grivet::Engine::new()?;
//! let total = engine.eval("let sum = 0; for (let i = 1; i <= 1000; i++) sum += i; sum")?;
//! assert_eq!(total.as_number(), Some(500_500.0));
//! # Ok::<(), grivet::Error>(())
//! ```
//!
//! [`Context`] has all that an [`Engine`] can do, [`Options`] has its limits, and [`host`] adds Node's globals.

// The layers are public for the tests and fuzz targets alone. Embedders use what the root exports.
#[doc(hidden)]
pub mod bigint;
#[doc(hidden)]
pub mod builtins;
#[doc(hidden)]
pub mod bytecode;
#[doc(hidden)]
pub mod codegen;
#[doc(hidden)]
pub mod heap;
#[doc(hidden)]
pub mod interpreter;
#[doc(hidden)]
pub mod number;
#[doc(hidden)]
pub mod regexp;
#[doc(hidden)]
pub mod runtime;
#[doc(hidden)]
pub mod sort;
#[doc(hidden)]
pub mod syntax;
#[doc(hidden)]
pub mod trace;
#[doc(hidden)]
pub mod unicode;

mod api;
pub mod host;

pub use api::*;
