//! The command line: flags, limits and exit codes.

mod executable;
mod limits;
mod memory;
mod options;
mod reports;
mod stack;
#[cfg(any(trimmed, clippy))]
mod stand_ins;

use std::path::Path;
use std::sync::Mutex;

use grivet::host::{self, Bundle, Input, Stream};
use grivet::{Engine, Error, Options};
use options::{Command, Run};
use reports::Reports;

const FAILURE: i32 = 1;
const WRONG_USAGE: i32 = 2;
const OUT_OF_MEMORY: i32 = 3;
const TIMED_OUT: i32 = 124;

/// The part of the stack that is not the engine's to use.
const STACK_MARGIN: usize = 1 << 20;

static EXITING: Mutex<()> = Mutex::new(());

pub fn main() -> ! {
    fail(Error::System(stack::switch_to(start)))
}

extern "C" fn start() -> ! {
    // SAFETY: ignoring a signal has no precondition. Writes to a closed pipe then fail, and the host ends quietly.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |info| {
        host::flush();
        report_panic(info);
        std::process::abort();
    }));
    match executable::embedded() {
        Ok(Some(bundle)) => execute(options::for_bundle(bundle, std::env::args_os())),
        Ok(None) => {}
        Err(error) => exit(FAILURE, Some(&format!("cannot read the program in this executable: {error}"))),
    }
    match options::parse(std::env::args_os().skip(1)) {
        Ok(Command::Run(run)) => execute(*run),
        Ok(Command::Print(text)) => {
            Stream::Out.write(text.as_bytes());
            exit(0, None)
        }
        Err(problem) => exit(WRONG_USAGE, Some(&format!("{problem}\nFor the options, run: grivet --help"))),
    }
}

fn execute(mut run: Run) -> ! {
    run.engine.native_stack = stack::SIZE - STACK_MARGIN;
    let reports = Reports::open(&run).unwrap_or_else(|problem| exit(FAILURE, Some(&problem)));
    let max_heap = Some(run.engine.heap_limit).filter(|&limit| limit != Options::default().heap_limit);
    let mut engine = Engine::with_options(run.engine).unwrap_or_else(|error| fail(error));
    memory::prefer_huge_pages();
    if run.timeout.is_some() || max_heap.is_some() {
        let (interrupt, timeout) = (engine.interrupt(), run.timeout);
        let watch = move || fail(limits::watch(&interrupt, timeout, max_heap));
        std::thread::Builder::new().spawn(watch).unwrap_or_else(|error| fail(Error::System(error)));
    }
    host::install(&mut engine, run.host);
    if let (Some(output), Input::File(main)) = (&run.executable, &run.program.input) {
        compile(&mut engine, main, output);
    }
    let outcome = host::run(&mut engine, &run.program);
    let written = {
        // The time limit must not cut a report short.
        let _reporting = EXITING.lock();
        reports.write(&mut engine)
    };
    if let Err(problem) = written {
        exit(FAILURE, Some(&problem));
    }
    match outcome {
        Ok(code) | Err(Error::Exit(code)) => exit(code, None),
        Err(Error::Interrupted) => fail(Error::TimedOut),
        Err(error) => fail(error),
    }
}

fn compile(engine: &mut Engine, main: &Path, output: &Path) -> ! {
    let bundle = host::bundle(engine, main).unwrap_or_else(|error| fail(error));
    if output.canonicalize().is_ok_and(|output| Bundle::parse(&bundle).is_some_and(|bundle| bundle.contains(&output))) {
        exit(WRONG_USAGE, Some(&format!("{} is part of the program, and would be overwritten", output.display())));
    }
    match executable::write(output, &bundle) {
        Ok(()) => exit(0, None),
        Err(error) => exit(FAILURE, Some(&format!("cannot write {}: {error}", output.display()))),
    }
}

fn fail(error: Error) -> ! {
    let code = match error {
        Error::TimedOut => TIMED_OUT,
        Error::OutOfMemory => OUT_OF_MEMORY,
        _ => FAILURE,
    };
    exit(code, Some(&error.to_string()))
}

/// Ends the process from any thread, leaving the heap for the kernel to take back.
fn exit(code: i32, complaint: Option<&str>) -> ! {
    let _first = EXITING.lock();
    if let Some(complaint) = complaint {
        Stream::Err.write(format!("grivet: {complaint}\n").as_bytes());
    }
    host::exit(code)
}
