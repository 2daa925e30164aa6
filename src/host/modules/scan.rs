//! Finds the usual ways in which a file names its exports and its dependencies, without parsing it.
//!
//! A name found by mistake only becomes an export that is `undefined`, or a file that cannot be resolved.

use Token::{Mark, Quoted, Word};

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Word(&'a [u8]),
    Quoted(&'a [u8]),
    Mark(u8),
}

/// Regular expressions and templates are read as code. A quote inside one spoils the rest of its line at most.
fn tokens(mut text: &[u8]) -> Vec<Token<'_>> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
    let mut tokens = Vec::new();
    loop {
        text = text.trim_ascii_start();
        let (token, len) = match *text {
            [] => return tokens,
            [b'\\', ..] => (None, 2),
            [b'/', b'/', ..] => (None, text.iter().take_while(|&&byte| byte != b'\n').count()),
            [b'/', b'*', ..] => (None, text[2..].windows(2).position(|pair| pair == b"*/").map_or(2, |end| end + 4)),
            [quote @ (b'\'' | b'"'), ..] => {
                let mut end = 1;
                while text.get(end).is_some_and(|&byte| byte != quote && byte != b'\n') {
                    end += if text[end] == b'\\' { 2 } else { 1 };
                }
                (text.get(1..end).map(Quoted), end + 1)
            }
            [mark, ..] => match text.iter().take_while(|byte| is_word(byte)).count() {
                0 => (Some(Mark(mark)), 1),
                len => (Some(Word(&text[..len])), len),
            },
        };
        tokens.extend(token);
        text = text.get(len..).unwrap_or_default();
    }
}

fn string(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

#[derive(Default)]
pub struct Exports {
    pub names: Vec<String>,
    /// The specifiers of the modules whose exports are passed on.
    pub reexports: Vec<String>,
}

/// The keys of the object literal whose opening brace has just been read.
fn add_keys(tokens: &[Token], found: &mut Exports) {
    let (mut depth, mut at_key) = (0_usize, true);
    for start in 0..tokens.len() {
        match tokens[start..] {
            [Mark(b'.'), Mark(b'.'), Mark(b'.'), Word(b"require"), Mark(b'('), Quoted(name), ..] if at_key => {
                found.reexports.push(string(name))
            }
            [Word(b"async" | b"get" | b"set"), Word(name), ..] | [Word(name) | Quoted(name), ..] if at_key => {
                found.names.push(string(name))
            }
            [Mark(b'(' | b'[' | b'{'), ..] => depth += 1,
            [Mark(b')' | b']' | b'}'), ..] if depth == 0 => return,
            [Mark(b')' | b']' | b'}'), ..] => depth -= 1,
            _ => {}
        }
        at_key = depth == 0 && tokens[start] == Mark(b',');
    }
}

pub fn exports(text: &[u8]) -> Exports {
    let (tokens, mut found, mut required) = (tokens(text), Exports::default(), Vec::new());
    for start in 0..tokens.len() {
        match tokens[start..] {
            [Word(b"exports"), Mark(b'.'), Word(name), Mark(b'='), ..]
            | [Word(b"exports"), Mark(b'['), Quoted(name), Mark(b']'), Mark(b'='), ..]
            | [Word(b"defineProperty"), Mark(b'('), Word(b"exports"), Mark(b','), Quoted(name), ..]
            | [
                Word(b"defineProperty"),
                Mark(b'('),
                Word(b"module"),
                _,
                Word(b"exports"),
                Mark(b','),
                Quoted(name),
                ..,
            ] => {
                found.names.push(string(name));
            }
            [Word(b"exports"), Mark(b'='), Word(b"require"), Mark(b'('), Quoted(name), ..]
            | [Word(b"__exportStar" | b"__export"), Mark(b'('), Word(b"require"), Mark(b'('), Quoted(name), ..] => {
                found.reexports.push(string(name));
            }
            [Word(b"module"), Mark(b'.'), Word(b"exports"), Mark(b'='), Mark(b'{'), ref rest @ ..] => {
                add_keys(rest, &mut found)
            }
            // Babel's translation of `export *`.
            [Word(variable), Mark(b'='), Word(b"require"), Mark(b'('), Quoted(name), ..] => {
                required.push((variable, name))
            }
            [Word(b"keys"), Mark(b'('), Word(variable), Mark(b')'), Mark(b'.'), Word(b"forEach"), ..] => {
                found
                    .reexports
                    .extend(required.iter().filter(|known| known.0 == variable).map(|known| string(known.1)));
            }
            _ => {}
        }
    }
    found
}

/// The literal specifiers in calls of `require`, or of `import`.
pub fn calls(text: &[u8], callee: &str) -> Vec<String> {
    let specifier = |call: &[Token]| match *call {
        [Word(name), Mark(b'('), Quoted(specifier), Mark(b')' | b',')] if name == callee.as_bytes() => {
            Some(string(specifier))
        }
        _ => None,
    };
    tokens(text).windows(4).filter_map(specifier).collect()
}
