//! Memory accesses, alias classes, and the effects of helpers.

use std::hash::{Hash, Hasher};

use super::{Graph, Op, Type, Val};

/// How a value lies in memory. A store of fewer than 64 bits takes the low bits of either integer type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Mem {
    I8,
    U8,
    I16,
    U16,
    I32,
    /// An `I32` that is never negative, such as a length. Bounds checks against it teach the filters more.
    U31,
    /// Loads as an `I64`.
    U32,
    I64,
    /// Loads as an `F64`, and is stored from one.
    F32,
    F64,
}

impl Mem {
    pub const ALL: [Mem; 10] = {
        use Mem::*;
        [I8, U8, I16, U16, I32, U31, U32, I64, F32, F64]
    };

    pub fn size(self) -> u8 {
        match self {
            Mem::I8 | Mem::U8 => 1,
            Mem::I16 | Mem::U16 => 2,
            Mem::I32 | Mem::U31 | Mem::U32 | Mem::F32 => 4,
            Mem::I64 | Mem::F64 => 8,
        }
    }

    pub fn loaded_type(self) -> Type {
        match self {
            Mem::U32 | Mem::I64 => Type::I64,
            Mem::F32 | Mem::F64 => Type::F64,
            _ => Type::I32,
        }
    }
}

/// An alias class, chosen by the client. Accesses of different classes never overlap. Within a class, two accesses
/// that have no index and differ in displacement never overlap.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Alias(pub u32);

impl Alias {
    /// Memory that is written only to initialize a fresh allocation.
    pub const IMMUTABLE: Alias = Alias(0);
    /// Memory that may change at any time. Its loads are never merged, nor its stores removed.
    pub const VOLATILE: Alias = Alias(1);
    /// The least number that is free for the client's classes.
    pub const FIRST_FREE: u32 = 2;
}

/// The constant part of an access to `base + index * scale + disp`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Access {
    pub mem: Mem,
    /// 1, 2, 4 or 8.
    pub scale: u8,
    pub alias: Alias,
    /// A bit for each part of the class in which it may lie. A place may move to another part, but never back to one
    /// that it has left, unless a call writes the class.
    pub parts: u8,
    pub disp: i32,
}

impl Access {
    /// An access whose index, if it has one, counts elements of its own size.
    pub fn new(mem: Mem, alias: Alias, disp: i32) -> Access {
        Access { mem, scale: mem.size(), alias, parts: Access::ALL_PARTS, disp }
    }

    pub const ALL_PARTS: u8 = u8::MAX;

    pub fn may_alias(&self, other: &Access) -> bool {
        self.alias == other.alias && self.parts & other.parts != 0
    }
}

/// Where a load or a store goes. The index is an `I64`, or an `I32` that is not negative.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Address {
    pub access: Access,
    pub base: Val,
    pub index: Option<Val>,
}

impl Address {
    /// The address of a load or a store with these operands.
    #[inline]
    pub fn of(op: &Op, args: &[Val]) -> Option<Address> {
        match *op {
            Op::Load(access) => Some(Address { access, base: args[0], index: args.get(1).copied() }),
            Op::Store(access) => Some(Address { access, base: args[1], index: args.get(2).copied() }),
            _ => None,
        }
    }

    /// Whether both name exactly the same bytes.
    pub fn same_bytes(&self, other: &Address) -> bool {
        let key = |a: &Address| (a.base, a.index, a.access.disp, a.access.alias, a.access.scale, a.access.mem.size());
        key(self) == key(other) && self.access.parts == other.access.parts
    }

    /// Whether the two may overlap, when no block parameter that they depend on is rebound between them.
    pub fn may_overlap(&self, other: &Address, graph: &Graph) -> bool {
        if !self.access.may_alias(&other.access) {
            return false;
        }
        let unindexed = self.index.is_none() && other.index.is_none();
        if unindexed && self.access.disp != other.access.disp {
            return false;
        }
        let ((base, offset), (other_base, other_offset)) = (self.anchor(graph), other.anchor(graph));
        let mut distance = other_offset.wrapping_sub(offset);
        if base != other_base {
            // No value that was computed before an allocation points into it.
            let (newer, older) = (base.max(other_base), base.min(other_base));
            let is_fresh = |val| matches!(graph.op(val), Op::Alloc(_));
            if is_fresh(newer) || (is_fresh(older) && graph.op(newer).is_floating()) {
                return false;
            }
            let (Some(a), Some(b)) = (graph.int_constant(base), graph.int_constant(other_base)) else {
                return true;
            };
            distance = b.wrapping_sub(a);
        }
        let ((variable, start), (other_variable, other_start)) = (self.split(graph), other.split(graph));
        if variable != other_variable || (variable.is_some() && self.access.scale != other.access.scale) {
            return true;
        }
        distance = distance.wrapping_add(other_start).wrapping_sub(start);
        -i64::from(other.access.mem.size()) < distance && distance < i64::from(self.access.mem.size())
    }

    /// The allocation that the base is a constant distance into, and that distance; or else the base itself.
    pub fn anchor(&self, graph: &Graph) -> (Val, i64) {
        if let (Op::Add, &[cell, offset]) = (graph.op(self.base), graph.args(self.base))
            && let (Op::Alloc(_), Some(offset)) = (graph.op(cell), graph.int_constant(offset))
        {
            return (cell, offset);
        }
        (self.base, 0)
    }

    /// The offset from the base, as a variable index and a number of bytes.
    fn split(&self, graph: &Graph) -> (Option<Val>, i64) {
        let bytes = |count: i64| count.wrapping_mul(self.access.scale.into()).wrapping_add(self.access.disp.into());
        let Some(index) = self.index else { return (None, bytes(0)) };
        if let Some(count) = graph.int_constant(index) {
            return (None, bytes(count));
        }
        // With small addends, two sums that are both valid indices have either both wrapped or both not.
        if let (Op::Add, &[variable, addend]) = (graph.op(index), graph.args(index))
            && let Some(count @ -0xffff..=0xffff) = graph.int_constant(addend)
        {
            return (Some(variable), bytes(count));
        }
        (Some(index), bytes(0))
    }
}

/// What a helper may do.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Effects {
    /// Its result depends on its arguments alone. Equal calls are merged, and unused ones removed.
    Pure,
    /// It reads any memory. Unused calls are removed.
    Reads,
    /// It reads any memory, and writes these classes. It may allocate, but not collect.
    Writes(&'static [Alias]),
    /// It may write any class but the immutable one, run generated code, and collect garbage.
    Anything,
}

/// A function with the C ABI, with up to six integer and two double parameters.
#[derive(Debug)]
pub struct Helper {
    pub name: &'static str,
    /// If null, each call names its target in an extra first operand.
    pub address: *const (),
    pub params: &'static [Type],
    /// Return a `u32` for an `I32`: the ABI leaves the upper bits of a `bool` undefined.
    pub result: Type,
    pub effects: Effects,
}

// SAFETY: the pointer is the address of a function, through which nothing is read or written.
unsafe impl Sync for Helper {}

impl PartialEq for Helper {
    fn eq(&self, other: &Helper) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Helper {}

impl Hash for Helper {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl Graph {
    /// The address of a load or a store.
    #[inline]
    pub fn address(&self, val: Val) -> Option<Address> {
        Address::of(self.op(val), self.args(val))
    }

    /// Whether an instruction may change what a load from `address` gives.
    pub fn may_clobber(&self, val: Val, address: &Address) -> bool {
        let alias = address.access.alias;
        match self.op(val) {
            _ if alias == Alias::IMMUTABLE => false,
            Op::Store(access) => {
                access.alias == alias && self.address(val).is_some_and(|stored| stored.may_overlap(address, self))
            }
            Op::Call(Helper { effects: Effects::Writes(classes), .. }) => classes.contains(&alias),
            op => op.does_anything() || matches!(op, Op::Vector(_)),
        }
    }
}
