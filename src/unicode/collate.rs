//! Dictionary order, as the root collation of CLDR gives it for Latin text.
//!
//! Texts are compared by their letters first, then by their accents, then by their case. Punctuation and symbols come
//! before digits, and digits before letters. Other scripts follow, in the order of their lower-case code points.

use std::cmp::Ordering;

use super::normalize::{SYLLABLES, TRAIL_COUNT, base_of, decompose, decompose_point};
use super::{Case, Units};

const SYMBOLS: &str =
    "\t\n\u{B}\u{C}\r\u{85}\u{2028}\u{2029} _-‐‒–—―,;:!¡?¿.·'‹›\"«»()[]{}§¶@*/\\&#%‰†‡•`^°©®+±÷×<=>¬|¦~⁄";
const CURRENCIES: &str = "¤¢$£¥€₹";
const ALPHABET: &str = "0123456789abcdefghiıjklmnŋopqĸrstŧuvwxyzþ";
/// In rising order. Other marks follow.
const ACCENTS: &str = "\u{332}\u{313}\u{314}\u{301}\u{300}\u{306}\u{302}\u{30C}\u{30A}\u{342}\u{308}\u{30B}\u{303}\u{307}\
                       \u{338}\u{327}\u{328}\u{304}\u{335}\u{309}\u{30F}\u{311}\u{31B}";

/// The bands of primary weights. Each has room for all code points.
const LISTED_SYMBOL: u32 = 1 << 24;
const OTHER_SYMBOL: u32 = 2 << 24;
const CURRENCY: u32 = 3 << 24;
/// Plus its count of digits, before the digits of a number.
const NUMBER: u32 = 4 << 24;
const LISTED_LETTER: u32 = 0xF0 << 24;
const OTHER_LETTER: u32 = 0xF1 << 24;

/// The letters from U+00C0 to U+00FF without their accents, where that leaves one.
const UNACCENTED: &[u8; 64] = b"AAAAAA\0CEEEEIIIIDNOOOOO\0OUUUUY\0\0aaaaaa\0ceeeeiiiidnooooo\0ouuuuy\0y";

/// The primary weight of each common character, in a byte. It is 0 for those that need more care.
const RANKS: [u8; 256] = {
    let (mut ranks, mut rank) = ([0; 256], 0);
    let mut lists: &[&str] = &[SYMBOLS, CURRENCIES, ALPHABET];
    while let [list, other_lists @ ..] = lists {
        let mut bytes = list.as_bytes();
        while let [byte, rest @ ..] = bytes {
            if byte.is_ascii() {
                rank += 1;
                (ranks[*byte as usize], ranks[byte.to_ascii_uppercase() as usize]) = (rank, rank);
            }
            bytes = rest;
        }
        lists = other_lists;
    }
    let mut index = 0;
    while index < UNACCENTED.len() {
        ranks[0xC0 + index] = ranks[UNACCENTED[index] as usize];
        index += 1;
    }
    ranks
};

/// The options of `Intl.Collator` that bear on the order.
#[derive(Clone, Copy, Debug)]
pub struct Collator {
    /// Whether runs of digits are compared as numbers.
    pub numeric: bool,
    pub accents_matter: bool,
    pub case_matters: bool,
    pub upper_first: bool,
    pub ignore_punctuation: bool,
}

impl Default for Collator {
    fn default() -> Collator {
        Collator {
            numeric: false,
            accents_matter: true,
            case_matters: true,
            upper_first: false,
            ignore_punctuation: false,
        }
    }
}

/// The weights of a text: of its letters, its accents and its cases.
type Key = [Vec<u32>; 3];

impl Collator {
    pub fn compare(self, a: Units, b: Units) -> Ordering {
        if let Some(order) = self.compare_simply(a, b) {
            return order;
        }
        // What both start with decides nothing, up to a plain letter: no mark or number reaches across one.
        let shared = a.iter().zip(b.iter()).take_while(|(x, y)| x == y).count();
        let is_break = |text: Units, index: usize| {
            text.get(index).is_none_or(|unit| u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_alphabetic()))
        };
        let start = (1..=shared).rfind(|&index| is_break(a, index) && is_break(b, index)).unwrap_or(0);
        self.key(a.slice(start..a.len())).cmp(&self.key(b.slice(start..b.len())))
    }

    /// Whether the code unit is part of a number.
    fn is_digit(self, unit: u16) -> bool {
        self.numeric && (0x30..=0x39).contains(&unit)
    }

    /// Decides without allocating, if the common characters settle it.
    fn compare_simply(self, a: Units, b: Units) -> Option<Ordering> {
        let rank = |unit: u16| simple_rank(unit).filter(|_| !self.ignore_punctuation);
        let (mut i, mut j) = (0, 0);
        let (mut by_case, mut accents_differ) = (Ordering::Equal, false);
        while let (Some(x), Some(y)) = (a.get(i), b.get(j)) {
            let order = if self.is_digit(x) && self.is_digit(y) {
                let (first, second) = (self.take_number(a, &mut i)?, self.take_number(b, &mut j)?);
                first.len().cmp(&second.len()).then(first.cmp(&second))
            } else {
                (i, j) = (i + 1, j + 1);
                if x == y && !self.numeric {
                    continue;
                }
                accents_differ |= x != y && ((x ^ y) != 0x20 || x > 0xFF);
                by_case = by_case.then(if self.upper_first { x.cmp(&y) } else { y.cmp(&x) });
                let block = |unit: u16| {
                    SYLLABLES.contains(&unit.into()).then(|| (u32::from(unit) - SYLLABLES.start) / TRAIL_COUNT)
                };
                match (block(x), block(y)) {
                    (Some(first), Some(second)) if first != second => first.cmp(&second),
                    _ => rank(x)?.cmp(&rank(y)?),
                }
            };
            if order.is_ne() {
                return Some(order);
            }
        }
        match a.get(i).or(b.get(j)) {
            Some(extra) => rank(extra).map(|_| (a.len() - i).cmp(&(b.len() - j))),
            None if accents_differ => None,
            None => Some(if self.case_matters { by_case } else { Ordering::Equal }),
        }
    }

    /// The digits from `position` on without their leading zeros, unless something unusual follows them.
    fn take_number<'a>(self, text: Units<'a>, position: &mut usize) -> Option<Units<'a>> {
        let end = (*position..text.len()).find(|&index| !self.is_digit(text.at(index))).unwrap_or(text.len());
        let start = (*position..end).find(|&index| text.at(index) != 0x30).unwrap_or(end);
        *position = end;
        text.get(end).is_none_or(|next| (0x20..0x7F).contains(&next)).then(|| text.slice(start..end))
    }

    fn key(self, text: Units) -> Key {
        let mut key = Key::default().map(|_| Vec::with_capacity(2 * text.len()));
        let (mut points, mut parts) = (Vec::with_capacity(text.len()), Vec::new());
        decompose(text, false, &mut points);
        for (point, _) in points {
            decompose_point(point, true, &mut parts);
            parts.drain(..).for_each(|(part, class)| self.weigh(part, class != 0, part != point, &mut key));
        }
        if self.numeric {
            key = numbers_by_value(key);
        }
        key[0].retain(|&weight| weight != 0);
        key[1].retain(|_| self.accents_matter);
        key[2].retain(|&weight| self.case_matters && weight != 0);
        key
    }

    /// Adds a weight at each level for each element of a character. A `variant` came by compatibility decomposition.
    fn weigh(self, point: u32, is_mark: bool, variant: bool, key: &mut Key) {
        let mut push = |weights: [u32; 3]| key.iter_mut().zip(weights).for_each(|(level, weight)| level.push(weight));
        let character = char::from_u32(point).unwrap_or(char::REPLACEMENT_CHARACTER);
        if is_mark {
            return push([0, 2 + index_in(ACCENTS, character).unwrap_or(point), 0]);
        }
        let is_invisible = matches!(point, 0xAD | 0x200B..=0x200F | 0xFE00..=0xFE0F | 0xFEFF);
        if is_invisible || character.is_control() && !character.is_whitespace() {
            return;
        }
        let case =
            1 + 2 * u32::from(character.is_uppercase() != self.upper_first) + u32::from(variant && self.accents_matter);
        let lower = character.to_lowercase().next().unwrap_or(character);
        // Some characters are sorted as others with an accent, though Unicode does not decompose them.
        let (letters, accent) = match lower {
            'ß' => ("ss", lower),
            'æ' => ("ae", lower),
            'œ' => ("oe", lower),
            'ð' => ("d", lower),
            'ø' => ("o", '\u{338}'),
            'đ' => ("d", '\u{335}'),
            'ħ' => ("h", '\u{335}'),
            'ł' => ("l", '\u{335}'),
            '‘'..='‛' => ("'", lower),
            '“'..='‟' => ("\"", lower),
            'ς' => ("σ", '\0'),
            _ => ("", '\0'),
        };
        for (index, letter) in letters.chars().chain(letters.is_empty().then_some(lower)).enumerate() {
            let weight = primary(letter);
            if self.ignore_punctuation && weight < primary('`') {
                return;
            }
            push([weight, 1, case]);
            if index == 0 && accent != '\0' {
                push([0, 2 + index_in(ACCENTS, accent).unwrap_or(accent.into()), 0]);
            }
        }
    }
}

/// A number in the order of the primary weights, for a character that has just one and is common or a letter.
#[inline]
fn simple_rank(unit: u16) -> Option<u16> {
    if let Some(&rank) = RANKS.get(usize::from(unit)) {
        return (rank != 0).then_some(rank.into());
    }
    match base_of(unit)? {
        base @ ..0x100 => Some(RANKS[usize::from(base)].into()).filter(|&rank| rank != 0),
        base => Case::Lower
            .convert_simply(base)
            .filter(|&lower| char::from_u32(lower.into()).is_some_and(char::is_alphabetic)),
    }
}

fn index_in(list: &str, character: char) -> Option<u32> {
    list.find(character).map(|index| index as u32)
}

fn primary(character: char) -> u32 {
    let unlisted = if character.is_alphanumeric() { OTHER_LETTER } else { OTHER_SYMBOL };
    [(ALPHABET, LISTED_LETTER), (SYMBOLS, LISTED_SYMBOL), (CURRENCIES, CURRENCY)]
        .into_iter()
        .find_map(|(list, band)| Some(band + index_in(list, character)?))
        .unwrap_or(unlisted + u32::from(character))
}

/// Drops each number's leading zeros, and puts its length before it.
fn numbers_by_value(key: Key) -> Key {
    let is_digit = |weight: u32| (LISTED_LETTER..LISTED_LETTER + 10).contains(&weight);
    let mut result = Key::default();
    let mut end = 0;
    for run in key[0].chunk_by(|&a, &b| is_digit(a) && is_digit(b)) {
        end += run.len();
        let length = run.len() - run[..run.len() - 1].iter().take_while(|&&weight| weight == LISTED_LETTER).count();
        if is_digit(run[0]) {
            result[0].push(NUMBER + length as u32);
        }
        result.iter_mut().zip(&key).for_each(|(level, weights)| level.extend(&weights[end - length..end]));
    }
    result
}
