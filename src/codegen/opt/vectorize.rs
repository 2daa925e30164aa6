//! Gives a counted loop a vector loop, which runs whole trips while the index is within its bounds and the arrays do
//! not overlap. The scalar loop does all the rest, and takes over at any element that fails a check.

use std::rc::Rc;

use super::copy::{Copier, Edge};
use super::counted::{Bounds, Counted, Step, expectation};
use super::kernel::{Input, Planned, SMALL, Stream, Translation, Translator};
use super::reduction::Accumulator;
use super::source::{Loop, Source};
use crate::codegen::lir::{Address, Alias, Block, Builder, Cond, Kernel, Op, Range, Reduction, Type, Val};
use crate::codegen::lower::strip_box;
use crate::codegen::vector::translate;

/// Each needs a general register.
const MAX_ARRAYS: usize = 8;
const VECTOR_BYTES: i64 = 32;
/// How many trips it takes to repay the scalar iterations that align them.
const MIN_ALIGNED_TRIPS: i64 = 32;

/// A kernel, and what must be checked before it runs.
struct Variant {
    kernel: Rc<Kernel>,
    assumes_small: bool,
    max_growth: i64,
}

pub struct VectorLoop {
    counted: Counted,
    accumulator: Option<Accumulator>,
    /// The first that applies is run. They have the same lanes and inputs.
    variants: Vec<Variant>,
    inputs: Vec<Input>,
    streams: Vec<Stream>,
    /// Stores of a parameter's next value to a fixed place, each with that parameter.
    final_stores: Vec<(Val, Val)>,
    tallies: Vec<Val>,
}

/// What is computed before the loop.
pub struct Prepared {
    bounds: Bounds,
    /// Uniform loads are missing.
    inputs: Vec<Val>,
}

/// The instructions from the header to a back edge, if there is just one hot way, and the block of that edge.
fn hot_path(source: &Source, cycle: &Loop) -> Planned<(Vec<Val>, Block)> {
    let (graph, mut path, mut block) = (source.graph, Vec::new(), cycle.header);
    loop {
        path.extend(source.body(block));
        let terminator = graph.terminator(block);
        block = match (*graph.op(terminator), expectation(source, cycle, terminator)) {
            (Op::Jump(target), _) if target == cycle.header => return Ok((path, block)),
            (Op::Jump(target), _) if source.params(target).next().is_none() => target,
            (Op::Branch(then, _), Some(true)) | (Op::Branch(_, then), Some(false)) => then,
            _ => return Err("it branches"),
        };
    }
}

impl VectorLoop {
    pub fn lanes(&self) -> u32 {
        self.variants[0].kernel.lanes()
    }

    pub fn plan(source: &Source, cycle: &Loop, counted: &Counted, b: &mut Builder) -> Planned<VectorLoop> {
        let graph = source.graph;
        if !matches!(counted.step, Step::Constant(1 | -1)) {
            return Err("it does not count by one");
        }
        let (mut path, latch) = hot_path(source, cycle)?;
        if path.iter().any(|&val| matches!(graph.op(val), Op::Call(_) | Op::CallTrace(_) | Op::Tick(_))) {
            return Err("it calls a function, or has an inner loop");
        }
        let (mut final_stores, mut tallies) = (Vec::new(), Vec::new());
        for &val in &path {
            match (graph.op(val), graph.args(val)) {
                (Op::Store(access), &[value, base]) if source.is_outside(cycle, base) => {
                    let is_next = |&param: &Val| {
                        source.input(param, latch) == strip_box(graph, value).0
                            && graph.ty(value) == access.mem.loaded_type()
                    };
                    let is_shared = |other: Val| {
                        let is_variable = |at: &Address| at.index.is_none() && graph.ty(other) == Type::Void;
                        graph.address(other).is_some_and(|at| at.access.alias == access.alias && !is_variable(&at))
                    };
                    let param =
                        source.params(cycle.header).find(is_next).filter(|_| !path.iter().copied().any(is_shared));
                    final_stores.push((val, param.ok_or("it writes a variable outside the loop")?));
                }
                (Op::Store(access), _) if access.alias == Alias::VOLATILE => return Err("it has a volatile store"),
                (Op::Tally, args) if args.iter().all(|&arg| source.is_outside(cycle, arg)) => tallies.push(val),
                (Op::Tally, _) => return Err("it tallies a varying amount"),
                (Op::Alloc(_), _) => return Err("it allocates"),
                (Op::Barrier, _) => return Err("it stores values that may be objects"),
                _ => {}
            }
        }
        path.retain(|&val| final_stores.iter().all(|&(store, _)| store != val));

        let is_counter =
            |&param: &Val| param == counted.index || counted.followers.iter().any(|other| other.0 == param);
        let others = source.params(cycle.header).filter(|param| !is_counter(param));
        let mut accumulators = others
            .map(|param| Accumulator::find(source, &path, param, source.input(param, latch)))
            .collect::<Planned<Vec<_>>>()?;
        let accumulator = accumulators.pop();
        if !accumulators.is_empty() {
            return Err("it has more than one running total");
        }

        let translator = Translator { source, cycle, counted, accumulator: accumulator.as_ref(), path: &path };
        let general = translator.translate(b, false)?;
        check_streams(&general)?;
        translate(&general.kernel, b.boxing())?;
        let guards =
            |kernel: &Kernel| kernel.body.vals().iter().filter(|&val| kernel.body.op(val).exit().is_some()).count();
        let small =
            (guards(&general.kernel) > 0).then(|| translator.translate(b, true).ok()).flatten().filter(|small| {
                let is_alike = small.inputs == general.inputs && small.kernel.lanes() == general.kernel.lanes();
                is_alike
                    && guards(&small.kernel) < guards(&general.kernel)
                    && translate(&small.kernel, b.boxing()).is_ok()
            });
        let Translation { kernel, inputs, streams, max_growth } = general;
        let small = small.map(|t| Variant { kernel: Rc::new(t.kernel), assumes_small: true, max_growth: t.max_growth });
        let variants = small.into_iter().chain([Variant { kernel: Rc::new(kernel), assumes_small: false, max_growth }]);
        let mut counted = counted.clone();
        counted.require_natural();
        Ok(VectorLoop { counted, accumulator, variants: variants.collect(), inputs, streams, final_stores, tallies })
    }
}

/// The distances from another access's element to a store's, in bytes, at which a trip would not do what its iterations
/// do one by one. A trip loads before it stores, and stores in order.
fn harmful_distances(store: &Stream, other: &Stream, kernel: &Kernel) -> Range {
    let reach = i64::from(kernel.lanes()) * i64::from(store.access.mem.size()) - 1;
    match !other.is_store && other.origin < store.origin {
        true if kernel.descends => Range::new(-reach, -1),
        true => Range::new(1, reach),
        false => Range::new(-reach, reach),
    }
}

/// Each store with each other access that may touch the same memory.
fn rivals(streams: &[Stream]) -> impl Iterator<Item = (&Stream, &Stream)> {
    let pairs = streams.iter().filter(|stream| stream.is_store).flat_map(|a| streams.iter().map(move |b| (a, b)));
    pairs.filter(|(a, b)| a.access.may_alias(&b.access) && (!b.is_store || b.origin < a.origin))
}

fn check_streams(translation: &Translation) -> Planned<()> {
    let Translation { kernel, inputs, streams, .. } = translation;
    let always_overlap = |(a, b): (&Stream, &Stream)| {
        let distance = i64::from(a.access.disp) - i64::from(b.access.disp);
        // Stores are made in order, so the second of two to one place wins, as it should.
        a.input == b.input
            && !(b.is_store && a.access == b.access)
            && harmful_distances(a, b, kernel).contains(distance)
    };
    if streams.is_empty() && kernel.reduction.is_none() {
        Err("it does nothing but count")
    } else if rivals(streams).any(always_overlap) {
        Err("an iteration needs what the one before it stored")
    } else if inputs.iter().filter(|input| matches!(input, Input::Base { .. })).count() > MAX_ARRAYS {
        Err("it uses too many arrays")
    } else {
        Ok(())
    }
}

impl Copier<'_> {
    /// Computes what is invariant, where the loop's header has been entered.
    pub fn prepare_vector_loop(&mut self, vector: &VectorLoop) -> Prepared {
        let bounds = self.bounds(&vector.counted);
        let bounds = self.shortened(&vector.counted, bounds, i64::from(vector.lanes()) - 1);
        let input = |input: &Input| match input {
            Input::Invariant(val) => self.real(*val),
            Input::Uniform(_) => Val::NONE,
            Input::Offset(terms) => self.sum(terms, 0),
            Input::Base { base, size, terms } => {
                let (base, elements) = (self.real(*base), self.sum(terms, 0));
                let bytes = self.b.binary_imm(Op::Shl, elements, size.trailing_zeros().into());
                self.b.binary(Op::Add, base, bytes)
            }
        };
        Prepared { bounds, inputs: vector.inputs.iter().map(input).collect() }
    }

    /// Emits the vector loop at the top of the scalar one, and adds the edges that go on to the scalar body.
    pub fn run_vector_loop(&mut self, cycle: &Loop, vector: &VectorLoop, prepared: &Prepared, onward: &mut Vec<Edge>) {
        let (header, lanes) = (cycle.header, i64::from(vector.lanes()));
        let last = self.enter_bounds(cycle, &vector.counted, prepared.bounds, onward);
        let start = self.wide(vector.counted.index);
        let rises = vector.counted.rises();
        let spare = if rises { self.b.binary(Op::Sub, last, start) } else { self.b.binary(Op::Sub, start, last) };
        let count = self.b.binary_imm(Op::Add, spare, lanes);
        // From here on, the start is the least index.
        let start = if rises { start } else { self.b.binary_imm(Op::Sub, last, lanes - 1) };
        let mut inputs = prepared.inputs.clone();
        if let Some(is_ready) = self.alignment_test(vector, &inputs, start, count) {
            onward.push(self.fork(is_ready, header));
        }
        let mut tests = self.overlap_tests(vector, &inputs, start, count);
        for (slot, input) in inputs.iter_mut().zip(&vector.inputs) {
            if let Input::Uniform(load) = *input {
                *slot = self.uniform(load, vector, &prepared.inputs, [start, count], &mut tests);
            }
        }
        for test in tests {
            if self.b.known_truth(test) != Some(true) {
                onward.push(self.fork(test, header));
            }
        }
        for variant in &vector.variants {
            let mut others = Vec::new();
            for (&val, input) in inputs.iter().zip(&vector.inputs).filter(|_| variant.assumes_small) {
                if self.b.ty(val) == Type::I32 && matches!(input, Input::Invariant(_) | Input::Uniform(_)) {
                    let is_small = self.b.binary_imm(Op::Cmp(Cond::ULe), val, SMALL.hi);
                    others.push(self.fork(is_small, header));
                }
            }
            let count = self.limit_growth(header, vector, variant, count, onward);
            let count = self.b.binary_imm(Op::And, count, -lanes);
            self.run_kernel(vector, variant, &inputs, count);
            let row = self.current_row(header);
            onward.push(self.suspend(row));
            if !self.enter(header, others) {
                break;
            }
        }
    }

    /// The addresses of a stream's first element and of the end of its last.
    fn extent(&mut self, stream: &Stream, inputs: &[Val], [start, count]: [Val; 2]) -> [Val; 2] {
        let first = self.b.binary_imm(Op::Add, inputs[stream.input], stream.access.disp.into());
        [start, self.b.binary(Op::Add, start, count)].map(|index| {
            let bytes = self.b.binary_imm(Op::Shl, index, stream.access.scale.trailing_zeros().into());
            self.b.binary(Op::Add, first, bytes)
        })
    }

    /// A long run starts where its stores are aligned, so that none of them straddles two cache lines.
    fn alignment_test(&mut self, vector: &VectorLoop, inputs: &[Val], start: Val, count: Val) -> Option<Val> {
        let fills_vector =
            |stream: &&Stream| i64::from(stream.access.scale) * i64::from(vector.lanes()) == VECTOR_BYTES;
        let store = vector.streams.iter().filter(fills_vector).find(|stream| stream.is_store)?;
        let [first, end] = self.extent(store, inputs, [start, count]);
        let excess = self.b.binary_imm(
            Op::And,
            if vector.counted.rises() { first } else { end },
            VECTOR_BYTES - i64::from(store.access.scale),
        );
        let is_aligned = self.b.binary_imm(Op::Cmp(Cond::Eq), excess, 0);
        let is_short = self.b.binary_imm(Op::Cmp(Cond::Lt), count, MIN_ALIGNED_TRIPS * i64::from(vector.lanes()));
        Some(self.b.binary(Op::Or, is_aligned, is_short))
    }

    fn are_disjoint(&mut self, a: [Val; 2], b: [Val; 2]) -> Val {
        let (before, after) = (self.b.cmp(Cond::ULe, a[1], b[0]), self.b.cmp(Cond::ULe, b[1], a[0]));
        self.b.binary(Op::Or, before, after)
    }

    fn overlap_tests(&mut self, vector: &VectorLoop, inputs: &[Val], start: Val, count: Val) -> Vec<Val> {
        // For a pair of bases, the harmful distances between them.
        let mut harmful: Vec<((usize, usize), Range)> = Vec::new();
        let mut tests = Vec::new();
        for (store, other) in rivals(&vector.streams).filter(|(a, b)| a.input != b.input) {
            if store.access.scale != other.access.scale {
                let (a, b) = (self.extent(store, inputs, [start, count]), self.extent(other, inputs, [start, count]));
                tests.push(self.are_disjoint(a, b));
                continue;
            }
            let (range, key) =
                (harmful_distances(store, other, &vector.variants[0].kernel), (store.input, other.input));
            let shift = i64::from(other.access.disp) - i64::from(store.access.disp);
            let range = Range::new(range.lo + shift, range.hi + shift);
            match harmful.iter_mut().find(|(pair, known)| *pair == key && known.intersection(range).is_some()) {
                Some((_, known)) => *known = known.union(range),
                None => harmful.push((key, range)),
            }
        }
        for ((store, other), range) in harmful {
            let distance = self.b.binary(Op::Sub, inputs[store], inputs[other]);
            let beyond = self.b.binary_imm(Op::Sub, distance, range.lo);
            tests.push(self.b.binary_imm(Op::Cmp(Cond::UGt), beyond, range.hi - range.lo));
        }
        tests
    }

    /// Makes a load whose address is invariant, and adds the tests that no store reaches it.
    fn uniform(&mut self, load: Val, vector: &VectorLoop, inputs: &[Val], span: [Val; 2], tests: &mut Vec<Val>) -> Val {
        let Some(Address { access, base, index }) = self.graph.address(load) else { unreachable!("it is a load") };
        let address = Address { access, base: self.real(base), index: index.map(|index| self.real(index)) };
        let mut first = self.b.binary_imm(Op::Add, address.base, access.disp.into());
        if let Some(index) = address.index {
            let index = self.as_bits(index);
            let bytes = self.b.binary_imm(Op::Shl, index, access.scale.trailing_zeros().into());
            first = self.b.binary(Op::Add, first, bytes);
        }
        let own = [first, self.b.binary_imm(Op::Add, first, access.mem.size().into())];
        for store in vector.streams.iter().filter(|stream| stream.is_store && stream.access.may_alias(&access)) {
            let stored = self.extent(store, inputs, span);
            tests.push(self.are_disjoint(own, stored));
        }
        self.emit_access(address, None)
    }

    fn as_bits(&mut self, val: Val) -> Val {
        match self.b.ty(val) {
            Type::I32 => self.b.unary(Op::ZeroExtend, val),
            Type::F64 => self.b.unary(Op::FloatToBits, val),
            _ => val,
        }
    }

    /// Shortens a run so that no partial sum can overflow, in whatever order it is made.
    fn limit_growth(
        &mut self,
        header: Block,
        vector: &VectorLoop,
        variant: &Variant,
        count: Val,
        onward: &mut Vec<Edge>,
    ) -> Val {
        let Some(sum) = vector.accumulator.as_ref().filter(|_| variant.max_growth > 0) else { return count };
        let (sum, greatest) = (self.wide(sum.param), self.b.i64(Range::I32.hi));
        let negated = self.b.unary(Op::Neg, sum);
        let magnitude = self.extreme(Cond::Ge, sum, negated);
        let room = self.b.binary(Op::Sub, greatest, magnitude);
        let most = self.b.binary_imm(Op::Sar, room, (variant.max_growth as u64).next_power_of_two().ilog2().into());
        let has_room = self.b.binary_imm(Op::Cmp(Cond::Ge), most, vector.lanes().into());
        onward.push(self.fork(has_room, header));
        self.extreme(Cond::Le, most, count)
    }

    /// Emits the instruction, and brings the loop's parameters up to where it stopped.
    fn run_kernel(&mut self, vector: &VectorLoop, variant: &Variant, inputs: &[Val], count: Val) {
        let (start, count) = (self.real(vector.counted.index), self.b.unary(Op::Truncate, count));
        let mut operands =
            vec![start, self.b.binary(if variant.kernel.descends { Op::Sub } else { Op::Add }, start, count)];
        operands.extend(inputs.iter().map(|&input| self.as_bits(input)));
        let kernel = self.b.new_kernel(variant.kernel.clone());
        let result = self.b.emit(Op::Vector(kernel), &operands);
        let reached = self.b.unary(Op::Truncate, result);
        self.b.assume_range(reached, Range::new(variant.kernel.step().min(0).into(), Range::I32.hi));
        self.bind(vector.counted.index, reached);
        let done = self.b.binary(Op::Sub, reached, start);
        for &tally in &vector.tallies {
            let [amount, address] = [0, 1].map(|index| self.real(self.graph.args(tally)[index]));
            let iterations = self.b.binary_imm(Op::Mul, done, variant.kernel.step().into());
            let iterations = self.b.unary(Op::ZeroExtend, iterations);
            let amount = self.b.binary(Op::Mul, amount, iterations);
            self.b.binary(Op::Tally, amount, address);
        }
        for &(follower, ratio) in &vector.counted.followers {
            let (before, gain) = (self.real(follower), self.b.binary_imm(Op::Mul, done, ratio));
            let after = self.b.binary(Op::Add, before, gain);
            self.bind(follower, after);
        }
        if let Some(accumulator) = &vector.accumulator {
            let upper = self.b.binary_imm(Op::Shr, result, 32);
            let (before, part) = (self.real(accumulator.param), self.b.unary(Op::Truncate, upper));
            let after = match accumulator.reduction {
                Reduction::Add => self.b.binary(Op::Add, before, part),
                Reduction::And => self.b.binary(Op::And, before, part),
                Reduction::Or => self.b.binary(Op::Or, before, part),
                Reduction::Xor => self.b.binary(Op::Xor, before, part),
                Reduction::Min => self.extreme(Cond::Lt, before, part),
                Reduction::Max => self.extreme(Cond::Gt, before, part),
            };
            self.bind(accumulator.param, after);
        }
        if vector.final_stores.is_empty() {
            return;
        }
        // If no iteration was made, the variables may hold something else yet.
        let has_run = self.b.cmp(Cond::Ne, reached, start);
        for &(store, param) in &vector.final_stores {
            let Some(mut address) = self.graph.address(store) else { continue };
            address.base = self.real(address.base);
            let (value, kind) = (self.real(param), strip_box(self.graph, self.graph.args(store)[0]).1);
            let value = kind.map_or(value, |kind| self.b.boxed(kind, value));
            let old = self.emit_access(address, None);
            let value = self.b.select(has_run, value, old);
            self.emit_access(address, Some(value));
        }
    }
}
