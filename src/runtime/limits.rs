//! The heap and time limits, for work that takes memory outside the heap or runs long between safepoints.
//!
//! None of these checks collects. They compare one piece of work with the whole limit, so garbage never fails them.

use super::{JsResult, MAX_STRING_LENGTH, Termination, Throw, Vm};
use crate::syntax::Limits;
use crate::throw;
use crate::unicode::Text;

impl Vm {
    /// The bytes that one operation may use outside the heap. Its result will take about as many again.
    #[inline]
    pub fn max_scratch(&self) -> usize {
        self.heap.limit() / 2
    }

    #[inline]
    pub fn check_scratch(&mut self, bytes: usize) -> JsResult<()> {
        if bytes > self.max_scratch() { Err(self.terminate(Termination::OutOfMemory)) } else { Ok(()) }
    }

    #[inline]
    pub fn check_interrupt(&mut self) -> JsResult<()> {
        if self.is_interrupted() { Err(self.terminate(Termination::Interrupted)) } else { Ok(()) }
    }

    /// Ends the script, after a layer below has given up on an interrupt or for want of memory.
    #[cold]
    pub fn exhausted(&mut self) -> Throw {
        self.terminate(if self.is_interrupted() { Termination::Interrupted } else { Termination::OutOfMemory })
    }

    /// For a rope, which must fit the heap when it is flattened, since that cannot fail.
    #[inline]
    pub fn check_rope(&mut self, len: usize, is_wide: bool) -> JsResult<()> {
        if len > MAX_STRING_LENGTH {
            throw!(self, RangeError, "Invalid string length");
        }
        self.check_scratch(if is_wide { len } else { len / 2 })
    }

    /// For a string that is to be put together outside the heap.
    #[inline]
    pub fn check_string_length(&mut self, len: usize) -> JsResult<()> {
        self.check_rope(len, true)
    }

    /// For each turn of a loop that makes a text grow.
    #[inline(always)]
    pub fn check_text(&mut self, text: &Text) -> JsResult<()> {
        let is_short = text.len() <= MAX_STRING_LENGTH.min(self.max_scratch() / 2);
        if is_short && !self.needs_attention() { Ok(()) } else { self.check_text_slowly(text) }
    }

    #[cold]
    fn check_text_slowly(&mut self, text: &Text) -> JsResult<()> {
        self.check_string_length(text.len())?;
        self.check_scratch(crate::with_units!(text.units(), |units| size_of_val(units)))?;
        self.check_interrupt()
    }

    /// What the parser and the compiler may use.
    pub fn source_limits(&self) -> Limits<'_> {
        Limits { stack: self.native_limit, memory: self.heap.limit(), interrupt: self.interrupt_flag() }
    }
}
