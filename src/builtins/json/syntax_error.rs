//! The parser's messages, worded as Node.js words them.

use crate::error;
use crate::runtime::{Termination, Throw, Vm};
use crate::unicode::Units;

/// How much text is quoted on each side of an unexpected token.
const CONTEXT: usize = 10;

#[derive(Clone, Copy)]
pub enum Problem {
    /// No value starts here.
    Unexpected,
    Described(&'static str),
    Stopped(Termination),
}

#[cold]
pub fn throw(vm: &mut Vm, text: Units, position: usize, problem: Problem) -> Throw {
    let description = match (problem, text.get(position)) {
        (Problem::Stopped(reason), _) => return vm.terminate(reason),
        (Problem::Described(description), _) => description,
        (_, None) => return error!(vm, SyntaxError, "Unexpected end of JSON input"),
        (_, Some(0x22)) => "Unexpected string in",
        (_, Some(0x2D | 0x30..=0x39)) => "Unexpected number in",
        _ => return unexpected_token(vm, text, position),
    };
    let is_break = |&at: &usize| text.at(at) == 0x0A || text.at(at) == 0x0D && text.get(at + 1) != Some(0x0A);
    let (line, start) = (0..position).filter(is_break).fold((1, 0), |(line, _), at| (line + 1, at + 1));
    error!(vm, SyntaxError, "{description} JSON at position {position} (line {line} column {})", position - start + 1)
}

fn unexpected_token(vm: &mut Vm, text: Units, position: usize) -> Throw {
    if ["undefined", "NaN", "Infinity", "[object Object]"].iter().any(|converted| text == *converted) {
        return error!(vm, SyntaxError, "\"{text}\" is not valid JSON");
    }
    let is_long = text.len() > 2 * CONTEXT;
    let start = position.checked_sub(CONTEXT).filter(|_| is_long);
    let end = Some(position + CONTEXT).filter(|&end| is_long && end < text.len());
    let [before, after] = [start, end].map(|cut| cut.map_or("", |_| "..."));
    let (token, excerpt) =
        (text.slice(position..position + 1), text.slice(start.unwrap_or(0)..end.unwrap_or(text.len())));
    error!(vm, SyntaxError, "Unexpected token '{token}', {before}\"{excerpt}\"{after} is not valid JSON")
}
