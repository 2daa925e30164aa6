//! Puts moves that must seem simultaneous into an order.

use crate::codegen::lir::Val;
use crate::codegen::machine::{FLOAT_SCRATCH, Loc, SCRATCH};

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub from: Loc,
    pub to: Loc,
    pub val: Val,
}

#[derive(Clone, Copy, Default)]
struct Traffic {
    /// How many waiting moves read this place.
    readers: u32,
    /// The waiting move that writes it.
    writer: Option<u32>,
}

#[derive(Default)]
pub struct Sequencer {
    moves: Vec<Move>,
    /// By place. It is all clear between runs.
    traffic: Vec<Traffic>,
}

impl Sequencer {
    /// Adds a move. If one to the same place was added before, that one stands.
    #[inline]
    pub fn add(&mut self, from: Loc, to: Loc, val: Val) {
        if from == to {
            return;
        }
        let highest = if from == Loc::CONSTANT { to.index() } else { to.index().max(from.index()) };
        if self.traffic.len() <= highest {
            self.traffic.resize((highest + 1).max(2 * Loc::REGISTERS), Traffic::default());
        }
        if self.traffic[to.index()].writer.is_none() {
            self.traffic[to.index()].writer = Some(self.moves.len() as u32);
            if let Some(source) = self.traffic.get_mut(from.index()) {
                source.readers += 1;
            }
            self.moves.push(Move { from, to, val });
        }
    }

    /// Appends the moves to `out` in a safe order, none of them from one slot to another.
    pub fn finish(&mut self, out: &mut Vec<Move>) {
        let (general, vector) = (Loc::gpr(SCRATCH), Loc::xmm(FLOAT_SCRATCH));
        for index in 0..self.moves.len() {
            self.unwind(self.moves[index].to, general, out);
        }
        // Only cycles are left. Each is broken by parking one value in a scratch register.
        for index in 0..self.moves.len() {
            let Move { from, to, val } = self.moves[index];
            if self.traffic[to.index()].writer.is_some() {
                let is_vector = from.as_xmm().or(to.as_xmm()).is_some();
                let (parked, spare) = if is_vector { (vector, general) } else { (general, vector) };
                out.push(Move { from, to: parked, val });
                self.moves[index].from = parked;
                self.traffic[parked.index()].readers = 1;
                self.traffic[from.index()].readers = 0;
                self.unwind(from, spare, out);
            }
        }
        self.moves.clear();
    }

    /// Does the move to `place` if nothing has yet to read it, then the move to that move's source, and so on.
    fn unwind(&mut self, mut place: Loc, spare: Loc, out: &mut Vec<Move>) {
        while let Some(Traffic { readers: 0, writer }) = self.traffic.get_mut(place.index())
            && let Some(index) = writer.take()
        {
            let Move { from, to, val } = self.moves[index as usize];
            if from.as_slot().is_some() && to.as_slot().is_some() {
                out.extend([Move { from, to: spare, val }, Move { from: spare, to, val }]);
            } else {
                out.push(Move { from, to, val });
            }
            if let Some(source) = self.traffic.get_mut(from.index()) {
                source.readers -= 1;
            }
            place = from;
        }
    }
}
