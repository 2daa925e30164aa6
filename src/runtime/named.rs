//! The storage of named properties: finding, adding, changing and removing them.

use super::shape::Root;
use super::table::PropertyTable;
use super::{Attrs, Change, IntoKey, Lazy, Object, Property, PropertyKey, Realm, Shape, Slot, Value, Vm};

impl Object {
    /// The slot of an own named property, whose value is then no longer lazy.
    #[inline]
    pub fn find(self, vm: &mut Vm, key: PropertyKey) -> Option<Slot> {
        if self.shape().root.is_unrealized && [vm.names.length, vm.names.name, vm.names.prototype].contains(&key) {
            self.realize(vm);
        }
        let slot = self.shape().find(key)?;
        Some(if slot.attrs.has(Attrs::LAZY) { self.force(vm, key, slot) } else { slot })
    }

    #[cold]
    fn force(self, vm: &mut Vm, key: PropertyKey, mut slot: Slot) -> Slot {
        if let Some(lazy) = self.slot(slot.index).get().downcast::<Lazy>() {
            let value = vm.in_realm(Realm(lazy.realm), |vm| (lazy.make)(vm, lazy.data));
            slot = self.shape().find(key).unwrap_or(slot);
            self.store(&mut vm.heap, self.slot(slot.index), value);
        }
        if self.shape().is_dictionary {
            slot.attrs = slot.attrs - Attrs::LAZY;
            self.set_bookkeeping(slot);
        }
        slot
    }

    /// Changes a dictionary's attributes in a way that no cache relies on.
    pub(super) fn set_bookkeeping(self, slot: Slot) {
        self.edit_table(|table| table.entries[slot.index as usize].attrs = slot.attrs);
    }

    pub(super) fn edit_table<R>(self, edit: impl FnOnce(&mut PropertyTable) -> R) -> R {
        let shape = self.shape();
        debug_assert!(shape.is_dictionary);
        let mut table = shape.table.borrow_mut();
        let table = table.get_or_insert_default();
        let result = edit(table);
        shape.enumerable.set(None);
        shape.names.set(None);
        shape.is_record.set(false);
        shape.count.set(table.entries.len() as u32);
        result
    }

    /// Adds a property that the object is known to lack, without asking whether it may.
    #[inline]
    pub fn add(self, vm: &mut Vm, key: impl IntoKey, property: Property) {
        let key = key.into_key(vm);
        match key.as_index() {
            Some(index) => self.put_element(vm, index, property),
            None => self.add_named(vm, key, property),
        }
    }

    pub(super) fn add_named(self, vm: &mut Vm, key: PropertyKey, property: Property) {
        self.realize(vm);
        debug_assert!(self.shape().find(key).is_none());
        if key.as_index().is_none()
            && let Some(shape) = Shape::extended(self.shape(), vm, key, property.attrs)
        {
            return self.append_slot(&mut vm.heap, shape, property.value);
        }
        self.make_dictionary(vm);
        let storage = self.outside_slots();
        self.edit_table(|table| table.push(key, property.attrs));
        vm.heap.charge(32);
        self.append_slot(&mut vm.heap, self.shape(), property.value);
        self.report(vm, if storage == self.outside_slots() { Change::Layout(key) } else { Change::Everything });
    }

    /// Stores into an existing data property.
    #[inline]
    pub fn write(self, vm: &mut Vm, key: PropertyKey, slot: Slot, value: Value) {
        if self.header().has(Object::WATCHED) && !slot.attrs.has(Attrs::VARYING) {
            self.before_watched_write(vm, key, slot, value);
        }
        self.store(&mut vm.heap, self.slot(slot.index), value);
    }

    /// Replaces an existing named property.
    pub(super) fn reconfigure(self, vm: &mut Vm, key: PropertyKey, slot: Slot, property: Property) {
        if slot.attrs.visible() == property.attrs
            && !slot.attrs.has(Attrs::LAZY)
            && !property.attrs.has(Attrs::ACCESSOR)
        {
            return self.write(vm, key, slot, property.value);
        }
        self.renew_dictionary(vm, self.shape().root, self.shape().is_extensible);
        self.set_bookkeeping(Slot {
            attrs: property.attrs.with(Attrs::VARYING, slot.attrs.has(Attrs::VARYING)),
            ..slot
        });
        self.store(&mut vm.heap, self.slot(slot.index), property.value);
        self.report(vm, Change::Layout(key));
    }

    pub(super) fn remove_named(self, vm: &mut Vm, key: PropertyKey, slot: Slot) {
        if let Some(shape) = Shape::without(self.shape(), vm, slot.index) {
            (slot.index..shape.slot_count()).for_each(|index| self.slot(index).set(self.slot(index + 1).get()));
            self.outside_slots().truncate(shape.slot_count().saturating_sub(shape.root.inline_slots.into()) as usize);
            self.set_shape(shape);
            return vm.heap.touch(self.0.raw());
        }
        self.renew_dictionary(vm, self.shape().root, self.shape().is_extensible);
        self.slot(slot.index).set(Value::UNDEFINED);
        let is_wasteful = self.edit_table(|table| {
            table.entries[slot.index as usize].key = None;
            table.deleted += 1;
            table.deleted > 8 && table.deleted * 2 > table.entries.len()
        });
        if is_wasteful {
            self.retain_named(vm, |_| true);
        }
        self.report(vm, Change::Layout(key));
    }

    /// Keeps the properties whose keys pass, and closes the gaps between their slots.
    pub(super) fn retain_named(self, vm: &mut Vm, keep: impl Fn(PropertyKey) -> bool) {
        self.renew_dictionary(vm, self.shape().root, self.shape().is_extensible);
        let mut entries = self.shape().entries();
        let mut kept = 0;
        for index in 0..entries.len() {
            if entries[index].key.is_some_and(&keep) {
                self.slot(kept as u32).set(self.slot(index as u32).get());
                entries[kept] = entries[index];
                kept += 1;
            }
        }
        entries.truncate(kept);
        entries.shrink_to(2 * kept);
        self.edit_table(|table| *table = PropertyTable::from_entries(entries));
        self.outside_slots().truncate(kept.saturating_sub(self.shape().root.inline_slots.into()));
        vm.heap.touch(self.0.raw());
        self.report(vm, Change::Everything);
    }

    pub(super) fn make_dictionary(self, vm: &mut Vm) {
        self.realize(vm);
        if !self.shape().is_dictionary {
            self.renew_dictionary(vm, self.shape().root, self.shape().is_extensible);
        }
    }

    /// Gives the object a dictionary shape that no cache knows. It must be realized.
    pub(super) fn renew_dictionary(self, vm: &mut Vm, root: Root, is_extensible: bool) {
        let old = self.shape();
        let table = match old.is_dictionary {
            true if !old.is_cached.get() && old.root == root && old.is_extensible == is_extensible => return,
            true => old.table.take().unwrap_or_default(),
            false => Box::new(PropertyTable::from_entries(old.entries())),
        };
        vm.heap.charge(if old.is_dictionary { 0 } else { 32 * table.entries.len() });
        self.set_shape(Shape::dictionary(vm, root, table, is_extensible));
    }

    /// Makes the object a dictionary with room for `count` more properties.
    pub fn reserve_properties(self, vm: &mut Vm, count: usize) {
        self.make_dictionary(vm);
        self.edit_table(|table| table.reserve(count));
        self.reserve_slots(&mut vm.heap, count);
        self.report(vm, Change::Everything);
    }

    /// Moves to the shape that differs from the present one in its root alone.
    pub(super) fn replace_root(self, vm: &mut Vm, root: Root) {
        let old = self.shape();
        vm.reparentings += u64::from(self.header().has(Object::PROTOTYPE));
        let initial = Shape::for_root(vm, root);
        let extend = |shape, (key, slot): (PropertyKey, Slot)| Shape::extended(shape, vm, key, slot.attrs);
        match (!old.is_dictionary).then(|| old.properties().try_fold(initial, extend)).flatten() {
            Some(shape) => self.set_shape(shape),
            None => self.renew_dictionary(vm, root, old.is_extensible),
        }
    }
}
