//! `arguments` objects.

use super::{
    Attrs, Descriptor, Exotic, Intrinsic, JsResult, List, Object, Payload, Property, PropertyKey, Scope, Shape,
    Storage, Value, Vm, WellKnown,
};
use crate::heap::Gc;
use crate::{class, traced};

traced! {
    /// An `arguments` object whose elements are plain copies.
    pub struct Arguments {}

    /// What the `arguments` objects of one form in one realm share.
    #[derive(Clone, Copy)]
    pub struct ArgumentsTemplate {
        shape: Gc<Shape>,
        /// The accessor that `callee` is in strict code.
        thrower: Option<Value>,
        iterator: Value,
    }

    /// An `arguments` object whose first elements are a function's parameters.
    #[derive(Clone, Copy)]
    pub struct MappedArguments {
        /// Holds the elements. The value of a mapped one is out of date.
        elements: Object,
        /// Its first `count` slots are the parameters.
        scope: Gc<Scope>,
        count: u32,
        /// The indices below `count` that are no longer mapped.
        unmapped: Option<List>,
    }
}

class!(Arguments, "Arguments");
class!(MappedArguments, "Arguments", exotic(&Mapping));

/// The slots of `length`, `callee` and `[Symbol.iterator]`.
const SLOTS: usize = 3;

/// The three forms of `arguments`, each of which has a template in the realm.
#[derive(Clone, Copy)]
enum Form {
    Strict,
    Sloppy,
    Mapped,
}

impl Object {
    pub fn is_arguments(self) -> bool {
        self.is::<Arguments>() || self.is::<MappedArguments>()
    }
}

impl Vm {
    /// An object of this form, with the properties in their slots. `callee` is ignored for the strict form.
    fn arguments_object<T: Payload>(&mut self, form: Form, payload: T, length: Value, callee: Value) -> Object {
        let template = self.realm_data().arguments[form as usize];
        let ArgumentsTemplate { shape, thrower, iterator } =
            template.unwrap_or_else(|| self.arguments_template(form, T::class()));
        Object::with_slots(&mut self.heap, shape, payload, &[length, thrower.unwrap_or(callee), iterator])
    }

    #[cold]
    fn arguments_template(&mut self, form: Form, class: &'static super::Class) -> ArgumentsTemplate {
        let thrower = matches!(form, Form::Strict).then(|| {
            let thrower = self.intrinsic(Intrinsic::ThrowTypeError).into();
            Property::accessor(self, thrower, thrower, Attrs::NONE)
        });
        let (prototype, iterator) =
            (self.intrinsic(Intrinsic::ObjectPrototype), self.intrinsic(Intrinsic::ArrayValues));
        let mut shape = Shape::initial(self, class, Some(prototype), SLOTS);
        let callee = (self.key("callee"), thrower.map_or(Attrs::HIDDEN, |thrower| thrower.attrs));
        for (key, attrs) in [(self.names.length, Attrs::HIDDEN), callee, (self.key(WellKnown::Iterator), Attrs::HIDDEN)]
        {
            shape = Shape::extended(shape, self, key, attrs).expect("a new shape can be extended");
        }
        self.heap.touch(self.realm.0.0.raw());
        *self.realm_data().arguments[form as usize].insert(ArgumentsTemplate {
            shape,
            thrower: thrower.map(|thrower| thrower.value),
            iterator: iterator.into(),
        })
    }

    /// An unmapped `arguments` object, which takes over the elements of `values`. In strict code it has no `callee`.
    pub fn new_arguments(&mut self, values: Object, callee: Option<Value>) -> Object {
        let (form, length) = (callee.map_or(Form::Strict, |_| Form::Sloppy), values.element_storage().len() as u32);
        let arguments = self.arguments_object(form, Arguments {}, length.into(), callee.unwrap_or_default());
        arguments.set_elements_kind(values.elements_kind());
        arguments.0.elements.set(values.0.elements.replace(Storage::empty()));
        arguments
    }

    /// A mapped `arguments` object, made of a new one from [`Vm::new_arguments`].
    pub fn map_arguments(&mut self, elements: Object, scope: Gc<Scope>, parameters: u32) -> Object {
        let count = parameters.min(elements.element_storage().len() as u32);
        if count == 0 {
            return elements;
        }
        let payload = MappedArguments { elements, scope, count, unmapped: None };
        self.arguments_object(Form::Mapped, payload, elements.slot(0).get(), elements.slot(1).get())
    }
}

impl MappedArguments {
    fn of(vm: &Vm, object: Object) -> MappedArguments {
        *object.data(vm).expect("the methods belong to this class")
    }

    /// The slot that an element is tied to.
    fn slot(&self, key: PropertyKey) -> Option<u32> {
        let is_unmapped = |&index: &u32| self.unmapped.is_some_and(|list| list.iter().any(|item| item == index.into()));
        key.as_index().filter(|index| *index < self.count && !is_unmapped(index))
    }

    fn unmap(vm: &mut Vm, object: Object, slot: u32) {
        let list = MappedArguments::of(vm, object).unmapped.unwrap_or_else(|| List::new(vm));
        list.push(vm, slot);
        if let Some(data) = object.data_mut::<MappedArguments>(vm) {
            data.unmapped = Some(list);
        }
    }
}

/// The internal methods of section 10.4.4.
struct Mapping;

impl Exotic for Mapping {
    fn intercepts(&self, _: &mut Vm, key: PropertyKey) -> bool {
        key.as_index().is_some()
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> JsResult<bool> {
        MappedArguments::of(vm, object).elements.ordinary_prevent_extensions(vm);
        object.ordinary_prevent_extensions(vm);
        Ok(true)
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<Option<Property>> {
        let data = MappedArguments::of(vm, object);
        let current = |stored: Value| data.slot(key).map_or(stored, |slot| data.scope.slots()[slot as usize].get());
        Ok(data.elements.ordinary_get_own_property(vm, key).map(|own| Property { value: current(own.value), ..own }))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        mut new: Descriptor,
    ) -> JsResult<bool> {
        let data = MappedArguments::of(vm, object);
        let Some(slot) = data.slot(key) else { return data.elements.ordinary_define_own_property(vm, key, new) };
        let assigned = new.value;
        if new.writable == Some(false) {
            new.value = assigned.or(Some(data.scope.slots()[slot as usize].get()));
        }
        if !data.elements.ordinary_define_own_property(vm, key, new)? {
            return Ok(false);
        }
        if let Some(value) = assigned {
            data.scope.assign(vm, slot, value);
        }
        if new.is_accessor() || new.writable == Some(false) {
            MappedArguments::unmap(vm, object, slot);
        }
        Ok(true)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<bool> {
        let data = MappedArguments::of(vm, object);
        let is_gone = data.elements.ordinary_delete(vm, key);
        if let Some(slot) = data.slot(key).filter(|_| is_gone) {
            MappedArguments::unmap(vm, object, slot);
        }
        Ok(is_gone)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<List> {
        let keys = MappedArguments::of(vm, object).elements.ordinary_own_keys(vm);
        keys.truncate(keys.keys().take_while(|key| key.as_index().is_some()).count());
        object.ordinary_own_keys(vm).iter().for_each(|key| keys.push(vm, key));
        Ok(keys)
    }
}
