//! Loops over the elements of typed arrays, each compiled for the element's type or size.

use std::ops::Range;

use crate::number::{canonical, from_f16, to_f16, to_int32, to_uint8_clamp};
use crate::runtime::{ElementType, Interrupt, JsResult, Plain, Span, TypedArray, Value, Vm};
use crate::throw;

/// Conversions go through this many doubles at a time, which needs a loop for each type and not for each pair.
const BATCH: usize = 32;

/// Evaluates `$body` with `$bits` as the unsigned type of the element's size.
macro_rules! with_size {
    ($element:expr, |$bits:ident| $body:expr) => {
        with_size!($element, $bits, $body, 1 => u8, 2 => u16, 4 => u32, _ => u64)
    };
    ($element:expr, $bits:ident, $body:expr, $($size:pat => $type:ty),*) => {
        match $element.size() {
            $($size => {
                type $bits = $type;
                $body
            })*
        }
    };
}

/// Elements of one type.
#[derive(Clone, Copy)]
pub struct Elements {
    pub span: Span,
    pub element: ElementType,
}

impl Elements {
    #[inline]
    pub fn of(vm: &mut Vm, array: TypedArray) -> JsResult<Elements> {
        Ok(Elements { span: array.checked_span(vm)?, element: array.element() })
    }

    #[inline]
    pub fn len(self) -> usize {
        self.span.len() >> self.element.size().trailing_zeros()
    }

    /// The part of `range` that exists.
    #[inline]
    pub fn clip(self, range: Range<usize>) -> Elements {
        let size = self.element.size();
        Elements { span: self.span.clip(range.start * size..range.end * size), ..self }
    }

    pub fn fill(self, vm: &mut Vm, bits: u64) {
        // The C library has the best loop for equal bytes.
        if bits == 0 {
            return self.span.get_mut::<u8>(vm).fill(0);
        }
        with_size!(self.element, |Bits| self.span.get_mut::<Bits>(vm).fill(bits as Bits));
    }

    pub fn reverse(self, vm: &mut Vm) {
        with_size!(self.element, |Bits| self.span.get_mut::<Bits>(vm).reverse());
    }

    /// The bits of an element's sign, and of positive infinity if it has one.
    fn sign_and_infinity(self) -> (u64, u64) {
        let infinity = match self.element {
            ElementType::Float16 => to_f16(f64::INFINITY).into(),
            ElementType::Float32 => f32::INFINITY.to_bits().into(),
            _ => f64::INFINITY.to_bits(),
        };
        (1 << (8 * self.element.size() - 1), infinity)
    }

    /// The index of the first or last element that is the same as `value`, by SameValueZero.
    pub fn find(self, vm: &mut Vm, value: Value, backward: bool) -> JsResult<Option<usize>> {
        let element = self.element;
        if if element.is_bigint() { value.as_bigint().is_none() } else { !value.is_number() } {
            return Ok(None);
        }
        let bits = element.encode(vm, value)?;
        if !element.decode(vm, bits).same_value_zero(vm, value) {
            return Ok(None);
        }
        // An element matches if, under the mask, it is at most `spread` above `least`.
        let (sign, infinity) = self.sign_and_infinity();
        let (mask, least, spread) = match value.as_number().filter(|_| element.is_float()) {
            Some(0.0) => (!sign, 0, 0),
            Some(number) if number.is_nan() => (!sign, infinity + 1, sign - infinity - 2),
            _ => (u64::MAX, bits, 0),
        };
        Ok(with_size!(element, |Bits| {
            let matches = |bits: &Bits| (bits & mask as Bits).wrapping_sub(least as Bits) <= spread as Bits;
            search(self.span.get(vm), backward, matches)
        }))
    }

    /// Sorts by value, with -0 before 0 and NaN last.
    pub fn sort(self, vm: &mut Vm) {
        let interrupt = (self.span.len() > SORTED_AT_ONCE).then(|| vm.interrupt());
        let gives_up = || interrupt.as_ref().is_some_and(Interrupt::is_requested);
        use ElementType::{BigInt64, Int8, Int16, Int32};
        let (sign, infinity) = self.sign_and_infinity();
        let is_float = self.element.is_float();
        let is_signed = is_float || matches!(self.element, Int8 | Int16 | Int32 | BigInt64);
        if self.element.size() == 1 {
            return sort_bytes(self.span.get_mut(vm), if is_signed { 0x80 } else { 0 });
        }
        // The elements become unsigned keys in the same order, and change back afterwards.
        with_size!(self.element, Bits, {
            let (sign, infinity, keys) = (sign as Bits, infinity as Bits, self.span.get_mut::<Bits>(vm));
            let (positive, negative) = if is_float {
                (sign, !0)
            } else if is_signed {
                (sign, sign)
            } else {
                (0, 0)
            };
            for key in keys.iter_mut() {
                let bits = if is_float && *key & !sign > infinity { *key & !sign } else { *key };
                *key = bits ^ if bits & sign == 0 { positive } else { negative };
            }
            sort_keys(keys, &gives_up);
            keys.iter_mut().for_each(|key| *key ^= if *key & sign == 0 { negative } else { positive });
        }, 2 => u16, 4 => u32, _ => u64);
    }

    /// Copies as many elements as both have, converting them. They may overlap.
    pub fn copy_from(self, vm: &mut Vm, mut source: Elements) -> JsResult<()> {
        let (from, to) = (source.element, self.element);
        if from.is_bigint() != to.is_bigint() {
            throw!(vm, TypeError, "Cannot mix BigInt and other types, use explicit conversions");
        }
        let keeps_bits =
            from.size() == to.size() && !from.is_float() && !to.is_float() && to != ElementType::Uint8Clamped;
        if from == to || keeps_bits {
            self.span.copy_from(vm, source.span);
            return Ok(());
        }
        if self.span.overlaps(source.span) {
            source = source.duplicate(vm).and_then(|copy| Elements::of(vm, copy))?;
        }
        self.write_batches(vm, source.len(), &mut |vm, start, batch| source.clip(start..source.len()).read(vm, batch));
        Ok(())
    }

    /// Stores `count` numbers, which `read` supplies from a given index on.
    pub fn write_batches(self, vm: &mut Vm, count: usize, read: &mut dyn FnMut(&Vm, usize, &mut [f64])) {
        let mut batch = [0.0; BATCH];
        for start in (0..count).step_by(BATCH) {
            let batch = &mut batch[..BATCH.min(count - start)];
            read(vm, start, batch);
            if self.element.is_float() {
                batch.iter_mut().for_each(|number| *number = canonical(*number));
            }
            self.clip(start..count).write(vm, batch);
        }
    }

    /// A new array with the same elements.
    pub fn duplicate(self, vm: &mut Vm) -> JsResult<TypedArray> {
        let copy = TypedArray::new(vm, self.element, None, self.len() as u64)?;
        copy.checked_span(vm)?.copy_from(vm, self.span);
        Ok(copy)
    }

    fn read(self, vm: &Vm, out: &mut [f64]) {
        let span = self.span;
        match self.element {
            ElementType::Int8 => convert::<i8, _>(span.get(vm), out, f64::from),
            ElementType::Uint8 | ElementType::Uint8Clamped => convert::<u8, _>(span.get(vm), out, f64::from),
            ElementType::Int16 => convert::<i16, _>(span.get(vm), out, f64::from),
            ElementType::Uint16 => convert::<u16, _>(span.get(vm), out, f64::from),
            ElementType::Int32 => convert::<i32, _>(span.get(vm), out, f64::from),
            ElementType::Uint32 => convert::<u32, _>(span.get(vm), out, f64::from),
            ElementType::Float16 => convert(span.get(vm), out, from_f16),
            ElementType::Float32 => convert::<f32, _>(span.get(vm), out, f64::from),
            _ => convert::<f64, _>(span.get(vm), out, f64::from),
        }
    }

    fn write(self, vm: &mut Vm, numbers: &[f64]) {
        let span = self.span;
        match self.element {
            ElementType::Int8 | ElementType::Uint8 => {
                convert(numbers, span.get_mut(vm), |number| to_int32(number) as u8)
            }
            ElementType::Uint8Clamped => convert(numbers, span.get_mut(vm), to_uint8_clamp),
            ElementType::Int16 | ElementType::Uint16 => {
                convert(numbers, span.get_mut(vm), |number| to_int32(number) as u16)
            }
            ElementType::Int32 | ElementType::Uint32 => convert(numbers, span.get_mut(vm), to_int32),
            ElementType::Float16 => convert(numbers, span.get_mut(vm), to_f16),
            ElementType::Float32 => convert(numbers, span.get_mut(vm), |number| number as f32),
            _ => convert(numbers, span.get_mut(vm), f64::from),
        }
    }
}

/// Counts each value, and writes them back in order from `least` on.
fn sort_bytes(mut bytes: &mut [u8], least: u8) {
    let mut counts = [0u32; 256];
    bytes.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    for byte in (0..=u8::MAX).map(|rank| rank ^ least) {
        bytes.split_off_mut(..counts[usize::from(byte)] as usize).unwrap_or_default().fill(byte);
    }
}

/// Longer arrays are first split, which can be interrupted.
const SORTED_AT_ONCE: usize = 1 << 20;

/// Splitting at the middle of the keys' range ends after as many levels as a key has bits.
fn sort_keys<T: Copy + Ord + Into<u64>>(keys: &mut [T], gives_up: &dyn Fn() -> bool) {
    if keys.len() <= SORTED_AT_ONCE {
        return keys.sort_unstable();
    }
    let (least, most) = keys.iter().fold((keys[0], keys[0]), |(least, most), &key| (least.min(key), most.max(key)));
    let (middle, mut count) = (least.into().midpoint(most.into()), 0);
    for index in 0..keys.len() {
        let is_low = keys[index].into() <= middle;
        keys.swap(count, index);
        count += usize::from(is_low);
    }
    let (low, high) = keys.split_at_mut(count);
    for part in [low, high] {
        if least != most && !gives_up() {
            sort_keys(part, gives_up);
        }
    }
}

#[inline]
fn convert<A: Plain, B: Plain>(source: &[A], target: &mut [B], conversion: impl Fn(A) -> B) {
    target.iter_mut().zip(source).for_each(|(target, &source)| *target = conversion(source));
}

#[inline]
fn search<T>(items: &[T], backward: bool, matches: impl Fn(&T) -> bool) -> Option<usize> {
    const BLOCK: usize = 32;
    // The test of a whole block has no branch, so it becomes vector code.
    let lacks = |block: &&[T; BLOCK]| !block.iter().fold(false, |any, item| any | matches(item));
    if backward {
        let skipped = BLOCK * items.as_rchunks().1.iter().rev().take_while(lacks).count();
        items[..items.len() - skipped].iter().rposition(matches)
    } else {
        let skipped = BLOCK * items.as_chunks().0.iter().take_while(lacks).count();
        items[skipped..].iter().position(matches).map(|index| skipped + index)
    }
}
