//! The keys that `for-in` visits.

use std::collections::HashSet;

use super::{CellKind, JsResult, List, Object, Value, Vm};

/// The state of a `for-in` loop, but for its position: the object, and a list of strings.
/// The list's first item is the shape under which all the keys are known to exist, or `undefined`.
pub struct Enumeration {
    pub object: Value,
    pub keys: List,
}

impl Enumeration {
    pub const FIRST_POSITION: i32 = 1;

    pub fn new(vm: &mut Vm, value: Value) -> JsResult<Enumeration> {
        if value.is_nullish() {
            return Ok(Enumeration { object: value, keys: List::from_slice(vm, &[Value::UNDEFINED]) });
        }
        let object = value.to_object(vm)?;
        let is_plain = |object: Object| object.kind() < CellKind::TypedArray && object.element_storage().is_empty();
        let mut prototypes = std::iter::successors(object.prototype(), |prototype| prototype.prototype());
        let inherits_none = prototypes.all(|prototype| is_plain(prototype) && !prototype.shape().has_enumerable());
        let keys = match object.shape_keys(vm).filter(|_| inherits_none) {
            Some(keys) => keys.list,
            None if inherits_none && object.kind() < CellKind::TypedArray => {
                object.realize(vm);
                // A dictionary gets a new shape when it loses a property, but not when it loses a dense element.
                object.shape().note_cached();
                let witness = if is_plain(object) { Value::cell(object.shape()) } else { Value::UNDEFINED };
                let names = List::from_slice(vm, &[witness]);
                object.append_enumerable_names(vm, names).map(|()| names)?
            }
            None => collect_keys(vm, object)?,
        };
        Ok(Enumeration { object: object.into(), keys })
    }

    /// The next key from `position` on that still exists, and the position after it.
    #[inline]
    pub fn next(&self, vm: &mut Vm, position: i32) -> JsResult<Option<(Value, i32)>> {
        let Some(object) = self.object.as_object() else { return Ok(None) };
        let is_unchanged = self.keys.get(0) == Some(Value::cell(object.shape()));
        for position in position.. {
            let Some(name) = self.keys.get(position as usize) else { break };
            if is_unchanged || name.to_key(vm).and_then(|key| object.has_property(vm, key))? {
                return Ok(Some((name, position + 1)));
            }
        }
        Ok(None)
    }
}

fn collect_keys(vm: &mut Vm, object: Object) -> JsResult<List> {
    let names = List::from_slice(vm, &[Value::UNDEFINED]);
    // The keys of the objects visited so far. They go into a set only if a prototype has something enumerable.
    let (nearer, mut shadowing, mut hashed) = (List::new(vm), HashSet::new(), 0);
    let mut next = Some(object);
    while let Some(holder) = next {
        let has_any = holder.kind() >= CellKind::TypedArray
            || !holder.element_storage().is_empty()
            || holder.shape().has_enumerable();
        next = holder.get_prototype_of(vm)?;
        if !has_any && next.is_none() {
            break;
        }
        let keys = holder.own_keys(vm)?;
        for key in keys.keys().filter(|key| has_any && key.as_symbol().is_none()) {
            if holder.get_own_property(vm, key)?.is_some_and(|property| property.is_enumerable()) {
                nearer.iter().skip(hashed).filter_map(List::from_value).for_each(|keys| shadowing.extend(keys.keys()));
                hashed = nearer.len();
                if hashed == 0 || !shadowing.contains(&key) {
                    let name = key.to_value(vm);
                    names.push(vm, name);
                }
            }
        }
        nearer.push(vm, keys.as_array());
        vm.poll()?;
    }
    Ok(names)
}
