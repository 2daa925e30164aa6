//! Seeded random graphs that are safe to run, always end, and mean one thing.
//!
//! A NaN's payload is not part of the meaning, so every double is made canonical before its bits can be seen.

use std::mem::offset_of;

use grivet::codegen::lir::{
    Access, Alias, Block, Builder, Cond, Exit, Filters, FloatCond, Graph, Kind, Mem, Op, Type, Val,
};

use crate::client::{ANYTHING, BLEND, BOXING, FIELDS, INDIRECT, Memory, PEEK, POKE, SCALE};

/// Where in the frame each alias class lies, in bytes. The fields come first.
const ELEMENTS: (Alias, i32) = (Alias(3), 256);
const CONSTANTS: (Alias, i32) = (Alias::IMMUTABLE, 1024);
const PORTS: (Alias, i32) = (Alias::VOLATILE, 1280);

pub use crate::choices::Random;

impl Random {
    pub fn small(&mut self) -> u64 {
        (self.below(7) as u64).wrapping_sub(2)
    }

    /// An integer that is likely to be at some edge.
    pub fn integer(&mut self) -> u64 {
        let power = 1u64 << if self.one_in(2) { self.pick(&[7, 8, 15, 16, 31, 32, 53, 63]) } else { self.below(64) };
        match self.below(8) {
            0..=2 => self.below(12) as u64,
            3 => (self.below(5) as u64).wrapping_neg(),
            4 => power,
            5 => power.wrapping_add(self.pick(&[1, u64::MAX])),
            6 => self.bits() >> self.below(64),
            _ => self.bits(),
        }
    }

    pub fn float(&mut self) -> f64 {
        match self.below(4) {
            0 => self.pick(&[0.0, -0.0, 0.5, 1.0, 2.0, -1.0, 0.25, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300]),
            1 => self.integer() as i64 as f64,
            2 => f64::from(self.integer() as i32),
            _ => f64::from(self.integer() as i32) / 8.0,
        }
    }

    /// A word for the frame: an integer, a double, or either one boxed.
    pub fn word(&mut self) -> u64 {
        match self.below(5) {
            0 | 1 => self.integer(),
            2 => self.float().to_bits(),
            3 => BOXING.boxed(Kind::Int32, self.integer()),
            _ => BOXING.boxed(Kind::Double, self.float().to_bits()),
        }
    }
}

struct Generator<'a> {
    random: &'a mut Random,
    b: Builder,
    /// The values and exits that are available here.
    scope: Vec<Val>,
    exits: Vec<(usize, Exit)>,
    budget: usize,
    /// How far back operands are mostly taken from, which sets the register pressure.
    reach: usize,
    has_calls: bool,
    /// Tight graphs are for the filters: their numbers are small, so that they meet, and all their values are seen.
    is_tight: bool,
    context_address: u64,
    callee: Option<u64>,
}

/// A function entry of about `size` steps, built without filters. It may call the function entry `callee`.
pub fn graph(random: &mut Random, size: usize, context_address: u64, callee: Option<u64>) -> Graph {
    let (reach, has_calls) = (random.pick(&[3, 3, 3, 4, 8, 20, 60]), !random.one_in(3));
    let (b, is_tight) = (Builder::new(BOXING, Filters::NONE), reach == 3);
    let mut g = Generator {
        random,
        b,
        scope: vec![],
        exits: vec![],
        budget: size,
        reach,
        has_calls,
        is_tight,
        context_address,
        callee,
    };
    g.b.begin(&[]);
    for mem in [Mem::I32, Mem::I64, Mem::F64].repeat(2) {
        let val = g.b.load(mem, FIELDS, Val::FRAME, 8 * g.random.below(16) as i32);
        g.scope.push(val);
    }
    while g.budget > 0 {
        g.statement(0);
    }
    g.finish();
    g.b.graph().clone()
}

const TYPES: [Type; 3] = [Type::I32, Type::I64, Type::F64];

impl Generator<'_> {
    fn constant(&mut self, ty: Type) -> Val {
        let bits = match ty {
            Type::F64 => self.random.float().to_bits(),
            _ if self.is_tight && !self.random.one_in(4) => self.random.small(),
            _ => self.random.integer(),
        };
        self.b.constant(ty, bits)
    }

    fn value(&mut self, ty: Type) -> Val {
        let reach = if self.random.one_in(3) { 1 } else { self.reach };
        let recent: Vec<Val> =
            self.scope.iter().rev().copied().filter(|&val| self.b.ty(val) == ty).take(reach).collect();
        match self.random.below(12) {
            0 | 1 => self.constant(ty),
            2 => self.load(ty),
            _ => self.random.pick(&recent),
        }
    }

    fn int_type(&mut self) -> Type {
        self.random.pick(&[Type::I32, Type::I32, Type::I64])
    }

    fn canonical(&mut self) -> Val {
        let x = self.value(Type::F64);
        self.b.unary(Op::Canonicalize, x)
    }

    fn masked(&mut self, ty: Type, mask: i64) -> Val {
        let x = self.value(ty);
        self.b.binary_imm(Op::And, x, mask)
    }

    fn boxed(&mut self) -> Val {
        let (kind, inner) = match self.random.below(5) {
            0 | 1 => (Kind::Int32, self.value(Type::I32)),
            2 => (Kind::Double, self.canonical()),
            3 => (Kind::Bool, self.comparison()),
            _ => {
                let x = self.value(Type::I64);
                (Kind::Wide, self.b.binary_imm(Op::Sar, x, self.random.pick(&[11, 31, 32])))
            }
        };
        self.b.boxed(kind, inner)
    }

    /// A value whose bits can be compared.
    fn observable(&mut self) -> Val {
        match self.random.below(40) {
            0 => self.random.pick(&[Val::CONTEXT, Val::FRAME]),
            1..=3 => {
                let x = self.value(Type::I32);
                self.b.unary(Op::ZeroExtend, x)
            }
            4..=14 => self.value(Type::I64),
            _ => self.boxed(),
        }
    }

    fn comparison(&mut self) -> Val {
        let ty = self.int_type();
        let (op, ty) = match self.random.below(10) {
            0 | 1 => (Op::FCmp(self.random.pick(&FloatCond::ALL)), Type::F64),
            2 => (self.random.pick(&[Op::AddOverflows, Op::SubOverflows, Op::MulOverflows]), ty),
            3 => {
                let value = self.observable();
                return self.b.is(self.random.pick(&Kind::ALL[..5]), value);
            }
            4 => {
                let (a, b) = (self.value(ty), self.value(ty));
                let both = self.b.binary(Op::And, a, b);
                return self.b.binary_imm(Op::Cmp(self.random.pick(&[Cond::Eq, Cond::Ne])), both, 0);
            }
            5 if self.random.one_in(4) => {
                let limit = self.b.u64(self.random.pick(&[0, u64::MAX]));
                return self.b.unary(Op::StackBelow, limit);
            }
            _ => (Op::Cmp(self.random.pick(&Cond::ALL)), ty),
        };
        let a = self.value(ty);
        let b = if self.random.one_in(3) { self.constant(ty) } else { self.value(ty) };
        self.b.binary(op, a, b)
    }

    fn condition(&mut self) -> Val {
        if self.random.one_in(6) { self.value(Type::I32) } else { self.comparison() }
    }

    fn exit(&mut self) -> Exit {
        if !self.exits.is_empty() && self.random.one_in(3) {
            return self.random.pick(&self.exits[self.exits.len().saturating_sub(3)..]).1;
        }
        let snapshot: Vec<Val> = (0..self.random.below(self.reach + 1)).map(|_| self.observable()).collect();
        self.exit_with(&snapshot)
    }

    fn exit_with(&mut self, snapshot: &[Val]) -> Exit {
        let exit = self.b.new_exit(self.random.below(1000) as u32, snapshot);
        // Entering any construct grows the scope, so its length tells when the exit leaves with it.
        self.exits.push((self.scope.len(), exit));
        exit
    }

    /// An access within the frame, with its base and its index.
    fn access(&mut self, mem: Mem, is_store: bool) -> (Access, Vec<Val>) {
        let (alias, start) = match self.random.below(8) {
            0..=2 => (FIELDS, 0),
            3 if !is_store => CONSTANTS,
            4 => PORTS,
            _ => ELEMENTS,
        };
        let spread = if self.is_tight { 2 } else { 6 };
        let mut access = Access::new(mem, alias, start + 8 * self.random.below(spread) as i32);
        let base = match self.random.below(4) {
            0 => self.b.u64(self.context_address + offset_of!(Memory, frame) as u64),
            1 => self.b.binary_imm(Op::Add, Val::CONTEXT, offset_of!(Memory, frame) as i64),
            _ => Val::FRAME,
        };
        if alias != ELEMENTS.0 {
            return (access, vec![base]);
        }
        access.scale = self.random.pick(&[1, 2, 4, 8, mem.size()]);
        let ty = self.int_type();
        let mut index =
            if self.random.one_in(3) { self.b.constant(ty, self.random.below(4) as u64) } else { self.masked(ty, 7) };
        if self.random.one_in(3) {
            index = self.b.binary_imm(Op::Add, index, self.random.below(3) as i64);
        }
        let base = if self.random.one_in(5) { self.offset(base) } else { base };
        (access, vec![base, index])
    }

    fn offset(&mut self, base: Val) -> Val {
        let count = self.masked(Type::I64, 3);
        let bytes = self.b.binary_imm(Op::Shl, count, self.random.below(5) as i64);
        self.b.binary(Op::Add, base, bytes)
    }

    fn load(&mut self, ty: Type) -> Val {
        let mems: Vec<Mem> = Mem::ALL.into_iter().filter(|&mem| mem.loaded_type() == ty && mem != Mem::U31).collect();
        let mem = if self.random.one_in(2) { mems[mems.len() - 1] } else { self.random.pick(&mems) };
        let (access, parts) = self.access(mem, false);
        self.b.emit(Op::Load(access), &parts)
    }

    fn store(&mut self) {
        let mem = self.random.pick(&[&Mem::ALL[..5], &Mem::ALL[6..], &[Mem::I64, Mem::I32]].concat());
        let ty = if mem.size() < 8 && mem != Mem::F32 { self.int_type() } else { mem.loaded_type() };
        let (access, parts) = self.access(mem, true);
        let value = if ty == Type::F64 {
            self.canonical()
        } else if self.random.one_in(4) {
            let old = self.b.emit(Op::Load(access), &parts);
            let other = self.value(self.b.ty(old));
            let op = self.random.pick(&[Op::Add, Op::Sub, Op::And, Op::Or, Op::Xor]);
            if self.random.one_in(2) { self.b.binary(op, old, other) } else { self.b.binary(op, other, old) }
        } else if ty == Type::I64 {
            self.observable()
        } else {
            self.value(ty)
        };
        self.b.emit(Op::Store(access), &[&[value], &parts[..]].concat());
    }

    fn arithmetic(&mut self) -> Val {
        let ty = self.int_type();
        let (a, b) = (self.value(ty), if self.random.one_in(3) { self.constant(ty) } else { self.value(ty) });
        match self.random.below(12) {
            0..=5 => {
                self.b.binary(self.random.pick(&[Op::Add, Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor]), a, b)
            }
            6 | 7 => {
                let count = if self.random.one_in(2) { self.constant(Type::I32) } else { self.value(Type::I32) };
                self.b.binary(self.random.pick(&[Op::Shl, Op::Shr, Op::Sar, Op::Rol]), a, count)
            }
            8 => self.b.unary(self.random.pick(&[Op::Neg, Op::Not, Op::Clz]), a),
            9 => {
                let is_safe = |bits| !matches!(ty.signed(bits), 0 | -1);
                let divisor = if self.b.graph().constant(b).is_some_and(is_safe) {
                    b
                } else {
                    let even = self.b.binary_imm(Op::And, b, -2);
                    self.b.binary_imm(Op::Or, even, 4)
                };
                self.b.binary(self.random.pick(&[Op::Div, Op::Rem, Op::UDiv, Op::URem]), a, divisor)
            }
            10 => {
                let up = if self.random.one_in(2) {
                    self.b.i32(self.random.pick(&[0, 5, 16, 24]))
                } else {
                    self.value(Type::I32)
                };
                let width = self.b.i32(ty.bits() as i32);
                let (down, left) = (self.b.binary(Op::Sub, width, up), self.b.binary(Op::Shl, a, up));
                if self.random.one_in(4) {
                    return self.b.binary(Op::Sar, left, up);
                }
                let right = self.b.binary(Op::Shr, a, down);
                self.b.binary(self.random.pick(&[Op::Or, Op::Xor, Op::Add]), left, right)
            }
            _ => {
                let scaled = self.b.binary_imm(self.random.pick(&[Op::Shl, Op::Mul]), b, self.random.below(5) as i64);
                let sum = self.b.binary(Op::Add, a, scaled);
                self.b.binary_imm(Op::Add, sum, self.random.integer() as i64)
            }
        }
    }

    fn float_arithmetic(&mut self) -> Val {
        use Op::*;
        let (x, y) = (self.value(Type::F64), self.value(Type::F64));
        if self.random.one_in(3) {
            self.b.unary(self.random.pick(&[FNeg, FAbs, FSqrt, FFloor, FCeil, FTrunc, FRoundToF32]), x)
        } else {
            self.b.binary(self.random.pick(&[FAdd, FAdd, FSub, FMul, FDiv, FMin, FMax]), x, y)
        }
    }

    fn conversion(&mut self) -> Val {
        use {Op::*, Type::*};
        let (op, from) = self.random.pick(&[
            (SignExtend8, I32),
            (SignExtend16, I32),
            (SignExtend, I32),
            (ZeroExtend, I32),
            (IntToFloat, I32),
            (IntToFloat, I32),
            (IntToFloat, I64),
            (Truncate, I64),
            (BitsToFloat, I64),
            (FloatToI32, F64),
            (FloatToI64, F64),
            (WrapToI32, F64),
            (FloatToBits, F64),
        ]);
        let x = if op == FloatToBits { self.canonical() } else { self.value(from) };
        self.b.unary(op, x)
    }

    fn unbox(&mut self) {
        let value = if self.random.one_in(2) { self.load(Type::I64) } else { self.observable() };
        let kind = self.random.pick(&[Kind::Int32, Kind::Double, Kind::Bool, Kind::Number, Kind::Number]);
        let (is, join) = (self.b.is(kind, value), self.b.new_join(&[kind.unboxed_type()]));
        let (yes, no) = (self.b.new_block(), self.b.new_block());
        let fallback = self.value(kind.unboxed_type());
        self.b.branch(is, yes, no);
        self.b.start(yes);
        let mut unboxed = self.b.unbox(kind, value);
        if kind == Kind::Number && self.random.one_in(2) {
            let int = self.integer_from(unboxed);
            unboxed = self.b.unary(Op::IntToFloat, int);
        }
        self.b.jump(join, &[unboxed]);
        self.b.start(no);
        self.b.jump(join, &[fallback]);
        self.start(join);
    }

    /// The double as an integer, or whether it is one.
    fn integer_from(&mut self, double: Val) -> Val {
        let int = self.b.unary(Op::FloatToI32, double);
        let back = self.b.unary(Op::IntToFloat, int);
        match self.random.below(4) {
            0 => int,
            1 => self.b.unary(Op::WrapToI32, double),
            2 => self.b.fcmp(self.random.pick(&[FloatCond::Eq, FloatCond::Ne]), back, double),
            _ => {
                let [a, b] = [back, double].map(|x| self.b.unary(Op::FloatToBits, x));
                self.b.cmp(self.random.pick(&[Cond::Eq, Cond::Ne]), a, b)
            }
        }
    }

    /// An overflow check that seldom fails, with its operands in its snapshot.
    fn checked(&mut self) -> Val {
        let ty = self.int_type();
        let op = self.random.pick(&[Op::Add, Op::Add, Op::Sub, Op::Mul]);
        let [a, b] = [(); 2].map(|_| {
            let x = self.value(ty);
            let count = if op == Op::Mul { ty.bits() / 2 - 1 } else { 1 };
            if self.is_tight || self.random.one_in(4) { x } else { self.b.binary_imm(Op::Sar, x, count.into()) }
        });
        let b = if self.random.one_in(8) { a } else { b };
        let held = [a, b].map(|x| if ty == Type::I32 { self.b.boxed(Kind::Int32, x) } else { x });
        let exit = if self.random.one_in(3) { self.exit() } else { self.exit_with(&held[..1 + (a.0 & 1) as usize]) };
        self.b.checked(op, a, b, exit)
    }

    fn guard(&mut self) {
        let (cond, expected) = if self.random.one_in(if self.is_tight { 2 } else { 8 }) {
            (self.condition(), self.random.one_in(2))
        } else {
            let low = self.masked(Type::I32, 31);
            (self.b.binary_imm(Op::Cmp(Cond::Eq), low, 9 + self.random.below(22) as i64), false)
        };
        let exit = self.exit();
        self.b.guard(cond, expected, exit);
    }

    fn call(&mut self) -> Option<Val> {
        let helper = self.random.pick(&[&BLEND, &SCALE, &PEEK, &POKE, &ANYTHING, &INDIRECT]);
        let mut args: Vec<Val> = helper.params.iter().map(|&ty| self.value(ty)).collect();
        if helper.params.len() <= 2 {
            args[0] = Val::CONTEXT;
        }
        if helper.address.is_null() {
            args.insert(0, self.opaque(POKE.address as u64));
        }
        match self.callee {
            Some(callee) if self.random.one_in(6) => {
                let address = self.opaque(callee);
                Some(self.b.call_trace(address, 0))
            }
            _ => Some(self.b.call(helper, &args)).filter(|_| helper.result != Type::Void),
        }
    }

    /// A constant, or the same number read from memory.
    fn opaque(&mut self, bits: u64) -> Val {
        let constant = self.b.u64(bits);
        if self.random.one_in(2) {
            return constant;
        }
        self.b.store(Mem::I64, PORTS.0, Val::FRAME, PORTS.1 + 64, constant);
        self.b.load(Mem::I64, PORTS.0, Val::FRAME, PORTS.1 + 64)
    }

    fn cell(&mut self) -> Val {
        if self.random.one_in(3) {
            let (cell, zero) = (self.b.alloc(self.random.pick(&[16, 32, 256])), self.b.u64(0));
            self.b.store(Mem::I64, Alias::VOLATILE, cell, 0, zero);
            return cell;
        }
        let index = self.masked(Type::I64, 3);
        let (bytes, cells) = (self.b.binary_imm(Op::Shl, index, 3), offset_of!(Memory, cells) as i64);
        let first = self.b.binary_imm(Op::Add, Val::CONTEXT, cells);
        self.b.binary(Op::Add, first, bytes)
    }

    fn barrier(&mut self) {
        let owner = self.cell();
        let value = if self.random.one_in(4) { self.boxed() } else { self.cell() };
        let (cond, other) = (self.condition(), self.boxed());
        let value = if self.random.one_in(2) { value } else { self.b.select(cond, value, other) };
        let slot = self.random.one_in(2).then(|| self.offset(owner));
        self.b.barrier(owner, value, slot);
        self.b.unary(Op::Keep, owner);
    }

    fn statement(&mut self, depth: usize) {
        self.budget = self.budget.saturating_sub(1);
        let val = match self.random.below(44) {
            0..=10 => self.arithmetic(),
            11..=15 => self.float_arithmetic(),
            16..=20 => self.conversion(),
            21 | 22 => self.comparison(),
            23 | 24 => {
                let ty = self.random.pick(&TYPES);
                let (then, otherwise, cond) = (self.value(ty), self.value(ty), self.condition());
                self.b.select(cond, then, otherwise)
            }
            25 => self.boxed(),
            26 | 27 => self.checked(),
            28 if self.has_calls
                && let Some(result) = self.call() =>
            {
                result
            }
            29 if self.has_calls
                && let Some(result) = self.call() =>
            {
                result
            }
            30 | 31 => return self.guard(),
            32 => return self.barrier(),
            33 => return self.unbox(),
            34 | 35 if depth < 4 => return self.choice(depth),
            36 if depth < 3 => return self.cycle(depth),
            _ => return self.store(),
        };
        self.scope.push(val);
    }

    fn start(&mut self, block: Block) {
        let params = self.b.start(block);
        self.scope.extend(params.iter());
    }

    /// Emits a block and what it leads to, up to the terminators that `end` emits, in a scope of its own.
    fn nested(&mut self, block: Block, depth: usize, end: impl FnOnce(&mut Self)) {
        let outer = self.scope.len();
        self.scope.push(self.scope[outer - 1]);
        self.start(block);
        for _ in 0..self.random.below(2 + self.reach / 2).min(self.budget) {
            self.statement(depth + 1);
        }
        end(self);
        self.scope.truncate(outer);
        self.exits.retain(|&(length, _)| length <= outer);
    }

    fn new_join(&mut self) -> Block {
        let types: Vec<Type> = (0..self.random.below(self.reach + 1)).map(|_| self.random.pick(&TYPES)).collect();
        self.b.new_join(&types)
    }

    fn jump(&mut self, target: Block) {
        let types = self.b.graph().param_types(target).to_vec();
        let args: Vec<Val> = types.into_iter().map(|ty| self.value(ty)).collect();
        self.b.jump(target, &args);
    }

    /// Ends the block with a branch or a switch, and gives the targets.
    fn fork(&mut self, count: usize) -> Vec<Block> {
        let targets: Vec<Block> = (0..count).map(|_| self.b.new_block()).collect();
        targets.iter().filter(|_| self.random.one_in(6)).for_each(|&target| self.b.mark_cold(target));
        if let [then, otherwise] = targets[..] {
            let cond = self.condition();
            self.b.branch(cond, then, otherwise);
        } else {
            let index = if self.random.one_in(4) { self.value(Type::I32) } else { self.masked(Type::I32, 7) };
            self.b.switch(index, &[&targets[1..], &targets[..2]].concat(), targets[0]);
        }
        targets
    }

    fn choice(&mut self, depth: usize) {
        let (join, count) = (self.new_join(), self.random.pick(&[2, 2, 2, 4]));
        for (position, arm) in self.fork(count).into_iter().enumerate() {
            self.nested(arm, depth, |g| if position > 0 && g.random.one_in(12) { g.finish() } else { g.jump(join) });
        }
        self.start(join);
    }

    /// A loop, which with two headers is irreducible. Each iteration uses fuel.
    fn cycle(&mut self, depth: usize) {
        let headers: Vec<Block> = (0..self.random.pick(&[1, 1, 2])).map(|_| self.new_join()).collect();
        let after = self.new_join();
        if let [only] = headers[..] {
            self.jump(only);
        } else {
            for (arm, &header) in self.fork(2).into_iter().zip(&headers) {
                self.nested(arm, depth, |g| g.jump(header));
            }
        }
        for (position, &header) in headers.iter().enumerate() {
            self.nested(header, depth, |g| {
                let fuel = g.b.binary_imm(Op::Add, Val::CONTEXT, offset_of!(Memory, fuel) as i64);
                let left = g.b.load(Mem::I32, Alias::VOLATILE, fuel, 0);
                let left = g.b.binary_imm(Op::And, left, 3);
                let (again, done) = (g.b.new_block(), g.b.new_block());
                let exit = g.exit();
                g.b.tick(fuel, exit);
                g.b.branch(left, again, done);
                g.nested(again, depth, |g| {
                    let next = headers[(position + 1) % headers.len()];
                    g.jump(next);
                });
                g.nested(done, depth, |g| g.jump(after));
            });
        }
        self.start(after);
    }

    fn finish(&mut self) {
        if self.random.one_in(4) {
            let result = self.observable();
            return self.b.ret(result);
        }
        let mut snapshot: Vec<Val> = (0..3 + self.reach).map(|_| self.observable()).collect();
        for val in self.scope.clone().into_iter().filter(|_| self.is_tight) {
            snapshot.push(match self.b.ty(val) {
                Type::I32 => self.b.boxed(Kind::Int32, val),
                Type::I64 => val,
                _ => {
                    let canonical = self.b.unary(Op::Canonicalize, val);
                    self.b.boxed(Kind::Double, canonical)
                }
            });
        }
        let exit = self.exit_with(&snapshot);
        self.b.exit(exit);
    }
}
