//! The world outside the language, as Node.js presents it: the console, files, modules and the event loop.

mod console;
mod output;
mod program;
mod report;
mod test262;

pub use output::{Stream, exit, flush};
pub use program::{Format, Input, Program, run};

use crate::api::Context;
use crate::runtime::{Attrs, Member, Object, Vm};
use crate::untraced;

/// What the host offers to scripts.
#[derive(Default)]
pub struct Settings {
    /// `process.argv`, without the executable.
    pub arguments: Vec<String>,
    /// No files, environment, processes or module loading: only the console and timers.
    pub sandbox: bool,
    /// Defines `$262`, and ignores unhandled rejections.
    pub test262: bool,
}

untraced!(Settings);

static GLOBALS: &[Member] = &[
    Member::Lazy("console", |vm, _| namespace(vm, console::MEMBERS).into(), Attrs::HIDDEN),
    Member::method("print", 1, console::print),
];

/// Gives an engine the host's globals, each of which is made on first use. Call it once, before any script runs.
pub fn install(context: &mut Context, settings: Settings) {
    context.vm().enter(|vm| {
        let global = vm.global();
        global.add_members(vm, GLOBALS);
        if settings.test262 {
            global.add_members(vm, test262::GLOBALS);
        }
        *vm.state() = settings;
    });
}

fn namespace(vm: &mut Vm, members: &'static [Member]) -> Object {
    let object = vm.new_object();
    object.add_members(vm, members);
    object
}
