//! Turns the hot path of a counted loop into the body of a [`Kernel`].

use super::counted::{Affine, Counted, expectation};
use super::reduction::Accumulator;
use super::source::{Loop, Source};
use crate::codegen::lir::{
    Access, Address, Builder, Class, Cond, Exit, Kernel, Kind, Mem, Op, Range, Reduction, Type, Val,
};

pub type Planned<T> = Result<T, &'static str>;

/// What a kernel for small numbers takes each integer from before the loop to be.
pub const SMALL: Range = Range::new(0, 1 << 15);
/// The greatest magnitude of a term in a sum that must not overflow. A larger one is left to the scalar loop.
const MAX_TERM: i64 = 1 << 20;
const MAX_DISPLACEMENT: i64 = 1 << 30;

/// An operand of the vector loop, by the values of the scalar loop.
#[derive(Clone, PartialEq)]
pub enum Input {
    /// A value from before the loop.
    Invariant(Val),
    /// A load in the loop, whose address is invariant.
    Uniform(Val),
    /// `base + size * the terms`
    Base { base: Val, size: u8, terms: Vec<(Val, i64)> },
    /// What a sum of the index, of followers and of invariants has beside its multiple of the index.
    Offset(Vec<(Val, i64)>),
}

/// A load or a store of consecutive elements.
#[derive(Clone, Copy)]
pub struct Stream {
    /// The instruction of the scalar loop.
    pub origin: Val,
    pub access: Access,
    pub input: usize,
    pub is_store: bool,
}

pub struct Translation {
    pub kernel: Kernel,
    pub inputs: Vec<Input>,
    pub streams: Vec<Stream>,
    /// The most that one iteration adds to a sum that must not overflow, or zero.
    pub max_growth: i64,
}

pub struct Translator<'a> {
    pub source: &'a Source<'a>,
    pub cycle: &'a Loop,
    pub counted: &'a Counted,
    pub accumulator: Option<&'a Accumulator>,
    /// The instructions of the hot path, less the stores that are made once, after the vector loop.
    pub path: &'a [Val],
}

struct State<'a> {
    of: &'a Translator<'a>,
    b: &'a mut Builder,
    assumes_small: bool,
    index: Val,
    stop: Exit,
    /// By value of the scalar loop: its copy, and whether that differs between lanes.
    values: Vec<Option<(Val, bool)>>,
    inputs: Vec<(Input, Val)>,
    streams: Vec<Stream>,
    /// Each store so far, as in the scalar loop and as in the kernel.
    stores: Vec<(Val, Access, [Val; 3])>,
}

impl Translator<'_> {
    pub fn translate(&self, b: &mut Builder, assumes_small: bool) -> Planned<Translation> {
        let (source, graph) = (self.source, self.source.graph);
        let index = b.begin(&[Type::I32]).get(0);
        b.assume_range(index, Range::new(0, Range::I32.hi));
        let stop = b.new_exit(0, &[]);
        let values = vec![None; graph.inst_count()];
        let (inputs, streams, stores) = Default::default();
        let mut s = State { of: self, b, assumes_small, index, stop, values, inputs, streams, stores };
        let mut max_growth = 0;
        for &val in self.path {
            if let Some(address) = graph.address(val).filter(|_| matches!(graph.op(val), Op::Store(_))) {
                let (stored, (access, base)) = (graph.args(val)[0], s.stream(val, &address)?);
                let (value, _) = s.value(stored)?;
                s.stores.push((val, access, [value, base, index]));
            } else if let Some(expected) = expectation(source, self.cycle, val)
                && self.counted.proven.binary_search(&(val, expected)).is_err()
            {
                let cond = graph.args(val)[0];
                if !self.accumulator.is_some_and(|sum| sum.is_check(graph, cond)) {
                    let cond = s.condition(cond)?;
                    s.b.guard(cond, expected, stop);
                }
            }
        }
        for term in self.accumulator.map_or(Vec::new(), |sum| sum.checked_terms(graph)) {
            let (is_small, magnitude) = s.bound_term(term)?;
            s.b.guard(is_small, true, stop);
            max_growth += magnitude;
        }
        let term = match self.accumulator {
            Some(Accumulator { term: Some(term), .. }) => s.value(*term)?.0,
            Some(accumulator) => s.value(accumulator.next)?.0,
            None => s.b.i32(0),
        };
        s.stores.iter().for_each(|(_, access, args)| _ = s.b.emit(Op::Store(*access), args));
        let term = s.b.unary(Op::ZeroExtend, term);
        s.b.ret(term);
        let reduction: Option<Reduction> = self.accumulator.map(|accumulator| accumulator.reduction);
        let (inputs, streams) = (s.inputs.into_iter().map(|(input, _)| input).collect(), s.streams);
        let kernel = Kernel { body: b.take_graph(), reduction, descends: !self.counted.rises() };
        Ok(Translation { kernel, inputs, streams, max_growth })
    }
}

impl State<'_> {
    fn input(&mut self, input: Input) -> (usize, Val) {
        let position = self.inputs.iter().position(|(other, _)| *other == input).unwrap_or_else(|| {
            self.inputs.push((input, self.b.input()));
            self.inputs.len() - 1
        });
        (position, self.inputs[position].1)
    }

    fn scalar(&mut self, input: Input, ty: Type) -> Val {
        let (_, bits) = self.input(input);
        match ty {
            Type::I32 => {
                let int = self.b.unary(Op::Truncate, bits);
                self.b.assume_range(int, if self.assumes_small { SMALL } else { Range::I32 });
                int
            }
            Type::F64 => self.b.unary(Op::BitsToFloat, bits),
            _ => bits,
        }
    }

    fn affine(&self, val: Val) -> Option<Affine> {
        self.of.counted.affine(self.of.source, self.of.cycle, val)
    }

    fn stream(&mut self, origin: Val, address: &Address) -> Planned<(Access, Val)> {
        const SCATTERED: &str = "it does not go through an array one element at a time";
        let (access, size) = (address.access, address.access.mem.size());
        let Affine { scale, constant, terms } = address.index.and_then(|index| self.affine(index)).ok_or(SCATTERED)?;
        if scale * i64::from(access.scale) != size.into() || scale != 1 {
            return Err(SCATTERED);
        } else if !self.of.source.is_outside(self.of.cycle, address.base) {
            return Err("it changes from one array to another");
        }
        let disp = i64::from(access.disp) + constant * i64::from(size);
        let disp = Some(disp).filter(|disp| disp.abs() <= MAX_DISPLACEMENT).ok_or(SCATTERED)? as i32;
        let (input, base) = self.input(Input::Base { base: address.base, size, terms });
        let (access, is_store) = (Access { disp, ..access }, matches!(self.of.source.graph.op(origin), Op::Store(_)));
        self.streams.push(Stream { origin, access, input, is_store });
        Ok((access, base))
    }

    /// The lanes of a trip load before any of them is tested. So a test that may be what makes a load safe must be one
    /// that the bounds prove.
    fn condition(&mut self, cond: Val) -> Planned<Val> {
        let (graph, (copy, varies)) = (self.of.source.graph, self.value(cond)?);
        let is_on_index = |&val: &Val| self.affine(val).is_some_and(|sum| sum.scale != 0);
        match graph.op(cond) {
            Op::Is(Kind::Int32 | Kind::Double | Kind::Number) | Op::FCmp(_) => Ok(copy),
            Op::AddOverflows | Op::SubOverflows | Op::MulOverflows => Ok(copy),
            Op::Cmp(_) if graph.args(cond).iter().any(is_on_index) => Err("a bound on its index may change"),
            _ if varies => Ok(copy),
            _ => Err("it repeats a check that is not about its elements"),
        }
    }

    /// Gives a condition that holds a term of a sum to a magnitude, and that magnitude.
    fn bound_term(&mut self, term: Val) -> Planned<(Val, i64)> {
        let (term, _) = self.value(term)?;
        let range = self.b.range(term);
        let magnitude = range.hi.max(-range.lo);
        if magnitude <= MAX_TERM {
            return Ok((self.b.i32(1), magnitude));
        }
        let raised = self.b.binary_imm(Op::Add, term, MAX_TERM);
        Ok((self.b.binary_imm(Op::Cmp(Cond::ULe), raised, 2 * MAX_TERM), MAX_TERM))
    }

    fn load(&mut self, origin: Val, address: &Address) -> Planned<Val> {
        let (access, base) = self.stream(origin, address)?;
        // Whatever else might reach this place is tested against the store.
        let is_same =
            |&&(store, other, args): &&(Val, Access, [Val; 3])| (other, args[1]) == (access, base) && store < origin;
        if let Some(&(.., [stored, ..])) = self.stores.iter().rfind(is_same) {
            self.streams.pop();
            return Ok(self.b.as_loaded(access.mem, stored));
        }
        // As an extension, it does not halve the lanes where only its low bits are needed.
        let mem = if access.mem == Mem::U32 { Mem::I32 } else { access.mem };
        let loaded = self.b.emit(Op::Load(Access { mem, ..access }), &[base, self.index]);
        Ok(if access.mem == Mem::U32 { self.b.unary(Op::ZeroExtend, loaded) } else { loaded })
    }

    /// AVX2 does not divide integers. A small one is multiplied by a reciprocal, and others go through doubles, whose
    /// quotient never rounds up to an integer.
    fn divide(&mut self, op: Op, dividend: Val, divisor: Val) -> Val {
        let (range, b) = (self.b.range(dividend), &mut *self.b);
        let reciprocal = b.graph().int_constant(divisor).filter(|&n| n > 0 && range.lo >= 0).and_then(|n| {
            let is_exact = |&(factor, shift): &(i64, i64)| (factor * n - (1 << shift)) * range.hi < 1 << shift;
            let found = (0..32).map(|shift| (((1 << shift) + n - 1) / n, shift)).find(is_exact);
            found.filter(|&(factor, _)| Range::U32.contains(factor * range.hi))
        });
        let quotient = if let Some((factor, shift)) = reciprocal {
            let product = b.binary_imm(Op::Mul, dividend, factor);
            b.binary_imm(Op::Shr, product, shift)
        } else {
            if matches!(op, Op::UDiv | Op::URem) {
                let signs = b.binary(Op::Or, dividend, divisor);
                let are_natural = b.binary_imm(Op::Cmp(Cond::Ge), signs, 0);
                b.guard(are_natural, true, self.stop);
            }
            let [x, y] = [dividend, divisor].map(|int| b.unary(Op::IntToFloat, int));
            let exact = b.binary(Op::FDiv, x, y);
            b.unary(Op::FloatToI32, exact)
        };
        if matches!(op, Op::Div | Op::UDiv) {
            return quotient;
        }
        let multiple = b.binary(Op::Mul, quotient, divisor);
        b.binary(Op::Sub, dividend, multiple)
    }

    fn value(&mut self, val: Val) -> Planned<(Val, bool)> {
        if let Some(known) = self.values[val.index()] {
            return Ok(known);
        }
        let Translator { source, cycle, counted, accumulator, .. } = *self.of;
        let (graph, op, ty) = (source.graph, *source.graph.op(val), source.graph.ty(val));
        let copy = match op {
            Op::Const(bits) => (self.b.constant(ty, bits), false),
            _ if source.is_outside(cycle, val) => (self.scalar(Input::Invariant(val), ty), false),
            Op::Param if val == counted.index => (self.index, true),
            Op::Param if let Some(sum) = accumulator.filter(|sum| sum.param == val) => {
                (self.b.i32(sum.reduction.identity()), false)
            }
            Op::Param => {
                let sum = self.affine(val).ok_or("a value passes from one iteration to the next")?;
                let (_, offset) = self.input(Input::Offset(sum.terms));
                let (scaled, offset) =
                    (self.b.binary_imm(Op::Mul, self.index, sum.scale), self.b.unary(Op::Truncate, offset));
                (self.b.binary(Op::Add, scaled, offset), true)
            }
            Op::Load(_) if graph.args(val).iter().all(|&part| source.is_outside(cycle, part)) => {
                (self.scalar(Input::Uniform(val), ty), false)
            }
            Op::Load(access) => {
                let address = Address { access, base: graph.args(val)[0], index: graph.args(val).get(1).copied() };
                (self.load(val, &address)?, true)
            }
            _ if op.class() == Class::Pure || matches!(op, Op::Unbox(_)) => {
                let operands = graph.args(val).iter().map(|&arg| self.value(arg)).collect::<Planned<Vec<_>>>()?;
                let args: Vec<Val> = operands.iter().map(|&(arg, _)| arg).collect();
                (self.b.emit(op, &args), operands.iter().any(|&(_, varies)| varies))
            }
            Op::Div | Op::Rem | Op::UDiv | Op::URem if ty == Type::I32 => {
                let (a, b) = (self.value(graph.args(val)[0])?, self.value(graph.args(val)[1])?);
                (self.divide(op, a.0, b.0), a.1 || b.1)
            }
            Op::Div | Op::Rem | Op::UDiv | Op::URem => return Err("it divides wide integers"),
            _ => return Err("it calls a function"),
        };
        Ok(*self.values[val.index()].insert(copy))
    }
}
