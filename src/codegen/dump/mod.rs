//! Generated code for other tools: an ELF file for objdump, a map for perf, and a drawing for Graphviz.
//!
//! All come from code caches that keep a journal. Such a cache never reuses an address, so the file is simply a copy
//! of its memory, freed code included.

mod dwarf;
mod elf;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use super::CodeCache;
use super::journal::{Journal, Piece};
use elf::{Content, Elf, SymbolKind};

/// The most characters that are kept of a symbol's name.
const NAME_LIMIT: usize = 160;

/// Names come from scripts, so only characters that mean nothing to binutils or to a terminal are kept.
fn symbol(text: &str) -> String {
    let harmless = |c: char| if c.is_ascii_alphanumeric() || "_$.:-".contains(c) { c } else { '_' };
    text.chars().take(NAME_LIMIT).map(|c| if c == ' ' { ':' } else { harmless(c) }).collect()
}

/// Free text, made safe to stand on one line.
fn one_line(text: &str) -> String {
    text.chars().map(|c| if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') { '?' } else { c }).collect()
}

impl Piece {
    fn symbol(&self) -> String {
        symbol(format!("{} {}", self.name, self.title).trim_end())
    }
}

fn pieces(cache: &CodeCache) -> &[Piece] {
    cache.journal().map_or(&[], Journal::pieces)
}

/// The lines of a `/tmp/perf-PID.map`.
pub fn perf_map(caches: &[&CodeCache]) -> String {
    let line = |piece: &Piece| {
        format!("{:x} {:x} {}\n", piece.code.instructions.start, piece.code.instructions.len(), piece.symbol())
    };
    caches.iter().flat_map(|cache| pieces(cache)).map(line).collect()
}

/// Draws the pieces that were compiled from LIR. An exit that was taken or has a unit attached is an edge.
pub fn graphviz(caches: &[&CodeCache]) -> String {
    let quoted = |text: &str| one_line(text).replace(['\\', '"'], "'");
    let mut lines = vec!["digraph trees {".into(), "  node [shape=box];".into()];
    for piece in caches.iter().flat_map(|cache| pieces(cache)).filter(|piece| !piece.listing.is_empty()) {
        let node = piece.code.instructions.start;
        lines.push(format!("  n{node:x} [label=\"{}\\n{}\"];", quoted(&piece.name), quoted(&piece.title)));
        for (number, exit) in piece.exits.iter().enumerate() {
            let label = format!("exit{number}: {}, {}x", quoted(&exit.reason), exit.taken);
            if let Some(target) = exit.attached {
                lines.push(format!("  n{node:x} -> n{target:x} [label=\"{label}\"];"));
            } else if exit.taken > 0 {
                lines.push(format!("  n{node:x}_{number} [label=\"{label}\", shape=plaintext];"));
                lines.push(format!("  n{node:x} -> n{node:x}_{number} [style=dashed];"));
            }
        }
    }
    lines.join("\n") + "\n}\n"
}

/// An ELF file with all that has been executable in the caches, at its own addresses.
pub fn elf(caches: &[&CodeCache]) -> Vec<u8> {
    let (mut file, mut debug, mut notes) = (Elf::default(), dwarf::Sections::default(), String::new());
    let all_pieces = || caches.iter().flat_map(|cache| pieces(cache));
    let helpers: BTreeMap<usize, &str> = all_pieces().flat_map(|piece| piece.helpers.iter().copied()).collect();
    for (&address, name) in &helpers {
        file.add_symbol(&symbol(name), SymbolKind::Function, None, address..address);
        writeln!(notes, "helper\t{address:x}\t{}", symbol(name)).expect("a string takes any text");
    }
    for cache in caches {
        let Some(code) = hull(pieces(cache).iter().map(|piece| &piece.code.instructions)) else { continue };
        let text = file.add_section(".text", Content::Code(code.start), cache.read(&code));
        let data = hull(pieces(cache).iter().map(|piece| &piece.code.constants));
        let data = data.map(|range| file.add_section(".rodata", Content::Data(range.start), cache.read(&range)));
        for piece in pieces(cache) {
            let (instructions, constants) = (&piece.code.instructions, &piece.code.constants);
            file.add_symbol(&piece.symbol(), SymbolKind::Function, Some(text), instructions.clone());
            for (offset, label) in piece.labels.iter().filter(|label| label.0 > 0) {
                let address = instructions.start + offset;
                file.add_symbol(
                    &symbol(&format!("{}.{label}", piece.name)),
                    SymbolKind::Label,
                    Some(text),
                    address..address,
                );
            }
            // A constant is named by the helper that it points to, or else by its bits.
            for (word, address) in cache.read(constants).as_chunks().0.iter().zip(constants.clone().step_by(8)) {
                let word = usize::from_le_bytes(*word);
                let name =
                    helpers.get(&word).map_or_else(|| format!("constant.{word:#x}"), |name| format!("pointer.{name}"));
                file.add_symbol(&symbol(&name), SymbolKind::Object, data, address..address + 8);
            }
            write_notes(piece, &mut notes).expect("a string takes any text");
        }
        debug.add_unit(code, pieces(cache));
    }
    for (name, bytes) in debug.named().into_iter().chain([(".grivet.notes", notes.as_bytes())]) {
        if !bytes.is_empty() {
            file.add_section(name, Content::Unloaded, bytes);
        }
    }
    file.finish()
}

/// From the first of some rising ranges to the last, ignoring the empty ones.
fn hull<'a>(ranges: impl Iterator<Item = &'a Range<usize>>) -> Option<Range<usize>> {
    ranges.filter(|range| !range.is_empty()).cloned().reduce(|all, next| all.start..next.end)
}

/// What `scripts/audit` shows beside the instructions: lines of a kind, an address and more fields, between tabs.
fn write_notes(piece: &Piece, out: &mut String) -> std::fmt::Result {
    let Range { start, end } = piece.code.instructions;
    writeln!(out, "piece\t{start:x}\t{end:x}\t{}\t{}", symbol(&piece.name), one_line(&piece.title))?;
    for remark in &piece.remarks {
        writeln!(out, "remark\t{start:x}\t{}", one_line(remark))?;
    }
    for (offset, line) in &piece.lines {
        if let Some(line) = line {
            writeln!(out, "line\t{:x}\t{}\t{}", start + offset, line.line, one_line(&line.file))?;
        }
    }
    for (offset, text) in &piece.listing {
        writeln!(out, "lir\t{:x}\t{}", start + offset, one_line(text))?;
    }
    for exit in &piece.exits {
        let (stub, attached) = (start + exit.stub, exit.attached.unwrap_or(0));
        writeln!(out, "exit\t{stub:x}\t{}\t{attached:x}\t{}", exit.taken, one_line(&exit.reason))?;
    }
    Ok(())
}
