//! Array buffers, and the runs of bytes behind them.

use std::ops::Range;

use super::{Assumption, CellKind, Intrinsic, JsResult, Object, TypedView, Value, Vm};
use crate::heap::{GRANULE, Header, RawCell, Trace, Tracer};
use crate::{class, error, throw, traced};

/// The most that a resizable buffer may hold, so that a typed array over it never has too many elements.
const MAX_RESIZABLE_LENGTH: usize = i32::MAX as usize;

/// Part of a `Bytes` cell. It keeps the cell alive as a handle would, so it stays safe to use even after a script has
/// detached or resized its buffer; it then no longer shows what the buffer holds.
#[derive(Clone, Copy)]
pub struct Span {
    pub(super) data: usize,
    pub(super) len: usize,
}

/// An integer or floating-point type.
///
/// # Safety
/// Every bit pattern must be a value of it.
pub unsafe trait Plain: Copy {}

macro_rules! plain {
    ($($type:ty),*) => {$(
        // SAFETY: it is a primitive number.
        unsafe impl Plain for $type {}
    )*};
}

plain!(i8, u8, i16, u16, i32, u32, u64, f32, f64);

impl Span {
    /// A new cell of zeros, and all its bytes.
    pub(super) fn allocate(vm: &mut Vm, len: u64) -> JsResult<(RawCell, Span)> {
        let cell = vm.heap.try_allocate_zeroed(GRANULE + len as usize);
        let cell = cell.ok_or_else(|| error!(vm, RangeError, "Array buffer allocation failed"))?;
        // SAFETY: the cell is new, and has a granule for its header.
        unsafe { cell.as_ptr::<Header>().write(Header::new(CellKind::Bytes as u8, 0, 0, 0)) };
        Ok((cell, Span::start_of(cell, len as usize)))
    }

    fn start_of(cell: RawCell, len: usize) -> Span {
        Span { data: cell.address() + GRANULE, len }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The part of `range` that exists.
    #[inline(always)]
    pub fn clip(self, range: Range<usize>) -> Span {
        let end = range.end.min(self.len);
        let start = range.start.min(end);
        Span { data: self.data + start, len: end - start }
    }

    pub fn overlaps(self, other: Span) -> bool {
        self.data < other.data + other.len && other.data < self.data + self.len
    }

    /// Copies as many bytes as both have. They may overlap.
    #[inline]
    pub fn copy_from(self, _vm: &mut Vm, source: Span) {
        // SAFETY: both runs are alive, and the VM's unique borrow excludes references to them.
        unsafe { std::ptr::copy(source.data as *const u8, self.data as *mut u8, self.len.min(source.len)) };
    }

    /// The bytes as numbers, for which they must be aligned.
    #[inline(always)]
    pub fn get<T: Plain>(self, _vm: &Vm) -> &[T] {
        assert!(self.data.is_multiple_of(align_of::<T>()));
        // SAFETY: the run is alive, aligned and initialized, and a change needs the VM's unique borrow.
        unsafe { std::slice::from_raw_parts(self.data as *const T, self.len / size_of::<T>()) }
    }

    #[inline(always)]
    pub fn get_mut<T: Plain>(self, _vm: &mut Vm) -> &mut [T] {
        assert!(self.data.is_multiple_of(align_of::<T>()));
        // SAFETY: the run is alive, aligned and initialized, and the VM's unique borrow excludes other references.
        unsafe { std::slice::from_raw_parts_mut(self.data as *mut T, self.len / size_of::<T>()) }
    }
}

traced! {
    pub struct BufferData {
        /// `None` once detached.
        bytes: Option<RawCell>,
        len: usize,
        /// The size of `bytes`. Whatever lies beyond `len` is zero.
        capacity: usize,
        max_len: Option<u64>,
        is_shared: bool,
    }
}

class!(BufferData, "ArrayBuffer");

impl BufferData {
    pub fn allocate(vm: &mut Vm, len: u64, max_len: Option<u64>, is_shared: bool) -> JsResult<BufferData> {
        if max_len.is_some_and(|max| max > crate::heap::MAX_HEAP_SIZE as u64 || len > MAX_RESIZABLE_LENGTH as u64) {
            throw!(vm, RangeError, "Array buffer allocation failed");
        }
        let (bytes, span) = Span::allocate(vm, len)?;
        Ok(BufferData { max_len, is_shared, ..BufferData::holding(bytes, span.len) })
    }

    /// A buffer of fixed length. The cell must have that many bytes.
    pub(super) fn holding(bytes: RawCell, len: usize) -> BufferData {
        BufferData { bytes: Some(bytes), len, capacity: len, max_len: None, is_shared: false }
    }
}

/// An ArrayBuffer or a SharedArrayBuffer.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct ArrayBuffer(Object);

impl Trace for ArrayBuffer {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

impl From<ArrayBuffer> for Value {
    fn from(buffer: ArrayBuffer) -> Value {
        buffer.0.into()
    }
}

impl ArrayBuffer {
    #[inline]
    pub fn of(value: Value) -> Option<ArrayBuffer> {
        value.as_object().filter(|object| object.is::<BufferData>()).map(ArrayBuffer)
    }

    pub fn new(vm: &mut Vm, data: BufferData) -> ArrayBuffer {
        let prototype =
            if data.is_shared { Intrinsic::SharedArrayBufferPrototype } else { Intrinsic::ArrayBufferPrototype };
        ArrayBuffer(vm.new_instance(prototype, data))
    }

    pub fn object(self) -> Object {
        self.0
    }

    #[inline(always)]
    fn with<R>(self, use_data: impl FnOnce(&mut BufferData) -> R) -> R {
        // SAFETY: the object has this payload, and only this module refers to it.
        use_data(unsafe { &mut *self.0.payload_ptr() })
    }

    /// The contents, unless the buffer is detached.
    #[inline(always)]
    pub fn span(self) -> Option<Span> {
        self.with(|data| Some(Span::start_of(data.bytes?, data.len)))
    }

    /// `len` bytes from `offset`, or all the rest, unless some of them are gone.
    #[inline(always)]
    pub fn window(self, offset: usize, len: Option<usize>) -> Option<Span> {
        let span = self.span()?;
        let end = len.map_or(span.len, |len| offset + len);
        (offset <= end && end <= span.len).then(|| span.clip(offset..end))
    }

    /// What traces may access directly for a window: nothing, if the buffer can be resized.
    pub fn fixed_bytes(self, offset: usize, len: Option<usize>) -> TypedView {
        let span = self.window(offset, len).filter(|_| self.max_len().is_none());
        span.map_or(TypedView { data: 0, len: 0 }, |span| TypedView {
            data: span.data,
            len: span.len.min(i32::MAX as usize),
        })
    }

    /// The most that a resizable buffer may grow to.
    #[inline]
    pub fn max_len(self) -> Option<u64> {
        self.with(|data| data.max_len)
    }

    pub fn is_shared(self) -> bool {
        self.with(|data| data.is_shared)
    }

    /// Changes the length of a resizable buffer that is not detached. The contents may move.
    pub fn resize(self, vm: &mut Vm, len: u64) -> JsResult<()> {
        let (Some(old), Some(max_len)) = (self.span(), self.max_len()) else { return Ok(()) };
        if len > self.with(|data| data.capacity as u64) {
            let capacity = (2 * old.len).min(vm.heap.limit() / 4).min(MAX_RESIZABLE_LENGTH) as u64;
            let grown = BufferData::allocate(vm, capacity.min(max_len).max(len), Some(max_len), self.is_shared())?;
            self.with(|data| *data = grown);
            vm.heap.touch(self.0.0.raw());
            self.span().inspect(|new| new.copy_from(vm, old));
        }
        old.clip(len as usize..old.len).get_mut::<u8>(vm).fill(0);
        self.with(|data| data.len = len as usize);
        Ok(())
    }

    /// DetachArrayBuffer. Gives what the buffer held, so that another may take it over.
    pub fn detach(self, vm: &mut Vm) -> BufferData {
        self.0.header().add(Object::DETACHED);
        vm.no_detached_buffers = false;
        vm.break_assumption(Assumption::NoDetachedBuffers);
        self.with(|data| BufferData { bytes: data.bytes.take(), ..*data })
    }
}
