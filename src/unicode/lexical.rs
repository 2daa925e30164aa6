//! The classes of characters that JavaScript's grammar names.

use super::table::Table;

/// 1 for `ID_Continue`, 2 for `ID_Start` (which implies it).
const IDENTIFIERS: Table<4> = Table(include_bytes!("tables/identifiers.bin"));

/// `IdentifierStartChar`: `ID_Start`, `$` and `_`.
#[inline]
pub fn is_id_start(point: u32) -> bool {
    match u8::try_from(point) {
        Ok(byte @ ..0x80) => byte.is_ascii_alphabetic() || byte == b'$' || byte == b'_',
        _ => IDENTIFIERS.step(point) == 2,
    }
}

/// `IdentifierPartChar`: `ID_Continue` (which has `_` and the joiners) and `$`.
#[inline]
pub fn is_id_continue(point: u32) -> bool {
    match u8::try_from(point) {
        Ok(byte @ ..0x80) => byte.is_ascii_alphanumeric() || byte == b'$' || byte == b'_',
        _ => IDENTIFIERS.step(point) != 0,
    }
}

/// `WhiteSpace`, which leaves out the line terminators.
#[inline]
pub const fn is_whitespace(point: u32) -> bool {
    matches!(point, 0x09 | 0x0B | 0x0C | 0x20 | 0xA0 | 0x1680 | 0x2000..=0x200A | 0x202F | 0x205F | 0x3000 | 0xFEFF)
}

/// `LineTerminator`.
#[inline]
pub const fn is_line_terminator(point: u32) -> bool {
    matches!(point, 0x0A | 0x0D | 0x2028 | 0x2029)
}

#[inline]
pub const fn is_lead_surrogate(point: u32) -> bool {
    matches!(point, 0xD800..=0xDBFF)
}

#[inline]
pub const fn is_trail_surrogate(point: u32) -> bool {
    matches!(point, 0xDC00..=0xDFFF)
}

/// The code point of a surrogate pair.
#[inline]
pub const fn combine_surrogates(lead: u32, trail: u32) -> u32 {
    0x10000 + ((lead - 0xD800) << 10) + (trail - 0xDC00)
}
