//! Allocation sinking. An object stays *virtual*, a list of the stores made to it, until something needs its address.
//! It is then built on that path alone. If only a snapshot needs it, the guard becomes a branch to a cold block that
//! builds the object and takes the exit.
//!
//! An object is built without a collection in between, so it is young while it is filled and needs no barriers.

use std::ops::Range;
use std::rc::Rc;

use super::copy::{Copier, Value};
use crate::codegen::lir::{Access, Address, Cond, Exit, Kind, MAX_ALLOC, Mem, Op, Type, Val};

/// A store to a virtual object. It keeps the form of its address, on which the rules for aliases depend.
#[derive(Clone, Copy)]
pub struct Field {
    pub access: Access,
    /// From the start of the object to the base.
    pub offset: i32,
    pub index: Option<i32>,
    pub value: Value,
}

impl Field {
    fn bytes(&self) -> Range<i64> {
        let scaled = i64::from(self.index.unwrap_or(0)) * i64::from(self.access.scale);
        let start = i64::from(self.offset) + i64::from(self.access.disp) + scaled;
        start..start + i64::from(self.access.mem.size())
    }

    fn is_float(&self) -> bool {
        self.access.mem.loaded_type() == Type::F64
    }

    /// Equal for fields whose values can meet in one parameter.
    pub fn layout(&self) -> (Range<i64>, bool) {
        (self.bytes(), self.is_float())
    }

    fn overlaps(&self, other: &Field) -> bool {
        self.bytes().start < other.bytes().end && other.bytes().start < self.bytes().end
    }
}

#[derive(Clone)]
pub enum Object {
    /// Where fields overlap, the later one counts.
    Virtual {
        size: u32,
        fields: Rc<Vec<Field>>,
    },
    Built(Val),
}

#[derive(Clone, Default)]
pub struct Heap {
    pub objects: Vec<Object>,
    /// The pointers into built objects that have been computed.
    pub pointers: Vec<(Value, Val)>,
}

impl Heap {
    /// A pointer to the start of an object that has been built is real. One into it becomes so when it is needed.
    #[inline]
    pub fn resolve(&self, value: Value) -> Value {
        let Value::Virtual { object, offset } = value else { return value };
        match self.objects[object as usize] {
            Object::Virtual { .. } => value,
            Object::Built(cell) if offset == 0 => Value::Real(cell),
            Object::Built(_) => {
                self.pointers.iter().rfind(|known| known.0 == value).map_or(value, |p| Value::Real(p.1))
            }
        }
    }

    /// The size and the fields of an object that is still virtual.
    pub fn contents(&self, object: u32) -> Option<(u32, &[Field])> {
        match &self.objects[object as usize] {
            Object::Virtual { size, fields } => Some((*size, fields)),
            Object::Built(_) => None,
        }
    }
}

impl Copier<'_> {
    #[inline]
    pub fn realize(&mut self, value: Value) -> Val {
        match value {
            Value::Real(val) => val,
            Value::Virtual { object, offset } => self.build(object, offset),
        }
    }

    /// Builds an object, and all the virtual objects that it points to.
    fn build(&mut self, object: u32, offset: i32) -> Val {
        let mut unfilled = Vec::new();
        let pointer = self.allocate(object, offset, &mut unfilled);
        while let Some((cell, fields)) = unfilled.pop() {
            for field in fields.iter() {
                let value = match field.value {
                    Value::Real(val) => val,
                    Value::Virtual { object, offset } => self.allocate(object, offset, &mut unfilled),
                };
                let (base, index) = (self.displaced(cell, field.offset), field.index.map(|index| self.b.i32(index)));
                self.emit_access(Address { access: field.access, base, index }, Some(value));
            }
        }
        pointer
    }

    fn allocate(&mut self, object: u32, offset: i32, unfilled: &mut Vec<(Val, Rc<Vec<Field>>)>) -> Val {
        let cell = match self.path.heap.objects[object as usize].clone() {
            Object::Built(cell) => cell,
            Object::Virtual { size, fields } => {
                let cell = self.b.alloc(size);
                (self.path.heap.objects[object as usize], self.shared_exit) = (Object::Built(cell), None);
                unfilled.push((cell, fields));
                cell
            }
        };
        let pointer = self.displaced(cell, offset);
        self.path.heap.pointers.extend((offset != 0).then_some((Value::Virtual { object, offset }, pointer)));
        pointer
    }

    fn displaced(&mut self, cell: Val, offset: i32) -> Val {
        if offset == 0 { cell } else { self.b.binary_imm(Op::Add, cell, offset.into()) }
    }

    /// The object that a value points into and the offset, if the object is still virtual.
    fn pointee(&mut self, old: Val) -> Option<(u32, i32)> {
        match self.tracked.has(old).then(|| self.value(old))? {
            Value::Virtual { object, offset } => self.path.heap.contents(object).map(|_| (object, offset)),
            Value::Real(_) => None,
        }
    }

    fn small_constant(&mut self, old: Val) -> Option<i32> {
        let Value::Real(val) = self.value(old) else { return None };
        self.b.constant_bits(val).filter(|&bits| bits <= MAX_ALLOC.into()).map(|bits| bits as i32)
    }

    /// Does what an instruction does to virtual objects, if it needs no real ones.
    pub fn copy_virtual(&mut self, val: Val) -> bool {
        let (op, args) = (*self.graph.op(val), self.graph.args(val));
        let result = match op {
            Op::Alloc(size) if self.tracked.has(val) => {
                self.path.heap.objects.push(Object::Virtual { size, fields: Rc::default() });
                Some(Value::Virtual { object: self.path.heap.objects.len() as u32 - 1, offset: 0 })
            }
            Op::Add if let Some((object, offset)) = self.pointee(args[0]) => {
                self.small_constant(args[1]).map(|bytes| Value::Virtual { object, offset: offset + bytes })
            }
            Op::Is(kind) => self.pointee(args[0]).map(|_| Value::Real(self.b.i32((kind == Kind::Cell).into()))),
            Op::Cmp(cond @ (Cond::Eq | Cond::Ne)) => match (self.pointee(args[0]), self.pointee(args[1])) {
                (None, None) => None,
                (a, b) => Some(Value::Real(self.b.i32(((a == b) == (cond == Cond::Eq)).into()))),
            },
            Op::Keep | Op::Barrier => return self.pointee(args[0]).is_some(),
            Op::Load(_) => self.locate(val).and_then(|(object, place)| self.load_field(object, &place)),
            Op::Store(access) => {
                let mut value = self.value(args[0]);
                if access.mem.size() < 8 && self.graph.ty(args[0]) == Type::I64 {
                    let whole = self.realize(value);
                    value = Value::Real(self.b.unary(Op::Truncate, whole));
                }
                return self.locate(val).map(|(object, at)| self.store_field(object, Field { value, ..at })).is_some();
            }
            _ => None,
        };
        result.map(|value| self.bind_value(val, value)).is_some()
    }

    /// The virtual object that a load or a store goes to, and a field without a value for the place.
    fn locate(&mut self, val: Val) -> Option<(u32, Field)> {
        let Address { access, base, index } = self.graph.address(val)?;
        let (object, offset) = self.pointee(base)?;
        let index = if let Some(index) = index { Some(self.small_constant(index)?) } else { None };
        Some((object, Field { access, offset, index, value: Value::Real(Val::NONE) }))
    }

    fn load_field(&mut self, object: u32, place: &Field) -> Option<Value> {
        let field = *self.path.heap.contents(object)?.1.iter().rfind(|field| field.overlaps(place))?;
        let (stored, wanted, mem) = (field.bytes(), place.bytes(), place.access.mem);
        let is_part =
            !field.is_float() && !place.is_float() && stored.start <= wanted.start && wanted.end <= stored.end;
        match field.value {
            value if mem == Mem::I64 && field.layout() == place.layout() => Some(value),
            Value::Real(whole) if is_part => {
                let shifted = self.b.binary_imm(Op::Shr, whole, 8 * (wanted.start - stored.start));
                Some(Value::Real(self.b.as_loaded(mem, shifted)))
            }
            Value::Real(whole) if field.layout() == place.layout() => Some(Value::Real(self.b.as_loaded(mem, whole))),
            _ => None,
        }
    }

    fn store_field(&mut self, object: u32, field: Field) {
        self.shared_exit = None;
        if let Object::Virtual { fields, .. } = &mut self.path.heap.objects[object as usize] {
            let fields = Rc::make_mut(fields);
            match fields.iter_mut().rfind(|other| other.overlaps(&field)) {
                Some(same) if same.bytes() == field.bytes() => *same = field,
                _ => fields.push(field),
            }
        }
    }

    pub fn holds_virtual(&mut self, exit: Exit) -> bool {
        self.plan.escapes.is_some() && self.graph.snapshot(exit).iter().any(|&val| self.pointee(val).is_some())
    }

    pub fn guard_with_objects(&mut self, cond: Val, expected: bool, exit: Exit) {
        let Some(here) = self.b.current_block() else { return };
        let (passed, failed) = (self.b.new_block(), self.b.new_block());
        self.b.mark_cold(failed);
        self.branch(cond, if expected { [passed, failed] } else { [failed, passed] });
        self.b.start(failed);
        if let Some((_, join)) = self.shared_exit.filter(|&(shared, _)| shared == exit) {
            self.b.jump(join, &[]);
        } else {
            let (join, path) = (self.b.new_join(&[]), self.path.clone());
            self.b.jump(join, &[]);
            self.b.start_dominated(join, here);
            let copy = self.exit(exit);
            self.b.exit(copy);
            (self.path, self.shared_exit) = (path, Some((exit, join)));
        }
        self.b.start(passed);
    }
}
