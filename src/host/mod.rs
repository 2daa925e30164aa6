//! The world outside the language, as Node.js presents it: the console, files, modules and the event loop.
//!
//! What every program needs, and what is hot, is Rust. The rest is JavaScript under `js/`: see `library.rs`.

mod child;
mod console;
mod crypto;
mod encoding;
mod event_loop;
mod files;
mod globals;
mod inspect;
mod library;
mod modules;
mod output;
mod process;
mod program;
mod realms;
mod repl;
mod report;
mod signals;
mod system;
mod terminal;
mod test262;
mod timers;
mod unpack;

pub use modules::{Bundle, bundle};
pub use output::{Stream, exit, flush};
pub use program::{Format, Input, Program, run};

use crate::api::Context;
use crate::builtins::atomics::Waiters;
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
    /// Files that stand in for those of the file system, and whose first is the program.
    pub bundle: Option<Bundle>,
}

untraced!(Settings);

/// Gives an engine the host's globals, each of which is made on first use. Call it once, before any script runs.
pub fn install(context: &mut Context, settings: Settings) {
    context.vm().enter(|vm| {
        let global = vm.global();
        global.add_members(vm, globals::COMMON);
        if settings.test262 {
            global.add_members(vm, test262::GLOBALS);
        }
        if !settings.sandbox {
            global.add_members(vm, globals::SYSTEM);
            vm.set_module_loader(&modules::LOADER);
        }
        *vm.state() = settings;
        vm.state::<Waiters>().set_timer = Some(timers::set_background_timeout);
        event_loop::start_clock(vm);
    });
}
