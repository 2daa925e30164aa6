//! Named properties. A guard on the shape finds an own one; what prototypes have or lack is assumed.

use super::{Operand, Recorder};
use crate::bytecode::{Op, Reg, SiteId};
use crate::codegen::lir::{self, Alias, Cond, Kind, Mem, Val};
use crate::heap::Gc;
use crate::runtime::{
    Accessor, Assumption, Attrs, CacheEntry, CellKind, Found, Inline, Instr, Object, PropertyKey, Protector, Shape,
    Site, Slot, Store, Typed, Value,
};
use crate::trace::helpers;
use crate::trace::layout::{self, SHAPE, SLOTS_POINTER, WORD};

/// A site that has seen more shapes than this uses its inline cache on trace too.
const MAX_SHAPES: usize = 4;

impl Recorder<'_> {
    pub(super) fn assume_layout(&mut self, holder: Object, key: PropertyKey) {
        self.root(holder.0);
        key.to_compact_value().as_cell().inspect(|&cell| self.root(cell));
        self.assume(Assumption::Object(holder));
        self.assume(Assumption::Layout(holder, key));
    }

    /// Whether the protector holds; if so, the tree relies on it.
    pub(super) fn assume_protector(&mut self, protector: &Protector) -> bool {
        if !self.vm.holds(protector) {
            return false;
        }
        for &(which, name) in protector.original.iter().chain(protector.absent) {
            let (holder, key) = (self.vm.intrinsic(which), self.vm.key(name));
            self.assume_layout(holder, key);
            self.assume(Assumption::Value(holder, key));
        }
        true
    }

    /// Whether the value is one particular watched object, whose properties need no guard.
    fn is_fixed(&self, object: Operand) -> bool {
        self.is_constant(object) && object.seen.as_object().is_some_and(|object| object.header().has(Object::WATCHED))
    }

    /// Finds a property, and makes sure that it will be found there on trace.
    pub(super) fn look_up(&mut self, receiver: Operand, key: PropertyKey) -> Option<Found> {
        if let Some(object) = receiver.seen.as_object() {
            // What a dictionary lacks can only be assumed, as its shape stays the same when it gains a property.
            let inherits = self.retries == 0 && object.shape().is_dictionary && object.shape().find(key).is_none();
            if inherits || object.is_callable() && self.is_constant(receiver) {
                object.watch(self.vm);
            }
        }
        let found = self.vm.resolve(receiver.seen, key)?;
        self.secure(receiver, key, found);
        Some(found)
    }

    fn secure(&mut self, receiver: Operand, key: PropertyKey, found: Found) {
        let mut next = match receiver.seen.as_object() {
            Some(object) => {
                if !self.is_fixed(receiver) {
                    self.guard_shape(receiver, object);
                }
                if object.header().has(Object::WATCHED) {
                    self.assume_layout(object, key);
                }
                object.prototype().filter(|_| !matches!(found, Found::Own(_)) && !key.is_private())
            }
            None => {
                if self.guard_string(receiver).is_none() {
                    self.guard_is(Kind::Number, receiver.val, "not a number");
                }
                receiver.seen.lookup_start(self.vm)
            }
        };
        while let Some(prototype) = next {
            self.assume_layout(prototype, key);
            next =
                prototype.prototype().filter(|_| !matches!(found, Found::Inherited(holder, _) if holder == prototype));
        }
    }

    /// The base and displacement of a slot. The slots of an object that `is_fixed` are assumed to stay where they are.
    fn slot_address(&mut self, owner: Operand, index: u32, is_fixed: bool) -> (Val, i32) {
        let object = owner.seen.as_object().expect("only objects have slots");
        let shape = object.shape();
        match index.checked_sub(shape.root.inline_slots.into()) {
            None => (owner.val, i32::from(shape.inline_offset) + index as i32 * 8),
            Some(outside) if is_fixed => (self.b.u64(object.outside_slots().address() as u64), outside as i32 * 8),
            Some(outside) => {
                (self.b.load(Mem::I64, SLOTS_POINTER, owner.val, Object::SLOTS_OFFSET), outside as i32 * 8)
            }
        }
    }

    pub(super) fn load_slot(&mut self, owner: Operand, key: PropertyKey, slot: Slot, is_fixed: bool) -> Operand {
        let (base, offset) = self.slot_address(owner, slot.index, is_fixed);
        let seen = owner.seen.as_object().map_or(Value::UNDEFINED, |object| object.slot(slot.index).get());
        Operand { val: self.b.load(Mem::I64, layout::property(key), base, offset), seen }
    }

    pub(super) fn store_slot(&mut self, owner: Operand, key: PropertyKey, slot: Slot, is_fixed: bool, value: Val) {
        let (base, offset) = self.slot_address(owner, slot.index, is_fixed);
        self.b.store(Mem::I64, layout::property(key), base, offset, value);
        let address = (base != owner.val).then(|| self.b.binary_imm(lir::Op::Add, base, offset.into()));
        self.b.barrier(owner.val, value, address);
    }

    /// What is in a slot of a watched object whose layout is assumed: a constant, if it has never been replaced.
    pub(super) fn fixed_property(&mut self, holder: Object, key: PropertyKey, slot: Slot) -> Operand {
        let value = holder.slot(slot.index).get();
        let is_immutable = !slot.attrs.has(Attrs::WRITABLE | Attrs::ACCESSOR) && !value.is_hole();
        if is_immutable || !slot.attrs.has(Attrs::VARYING) && self.may_fold(value) {
            self.assume(Assumption::Value(holder, key));
            return self.constant(value);
        }
        let owner = self.constant(holder.into());
        self.load_slot(owner, key, slot, true)
    }

    /// What is in the slot that a lookup found, and whether that is an accessor.
    pub(super) fn contents(&mut self, receiver: Operand, key: PropertyKey, found: Found) -> (Operand, bool) {
        let (contents, slot) = match (found, receiver.seen.as_object()) {
            (Found::Own(slot), Some(object)) if object.header().has(Object::WATCHED) => {
                (self.fixed_property(object, key, slot), slot)
            }
            (Found::Own(slot), _) => (self.load_slot(receiver, key, slot, false), slot),
            (Found::Inherited(holder, slot), _) => (self.fixed_property(holder, key, slot), slot),
            (Found::Absent, _) => return (self.constant(Value::UNDEFINED), false),
        };
        (contents, slot.attrs.has(Attrs::ACCESSOR))
    }

    /// A property of an object, unless reading it would call a getter.
    pub(super) fn data_property(&mut self, object: Operand, name: &'static str) -> Option<Operand> {
        let key = self.vm.key(name);
        let found = object.seen.as_object().and_then(|_| self.look_up(object, key))?;
        let (contents, is_accessor) = self.contents(object, key, found);
        (!is_accessor).then_some(contents)
    }

    /// The getter or setter in an accessor's cell, if there is one.
    fn accessor_function(&mut self, accessor: Operand, is_setter: bool) -> Option<Operand> {
        let cell = accessor.seen.downcast::<Accessor>()?;
        let (seen, offset) = match is_setter {
            true => (cell.setter.defined()?, std::mem::offset_of!(Accessor, setter)),
            false => (cell.getter.defined()?, std::mem::offset_of!(Accessor, getter)),
        };
        if self.is_constant(accessor) {
            return Some(self.constant(seen));
        }
        let val = self.b.load(Mem::I64, Alias::IMMUTABLE, accessor.val, offset as i32);
        self.guard_is(Kind::Cell, val, "no accessor");
        Some(Operand { val, seen })
    }

    fn site(&self, site: SiteId) -> &Site {
        &self.place.context.code.body().sites[site as usize]
    }

    /// For a site whose shapes agree on where the property is, guards on that in place of the shape.
    fn guard_field(&mut self, receiver: Operand, site: SiteId, key: PropertyKey) -> Option<Slot> {
        let is_known = self.is_constant(receiver) || self.known_cell_kind(receiver).is_some();
        let object =
            receiver.seen.as_object().filter(|_| self.retries == 0 && !is_known && self.site(site).is_uniform())?;
        let name = key.to_compact_value().as_cell()?;
        let index = Shape::fields(object.shape()).iter().position(|&field| field == name.id())?;
        self.root(name);
        self.guard_object(receiver);
        let shape = self.load_shape(receiver.val, object);
        let count = self.b.load(Mem::U8, Alias::IMMUTABLE, shape, std::mem::offset_of!(Shape, field_count) as i32);
        self.guard_imm(Cond::Gt, count, index as i64, "another shape");
        let field = self.b.load(Mem::I32, Alias::IMMUTABLE, shape, Shape::FIELDS_OFFSET + index as i32 * 4);
        self.guard_imm(Cond::Eq, field, name.id().into(), "another shape");
        Some(Slot { index: index as u32, attrs: Attrs::ALL })
    }

    fn get_field(
        &mut self,
        dst: Reg,
        receiver: Operand,
        site: SiteId,
        key: PropertyKey,
        is_method: bool,
    ) -> Option<()> {
        let slot = self.guard_field(receiver, site, key)?;
        let value = self.load_slot(receiver, key, slot, false);
        if is_method {
            self.set(dst.plus(1), receiver.val);
        }
        self.set(dst, value.val);
        Some(())
    }

    fn set_field(&mut self, receiver: Operand, site: SiteId, key: PropertyKey, value: Operand) -> Option<()> {
        self.guard_field(receiver, site, key).map(|slot| self.store_slot(receiver, key, slot, false, value.val))
    }

    fn site_key(&self, site: SiteId, receiver: Operand) -> Option<PropertyKey> {
        let site = self.site(site);
        let is_known = self.is_constant(receiver) || self.known_cell_kind(receiver).is_some();
        (site.shape_count() <= MAX_SHAPES || is_known).then_some(site.key)
    }

    pub(super) fn record_get_property(&mut self, dst: Reg, object: Reg, site: SiteId, is_method: bool) -> Option<()> {
        let receiver = self.get(object);
        if self.get_field(dst, receiver, site, self.site(site).key, is_method).is_some() {
            return Some(());
        }
        let Some(key) = self.site_key(site, receiver) else {
            let getter = (!is_method).then(|| self.shared_accessor(site, receiver, false))??;
            self.call_accessor(getter, receiver, None, Some(dst));
            return Some(());
        };
        self.get_named(dst, receiver, key, is_method)
    }

    /// For a site with many shapes, finds the getter or setter through the shared table, so that it can be inlined.
    fn shared_accessor(&mut self, site: SiteId, receiver: Operand, is_setter: bool) -> Option<Operand> {
        let key = self.site(site).key;
        let tag = if is_setter { CacheEntry::store_tag(key, false) } else { key.bits() };
        let seen = Value::cell(self.vm.shared_accessor(receiver.seen, tag).filter(|_| self.retries < 2)?);
        let tag = self.b.u64(tag);
        let val = self.b.call(&helpers::FIND_ACCESSOR, &[Val::CONTEXT, receiver.val, tag]);
        self.guard_imm(Cond::Ne, val, 0, "no accessor");
        self.accessor_function(Operand { val, seen }, is_setter)
    }

    pub(super) fn get_named(&mut self, dst: Reg, receiver: Operand, key: PropertyKey, is_method: bool) -> Option<()> {
        let found = self.look_up(receiver, key)?;
        let (contents, is_accessor) = self.contents(receiver, key, found);
        let getter = if is_accessor { Some(self.accessor_function(contents, false)?) } else { None };
        let typed = getter.and_then(|getter| Some(getter.seen.as_object()?.native_spec()?.typed));
        if is_method {
            // The guards that a getter's call adds would see this register written, but it is dead before then.
            self.set(dst.plus(1), receiver.val);
            self.current_frame().set(dst.plus(1), receiver.seen);
        }
        match getter {
            Some(_)
                if matches!(typed, Some(Typed::Inline(Inline::TypedArrayLength)))
                    && self.is_constant(contents)
                    && let Some(view) = self.typed_array(receiver) =>
            {
                let length = self.b.boxed(Kind::Int32, view.length);
                self.set(dst, length);
            }
            Some(getter) => self.call_accessor(getter, receiver, None, Some(dst)),
            None => self.set(dst, contents.val),
        }
        Some(())
    }

    pub(super) fn record_set_property(&mut self, object: Reg, src: Reg, site: SiteId, define: bool) -> Option<()> {
        let (receiver, value) = (self.get(object), self.get(src));
        if !define && self.set_field(receiver, site, self.site(site).key, value).is_some() {
            return Some(());
        }
        let Some(key) = self.site_key(site, receiver) else {
            let setter = (!define).then(|| self.shared_accessor(site, receiver, true))??;
            self.call_accessor(setter, receiver, Some(value), None);
            return Some(());
        };
        self.set_named(receiver, key, value, define)
    }

    pub(super) fn set_named(
        &mut self,
        receiver: Operand,
        key: PropertyKey,
        value: Operand,
        define: bool,
    ) -> Option<()> {
        let object = receiver.seen.as_object()?;
        let found = self.vm.resolve(receiver.seen, key)?;
        let is_watched = object.header().has(Object::WATCHED);
        if let Found::Own(slot) = found
            && is_watched
            && slot.attrs.has(Attrs::WRITABLE)
            && !slot.attrs.has(Attrs::VARYING)
        {
            object.set_varying(self.vm, key, slot);
        }
        let store = self.vm.resolve_store(object, key, define)?;
        self.secure(receiver, key, found);
        match store {
            Store::Existing(Found::Own(slot)) if !slot.attrs.has(Attrs::ACCESSOR) => {
                self.store_slot(receiver, key, slot, is_watched, value.val)
            }
            Store::Existing(found) => {
                let (accessor, _) = self.contents(receiver, key, found);
                let setter = self.accessor_function(accessor, true)?;
                self.call_accessor(setter, receiver, Some(value), None);
            }
            Store::Add(shape) => {
                let slot = Slot { index: shape.slot_count() - 1, attrs: Attrs::ALL };
                self.add_slot(receiver, shape);
                self.store_slot(receiver, key, slot, false, value.val);
            }
        }
        Some(())
    }

    /// Moves an object to a shape with one more slot. The caller stores the value.
    pub(super) fn add_slot(&mut self, object: Operand, shape: Gc<Shape>) {
        if shape.slot_count() > shape.root.inline_slots.into() {
            let shape = self.cell(shape);
            self.b.call(&helpers::ADD_SLOT, &[Val::CONTEXT, object.val, shape]);
        }
        self.root(shape);
        let id = self.b.i32(shape.id() as i32);
        self.b.store(Mem::I32, SHAPE, object.val, WORD, id);
    }

    /// A private field is an own property whose key is in a register.
    pub(super) fn record_private(&mut self, instr: &Instr) -> Option<()> {
        let (Op::GetPrivate { object, name, site, .. }
        | Op::SetPrivate { object, name, site, .. }
        | Op::DefinePrivate { object, name, site, .. }) = instr.op
        else {
            return None;
        };
        let (receiver, name) = (self.get(object), self.get(name));
        let (object, key) = (receiver.seen.as_object()?, PropertyKey::from(name.seen.as_symbol()?));
        let attrs = object.shape().find(key).map(|slot| slot.attrs);
        self.pin(name, "another class");
        let as_field = match instr.op {
            Op::GetPrivate { dst, .. } => self.get_field(dst, receiver, site, key, false),
            Op::SetPrivate { src, .. } => {
                let value = self.get(src);
                self.set_field(receiver, site, key, value)
            }
            _ => None,
        };
        match instr.op {
            _ if as_field.is_some() || self.site_key(site, receiver).is_none() => as_field,
            Op::GetPrivate { dst, .. } if attrs.is_some() => self.get_named(dst, receiver, key, false),
            Op::SetPrivate { src, .. } if attrs.is_some() => {
                let value = self.get(src);
                self.set_named(receiver, key, value, false)
            }
            Op::DefinePrivate { src, .. } if attrs.is_none() => {
                let value = self.get(src);
                self.set_named(receiver, key, value, true)
            }
            _ => None,
        }
    }

    /// The parent class, or the parent of a method's home object.
    pub(super) fn record_get_prototype(&mut self, dst: Reg, object: Reg) -> Option<()> {
        let value = self.get(object);
        let object = value.seen.as_object().filter(|object| object.kind() != CellKind::Exotic)?;
        object.watch(self.vm);
        self.pin(value, "another class");
        self.assume(Assumption::Object(object));
        self.set_constant(dst, object.prototype().map_or(Value::NULL, Value::from));
        Some(())
    }

    /// `super.name`, which is looked up from the parent, but whose getter gets `this`.
    pub(super) fn record_get_super(&mut self, dst: Reg, object: Reg, key: Reg, this: Reg) -> Option<()> {
        let (parent, key, this) = (self.get(object), self.get(key), self.get(this));
        let key = self.constant_key(key)?;
        parent.seen.as_object().filter(|parent| parent.kind() != CellKind::Exotic)?.watch(self.vm);
        let found = self.look_up(parent, key)?;
        match self.contents(parent, key, found) {
            (accessor, true) => {
                let getter = self.accessor_function(accessor, false)?;
                self.call_accessor(getter, this, None, Some(dst));
            }
            (value, false) => self.set(dst, value.val),
        }
        Some(())
    }

    pub(super) fn record_has_private(&mut self, dst: Reg, object: Reg, name: Reg) -> Option<()> {
        let (receiver, name) = (self.get(object), self.get(name));
        // A dictionary keeps its shape when it gains a property.
        let object = receiver.seen.as_object().filter(|object| !object.shape().is_dictionary)?;
        let has_name = object.shape().find(name.seen.as_symbol()?.into()).is_some();
        self.pin(name, "another class");
        self.guard_shape(receiver, object);
        self.set_constant(dst, has_name.into());
        Some(())
    }

    /// The key, if the operand is a name that is a constant, or a symbol, which is taken for one.
    pub(super) fn constant_key(&mut self, key: Operand) -> Option<PropertyKey> {
        let is_symbol = key.seen.as_symbol().is_some();
        let key = if is_symbol && self.retries < 2 { self.pin(key, "another symbol") } else { key };
        let is_name = self.is_constant(key) && (key.seen.is_string() || is_symbol);
        is_name.then(|| key.seen.to_key(self.vm).ok())?.filter(|key| key.as_index().is_none())
    }

    pub(super) fn has_element(&mut self, object: Reg, key: Reg) -> Option<Val> {
        let (object, key) = (self.get(object), self.get(key));
        object.seen.as_object()?;
        if let Some(key) = self.constant_key(key) {
            let found = self.look_up(object, key)?;
            return Some(self.b.i32(!matches!(found, Found::Absent) as i32));
        }
        let element = self.dense_element(object, key)?;
        Some(self.b.binary_imm(lir::Op::Cmp(Cond::Ne), element, Value::HOLE.bits() as i64))
    }
}
