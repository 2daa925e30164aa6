//! What is kept of a file between its first reading and the calls of its functions.

use std::cell::RefCell;
use std::ops::{Index, Range};
use std::rc::Rc;

use super::names::{Name, Names};
use super::parser::Context;
use super::scope::FreeVariable;
use super::source::{Source, Span};

pub struct Outline {
    pub source: Rc<Source>,
    pub names: RefCell<Names>,
    pub(super) is_module: bool,
    /// In the order in which the parser meets the functions' parameters.
    pub(super) summaries: Vec<Summary>,
    pub(super) free_variables: Vec<FreeVariable>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SummaryId(pub(super) u32);

impl Index<SummaryId> for Outline {
    type Output = Summary;

    fn index(&self, id: SummaryId) -> &Summary {
        &self.summaries[id.0 as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Declaration,
    Expression,
    Arrow,
    Method,
    Getter,
    Setter,
    BaseConstructor,
    DerivedConstructor,
}

/// All that is needed to make a function's closure, to step over its text, and to read it again.
#[derive(Clone, Debug)]
pub struct Summary {
    pub kind: FunctionKind,
    pub is_async: bool,
    pub is_generator: bool,
    pub is_strict: bool,
    /// It, or an arrow function or `eval` in it, may use `super.x`.
    pub uses_home: bool,
    pub name: Option<Name>,
    /// The number of parameters before the first default or rest.
    pub length: u32,
    /// The number of parameters, a rest parameter left out.
    pub parameter_count: u32,
    pub span: Span,
    pub(super) has_eval: bool,
    /// It looks as if it is called at once, so its tree is kept along with its parent's.
    pub(super) is_eager: bool,
    pub(super) parameters_start: u32,
    /// The context around the function.
    pub(super) context: Context,
    pub(super) free_variables: Range<u32>,
    /// The first summary after those of the functions inside this one.
    pub(super) next: u32,
}
