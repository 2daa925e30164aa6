//! Shapes: an object's class, prototype and the layout of its named properties.
//!
//! A *shared* shape is immutable, and adding a property moves along a tree of transitions. A *dictionary* shape
//! belongs to one object and changes with it. Adding to a dictionary keeps its identity, so a cache may remember
//! where a dictionary has a property, but not that it lacks one; any other change gives it a new identity.
//!
//! A shared shape of plain objects is followed by its *fields*: for each inline slot, the id of its key if the property
//! is writable data, and else zero. A trace checks that one word where many shapes agree on a property's slot.
//!
//! Shapes are tenured, so storing one needs no barrier.

use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};

use super::ancestry::Ancestry;
use super::keyed::RECORD_VARIANTS;
use super::table::{Entry, PropertyTable};
use super::{Attrs, CellType, Class, FastMap, List, Object, ObjectCell, Payload, PropertyKey, Vm};
use crate::heap::{Gc, Header, Trace, Tracer};

/// Shared shapes with more properties than this are searched through a table.
const LINEAR_LIMIT: u32 = 8;
/// Objects with more properties than this become dictionaries, and so do those that branch off a crowded shape.
const SHARED_LIMIT: u32 = 1024;
const TRANSITION_LIMIT: usize = 512;
pub const MAX_INLINE_SLOTS: usize = 24;

/// Where a named property is, and its attributes.
#[derive(Clone, Copy)]
pub struct Slot {
    pub index: u32,
    pub attrs: Attrs,
}

#[derive(Default)]
enum Transitions {
    #[default]
    None,
    One(Gc<Shape>),
    Many(Box<FastMap<(PropertyKey, Attrs), Gc<Shape>>>),
}

impl Transitions {
    fn many(&mut self) -> &mut FastMap<(PropertyKey, Attrs), Gc<Shape>> {
        let first = match *self {
            Transitions::Many(ref mut children) => return children,
            Transitions::One(child) => child.chain().next().map(|property| (property, child)),
            Transitions::None => None,
        };
        *self = Transitions::Many(Box::new(first.into_iter().collect()));
        self.many()
    }
}

#[repr(C)]
pub struct Shape {
    header: Header,
    pub root: Root,
    /// The size of an object, and the offset of its first inline slot.
    pub object_size: u16,
    pub inline_offset: u16,
    pub field_count: u8,
    /// How many slots are in use.
    pub(super) count: Cell<u32>,
    /// For a shared shape, the one that it extends and the property that it adds.
    last: Option<(Gc<Shape>, PropertyKey, Attrs)>,
    pub(super) table: RefCell<Option<Box<PropertyTable>>>,
    transitions: RefCell<Transitions>,
    pub is_dictionary: bool,
    pub is_extensible: bool,
    /// Whether a cache or a trace relies on this dictionary's identity.
    pub(super) is_cached: Cell<bool>,
    /// What [`Shape::has_enumerable`] found, until the dictionary is edited.
    pub(super) enumerable: Cell<Option<bool>>,
    /// Likewise, the shape itself and then its enumerable strings, once they have been asked for: see `own.rs`.
    pub(super) names: Cell<Option<List>>,
    /// Whether each slot is a data property that `names` lists, in order.
    pub is_record: Cell<bool>,
    /// The most slots that an object which started with this shape is known to have needed.
    pub slots_wanted: Cell<u8>,
    pub(super) ancestry: Ancestry,
}

/// What all the shapes of one tree have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Root {
    pub class: &'static Class,
    pub prototype: Option<Object>,
    pub inline_slots: u8,
    /// Marks a function whose `length`, `name` and `prototype` have not been made yet.
    pub is_unrealized: bool,
}

impl Hash for Root {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state
            .write_usize(self.prototype.map_or(0, |object| object.0.address()) ^ std::ptr::from_ref(self.class).addr());
    }
}

impl Trace for Shape {
    fn trace(&self, tracer: &mut Tracer) {
        (self.root.prototype, self.names.get()).trace(tracer);
        if let Some((parent, key, _)) = self.last {
            (parent, key).trace(tracer);
        }
        if let Some(table) = self.table.borrow().as_ref() {
            tracer.weigh(table.size());
            if self.is_dictionary {
                table.entries.iter().for_each(|entry| entry.key.trace(tracer));
            }
        }
        if tracer.is_major() && !matches!(*self.transitions.borrow(), Transitions::None) {
            // SAFETY: a shape is always a cell.
            tracer.weak.push(unsafe { Gc::from_address(&raw const *self as usize) });
        }
    }
}

impl Shape {
    pub const FIELDS_OFFSET: i32 = size_of::<Shape>() as i32;

    fn allocate(vm: &mut Vm, root: Root, fields: &[u32], adjust: impl FnOnce(&mut Shape)) -> Gc<Shape> {
        let inline_offset = (size_of::<ObjectCell>() + root.class.size) as u16;
        let mut shape = Shape {
            header: Shape::new_header(),
            root,
            object_size: inline_offset + 8 * u16::from(root.inline_slots),
            inline_offset,
            field_count: fields.len() as u8,
            count: 0.into(),
            last: None,
            table: None.into(),
            transitions: RefCell::default(),
            is_dictionary: false,
            is_extensible: true,
            is_cached: false.into(),
            enumerable: None.into(),
            names: None.into(),
            is_record: false.into(),
            slots_wanted: 0.into(),
            ancestry: Ancestry::default(),
        };
        adjust(&mut shape);
        let shape = vm.heap.place(shape, size_of_val(fields));
        // SAFETY: the cell has room for the fields after the structure.
        unsafe { shape.as_ptr::<Shape>().add(1).cast::<u32>().copy_from_nonoverlapping(fields.as_ptr(), fields.len()) };
        vm.heap.tenure(shape.raw());
        shape
    }

    /// The shape without properties, with at least `inline_slots` slots in the object itself.
    pub fn initial(vm: &mut Vm, class: &'static Class, prototype: Option<Object>, inline_slots: usize) -> Gc<Shape> {
        let used = size_of::<ObjectCell>() + class.size;
        let size = (used + 8 * inline_slots.min(MAX_INLINE_SLOTS)).next_multiple_of(crate::heap::GRANULE);
        Shape::for_root(vm, Root { class, prototype, inline_slots: ((size - used) / 8) as u8, is_unrealized: false })
    }

    pub(super) fn for_root(vm: &mut Vm, root: Root) -> Gc<Shape> {
        if let Some(&shape) = vm.root_shapes.get(&root) {
            return shape;
        }
        root.prototype.inspect(|prototype| prototype.become_prototype(vm));
        let shape = Shape::allocate(vm, root, &[], |_| {});
        vm.root_shapes.insert(root, shape);
        shape
    }

    pub(super) fn dictionary(vm: &mut Vm, root: Root, table: Box<PropertyTable>, is_extensible: bool) -> Gc<Shape> {
        Shape::allocate(vm, root, &[], |shape| {
            shape.count.set(table.entries.len() as u32);
            shape.table = Some(table).into();
            shape.is_dictionary = true;
            shape.is_extensible = is_extensible;
        })
    }

    #[inline(always)]
    pub fn slot_count(&self) -> u32 {
        self.count.get()
    }

    pub fn fields<'a>(shape: Gc<Shape>) -> &'a [u32] {
        // SAFETY: `allocate` put this many after the structure, and they never change.
        unsafe { std::slice::from_raw_parts(shape.as_ptr::<Shape>().add(1).cast(), shape.field_count.into()) }
    }

    /// Call this before relying on the shape's identity for where a property is.
    pub fn note_cached(&self) {
        self.is_cached.set(true);
    }

    fn chain(&self) -> impl Iterator<Item = (PropertyKey, Attrs)> {
        std::iter::successors(self.last, |last| last.0.last).map(|(_, key, attrs)| (key, attrs))
    }

    #[inline]
    pub fn find(&self, key: PropertyKey) -> Option<Slot> {
        if !self.is_dictionary && self.count.get() <= LINEAR_LIMIT {
            let (age, (_, attrs)) = self.chain().enumerate().find(|(_, property)| property.0 == key)?;
            return Some(Slot { index: self.count.get() - 1 - age as u32, attrs });
        }
        let mut table = self.table.borrow_mut();
        let table = table.get_or_insert_with(|| Box::new(PropertyTable::from_entries(self.chain_entries())));
        table.find(key).map(|index| Slot { index: index as u32, attrs: table.entries[index].attrs })
    }

    fn chain_entries(&self) -> Vec<Entry> {
        let mut entries: Vec<Entry> = self.chain().map(|(key, attrs)| Entry { key: Some(key), attrs }).collect();
        entries.reverse();
        entries
    }

    /// One entry for each slot.
    pub(super) fn entries(&self) -> Vec<Entry> {
        self.table.borrow().as_ref().map_or_else(|| self.chain_entries(), |table| table.entries.clone())
    }

    /// The properties in the order of their creation.
    pub fn properties(&self) -> impl Iterator<Item = (PropertyKey, Slot)> + use<> {
        let entries = self.entries().into_iter().zip(0..);
        entries.filter_map(|(entry, index)| Some((entry.key?, Slot { index, attrs: entry.attrs })))
    }

    #[inline]
    pub fn has_enumerable(&self) -> bool {
        let is_enumerable = |key: PropertyKey, attrs: Attrs| attrs.has(Attrs::ENUMERABLE) && key.as_symbol().is_none();
        let found = self.enumerable.get().unwrap_or_else(|| self.has_any(&is_enumerable));
        self.enumerable.set(Some(found));
        found
    }

    /// Whether some property passes the test.
    #[inline(never)]
    pub(super) fn has_any(&self, test: &dyn Fn(PropertyKey, Attrs) -> bool) -> bool {
        match &*self.table.borrow() {
            Some(table) => table.entries.iter().any(|entry| entry.key.is_some_and(|key| test(key, entry.attrs))),
            None => self.chain().any(|(key, attrs)| test(key, attrs)),
        }
    }

    /// The shape at the root of this one's tree.
    pub(super) fn origin(shape: Gc<Shape>) -> Gc<Shape> {
        std::iter::successors(Some(shape), |shape| Some(shape.last?.0)).last().unwrap_or(shape)
    }

    /// The shared shape that has one more property, unless the object had better become a dictionary.
    #[inline]
    pub fn extended(parent: Gc<Shape>, vm: &mut Vm, key: PropertyKey, attrs: Attrs) -> Option<Gc<Shape>> {
        parent.transition(key, attrs).or_else(|| Shape::add_transition(parent, vm, key, attrs))
    }

    #[inline]
    pub(super) fn transition(&self, key: PropertyKey, attrs: Attrs) -> Option<Gc<Shape>> {
        match &*self.transitions.borrow() {
            Transitions::None => None,
            Transitions::One(child) => Some(*child).filter(|child| child.chain().next() == Some((key, attrs))),
            Transitions::Many(children) => children.get(&(key, attrs)).copied(),
        }
    }

    /// How many shapes extend this one.
    pub(super) fn variants(&self) -> usize {
        match &*self.transitions.borrow() {
            Transitions::None => 0,
            Transitions::One(_) => 1,
            Transitions::Many(children) => children.len(),
        }
    }

    /// The shared shape that is not extensible, and whose public properties have lost some attributes.
    pub(super) fn restricted(shape: Gc<Shape>, vm: &mut Vm, lost: Attrs) -> Option<Gc<Shape>> {
        // Shared shapes have no indices, so this key is free to name the transition.
        let label = (PropertyKey::index(0), lost);
        if shape.is_dictionary || !shape.is_extensible && !shape.chain().any(|(_, attrs)| attrs.has(lost)) {
            return (!shape.is_dictionary).then_some(shape);
        }
        shape.transition(label.0, lost).or_else(|| {
            let open = shape.properties().try_fold(Shape::origin(shape), |parent, (key, slot)| {
                Shape::extended(parent, vm, key, if key.is_private() { slot.attrs } else { slot.attrs - lost })
            })?;
            let closed = Shape::allocate(vm, open.root, Shape::fields(open), |closed| {
                (closed.count, closed.last, closed.is_extensible) = (open.count.clone(), open.last, false);
            });
            shape.transitions.borrow_mut().many().insert(label, closed);
            Some(closed)
        })
    }

    /// The shared shape that lacks the property in one slot, if few come after it and the object is no table.
    pub(super) fn without(shape: Gc<Shape>, vm: &mut Vm, index: u32) -> Option<Gc<Shape>> {
        let later = shape.slot_count() - 1 - index;
        let (parent, key, attrs) = shape.last.filter(|_| shape.is_extensible && later < LINEAR_LIMIT)?;
        if later == 0 {
            return (parent.variants() < TRANSITION_LIMIT).then_some(parent);
        }
        let rest = Shape::without(parent, vm, index)?;
        let is_record = rest.slot_count() == 0 || rest.variants() < RECORD_VARIANTS;
        rest.transition(key, attrs).or_else(|| Shape::add_transition(Some(rest).filter(|_| is_record)?, vm, key, attrs))
    }

    fn add_transition(parent: Gc<Shape>, vm: &mut Vm, key: PropertyKey, attrs: Attrs) -> Option<Gc<Shape>> {
        let is_crowded = parent.variants() >= TRANSITION_LIMIT && parent.count.get() > 0;
        let is_full = parent.is_dictionary || !parent.is_extensible || parent.count.get() >= SHARED_LIMIT || is_crowded;
        (!is_full).then(|| Shape::add_child(parent, vm, key, attrs))
    }

    /// Extends a shared shape by a transition that it lacks, however many it has.
    pub(super) fn add_child(parent: Gc<Shape>, vm: &mut Vm, key: PropertyKey, attrs: Attrs) -> Gc<Shape> {
        let mut fields = [0; MAX_INLINE_SLOTS];
        let mut count = Shape::fields(parent).len();
        fields[..count].copy_from_slice(Shape::fields(parent));
        if parent.root.class == <()>::class() && count < MAX_INLINE_SLOTS.min(parent.root.inline_slots.into()) {
            let is_field = attrs.has(Attrs::WRITABLE) && !attrs.has(Attrs::ACCESSOR | Attrs::LAZY);
            fields[count] = key.to_compact_value().as_cell().filter(|_| is_field).map_or(0, Gc::id);
            count += 1;
        }
        let child = Shape::allocate(vm, parent.root, &fields[..count], |shape| {
            shape.count.set(parent.count.get() + 1);
            shape.last = Some((parent, key, attrs));
            // Most shapes are only passed through, so the table moves on with the object.
            shape.table = parent.table.take().into();
            shape.table.get_mut().iter_mut().for_each(|table| table.push(key, attrs));
        });
        match &mut *parent.transitions.borrow_mut() {
            none @ Transitions::None => *none = Transitions::One(child),
            others => _ = others.many().insert((key, attrs), child),
        }
        if (u32::from(parent.root.inline_slots)..MAX_INLINE_SLOTS as u32).contains(&parent.count.get()) {
            let wanted = &Shape::origin(parent).get().slots_wanted;
            wanted.set(wanted.get().max(child.count.get() as u8));
        }
        child
    }

    /// Transitions are weak.
    pub(super) fn sweep(&self, tracer: &Tracer) {
        let mut transitions = self.transitions.borrow_mut();
        match &mut *transitions {
            Transitions::One(child) if !tracer.is_marked(child.raw()) => *transitions = Transitions::None,
            Transitions::Many(children) => children.retain(|_, child| tracer.is_marked(child.raw())),
            _ => {}
        }
    }
}
