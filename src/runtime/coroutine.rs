//! The saved frame of a generator or async function.

use std::cell::Cell;

use super::{CellType, Code, Frame, Instr, Value, Vm};
use crate::bytecode::{Op, Reg};
use crate::heap::{Gc, Header, Trace, Tracer};

/// The registers from the callee on follow this structure.
#[repr(C)]
pub struct Coroutine {
    header: Header,
    /// The `Resume` instruction to go on at; null while the coroutine runs, and once it has finished.
    pub resume_at: Cell<*const Instr>,
    /// The generator object, promise or other record that the coroutine works for.
    pub owner: Cell<Value>,
    saved: usize,
}

/// Why a coroutine is suspended.
#[derive(Clone, Copy, PartialEq)]
pub enum Pause {
    Start,
    Yield,
    Delegate,
    Await,
}

impl Trace for Coroutine {
    fn trace(&self, tracer: &mut Tracer) {
        self.owner.trace(tracer);
        if self.is_suspended() {
            let start = self.registers() as usize;
            // SAFETY: the registers follow the structure. The dead ones hold garbage, so the scan is conservative.
            unsafe { tracer.scan(start..start + self.saved * size_of::<Value>()) };
        }
    }
}

impl Coroutine {
    pub const SAVED_OFFSET: i32 = std::mem::offset_of!(Coroutine, saved) as i32;
    pub const REGISTERS_OFFSET: i32 = size_of::<Coroutine>() as i32;

    /// A running coroutine for a frame of this code.
    pub fn new(vm: &mut Vm, code: &Code, owner: Value) -> Gc<Coroutine> {
        let saved = usize::from(code.body().bytecode.register_count) - Reg::CALLEE.index();
        let coroutine = Coroutine {
            header: Coroutine::new_header(),
            resume_at: std::ptr::null::<Instr>().into(),
            owner: owner.into(),
            saved,
        };
        vm.heap.place(coroutine, saved * size_of::<Value>())
    }

    fn registers(&self) -> *mut u64 {
        (&raw const *self as usize + size_of::<Coroutine>()) as *mut u64
    }

    #[inline]
    pub fn is_suspended(&self) -> bool {
        !self.resume_at.get().is_null()
    }

    /// The code of a coroutine that is suspended.
    pub fn code(&self) -> Option<Gc<Code>> {
        // SAFETY: the callee is the first of the saved registers, and is always live.
        let callee = self.is_suspended().then(|| unsafe { Value::from_bits(self.registers().read()) })?;
        Some(callee.as_object()?.as_closure()?.code)
    }

    /// The instruction before the `Suspend` tells, so nothing has to be stored. `None` unless it is suspended.
    #[inline(always)]
    pub fn pause(&self) -> Option<Pause> {
        // SAFETY: the saved callee keeps the code alive, and `NewCoroutine` comes before its first `Suspend`.
        self.is_suspended().then(|| match unsafe { &(*self.resume_at.get().sub(2)).op } {
            Op::NewCoroutine { .. } => Pause::Start,
            Op::Delegate { .. } => Pause::Delegate,
            Op::Await { .. } => Pause::Await,
            _ => Pause::Yield,
        })
    }

    #[inline]
    pub fn suspend(coroutine: Gc<Coroutine>, vm: &mut Vm, frame: Frame, resume_at: *const Instr) {
        let first = frame.plus(Reg::CALLEE.index()).address() as *const u64;
        // SAFETY: the coroutine was made for this frame's code.
        unsafe { coroutine.registers().copy_from_nonoverlapping(first, coroutine.saved) };
        coroutine.resume_at.set(resume_at);
        vm.heap.touch(coroutine.raw());
    }

    /// Copies the registers of a suspended coroutine into a frame at the top of the stack, and marks it as running.
    #[inline]
    pub fn restore(&self, frame: Frame) -> *const Instr {
        assert!(self.is_suspended());
        // SAFETY: there is room for any frame past the top of the stack.
        unsafe {
            self.registers().copy_to_nonoverlapping(frame.plus(Reg::CALLEE.index()).address() as *mut u64, self.saved)
        };
        self.resume_at.replace(std::ptr::null())
    }
}
