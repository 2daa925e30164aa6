//! The common cases of instructions, which cannot fail. Each notes what it sees in the instruction's profile, and
//! gives `None` or `false` where the slow path must take over.

use std::cell::Cell;
use std::hint::cold_path;

use crate::bytecode::{BinaryOp, Comparison, Reg};
use crate::heap::RawCell;
use crate::runtime::{
    Access, Closure, Frame, Instr, MAX_STRING_LENGTH, Object, Scope, Seen, Site, Value, Vm, double_arithmetic,
    int_arithmetic, store,
};

#[inline(always)]
fn ints(a: Value, b: Value) -> Option<(i32, i32)> {
    (a.bits() & b.bits() >= Value::INT_TAG).then_some((a.bits() as i32, b.bits() as i32))
}

/// The operands as doubles, if both are numbers. Each combination has its own branch, with constant flags to note.
#[inline(always)]
fn numbers(instr: &Instr, a: Value, b: Value) -> Option<(f64, f64)> {
    let double = |value: Value| f64::from_bits(value.bits().wrapping_sub(Value::DOUBLE_OFFSET));
    if !a.is_number() || !b.is_number() {
        return None;
    }
    Some(match (a.as_int(), b.as_int()) {
        (None, None) => {
            instr.note(Seen::DOUBLE_A | Seen::DOUBLE_B);
            (double(a), double(b))
        }
        (None, Some(y)) => {
            instr.note(Seen::DOUBLE_A);
            (double(a), y.into())
        }
        (Some(x), None) => {
            instr.note(Seen::DOUBLE_B);
            (x.into(), double(b))
        }
        (Some(x), Some(y)) => (x.into(), y.into()),
    })
}

#[inline(always)]
pub fn binary(vm: &mut Vm, instr: &Instr, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
    if let Some((x, y)) = ints(a, b) {
        if let Some(result) = int_arithmetic(op, x, y) {
            return Some(Value::int(result));
        }
        cold_path();
        instr.note(Seen::OVERFLOW);
        return Some(double_arithmetic(op, x.into(), y.into()));
    }
    match numbers(instr, a, b) {
        Some((x, y)) => Some(double_arithmetic(op, x, y)),
        None if op == BinaryOp::Add => concat(vm, instr, a, b),
        None => None,
    }
}

#[inline(never)]
fn concat(vm: &mut Vm, instr: &Instr, a: Value, b: Value) -> Option<Value> {
    instr.note(Seen::SLOW);
    let (a, b) = (a.as_string()?, b.as_string()?);
    (a.len() + b.len() <= MAX_STRING_LENGTH).then(|| a.concat(vm, b).ok().map(Value::from))?
}

#[inline(always)]
fn holds<T: PartialOrd>(comparison: Comparison, (a, b): (T, T)) -> bool {
    match comparison {
        Comparison::Lt => a < b,
        Comparison::Le => a <= b,
        Comparison::Gt => a > b,
        Comparison::Ge => a >= b,
        Comparison::Eq | Comparison::StrictEq => a == b,
        Comparison::Ne | Comparison::StrictNe => a != b,
    }
}

#[inline(always)]
pub fn compare(instr: &Instr, comparison: Comparison, a: Value, b: Value) -> Option<bool> {
    if let Some(ints) = ints(a, b) {
        return Some(holds(comparison, ints));
    }
    if let Some(numbers) = numbers(instr, a, b) {
        return Some(holds(comparison, numbers));
    }
    instr.note(Seen::SLOW);
    let is_equal = match comparison {
        Comparison::Lt | Comparison::Le | Comparison::Gt | Comparison::Ge => return None,
        _ if a == b => true,
        _ if let (Some(a), Some(b)) = (a.as_string(), b.as_string()) => match (a.known_key(), b.known_key()) {
            (Some(a), Some(b)) => a == b,
            _ => (a.len() != b.len()).then_some(false)?,
        },
        Comparison::StrictEq | Comparison::StrictNe => a.as_bigint().is_none().then_some(false)?,
        Comparison::Eq | Comparison::Ne => (a.is_object() && b.is_object()).then_some(false)?,
    };
    Some(is_equal == matches!(comparison, Comparison::Eq | Comparison::StrictEq))
}

#[inline(always)]
pub fn truth(value: Value) -> bool {
    value.as_bool().unwrap_or_else(|| value.to_boolean())
}

/// The slot that the site's entry names for this value, if the entry applies and is one of a data property.
#[inline(always)]
pub fn cached_slot<'a>(vm: &Vm, site: &Site, object: Value) -> Option<(RawCell, &'a Cell<Value>)> {
    let (cell, entry) = (object.as_cell()?, site.entry.get());
    if cell.word.get() != entry.shape {
        return None;
    }
    // Separate tests, so that the commonest kind of entry pays for one branch alone.
    if entry.access == Access::Inline {
        return Some((cell, entry.place(cell)));
    }
    let is_data = entry.access == Access::Outside || (entry.access == Access::Fixed && entry.epoch == vm.epoch);
    is_data.then(|| (cell, entry.place(cell)))
}

#[inline(always)]
pub fn set_property(vm: &mut Vm, site: &Site, object: Value, value: Value) -> bool {
    cached_slot(vm, site, object).map(|(cell, place)| store(&mut vm.heap, cell, place, value)).is_some()
}

/// The `this` of a base constructor that is its own `new.target`, if the shape of its instances is settled.
#[inline(always)]
pub fn new_instance(vm: &mut Vm, constructor: &Closure) -> Option<Object> {
    let shape = constructor.settled_instance_shape()?;
    (shape.slots_wanted.get() <= shape.root.inline_slots).then(|| Object::with_slots(&mut vm.heap, shape, (), &[]))
}

/// The next element of an array that is being iterated by position, if it is there.
#[inline(always)]
pub fn next_element(frame: Frame, state: Reg) -> Option<Value> {
    let position = frame.get(state.plus(1)).as_int()?;
    let element = frame.get(state).as_object()?.dense_element(position as u32 as usize)?;
    frame.set(state.plus(1), position + 1);
    Some(element)
}

/// The holder and slot of a global.
#[inline(always)]
pub fn global_slot<'a>(vm: &Vm, site: &Site) -> Option<(RawCell, &'a Cell<Value>)> {
    let entry = site.entry.get();
    // SAFETY: in its epoch, a global's entry holds the id of its holder and the address of its slot.
    (entry.epoch == vm.epoch)
        .then(|| unsafe { (vm.realm.0.0.sibling(entry.shape), &*(entry.target as *const Cell<Value>)) })
}

#[inline(always)]
pub fn variable(scope: &Scope, slot: u32) -> (RawCell, &Cell<Value>) {
    let address = &raw const *scope as usize;
    // SAFETY: a scope is a cell, and the compiler names only slots that it has.
    unsafe {
        (RawCell::from_address(address), &*((address + size_of::<Scope>()) as *const Cell<Value>).add(slot as usize))
    }
}

#[inline(always)]
pub fn set_variable(vm: &mut Vm, instr: &Instr, scope: &Scope, slot: u32, value: Value, init: bool) -> bool {
    let (owner, place) = variable(scope, slot);
    let is_plain = instr.has_seen(Seen::VARYING) && (init || !place.get().is_hole());
    if is_plain {
        store(&mut vm.heap, owner, place, value);
    }
    is_plain
}

#[inline(always)]
pub fn length(value: Value) -> Option<Value> {
    value.as_string().map(|string| string.len().into()).or_else(|| Some(value.as_object()?.array_length()?.into()))
}

#[inline(always)]
pub fn get_element(vm: &mut Vm, instr: &Instr, object: Value, key: Value) -> Option<Value> {
    if let (Some(object), Some(index)) = (object.as_object(), key.as_int())
        && let Some(element) = object.dense_element(index as u32 as usize)
    {
        instr.note(Seen::elements(object.elements_kind()));
        return Some(element);
    }
    get_other_element(vm, instr, object, key)
}

#[inline(never)]
fn get_other_element(vm: &mut Vm, instr: &Instr, object: Value, key: Value) -> Option<Value> {
    let index = usize::try_from(key.as_exact_int()?).ok()?;
    instr.note(u32::from(!key.is_int()) * Seen::DOUBLE_B);
    let element = match (object.as_object(), object.as_string()) {
        (Some(object), _) => match object.fixed_typed_view(vm) {
            Some((element, view)) if !element.is_bigint() => view.get_number(element, index),
            _ => object.has_only_dense_elements(vm).then(|| object.dense_element(index))?,
        },
        (_, string) => Some(string?.units(vm).get(index).map(|unit| vm.char_string(unit))?.into()),
    };
    instr.note(element.map_or(Seen::ABSENT, |element| u32::from(element.is_double()) * Seen::OVERFLOW));
    Some(element.unwrap_or_default())
}

#[inline(always)]
pub fn set_element(vm: &mut Vm, instr: &Instr, object: Value, key: Value, value: Value) -> bool {
    let Some(object) = object.as_object() else { return false };
    let kind = object.elements_kind();
    if let Some(place) = key.as_int().and_then(|index| object.element_storage().cells().get(index as u32 as usize))
        && kind.is_unrestricted()
        && kind.admitting(value) == kind
        && (vm.no_indexed_prototypes || !place.get().is_hole())
    {
        instr.note(Seen::elements(kind) | (u32::from(value.is_double()) * Seen::DOUBLE_A));
        object.store(&mut vm.heap, place, kind.stored(value));
        return true;
    }
    set_other_element(vm, instr, object, key, value)
}

#[inline(never)]
fn set_other_element(vm: &mut Vm, instr: &Instr, object: Object, key: Value, value: Value) -> bool {
    let Some(index) = key.as_exact_int().and_then(|index| usize::try_from(index).ok()) else { return false };
    instr.note((u32::from(value.is_double()) * Seen::DOUBLE_A) | (u32::from(!key.is_int()) * Seen::DOUBLE_B));
    if let Some((element, view)) = object.fixed_typed_view(vm) {
        return view.set_number(element, index, value);
    }
    instr.note(u32::from(index >= object.element_storage().len()) * Seen::ABSENT);
    object.try_set_dense(vm, index, value)
}
