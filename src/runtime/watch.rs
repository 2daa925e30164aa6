//! The registry of assumptions: facts that traces rely on without a guard, and that whoever ends must report.
//!
//! Facts about properties concern *watched* objects, which are dictionaries. Prototypes, constructors, the global
//! object and the built-ins become watched when a cache or a trace first looks through them.

use std::fmt;

use super::{Attrs, FastMap, Intrinsic, Object, PropertyKey, ScopeInfo, Slot, Value, Vm};
use crate::heap::{Gc, Tracer};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Assumption {
    /// The watched object keeps its prototype, and its slots stay where they are.
    Object(Object),
    /// The watched object neither gains, loses nor reconfigures this property.
    Layout(Object, PropertyKey),
    /// The watched object neither gains, loses nor reconfigures any property.
    Keys(Object),
    /// The property of the watched object is not assigned.
    Value(Object, PropertyKey),
    /// Whatever inherits from the object does so directly.
    Leaf(Object),
    SingleScope(Gc<ScopeInfo>),
    /// The variable is not assigned.
    Variable(Gc<ScopeInfo>, u32),
    /// No prototype has an indexed property, so a hole reads as `undefined` and may be filled.
    NoIndexedPrototypes,
    /// No buffer has been detached, so typed arrays of fixed length keep their data and length.
    NoDetachedBuffers,
}

/// How the assumption was broken.
impl fmt::Display for Assumption {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Assumption::Object(_) => write!(out, "a watched object was restructured"),
            Assumption::Layout(_, key) => write!(out, "property {:?} was added, deleted or redefined", key.to_string()),
            Assumption::Value(_, key) => write!(out, "property {:?} was assigned", key.to_string()),
            Assumption::Keys(_) => write!(out, "a prototype's keys changed"),
            Assumption::Leaf(_) => write!(out, "a class got a subclass"),
            Assumption::SingleScope(_) => write!(out, "a scope was created again"),
            Assumption::Variable(info, slot) => {
                write!(out, "variable {:?} was assigned", info.layout.names[*slot as usize])
            }
            Assumption::NoIndexedPrototypes => write!(out, "a prototype got an indexed property"),
            Assumption::NoDetachedBuffers => write!(out, "a buffer was detached"),
        }
    }
}

#[derive(Default)]
pub struct Assumptions {
    /// The monitor's ids for what relies on each.
    dependents: FastMap<Assumption, Vec<u32>>,
    /// Counts the changes to built-in objects.
    builtin_changes: u64,
}

impl Assumptions {
    pub(super) fn sweep(&mut self, tracer: &Tracer) {
        let is_alive = |key: &PropertyKey| key.to_compact_value().as_cell().is_none_or(|cell| tracer.is_marked(cell));
        self.dependents.retain(|assumption, _| match assumption {
            Assumption::Object(object) | Assumption::Keys(object) | Assumption::Leaf(object) => {
                tracer.is_marked(object.0.raw())
            }
            Assumption::Layout(object, key) | Assumption::Value(object, key) => {
                tracer.is_marked(object.0.raw()) && is_alive(key)
            }
            Assumption::SingleScope(info) | Assumption::Variable(info, _) => tracer.is_marked(info.raw()),
            Assumption::NoIndexedPrototypes | Assumption::NoDetachedBuffers => true,
        });
    }
}

/// What has happened to an object's named properties.
#[derive(Clone, Copy)]
pub enum Change {
    Layout(PropertyKey),
    Everything,
}

pub const PROTECTOR_COUNT: usize = 16;

/// A claim that some built-in properties are untouched, which a fast path checks in constant time.
pub struct Protector {
    /// Unique, and below [`PROTECTOR_COUNT`].
    pub id: usize,
    /// These are as the standard library made them, and their objects have their original prototypes.
    pub original: &'static [(Intrinsic, &'static str)],
    /// These do not exist as own properties.
    pub absent: &'static [(Intrinsic, &'static str)],
}

impl Object {
    /// From now on, changes to the object's named properties break assumptions.
    pub fn watch(self, vm: &mut Vm) {
        if !self.header().has(Object::WATCHED) {
            self.make_dictionary(vm);
            // Caches for stores to the old shape would not report them.
            self.renew_dictionary(vm, self.shape().root, self.shape().is_extensible);
            self.header().add(Object::WATCHED);
        }
    }

    #[inline]
    pub(super) fn report(self, vm: &mut Vm, change: Change) {
        if self.header().has(Object::WATCHED) {
            self.report_watched(vm, change);
        }
    }

    fn report_watched(self, vm: &mut Vm, change: Change) {
        vm.assumptions.builtin_changes += u64::from(self.header().has(Object::BUILTIN));
        let (is_cached, assumption) = match change {
            Change::Layout(key) => (key.is_cached(), Assumption::Layout(self, key)),
            Change::Everything => (true, Assumption::Object(self)),
        };
        vm.epoch += u64::from(is_cached);
        vm.break_assumption(assumption);
        vm.break_assumption(Assumption::Keys(self));
    }

    /// For an object that has just become a prototype, or got another one.
    pub(super) fn note_ancestor(self, vm: &mut Vm) {
        let parent = self.prototype().filter(|_| self.header().has(Object::PROTOTYPE));
        if let Some(parent) = parent.filter(|parent| !parent.header().has(Object::ANCESTOR)) {
            parent.header().add(Object::ANCESTOR);
            vm.break_assumption(Assumption::Leaf(parent));
        }
    }

    /// The first value after `undefined` or the hole is no reassignment, and traces never fold those two.
    pub(super) fn before_watched_write(self, vm: &mut Vm, key: PropertyKey, slot: Slot, value: Value) {
        let old = self.slot(slot.index).get();
        if !(old.is_hole() || old.is_undefined() && !value.is_undefined()) {
            self.set_varying(vm, key, slot);
        }
    }

    /// Gives up taking the watched object's property for a constant, so that plain stores to it are allowed.
    pub fn set_varying(self, vm: &mut Vm, key: PropertyKey, slot: Slot) {
        self.set_bookkeeping(Slot { attrs: (slot.attrs | Attrs::VARYING) - Attrs::ORIGINAL, ..slot });
        vm.assumptions.builtin_changes += u64::from(self.header().has(Object::BUILTIN));
        if let Some(closure) = self.as_closure().filter(|_| key == vm.names.prototype) {
            closure.instance_shape.set(None);
        }
        vm.break_assumption(Assumption::Value(self, key));
    }
}

impl Vm {
    /// Has the monitor told of `dependent` when the assumption breaks.
    pub fn assume(&mut self, assumption: Assumption, dependent: u32) {
        let dependents = self.assumptions.dependents.entry(assumption).or_default();
        if dependents.last() != Some(&dependent) {
            dependents.push(dependent);
        }
    }

    pub fn forget_assumptions(&mut self) {
        self.assumptions.dependents.clear();
    }

    pub fn break_assumption(&mut self, assumption: Assumption) {
        if let Some(monitor) = self.monitor.filter(|_| !self.assumptions.dependents.is_empty()) {
            let dependents = self.assumptions.dependents.remove(&assumption).unwrap_or_default();
            dependents.into_iter().for_each(|dependent| (monitor.invalidate)(self, dependent, assumption));
        }
    }

    /// Whether the value is the method that the standard library gave this object, and is still there.
    pub fn is_original(&mut self, holder: Intrinsic, name: &'static str, value: Value) -> bool {
        let (holder, key) = (self.intrinsic(holder), self.key(name));
        holder
            .shape()
            .find(key)
            .is_some_and(|slot| slot.attrs.has(Attrs::ORIGINAL) && holder.slot(slot.index).get() == value)
    }

    /// Whether the protector's claim is true in the current realm.
    #[inline]
    pub fn holds(&mut self, protector: &Protector) -> bool {
        let (checked, holds) = self.realm_data().protectors[protector.id];
        if checked == self.assumptions.builtin_changes + 1 { holds } else { self.check_protector(protector) }
    }

    #[cold]
    fn check_protector(&mut self, protector: &Protector) -> bool {
        let mut attrs = |&(which, name): &(Intrinsic, &'static str)| {
            let (object, key) = (self.intrinsic(which), self.key(name));
            let parent = (self.hooks.define)(which).parent.map(|parent| self.intrinsic(parent));
            if object.prototype() == parent {
                object.shape().find(key).map(|slot| slot.attrs)
            } else {
                Some(Attrs::NONE)
            }
        };
        let holds = protector.original.iter().all(|row| attrs(row).is_some_and(|attrs| attrs.has(Attrs::ORIGINAL)))
            && protector.absent.iter().all(|row| attrs(row).is_none());
        self.realm_data().protectors[protector.id] = (self.assumptions.builtin_changes + 1, holds);
        holds
    }
}
