//! Translates a [`Kernel`] to AVX2 instructions. A vector loop has all the vector registers to itself, and is straight
//! code, so it has a selector and a register assignment of its own.

mod conditions;
mod program;
mod select;

pub use program::{Operand, Program, Reg, Step};

use super::lir::{Boxing, Kernel};

/// Gives the instructions for a kernel, or the reason why there are none.
pub fn translate(kernel: &Kernel, boxing: Boxing) -> Result<Program, &'static str> {
    // Constants get registers if there are enough.
    for hoists_constants in [true, false] {
        let mut program = select::select(kernel, boxing, hoists_constants)?;
        if program.assign_registers() {
            return Ok(program);
        }
    }
    Err("it needs too many vector registers")
}
