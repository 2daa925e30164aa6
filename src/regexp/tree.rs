//! The parsed form of a pattern. Flags and modifiers are already applied: every set is closed under the case rule
//! that held where it was written.

use std::ops::Range;

use super::set::CharSet;
use crate::unicode::{CaseRule, Text};

/// The upper bound of `*` and `+`. No text is this long, so larger counts saturate to it.
pub const UNBOUNDED: u32 = i32::MAX as u32;

pub struct Tree {
    pub root: Node,
    /// Including group 0, the whole match.
    pub group_count: u32,
    /// In the order of their first definition.
    pub names: Vec<NamedGroup>,
    /// For each [`Node::BackReference`], the groups that it may stand for. At most one of them is set at a time.
    pub references: Vec<Vec<u32>>,
    /// Roughly the bytes that the tree and its programs take.
    pub size: usize,
}

/// A name, and the groups in different alternatives that carry it.
pub struct NamedGroup {
    pub name: Text,
    pub groups: Vec<u32>,
}

pub enum Node {
    Char(u32),
    Set(CharSet),
    Sequence(Vec<Node>),
    Alternatives(Vec<Node>),
    Capture { group: u32, body: Box<Node> },
    Repeat { quantifier: Quantifier, groups: Range<u32>, body: Box<Node> },
    Look { behind: bool, negated: bool, groups: Range<u32>, body: Box<Node> },
    Assert(Assertion),
    BackReference { index: u32, case: Option<CaseRule> },
}

#[derive(Clone, Copy, Debug)]
pub struct Quantifier {
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Assertion {
    TextStart,
    TextEnd,
    LineStart,
    LineEnd,
    /// `\b`, or `\B` if `negated`. With `folded`, what folds to a word character is one.
    WordBoundary {
        negated: bool,
        folded: bool,
    },
}

impl Node {
    pub fn character(point: u32, case: Option<CaseRule>) -> Node {
        match case.map(|rule| rule.orbit(point).map(|member| (member, member)).collect::<Vec<_>>()) {
            Some(orbit) if orbit.len() > 1 => Node::Set(CharSet::new(orbit)),
            _ => Node::Char(point),
        }
    }

    pub fn sequence(mut items: Vec<Node>) -> Node {
        if items.len() == 1 { items.remove(0) } else { Node::Sequence(items) }
    }

    /// Neighbours that match one character each become one set, which needs no backtracking.
    pub fn alternatives(mut branches: Vec<Node>) -> Node {
        let is_single = |node: &Node| matches!(node, Node::Char(_) | Node::Set(_));
        let mut merged = Vec::new();
        for run in branches.chunk_by_mut(|a, b| is_single(a) && is_single(b)) {
            if let [branch] = run {
                merged.push(std::mem::replace(branch, Node::Char(0)));
                continue;
            }
            let mut ranges = Vec::new();
            for branch in run {
                match branch {
                    Node::Char(point) => ranges.push((*point, *point)),
                    Node::Set(set) => ranges.extend(set.ranges()),
                    _ => unreachable!("only single characters form longer runs"),
                }
            }
            merged.push(Node::Set(CharSet::new(ranges)));
        }
        if merged.len() == 1 { merged.remove(0) } else { Node::Alternatives(merged) }
    }

    /// Bounds on the number of code units that a match consumes.
    pub fn length(&self) -> (u32, u32) {
        let cap = |length: u64| length.min(UNBOUNDED.into()) as u32;
        match self {
            Node::Char(point) => (1, 1 + u32::from(*point > 0xFFFF)),
            Node::Set(_) => (1, 2),
            Node::Sequence(items) => items
                .iter()
                .map(Node::length)
                .fold((0, 0), |sum, item| ((sum.0 + item.0).min(UNBOUNDED), (sum.1 + item.1).min(UNBOUNDED))),
            Node::Alternatives(branches) => {
                branches.iter().map(Node::length).fold((UNBOUNDED, 0), |a, b| (a.0.min(b.0), a.1.max(b.1)))
            }
            Node::Capture { body, .. } => body.length(),
            Node::Repeat { quantifier, body, .. } => {
                let (min, max) = body.length();
                (cap(u64::from(min) * u64::from(quantifier.min)), cap(u64::from(max) * u64::from(quantifier.max)))
            }
            Node::Look { .. } | Node::Assert(_) => (0, 0),
            Node::BackReference { .. } => (0, UNBOUNDED),
        }
    }

    /// Whether every match passes `assertion`, lookarounds aside.
    pub fn requires(&self, assertion: Assertion) -> bool {
        match self {
            Node::Assert(own) => *own == assertion,
            Node::Sequence(items) => items.iter().any(|item| item.requires(assertion)),
            Node::Alternatives(branches) => branches.iter().all(|branch| branch.requires(assertion)),
            Node::Capture { body, .. } => body.requires(assertion),
            _ => false,
        }
    }

    /// Whether a match can leave a group inside this node unset.
    pub fn may_skip_groups(&self) -> bool {
        match self {
            Node::Sequence(items) => items.iter().any(Node::may_skip_groups),
            Node::Capture { body, .. } => body.may_skip_groups(),
            _ => self.has_groups(),
        }
    }

    fn has_groups(&self) -> bool {
        match self {
            Node::Sequence(nodes) | Node::Alternatives(nodes) => nodes.iter().any(Node::has_groups),
            Node::Capture { .. } => true,
            Node::Repeat { groups, .. } | Node::Look { groups, .. } => !groups.is_empty(),
            _ => false,
        }
    }
}
