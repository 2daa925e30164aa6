//! Bytecode as text: listings, and the names that error messages give to values.

use std::fmt::Write;

use super::{Bytecode, Constant, Effect, FunctionInfo, Op};
use crate::syntax::{Source, Span};

/// How far from an instruction's position the text of its subject is looked for.
const MAX_SUBJECT_LENGTH: usize = 200;

impl Bytecode {
    /// The instructions, one to a line, with the constants that they use and the lines that they come from.
    pub fn listing(&self, info: &FunctionInfo) -> String {
        let (line, column) = info.source.line_column(info.range.start);
        let name = if info.name.is_empty() { "<anonymous>".into() } else { info.name.to_string() };
        let mut out = format!("{name} ({}:{line}:{column}), {} registers\n", info.source.name, self.register_count);
        for (pc, op) in (0u32..).zip(&self.ops) {
            let line = info.source.line_column(self.positions[pc as usize]).0;
            let _ = write!(out, "{pc:5} [{line}] {op:?}");
            op.effects(&mut |effect| {
                if let Effect::Jump(offset) = effect {
                    let _ = write!(out, " -> {}", pc.wrapping_add_signed(offset));
                }
            });
            let _ = match op.constant(&self.sites).map(|id| &self.constants[id as usize]) {
                Some(Constant::String(text)) => writeln!(out, " ; {text:?}"),
                Some(Constant::Number(number)) => writeln!(out, " ; {number}"),
                Some(Constant::Keys(keys)) => writeln!(out, " ; {keys:?}"),
                _ => writeln!(out),
            };
        }
        for handler in &self.handlers {
            let _ = writeln!(
                out,
                "  catch {}..{} -> {} in {:?}",
                handler.start, handler.end, handler.target, handler.exception
            );
        }
        out
    }

    /// How the source spells the value that an instruction calls, constructs or iterates over, as in `user.save`.
    pub fn subject_text(&self, pc: u32, source: &Source) -> Option<String> {
        let (text, mut position) = (&source.text[..], self.positions[pc as usize] as usize);
        let is_word = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'#' | 0x80..);
        let run =
            |from: usize, accepts: &dyn Fn(u8) -> bool| from + text[from..].iter().take_while(|&&b| accepts(b)).count();
        if matches!(self.ops[pc as usize], Op::New { .. } | Op::ConstructSpread { .. })
            && text[position..].starts_with(b"new ")
        {
            position = run(position + 4, &|byte| is_word(byte) || byte == b'.');
        }
        let end = run(position, &is_word);
        let (mut pieces, mut at) = (Vec::new(), end);
        let piece = |start: usize, end: usize| source.slice(Span { start: start as u32, end: end as u32 }).to_string();
        // Walks back over names, dots and brackets.
        loop {
            let before = &text[end.saturating_sub(MAX_SUBJECT_LENGTH).min(at)..at];
            let (length, shown) = match *before.last()? {
                b')' => (bracketed_length(before)?, Some("(...)")),
                b']' => (bracketed_length(before)?, None),
                _ => (before.iter().rev().take_while(|&&byte| is_word(byte)).count(), None),
            };
            let is_name = before.last().copied().is_some_and(is_word);
            let previous = text[..at - length].last().copied();
            if length == 0 || (!is_name && !previous.is_some_and(|byte| is_word(byte) || b")].".contains(&byte))) {
                pieces.push("(intermediate value)".into());
                break;
            }
            pieces.push(shown.map_or_else(|| piece(at - length, at), String::from));
            at -= length;
            if previous == Some(b'.') && !text[..at].ends_with(b"...") {
                let dot = if text[..at].ends_with(b"?.") { "?." } else { "." };
                pieces.push(dot.into());
                at = text[..at - dot.len()].trim_ascii_end().len();
            } else if is_name {
                break;
            }
        }
        Some(pieces.into_iter().rev().collect())
    }
}

/// The length of the bracketed text that `text` ends with.
fn bracketed_length(text: &[u8]) -> Option<usize> {
    let mut depth = 0;
    let opener = text.iter().rev().position(|byte| {
        depth += i32::from(b")]".contains(byte)) - i32::from(b"([".contains(byte));
        depth == 0
    });
    opener.map(|index| index + 1)
}
