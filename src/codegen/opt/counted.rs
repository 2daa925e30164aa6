//! Counted loops, and the tests in them that are sure to hold while the index lies between two bounds.
//!
//! Values are described as exact sums, which the `I32`s equal modulo 2^32. Where a test needs them to be equal
//! outright, that the sum fits is one more of the limits on the index.

use super::copy::{Copier, Edge};
use super::params::Facts;
use super::source::{Loop, Source};
use crate::codegen::lir::{Alias, Cond, Effects, Helper, Op, Range, Type, Val};
use crate::sort::Order;

/// These keep every sum, and every bound, far from the ends of an `I64`.
const MAX_FACTOR: i64 = 1 << 10;
const MAX_CONSTANT: i64 = 1 << 40;
const MAX_TERMS: usize = 4;
const MAX_DEPTH: usize = 6;
/// How many of a loop's counters are tried as its index.
const MAX_CANDIDATES: usize = 3;
/// How far the index may go without a poll.
const STRETCH: i64 = 1 << 16;

/// `scale * index + constant + the terms`, whose values are taken before the loop.
#[derive(Clone, PartialEq, Default)]
pub struct Affine {
    pub scale: i64,
    pub constant: i64,
    /// Sorted.
    pub terms: Vec<(Val, i64)>,
}

impl Affine {
    fn number(constant: i64) -> Affine {
        Affine { constant, ..Affine::default() }
    }

    fn term(val: Val) -> Affine {
        Affine { terms: vec![(val, 1)], ..Affine::default() }
    }

    /// `self + factor * other`
    fn plus(&self, factor: i64, other: &Affine) -> Option<Affine> {
        let mut terms = self.terms.clone();
        for &(val, count) in &other.terms {
            match terms.binary_search_by_key(&val, |term| term.0) {
                Ok(index) => terms[index].1 += count.checked_mul(factor)?,
                Err(index) => terms.insert(index, (val, count.checked_mul(factor)?)),
            }
        }
        terms.retain(|&(_, count)| count != 0);
        let scale = self.scale + other.scale.checked_mul(factor)?;
        let constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        let is_small = terms.iter().map(|term| term.1).chain([scale]).all(|factor| factor.abs() <= MAX_FACTOR);
        (is_small && constant.abs() <= MAX_CONSTANT && terms.len() <= MAX_TERMS).then_some(Affine {
            scale,
            constant,
            terms,
        })
    }

    /// The least that it can be, when the index lies in a range.
    fn least(&self, index: Range) -> i64 {
        let product = |factor: i64, range: Range| (factor * range.lo).min(factor * range.hi);
        let terms = self.terms.iter().map(|&(_, factor)| product(factor, Range::I32));
        self.constant + product(self.scale, index) + terms.sum::<i64>()
    }
}

/// What an iteration adds to a counter.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Constant(i64),
    /// A value from before the loop. One of the limits is that it be positive.
    Positive(Val),
}

#[derive(Clone)]
pub struct Counted {
    pub index: Val,
    pub step: Step,
    /// The other counters, each with what it gains when the index gains one.
    pub followers: Vec<(Val, i64)>,
    /// What is known of the index in any case.
    range: Range,
    /// While none of these is negative, the `proven` tests hold.
    limits: Vec<Affine>,
    /// Guards and branches in order, with the values of their conditions. The poll may be one.
    pub proven: Vec<(Val, bool)>,
    /// How many of them could fail but for the limits.
    pub saved_tests: usize,
    /// Whether the limits keep the index from being negative.
    pub is_natural: bool,
    skips_poll: bool,
}

/// The least and the greatest index that the limits allow, as `I64`s.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub lo: Val,
    pub hi: Val,
}

pub fn step_of(source: &Source, cycle: &Loop, param: Val) -> Option<Step> {
    let graph = source.graph;
    let mut steps = cycle.latches.iter().map(|&latch| {
        let (mut val, mut total) = (source.input(param, latch), 0);
        for _ in 0..MAX_DEPTH {
            let (Op::Add, &[a, b]) = (graph.op(val), graph.args(val)) else { return None };
            match graph.int_constant(b) {
                Some(n) if a == param => return Some(Step::Constant(total + n)),
                Some(n) => (val, total) = (a, total + n),
                None => {
                    let other = if a == param { b } else { (b == param).then_some(a)? };
                    return (total == 0 && source.is_outside(cycle, other)).then_some(Step::Positive(other));
                }
            }
        }
        None
    });
    let is_sensible = |step: &Step| !matches!(*step, Step::Constant(n) if n == 0 || n.abs() > MAX_FACTOR);
    let first = steps.next()?.filter(is_sensible)?;
    steps.all(|step| step == Some(first)).then_some(first)
}

/// The value that a guard's or a branch's condition must have for the loop to go on along a hot path.
pub fn expectation(source: &Source, cycle: &Loop, test: Val) -> Option<bool> {
    let goes_on = |block| source.contains(cycle, block) && (!source.is_cold(block) || source.is_cold(cycle.header));
    match *source.graph.op(test) {
        Op::Guard(expected, _) => Some(expected),
        Op::Branch(then, otherwise) => (goes_on(then) != goes_on(otherwise)).then(|| goes_on(then)),
        _ => None,
    }
}

/// Whether a condition only tests a word of the context that may change at any time.
pub fn is_poll(source: &Source, mut cond: Val) -> bool {
    let graph = source.graph;
    if let (Op::Cmp(Cond::Eq | Cond::Ne), &[word, zero]) = (graph.op(cond), graph.args(cond))
        && graph.constant(zero) == Some(0)
    {
        cond = word;
    }
    graph.address(cond).is_some_and(|at| (at.access.alias, at.base, at.index) == (Alias::VOLATILE, Val::CONTEXT, None))
}

impl Counted {
    /// Takes as the index the counter that proves the most.
    pub fn find(source: &Source, facts: &Facts, cycle: &Loop) -> Option<Counted> {
        let ints = source.params(cycle.header).filter(|&param| source.graph.ty(param) == Type::I32);
        let counters: Vec<(Val, Step)> =
            ints.filter_map(|param| Some((param, step_of(source, cycle, param)?))).collect();
        // A loop that allocates, or runs code of unknown length, must keep polling.
        let must_poll = source.insts(&cycle.blocks).any(|val| match source.graph.op(val) {
            Op::Call(Helper { effects, .. }) => *effects != Effects::Pure,
            op => matches!(op, Op::Alloc(_) | Op::CallTrace(_)),
        });
        let tried = counters.iter().take(MAX_CANDIDATES).map(|&(index, step)| {
            let follower = |&(other, other_step): &(Val, Step)| match (step, other_step) {
                (Step::Constant(n), Step::Constant(m)) if other != index && m % n == 0 => Some((other, m / n)),
                _ => None,
            };
            let mut counted = Counted {
                index,
                step,
                followers: counters.iter().filter_map(follower).collect(),
                range: facts.of(index).range.intersection(Range::I32).unwrap_or(Range::I32),
                limits: Vec::new(),
                proven: Vec::new(),
                saved_tests: 0,
                is_natural: false,
                skips_poll: false,
            };
            counted.prove_tests(source, cycle, must_poll);
            counted
        });
        tried.rev().max_by_key(|counted| {
            (counted.proven.len(), counted.step == Step::Constant(1), counted.step == Step::Constant(-1))
        })
    }

    fn prove_tests(&mut self, source: &Source, cycle: &Loop, must_poll: bool) {
        let index = Affine { scale: 1, ..Affine::default() };
        let (next, positive) = match self.step {
            Step::Constant(n) => (Affine { constant: n, ..index }, None),
            Step::Positive(step) => {
                (Affine { scale: 1, ..Affine::term(step) }, Some(Affine { constant: -1, ..Affine::term(step) }))
            }
        };
        fits(&next).into_iter().flatten().chain(positive).for_each(|limit| self.add_limit(limit));
        for test in source.insts(&cycle.blocks).filter(|&val| !source.is_cold(source.home(val))) {
            let Some(expected) = expectation(source, cycle, test) else { continue };
            let cond = source.graph.args(test)[0];
            if !must_poll && is_poll(source, cond) {
                self.skips_poll = true;
                self.saved_tests += 1;
            } else if let Some(limits) = self.limits_for(source, cycle, cond, expected) {
                self.saved_tests += usize::from(limits.iter().any(|limit| limit.least(self.range) < 0));
                limits.into_iter().for_each(|limit| self.add_limit(limit));
            } else {
                continue;
            }
            self.proven.push((test, expected));
        }
        self.proven.order();
        let excludes_negatives =
            |limit: &Affine| limit.terms.is_empty() && limit.scale > 0 && limit.constant <= limit.scale;
        if self.range.lo >= 0 || self.limits.iter().any(excludes_negatives) {
            self.require_natural();
        }
    }

    pub fn require_natural(&mut self) {
        self.is_natural = true;
        self.add_limit(Affine { scale: 1, ..Affine::default() });
    }

    fn add_limit(&mut self, limit: Affine) {
        let range = self.range;
        let implies = |a: &Affine, b: &Affine| b.plus(-1, a).is_some_and(|gap| gap.scale == 0 && gap.least(range) >= 0);
        if limit.least(range) < 0 && !self.limits.iter().any(|other| implies(other, &limit)) {
            self.limits.retain(|other| !implies(&limit, other));
            self.limits.push(limit);
        }
    }

    pub fn rises(&self) -> bool {
        !matches!(self.step, Step::Constant(..0))
    }

    /// Limits under which a condition has the expected value.
    fn limits_for(&self, source: &Source, cycle: &Loop, cond: Val, expected: bool) -> Option<Vec<Affine>> {
        let (op, args) = (*source.graph.op(cond), source.graph.args(cond));
        let affine = |val| self.affine(source, cycle, val);
        let (test, a, b) = match op {
            // Only what the loop itself uses is sure to have a copy here, so the operands are out of reach.
            Op::Cmp(_) | Op::AddOverflows | Op::SubOverflows | Op::MulOverflows if source.is_outside(cycle, cond) => {
                let (factor, constant) = if expected { (1, -1) } else { (-1, 0) };
                return Some(vec![Affine::number(constant).plus(factor, &Affine::term(cond))?]);
            }
            Op::Cmp(test) => (test, affine(args[0])?, affine(args[1])?),
            Op::AddOverflows | Op::SubOverflows | Op::MulOverflows if !expected => {
                let (a, b) = (affine(args[0])?, affine(args[1])?);
                let result = match op {
                    Op::MulOverflows => Affine::default().plus(source.graph.int_constant(args[1])?, &a)?,
                    _ => a.plus(if op == Op::AddOverflows { 1 } else { -1 }, &b)?,
                };
                return Some([fits(&a)?, fits(&b)?, fits(&result)?].concat());
            }
            _ => (Cond::Ne, affine(cond)?, Affine::default()),
        };
        let test = match if expected { test } else { test.negated() } {
            Cond::Eq => return None,
            // Of the two ways to differ, the one that is likely: positive, or yet to meet.
            Cond::Ne if a.scale == b.scale => return None,
            Cond::Ne if b == Affine::default() || (a.scale > b.scale) != self.rises() => Cond::Gt,
            Cond::Ne => Cond::Lt,
            test => test,
        };
        let is_reversed = matches!(test.unsigned(), Cond::UGt | Cond::UGe);
        let (test, low, high) = if is_reversed { (test.swapped(), b, a) } else { (test, a, b) };
        let gap = high.plus(-1, &low)?.plus(-1, &Affine::number((test.unsigned() == Cond::ULt).into()))?;
        let ([above_least, _], [_, below_greatest]) = (fits(&low)?, fits(&high)?);
        Some(vec![gap, if test.is_unsigned() { low } else { above_least }, below_greatest])
    }

    pub fn affine(&self, source: &Source, cycle: &Loop, val: Val) -> Option<Affine> {
        self.affine_within(source, cycle, val, MAX_DEPTH)
    }

    fn affine_within(&self, source: &Source, cycle: &Loop, val: Val, depth: usize) -> Option<Affine> {
        let (graph, zero) = (source.graph, Affine::default());
        let operand = |index: usize| self.affine_within(source, cycle, graph.args(val)[index], depth.checked_sub(1)?);
        match *graph.op(val) {
            _ if graph.ty(val) != Type::I32 => None,
            Op::Const(_) => graph.int_constant(val).map(Affine::number),
            _ if source.is_outside(cycle, val) => Some(Affine::term(val)),
            Op::Param if val == self.index => Some(Affine { scale: 1, ..zero }),
            Op::Param => {
                let &(_, ratio) = self.followers.iter().find(|follower| follower.0 == val)?;
                Affine { scale: ratio, ..Affine::term(val) }.plus(-ratio, &Affine::term(self.index))
            }
            Op::Add => operand(0)?.plus(1, &operand(1)?),
            Op::Sub => operand(0)?.plus(-1, &operand(1)?),
            Op::Neg => zero.plus(-1, &operand(0)?),
            Op::Mul => zero.plus(graph.int_constant(graph.args(val)[1])?, &operand(0)?),
            Op::Shl => zero.plus(1 << (graph.int_constant(graph.args(val)[1])? & 31), &operand(0)?),
            _ => None,
        }
    }
}

/// The limits under which a sum is not below, and not above, what an `I32` holds.
fn fits(sum: &Affine) -> Option<[Affine; 2]> {
    Some([Affine::number(-Range::I32.lo).plus(1, sum)?, Affine::number(Range::I32.hi).plus(-1, sum)?])
}

impl Copier<'_> {
    pub fn wide(&mut self, old: Val) -> Val {
        let val = self.real(old);
        self.b.unary(Op::SignExtend, val)
    }

    /// The sum of terms, as an `I64`.
    pub fn sum(&mut self, terms: &[(Val, i64)], constant: i64) -> Val {
        let mut sum = self.b.i64(0);
        for sign in [1, -1] {
            for &(val, factor) in terms.iter().filter(|term| term.1.signum() == sign) {
                let val = self.wide(val);
                let product = self.b.binary_imm(Op::Mul, val, factor.abs());
                sum = self.b.binary(if sign > 0 { Op::Add } else { Op::Sub }, sum, product);
            }
        }
        self.b.binary_imm(Op::Add, sum, constant)
    }

    /// The first value if it compares so with the second, and else the second.
    pub fn extreme(&mut self, test: Cond, a: Val, b: Val) -> Val {
        let holds = self.b.cmp(test, a, b);
        self.b.select(holds, a, b)
    }

    /// Computes the bounds, where the loop's header has been entered.
    pub fn bounds(&mut self, counted: &Counted) -> Bounds {
        let (mut lo, mut hi) = (self.b.i64(counted.range.lo), self.b.i64(counted.range.hi));
        for limit in &counted.limits {
            let (rest, divisor) = (self.sum(&limit.terms, limit.constant), limit.scale.abs());
            if divisor == 0 {
                let (holds, none) = (self.b.binary_imm(Op::Cmp(Cond::Ge), rest, 0), self.b.i64(-MAX_CONSTANT));
                hi = self.b.select(holds, hi, none);
                continue;
            }
            let quotient = if divisor.count_ones() == 1 {
                self.b.binary_imm(Op::Sar, rest, divisor.trailing_zeros().into())
            } else {
                // A bias makes the dividend positive, so that the division rounds down.
                const BIAS: i64 = 1 << 48;
                let biased = self.b.binary_imm(Op::Add, rest, BIAS * divisor);
                let quotient = self.b.binary_imm(Op::UDiv, biased, divisor);
                self.b.binary_imm(Op::Sub, quotient, BIAS)
            };
            if limit.scale > 0 {
                let least = self.b.unary(Op::Neg, quotient);
                lo = self.extreme(Cond::Ge, least, lo);
            } else {
                hi = self.extreme(Cond::Le, quotient, hi);
            }
        }
        Bounds { lo, hi }
    }

    /// Goes on where the index is within the bounds, and adds the edges on which it is not to `others`. Gives the last
    /// index, as an `I64`, up to which that is still so and no poll is due.
    pub fn enter_bounds(&mut self, cycle: &Loop, counted: &Counted, bounds: Bounds, others: &mut Vec<Edge>) -> Val {
        let index = self.wide(counted.index);
        let (toward, far, near) = match counted.rises() {
            true => (Cond::Le, bounds.hi, bounds.lo),
            false => (Cond::Ge, bounds.lo, bounds.hi),
        };
        for (a, b) in [(index, far), (near, index)] {
            let holds = self.b.cmp(toward, a, b);
            if self.b.known_truth(holds) != Some(true) {
                others.push(self.fork(holds, cycle.header));
            }
        }
        if !counted.skips_poll {
            return far;
        }
        let due = self.b.binary_imm(Op::Add, index, if counted.rises() { STRETCH } else { -STRETCH });
        self.extreme(toward, due, far)
    }

    /// Bounds that leave room for this many iterations after any index within them. The step is constant.
    pub fn shortened(&mut self, counted: &Counted, bounds: Bounds, iterations: i64) -> Bounds {
        match counted.step {
            Step::Constant(n @ 1..) => Bounds { hi: self.b.binary_imm(Op::Sub, bounds.hi, n * iterations), ..bounds },
            Step::Constant(n) => Bounds { lo: self.b.binary_imm(Op::Sub, bounds.lo, n * iterations), ..bounds },
            Step::Positive(_) => bounds,
        }
    }

    /// Whether an index has not passed the last, which is an `I32`.
    pub fn is_within(&mut self, counted: &Counted, index: Val, last: Val) -> Val {
        self.b.cmp(if counted.rises() { Cond::Le } else { Cond::Ge }, index, last)
    }
}
