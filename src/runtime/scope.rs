//! Scopes on the heap, for the variables that closures capture.
//!
//! ```text
//! | header: the info's id | parent | slots ...
//! ```
//!
//! If a scope has been created only once, traces take its variables for constants until they are reassigned. The
//! first value after `undefined` or the hole does not count as a reassignment, so traces never fold those two.

use std::cell::Cell;
use std::rc::Rc;

use super::{Assumption, CellKind, CellType, Throw, Value, Vm, store};
use crate::bytecode::ScopeLayout;
use crate::error;
use crate::heap::{Gc, Header, Trace, Tracer};

/// What all the instances of one scope in the source share. It is tenured.
#[repr(C)]
pub struct ScopeInfo {
    header: Header,
    pub layout: Rc<ScopeLayout>,
    pub len: u32,
    /// Zero, one, or two for more.
    instances: Cell<u8>,
    varying: Box<[Cell<bool>]>,
}

crate::untraced!(ScopeInfo);

impl ScopeInfo {
    pub fn new(vm: &mut Vm, layout: Rc<ScopeLayout>) -> Gc<ScopeInfo> {
        let len = layout.names.len();
        let varying = vec![Cell::new(false); len].into();
        let info = vm.heap.place(
            ScopeInfo { header: ScopeInfo::new_header(), layout, len: len as u32, instances: 0.into(), varying },
            0,
        );
        vm.heap.tenure(info.raw());
        info
    }

    pub fn is_singleton(&self) -> bool {
        self.instances.get() == 1
    }

    pub fn is_varying(&self, slot: u32) -> bool {
        self.varying[slot as usize].get()
    }

    #[inline(always)]
    pub fn count_instance(info: Gc<ScopeInfo>, vm: &mut Vm) {
        if info.instances.get() < 2 && info.instances.replace(info.instances.get() + 1) == 1 {
            vm.break_assumption(Assumption::SingleScope(info));
        }
    }

    pub fn set_varying(info: Gc<ScopeInfo>, vm: &mut Vm, slot: u32) {
        if !info.varying[slot as usize].replace(true) {
            vm.break_assumption(Assumption::Variable(info, slot));
        }
    }

    pub fn initial_value(&self, slot: u32) -> Value {
        if slot < self.layout.first_lexical { Value::UNDEFINED } else { Value::HOLE }
    }
}

#[repr(C)]
pub struct Scope {
    header: Header,
    /// A scope, or `undefined`.
    pub parent: Value,
}

impl Trace for Scope {
    fn trace(&self, tracer: &mut Tracer) {
        (self.info(), self.parent).trace(tracer);
        self.slots().trace(tracer);
    }
}

impl Scope {
    pub const PARENT_OFFSET: i32 = std::mem::offset_of!(Scope, parent) as i32;
    pub const SLOTS_OFFSET: i32 = size_of::<Scope>() as i32;

    pub fn header_for(info: Gc<ScopeInfo>) -> Header {
        Header::new(CellKind::Scope as u8, info.id(), 0, 0)
    }

    #[inline]
    pub fn new(vm: &mut Vm, info: Gc<ScopeInfo>, parent: Value) -> Gc<Scope> {
        Scope::filled(vm, info, parent, |slot| info.initial_value(slot))
    }

    pub fn copy(&self, vm: &mut Vm) -> Gc<Scope> {
        Scope::filled(vm, self.info(), self.parent, |slot| self.slots()[slot as usize].get())
    }

    #[inline(always)]
    fn filled(vm: &mut Vm, info: Gc<ScopeInfo>, parent: Value, value: impl Fn(u32) -> Value) -> Gc<Scope> {
        ScopeInfo::count_instance(info, vm);
        let scope =
            vm.heap.place(Scope { header: Scope::header_for(info), parent }, info.len as usize * size_of::<Value>());
        // SAFETY: the cell has room for the slots.
        (0..info.len).for_each(|slot| unsafe {
            scope.as_ptr::<Scope>().add(1).cast::<Value>().add(slot as usize).write(value(slot))
        });
        scope
    }

    #[inline(always)]
    fn cell(&self) -> Gc<Scope> {
        // SAFETY: a scope is always a cell.
        unsafe { Gc::from_address(&raw const *self as usize) }
    }

    #[inline(always)]
    pub fn info(&self) -> Gc<ScopeInfo> {
        // SAFETY: a scope's word is the id of its info, which it keeps alive.
        unsafe { self.cell().sibling(self.header.word.get()) }
    }

    /// Store through [`Scope::assign`].
    #[inline(always)]
    pub fn slots(&self) -> &[Cell<Value>] {
        // SAFETY: the slots follow the structure, and are initialized.
        unsafe { std::slice::from_raw_parts(self.cell().as_ptr::<Scope>().add(1).cast(), self.info().len as usize) }
    }

    /// Stores into a variable. Returns whether it is known to vary, so that a plain store will do from now on.
    pub fn assign(&self, vm: &mut Vm, slot: u32, value: Value) -> bool {
        let (info, place) = (self.info(), &self.slots()[slot as usize]);
        let is_first = place.get().is_hole() || place.get().is_undefined() && !value.is_undefined();
        if !is_first || !info.is_singleton() {
            ScopeInfo::set_varying(info, vm, slot);
        }
        store(&mut vm.heap, self.cell().raw(), place, value);
        info.is_varying(slot)
    }

    #[cold]
    pub fn uninitialized(&self, vm: &mut Vm, slot: u32) -> Throw {
        vm.uninitialized(&self.info().layout.names[slot as usize].to_string())
    }
}

impl Vm {
    /// The error for using a binding before its declaration has run.
    #[cold]
    pub fn uninitialized(&mut self, name: &str) -> Throw {
        if name == "this" {
            let remedy = "before accessing 'this' or returning from derived constructor";
            return error!(self, ReferenceError, "Must call super constructor in derived class {remedy}");
        }
        error!(self, ReferenceError, "Cannot access '{name}' before initialization")
    }
}
