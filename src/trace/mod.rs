//! The tracing JIT.
//!
//! The `monitor` hears of hot anchors and starts the recorder, which keeps each trace as straight-line LIR together
//! with what it does to the frame's slots. `assemble` joins kept traces into a graph: one new trace at a time, and the
//! whole tree once that stays hot. A side `exit` restores the interpreter's state, and may grow a branch.

mod assemble;
mod audit;

mod compile;
mod exit;
mod helpers;
mod layout;
mod monitor;
mod options;
mod profile;
mod record;
mod report;
mod slots;
mod tree;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use audit::with_code_cache;

pub use options::Options;
use report::Counters;
use tree::{Anchor, Tree};

use crate::codegen::Backend;
use crate::codegen::journal::SourceLine;
use crate::codegen::lir::Builder;
use crate::runtime::{FastMap, Monitor, Vm};

/// All of a VM's JIT. Recording and native code run scripts, which come back here, so no borrow is held across them.
struct Jit {
    options: Options,
    backend: RefCell<Backend>,
    /// By the address of the anchor's instruction, plus one for a function's entry.
    anchors: RefCell<FastMap<usize, Rc<Anchor>>>,
    /// The latest of those that a coroutine resumed at, with its key. A chain of `yield*` asks for one again and again.
    last_resumed: RefCell<(usize, Option<Rc<Anchor>>)>,
    /// By id. A dead tree stays until nothing can be running it.
    trees: RefCell<FastMap<u32, Rc<Tree>>>,
    dead_trees: RefCell<Vec<u32>>,
    next_tree: Cell<u32>,
    /// What the trees keep, in LIR instructions, with a few more for each trace.
    kept: Cell<usize>,
    /// By the back end's unit id.
    units: RefCell<Vec<Option<Rc<compile::Unit>>>>,
    /// The entry of functions that have no tree, once it has been compiled.
    interpreter_entry: Cell<usize>,
    /// What an exit has left for the caller of its trace.
    pending: Cell<Option<exit::Pending>>,
    /// How many dead trees could not be freed at the last try.
    running_dead_trees: Cell<usize>,
    /// The system has refused executable memory.
    is_refused: Cell<bool>,
    /// How many LIR instructions have ever been recorded.
    recorded: Cell<u64>,
    spare_builders: RefCell<Vec<Builder>>,
    spare_values: Cell<Vec<u64>>,
    counters: Counters,
    /// What LIR's source tags stand for, if anyone will read them.
    source_lines: Option<RefCell<Vec<SourceLine>>>,
}

impl Jit {
    /// The VM's JIT, which must have been installed.
    #[inline]
    fn of<'a>(vm: &Vm) -> &'a Jit {
        let monitor = vm.monitor.as_ref().expect("the JIT is installed");
        // SAFETY: `install` put this pointer there, and the VM owns its target.
        unsafe { &*monitor.data.cast() }
    }

    /// A threshold as it stands now. They rise with what has been recorded, so that in a large program of lukewarm code
    /// the time spent compiling grows more slowly than the time spent running.
    #[inline]
    fn raised(&self, threshold: u32) -> u32 {
        const MAX_RISE: u64 = 31;
        let step = u64::from(self.options.restraint);
        let rise = u64::from(threshold).saturating_mul(self.recorded.get().min(MAX_RISE * step)) / step;
        threshold.saturating_add(rise.try_into().unwrap_or(u32::MAX))
    }

    fn take_builder(&self) -> Builder {
        self.spare_builders
            .borrow_mut()
            .pop()
            .unwrap_or_else(|| Builder::new(layout::LAYOUT.boxing, self.options.filters()))
    }

    fn return_builder(&self, builder: Builder) {
        self.spare_builders.borrow_mut().push(builder);
    }
}

/// Keeps the JIT alive. Its roots are traced by `monitor::trace_trees`.
#[derive(Default)]
struct Owner(Option<Rc<Jit>>);

crate::untraced!(Owner);

/// Gives a VM that has run nothing yet a JIT, if its configuration allows one.
pub fn install(vm: &mut Vm, mut options: Options, keeps_code: bool) {
    // A kept instruction takes about 250 bytes with its code, so the JIT gets a quarter as much as the heap.
    options.max_kept = (options.max_kept as usize).min(vm.heap.limit().max(32 << 20) / 1024) as u32;
    vm.config.statistics |= options.stats;
    vm.regexp_settings = options.regexp();
    let jit = Rc::new(Jit {
        backend: Backend::new(&layout::LAYOUT, exit::handle, options.backend()).into(),
        anchors: RefCell::default(),
        last_resumed: RefCell::default(),
        trees: RefCell::default(),
        dead_trees: RefCell::default(),
        next_tree: 1.into(),
        kept: 0.into(),
        units: RefCell::default(),
        interpreter_entry: 0.into(),
        pending: None.into(),
        running_dead_trees: 0.into(),
        is_refused: false.into(),
        recorded: 0.into(),
        spare_builders: RefCell::default(),
        spare_values: Cell::default(),
        counters: Counters::new(options.stats),
        source_lines: (keeps_code || options.log).then(RefCell::default),
        options,
    });
    vm.monitor = vm.config.jit.then(|| Monitor {
        hot_loop: monitor::hot_loop,
        hot_function: monitor::hot_function,
        hot_resume: monitor::hot_resume,
        invalidate: monitor::invalidate,
        trace_trees: monitor::trace_trees,
        discard: monitor::discard,
        loop_threshold: jit.options.hot_loop - 1,
        function_threshold: jit.options.hot_call - 1,
        data: Rc::as_ptr(&jit).cast_mut().cast(),
    });
    vm.state::<Owner>().0 = Some(jit);
}

/// The line that `--jit-stats` prints.
pub fn statistics(vm: &mut Vm) -> String {
    let jit = vm.state::<Owner>().0.clone();
    match jit {
        Some(jit) => jit.counters.to_json(&vm.statistics),
        None => Counters::new(false).to_json(&vm.statistics),
    }
}
