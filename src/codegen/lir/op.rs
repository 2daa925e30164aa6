//! The table of operations.

use super::{Access, Block, Effects, Exit, Helper, KernelId, Kind, Table};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Type {
    /// The type of an instruction that has no result.
    Void,
    /// Also conditions, which are 0 or 1. Whatever tests a condition takes any other number for true.
    I32,
    /// Also pointers and boxed values.
    I64,
    F64,
}

impl Type {
    pub fn is_int(self) -> bool {
        matches!(self, Type::I32 | Type::I64)
    }

    pub fn bits(self) -> u32 {
        if self == Type::I32 { 32 } else { 64 }
    }

    /// Reads a value's bits as a signed number.
    pub fn signed(self, bits: u64) -> i64 {
        if self == Type::I32 { i64::from(bits as i32) } else { bits as i64 }
    }

    /// Drops the bits that a value of this type does not have. An `I32` is always held zero-extended.
    pub fn mask(self, bits: u64) -> u64 {
        if self == Type::I32 { u64::from(bits as u32) } else { bits }
    }
}

/// An integer comparison. Those that begin with `U` are unsigned.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Cond {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
    ULt,
    UGe,
    UGt,
    ULe,
}

impl Cond {
    /// In the order of declaration, which puts each beside its negation.
    pub const ALL: [Cond; 10] = {
        use Cond::*;
        [Eq, Ne, Lt, Ge, Gt, Le, ULt, UGe, UGt, ULe]
    };

    pub fn negated(self) -> Cond {
        Cond::ALL[self as usize ^ 1]
    }

    /// The comparison that gives the same answer with the operands exchanged.
    pub fn swapped(self) -> Cond {
        use Cond::*;
        [Eq, Ne, Gt, Le, Lt, Ge, UGt, ULe, ULt, UGe][self as usize]
    }

    pub fn is_unsigned(self) -> bool {
        self.unsigned() == self && !matches!(self, Cond::Eq | Cond::Ne)
    }

    pub fn unsigned(self) -> Cond {
        use Cond::*;
        [Eq, Ne, ULt, UGe, UGt, ULe, ULt, UGe, UGt, ULe][self as usize]
    }
}

/// A comparison of doubles. With a NaN operand, `Ne` and the `Not` forms are true and the others false.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FloatCond {
    Eq,
    Ne,
    Lt,
    NotLt,
    Gt,
    NotGt,
    Le,
    NotLe,
    Ge,
    NotGe,
}

impl FloatCond {
    /// In the order of declaration, which puts each beside its negation.
    pub const ALL: [FloatCond; 10] = {
        use FloatCond::*;
        [Eq, Ne, Lt, NotLt, Gt, NotGt, Le, NotLe, Ge, NotGe]
    };

    pub fn negated(self) -> FloatCond {
        FloatCond::ALL[self as usize ^ 1]
    }

    /// What the comparison means for operands that are both integers.
    pub fn on_integers(self) -> Cond {
        use Cond::*;
        [Eq, Ne, Lt, Ge, Gt, Le, Le, Gt, Ge, Lt][self as usize]
    }
}

/// How freely an instruction may be moved, merged or removed.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Class {
    /// Available everywhere: it belongs to no block, wherever it lies in the array.
    Floating,
    /// Defined from outside, and never merged with another.
    Opaque,
    /// A function of its operands that is safe anywhere.
    Pure,
    /// A function of its operands that is safe only after the guards before it.
    Guarded,
    /// Depends on memory or on the machine's state, or makes something new. It is removed if unused.
    Reads,
    /// Stays even if nothing uses it.
    Effect,
    Terminator,
}

/// A type in an operation's signature.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Sig {
    Void,
    I32,
    I64,
    F64,
    /// Either integer type.
    Int,
    /// The type of the first operand.
    Same,
    /// Decided by the operation's payload or by a rule of its own.
    Own,
}

pub(super) struct Row {
    pub name: &'static str,
    pub class: Class,
    pub operands: &'static [Sig],
    pub result: Sig,
}

macro_rules! operations {
    (
        plain { $($(#[$doc:meta])* $plain:ident $name:literal $class:ident ($($arg:ident),*) -> $result:ident;)* }
        with_payload { $(
            $(#[$pdoc:meta])* $loaded:ident[$($payload:ty),*] $pname:literal $pclass:ident ($($parg:ident),*) -> $presult:ident;
        )* }
    ) => {
        /// An operation. Its value operands lie beside it, in the [`Inst`](super::Inst).
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Op {
            $($(#[$doc])* $plain,)*
            $($(#[$pdoc])* $loaded($($payload),*),)*
        }

        impl Op {
            /// Every operation that has no payload.
            pub const PLAIN: &[Op] = &[$(Op::$plain),*];

            #[inline]
            pub(super) fn row(&self) -> &'static Row {
                match self {
                    $(Op::$plain => &Row {
                        name: $name, class: Class::$class, operands: &[$(Sig::$arg),*], result: Sig::$result
                    },)*
                    $(Op::$loaded(..) => &Row {
                        name: $pname, class: Class::$pclass, operands: &[$(Sig::$parg),*], result: Sig::$presult
                    },)*
                }
            }
        }
    };
}

operations! {
    plain {
        /// The pinned register that points to the client's state.
        Context "context" Floating () -> I64;
        /// The pinned register that points to the client's frame.
        Frame "frame" Floating () -> I64;
        /// A parameter of the block that it begins.
        Param "param" Opaque () -> Own;
        /// A placeholder, to be substituted in a replay. It cannot be compiled.
        Input "input" Opaque () -> I64;

        Add "add" Pure (Int, Same) -> Same;
        Sub "sub" Pure (Int, Same) -> Same;
        Mul "mul" Pure (Int, Same) -> Same;
        /// The divisor is not zero, and not -1 if the dividend is the least integer. Likewise for `Rem`.
        Div "div" Guarded (Int, Same) -> Same;
        Rem "rem" Guarded (Int, Same) -> Same;
        UDiv "udiv" Guarded (Int, Same) -> Same;
        URem "urem" Guarded (Int, Same) -> Same;
        And "and" Pure (Int, Same) -> Same;
        Or "or" Pure (Int, Same) -> Same;
        Xor "xor" Pure (Int, Same) -> Same;
        /// Shifts and rotations take their count modulo the width.
        Shl "shl" Pure (Int, I32) -> Same;
        Shr "shr" Pure (Int, I32) -> Same;
        Sar "sar" Pure (Int, I32) -> Same;
        Rol "rol" Pure (Int, I32) -> Same;
        Neg "neg" Pure (Int) -> Same;
        Not "not" Pure (Int) -> Same;
        Clz "clz" Pure (Int) -> Same;
        /// Whether the signed operation overflows. Guard on it just before the operation, and the two become one.
        AddOverflows "add_overflows" Pure (Int, Same) -> I32;
        SubOverflows "sub_overflows" Pure (Int, Same) -> I32;
        MulOverflows "mul_overflows" Pure (Int, Same) -> I32;
        /// `select condition, if_true, if_false`
        Select "select" Pure (I32, Own, Own) -> Own;
        SignExtend8 "sext8" Pure (I32) -> I32;
        SignExtend16 "sext16" Pure (I32) -> I32;
        SignExtend "sext" Pure (I32) -> I64;
        ZeroExtend "zext" Pure (I32) -> I64;
        Truncate "trunc" Pure (I64) -> I32;

        FAdd "fadd" Pure (F64, F64) -> F64;
        FSub "fsub" Pure (F64, F64) -> F64;
        FMul "fmul" Pure (F64, F64) -> F64;
        FDiv "fdiv" Pure (F64, F64) -> F64;
        /// NaN if either operand is, and -0 is less than 0. Likewise for `FMax`.
        FMin "fmin" Pure (F64, F64) -> F64;
        FMax "fmax" Pure (F64, F64) -> F64;
        FNeg "fneg" Pure (F64) -> F64;
        FAbs "fabs" Pure (F64) -> F64;
        FSqrt "fsqrt" Pure (F64) -> F64;
        FFloor "ffloor" Pure (F64) -> F64;
        FCeil "fceil" Pure (F64) -> F64;
        FTrunc "ftrunc" Pure (F64) -> F64;
        /// Rounds to the nearest single-precision number.
        FRoundToF32 "fround32" Pure (F64) -> F64;
        /// Replaces every NaN by the canonical one.
        Canonicalize "canonicalize" Pure (F64) -> F64;
        /// From a signed integer.
        IntToFloat "itof" Pure (Int) -> F64;
        /// Rounds toward zero. NaN and numbers out of range give the least integer. Likewise for `FloatToI64`.
        FloatToI32 "ftoi32" Pure (F64) -> I32;
        FloatToI64 "ftoi64" Pure (F64) -> I64;
        /// Rounds toward zero, modulo 2^32. NaN and the infinities give 0.
        WrapToI32 "wrap" Pure (F64) -> I32;
        FloatToBits "ftobits" Pure (F64) -> I64;
        BitsToFloat "bitstof" Pure (I64) -> F64;

        /// Whether the native stack pointer is below the operand.
        StackBelow "stack_below" Reads (I64) -> I32;
        /// `barrier owner, value, slot`: the write barrier. The slot is an address, or the constant 0.
        Barrier "barrier" Effect (I64, I64, I64) -> Void;
        /// `tally amount, address`: adds to a `u64` that nothing else in the graph touches. It counts for statistics, so
        /// no pass lets it change a decision.
        Tally "tally" Effect (I64, I64) -> Void;
        /// Keeps its operand where the collector can see it, up to here.
        Keep "keep" Effect (I64) -> Void;
        Return "return" Terminator (I64) -> Void;
        /// Pops the native frame and jumps to a function entry.
        TailJump "tail_jump" Terminator (I64) -> Void;
    }
    with_payload {
        /// The constant's bits. Those of an `I32` are zero-extended.
        Const[u64] "const" Floating () -> Own;
        Cmp[Cond] "cmp" Pure (Int, Same) -> I32;
        FCmp[FloatCond] "fcmp" Pure (F64, F64) -> I32;
        Is[Kind] "is" Pure (I64) -> I32;
        /// Does not check the kind.
        Unbox[Kind] "unbox" Guarded (I64) -> Own;
        /// A NaN that was read from raw bytes must be made canonical first.
        Box[Kind] "box" Pure (Own) -> I64;
        /// `load base [, index]`
        Load[Access] "load" Reads (Own) -> Own;
        /// `store value, base [, index]`
        Store[Access] "store" Effect (Own) -> Void;
        /// Allocates this many bytes, uninitialized. It never collects.
        Alloc[u32] "alloc" Reads () -> I64;
        /// Its class follows from the helper's effects.
        Call[&'static Helper] "call" Effect (Own) -> Own;
        /// Calls a function entry with `Frame` advanced by this many bytes. It may do anything.
        CallTrace[i32] "call_trace" Effect (I64) -> I64;
        /// `vector start, end, inputs...`: runs a [`Kernel`](super::Kernel).
        Vector[KernelId] "vector" Effect (Own) -> I64;
        /// Takes the exit unless the condition is as expected.
        Guard[bool, Exit] "guard" Effect (I32) -> Void;
        /// Decrements the `u32` at an address, and takes the exit if that leaves zero.
        Tick[Exit] "tick" Effect (I64) -> Void;
        /// The operands are the arguments for the block's parameters.
        Jump[Block] "jump" Terminator (Own) -> Void;
        /// To the first block if the condition is true.
        Branch[Block, Block] "branch" Terminator (I32) -> Void;
        /// To the table's entry for the operand, or to its last entry for any operand beyond it.
        Switch[Table] "switch" Terminator (I32) -> Void;
        Exit[Exit] "exit" Terminator () -> Void;
    }
}

impl Op {
    pub fn name(&self) -> &'static str {
        self.row().name
    }

    #[inline]
    pub fn class(&self) -> Class {
        match self {
            Op::Call(Helper { effects: Effects::Pure, .. }) => Class::Guarded,
            Op::Call(Helper { effects: Effects::Reads, .. }) => Class::Reads,
            _ => self.row().class,
        }
    }

    #[inline]
    pub fn is_floating(&self) -> bool {
        matches!(self, Op::Const(_) | Op::Context | Op::Frame)
    }

    pub fn is_commutative(&self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | And | Or | Xor | AddOverflows | MulOverflows | FAdd | FMul | FMin | FMax)
    }

    /// The predicate that tells whether this operation overflows.
    pub fn overflow_predicate(&self) -> Option<Op> {
        match self {
            Op::Add => Some(Op::AddOverflows),
            Op::Sub => Some(Op::SubOverflows),
            Op::Mul => Some(Op::MulOverflows),
            _ => None,
        }
    }

    /// Whether it may write any memory, run any code and collect garbage.
    pub fn does_anything(&self) -> bool {
        matches!(self, Op::CallTrace(_) | Op::Call(Helper { effects: Effects::Anything, .. }))
    }

    #[inline]
    pub fn exit(&self) -> Option<Exit> {
        match *self {
            Op::Guard(_, exit) | Op::Tick(exit) | Op::Exit(exit) => Some(exit),
            _ => None,
        }
    }

    /// The same operation with another exit, if it has one.
    pub fn with_exit(self, exit: Exit) -> Op {
        match self {
            Op::Guard(expected, _) => Op::Guard(expected, exit),
            Op::Tick(_) => Op::Tick(exit),
            Op::Exit(_) => Op::Exit(exit),
            _ => self,
        }
    }

    /// The type of the result, given the types of the operands. Constants and parameters carry their own.
    #[inline]
    pub(super) fn result_type(&self, operand: impl Fn(usize) -> Type) -> Type {
        match (self.row().result, self) {
            (Sig::Void, _) => Type::Void,
            (Sig::I32, _) => Type::I32,
            (Sig::F64, _) => Type::F64,
            (Sig::Same, _) => operand(0),
            (_, Op::Select) => operand(1),
            (_, Op::Unbox(kind)) => kind.unboxed_type(),
            (_, Op::Load(access)) => access.mem.loaded_type(),
            (_, Op::Call(helper)) => helper.result,
            _ => Type::I64,
        }
    }
}
