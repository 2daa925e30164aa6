//! The kinds of cell, and how each is traced.

use super::{
    Accessor, BigIntCell, Code, Coroutine, Lazy, Object, OrderedTable, Scope, ScopeInfo, Shape, StringCell, SymbolCell,
    Value, storage,
};
use crate::heap::{Gc, Header, RawCell, Trace, Tracer};

/// A type that is stored in cells of one kind.
///
/// # Safety
/// Every cell of that kind must hold this type.
pub unsafe trait CellType {
    const KIND: CellKind;

    /// The header of a new cell.
    #[inline(always)]
    fn new_header() -> Header {
        Header::new(Self::KIND as u8, 0, 0, 0)
    }
}

macro_rules! cell_kinds {
    ($($name:ident: $type:ty),*; $($(#[$doc:meta])* $object:ident),*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum CellKind {
            /// The storage of a string or buffer.
            Bytes,
            /// The storage of an object's properties or elements, which the object traces.
            Values,
            $($name,)*
            $($(#[$doc])* $object,)*
        }

        // SAFETY: each kind is listed with one type.
        $(unsafe impl CellType for $type { const KIND: CellKind = CellKind::$name; })*

        #[inline]
        pub(super) fn trace_cell(cell: RawCell, tracer: &mut Tracer) {
            // SAFETY: the kind tells the type.
            unsafe {
                match CellKind::of(cell) {
                    CellKind::Bytes => {}
                    CellKind::Values => storage::scan_without_owner(cell, tracer),
                    $(CellKind::$name => cell.cast::<$type>().get().trace(tracer),)*
                    $(CellKind::$object)|* => Object(cell.cast()).trace_contents(tracer),
                }
            }
        }
    };
}

cell_kinds! {
    Shape: Shape, Code: Code, ScopeInfo: ScopeInfo, Scope: Scope, Accessor: Accessor, Lazy: Lazy,
    Coroutine: Coroutine, OrderedTable: OrderedTable,
    String: StringCell, Symbol: SymbolCell, BigInt: BigIntCell;
    /// This and all later kinds are objects.
    Object,
    Array,
    Closure,
    Native,
    /// This and the next have their own internal methods.
    TypedArray,
    Exotic
}

impl CellKind {
    #[inline(always)]
    pub fn of(cell: RawCell) -> CellKind {
        // SAFETY: every header is made from a `CellKind`.
        unsafe { std::mem::transmute(cell.kind) }
    }
}

impl Value {
    /// The cell, if it holds a `T`.
    #[inline(always)]
    pub fn downcast<T: CellType>(self) -> Option<Gc<T>> {
        // SAFETY: the kind tells the type.
        self.as_cell().filter(|cell| cell.kind == T::KIND as u8).map(|cell| unsafe { cell.cast() })
    }
}

/// Declares a `Copy` handle for a cell type.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident($cell:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(pub $crate::heap::Gc<$cell>);

        impl $crate::heap::Trace for $name {
            #[inline(always)]
            fn trace(&self, tracer: &mut $crate::heap::Tracer) {
                tracer.mark(self.0.raw());
            }
        }
    };
}

pub(super) use handle;
