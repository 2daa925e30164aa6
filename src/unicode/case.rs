//! Changing case, and which characters a regular expression takes for the same when it ignores case.
//!
//! Characters with one canonical form are linked in a cycle of two to four, their *orbit*. Matching never needs the
//! form itself: a set is closed by following the links, and two characters are equal if one leads to the other.

use super::table::{Table, field};
use super::{Text, Units};

const CAPITAL_SIGMA: u16 = 0x3A3;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Case {
    Lower,
    Upper,
}

impl Case {
    /// Whether a character's conversion may depend on others, of which none is beyond a space.
    pub fn needs_context(self, text: Units) -> bool {
        self == Case::Lower && text.find(Units::Utf16(&[CAPITAL_SIGMA]), 0).is_some()
    }

    /// Appends `text` in this case. Lone surrogates stay.
    pub fn convert(self, text: Units, out: &mut Text) {
        if self.needs_context(text) {
            return Case::lower_in_context(text, out);
        }
        let mut position = 0;
        while let Some(unit) = text.get(position) {
            if let Some(unit) = self.convert_simply(unit) {
                out.push(unit);
                position += 1;
                continue;
            }
            let point = text.code_point_at(position).unwrap_or_default();
            position += 1 + usize::from(point > 0xFFFF);
            match (char::from_u32(point), self) {
                (Some(other), Case::Lower) => other.to_lowercase().for_each(|part| out.push_code_point(part.into())),
                (Some(other), Case::Upper) => other.to_uppercase().for_each(|part| out.push_code_point(part.into())),
                (None, _) => out.push_code_point(point),
            }
        }
    }

    /// The commonest alphabets have their cases at a fixed distance, which spares a search of `std`'s tables.
    #[inline]
    pub(super) fn convert_simply(self, unit: u16) -> Option<u16> {
        let upper = match unit {
            0x41..=0x5A | 0xC0..=0xD6 | 0xD8..=0xDE | 0x391..=0x3A1 | 0x3A3..=0x3AB | 0x410..=0x42F => unit,
            0x61..=0x7A | 0xE0..=0xF6 | 0xF8..=0xFE | 0x3B1..=0x3C1 | 0x3C3..=0x3CB | 0x430..=0x44F => unit - 0x20,
            ..0xB5 | 0x590..0x10A0 | 0x2000..0x2100 | 0x2E00..0xA640 | 0xAC00..0xD800 => return Some(unit),
            _ => return None,
        };
        Some(if self == Case::Upper { upper } else { upper + 0x20 })
    }

    /// Only whole strings get the final sigma from `std`. That rule does not look across a lone surrogate.
    fn lower_in_context(text: Units, out: &mut Text) {
        let mut points = char::decode_utf16(text.iter());
        loop {
            let mut lone = None;
            let run: String =
                points.by_ref().map_while(|point| point.map_err(|error| lone = Some(error)).ok()).collect();
            out.push_str(&run.to_lowercase());
            let Some(lone) = lone else { return };
            out.push(lone.unpaired_surrogate());
        }
    }
}

/// Runs of links: the first code point, the number of further ones, and where the first leads. The others follow in
/// step, unless the first leads to its successor: then the run consists of neighbours that lead to each other.
const FOLD_ORBITS: Table<7> = Table(include_bytes!("tables/fold_orbits.bin"));
const UPPER_ORBITS: Table<7> = Table(include_bytes!("tables/upper_orbits.bin"));

/// The two definitions of `Canonicalize`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CaseRule {
    /// Simple case folding, under the flags `u` and `v`.
    Fold,
    /// Upper-casing within the basic plane, and never into ASCII.
    Upper,
}

impl CaseRule {
    /// The runs that overlap `low..=high`, as their first and last code point and the first one's link.
    fn runs(self, low: u32, high: u32) -> impl Iterator<Item = (u32, u32, u32)> {
        let table = if self == CaseRule::Fold { FOLD_ORBITS } else { UPPER_ORBITS };
        let decode = |row: &[u8; 7]| (field(&row[..3]), field(&row[..3]) + u32::from(row[3]), field(&row[4..]));
        table.rows_from(low).iter().map(decode).take_while(move |run| run.0 <= high).filter(move |run| run.1 >= low)
    }

    /// The members of an orbit, starting with `point`.
    pub fn orbit(self, point: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(point), move |&member| {
            let (first, _, link) = self.runs(member, member).next()?;
            let next = if link == first + 1 { first + ((member - first) ^ 1) } else { link + (member - first) };
            (next != point).then_some(next)
        })
    }

    /// Appends ranges that, together with `low..=high`, cover the next member of each orbit that meets it.
    pub fn follow_links(self, low: u32, high: u32, out: &mut Vec<(u32, u32)>) {
        for (first, last, link) in self.runs(low, high) {
            let (from, to) = (low.max(first) - first, high.min(last) - first);
            let paired = link == first + 1 && last > first;
            let range = if paired { (first + (from & !1), first + (to | 1)) } else { (link + from, link + to) };
            if range.0 < low || range.1 > high {
                out.push(range);
            }
        }
    }
}
