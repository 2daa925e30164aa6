//! Compiles graphs into units, and keeps track of their exits.

use std::ops::Range;

use super::emit::{Emitter, Inputs, Routines};
use super::exits::{ExitTable, SavedRegisters};
use super::flow::Flow;
use super::journal::ExitRecord;
use super::lir::{Block, Builder, Graph, Layout, Val};
use super::lower::{Mir, Selector, Usage};
use super::machine::{Loc, frame_bytes};
use super::regalloc::{self, Allocator};
use super::x64::{Assembler, Features};
use super::{Code, CodeCache, Description};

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

/// The way from Rust into generated code. It stays valid as long as its back end.
#[derive(Clone, Copy)]
pub struct Trampoline {
    start: usize,
    return_address: usize,
}

impl Trampoline {
    /// Runs the function entry at `address`.
    ///
    /// # Safety
    /// The unit must be installed, and its LIR must be sound for this context and frame.
    #[inline]
    pub unsafe fn enter(self, context: *mut u8, frame: *mut u8, address: usize) -> u64 {
        type Enter = unsafe extern "C" fn(*mut u8, *mut u8, usize) -> u64;
        // SAFETY: `start` is the routine with this signature, which was installed no later than the unit.
        unsafe { std::mem::transmute::<usize, Enter>(self.start)(context, frame, address) }
    }

    /// Whether a native frame with this return address returns straight to `enter`.
    pub fn is_return_address(self, address: usize) -> bool {
        address == self.return_address
    }
}

struct Unit {
    code: Code,
    slot_count: usize,
    exits: ExitTable,
}

/// The passes, with the buffers that they keep from one graph to the next.
#[derive(Default)]
pub(super) struct Passes {
    pub flow: Flow,
    pub usage: Usage,
    selector: Selector,
    pub mir: Mir,
    allocator: Allocator,
    pub emitter: Emitter,
    pub asm: Assembler,
    /// Where the entry block's parameters are.
    entry: Vec<Loc>,
}

pub struct Backend {
    layout: &'static Layout,
    handler: ExitHandler,
    options: Options,
    cache: CodeCache,
    routines: Option<Routines>,
    units: Vec<Option<Unit>>,
    free_ids: Vec<UnitId>,
    passes: Passes,
}

impl Backend {
    /// Allocates and maps nothing.
    pub fn new(layout: &'static Layout, handler: ExitHandler, options: Options) -> Backend {
        let (routines, units, free_ids, passes) = Default::default();
        Backend {
            layout,
            handler,
            options,
            cache: CodeCache::new(options.cache_bytes),
            routines,
            units,
            free_ids,
            passes,
        }
    }

    pub fn cache(&self) -> &CodeCache {
        &self.cache
    }

    pub fn cache_mut(&mut self) -> &mut CodeCache {
        &mut self.cache
    }

    /// Compiles a graph. Its code must not run until `install` has succeeded.
    pub fn compile(&mut self, graph: &Graph, entry: Entry) -> Result<UnitId, Error> {
        #[cfg(debug_assertions)]
        if let Err(fault) = super::verify(graph) {
            panic!("{fault}, in\n{graph}");
        }
        let routines = self.routines()?;
        let id = self.free_ids.last().copied().unwrap_or(UnitId(self.units.len() as u32));
        let Passes { flow, usage, selector, mir, allocator, emitter, asm, entry: params } = &mut self.passes;
        params.clear();
        let inherited_slots = match entry {
            Entry::Function => None,
            Entry::Attached(exit) => {
                let parent = self.units[exit.unit.0 as usize].as_ref().expect("a unit that has not been freed");
                params.extend(parent.exits.places(exit.index).map(|(loc, _)| loc));
                Some(parent.slot_count)
            }
        };
        assert_eq!(params.len(), graph.params(Block::ENTRY).len(), "the graph is for another entry");

        self.cache.begin(asm)?;
        flow.analyze(graph);
        usage.analyze(graph, flow, &self.options);
        selector.run(graph, flow, usage, asm, self.options.features, mir);
        allocator.run(graph, flow, mir, params, inherited_slots.unwrap_or(0))?;
        debug_assert_eq!(regalloc::check(graph, flow, mir, allocator, params), Ok(()));
        let inputs = Inputs {
            graph,
            flow,
            mir,
            allocator,
            layout: self.layout,
            features: self.options.features,
            routines,
            unit: id,
            inherited_bytes: inherited_slots.map_or(0, frame_bytes),
            wants_marks: self.cache.journal().is_some(),
        };
        emitter.run(asm, &inputs);
        let code = self.cache.add(asm)?;

        let start = code.instructions.start;
        let unit = Unit {
            code,
            slot_count: allocator.slot_count(),
            exits: ExitTable::new(graph, mir, emitter, asm, &self.layout.boxing),
        };
        match self.free_ids.pop() {
            Some(_) => self.units[id.0 as usize] = Some(unit),
            None => self.units.push(Some(unit)),
        }
        if let Entry::Attached(exit) = entry {
            self.redirect(exit, start);
            if let Some(record) = self.exit_record(exit) {
                record.attached = Some(start);
            }
        }
        Ok(id)
    }

    /// If the cache keeps a journal, writes up the unit that was compiled last, from the same graph.
    pub fn describe(&mut self, unit: UnitId, graph: &Graph, description: Description) {
        let start = self.code(unit).start;
        if let Some(journal) = self.cache.journal_mut() {
            self.passes.describe(graph, description, journal.piece_mut(start));
        }
    }

    /// If the cache keeps a journal, counts that an exit has gone to the handler.
    #[inline]
    pub fn count_exit(&mut self, exit: ExitId) {
        if let Some(record) = self.exit_record(exit) {
            record.taken += 1;
        }
    }

    #[inline]
    fn exit_record(&mut self, exit: ExitId) -> Option<&mut ExitRecord> {
        self.cache.journal()?;
        let start = self.code(exit.unit).start;
        self.cache.journal_mut()?.piece_mut(start).exits.get_mut(exit.index as usize)
    }

    fn routines(&mut self) -> Result<Routines, Error> {
        if let Some(routines) = self.routines {
            return Ok(routines);
        }
        self.options.features = self.options.features.available();
        let routines = Routines::add(&mut self.cache, &mut self.passes.asm, self.layout, self.handler)?;
        Ok(*self.routines.insert(routines))
    }

    /// Makes the units compiled so far executable, and applies the pending changes to exits.
    pub fn install(&mut self) -> Result<(), Error> {
        self.cache.install()
    }

    /// `None` until something has been compiled.
    #[inline]
    pub fn trampoline(&self) -> Option<Trampoline> {
        self.routines.map(|routines| Trampoline { start: routines.enter, return_address: routines.entered })
    }

    #[inline]
    fn unit(&self, unit: UnitId) -> &Unit {
        self.units[unit.0 as usize].as_ref().expect("a unit that has not been freed")
    }

    /// The addresses of a unit's code. Its entry is at the start.
    pub fn code(&self, unit: UnitId) -> Range<usize> {
        self.unit(unit).code.instructions.clone()
    }

    pub fn exit_count(&self, unit: UnitId) -> u32 {
        self.unit(unit).exits.count()
    }

    /// The id that the client gave to `Builder::new_exit`.
    #[inline]
    pub fn client_id(&self, exit: ExitId) -> u32 {
        self.unit(exit.unit).exits.client_id(exit.index)
    }

    /// Replaces the contents of `values` by the exit's snapshot, boxed.
    pub fn read_exit(&self, exit: ExitId, saved: &SavedRegisters, values: &mut Vec<u64>) {
        self.unit(exit.unit).exits.read(exit.index, saved, &self.layout.boxing, values);
    }

    /// Begins a graph to attach to an exit, and replaces the contents of `values` by the exit's snapshot, as LIR.
    pub fn begin_at_exit(&self, exit: ExitId, builder: &mut Builder, values: &mut Vec<Val>) {
        self.unit(exit.unit).exits.begin(exit.index, builder, values);
    }

    /// Sends an exit to the handler again, from the next `install`.
    pub fn detach(&mut self, exit: ExitId) {
        let unit = self.unit(exit.unit);
        self.redirect(exit, unit.code.instructions.start + unit.exits.stub(exit.index));
    }

    fn redirect(&mut self, exit: ExitId, target: usize) {
        let unit = self.units[exit.unit.0 as usize].as_ref().expect("a unit that has not been freed");
        for offset in unit.exits.sites(exit.index) {
            self.cache.patch_jump(unit.code.instructions.start + offset, target);
        }
    }

    /// Frees a unit that will never run again: no return address points into it and no exit leads to it.
    pub fn free(&mut self, unit: UnitId) {
        if let Some(freed) = self.units[unit.0 as usize].take() {
            self.cache.free(freed.code);
            self.free_ids.push(unit);
        }
    }

    /// Frees every unit.
    pub fn reset(&mut self) {
        self.free_ids.clear();
        self.units.drain(..).rev().flatten().for_each(|unit| self.cache.free(unit.code));
    }
}
