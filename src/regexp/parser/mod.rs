//! The pattern grammar of ECMA-262 §22.2.1, with the leniencies of Annex B.1.2 outside the Unicode modes.

mod class;
mod escape;

use std::collections::BTreeMap;

use super::set::CharSet;
use super::tree::{Assertion, NamedGroup, Node, Quantifier, Tree, UNBOUNDED};
use super::{Flags, Permit};
use crate::unicode::{CaseRule, Text, Units, combine_surrogates, is_lead_surrogate, is_trail_surrogate};

/// How deep groups and classes may nest. Parsing and compiling recurse this far.
const MAX_DEPTH: usize = 400;
const MAX_GROUPS: u32 = 1 << 15;
/// Roughly what a term takes in the tree and in a program, and what an instruction does.
const TERM_BYTES: usize = 256;
const OP_BYTES: usize = 64;
/// Smaller patterns need no permit.
const FREE_BYTES: usize = 1 << 16;

/// A failure is the reason that ends its message.
type Parsed<T> = Result<T, &'static str>;

/// With `check_only` the tree is not fit to run: properties are not decoded, and case is not ignored.
pub fn parse(pattern: Units, flags: Flags, check_only: bool, permit: Permit) -> Parsed<Tree> {
    let mut parser = Parser {
        pattern,
        at: 0,
        flags,
        check_only,
        permit,
        size: 4 * TERM_BYTES,
        depth: 0,
        backward: false,
        group_count: 1,
        census: None,
        earlier_alternatives: Vec::new(),
        names: Vec::new(),
        name_indices: BTreeMap::new(),
        references: Vec::new(),
    };
    let root = parser.disjunction()?;
    if parser.at < pattern.len() {
        return Err("Unmatched ')'");
    }
    let most_namesakes = parser.names.iter().map(|named| named.groups.len()).max().unwrap_or(0);
    parser.spend(parser.references.len() * most_namesakes * OP_BYTES)?;
    let resolve = |reference: &Reference| match reference {
        Reference::Number(group) => Some(vec![*group]),
        Reference::Name(name) => parser.name_indices.get(name).map(|&index| parser.names[index].groups.clone()),
    };
    let references = parser.references.iter().map(resolve).collect::<Option<_>>();
    let references = references.ok_or("Invalid named capture referenced")?;
    Ok(Tree { root, group_count: parser.group_count, names: parser.names, references, size: parser.size })
}

enum Reference {
    Number(u32),
    Name(Vec<u32>),
}

/// What the meaning of `\1` and `\k` depends on, wherever in the pattern it stands.
#[derive(Clone, Copy, Default)]
struct Census {
    groups: u32,
    has_names: bool,
}

struct Parser<'a> {
    pattern: Units<'a>,
    at: usize,
    /// With the modifiers of the enclosing groups applied.
    flags: Flags,
    check_only: bool,
    permit: Permit<'a>,
    size: usize,
    depth: usize,
    /// Whether the innermost lookaround is a lookbehind.
    backward: bool,
    group_count: u32,
    census: Option<Census>,
    /// For each open disjunction, the groups of its finished alternatives. Their names may be used again.
    earlier_alternatives: Vec<std::ops::Range<u32>>,
    names: Vec<NamedGroup>,
    name_indices: BTreeMap<Vec<u32>, usize>,
    references: Vec<Reference>,
}

impl Parser<'_> {
    /// The code unit `ahead` of the cursor, for comparing with syntax: any beyond ASCII reads as 0xFF.
    fn peek_at(&self, ahead: usize) -> Option<u8> {
        self.pattern.get(self.at + ahead).map(|unit| if unit < 0x80 { unit as u8 } else { 0xFF })
    }

    fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    fn sees(&self, text: &str) -> bool {
        text.bytes().enumerate().all(|(ahead, byte)| self.peek_at(ahead) == Some(byte))
    }

    fn eat(&mut self, text: &str) -> bool {
        let seen = self.sees(text);
        self.at += if seen { text.len() } else { 0 };
        seen
    }

    /// Takes a code unit, or a whole surrogate pair if `pairs`.
    fn take_point(&mut self, pairs: bool) -> Option<u32> {
        let unit = u32::from(self.pattern.get(self.at)?);
        self.at += 1;
        match self.pattern.get(self.at).map(u32::from) {
            Some(trail) if pairs && is_lead_surrogate(unit) && is_trail_surrogate(trail) => {
                self.at += 1;
                Some(combine_surrogates(unit, trail))
            }
            _ => Some(unit),
        }
    }

    fn take(&mut self) -> Option<u32> {
        self.take_point(self.unicode())
    }

    /// Takes up to `limit` digits, and at least one. The value saturates.
    fn number(&mut self, radix: u32, limit: usize) -> Option<u64> {
        let start = self.at;
        let mut value = 0u64;
        while self.at - start < limit
            && let Some(digit) = self.peek().and_then(|byte| char::from(byte).to_digit(radix))
        {
            value = value.saturating_mul(radix.into()).saturating_add(digit.into());
            self.at += 1;
        }
        (self.at > start).then_some(value)
    }

    /// Runs `parse`, and goes back if it finds nothing.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let result = parse(self);
        if result.is_none() {
            self.at = start;
        }
        result
    }

    fn unicode(&self) -> bool {
        self.flags.is_unicode()
    }

    fn case(&self) -> Option<CaseRule> {
        self.flags.case_rule().filter(|_| !self.check_only)
    }

    /// Accounts for memory that the tree or its programs will take.
    fn spend(&mut self, bytes: usize) -> Parsed<()> {
        self.size += bytes;
        if self.size <= FREE_BYTES || (self.permit)(self.size) { Ok(()) } else { Err("Regular expression too large") }
    }

    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err("Regular expression too deeply nested") } else { Ok(()) }
    }

    fn census(&mut self) -> Census {
        if let Some(census) = self.census {
            return census;
        }
        let resume = std::mem::take(&mut self.at);
        let mut census = Census::default();
        let mut in_class = false;
        // Nested classes need no care, since `v` wants parentheses in them escaped.
        while let Some(byte) = self.peek() {
            self.at += 1;
            match byte {
                b'\\' => self.at += 1,
                b'[' | b']' => in_class = byte == b'[',
                b'(' if !in_class => {
                    let named = self.sees("?<") && !self.sees("?<=") && !self.sees("?<!");
                    census.has_names |= named;
                    census.groups += u32::from(named || !self.sees("?"));
                }
                _ => {}
            }
        }
        self.at = resume;
        *self.census.insert(census)
    }

    fn disjunction(&mut self) -> Parsed<Node> {
        let level = self.earlier_alternatives.len();
        self.earlier_alternatives.push(self.group_count..self.group_count);
        let mut branches = Vec::new();
        let mut terms = Vec::new();
        while !matches!(self.peek(), None | Some(b')')) {
            if self.check_only {
                terms.clear();
                branches.clear();
            }
            self.spend(TERM_BYTES)?;
            if self.eat("|") {
                branches.push(Node::sequence(std::mem::take(&mut terms)));
                self.earlier_alternatives[level].end = self.group_count;
            } else {
                terms.push(self.term()?);
            }
        }
        self.earlier_alternatives.pop();
        if branches.is_empty() {
            return Ok(Node::sequence(terms));
        }
        branches.push(Node::sequence(terms));
        Ok(Node::alternatives(branches))
    }

    fn term(&mut self) -> Parsed<Node> {
        if let Some(assertion) = self.assertion() {
            return Ok(Node::Assert(assertion));
        }
        let first_group = self.group_count;
        let (atom, quantifiable) = if self.eat("(") { self.group()? } else { (self.atom()?, true) };
        // A loop or a lookaround resets each group inside it.
        self.spend((self.group_count - first_group) as usize * 2 * OP_BYTES)?;
        match self.quantifier()? {
            None => Ok(atom),
            Some(_) if !quantifiable => Err("Invalid quantifier"),
            Some(quantifier) => {
                Ok(Node::Repeat { quantifier, groups: first_group..self.group_count, body: Box::new(atom) })
            }
        }
    }

    fn assertion(&mut self) -> Option<Assertion> {
        let multiline = self.flags.has(Flags::MULTILINE);
        let folded = self.case() == Some(CaseRule::Fold);
        let (length, assertion) = match (self.peek()?, self.peek_at(1)) {
            (b'^', _) => (1, if multiline { Assertion::LineStart } else { Assertion::TextStart }),
            (b'$', _) => (1, if multiline { Assertion::LineEnd } else { Assertion::TextEnd }),
            (b'\\', Some(letter @ (b'b' | b'B'))) => (2, Assertion::WordBoundary { negated: letter == b'B', folded }),
            _ => return None,
        };
        self.at += length;
        Some(assertion)
    }

    /// Any atom but a group. It is kept out of the recursion's frames.
    #[inline(never)]
    fn atom(&mut self) -> Parsed<Node> {
        match self.peek() {
            Some(b'*' | b'+' | b'?') => Err("Nothing to repeat"),
            Some(b'{') if self.attempt(Self::bounds).is_some() => Err("Nothing to repeat"),
            Some(b'{' | b'}' | b']') if self.unicode() => Err("Lone quantifier brackets"),
            Some(b'.') => {
                self.at += 1;
                let dot_all = self.flags.has(Flags::DOT_ALL);
                Ok(Node::Set(if dot_all { CharSet::default() } else { CharSet::line_terminators() }.complement()))
            }
            Some(b'[') => self.class(),
            Some(b'\\') => self.atom_escape(),
            _ => Ok(Node::character(self.take().expect("a term is not empty"), self.case())),
        }
    }

    fn quantifier(&mut self) -> Parsed<Option<Quantifier>> {
        let (min, max) = match self.peek() {
            Some(symbol @ (b'*' | b'+' | b'?')) => {
                self.at += 1;
                (u64::from(symbol == b'+'), if symbol == b'?' { 1 } else { u64::MAX })
            }
            Some(b'{') => match self.attempt(Self::bounds) {
                Some((min, max)) if min > max => return Err("numbers out of order in {} quantifier"),
                Some(bounds) => bounds,
                None if self.unicode() => return Err("Incomplete quantifier"),
                None => return Ok(None),
            },
            _ => return Ok(None),
        };
        let [min, max] = [min, max].map(|count| count.min(UNBOUNDED.into()) as u32);
        Ok(Some(Quantifier { min, max, greedy: !self.eat("?") }))
    }

    /// `{n}`, `{n,}` or `{n,m}`.
    fn bounds(&mut self) -> Option<(u64, u64)> {
        self.at += 1;
        let min = self.number(10, usize::MAX)?;
        let max = if self.eat(",") { self.number(10, usize::MAX).unwrap_or(u64::MAX) } else { min };
        self.eat("}").then_some((min, max))
    }

    /// What follows an opening parenthesis, and whether it may be quantified.
    fn group(&mut self) -> Parsed<(Node, bool)> {
        self.descend()?;
        let outer = (self.flags, self.backward);
        let first_group = self.group_count;
        let kind = self.group_kind()?;
        let body = self.disjunction()?;
        if !self.eat(")") {
            return Err("Unterminated group");
        }
        (self.flags, self.backward) = outer;
        self.depth -= 1;
        Ok(match kind {
            GroupKind::Plain => (body, true),
            GroupKind::Capture => (Node::Capture { group: first_group, body: Box::new(body) }, true),
            GroupKind::Look { behind, negated } => {
                let groups = first_group..self.group_count;
                (Node::Look { behind, negated, groups, body: Box::new(body) }, !behind && !self.unicode())
            }
        })
    }

    #[inline(never)]
    fn group_kind(&mut self) -> Parsed<GroupKind> {
        if self.eat("?") {
            let behind = self.eat("<");
            let negated = self.eat("!");
            if negated || self.eat("=") {
                self.backward = behind;
                return Ok(GroupKind::Look { behind, negated });
            }
            if !behind {
                self.modifiers()?;
                return Ok(GroupKind::Plain);
            }
            let name = self.group_name()?;
            self.name_next_group(name)?;
        }
        self.group_count += 1;
        if self.group_count > MAX_GROUPS { Err("Too many captures") } else { Ok(GroupKind::Capture) }
    }

    /// The `ims-ims:` of a group that does not capture.
    fn modifiers(&mut self) -> Parsed<()> {
        let (mut seen, mut removing) = (Flags::default(), false);
        loop {
            let byte = self.peek().ok_or("Invalid group")?;
            self.at += 1;
            match (byte, Flags::from_letter(byte.into())) {
                (b':', _) if removing && seen == Flags::default() => return Err("Invalid flag group"),
                (b':', _) => return Ok(()),
                (b'-', _) if removing => return Err("Multiple dashes in flag group"),
                (b'-', _) => removing = true,
                (b'i' | b'm' | b's', Some(flag)) if seen.has(flag) => return Err("Repeated flag in flag group"),
                (b'i' | b'm' | b's', Some(flag)) => {
                    seen = seen | flag;
                    self.flags = if removing { Flags(self.flags.0 & !flag.0) } else { self.flags | flag };
                }
                _ => return Err("Invalid group"),
            }
        }
    }

    fn name_next_group(&mut self, points: Vec<u32>) -> Parsed<()> {
        let index = *self.name_indices.entry(points).or_insert_with_key(|points| {
            let mut name = Text::new();
            points.iter().for_each(|&point| name.push_code_point(point));
            self.names.push(NamedGroup { name, groups: Vec::new() });
            self.names.len() - 1
        });
        let groups = &mut self.names[index].groups;
        // A group that excludes the latest namesake excludes the earlier ones too.
        if groups.last().is_some_and(|latest| !self.earlier_alternatives.iter().any(|range| range.contains(latest))) {
            return Err("Duplicate capture group name");
        }
        groups.push(self.group_count);
        Ok(())
    }
}

enum GroupKind {
    Plain,
    Capture,
    Look { behind: bool, negated: bool },
}
