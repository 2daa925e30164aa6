//! Private members: own properties whose keys are private names. No prototype, proxy or integrity level affects them.

use std::cell::Cell;

use super::{Attrs, Found, JsResult, Object, Property, PropertyKey, Site, Slot, Symbol, Value, Vm};
use crate::throw;

fn spelling(name: Symbol) -> String {
    name.description().map(|description| description.flat_units().to_string()).unwrap_or_default()
}

impl Vm {
    /// The object and its slot for the name, which the site then remembers, with the name as the entry's `target`.
    fn find_private(&mut self, site: &Site, object: Value, name: Symbol) -> Option<(Object, Slot)> {
        let (object, key) = (object.as_object()?, PropertyKey::from(name));
        let slot = object.shape().find(key)?;
        if let Some(mut entry) = self.entry_for(object.into(), Found::Own(slot)) {
            object.shape().note_cached();
            if site.shape_count() > 1 {
                self.shared_cache.insert(key.bits(), entry);
            }
            entry.target = key.bits() as usize;
            site.fill(entry);
        }
        Some((object, slot))
    }

    /// The object and its slot for the name, if the site or the shared table knows it.
    #[inline(always)]
    fn cached_private<'a>(&self, site: &Site, value: Value, name: Symbol) -> Option<(Object, &'a Cell<Value>)> {
        let (object, entry, key) = (value.as_object()?, site.entry.get(), PropertyKey::from(name).bits());
        let is_known = object.shape_id() == entry.shape && entry.target as u64 == key;
        Some((object, if is_known { entry.place(object.0.raw()) } else { self.shared_slot(value, key)?.1 }))
    }

    /// PrivateGet. `name` is a field's, or else the brand of the class that has the site's member.
    #[inline]
    pub fn get_private(&mut self, site: &Site, object: Value, name: Symbol) -> JsResult<Value> {
        if let Some((_, place)) = self.cached_private(site, object, name) {
            return Ok(place.get());
        }
        match self.find_private(site, object, name) {
            Some((object, slot)) => Ok(object.slot(slot.index).get()),
            None if object.is_nullish() => object.get(self, site.key),
            None if !spelling(name).starts_with('#') => {
                throw!(self, TypeError, "Receiver must be an instance of class {}", spelling(name))
            }
            None => {
                throw!(
                    self,
                    TypeError,
                    "Cannot read private member {} from an object whose class did not declare it",
                    site.key
                )
            }
        }
    }

    /// PrivateSet, for a field.
    #[inline]
    pub fn set_private(&mut self, site: &Site, object: Value, name: Symbol, value: Value) -> JsResult<()> {
        if let Some((object, place)) = self.cached_private(site, object, name)
            && !object.header().has(Object::WATCHED)
        {
            object.store(&mut self.heap, place, value);
            return Ok(());
        }
        let Some((object, slot)) = self.find_private(site, object, name) else {
            throw!(
                self,
                TypeError,
                "Cannot write private member {} to an object whose class did not declare it",
                site.key
            );
        };
        object.write(self, name.into(), slot, value);
        Ok(())
    }

    /// PrivateFieldAdd.
    pub fn define_private(&mut self, object: Object, name: Symbol, value: Value) -> JsResult<()> {
        if object.shape().find(name.into()).is_some() {
            let member =
                Some(spelling(name)).filter(|field| field.starts_with('#')).unwrap_or("private methods".into());
            throw!(self, TypeError, "Cannot initialize {member} twice on the same object");
        }
        object.add_named(self, name.into(), Property::data(value, Attrs::WRITABLE));
        Ok(())
    }

    /// `#name in object`.
    pub fn has_private(&mut self, object: Value, name: Symbol) -> JsResult<bool> {
        let Some(object) = object.as_object() else {
            throw!(
                self,
                TypeError,
                "Cannot use 'in' operator to search for '{}' in {}",
                spelling(name),
                object.describe(self)
            );
        };
        Ok(object.shape().find(name.into()).is_some())
    }
}
