//! Objects, arrays, scopes and closures, allocated inline.

use super::{Operand, Recorder};
use crate::bytecode::{self, Constant, ConstantId, Reg, Span};
use crate::codegen::lir::{Alias, MAX_ALLOC, Mem, Op, Val};
use crate::heap::{GRANULE, Gc, Header};
use crate::runtime::{
    ArrayData, CellKind, Closure, ElementsKind, Instr, Intrinsic, Object, Payload, Scope, ScopeInfo, Shape, Storage,
    Value,
};
use crate::trace::layout::{
    self, CAPACITY, ELEMENTS_KIND, ELEMENTS_POINTER, FLAGS, KIND, LENGTH, SHAPE, SLOTS_POINTER, WORD,
};

pub(super) const MAX_INLINE_ELEMENTS: usize = (MAX_ALLOC as usize - Storage::PREFIX) / 8;

/// A constant literal with more values than this is copied by the runtime.
const MAX_LITERAL_SIZE: usize = 48;

/// How many values a constant literal has, unless it is a regular expression.
fn literal_size(constant: &Constant) -> Option<usize> {
    match constant {
        Constant::Array(items) | Constant::Object { values: items, .. } => {
            items.iter().take(MAX_LITERAL_SIZE).try_fold(1, |size, item| Some(size + literal_size(item)?))
        }
        Constant::Table { length, .. } => Some(*length as usize),
        Constant::RegExp(_) => None,
        _ => Some(1),
    }
}

/// Whether objects of this shape can be allocated in one piece.
fn is_inline(shape: Gc<Shape>) -> bool {
    !shape.is_dictionary
        && shape.slot_count() <= shape.root.inline_slots.into()
        && u32::from(shape.object_size) <= MAX_ALLOC
}

impl Recorder<'_> {
    pub(super) fn allocate(&mut self, size: usize, header: &Header, has_elements: bool) -> Val {
        let cell = self.b.alloc(size.next_multiple_of(GRANULE) as u32);
        let bits = header.to_bits();
        if header.kind < CellKind::Object as u8 {
            self.initialize(Mem::I64, Alias::IMMUTABLE, cell, WORD, bits);
            return cell;
        }
        // Each part that traces load or store on its own is stored on its own, so that its value is forwarded.
        self.initialize(Mem::I32, SHAPE, cell, WORD, bits);
        if has_elements {
            self.initialize(Mem::U16, ELEMENTS_KIND, cell, KIND, bits >> 32 & 0xFFFF);
            self.initialize(Mem::U16, Alias::IMMUTABLE, cell, FLAGS, bits >> 48);
        } else {
            self.initialize(Mem::I32, Alias::IMMUTABLE, cell, KIND, bits >> 32);
        }
        cell
    }

    pub(super) fn initialize(&mut self, mem: Mem, alias: Alias, cell: Val, offset: i32, bits: u64) {
        let value = if mem == Mem::I64 { self.b.u64(bits) } else { self.b.i32(bits as i32) };
        self.b.store(mem, alias, cell, offset, value);
    }

    /// An object without its payload and slots.
    pub(super) fn allocate_shell(&mut self, shape: Gc<Shape>, header: &Header, elements: Option<Val>) -> Val {
        self.root(shape);
        let object = self.allocate(
            shape.object_size.into(),
            header,
            elements.is_some() || shape.root.class.kind == CellKind::Array,
        );
        let empty = self.b.u64(Storage::empty().address() as u64);
        self.b.store(Mem::I64, SLOTS_POINTER, object, Object::SLOTS_OFFSET, empty);
        self.b.store(Mem::I64, ELEMENTS_POINTER, object, Object::ELEMENTS_OFFSET, elements.unwrap_or(empty));
        self.note_kind(object, shape.root.class.kind)
    }

    /// A plain object, all of whose slots are inline.
    pub(super) fn allocate_object(&mut self, shape: Gc<Shape>, values: &[Val]) -> Val {
        let object = self.allocate_shell(shape, &Object::new_header(shape), None);
        self.initialize_slots(object, shape, values)
    }

    /// An object without a payload that is like the sample, but for its slots and the storage of its elements.
    pub(super) fn allocate_like(&mut self, sample: Object, elements: Val, values: &[Val]) -> Val {
        let object = self.allocate_shell(sample.shape(), sample.header(), Some(elements));
        self.initialize_slots(object, sample.shape(), values)
    }

    fn initialize_slots(&mut self, object: Val, shape: Gc<Shape>, values: &[Val]) -> Val {
        for ((key, slot), &value) in shape.properties().zip(values) {
            self.b.store(
                Mem::I64,
                layout::property(key),
                object,
                i32::from(shape.inline_offset) + slot.index as i32 * 8,
                value,
            );
        }
        object
    }

    /// Gives the cell, and the address of the values.
    fn allocate_storage(&mut self, kind: ElementsKind, values: &[Val], least_capacity: usize) -> (Val, Val) {
        let (size, capacity) = Storage::size_for(least_capacity);
        let cell = self.allocate(size, &Header::new(CellKind::Values as u8, capacity, 0, 0), false);
        let data = self.b.binary_imm(Op::Add, cell, Storage::PREFIX as i64);
        self.initialize(Mem::U31, LENGTH, data, Storage::LEN_OFFSET, values.len() as u64);
        self.initialize(Mem::U31, CAPACITY, data, Storage::CAPACITY_OFFSET, capacity.into());
        for (&value, index) in values.iter().zip(0..) {
            let index = self.b.i32(index);
            self.b.emit(Op::Store(layout::element(Some(kind))), &[value, data, index]);
        }
        (cell, data)
    }

    /// Makes room in an object that has none for elements, and gives its address.
    pub(super) fn give_first_storage(&mut self, owner: Val) -> Val {
        let (cell, data) = self.allocate_storage(ElementsKind::ANY, &[], Storage::FIRST_CAPACITY);
        self.b.store(Mem::I64, ELEMENTS_POINTER, owner, Object::ELEMENTS_OFFSET, data);
        self.b.barrier(owner, cell, None);
        data
    }

    /// An array of at most [`MAX_INLINE_ELEMENTS`] values, in the form in which this kind stores them.
    pub(super) fn allocate_array(&mut self, kind: ElementsKind, values: &[Val]) -> Val {
        let elements = (!values.is_empty()).then(|| self.allocate_storage(kind, values, values.len()).1);
        let shape = self.vm.instance_shape(Intrinsic::ArrayPrototype, ArrayData::class());
        let header = Object::new_header(shape);
        header.aux.set(kind.0);
        let array = self.allocate_shell(shape, &header, elements);
        self.initialize(Mem::I64, Alias::IMMUTABLE, array, Object::PAYLOAD_OFFSET, 0);
        array
    }

    pub(super) fn record_new_object(&mut self, dst: Reg, values: Span, keys: ConstantId) -> Option<()> {
        let shape = self.vm.literal_shape(self.place.context.code, keys).filter(|&shape| is_inline(shape))?;
        let values: Vec<Val> = values.iter().map(|reg| self.get(reg).val).collect();
        let object = self.allocate_object(shape, &values);
        self.set(dst, object);
        Some(())
    }

    /// An array of the kind that the runtime gives the present values.
    pub(super) fn array_of(&mut self, values: &[Operand]) -> Option<Val> {
        if values.len() > MAX_INLINE_ELEMENTS || values.iter().any(|value| value.seen.is_hole()) {
            return None;
        }
        let kind = values.iter().fold(ElementsKind::INT32, |kind, value| kind.admitting(value.seen));
        let stored: Vec<Val> = values.iter().map(|&value| Some(self.admit(kind, value)?.1)).collect::<Option<_>>()?;
        Some(self.allocate_array(kind, &stored))
    }

    pub(super) fn record_new_array(&mut self, dst: Reg, values: Span) -> Option<()> {
        let values: Vec<Operand> = values.iter().take(MAX_INLINE_ELEMENTS + 1).map(|reg| self.get(reg)).collect();
        self.array_of(&values).map(|array| self.set(dst, array))
    }

    /// A constant literal is allocated after a sample of it.
    pub(super) fn record_literal(&mut self, dst: Reg, id: ConstantId) -> Option<()> {
        let code = self.place.context.code;
        (literal_size(&code.body().bytecode.constants[id as usize])? <= MAX_LITERAL_SIZE).then_some(())?;
        let sample = self.vm.new_literal(code, id).ok()?;
        self.allocate_copy(sample).map(|literal| self.set(dst, literal))
    }

    fn allocate_copy(&mut self, sample: Value) -> Option<Val> {
        let Some(object) = sample.as_object() else { return Some(self.constant(sample).val) };
        let (shape, elements) = (object.shape(), object.element_storage().cells());
        let slots = (0..shape.slot_count()).map(|index| object.slot(index));
        let values: Vec<Val> =
            slots.chain(elements).map(|cell| self.allocate_copy(cell.get())).collect::<Option<_>>()?;
        if object.is_array() {
            let is_plain = object.elements_kind().is_unrestricted() && values.len() <= MAX_INLINE_ELEMENTS;
            is_plain.then(|| self.allocate_array(object.elements_kind(), &values))
        } else {
            (is_inline(shape) && elements.is_empty()).then(|| self.allocate_object(shape, &values))
        }
    }

    pub(super) fn record_new_scope(&mut self, instr: &Instr) -> Option<()> {
        let (dst, info, parent, original) = match instr.op {
            bytecode::Op::NewScope { dst, parent, layout } => {
                (dst, self.place.context.code.body().scopes[layout as usize], self.get(parent).val, None)
            }
            bytecode::Op::CloneScope { scope } => {
                let original = self.get(scope);
                let parent = self.b.load(Mem::I64, Alias::IMMUTABLE, original.val, Scope::PARENT_OFFSET);
                (scope, original.seen.downcast::<Scope>()?.info(), parent, Some(original.val))
            }
            _ => return None,
        };
        let size = Some(size_of::<Scope>() + info.len as usize * 8).filter(|&size| size <= MAX_ALLOC as usize)?;
        // The trace will not count its instances.
        (0..2).for_each(|_| ScopeInfo::count_instance(info, self.vm));
        self.root(info);
        let (alias, offset) = (layout::named(info), |slot: u32| Scope::SLOTS_OFFSET + slot as i32 * 8);
        let scope = self.allocate(size, &Scope::header_for(info), false);
        self.b.store(Mem::I64, Alias::IMMUTABLE, scope, Scope::PARENT_OFFSET, parent);
        for slot in 0..info.len {
            let value = match original {
                Some(original) => self.b.load(Mem::I64, alias, original, offset(slot)),
                None => self.constant(info.initial_value(slot)).val,
            };
            self.b.store(Mem::I64, alias, scope, offset(slot), value);
        }
        self.set(dst, scope);
        Some(())
    }

    pub(super) fn record_closure(&mut self, dst: Reg, scope: Reg, function: u32) -> Option<()> {
        let (code, scope) = (self.place.context.code.inner(self.vm, function), self.get(scope));
        let sample = self.vm.new_closure(code, Value::UNDEFINED);
        let closure = self.allocate_shell(sample.shape(), sample.header(), None);
        let fields = [
            (Closure::CODE_OFFSET, self.cell(code)),
            (Closure::SCOPE_OFFSET, scope.val),
            (Closure::INSTANCE_SHAPE_OFFSET, self.b.u64(0)),
        ];
        for (offset, value) in fields {
            self.b.store(Mem::I64, Alias::IMMUTABLE, closure, offset, value);
        }
        self.set(dst, closure);
        Some(())
    }
}
