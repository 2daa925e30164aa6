//! Registers, addresses and conditions.

/// A general-purpose register. Its width comes from the instruction's [`Size`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[rustfmt::skip]
pub enum Gpr { Rax, Rcx, Rdx, Rbx, Rsp, Rbp, Rsi, Rdi, R8, R9, R10, R11, R12, R13, R14, R15 }

impl Gpr {
    pub const ALL: [Gpr; 16] = {
        use Gpr::*;
        [Rax, Rcx, Rdx, Rbx, Rsp, Rbp, Rsi, Rdi, R8, R9, R10, R11, R12, R13, R14, R15]
    };

    /// The integer arguments of the System V ABI, in order.
    pub const ARGUMENTS: [Gpr; 6] = [Gpr::Rdi, Gpr::Rsi, Gpr::Rdx, Gpr::Rcx, Gpr::R8, Gpr::R9];
    /// The registers that a System V function preserves, besides `rsp`.
    pub const CALLEE_SAVED: [Gpr; 6] = [Gpr::Rbx, Gpr::Rbp, Gpr::R12, Gpr::R13, Gpr::R14, Gpr::R15];
}

/// A vector register: `xmm`, or `ymm` under [`Encoding::Avx256`](super::Encoding::Avx256).
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[rustfmt::skip]
pub enum Xmm { X0, X1, X2, X3, X4, X5, X6, X7, X8, X9, X10, X11, X12, X13, X14, X15 }

impl Xmm {
    pub const ALL: [Xmm; 16] = {
        use Xmm::*;
        [X0, X1, X2, X3, X4, X5, X6, X7, X8, X9, X10, X11, X12, X13, X14, X15]
    };
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Size {
    Byte,
    Word,
    Dword,
    Qword,
}

impl Size {
    pub const ALL: [Size; 4] = [Size::Byte, Size::Word, Size::Dword, Size::Qword];

    pub fn from_bytes(bytes: u8) -> Size {
        Size::ALL[bytes.trailing_zeros() as usize]
    }

    pub fn bytes(self) -> usize {
        1 << self as usize
    }
}

/// A condition on the flags.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[rustfmt::skip]
pub enum Cc { O, No, B, Ae, E, Ne, Be, A, S, Ns, P, Np, L, Ge, Le, G }

impl Cc {
    pub const ALL: [Cc; 16] = {
        use Cc::*;
        [O, No, B, Ae, E, Ne, Be, A, S, Ns, P, Np, L, Ge, Le, G]
    };

    pub fn negated(self) -> Cc {
        Cc::ALL[self as usize ^ 1]
    }
}

/// A place among an assembler's instructions.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Label(pub(super) u32);

/// A place among an assembler's constants.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Data(pub(super) u32);

/// Something that is addressed relative to the instruction pointer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Target {
    Label(Label),
    Data(Data),
    /// An address that the assembler [`reaches`](super::Assembler::reaches).
    Absolute(usize),
}

/// A memory operand.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Addr {
    /// `base + index * scale + disp`. The index is not `rsp`, and the scale is 1, 2, 4 or 8.
    Sum {
        base: Option<Gpr>,
        index: Option<Gpr>,
        scale: u8,
        disp: i32,
    },
    Rip(Target),
}

impl Addr {
    pub fn at(base: Gpr, disp: i32) -> Addr {
        Addr::Sum { base: Some(base), index: None, scale: 1, disp }
    }

    pub fn indexed(base: Gpr, index: Gpr, scale: u8, disp: i32) -> Addr {
        Addr::Sum { base: Some(base), index: Some(index), scale, disp }
    }

    /// Whether the address depends on a register.
    pub fn uses(&self, reg: Gpr) -> bool {
        matches!(*self, Addr::Sum { base, index, .. } if base == Some(reg) || index == Some(reg))
    }
}

impl From<Data> for Addr {
    fn from(data: Data) -> Addr {
        Addr::Rip(Target::Data(data))
    }
}

impl From<Label> for Addr {
    fn from(label: Label) -> Addr {
        Addr::Rip(Target::Label(label))
    }
}

/// A register or a memory operand.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Rm<R> {
    Reg(R),
    Mem(Addr),
}

impl From<Gpr> for Rm<Gpr> {
    fn from(reg: Gpr) -> Self {
        Rm::Reg(reg)
    }
}

impl From<Xmm> for Rm<Xmm> {
    fn from(reg: Xmm) -> Self {
        Rm::Reg(reg)
    }
}

impl<R> From<Addr> for Rm<R> {
    fn from(addr: Addr) -> Self {
        Rm::Mem(addr)
    }
}

impl<R> From<Data> for Rm<R> {
    fn from(data: Data) -> Self {
        Rm::Mem(data.into())
    }
}
