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
    self, CAPACITY, ELEMENT, ELEMENTS_KIND, ELEMENTS_POINTER, FLAGS, KIND, LENGTH, SHAPE, SLOTS_POINTER, WORD,
};

pub(super) const MAX_INLINE_ELEMENTS: usize = (MAX_ALLOC as usize - Storage::PREFIX) / 8;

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

    /// An array of at most [`MAX_INLINE_ELEMENTS`] values, in the form in which this kind stores them.
    pub(super) fn allocate_array(&mut self, kind: ElementsKind, values: &[Val]) -> Val {
        let elements = (!values.is_empty()).then(|| {
            let (size, capacity) = Storage::size_for(values.len());
            let cell = self.allocate(size, &Header::new(CellKind::Values as u8, capacity, 0, 0), false);
            let data = self.b.binary_imm(Op::Add, cell, Storage::PREFIX as i64);
            self.initialize(Mem::U31, LENGTH, data, Storage::LEN_OFFSET, values.len() as u64);
            self.initialize(Mem::U31, CAPACITY, data, Storage::CAPACITY_OFFSET, capacity.into());
            for (&value, index) in values.iter().zip(0..) {
                let index = self.b.i32(index);
                self.b.store_element(Mem::I64, ELEMENT, data, index, 0, value);
            }
            data
        });
        let shape = self.vm.instance_shape(Intrinsic::ArrayPrototype, ArrayData::class());
        let header = Object::new_header(shape);
        header.aux.set(kind.0);
        let array = self.allocate_shell(shape, &header, elements);
        self.initialize(Mem::I64, Alias::IMMUTABLE, array, Object::PAYLOAD_OFFSET, 0);
        array
    }

    fn literal_shape(&mut self, keys: ConstantId) -> Option<Gc<Shape>> {
        let shape = self.vm.literal_shape(self.place.context.code, keys)?;
        (shape.slot_count() <= shape.root.inline_slots.into() && u32::from(shape.object_size) <= MAX_ALLOC)
            .then_some(shape)
    }

    pub(super) fn record_new_object(&mut self, dst: Reg, values: Span, keys: ConstantId) -> Option<()> {
        let shape = self.literal_shape(keys)?;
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

    /// A constant literal that holds primitives only.
    pub(super) fn record_literal(&mut self, dst: Reg, id: ConstantId) -> Option<()> {
        let code = self.place.context.code.get();
        let (keys, items) = match &code.body().bytecode.constants[id as usize] {
            Constant::Array(items) => (None, items),
            Constant::Object { keys, values } => (Some(*keys), values),
            _ => return None,
        };
        let mut primitive =
            |item| self.vm.primitive_constant(item, &code.info.source).present().map(|value| self.constant(value));
        let values: Vec<Operand> =
            items.iter().take(MAX_INLINE_ELEMENTS + 1).map(&mut primitive).collect::<Option<_>>()?;
        let literal = match keys {
            Some(keys) => {
                let shape = self.literal_shape(keys)?;
                self.allocate_object(shape, &values.iter().map(|value| value.val).collect::<Vec<_>>())
            }
            None => self.array_of(&values)?,
        };
        self.set(dst, literal);
        Some(())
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
