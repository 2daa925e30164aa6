//! The virtual machine: all the state of one engine.

use std::any::{Any, TypeId};
use std::hash::{BuildHasher, BuildHasherDefault};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::key::{Atoms, LiteralCache};
use super::{
    Assumption, Assumptions, Builtin, FastHasher, FastMap, Frame, Instr, Intrinsic, JsResult, JsString, Object,
    Position, PropertyKey, Realm, Root, Shape, SharedCache, Stack, StackFrame, Symbol, Termination, Throw, Value,
    WellKnown,
};
use crate::heap::{Gc, Heap, MAX_HEAP_SIZE, Trace};
use crate::unicode::Units;
use crate::{throw, traced};

#[derive(Clone, Debug)]
pub struct Config {
    /// In bytes, as is the next.
    pub heap_limit: usize,
    /// How much of the calling thread's stack the engine may use. The thread must have 320 KB more.
    pub native_stack: usize,
    pub gc_stress: bool,
    /// Whether machine code may be generated.
    pub jit: bool,
    /// Whether to count interpreted bytecodes and time spent collecting.
    pub statistics: bool,
    /// Whether to list each function on standard error when it is compiled.
    pub print_bytecode: bool,
}

impl Default for Config {
    fn default() -> Config {
        Config {
            heap_limit: MAX_HEAP_SIZE / 4,
            native_stack: 1 << 20,
            gc_stress: false,
            jit: true,
            statistics: false,
            print_bytecode: false,
        }
    }
}

/// The runtime's only ways into the layers above it.
pub struct Hooks {
    /// Runs the closure whose frame has been filled in, until it returns.
    pub run: fn(&mut Vm, Frame) -> JsResult<Value>,
    /// Runs a suspended coroutine until it suspends again or ends.
    pub resume: fn(&mut Vm, Gc<super::Coroutine>, Value, crate::bytecode::ResumeMode) -> JsResult<Value>,
    pub define: fn(Intrinsic) -> &'static Builtin,
    /// Appends all that the standard iterator of a map or set has left to an array, unless it is another iterator.
    pub drain_collection: fn(&mut Vm, super::IteratorRecord, Object) -> bool,
    /// GetFunctionRealm.
    pub function_realm: fn(&mut Vm, Object) -> JsResult<Realm>,
    /// A RegExp object for a literal's pattern and flags.
    pub compile_regexp: fn(&mut Vm, Units, Units) -> JsResult<Object>,
    /// A fresh copy of such an object, which no script has seen.
    pub clone_regexp: fn(&mut Vm, Object) -> Object,
}

/// Where the interpreter goes on after the monitor has had control.
#[derive(Clone, Copy)]
pub enum Flow {
    /// At this instruction, which the monitor is not to be asked about again.
    Resume(Frame, *const Instr),
    /// The frame's function has given this result.
    Return(Frame, Value),
    /// This instruction has thrown.
    Throw(Frame, *const Instr),
}

/// How the JIT hears of hot code and broken assumptions.
#[derive(Clone, Copy)]
pub struct Monitor {
    /// The counter of this loop header or `Resume`, or of the function that starts here, has run out.
    pub hot_loop: fn(&mut Vm, Frame, *const Instr) -> Flow,
    pub hot_function: fn(&mut Vm, Frame, *const Instr) -> Flow,
    pub hot_resume: fn(&mut Vm, Frame, *const Instr) -> Flow,
    pub invalidate: fn(&mut Vm, u32, Assumption),
    /// Marks what the JIT refers to, in a major collection that has marked all else. It is given `data`.
    pub trace_trees: unsafe fn(*mut (), &mut crate::heap::Tracer),
    /// Gives up all trees, with whatever they alone keep alive.
    pub discard: fn(&mut Vm),
    /// What the counters start at.
    pub loop_threshold: u32,
    pub function_threshold: u32,
    /// The JIT's own, which a [`Vm::state`] keeps alive.
    pub data: *mut (),
}

traced! {
    pub struct Names {
        pub empty: JsString,
        pub length: PropertyKey,
        pub name: PropertyKey,
        pub prototype: PropertyKey,
    }
}

#[derive(Default)]
pub struct Statistics {
    pub interpreted: u64,
    pub gc_time: std::time::Duration,
}

pub(super) trait State: Trace + Any {}
impl<T: Trace + Any> State for T {}

/// Generated code reaches the first fields through a register, and a `Vm` never moves.
#[repr(C)]
pub struct Vm {
    /// The innermost frame and position, published before anything that may throw, call or collect.
    pub frame: Frame,
    pub position: Position,
    /// Calls throw a RangeError once the native stack pointer is below this.
    pub native_limit: usize,
    /// Changes whenever a cached lookup along a prototype chain, or of a global, may have gone stale.
    pub epoch: u64,
    /// Counts the times that a prototype has got another prototype.
    pub(super) reparentings: u64,
    pub realm: Realm,
    /// Its tripwire holds the limit of the JavaScript stack, unless the VM needs attention at the next safepoint.
    pub heap: Heap,
    /// The truth of the assumptions of the same names.
    pub no_indexed_prototypes: bool,
    pub no_detached_buffers: bool,
    pub names: Names,
    pub stack: Stack,
    pub hooks: &'static Hooks,
    pub monitor: Option<Monitor>,
    pub config: Config,
    /// Read when the first pattern is compiled.
    pub regexp_settings: crate::regexp::Settings,
    pub statistics: Statistics,
    pub(super) jobs: super::Jobs,
    pub(super) exception: Option<Value>,
    pub(super) throw_site: Option<StackFrame>,
    pub(super) termination: Option<Termination>,
    pub(super) assumptions: Assumptions,
    pub(super) shared_cache: SharedCache,
    pub(super) atoms: Atoms,
    pub(super) root_shapes: FastMap<Root, Gc<Shape>>,
    pub(super) states: Vec<(TypeId, Box<dyn State>)>,
    /// By the hash of a state's type, where in `states` it was last found.
    state_hints: [u8; 256],
    /// Where the native stack was when the embedder entered, or zero.
    pub(super) native_base: usize,
    interrupt: Option<Interrupt>,
    /// How many more safepoints may pass. While this is set, the tripwire stays at zero.
    fuel: Option<u64>,
    pub(super) symbols: [Option<Symbol>; WellKnown::ALL.len()],
    pub(super) literals: LiteralCache,
    /// The strings of one Latin-1 code unit, made on demand.
    pub chars: [Option<JsString>; 256],
}

/// Stops a VM's script from any thread.
#[derive(Clone)]
pub struct Interrupt(Arc<InterruptState>);

struct InterruptState {
    requested: AtomicBool,
    /// The address of the heap's tripwire, while the VM exists.
    tripwire: Mutex<Option<usize>>,
}

impl Interrupt {
    pub fn request(&self) {
        self.0.requested.store(true, Ordering::SeqCst);
        if let Some(tripwire) = *self.0.tripwire.lock().unwrap_or_else(PoisonError::into_inner) {
            // SAFETY: the VM takes this lock to withdraw the address before it is freed.
            unsafe { std::sync::atomic::AtomicUsize::from_ptr(tripwire as *mut usize) }.store(0, Ordering::SeqCst);
        }
    }

    pub fn is_requested(&self) -> bool {
        self.0.requested.load(Ordering::SeqCst)
    }
}

impl Vm {
    /// Fails if the system refuses the address space.
    pub fn new(config: Config, hooks: &'static Hooks) -> std::io::Result<Box<Vm>> {
        let mut heap = Heap::new(config.heap_limit, config.gc_stress)?;
        let empty = JsString::copied(&mut heap, Units::Latin1(b""));
        let unset = PropertyKey::index(0);
        let stack = Stack::new();
        let mut vm = Box::new(Vm {
            frame: stack.base(),
            position: Position::NONE,
            native_limit: 0,
            epoch: 1,
            reparentings: 1,
            // SAFETY: this placeholder is replaced below, before anything looks at it.
            realm: Realm(Object(unsafe { empty.0.cast() })),
            heap,
            no_indexed_prototypes: true,
            no_detached_buffers: true,
            names: Names { empty, length: unset, name: unset, prototype: unset },
            stack,
            hooks,
            monitor: None,
            config,
            regexp_settings: Default::default(),
            statistics: Statistics::default(),
            jobs: super::Jobs::default(),
            exception: None,
            throw_site: None,
            termination: None,
            assumptions: Assumptions::default(),
            shared_cache: SharedCache::default(),
            atoms: Atoms::new(),
            root_shapes: FastMap::default(),
            states: Vec::new(),
            state_hints: [0; 256],
            native_base: 0,
            interrupt: None,
            fuel: None,
            symbols: [None; WellKnown::ALL.len()],
            literals: LiteralCache::EMPTY,
            chars: [None; 256],
        });
        vm.adopt_atom(empty, Units::Latin1(b"").hash_code());
        vm.names = Names { empty, length: vm.key("length"), name: vm.key("name"), prototype: vm.key("prototype") };
        vm.realm = Realm::new(&mut vm);
        Ok(vm)
    }

    /// Everything that may run a script happens inside this. The collector sees the stack from here down only, so
    /// the closure must not capture or return cells that nothing else keeps alive.
    #[inline(never)]
    pub fn enter<R>(&mut self, body: impl FnOnce(&mut Vm) -> R) -> R {
        #[inline(never)]
        fn below<R>(vm: &mut Vm, body: impl FnOnce(&mut Vm) -> R) -> R {
            body(vm)
        }
        if self.native_base != 0 {
            return body(self);
        }
        self.native_base = stack_pointer();
        self.native_limit = self.native_base.saturating_sub(self.config.native_stack);
        let result = below(self, body);
        self.native_base = 0;
        result
    }

    /// This VM's one value of a type, made on first use. It is a root for every collection, so keep it small.
    #[inline]
    pub fn state<T: Trace + Default + 'static>(&mut self) -> &mut T {
        let hint = usize::from(BuildHasherDefault::<FastHasher>::default().hash_one(TypeId::of::<T>()) as u8);
        if self.states.get(usize::from(self.state_hints[hint])).is_none_or(|state| state.0 != TypeId::of::<T>()) {
            self.state_hints[hint] = self.find_state(TypeId::of::<T>(), || Box::<T>::default());
        }
        let position = usize::from(self.state_hints[hint]);
        // SAFETY: the box holds the type that its id names.
        unsafe { &mut *(&raw mut *self.states[position].1).cast() }
    }

    #[cold]
    fn find_state(&mut self, id: TypeId, make: fn() -> Box<dyn State>) -> u8 {
        let position = self.states.iter().position(|state| state.0 == id).unwrap_or_else(|| {
            self.states.push((id, make()));
            self.states.len() - 1
        });
        position.try_into().expect("the engine has few types of state")
    }

    pub fn interrupt(&mut self) -> Interrupt {
        let tripwire = Mutex::new(Some(self.heap.tripwire.as_ptr() as usize));
        self.interrupt
            .get_or_insert_with(|| Interrupt(Arc::new(InterruptState { requested: false.into(), tripwire })))
            .clone()
    }

    pub fn fuel(&self) -> Option<u64> {
        self.fuel
    }

    pub fn set_fuel(&mut self, fuel: Option<u64>) {
        self.fuel = fuel;
        self.heap.tripwire.store(0, Ordering::SeqCst);
    }

    /// For work that cannot collect: whether to give up, and return [`Vm::terminate`]'s result.
    #[inline]
    pub fn is_interrupted(&self) -> bool {
        self.interrupt.as_ref().is_some_and(Interrupt::is_requested)
    }

    pub(super) fn interrupt_flag(&self) -> Option<&AtomicBool> {
        self.interrupt.as_ref().map(|interrupt| &interrupt.0.requested)
    }

    /// A safepoint, for loops that may run long or allocate much without calling a script.
    #[inline(always)]
    pub fn poll(&mut self) -> JsResult<()> {
        if self.needs_attention() { self.attend() } else { Ok(()) }
    }

    /// A safepoint that burns no fuel, since it may lie on a path that only a cache's state decides on.
    #[inline(always)]
    pub fn poll_freely(&mut self) -> JsResult<()> {
        if self.needs_attention() { self.enforce_limits() } else { Ok(()) }
    }

    #[inline(always)]
    pub fn needs_attention(&self) -> bool {
        self.heap.tripwire.load(Ordering::Relaxed) == 0
    }

    #[cold]
    fn attend(&mut self) -> JsResult<()> {
        match &mut self.fuel {
            None => {}
            Some(0) => return Err(self.terminate(Termination::OutOfFuel)),
            Some(fuel) => *fuel -= 1,
        }
        self.enforce_limits()
    }

    #[cold]
    fn enforce_limits(&mut self) -> JsResult<()> {
        if self.fuel.is_none() {
            self.heap.tripwire.store(self.stack.limit(), Ordering::SeqCst);
        }
        self.check_interrupt()?;
        if self.heap.wants_collection() {
            let major = self.heap.wants_major_collection();
            self.collect(major);
            // What a trace has taken for a constant must not be the cause.
            if let Some(monitor) = self.monitor.filter(|_| major && self.heap.size() > self.heap.limit()) {
                (monitor.discard)(self);
                self.collect(true);
            }
            if major && self.heap.size() > self.heap.limit() {
                return Err(self.terminate(Termination::OutOfMemory));
            }
        }
        Ok(())
    }

    /// Starts unwinding in a way that no script can catch.
    pub fn terminate(&mut self, reason: Termination) -> Throw {
        self.termination.get_or_insert(reason);
        Throw::pending()
    }

    pub fn termination(&self) -> Option<Termination> {
        self.termination
    }

    /// Lets scripts run again after a termination has reached the embedder.
    pub fn take_termination(&mut self) -> Option<Termination> {
        if self.termination == Some(Termination::Interrupted) {
            self.interrupt.iter().for_each(|interrupt| interrupt.0.requested.store(false, Ordering::SeqCst));
        }
        self.termination.take()
    }

    /// For Rust code that recurses as deeply as a script tells it to.
    #[inline(always)]
    pub fn check_native_stack(&mut self) -> JsResult<()> {
        if stack_pointer() < self.native_limit { self.stack_overflow() } else { Ok(()) }
    }

    #[cold]
    pub fn stack_overflow<T>(&mut self) -> JsResult<T> {
        throw!(self, RangeError, "Maximum call stack size exceeded")
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        if let Some(interrupt) = &self.interrupt {
            *interrupt.0.tripwire.lock().unwrap_or_else(PoisonError::into_inner) = None;
        }
    }
}

#[inline(always)]
pub fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: this only reads a register.
    unsafe { std::arch::asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags)) };
    pointer
}
