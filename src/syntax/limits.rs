//! What reading and compiling a source may use.

use std::sync::atomic::{AtomicBool, Ordering};

/// How deep scopes and labels may nest. Each name is looked for in all of them.
pub const MAX_NESTING: usize = 4096;

#[derive(Clone, Copy)]
pub struct Limits<'a> {
    /// The lowest address of the native stack.
    pub stack: usize,
    /// In bytes, for the tree and for the code that is made from it.
    pub memory: usize,
    /// Set when the work is to be given up.
    pub interrupt: Option<&'a AtomicBool>,
}

impl Limits<'_> {
    /// No limit but the stack's.
    pub fn with_stack(stack: usize) -> Limits<'static> {
        Limits { stack, memory: usize::MAX, interrupt: None }
    }

    #[inline(always)]
    pub fn is_stack_exhausted(&self) -> bool {
        let marker = 0u8;
        (&raw const marker).addr() < self.stack
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }
}
