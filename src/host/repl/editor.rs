//! Edits one line, and remembers the earlier ones.

use std::fmt::Write;

use super::keys::Key;
use super::say;
use crate::host::inspect::display_width;
use crate::host::terminal;

pub enum Event {
    None,
    Complete,
    Line(String),
    End,
}

#[derive(Default)]
pub struct Editor {
    prompt: &'static str,
    line: String,
    /// An offset in the line.
    cursor: usize,
    /// How many rows below the prompt the terminal's cursor is.
    row: usize,
    history: Vec<String>,
    /// How many lines back the one shown is from, and what had been typed before going back.
    recalled: usize,
    draft: String,
}

pub fn is_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// The row and column after `text`, in a terminal of this width.
fn extent(text: &str, width: usize) -> (usize, usize) {
    text.chars().fold((0, 0), |(row, column), character| {
        let cells = display_width(character.encode_utf8(&mut [0; 4]));
        match column + cells {
            end if end < width => (row, end),
            end if end == width => (row + 1, 0),
            _ => (row + 1, cells),
        }
    })
}

impl Editor {
    pub fn start(&mut self, prompt: &'static str) {
        (self.prompt, self.cursor, self.row, self.recalled) = (prompt, 0, 0, 0);
        self.line.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.line.is_empty()
    }

    pub fn before_cursor(&self) -> &str {
        &self.line[..self.cursor]
    }

    fn previous(&self) -> usize {
        self.line.floor_char_boundary(self.cursor.saturating_sub(1))
    }

    fn following(&self) -> usize {
        self.line.ceil_char_boundary(self.cursor + 1)
    }

    fn word_start(&self) -> usize {
        self.before_cursor().trim_end_matches(|character| !is_word(character)).trim_end_matches(is_word).len()
    }

    fn word_end(&self) -> usize {
        let rest = self.line[self.cursor..].trim_start_matches(|character| !is_word(character));
        self.line.len() - rest.trim_start_matches(is_word).len()
    }

    /// Deletes the text between the cursor and `other`.
    fn delete_to(&mut self, other: usize) {
        self.line.drain(self.cursor.min(other)..self.cursor.max(other));
        self.cursor = self.cursor.min(other);
    }

    fn insert(&mut self, text: &str) {
        self.line.insert_str(self.cursor, text);
        self.cursor += text.len();
    }

    fn recall(&mut self, age: usize) {
        if self.recalled == 0 {
            self.draft.clone_from(&self.line);
        }
        self.recalled = age.min(self.history.len());
        self.line.clone_from(self.history.get(self.history.len() - self.recalled).unwrap_or(&self.draft));
        self.cursor = self.line.len();
    }

    pub fn press(&mut self, key: Key) -> Event {
        match key {
            Key::Character(character) => self.insert(character.encode_utf8(&mut [0; 4])),
            Key::Enter => {
                self.finish();
                if !self.line.trim().is_empty() && self.history.last() != Some(&self.line) {
                    self.history.push(self.line.clone());
                }
                return Event::Line(std::mem::take(&mut self.line));
            }
            Key::Tab => return Event::Complete,
            Key::Left => self.cursor = self.previous(),
            Key::Right => self.cursor = self.following(),
            Key::WordLeft => self.cursor = self.word_start(),
            Key::WordRight => self.cursor = self.word_end(),
            Key::Home => self.cursor = 0,
            Key::End => self.cursor = self.line.len(),
            Key::Up => self.recall(self.recalled + 1),
            Key::Down => self.recall(self.recalled.saturating_sub(1)),
            Key::Backspace => self.delete_to(self.previous()),
            Key::DeleteOrLeave if self.line.is_empty() => return Event::End,
            Key::Delete | Key::DeleteOrLeave => self.delete_to(self.following()),
            Key::DeleteWord => self.delete_to(self.word_start()),
            Key::DeleteToStart => self.delete_to(0),
            Key::DeleteToEnd => self.delete_to(self.line.len()),
            Key::ClearScreen => {
                say("\x1B[H\x1B[2J");
                self.row = 0;
            }
            Key::Unknown => {}
        }
        Event::None
    }

    /// Goes on with a word, of which `typed` bytes are there, as far as the sorted `names` agree; or else lists them.
    pub fn complete(&mut self, typed: usize, names: &[String]) {
        let (Some(first), Some(last)) = (names.first(), names.last()) else { return };
        let shared = first.floor_char_boundary(first.bytes().zip(last.bytes()).take_while(|(a, b)| a == b).count());
        if shared > typed || names.len() == 1 {
            return self.insert(&first[typed..shared]);
        }
        self.finish();
        let column = names.iter().map(|name| name.chars().count()).max().unwrap_or(0) + 2;
        for row in names.chunks((terminal::width() / column).max(1)) {
            let cells: Vec<String> = row.iter().map(|name| format!("{name:column$}")).collect();
            say(&format!("{}\n", cells.concat().trim_end()));
        }
    }

    /// Leaves the whole line on the screen, and moves below it.
    pub fn finish(&mut self) {
        self.draw_with_cursor(self.line.len());
        say("\n");
        self.row = 0;
    }

    pub fn draw(&mut self) {
        self.draw_with_cursor(self.cursor);
    }

    fn draw_with_cursor(&mut self, cursor: usize) {
        let (text, width) = (format!("{}{}", self.prompt, self.line), terminal::width());
        let (end, target) = (extent(&text, width), extent(&text[..self.prompt.len() + cursor], width));
        let mut out = String::from("\r");
        let step = |out: &mut String, count: usize, direction: char| {
            if count > 0 {
                _ = write!(out, "\x1B[{count}{direction}");
            }
        };
        step(&mut out, self.row, 'A');
        out += "\x1B[J";
        out += &text;
        if end.1 == 0 {
            // A terminal wraps only when the next character comes.
            out += " \r";
        }
        if target != end {
            out += "\r";
            step(&mut out, end.0 - target.0, 'A');
            step(&mut out, target.1, 'C');
        }
        self.row = target.0;
        say(&out);
    }
}
