//! Turns the bytes that a terminal sends into keys.

use crate::host::output;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Character(char),
    Enter,
    Tab,
    Left,
    Right,
    WordLeft,
    WordRight,
    Home,
    End,
    Up,
    Down,
    Backspace,
    Delete,
    DeleteOrLeave,
    DeleteWord,
    DeleteToStart,
    DeleteToEnd,
    ClearScreen,
    Unknown,
}

/// What xterm and its kin send, and the Emacs keys that shells have.
const SEQUENCES: &[(Key, &[&str])] = &[
    (Key::Enter, &["\r", "\n"]),
    (Key::Tab, &["\t"]),
    (Key::Left, &["\x1B[D", "\x1BOD", "\x02"]),
    (Key::Right, &["\x1B[C", "\x1BOC", "\x06"]),
    (Key::WordLeft, &["\x1B[1;5D", "\x1B[1;3D", "\x1Bb"]),
    (Key::WordRight, &["\x1B[1;5C", "\x1B[1;3C", "\x1Bf"]),
    (Key::Home, &["\x1B[H", "\x1BOH", "\x1B[1~", "\x1B[7~", "\x01"]),
    (Key::End, &["\x1B[F", "\x1BOF", "\x1B[4~", "\x1B[8~", "\x05"]),
    (Key::Up, &["\x1B[A", "\x1BOA", "\x10"]),
    (Key::Down, &["\x1B[B", "\x1BOB", "\x0E"]),
    (Key::Backspace, &["\x7F", "\x08"]),
    (Key::Delete, &["\x1B[3~"]),
    (Key::DeleteOrLeave, &["\x04"]),
    (Key::DeleteWord, &["\x17", "\x1B\x7F"]),
    (Key::DeleteToStart, &["\x15"]),
    (Key::DeleteToEnd, &["\x0B"]),
    (Key::ClearScreen, &["\x0C"]),
];

/// The input that has been read and not yet used.
#[derive(Default)]
pub struct Keys {
    bytes: Vec<u8>,
    used: usize,
}

impl Keys {
    /// Takes in what standard input has. Returns `false` at its end.
    pub fn read(&mut self) -> bool {
        let mut buffer = [0u8; 4096];
        // SAFETY: the pointer and the length are those of the buffer.
        let read = || unsafe { libc::read(libc::STDIN_FILENO, buffer.as_mut_ptr().cast(), buffer.len()) };
        let count = output::blocking(libc::STDIN_FILENO, libc::POLLIN, read).unwrap_or(0);
        self.bytes.drain(..std::mem::take(&mut self.used));
        self.bytes.extend_from_slice(&buffer[..count]);
        count > 0
    }

    /// The next key, if all of its bytes have come.
    pub fn next(&mut self) -> Option<Key> {
        let rest = &self.bytes[self.used..];
        let length = match *rest {
            [] => return None,
            // A control sequence ends at its first byte from `@` on.
            [0x1B, b'[', ..] => 3 + rest[2..].iter().position(|&byte| byte >= b'@')?,
            [0x1B, b'O', ..] => 3,
            [0x1B, ..] => 2,
            [first, ..] => (first.leading_ones() as usize).clamp(1, 4),
        };
        let bytes = rest.get(..length)?;
        self.used += length;
        let named = SEQUENCES.iter().find(|(_, spellings)| spellings.iter().any(|text| text.as_bytes() == bytes));
        Some(match (named, str::from_utf8(bytes).ok().and_then(|text| text.chars().next())) {
            // A tab in the middle of pasted text is indentation.
            (Some((Key::Tab, _)), _) if self.used < self.bytes.len() => Key::Character(' '),
            (Some(&(key, _)), _) => key,
            (None, Some(character)) if !character.is_control() => Key::Character(character),
            _ => Key::Unknown,
        })
    }
}
