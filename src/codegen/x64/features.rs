//! The instruction sets that are optional.

use std::arch::is_x86_feature_detected;

/// Instruction sets beyond SSE2.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Features {
    pub sse41: bool,
    pub avx: bool,
    pub avx2: bool,
    pub bmi2: bool,
    pub lzcnt: bool,
}

impl Features {
    pub const ALL: Features = Features { sse41: true, avx: true, avx2: true, bmi2: true, lzcnt: true };
    pub const NONE: Features = Features { sse41: false, avx: false, avx2: false, bmi2: false, lzcnt: false };

    /// Those of these features that the processor and the operating system support.
    pub fn available(self) -> Features {
        let avx = self.avx && is_x86_feature_detected!("avx");
        Features {
            sse41: self.sse41 && is_x86_feature_detected!("sse4.1"),
            avx,
            avx2: avx && self.avx2 && is_x86_feature_detected!("avx2"),
            bmi2: self.bmi2 && is_x86_feature_detected!("bmi2"),
            lzcnt: self.lzcnt && is_x86_feature_detected!("lzcnt"),
        }
    }
}
