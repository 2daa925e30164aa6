//! InternalizeJSONProperty: calls a reviver on each parsed value, innermost first.

use super::parse::{Record, parse_recording};
use crate::builtins::is_array;
use crate::bytecode::Op;
use crate::runtime::{
    Attrs, Code, Descriptor, FastMap, JsResult, JsString, List, Object, Property, PropertyKey, Value, Vm,
};

struct Reviver<'a> {
    function: Value,
    text: JsString,
    /// Empty if the function takes no context.
    records: &'a [Record],
    /// Each record's value and key, where the collector sees them.
    roots: List,
}

pub fn parse_and_revive(vm: &mut Vm, text: JsString, function: Value) -> JsResult<Value> {
    let (mut records, units) = (Vec::new(), text.units(vm));
    let wants_context = takes_three_arguments(vm, function)?;
    let value = parse_recording(vm, units, wants_context.then_some(&mut records))?;
    let roots = List::with_capacity(vm, 2 * records.len());
    for record in &records {
        roots.push(vm, record.value);
        roots.push(vm, record.key.map(PropertyKey::to_compact_value).unwrap_or_default());
    }
    let (holder, key) = (vm.new_object(), vm.key(""));
    holder.add(vm, key, Property::data(value, Attrs::ALL));
    Reviver { function, text, records: &records, roots }.visit(vm, holder, key, records.len().checked_sub(1))
}

/// Whether the function can see a third argument. Few revivers can, and the others need no source text.
fn takes_three_arguments(vm: &mut Vm, function: Value) -> JsResult<bool> {
    let Some(closure) = function.as_object().and_then(Object::as_closure) else { return Ok(true) };
    Code::prepare(closure.code, vm)?;
    let bytecode = &closure.code.body().bytecode;
    Ok(bytecode.parameter_count > 2 || bytecode.ops.iter().any(|op| matches!(op, Op::CollectArguments { .. })))
}

impl Reviver<'_> {
    fn visit(&self, vm: &mut Vm, holder: Object, key: PropertyKey, record: Option<usize>) -> JsResult<Value> {
        vm.check_native_stack()?;
        let value = holder.get(vm, key)?;
        // A value that the reviver has replaced has no source.
        let record =
            record.filter(|&record| self.roots.get(2 * record).is_some_and(|parsed| parsed.same_value(vm, value)));
        if let Some(object) = value.as_object() {
            self.visit_members(vm, object, record)?;
        }
        let name = key.to_value(vm);
        if self.records.is_empty() {
            return vm.call(self.function, holder, &[name, value]);
        }
        let context = vm.new_object();
        if let Some(record) = record.filter(|_| !value.is_object()) {
            let source = self.text.substring(vm, self.records[record].source.clone());
            context.add(vm, "source", Property::data(source, Attrs::ALL));
        }
        vm.call(self.function, holder, &[name, value, context.into()])
    }

    /// The records of the values directly inside this one, in order.
    fn children(&self, record: usize) -> Vec<usize> {
        let before = |next: usize| (next > self.records[record].first).then(|| next - 1);
        let mut children: Vec<usize> =
            std::iter::successors(before(record), |&child| before(self.records[child].first)).collect();
        children.reverse();
        children
    }

    fn visit_members(&self, vm: &mut Vm, object: Object, record: Option<usize>) -> JsResult<()> {
        let children = record.map(|record| self.children(record)).unwrap_or_default();
        if is_array(vm, object.into())? {
            return (0..object.length_of_array_like(vm)?).try_for_each(|index| {
                let key = vm.key(index);
                self.replace(vm, object, key, children.get(index as usize).copied())
            });
        }
        // Of members with one name, the last counts.
        let children: FastMap<_, _> = children.into_iter().map(|child| (self.records[child].key, child)).collect();
        let names = object.enumerable_names(vm)?;
        (0..).map_while(|index| names.dense_element(index)).try_for_each(|name| {
            let key = name.to_key(vm)?;
            self.replace(vm, object, key, children.get(&Some(key)).copied())
        })
    }

    fn replace(&self, vm: &mut Vm, object: Object, key: PropertyKey, record: Option<usize>) -> JsResult<()> {
        match self.visit(vm, object, key, record)?.defined() {
            Some(value) => object.define_own_property(vm, key, Descriptor::data(value, Attrs::ALL))?,
            None => object.delete(vm, key)?,
        };
        vm.poll()
    }
}
