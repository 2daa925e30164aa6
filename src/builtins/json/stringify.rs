//! Values to JSON text.
//!
//! Objects of one shape have the same members, so a *plan* holds each one's slot and quoted name. It is followed
//! for as long as the object keeps that shape.

use std::fmt::Write;
use std::rc::Rc;

use super::RawJson;
use super::scan::{ESCAPES, Unit};
use crate::builtins::is_array;
use crate::heap::Gc;
use crate::number::{self, Buffer};
use crate::runtime::{
    Attrs, CellKind, FastMap, Intrinsic, JsResult, JsString, List, Object, PropertyKey, Protector, Shape, Throw,
    Unpacked, Value, Vm,
};
use crate::unicode::{self, Text, Units};
use crate::{error, throw, traced, with_units};

const PLAN_BITS: u32 = 7;
/// To this depth, a cycle is found by a linear search.
const SEARCHED_DEPTH: usize = 32;
const MAX_GAP: usize = 10;

static NO_TO_JSON: Protector = Protector {
    id: 14,
    original: &[],
    absent: &[(Intrinsic::ObjectPrototype, "toJSON"), (Intrinsic::ArrayPrototype, "toJSON")],
};

traced! {
    struct PlannedMember {
        key: PropertyKey,
        /// For a plain data property.
        slot: Option<u32>,
        /// `"name":`
        label: Text,
    }

    struct Plan {
        shape: Gc<Shape>,
        has_to_json: bool,
        members: Vec<PlannedMember>,
    }

    struct Plans {
        by_shape: [Option<Rc<Plan>>; 1 << PLAN_BITS],
    }
}

impl Default for Plans {
    fn default() -> Plans {
        Plans { by_shape: [const { None }; _] }
    }
}

impl Plan {
    /// The plan for an ordinary object without elements whose shape is shared.
    #[inline]
    fn of(vm: &mut Vm, object: Object) -> Option<Rc<Plan>> {
        let shape = object.shape();
        if !object.is::<()>() || shape.is_dictionary || !object.element_storage().is_empty() {
            return None;
        }
        let slot = (object.shape_id().wrapping_mul(0x9E37_79B1) >> (32 - PLAN_BITS)) as usize;
        let known = vm.state::<Plans>().by_shape[slot].as_ref().filter(|plan| plan.shape == shape).cloned();
        known.or_else(|| {
            let plan = Rc::new(Plan::new(vm, shape));
            Some(vm.state::<Plans>().by_shape[slot].insert(plan).clone())
        })
    }

    #[cold]
    fn new(vm: &mut Vm, shape: Gc<Shape>) -> Plan {
        let members =
            shape.properties().filter(|(_, slot)| slot.attrs.has(Attrs::ENUMERABLE)).filter_map(|(key, slot)| {
                let mut label = Text::new();
                quote(vm, &mut label, key.as_atom()?).ok()?;
                label.push(b':'.into());
                Some(PlannedMember {
                    key,
                    slot: (!slot.attrs.has(Attrs::ACCESSOR | Attrs::LAZY)).then_some(slot.index),
                    label,
                })
            });
        let members = members.collect();
        Plan { shape, has_to_json: shape.find(vm.key("toJSON")).is_some(), members }
    }
}

/// QuoteJSONString.
#[inline]
fn quote(vm: &mut Vm, out: &mut Text, text: JsString) -> JsResult<()> {
    out.push(b'"'.into());
    with_units!(text.units(vm), |text| {
        let mut rest = text;
        loop {
            let (plain, special) = rest.split_at(Unit::plain_run(rest));
            out.push_units(Unit::units(plain));
            if special.is_empty() {
                break;
            }
            rest = &special[escape(out, Unit::units(special))..];
            vm.check_text(out)?;
        }
    });
    out.push(b'"'.into());
    Ok(())
}

/// Writes the first character of `text`, which is not plain, and gives its length.
fn escape(out: &mut Text, text: Units) -> usize {
    let unit = text.at(0);
    if unicode::is_lead_surrogate(unit.into())
        && text.get(1).is_some_and(|next| unicode::is_trail_surrogate(next.into()))
    {
        out.push_units(text.slice(0..2));
        return 2;
    }
    match ESCAPES.iter().find(|escape| unit == escape.1.into()) {
        Some(&(letter, _)) => [b'\\', letter].into_iter().for_each(|byte| out.push(byte.into())),
        None => _ = write!(out, "\\u{unit:04x}"),
    }
    1
}

struct Serializer<'a> {
    vm: &'a mut Vm,
    out: Text,
    gap: Text,
    replacer: Option<Value>,
    allowed: Option<List>,
    /// The objects being written, each under its key. The native stack holds them too, which keeps them alive.
    open: Vec<(Object, PropertyKey)>,
    /// Where in `open` those beyond [`SEARCHED_DEPTH`] are.
    deep: FastMap<Object, usize>,
}

/// `JSON.stringify`.
pub fn stringify_json(vm: &mut Vm, value: Value, replacer: Value, space: Value) -> JsResult<Option<JsString>> {
    let allowed = match replacer.as_object() {
        Some(list) if !list.is_callable() && is_array(vm, replacer)? => Some(allowed_keys(vm, list)?),
        _ => None,
    };
    let gap = match unwrap(vm, space)?.unpack() {
        Unpacked::Number(count) => Text::from_latin1(vec![b' '; (count as usize).min(MAX_GAP)]),
        Unpacked::String(gap) => gap.units(vm).slice(0..gap.len().min(MAX_GAP)).into(),
        _ => Text::new(),
    };
    let (replacer, holder, key) = (replacer.is_callable().then_some(replacer), vm.new_object(), vm.key(""));
    if replacer.is_some() {
        holder.create_data_property(vm, key, value)?;
    }
    let mut serializer = Serializer {
        vm,
        out: Text::with_capacity(256),
        gap,
        replacer,
        allowed,
        open: Vec::new(),
        deep: FastMap::default(),
    };
    let is_written = serializer.value(holder, key, value)?;
    let out = serializer.out;
    vm.check_text(&out)?;
    Ok(is_written.then(|| vm.string(&out)))
}

fn allowed_keys(vm: &mut Vm, list: Object) -> JsResult<List> {
    let (keys, mut seen) = (List::new(vm), FastMap::default());
    for index in 0..list.length_of_array_like(vm)? {
        let item = list.get(vm, index)?;
        if let Unpacked::String(_) | Unpacked::Number(_) = item.unwrapped(vm).unpack() {
            let key = Value::from(item.to_string(vm)?).to_key(vm)?;
            if seen.insert(key, ()).is_none() {
                keys.push_key(vm, key);
            }
        }
        vm.poll()?;
    }
    Ok(keys)
}

/// The primitive that a wrapper object stands for, or else the value itself.
fn unwrap(vm: &mut Vm, value: Value) -> JsResult<Value> {
    let primitive = value.unwrapped(vm);
    match primitive.unpack() {
        Unpacked::Number(_) => value.to_number(vm).map(Value::from),
        Unpacked::String(_) => value.to_string(vm).map(Value::from),
        Unpacked::Symbol(_) => Ok(value),
        _ => Ok(primitive),
    }
}

impl Serializer<'_> {
    #[inline(always)]
    fn write(&mut self, ascii: &str) {
        self.out.push_units(Units::Latin1(ascii.as_bytes()));
    }

    /// SerializeJSONProperty. Returns whether the value has a JSON form.
    #[inline(always)]
    fn value(&mut self, holder: Object, key: PropertyKey, value: Value) -> JsResult<bool> {
        if self.replacer.is_none() && !value.is_object() && value.as_bigint().is_none() {
            return self.primitive(value);
        }
        self.replaceable(holder, key, value)
    }

    fn primitive(&mut self, value: Value) -> JsResult<bool> {
        if let Some(string) = value.as_string() {
            quote(self.vm, &mut self.out, string)?;
        } else if let Some(int) = value.as_int() {
            self.write(number::format_int(int, &mut Buffer::default()));
        } else {
            match value.unpack() {
                Unpacked::Number(number) if number.is_finite() => {
                    self.write(number::format(number, &mut Buffer::default()))
                }
                Unpacked::Number(_) | Unpacked::Null => self.write("null"),
                Unpacked::Bool(true) => self.write("true"),
                Unpacked::Bool(false) => self.write("false"),
                Unpacked::BigInt(_) => throw!(self.vm, TypeError, "Do not know how to serialize a BigInt"),
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Whether a look at the shape tells that the object has no `toJSON`.
    #[inline]
    fn lacks_to_json(&mut self, object: Object, plan: Option<&Plan>) -> bool {
        let (prototype, may_have_own) = match plan {
            Some(plan) => (Intrinsic::ObjectPrototype, plan.has_to_json),
            None => (Intrinsic::ArrayPrototype, !object.is_array() || object.shape().slot_count() > 0),
        };
        !may_have_own && object.prototype() == Some(self.vm.intrinsic(prototype)) && self.vm.holds(&NO_TO_JSON)
    }

    fn replaceable(&mut self, holder: Object, key: PropertyKey, mut value: Value) -> JsResult<bool> {
        let mut plan = value.as_object().and_then(|object| Plan::of(self.vm, object));
        let is_plain = value.as_object().is_some_and(|object| self.lacks_to_json(object, plan.as_deref()));
        if !is_plain || self.replacer.is_some() {
            value = self.replace(holder, key, value)?;
            plan = value.as_object().and_then(|object| Plan::of(self.vm, object));
        }
        match value.as_object() {
            None => return self.primitive(value),
            Some(object) if object.is_callable() => return Ok(false),
            Some(object) => match object.data::<RawJson>(self.vm).map(|raw| raw.text) {
                Some(text) => self.out.push_units(text.units(self.vm)),
                None => self.container(object, key, plan.as_deref())?,
            },
        }
        Ok(true)
    }

    #[inline(never)]
    fn replace(&mut self, holder: Object, key: PropertyKey, mut value: Value) -> JsResult<Value> {
        let vm = &mut *self.vm;
        if (value.is_object() || value.as_bigint().is_some())
            && let name = vm.key("toJSON")
            && let to_json = match value.as_object() {
                Some(object) => vm.get_shared(object, name)?,
                None => value.get(vm, name)?,
            }
            && to_json.is_callable()
        {
            let name = key.to_value(vm);
            value = vm.call(to_json, value, &[name])?;
        }
        if let Some(replacer) = self.replacer {
            let name = key.to_value(vm);
            value = vm.call(replacer, holder, &[name, value])?;
        }
        unwrap(vm, value)
    }

    #[inline(always)]
    fn container(&mut self, object: Object, key: PropertyKey, plan: Option<&Plan>) -> JsResult<()> {
        self.vm.check_native_stack()?;
        let depth = self.open.len();
        let shallow = self.open.iter().take(SEARCHED_DEPTH).position(|open| open.0 == object);
        if let Some(start) = shallow.or_else(|| (depth >= SEARCHED_DEPTH).then(|| self.deep.insert(object, depth))?) {
            return Err(self.circular(start, key));
        }
        self.open.push((object, key));
        let is_list = object.is_array() || object.kind() == CellKind::Exotic && is_array(self.vm, object.into())?;
        self.out.push(if is_list { b'[' } else { b'{' }.into());
        let start = self.out.len();
        match plan.filter(|_| self.allowed.is_none()) {
            Some(plan) => self.planned_members(object, plan)?,
            None if is_list => self.elements(object)?,
            None => self.members(object)?,
        }
        self.open.pop();
        if depth >= SEARCHED_DEPTH {
            self.deep.remove(&object);
        }
        if self.out.len() > start {
            self.new_line();
        }
        self.out.push(if is_list { b']' } else { b'}' }.into());
        Ok(())
    }

    #[inline(always)]
    fn new_line(&mut self) {
        if !self.gap.is_empty() {
            self.out.push(b'\n'.into());
            (0..self.open.len()).for_each(|_| self.out.push_units(self.gap.units()));
        }
    }

    /// Starts an item of the container whose contents start at `start`.
    #[inline(always)]
    fn separate(&mut self, start: usize) -> JsResult<()> {
        self.vm.check_text(&self.out)?;
        if self.out.len() > start {
            self.out.push(b','.into());
        }
        self.new_line();
        self.vm.poll()
    }

    fn elements(&mut self, array: Object) -> JsResult<()> {
        let start = self.out.len();
        for index in 0..array.length_of_array_like(self.vm)? {
            self.separate(start)?;
            let key = self.vm.key(index);
            let element = array.get(self.vm, key)?;
            if !self.value(array, key, element)? {
                self.write("null");
            }
        }
        Ok(())
    }

    fn planned_members(&mut self, object: Object, plan: &Plan) -> JsResult<()> {
        // The plan may leave the cache meanwhile. This copy keeps its shape, and so its keys, alive.
        let (shape, start) = (plan.shape, self.out.len());
        for member in &plan.members {
            let value = match member.slot {
                Some(slot) if object.shape() == shape => object.slot(slot).get(),
                _ => object.get(self.vm, member.key)?,
            };
            let before = self.out.len();
            self.separate(start)?;
            self.out.push_units(member.label.units());
            self.member_value(object, member.key, value, before)?;
        }
        std::hint::black_box(shape);
        Ok(())
    }

    #[inline(never)]
    fn members(&mut self, object: Object) -> JsResult<()> {
        let start = self.out.len();
        let names = self.allowed.map_or_else(|| object.enumerable_names(self.vm), |allowed| Ok(allowed.as_array()))?;
        for name in (0..).map_while(|index| names.dense_element(index)) {
            let key = name.to_key(self.vm)?;
            let (value, before) = (object.get(self.vm, key)?, self.out.len());
            self.separate(start)?;
            let name = name.to_string(self.vm)?;
            quote(self.vm, &mut self.out, name)?;
            self.out.push(b':'.into());
            self.member_value(object, key, value, before)?;
        }
        Ok(())
    }

    /// Writes what follows a colon, or takes back the member that starts at `before`.
    #[inline(always)]
    fn member_value(&mut self, object: Object, key: PropertyKey, value: Value, before: usize) -> JsResult<()> {
        if !self.gap.is_empty() {
            self.out.push(b' '.into());
        }
        if !self.value(object, key, value)? {
            self.out.truncate(before);
        }
        Ok(())
    }

    #[cold]
    fn circular(&mut self, start: usize, closing: PropertyKey) -> Throw {
        let vm = &mut *self.vm;
        let step = |key: PropertyKey| {
            key.as_index().map_or_else(|| format!("property '{key}'"), |index| format!("index {index}"))
        };
        let circle = &self.open[start..];
        let mut path = format!("--> starting at object with constructor '{}'", circle[0].0.constructor_name(vm));
        for (depth, &(object, key)) in circle.iter().enumerate().skip(1) {
            if depth <= 2 || depth == circle.len() - 1 {
                path +=
                    &format!("\n    |     {} -> object with constructor '{}'", step(key), object.constructor_name(vm));
            } else if depth == 3 {
                path += "\n    |     ...";
            }
        }
        error!(
            vm,
            TypeError,
            "Converting circular structure to JSON\n    {path}\n    --- {} closes the circle",
            step(closing)
        )
    }
}
