//! Source text, positions in it, and errors that point at them.

use std::cell::{Cell, OnceCell};
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use super::literal::{Escapes, decode, find_line_end};
use crate::unicode::{CodeUnit, Text, Units, is_trail_surrogate};
use crate::with_units;

/// A program's text in WTF-8: UTF-8 that may also encode lone surrogates. Other bytes read as U+FFFD.
pub struct Source {
    pub name: String,
    pub text: Vec<u8>,
    /// Whether this is part of the standard library.
    pub is_builtin: bool,
    /// For code that a script made from a string, the source that holds that script.
    pub maker: OnceCell<Rc<Source>>,
    line_starts: OnceCell<Vec<u32>>,
    outline_size: Cell<usize>,
}

/// A range of byte offsets in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<Vec<u8>>) -> Rc<Source> {
        Rc::new(Source {
            name: name.into(),
            text: text.into(),
            is_builtin: false,
            maker: OnceCell::new(),
            line_starts: OnceCell::new(),
            outline_size: 0.into(),
        })
    }

    /// The bytes that stay in use as long as any function from here does.
    pub fn size(&self) -> usize {
        self.text.len() + self.outline_size.get() + self.line_starts.get().map_or(0, |starts| size_of_val(&**starts))
    }

    pub(super) fn note_outline(&self, size: usize) {
        self.outline_size.set(size);
    }

    /// The source to which imports are relative: this one, unless it was made from a string.
    pub fn referrer(self: &Rc<Source>) -> &Rc<Source> {
        self.maker.get().unwrap_or(self)
    }

    /// The source that a JavaScript string spells, as for `eval`.
    pub fn from_units(name: impl Into<String>, units: Units) -> Rc<Source> {
        let mut text = Vec::with_capacity(units.len() + units.len() / 16);
        Source::append(&mut text, units);
        Source::new(name, text)
    }

    /// Adds a JavaScript string to the text of a source to be.
    pub fn append(text: &mut Vec<u8>, units: Units) {
        // Most pieces are all ASCII even where the whole is not, and those are narrowed in bulk.
        const PIECE: usize = 64;
        let mut start = 0;
        while start < units.len() {
            let mut end = units.len().min(start + PIECE);
            end += usize::from(end < units.len() && is_trail_surrogate(units.at(end).into()));
            let piece = units.slice(start..end);
            with_units!(piece, |slice| if slice.iter().fold(0, |bits, unit| bits | unit.unit()) < 0x80 {
                text.extend(slice.iter().map(|unit| unit.unit() as u8));
            } else {
                piece.code_points().for_each(|point| push_code_point(text, point));
            });
            start = end;
        }
    }

    /// The text of `span` as a JavaScript string.
    pub fn slice(&self, span: Span) -> Text {
        decode(&self.text[span.range()], Escapes::Verbatim)
    }

    /// The line, and the column in UTF-16 code units, both counted from one.
    pub fn line_column(&self, offset: u32) -> (u32, u32) {
        let line = self.line_index(offset);
        let before = Span { start: self.line_starts()[line], end: offset.min(self.text.len() as u32) };
        let column = if self.text[before.range()].is_ascii() { before.range().len() } else { self.slice(before).len() };
        (line as u32 + 1, column as u32 + 1)
    }

    /// Counted from one. Unlike a column, it takes no longer on a long line.
    pub fn line(&self, offset: u32) -> u32 {
        self.line_index(offset) as u32 + 1
    }

    /// The line that holds `offset`, without its terminator.
    pub fn line_text(&self, offset: u32) -> String {
        let (starts, line) = (self.line_starts(), self.line_index(offset));
        let end = starts.get(line + 1).copied().unwrap_or(self.text.len() as u32);
        let text = self.slice(Span { start: starts[line], end }).to_string();
        text.trim_end_matches(['\n', '\r', '\u{2028}', '\u{2029}']).to_owned()
    }

    fn line_index(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let (mut starts, mut at) = (vec![0], 0);
            loop {
                at += find_line_end(&self.text[at..]);
                at += match self.text[at..] {
                    [] => return starts,
                    [b'\r', b'\n', ..] => 2,
                    _ => next_code_point(&self.text[at..]).1,
                };
                starts.push(at as u32);
            }
        })
    }
}

pub(super) fn push_code_point(bytes: &mut Vec<u8>, point: u32) {
    match char::from_u32(point) {
        Some(scalar) => bytes.extend_from_slice(scalar.encode_utf8(&mut [0; 4]).as_bytes()),
        None => bytes.extend_from_slice(&[0xED, 0x80 | (point >> 6 & 0x3F) as u8, 0x80 | (point & 0x3F) as u8]),
    }
}

/// The code point at the start of `bytes`, which must not be empty, and how many bytes it takes.
pub(super) fn next_code_point(bytes: &[u8]) -> (u32, usize) {
    if let [0xED, middle @ 0xA0..=0xBF, last @ 0x80..=0xBF, ..] = *bytes {
        return (0xD000 | u32::from(middle & 0x3F) << 6 | u32::from(last & 0x3F), 3);
    }
    let chunk = bytes[..bytes.len().min(4)].utf8_chunks().next().expect("there is at least one byte");
    match chunk.valid().chars().next() {
        Some(scalar) => (scalar.into(), scalar.len_utf8()),
        None => (char::REPLACEMENT_CHARACTER.into(), chunk.invalid().len()),
    }
}

/// Which error a script sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Syntax,
    /// The program is nested too deeply or is too large: a `RangeError`.
    Range,
    /// None: the work was interrupted, or needs more memory than its limit.
    Exhausted,
}

/// Why a source was refused.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub kind: ErrorKind,
    pub message: String,
    pub span: Span,
    /// The text ended too soon, so that more of it could mend the error.
    pub incomplete: bool,
}

impl SyntaxError {
    #[cold]
    pub fn new(span: Span, message: impl Into<String>) -> Box<SyntaxError> {
        Box::new(SyntaxError { kind: ErrorKind::Syntax, message: message.into(), span, incomplete: false })
    }

    #[cold]
    pub fn limit(span: Span, message: &str) -> Box<SyntaxError> {
        Box::new(SyntaxError { kind: ErrorKind::Range, ..*SyntaxError::new(span, message) })
    }

    #[cold]
    pub fn exhausted(span: Span) -> Box<SyntaxError> {
        Box::new(SyntaxError { kind: ErrorKind::Exhausted, ..*SyntaxError::new(span, "The source is too large") })
    }

    #[cold]
    pub fn too_deep(span: Span) -> Box<SyntaxError> {
        SyntaxError::limit(span, "Maximum call stack size exceeded")
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for SyntaxError {}
