//! Property keys, and the table of atoms: the strings that serve as keys, each of which exists once.

use std::fmt;

use super::{JsString, Symbol, Value, Vm, WellKnown};
use crate::heap::{Trace, Tracer};
use crate::unicode::{Text, Units};

/// An array index, an atom or a symbol. Equal keys have equal bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct PropertyKey(Value);

impl PropertyKey {
    /// The header flag of an atom or symbol that a cache has looked up along a prototype chain.
    pub(super) const CACHED: u8 = 1;

    /// `index` must be below `u32::MAX`, which is no array index.
    #[inline(always)]
    pub fn index(index: u32) -> PropertyKey {
        debug_assert_ne!(index, u32::MAX);
        PropertyKey(Value::int(index as i32))
    }

    #[inline(always)]
    pub fn as_index(self) -> Option<u32> {
        self.0.as_int().map(|index| index as u32)
    }

    #[inline(always)]
    pub fn as_symbol(self) -> Option<Symbol> {
        self.0.as_symbol()
    }

    #[inline(always)]
    pub fn as_atom(self) -> Option<JsString> {
        self.0.as_string()
    }

    pub fn is_private(self) -> bool {
        self.as_symbol().is_some_and(Symbol::is_private)
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0.bits()
    }

    /// The key as a script sees it: a string or a symbol.
    pub fn to_value(self, vm: &mut Vm) -> Value {
        self.as_index().map_or(self.0, |index| vm.numeral(index).into())
    }

    /// A value that converts back to this key without allocation, for keeping keys in a [`List`](super::List).
    pub fn to_compact_value(self) -> Value {
        self.as_index().map_or(self.0, Value::from)
    }

    #[inline(always)]
    pub(super) fn hash_code(self) -> usize {
        (self.bits().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize
    }

    pub(super) fn is_cached(self) -> bool {
        self.0.as_cell().is_some_and(|cell| cell.has(PropertyKey::CACHED))
    }

    pub(super) fn set_cached(self) {
        self.0.as_cell().inspect(|cell| cell.add(PropertyKey::CACHED));
    }
}

impl From<Symbol> for PropertyKey {
    fn from(symbol: Symbol) -> PropertyKey {
        PropertyKey(symbol.into())
    }
}

impl Trace for PropertyKey {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

impl fmt::Display for PropertyKey {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.as_atom(), self.as_symbol()) {
            (Some(atom), _) => atom.flat_units().fmt(out),
            (_, Some(symbol)) => symbol.fmt(out),
            _ => (self.bits() as u32).fmt(out),
        }
    }
}

/// The array index that the text spells canonically.
#[inline]
pub fn parse_index(units: Units) -> Option<u32> {
    let digit = |unit: u16| char::from(u8::try_from(unit).ok()?).to_digit(10);
    if digit(units.get(0)?)? == 0 && units.len() > 1 {
        return None;
    }
    units
        .iter()
        .try_fold(0u32, |index, unit| index.checked_mul(10)?.checked_add(digit(unit)?))
        .filter(|&i| i != u32::MAX)
}

/// Weak, with open addressing. Atoms are tenured, so only a major collection removes any.
pub(super) struct Atoms {
    /// The hash, and the atom's id or zero.
    slots: Vec<(u32, u32)>,
    count: usize,
}

impl Atoms {
    /// In bytes.
    pub fn size(&self) -> usize {
        size_of_val(&*self.slots)
    }

    pub fn new() -> Atoms {
        Atoms { slots: vec![(0, 0); 512], count: 0 }
    }

    fn insert(&mut self, hash: u32, id: u32) {
        if (self.count + 1) * 2 > self.slots.len() {
            self.rebuild(self.slots.len() * 4, |_| true);
        }
        let mask = self.slots.len() - 1;
        let mut position = hash as usize & mask;
        while self.slots[position].1 != 0 {
            position = (position + 1) & mask;
        }
        self.slots[position] = (hash, id);
        self.count += 1;
    }

    fn rebuild(&mut self, size: usize, keep: impl Fn(u32) -> bool) {
        let old = std::mem::replace(self, Atoms { slots: vec![(0, 0); size], count: 0 });
        old.slots.into_iter().filter(|&(_, id)| id != 0 && keep(id)).for_each(|(hash, id)| self.insert(hash, id));
    }

    /// `any` is some string of the same heap.
    pub fn sweep(&mut self, tracer: &Tracer, any: JsString) {
        // SAFETY: the ids are those of cells that have not been freed yet.
        self.rebuild((self.count * 2).next_power_of_two().max(512), |id| {
            tracer.is_marked(unsafe { any.0.sibling(id) })
        });
    }
}

/// Remembers the keys of Rust string literals by their addresses.
pub(super) struct LiteralCache([Option<(&'static str, PropertyKey)>; 128]);

impl LiteralCache {
    pub const EMPTY: LiteralCache = LiteralCache([None; 128]);
}

impl Vm {
    #[inline]
    fn find_atom(&self, units: Units, hash: u32) -> Option<JsString> {
        let mask = self.atoms.slots.len() - 1;
        let mut position = hash as usize & mask;
        loop {
            let (found_hash, id) = self.atoms.slots[position];
            if id == 0 {
                return None;
            }
            // SAFETY: the table holds the ids of live strings.
            let atom = JsString(unsafe { self.names.empty.0.sibling(id) });
            if found_hash == hash && atom.flat_units() == units {
                return Some(atom);
            }
            position = (position + 1) & mask;
        }
    }

    fn add_atom(&mut self, units: Units, hash: u32) -> JsString {
        let atom = JsString::copied(&mut self.heap, units);
        self.adopt_atom(atom, hash);
        atom
    }

    pub(super) fn adopt_atom(&mut self, atom: JsString, hash: u32) {
        atom.set_hash(hash);
        atom.0.header().word.set(atom.0.id());
        self.heap.tenure(atom.0.raw());
        self.atoms.insert(hash, atom.0.id());
    }

    /// The key that the text names.
    pub fn intern(&mut self, units: Units) -> PropertyKey {
        if let Some(index) = parse_index(units) {
            return PropertyKey::index(index);
        }
        let hash = units.hash_code();
        PropertyKey(self.find_atom(units, hash).unwrap_or_else(|| self.add_atom(units, hash)).into())
    }

    /// A string that converts to a key, and compares with others like it, in constant time.
    pub fn interned_string(&mut self, units: Units) -> JsString {
        self.intern(units).as_atom().unwrap_or_else(|| JsString::copied(&mut self.heap, units))
    }

    #[inline]
    pub fn key(&mut self, key: impl IntoKey) -> PropertyKey {
        key.into_key(self)
    }

    fn literal_key(&mut self, name: &'static str) -> PropertyKey {
        let position = (name.as_ptr() as usize).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 57;
        if let Some((cached, key)) = self.literals.0[position]
            && std::ptr::eq(cached, name)
        {
            return key;
        }
        let key = match name.strip_prefix('[').and_then(|name| WellKnown::from_description(name.strip_suffix(']')?)) {
            Some(symbol) => self.key(symbol),
            None if name.is_ascii() => self.intern(Units::Latin1(name.as_bytes())),
            None => self.intern(Text::from(name).units()),
        };
        self.literals.0[position] = Some((name, key));
        key
    }
}

impl JsString {
    /// The key, if the string has been used as one before.
    #[inline(always)]
    pub fn known_key(self) -> Option<PropertyKey> {
        let id = self.0.header().word.get();
        // SAFETY: a string's word is zero or the id of its atom, which it keeps alive.
        (id != 0).then(|| PropertyKey(JsString(unsafe { self.0.sibling(id) }).into()))
    }

    fn find_key(self, vm: &mut Vm) -> PropertyKey {
        let units = self.units(vm);
        if let Some(index) = parse_index(units) {
            return PropertyKey::index(index);
        }
        let hash = self.hash_code(vm);
        let atom = vm.find_atom(units, hash).unwrap_or_else(|| vm.add_atom(units, hash));
        self.0.header().word.set(atom.0.id());
        PropertyKey(atom.into())
    }
}

/// What can name a property. A literal such as `"[Symbol.iterator]"` names the well-known symbol.
pub trait IntoKey {
    /// Whether the engine's own code names the key, so that there are few such, and looking one up is worth caching.
    const IS_FIXED: bool;

    fn into_key(self, vm: &mut Vm) -> PropertyKey;
}

macro_rules! into_key {
    ($($is_fixed:literal, $($type:ty),* => |$from:ident, $vm:pat_param| $key:expr;)*) => {$($(
        impl IntoKey for $type {
            const IS_FIXED: bool = $is_fixed;

            #[inline]
            fn into_key(self, $vm: &mut Vm) -> PropertyKey {
                let $from = self;
                $key
            }
        }
    )*)*};
}

into_key! {
    false, PropertyKey => |key, _| key;
    false, Symbol => |symbol, _| symbol.into();
    true, WellKnown => |symbol, vm| vm.well_known(symbol).into();
    true, &'static str => |name, vm| vm.literal_key(name);
    false, JsString => |string, vm| string.known_key().unwrap_or_else(|| string.find_key(vm));
    false, u32, u64, usize => |index, vm| {
        if (index as u64) < u64::from(u32::MAX) { PropertyKey::index(index as u32) } else { vm.string(index as f64).find_key(vm) }
    };
}
