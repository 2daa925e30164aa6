//! Any bytes are either refused or compiled, inner functions included.

#![no_main]

use std::rc::Rc;

use grivet::bytecode::{self, FunctionInfo};
use grivet::syntax::{self, Goal, Limits, Source};

fn compile_all(info: &Rc<FunctionInfo>, limits: Limits) {
    if let Ok(code) = info.compile(limits) {
        code.functions.iter().for_each(|inner| compile_all(inner, limits));
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let limits = Limits::with_stack((&raw const bytes).addr() - (1 << 20));
    let source = Source::new("fuzz.js", bytes);
    match bytecode::compile_script(Rc::clone(&source), true, limits) {
        Ok(script) => compile_all(&script, limits),
        Err(error) => _ = source.line_column(error.span.start),
    }
    _ = syntax::parse(source, Goal::Module, limits);
});
