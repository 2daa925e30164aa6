//! Engines and their limits.

use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::time::Duration;

use super::{Context, Error, JitOptions, Result};
use crate::codegen::{CodeCache, dump};
use crate::runtime::{Config, Vm};
use crate::{builtins, trace};

/// How to make an [`Engine`].
///
/// ```
/// use grivet::{Engine, Error, Options};
/// use std::time::Duration;
///
/// let mut engine = Engine::with_options(Options {
///     heap_limit: 16 << 20,
///     time_limit: Some(Duration::from_millis(50)),
///     ..Options::default()
/// })?;
/// assert!(matches!(engine.eval("for (;;) try { for (;;); } catch {}"), Err(Error::TimedOut)));
/// assert_eq!(engine.eval("6 * 7")?, 42.into());
/// # Ok::<(), Error>(())
/// ```
pub struct Options {
    /// The most memory, in bytes, that live objects, strings and buffers may take.
    pub heap_limit: usize,
    /// How long each call into the engine may last. The engine keeps one thread to watch the clock.
    pub time_limit: Option<Duration>,
    /// How many bytes of the calling thread's stack the engine may use. The thread must have 320 KB more.
    pub native_stack: usize,
    /// `None` interprets everything, and maps no executable memory.
    pub jit: Option<JitOptions>,
    /// Collects very often, poisons dead cells and verifies the heap.
    pub gc_stress: bool,
    /// Lists each function's bytecode on standard error when it is compiled.
    pub print_bytecode: bool,
    /// Counts bytecodes and time for [`Context::jit_statistics`], which slows scripts.
    pub statistics: bool,
    /// Keeps all generated code and describes it, for [`Engine::code_report`]. Its memory is then never reused.
    pub keep_code: bool,
}

impl Default for Options {
    fn default() -> Options {
        let Config { heap_limit, native_stack, gc_stress, print_bytecode, statistics, .. } = Config::default();
        Options {
            heap_limit,
            time_limit: None,
            native_stack,
            jit: Some(JitOptions::default()),
            gc_stress,
            print_bytecode,
            statistics,
            keep_code: false,
        }
    }
}

/// The forms of an [`Engine::code_report`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CodeReport {
    /// A file for objdump, with symbols and a line table.
    Elf,
    /// What Linux perf reads from `/tmp/perf-PID.map`.
    PerfMap,
    /// A drawing of the trace trees, with the counts of their exits.
    Graphviz,
}

/// A JavaScript engine with one global object. All that it can do is described under [`Context`].
///
/// It has the standard library and nothing else: no console, files or processes. Engines share no state, and
/// dropping one frees everything that it holds.
pub struct Engine(Box<Vm>);

impl Engine {
    /// An engine with the default [`Options`].
    pub fn new() -> Result<Engine> {
        Engine::with_options(Options::default())
    }

    pub fn with_options(options: Options) -> Result<Engine> {
        let Options { heap_limit, time_limit, native_stack, jit, gc_stress, print_bytecode, statistics, keep_code } =
            options;
        let config = Config { heap_limit, native_stack, gc_stress, jit: jit.is_some(), print_bytecode, statistics };
        let mut engine = Engine(Vm::new(config, &builtins::HOOKS).map_err(Error::System)?);
        if let Some(jit) = jit {
            trace::install(&mut engine.0, jit, keep_code);
        }
        if keep_code {
            engine.with_code_caches(|caches| caches.iter_mut().for_each(|cache| cache.keep_journal()));
        }
        engine.set_time_limit(time_limit);
        Ok(engine)
    }

    /// Describes all the code that has been generated, if [`Options::keep_code`] is set.
    pub fn code_report(&mut self, format: CodeReport) -> Vec<u8> {
        self.with_code_caches(|caches| {
            let caches: Vec<&CodeCache> = caches.iter().map(|cache| &**cache).collect();
            match format {
                CodeReport::Elf => dump::elf(&caches),
                CodeReport::PerfMap => dump::perf_map(&caches).into(),
                CodeReport::Graphviz => dump::graphviz(&caches).into(),
            }
        })
    }

    fn with_code_caches<R>(&mut self, body: impl FnOnce(&mut [&mut CodeCache]) -> R) -> R {
        let patterns = Rc::clone(builtins::regexp::shared_matcher(&mut self.0).borrow_mut().code_cache());
        trace::with_code_cache(&mut self.0, |traces| {
            body(&mut traces.into_iter().chain([&mut *patterns.borrow_mut()]).collect::<Vec<_>>())
        })
    }
}

impl Deref for Engine {
    type Target = Context;

    fn deref(&self) -> &Context {
        Context::of(&self.0)
    }
}

impl DerefMut for Engine {
    fn deref_mut(&mut self) -> &mut Context {
        Context::of_mut(&mut self.0)
    }
}
