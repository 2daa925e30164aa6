//! Text as JavaScript sees it, and the Unicode tables.

mod text;

pub use text::{CodeUnit, Text, Units};
