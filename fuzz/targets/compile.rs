//! Any bytes are either refused or compiled, inner functions included.

#![no_main]

use std::rc::Rc;

use grivet::bytecode::{self, FunctionInfo};
use grivet::syntax::{self, Goal, Source};

fn compile_all(info: &Rc<FunctionInfo>, stack_limit: usize) {
    if let Ok(code) = info.compile(stack_limit) {
        code.functions.iter().for_each(|inner| compile_all(inner, stack_limit));
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let stack_limit = (&raw const bytes).addr() - (1 << 20);
    let source = Source::new("fuzz.js", bytes);
    match bytecode::compile_script(Rc::clone(&source), true, stack_limit) {
        Ok(script) => compile_all(&script, stack_limit),
        Err(error) => _ = source.line_column(error.span.start),
    }
    _ = syntax::parse(source, Goal::Module, stack_limit);
});
