//! Hostile scripts meet their limits, and engines give back what they take. `scripts/limits` measures time and memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::process::Command;
use std::time::Duration;

use grivet::{Engine, Error, JitOptions, Options, Result};

const PRELUDE: &str = include_str!("prelude.js");
const SMALL: usize = 16 << 20;
const LARGE: usize = 128 << 20;
const PATIENCE: Duration = Duration::from_secs(120);

thread_local!(static ALLOCATED: Cell<isize> = const { Cell::new(0) });

/// Counts the bytes that each thread holds.
struct Counting;

// SAFETY: it leaves all the work to `System`.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size() as isize);
        // SAFETY: as the caller promised.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        ALLOCATED.set(ALLOCATED.get() - layout.size() as isize);
        // SAFETY: as the caller promised.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn scripts(file: &str) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with("//"))
}

/// Runs each line of a file through the library, where nothing but the engine itself enforces the limits.
fn check(file: &str, heap_limit: usize, time_limit: Duration, is_expected: fn(&Result<()>) -> bool) {
    let failure = |script| {
        let mut engine = Engine::with_options(Options { heap_limit, ..Options::default() }).unwrap();
        engine.eval(&format!("const M = {heap_limit}; {PRELUDE}")).unwrap();
        engine.set_time_limit(Some(time_limit));
        let outcome = engine.eval(script).and_then(|_| engine.run_jobs());
        (!is_expected(&outcome)).then(|| format!("{script}\n  {:?}", outcome.map_err(|error| error.to_string())))
    };
    let failures: Vec<String> = scripts(file).filter_map(failure).collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn the_time_limit_stops_everything() {
    check(include_str!("time.js"), LARGE, Duration::from_millis(60), |outcome| matches!(outcome, Err(Error::TimedOut)));
}

#[test]
fn the_heap_limit_counts_everything() {
    check(include_str!("heap.js"), SMALL, PATIENCE, |outcome| matches!(outcome, Err(Error::OutOfMemory)));
}

#[test]
fn long_input_works() {
    check(include_str!("works.js"), LARGE, PATIENCE, Result::is_ok);
}

#[test]
fn deep_nesting_works_or_is_refused() {
    check(include_str!("deep.js"), LARGE, PATIENCE, |outcome| match outcome {
        Err(Error::Exception(thrown)) => {
            ["RangeError", "SyntaxError"].iter().any(|name| thrown.message.starts_with(name))
        }
        _ => outcome.is_ok(),
    });
}

#[test]
fn the_command_has_an_exit_code_for_each_limit() {
    for (file, timeout, code) in [(include_str!("time.js"), "20ms", 124), (include_str!("heap.js"), "2m", 3)] {
        for script in scripts(file).step_by(12) {
            let program = format!("const M = {SMALL}; {PRELUDE} {script}");
            let arguments = ["--timeout", timeout, "--max-heap", "16M", "-e", &program];
            let output = Command::new(env!("CARGO_BIN_EXE_grivet")).args(arguments).output().unwrap();
            assert_eq!(output.status.code(), Some(code), "{script}\n{}", output.stderr.escape_ascii());
        }
    }
}

#[test]
fn misused_built_ins_leave_the_engine_whole() {
    for seed in 0..6 {
        let mut engine = Engine::with_options(Options {
            gc_stress: seed % 2 == 0,
            heap_limit: LARGE,
            time_limit: Some(Duration::from_secs(2)),
            ..Options::default()
        })
        .unwrap();
        let outcome = engine.eval(&format!("const SEED = {seed}, CALLS = 1000; {}", include_str!("misuse.js")));
        assert!(matches!(outcome, Ok(_) | Err(Error::TimedOut | Error::OutOfMemory)), "seed {seed}: {outcome:?}");
        engine.collect_garbage();
        assert_eq!(engine.eval("6 * 7").unwrap(), 42.into());
    }
}

fn eager_engine() -> Engine {
    let mut jit = JitOptions::default();
    jit.apply("eager").unwrap();
    Engine::with_options(Options { jit: Some(jit), ..Options::default() }).unwrap()
}

/// Uses traces, a compiled pattern, a callback, a generator, a dictionary and a job that never runs.
fn use_an_engine() {
    let mut engine = eager_engine();
    let callback = engine.function("callback", |_, _| Ok(1.into()));
    let script = "(f) => {
        const o = {}; let n = 0;
        for (const i of (function* () { yield* [1, 2, 3] })()) { o[`k${i}`] = /a+b/.test('aab'); delete o.k1; n += f(); }
        Promise.resolve().then(f); return n;
    }";
    let function = engine.eval(script).unwrap();
    assert_eq!(engine.call(&function, &().into(), &[callback]).unwrap(), 3.into());
    assert!(!engine.jit_statistics().contains("\"trees\": 0"));
}

fn generate_code(engine: &mut Engine, numbers: std::ops::Range<usize>) {
    let body = "`for (let i = 0; i < 3; i++) x = x * 3 + ${n} | 0; return /a${n}+/.test(x)`";
    engine
        .eval(&format!("for (let n = {}; n < {}; n++) Function('x', {body})(n)", numbers.start, numbers.end))
        .unwrap();
}

#[test]
fn a_dropped_engine_holds_nothing() {
    use_an_engine();
    let before = ALLOCATED.get();
    use_an_engine();
    assert_eq!(ALLOCATED.get(), before);
}

#[test]
fn dead_code_is_freed_with_its_trees() {
    let mut engine = eager_engine();
    let [first, .., last] = [0, 1, 2, 3].map(|round| {
        generate_code(&mut engine, 300 * round..300 * (round + 1));
        // One collection kills the trees, the next visit to the monitor frees them, and another collection their code.
        engine.collect_garbage();
        generate_code(&mut engine, 0..1);
        engine.collect_garbage();
        ALLOCATED.get()
    });
    assert!(!engine.jit_statistics().contains("\"trees\": 0"));
    assert!(last - first < 300_000, "{first} bytes grew to {last}");
}

#[test]
#[ignore = "a measurement: run scripts/limits --flat"]
fn resident_memory() {
    let report = |what: &str, count: usize| {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let sizes = status.lines().filter(|line| ["VmRSS", "VmSize"].iter().any(|name| line.starts_with(name)));
        println!("{count:>7} {what}: {}", sizes.collect::<Vec<_>>().join(", "));
    };
    for round in 1..=10 {
        (0..10_000).for_each(|_| use_an_engine());
        report("engines", 10_000 * round);
    }
    let mut engine = eager_engine();
    for round in 1..=10 {
        generate_code(&mut engine, 10_000 * (round - 1)..10_000 * round);
        report("compiled functions", 10_000 * round);
    }
}
