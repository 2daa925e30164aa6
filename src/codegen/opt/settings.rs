//! The table of passes, and what a client learns of their work.

use std::fmt;

use crate::codegen::Features;

macro_rules! passes {
    ($($(#[$doc:meta])* $pass:ident $name:literal;)*) => {
        /// A pass that can be switched off.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Pass {
            $($(#[$doc])* $pass,)*
        }

        impl Pass {
            pub const ALL: &[Pass] = &[$(Pass::$pass),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Pass::$pass => $name,)*
                }
            }
        }
    };
}

passes! {
    /// Removes needless block parameters, and unboxes others.
    Parameters "params";
    /// Forwards stored and loaded values across joins and round loops.
    Forward "forward";
    /// Writes out a loop that makes a small, constant number of iterations.
    Expand "expand";
    /// Peels a loop's first iteration, so that what is invariant is done only there.
    Peel "peel";
    /// Allocates an object only on the paths where it escapes.
    Sink "sink";
    /// Removes the overflow and bounds checks of counted loops, or makes them once before the loop.
    Ranges "ranges";
    /// Turns small branches into selects.
    Select "select";
    /// Runs counted loops on AVX2 vectors.
    Vectorize "vectorize";
    /// Gives tiny counted loops several iterations per trip.
    Unroll "unroll";
}

impl Pass {
    pub fn named(name: &str) -> Option<Pass> {
        Pass::ALL.iter().copied().find(|pass| pass.name() == name)
    }
}

/// A set of passes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Passes(u32);

impl Passes {
    pub const ALL: Passes = Passes(u32::MAX);
    pub const NONE: Passes = Passes(0);

    pub fn with(self, pass: Pass) -> Passes {
        Passes(self.0 | 1 << pass as u32)
    }

    pub fn without(self, pass: Pass) -> Passes {
        Passes(self.0 & !(1 << pass as u32))
    }

    pub fn has(self, pass: Pass) -> bool {
        self.with(pass) == self
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub passes: Passes,
    /// What the back end that will compile the graph may use.
    pub features: Features,
}

/// What became of one innermost loop.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct LoopReport {
    /// The source tag of its first instruction.
    pub source: u32,
    /// How many iterations a trip of its vector loop does, or why it has none.
    pub lanes: Result<u32, &'static str>,
}

#[derive(Clone, Default, Debug)]
pub struct Report {
    pub loops: Vec<LoopReport>,
    /// How many allocations left the hot paths.
    pub sunk: u32,
}

impl Report {
    pub fn vectorized(&self) -> usize {
        self.loops.iter().filter(|report| report.lanes.is_ok()).count()
    }
}

impl fmt::Display for LoopReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.lanes {
            Ok(lanes) => write!(f, "vectorized, {lanes} iterations at a time"),
            Err(reason) => write!(f, "not vectorized: {reason}"),
        }
    }
}
