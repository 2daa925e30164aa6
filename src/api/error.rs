//! Why a call into an engine failed.

use std::fmt;

use super::Value;
use crate::runtime::{self, Vm};
use crate::syntax::Source;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The engine remains usable after any of these. A script can catch only an exception.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The script threw, or has a syntax error.
    Exception(Box<Exception>),
    /// [`Interrupt::request`](super::Interrupt::request) was called.
    Interrupted,
    TimedOut,
    OutOfFuel,
    OutOfMemory,
    /// The script asked the host to end the program with this code.
    Exit(i32),
    /// A handle from one engine was given to another.
    ForeignHandle,
    /// The operating system refused address space or a thread.
    System(std::io::Error),
}

/// A value that was thrown.
#[derive(Debug)]
pub struct Exception {
    pub value: Value,
    /// Such as `TypeError: x is not a function`.
    pub message: String,
    pub location: Option<Location>,
}

/// A place in a source. It displays as `name:line:column`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub name: String,
    /// Counted from one, as is the column.
    pub line: u32,
    /// In UTF-16 code units.
    pub column: u32,
    /// The whole line.
    pub text: String,
}

impl Location {
    pub(crate) fn new(source: &Source, offset: u32) -> Location {
        let (line, column) = source.line_column(offset);
        Location { name: source.name.clone(), line, column, text: source.line_text(offset) }
    }

    /// Where the exception that has just been caught was thrown.
    pub(crate) fn of_throw(vm: &mut Vm, exception: runtime::Value) -> Option<Location> {
        let refused = vm.syntax_error_place(exception).map(|(source, span)| Location::new(&source, span.start));
        refused.or_else(|| vm.throw_site().map(|site| Location::new(&site.code.info.source, site.offset())))
    }
}

impl Error {
    /// Describes what has just been caught, without running any script.
    pub(super) fn thrown(vm: &mut Vm, value: runtime::Value) -> Error {
        let mut part = |name| Some(value.as_object()?.peek(vm, name)?.as_string()?.to_rust(vm));
        let message = match (part("name"), part("message")) {
            (Some(name), Some(message)) if message.is_empty() => name,
            (Some(name), Some(message)) => format!("{name}: {message}"),
            _ => value.describe(vm),
        };
        let location = Location::of_throw(vm, value);
        Error::Exception(Box::new(Exception { value: Value::export(vm, value), message, location }))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}:{}", self.name, self.line, self.column)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Exception(exception) => match &exception.location {
                Some(location) => write!(out, "{location}: {}", exception.message),
                None => out.write_str(&exception.message),
            },
            Error::Interrupted => out.write_str("the script was interrupted"),
            Error::TimedOut => out.write_str("the time limit was reached"),
            Error::OutOfFuel => out.write_str("the fuel ran out"),
            Error::OutOfMemory => out.write_str("the heap limit was reached"),
            Error::Exit(code) => write!(out, "the script exited with code {code}"),
            Error::ForeignHandle => out.write_str("the handle belongs to another engine"),
            Error::System(error) => write!(out, "the system refused memory or a thread: {error}"),
        }
    }
}

impl std::error::Error for Error {}
