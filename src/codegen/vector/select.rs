//! Selects the instructions for a kernel's values, loads and stores.
//!
//! With eight lanes an `I32` fills 256 bits. With four it fills 128, and the wider types fill 256.

use super::conditions::Mask;
use super::{Operand, Program, Reg, Step};
use crate::codegen::lir::{Address, Block, Boxing, CANONICAL_NAN, Graph, Kernel, Kind, Mem, Op, Reduction, Type, Val};
use crate::codegen::x64::Encoding::{self, Avx128, Avx256};
use crate::codegen::x64::Packed::{self, *};

pub(super) type Selected<T> = Result<T, &'static str>;

pub(super) const SIGN: u64 = 1 << 63;
/// The predicates of `vcmppd` that are needed here.
const UNORDERED: u8 = 3;
const NOT_LESS: u8 = 5;

pub(super) struct Selector<'a> {
    kernel: &'a Kernel,
    pub graph: &'a Graph,
    pub boxing: Boxing,
    /// The width of an `I32`.
    pub narrow: Encoding,
    hoists_constants: bool,
    program: Program,
    /// By register: whether it is the same on every trip.
    is_invariant: Vec<bool>,
    constants: Vec<([u32; 8], Encoding, Reg)>,
    values: Vec<Option<Operand>>,
    pub masks: Vec<Option<Mask>>,
    uses: Vec<u32>,
    /// Has a bit set if the trip must not be made.
    failure: Option<Reg>,
    /// The register that holds the trip's indices.
    indices: Option<Reg>,
}

pub(super) fn splat32(bits: u32) -> Operand {
    Operand::Constant([bits; 8])
}

pub(super) fn splat64(bits: u64) -> Operand {
    Operand::Constant(std::array::from_fn(|index| (bits >> (index % 2 * 32)) as u32))
}

pub(super) fn select(kernel: &Kernel, boxing: Boxing, hoists_constants: bool) -> Selected<Program> {
    let (graph, lanes) = (&kernel.body, kernel.lanes());
    let mut uses = vec![0; graph.inst_count()];
    graph.vals().iter().flat_map(|val| graph.args(val)).for_each(|arg| uses[arg.index()] += 1);
    let mut s = Selector {
        kernel,
        graph,
        boxing,
        narrow: if lanes == 8 { Avx256 } else { Avx128 },
        hoists_constants,
        program: Program::default(),
        is_invariant: Vec::new(),
        constants: Vec::new(),
        values: vec![None; graph.inst_count()],
        masks: vec![None; graph.inst_count()],
        uses,
        failure: None,
        indices: None,
    };
    let (mut stores, mut term) = (Vec::new(), None);
    for val in graph.body(Block::ENTRY) {
        match (*graph.op(val), graph.args(val)) {
            (Op::Guard(expected, _), &[cond]) => {
                let holds = s.mask(cond)?;
                let fails = s.plain(if expected { holds.negated() } else { holds });
                s.fail_if(fails);
            }
            (Op::Store(access), &[value, base, _]) => {
                stores.push(s.prepare_store(Address { access, base, index: None }, value)?)
            }
            (Op::Return, &[value]) if kernel.reduction.is_some() => {
                let value = match graph.constant(value) {
                    Some(bits) => splat32(bits as u32),
                    None if *graph.op(value) == Op::ZeroExtend => s.value(graph.args(value)[0])?,
                    None => s.narrowed_value(value)?,
                };
                term = Some(s.in_register(s.narrow, value));
            }
            _ => {}
        }
    }
    s.program.body.extend(s.failure.map(|bits| step(Ptest, Avx256, None, Some(bits), Operand::Reg(bits))));
    s.program.body.extend(stores);
    if let Some((reduction, term)) = kernel.reduction.zip(term) {
        s.reduce(reduction, term);
    }
    if let Some(indices) = s.indices {
        let stride = s.hoisted(s.narrow, splat32((lanes as i32 * kernel.step()) as u32));
        s.program.body.push(step(Paddd, s.narrow, Some(indices), Some(indices), stride));
    }
    s.program.reg_count = s.is_invariant.len();
    Ok(s.program)
}

fn step(op: Packed, width: Encoding, dst: Option<Reg>, left: Option<Reg>, right: Operand) -> Step {
    Step { op, width, dst, left, right, mask: None, imm: None }
}

/// Instructions.
impl Selector<'_> {
    fn new_reg(&mut self, is_invariant: bool) -> Reg {
        self.is_invariant.push(is_invariant);
        Reg(self.is_invariant.len() - 1)
    }

    /// Gives the step a register for its result, and puts it before the loop if it can be there.
    fn push(&mut self, step: Step) -> Reg {
        let reads_elements = matches!(step.right, Operand::Elements { .. });
        let is_invariant = !reads_elements && step.sources().all(|reg| self.is_invariant[reg.0]);
        let dst = self.new_reg(is_invariant);
        let steps = if is_invariant { &mut self.program.before } else { &mut self.program.body };
        steps.push(Step { dst: Some(dst), ..step });
        dst
    }

    /// A register that is set before the loop, and changed in it.
    fn variable(&mut self, initial: Step) -> Reg {
        let reg = self.push(initial);
        self.is_invariant[reg.0] = false;
        reg
    }

    fn hoisted(&mut self, width: Encoding, operand: Operand) -> Operand {
        let (Operand::Constant(bits), true) = (operand, self.hoists_constants) else { return operand };
        let known = self.constants.iter().find(|&&(other, other_width, _)| (other, other_width) == (bits, width));
        Operand::Reg(known.map(|&(.., reg)| reg).unwrap_or_else(|| {
            let reg = self.push(step(Load, width, None, None, operand));
            self.constants.push((bits, width, reg));
            reg
        }))
    }

    pub fn in_register(&mut self, width: Encoding, operand: Operand) -> Reg {
        match self.hoisted(width, operand) {
            Operand::Reg(reg) => reg,
            operand => {
                let reg = self.new_reg(false);
                self.program.body.push(step(Load, width, Some(reg), None, operand));
                reg
            }
        }
    }

    fn unary_with(&mut self, op: Packed, width: Encoding, source: Operand, imm: Option<u8>) -> Operand {
        Operand::Reg(self.push(Step { imm, ..step(op, width, None, None, source) }))
    }

    pub fn unary(&mut self, op: Packed, width: Encoding, source: Operand) -> Operand {
        self.unary_with(op, width, source, None)
    }

    pub fn binary_with(&mut self, op: Packed, width: Encoding, a: Operand, b: Operand, imm: Option<u8>) -> Operand {
        let (left, right) = (self.in_register(width, a), self.hoisted(width, b));
        Operand::Reg(self.push(Step { imm, ..step(op, width, None, Some(left), right) }))
    }

    pub fn binary(&mut self, op: Packed, width: Encoding, a: Operand, b: Operand) -> Operand {
        self.binary_with(op, width, a, b, None)
    }

    fn blend(&mut self, width: Encoding, mask: Operand, then: Operand, otherwise: Operand) -> Operand {
        let (mask, left) = (self.in_register(width, mask), self.in_register(width, otherwise));
        let right = self.hoisted(width, then);
        Operand::Reg(self.push(Step { mask: Some(mask), ..step(Blendvps, width, None, Some(left), right) }))
    }

    /// The lower halves of four 64-bit lanes. They are repeated in the upper 128 bits.
    pub fn narrowed(&mut self, wide: Operand) -> Operand {
        self.binary(Permd, Avx256, Operand::Constant([0, 2, 4, 6, 0, 2, 4, 6]), wide)
    }

    fn fail_if(&mut self, bits: Operand) {
        let all = self.failure.map_or(bits, |earlier| self.binary(Por, Avx256, Operand::Reg(earlier), bits));
        self.failure = Some(self.in_register(Avx256, all));
    }

    fn reduce(&mut self, reduction: Reduction, term: Reg) {
        let op = match reduction {
            Reduction::Add => Paddd,
            Reduction::And => Pand,
            Reduction::Or => Por,
            Reduction::Xor => Pxor,
            Reduction::Min => Pminsd,
            Reduction::Max => Pmaxsd,
        };
        let total = self.variable(step(Load, self.narrow, None, None, splat32(reduction.identity() as u32)));
        self.program.body.push(step(op, self.narrow, Some(total), Some(total), Operand::Reg(term)));
        let folds = [(Extracti128, Avx256, 1), (Pshufd, Avx128, 0b01_00_11_10), (Pshufd, Avx128, 0b10_11_00_01)];
        for (shuffle, width, imm) in folds.into_iter().skip(usize::from(self.narrow == Avx128)) {
            let other = self.new_reg(false);
            let moved = Step { imm: Some(imm), ..step(shuffle, width, Some(other), None, Operand::Reg(total)) };
            self.program.after.extend([moved, step(op, Avx128, Some(total), Some(total), Operand::Reg(other))]);
        }
        self.program.result = Some(total);
    }
}

/// Values.
impl Selector<'_> {
    pub fn width(&self, val: Val) -> Encoding {
        if self.graph.ty(val) == Type::I32 { self.narrow } else { Avx256 }
    }

    /// The position among the loop's operands of an input.
    fn position(&self, input: Val) -> usize {
        2 + self.kernel.inputs().take_while(|&other| other != input).count()
    }

    fn elements(&self, Address { access, base, .. }: Address) -> Operand {
        Operand::Elements {
            position: self.position(base),
            scale: access.scale,
            disp: access.disp - self.lanes_below() * i32::from(access.scale),
        }
    }

    /// How many of a trip's lanes come before that of its first index.
    fn lanes_below(&self) -> i32 {
        if self.kernel.descends { self.kernel.lanes() as i32 - 1 } else { 0 }
    }

    fn narrowed_value(&mut self, val: Val) -> Selected<Operand> {
        if *self.graph.op(val) == Op::Input {
            return Ok(self.unary(Pbroadcastd, self.narrow, Operand::Scalar(self.position(val))));
        }
        let wide = self.value(val)?;
        Ok(self.narrowed(wide))
    }

    pub fn value(&mut self, val: Val) -> Selected<Operand> {
        if let Some(known) = self.values[val.index()] {
            return Ok(known);
        }
        let mut value = self.compute(val)?;
        if matches!(value, Operand::Elements { .. }) && self.uses[val.index()] > 1 {
            value = self.unary(Load, self.width(val), value);
        }
        self.values[val.index()] = Some(value);
        Ok(value)
    }

    fn compute(&mut self, val: Val) -> Selected<Operand> {
        let (graph, width) = (self.graph, self.width(val));
        let (op, args, is_wide) = (*graph.op(val), graph.args(val), graph.ty(val) != Type::I32);
        if self.is_condition(val) {
            let mask = self.mask(val)?;
            let mask = self.resized(mask, false);
            let bits = self.plain(mask);
            return Ok(self.binary(Pand, width, bits, splat32(1)));
        }
        Ok(match (op, args) {
            (Op::Const(bits), _) if is_wide => splat64(bits),
            (Op::Const(bits), _) => splat32(bits as u32),
            (Op::Input, _) => self.unary(Pbroadcastq, width, Operand::Scalar(self.position(val))),
            (Op::Param, _) => {
                let start = self.push(step(Pbroadcastd, width, None, None, Operand::Scalar(0)));
                let below = self.lanes_below();
                let counting = Operand::Constant(std::array::from_fn(|lane| (lane as i32 - below) as u32));
                let indices = self.variable(step(Paddd, width, None, Some(start), counting));
                Operand::Reg(*self.indices.insert(indices))
            }
            (Op::Load(access), _) => {
                let elements = self.elements(Address { access, base: args[0], index: None });
                let extension = match access.mem {
                    Mem::I32 | Mem::U31 | Mem::I64 | Mem::F64 => return Ok(elements),
                    Mem::I8 => Pmovsxbd,
                    Mem::U8 => Pmovzxbd,
                    Mem::I16 => Pmovsxwd,
                    Mem::U16 => Pmovzxwd,
                    Mem::U32 => Pmovzxdq,
                    Mem::F32 => Cvtps2pd,
                };
                self.unary(extension, width, elements)
            }
            (Op::Truncate | Op::Unbox(Kind::Int32), &[a]) => self.narrowed_value(a)?,
            (Op::Select, &[cond, then, otherwise]) => self.choice(cond, then, otherwise)?,
            (Op::IntToFloat, &[a]) if *graph.op(a) == Op::ZeroExtend => {
                // Below 2^52, an integer is the fraction of the double that is 2^52 more.
                let (a, offset) = (self.value(a)?, splat64(2f64.powi(52).to_bits()));
                let sum = self.binary(Por, width, a, offset);
                self.binary(Subpd, width, sum, offset)
            }
            (_, &[a]) => {
                let (ty, a) = (graph.ty(a), self.value(a)?);
                self.compute_unary(op, ty, width, a)?
            }
            (Op::Mul, &[a, b]) if is_wide && [a, b].iter().all(|&x| self.fits_i32(x)) => {
                let (a, b) = (self.value(a)?, self.value(b)?);
                self.binary(Pmuldq, width, a, b)
            }
            (_, &[a, b]) => {
                let (a, b) = (self.value(a)?, self.value(b)?);
                let is_better_swapped = op.is_commutative() && !is_wide && !matches!(a, Operand::Reg(_));
                let (a, b) = if is_better_swapped { (b, a) } else { (a, b) };
                self.compute_binary(op, is_wide, width, a, b)?
            }
            _ => return Err(unsupported(op)),
        })
    }

    fn fits_i32(&self, wide: Val) -> bool {
        *self.graph.op(wide) == Op::SignExtend
            || self.graph.int_constant(wide).is_some_and(|n| i32::try_from(n).is_ok())
    }

    fn choice(&mut self, cond: Val, then: Val, otherwise: Val) -> Selected<Operand> {
        let (width, a, b) = (self.width(then), self.value(then)?, self.value(otherwise)?);
        if let Some(extreme) = Reduction::chosen_by(self.graph, [cond, then, otherwise]) {
            return Ok(self.binary(if extreme == Reduction::Min { Pminsd } else { Pmaxsd }, width, a, b));
        }
        let mask = self.mask(cond)?;
        let mask = self.resized(mask, self.graph.ty(then) != Type::I32);
        let (a, b) = if mask.is_negated { (b, a) } else { (a, b) };
        Ok(self.blend(width, mask.bits, a, b))
    }

    fn compute_unary(&mut self, op: Op, operand_type: Type, width: Encoding, a: Operand) -> Selected<Operand> {
        let tag = splat64(self.boxing.number_tag);
        Ok(match op {
            Op::FloatToBits | Op::BitsToFloat => a,
            Op::Neg if operand_type == Type::I32 => self.binary(Psubd, width, splat32(0), a),
            Op::Not => self.binary(Pxor, width, a, splat32(u32::MAX)),
            Op::SignExtend8 | Op::SignExtend16 => {
                let count = splat32(if op == Op::SignExtend8 { 24 } else { 16 });
                let raised = self.binary(Psllvd, width, a, count);
                self.binary(Psravd, width, raised, count)
            }
            Op::SignExtend => self.unary(Pmovsxdq, width, a),
            Op::ZeroExtend => self.unary(Pmovzxdq, width, a),
            Op::FNeg => self.binary(Pxor, width, a, splat64(SIGN)),
            Op::FAbs => self.binary(Pand, width, a, splat64(!SIGN)),
            Op::FSqrt => self.unary(Sqrtpd, width, a),
            Op::FFloor => self.unary_with(Roundpd, width, a, Some(9)),
            Op::FCeil => self.unary_with(Roundpd, width, a, Some(10)),
            Op::FTrunc => self.unary_with(Roundpd, width, a, Some(11)),
            Op::FRoundToF32 => {
                let single = self.single(a);
                self.unary(Cvtps2pd, width, single)
            }
            Op::Canonicalize => {
                let a = Operand::Reg(self.in_register(width, a));
                self.nan_if_either_is(a, a, a)
            }
            Op::IntToFloat if operand_type == Type::I32 => self.unary(Cvtdq2pd, Avx256, a),
            Op::FloatToI32 => {
                let a = Operand::Reg(self.in_register(Avx256, a));
                self.unary(Cvttpd2dq, Avx256, a)
            }
            // Adding 2^52 + 2^51 leaves a smaller integer's low bits in the fraction. Others are for the scalar loop.
            Op::WrapToI32 => {
                let whole = self.unary_with(Roundpd, Avx256, a, Some(11));
                let magnitude = self.binary(Pand, Avx256, whole, splat64(!SIGN));
                let limit = splat64(2f64.powi(51).to_bits());
                let is_large = self.binary_with(Cmppd, Avx256, magnitude, limit, Some(NOT_LESS));
                self.fail_if(is_large);
                let sum = self.binary(Addpd, Avx256, whole, splat64((3.0 * 2f64.powi(51)).to_bits()));
                self.narrowed(sum)
            }
            Op::Unbox(Kind::Bool) => {
                let low = self.narrowed(a);
                self.binary(Pand, width, low, splat32(1))
            }
            Op::Unbox(Kind::Double) => self.binary(Paddq, width, a, tag),
            Op::Box(Kind::Double) => self.binary(Psubq, width, a, tag),
            Op::Box(kind @ (Kind::Int32 | Kind::Bool)) => {
                let extended = self.unary(Pmovzxdq, width, a);
                self.binary(Por, width, extended, splat64(self.boxing.boxed(kind, 0)))
            }
            Op::Unbox(Kind::Number) => {
                let (is_int, low) = (self.is_kind(Kind::Int32, a)?, self.narrowed(a));
                let (converted, double) = (self.unary(Cvtdq2pd, width, low), self.binary(Paddq, width, a, tag));
                self.blend(width, is_int.bits, converted, double)
            }
            _ => return Err(unsupported(op)),
        })
    }

    fn compute_binary(
        &mut self,
        op: Op,
        is_wide: bool,
        width: Encoding,
        a: Operand,
        mut b: Operand,
    ) -> Selected<Operand> {
        if matches!(op, Op::Shl | Op::Shr | Op::Sar | Op::Rol) {
            b = match b {
                Operand::Constant([count, ..]) if is_wide => splat64(u64::from(count % 64)),
                Operand::Constant([count, ..]) => splat32(count % 32),
                _ if is_wide => return Err(unsupported(op)),
                _ => self.binary(Pand, width, b, splat32(31)),
            };
        }
        let packed = match (op, is_wide) {
            (Op::Add, false) => Paddd,
            (Op::Add, true) => Paddq,
            (Op::Sub, false) => Psubd,
            (Op::Sub, true) => Psubq,
            (Op::Mul, false) => Pmulld,
            (Op::And, _) => Pand,
            (Op::Or, _) => Por,
            (Op::Xor, _) => Pxor,
            (Op::Shl, false) => Psllvd,
            (Op::Shl, true) => Psllvq,
            (Op::Shr, false) => Psrlvd,
            (Op::Shr, true) => Psrlvq,
            (Op::Sar, false) => Psravd,
            (Op::FAdd, _) => Addpd,
            (Op::FSub, _) => Subpd,
            (Op::FMul, _) => Mulpd,
            (Op::FDiv, _) => Divpd,
            (Op::Rol, false) => {
                let rest = self.binary(Psubd, width, splat32(32), b);
                let (high, low) = (self.binary(Psllvd, width, a, b), self.binary(Psrlvd, width, a, rest));
                return Ok(self.binary(Por, width, high, low));
            }
            // Of two zeros the instruction gives the second, so it is done both ways and their signs are combined.
            (Op::FMin | Op::FMax, _) => {
                let (extreme, combine) = if op == Op::FMin { (Minpd, Por) } else { (Maxpd, Pand) };
                let (one, other) = (self.binary(extreme, width, a, b), self.binary(extreme, width, b, a));
                let ordered = self.binary(combine, width, one, other);
                return Ok(self.nan_if_either_is(a, b, ordered));
            }
            _ => return Err(unsupported(op)),
        };
        Ok(self.binary(packed, width, a, b))
    }

    fn nan_if_either_is(&mut self, a: Operand, b: Operand, otherwise: Operand) -> Operand {
        let is_nan = self.binary_with(Cmppd, Avx256, a, b, Some(UNORDERED));
        self.blend(Avx256, is_nan, splat64(CANONICAL_NAN), otherwise)
    }

    fn single(&mut self, doubles: Operand) -> Operand {
        let doubles = Operand::Reg(self.in_register(Avx256, doubles));
        self.unary(Cvtpd2ps, Avx256, doubles)
    }

    /// Computes what a store stores, and gives the step that stores it.
    fn prepare_store(&mut self, address: Address, val: Val) -> Selected<Step> {
        let (mem, has_eight) = (address.access.mem, self.narrow == Avx256);
        let is_cut = mem.size() < 8 && self.graph.ty(val) == Type::I64;
        let mut value = if is_cut { self.narrowed_value(val)? } else { self.value(val)? };
        if mem == Mem::F32 {
            value = self.single(value);
        } else if mem.size() < 4 {
            // Gather the low parts at the start of each half, and then bring the halves together.
            let (bytes, dwords) = match mem.size() {
                1 => ([0x0c08_0400, 0], [0, 4, 0, 0, 0, 0, 0, 0]),
                _ => ([0x0504_0100, 0x0d0c_0908], [0, 1, 4, 5, 0, 0, 0, 0]),
            };
            value = self.binary(Pshufb, self.narrow, value, Operand::Constant(std::array::from_fn(|i| bytes[i % 2])));
            if has_eight {
                value = self.binary(Permd, Avx256, Operand::Constant(dwords), value);
            }
        }
        let (op, width) = match mem.size() << u8::from(has_eight) {
            1 => (StoreDword, Avx128),
            2 => (StoreQword, Avx128),
            4 => (Store, Avx128),
            _ => (Store, Avx256),
        };
        let value = self.in_register(width, value);
        Ok(step(op, width, None, Some(value), self.elements(address)))
    }
}

pub(super) fn unsupported(op: Op) -> &'static str {
    match op {
        Op::Div | Op::Rem | Op::UDiv | Op::URem => "it divides integers",
        Op::Call(_) => "it calls a function",
        _ => "it has an operation that AVX2 lacks",
    }
}
