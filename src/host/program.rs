//! Runs a program from its first line to its exit code.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::modules::{self, Parsed};
use super::{Settings, Stream, console, event_loop, files, repl};
use crate::api::{self, Context, Error};
use crate::runtime::{JsResult, Module, Promise, Termination, Throw, Value, Vm};
use crate::syntax::Source;

const UNREADABLE_FILE: i32 = 1;
const UNSETTLED_AWAIT: i32 = 13;

#[derive(Default)]
pub enum Input {
    #[default]
    Stdin,
    File(PathBuf),
    Code(String),
    /// The REPL.
    Terminal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Script,
    CommonJs,
    Module,
    Json,
}

#[derive(Default)]
pub struct Program {
    pub input: Input,
    /// By default, what Node.js would choose.
    pub format: Option<Format>,
    /// Global scripts to run first.
    pub preludes: Vec<PathBuf>,
    /// Prints the value of the last expression statement.
    pub print: bool,
    /// Only parses the input.
    pub check: bool,
}

/// Runs the program until it has nothing left to wait for, and gives its exit code.
///
/// An exception that nothing catches is reported on standard error, and is no `Err`.
pub fn run(context: &mut Context, program: &Program) -> api::Result<i32> {
    let outcome = context.enter(|vm| {
        let result = start(vm, program);
        event_loop::supervise(vm, result)?;
        event_loop::run(vm)?;
        let is_stuck = result.is_ok_and(|module| module.is_some_and(|module| module.outcome().is_none()));
        if is_stuck {
            Stream::Err.write(b"Warning: Detected unsettled top-level await\n");
        }
        Err(event_loop::exit(vm, if is_stuck { UNSETTLED_AWAIT } else { 0 }))
    });
    if let Err(Error::Exit(code)) = outcome { Ok(code) } else { outcome }
}

fn unreadable(vm: &mut Vm, path: &Path, error: &std::io::Error) -> Throw {
    Stream::Err.write(format!("Error: Cannot read '{}': {error}\n", path.display()).as_bytes());
    vm.terminate(Termination::Exit(UNREADABLE_FILE))
}

fn read(vm: &mut Vm, path: &Path) -> JsResult<Rc<Source>> {
    modules::read_source(vm, path).map_err(|error| unreadable(vm, path, &error))
}

/// Runs the program's first file, and gives its promise if it is a module.
fn start(vm: &mut Vm, program: &Program) -> JsResult<Option<Promise>> {
    for path in &program.preludes {
        let source = read(vm, path)?;
        vm.run_script(source, false)?;
    }
    let (is_sandboxed, mut format) = (vm.state::<Settings>().sandbox, program.format);
    let source = match &program.input {
        Input::File(path) if format == Some(Format::Script) => read(vm, path)?,
        Input::File(path) => {
            let path = modules::find_main(vm, path)?.unwrap_or_else(|| path.clone());
            if let Some(first) = vm.state::<Settings>().arguments.first_mut() {
                *first = std::path::absolute(&*first)
                    .map_or(first.clone(), |path| modules::normalize(&path).to_string_lossy().into());
            }
            if format.is_none() {
                format = modules::declared_format(vm, &path)?;
            }
            read(vm, &path)?
        }
        Input::Code(code) => Source::new("[eval]", code.as_str()),
        Input::Terminal => return repl::run(vm).map(|()| None),
        Input::Stdin => {
            let text =
                files::read_to_end(vm, libc::STDIN_FILENO).map_err(|error| unreadable(vm, "-".as_ref(), &error))?;
            Source::new("[stdin]", text)
        }
    };

    // As in Node, code that comes from no file is a global script that finds `require` among the globals.
    let is_file = matches!(program.input, Input::File(_));
    let classic = if is_file && !is_sandboxed { Format::CommonJs } else { Format::Script };
    let format = format.map(|format| if format == Format::CommonJs { classic } else { format });
    match modules::parse(vm, &source, format, classic, program.print)? {
        _ if program.check => {}
        Parsed::Module(module) => return run_module(vm, module).map(Some),
        Parsed::Script(script) => {
            if program.format.is_none() && !is_sandboxed {
                modules::add_globals(vm, &source.name)?;
            }
            let value = vm.run_top_level(script)?;
            if program.print {
                console::log(vm, Stream::Out, &[value])?;
            }
        }
        parsed => modules::run_main(vm, &source.name, parsed)?,
    }
    Ok(None)
}

fn run_module(vm: &mut Vm, module: Module) -> JsResult<Promise> {
    modules::register_main(vm, module);
    let promise = module.run(vm)?;
    let report = |vm: &mut Vm, _, outcome: Result<Value, Value>| match outcome {
        Ok(_) => Ok(()),
        Err(reason) => event_loop::uncaught_rejection(vm, reason),
    };
    if let Some(outcome) = promise.outcome() {
        promise.mark_handled();
        report(vm, [Value::UNDEFINED; 4], outcome)?;
    } else {
        let listener = vm.callback(report, &[]);
        promise.listen(vm, listener);
    }
    // Node evaluates a module inside a job, so the jobs that it queues come before its ticks.
    vm.run_jobs().map(|()| promise)
}
