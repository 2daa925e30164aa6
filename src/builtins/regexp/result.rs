//! The objects that describe a match.

use super::pattern::Shapes;
use super::search::Search;
use crate::regexp::Flags;
use crate::runtime::{Attrs, Object, Property, Value, Vm};

impl Search<'_> {
    /// The array that `exec` returns for the latest match.
    pub fn result(&self, vm: &mut Vm) -> Object {
        let (matcher, subject) = (self.compiled.matcher.borrow(), self.subject);
        let index = matcher.group(0).map_or(0, |range| range.start);
        let groups = self.named(vm, |vm, group| self.group_value(vm, group));
        let shape = Shapes::current(vm).result;
        let slots = [Value::int(index as i32), subject.into(), groups];
        let array = vm.new_array_from_fn(shape, &slots, self.group_count(), |vm, group| {
            matcher.group(group).map_or(Value::UNDEFINED, |range| subject.substring(vm, range).into())
        });
        if self.has(Flags::HAS_INDICES) {
            let indices = self.indices(vm);
            array.add(vm, "indices", Property::data(indices, Attrs::ALL));
        }
        array
    }

    /// MakeMatchIndicesIndexPairArray.
    #[cold]
    fn indices(&self, vm: &mut Vm) -> Object {
        let mut pair = |group| self.group(group).map(|range| vm.new_array(&[range.start.into(), range.end.into()]));
        let pairs: Vec<_> =
            (0..self.group_count()).map(|group| pair(group).map_or(Value::UNDEFINED, Value::from)).collect();
        let (array, groups) = (vm.new_array(&pairs), self.named(vm, |_, group| pairs[group]));
        array.add(vm, "groups", Property::data(groups, Attrs::ALL));
        array
    }

    /// An object with a value for each group name, or `undefined` if the pattern has none.
    #[inline]
    pub fn named(&self, vm: &mut Vm, value_of: impl Fn(&mut Vm, usize) -> Value) -> Value {
        if self.compiled.regexp.names().is_empty() { Value::UNDEFINED } else { self.named_object(vm, &value_of) }
    }

    fn named_object(&self, vm: &mut Vm, value_of: &dyn Fn(&mut Vm, usize) -> Value) -> Value {
        let object = self.pattern.new_groups(vm);
        for (slot, named) in (0..).zip(self.compiled.regexp.names()) {
            let value = self.group_among(&named.groups).map_or(Value::UNDEFINED, |group| value_of(vm, group));
            object.store(&mut vm.heap, object.slot(slot), value);
        }
        object.into()
    }

    /// Which of the groups that share a name took part in the latest match.
    pub fn group_among(&self, groups: &[u32]) -> Option<usize> {
        groups.iter().map(|&group| group as usize).find(|&group| self.group(group).is_some())
    }
}
