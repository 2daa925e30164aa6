//! From source text to a syntax tree with resolved scopes.
//!
//! One parser checks a whole file once. Of each inner function it keeps a [`Summary`] in the file's [`Outline`] and
//! drops the tree. When the function is first called, [`parse_function`] reads it again and steps over the functions
//! inside it, so no text is read more than twice however deeply it is nested.

pub mod ast;
mod lexer;
mod limits;
mod literal;
mod names;
mod outline;
mod parser;
pub mod scope;
mod source;
mod table;
mod token;

pub use limits::{Limits, MAX_NESTING};
pub use literal::{Escapes, decode, is_plain_text, without_separators};
pub use names::{Name, Names};
pub use outline::{FunctionKind, Outline, Summary, SummaryId};
pub use parser::{Context, EvalContext, Goal, parse, parse_function};
pub use source::{ErrorKind, Source, Span, SyntaxError};
pub use table::table_values;
