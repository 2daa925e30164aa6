//! The normalization forms of UAX #15.

use super::table::{Table, Varints};
use super::{CodeUnit, Text, Units};
use crate::sort::Order;
use crate::with_units;

const COMBINING_CLASSES: Table<4> = Table(include_bytes!("tables/combining_classes.bin"));
/// A code point and the offset of its mapping in [`DECOMPOSITIONS`].
const DECOMPOSITION_INDEX: Table<5> = Table(include_bytes!("tables/decomposition_index.bin"));
/// Twice the number of parts, plus one for a compatibility mapping; then the parts.
const DECOMPOSITIONS: &[u8] = include_bytes!("tables/decompositions.bin");
/// Two code points and their primary composite.
const COMPOSITIONS: Table<9> = Table(include_bytes!("tables/compositions.bin"));

// Hangul syllables are numbered by their leading consonant, vowel and optional trailing consonant.
pub(super) const SYLLABLES: std::ops::Range<u32> = 0xAC00..0xD7A4;
const LEADS: std::ops::Range<u32> = 0x1100..0x1113;
const VOWELS: std::ops::Range<u32> = 0x1161..0x1176;
const NO_TRAIL: u32 = 0x11A7;
const VOWEL_COUNT: u32 = 21;
pub(super) const TRAIL_COUNT: u32 = 28;

/// No code point below this one has a combining class or composes with the one before it.
const FIRST_MARK: u32 = 0x300;

/// The marks, and what has a decomposition of either kind.
static DECOMPOSABLE: UnitSet = UnitSet::new(false);
/// The marks, what composes with the character before it, and what decomposes for good.
static UNSTABLE: UnitSet = UnitSet::new(true);

/// A bit for each code unit before the ideographs, derived from the tables, so that ordinary text searches none of them.
struct UnitSet {
    bits: [u8; UnitSet::END / 8],
    has_syllables: bool,
}

impl UnitSet {
    const END: usize = 0x3400;

    const fn new(is_composed: bool) -> UnitSet {
        let mut set = UnitSet { bits: [0; _], has_syllables: !is_composed };
        let mut row = 0;
        while let Some(point) = DECOMPOSITION_INDEX.field_at(row, 0, 3) {
            let is_canonical =
                matches!(DECOMPOSITION_INDEX.field_at(row, 3, 2), Some(at) if DECOMPOSITIONS[at] & 1 == 0);
            set.put(point, point + 1, is_canonical || !is_composed);
            row += 1;
        }
        row = 0;
        while let (true, Some(composite)) = (is_composed, COMPOSITIONS.field_at(row, 6, 3)) {
            set.put(composite, composite + 1, false);
            row += 1;
        }
        while let (1.., Some(second)) = (row, COMPOSITIONS.field_at(row.saturating_sub(1), 3, 3)) {
            set.put(second, second + 1, true);
            row -= 1;
        }
        while let (Some(start), Some(end)) =
            (COMBINING_CLASSES.field_at(row, 0, 3), COMBINING_CLASSES.field_at(row + 1, 0, 3))
        {
            if !matches!(COMBINING_CLASSES.field_at(row, 3, 1), Some(0)) {
                set.put(start, end, true);
            }
            row += 1;
        }
        set.put(VOWELS.start as usize, (NO_TRAIL + TRAIL_COUNT) as usize, is_composed);
        set
    }

    const fn put(&mut self, mut start: usize, end: usize, is_member: bool) {
        while start < end && start < UnitSet::END {
            self.bits[start / 8] = self.bits[start / 8] & !(1 << (start % 8)) | (is_member as u8) << (start % 8);
            start += 1;
        }
    }

    #[inline]
    fn may_have(&self, unit: u16) -> bool {
        match self.bits.get(usize::from(unit) / 8) {
            Some(byte) => byte >> (unit % 8) & 1 != 0,
            None if SYLLABLES.contains(&unit.into()) => self.has_syllables,
            None => unit >= 0xA000,
        }
    }
}

/// The character that is left of this one without its marks, unless it is a mark or decomposes in another way.
pub(super) fn base_of(unit: u16) -> Option<u16> {
    if !DECOMPOSABLE.may_have(unit) {
        return Some(unit);
    }
    let mut mapping = Varints(&DECOMPOSITIONS[DECOMPOSITION_INDEX.find([unit.into()])? as usize..]);
    let (header, first, mark) = (mapping.next()?, mapping.next()?, mapping.next()?);
    (header == 4 && COMBINING_CLASSES.step(mark) != 0).then(|| base_of(first.try_into().ok()?))?
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum NormalForm {
    Nfc,
    Nfd,
    Nfkc,
    Nfkd,
}

impl NormalForm {
    /// Whether the code unit stays as it is unless a mark follows, and leaves what precedes it alone.
    #[inline]
    fn is_plain(self, unit: u16) -> bool {
        match self {
            _ if unit < 0xA0 => true,
            NormalForm::Nfc => !UNSTABLE.may_have(unit),
            NormalForm::Nfd | NormalForm::Nfkd => !DECOMPOSABLE.may_have(unit),
            NormalForm::Nfkc => !UNSTABLE.may_have(unit) && !DECOMPOSABLE.may_have(unit),
        }
    }

    /// Whether `text` is so plain that it must be in this form.
    pub fn trivially_holds(self, text: Units) -> bool {
        with_units!(text, |units| units.iter().all(|unit| self.is_plain(unit.unit())))
    }

    /// Whether, in every form, the text before this code unit and that from it on can be normalized apart. The
    /// starters of the basic plane that compose with what precedes them all lie in the range left out here.
    pub fn surely_starts_segment(unit: u16) -> bool {
        let mut points = Vec::new();
        decompose_point(unit.into(), true, &mut points);
        matches!(points[0], (..0x900 | 0x2000..0xD800 | 0xE000.., 0))
    }

    pub fn apply(self, mut text: Units) -> Text {
        let mut result = Text::with_capacity(text.len());
        let mut points = Vec::new();
        while let Some(first) = text.iter().position(|unit| !self.is_plain(unit)) {
            let end = (first..text.len()).find(|&index| self.is_plain(text.at(index))).unwrap_or(text.len());
            let start = first.saturating_sub(1);
            result.push_units(text.slice(0..start));
            decompose(text.slice(start..end), matches!(self, NormalForm::Nfkc | NormalForm::Nfkd), &mut points);
            if matches!(self, NormalForm::Nfc | NormalForm::Nfkc) {
                compose(&mut points);
            }
            points.drain(..).for_each(|(point, _)| result.push_code_point(point));
            text = text.slice(end..text.len());
        }
        result.push_units(text);
        result
    }
}

/// Fills `points` with the full decomposition in canonical order, each code point with its combining class.
pub(super) fn decompose(text: Units, compatibility: bool, points: &mut Vec<(u32, u8)>) {
    text.code_points().for_each(|point| decompose_point(point, compatibility, points));
    for marks in points.split_mut(|&(_, class)| class == 0) {
        marks.order_by_key(|&(_, class)| class);
    }
}

pub(super) fn decompose_point(point: u32, compatibility: bool, out: &mut Vec<(u32, u8)>) {
    if u16::try_from(point).is_ok_and(|unit| !DECOMPOSABLE.may_have(unit)) {
        return out.push((point, 0));
    }
    if SYLLABLES.contains(&point) {
        let (pair, trail) = ((point - SYLLABLES.start) / TRAIL_COUNT, (point - SYLLABLES.start) % TRAIL_COUNT);
        out.extend([(LEADS.start + pair / VOWEL_COUNT, 0), (VOWELS.start + pair % VOWEL_COUNT, 0)]);
        return out.extend((trail != 0).then_some((NO_TRAIL + trail, 0)));
    }
    let mut mapping = Varints(DECOMPOSITION_INDEX.find([point]).map_or(&[], |at| &DECOMPOSITIONS[at as usize..]));
    match mapping.next() {
        Some(header) if compatibility || header & 1 == 0 => {
            mapping.take(header as usize >> 1).for_each(|part| decompose_point(part, compatibility, out));
        }
        _ => out.push((point, COMBINING_CLASSES.step(point))),
    }
}

fn compose(points: &mut Vec<(u32, u8)>) {
    let (mut kept, mut starter) = (0, None::<usize>);
    for index in 0..points.len() {
        let (point, class) = points[index];
        if let Some(starter) = starter
            && point >= FIRST_MARK
            && (starter + 1 == kept || points[kept - 1].1 < class)
            && let Some(composite) = composite(points[starter].0, point)
        {
            points[starter].0 = composite;
            continue;
        }
        if class == 0 {
            starter = Some(kept);
        }
        points[kept] = (point, class);
        kept += 1;
    }
    points.truncate(kept);
}

fn composite(first: u32, second: u32) -> Option<u32> {
    if LEADS.contains(&first) && VOWELS.contains(&second) {
        Some(SYLLABLES.start + ((first - LEADS.start) * VOWEL_COUNT + second - VOWELS.start) * TRAIL_COUNT)
    } else if SYLLABLES.contains(&first) && (NO_TRAIL + 1..NO_TRAIL + TRAIL_COUNT).contains(&second) {
        (first - SYLLABLES.start).is_multiple_of(TRAIL_COUNT).then_some(first + second - NO_TRAIL)
    } else {
        COMPOSITIONS.find([first, second])
    }
}
