//! An object's own enumerable properties, as `Object.keys`, `Object.assign` and spreading see them.

use super::{Attrs, CellKind, FastMap, Found, JsResult, List, Object, Property, PropertyKey, Shape, Value, Vm};
use crate::heap::Gc;
use crate::traced;

const CACHE_SIZE: usize = 256;

traced! {
    /// What a shared shape has to enumerate.
    #[derive(Clone, Copy)]
    pub(super) struct ShapeKeys {
        /// The shape, and then its enumerable strings.
        pub list: List,
        /// Whether every slot is a plain property with a string as its key.
        is_record: bool,
        copy: Option<BulkCopy>,
    }

    /// What an object without properties becomes when it is given all those of a record. It holds in one epoch,
    /// since the prototypes must lack the keys.
    #[derive(Clone, Copy)]
    struct BulkCopy {
        empty: Gc<Shape>,
        full: Gc<Shape>,
        epoch: u64,
    }

    #[derive(Default)]
    struct KeyCache {
        shapes: FastMap<Gc<Shape>, ShapeKeys>,
    }
}

impl Object {
    /// Unless the shape fails to tell all of the object's own keys.
    #[inline]
    pub(super) fn shape_keys(self, vm: &mut Vm) -> Option<ShapeKeys> {
        let shape = self.shape();
        let is_plain = self.kind() < CellKind::TypedArray && self.element_storage().is_empty();
        if !is_plain || shape.is_dictionary || shape.root.is_unrealized {
            return None;
        }
        Some(vm.state::<KeyCache>().shapes.get(&shape).copied().unwrap_or_else(|| cache_keys(vm, shape)))
    }

    /// `Object.keys`.
    pub fn enumerable_names(self, vm: &mut Vm) -> JsResult<Object> {
        if let Some(ShapeKeys { list, .. }) = self.shape_keys(vm) {
            let names = vm.new_array_with_capacity(list.len() - 1);
            names.extend_dense_from(vm, list.as_array(), 1..list.len());
            return Ok(names);
        }
        let names = List::with_capacity(vm, self.element_storage().len() + self.shape().slot_count() as usize);
        self.append_enumerable_names(vm, names).map(|()| names.as_array())
    }

    pub(super) fn append_enumerable_names(self, vm: &mut Vm, names: List) -> JsResult<()> {
        let mut append = |vm: &mut Vm, key: PropertyKey, is_enumerable| {
            if is_enumerable && key.as_symbol().is_none() {
                let name = key.to_value(vm);
                names.push(vm, name);
            }
        };
        if self.kind() < CellKind::TypedArray {
            self.each_own_key(vm, &mut append);
            return Ok(());
        }
        for key in self.own_keys(vm)?.keys().filter(|key| key.as_symbol().is_none()) {
            let is_enumerable = self.get_own_property(vm, key)?.is_some_and(Property::is_enumerable);
            append(vm, key, is_enumerable);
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
        let (shape, record) = (self.shape(), self.shape_keys(vm).filter(|keys| keys.is_record));
        let keys = record.map_or_else(|| self.own_keys(vm), |record| Ok(record.list))?;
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
        if self.shape().slot_count() > 0 || self.kind() != CellKind::Object {
            return false;
        }
        let Some(keys) = source.shape_keys(vm).filter(|keys| keys.is_record) else { return false };
        let known = keys.copy.filter(|copy| copy.empty == self.shape() && copy.epoch == vm.epoch);
        let full = known.map(|copy| copy.full).or_else(|| self.plan_copy(vm, source.shape(), keys));
        full.inspect(|&full| self.copy_slots(&mut vm.heap, full, source)).is_some()
    }

    #[inline(never)]
    fn plan_copy(self, vm: &mut Vm, source: Gc<Shape>, keys: ShapeKeys) -> Option<Gc<Shape>> {
        let empty = self.shape();
        if empty.is_dictionary || empty.root.is_unrealized {
            return None;
        }
        let full = keys.list.keys().try_fold(empty, |shape, key| match vm.resolve(self.into(), key)? {
            Found::Absent => Shape::extended(shape, vm, key, Attrs::ALL),
            _ => None,
        })?;
        let copy = Some(BulkCopy { empty, full, epoch: vm.epoch });
        vm.state::<KeyCache>().shapes.insert(source, ShapeKeys { copy, ..keys });
        Some(full)
    }

    /// `Object.values`.
    pub fn enumerable_values(self, vm: &mut Vm) -> JsResult<Object> {
        let values = vm.new_array_with_capacity(self.shape().slot_count() as usize);
        if self.shape_keys(vm).is_some_and(|keys| keys.is_record) {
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

#[cold]
fn cache_keys(vm: &mut Vm, shape: Gc<Shape>) -> ShapeKeys {
    let list = List::from_slice(vm, &[Value::cell(shape)]);
    let enumerable = shape.properties().filter(|(_, slot)| slot.attrs.has(Attrs::ENUMERABLE));
    enumerable.filter_map(|(key, _)| key.as_atom()).for_each(|atom| list.push(vm, atom));
    let is_record = shape.properties().all(|(key, slot)| key.as_atom().is_some() && slot.attrs == Attrs::ALL);
    let cache = &mut vm.state::<KeyCache>().shapes;
    if cache.len() >= CACHE_SIZE {
        cache.clear();
    }
    *cache.entry(shape).or_insert(ShapeKeys { list, is_record, copy: None })
}
