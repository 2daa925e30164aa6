//! Buffers on trace: whether they are attached, and the methods of DataView.

use super::calls::Call;
use super::elements::memory_of;
use super::numbers::Number;
use super::{Operand, Recorder};
use crate::builtins::data_view::DataViewData;
use crate::codegen::lir::{Access, Alias, Cond, Mem, Op, Val};
use crate::runtime::{Assumption, ElementType, Object, TypedView, Value};
use crate::trace::helpers;
use crate::trace::layout::{BUFFER, FLAGS, JIT};

/// An element in a DataView, known to be in range.
struct ViewElement {
    access: Access,
    data: Val,
    offset: Val,
    /// Whether it is big-endian, and so accessed as an integer whose bytes are swapped.
    is_swapped: bool,
    /// Its bytes as they are now, as a little-endian number.
    seen: u64,
}

impl Recorder<'_> {
    /// For a typed array or a DataView. This costs nothing until the program first detaches a buffer.
    pub(super) fn guard_attached(&mut self, view: Val) {
        if self.vm.no_detached_buffers {
            return self.assume(Assumption::NoDetachedBuffers);
        }
        let owner = self.b.load(Mem::I64, JIT, view, TypedView::OWNER_OFFSET);
        let flags = self.b.load(Mem::U8, JIT, owner, FLAGS);
        let is_detached = self.b.binary_imm(Op::And, flags, Object::DETACHED.into());
        self.guard(is_detached, false, "a detached buffer");
    }

    /// `order` is the position of the argument `littleEndian`.
    fn view_element(&mut self, element: ElementType, call: &Call, order: usize) -> Option<ViewElement> {
        let (object, &key, size) = (call.this.seen.as_object()?, call.arguments.first()?, element.size());
        let view = *object.data::<DataViewData>(self.vm)?;
        let position = usize::try_from(key.seen.as_exact_int()?).ok().filter(|at| at + size <= view.fixed.len)?;
        let seen = view.span()?.load(self.vm, position, size)?;
        let order = call.arguments.get(order).copied().unwrap_or_else(|| self.constant(Value::UNDEFINED));
        if element.is_bigint() || element == ElementType::Float16 || order.seen.as_cell().is_some() {
            return None;
        }
        self.pin(order, "another byte order");
        self.guard_shape(call.this, object);
        self.guard_attached(call.this.val);
        let data = self.b.load(Mem::I64, Alias::IMMUTABLE, call.this.val, TypedView::DATA_OFFSET);
        let length = self.b.load(Mem::U31, Alias::IMMUTABLE, call.this.val, TypedView::LEN_OFFSET);
        let (offset, _) = self.index(key)?;
        let last = self.b.binary_imm(Op::Sub, length, size as i64);
        self.guard_imm(Cond::Ge, last, 0, "out of range");
        let is_in_range = self.b.cmp(Cond::ULe, offset, last);
        self.guard(is_in_range, true, "out of range");

        let is_swapped = size > 1 && !order.seen.to_boolean();
        let mem = match size {
            _ if !is_swapped => memory_of(element),
            2 => Mem::U16,
            4 => Mem::I32,
            _ => Mem::I64,
        };
        // The offset counts bytes, whatever the size of the element.
        Some(ViewElement { access: Access { mem, ..Access::new(Mem::U8, BUFFER, 0) }, data, offset, is_swapped, seen })
    }

    pub(super) fn get_view_value(&mut self, element: ElementType, call: &Call) -> Option<Val> {
        let ViewElement { access, data, offset, is_swapped, seen } = self.view_element(element, call, 1)?;
        let mut loaded = self.b.emit(Op::Load(access), &[data, offset]);
        if is_swapped {
            let bits = self.swap_bytes(loaded, element.size());
            loaded = match element {
                ElementType::Int16 => self.b.unary(Op::SignExtend16, bits),
                ElementType::Float32 => self.b.call(&helpers::F32_FROM_BITS, &[bits]),
                ElementType::Float64 => self.b.unary(Op::BitsToFloat, bits),
                _ => bits,
            };
        }
        let number = match element {
            ElementType::Float32 | ElementType::Float64 => Number::Double(self.b.unary(Op::Canonicalize, loaded)),
            ElementType::Uint32 => {
                let top_bit = seen >> if is_swapped { 7 } else { 31 } & 1;
                self.unsigned(loaded, top_bit == 0 && self.retries == 0)
            }
            _ => Number::Int(loaded),
        };
        Some(self.boxed(number))
    }

    pub(super) fn set_view_value(&mut self, element: ElementType, call: &Call) -> Option<Val> {
        let value: Operand = *call.arguments.get(1)?;
        let number = self.numeric(value, element.is_float() || self.retries > 0)?;
        let ViewElement { access, data, offset, is_swapped, .. } = self.view_element(element, call, 2)?;
        let mut stored = if element.is_float() { self.canonical(number) } else { self.truncated(number) };
        if is_swapped {
            let bits = match element {
                ElementType::Float32 => self.b.call(&helpers::F32_TO_BITS, &[stored]),
                ElementType::Float64 => self.b.unary(Op::FloatToBits, stored),
                _ => stored,
            };
            stored = self.swap_bytes(bits, element.size());
        }
        self.b.emit(Op::Store(access), &[stored, data, offset]);
        Some(self.constant(Value::UNDEFINED).val)
    }

    /// Reverses the low `size` bytes: first within each pair, then the pairs, and so on.
    fn swap_bytes(&mut self, mut bits: Val, size: usize) -> Val {
        let all = u64::MAX >> (64 - 8 * size);
        for width in [8, 16, 32].into_iter().take(size.ilog2() as usize) {
            let mask = (all / ((1 << width) + 1)) as i64;
            let (low, high) = (self.b.binary_imm(Op::And, bits, mask), self.b.binary_imm(Op::Shr, bits, width));
            let (low, high) = (self.b.binary_imm(Op::Shl, low, width), self.b.binary_imm(Op::And, high, mask));
            bits = self.b.binary(Op::Or, low, high);
        }
        bits
    }
}
