//! The names that can continue a dotted path. No script runs to find them: getters and proxies end the search.

use std::iter::successors;

use super::editor::is_word;
use crate::runtime::{Object, Value, Vm};
use crate::sort::Order;
use crate::unicode::Text;

fn chain(object: Option<Object>) -> impl Iterator<Item = Object> {
    successors(object, |object| object.prototype())
}

/// How many bytes of a name `text` ends with, and the sorted names that start so.
pub fn candidates(vm: &mut Vm, text: &str) -> (usize, Vec<String>) {
    let before = text.trim_end_matches(|character| is_word(character) || character == '.');
    let mut parts: Vec<&str> = text[before.len()..].trim_start_matches("...").split('.').collect();
    let prefix = parts.pop().unwrap_or_default();
    let mut holders: Vec<Object> = [vm.global_lexicals()].into_iter().chain(chain(Some(vm.global()))).collect();
    for part in parts {
        let key = vm.intern(Text::from(part).units());
        let property = holders.iter().find_map(|holder| holder.ordinary_get_own_property(vm, key));
        let value = property.filter(|property| property.as_accessor().is_none()).map(|property| property.value);
        holders = chain(value.and_then(Value::present).and_then(|value| value.lookup_start(vm))).collect();
    }
    let keys = holders.into_iter().flat_map(|holder| holder.ordinary_own_keys(vm).keys());
    let names = keys.filter(|key| key.as_atom().is_some()).map(|key| key.to_string());
    let mut names: Vec<String> = names.filter(|name| name.starts_with(prefix) && name.chars().all(is_word)).collect();
    names.order();
    names.dedup();
    (prefix.len(), names)
}
