//! Private members: own properties whose keys are private names. No prototype, proxy or integrity level affects them.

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
            entry.target = key.bits() as usize;
            site.fill(entry);
        }
        Some((object, slot))
    }

    /// The object, if the site knows where it has the name.
    #[inline(always)]
    fn cached_private(site: &Site, object: Value, name: Symbol) -> Option<Object> {
        let entry = site.entry.get();
        let is_same_name = entry.target as u64 == PropertyKey::from(name).bits();
        object.as_object().filter(|object| object.shape_id() == entry.shape && is_same_name)
    }

    /// PrivateGet. `name` is a field's, or else the brand of the class that has the site's member.
    #[inline]
    pub fn get_private(&mut self, site: &Site, object: Value, name: Symbol) -> JsResult<Value> {
        if let Some(object) = Vm::cached_private(site, object, name) {
            return Ok(site.entry.get().place(object.0.raw()).get());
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
        if let Some(object) =
            Vm::cached_private(site, object, name).filter(|object| !object.header().has(Object::WATCHED))
        {
            object.store(&mut self.heap, site.entry.get().place(object.0.raw()), value);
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
