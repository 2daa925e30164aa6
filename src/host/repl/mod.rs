//! The interactive prompt. Timers and promises go on while it waits for a line.

mod complete;
mod editor;
mod interrupt;
mod keys;

use std::rc::Rc;

use self::editor::{Editor, Event};
use self::keys::{Key, Keys};
use super::{Settings, Stream, console, event_loop, inspect, modules, report, terminal};
use crate::bytecode::{self, FunctionInfo};
use crate::runtime::{Attrs, JsResult, Promise, Property, Termination, Throw, Value, Vm};
use crate::syntax::{Source, SyntaxError};
use crate::{error, traced};

const HELP: &str = "\
.break  Drop the unfinished input
.exit   Leave, as Ctrl+D does
.help   Show this list

Tab completes a name, Up and Down recall lines, and Ctrl+C stops a running program.
The last result is in the variable _.
";

#[derive(Default)]
struct Repl {
    editor: Editor,
    keys: Keys,
    /// The lines of a statement that is not yet complete.
    unfinished: String,
    count: u32,
    /// The last key was a Ctrl+C that had nothing to cancel.
    is_leaving: bool,
}

/// Reads and runs lines. It ends only by ending the program.
pub fn run(vm: &mut Vm) -> JsResult<()> {
    interrupt::catch_control_c(vm.interrupt()).map_err(|error| error!(vm, Error, "{error}"))?;
    if !vm.state::<Settings>().sandbox {
        modules::add_globals(vm, "[repl]")?;
    }
    event_loop::survive_errors(vm);
    say(concat!("Welcome to Grivet ", env!("CARGO_PKG_VERSION"), ".\nType \".help\" for more information.\n"));
    let mut repl = Repl::default();
    loop {
        let line = repl.read_line(vm);
        let was_editing = line.is_err();
        let result = line.and_then(|line| repl.submit(vm, &line));
        if let Err(throw) = event_loop::supervise(vm, result).and_then(|()| event_loop::drain(vm)) {
            if vm.termination() != Some(Termination::Interrupted) || !interrupt::take_press() {
                return Err(throw);
            }
            vm.take_termination();
            repl.cancel(vm, was_editing)?;
        }
    }
}

fn say(text: &str) {
    Stream::Out.write(text.as_bytes());
}

fn leave(vm: &mut Vm) -> Throw {
    say("\n");
    event_loop::exit(vm, 0)
}

impl Repl {
    fn read_line(&mut self, vm: &mut Vm) -> JsResult<String> {
        self.editor.start(if self.unfinished.is_empty() { "> " } else { "... " });
        terminal::set_editing().map_err(|_| leave(vm))?;
        loop {
            let key = self.next_key(vm)?;
            self.is_leaving = false;
            match self.editor.press(key) {
                Event::None => {}
                Event::Complete => {
                    let (typed, names) = complete::candidates(vm, self.editor.before_cursor());
                    self.editor.complete(typed, &names);
                }
                Event::Line(line) => return terminal::set_raw(false).map(|()| line).map_err(|_| leave(vm)),
                Event::End => return Err(leave(vm)),
            }
        }
    }

    fn next_key(&mut self, vm: &mut Vm) -> JsResult<Key> {
        loop {
            if let Some(key) = self.keys.next() {
                return Ok(key);
            }
            // Pasted text is drawn once, when all of it has been taken in.
            self.editor.draw();
            while !event_loop::idle(vm, true)? {}
            if !self.keys.read() {
                return Err(leave(vm));
            }
        }
    }

    /// Answers Ctrl+C.
    fn cancel(&mut self, vm: &mut Vm, was_editing: bool) -> JsResult<()> {
        let had_input = !std::mem::take(&mut self.unfinished).is_empty() || !self.editor.is_empty();
        if !was_editing {
            say("\nInterrupted.\n");
            return Ok(());
        }
        if !had_input && std::mem::replace(&mut self.is_leaving, true) {
            return Err(leave(vm));
        }
        self.editor.finish();
        if !had_input {
            say("(To exit, press Ctrl+C again or Ctrl+D or type .exit)\n");
        }
        Ok(())
    }

    fn submit(&mut self, vm: &mut Vm, line: &str) -> JsResult<()> {
        match line.trim() {
            "" if self.unfinished.is_empty() => {}
            ".break" => self.unfinished.clear(),
            ".exit" => return Err(event_loop::exit(vm, 0)),
            ".help" => say(HELP),
            _ => {
                let text = std::mem::take(&mut self.unfinished) + line;
                match compile(&text, &format!("[repl {}]", self.count + 1), vm.source_limits()) {
                    Err((error, _)) if error.incomplete => self.unfinished = text + "\n",
                    Err((error, source)) => return Err(vm.throw_syntax_error(&error, &source)),
                    Ok(script) => {
                        self.count += 1;
                        return evaluate(vm, script);
                    }
                }
            }
        }
        Ok(())
    }
}

/// Compiles input. What could be a block or an object literal is the latter.
fn compile(
    text: &str,
    name: &str,
    limits: crate::syntax::Limits,
) -> Result<Rc<FunctionInfo>, (Box<SyntaxError>, Rc<Source>)> {
    let attempt = |text: &str| {
        let source = Source::new(name, text);
        bytecode::compile_line(source.clone(), limits).map_err(|error| (error, source))
    };
    if text.trim_start().starts_with('{') {
        match attempt(&format!("({text}\n)")) {
            Ok(script) => return Ok(script),
            // An object literal that is still open fails only at the added parenthesis.
            Err((mut error, source)) if error.span.start as usize > text.len() + 1 => {
                error.incomplete = true;
                return Err((error, source));
            }
            Err(_) => {}
        }
    }
    attempt(text)
}

fn evaluate(vm: &mut Vm, script: Rc<FunctionInfo>) -> JsResult<()> {
    let is_async = script.is_async;
    let mut value = vm.run_top_level(script)?;
    if let Some(promise) = Promise::from_value(value).filter(|_| is_async) {
        promise.mark_handled();
        event_loop::drain(vm)?;
        while promise.outcome().is_none() {
            event_loop::idle(vm, false)?;
        }
        match promise.outcome() {
            Some(Err(reason)) => return report::uncaught(vm, reason, None),
            outcome => value = outcome.and_then(Result::ok).unwrap_or_default(),
        }
    }
    remember(vm, value);
    let options = console::options(vm, Stream::Out);
    say(&(inspect::inspect(vm, value, options)? + "\n"));
    Ok(())
}

/// Puts the result in `_`, unless the program has taken that name for itself.
fn remember(vm: &mut Vm, value: Value) {
    let (global, key) = (vm.global(), vm.key("_"));
    let previous = vm.state::<LastResult>().value;
    if global
        .ordinary_get_own_property(vm, key)
        .is_none_or(|own| own.attrs.visible() == Attrs::HIDDEN && Some(own.value) == previous)
    {
        global.put(vm, key, Property::data(value, Attrs::HIDDEN));
        vm.state::<LastResult>().value = Some(value);
    } else {
        vm.state::<LastResult>().value = None;
    }
}

traced! {
    #[derive(Default)]
    struct LastResult {
        value: Option<Value>,
    }
}
