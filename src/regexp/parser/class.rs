//! Character classes, in the classic syntax and in that of the `v` flag.

use super::{OP_BYTES, Parsed, Parser, TERM_BYTES};
use crate::regexp::Flags;
use crate::regexp::set::CharSet;
use crate::regexp::tree::Node;
use crate::sort::Order;
use crate::unicode::CaseRule;

const UNTERMINATED: &str = "Unterminated character class";
const BAD_OPERATION: &str = "Invalid set operation in character class";
const BAD_CHARACTER: &str = "Invalid character in character class";

/// What a class matches, closed under the case rule.
#[derive(Default)]
pub(super) struct Members {
    points: CharSet,
    /// Those of any length but one: sorted, and each character the least of its orbit.
    strings: Vec<Vec<u32>>,
    /// `MayContainStrings`, which goes by the syntax.
    may_have_strings: bool,
}

impl From<CharSet> for Members {
    fn from(points: CharSet) -> Members {
        Members { points, ..Members::default() }
    }
}

impl Members {
    pub(super) fn of_strings(mut strings: Vec<Vec<u32>>, case: Option<CaseRule>) -> Members {
        let singles = strings.extract_if(.., |string| string.len() == 1).map(|single| (single[0], single[0])).collect();
        if let Some(rule) = case {
            strings.iter_mut().flatten().for_each(|point| *point = rule.orbit(*point).fold(*point, u32::min));
        }
        Members::sorted(CharSet::new(singles).closed_under(case), !strings.is_empty(), strings)
    }

    fn sorted(points: CharSet, may_have_strings: bool, mut strings: Vec<Vec<u32>>) -> Members {
        strings.order();
        strings.dedup();
        Members { points, strings, may_have_strings }
    }

    /// Roughly the bytes that a tree and its programs take for these.
    pub(super) fn size(&self) -> usize {
        4 * size_of_val(self.points.ranges()) + self.strings.iter().map(Vec::len).sum::<usize>() * TERM_BYTES / 2
    }

    fn intersect(&mut self, other: &Members) {
        self.points = self.points.difference(&other.points.complement());
        self.strings.retain(|string| other.strings.binary_search(string).is_ok());
        self.may_have_strings &= other.may_have_strings;
    }

    fn subtract(&mut self, other: &Members) {
        self.points = self.points.difference(&other.points);
        self.strings.retain(|string| other.strings.binary_search(string).is_err());
    }

    /// Longer strings are tried first. Those that start alike share a branch, so that a failure is found early.
    pub(super) fn into_node(mut self, case: Option<CaseRule>, backward: bool) -> Node {
        if self.strings.is_empty() {
            return Node::Set(self.points);
        }
        let in_matching_order = |mut nodes: Vec<Node>| {
            if backward {
                nodes.reverse();
            }
            Node::sequence(nodes)
        };
        let spell =
            |points: &[u32]| in_matching_order(points.iter().map(|&point| Node::character(point, case)).collect());
        if backward {
            self.strings.iter_mut().for_each(|string| string.reverse());
            self.strings.order();
        }
        let has_empty = self.strings[0].is_empty();
        let mut branches = Vec::new();
        // Two strings match at one place only if one is a prefix of the other, and then the longer sorts later.
        for alike in self.strings[has_empty.into()..].chunk_by(|a, b| a[0] == b[0]) {
            let rests = Node::alternatives(alike.iter().rev().map(|string| spell(&string[1..])).collect());
            branches.push(in_matching_order(vec![spell(&alike[0][..1]), rests]));
        }
        branches.push(Node::Set(self.points));
        branches.extend(has_empty.then(|| spell(&[])));
        Node::Alternatives(branches)
    }
}

enum Operand {
    Char(u32),
    Class(Members),
}

/// A union in the making.
#[derive(Default)]
struct Union {
    /// Characters and ranges as written.
    open: Vec<(u32, u32)>,
    /// Ranges that are already closed under the case rule.
    closed: Vec<(u32, u32)>,
    strings: Vec<Vec<u32>>,
    may_have_strings: bool,
}

impl Union {
    fn add(&mut self, operand: Operand) {
        match operand {
            Operand::Char(point) => self.open.push((point, point)),
            Operand::Class(members) => {
                self.closed.extend(members.points.ranges());
                self.strings.extend(members.strings);
                self.may_have_strings |= members.may_have_strings;
            }
        }
    }

    fn finish(self, case: Option<CaseRule>) -> Members {
        let mut points = CharSet::new(self.open).closed_under(case);
        if !self.closed.is_empty() {
            points = points.union(&CharSet::new(self.closed));
        }
        Members::sorted(points, self.may_have_strings, self.strings)
    }
}

impl Parser<'_> {
    pub(super) fn class(&mut self) -> Parsed<Node> {
        Ok(self.class_members()?.into_node(self.case(), self.backward))
    }

    fn class_members(&mut self) -> Parsed<Members> {
        self.descend()?;
        self.at += 1;
        let negated = self.eat("^");
        let sets = self.flags.has(Flags::UNICODE_SETS);
        let members = if sets { self.set_expression()? } else { self.classic_union()? };
        self.depth -= 1;
        match negated {
            false => Ok(members),
            true if members.may_have_strings => Err("Negated character class may contain strings"),
            true => Ok(members.points.complement().into()),
        }
    }

    fn classic_union(&mut self) -> Parsed<Members> {
        let mut union = Union::default();
        while !self.eat("]") {
            let first = self.classic_operand()?;
            if !self.sees("-]") && self.eat("-") {
                let last = self.classic_operand()?;
                self.add_range(&mut union, first, last)?;
            } else {
                union.add(first);
            }
        }
        Ok(union.finish(self.case()))
    }

    fn classic_operand(&mut self) -> Parsed<Operand> {
        self.spend(OP_BYTES / 2)?;
        if !self.eat("\\") {
            return self.take().map(Operand::Char).ok_or(UNTERMINATED);
        }
        match self.class_escape("Invalid property name in character class")? {
            Some(members) => Ok(Operand::Class(members)),
            None => self.character_escape(true).map(Operand::Char),
        }
    }

    fn add_range(&self, union: &mut Union, first: Operand, last: Operand) -> Parsed<()> {
        match (first, last) {
            (Operand::Char(low), Operand::Char(high)) if low <= high => union.open.push((low, high)),
            (Operand::Char(_), Operand::Char(_)) => return Err("Range out of order in character class"),
            _ if self.unicode() => return Err("Invalid character class"),
            (first, last) => [first, Operand::Char(b'-'.into()), last].into_iter().for_each(|part| union.add(part)),
        }
        Ok(())
    }

    fn set_expression(&mut self) -> Parsed<Members> {
        let mut union = Union::default();
        let start = self.at;
        while !self.eat("]") {
            if self.sees("--") {
                return Err(BAD_OPERATION);
            }
            let is_first = self.at == start;
            let operand = self.set_operand()?;
            if is_first && (self.sees("--") || self.sees("&&")) {
                return self.set_operations(operand);
            }
            if !self.sees("--") && self.eat("-") {
                let last = self.set_operand()?;
                self.add_range(&mut union, operand, last)?;
            } else {
                union.add(operand);
            }
        }
        Ok(union.finish(self.case()))
    }

    /// A chain of intersections, or of subtractions.
    fn set_operations(&mut self, first: Operand) -> Parsed<Members> {
        let case = self.case();
        let members_of = |operand| match operand {
            Operand::Char(point) => Members::of_strings(vec![vec![point]], case),
            Operand::Class(members) => members,
        };
        let intersecting = self.sees("&&");
        let mut members = members_of(first);
        while self.eat(if intersecting { "&&" } else { "--" }) {
            if intersecting && self.sees("&") {
                return Err(BAD_CHARACTER);
            }
            let apply = if intersecting { Members::intersect } else { Members::subtract };
            apply(&mut members, &members_of(self.set_operand()?));
            self.spend(members.size())?;
        }
        self.peek().ok_or(UNTERMINATED)?;
        if self.eat("]") { Ok(members) } else { Err(BAD_OPERATION) }
    }

    fn set_operand(&mut self) -> Parsed<Operand> {
        if self.sees("[") {
            self.class_members().map(Operand::Class)
        } else if self.eat("\\q{") {
            self.string_disjunction().map(Operand::Class)
        } else if self.sees("\\") && self.peek_at(1).is_some_and(|letter| b"dDsSwWpP".contains(&letter)) {
            self.classic_operand()
        } else {
            self.set_character().map(Operand::Char)
        }
    }

    fn string_disjunction(&mut self) -> Parsed<Members> {
        let mut strings = Vec::new();
        loop {
            let mut string = Vec::new();
            while !self.sees("|") && !self.sees("}") {
                string.push(self.set_character()?);
            }
            strings.push(string);
            self.spend(OP_BYTES)?;
            if self.take() == Some(b'}'.into()) {
                return Ok(Members::of_strings(strings, self.case()));
            }
        }
    }

    fn set_character(&mut self) -> Parsed<u32> {
        self.spend(OP_BYTES)?;
        let byte = self.peek().ok_or(UNTERMINATED)?;
        if self.eat("\\") {
            if !self.peek().is_some_and(|next| b"&-!#%,:;<=>@`~".contains(&next)) {
                return self.character_escape(true);
            }
        } else if b"()[]{}/-|".contains(&byte) {
            return Err(BAD_CHARACTER);
        } else if b"&!#$%*+,.:;<=>?@^`~".contains(&byte) && self.peek_at(1) == Some(byte) {
            return Err(BAD_OPERATION);
        }
        self.take().ok_or(UNTERMINATED)
    }
}
