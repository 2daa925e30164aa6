//! The report of an exception that nothing caught.

use std::fmt::Write;

use super::{Stream, console, inspect};
use crate::api::Location;
use crate::runtime::{ErrorData, JsResult, Value, Vm};

/// How many characters of a long line, such as minified code, are shown on each side of the caret.
const REACH: usize = 100;

/// The position, the line, and a caret under the column.
fn excerpt(location: &Location) -> String {
    let units: Vec<u16> = location.text.encode_utf16().collect();
    let column = (location.column as usize - 1).min(units.len());
    let (start, end) = (column.saturating_sub(REACH), units.len().min(column + REACH));
    let before = String::from_utf16_lossy(&units[start..column]);
    let padding: String = before.chars().map(|letter| if letter == '\t' { letter } else { ' ' }).collect();
    format!("{location}\n{before}{}\n{padding}^\n\n", String::from_utf16_lossy(&units[column..end]))
}

fn stack_of(vm: &mut Vm, error: Value) -> Option<String> {
    Some(error.as_object()?.peek(vm, "stack")?.as_string()?.to_rust(vm))
}

pub fn uncaught(vm: &mut Vm, exception: Value, location: Option<Location>) -> JsResult<()> {
    let mut report = location.as_ref().map(excerpt).unwrap_or_default();
    if !exception.as_object().is_some_and(|object| object.is::<ErrorData>()) {
        report.push_str("Uncaught ");
    }
    let options = inspect::Options { depth: 5.0, ..console::options(vm, Stream::Err) };
    match inspect::inspect(vm, exception, options) {
        Ok(text) => {
            // The formatter brackets an error that has no frames, such as a syntax error. Here it stands alone.
            let stack = stack_of(vm, exception).unwrap_or_default();
            let rest = text.strip_prefix(&format!("[{stack}]")).filter(|_| !stack.is_empty());
            _ = writeln!(report, "{}", rest.map_or(text.clone(), |rest| stack + rest));
        }
        Err(throw) => {
            vm.catch(throw)?;
            _ = writeln!(report, "{}", exception.describe(vm));
        }
    }
    Stream::Err.write(report.as_bytes());
    Ok(())
}

/// Where an error came from, for one that may not be the latest to have been thrown.
pub fn origin(vm: &mut Vm, error: Value) -> Option<Location> {
    let stack = stack_of(vm, error)?;
    let is_syntax_error = vm.syntax_error_place(error).is_some();
    Location::of_throw(vm, error)
        .filter(|location| is_syntax_error || stack.contains(&format!("{}:{}:", location.name, location.line)))
}
