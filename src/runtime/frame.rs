//! The stack of JavaScript registers, and its frames. `bytecode::Reg` draws a frame.

use std::mem::MaybeUninit;

use super::{Closure, Code, Instr, Object, Value, Vm};
use crate::bytecode::Reg;
use crate::heap::Gc;

/// In slots.
const STACK_SIZE: usize = 1 << 20;
/// Past the limit there is room for a call's frame before it is checked, and for the frames that a trace inlines.
const STACK_SLACK: usize = 4 << 16;
pub const MAX_ARGUMENTS: usize = STACK_SIZE / 2;

pub struct Stack {
    slots: Box<[MaybeUninit<Value>]>,
    /// The end of the arguments of the innermost call that Rust code made.
    pub reserved: Frame,
}

impl Stack {
    pub(super) fn new() -> Stack {
        let mut slots = Box::new_uninit_slice(STACK_SIZE + STACK_SLACK);
        Stack { reserved: Frame(slots.as_mut_ptr().cast()), slots }
    }

    pub fn base(&self) -> Frame {
        Frame(self.slots.as_ptr() as *mut Value)
    }

    #[inline(always)]
    pub fn limit(&self) -> usize {
        self.base().plus(STACK_SIZE).address()
    }
}

/// How a frame was called, and how it returns.
///
/// ```text
///   62     61      60          59     40 39      16 15          0
/// | step | entry | construct | argc     | distance | destination |
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Link(pub u64);

impl Link {
    pub const CONSTRUCT: u64 = 1 << 60;
    /// The frame returns to Rust or to generated code, not to an interpreted frame.
    pub const ENTRY: u64 = 1 << 61;
    /// A trace has inlined an iterator's `next`, and the frame's result is what the calling instruction goes on with.
    pub const STEP: u64 = 1 << 62;
    pub const ARGC_SHIFT: u32 = 40;
    pub const ARGC_MASK: u64 = (1 << 20) - 1;

    /// The caller's frame is `distance` slots below, and gets the result in `destination`.
    #[inline(always)]
    pub fn new(distance: usize, destination: Reg, argc: usize, flags: u64) -> Link {
        Link(u64::from(destination.0) | (distance as u64) << 16 | (argc as u64) << Link::ARGC_SHIFT | flags)
    }

    #[inline(always)]
    pub fn destination(self) -> Reg {
        Reg(self.0 as u16)
    }

    #[inline(always)]
    pub fn distance(self) -> usize {
        (self.0 >> 16) as usize & 0xFF_FFFF
    }

    #[inline(always)]
    pub fn argc(self) -> usize {
        (self.0 >> Link::ARGC_SHIFT & Link::ARGC_MASK) as usize
    }

    #[inline(always)]
    pub fn has(self, flags: u64) -> bool {
        self.0 & flags != 0
    }
}

/// The frames that a trace has inlined at one of its calls, which exist nowhere on the stack.
pub struct TraceSite {
    /// Each function and the index of its current instruction, the tree's own first.
    pub frames: Box<[(Gc<Code>, u32)]>,
    /// The slots in use, counted from the tree's frame.
    pub extent: usize,
}

/// Where execution is in a frame: at an instruction, or, with the low bit set, at a trace's site.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Position(pub usize);

impl Position {
    /// Outside all frames.
    pub const NONE: Position = Position(0);

    #[inline(always)]
    pub fn at(instr: *const Instr) -> Position {
        Position(instr as usize)
    }

    /// The site must outlive every use of the position.
    pub fn on_trace(site: &TraceSite) -> Position {
        Position(&raw const *site as usize | 1)
    }

    #[inline(always)]
    pub fn instr(self) -> *const Instr {
        self.0 as *const Instr
    }

    #[inline(always)]
    pub fn trace_site<'a>(self) -> Option<&'a TraceSite> {
        // SAFETY: a trace and its sites are freed only when no frame refers to them.
        (self.0 & 1 != 0).then(|| unsafe { &*((self.0 - 1) as *const TraceSite) })
    }
}

/// A frame on the stack. The compiler sees to it that a register is written before it is read, and the check on
/// entry that the frame lies within the stack; the accessors rely on both.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
#[repr(transparent)]
pub struct Frame(*mut Value);

impl Frame {
    pub const CALLER_SLOT: usize = 0;
    pub const LINK_SLOT: usize = 1;

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub fn plus(self, slots: usize) -> Frame {
        Frame(self.0.wrapping_add(slots))
    }

    #[inline(always)]
    pub fn slots_above(self, lower: Frame) -> usize {
        (self.address() - lower.address()) / size_of::<Value>()
    }

    #[inline(always)]
    pub fn get(self, reg: Reg) -> Value {
        // SAFETY: see the type.
        unsafe { self.0.add(reg.index()).read() }
    }

    #[inline(always)]
    pub fn set(self, reg: Reg, value: impl Into<Value>) {
        self.set_word(reg.index(), value.into().bits());
    }

    #[inline(always)]
    pub fn word(self, slot: usize) -> u64 {
        // SAFETY: see the type.
        unsafe { self.0.add(slot).cast::<u64>().read() }
    }

    #[inline(always)]
    pub fn set_word(self, slot: usize, word: u64) {
        // SAFETY: see the type.
        unsafe { self.0.add(slot).cast::<u64>().write(word) }
    }

    /// Consecutive registers, which nothing may write while the slice is in use.
    #[inline(always)]
    pub fn values<'a>(self, first: Reg, count: usize) -> &'a [Value] {
        // SAFETY: see the type.
        unsafe { std::slice::from_raw_parts(self.0.add(first.index()), count) }
    }

    #[inline(always)]
    pub fn link(self) -> Link {
        Link(self.word(Frame::LINK_SLOT))
    }

    #[inline(always)]
    pub fn set_caller(self, position: Position, link: Link) {
        self.set_word(Frame::CALLER_SLOT, position.0 as u64);
        self.set_word(Frame::LINK_SLOT, link.0);
    }

    /// The calling frame, and where it is.
    #[inline(always)]
    pub fn caller(self) -> (Frame, Position) {
        (Frame(self.0.wrapping_sub(self.link().distance())), Position(self.word(Frame::CALLER_SLOT) as usize))
    }

    #[inline(always)]
    pub fn callee(self) -> Object {
        // SAFETY: a call checks its callee before it uses the frame.
        Object(unsafe { Gc::from_address(self.get(Reg::CALLEE).bits() as usize) })
    }

    /// The callee of a frame that runs bytecode.
    #[inline(always)]
    pub fn closure<'a>(self) -> &'a Closure {
        debug_assert!(self.callee().as_closure().is_some());
        // SAFETY: only closures run bytecode.
        unsafe { &*self.callee().payload_ptr() }
    }

    #[inline(always)]
    pub fn code(self) -> Gc<Code> {
        self.closure().code
    }

    /// Valid only before the function writes its locals.
    #[inline(always)]
    pub fn arguments<'a>(self) -> &'a [Value] {
        self.values(Reg::FIRST_ARGUMENT, self.link().argc())
    }
}

impl Vm {
    #[inline(always)]
    pub fn publish(&mut self, frame: Frame, instr: *const Instr) {
        (self.frame, self.position) = (frame, Position::at(instr));
    }

    /// Keeps further calls, and the collector, from ignoring a frame's arguments. Gives the reservation to restore.
    #[inline(always)]
    pub fn reserve_stack(&mut self, frame: Frame, argc: usize) -> Frame {
        std::mem::replace(&mut self.stack.reserved, frame.plus(Reg::FIRST_ARGUMENT.index() + argc))
    }

    /// The first slot that no frame uses.
    #[inline]
    pub fn stack_top(&self) -> Frame {
        let extent = match self.position.trace_site() {
            Some(site) => site.extent,
            None if self.position == Position::NONE => 0,
            None => (self.frame.code().frame_bytes.get() / size_of::<Value>())
                .max(Reg::FIRST_ARGUMENT.index() + self.frame.link().argc()),
        };
        let top = self.frame.plus(extent);
        if top > self.stack.reserved { top } else { self.stack.reserved }
    }
}
