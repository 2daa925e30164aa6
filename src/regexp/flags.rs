//! The flags of a regular expression.

use std::fmt::{self, Write};
use std::ops::BitOr;

use super::Error;
use crate::unicode::{CaseRule, Units};

/// A set of flags. Bit `n` stands for the `n`th of [`Flags::LETTERS`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default, Debug)]
pub struct Flags(pub u8);

impl Flags {
    /// In the order in which `RegExp.prototype.flags` spells them.
    pub const LETTERS: [u8; 8] = *b"dgimsuvy";

    pub const HAS_INDICES: Flags = Flags(1);
    pub const GLOBAL: Flags = Flags(1 << 1);
    pub const IGNORE_CASE: Flags = Flags(1 << 2);
    pub const MULTILINE: Flags = Flags(1 << 3);
    pub const DOT_ALL: Flags = Flags(1 << 4);
    pub const UNICODE: Flags = Flags(1 << 5);
    pub const UNICODE_SETS: Flags = Flags(1 << 6);
    pub const STICKY: Flags = Flags(1 << 7);

    pub fn parse(letters: Units) -> Result<Flags, Error> {
        let add = |flags: Flags, letter: u16| {
            Flags::from_letter(letter.into()).filter(|&flag| !flags.has(flag)).map(|flag| flags | flag)
        };
        letters
            .iter()
            .try_fold(Flags::default(), add)
            .filter(|flags| !(flags.has(Flags::UNICODE) && flags.has(Flags::UNICODE_SETS)))
            .ok_or_else(|| Error(format!("Invalid flags supplied to RegExp constructor '{letters}'")))
    }

    pub(super) fn from_letter(letter: u32) -> Option<Flags> {
        Flags::LETTERS.iter().position(|&known| u32::from(known) == letter).map(|bit| Flags(1 << bit))
    }

    /// Whether any of `flags` is set.
    #[inline]
    pub fn has(self, flags: Flags) -> bool {
        self.0 & flags.0 != 0
    }

    /// Whether the pattern and its input consist of code points, not of code units.
    #[inline]
    pub fn is_unicode(self) -> bool {
        self.has(Flags::UNICODE | Flags::UNICODE_SETS)
    }

    pub(super) fn case_rule(self) -> Option<CaseRule> {
        self.has(Flags::IGNORE_CASE).then_some(if self.is_unicode() { CaseRule::Fold } else { CaseRule::Upper })
    }
}

impl BitOr for Flags {
    type Output = Flags;

    #[inline]
    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        (0..8).filter(|bit| self.0 >> bit & 1 != 0).try_for_each(|bit| out.write_char(Flags::LETTERS[bit].into()))
    }
}
