//! Runs a program from its first line to its exit code.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Stream, console, report};
use crate::api::{self, Context, Location};
use crate::error;
use crate::runtime::{JsResult, Vm};
use crate::syntax::{self, Goal, Source};

#[derive(Default)]
pub enum Input {
    #[default]
    Stdin,
    File(PathBuf),
    Code(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Script,
    CommonJs,
    Module,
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
    context.enter(|vm| match start(vm, program) {
        Ok(()) => Ok(0),
        Err(throw) => {
            let exception = vm.catch(throw)?;
            let location = Location::of_throw(vm, exception);
            report::uncaught(vm, exception, location).map(|()| 1)
        }
    })
}

fn read(vm: &mut Vm, path: &Path) -> JsResult<Rc<Source>> {
    let text = std::fs::read(path).map_err(|error| error!(vm, Error, "cannot read {}: {error}", path.display()))?;
    Ok(Source::new(path.to_string_lossy(), text))
}

fn start(vm: &mut Vm, program: &Program) -> JsResult<()> {
    for path in &program.preludes {
        let source = read(vm, path)?;
        vm.run_script(source, false)?;
    }
    let source = match &program.input {
        Input::File(path) => read(vm, path)?,
        Input::Code(code) => Source::new("[eval]", code.as_str()),
        Input::Stdin => {
            let mut text = Vec::new();
            std::io::stdin().read_to_end(&mut text).map_err(|error| error!(vm, Error, "{error}"))?;
            Source::new("[stdin]", text)
        }
    };
    if program.check {
        let goal = if program.format == Some(Format::Module) { Goal::Module } else { Goal::Script };
        let result = syntax::parse(source.clone(), goal, vm.native_limit);
        return result.map(drop).map_err(|error| vm.throw_syntax_error(&error, &source));
    }
    let value = vm.run_script(source, program.print)?;
    if program.print {
        Stream::Out.write((console::inspect(vm, value)? + "\n").as_bytes());
    }
    vm.run_jobs()
}
