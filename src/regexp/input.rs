//! Reading the text being matched.

use super::tree::Assertion;
use crate::unicode::{
    CaseRule, CodeUnit, combine_surrogates, is_lead_surrogate, is_line_terminator, is_trail_surrogate,
};

/// Whether `position` lies between the halves of a surrogate pair.
#[inline(always)]
pub fn splits_pair<U: CodeUnit>(text: &[U], position: usize) -> bool {
    size_of::<U>() == 2
        && text.get(position).is_some_and(|&unit| is_trail_surrogate(unit.into()))
        && position > 0
        && is_lead_surrogate(text[position - 1].into())
}

/// The character next to `position`, and the position beyond it. With `points` a surrogate pair is one character.
#[inline(always)]
pub fn step<U: CodeUnit>(text: &[U], position: usize, backward: bool, points: bool) -> Option<(u32, usize)> {
    let (index, next) = if backward { (position.checked_sub(1)?, position - 1) } else { (position, position + 1) };
    let unit = (*text.get(index)?).into();
    if points && splits_pair(text, next) {
        let point = combine_surrogates(text[next - 1].into(), text[next].into());
        return Some((point, if backward { next - 1 } else { next + 1 }));
    }
    Some((unit, next))
}

#[inline(always)]
pub fn holds<U: CodeUnit>(assertion: Assertion, text: &[U], position: usize) -> bool {
    let unit = |index: usize| text.get(index).map(|unit| unit.unit());
    let (before, after) = (unit(position.wrapping_sub(1)), unit(position));
    match assertion {
        Assertion::TextStart => before.is_none(),
        Assertion::TextEnd => after.is_none(),
        Assertion::LineStart => before.is_none_or(|unit| is_line_terminator(unit.into())),
        Assertion::LineEnd => after.is_none_or(|unit| is_line_terminator(unit.into())),
        Assertion::WordBoundary { negated, folded } => {
            let is_word = |unit: u16| match u8::try_from(unit) {
                Ok(byte) => byte.is_ascii_alphanumeric() || byte == b'_',
                // The long s and the Kelvin sign.
                Err(_) => folded && matches!(unit, 0x017F | 0x212A),
            };
            (before.is_some_and(is_word) != after.is_some_and(is_word)) != negated
        }
    }
}

/// Matches `captured` once more at `position`, and returns the position beyond it.
pub fn match_again<U: CodeUnit>(
    text: &[U],
    position: usize,
    captured: &[U],
    case: Option<CaseRule>,
    backward: bool,
    points: bool,
) -> Option<usize> {
    // No orbit mixes the basic plane with the others, so equal texts have equal lengths.
    let start = if backward { position.checked_sub(captured.len())? } else { position };
    let found = text.get(start..start + captured.len())?;
    let beyond = if backward { start } else { start + captured.len() };
    if points && splits_pair(text, beyond) {
        return None;
    }
    let Some(rule) = case else { return (found == captured).then_some(beyond) };
    let mut index = 0;
    while let Some((wanted, next)) = step(captured, index, false, points) {
        let (present, _) = step(found, index, false, points)?;
        rule.orbit(wanted).find(|&member| member == present)?;
        index = next;
    }
    Some(beyond)
}
