//! Regular expressions.

mod flags;
mod parser;
pub mod set;
pub mod tree;

use std::fmt;

pub use flags::Flags;

use crate::unicode::Units;

/// Why a pattern or its flags are not valid: the message of a `SyntaxError`.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Finds the early errors of a literal.
pub fn validate(pattern: Units, flags: Units) -> Result<(), Error> {
    parse(pattern, Flags::parse(flags)?, true).map(drop)
}

fn parse(pattern: Units, flags: Flags, check_only: bool) -> Result<tree::Tree, Error> {
    parser::parse(pattern, flags, check_only)
        .map_err(|reason| Error(format!("Invalid regular expression: /{pattern}/{flags}: {reason}")))
}
