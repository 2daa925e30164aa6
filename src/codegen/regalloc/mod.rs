//! The register allocator.
//!
//! It makes one pass forward over the blocks in the order of the layout, keeping track of which register and which
//! slot holds each live value. Out of registers, it evicts the value whose next use is furthest away (Belady's rule,
//! extended over blocks as by Braun and Hack). Leaving a loop and entering a cold block count as long distances, and a
//! use by an exit as none at all, so such values go first. A value is stored where it is evicted, which keeps the
//! stores for a cold path on that path.
//!
//! A join takes its arrangement from one of its predecessors, and every jump to it moves values to match. A loop's
//! header first makes room for what the loop needs, so that the loop itself need not.

mod check;
mod joins;
mod liveness;
mod moves;
mod pass;
mod state;

pub use check::check;
pub use moves::{Move, Sequencer};
pub use pass::Allocator;
