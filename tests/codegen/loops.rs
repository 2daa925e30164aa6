//! Seeded random graphs of the shapes that a tracer makes: counted loops over arrays, and loops that make objects.

use std::mem::offset_of;

use grivet::codegen::lir::{Alias, Block, Builder, Cond, Exit, Filters, FloatCond, Graph, Kind, Mem, Op, Type, Val};

use crate::client::{ANYTHING, BOXING, FIELDS, Memory};
use crate::random::Random;

const ELEMENTS: Alias = Alias(3);
/// The frame's first words are the arguments: four `I32`s, then an offset and a length for each array.
const ARRAYS: usize = 3;
const ELEMENTS_START: usize = 16;
const MAX_LENGTH: usize = 70;

pub fn fill_arrays(random: &mut Random, input: &mut Memory) {
    let style = random.below(7);
    input.frame.fill_with(|| match style {
        _ if random.one_in(150) => random.word(),
        0 => random.float().to_bits(),
        1 => BOXING.boxed(Kind::Int32, random.small()),
        2 => BOXING.boxed(Kind::Double, random.float().to_bits()),
        4 => BOXING.boxed(Kind::Bool, random.bits() & 1),
        3 => random.bits() & 0x0000_0fff_0000_0fff,
        _ => random.bits(),
    });
    let is_tame = !random.one_in(4);
    input.frame[..4].fill_with(|| if is_tame || random.one_in(2) { random.below(5) as u64 } else { random.integer() });
    input.frame[1] = if random.one_in(8) { random.integer() } else { random.below(MAX_LENGTH) as u64 };
    let is_overlapping = random.one_in(3);
    for array in 0..ARRAYS {
        input.frame[4 + 2 * array] = 8 * if is_overlapping { random.below(6) } else { array * 80 } as u64;
        input.frame[5 + 2 * array] = if random.one_in(5) { random.below(MAX_LENGTH) } else { MAX_LENGTH } as u64;
    }
}

struct Arrays<'a> {
    random: &'a mut Random,
    b: Builder,
    /// The base, the length and the type of each.
    arrays: Vec<(Val, Val, Mem)>,
    invariants: Vec<Val>,
    counters: Vec<Val>,
    exit: Exit,
}

pub fn over_arrays(random: &mut Random) -> Graph {
    let mut b = Builder::new(BOXING, Filters::ALL);
    b.begin(&[]);
    let invariants: Vec<Val> = (0..4).map(|word| b.load(Mem::I32, FIELDS, Val::FRAME, 8 * word)).collect();
    let array = |array: usize| {
        let offset = b.load(Mem::I64, FIELDS, Val::FRAME, 32 + 16 * array as i32);
        let first = b.binary_imm(Op::Add, offset, 8 * ELEMENTS_START as i64);
        let mem = random.pick(&[&Mem::ALL[..5], &Mem::ALL[6..]].concat());
        (b.binary(Op::Add, Val::FRAME, first), b.load(Mem::U31, FIELDS, Val::FRAME, 40 + 16 * array as i32), mem)
    };
    let arrays = (0..ARRAYS).map(array).collect();
    let (has_follower, has_total) = (random.one_in(4), random.one_in(2));
    let step = random.pick(&[1, 1, 1, 1, 1, 1, 1, 2, 3, -1, -1, -1, 0]);
    let [low, high] =
        if random.one_in(10) { [3, 9].map(|n| b.i32(random.below(n) as i32)) } else { [invariants[0], invariants[1]] };
    let (start, end) = if step < 0 { (high, low) } else { (low, high) };
    let mut state = vec![start];
    state.extend(has_follower.then_some(invariants[2]).into_iter().chain(has_total.then_some(invariants[3])));
    state.iter_mut().for_each(|val| *val = b.boxed(Kind::Int32, *val));
    let header = b.new_join(&vec![Type::I64; state.len()]);
    let stride = b.binary_imm(Op::And, invariants[2], 3);
    let stride = if step == 0 { b.binary_imm(Op::Add, stride, 1) } else { b.i32(step) };
    b.jump(header, &state);
    let params: Vec<Val> = b.start(header).iter().collect();
    let mut state: Vec<Val> = params.iter().map(|&param| b.unbox(Kind::Int32, param)).collect();
    let (exit, counters) = (b.new_exit(0, &params), state[..1 + usize::from(has_follower)].to_vec());
    let mut g = Arrays { random, b, arrays, invariants, counters, exit };

    let test = g.random.pick(if step < 0 { &[Cond::Gt, Cond::Ge, Cond::Ne] } else { &[Cond::Lt, Cond::Le, Cond::Ne] });
    let tests_first = g.random.one_in(2);
    if tests_first {
        g.leave_unless(test, state[0], end);
    }
    g.element(0, state[0]);
    if g.random.one_in(6) {
        let cond = g.condition(0);
        g.choice(cond, Arrays::checked_store, state[0]);
    }
    for _ in 0..g.random.pick(&[0, 1, 1, 1, 2]) {
        g.store();
    }
    if let Some(total) = state.last_mut().filter(|_| has_total) {
        *total = g.accumulate(*total);
    }
    state[0] = g.b.checked(Op::Add, state[0], stride, exit);
    if has_follower {
        state[1] = g.b.binary_imm(Op::Add, state[1], g.random.pick(&[1, 1, 2, -1]));
    }
    let boxes: Vec<Val> = state.iter().map(|&val| g.b.boxed(Kind::Int32, val)).collect();
    if g.random.one_in(6) {
        g.b.store(Mem::I64, FIELDS, Val::FRAME, 96, g.random.pick(&boxes));
    }
    g.exit = g.b.new_exit(1, &boxes);
    if !tests_first {
        g.leave_unless(test, state[0], end);
    }
    let poll = g.b.load(Mem::U8, Alias::VOLATILE, Val::CONTEXT, offset_of!(Memory, fuel) as i32);
    g.b.guard(poll, false, g.exit);
    g.b.jump(header, &boxes);
    g.b.take_graph()
}

impl Arrays<'_> {
    fn leave_unless(&mut self, test: Cond, index: Val, end: Val) {
        let (goes_on, stay, leave) = (self.b.cmp(test, index, end), self.b.new_block(), self.b.new_block());
        self.b.branch(goes_on, stay, leave);
        self.b.start(leave);
        self.b.store(Mem::I32, FIELDS, Val::FRAME, 104, index);
        self.b.exit(self.exit);
        self.b.start(stay);
    }

    fn element(&mut self, array: usize, index: Val) -> (Val, Val, Mem) {
        let (base, length, mem) = self.arrays[array];
        let is_inside = self.b.cmp(Cond::ULt, index, length);
        self.b.guard(is_inside, true, self.exit);
        (base, index, mem)
    }

    fn any_element(&mut self) -> (Val, Val, Mem) {
        let (counter, invariant) = (self.random.pick(&self.counters), self.random.pick(&self.invariants));
        let offset = self.b.i32(self.random.small() as i32);
        let index = match self.random.below(20) {
            0 | 1 => self.b.checked(Op::Add, counter, offset, self.exit),
            2 => self.b.binary(Op::Add, counter, offset),
            3 | 4 => self.b.checked(self.random.pick(&[Op::Add, Op::Sub]), counter, invariant, self.exit),
            5 => self.b.checked(Op::Mul, counter, offset, self.exit),
            6 => invariant,
            _ => counter,
        };
        let array = self.random.below(ARRAYS);
        self.element(array, index)
    }

    fn load(&mut self) -> Val {
        let (base, index, mem) = self.any_element();
        let value = self.b.load_element(mem, ELEMENTS, base, index, 0);
        if mem != Mem::I64 {
            return value;
        }
        let kind = self.random.pick(&[Kind::Int32, Kind::Double, Kind::Number, Kind::Bool]);
        let has_kind = self.b.is(kind, value);
        self.b.guard(has_kind, true, self.exit);
        // Arbitrary bytes may be a box that no boxing makes, and that boxing its contents would not give back.
        let unboxed = self.b.unbox(kind, value);
        if kind == Kind::Int32 { self.b.unary(Op::Not, unboxed) } else { unboxed }
    }

    fn condition(&mut self, depth: usize) -> Val {
        let ty = self.random.pick(&[Type::I32, Type::I32, Type::F64]);
        let (a, b) = (self.value(ty, depth), self.value(ty, depth));
        match ty {
            _ if depth > 0 && self.random.one_in(4) => {
                let (a, b) = (self.condition(0), self.condition(0));
                self.b.binary(self.random.pick(&[Op::And, Op::Or]), a, b)
            }
            Type::F64 => self.b.fcmp(self.random.pick(&FloatCond::ALL), a, b),
            _ => self.b.cmp(self.random.pick(&Cond::ALL), a, b),
        }
    }

    /// A branch whose arms meet again.
    fn choice(&mut self, cond: Val, then: impl FnOnce(&mut Self) -> Val, otherwise: Val) -> Val {
        let kind = if self.b.ty(otherwise) == Type::I32 {
            Kind::Int32
        } else {
            return self.float_choice(cond, then, otherwise);
        };
        let (arms, join) = ([self.b.new_block(), self.b.new_block()], self.b.new_join(&[Type::I64]));
        if self.b.known_truth(cond).is_some() {
            return otherwise;
        }
        let here = self.b.current_block().unwrap();
        self.b.branch(cond, arms[0], arms[1]);
        self.b.start(arms[0]);
        let value = then(self);
        let value = self.b.boxed(kind, value);
        self.b.jump(join, &[value]);
        self.b.start(arms[1]);
        let value = self.b.boxed(kind, otherwise);
        self.b.jump(join, &[value]);
        let param = self.b.start_dominated(join, here).get(0);
        self.b.unbox(kind, param)
    }

    fn float_choice(&mut self, cond: Val, then: impl FnOnce(&mut Self) -> Val, otherwise: Val) -> Val {
        let then = then(self);
        self.b.select(cond, then, otherwise)
    }

    fn value(&mut self, ty: Type, depth: usize) -> Val {
        use Op::*;
        let value = match (self.random.below(if depth == 0 { 6 } else { 18 }), ty) {
            (0, Type::F64) => self.b.f64(self.random.float()),
            (0, _) => self.b.i32(self.random.integer() as i32),
            (1, _) => self.random.pick(&[&self.invariants[..], &self.counters].concat()),
            (2..=5, _) => self.load(),
            (6, _) => {
                let (a, b, cond) = (self.value(ty, depth - 1), self.value(ty, depth - 1), self.condition(depth - 1));
                self.choice(cond, |_| a, b)
            }
            (7 | 8, _) => {
                let (a, ints) = (self.value(ty, depth - 1), [Neg, Not, SignExtend8, SignExtend16, ZeroExtend]);
                let floats = [FNeg, FAbs, FSqrt, FFloor, FCeil, FTrunc, FRoundToF32];
                self.b.unary(self.random.pick(if ty == Type::I32 { &ints } else { &floats }), a)
            }
            (9, _) => self.condition(depth - 1),
            (roll, _) => {
                let (a, b) = (self.value(ty, depth - 1), self.value(ty, depth - 1));
                match (roll, ty) {
                    (_, Type::F64) => self.b.binary(self.random.pick(&[FAdd, FSub, FMul, FDiv, FMin, FMax]), a, b),
                    (13, _) => {
                        let divisor =
                            if self.random.one_in(2) { b } else { self.b.i32(self.random.pick(&[3, 10, 255])) };
                        let is_positive = self.b.binary_imm(Cmp(Cond::Gt), divisor, 0);
                        self.b.guard(is_positive, true, self.exit);
                        self.b.binary(self.random.pick(&[Div, Rem, UDiv, URem]), a, divisor)
                    }
                    (10..=12, _) => self.b.checked(self.random.pick(&[Add, Sub, Mul]), a, b, self.exit),
                    _ => self.b.binary(self.random.pick(&[Add, Sub, Mul, And, Or, Xor, Shl, Shr, Sar, Rol]), a, b),
                }
            }
        };
        match (self.b.ty(value), ty) {
            (Type::I32 | Type::I64, Type::F64) => self.b.unary(IntToFloat, value),
            (Type::I64, _) => self.b.unary(Truncate, value),
            (Type::F64, Type::I32) => self.b.unary(self.random.pick(&[WrapToI32, FloatToI32]), value),
            _ => value,
        }
    }

    fn store(&mut self) {
        let ((base, index, mem), depth) = (self.any_element(), self.random.below(4));
        let is_float = mem.loaded_type() == Type::F64 || (mem == Mem::I64 && self.random.one_in(2));
        let mut value = self.value(if is_float { Type::F64 } else { Type::I32 }, depth);
        if is_float {
            value = self.b.unary(Op::Canonicalize, value);
        }
        if mem == Mem::I64 {
            value = self.b.boxed(if is_float { Kind::Double } else { Kind::Int32 }, value);
        }
        self.b.store_element(mem, ELEMENTS, base, index, 0, value);
    }

    /// A store after invariant checks of every length.
    fn checked_store(&mut self) -> Val {
        for array in 0..ARRAYS as i32 {
            let length = self.b.load(Mem::I32, FIELDS, Val::FRAME, 40 + 16 * array);
            let is_long = self.b.binary_imm(Op::Cmp(Cond::Gt), length, 5);
            self.b.guard(is_long, true, self.exit);
        }
        self.store();
        self.invariants[0]
    }

    fn accumulate(&mut self, total: Val) -> Val {
        let term = self.value(Type::I32, 1);
        match self.random.below(7) {
            0 => self.b.checked(self.random.pick(&[Op::Add, Op::Sub]), total, term, self.exit),
            1 => {
                let cond = self.b.cmp(self.random.pick(&Cond::ALL), total, term);
                self.choice(cond, |_| term, total)
            }
            2 => {
                let (cond, op) = (self.condition(0), self.random.pick(&[Op::Add, Op::Sub, Op::Mul]));
                self.choice(cond, |g| g.b.checked(op, total, term, g.exit), total)
            }
            3 => {
                let partial = self.accumulate(total);
                self.accumulate(partial)
            }
            _ => self.b.binary(self.random.pick(&[Op::Add, Op::Add, Op::Sub, Op::And, Op::Or, Op::Xor]), total, term),
        }
    }
}

/// An object is a header whose lower half is its shape, a pointer to its own last two words, a word that may point to
/// another object, a second such word, and two boxed integers.
pub const OBJECT_WORDS: usize = 6;
const HEADERS: Alias = Alias(4);
const POINTERS: Alias = Alias(5);
const SLOTS: Alias = Alias(6);

struct Objects<'a> {
    random: &'a mut Random,
    b: Builder,
    objects: Vec<Val>,
    ints: Vec<Val>,
    budget: usize,
}

pub fn with_objects(random: &mut Random) -> Graph {
    let mut b = Builder::new(BOXING, if random.one_in(2) { Filters::ALL } else { Filters::NONE });
    b.begin(&[]);
    let ints = (0..3).map(|word| b.load(Mem::I32, FIELDS, Val::FRAME, 8 * word)).collect();
    let mut g = Objects { budget: random.pick(&[6, 12, 24]), random, b, objects: Vec::new(), ints };
    g.allocate();
    while g.budget > 0 {
        g.statement(0);
    }
    let exit = g.exit();
    g.b.exit(exit);
    g.b.take_graph()
}

impl Objects<'_> {
    fn object(&mut self) -> Val {
        let reach = if self.random.one_in(4) { self.objects.len() } else { 2 };
        self.random.pick(&self.objects[self.objects.len().saturating_sub(reach)..])
    }

    fn int(&mut self) -> Val {
        self.random.pick(&self.ints[self.ints.len().saturating_sub(4)..])
    }

    fn boxed_int(&mut self) -> Val {
        let int = self.int();
        self.b.boxed(Kind::Int32, int)
    }

    fn exit(&mut self) -> Exit {
        let snapshot = [self.object(), self.boxed_int(), self.object()];
        self.b.new_exit(self.random.below(1000) as u32, &snapshot[self.random.below(3)..])
    }

    fn allocate(&mut self) {
        let (cell, header) = (self.b.alloc(8 * OBJECT_WORDS as u32), self.b.u64(0x0042_0000_0001));
        let slots = self.b.binary_imm(Op::Add, cell, 32);
        self.b.store(Mem::I64, HEADERS, cell, 0, header);
        self.b.store(Mem::I64, POINTERS, cell, 8, slots);
        for word in 0..2 {
            let link = if self.objects.is_empty() || !self.random.one_in(5) { cell } else { self.object() };
            self.b.store(Mem::I64, POINTERS, cell, 16 + 8 * word, link);
            let value = self.boxed_int();
            self.b.store(Mem::I64, SLOTS, slots, 8 * word, value);
        }
        if !self.random.one_in(8) {
            let shape = self.b.i32(2);
            self.b.store(Mem::I32, HEADERS, cell, 0, shape);
        }
        self.objects.push(cell);
    }

    fn statement(&mut self, depth: usize) {
        self.budget = self.budget.saturating_sub(1);
        let (object, word) = (self.object(), 8 * self.random.below(2) as i32);
        let slots = self.b.load(Mem::I64, POINTERS, object, 8);
        let int = match self.random.below(22) {
            0..=3 => return self.allocate(),
            4..=6 => {
                let (slot, other) = (self.b.load(Mem::I64, SLOTS, slots, word), self.int());
                let slot = self.b.unbox(Kind::Int32, slot);
                self.b.binary(Op::Add, slot, other)
            }
            7 | 8 => {
                let value = self.boxed_int();
                return self.b.store(Mem::I64, SLOTS, slots, word, value);
            }
            9 => return self.objects.push(self.b.load(Mem::I64, POINTERS, object, 16 + word)),
            10 => {
                let link = self.object();
                self.b.store(Mem::I64, POINTERS, object, 16 + word, link);
                return self.b.barrier(object, link, None);
            }
            11 => self.b.load(Mem::I32, HEADERS, object, 0),
            12 => {
                let other = self.object();
                self.b.cmp(Cond::Eq, object, other)
            }
            13 if self.random.one_in(2) => return self.b.store(Mem::I64, FIELDS, Val::FRAME, 64 + word, object),
            13 => {
                let value = self.boxed_int();
                self.b.call(&ANYTHING, &[Val::CONTEXT, value]);
                self.b.is(Kind::Cell, object)
            }
            14 | 15 => {
                let exit = self.exit();
                for _ in 0..2 {
                    let int = self.int();
                    let cond = self.b.binary_imm(Op::Cmp(Cond::Eq), int, self.random.below(12) as i64);
                    self.b.guard(cond, false, exit);
                }
                return;
            }
            16..=18 if depth < 3 => return self.choice(depth),
            19..=21 if depth < 2 => return self.cycle(depth),
            _ => {
                let (int, one) = (self.int(), self.b.i32(1));
                let index = self.b.binary(Op::And, int, one);
                let index = if self.random.one_in(3) { index } else { one };
                let slot = self.b.load_element(Mem::I64, SLOTS, slots, index, 0);
                self.b.unbox(Kind::Int32, slot)
            }
        };
        self.ints.push(int);
    }

    fn new_join(&mut self) -> Block {
        self.b.new_join(&vec![Type::I64; 1 + self.random.below(3)])
    }

    fn jump(&mut self, join: Block) {
        let count = self.b.graph().param_types(join).len();
        let args: Vec<Val> = (0..count).map(|n| if n == 0 { self.boxed_int() } else { self.object() }).collect();
        self.b.jump(join, &args);
    }

    fn start(&mut self, join: Block) {
        let params = self.b.start(join);
        self.ints.push(self.b.unbox(Kind::Int32, params.get(0)));
        self.objects.extend(params.iter().skip(1));
    }

    /// Branches, and from each arm jumps to its join.
    fn fork(&mut self, cond: Val, joins: [Block; 2], depth: usize) {
        let (arms, scope) = ([self.b.new_block(), self.b.new_block()], (self.objects.len(), self.ints.len()));
        let filters = self.b.replace_filters(Filters::NONE);
        self.b.branch(cond, arms[0], arms[1]);
        self.b.replace_filters(filters);
        for (arm, join) in arms.into_iter().zip(joins) {
            self.b.start(arm);
            self.statements(depth);
            self.jump(join);
            self.objects.truncate(scope.0);
            self.ints.truncate(scope.1);
        }
    }

    fn statements(&mut self, depth: usize) {
        (0..self.random.below(5).min(self.budget)).for_each(|_| self.statement(depth + 1));
    }

    fn choice(&mut self, depth: usize) {
        let (int, join) = (self.int(), self.new_join());
        let cond = self.b.binary_imm(Op::And, int, 1);
        self.fork(cond, [join; 2], depth);
        self.start(join);
    }

    fn cycle(&mut self, depth: usize) {
        let (header, after) = (self.new_join(), self.new_join());
        self.jump(header);
        self.start(header);
        self.statements(depth);
        let fuel = self.b.binary_imm(Op::Add, Val::CONTEXT, offset_of!(Memory, fuel) as i64);
        let left = self.b.load(Mem::I32, Alias::VOLATILE, fuel, 0);
        let (exit, less) = (self.exit(), self.b.binary_imm(Op::Sub, left, 1));
        self.b.guard(left, true, exit);
        self.b.store(Mem::I32, Alias::VOLATILE, fuel, 0, less);
        let again = self.b.binary_imm(Op::And, left, 3);
        self.fork(again, [header, after], depth);
        self.start(after);
    }
}
