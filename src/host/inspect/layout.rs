//! Where the lines of an object break, and how the elements of a long array are set in columns.

use super::Inspector;

/// An object whose parts have been turned into text.
#[derive(Default)]
pub(super) struct Outline {
    /// What stands before the braces, such as `[Function: f]`.
    pub base: String,
    /// The opening brace, with any class name before it.
    pub open: String,
    pub is_list: bool,
    pub entries: Vec<String>,
    /// Whether the last entry only says how many more there are.
    pub is_cut: bool,
    /// Whether columns are aligned on the right.
    pub is_numeric: bool,
}

/// The characters outside the escape sequences that set colours.
fn visible(text: &str) -> impl Iterator<Item = char> {
    let mut in_escape = false;
    text.chars().filter(move |&letter| {
        let is_hidden = in_escape || letter == '\x1b';
        in_escape = is_hidden && !letter.is_ascii_alphabetic();
        !is_hidden
    })
}

fn length(text: &str) -> usize {
    visible(text).map(char::len_utf16).sum()
}

/// How many columns of a terminal the text takes.
pub fn display_width(text: &str) -> usize {
    let width = |letter| match u32::from(letter) {
        0x20..0x7F => 1,
        0..=0x9F | 0x300..=0x36F | 0x200B..=0x200F | 0x20D0..=0x20FF | 0xFE00..=0xFE0F | 0xFE20..=0xFE2F => 0,
        0x1100..=0x115F | 0x2E80..=0x303E | 0x3040..=0x4DBF | 0x4E00..=0xA4C6 | 0xAC00..=0xD7A3 | 0xF900..=0xFAFF => 2,
        0xFE30..=0xFE6B | 0xFF01..=0xFF60 | 0xFFE0..=0xFFE6 | 0x2705 | 0x274C | 0x2B50 => 2,
        0x1F300..=0x1F6FF | 0x1F7E0..=0x1FAFF | 0x20000..=0x3FFFD => 2,
        _ => 1,
    };
    visible(text).map(width).sum()
}

impl Inspector<'_> {
    pub(super) fn lay_out(&self, mut outline: Outline, level: usize) -> String {
        if self.options.is_dense_layout() {
            return self.lay_out_densely(&outline);
        }
        let (compact, count) = (self.options.compact, outline.entries.len());
        if compact >= 1.0
            && outline.is_list
            && count > 6
            && let Some(rows) = self.rows(&outline)
        {
            outline.entries = rows;
        }
        let Outline { base, open, entries, is_list, .. } = outline;
        let (space, close) = (if base.is_empty() { "" } else { " " }, if is_list { ']' } else { '}' });
        let is_shallow = compact >= 1.0 && ((self.latest_level - level) as f64) < compact;
        let margin = count + self.indentation + length(&open) + length(&base) + 10;
        if is_shallow
            && entries.len() == count
            && self.fits(&entries, margin, &base)
            && !entries.iter().any(|entry| entry.contains('\n'))
        {
            return format!("{base}{space}{open} {} {close}", entries.join(", "));
        }
        let line = self.new_line(0);
        format!("{base}{space}{open}{line}  {}{line}{close}", entries.join(&format!(",{line}  ")))
    }

    /// The layout of `compact: true`.
    fn lay_out_densely(&self, Outline { base, open, entries, is_list, .. }: &Outline) -> String {
        let (space, close) = (if base.is_empty() { "" } else { " " }, if *is_list { ']' } else { '}' });
        if self.fits(entries, 0, base) {
            return format!("{open}{space}{base} {} {close}", entries.join(", "));
        }
        let line = self.new_line(2);
        let first = if base.is_empty() && open.len() == 1 { " " } else { &line };
        format!("{open}{space}{base}{first}{} {close}", entries.join(&format!(",{line}")))
    }

    fn fits(&self, entries: &[String], margin: usize, base: &str) -> bool {
        let total = margin + entries.iter().map(|entry| length(entry) + 1).sum::<usize>();
        total as f64 <= self.options.break_length && !base.contains('\n')
    }

    /// Sets short entries of similar lengths in columns, aiming at a block that looks about square.
    fn rows(&self, outline: &Outline) -> Option<Vec<String>> {
        const SEPARATOR: &str = ", ";
        const CHARACTER_ASPECT: f64 = 2.5;
        let (cells, rest) = outline.entries.split_at(outline.entries.len() - usize::from(outline.is_cut));
        let widths: Vec<usize> = cells.iter().map(|cell| display_width(cell) + SEPARATOR.len()).collect();
        let (total, widest) = (widths.iter().sum::<usize>() as f64, *widths.iter().max()? as f64);
        let room = self.options.break_length - self.indentation as f64;
        if widest * 3.0 >= room || total / widest <= 5.0 && widest > 8.0 {
            return None;
        }
        let biased = (widest - 3.0 - (widest - total / outline.entries.len() as f64).sqrt()).max(1.0);
        let square = ((CHARACTER_ASPECT * biased * cells.len() as f64).sqrt() / biased).round();
        let columns = square.min((room / widest).floor()).min(self.options.compact * 4.0).min(15.0) as usize;
        if columns <= 1 {
            return None;
        }
        let column_width = |column| widths.iter().skip(column).step_by(columns).copied().max().unwrap_or(0);
        let column_widths: Vec<usize> = (0..columns).map(column_width).collect();
        let rows = cells.chunks(columns).zip(widths.chunks(columns)).map(|(cells, widths)| {
            let mut row = String::new();
            for (column, cell) in cells.iter().enumerate() {
                let padding = " ".repeat(column_widths[column] - widths[column]);
                let (before, after) = if outline.is_numeric { (&*padding, "") } else { ("", &*padding) };
                row.extend([before, cell]);
                if column + 1 < cells.len() {
                    row.extend([SEPARATOR, after]);
                }
            }
            row
        });
        Some(rows.chain(rest.iter().cloned()).collect())
    }
}
