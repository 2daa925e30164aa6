//! What follows a backslash, and group names.

use super::class::Members;
use super::{Parsed, Parser, Reference};
use crate::regexp::Flags;
use crate::regexp::set::{CharSet, MAX_POINT};
use crate::regexp::tree::Node;
use crate::unicode::{
    CaseRule, Property, combine_surrogates, is_id_continue, is_id_start, is_lead_surrogate, is_trail_surrogate,
};

impl Parser<'_> {
    pub(super) fn atom_escape(&mut self) -> Parsed<Node> {
        self.at += 1;
        if let Some(reference) = self.reference()? {
            self.references.push(reference);
            return Ok(Node::BackReference { index: self.references.len() as u32 - 1, case: self.case() });
        }
        match self.class_escape("Invalid property name")? {
            Some(members) => Ok(members.into_node(self.case(), self.backward)),
            None => Ok(Node::character(self.character_escape(false)?, self.case())),
        }
    }

    fn reference(&mut self) -> Parsed<Option<Reference>> {
        match self.peek() {
            Some(b'1'..=b'9') => {
                let groups = u64::from(self.census().groups);
                match self.attempt(|parser| parser.number(10, usize::MAX).filter(|&group| group <= groups)) {
                    None if self.unicode() => Err("Invalid escape"),
                    group => Ok(group.map(|group| Reference::Number(group as u32))),
                }
            }
            Some(b'k') if self.unicode() || self.census().has_names => {
                if !self.eat("k<") {
                    return Err("Invalid named reference");
                }
                Ok(Some(Reference::Name(self.group_name()?)))
            }
            _ => Ok(None),
        }
    }

    /// `\d`, `\s`, `\w`, `\p{…}` and their complements, closed under the case rule.
    pub(super) fn class_escape(&mut self, bad_property: &'static str) -> Parsed<Option<Members>> {
        let Some(letter) = self.peek() else { return Ok(None) };
        let negated = letter.is_ascii_uppercase();
        let set = match letter.to_ascii_lowercase() {
            b'd' => CharSet::digits(),
            b's' => CharSet::spaces(),
            b'w' => CharSet::word_characters().closed_under(self.case().filter(|&rule| rule == CaseRule::Fold)),
            b'p' if self.unicode() => {
                let members = self.property(negated).ok_or(bad_property)?;
                return self.spend(members.size()).map(|()| Some(members));
            }
            _ => return Ok(None),
        };
        self.at += 1;
        Ok(Some(if negated { set.complement() } else { set }.into()))
    }

    fn property(&mut self, negated: bool) -> Option<Members> {
        self.at += 1;
        self.eat("{").then_some(())?;
        let mut expression = String::new();
        while !self.eat("}") {
            expression.push(self.peek()?.into());
            self.at += 1;
        }
        let property = Property::find(&expression)?;
        let sets = self.flags.has(Flags::UNICODE_SETS);
        if property.is_of_strings() {
            let allowed = sets && !negated;
            let strings = if self.check_only { vec![Vec::new()] } else { property.strings() };
            return allowed.then(|| Members::of_strings(strings, self.case()));
        }
        let set = if self.check_only { CharSet::default() } else { CharSet::new(property.ranges()) };
        // Ignoring case, `\P` takes the complement first under `u`, and last under `v`.
        let set = match (negated, sets) {
            (false, _) => set.closed_under(self.case()),
            (true, false) => set.complement().closed_under(self.case()),
            (true, true) => set.closed_under(self.case()).complement(),
        };
        Some(set.into())
    }

    pub(super) fn character_escape(&mut self, in_class: bool) -> Parsed<u32> {
        let unicode = self.unicode();
        let letter = self.peek().ok_or("\\ at end of pattern")?;
        if let Some(index) = b"tnvfr".iter().position(|&known| known == letter) {
            self.at += 1;
            return Ok(0x09 + index as u32);
        }
        let special = match letter {
            b'b' if in_class => {
                self.at += 1;
                Some(0x08)
            }
            b'c' => return self.control_escape(in_class),
            b'0'..=b'9' if unicode && (letter != b'0' || self.peek_at(1).is_some_and(|next| next.is_ascii_digit())) => {
                return Err("Invalid decimal escape");
            }
            b'0'..=b'7' => self.number(8, if letter <= b'3' { 3 } else { 2 }).map(|value| value as u32),
            b'x' => self.attempt(|parser| parser.hex_after("x", 2)),
            b'u' => match self.attempt(|parser| parser.unicode_escape(unicode)) {
                None if unicode => return Err("Invalid Unicode escape"),
                point => point,
            },
            _ => None,
        };
        let stands_for_itself = if unicode {
            b"^$\\.*+?()[]{}|/".contains(&letter) || in_class && letter == b'-'
        } else {
            letter != b'k' || !self.census().has_names
        };
        special.or_else(|| self.take().filter(|_| stands_for_itself)).ok_or("Invalid escape")
    }

    fn control_escape(&mut self, in_class: bool) -> Parsed<u32> {
        let lenient = in_class && !self.unicode();
        match self.peek_at(1) {
            Some(letter) if letter.is_ascii_alphabetic() || lenient && (letter.is_ascii_digit() || letter == b'_') => {
                self.at += 2;
                Ok(u32::from(letter % 32))
            }
            _ if self.unicode() => Err("Invalid Unicode escape"),
            // The backslash stands for itself, and the `c` is read next.
            _ => Ok(b'\\'.into()),
        }
    }

    /// `prefix` and exactly `digits` hexadecimal digits.
    fn hex_after(&mut self, prefix: &str, digits: usize) -> Option<u32> {
        let end = self.at + prefix.len() + digits;
        self.eat(prefix).then_some(())?;
        self.number(16, digits).filter(|_| self.at == end).map(|value| value as u32)
    }

    fn unicode_escape(&mut self, unicode: bool) -> Option<u32> {
        if unicode && self.eat("u{") {
            let point = self.number(16, usize::MAX).filter(|&point| point <= MAX_POINT.into())?;
            return self.eat("}").then_some(point as u32);
        }
        let unit = self.hex_after("u", 4)?;
        if unicode
            && is_lead_surrogate(unit)
            && let Some(trail) =
                self.attempt(|parser| parser.hex_after("\\u", 4).filter(|&unit| is_trail_surrogate(unit)))
        {
            return Some(combine_surrogates(unit, trail));
        }
        Some(unit)
    }

    /// A name and its closing `>`.
    pub(super) fn group_name(&mut self) -> Parsed<Vec<u32>> {
        let mut name = Vec::new();
        while name.is_empty() || !self.eat(">") {
            let point = if self.eat("\\") {
                Some(self.unicode_escape(true).ok_or("Invalid Unicode escape")?)
            } else {
                self.take_point(true)
            };
            let allowed = if name.is_empty() { is_id_start } else { is_id_continue };
            name.push(point.filter(|&point| allowed(point)).ok_or("Invalid capture group name")?);
        }
        Ok(name)
    }
}
