//! Indexed properties.
//!
//! Dense elements are boxed values, whatever their kind: the kind is a promise about them, which lets a trace check
//! an array once rather than each element. Elements that are far apart, or have unusual attributes, make the object
//! *sparse*: all its elements then lie among its named properties.

use std::ops::Range;

use super::{Assumption, Attrs, CellKind, Object, Property, PropertyKey, Storage, Value, Vm};

/// The longest run of holes that a store may leave behind it in a short array.
const MAX_GAP: usize = 1024;
pub const MAX_DENSE_LENGTH: usize = 1 << 28;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct ElementsKind(pub u8);

impl ElementsKind {
    /// The contents, in the two lowest bits. `DOUBLE` means that all are in double form.
    pub const INT32: ElementsKind = ElementsKind(0);
    pub const DOUBLE: ElementsKind = ElementsKind(1);
    pub const ANY: ElementsKind = ElementsKind(2);
    pub const HOLEY: ElementsKind = ElementsKind(4);
    /// No element may be added without asking: the object is not extensible, or its length is read-only.
    pub const FIXED: ElementsKind = ElementsKind(8);
    pub const SEALED: ElementsKind = ElementsKind(16);
    pub const FROZEN: ElementsKind = ElementsKind(32);
    pub const SPARSE: ElementsKind = ElementsKind(64);

    #[inline(always)]
    pub fn content(self) -> ElementsKind {
        ElementsKind(self.0 & 3)
    }

    #[inline(always)]
    pub fn has(self, flag: ElementsKind) -> bool {
        self.0 & flag.0 != 0
    }

    #[inline(always)]
    pub fn with(self, flag: ElementsKind) -> ElementsKind {
        ElementsKind(self.0 | flag.0)
    }

    /// Whether elements may be freely written, added and removed.
    #[inline(always)]
    pub fn is_unrestricted(self) -> bool {
        self.0 < ElementsKind::FIXED.0
    }

    /// The kind that also admits this value or hole.
    #[inline(always)]
    pub fn admitting(self, value: Value) -> ElementsKind {
        match value {
            _ if value.is_int() => self,
            Value::HOLE => self.with(ElementsKind::HOLEY),
            _ if value.is_number() => ElementsKind(self.0 & !3 | (self.0 & 3).max(1)),
            _ => ElementsKind(self.0 & !3 | ElementsKind::ANY.0),
        }
    }

    /// An admitted value in the form in which it is stored.
    #[inline(always)]
    pub fn stored(self, value: Value) -> Value {
        match value.as_int() {
            Some(int) if self.content() == ElementsKind::DOUBLE => Value::computed(int.into()),
            _ => value,
        }
    }

    pub(super) fn attrs(self) -> Attrs {
        Attrs::ALL
            .with(Attrs::CONFIGURABLE, !self.has(ElementsKind::SEALED))
            .with(Attrs::WRITABLE, !self.has(ElementsKind::FROZEN))
    }
}

impl Object {
    /// Meaningless for a typed array, whose dense elements are always empty.
    #[inline(always)]
    pub fn elements_kind(self) -> ElementsKind {
        ElementsKind(self.header().aux.get())
    }

    #[inline(always)]
    pub(super) fn set_elements_kind(self, kind: ElementsKind) {
        self.header().aux.set(kind.0);
    }

    #[inline(always)]
    pub fn element_storage(self) -> Storage {
        self.0.elements.get()
    }

    /// The dense elements, holes included. They borrow the VM, as a script could change them.
    #[inline(always)]
    pub fn dense_elements(self, _vm: &Vm) -> &[Value] {
        self.element_storage().values()
    }

    /// The dense element at this index, unless it is a hole.
    #[inline(always)]
    pub fn dense_element(self, index: usize) -> Option<Value> {
        self.element_storage().cells().get(index)?.get().present()
    }

    /// Whether the dense elements are all that a read or a write at any index could meet, here or on a prototype,
    /// and may be changed at will. The methods below that change them need this, or an object that is new.
    #[inline(always)]
    pub fn has_plain_elements(self, vm: &Vm) -> bool {
        self.elements_kind().is_unrestricted() && self.kind() < CellKind::TypedArray && vm.no_indexed_prototypes
    }

    /// Whether a read at any index gives the dense element, or else `undefined`.
    #[inline(always)]
    pub fn has_only_dense_elements(self, vm: &Vm) -> bool {
        !self.elements_kind().has(ElementsKind::SPARSE)
            && self.kind() < CellKind::TypedArray
            && vm.no_indexed_prototypes
    }

    /// Assigns to an element if that is simple: overwriting, filling a hole or appending.
    #[inline(always)]
    pub fn try_set_dense(self, vm: &mut Vm, index: usize, value: Value) -> bool {
        let (storage, kind) = (self.element_storage(), self.elements_kind());
        let is_simple = match storage.cells().get(index) {
            Some(old) if !old.get().is_hole() => !kind.has(ElementsKind::FROZEN),
            Some(_) => self.has_plain_elements(vm),
            None if index == storage.len() && index < MAX_DENSE_LENGTH && self.has_plain_elements(vm) => {
                self.push_dense(vm, value);
                return true;
            }
            None => false,
        };
        if is_simple {
            self.set_dense(vm, index, value);
        }
        is_simple
    }

    /// Stores a value or a hole below the dense length.
    #[inline(always)]
    pub fn set_dense(self, vm: &mut Vm, index: usize, value: Value) {
        let stored = self.admit(value).stored(value);
        self.store(&mut vm.heap, &self.element_storage().cells()[index], stored);
    }

    /// Widens the kind of elements for a value, if need be, and gives it.
    #[inline(always)]
    fn admit(self, value: Value) -> ElementsKind {
        let kind = self.elements_kind().admitting(value);
        if kind != self.elements_kind() {
            self.widen_elements(kind);
        }
        kind
    }

    /// Appends a value or a hole.
    #[inline(always)]
    pub fn push_dense(self, vm: &mut Vm, value: Value) {
        self.reserve_dense(vm, 1);
        let (storage, kind) = (self.element_storage(), self.admit(value));
        let len = storage.len();
        storage.extend_with(Value::HOLE, 1);
        self.store(&mut vm.heap, &storage.cells()[len], kind.stored(value));
    }

    /// Appends values or holes, which may be any object's dense elements.
    pub fn extend_dense(self, vm: &mut Vm, values: &[Value]) {
        // These tests need no branch, and no turn of the loop waits for the one before.
        let flags = values.iter().fold(0, |flags, value| {
            let is_other = !value.is_number() & !value.is_hole();
            flags | u8::from(value.is_double()) | u8::from(is_other) << 1 | u8::from(value.is_hole()) << 2
        });
        let flags = self.elements_kind().0 | flags;
        let kind = ElementsKind(flags & !(flags >> 1 & 1));
        self.append_admitted(vm, values, kind);
    }

    /// Appends some of the dense elements of `source`, which may be this object.
    pub fn extend_dense_from(self, vm: &mut Vm, source: Object, range: Range<usize>) {
        let (own, other) = (self.elements_kind(), source.elements_kind());
        let kind = ElementsKind(own.0 & !3 | other.0 & ElementsKind::HOLEY.0 | own.content().0.max(other.content().0));
        self.append_admitted(vm, &source.element_storage().values()[range], kind);
    }

    #[inline]
    fn append_admitted(self, vm: &mut Vm, values: &[Value], kind: ElementsKind) {
        if kind != self.elements_kind() {
            self.widen_elements(kind);
        }
        let start = self.element_storage().len();
        self.reserve_dense(vm, values.len());
        self.element_storage().extend(values);
        let added = &self.element_storage().cells()[start..];
        match kind.content() {
            ElementsKind::DOUBLE => added.iter().for_each(|cell| cell.set(kind.stored(cell.get()))),
            ElementsKind::ANY if self.header().is_guarded() => {
                added.iter().for_each(|cell| self.store(&mut vm.heap, cell, cell.get()));
            }
            _ => {}
        }
    }

    /// Changes the kind to one that admits more.
    #[inline]
    pub fn widen_elements(self, kind: ElementsKind) {
        if self.elements_kind().content() == ElementsKind::INT32 && kind.content() == ElementsKind::DOUBLE {
            self.element_storage().cells().iter().for_each(|cell| cell.set(kind.stored(cell.get())));
        }
        self.set_elements_kind(kind);
    }

    /// Makes room for `more` dense elements.
    #[inline(always)]
    pub fn reserve_dense(self, vm: &mut Vm, more: usize) {
        let storage = self.element_storage();
        if storage.capacity() - storage.len() < more {
            self.grow_dense(vm, more);
        }
    }

    #[inline(never)]
    fn grow_dense(self, vm: &mut Vm, more: usize) {
        // A prototype has no spare capacity while the assumption holds, so its first element comes through here.
        self.note_indexed_property(vm);
        let values = self.element_storage().values();
        let capacity = values.len() + more.max(values.len()).max(if more == 1 { Storage::FIRST_CAPACITY } else { 0 });
        self.0.elements.set(Storage::copied(&mut vm.heap, values, capacity));
        vm.heap.touch(self.0.raw());
    }

    /// Truncates the dense elements, or extends them with holes.
    pub fn resize_dense(self, vm: &mut Vm, len: usize) {
        let more = len.saturating_sub(self.element_storage().len());
        if more > 0 {
            self.reserve_dense(vm, more);
            self.element_storage().extend_with(Value::HOLE, more);
            self.set_elements_kind(self.elements_kind().with(ElementsKind::HOLEY));
        }
        self.element_storage().truncate(len);
    }

    /// Stores one value into a range of dense elements. Filling them all forgets the old kind.
    pub fn fill_dense(self, vm: &mut Vm, range: Range<usize>, value: Value) {
        if range.len() == self.element_storage().len() {
            self.set_elements_kind(ElementsKind::INT32.admitting(value));
        }
        self.widen_elements(self.elements_kind().admitting(value));
        self.element_storage().values_mut()[range].fill(self.elements_kind().stored(value));
        if value.as_cell().is_some() {
            vm.heap.touch(self.0.raw());
        }
    }

    /// The dense elements, for reordering or duplicating them. No other value may be stored through this.
    pub fn rearrange_dense(self, vm: &mut Vm) -> &mut [Value] {
        vm.heap.touch(self.0.raw());
        self.element_storage().values_mut()
    }

    /// Removes the first `count` dense elements in constant time.
    pub fn shift_dense(self, count: usize) {
        self.0.elements.set(self.element_storage().shifted(count));
    }

    /// Inserts values before the dense elements, in amortized time proportional to their number.
    pub fn unshift_dense(self, vm: &mut Vm, values: &[Value]) {
        let old = self.element_storage();
        let storage = old.unshifted(&vm.heap, values.len()).unwrap_or_else(|| {
            self.note_indexed_property(vm);
            let gap = old.len() / 2;
            let storage = Storage::new(&mut vm.heap, gap + values.len() + old.len());
            storage.extend_with(Value::HOLE, gap + values.len());
            storage.extend(old.values());
            vm.heap.touch(self.0.raw());
            storage.shifted(gap)
        });
        self.0.elements.set(storage);
        values.iter().enumerate().for_each(|(index, &value)| self.set_dense(vm, index, value));
    }

    /// Replaces a range of the dense elements with values, by moving whichever side of it is shorter.
    pub fn splice_dense(self, vm: &mut Vm, range: Range<usize>, values: &[Value]) {
        let (len, removed, added) = (self.element_storage().len(), range.len(), values.len());
        let is_near_start = range.start + 8 < len - range.end;
        if added > removed && is_near_start {
            self.unshift_dense(vm, &values[removed..]);
            self.move_dense(vm, added - removed..added - removed + range.start, 0);
        } else if added > removed {
            self.extend_dense(vm, &values[removed..]);
            self.move_dense(vm, range.end..len, range.start + added);
        } else if added < removed && is_near_start {
            self.move_dense(vm, 0..range.start, removed - added);
            self.shift_dense(removed - added);
        } else if added < removed {
            self.move_dense(vm, range.end..len, range.start + added);
            self.element_storage().truncate(len - removed + added);
        }
        values.iter().zip(range.start..).for_each(|(&value, index)| self.set_dense(vm, index, value));
    }

    fn move_dense(self, vm: &mut Vm, from: Range<usize>, to: usize) {
        if !from.is_empty() {
            self.rearrange_dense(vm).copy_within(from, to);
        }
    }

    fn note_indexed_property(self, vm: &mut Vm) {
        if self.header().has(Object::PROTOTYPE) && std::mem::take(&mut vm.no_indexed_prototypes) {
            vm.break_assumption(Assumption::NoIndexedPrototypes);
        }
    }

    pub(super) fn become_prototype(self, vm: &mut Vm) {
        if self.header().has(Object::PROTOTYPE) {
            return;
        }
        self.header().add(Object::PROTOTYPE);
        self.note_ancestor(vm);
        // The one exotic built-in, String.prototype, wraps the empty string.
        let is_exotic = self.kind() >= CellKind::TypedArray && !self.header().has(Object::BUILTIN);
        let has_sparse = self.is_sparse() && self.shape().properties().any(|(key, _)| key.as_index().is_some());
        if is_exotic || has_sparse || !self.element_storage().is_empty() {
            self.note_indexed_property(vm);
        } else {
            self.0.elements.set(Storage::empty());
        }
    }

    #[inline(always)]
    pub(super) fn is_sparse(self) -> bool {
        self.elements_kind().has(ElementsKind::SPARSE)
    }

    pub(super) fn own_element(self, vm: &mut Vm, index: u32) -> Option<Property> {
        if self.is_sparse() {
            return self.own_named(vm, PropertyKey::index(index));
        }
        Some(Property::data(self.dense_element(index as usize)?, self.elements_kind().attrs()))
    }

    /// Adds or replaces an element, without asking whether it may.
    pub(super) fn put_element(self, vm: &mut Vm, index: u32, property: Property) {
        let (position, len) = (index as usize, self.element_storage().len());
        let is_near = position <= len + MAX_GAP.max(len / 2) && position < MAX_DENSE_LENGTH;
        if !self.is_sparse() && is_near && property.attrs == self.elements_kind().attrs() {
            if position < len {
                return self.set_dense(vm, position, property.value);
            }
            self.resize_dense(vm, position);
            return self.push_dense(vm, property.value);
        }
        self.make_sparse(vm);
        self.note_indexed_property(vm);
        let key = PropertyKey::index(index);
        if let Some(slot) = self.find(vm, key) {
            return self.reconfigure(vm, key, slot, property);
        }
        self.add_named(vm, key, property);
        self.raise_sparse_length(index + 1);
        if self.shape().slot_count().is_power_of_two() {
            self.densify_if_worthwhile(vm);
        }
    }

    /// An object that serves as a queue would keep all its holes, so it becomes sparse once it is nearly empty.
    pub(super) fn delete_dense(self, vm: &mut Vm, index: usize) {
        self.set_dense(vm, index, Value::HOLE);
        if self.kind() == CellKind::Object && index >= 256 && index.is_power_of_two() {
            let values = self.element_storage().values();
            if values[index - 1].is_hole() && values.iter().filter(|value| !value.is_hole()).nth(index / 32).is_none() {
                self.make_sparse(vm);
            }
        }
    }

    pub(super) fn make_sparse(self, vm: &mut Vm) {
        if self.is_sparse() {
            return;
        }
        let (storage, kind) = (self.0.elements.replace(Storage::empty()), self.elements_kind());
        self.set_elements_kind(ElementsKind::SPARSE);
        self.start_sparse_length(storage.len() as u32);
        for (&value, index) in storage.values().iter().zip(0..).filter(|element| !element.0.is_hole()) {
            self.add_named(vm, PropertyKey::index(index), Property::data(value, kind.attrs()));
        }
    }

    /// Lets an array that was filled from the top, or in no order, become dense once it is a good part full.
    fn densify_if_worthwhile(self, vm: &mut Vm) {
        if self.kind() >= CellKind::TypedArray || !self.shape().is_extensible || !self.is_length_writable() {
            return;
        }
        let elements: Vec<_> =
            self.shape().properties().filter_map(|(key, slot)| Some((key.as_index()?, slot))).collect();
        let highest = elements.iter().map(|element| element.0 + 1).max();
        let len = self.array_length().or(highest).unwrap_or(0) as usize;
        if len > MAX_DENSE_LENGTH.min(elements.len() * 16)
            || elements.iter().any(|element| element.1.attrs != Attrs::ALL)
        {
            return;
        }
        self.set_elements_kind(ElementsKind::INT32);
        self.resize_dense(vm, len);
        for (index, slot) in elements {
            self.set_dense(vm, index as usize, self.slot(slot.index).get());
        }
        self.retain_named(vm, |key| key.as_index().is_none());
    }
}
