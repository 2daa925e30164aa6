//! What the client tells the back end about its values and its heap.

use super::{CANONICAL_NAN, Type};

/// A form of boxed value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Kind {
    Int32,
    Double,
    Bool,
    /// A pointer, which is its own box. For `Is` only.
    Cell,
    /// `Int32` or `Double`. For `Is`, and for `Unbox`, which gives a double from either form. To an exit, it is
    /// a double that has yet to be made canonical.
    Number,
    /// For `Box` only: an `I64` below 2^53 in magnitude, boxed as an `Int32` if it fits and else as a `Double`.
    Wide,
}

impl Kind {
    pub const ALL: [Kind; 6] = [Kind::Int32, Kind::Double, Kind::Bool, Kind::Cell, Kind::Number, Kind::Wide];

    /// The form of a value that has none of these kinds.
    pub(super) const OTHER_FORM: u8 = 16;

    pub fn unboxed_type(self) -> Type {
        match self {
            Kind::Int32 | Kind::Bool => Type::I32,
            Kind::Double | Kind::Number => Type::F64,
            Kind::Cell | Kind::Wide => Type::I64,
        }
    }

    /// A bit for each of the disjoint forms that a value of this kind may have.
    pub(super) fn forms(self) -> u8 {
        match self {
            Kind::Int32 => 1,
            Kind::Double => 2,
            Kind::Number | Kind::Wide => 1 | 2,
            Kind::Bool => 4,
            Kind::Cell => 8,
        }
    }
}

/// The NaN-boxing scheme.
///
/// ```text
/// int32    number_tag | u32
/// double   bits - number_tag, wrapping     some bit of number_tag is set, but not all
/// bool     false_value | 0 or 1
/// cell     the pointer                     no bit of number_tag | other_tag is set
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Boxing {
    /// A run of set bits at the top of the word.
    pub number_tag: u64,
    /// Set in every value that is neither a number nor a cell.
    pub other_tag: u64,
    /// Even, and below 128.
    pub false_value: u64,
}

impl Boxing {
    pub fn not_cell_mask(&self) -> u64 {
        self.number_tag | self.other_tag
    }

    pub fn is(&self, kind: Kind, value: u64) -> bool {
        match kind {
            Kind::Int32 => value >= self.number_tag,
            Kind::Double => value & self.number_tag != 0 && value < self.number_tag,
            Kind::Number | Kind::Wide => value & self.number_tag != 0,
            Kind::Bool => value & !1 == self.false_value,
            Kind::Cell => value & self.not_cell_mask() == 0,
        }
    }

    pub fn boxed(&self, kind: Kind, bits: u64) -> u64 {
        match kind {
            Kind::Int32 => self.number_tag | u64::from(bits as u32),
            Kind::Number if f64::from_bits(bits).is_nan() => self.boxed(Kind::Double, CANONICAL_NAN),
            Kind::Double | Kind::Number => bits.wrapping_sub(self.number_tag),
            Kind::Bool => self.false_value | bits,
            Kind::Cell => bits,
            Kind::Wide if i32::try_from(bits as i64).is_ok() => self.boxed(Kind::Int32, bits),
            Kind::Wide => self.boxed(Kind::Double, (bits as i64 as f64).to_bits()),
        }
    }

    pub fn unboxed(&self, kind: Kind, value: u64) -> u64 {
        match kind {
            Kind::Int32 => u64::from(value as u32),
            Kind::Number if self.is(Kind::Int32, value) => f64::from(value as i32).to_bits(),
            Kind::Double | Kind::Number => value.wrapping_add(self.number_tag),
            Kind::Bool => value & 1,
            Kind::Cell | Kind::Wide => value,
        }
    }
}

/// The table from which `Is`, `Box`, `Unbox`, `Alloc` and `Barrier` are lowered.
#[derive(Debug)]
pub struct Layout {
    pub boxing: Boxing,
    /// For a size in bytes, the offset from `Context` of its cursor. The limit is the next word.
    pub cursor_offset: fn(bytes: u32) -> i32,
    /// Allocates when `cursor + bytes` exceeds the limit. It must not collect.
    pub refill: unsafe extern "C" fn(context: *mut u8, bytes: usize) -> *mut u8,
    /// The offset in a cell of the byte that is zero while the cell is young.
    pub age_offset: i32,
    /// Called when a young cell is stored in an old one. The slot is an address, or null.
    pub remember: unsafe extern "C" fn(context: *mut u8, owner: *mut u8, slot: *mut u8),
}
