//! Symbols. Private names are symbols too, which no script can obtain and no list of keys includes.

use std::fmt;

use super::cell::handle;
use super::{CellType, JsString, Vm};
use crate::heap::Header;
use crate::traced;

traced! {
    #[repr(C)]
    pub struct SymbolCell {
        header: Header,
        description: Option<JsString>,
        scope: u8,
    }
}

handle!(Symbol(SymbolCell));

#[derive(Clone, Copy, PartialEq)]
pub enum SymbolKind {
    Unique,
    /// Made by `Symbol.for`.
    Registered,
    Private,
}

impl Symbol {
    pub fn new(vm: &mut Vm, description: Option<JsString>, kind: SymbolKind) -> Symbol {
        description.inspect(|text| _ = text.units(vm));
        let symbol = vm.heap.place(SymbolCell { header: SymbolCell::new_header(), description, scope: kind as u8 }, 0);
        vm.heap.tenure(symbol.raw());
        Symbol(symbol)
    }

    pub fn description(self) -> Option<JsString> {
        self.0.description
    }

    pub fn is_private(self) -> bool {
        self.0.scope == SymbolKind::Private as u8
    }

    pub fn is_registered(self) -> bool {
        self.0.scope == SymbolKind::Registered as u8
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.description().map(JsString::flat_units) {
            Some(name) if self.is_private() => name.fmt(out),
            Some(description) => write!(out, "Symbol({description})"),
            None => write!(out, "Symbol()"),
        }
    }
}

macro_rules! well_known {
    ($($variant:ident $name:literal)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum WellKnown { $($variant),* }

        impl WellKnown {
            /// Each symbol with its name as a property of `Symbol`.
            pub const ALL: &[(WellKnown, &str)] = &[$((WellKnown::$variant, $name)),*];
        }
    };
}

well_known! {
    AsyncDispose "asyncDispose" AsyncIterator "asyncIterator" Dispose "dispose" HasInstance "hasInstance"
    IsConcatSpreadable "isConcatSpreadable" Iterator "iterator" Match "match" MatchAll "matchAll" Replace "replace"
    Search "search" Species "species" Split "split" ToPrimitive "toPrimitive" ToStringTag "toStringTag"
    Unscopables "unscopables"
}

impl WellKnown {
    pub(super) fn from_description(description: &str) -> Option<WellKnown> {
        let name = description.strip_prefix("Symbol.")?;
        WellKnown::ALL.iter().find(|row| row.1 == name).map(|row| row.0)
    }
}

impl Vm {
    #[inline]
    pub fn well_known(&mut self, which: WellKnown) -> Symbol {
        self.symbols[which as usize].unwrap_or_else(|| self.make_well_known(which))
    }

    #[cold]
    fn make_well_known(&mut self, which: WellKnown) -> Symbol {
        let description = self.string(&["Symbol.", WellKnown::ALL[which as usize].1].concat());
        let symbol = Symbol::new(self, Some(description), SymbolKind::Unique);
        *self.symbols[which as usize].insert(symbol)
    }
}
