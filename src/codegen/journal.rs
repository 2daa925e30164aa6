//! What a code cache remembers about its code, for dumps and profilers.

use super::Code;

/// A piece of code, freed or not.
pub struct Piece {
    pub code: Code,
    pub name: String,
    /// Names for places within it, by offset.
    pub labels: Vec<(usize, String)>,
    /// From each offset on, the client's tag for the source position. Offsets do not decrease.
    pub sources: Vec<(usize, u32)>,
    /// The functions outside the cache that it calls.
    pub helpers: Vec<(usize, &'static str)>,
}

#[derive(Default)]
pub struct Journal {
    /// In order of address.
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
        let (name, labels, sources, helpers) = Default::default();
        self.pieces.push(Piece { code: code.clone(), name, labels, sources, helpers });
    }

    pub(super) fn mark_installed(&mut self) {
        self.installed = self.pieces.len();
    }
}
