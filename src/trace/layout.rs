//! What the back end must know of the runtime's values and heap, and the alias classes of its memory.

use std::mem::offset_of;

use crate::codegen::lir::{Access, Alias, Boxing, Layout, Mem};
use crate::heap::{Gc, Heap};
use crate::runtime::{ElementsKind, PropertyKey, Value, Vm};

pub static LAYOUT: Layout = Layout {
    boxing: Boxing {
        number_tag: Value::INT_TAG,
        other_tag: Value::NOT_CELL & !Value::INT_TAG,
        false_value: Value::FALSE.bits(),
    },
    cursor_offset: |bytes| (offset_of!(Vm, heap) + Heap::run_offset(bytes as usize)) as i32,
    refill,
    age_offset: 7,
    remember,
};

unsafe extern "C" fn refill(vm: *mut u8, bytes: usize) -> *mut u8 {
    // SAFETY: generated code passes its VM.
    unsafe { &mut *vm.cast::<Vm>() }.heap.allocate(bytes).as_ptr()
}

unsafe extern "C" fn remember(vm: *mut u8, owner: *mut u8, slot: *mut u8) {
    // SAFETY: generated code passes its VM, and the cell that it stored into.
    unsafe { (*vm.cast::<Vm>()).heap.remember(Gc::from_address(owner as usize), slot as usize) };
}

pub const TRIPWIRE: i32 = (offset_of!(Vm, heap) + offset_of!(Heap, tripwire)) as i32;
pub const NATIVE_LIMIT: i32 = offset_of!(Vm, native_limit) as i32;
pub const CHARS: i32 = offset_of!(Vm, chars) as i32;

/// Offsets in a cell's header.
pub const WORD: i32 = 0;
pub const KIND: i32 = 4;
pub const FLAGS: i32 = 6;

const fn class(number: u32) -> Alias {
    Alias(Alias::FIRST_FREE + number)
}

pub const FRAME: Alias = class(0);
pub const SHAPE: Alias = class(1);
/// The kind of an object's cell together with that of its elements.
pub const ELEMENTS_KIND: Alias = class(2);
pub const ELEMENTS_POINTER: Alias = class(3);
pub const SLOTS_POINTER: Alias = class(4);
pub const LENGTH: Alias = class(5);
pub const CAPACITY: Alias = class(6);
pub const ELEMENT: Alias = class(7);
pub const BUFFER: Alias = class(8);
/// What changes when a string is flattened or interned.
pub const STRING: Alias = class(9);
/// The JIT's own words, which change only inside calls that may do anything.
pub const JIT: Alias = class(10);
pub const COUNTER: Alias = class(11);
/// The tables of maps and sets, and the places of their iterators.
pub const TABLE: Alias = class(12);
pub const CURSOR: Alias = class(13);
pub const PROMISE: Alias = class(14);

/// The slots of properties with this name, or the variables of scopes with this info: a cell's id is never small.
pub fn named<T>(cell: Gc<T>) -> Alias {
    Alias(cell.id())
}

/// An element of an array. Each content has its own part of the class, so that storing a number in one row of a matrix
/// does not make the rows be looked up again.
pub fn element(kind: Option<ElementsKind>) -> Access {
    Access { parts: kind.map_or(Access::ALL_PARTS, |kind| 1 << kind.content().0), ..Access::new(Mem::I64, ELEMENT, 0) }
}

pub fn property(key: PropertyKey) -> Alias {
    key.to_compact_value().as_cell().map_or(ELEMENT, named)
}
