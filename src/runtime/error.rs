//! Exceptions. They are returned, never unwound: the value waits in the VM while `Err(Throw)` travels up.

use std::rc::Rc;

use super::{Attrs, Intrinsic, JsString, Object, Property, StackFrame, Value, Vm};
use crate::heap::{Trace, Tracer};
use crate::syntax::{self, Source, Span, SyntaxError};
use crate::{class, traced};

/// Says that an exception or a termination is pending in the VM.
#[derive(Clone, Copy, Debug)]
pub struct Throw(());

impl Throw {
    /// For code that has learnt in another way that one is pending.
    #[inline(always)]
    pub fn pending() -> Throw {
        Throw(())
    }
}

pub type JsResult<T> = Result<T, Throw>;

/// Why a script is being stopped in a way that it cannot catch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    Interrupted,
    OutOfMemory,
    OutOfFuel,
    /// The host ends the program with this exit code.
    Exit(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Error,
    EvalError,
    RangeError,
    ReferenceError,
    SyntaxError,
    TypeError,
    UriError,
}

impl ErrorKind {
    pub fn prototype(self) -> Intrinsic {
        match self {
            ErrorKind::Error => Intrinsic::ErrorPrototype,
            ErrorKind::EvalError => Intrinsic::EvalErrorPrototype,
            ErrorKind::RangeError => Intrinsic::RangeErrorPrototype,
            ErrorKind::ReferenceError => Intrinsic::ReferenceErrorPrototype,
            ErrorKind::SyntaxError => Intrinsic::SyntaxErrorPrototype,
            ErrorKind::TypeError => Intrinsic::TypeErrorPrototype,
            ErrorKind::UriError => Intrinsic::UriErrorPrototype,
        }
    }
}

traced! {
    /// The payload that makes an object an error.
    pub struct ErrorData {}
}

class!(ErrorData, "Error");

#[derive(Default)]
struct RefusedSource {
    error: Option<Value>,
    place: Option<(Rc<Source>, Span)>,
}

impl Trace for RefusedSource {
    fn trace(&self, tracer: &mut Tracer) {
        self.error.trace(tracer);
    }
}

/// Throws a new error, and gives the [`Throw`]: `error!(vm, TypeError, "{name} is not iterable")`.
#[macro_export]
#[doc(hidden)]
macro_rules! error {
    ($vm:expr, $kind:ident, $($message:tt)+) => {{
        let message = format!($($message)+);
        $vm.throw_error($crate::runtime::ErrorKind::$kind, &message)
    }};
}

/// Returns `Err(error!(...))`.
#[macro_export]
#[doc(hidden)]
macro_rules! throw {
    ($($error:tt)+) => { return Err($crate::error!($($error)+)) };
}

impl Vm {
    pub fn throw(&mut self, exception: impl Into<Value>) -> Throw {
        self.exception = Some(exception.into());
        self.throw_site = self.stack_frames().next();
        Throw(())
    }

    #[cold]
    #[inline(never)]
    pub fn throw_error(&mut self, kind: ErrorKind, message: &str) -> Throw {
        let message = self.string(message);
        let error = self.new_error(kind, message);
        self.throw(error)
    }

    #[cold]
    pub fn throw_syntax_error(&mut self, error: &SyntaxError, source: &Rc<Source>) -> Throw {
        let throw = self.refuse_source(error);
        *self.state() = RefusedSource { error: self.exception, place: Some((source.clone(), error.span)) };
        throw
    }

    /// As [`Vm::throw_syntax_error`], but keeps no place.
    #[cold]
    pub fn refuse_source(&mut self, error: &SyntaxError) -> Throw {
        match error.kind {
            syntax::ErrorKind::Syntax => self.throw_error(ErrorKind::SyntaxError, &error.message),
            syntax::ErrorKind::Range => self.throw_error(ErrorKind::RangeError, &error.message),
            syntax::ErrorKind::Exhausted => self.exhausted(),
        }
    }

    /// The place in the source that this error complains of, if it is the latest one from the compiler.
    pub fn syntax_error_place(&mut self, error: Value) -> Option<(Rc<Source>, Span)> {
        let refused = self.state::<RefusedSource>();
        refused.place.clone().filter(|_| refused.error == Some(error))
    }

    pub fn new_error(&mut self, kind: ErrorKind, message: JsString) -> Object {
        let error = self.new_instance(kind.prototype(), ErrorData {});
        error.capture_stack(self, None);
        error.add(self, "message", Property::data(message, Attrs::HIDDEN));
        error
    }

    /// Takes the pending exception. A termination cannot be caught, and goes on.
    pub fn catch(&mut self, throw: Throw) -> JsResult<Value> {
        if self.termination.is_some() { Err(throw) } else { Ok(self.exception.take().unwrap_or_default()) }
    }

    /// Runs clean-up code while an exception is under way, drops whatever that throws, and goes on throwing.
    pub fn rethrow_after<T>(&mut self, throw: Throw, clean_up: impl FnOnce(&mut Vm) -> JsResult<T>) -> Throw {
        let site = self.throw_site;
        if let Ok(exception) = self.catch(throw) {
            _ = clean_up(self);
            (self.exception, self.throw_site) = (Some(exception), site);
        }
        throw
    }

    /// Where the latest exception was thrown.
    pub fn throw_site(&self) -> Option<StackFrame> {
        self.throw_site
    }
}
