//! Properties whose names are computed. Objects with shared shapes use the cache that all sites share; a dictionary
//! is a hash table already.

use super::{Access, Attrs, CacheEntry, CellKind, Found, JsResult, Object, Property, PropertyKey, Value, Vm};

/// An object that gets more properties than this by computed names is taken for a table, and so is one that leaves
/// a shape from which this many others have gone their own ways. Sharing shapes between tables gains nothing.
const RECORD_SIZE: u32 = 32;
pub(super) const RECORD_VARIANTS: usize = 16;

impl Object {
    #[inline(always)]
    fn is_cacheable(self, key: PropertyKey) -> bool {
        self.kind() == CellKind::Object && key.as_index().is_none() && !self.shape().is_dictionary
    }

    /// `object[key]`, where the shared cache has no answer.
    #[inline]
    pub fn get_keyed(self, vm: &mut Vm, key: PropertyKey) -> JsResult<Value> {
        let slot = (self.kind() < CellKind::TypedArray && key.as_index().is_none()).then(|| self.shape().find(key));
        let Some(slot) = slot.flatten().filter(|slot| !slot.attrs.has(Attrs::ACCESSOR | Attrs::LAZY)) else {
            return self.get(vm, key);
        };
        if !self.shape().is_dictionary
            && let Some(entry) = vm.entry_for(self.into(), Found::Own(slot))
        {
            vm.shared_cache.insert(key.bits(), entry);
        }
        Ok(self.slot(slot.index).get())
    }

    /// `object[key] = value`.
    #[inline]
    pub fn set_keyed(self, vm: &mut Vm, key: PropertyKey, value: Value, strict: bool) -> JsResult<()> {
        if self.store_by_cache(vm, key, value, false) || self.store_by_table(vm, key, value) {
            return Ok(());
        }
        Value::from(self).set_property(vm, key, value, strict)
    }

    /// CreateDataProperty, for a plain object that is still being built.
    #[inline]
    pub fn put_keyed(self, vm: &mut Vm, key: PropertyKey, value: Value) {
        if !self.store_by_cache(vm, key, value, true) {
            self.put(vm, key, Property::data(value, Attrs::ALL));
        }
    }

    /// CreateDataPropertyOrThrow.
    pub fn define_keyed(self, vm: &mut Vm, key: PropertyKey, value: Value) -> JsResult<()> {
        if self.store_by_cache(vm, key, value, true) { Ok(()) } else { self.create_data_property(vm, key, value) }
    }

    /// \[\[Get\]\], for a key that is likely to be asked for again.
    pub fn get_keyed_for(self, vm: &mut Vm, key: PropertyKey, receiver: Value) -> JsResult<Value> {
        let known = self.is_cacheable(key).then(|| vm.try_shared(self, key)).flatten();
        known.map_or_else(|| self.get_for(vm, key, receiver), |found| Ok(found.unwrap_or_default()))
    }

    /// `key in object`.
    pub fn has_keyed(self, vm: &mut Vm, key: PropertyKey) -> JsResult<bool> {
        let known = self.is_cacheable(key).then(|| vm.try_shared(self, key)).flatten();
        known.map_or_else(|| self.has_property(vm, key), |found| Ok(found.is_some()))
    }

    /// Overwrites an own writable property.
    #[inline]
    fn store_by_table(self, vm: &mut Vm, key: PropertyKey, value: Value) -> bool {
        let slot = (self.kind() < CellKind::TypedArray && key.as_index().is_none()).then(|| self.shape().find(key));
        let slot = slot.flatten().filter(|slot| slot.attrs.has(Attrs::WRITABLE) && !slot.attrs.has(Attrs::LAZY));
        slot.inspect(|&slot| self.write(vm, key, slot, value)).is_some()
    }

    #[inline]
    fn store_by_cache(self, vm: &mut Vm, key: PropertyKey, value: Value, define: bool) -> bool {
        if !self.is_cacheable(key) {
            return false;
        }
        let known = vm.shared_cache.find(self.shape_id(), CacheEntry::store_tag(key, define), vm.epoch);
        let Some(entry) = known.or_else(|| self.fill_cache(vm, key, define)) else { return false };
        match entry.access {
            Access::Inline | Access::Outside => self.store(&mut vm.heap, entry.place(self.0.raw()), value),
            _ if let Some(shape) = entry.added_shape() => self.append_slot(&mut vm.heap, shape, value),
            _ => return false,
        }
        true
    }

    #[inline(never)]
    fn fill_cache(self, vm: &mut Vm, key: PropertyKey, define: bool) -> Option<CacheEntry> {
        let shape = self.shape();
        // Most stores happen only once, so the one that makes a new transition is not worth remembering.
        if shape.transition(key, Attrs::ALL).is_none() && shape.find(key).is_none() {
            if shape.slot_count() >= RECORD_SIZE || shape.slot_count() > 0 && shape.variants() >= RECORD_VARIANTS {
                self.make_dictionary(vm);
            }
            return None;
        }
        let entry = vm.store_entry(self, key, define)?;
        vm.shared_cache.insert(CacheEntry::store_tag(key, define), entry);
        Some(entry)
    }
}
