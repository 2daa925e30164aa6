//! Object, array and regular expression literals.

use super::{
    Attrs, Code, Intrinsic, JsResult, Object, Payload, Property, Shape, Value, Vm, default_inline_slots, store,
};
use crate::bytecode::{Constant, ConstantId};
use crate::heap::Gc;
use crate::syntax::table_values;
use crate::unicode::Text;

impl Code {
    /// Keeps a value in the place of a constant that is not a primitive.
    pub fn cache(code: Gc<Code>, vm: &mut Vm, id: ConstantId, value: Value) {
        store(&mut vm.heap, code.raw(), &code.body().constants[id as usize], value);
    }
}

fn keys_of(code: &Code, id: ConstantId) -> &[Text] {
    match &code.body().bytecode.constants[id as usize] {
        Constant::Keys(keys) => keys,
        _ => &[],
    }
}

impl Vm {
    /// The shape of a literal with these `Constant::Keys`, unless it has too many to share one.
    #[inline]
    pub fn literal_shape(&mut self, code: Gc<Code>, keys: ConstantId) -> Option<Gc<Shape>> {
        match code.body().constants[keys as usize].get() {
            Value::HOLE => self.make_literal_shape(code, keys),
            cached => cached.downcast(),
        }
    }

    #[cold]
    fn make_literal_shape(&mut self, code: Gc<Code>, id: ConstantId) -> Option<Gc<Shape>> {
        let (keys, prototype) = (keys_of(&code, id), self.intrinsic(Intrinsic::ObjectPrototype));
        let inline_slots = if keys.is_empty() { default_inline_slots(<()>::class()) } else { keys.len() };
        let initial = Shape::initial(self, <()>::class(), Some(prototype), inline_slots);
        let shape = keys.iter().try_fold(initial, |shape, key| {
            let key = self.intern(key.units());
            Shape::extended(shape, self, key, Attrs::ALL)
        });
        Code::cache(code, self, id, shape.map_or(Value::NULL, Value::cell));
        shape
    }

    #[inline]
    pub fn new_object_literal(&mut self, code: Gc<Code>, keys: ConstantId, values: &[Value]) -> Object {
        if let Some(shape) = self.literal_shape(code, keys) {
            return Object::with_slots(&mut self.heap, shape, (), values);
        }
        let object = self.new_object();
        object.reserve_properties(self, values.len());
        for (key, &value) in keys_of(&code, keys).iter().zip(values) {
            let key = self.intern(key.units());
            object.add(self, key, Property::data(value, Attrs::ALL));
        }
        object
    }

    /// Evaluates a literal that is constant throughout.
    pub fn new_literal(&mut self, code: Gc<Code>, id: ConstantId) -> JsResult<Value> {
        let constant = &code.body().bytecode.constants[id as usize];
        let template = code.body().constants[id as usize].get();
        match (constant, template.as_object()) {
            (Constant::RegExp(_), Some(template)) => Ok((self.hooks.clone_regexp)(self, template).into()),
            (Constant::RegExp(parts), None) => {
                let (pattern, flags) = &**parts;
                let template = (self.hooks.compile_regexp)(self, pattern.units(), flags.units())?;
                Code::cache(code, self, id, template.into());
                self.new_literal(code, id)
            }
            (_, Some(template)) => Ok(self.copy_template(template).into()),
            // Big tables are evaluated once, so only the second evaluation makes a template.
            (_, None) if template.is_hole() => {
                Code::cache(code, self, id, Value::NULL);
                Ok(self.build_literal(code, constant))
            }
            (_, None) => {
                let template = self.build_literal(code, constant);
                if !template.as_object().is_some_and(|template| self.is_copyable(template)) {
                    return Ok(template);
                }
                Code::cache(code, self, id, template);
                self.new_literal(code, id)
            }
        }
    }

    fn build_literal(&mut self, code: Gc<Code>, constant: &Constant) -> Value {
        let mut build =
            |items: &[Constant]| items.iter().map(|item| self.build_literal(code, item)).collect::<Vec<_>>();
        match constant {
            Constant::Array(items) => {
                let values = build(items);
                self.new_array(&values).into()
            }
            Constant::Object { keys, values } => {
                let values = build(values);
                self.new_object_literal(code, *keys, &values).into()
            }
            &Constant::Table { text, length } => {
                let array = self.new_array_with_capacity(length as usize);
                let mut values = table_values(&code.info.source.text[text.range()]).map(Value::number);
                let mut batch = [Value::UNDEFINED; 64];
                while let count @ 1.. = batch.iter_mut().zip(&mut values).map(|(place, value)| *place = value).count() {
                    array.extend_dense(self, &batch[..count]);
                }
                array.into()
            }
            primitive => self.primitive_constant(primitive, &code.info.source),
        }
    }

    fn is_copyable(&self, template: Object) -> bool {
        let slots = (0..template.shape().slot_count()).map(|index| template.slot(index).get());
        let mut children = slots.chain(template.dense_elements(self).iter().copied()).filter_map(Value::as_object);
        !template.shape().is_dictionary && children.all(|child| self.is_copyable(child))
    }

    fn copy_template(&mut self, template: Object) -> Object {
        if !template.is_array() {
            let slots = (0..template.shape().slot_count()).map(|index| template.slot(index).get());
            let values: Vec<Value> =
                slots.map(|value| value.as_object().map_or(value, |child| self.copy_template(child).into())).collect();
            return Object::with_slots(&mut self.heap, template.shape(), (), &values);
        }
        let len = template.element_storage().len();
        let copy = self.new_array_with_capacity(len);
        copy.extend_dense_from(self, template, 0..len);
        if template.elements_kind().content() == super::ElementsKind::ANY {
            for cell in copy.element_storage().cells() {
                cell.get().as_object().inspect(|&child| cell.set(self.copy_template(child).into()));
            }
        }
        copy
    }
}
