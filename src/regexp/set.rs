//! Sets of code points.

use crate::unicode::CaseRule;

pub const MAX_POINT: u32 = 0x10FFFF;

/// Inclusive ranges in rising order, of which no two touch.
#[derive(Clone, PartialEq, Eq, Default, Debug)]
pub struct CharSet(Vec<(u32, u32)>);

impl CharSet {
    /// The union of any ranges.
    pub fn new(mut ranges: Vec<(u32, u32)>) -> CharSet {
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1 + 1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        CharSet(ranges)
    }

    pub fn single(point: u32) -> CharSet {
        CharSet(vec![(point, point)])
    }

    pub fn digits() -> CharSet {
        CharSet(vec![(0x30, 0x39)])
    }

    pub fn word_characters() -> CharSet {
        CharSet(vec![(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)])
    }

    pub fn line_terminators() -> CharSet {
        CharSet(vec![(0x0A, 0x0A), (0x0D, 0x0D), (0x2028, 0x2029)])
    }

    pub fn spaces() -> CharSet {
        let singles = [0x20, 0xA0, 0x1680, 0x202F, 0x205F, 0x3000, 0xFEFF].map(|point| (point, point));
        CharSet::new([&singles[..], &[(0x09, 0x0D), (0x2000, 0x200A), (0x2028, 0x2029)]].concat())
    }

    pub fn ranges(&self) -> &[(u32, u32)] {
        &self.0
    }

    pub fn points(&self) -> impl Iterator<Item = u32> {
        self.0.iter().flat_map(|&(low, high)| low..=high)
    }

    pub fn contains(&self, point: u32) -> bool {
        self.0.get(self.0.partition_point(|range| range.1 < point)).is_some_and(|range| range.0 <= point)
    }

    pub fn complement(&self) -> CharSet {
        let starts = std::iter::once(0).chain(self.0.iter().map(|range| range.1 + 1));
        let ends = self.0.iter().map(|range| range.0).chain([MAX_POINT + 1]);
        CharSet(starts.zip(ends).filter(|(start, end)| start < end).map(|(start, end)| (start, end - 1)).collect())
    }

    pub fn union(&self, other: &CharSet) -> CharSet {
        CharSet::new([self.ranges(), other.ranges()].concat())
    }

    pub fn difference(&self, other: &CharSet) -> CharSet {
        self.complement().union(other).complement()
    }

    /// The members within `low..=high`.
    pub fn clipped(&self, low: u32, high: u32) -> CharSet {
        let clip = |range: &(u32, u32)| (range.0.max(low), range.1.min(high));
        CharSet(self.0.iter().map(clip).filter(|range| range.0 <= range.1).collect())
    }

    /// Adds all that equals a member under `rule`.
    pub fn closed_under(mut self, rule: Option<CaseRule>) -> CharSet {
        let Some(rule) = rule else { return self };
        loop {
            let mut ranges = self.0.clone();
            self.0.iter().for_each(|&(low, high)| rule.follow_links(low, high, &mut ranges));
            let larger = CharSet::new(ranges);
            if larger == self {
                return self;
            }
            self = larger;
        }
    }
}
