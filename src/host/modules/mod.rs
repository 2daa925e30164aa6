//! Loads CommonJS, ES and JSON modules as Node.js does.

mod bundle;
mod commonjs;
mod esm;
mod exports;
mod resolve;
mod scan;

use std::io;
use std::path::Path;
use std::rc::Rc;

pub use bundle::{Bundle, bundle};
pub use commonjs::{NATIVES, add_globals, run_main};
pub use esm::{LOADER, register_main};
pub use resolve::{declared_format, find_main, normalize};

use super::{Format, files};
use crate::bytecode::{FunctionInfo, compile_function_body, compile_script};
use crate::runtime::{JsResult, Module, Vm};
use crate::syntax::Source;

/// A source that has been checked.
pub enum Parsed {
    Script(Rc<FunctionInfo>),
    CommonJs(Rc<FunctionInfo>),
    Module(Module),
    Json(Rc<Source>),
}

/// Reads a file of the program, without any byte order mark.
pub fn read_source(vm: &mut Vm, path: &Path) -> io::Result<Rc<Source>> {
    let name = path.to_string_lossy();
    let mut text = match bundle::text(vm, &name) {
        Some(text) => text,
        None => files::read_file(vm, path)?,
    };
    if text.starts_with(b"\xFF\xFE") || text.starts_with(b"\xFE\xFF") {
        return Err(io::Error::other("the file is in UTF-16, and must be saved as UTF-8"));
    }
    if text.starts_with("\u{FEFF}".as_bytes()) {
        text.drain(..'\u{FEFF}'.len_utf8());
    }
    Ok(Source::new(name, text))
}

/// Without a format, the source is a module if only that makes sense of it, and otherwise has the `classic` format.
pub fn parse(
    vm: &mut Vm,
    source: &Rc<Source>,
    format: Option<Format>,
    classic: Format,
    needs_value: bool,
) -> JsResult<Parsed> {
    let compiled = match format.unwrap_or(classic) {
        Format::Module => return Module::parse(vm, source.clone()).map(Parsed::Module),
        Format::Json => return Ok(Parsed::Json(source.clone())),
        Format::Script => compile_script(source.clone(), needs_value, vm.source_limits()).map(Parsed::Script),
        Format::CommonJs => {
            compile_function_body(source.clone(), &commonjs::PARAMETERS, vm.source_limits()).map(Parsed::CommonJs)
        }
    };
    let error = match compiled {
        Ok(parsed) => return Ok(parsed),
        Err(error) => error,
    };
    if format.is_none() {
        let result = Module::parse(vm, source.clone());
        match vm.outcome(result)? {
            Ok(module) => return Ok(Parsed::Module(module)),
            // The reading that got further is the one that the author meant.
            Err(other) if vm.syntax_error_place(other).is_some_and(|(_, span)| span.start > error.span.start) => {
                return Err(vm.throw(other));
            }
            Err(_) => {}
        }
    }
    Err(vm.throw_syntax_error(&error, source))
}

/// Reads and checks a module that has been resolved.
fn parse_file(vm: &mut Vm, path: &str) -> JsResult<(Rc<Source>, Parsed)> {
    if path.ends_with(".node") {
        crate::throw!(vm, Error, "Cannot load {path}: native add-ons are not supported");
    }
    // That suite's modules are modules whether or not they import or export anything.
    let format =
        declared_format(vm, path.as_ref())?.or(vm.state::<super::Settings>().test262.then_some(Format::Module));
    let source =
        read_source(vm, path.as_ref()).map_err(|error| crate::error!(vm, Error, "Cannot read '{path}': {error}"))?;
    parse(vm, &source, format, Format::CommonJs, false).map(|parsed| (source, parsed))
}
