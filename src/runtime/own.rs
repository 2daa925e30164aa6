//! An object's own enumerable properties, as `Object.keys`, `Object.assign` and spreading see them.

use super::table::{Entry, PropertyTable};
use super::{
    Access, Attrs, CacheEntry, CellKind, Found, JsResult, List, Object, Property, PropertyKey, Shape, Value, Vm,
};
use crate::heap::Gc;

/// The copy of a dictionary with more properties than this is a dictionary too.
const MOST_SHARED: u32 = 128;

impl Object {
    /// The shape, and then its enumerable strings, unless the shape fails to tell all of the object's own keys. Each
    /// of them exists for as long as the object has that shape.
    #[inline]
    pub(super) fn shape_names(self, vm: &mut Vm) -> Option<List> {
        let is_plain = self.kind() < CellKind::TypedArray && self.element_storage().is_empty();
        is_plain.then(|| self.shape().names.get().unwrap_or_else(|| self.list_names(vm)))
    }

    #[inline(never)]
    fn list_names(self, vm: &mut Vm) -> List {
        self.realize(vm);
        let (shape, names) = (self.shape(), List::with_capacity(vm, self.shape().slot_count() as usize + 1));
        names.push(vm, Value::cell(shape));
        self.each_own_key(vm, &mut |vm, key, is_enumerable| names.push_name(vm, key, is_enumerable));
        let is_odd =
            |key: PropertyKey, attrs: Attrs| key.as_atom().is_none() || attrs.has(Attrs::ACCESSOR | Attrs::LAZY);
        shape.is_record.set(names.len() > shape.slot_count() as usize && !shape.has_any(&is_odd));
        shape.names.set(Some(names));
        shape.note_cached();
        vm.heap.touch(shape.raw());
        names
    }

    /// As [`Object::shape_names`], if they are those of all the slots, and these hold plain values.
    #[inline]
    pub(super) fn record_names(self, vm: &mut Vm) -> Option<List> {
        self.shape_names(vm).filter(|_| self.shape().is_record.get())
    }

    /// `Object.keys`.
    pub fn enumerable_names(self, vm: &mut Vm) -> JsResult<Object> {
        if let Some(list) = self.shape_names(vm) {
            return Ok(list.without_first(vm).as_array());
        }
        let names = List::with_capacity(vm, self.element_storage().len() + self.shape().slot_count() as usize);
        self.append_enumerable_names(vm, names).map(|()| names.as_array())
    }

    pub(super) fn append_enumerable_names(self, vm: &mut Vm, names: List) -> JsResult<()> {
        if self.kind() < CellKind::TypedArray {
            self.each_own_key(vm, &mut |vm, key, is_enumerable| names.push_name(vm, key, is_enumerable));
            return Ok(());
        }
        for key in self.own_keys(vm)?.keys().filter(|key| key.as_symbol().is_none()) {
            let is_enumerable = self.get_own_property(vm, key)?.is_some_and(Property::is_enumerable);
            names.push_name(vm, key, is_enumerable);
        }
        Ok(())
    }

    /// Reads each own enumerable property whose key is `wanted`, and visits it before reading the next.
    pub fn visit_enumerable(
        self,
        vm: &mut Vm,
        wanted: &dyn Fn(PropertyKey) -> bool,
        visit: &mut dyn FnMut(&mut Vm, PropertyKey, Value) -> JsResult<()>,
    ) -> JsResult<()> {
        let (record, shape) = (self.record_names(vm), self.shape());
        let keys = record.map_or_else(|| self.own_keys(vm), Ok)?;
        for (key, index) in keys.keys().zip(0..).filter(|&(key, _)| wanted(key)) {
            let value = if record.is_some() && self.shape() == shape {
                self.slot(index).get()
            } else {
                match self.get_own_property(vm, key)?.filter(|property| property.is_enumerable()) {
                    Some(property) if self.kind() < CellKind::TypedArray => property.read(vm, self.into())?,
                    Some(_) => self.get(vm, key)?,
                    None => continue,
                }
            };
            visit(vm, key, value)?;
            vm.poll_freely()?;
        }
        Ok(())
    }

    /// Gives an empty object all the properties of a record at once, if both are so plain that assigning them and
    /// defining them come to the same.
    pub fn try_copy_record(self, vm: &mut Vm, source: Object) -> bool {
        let empty = self.shape();
        let is_blank = empty.slot_count() == 0 && empty.is_extensible && !empty.is_dictionary;
        if !is_blank || self.kind() != CellKind::Object || empty.root.is_unrealized {
            return false;
        }
        let Some(names) = source.record_names(vm) else { return false };
        // The shared table remembers the outcome under the source's shape, which as a dictionary may have grown.
        let known = vm.shared_cache.find(empty.id(), source.shape().address() as u64, vm.epoch);
        let known =
            known.and_then(CacheEntry::added_shape).filter(|full| full.slot_count() as usize + 1 == names.len());
        let full = known.or_else(|| self.plan_copy(vm, source.shape(), names));
        full.inspect(|&full| self.copy_slots(&mut vm.heap, full, source)).is_some()
    }

    /// The shape with these names, if the prototypes lack them all.
    #[inline(never)]
    fn plan_copy(self, vm: &mut Vm, source: Gc<Shape>, names: List) -> Option<Gc<Shape>> {
        let empty = self.shape();
        if source.is_dictionary && source.slot_count() > MOST_SHARED {
            let entries: Vec<_> = names.keys().map(|key| Entry { key: Some(key), attrs: Attrs::ALL }).collect();
            let table = Box::new(PropertyTable::from_entries(entries));
            let is_in_the_way = |prototype: Object| {
                prototype.kind() != CellKind::Object || prototype.shape().has_any(&|key, _| table.find(key).is_some())
            };
            vm.heap.charge(32 * table.entries.len());
            return (!self.prototypes().any(is_in_the_way)).then(|| Shape::dictionary(vm, empty.root, table, true));
        }
        let full = names.keys().try_fold(empty, |shape, key| match vm.resolve(self.into(), key)? {
            Found::Absent => Shape::extended(shape, vm, key, Attrs::ALL),
            _ => None,
        })?;
        let entry =
            CacheEntry { shape: empty.id(), offset: 0, access: Access::Add, epoch: vm.epoch, target: full.address() };
        vm.shared_cache.insert(source.address() as u64, entry);
        Some(full)
    }

    /// `Object.entries`.
    pub fn enumerable_entries(self, vm: &mut Vm) -> JsResult<Object> {
        let entries = List::with_capacity(vm, self.shape().slot_count() as usize);
        let append = |vm: &mut Vm, name, value| {
            let entry = vm.new_pair(name, value);
            entries.push(vm, entry);
        };
        match self.record_names(vm) {
            Some(names) => {
                names.iter().skip(1).zip(0..).for_each(|(name, slot)| append(vm, name, self.slot(slot).get()))
            }
            None => self.visit_enumerable(vm, &|key| key.as_symbol().is_none(), &mut |vm, key, value| {
                let name = key.to_value(vm);
                append(vm, name, value);
                Ok(())
            })?,
        }
        Ok(entries.as_array())
    }

    /// `Object.values`.
    pub fn enumerable_values(self, vm: &mut Vm) -> JsResult<Object> {
        let values = vm.new_array_with_capacity(self.shape().slot_count() as usize);
        if self.record_names(vm).is_some() {
            self.slot_values().into_iter().for_each(|part| values.extend_dense(vm, part));
            return Ok(values);
        }
        self.visit_enumerable(vm, &|key| key.as_symbol().is_none(), &mut |vm, _, value| {
            values.push_dense(vm, value);
            Ok(())
        })?;
        Ok(values)
    }

    /// CopyDataProperties, without the keys in `excluded`.
    pub fn copy_data_properties(self, vm: &mut Vm, source: Value, excluded: &[PropertyKey]) -> JsResult<()> {
        if source.is_nullish() || excluded.is_empty() && source.as_object().is_some_and(|s| self.try_copy_record(vm, s))
        {
            return Ok(());
        }
        source.to_object(vm)?.visit_enumerable(vm, &|key| !excluded.contains(&key), &mut |vm, key, value| {
            self.put_keyed(vm, key, value);
            Ok(())
        })
    }
}

impl List {
    fn push_name(self, vm: &mut Vm, key: PropertyKey, is_enumerable: bool) {
        if is_enumerable && key.as_symbol().is_none() {
            let name = key.to_value(vm);
            self.push(vm, name);
        }
    }
}
