//! Compiles graphs into units, and keeps track of their exits.

use super::lir::{Builder, Graph, Layout, Val};
use super::x64::Features;

/// Called when an exit with nothing attached is taken. It may run other generated code, and may free the unit, since no
/// return address points into it. `return_address` is that of the unit's native frame.
pub type ExitHandler = unsafe extern "C" fn(
    context: *mut u8,
    frame: *mut u8,
    exit: ExitId,
    saved: &SavedRegisters,
    return_address: usize,
) -> u64;

/// A compiled graph. The numbers are small, and those of freed units are used again.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct UnitId(pub u32);

/// An exit of a unit. A pass may copy an exit, so several can have one client id.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(C)]
pub struct ExitId {
    pub unit: UnitId,
    /// Below the unit's `exit_count`.
    pub index: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Entry {
    Function,
    /// The graph must have been begun with `begin_at_exit`.
    Attached(ExitId),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Error {
    /// The code cache has no room.
    Full,
    /// The system refuses executable memory.
    Refused,
    /// The graph needs a larger native frame than any unit may have.
    TooLarge,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// What may be used if the processor has it.
    pub features: Features,
    pub dead_code: bool,
    pub dead_stores: bool,
    /// The most bytes of code that the cache holds.
    pub cache_bytes: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options { features: Features::ALL, dead_code: true, dead_stores: true, cache_bytes: 64 << 20 }
    }
}

/// The registers at an exit, with the native frame above them.
#[repr(C)]
pub struct SavedRegisters {
    registers: [u64; 32],
}

/// The way from Rust into generated code. It stays valid as long as its back end.
#[derive(Clone, Copy)]
pub struct Trampoline {}

impl Trampoline {
    /// Runs the function entry at `address`.
    ///
    /// # Safety
    /// The unit must be installed, and its LIR must be sound for this context and frame.
    pub unsafe fn enter(self, _context: *mut u8, _frame: *mut u8, _address: usize) -> u64 {
        todo!()
    }

    /// Whether a native frame with this return address returns straight to `enter`.
    pub fn is_return_address(self, _address: usize) -> bool {
        todo!()
    }
}

pub struct Backend {}

impl Backend {
    /// Allocates and maps nothing.
    pub fn new(_layout: &'static Layout, _handler: ExitHandler, _options: Options) -> Backend {
        Backend {}
    }

    /// Compiles a graph. Its code must not run until `install` has succeeded.
    pub fn compile(&mut self, _graph: &Graph, _entry: Entry) -> Result<UnitId, Error> {
        todo!()
    }

    /// Makes the units compiled so far executable, and applies the pending changes to exits.
    pub fn install(&mut self) -> Result<(), Error> {
        todo!()
    }

    /// `None` until something has been compiled.
    pub fn trampoline(&self) -> Option<Trampoline> {
        todo!()
    }

    /// The addresses of a unit's code. Its entry is at the start.
    pub fn code(&self, _unit: UnitId) -> std::ops::Range<usize> {
        todo!()
    }

    pub fn exit_count(&self, _unit: UnitId) -> u32 {
        todo!()
    }

    /// The id that the client gave to `Builder::new_exit`.
    pub fn client_id(&self, _exit: ExitId) -> u32 {
        todo!()
    }

    /// Replaces the contents of `values` by the exit's snapshot, boxed.
    pub fn read_exit(&self, _exit: ExitId, _saved: &SavedRegisters, _values: &mut Vec<u64>) {
        todo!()
    }

    /// Begins a graph to attach to an exit, and replaces the contents of `values` by the exit's snapshot, as LIR.
    pub fn begin_at_exit(&self, _exit: ExitId, _builder: &mut Builder, _values: &mut Vec<Val>) {
        todo!()
    }

    /// Sends an exit to the handler again, from the next `install`.
    pub fn detach(&mut self, _exit: ExitId) {
        todo!()
    }

    /// Frees a unit that will never run again: no return address points into it and no exit leads to it.
    pub fn free(&mut self, _unit: UnitId) {
        todo!()
    }

    /// Frees every unit.
    pub fn reset(&mut self) {
        todo!()
    }
}
