//! A typed x86-64 encoder.
//!
//! An [`Assembler`] collects instructions and constants without knowing where they will go. A
//! [`CodeCache`](super::CodeCache) then places them, with each jump in its shortest form.

/// Declares an enum of instructions that share a form, with their mnemonics and what encodes each.
macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident: $code:ty { $($variant:ident $mnemonic:literal $value:expr,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant),*];

            pub fn mnemonic(self) -> &'static str {
                [$($mnemonic),*][self as usize]
            }

            #[inline]
            pub(super) fn code(self) -> $code {
                const CODES: &[$code] = &[$($value),*];
                CODES[self as usize]
            }
        }
    )*};
}

mod assembler;
mod encode;
mod features;
mod integer;
mod operand;
mod packed;
mod vector;

pub use assembler::Assembler;
pub use features::Features;
pub use integer::{Alu, BitScan, Extend, Shift, Unary};
pub use operand::{Addr, Cc, Data, Gpr, Label, Rm, Size, Target, Xmm};
pub use packed::Packed;
pub use vector::{Encoding, FromGpr, ToGpr, VectorBinary, VectorBinaryImm, VectorStore, VectorUnary};
