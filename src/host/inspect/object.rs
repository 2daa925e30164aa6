//! What all objects have in common: a class name, a depth limit and properties.

use super::layout::Outline;
use super::special::Contents;
use super::{Inspector, Style};
use crate::runtime::{JsResult, List, Object, PropertyKey, TypedArray, Value, Vm, WellKnown};
use crate::sort::Order;

/// What an object is called.
pub(super) struct Title {
    /// `None` for an object without a prototype.
    pub constructor: Option<String>,
    /// `Symbol.toStringTag`, where it adds something.
    pub tag: String,
}

impl Title {
    /// Such as `Map(2)` or `Object [Math]`. `class` names an object that has no prototype.
    pub fn text(&self, class: &str, size: Option<usize>) -> String {
        let size = size.map(|size| format!("({size})")).unwrap_or_default();
        let (name, text) = match &self.constructor {
            Some(name) => (&**name, format!("{name}{size}")),
            None => (class, format!("[{class}{size}: null prototype]")),
        };
        if self.tag.is_empty() || name.contains(&self.tag) { text } else { format!("{text} [{}]", self.tag) }
    }

    pub fn is_just(&self, class: &str) -> bool {
        self.constructor.as_deref() == Some(class) && self.tag.is_empty()
    }
}

/// The own keys that are no indices, found without visiting the elements.
pub fn named_keys(vm: &mut Vm, list: Object) -> List {
    let (keys, length) = (List::new(vm), list.is_array().then_some(vm.names.length));
    let stored =
        list.shape().properties().map(|(key, _)| key).filter(|key| key.as_index().is_none() && !key.is_private());
    length.into_iter().chain(stored).for_each(|key| keys.push_key(vm, key));
    keys
}

impl Inspector<'_> {
    pub(super) fn object(&mut self, object: Object, level: usize) -> JsResult<String> {
        let (title, keys) = (self.title(object, level)?, self.shown_keys(object)?);
        let (mut outline, contents) = self.classify(object, &title, keys)?;
        if keys.is_empty() && contents.is_empty() {
            let Outline { base, open, is_list, .. } = outline;
            return Ok(if base.is_empty() { open + if is_list { "]" } else { "}" } } else { base });
        }
        if level as f64 > self.options.depth {
            let name = title.text(object.class().name, None);
            return Ok(
                self.styled(if title.constructor.is_some() { format!("[{name}]") } else { name }, Style::Special)
            );
        }
        self.ancestors.push(object);
        self.latest_level = level;
        self.contents(object, contents, &mut outline, level)?;
        let first_property = outline.entries.len();
        for key in keys.keys() {
            outline.entries.push(self.property(object, key, level)?);
            outline.is_numeric = false;
        }
        self.ancestors.pop();
        if self.options.sorted {
            outline.entries[if outline.is_list { first_property } else { 0 }..].order();
        }
        if let Some(index) = self.circular.iter().position(|&known| known == object) {
            let reference = self.styled(format!("<ref *{}>", index + 1), Style::Special);
            outline.base = if outline.base.is_empty() { reference } else { format!("{reference} {}", outline.base) };
        }
        Ok(self.lay_out(outline, level))
    }

    fn title(&mut self, object: Object, level: usize) -> JsResult<Title> {
        let constructor = self.constructor_name(object, level)?;
        let key = self.vm.key(WellKnown::ToStringTag);
        let own = object.get_own_property(self.vm, key)?;
        let is_listed = own.is_some_and(|tag| tag.is_enumerable() || self.options.show_hidden);
        let tag = object.get(self.vm, key)?.as_string().filter(|_| !is_listed);
        Ok(Title { constructor, tag: tag.map(|tag| tag.to_rust(self.vm)).unwrap_or_default() })
    }

    /// The name of the nearest constructor of which the object is an instance.
    fn constructor_name(&mut self, object: Object, level: usize) -> JsResult<Option<String>> {
        let (vm, Some(parent)) = (&mut *self.vm, object.prototype()) else { return Ok(None) };
        let key = vm.key("constructor");
        for holder in std::iter::successors(Some(object), |holder| holder.prototype()) {
            let property = holder.ordinary_get_own_property(vm, key);
            if let Some(function) = property.and_then(|property| property.value.as_object())
                && function.is_callable()
                && let Some(name) = function.get(vm, "name")?.as_string().filter(|name| !name.is_empty())
                && let Some(prototype) = function.peek(vm, "prototype").and_then(Value::as_object)
                && object.inherits_from(vm, prototype)?
            {
                return Ok(Some(name.to_rust(vm)));
            }
        }
        self.vm.check_native_stack()?;
        let options = super::Options { depth: -1.0, custom: false, ..self.options };
        let parent = match level as f64 > self.options.depth {
            true => "Complex prototype".into(),
            false => super::inspect(self.vm, parent.into(), options)?,
        };
        Ok(Some(format!("{} <{parent}>", object.class().name)))
    }

    /// The own keys to list as properties, which leaves out the elements of a list.
    fn shown_keys(&mut self, object: Object) -> JsResult<List> {
        let vm = &mut *self.vm;
        let is_list =
            object.is_array() || TypedArray::of(object).is_some() || Value::from(object).unwrapped(vm).is_string();
        let (all, shown) = (if is_list { named_keys(vm, object) } else { object.own_keys(vm)? }, List::new(vm));
        for key in all.keys() {
            let is_enumerable = match object.get_own_property(vm, key) {
                Ok(property) => property.is_some_and(|property| property.is_enumerable()),
                // An export of a module that is not yet initialized.
                Err(throw) => vm.catch(throw).map(|_| false)?,
            };
            if is_enumerable || self.options.show_hidden {
                shown.push_key(vm, key);
            }
        }
        Ok(shown)
    }

    fn property(&mut self, object: Object, key: PropertyKey, level: usize) -> JsResult<String> {
        let is_enumerable = object.get_own_property(self.vm, key)?.is_some_and(|property| property.is_enumerable());
        let is_dense = self.options.is_dense_layout();
        self.indentation += usize::from(is_dense);
        let value = self.property_value(object, key, level)?;
        self.indentation -= usize::from(is_dense);
        let is_long = is_dense && super::display_width(&value) as f64 > self.options.break_length;
        let gap = if is_long { &self.new_line(3) } else { " " };
        Ok([&self.key(key, is_enumerable), ":", gap, &value].concat())
    }

    pub(super) fn property_value(&mut self, object: Object, key: PropertyKey, level: usize) -> JsResult<String> {
        let Some(property) = object.get_own_property(self.vm, key)? else { return self.primitive(Value::UNDEFINED) };
        let Some(accessor) = property.as_accessor() else { return self.nested(property.value, level) };
        let label = match (accessor.getter.is_undefined(), accessor.setter.is_undefined()) {
            (false, false) => "Getter/Setter",
            (false, true) => "Getter",
            (true, false) => "Setter",
            (true, true) => return self.primitive(Value::UNDEFINED),
        };
        if !self.options.getters || accessor.getter.is_undefined() {
            return Ok(self.styled(format!("[{label}]"), Style::Special));
        }
        let value = property.read(self.vm, object.into())?;
        let text = self.nested(value, level)?;
        Ok(if value.is_object() { format!("[{label}] {text}") } else { format!("[{label}: {text}]") })
    }

    /// Adds the entries that come before the properties.
    fn contents(&mut self, object: Object, contents: Contents, outline: &mut Outline, level: usize) -> JsResult<()> {
        let limit = self.options.max_array_length as usize;
        let mut left = 0;
        match contents {
            Contents::None => {}
            Contents::Note(note) => outline.entries.push(self.styled(note, Style::Special)),
            Contents::Labelled(parts) => {
                for (label, value) in parts.into_iter().flatten() {
                    outline.entries.push(format!("{label}{}", self.nested(value, level)?));
                }
            }
            Contents::Bytes(span) => {
                let digits: Vec<_> =
                    span.clip(0..limit).get::<u8>(self.vm).iter().map(|byte| format!("{byte:02x}")).collect();
                let rest = (span.len() > limit).then(|| super::more(span.len() - limit, "byte"));
                let text = digits.into_iter().chain(rest).collect::<Vec<_>>().join(" ");
                outline.entries.push(format!("{}: <{text}>", self.styled("[Uint8Contents]", Style::Special)));
                outline.entries.push(format!("[byteLength]: {}", self.primitive(span.len().into())?));
            }
            Contents::Elements(len) => left = self.elements(object, len, outline, level)?,
            Contents::Values(values) => {
                for value in values.iter().take(limit) {
                    outline.entries.push(self.nested(value, level)?);
                }
                left = values.len().saturating_sub(limit);
            }
            Contents::Pairs(parts) => {
                for index in 0..limit.min(parts.len() / 2) {
                    let [key, value] = [0, 1].map(|part| parts.get(2 * index + part).unwrap_or_default());
                    outline.entries.push(format!("{} => {}", self.nested(key, level)?, self.nested(value, level)?));
                }
                left = (parts.len() / 2).saturating_sub(limit);
            }
        }
        outline.is_cut = left > 0;
        outline.entries.extend(outline.is_cut.then(|| super::more(left, "item")));
        Ok(())
    }

    /// Lists the elements of an array or typed array, with one entry for each run of holes. Gives how many are left.
    fn elements(&mut self, array: Object, len: usize, outline: &mut Outline, level: usize) -> JsResult<usize> {
        let (mut index, mut present) = (0, None);
        while index < len && (outline.entries.len() as f64) < self.options.max_array_length {
            let key = PropertyKey::index(index as u32);
            if array.has_own_property(self.vm, key)? {
                outline.entries.push(self.property_value(array, key, level)?);
                index += 1;
                continue;
            }
            let keys = *present.get_or_insert_with(|| array.ordinary_own_keys(self.vm));
            let next = keys.keys().map_while(PropertyKey::as_index).find(|&next| next as usize > index);
            let holes = next.map_or(len, |next| next as usize) - index;
            let text = format!("<{holes} empty item{}>", if holes == 1 { "" } else { "s" });
            outline.entries.push(self.styled(text, Style::Undefined));
            index += holes;
        }
        let is_number = |value: Value| value.is_number() || value.as_bigint().is_some();
        let count = outline.entries.len() + usize::from(index < len);
        outline.is_numeric =
            !array.is_array() || (0..count).all(|index| array.dense_element(index).is_some_and(is_number));
        Ok(len.saturating_sub(index))
    }
}
