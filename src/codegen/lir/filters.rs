//! The forward filters, which see each instruction as it is emitted, and the facts that they go by.

use super::knowledge::{Fact, hash, hash_address};
use super::{Access, Address, Alias, Builder, Class, Cond, Effects, Helper, Kind, Mem, Op, Range, Type, Val, fold};

/// Which forward filters run.
#[derive(Clone, Copy, Debug)]
pub struct Filters {
    /// Operations on constants.
    pub fold: bool,
    /// Identities, strength reduction, and the cancelling of boxes.
    pub algebra: bool,
    /// Operations on doubles and `I64`s that `I32`s can do.
    pub narrow: bool,
    /// Common subexpressions.
    pub cse: bool,
    /// Ranges and kinds, from operations and from earlier guards.
    pub facts: bool,
    /// Repeated loads, loads of stored values, and needless stores and barriers.
    pub memory: bool,
}

impl Filters {
    pub const ALL: Filters = Filters { fold: true, algebra: true, narrow: true, cse: true, facts: true, memory: true };
    pub const NONE: Filters =
        Filters { fold: false, algebra: false, narrow: false, cse: false, facts: false, memory: false };
}

impl Builder {
    /// Emits any operation but a constant or a parameter. Gives a value that is equal to its result, or `Val::NONE` if
    /// it has no result and was dropped.
    pub fn emit(&mut self, op: Op, args: &[Val]) -> Val {
        debug_assert!(self.current_block().is_some(), "no block is open");
        let ty = op.result_type(|index| self.ty(args[index]));
        match op {
            Op::Context => Val::CONTEXT,
            Op::Frame => Val::FRAME,
            Op::Const(_) | Op::Param => unreachable!("made by `constant` and `start`"),
            Op::Load(_) | Op::Store(_) => self.emit_access(op, ty, args),
            Op::Guard(expected, exit) => {
                let (cond, expected) = self.bare_condition(args[0], expected);
                if self.filters.fold && self.known_truth(cond) == Some(expected) {
                    return Val::NONE;
                }
                let val = self.append(Op::Guard(expected, exit), ty, &[cond]);
                self.assume(cond, expected);
                val
            }
            Op::Branch(then, otherwise) => {
                let (cond, sense) = self.bare_condition(args[0], true);
                let (then, otherwise) = if sense { (then, otherwise) } else { (otherwise, then) };
                match self.known_truth(cond).filter(|_| self.filters.fold) {
                    Some(truth) => self.terminate(Op::Jump(if truth { then } else { otherwise }), &[]),
                    None => self.terminate(Op::Branch(then, otherwise), &[cond]),
                }
            }
            Op::Switch(table) if self.filters.fold && self.constant_bits(args[0]).is_some() => {
                let targets = self.graph.table(table);
                let index = self.constant_bits(args[0]).map_or(0, |bits| bits as usize).min(targets.len() - 1);
                self.terminate(Op::Jump(targets[index]), &[])
            }
            Op::Barrier if self.filters.memory && self.needs_no_barrier(args[0], args[1]) => Val::NONE,
            Op::Call(Helper { effects: Effects::Pure, .. }) => self.merge_or_append(op, ty, args),
            _ => match op.class() {
                Class::Pure | Class::Guarded => self.emit_pure(op, ty, args),
                Class::Terminator => self.terminate(op, args),
                _ => {
                    let val = self.append(op, ty, args);
                    self.note_effects(&op, val);
                    val
                }
            },
        }
    }

    /// Emits an instruction that is no terminator as it is, for a caller who knows that the filters would leave it.
    /// They learn only what it writes, and the kind that it boxes or guards.
    #[inline]
    pub fn emit_unfiltered(&mut self, op: Op, ty: Type, args: &[Val]) -> Val {
        let forms = if let Op::Box(kind) = op { kind.forms() } else { u8::MAX };
        let val = self.push(op, ty, args, Fact { forms, ..Fact::of_type(ty) });
        match op {
            Op::Guard(expected, _) if let Op::Is(kind) = *self.graph.op(args[0]) => {
                self.assume_kind(self.graph.args(args[0])[0], kind, expected)
            }
            Op::Store(_) => self.known.note_write(val),
            _ => self.note_effects(&op, val),
        }
        val
    }

    #[inline]
    fn note_effects(&mut self, op: &Op, val: Val) {
        if op.does_anything() || matches!(op, Op::Vector(_)) {
            self.known.forget_memory(val);
        } else if let Op::Call(Helper { effects: Effects::Writes(_), .. }) = op {
            self.known.note_write(val);
        }
    }

    /// Tells the filters that a condition has this value from here on, without checking it. A replay forgets this.
    pub fn assume(&mut self, cond: Val, truth: bool) {
        if !self.filters.facts {
            return;
        }
        let (cond, truth) = self.bare_condition(cond, truth);
        self.narrow_range(cond, if truth { Cond::Ne } else { Cond::Eq }, Range::only(0));
        match (*self.graph.op(cond), self.graph.args(cond)) {
            (Op::Cmp(test), &[a, b]) => {
                let test = if truth { test } else { test.negated() };
                self.narrow_range(a, test, self.range(b));
                if self.graph.constant(b).is_none() {
                    self.narrow_range(b, test.swapped(), self.range(a));
                }
            }
            (Op::Is(kind), &[value]) => self.assume_kind(value, kind, truth),
            _ => {}
        }
    }

    /// Tells the filters whether a boxed value has a kind from here on, without checking it. A replay forgets this.
    pub fn assume_kind(&mut self, value: Val, kind: Kind, truth: bool) {
        if self.filters.facts {
            let fact = self.known.fact(value);
            let forms = fact.forms & if truth { kind.forms() } else { !kind.forms() };
            if forms != fact.forms {
                self.known.learn(value, Fact { forms, ..fact });
            }
        }
    }

    /// Tells the filters that an integer lies in a range from here on, without checking it. A replay forgets this.
    pub fn assume_range(&mut self, val: Val, range: Range) {
        if self.filters.facts {
            self.narrow_range(val, Cond::Eq, range);
        }
    }

    #[inline]
    fn narrow_range(&mut self, val: Val, cond: Cond, other: Range) {
        let fact = self.known.fact(val);
        if let Some(range) = fact.range.given(cond, other).filter(|&range| range != fact.range) {
            self.known.learn(val, Fact { range, ..fact });
        }
    }

    /// Strips comparisons with zero from a condition that is only tested.
    fn bare_condition(&self, mut cond: Val, mut sense: bool) -> (Val, bool) {
        while let (Op::Cmp(test @ (Cond::Eq | Cond::Ne)), &[inner, zero]) =
            (*self.graph.op(cond), self.graph.args(cond))
            && self.filters.algebra
            && self.ty(inner) == Type::I32
            && self.graph.constant(zero) == Some(0)
        {
            (cond, sense) = (inner, sense == (test == Cond::Ne));
        }
        (cond, sense)
    }

    fn needs_no_barrier(&self, owner: Val, value: Val) -> bool {
        matches!(self.graph.op(value), Op::Box(_))
            || self.known_kind(value, Kind::Cell) == Some(false)
            || (matches!(self.graph.op(owner), Op::Alloc(_)) && self.known.is_recent(owner))
    }

    fn emit_pure(&mut self, mut op: Op, ty: Type, operands: &[Val]) -> Val {
        let (mut buffer, mut bits) = ([Val::NONE; 3], [0; 3]);
        let args = &mut buffer[..operands.len()];
        let mut constants = 0;
        for (index, &operand) in operands.iter().enumerate() {
            args[index] = operand;
            if let Some(known) = self.constant_bits(operand).filter(|_| self.filters.fold) {
                if self.graph.constant(operand).is_none() {
                    args[index] = self.constant(self.ty(operand), known);
                }
                bits[index] = known;
                constants += 1;
            }
        }
        if constants == args.len()
            && let Some(result) = fold(&op, self.ty(args[0]), &bits[..constants], &self.boxing)
        {
            return self.constant(ty, result);
        }
        // Order the operands, the newer first and constants last, so that equal expressions look alike.
        if let [a, b] = args
            && self.filters.algebra
            && (self.graph.constant(*a).is_none(), *a) < (self.graph.constant(*b).is_none(), *b)
        {
            if let Op::Cmp(cond) = op {
                op = Op::Cmp(cond.swapped());
                std::mem::swap(a, b);
            } else if op.is_commutative() {
                std::mem::swap(a, b);
            }
        }
        if self.filters.algebra
            && let Some(simpler) = self.simplify(op, ty, args)
        {
            return simpler;
        }
        if self.filters.narrow
            && let Some(narrower) = self.narrow(op, args)
        {
            return narrower;
        }
        self.merge_or_append(op, ty, args)
    }

    fn merge_or_append(&mut self, op: Op, ty: Type, args: &[Val]) -> Val {
        let fact = self.derive_fact(&op, ty, args);
        if let Some(only) = fact.range.single() {
            return self.constant(ty, only as u64);
        }
        let hash = hash(&op, args);
        if self.filters.cse
            && let Some(val) = self.known.find(hash, |val| self.graph.computes(val, &op, args))
        {
            if let Some(range) = self.range(val).intersection(fact.range) {
                self.assume_range(val, range);
            }
            return val;
        }
        let val = self.push(op, ty, args, fact);
        self.known.file(val, hash);
        val
    }

    fn emit_access(&mut self, op: Op, ty: Type, args: &[Val]) -> Val {
        let address = Address::of(&op, args).expect("a load or a store");
        let Access { mem, alias, .. } = address.access;
        if !self.filters.memory || alias == Alias::VOLATILE {
            return self.append(op, ty, args);
        }
        if let Some(earlier) = self.known.last_access(&self.graph, &address) {
            match (op, *self.graph.op(earlier)) {
                (Op::Load(_), Op::Load(loaded)) if loaded.mem == mem => return earlier,
                (Op::Load(_), Op::Store(stored)) if (stored.mem.loaded_type() == Type::F64) == (ty == Type::F64) => {
                    return self.as_loaded(mem, self.graph.args(earlier)[0]);
                }
                // Going through a double quiets a single-precision signalling NaN, so that store does change the bytes.
                (Op::Store(_), Op::Load(_)) if args[0] == earlier && mem != Mem::F32 => return Val::NONE,
                (Op::Store(_), Op::Store(_)) if args[0] == self.graph.args(earlier)[0] => return Val::NONE,
                _ => {}
            }
        }
        let val = self.append(op, ty, args);
        self.known.file(val, hash_address(&address));
        if ty == Type::Void && alias != Alias::IMMUTABLE {
            self.known.note_write(val);
        }
        val
    }

    /// What a load of `mem` gives after `value` was stored in the same bytes.
    pub fn as_loaded(&mut self, mem: Mem, mut value: Val) -> Val {
        if mem.size() < 8 && self.ty(value) == Type::I64 {
            value = self.unary(Op::Truncate, value);
        }
        match mem {
            Mem::I8 => self.unary(Op::SignExtend8, value),
            Mem::I16 => self.unary(Op::SignExtend16, value),
            Mem::U8 | Mem::U16 => self.binary_imm(Op::And, value, Range::loaded(mem).hi),
            Mem::U31 => {
                self.assume_range(value, Range::loaded(mem));
                value
            }
            Mem::U32 => self.unary(Op::ZeroExtend, value),
            Mem::F32 => self.unary(Op::FRoundToF32, value),
            Mem::I32 | Mem::I64 | Mem::F64 => value,
        }
    }

    /// What the operation and the facts about its operands say of its result.
    pub(super) fn derive_fact(&self, op: &Op, ty: Type, args: &[Val]) -> Fact {
        let mut fact = Fact::of_type(ty);
        if let (Op::Const(bits), true) = (*op, ty.is_int()) {
            let kind =
                [Kind::Int32, Kind::Double, Kind::Bool, Kind::Cell].into_iter().find(|&k| self.boxing.is(k, bits));
            return Fact { range: Range::only(ty.signed(bits)), forms: kind.map_or(Kind::OTHER_FORM, Kind::forms) };
        }
        if !self.filters.facts || !ty.is_int() {
            return fact;
        }
        // The commonest operations say nothing that depends on the range of an operand.
        match *op {
            Op::Box(kind) => return Fact { forms: kind.forms(), ..fact },
            Op::Alloc(_) => return Fact { forms: Kind::Cell.forms(), ..fact },
            Op::Is(kind) => {
                let range = self.known_kind(args[0], kind).map_or(Range::BOOL, |is| Range::only(is.into()));
                return Fact { range, ..fact };
            }
            Op::Load(access) => return Fact { range: Range::loaded(access.mem), ..fact },
            Op::Input | Op::Param | Op::Call(_) | Op::CallTrace(_) | Op::Unbox(Kind::Int32) => return fact,
            _ => {}
        }
        let inputs = if matches!(op, Op::Select) { &args[1..] } else { args };
        let input = |index: usize| inputs.get(index).map_or(fact, |&arg| self.known.fact(arg));
        let (a, b) = (input(0), input(1));
        fact.range = Range::of(op, ty, a.range, b.range);
        match *op {
            Op::Select => fact.forms = a.forms | b.forms,
            Op::AddOverflows | Op::SubOverflows | Op::MulOverflows => {
                let full = Range::full(self.ty(args[0]));
                if Range::arithmetic(op, a.range, b.range).is_some_and(|exact| exact.within(full)) {
                    fact.range = Range::only(0);
                }
            }
            Op::Add | Op::Sub | Op::Mul if fact.range == Range::full(ty) && self.cannot_overflow(op, args) => {
                let exact = Range::arithmetic(op, a.range, b.range);
                fact.range = exact.and_then(|exact| exact.intersection(fact.range)).unwrap_or(fact.range);
            }
            Op::Cmp(cond) if fact.range == Range::BOOL => {
                let opposite = self.find(Op::Cmp(cond.negated()), args).and_then(|other| self.known_truth(other));
                fact.range = opposite.map_or(fact.range, |truth| Range::only((!truth).into()));
            }
            _ => {}
        }
        fact
    }

    /// Whether a guard has shown that this operation does not overflow.
    pub(super) fn cannot_overflow(&self, op: &Op, args: &[Val]) -> bool {
        let predicate = op.overflow_predicate().and_then(|predicate| self.find(predicate, args));
        predicate.is_some_and(|overflows| self.known_truth(overflows) == Some(false))
    }
}
