//! The hash table behind maps and sets, which keeps its entries in the order of their insertion.
//!
//! ```text
//! | header | counts | successor | entries: key, and value in a map ... | index: u32 ... |
//! ```
//!
//! New entries are appended, and a deleted one keeps its place with the hole for a key. The index has twice as
//! many slots as there is room for entries, and is probed linearly. A slot holds the entry's number plus one, below
//! the bits of the hash that did not choose the slot, so that a probe hardly ever reads an entry in vain.
//!
//! A table that is full, or mostly deleted, is replaced by a *successor*, and stays as it was for the sake of the
//! [`Cursor`]s that are in it. The header's `aux` tells whether there may be any. If not, the table gets no link to its
//! successor, which would keep a whole line of them alive through minor collections once the first is old.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::mem::offset_of;

use super::{CellKind, CellType, FastMap, JsResult, Object, Value, Vm, store};
use crate::heap::{Gc, Header, Trace, Tracer};
use crate::{throw, traced};

const LEAST_CAPACITY: u32 = 4;
const MOST_CAPACITY: u32 = 1 << 26;
const EMPTY: u32 = 0;
/// A slot that probes pass over, and that an insertion may take.
const VACATED: u32 = u32::MAX;

#[repr(C)]
pub struct OrderedTable {
    header: Header,
    /// A power of two.
    capacity: u32,
    /// How many entries have been appended, how many of them are left, and the first that may be.
    used: Cell<u32>,
    len: Cell<u32>,
    first: Cell<u32>,
    successor: Cell<Option<Gc<OrderedTable>>>,
}

impl Trace for OrderedTable {
    fn trace(&self, tracer: &mut Tracer) {
        match self.successor.get() {
            Some(successor) => successor.trace(tracer),
            None if self.is_weak() && tracer.is_major() => {
                // SAFETY: a table is always a cell.
                tracer.weak.push(unsafe { Gc::from_address(&raw const *self as usize) });
            }
            None => self.words().trace(tracer),
        }
    }
}

/// A key in the one form that all its equals share, with its hash.
#[derive(Clone, Copy)]
pub struct HashedKey {
    pub value: Value,
    hash: u32,
    /// Whether a key with other bits may be equal.
    has_content: bool,
}

impl HashedKey {
    /// CanonicalizeKeyedCollectionKey.
    #[inline(always)]
    pub fn new(vm: &mut Vm, value: Value) -> HashedKey {
        match value.kind() {
            Some(CellKind::String | CellKind::BigInt) => {
                HashedKey { value, hash: hash_content(vm, value), has_content: true }
            }
            None if value.is_double() => {
                HashedKey::by_identity(Value::number(value.as_number().unwrap_or_default() + 0.0))
            }
            _ => HashedKey::by_identity(value),
        }
    }

    /// Cells never move, so an address will do for a hash.
    #[inline(always)]
    fn by_identity(value: Value) -> HashedKey {
        HashedKey { value, hash: scatter(value.bits()), has_content: false }
    }
}

#[inline(always)]
fn scatter(bits: u64) -> u32 {
    ((bits ^ bits >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}

#[inline]
fn hash_content(vm: &mut Vm, value: Value) -> u32 {
    scatter(match value.as_string() {
        Some(string) => string.hash_code(vm).into(),
        None => FastMap::<(), ()>::default().hasher().hash_one(value.as_bigint().map(|bigint| bigint.get())),
    })
}

/// What an iterator gives of each entry.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub enum Part {
    Keys,
    Values,
    Entries,
}

impl Part {
    #[inline]
    pub fn of(self, vm: &mut Vm, key: Value, value: Value) -> Value {
        match self {
            Part::Keys => key,
            Part::Values => value,
            Part::Entries => vm.new_pair(key, value).into(),
        }
    }
}

/// Where a search ended.
#[derive(Clone, Copy)]
enum Probe {
    Found { slot: usize, entry: u32 },
    Missing { slot: usize },
}

impl OrderedTable {
    /// Header flags.
    pub const VALUES: u8 = 1;
    /// In a major collection, an entry lives only if its key is reachable in another way.
    pub const WEAK: u8 = 2;

    pub const USED_OFFSET: i32 = offset_of!(OrderedTable, used) as i32;
    pub const FIRST_OFFSET: i32 = offset_of!(OrderedTable, first) as i32;
    pub const VISITED_OFFSET: i32 = offset_of!(Header, aux) as i32;
    pub const LEN_OFFSET: i32 = offset_of!(OrderedTable, len) as i32;
    pub const SUCCESSOR_OFFSET: i32 = offset_of!(OrderedTable, successor) as i32;
    pub const ENTRIES_OFFSET: i32 = size_of::<OrderedTable>() as i32;

    pub fn new(vm: &mut Vm, flags: u8) -> Gc<OrderedTable> {
        OrderedTable::with_capacity(vm, flags, LEAST_CAPACITY)
    }

    #[inline]
    fn with_capacity(vm: &mut Vm, flags: u8, capacity: u32) -> Gc<OrderedTable> {
        let header = OrderedTable::new_header();
        header.add(flags);
        let table =
            OrderedTable { header, capacity, used: 0.into(), len: 0.into(), first: 0.into(), successor: None.into() };
        let size = capacity as usize * (table.stride() * size_of::<Value>() + 2 * size_of::<u32>());
        let table = vm.heap.place(table, size);
        // SAFETY: the cell has room for the index.
        unsafe { table.index_start().write_bytes(0, 2 * capacity as usize) };
        table
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.len.get()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn flags(&self) -> u8 {
        self.header.flags.get()
    }

    #[inline(always)]
    pub fn is_weak(&self) -> bool {
        self.header.has(OrderedTable::WEAK)
    }

    /// Whether an insertion may fail.
    #[inline(always)]
    pub fn is_huge(&self) -> bool {
        self.len() > MOST_CAPACITY / 2
    }

    /// The words in an entry.
    #[inline(always)]
    fn stride(&self) -> usize {
        1 + usize::from(self.flags() & OrderedTable::VALUES)
    }

    #[inline(always)]
    fn words_start(&self) -> *mut Cell<Value> {
        (&raw const *self as usize + size_of::<OrderedTable>()) as *mut Cell<Value>
    }

    #[inline(always)]
    fn index_start(&self) -> *mut Cell<u32> {
        self.words_start().wrapping_add(self.capacity as usize * self.stride()).cast()
    }

    #[inline(always)]
    fn words(&self) -> &[Cell<Value>] {
        // SAFETY: the entries in use are initialized.
        unsafe { std::slice::from_raw_parts(self.words_start(), self.used.get() as usize * self.stride()) }
    }

    /// The key and the value of an entry, which in a set are one word.
    #[inline(always)]
    fn entry(&self, entry: u32) -> Option<(&Cell<Value>, &Cell<Value>)> {
        let key = self.words_start().wrapping_add(entry as usize * self.stride());
        // SAFETY: the entries in use are initialized.
        (entry < self.used.get()).then(|| unsafe { (&*key, &*key.add(self.stride() - 1)) })
    }

    /// The slot at a position, which wraps around.
    #[inline(always)]
    fn slot(&self, position: usize) -> &Cell<u32> {
        // SAFETY: the index has this many slots, which is a power of two, and all are initialized.
        unsafe { &*self.index_start().add(position & (2 * self.capacity as usize - 1)) }
    }

    /// The slot at which a hash's probe starts, and the rest of the hash.
    #[inline(always)]
    fn split(&self, hash: u32) -> (usize, u32) {
        let product = u64::from(hash) * 2 * u64::from(self.capacity);
        ((product >> 32) as usize, product as u32)
    }

    #[inline(always)]
    fn probe(&self, vm: &mut Vm, key: HashedKey) -> Probe {
        let (mut slot, tag) = self.split(key.hash);
        let mut vacated = None;
        loop {
            let word = self.slot(slot).get();
            if word == EMPTY {
                return Probe::Missing { slot: vacated.unwrap_or(slot) };
            }
            let entry = (word ^ tag).wrapping_sub(1);
            if let Some(found) = self.entry(entry).map(|(found, _)| found.get())
                && (found == key.value || key.has_content && has_same_content(vm, found, key.value))
            {
                return Probe::Found { slot, entry };
            }
            vacated = vacated.or((word == VACATED).then_some(slot));
            slot += 1;
        }
    }

    /// In a set, the value is the key.
    #[inline(always)]
    pub fn find(&self, vm: &mut Vm, key: HashedKey) -> Option<Value> {
        match self.probe(vm, key) {
            Probe::Found { entry, .. } => self.entry(entry).map(|(_, value)| value.get()),
            Probe::Missing { .. } => None,
        }
    }

    /// Adds an entry, for which there must be room. The barrier is the caller's concern.
    #[inline(always)]
    fn append(&self, slot: usize, key: HashedKey, value: Value) -> u32 {
        let entry = self.used.get();
        assert!(entry < self.capacity);
        // SAFETY: the entry lies within the capacity. In a set, the key overwrites the value.
        unsafe {
            let words = self.words_start().add(entry as usize * self.stride());
            words.add(self.stride() - 1).write(value.into());
            words.write(key.value.into());
        }
        self.used.set(entry + 1);
        self.len.set(self.len() + 1);
        self.slot(slot).set(self.split(key.hash).1 | (entry + 1));
        entry
    }

    /// The first empty slot for a hash.
    #[inline(always)]
    fn empty_slot(&self, hash: u32) -> usize {
        let mut slot = self.split(hash).0;
        while self.slot(slot).get() != EMPTY {
            slot += 1;
        }
        slot
    }

    /// The same entries in a table of their own, which is quickest to make at the same size.
    pub fn duplicate(&self, vm: &mut Vm) -> Gc<OrderedTable> {
        self.copy(vm, if self.len() == self.used.get() { self.capacity } else { 0 })
    }

    /// A table with the same entries, none of them deleted, and room for at least `room` in all.
    #[inline(never)]
    pub fn copy(&self, vm: &mut Vm, room: u32) -> Gc<OrderedTable> {
        let capacity = room.max(self.len()).next_power_of_two().max(LEAST_CAPACITY);
        let copy = OrderedTable::with_capacity(vm, self.flags(), capacity);
        if capacity == self.capacity && self.len() == self.used.get() {
            // SAFETY: the tables are laid out alike, and the entries in use and the index are initialized.
            unsafe {
                copy.words_start().copy_from_nonoverlapping(self.words_start(), self.words().len());
                copy.index_start().copy_from_nonoverlapping(self.index_start(), 2 * capacity as usize);
            }
            copy.used.set(self.len());
            copy.len.set(self.len());
            return copy;
        }
        for (key, value) in self.entries() {
            let key = HashedKey::new(vm, key);
            copy.append(copy.empty_slot(key.hash), key, value);
        }
        copy
    }

    /// The keys and values. The table must not be replaced meanwhile.
    #[inline]
    pub fn entries(&self) -> impl Iterator<Item = (Value, Value)> {
        let entries = (self.first.get()..).map_while(|entry| self.entry(entry));
        entries.filter_map(|(key, value)| Some((key.get().present()?, value.get())))
    }

    #[inline(always)]
    fn erase(&self, entry: u32) {
        if let Some((key, value)) = self.entry(entry) {
            key.set(Value::HOLE);
            value.set(Value::HOLE);
            self.len.set(self.len() - 1);
        }
        while self.entry(self.first.get()).is_some_and(|(key, _)| key.get().is_hole()) {
            self.first.set(self.first.get() + 1);
        }
    }

    /// Deletes entries during a collection. Their slots stay taken until the table is replaced.
    pub fn retain(&self, keep: &dyn Fn(Value) -> bool) {
        for entry in self.first.get()..self.used.get() {
            if self.entry(entry).and_then(|(key, _)| key.get().present()).is_some_and(|key| !keep(key)) {
                self.erase(entry);
            }
        }
    }
}

#[inline]
fn has_same_content(vm: &mut Vm, a: Value, b: Value) -> bool {
    match (a.as_string(), b.as_string()) {
        (Some(a), Some(b)) => a.equals(vm, b),
        _ => a.strict_equals(vm, b),
    }
}

traced! {
    /// The current table of a collection. Its methods take the object that this is a part of.
    #[repr(transparent)]
    pub struct Entries {
        table: Cell<Gc<OrderedTable>>,
    }

    /// A place in the order of a collection, which stays right whatever is done to that.
    #[derive(Clone, Copy)]
    #[repr(C)]
    pub struct Cursor {
        table: Gc<OrderedTable>,
        entry: u32,
    }
}

impl From<Gc<OrderedTable>> for Entries {
    fn from(table: Gc<OrderedTable>) -> Entries {
        Entries { table: table.into() }
    }
}

impl Entries {
    #[inline(always)]
    pub fn table(&self) -> Gc<OrderedTable> {
        self.table.get()
    }

    pub fn cursor(&self) -> Cursor {
        self.table().header.aux.set(1);
        Cursor { table: self.table(), entry: self.table().first.get() }
    }

    /// Adds an entry, or changes its value.
    #[inline(always)]
    pub fn insert(&self, vm: &mut Vm, owner: Object, key: HashedKey, value: Value) -> JsResult<()> {
        let mut table = self.table();
        let entry = match table.probe(vm, key) {
            Probe::Found { entry, .. } if table.stride() == 2 => entry,
            Probe::Found { .. } => return Ok(()),
            Probe::Missing { mut slot } => {
                if table.used.get() == table.capacity {
                    table = self.make_room(vm, owner)?;
                    slot = table.empty_slot(key.hash);
                }
                table.append(slot, key, value)
            }
        };
        if let Some((key, place)) = table.entry(entry) {
            store(&mut vm.heap, table.raw(), key, key.get());
            if table.stride() == 2 {
                store(&mut vm.heap, table.raw(), place, value);
            }
        }
        Ok(())
    }

    #[cold]
    fn make_room(&self, vm: &mut Vm, owner: Object) -> JsResult<Gc<OrderedTable>> {
        let table = self.table();
        // Small tables grow faster, as copying them costs more than their memory.
        let room = if table.len() == table.capacity && table.len() <= 256 {
            4 * table.len()
        } else {
            table.len() + table.len() / 2
        };
        if room > MOST_CAPACITY {
            throw!(vm, RangeError, "{} maximum size exceeded", owner.class().name);
        }
        let successor = table.copy(vm, room);
        self.replace(vm, owner, successor);
        Ok(successor)
    }

    #[inline(always)]
    pub fn remove(&self, vm: &mut Vm, owner: Object, key: HashedKey) -> bool {
        let table = self.table();
        let Probe::Found { slot, entry } = table.probe(vm, key) else { return false };
        table.slot(slot).set(if table.slot(slot + 1).get() == EMPTY { EMPTY } else { VACATED });
        table.erase(entry);
        if table.len() < table.capacity / 16 && table.capacity > 64 {
            let successor = table.copy(vm, 2 * table.len());
            self.replace(vm, owner, successor);
        }
        true
    }

    pub fn clear(&self, vm: &mut Vm, owner: Object) {
        let table = self.table();
        if !table.is_empty() {
            table.used.set(0);
            let successor = OrderedTable::new(vm, table.flags());
            self.replace(vm, owner, successor);
        }
    }

    /// The table must be empty, or have the same entries as its successor.
    pub fn replace(&self, vm: &mut Vm, owner: Object, successor: Gc<OrderedTable>) {
        let table = self.table.replace(successor);
        if table.header.aux.get() != 0 {
            table.successor.set(Some(successor));
            vm.heap.touch(table.raw());
            // A cursor that has yet to catch up may lead through the successor too.
            successor.header.aux.set(1);
        }
        vm.heap.touch(owner.0.raw());
    }
}

// Traces take a null table for `None`.
const _: () = assert!(size_of::<Option<Cursor>>() == size_of::<Cursor>());

impl Cursor {
    pub const TABLE_OFFSET: i32 = offset_of!(Cursor, table) as i32;
    pub const ENTRY_OFFSET: i32 = offset_of!(Cursor, entry) as i32;

    /// The table, if all its entries are still to come.
    pub fn whole_table(self) -> Option<Gc<OrderedTable>> {
        (self.table.successor.get().is_none() && self.entry <= self.table.first.get()).then_some(self.table)
    }

    /// Whether the next entry is the very one that the cursor is at.
    pub fn is_at_entry(self) -> bool {
        self.table.successor.get().is_none()
            && self.table.entry(self.entry).is_some_and(|(key, _)| !key.get().is_hole())
    }

    /// The next key and value. The cursor may then be in another table, so an object that holds it needs a barrier.
    #[inline(always)]
    pub fn advance(&mut self) -> Option<(Value, Value)> {
        if self.table.successor.get().is_some() {
            self.catch_up();
        }
        loop {
            let (key, value) = self.table.entry(self.entry)?;
            self.entry += 1;
            if !key.get().is_hole() {
                return Some((key.get(), value.get()));
            }
        }
    }

    /// The keys of a replaced table may be dead, but they still tell which entries were deleted.
    #[cold]
    fn catch_up(&mut self) {
        while let Some(successor) = self.table.successor.get() {
            let passed = (0..self.entry).map_while(|entry| self.table.entry(entry));
            *self = Cursor { entry: passed.filter(|(key, _)| !key.get().is_hole()).count() as u32, table: successor };
        }
    }
}
