//! Inline caches for named properties and globals.
//!
//! A site remembers one shape. Sites that see more share one table, keyed by shape and name. The recorder resolves
//! an access with the same functions that fill the caches.

use std::cell::Cell;

use super::{Accessor, Attrs, JsResult, Object, PropertyKey, Shape, Slot, Unpacked, Value, Vm};
use crate::heap::{Gc, RawCell, Trace, Tracer};
use crate::throw;

const SHARED_ENTRIES: usize = 1024;
/// No cell has an id this low, so these stand for the shapes of primitives and of nothing.
const PSEUDO_SHAPES: u32 = 8;

/// Where a lookup by name ends. Every prototype on the way is watched.
#[derive(Clone, Copy)]
pub enum Found {
    Own(Slot),
    Inherited(Object, Slot),
    Absent,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Access {
    /// The slot at `offset` in the object, or at that index outside it.
    Inline,
    Outside,
    /// The rest hold only in the entry's epoch. This one is the slot at the address `target`.
    Fixed,
    Absent,
    /// As `Fixed`, or for the object's own slot number `offset`, where the slot holds an accessor.
    FixedAccessor,
    OwnAccessor,
    /// A store that adds a property, and moves to the shape at `target`.
    Add,
}

#[derive(Clone, Copy)]
pub struct CacheEntry {
    pub shape: u32,
    pub offset: u16,
    pub access: Access,
    pub epoch: u64,
    pub target: usize,
}

impl CacheEntry {
    const EMPTY: CacheEntry =
        CacheEntry { shape: PSEUDO_SHAPES - 1, offset: 0, access: Access::Absent, epoch: 0, target: 0 };

    /// Tells a store's entries in the shared table from those of loads.
    #[inline(always)]
    pub fn store_tag(key: PropertyKey, define: bool) -> u64 {
        key.bits() | 1 << u32::from(define)
    }

    /// The shape that an `Add` entry moves to.
    #[inline(always)]
    pub(super) fn added_shape(self) -> Option<Gc<Shape>> {
        // SAFETY: the target of such an entry is a shape.
        (self.access == Access::Add).then(|| unsafe { Gc::from_address(self.target) })
    }

    /// The slot of an `Inline`, `Outside` or `Fixed` entry, for an object of its shape.
    #[inline(always)]
    pub fn place<'a>(&self, object: RawCell) -> &'a Cell<Value> {
        // SAFETY: the shape, and for a fixed address the epoch, say that the slot is there.
        unsafe {
            &*(match self.access {
                Access::Inline => object.address() + usize::from(self.offset),
                Access::Outside => Object(object.cast()).outside_slots().address() + usize::from(self.offset) * 8,
                _ => self.target,
            } as *const Cell<Value>)
        }
    }
}

pub struct Site {
    pub entry: Cell<CacheEntry>,
    pub key: PropertyKey,
    /// The first few shapes seen, to tell how many there have been. They may be dead.
    seen: Cell<[u32; 6]>,
    /// Rises when a new shape has the property in the same inline slot as the last, and falls faster when not.
    agreement: Cell<i8>,
}

impl Site {
    pub fn new(key: PropertyKey) -> Site {
        Site { entry: CacheEntry::EMPTY.into(), key, seen: [0; 6].into(), agreement: 0.into() }
    }

    /// How many shapes the site has seen, up to six.
    pub fn shape_count(&self) -> usize {
        self.seen.get().iter().filter(|&&shape| shape != 0).count()
    }

    /// Whether the site sees several shapes, nearly all of which have the property in one inline slot.
    pub fn is_uniform(&self) -> bool {
        self.agreement.get() > 0
    }

    #[inline]
    pub(super) fn fill(&self, entry: CacheEntry) {
        let last = self.entry.replace(entry);
        if last.shape != CacheEntry::EMPTY.shape {
            let agrees = (last.access, entry.access, last.offset) == (Access::Inline, Access::Inline, entry.offset);
            self.agreement.update(|agreement| agreement.saturating_add(if agrees { 1 } else { -3 }));
        }
        let mut seen = self.seen.get();
        if let Some(place) = seen.iter_mut().find(|shape| **shape == 0 || **shape == entry.shape) {
            *place = entry.shape;
            self.seen.set(seen);
        }
    }

    /// `any` is some cell of the same heap.
    pub(super) fn trace(&self, any: RawCell, tracer: &mut Tracer) {
        self.key.trace(tracer);
        let entry = self.entry.get();
        // SAFETY: the entry's shapes were alive when it was filled, and have been marked ever since.
        unsafe {
            if entry.shape >= PSEUDO_SHAPES {
                tracer.mark(any.sibling(entry.shape));
            }
            if entry.access == Access::Add {
                tracer.mark(Gc::from_address(entry.target));
            }
        }
    }
}

/// Entries for loads and for stores, by shape and key. A major collection empties it.
#[derive(Default)]
pub struct SharedCache {
    entries: Vec<(u64, CacheEntry)>,
    /// How many look-ups of the runtime's own have gone without the table, which a short script should not pay for.
    bypassed: u8,
}

impl SharedCache {
    #[inline(always)]
    fn position(shape: u32, tag: u64) -> usize {
        ((u64::from(shape) << 20 ^ tag).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40) as usize % SHARED_ENTRIES
    }

    #[inline(always)]
    pub(super) fn find(&self, shape: u32, tag: u64, epoch: u64) -> Option<CacheEntry> {
        let &(found, entry) = self.entries.get(SharedCache::position(shape, tag))?;
        (found == tag && entry.shape == shape && (entry.epoch == epoch || entry.access as u8 <= Access::Outside as u8))
            .then_some(entry)
    }

    pub(super) fn insert(&mut self, tag: u64, entry: CacheEntry) {
        self.entries.resize(SHARED_ENTRIES, (0, CacheEntry::EMPTY));
        self.entries[SharedCache::position(entry.shape, tag)] = (tag, entry);
    }
}

/// What a cached access came to.
pub enum Cached {
    Done(Value),
    /// This getter or setter is still to be called.
    Call(Value),
}

impl Cached {
    /// Finishes the access by calling its getter or setter, if it has one.
    #[inline]
    pub fn complete(self, vm: &mut Vm, this: Value, arguments: &[Value]) -> JsResult<Value> {
        match self {
            Cached::Done(value) => Ok(value),
            Cached::Call(accessor) => vm.call(accessor, this, arguments),
        }
    }
}

/// The id of the value's shape, or for a primitive one that stands for its type.
#[inline(always)]
fn shape_id(value: Value) -> u32 {
    match value.as_object() {
        Some(object) => object.shape_id(),
        None if value.is_string() => 1,
        None if value.is_number() => 2,
        None => 0,
    }
}

impl Vm {
    /// Looks a name up in a way that stays valid while the receiver has its shape, and the prototypes keep their
    /// layout for the name. Gives nothing if there is no such way.
    pub fn resolve(&mut self, receiver: Value, key: PropertyKey) -> Option<Found> {
        let is_special = |vm: &mut Vm, object: Object| {
            key.as_index().is_some()
                || key == vm.names.length && object.is_array()
                || object.exotic_for(vm, key).is_some()
        };
        let mut next = match receiver.unpack() {
            Unpacked::Object(object) => {
                if is_special(self, object) && !object.has_initialized_export(key) {
                    return None;
                }
                let found = object.find(self, key);
                let shape = object.shape();
                let may_gain = shape.is_dictionary && !object.header().has(Object::WATCHED);
                if found.map_or(may_gain, |slot| slot.attrs.has(Attrs::LAZY)) {
                    return None;
                }
                shape.note_cached();
                if let Some(slot) = found {
                    return Some(Found::Own(slot));
                }
                object.prototype().filter(|_| !key.is_private())
            }
            Unpacked::String(_) if key != self.names.length => receiver.lookup_start(self),
            Unpacked::Number(_) => receiver.lookup_start(self),
            _ => return None,
        };
        key.set_cached();
        while let Some(holder) = next {
            if is_special(self, holder) {
                return None;
            }
            holder.watch(self);
            if let Some(slot) = holder.find(self, key) {
                return Some(Found::Inherited(holder, slot));
            }
            next = holder.prototype();
        }
        Some(Found::Absent)
    }

    pub(super) fn entry_for(&self, receiver: Value, found: Found) -> Option<CacheEntry> {
        let (access, offset, target) = match found {
            Found::Own(slot) if slot.attrs.has(Attrs::ACCESSOR) => (Access::OwnAccessor, slot.index, 0),
            Found::Own(slot) => {
                let shape = receiver.as_object()?.shape();
                match slot.index.checked_sub(shape.root.inline_slots.into()) {
                    Some(outside) => (Access::Outside, outside, 0),
                    None => (Access::Inline, u32::from(shape.inline_offset) + slot.index * 8, 0),
                }
            }
            Found::Inherited(holder, slot) => {
                let access = if slot.attrs.has(Attrs::ACCESSOR) { Access::FixedAccessor } else { Access::Fixed };
                (access, 0, holder.slot(slot.index).as_ptr() as usize)
            }
            Found::Absent => (Access::Absent, 0, 0),
        };
        Some(CacheEntry {
            shape: shape_id(receiver),
            offset: offset.try_into().ok()?,
            access,
            epoch: self.epoch,
            target,
        })
    }

    /// The valid entry for this receiver, from the site, the shared table, or `make`. `tag` tells loads from stores.
    #[inline(always)]
    fn find_entry(
        &mut self,
        site: &Site,
        receiver: Value,
        tag: u64,
        make: impl FnOnce(&mut Vm) -> Option<CacheEntry>,
    ) -> Option<CacheEntry> {
        let (shape, known) = (shape_id(receiver), site.entry.get());
        if known.shape == shape && (known.epoch == self.epoch || known.access as u8 <= Access::Outside as u8) {
            return Some(known);
        }
        let entry = self.shared_cache.find(shape, tag, self.epoch).or_else(|| {
            let entry = make(self)?;
            if known.shape != CacheEntry::EMPTY.shape && entry.shape >= PSEUDO_SHAPES {
                self.shared_cache.insert(tag, entry);
            }
            Some(entry)
        })?;
        site.fill(entry);
        Some(entry)
    }

    /// The slot of a data property, if the shared table has it for this shape. `tag` tells loads from stores.
    #[inline(always)]
    pub fn shared_slot<'a>(&self, receiver: Value, tag: u64) -> Option<(RawCell, &'a Cell<Value>)> {
        let cell = receiver.as_cell()?;
        let entry = self.shared_cache.find(cell.word.get(), tag, self.epoch)?;
        (entry.access as u8 <= Access::Fixed as u8).then(|| (cell, entry.place(cell)))
    }

    /// The getter and setter of a property, if the shared table has them for this shape.
    #[inline]
    pub fn shared_accessor(&self, receiver: Value, tag: u64) -> Option<Gc<Accessor>> {
        let cell = receiver.as_object()?.0.raw();
        accessor_of(&self.shared_cache.find(cell.word.get(), tag, self.epoch)?, receiver, cell)
    }

    /// What the shared table tells of a name without running a script: a data property's value, or that there is none.
    #[inline]
    pub fn try_shared(&mut self, object: Object, key: PropertyKey) -> Option<Option<Value>> {
        let known = self.shared_cache.find(object.shape_id(), key.bits(), self.epoch);
        let entry = known.or_else(|| self.fill_shared(object, key))?;
        match entry.access {
            Access::Inline | Access::Outside | Access::Fixed => Some(Some(entry.place(object.0.raw()).get())),
            access => (access == Access::Absent).then_some(None),
        }
    }

    #[inline(never)]
    fn fill_shared(&mut self, object: Object, key: PropertyKey) -> Option<CacheEntry> {
        if self.shared_cache.bypassed < u8::MAX {
            self.shared_cache.bypassed += 1;
            return None;
        }
        let entry = self.resolve(object.into(), key).and_then(|found| self.entry_for(object.into(), found))?;
        self.shared_cache.insert(key.bits(), entry);
        Some(entry)
    }

    /// Reads a named property through the shared table.
    #[inline(never)]
    pub fn get_shared(&mut self, object: Object, key: PropertyKey) -> JsResult<Value> {
        self.try_shared(object, key)
            .map_or_else(|| object.get_for(self, key, object.into()), |found| Ok(found.unwrap_or_default()))
    }

    /// Reads a named property.
    #[inline]
    pub fn get_cached(&mut self, site: &Site, receiver: Value) -> JsResult<Cached> {
        if let Some((object, methods)) = receiver.as_object().and_then(|object| Some((object, object.opaque()?))) {
            return methods.get(self, object, site.key, receiver).map(Cached::Done);
        }
        let make = |vm: &mut Vm| vm.resolve(receiver, site.key).and_then(|found| vm.entry_for(receiver, found));
        let Some(entry) = self.find_entry(site, receiver, site.key.bits(), make) else {
            return receiver.get(self, site.key).map(Cached::Done);
        };
        let cell = receiver.as_cell().unwrap_or(self.names.empty.0.raw());
        Ok(match entry.access {
            Access::Inline | Access::Outside | Access::Fixed => Cached::Done(entry.place(cell).get()),
            _ => accessor_of(&entry, receiver, cell)
                .and_then(|accessor| accessor.getter.defined())
                .map_or(Cached::Done(Value::UNDEFINED), Cached::Call),
        })
    }

    /// Assigns to a named property, or if `define`, does CreateDataPropertyOrThrow.
    #[inline]
    pub fn set_cached(
        &mut self,
        site: &Site,
        receiver: Value,
        value: Value,
        strict: bool,
        define: bool,
    ) -> JsResult<Cached> {
        let tag = CacheEntry::store_tag(site.key, define);
        if let Some(object) = receiver.as_object().filter(|object| object.opaque().is_none())
            && let Some(entry) = self.find_entry(site, receiver, tag, |vm| vm.store_entry(object, site.key, define))
        {
            match entry.access {
                Access::Inline | Access::Outside => object.store(&mut self.heap, entry.place(object.0.raw()), value),
                _ if let Some(shape) = entry.added_shape() => object.append_slot(&mut self.heap, shape, value),
                _ => match accessor_of(&entry, receiver, object.0.raw()).and_then(|accessor| accessor.setter.defined())
                {
                    Some(setter) => return Ok(Cached::Call(setter)),
                    None => receiver.set_property(self, site.key, value, strict)?,
                },
            }
        } else if let Some(object) = receiver.as_object().filter(|_| define) {
            object.create_data_property(self, site.key, value)?;
        } else {
            receiver.set_property(self, site.key, value, strict)?;
        }
        Ok(Cached::Done(value))
    }

    pub(super) fn store_entry(&mut self, object: Object, key: PropertyKey, define: bool) -> Option<CacheEntry> {
        match self.resolve_store(object, key, define)? {
            Store::Existing(found) => self.entry_for(object.into(), found),
            Store::Add(shape) => Some(CacheEntry {
                shape: object.shape_id(),
                offset: 0,
                access: Access::Add,
                epoch: self.epoch,
                target: shape.address(),
            }),
        }
    }

    /// As [`Vm::resolve`], for a store that succeeds and need not be reported.
    pub fn resolve_store(&mut self, object: Object, key: PropertyKey, define: bool) -> Option<Store> {
        let found = self.resolve(object.into(), key).filter(|_| !object.has_initialized_export(key))?;
        let attrs = match found {
            Found::Own(slot) | Found::Inherited(_, slot) => slot.attrs,
            Found::Absent => Attrs::ALL,
        };
        match found {
            Found::Own(_) if define && attrs.visible() != Attrs::ALL => None,
            _ if attrs.has(Attrs::ACCESSOR) && !define => Some(Store::Existing(found)),
            _ if !attrs.has(Attrs::WRITABLE) && !define => None,
            Found::Own(_) => {
                (!object.header().has(Object::WATCHED) || attrs.has(Attrs::VARYING)).then_some(Store::Existing(found))
            }
            _ if object.shape().root.is_unrealized => None,
            _ => Shape::extended(object.shape(), self, key, Attrs::ALL).map(Store::Add),
        }
    }

    /// The watched object that has this global as its own data property, and the slot.
    pub fn resolve_global(&mut self, key: PropertyKey) -> Option<(Object, Slot)> {
        key.set_cached();
        let mut holders = [self.global_lexicals(), self.global()].into_iter();
        let found = holders.find_map(|holder| {
            holder.watch(self);
            Some((holder, holder.find(self, key)?))
        });
        found.filter(|(holder, slot)| !slot.attrs.has(Attrs::ACCESSOR) && !holder.slot(slot.index).get().is_hole())
    }

    /// A global's entry is valid in its epoch. Its `shape` is the id of the holder, for the write barrier.
    fn fill_global(&mut self, site: &Site, holder: Object, slot: Slot) {
        let target = holder.slot(slot.index).as_ptr() as usize;
        site.entry.set(CacheEntry {
            shape: holder.0.id(),
            offset: 0,
            access: Access::Fixed,
            epoch: self.epoch,
            target,
        });
    }

    pub fn get_global(&mut self, site: &Site, or_undefined: bool) -> JsResult<Value> {
        if let Some((holder, slot)) = self.resolve_global(site.key) {
            self.fill_global(site, holder, slot);
            return Ok(holder.slot(slot.index).get());
        }
        if self.global_lexicals().find(self, site.key).is_some() {
            return Err(self.uninitialized(&site.key.to_string()));
        }
        match self.global().get_if_present(self, site.key)? {
            None if !or_undefined => throw!(self, ReferenceError, "{} is not defined", site.key),
            value => Ok(value.unwrap_or_default()),
        }
    }

    pub fn set_global(&mut self, site: &Site, value: Value, strict: bool) -> JsResult<()> {
        let (key, lexicals, global) = (site.key, self.global_lexicals(), self.global());
        match self.resolve_global(key) {
            Some((holder, slot)) if slot.attrs.has(Attrs::WRITABLE) => {
                holder.write(self, key, slot, value);
                if slot.attrs.has(Attrs::VARYING) {
                    self.fill_global(site, holder, slot);
                }
                Ok(())
            }
            Some((holder, _)) if holder == lexicals => throw!(self, TypeError, "Assignment to constant variable."),
            None if lexicals.find(self, key).is_some() => Err(self.uninitialized(&key.to_string())),
            None if strict && !global.has_property(self, key)? => throw!(self, ReferenceError, "{key} is not defined"),
            _ => Value::from(global).set_property(self, key, value, strict),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Store {
    /// An own data property, or an accessor anywhere.
    Existing(Found),
    Add(Gc<Shape>),
}

#[inline]
fn accessor_of(entry: &CacheEntry, receiver: Value, cell: RawCell) -> Option<Gc<Accessor>> {
    match entry.access {
        Access::FixedAccessor => entry.place(cell).get().downcast(),
        Access::OwnAccessor => receiver.as_object()?.slot(entry.offset.into()).get().downcast(),
        _ => None,
    }
}
