//! What a code cache remembers about its code, for dumps and profilers. Offsets count from the start of a piece.

use std::rc::Rc;

use super::Code;

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct SourceLine {
    pub file: Rc<str>,
    /// From 1.
    pub line: u32,
}

pub struct ExitRecord {
    /// The offset of its stub.
    pub stub: usize,
    pub reason: String,
    /// How often it has gone to the handler.
    pub taken: u64,
    /// The start of the last unit that was attached to it.
    pub attached: Option<usize>,
}

/// A piece of code, freed or not.
#[derive(Default)]
pub struct Piece {
    pub code: Code,
    /// Short, and unlike any other piece's.
    pub name: String,
    /// What it was compiled from.
    pub title: String,
    /// Lines for whoever audits it.
    pub remarks: Vec<String>,
    pub labels: Vec<(usize, String)>,
    /// Where the code from each offset on comes from. Offsets do not decrease.
    pub lines: Vec<(usize, Option<SourceLine>)>,
    /// The LIR for the code from each offset on. Offsets do not decrease.
    pub listing: Vec<(usize, String)>,
    pub exits: Vec<ExitRecord>,
    /// The functions outside the cache that it calls, by address.
    pub helpers: Vec<(usize, &'static str)>,
}

#[derive(Default)]
pub struct Journal {
    /// In order of address, with no gaps.
    pieces: Vec<Piece>,
    installed: usize,
}

impl Journal {
    /// The pieces that have been executable.
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces[..self.installed]
    }

    /// The piece that starts at an address, to be named and described.
    pub fn piece_mut(&mut self, start: usize) -> &mut Piece {
        let index = self.pieces.partition_point(|piece| piece.code.instructions.start < start);
        &mut self.pieces[index]
    }

    pub(super) fn add(&mut self, code: &Code) {
        self.pieces.push(Piece { code: code.clone(), name: format!("code{}", self.pieces.len()), ..Piece::default() });
    }

    pub(super) fn mark_installed(&mut self) {
        self.installed = self.pieces.len();
    }
}
