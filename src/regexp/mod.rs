//! Regular expressions.
//!
//! A pattern is parsed into a [tree](tree), which is [compiled](compile) on first use, separately for Latin-1 and for
//! UTF-16 input. A [`Matcher`] [scans](scan) for places where a match can start, and tries the program at each:
//! first by [interpreting](interpret) it, and once it is hot as [machine code](native).

mod analysis;
mod compile;
mod filter;
mod flags;
mod input;
mod interpret;
mod matcher;
mod native;
mod parser;
mod program;
mod scan;
mod set;
mod tree;

use std::cell::OnceCell;
use std::fmt;

pub use flags::Flags;
pub use matcher::{Abort, Matcher, Settings};
pub use tree::NamedGroup;

use crate::unicode::Units;
use program::Program;
use tree::Tree;

/// Called now and then during a search, which stops if it returns true.
pub type Poll<'a> = &'a dyn Fn() -> bool;

/// Asked, as a large pattern is parsed, whether it may take this many bytes. If not, it is refused.
pub type Permit<'a> = &'a dyn Fn(usize) -> bool;

/// Why a pattern or its flags are not valid: the message of a `SyntaxError`.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// A valid pattern with its flags.
pub struct Regexp {
    flags: Flags,
    tree: Tree,
    /// For Latin-1 and for UTF-16.
    programs: [OnceCell<Box<Program>>; 2],
}

impl Regexp {
    pub fn new(pattern: Units, flags: Flags) -> Result<Regexp, Error> {
        Regexp::with_permit(pattern, flags, &|_| true)
    }

    pub fn with_permit(pattern: Units, flags: Flags, permit: Permit) -> Result<Regexp, Error> {
        Ok(Regexp { flags, tree: parse(pattern, flags, false, permit)?, programs: Default::default() })
    }

    /// Roughly the bytes that it takes once it has been used.
    pub fn size(&self) -> usize {
        self.tree.size
    }

    #[inline]
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The number of groups, including group 0, the whole match.
    #[inline]
    pub fn group_count(&self) -> usize {
        self.tree.group_count as usize
    }

    /// The names of groups, in the order of their first definition.
    #[inline]
    pub fn names(&self) -> &[NamedGroup] {
        &self.tree.names
    }

    /// Whether it has become machine code, for some width of input.
    pub fn is_native(&self) -> bool {
        self.programs.iter().filter_map(OnceCell::get).any(|program| matches!(program.native.get(), Some(Some(_))))
    }

    #[inline(always)]
    fn program(&self, wide: bool) -> &Program {
        let compile = || Box::new(compile::compile(&self.tree, self.flags.is_unicode(), wide));
        self.programs[usize::from(wide)].get_or_init(compile)
    }
}

/// Finds the early errors of a literal.
pub fn validate(pattern: Units, flags: Units) -> Result<(), Error> {
    parse(pattern, Flags::parse(flags)?, true, &|_| true).map(drop)
}

fn parse(pattern: Units, flags: Flags, check_only: bool, permit: Permit) -> Result<Tree, Error> {
    /// A message quotes this many code units at most.
    const MAX_QUOTED: usize = 1 << 16;
    let quoted = pattern.slice(0..pattern.len().min(MAX_QUOTED));
    parser::parse(pattern, flags, check_only, permit)
        .map_err(|reason| Error(format!("Invalid regular expression: /{quoted}/{flags}: {reason}")))
}
