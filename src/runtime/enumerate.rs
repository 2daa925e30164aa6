//! The keys that `for-in` visits.

use super::{CellKind, FastSet, JsResult, List, Object, Value, Vm};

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
        let is_ordinary = |object: Object| object.kind() < CellKind::TypedArray;
        let has_any = |object: Object| !object.element_storage().is_empty() || object.shape().has_enumerable();
        let inherits_none = object.prototypes().all(|prototype| is_ordinary(prototype) && !has_any(prototype));
        let keys = match inherits_none.then(|| object.shape_names(vm)).flatten() {
            Some(keys) => keys,
            None if is_ordinary(object) && object.prototypes().all(is_ordinary) => {
                let names = List::with_capacity(vm, 8 + object.element_storage().len());
                names.push(vm, Value::UNDEFINED);
                for holder in [object].into_iter().chain(object.prototypes()).filter(|&holder| has_any(holder)) {
                    append_unshadowed(vm, names, object, holder)?;
                }
                names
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

/// Appends the enumerable strings of `holder`, but for those that are found sooner from `object`.
fn append_unshadowed(vm: &mut Vm, names: List, object: Object, holder: Object) -> JsResult<()> {
    if holder == object && !object.element_storage().is_empty() {
        return object.append_enumerable_names(vm, names);
    }
    let own = holder.enumerable_names(vm)?;
    for name in (0..).map_while(|index| own.dense_element(index)) {
        let key = name.to_key(vm)?;
        let mut nearer = [object].into_iter().chain(object.prototypes()).take_while(|&nearer| nearer != holder);
        if nearer.all(|nearer| nearer.ordinary_get_own_property(vm, key).is_none()) {
            names.push(vm, name);
        }
    }
    vm.poll()
}

/// For a chain with exotic objects, which are asked about each key only once.
fn collect_keys(vm: &mut Vm, object: Object) -> JsResult<List> {
    let names = List::from_slice(vm, &[Value::UNDEFINED]);
    // The keys of the objects visited so far. They go into a set only if a prototype has something enumerable.
    let (nearer, mut shadowing, mut hashed) = (List::new(vm), FastSet::default(), 0);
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
