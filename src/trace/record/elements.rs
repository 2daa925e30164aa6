//! Indexed properties of arrays, other objects, typed arrays and strings.

use super::numbers::Number;
use super::uses::Use;
use super::{Operand, Recorder};
use crate::bytecode::Reg;
use crate::codegen::lir::{Alias, Cond, FloatCond, Kind, Mem, Op, Val};
use crate::runtime::{
    Assumption, CellKind, ElementType, ElementsKind, Intrinsic, MAX_DENSE_LENGTH, Object, Payload, Seen, Storage,
    StringWrapper, TypedView, Value,
};
use crate::trace::helpers;
use crate::trace::layout::{self, BUFFER, CAPACITY, ELEMENTS_KIND, ELEMENTS_POINTER, FLAGS, KIND, LENGTH};

/// A typed array on trace.
pub(super) struct View {
    element: ElementType,
    data: Val,
    pub length: Val,
    seen_length: usize,
}

/// Dense elements on trace. Their kind is known unless the site has seen several.
#[derive(Clone, Copy)]
pub(super) struct Dense {
    pub kind: Option<ElementsKind>,
    pub data: Val,
    pub length: Val,
}

/// The two bytes of a header that tell the kinds of the cell and of its elements.
pub(super) fn kinds(cell: CellKind, aux: u8) -> i64 {
    cell as i64 | i64::from(aux) << 8
}

pub(super) fn memory_of(element: ElementType) -> Mem {
    match element {
        ElementType::Int8 => Mem::I8,
        ElementType::Uint8 | ElementType::Uint8Clamped => Mem::U8,
        ElementType::Int16 => Mem::I16,
        ElementType::Uint16 => Mem::U16,
        ElementType::Int32 | ElementType::Uint32 => Mem::I32,
        ElementType::Float32 => Mem::F32,
        _ => Mem::F64,
    }
}

impl Recorder<'_> {
    pub(super) fn typed_array(&mut self, array: Operand) -> Option<View> {
        let (element, view) = array.seen.as_object()?.fixed_typed_view(self.vm)?;
        if element.is_bigint() || element == ElementType::Float16 {
            return None;
        }
        if self.is_constant(array) {
            self.guard_attached(array.val);
            return Some(View {
                element,
                data: self.b.u64(view.data as u64),
                length: self.b.i32(view.len as i32),
                seen_length: view.len,
            });
        }
        self.guard_is(Kind::Cell, array.val, "another kind of array");
        let found = self.b.load(Mem::U16, Alias::IMMUTABLE, array.val, KIND);
        self.guard_imm(Cond::Eq, found, kinds(CellKind::TypedArray, element as u8), "another kind of array");
        self.guard_attached(array.val);
        let data = self.b.load(Mem::I64, Alias::IMMUTABLE, array.val, TypedView::DATA_OFFSET);
        let length = self.b.load(Mem::U31, Alias::IMMUTABLE, array.val, TypedView::LEN_OFFSET);
        Some(View { element, data, length, seen_length: view.len })
    }

    /// Guards that the object has dense elements only: of the present kind if `is_exact`, and else of any.
    pub(super) fn dense(&mut self, owner: Operand, is_exact: bool) -> Option<Dense> {
        let object = owner.seen.as_object().filter(|object| object.kind() < CellKind::TypedArray)?;
        let kind = Some(object.elements_kind()).filter(|kind| !kind.has(ElementsKind::SPARSE))?;
        self.guard_is(Kind::Cell, owner.val, "another kind of array");
        let found = self.b.load(Mem::U16, ELEMENTS_KIND, owner.val, KIND);
        let mask = if is_exact { 0xFFFF } else { 0xFF | i64::from(ElementsKind::SPARSE.0) << 8 };
        let found = self.b.binary_imm(Op::And, found, mask);
        self.guard_imm(Cond::Eq, found, kinds(object.kind(), kind.0) & mask, "another kind of array");
        self.note_kind(owner.val, object.kind());
        Some(self.load_dense(owner.val, is_exact.then_some(kind)))
    }

    pub(super) fn load_dense(&mut self, owner: Val, kind: Option<ElementsKind>) -> Dense {
        let data = self.b.load(Mem::I64, ELEMENTS_POINTER, owner, Object::ELEMENTS_OFFSET);
        Dense { kind, data, length: self.b.load(Mem::U31, LENGTH, data, Storage::LEN_OFFSET) }
    }

    /// Whether to rely on the kind of elements: not at a site that has seen several.
    pub(super) fn trusts_kind(&self) -> bool {
        self.retries == 0 && (self.place.instr().profile.get() & Seen::ELEMENTS).count_ones() <= 1
    }

    pub(super) fn assume_plain_prototypes(&mut self) -> Option<()> {
        self.vm.no_indexed_prototypes.then(|| self.assume(Assumption::NoIndexedPrototypes))
    }

    pub(super) fn record_length(&mut self, dst: Reg, object: Reg) -> Option<()> {
        let value = self.get(object);
        let length = match self.guard_string(value) {
            Some(_) => self.string_length(value),
            None => {
                value.seen.as_object().filter(|object| object.is_array())?;
                self.dense(value, false)?.length
            }
        };
        let length = self.b.boxed(Kind::Int32, length);
        self.set(dst, length);
        Some(())
    }

    /// The element, or a hole. Only the elements of a kind without holes come with their type.
    pub(super) fn load_element(&mut self, dense: Dense, index: Val) -> Val {
        let element = self.b.emit(Op::Load(layout::element(dense.kind)), &[dense.data, index]);
        match dense.kind.filter(|kind| !kind.has(ElementsKind::HOLEY)) {
            Some(kind) => self.with_type_of(kind, element),
            None => element,
        }
    }

    fn with_type_of(&mut self, kind: ElementsKind, element: Val) -> Val {
        let kind = match kind.content() {
            ElementsKind::INT32 => Kind::Int32,
            ElementsKind::DOUBLE => Kind::Double,
            _ => return element,
        };
        let unboxed = self.b.unbox(kind, element);
        self.b.boxed(kind, unboxed)
    }

    /// The element, or the hole where a read gives `undefined`.
    pub(super) fn dense_element(&mut self, owner: Operand, key: Operand) -> Option<Val> {
        self.assume_plain_prototypes()?;
        key.seen.as_exact_int().filter(|&index| index >= 0)?;
        let dense = self.dense(owner, false)?;
        let (index, position) = self.index(key)?;
        match self.guard_bounds(index, dense.length, position < owner.seen.as_object()?.element_storage().len()) {
            true => Some(self.load_element(dense, index)),
            false => Some(self.constant(Value::HOLE).val),
        }
    }

    /// Guards that the index is in range, or past the end, as it is now.
    fn guard_bounds(&mut self, index: Val, length: Val, is_in_range: bool) -> bool {
        let condition = self.b.cmp(if is_in_range { Cond::ULt } else { Cond::Ge }, index, length);
        self.guard(condition, true, if is_in_range { "out of range" } else { "in range" });
        is_in_range
    }

    /// Turns an element that is in range into what a read of it gives.
    pub(super) fn unholed(&mut self, dense: Dense, element: Val, is_hole: bool) -> Option<Val> {
        if dense.kind.is_some_and(|kind| !kind.has(ElementsKind::HOLEY)) {
            return Some(element);
        }
        if !is_hole && !self.place.instr().has_seen(Seen::ABSENT) {
            self.guard_not_hole(element, "a hole");
            return Some(dense.kind.map_or(element, |kind| self.with_type_of(kind, element)));
        }
        self.assume_plain_prototypes()?;
        let (is_hole, undefined) = (self.is_value(element, Value::HOLE), self.constant(Value::UNDEFINED));
        Some(self.b.select(is_hole, undefined.val, element))
    }

    pub(super) fn record_get_element(&mut self, dst: Reg, object: Reg, key: Operand) -> Option<()> {
        let owner = self.get(object);
        if let Some(key) = self.constant_key(key) {
            return self.get_named(dst, owner, key, false);
        }
        if let Some(value) = self.enumerated_property(owner, key) {
            self.set(dst, value);
            return Some(());
        }
        let undefined = self.constant(Value::UNDEFINED).val;
        let position = usize::try_from(key.seen.as_exact_int()?).ok();
        let result = if let Some(string) = owner.seen.as_string() {
            if position? >= string.len() {
                // `String.prototype` counts as a prototype only once a shape has it.
                self.vm.instance_shape(Intrinsic::StringPrototype, StringWrapper::class());
                self.assume_plain_prototypes()?;
                let (index, _) = self.index(key)?;
                self.guard_imm(Cond::Ge, index, 0, "a negative index");
            }
            self.code_unit(owner, key)?.map_or(undefined, |unit| self.char_string(unit))
        } else if let Some(view) = self.typed_array(owner) {
            let (index, position) = self.index(key)?;
            let is_in_range = self.b.cmp(Cond::ULt, index, view.length);
            self.guard(is_in_range, position < view.seen_length, "out of range");
            if position < view.seen_length {
                self.load_typed(owner, &view, index, position, Some(dst))
            } else {
                undefined
            }
        } else {
            let (object, position) = (owner.seen.as_object()?, position?);
            let dense = self.dense(owner, self.trusts_kind())?;
            let (index, _) = self.index(key)?;
            if self.guard_bounds(index, dense.length, position < object.element_storage().len()) {
                let (element, seen) = (self.load_element(dense, index), object.dense_element(position));
                // What arithmetic is about to test rules out a hole too.
                let is_untyped = dense.kind.is_none_or(|kind| kind == ElementsKind::ANY.with(ElementsKind::HOLEY));
                if is_untyped
                    && self.retries == 0
                    && seen.is_some_and(Value::is_number)
                    && self.use_of(dst) <= Use::Number
                {
                    let of_ints = Seen::elements(ElementsKind::INT32) | Seen::elements(ElementsKind::HOLEY);
                    let is_int =
                        self.place.instr().profile.get() & Seen::ELEMENTS == of_ints && seen.is_some_and(Value::is_int);
                    self.guard_is(if is_int { Kind::Int32 } else { Kind::Number }, element, "not a number");
                    element
                } else {
                    self.unholed(dense, element, seen.is_none())?
                }
            } else {
                self.assume_plain_prototypes().map(|()| undefined)?
            }
        };
        self.set(dst, result);
        Some(())
    }

    pub(super) fn load_typed(
        &mut self,
        array: Operand,
        view: &View,
        index: Val,
        position: usize,
        dst: Option<Reg>,
    ) -> Val {
        let loaded = self.b.load_element(memory_of(view.element), BUFFER, view.data, index, 0);
        let number = match view.element {
            ElementType::Float32 | ElementType::Float64 => Number::Double(self.b.unary(Op::Canonicalize, loaded)),
            ElementType::Uint32 => {
                let seen = array
                    .seen
                    .as_object()
                    .and_then(|array| array.fixed_typed_view(self.vm)?.1.get_number(view.element, position));
                let is_small = seen.is_some_and(Value::is_int) && !self.place.instr().has_seen(Seen::OVERFLOW);
                self.unsigned(loaded, is_small && dst.is_none_or(|dst| self.use_of(dst) > Use::Summand))
            }
            _ => Number::Int(loaded),
        };
        self.boxed(number)
    }

    pub(super) fn record_set_element(&mut self, object: Reg, key: Reg, src: Reg) -> Option<()> {
        let (owner, key, value) = (self.get(object), self.get(key), self.get(src));
        if let Some(key) = self.constant_key(key) {
            return self.set_named(owner, key, value, false);
        }
        let position = usize::try_from(key.seen.as_exact_int()?).ok();
        if let Some(view) = self.typed_array(owner) {
            return self.store_typed(&view, key, value);
        }
        let (object, position) =
            (owner.seen.as_object().filter(|object| object.elements_kind().is_unrestricted())?, position?);
        let (length, kind) = (object.element_storage().len(), object.elements_kind());
        if position > length || kind.has(ElementsKind::HOLEY) && self.assume_plain_prototypes().is_none() {
            return None;
        }
        let dense = self.dense(owner, true)?;
        let (index, _) = self.index(key)?;
        if position == length {
            let is_next = self.b.cmp(Cond::Eq, index, dense.length);
            self.guard(is_next, true, "not the end of the array");
            return self.append(owner, dense, value).map(drop);
        }
        self.guard_bounds(index, dense.length, true);
        let (kind, stored) = self.admit(kind, value)?;
        self.widen(owner, kind);
        self.store_element(owner.val, kind, dense.data, index, stored);
        Some(())
    }

    /// Guards that a value fits the kind of elements that admits the present one. Gives that kind and the stored form.
    pub(super) fn admit(&mut self, kind: ElementsKind, value: Operand) -> Option<(ElementsKind, Val)> {
        let kind = kind.admitting(value.seen);
        let number = match kind.content() {
            ElementsKind::INT32 => {
                self.number(value, false).map(|number| Number::Int(self.exact_int(number, false)))?
            }
            ElementsKind::DOUBLE => self.number(value, true).map(|number| Number::Double(self.double(number)))?,
            _ => return Some((kind, value.val)),
        };
        Some((kind, self.boxed(number)))
    }

    fn widen(&mut self, owner: Operand, kind: ElementsKind) {
        let Some(object) = owner.seen.as_object().filter(|object| object.elements_kind() != kind) else { return };
        if kind.content() == ElementsKind::DOUBLE {
            let kind = self.b.i32(kind.0.into());
            self.b.call(&helpers::WIDEN_ELEMENTS, &[owner.val, kind]);
        }
        let kinds = self.b.i32(kinds(object.kind(), kind.0) as i32);
        self.b.store(Mem::U16, ELEMENTS_KIND, owner.val, KIND, kinds);
    }

    fn store_element(&mut self, owner: Val, kind: ElementsKind, data: Val, index: Val, value: Val) {
        self.b.emit(Op::Store(layout::element(Some(kind))), &[value, data, index]);
        let index = self.b.unary(Op::ZeroExtend, index);
        let offset = self.b.binary_imm(Op::Shl, index, 3);
        let address = self.b.binary(Op::Add, data, offset);
        self.b.barrier(owner, value, Some(address));
    }

    /// Appends to dense elements of a known kind, and gives their new length.
    pub(super) fn append(&mut self, owner: Operand, dense: Dense, value: Operand) -> Option<Val> {
        let object = owner.seen.as_object().filter(|object| !object.header().has(Object::PROTOTYPE))?;
        self.assume_plain_prototypes()?;
        let (kind, stored) = self.admit(dense.kind.filter(|kind| kind.is_unrestricted())?, value)?;
        let storage = object.element_storage();
        let mut data = dense.data;
        if storage.len() < storage.capacity() {
            let capacity = self.b.load(Mem::U31, CAPACITY, data, Storage::CAPACITY_OFFSET);
            self.guard_bounds(dense.length, capacity, true);
        } else {
            let flags = self.b.load(Mem::U8, Alias::VOLATILE, owner.val, FLAGS);
            let is_prototype = self.b.binary_imm(Op::And, flags, Object::PROTOTYPE.into());
            self.guard(is_prototype, false, "a prototype");
            if storage.capacity() == 0 && self.retries == 0 {
                let capacity = self.b.load(Mem::U31, CAPACITY, data, Storage::CAPACITY_OFFSET);
                self.guard_imm(Cond::Eq, capacity, 0, "an array with elements");
                data = self.give_first_storage(owner.val);
            } else {
                self.guard_imm(Cond::Lt, dense.length, MAX_DENSE_LENGTH as i64, "a huge array");
                self.b.call(&helpers::GROW_ELEMENTS, &[Val::CONTEXT, owner.val]);
                data = self.load_dense(owner.val, None).data;
            }
        }
        self.widen(owner, kind);
        let length = self.b.binary_imm(Op::Add, dense.length, 1);
        self.b.store(Mem::U31, LENGTH, data, Storage::LEN_OFFSET, length);
        self.store_element(owner.val, kind, data, dense.length, stored);
        Some(length)
    }

    /// Appends several values to an array that has room for them and admits them as it is. Gives its new length.
    pub(super) fn append_all(&mut self, owner: Operand, values: &[Operand]) -> Option<Val> {
        let object =
            owner.seen.as_object().filter(|object| object.is_array() && !object.header().has(Object::PROTOTYPE))?;
        let (kind, storage) = (object.elements_kind(), object.element_storage());
        let fits = kind.is_unrestricted() && storage.len() + values.len() <= storage.capacity();
        (fits && values.iter().all(|value| kind.admitting(value.seen) == kind))
            .then(|| self.assume_plain_prototypes())??;
        let dense = self.dense(owner, true)?;
        let stored: Vec<Val> = values.iter().map(|&value| Some(self.admit(kind, value)?.1)).collect::<Option<_>>()?;
        let capacity = self.b.load(Mem::U31, CAPACITY, dense.data, Storage::CAPACITY_OFFSET);
        let length = self.b.binary_imm(Op::Add, dense.length, values.len() as i64);
        let has_room = self.b.cmp(Cond::ULe, length, capacity);
        self.guard(has_room, true, "a full array");
        self.b.store(Mem::U31, LENGTH, dense.data, Storage::LEN_OFFSET, length);
        for (value, offset) in stored.into_iter().zip(0..) {
            let index = self.b.binary_imm(Op::Add, dense.length, offset);
            self.store_element(owner.val, kind, dense.data, index, value);
        }
        Some(length)
    }

    /// ToUint8Clamp, in the low byte. Adding 2^52 rounds the fraction away, to even.
    fn clamped(&mut self, double: Val) -> Val {
        let clamped =
            [(FloatCond::Gt, 0.0), (FloatCond::Lt, 255.0)].into_iter().fold(double, |double, (cond, bound)| {
                let bound = self.b.f64(bound);
                let is_within = self.b.fcmp(cond, double, bound);
                self.b.select(is_within, self.b.with_any_nan(double), bound)
            });
        let shift = self.b.f64(2f64.powi(52));
        let sum = self.b.binary(Op::FAdd, clamped, shift);
        self.b.unary(Op::FloatToBits, sum)
    }

    fn store_typed(&mut self, view: &View, key: Operand, value: Operand) -> Option<()> {
        let number = self.numeric(value, self.place.instr().has_seen(Seen::DOUBLE_A))?;
        let (index, position) = self.index(key)?;
        let is_in_range = self.b.cmp(Cond::ULt, index, view.length);
        self.guard(is_in_range, position < view.seen_length, "out of range");
        let stored = match (view.element, number) {
            (ElementType::Float32 | ElementType::Float64, _) => self.canonical(number),
            (ElementType::Uint8Clamped, Number::Int(int)) => {
                [(Cond::Lt, 0), (Cond::Gt, 255)].into_iter().fold(int, |int, (cond, bound)| {
                    let bound = self.b.i32(bound);
                    let is_beyond = self.b.cmp(cond, int, bound);
                    self.b.select(is_beyond, bound, int)
                })
            }
            (ElementType::Uint8Clamped, _) => {
                let double = self.double(number);
                self.clamped(double)
            }
            _ => self.truncated(number),
        };
        if position < view.seen_length {
            self.b.store_element(memory_of(view.element), BUFFER, view.data, index, 0, stored);
        }
        Some(())
    }
}
