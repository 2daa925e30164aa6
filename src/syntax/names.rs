//! Interned identifiers. Each file has its own table.

use std::sync::LazyLock;

use super::literal::{Escapes, decode};
use super::token::{Kind, RESERVED};
use crate::unicode::Text;

/// An identifier, a private name (with its `#`), or the name of a variable that the compiler makes up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(u32);

macro_rules! known_names {
    ($($(#[$doc:meta])* $name:ident $text:literal,)*) => {
        const KNOWN: &[&str] = &[$($text,)*];
        known_names!(@define RESERVED.len() as u32; $($(#[$doc])* $name)*);
    };
    (@define $index:expr; $(#[$doc:meta])* $name:ident $($rest:tt)*) => {
        impl Name {
            $(#[$doc])*
            pub const $name: Name = Name($index);
        }
        known_names!(@define Name::$name.0 + 1; $($rest)*);
    };
    (@define $index:expr;) => {};
}

known_names! {
    IMPLEMENTS "implements", INTERFACE "interface", LET "let", PACKAGE "package", PRIVATE "private",
    PROTECTED "protected", PUBLIC "public", STATIC "static", YIELD "yield",
    AWAIT "await", ARGUMENTS "arguments", EVAL "eval",
    ASYNC "async", AS "as", FROM "from", GET "get", SET "set", OF "of", USING "using", TARGET "target", META "meta",
    UNDEFINED "undefined", NAN "NaN", INFINITY "Infinity", DONE "done", VALUE "value",
    LENGTH "length", PRIVATE_CONSTRUCTOR "#constructor",
    NEW_TARGET "new.target",
    /// The running constructor, whose prototype `super()` calls.
    CALLEE ".callee",
    /// The object whose prototype `super.x` reads.
    HOME ".home",
    /// The object of a `with` statement.
    WITH ".with",
    /// The object that holds the variables that a sloppy direct `eval` adds to a function.
    EVAL_VARIABLES ".variables",
    /// The function that gives a new instance its fields.
    FIELDS ".fields",
    /// The private name that marks the objects that have a class's private methods.
    BRAND ".brand",
    STATIC_BRAND ".static",
    MODULE ".module",
    DEFAULT_EXPORT "*default*",
}

impl Name {
    pub const THIS: Name = Name(Kind::This as u32);
    pub const RETURN: Name = Name(Kind::Return as u32);
    pub const THROW: Name = Name(Kind::Throw as u32);
    pub const DEFAULT: Name = Name(Kind::Default as u32);

    /// The token for this word.
    #[inline]
    pub(super) fn kind(self) -> Kind {
        RESERVED.get(self.0 as usize).map_or(Kind::Identifier, |&(_, kind)| kind)
    }

    /// Whether no rule limits where this identifier may stand.
    #[inline]
    pub(super) fn is_plain(self) -> bool {
        self > Name::EVAL
    }

    pub(super) fn is_reserved_in_strict_code(self) -> bool {
        (Name::IMPLEMENTS..=Name::YIELD).contains(&self)
    }

    pub(super) fn is_eval_or_arguments(self) -> bool {
        self == Name::EVAL || self == Name::ARGUMENTS
    }

    /// Whether this is a made-up variable, which no `with` object can shadow.
    pub fn is_internal(self) -> bool {
        self == Name::THIS || (Name::NEW_TARGET..=Name::DEFAULT_EXPORT).contains(&self)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// Settles most comparisons.
    head: u64,
    start: u32,
    length: u32,
    /// For scope analysis: the innermost declaration in the open scopes.
    pub variable: Option<super::scope::VariableId>,
    /// Where the name was last put in some list, such as that of the waiting references.
    pub hint: u32,
}

pub struct Names {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
    /// Open addressing; holds a name plus one, or zero.
    table: Vec<u32>,
}

/// The first eight bytes, padded with zeros.
#[inline(always)]
pub(super) fn head_of(text: &[u8]) -> u64 {
    match text.first_chunk() {
        Some(&word) => u64::from_le_bytes(word),
        None => text.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

#[inline(always)]
fn hash(head: u64, text: &[u8]) -> usize {
    let mix = |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let mut hash = mix(0, head);
    if text.len() > 8 {
        hash = text[8..].as_chunks().0.iter().fold(hash, |hash, &word| mix(hash, u64::from_le_bytes(word)));
        hash = mix(hash, head_of(&text[text.len() - 8..]));
    }
    (mix(0, hash ^ hash >> 32) >> 32) as usize
}

impl Names {
    /// In bytes.
    pub(super) fn size(&self) -> usize {
        self.bytes.len() + size_of_val(&*self.entries) + size_of_val(&*self.table)
    }

    /// A table of the known names. Copying one is much quicker than building it, which matters to `eval`.
    pub(super) fn new() -> Names {
        static INITIAL: LazyLock<Names> = LazyLock::new(|| {
            let mut names = Names::with_room(&[], &[], vec![0; 256]);
            for text in RESERVED.iter().map(|(text, _)| text).chain(KNOWN) {
                names.intern(text.as_bytes());
            }
            names
        });
        Names::with_room(&INITIAL.bytes, &INITIAL.entries, INITIAL.table.clone())
    }

    fn with_room(bytes: &[u8], entries: &[Entry], table: Vec<u32>) -> Names {
        let mut names = Names { bytes: Vec::with_capacity(768), entries: Vec::with_capacity(96), table };
        names.bytes.extend_from_slice(bytes);
        names.entries.extend_from_slice(entries);
        names
    }

    pub fn intern(&mut self, text: &[u8]) -> Name {
        self.intern_with_head(head_of(text), text)
    }

    /// Interns the `length` bytes at the start of `rest`. What follows them lets one load fetch the head.
    #[inline(always)]
    pub(super) fn intern_prefix(&mut self, rest: &[u8], length: usize) -> Name {
        let mask = if length < 8 { (1 << (8 * length)) - 1 } else { u64::MAX };
        self.intern_with_head(head_of(rest) & mask, &rest[..length])
    }

    #[inline(always)]
    fn intern_with_head(&mut self, head: u64, text: &[u8]) -> Name {
        self.probe(head, text).unwrap_or_else(|free| self.insert(free, head, text))
    }

    pub fn find(&self, text: &[u8]) -> Option<Name> {
        self.probe(head_of(text), text).ok()
    }

    /// The name, or else the free place in the table where it belongs.
    #[inline(always)]
    fn probe(&self, head: u64, text: &[u8]) -> Result<Name, usize> {
        let mut place = hash(head, text);
        loop {
            place &= self.table.len() - 1;
            let name = Name(self.table[place].checked_sub(1).ok_or(place)?);
            let entry = &self.entries[name.0 as usize];
            if entry.head == head
                && entry.length as usize == text.len()
                && (text.len() <= 8 || self.bytes(name) == text)
            {
                return Ok(name);
            }
            place += 1;
        }
    }

    #[inline(never)]
    fn insert(&mut self, place: usize, head: u64, text: &[u8]) -> Name {
        let name = Name(self.entries.len() as u32);
        let (start, length) = (self.bytes.len() as u32, text.len() as u32);
        self.entries.push(Entry { head, start, length, variable: None, hint: 0 });
        self.bytes.extend_from_slice(text);
        self.table[place] = name.0 + 1;
        if self.entries.len() * 2 > self.table.len() {
            self.table = vec![0; self.table.len() * 2];
            for index in 0..self.entries.len() as u32 {
                if let Err(free) = self.probe(self.entries[index as usize].head, self.bytes(Name(index))) {
                    self.table[free] = index + 1;
                }
            }
        }
        name
    }

    #[inline]
    pub fn bytes(&self, name: Name) -> &[u8] {
        let entry = &self.entries[name.0 as usize];
        &self.bytes[entry.start as usize..][..entry.length as usize]
    }

    pub fn text(&self, name: Name) -> Text {
        decode(self.bytes(name), Escapes::Verbatim)
    }

    pub fn is_private(&self, name: Name) -> bool {
        self.bytes(name).starts_with(b"#")
    }

    /// A word for the caller's use. Others overwrite it, so it can only be a hint.
    #[inline]
    pub fn hint(&mut self, name: Name) -> &mut u32 {
        &mut self.entry(name).hint
    }

    #[inline]
    pub(super) fn entry(&mut self, name: Name) -> &mut Entry {
        &mut self.entries[name.0 as usize]
    }
}
