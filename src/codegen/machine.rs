//! The registers' roles, and the places where a value can be.
//!
//! Generated code preserves only `CONTEXT` and `FRAME`. Its native frame keeps `rsp` a multiple of 16, and numbers its
//! slots from the top, so that an attached unit can extend it:
//!
//! ```text
//! | return address | slot 0 | slot 1 | ... | padding | <- rsp
//! ```

use std::fmt;

use super::lir::Type;
use super::x64::{Gpr, Xmm};

pub const CONTEXT: Gpr = Gpr::R15;
pub const FRAME: Gpr = Gpr::R14;
/// These two are never allocated, so the code for any one instruction or move may use them.
pub const SCRATCH: Gpr = Gpr::R11;
pub const FLOAT_SCRATCH: Xmm = Xmm::X15;

/// With this many slots a frame is 16 KB, which a client's margin on the stack must allow for.
pub const MAX_SLOTS: usize = 2047;

/// The distance from `rsp` to the return address, in a frame with this many slots.
pub fn frame_bytes(slots: usize) -> i32 {
    (slots | 1) as i32 * 8
}

/// A general register, a vector register, a slot of the native frame, or one of a few markers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Loc(u16);

impl Loc {
    pub const NONE: Loc = Loc(u16::MAX);
    /// The value is a constant, and is made where it is needed.
    pub const CONSTANT: Loc = Loc(u16::MAX - 1);
    /// The value is in memory, at the instruction's address.
    pub const MEMORY: Loc = Loc(u16::MAX - 2);
    pub const REGISTERS: usize = 32;

    pub const fn gpr(reg: Gpr) -> Loc {
        Loc(reg as u16)
    }

    pub const fn xmm(reg: Xmm) -> Loc {
        Loc(16 + reg as u16)
    }

    /// Slots past the greatest all get one number. A graph that needs them is refused.
    pub fn slot(number: usize) -> Loc {
        Loc((Loc::REGISTERS + number.min(MAX_SLOTS)) as u16)
    }

    /// Registers come first, then slots.
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    #[inline]
    pub fn is_register(self) -> bool {
        self.index() < Loc::REGISTERS
    }

    #[inline]
    pub fn as_gpr(self) -> Option<Gpr> {
        Gpr::ALL.get(self.index()).copied()
    }

    #[inline]
    pub fn as_xmm(self) -> Option<Xmm> {
        Xmm::ALL.get(self.index().wrapping_sub(16)).copied()
    }

    #[inline]
    pub fn as_slot(self) -> Option<usize> {
        self.index().checked_sub(Loc::REGISTERS).filter(|&number| number <= MAX_SLOTS)
    }
}

impl fmt::Debug for Loc {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.as_gpr(), self.as_xmm(), self.as_slot()) {
            (Some(reg), ..) => write!(f, "{reg:?}"),
            (_, Some(reg), _) => write!(f, "{reg:?}"),
            (.., Some(number)) => write!(f, "slot {number}"),
            _ => f.write_str("nowhere"),
        }
    }
}

/// A set of registers.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct Regs(u32);

impl Regs {
    pub const EMPTY: Regs = Regs(0);
    /// The general registers that are allocated.
    pub const GENERAL: Regs = Regs(0xffff & !Regs::of(&[Gpr::Rsp, CONTEXT, FRAME, SCRATCH]).0);
    /// The vector registers that are allocated.
    pub const VECTOR: Regs = Regs(0xffff_0000 & !(1 << Loc::xmm(FLOAT_SCRATCH).0));
    pub const ALL: Regs = Regs(Regs::GENERAL.0 | Regs::VECTOR.0);
    /// What a C function may change.
    pub const CALLER_SAVED: Regs = Regs(Regs::ALL.0 & !Regs::of(&Gpr::CALLEE_SAVED).0);

    pub const fn of(registers: &[Gpr]) -> Regs {
        match registers {
            [] => Regs::EMPTY,
            [first, rest @ ..] => Regs(1 << *first as u32 | Regs::of(rest).0),
        }
    }

    /// The registers that can hold a type.
    #[inline]
    pub fn for_type(ty: Type) -> Regs {
        if ty.is_int() { Regs::GENERAL } else { Regs::VECTOR }
    }

    /// Empty if the place is not a register.
    #[inline]
    pub fn only(loc: Loc) -> Regs {
        Regs(1u32.checked_shl(loc.0.into()).unwrap_or(0))
    }

    #[inline]
    pub fn contains(self, loc: Loc) -> bool {
        !(self & Regs::only(loc)).is_empty()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline]
    pub fn first(self) -> Option<Loc> {
        (!self.is_empty()).then_some(Loc(self.0.trailing_zeros() as u16))
    }

    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Loc> {
        std::iter::from_fn(move || self.first().inspect(|_| self.0 &= self.0 - 1))
    }

    /// The registers that are also in `better`, or all of them if there is none.
    #[inline]
    pub fn preferring(self, better: Regs) -> Regs {
        if (self & better).is_empty() { self } else { self & better }
    }
}

impl std::ops::BitAnd for Regs {
    type Output = Regs;

    #[inline]
    fn bitand(self, other: Regs) -> Regs {
        Regs(self.0 & other.0)
    }
}

impl std::ops::BitOr for Regs {
    type Output = Regs;

    #[inline]
    fn bitor(self, other: Regs) -> Regs {
        Regs(self.0 | other.0)
    }
}

impl std::ops::BitOrAssign for Regs {
    #[inline]
    fn bitor_assign(&mut self, other: Regs) {
        self.0 |= other.0;
    }
}

impl std::ops::Not for Regs {
    type Output = Regs;

    #[inline]
    fn not(self) -> Regs {
        Regs(!self.0)
    }
}

/// The registers in which a C function takes arguments of these types.
pub fn argument_registers(types: &[Type]) -> impl Iterator<Item = Loc> {
    let (mut general, mut vector) = (Gpr::ARGUMENTS.into_iter().map(Loc::gpr), Xmm::ALL.into_iter().map(Loc::xmm));
    types.iter().map_while(move |ty| if ty.is_int() { general.next() } else { vector.next() })
}
