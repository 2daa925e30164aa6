//! What is known of block parameters: which never change, which are boxes of one kind, and what ranges they have.
//!
//! When a loop's header is copied, its back edges have yet to be seen. So each copy takes [`Notes`] of what the filters
//! knew of every argument, and the next copy is given the [`Facts`] that follow from them.

use super::source::Source;
use super::{Pass, Passes};
use crate::codegen::lir::{Block, Builder, Kind, Op, Range, Type, Val};
use crate::number::exact_int32;

/// How many times the notes are read before an analysis gives up.
const MAX_ROUNDS: usize = 12;
/// How many additions a bound is followed through.
const MAX_STEPS: usize = 8;

/// An argument, as it was known at its jump.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub join: Block,
    pub position: usize,
    pub arg: Val,
    pub range: Range,
    pub kind: Option<Kind>,
}

/// A sum that does not wrap, and so lies on a known side of its operand.
#[derive(Clone, Copy)]
struct Step {
    sum: Val,
    from: Val,
    rises: bool,
}

#[derive(Default)]
pub struct Notes {
    pub arrivals: Vec<Arrival>,
    /// Sorted by their sums.
    steps: Vec<Step>,
    /// What the copy knew of each parameter.
    pub assumed: Vec<(Val, Range)>,
}

impl Notes {
    /// Takes note of an `Add` or a `Sub` that has just been appended.
    pub fn add_sum(&mut self, b: &Builder, sum: Val) {
        let (op, &[left, right]) = (*b.graph().op(sum), b.graph().args(sum)) else { return };
        if !matches!(op, Op::Add | Op::Sub) || !b.is_exact(sum) {
            return;
        }
        for (from, amount) in [(left, right), (right, left)].into_iter().take(if op == Op::Add { 2 } else { 1 }) {
            let amount = b.range(amount);
            if amount.lo >= 0 || amount.hi <= 0 {
                return self.steps.push(Step { sum, from, rises: (amount.lo >= 0) == (op == Op::Add) });
            }
        }
    }

    fn step(&self, sum: Val) -> Option<Step> {
        self.steps.binary_search_by_key(&sum, |step| step.sum).ok().map(|index| self.steps[index])
    }
}

/// The kind of a value that a box or a constant shows by itself. A double that is converted from an integer counts as a
/// box of that integer.
pub fn evident_kind(b: &Builder, val: Val) -> Option<Kind> {
    match *b.graph().op(val) {
        Op::IntToFloat => match b.graph().args(val)[0] {
            int if b.ty(int) == Type::I32 => Some(Kind::Int32),
            int => b.range(int).within(Range::EXACT).then_some(Kind::Wide),
        },
        Op::Const(bits) if b.ty(val) == Type::F64 => exact_int32(f64::from_bits(bits)).map(|_| Kind::Int32),
        Op::Box(kind) => Some(kind),
        Op::Const(bits) if b.ty(val) == Type::I64 => {
            let boxing = b.boxing();
            let is_box = |&kind: &Kind| boxing.is(kind, bits) && boxing.boxed(kind, boxing.unboxed(kind, bits)) == bits;
            [Kind::Int32, Kind::Double, Kind::Bool].into_iter().find(is_box)
        }
        _ => None,
    }
}

/// The same, or else what guards have shown.
pub fn known_kind(b: &Builder, val: Val) -> Option<Kind> {
    if b.ty(val) != Type::I64 || b.graph().constant(val).is_some() {
        return evident_kind(b, val);
    }
    let is_known = |&kind: &Kind| b.known_kind(val, kind) == Some(true);
    evident_kind(b, val).or_else(|| [Kind::Int32, Kind::Double, Kind::Bool, Kind::Cell].into_iter().find(is_known))
}

/// The kind of box that can hold values of both kinds.
pub fn common_kind(a: Option<Kind>, b: Option<Kind>) -> Option<Kind> {
    match (a?, b?) {
        (Kind::Int32, Kind::Wide) | (Kind::Wide, Kind::Int32) => Some(Kind::Wide),
        (a, b) => (a == b).then_some(a),
    }
}

/// What `Box(kind)` takes to give a value that is known to be of that kind.
pub fn unboxed(b: &mut Builder, kind: Kind, val: Val) -> Val {
    match (kind, *b.graph().op(val)) {
        _ if b.ty(val) == Type::F64 => b.unary(if kind == Kind::Wide { Op::FloatToI64 } else { Op::FloatToI32 }, val),
        (_, Op::Box(own)) if own == kind => b.graph().args(val)[0],
        (Kind::Wide, _) => {
            let number = b.unbox(Kind::Number, val);
            b.unary(Op::FloatToI64, number)
        }
        _ => b.unbox(kind, val),
    }
}

/// The reverse, for a value of this type.
pub fn reboxed(b: &mut Builder, kind: Kind, ty: Type, val: Val) -> Val {
    if kind == Kind::Wide {
        b.assume_range(val, Range::EXACT);
    }
    if ty == Type::F64 { b.unary(Op::IntToFloat, val) } else { b.boxed(kind, val) }
}

#[derive(Clone, Copy)]
pub struct Fact {
    /// Whether it always equals a value from before its block.
    pub is_redundant: bool,
    pub kind: Option<Kind>,
    pub range: Range,
}

impl Fact {
    pub const NONE: Fact = Fact { is_redundant: false, kind: None, range: Range::I64 };
}

pub struct Facts {
    /// By value. Only those of parameters say anything.
    facts: Vec<Fact>,
    /// Whether the graph has parameters that can go or be unboxed.
    pub has_news: bool,
    /// Whether it was built without a bound that may remove a check.
    pub has_new_ranges: bool,
}

impl Facts {
    pub fn new(source: &Source, notes: &Notes, passes: Passes) -> Facts {
        let mut facts =
            Facts { facts: vec![Fact::NONE; source.graph.inst_count()], has_news: false, has_new_ranges: false };
        let is_reached = |arrival: &&Arrival| source.flow.is_reachable(arrival.join);
        let with_param = |arrival: &Arrival| (source.graph.params(arrival.join).get(arrival.position), *arrival);
        let mut arrivals: Vec<(Val, Arrival)> = notes.arrivals.iter().filter(is_reached).map(with_param).collect();
        arrivals.retain(|&(param, _)| source.is_live(param));
        if passes.has(Pass::Parameters) {
            facts.find_redundant(source);
            facts.find_kinds(source, &arrivals);
        }
        if passes.has(Pass::Ranges) {
            arrivals.retain(|&(param, _)| source.graph.ty(param).is_int());
            facts.find_ranges(source, notes, &arrivals);
        }
        facts
    }

    pub fn of(&self, param: Val) -> Fact {
        self.facts.get(param.index()).copied().unwrap_or(Fact::NONE)
    }

    fn find_redundant(&mut self, source: &Source) {
        let mut equals: Vec<Val> = source.graph.vals().iter().collect();
        for _ in 0..MAX_ROUNDS {
            let mut has_changed = false;
            for param in source.flow.forward[1..].iter().flat_map(|&block| source.params(block)) {
                let resolve = |mut val: Val| {
                    while equals[val.index()] != val {
                        val = equals[val.index()];
                    }
                    val
                };
                let mut others = source.inputs(param).map(resolve).filter(|&input| input != param);
                if !self.facts[param.index()].is_redundant
                    && let Some(only) = others.next()
                    && others.all(|other| other == only)
                {
                    equals[param.index()] = only;
                    (self.facts[param.index()].is_redundant, has_changed, self.has_news) = (true, true, true);
                }
            }
            if !has_changed {
                break;
            }
        }
    }

    /// Optimistic: a parameter says nothing against a kind until something has been found to reach it.
    fn find_kinds(&mut self, source: &Source, arrivals: &[(Val, Arrival)]) {
        let mut kinds: Vec<Option<Option<Kind>>> = vec![Some(None); source.graph.inst_count()];
        arrivals.iter().for_each(|(param, _)| kinds[param.index()] = None);
        for _ in 0..MAX_ROUNDS {
            let mut has_changed = false;
            for &(param, arrival) in arrivals {
                let Some(kind) = arrival.kind.map(Some).or(kinds[arrival.arg.index()]) else { continue };
                let merged = Some(kinds[param.index()].map_or(kind, |earlier| common_kind(earlier, kind)));
                has_changed |= std::mem::replace(&mut kinds[param.index()], merged) != merged;
            }
            if !has_changed {
                for &(param, _) in arrivals {
                    let kind = kinds[param.index()].flatten();
                    self.facts[param.index()].kind = kind;
                    self.has_news |= kind.is_some_and(|kind| kind != Kind::Cell);
                }
                return;
            }
        }
    }

    /// Optimistic too. An argument that only ever rises from a parameter cannot lower that parameter's range.
    fn find_ranges(&mut self, source: &Source, notes: &Notes, arrivals: &[(Val, Arrival)]) {
        const EMPTY: Range = Range::new(i64::MAX, i64::MIN);
        arrivals.iter().for_each(|(param, _)| self.facts[param.index()].range = EMPTY);
        let mut has_changed = true;
        for _ in 0..MAX_ROUNDS {
            has_changed = false;
            for &(param, arrival) in arrivals {
                let (mut origin, mut only_rises, mut only_falls) = (arrival.arg, true, true);
                for _ in 0..MAX_STEPS {
                    let Some(step) = notes.step(origin) else { break };
                    (origin, only_rises, only_falls) = (step.from, only_rises && step.rises, only_falls && !step.rises);
                }
                let (mut range, inherited) = (arrival.range, self.facts[origin.index()].range);
                range.lo = if only_rises { range.lo.max(inherited.lo) } else { range.lo };
                range.hi = if only_falls { range.hi.min(inherited.hi) } else { range.hi };
                let known = &mut self.facts[param.index()].range;
                has_changed |= std::mem::replace(known, known.union(range)) != known.union(range);
            }
            if !has_changed {
                break;
            }
        }
        for &(param, _) in arrivals {
            let range = &mut self.facts[param.index()].range;
            *range = if has_changed || range.lo > range.hi { Range::I64 } else { *range };
        }
        for &(param, assumed) in &notes.assumed {
            let range = &mut self.facts[param.index()].range;
            *range = range.intersection(assumed).unwrap_or(assumed);
            // Ranges can go on narrowing, a little with each copy. Only a first bound is worth another.
            let full = Range::full(source.graph.ty(param));
            self.has_new_ranges |= (assumed.lo == full.lo && range.lo > full.lo) || (assumed == full && *range != full);
        }
    }
}
