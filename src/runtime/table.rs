//! An insertion-ordered hash table of property keys. A property's position in it is the number of its slot.

use super::{Attrs, PropertyKey};

#[derive(Clone, Copy)]
pub struct Entry {
    /// `None` once deleted.
    pub key: Option<PropertyKey>,
    pub attrs: Attrs,
}

#[derive(Default)]
pub struct PropertyTable {
    pub entries: Vec<Entry>,
    /// Open addressing: zero, or a position in `entries` plus one.
    index: Vec<u32>,
    pub deleted: usize,
}

impl PropertyTable {
    pub fn from_entries(entries: Vec<Entry>) -> PropertyTable {
        let mut table = PropertyTable { entries, index: Vec::new(), deleted: 0 };
        table.rehash();
        table
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        size_of::<PropertyTable>() + size_of_val(&*self.entries) + size_of_val(&*self.index)
    }

    #[inline]
    pub fn find(&self, key: PropertyKey) -> Option<usize> {
        let mask = self.index.len().wrapping_sub(1);
        let mut probe = key.hash_code();
        loop {
            let position = self.index.get(probe & mask)?.checked_sub(1)? as usize;
            if self.entries[position].key == Some(key) {
                return Some(position);
            }
            probe += 1;
        }
    }

    pub fn push(&mut self, key: PropertyKey, attrs: Attrs) {
        self.entries.push(Entry { key: Some(key), attrs });
        if self.entries.len() * 2 > self.index.len() { self.rehash() } else { self.link(self.entries.len() - 1) }
    }

    /// Makes room for `count` more entries.
    pub fn reserve(&mut self, count: usize) {
        self.entries.reserve(count);
        self.rehash();
    }

    fn rehash(&mut self) {
        self.index = vec![0; (self.entries.capacity() * 2 + 1).next_power_of_two()];
        (0..self.entries.len()).for_each(|position| self.link(position));
    }

    fn link(&mut self, position: usize) {
        let Some(key) = self.entries[position].key else { return };
        let mask = self.index.len() - 1;
        let mut probe = key.hash_code() & mask;
        while self.index[probe] != 0 {
            probe = (probe + 1) & mask;
        }
        self.index[probe] = position as u32 + 1;
    }
}
