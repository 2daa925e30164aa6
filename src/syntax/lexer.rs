//! Splits source text into tokens, one at a time.
//!
//! Scanning cannot fail: bad text becomes an `Invalid` token, which no rule of the grammar accepts. Only the parser
//! knows where a regular expression or a template's text begins, so it asks for those.

use super::literal::{find_line_end, find_stop, number_value, read_escape, read_unicode_escape};
use super::names::{Name, Names, head_of};
use super::source::{Span, next_code_point, push_code_point};
use super::token::{Kind, Token};
use crate::unicode::{is_id_continue, is_id_start, is_line_terminator, is_whitespace};

pub const INVALID_TOKEN: &str = "Invalid or unexpected token";

pub(super) const fn each_byte(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// How many of the eight bytes, from the lowest up, are ASCII characters of an identifier. Testing them all at once
/// avoids the mispredicted branch at the end of each word.
#[inline(always)]
fn ascii_word_length(bytes: u64) -> usize {
    // In each byte below 0x80, an addition carries into the top bit just if the byte is at least the bound.
    let within = |ascii: u64, low: u8, high: u8| (ascii + each_byte(0x80 - low)) & !(ascii + each_byte(0x7F - high));
    let ascii = bytes & each_byte(0x7F);
    let letters = within(ascii | each_byte(0x20), b'a', b'z');
    let accepted = letters | within(ascii, b'0', b'9') | within(ascii, b'_', b'_') | within(ascii, b'$', b'$');
    ((!accepted | bytes) & each_byte(0x80)).trailing_zeros() as usize / 8
}

fn continues_ascii_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

pub struct Lexer<'a> {
    pub text: &'a [u8],
    pub names: &'a mut Names,
    pub token: Token,
    /// Where the token before the current one ends.
    pub previous_end: u32,
    /// Why the last `Invalid` token is so.
    pub problem: &'static str,
    /// Whether `<!--` and `-->` start comments, as they do outside modules.
    html_comments: bool,
}

/// A place in the token stream to come back to.
#[derive(Clone, Copy)]
pub struct Bookmark {
    token: Token,
    previous_end: u32,
}

/// The text of a template up to the next `${` or its end.
pub struct TemplatePart {
    pub span: Span,
    pub is_last: bool,
    /// What is wrong with its first bad escape, which only a tagged template may have.
    pub problem: Option<&'static str>,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8], names: &'a mut Names, html_comments: bool) -> Lexer<'a> {
        let token = Token {
            kind: Kind::End,
            operator: Kind::End,
            newline_before: false,
            irregular: false,
            name: Name::THIS,
            span: Span::default(),
            number: 0.0,
        };
        Lexer { text, names, token, previous_end: 0, problem: INVALID_TOKEN, html_comments }
    }

    /// Reads the first token of the text, after any byte order mark and hashbang.
    pub fn start(&mut self) {
        let start = if self.text.starts_with("\u{FEFF}".as_bytes()) { 3 } else { 0 };
        self.scan(if self.text[start..].starts_with(b"#!") { self.line_end(start) } else { start }, true);
    }

    /// Goes on as if a token had ended at `offset`.
    pub fn resume_at(&mut self, offset: u32) {
        self.token.span.end = offset;
        self.advance();
    }

    pub fn advance(&mut self) {
        self.previous_end = self.token.span.end;
        self.scan(self.previous_end as usize, false);
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark { token: self.token, previous_end: self.previous_end }
    }

    pub fn rewind(&mut self, bookmark: Bookmark) {
        (self.token, self.previous_end) = (bookmark.token, bookmark.previous_end);
    }

    /// The token `distance` after the current one.
    pub fn peek(&mut self, distance: usize) -> Token {
        let bookmark = self.bookmark();
        (0..distance).for_each(|_| self.advance());
        let token = self.token;
        self.rewind(bookmark);
        token
    }

    /// A quick test that rules out most words as labels.
    #[inline]
    pub fn may_precede_colon(&self) -> bool {
        let end = self.token.span.end as usize;
        !matches!(self.byte(end + usize::from(self.byte(end) == b' ')), b'.' | b'=' | b'(' | b'[' | b'+')
    }

    /// The byte at `index`, or zero past the end.
    #[inline(always)]
    fn byte(&self, index: usize) -> u8 {
        self.text.get(index).copied().unwrap_or(0)
    }

    /// The bytes from `index` on as a little-endian word, with zeros past the end.
    #[inline(always)]
    fn eight_bytes(&self, index: usize) -> u64 {
        head_of(&self.text[index..])
    }

    #[inline(always)]
    fn indentation_end(&self, mut at: usize) -> usize {
        loop {
            let spaces = (self.eight_bytes(at) ^ each_byte(b' ')).trailing_zeros() as usize / 8;
            at += spaces;
            if spaces < 8 {
                return at;
            }
        }
    }

    #[cold]
    fn invalid(&mut self, problem: &'static str, end: usize) -> (Kind, usize) {
        self.problem = problem;
        (Kind::Invalid, end.min(self.text.len()))
    }

    #[inline(never)]
    fn scan(&mut self, mut at: usize, mut newline: bool) {
        self.token.irregular = false;
        let (kind, end) = loop {
            let Some(&first) = self.text.get(at) else { break (Kind::End, at) };
            let single = |kind| (kind, at + 1);
            break match first {
                b' ' | b'\t' | 0x0B | 0x0C => {
                    at += 1;
                    continue;
                }
                b'\n' | b'\r' => {
                    (at, newline) = (self.indentation_end(at + 1), true);
                    continue;
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => self.word(at, at + 1),
                b'0'..=b'9' => self.number(at),
                b'(' => single(Kind::LeftParen),
                b')' => single(Kind::RightParen),
                b'[' => single(Kind::LeftBracket),
                b']' => single(Kind::RightBracket),
                b'{' => single(Kind::LeftBrace),
                b'}' => single(Kind::RightBrace),
                b';' => single(Kind::Semicolon),
                b',' => single(Kind::Comma),
                b':' => single(Kind::Colon),
                b'~' => single(Kind::Tilde),
                b'`' => single(Kind::Backquote),
                b'"' | b'\'' => self.string(at, first),
                b'.' => match self.byte(at + 1) {
                    b'0'..=b'9' => self.general_number(at),
                    b'.' if self.byte(at + 2) == b'.' => (Kind::Ellipsis, at + 3),
                    _ => single(Kind::Dot),
                },
                b'=' => match self.byte(at + 1) {
                    b'=' if self.byte(at + 2) == b'=' => (Kind::StrictEqual, at + 3),
                    b'=' => (Kind::Equal, at + 2),
                    b'>' => (Kind::Arrow, at + 2),
                    _ => single(Kind::Assign),
                },
                b'!' => match self.byte(at + 1) {
                    b'=' if self.byte(at + 2) == b'=' => (Kind::StrictNotEqual, at + 3),
                    b'=' => (Kind::NotEqual, at + 2),
                    _ => single(Kind::Not),
                },
                b'+' if self.byte(at + 1) == b'+' => (Kind::Increment, at + 2),
                b'+' => self.operator(Kind::Plus, at + 1),
                b'-' if self.byte(at + 1) != b'-' => self.operator(Kind::Minus, at + 1),
                b'-' if newline && self.html_comments && self.byte(at + 2) == b'>' => {
                    at = self.line_end(at);
                    continue;
                }
                b'-' => (Kind::Decrement, at + 2),
                b'*' if self.byte(at + 1) == b'*' => self.operator(Kind::StarStar, at + 2),
                b'*' => self.operator(Kind::Star, at + 1),
                b'%' => self.operator(Kind::Percent, at + 1),
                b'^' => self.operator(Kind::BitXor, at + 1),
                b'&' if self.byte(at + 1) == b'&' => self.operator(Kind::And, at + 2),
                b'&' => self.operator(Kind::BitAnd, at + 1),
                b'|' if self.byte(at + 1) == b'|' => self.operator(Kind::Or, at + 2),
                b'|' => self.operator(Kind::BitOr, at + 1),
                b'?' => match self.byte(at + 1) {
                    b'?' => self.operator(Kind::Coalesce, at + 2),
                    b'.' if !self.byte(at + 2).is_ascii_digit() => (Kind::QuestionDot, at + 2),
                    _ => single(Kind::Question),
                },
                b'<' => match self.byte(at + 1) {
                    b'<' => self.operator(Kind::ShiftLeft, at + 2),
                    b'=' => (Kind::LessEqual, at + 2),
                    b'!' if self.html_comments && self.text[at..].starts_with(b"<!--") => {
                        at = self.line_end(at);
                        continue;
                    }
                    _ => single(Kind::Less),
                },
                b'>' => match self.byte(at + 1) {
                    b'>' if self.byte(at + 2) == b'>' => self.operator(Kind::ShiftRightUnsigned, at + 3),
                    b'>' => self.operator(Kind::ShiftRight, at + 2),
                    b'=' => (Kind::GreaterEqual, at + 2),
                    _ => single(Kind::Greater),
                },
                b'/' => match self.byte(at + 1) {
                    b'/' => {
                        at = self.line_end(at + 2);
                        continue;
                    }
                    b'*' => match self.comment_end(at + 2) {
                        Some(end) => {
                            newline = newline || at + find_line_end(&self.text[at..end]) < end;
                            at = end;
                            continue;
                        }
                        None => self.invalid(INVALID_TOKEN, self.text.len()),
                    },
                    _ => self.operator(Kind::Slash, at + 1),
                },
                b'#' => match self.general_word(at, at + 1) {
                    (Kind::Invalid, end) => (Kind::Invalid, end),
                    (_, end) => (Kind::PrivateName, end),
                },
                0x80.. => {
                    let (point, length) = next_code_point(&self.text[at..]);
                    if !is_line_terminator(point) && !is_whitespace(point) {
                        break self.general_word(at, at);
                    }
                    (at, newline) = (at + length, newline || is_line_terminator(point));
                    continue;
                }
                _ => self.general_word(at, at),
            };
        };
        self.token.kind = kind;
        self.token.newline_before = newline;
        self.token.span = Span { start: at as u32, end: end as u32 };
    }

    /// An operator that ends at `end`, or its assignment form.
    #[inline(always)]
    fn operator(&mut self, kind: Kind, end: usize) -> (Kind, usize) {
        self.token.operator = kind;
        if self.byte(end) == b'=' { (Kind::CompoundAssign, end + 1) } else { (kind, end) }
    }

    fn line_end(&self, at: usize) -> usize {
        at + find_line_end(&self.text[at..])
    }

    #[inline(never)]
    fn comment_end(&self, start: usize) -> Option<usize> {
        let mut at = start;
        loop {
            at += find_stop(&self.text[at..], |byte| byte == b'/') + 1;
            if at > self.text.len() {
                return None;
            }
            if at >= start + 2 && self.text[at - 2] == b'*' {
                return Some(at);
            }
        }
    }

    #[inline(always)]
    fn word(&mut self, start: usize, mut end: usize) -> (Kind, usize) {
        loop {
            let length = ascii_word_length(self.eight_bytes(end));
            end += length;
            if length < 8 {
                break;
            }
        }
        if matches!(self.byte(end), b'\\' | 0x80..) {
            return self.general_word(start, start);
        }
        self.token.name = self.names.intern_prefix(&self.text[start..], end - start);
        (self.token.name.kind(), end)
    }

    /// A word that may hold escapes and any letter. Its name includes the text from `start` to `first`.
    #[inline(never)]
    fn general_word(&mut self, start: usize, first: usize) -> (Kind, usize) {
        let mut spelling = self.text[start..first].to_vec();
        let mut at = first;
        while at < self.text.len() {
            let escaped = self.text[at] == b'\\';
            let (point, length) = match escaped.then(|| read_unicode_escape(&self.text[at + 1..])) {
                None => next_code_point(&self.text[at..]),
                Some(Ok((point, length))) => (point, length + 1),
                Some(Err(problem)) => return self.invalid(problem, at + 1),
            };
            if !(if at == first { is_id_start(point) } else { is_id_continue(point) }) {
                if escaped {
                    return self.invalid("Invalid Unicode escape sequence", at + length);
                }
                break;
            }
            self.token.irregular |= escaped;
            push_code_point(&mut spelling, point);
            at += length;
        }
        if at == first {
            return self.invalid(INVALID_TOKEN, start + next_code_point(&self.text[start..]).1);
        }
        self.token.name = self.names.intern(&spelling);
        match self.token.name.kind() {
            reserved if reserved != Kind::Identifier && self.token.irregular => (Kind::EscapedReserved, at),
            kind => (kind, at),
        }
    }

    #[inline(always)]
    fn number(&mut self, start: usize) -> (Kind, usize) {
        let (mut value, mut end) = (0i64, start);
        while let digit @ b'0'..=b'9' = self.byte(end) {
            (value, end) = (value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0')), end + 1);
        }
        let next = self.byte(end);
        let has_leading_zero = self.byte(start) == b'0' && end > start + 1;
        if continues_ascii_word(next) || matches!(next, b'.' | b'\\' | 0x80..) || has_leading_zero || end > start + 15 {
            return self.general_number(start);
        }
        self.token.number = value as f64;
        (Kind::Number, end)
    }

    /// The end of a run of digits. A separator counts only between two of them.
    fn digits(&self, start: usize, radix: u32) -> usize {
        let is_digit = |at| char::from(self.byte(at)).is_digit(radix);
        let mut end = start;
        while is_digit(end) || (self.byte(end) == b'_' && end > start && is_digit(end + 1)) {
            end += 1;
        }
        end
    }

    #[inline(never)]
    fn general_number(&mut self, start: usize) -> (Kind, usize) {
        let radix = match (self.byte(start), self.byte(start + 1).to_ascii_lowercase()) {
            (b'0', b'x') => 16,
            (b'0', b'o') => 8,
            (b'0', b'b') => 2,
            _ => 10,
        };
        let first = if radix == 10 { start } else { start + 2 };
        let mut end = self.digits(first, radix);
        let integer = &self.text[first..end];
        self.token.irregular = radix == 10 && matches!(integer, [b'0', _, ..]);
        if (radix != 10 && integer.is_empty()) || (self.token.irregular && integer.contains(&b'_')) {
            return self.invalid(INVALID_TOKEN, end);
        }
        let mut kind = Kind::Number;
        if self.byte(end) == b'n' && !self.token.irregular {
            (kind, end) = (Kind::BigInt, end + 1);
        } else if radix != 10 {
            self.token.number = number_value(integer, radix);
        } else if self.token.irregular && integer.iter().all(|&digit| digit < b'8') {
            self.token.number = number_value(integer, 8);
        } else {
            if self.byte(end) == b'.' {
                end = self.digits(end + 1, 10);
            }
            if matches!(self.byte(end), b'e' | b'E') {
                let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
                end = self.digits(exponent, 10);
                if end == exponent {
                    return self.invalid(INVALID_TOKEN, end);
                }
            }
            self.token.number = number_value(&self.text[start..end], 10);
        }
        match self.byte(end) {
            b'_' => self.invalid("Numeric separators are not allowed here", end + 1),
            0x80.. if is_id_start(next_code_point(&self.text[end..]).0) => self.invalid(INVALID_TOKEN, end),
            next if next == b'\\' || continues_ascii_word(next) => self.invalid(INVALID_TOKEN, end),
            _ => (kind, end),
        }
    }

    #[inline(never)]
    fn string(&mut self, start: usize, quote: u8) -> (Kind, usize) {
        let mut at = start + 1;
        loop {
            if self.byte(at) != b'\\' {
                let is_stop = |byte| (byte == quote) | (byte == b'\\') | (byte == b'\n') | (byte == b'\r');
                at += find_stop(&self.text[at..], is_stop);
            }
            match self.byte(at) {
                b'\\' => match read_escape(&self.text[at + 1..]) {
                    Ok(escape) => {
                        self.token.irregular |= escape.legacy;
                        at += 1 + escape.length;
                    }
                    Err(problem) => return self.invalid(problem, at + 1),
                },
                last if last == quote => return (Kind::String, at + 1),
                _ => return self.invalid(INVALID_TOKEN, at),
            }
        }
    }

    /// Reads the template text that follows the current token, and the token after it. `None` if it never ends.
    pub fn template_part(&mut self) -> Option<TemplatePart> {
        let start = self.token.span.end;
        let (mut at, mut problem) = (start as usize, None);
        let is_last = loop {
            at += find_stop(self.text.get(at..)?, |byte| (byte == b'`') | (byte == b'$') | (byte == b'\\'));
            match self.text.get(at)? {
                b'`' => break true,
                b'$' if self.byte(at + 1) == b'{' => break false,
                b'$' => at += 1,
                _ => {
                    problem = problem.or(match read_escape(&self.text[at + 1..]) {
                        Ok(escape) => {
                            escape.legacy.then_some("Octal escape sequences are not allowed in template strings")
                        }
                        Err(problem) => Some(problem),
                    });
                    at += 2;
                }
            }
        };
        self.resume_at(at as u32 + if is_last { 1 } else { 2 });
        Some(TemplatePart { span: Span { start, end: at as u32 }, is_last, problem })
    }

    /// Reads the current `/` or `/=` as the start of a regular expression, and gives its pattern and flags.
    pub fn regexp(&mut self) -> Option<(Span, Span)> {
        let start = self.token.span.start + 1;
        let (mut at, mut in_class, mut escaped) = (start as usize, false, false);
        loop {
            match self.text[at..] {
                [] | [b'\n' | b'\r', ..] | [0xE2, 0x80, 0xA8 | 0xA9, ..] => return None,
                _ if escaped => escaped = false,
                [b'/', ..] if !in_class => break,
                [b'\\', ..] => escaped = true,
                [bracket @ (b'[' | b']'), ..] => in_class = bracket == b'[',
                _ => {}
            }
            at += 1;
        }
        let mut end = at + 1;
        while end < self.text.len()
            && let (point, length) = next_code_point(&self.text[end..])
            && is_id_continue(point)
        {
            end += length;
        }
        self.resume_at(end as u32);
        Some((Span { start, end: at as u32 }, Span { start: at as u32 + 1, end: end as u32 }))
    }
}
