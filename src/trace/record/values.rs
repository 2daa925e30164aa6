//! The recorder's view of slots and values, and the guards on their types.

use super::{Operand, Recorder};
use crate::bytecode::{Reg, Right};
use crate::codegen::lir::{Alias, Cond, Exit, Kind, Mem, Op, Val};
use crate::heap::{GRANULE, Gc, MAX_HEAP_SIZE};
use crate::runtime::{Assumption, CellKind, JsString, Object, Value};
use crate::trace::layout::{COUNTER, KIND, SHAPE, WORD};
use crate::trace::tree::{Event, ExitKind, Place, RESULT, SideExit, Slot};

/// Read in place of the header of a value that is no cell. Its kind is `Bytes`, which no value has.
static NO_CELL: u64 = 0;

impl Recorder<'_> {
    pub(super) fn event(&mut self, event: Event) {
        self.draft.events.push((self.b.position(), event));
    }

    fn known(&mut self, slot: Slot) -> &mut Option<Val> {
        if self.draft.values.len() <= slot as usize {
            self.draft.values.resize(slot as usize + 16, None);
        }
        &mut self.draft.values[slot as usize]
    }

    pub(super) fn input(&mut self, slot: Slot) -> Val {
        let position = self.b.position();
        let input = self.b.input();
        self.draft.events.push((position, Event::Read(slot, input)));
        input
    }

    pub(super) fn get(&mut self, reg: Reg) -> Operand {
        Operand { val: self.get_slot(self.slot(reg)), seen: self.current_frame().get(reg) }
    }

    pub(super) fn get_slot(&mut self, slot: Slot) -> Val {
        self.known(slot).unwrap_or_else(|| {
            let input = self.input(slot);
            if !self.draft.is_past_entry && self.place.context.caller.is_none() {
                self.draft.entry_values.push((input, slot));
            }
            *self.known(slot).insert(input)
        })
    }

    pub(super) fn right(&mut self, operand: Right) -> Operand {
        match operand {
            Right::Reg(reg) => self.get(reg),
            Right::Imm(imm) => self.constant(imm.into()),
        }
    }

    pub(super) fn set(&mut self, reg: Reg, val: Val) {
        self.write(self.slot(reg), val);
    }

    pub(super) fn write(&mut self, slot: Slot, val: Val) {
        self.event(Event::Write(slot, val));
        if slot != RESULT {
            *self.known(slot) = Some(val);
        }
    }

    pub(super) fn set_constant(&mut self, reg: Reg, value: Value) {
        let constant = self.constant(value);
        self.set(reg, constant.val);
    }

    /// Notes that something else has written these slots in the frame.
    pub(super) fn forget(&mut self, start: Slot, end: Slot) {
        self.event(Event::Forget(start, end));
        self.draft.values.iter_mut().take(end as usize).skip(start as usize).for_each(|value| *value = None);
    }

    /// Gives each number that the last instruction wrote the form that it has on trace, so that what is recorded next
    /// sees what it will see when it runs.
    pub(super) fn align_number_forms(&mut self, end: usize) {
        let writes = self.draft.events[..end].iter().rev().take(2);
        for (slot, val) in
            writes.filter_map(|event| if let Event::Write(slot, val) = event.1 { Some((slot, val)) } else { None })
        {
            if self.draft.values.get(slot as usize) != Some(&Some(val)) || !self.place.is_live(slot, Some(Reg(0))) {
                continue;
            }
            let frame = self.frame.plus(slot as usize);
            let is_double = self.b.known_kind(val, Kind::Double) == Some(true);
            if (is_double
                || self.b.known_kind(val, Kind::Int32) == Some(true)
                || *self.b.graph().op(val) == Op::Box(Kind::Wide))
                && let Some(number) = frame.get(Reg(0)).as_number()
            {
                frame.set(Reg(0), if is_double { Value::double(number) } else { Value::number(number) });
            }
        }
    }

    /// Keeps a cell alive for as long as the tree.
    pub(super) fn root<T>(&mut self, cell: Gc<T>) {
        let mut roots = self.tree.roots.borrow_mut();
        if !roots.iter().rev().take(8).any(|&root| root == cell.raw()) {
            roots.push(cell.raw());
            self.vm.heap.tenure(cell.raw());
        }
    }

    pub(super) fn constant(&mut self, value: Value) -> Operand {
        value.as_cell().inspect(|&cell| self.root(cell));
        Operand { val: self.b.u64(value.bits()), seen: value }
    }

    pub(super) fn cell<T>(&mut self, cell: Gc<T>) -> Val {
        self.constant(Value::cell(cell)).val
    }

    pub(super) fn address<T>(&mut self, pointer: *const T) -> Val {
        self.b.u64(pointer as u64)
    }

    pub(super) fn is_constant(&self, operand: Operand) -> bool {
        self.b.constant_bits(operand.val).is_some()
    }

    pub(super) fn assume(&mut self, assumption: Assumption) {
        self.vm.assume(assumption, self.tree.id);
    }

    /// A new exit of the trace, by its index.
    pub(super) fn side_exit(&mut self, place: Place, kind: ExitKind, reason: &'static str) -> u32 {
        let is_repeat = place.key() == self.place.key();
        let (retries, executed) =
            if is_repeat { (self.retries.saturating_add(1), self.draft.length) } else { (0, self.draft.length + 1) };
        self.draft.exits.push(SideExit {
            place,
            kind,
            reason,
            executed,
            retries,
            count: 0.into(),
            runs: 0.into(),
            is_rare: false.into(),
            is_left_out: false.into(),
            branch: Default::default(),
        });
        self.draft.exits.len() as u32 - 1
    }

    pub(super) fn new_exit(&mut self, place: Place, kind: ExitKind, reason: &'static str) -> Exit {
        let index = self.side_exit(place, kind, reason);
        self.b.new_exit(index, &[])
    }

    /// Unless the condition is as expected, the interpreter does the current instruction.
    pub(super) fn guard(&mut self, condition: Val, expected: bool, reason: &'static str) {
        if self.b.known_truth(condition) != Some(expected) {
            let exit = self.draft.exit.unwrap_or_else(|| self.new_exit(self.place.clone(), ExitKind::Guard, reason));
            self.draft.exit = Some(exit);
            self.b.guard(condition, expected, exit);
            if self.jit.options.fail_guards > 0 {
                self.fail_at_random(exit);
            }
        }
    }

    /// Takes the exit now and then, as a linear congruential sequence decides, which must change nothing.
    #[cold]
    fn fail_at_random(&mut self, exit: Exit) {
        let address = self.address(self.jit.counters.dice.as_ptr());
        let state = self.b.load(Mem::I32, COUNTER, address, 0);
        let state = self.b.binary_imm(Op::Mul, state, 1_664_525);
        let state = self.b.binary_imm(Op::Add, state, 1_013_904_223);
        self.b.store(Mem::I32, COUNTER, address, 0, state);
        let fails =
            self.b.binary_imm(Op::Cmp(Cond::ULe), state, ((u32::MAX / self.jit.options.fail_guards) as i32).into());
        self.b.guard(fails, false, exit);
    }

    pub(super) fn guard_imm(&mut self, cond: Cond, val: Val, imm: i64, reason: &'static str) {
        let condition = self.b.binary_imm(Op::Cmp(cond), val, imm);
        self.guard(condition, true, reason);
    }

    pub(super) fn guard_is(&mut self, kind: Kind, val: Val, reason: &'static str) {
        let condition = self.b.is(kind, val);
        self.guard(condition, true, reason);
    }

    /// Guards that the operand is always the value that it is now, which makes it a constant.
    pub(super) fn pin(&mut self, operand: Operand, reason: &'static str) -> Operand {
        let constant = self.constant(operand.seen);
        let condition = self.b.cmp(Cond::Eq, operand.val, constant.val);
        self.guard(condition, true, reason);
        constant
    }

    pub(super) fn is_value(&mut self, val: Val, value: Value) -> Val {
        self.b.binary_imm(Op::Cmp(Cond::Eq), val, value.bits() as i64)
    }

    pub(super) fn is_nullish(&mut self, val: Val) -> Val {
        if self.is_known_defined(val) {
            return self.b.i32(0);
        }
        let merged = self.b.binary_imm(Op::And, val, !Value::UNDEFINED_BIT as i64);
        self.is_value(merged, Value::NULL)
    }

    fn is_known_defined(&self, val: Val) -> bool {
        [Kind::Number, Kind::Bool, Kind::Cell].into_iter().any(|kind| self.b.known_kind(val, kind) == Some(true))
    }

    pub(super) fn guard_not_hole(&mut self, val: Val, reason: &'static str) {
        if !self.is_known_defined(val) {
            self.guard_imm(Cond::Ne, val, Value::HOLE.bits() as i64, reason);
        }
    }

    pub(super) fn note_kind(&mut self, val: Val, kind: CellKind) -> Val {
        self.draft.kinds.push((val, kind));
        val
    }

    pub(super) fn known_cell_kind(&self, operand: Operand) -> Option<CellKind> {
        let noted = || self.draft.kinds.iter().rev().take(32).find(|noted| noted.0 == operand.val).map(|noted| noted.1);
        if self.is_constant(operand) { operand.seen.kind() } else { noted() }
    }

    /// The kind of a value's cell, or zero if it has none, without a guard.
    pub(super) fn cell_kind(&mut self, operand: Operand) -> Val {
        if let Some(kind) = self.known_cell_kind(operand) {
            return self.b.i32(kind as i32);
        }
        if self.b.known_kind(operand.val, Kind::Cell) == Some(false) {
            return self.b.i32(0);
        }
        let cell = self.cell_or_blank(operand);
        self.b.load(Mem::U8, Alias::IMMUTABLE, cell, KIND)
    }

    /// The address of the value's header, or of a blank one if it is no cell.
    pub(super) fn cell_or_blank(&mut self, operand: Operand) -> Val {
        let (is_cell, none) = (self.b.is(Kind::Cell, operand.val), self.address(&raw const NO_CELL));
        self.b.select(is_cell, operand.val, none)
    }

    pub(super) fn guard_kind(&mut self, operand: Operand, kind: CellKind, reason: &'static str) {
        if self.known_cell_kind(operand) != Some(kind) {
            self.guard_is(Kind::Cell, operand.val, reason);
            let found = self.cell_kind(operand);
            self.guard_imm(Cond::Eq, found, kind as i64, reason);
            self.note_kind(operand.val, kind);
        }
    }

    pub(super) fn is_object(&mut self, operand: Operand) -> Val {
        let kind = self.cell_kind(operand);
        self.b.binary_imm(Op::Cmp(Cond::Ge), kind, CellKind::Object as i64)
    }

    pub(super) fn guard_object(&mut self, operand: Operand) -> Option<Object> {
        let object = operand.seen.as_object()?;
        if self.known_cell_kind(operand).is_none() {
            self.guard_is(Kind::Cell, operand.val, "not an object");
            let is_object = self.is_object(operand);
            self.guard(is_object, true, "not an object");
        }
        Some(object)
    }

    pub(super) fn guard_string(&mut self, operand: Operand) -> Option<JsString> {
        operand.seen.as_string().inspect(|_| self.guard_kind(operand, CellKind::String, "not a string"))
    }

    /// No other kind of cell has a shape's id in its header, so this also shows the value to be an object.
    pub(super) fn guard_shape(&mut self, operand: Operand, object: Object) {
        self.root(object.shape());
        object.shape().note_cached();
        self.guard_is(Kind::Cell, operand.val, "another shape");
        let shape = self.b.load(Mem::I32, SHAPE, operand.val, WORD);
        self.guard_imm(Cond::Eq, shape, object.shape_id().into(), "another shape");
        self.note_kind(operand.val, object.kind());
    }

    /// The address of an object's shape. `any` is some object of the same heap.
    pub(super) fn load_shape(&mut self, object: Val, any: Object) -> Val {
        let id = self.b.load(Mem::U32, SHAPE, object, WORD);
        let offset = self.b.binary_imm(Op::Shl, id, GRANULE.ilog2().into());
        self.b.binary_imm(Op::Add, offset, (any.0.address() & !(MAX_HEAP_SIZE - 1)) as i64)
    }

    pub(super) fn record_check_initialized(&mut self, src: Reg) -> Option<()> {
        let value = self.get(src);
        value.seen.present().map(|_| self.guard_not_hole(value.val, "not initialized"))
    }

    pub(super) fn record_check_unbound(&mut self, this: Reg) -> Option<()> {
        let value = self.get(this);
        value.seen.is_hole().then(|| _ = self.pin(value, "a second call of `super`"))
    }

    pub(super) fn record_check_derived_result(&mut self, src: Reg) -> Option<()> {
        let value = self.get(src);
        self.guard_object(value).map(drop)
    }

    pub(super) fn record_check_destructurable(&mut self, src: Reg) -> Option<()> {
        let value = self.get(src);
        value.seen.as_cell().map(|_| self.guard_is(Kind::Cell, value.val, "not an object"))
    }

    pub(super) fn record_coerce_this(&mut self, this: Reg) -> Option<()> {
        let value = self.get(this);
        if !value.seen.is_nullish() {
            return self.guard_object(value).map(drop);
        }
        let is_nullish = self.is_nullish(value.val);
        self.guard(is_nullish, true, "a `this`");
        let global = self.vm.global();
        self.set_constant(this, global.into());
        Some(())
    }

    pub(super) fn record_to_key(&mut self, dst: Reg, src: Reg) -> Option<()> {
        let key = self.get(src);
        if key.seen.is_number() {
            self.guard_is(Kind::Number, key.val, "not a number")
        } else {
            self.guard_string(key).map(drop)?
        }
        self.set(dst, key.val);
        Some(())
    }
}
