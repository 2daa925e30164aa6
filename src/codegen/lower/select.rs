//! Instruction selection.
//!
//! It runs backward, so that it meets every use of a value before the value. An instruction that all its users have
//! absorbed (a comparison, a load, a part of an address) is never asked for, and gets no code.

use super::address::Parts;
use super::dead::strip_box;
use super::mir::MBlock;
use super::{Held, Hint, MInst, MOp, Mir, Need, Operand, Run, Test, Usage};
use crate::codegen::flow::Flow;
use crate::codegen::lir::{Block, Class, Effects, Exit, Graph, Helper, Kind, Mem, Op, Type, Val};
use crate::codegen::machine::{CONTEXT, FRAME, Loc, Regs, argument_registers};
use crate::codegen::x64::{Alu, Assembler, Features, Gpr, Xmm};

/// How far before an operation its overflow guard may be, for the two to become one instruction.
const OVERFLOW_WINDOW: usize = 4;

/// Values of `MInst::shares`.
pub(super) const SHARES_NONE: u8 = 0;
const SHARES_LEFT: u8 = 0b01;
const SHARES_EITHER: u8 = 0b11;
const SHARES_ANY: u8 = u8::MAX;

const BLANK: MInst = MInst {
    op: MOp::Lea,
    ty: Type::Void,
    origin: Val::NONE,
    operands: Run { start: 0, end: 0 },
    mode: None,
    test: Test::Constant(true),
    test_origin: Val::NONE,
    exit: None,
    clobbers: Regs::EMPTY,
    def: Val::NONE,
    def_loc: Loc::NONE,
    def_next_use: 0,
    shares: SHARES_ANY,
    undoes: false,
    natural: Loc::NONE,
    moves: Run { start: 0, end: 0 },
    exit_moves: Run { start: 0, end: 0 },
};

macro_rules! rounding_helpers {
    ($($helper:ident $name:ident,)*) => {$(
        /// For processors without SSE4.1.
        static $helper: Helper = {
            extern "C" fn $name(x: f64) -> f64 {
                x.$name()
            }
            Helper {
                name: stringify!($name),
                address: $name as *const (),
                params: &[Type::F64],
                result: Type::F64,
                effects: Effects::Pure,
            }
        };
    )*};
}

rounding_helpers! {
    FLOOR floor,
    CEIL ceil,
    TRUNC trunc,
}

/// The selector's buffers.
#[derive(Default)]
pub struct Selector {
    is_needed: Vec<bool>,
    /// Overflow guards that have yet to be met, with the operations that they absorb.
    checked: Vec<(Val, Val)>,
}

pub(super) struct Selection<'a> {
    pub graph: &'a Graph,
    pub usage: &'a Usage,
    pub asm: &'a Assembler,
    pub features: Features,
    pub mir: &'a mut Mir,
    buffers: &'a mut Selector,
    /// The instruction being made.
    pub inst: MInst,
    pub address: Option<Parts>,
}

impl Selector {
    pub fn run(
        &mut self,
        graph: &Graph,
        flow: &Flow,
        usage: &Usage,
        asm: &Assembler,
        features: Features,
        mir: &mut Mir,
    ) {
        self.is_needed.clear();
        self.is_needed.resize(graph.inst_count(), false);
        mir.insts.clear();
        mir.operands.clear();
        mir.insts.reserve(graph.inst_count() * 2 / 3);
        mir.operands.reserve(graph.inst_count() * 3 / 2);
        mir.params.clear();
        mir.held.clear();
        mir.blocks.clear();
        mir.blocks.resize(graph.block_count(), MBlock::default());
        mir.snapshots.clear();
        mir.snapshots.resize(graph.exit_count(), None);
        mir.hints.clear();
        mir.hints.resize(graph.inst_count(), Hint { register: Loc::NONE, like: Val::NONE, avoid: Regs::EMPTY });

        let mut selection = Selection { graph, usage, asm, features, mir, buffers: self, inst: BLANK, address: None };
        for &block in flow.layout.iter().rev() {
            selection.select_block(block);
        }
        mir.insts.reverse();
        let total = mir.insts.len() as u32;
        for block in &mut mir.blocks {
            block.insts = Run { start: total - block.insts.end, end: total - block.insts.start };
        }
    }
}

impl Selection<'_> {
    fn select_block(&mut self, block: Block) {
        let (first_inst, first_param) = (self.mir.insts.len(), self.mir.params.len());
        for val in self.graph.body(block).rev() {
            let stays = || {
                let has_effect = matches!(self.graph.op(val).class(), Class::Effect | Class::Terminator);
                self.usage.uses(val) > 0 && (has_effect || self.usage.is_kept(val))
            };
            if self.buffers.is_needed[val.index()] || stays() {
                self.select(val);
            }
        }
        self.mir.params.extend(self.graph.params(block).iter().filter(|&param| self.usage.uses(param) > 0));
        self.mir.blocks[block.index()] = MBlock {
            insts: Run::new(first_inst, self.mir.insts.len()),
            params: Run::new(first_param, self.mir.params.len()),
        };
    }

    fn select(&mut self, val: Val) {
        let (op, args) = (*self.graph.op(val), self.graph.args(val));
        // An `I32` is held zero-extended already.
        if op == Op::ZeroExtend || self.defer_to_overflow_guard(val) {
            return;
        }
        let first = self.mir.operands.len();
        self.inst = MInst {
            op: MOp::Lir(op),
            ty: args.first().map_or(Type::Void, |&arg| self.graph.ty(arg)),
            origin: val,
            operands: Run::new(first, first),
            def: if self.graph.ty(val) == Type::Void { Val::NONE } else { val },
            ..BLANK
        };
        self.select_operands(val, op, args);
        self.finish_address();
        self.inst.operands.end = self.mir.operands.len() as u32;
        if let Some(exit) = op.exit() {
            self.use_exit(exit);
        }
        self.pass_hint_back();
        self.mir.insts.push(self.inst);
    }

    fn select_operands(&mut self, val: Val, op: Op, args: &[Val]) {
        match op {
            Op::Add if self.select_lea(val) => {}
            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor => self.two_address(&op, args[0], args[1], 1),
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => {
                let (a, b) = self.load_last(&op, args[0], args[1], 1);
                self.register(a);
                self.any_or_load(b, 1);
                if !self.features.avx {
                    self.inst.shares = if op.is_commutative() { SHARES_EITHER } else { SHARES_LEFT };
                }
            }
            Op::FMin | Op::FMax => {
                args.iter().for_each(|&arg| self.register(arg));
                self.inst.shares = SHARES_EITHER;
            }
            Op::Div | Op::Rem | Op::UDiv | Op::URem => self.select_division(op, args[0], args[1]),
            Op::Shl | Op::Shr | Op::Sar | Op::Rol => {
                self.any(args[0]);
                if self.graph.constant(args[1]).is_some() {
                    self.any(args[1]);
                } else if self.features.bmi2 && op != Op::Rol {
                    self.register(args[1]);
                } else {
                    self.any_in(args[1], Loc::gpr(Gpr::Rcx));
                    self.inst.clobbers = Regs::of(&[Gpr::Rcx]);
                }
            }
            Op::FFloor | Op::FCeil | Op::FTrunc if !self.features.sse41 => self.select_call(
                if op == Op::FFloor {
                    &FLOOR
                } else if op == Op::FCeil {
                    &CEIL
                } else {
                    &TRUNC
                },
                args,
            ),
            Op::Truncate | Op::Unbox(Kind::Int32) | Op::SignExtend | Op::IntToFloat | Op::Box(Kind::Int32) => {
                self.any_or_load(args[0], 1)
            }
            Op::WrapToI32 | Op::FloatToI32 if let Some(boxed) = self.boxed_number(args[0]) => {
                self.inst.op = MOp::NumberToInt(op);
                self.register(boxed);
            }
            // Loading again is quicker than a move between the register files.
            Op::Unbox(Kind::Double) => self.any_or_load(args[0], 2),
            Op::Neg | Op::Not | Op::Clz | Op::SignExtend8 | Op::SignExtend16 | Op::BitsToFloat | Op::Keep => {
                self.any(args[0])
            }
            Op::Box(Kind::Bool) | Op::Unbox(Kind::Bool) => self.any(args[0]),
            Op::Cmp(_) | Op::FCmp(_) | Op::Is(_) | Op::StackBelow => self.select_set(val),
            Op::AddOverflows | Op::SubOverflows | Op::MulOverflows => self.select_set(val),
            Op::Select => {
                self.condition(args[0], true);
                self.inst.ty = self.graph.ty(val);
                for &arg in &args[1..] {
                    if self.inst.ty.is_int() { self.any(arg) } else { self.register(arg) }
                }
            }
            Op::Guard(expected, _) => match self.buffers.checked.iter().position(|&(guard, _)| guard == val) {
                Some(index) => {
                    let (_, result) = self.buffers.checked.swap_remove(index);
                    self.select_checked(result);
                }
                None => self.condition(args[0], !expected),
            },
            Op::Branch(..) => self.condition(args[0], true),
            Op::Load(_) => self.access(val),
            Op::Store(access) => self.select_store(val, access.mem, args[0]),
            Op::Tick(_) => self.pointer(args[0]),
            Op::Tally => {
                self.register(args[0]);
                self.pointer(args[1]);
            }
            Op::Barrier => {
                self.register(args[0]);
                self.register(args[1]);
                if self.graph.constant(args[2]) != Some(0) {
                    self.pointer(args[2]);
                }
            }
            Op::Call(helper) => self.select_call(helper, args),
            Op::CallTrace(_) => {
                self.any_or_load(args[0], 1);
                (self.inst.clobbers, self.inst.natural) = (Regs::ALL, Loc::gpr(Gpr::Rax));
            }
            Op::Vector(kernel) => {
                let kernel = self.graph.kernel(kernel);
                args[..2].iter().for_each(|&bound| self.any(bound));
                for (input, &arg) in kernel.inputs().zip(&args[2..]) {
                    if kernel.is_base(input) { self.register(arg) } else { self.any(arg) }
                }
                self.inst.clobbers = Regs::VECTOR;
            }
            Op::Return => self.any_in(args[0], Loc::gpr(Gpr::Rax)),
            Op::TailJump => self.any_or_load(args[0], 1),
            Op::Jump(target) => {
                for (param, &arg) in self.graph.params(target).iter().zip(args) {
                    if self.usage.uses(param) > 0 {
                        self.any(arg);
                        let arg = self.resolve(arg);
                        self.mir.hints[arg.index()].like = param;
                    }
                }
            }
            Op::Input => panic!("an input must be substituted before it is compiled"),
            _ => args.iter().for_each(|&arg| self.register(arg)),
        }
    }

    /// The guard on an operation's overflow, if it is just before the operation.
    pub fn overflow_guard(&self, val: Val) -> Option<Val> {
        let graph = self.graph;
        let predicate = graph.op(val).overflow_predicate()?;
        let earlier = (0..val.0).rev().map(Val).take_while(|&other| self.usage.same_block(other, val));
        earlier.take(OVERFLOW_WINDOW).find(|&other| {
            matches!(graph.op(other), Op::Guard(false, _)) && {
                let cond = graph.args(other)[0];
                *graph.op(cond) == predicate && graph.args(cond) == graph.args(val)
            }
        })
    }

    fn defer_to_overflow_guard(&mut self, val: Val) -> bool {
        let is_free = |guard: &Val| self.buffers.checked.iter().all(|(taken, _)| taken != guard);
        let guard = self.overflow_guard(val).filter(is_free);
        self.buffers.checked.extend(guard.map(|guard| (guard, val)));
        guard.is_some()
    }

    fn select_checked(&mut self, result: Val) {
        let (op, args) = (*self.graph.op(result), self.graph.args(result));
        (self.inst.op, self.inst.def, self.inst.ty) = (MOp::Checked(op), result, self.graph.ty(result));
        self.two_address(&op, args[0], args[1], 2);
        self.finish_address();
        let operands = &self.mir.operands[self.inst.operands.start as usize..];
        self.inst.undoes = op != Op::Mul && operands[1..].iter().all(|other| other.val != operands[0].val);
    }

    /// The operands of an integer operation that overwrites its left one.
    fn two_address(&mut self, op: &Op, a: Val, b: Val, own_uses: u32) {
        let (a, b) = self.load_last(op, a, b, own_uses);
        self.any(a);
        self.any_or_load(b, own_uses);
        self.inst.shares = if op.is_commutative() { SHARES_EITHER } else { SHARES_LEFT };
    }

    /// Orders commutative operands so that a load which can be absorbed is on the right.
    fn load_last(&self, op: &Op, a: Val, b: Val, own_uses: u32) -> (Val, Val) {
        let stays = |val| self.graph.constant(val).is_some() || self.absorbable_load(val, own_uses).is_some();
        if op.is_commutative() && self.absorbable_load(a, own_uses).is_some() && !stays(b) { (b, a) } else { (a, b) }
    }

    fn select_set(&mut self, cond: Val) {
        self.condition(cond, true);
        (self.inst.op, self.inst.shares) = (MOp::Set, SHARES_NONE);
    }

    fn select_division(&mut self, op: Op, a: Val, b: Val) {
        let divisor = self.graph.int_constant(b).filter(|&divisor| divisor > 1);
        if matches!(op, Op::Div | Op::Rem) && divisor.is_some_and(|divisor| divisor.count_ones() == 1) {
            self.register(a);
        } else {
            self.any(a);
            self.inst.clobbers = Regs::of(&[Gpr::Rax, Gpr::Rdx]);
            if divisor.is_none() {
                self.inst.natural = Loc::gpr(if matches!(op, Op::Div | Op::UDiv) { Gpr::Rax } else { Gpr::Rdx });
            }
        }
        self.any(b);
    }

    fn select_store(&mut self, store: Val, mem: Mem, mut value: Val) {
        let graph = self.graph;
        let is_sole_user = self.usage.uses(value) == 1;
        let alu = match *graph.op(value) {
            Op::Box(Kind::Double) if mem == Mem::I64 && is_sole_user => {
                self.inst.op = MOp::StoreBoxedDouble;
                value = graph.args(value)[0];
                None
            }
            Op::Truncate => {
                value = graph.args(value)[0];
                None
            }
            Op::Add => Some(Alu::Add),
            Op::Sub => Some(Alu::Sub),
            Op::And => Some(Alu::And),
            Op::Or => Some(Alu::Or),
            Op::Xor => Some(Alu::Xor),
            _ => None,
        };
        if let (Some(alu), &[a, b], true) = (alu, graph.args(value), is_sole_user) {
            let is_old_value = |val| {
                let addresses =
                    self.absorbable_load(val, 1).and_then(|load| graph.address(load)).zip(graph.address(store));
                u32::from(mem.size()) * 8 == graph.ty(val).bits()
                    && addresses.is_some_and(|(old, new)| old.same_bytes(&new))
            };
            if is_old_value(a) {
                (self.inst.op, value) = (MOp::Update(alu), b);
            } else if alu != Alu::Sub && is_old_value(b) {
                (self.inst.op, value) = (MOp::Update(alu), a);
            }
        }
        let is_immediate = |bits: u64| mem != Mem::F32 && (mem.size() < 8 || i32::try_from(bits as i64).is_ok());
        if self.inst.op != MOp::StoreBoxedDouble && graph.constant(value).is_some_and(is_immediate) {
            self.any(value);
        } else {
            self.register(value);
        }
        self.access(store);
    }

    fn select_call(&mut self, helper: &'static Helper, args: &[Val]) {
        self.inst.op = MOp::Lir(Op::Call(helper));
        let (target, args) = args.split_at(args.len() - helper.params.len());
        for (&arg, register) in args.iter().zip(argument_registers(helper.params)) {
            self.any_in(arg, register);
        }
        target.iter().for_each(|&target| self.any_in(target, Loc::gpr(Gpr::Rax)));
        self.inst.clobbers = Regs::CALLER_SAVED;
        self.inst.natural = if helper.result == Type::F64 { Loc::xmm(Xmm::X0) } else { Loc::gpr(Gpr::Rax) };
    }

    fn use_exit(&mut self, exit: Exit) {
        self.inst.exit = Some(exit);
        if self.mir.snapshots[exit.index()].is_none() {
            let first = self.mir.held.len();
            for &value in self.graph.snapshot(exit) {
                let (val, kind) = match strip_box(self.graph, value) {
                    (val, Some(Kind::Double)) if *self.graph.op(val) == Op::Canonicalize => {
                        (self.graph.args(val)[0], Some(Kind::Number))
                    }
                    held => held,
                };
                let val = self.resolve(val);
                let loc = self.fixed_place(val);
                self.buffers.is_needed[val.index()] = true;
                self.mir.held.push(Held { val, kind, loc, is_placed: loc != Loc::NONE });
            }
            self.mir.snapshots[exit.index()] = Some(Run::new(first, self.mir.held.len()));
        }
    }

    /// A value that only feeds this instruction had best be where the result should go.
    fn pass_hint_back(&mut self) {
        if self.inst.def != Val::NONE
            && self.inst.clobbers.is_empty()
            && self.inst.shares & SHARES_LEFT != 0
            && let Some(&Operand { val, need: Need::Any | Need::Register, .. }) = self.mir.operands(&self.inst).first()
            && self.usage.uses(val) == 1
            && self.graph.ty(val).is_int() == self.graph.ty(self.inst.def).is_int()
        {
            self.mir.hints[val.index()] = self.mir.hints[self.inst.def.index()];
        }
    }
}

/// Operands.
impl Selection<'_> {
    /// The value whose register holds this one.
    #[inline]
    pub fn resolve(&self, val: Val) -> Val {
        if matches!(self.graph.op(val), Op::ZeroExtend) { self.graph.args(val)[0] } else { val }
    }

    #[inline]
    fn fixed_place(&self, val: Val) -> Loc {
        match self.graph.op(val) {
            Op::Const(_) => Loc::CONSTANT,
            Op::Context => Loc::gpr(CONTEXT),
            Op::Frame => Loc::gpr(FRAME),
            _ => Loc::NONE,
        }
    }

    fn operand(&mut self, val: Val, need: Need) {
        let val = self.resolve(val);
        let loc = self.fixed_place(val);
        let is_placed = loc.is_register() || (loc == Loc::CONSTANT && need == Need::Any);
        self.buffers.is_needed[val.index()] = true;
        self.mir.operands.push(Operand { val, need: if is_placed { Need::Placed } else { need }, loc, next_use: 0 });
    }

    pub fn register(&mut self, val: Val) {
        self.operand(val, Need::Register);
    }

    /// An operand that may be a register, a slot or a constant.
    pub fn any(&mut self, val: Val) {
        self.operand(val, Need::Any);
    }

    /// The same, for an operand that the instruction will move to `register`.
    fn any_in(&mut self, val: Val, register: Loc) {
        self.any(val);
        let val = self.resolve(val);
        self.mir.hints[val.index()].register = register;
    }

    /// An operand that needs no register: `Loc::MEMORY`, or `Loc::NONE` to fill a position.
    pub fn placeholder(&mut self, loc: Loc) {
        self.mir.operands.push(Operand { val: Val::NONE, need: Need::Placed, loc, next_use: 0 });
    }

    /// Like `any`, but absorbs a load that has no more than `own_uses`.
    pub fn any_or_load(&mut self, val: Val, own_uses: u32) {
        match self.absorbable_load(val, own_uses) {
            Some(load) => self.memory(load),
            None => self.any(val),
        }
    }
}
