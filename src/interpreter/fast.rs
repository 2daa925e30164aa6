//! The common cases of instructions, which cannot fail. Each notes what it sees in the instruction's profile, and
//! gives `None` or `false` where the slow path must take over.

use std::cell::Cell;

use crate::bytecode::{BinaryOp, Comparison};
use crate::heap::RawCell;
use crate::runtime::{Access, CellKind, Instr, Scope, Seen, Site, Value, Vm, double_arithmetic, int_arithmetic, store};

#[inline(always)]
fn numbers(instr: &Instr, a: Value, b: Value) -> Option<(f64, f64)> {
    let numbers = (a.as_number()?, b.as_number()?);
    instr.note((u32::from(!a.is_int()) * Seen::DOUBLE_A) | (u32::from(!b.is_int()) * Seen::DOUBLE_B));
    Some(numbers)
}

#[inline(always)]
pub fn binary(vm: &mut Vm, instr: &Instr, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
    if let (Some(x), Some(y)) = (a.as_int(), b.as_int()) {
        if let Some(result) = int_arithmetic(op, x, y) {
            return Some(Value::int(result));
        }
        instr.note(Seen::OVERFLOW);
    }
    match numbers(instr, a, b) {
        Some((x, y)) => Some(double_arithmetic(op, x, y)),
        None if op == BinaryOp::Add => concat(vm, a, b).inspect(|_| instr.note(Seen::SLOW)),
        None => None,
    }
}

#[inline(never)]
fn concat(vm: &mut Vm, a: Value, b: Value) -> Option<Value> {
    let (a, b) = (a.as_string()?, b.as_string()?);
    (a.len() + b.len() <= crate::runtime::MAX_STRING_LENGTH).then(|| a.concat(vm, b).ok().map(Value::from))?
}

#[inline(always)]
pub fn compare(instr: &Instr, comparison: Comparison, a: Value, b: Value) -> Option<bool> {
    if let (Some(x), Some(y)) = (a.as_int(), b.as_int()) {
        return Some(comparison.holds_for(Some(x.cmp(&y))));
    }
    if let Some((x, y)) = numbers(instr, a, b) {
        return Some(comparison.holds_for(x.partial_cmp(&y)));
    }
    let has_contents = |value: Value| matches!(value.kind(), Some(CellKind::String | CellKind::BigInt));
    let is_by_identity = match comparison {
        Comparison::StrictEq | Comparison::StrictNe => a == b || !has_contents(a) || !has_contents(b),
        Comparison::Eq | Comparison::Ne => a == b || a.is_object() && b.is_object(),
        _ => false,
    };
    instr.note(Seen::SLOW);
    is_by_identity.then(|| comparison.holds_for((a == b).then_some(std::cmp::Ordering::Equal)))
}

/// The slot that the site's entry names for this value, if the entry applies and is one of a data property.
#[inline(always)]
pub fn cached_slot<'a>(vm: &Vm, site: &Site, object: Value) -> Option<(RawCell, &'a Cell<Value>)> {
    let (cell, entry) = (object.as_cell()?, site.entry.get());
    let is_data =
        entry.access as u8 <= Access::Outside as u8 || entry.access == Access::Fixed && entry.epoch == vm.epoch;
    (cell.word.get() == entry.shape && is_data).then(|| (cell, entry.place(cell)))
}

#[inline(always)]
pub fn set_property(vm: &mut Vm, site: &Site, object: Value, value: Value) -> bool {
    cached_slot(vm, site, object).map(|(cell, place)| store(&mut vm.heap, cell, place, value)).is_some()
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
fn set_other_element(vm: &mut Vm, instr: &Instr, object: crate::runtime::Object, key: Value, value: Value) -> bool {
    let Some(index) = key.as_exact_int().and_then(|index| usize::try_from(index).ok()) else { return false };
    instr.note((u32::from(value.is_double()) * Seen::DOUBLE_A) | (u32::from(!key.is_int()) * Seen::DOUBLE_B));
    if let Some((element, view)) = object.fixed_typed_view(vm) {
        return view.set_number(element, index, value);
    }
    instr.note(u32::from(index >= object.element_storage().len()) * Seen::ABSENT);
    object.try_set_dense(vm, index, value)
}
