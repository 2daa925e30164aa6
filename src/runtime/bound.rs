//! Bound functions.

use super::function::unrealized_shape;
use super::{Args, JsResult, JsString, List, Object, Value, Vm};
use crate::unicode::{Text, Units};
use crate::{class, traced};

traced! {
    #[derive(Clone, Copy)]
    pub struct Bound {
        pub target: Object,
        pub this: Value,
        pub arguments: Option<List>,
    }
}

class!(Bound, "Function", call(call_bound));

fn call_bound(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let callee = args.callee();
    let Bound { target, this, arguments } = *callee.data(vm).expect("the callee has this class");
    let new_target = args.new_target().map(|new_target| if new_target == callee { target } else { new_target });
    let this = if new_target.is_some() { Value::UNDEFINED } else { this };
    match (arguments, new_target) {
        (Some(first), _) => vm.call_with_list(target.into(), this, new_target, first, args.as_slice()),
        (None, Some(_)) => vm.construct(target, args.as_slice(), new_target).map(Value::from),
        (None, None) => vm.call(target, this, args.as_slice()),
    }
}

impl Bound {
    /// The `length` and `name` of a function whose own were left to be made later.
    pub(super) fn initial_properties(self, vm: &mut Vm) -> (u16, JsString) {
        let (length, target) = self.target.declared_length_and_name().unwrap_or((0, Units::Latin1(b"")));
        let mut name = Text::from("bound ");
        name.push_units(target);
        (usize::from(length).saturating_sub(self.arguments.map_or(0, List::len)) as u16, vm.string(&name))
    }
}

impl Object {
    /// What a closure or a native starts with.
    pub(super) fn declared_length_and_name<'a>(self) -> Option<(u16, Units<'a>)> {
        let of_code =
            self.as_closure().map(|closure| &closure.code.get().info).map(|info| (info.length, info.name.units()));
        of_code.or_else(|| self.native_spec().map(|spec| (spec.length.into(), Units::Latin1(spec.name.as_bytes()))))
    }

    /// Whether a function that is bound to this one can leave its own `length` and `name` to be made later.
    pub fn has_initial_length_and_name(self, vm: &mut Vm) -> bool {
        let Some((length, name)) = self.declared_length_and_name() else { return false };
        self.shape().root.is_unrealized || {
            let own = [vm.names.length, vm.names.name].map(|key| self.own_named(vm, key).map(|own| own.value));
            own[0] == Some(length.into()) && own[1].and_then(Value::as_string).is_some_and(|own| own.units(vm) == name)
        }
    }
}

impl Vm {
    /// BoundFunctionCreate.
    pub fn new_bound(&mut self, target: Object, prototype: Option<Object>, this: Value, arguments: &[Value]) -> Object {
        let arguments = (!arguments.is_empty()).then(|| List::from_slice(self, arguments));
        let shape = unrealized_shape::<Bound>(self, prototype);
        let bound = Object::with_slots(&mut self.heap, shape, Bound { target, this, arguments }, &[]);
        if target.is_constructor() {
            bound.make_constructor();
        }
        bound
    }

    /// `Function.prototype.bind`.
    pub fn bind(&mut self, target: Object, this: Value, arguments: &[Value]) -> JsResult<Object> {
        let prototype = target.get_prototype_of(self)?;
        let bound = self.new_bound(target, prototype, this, arguments);
        if target.has_initial_length_and_name(self) {
            return Ok(bound);
        }
        let mut length = 0.0;
        if target.has_own_property(self, self.names.length)?
            && let own = target.get(self, self.names.length)?
            && own.is_number()
        {
            length = (own.to_integer(self)? - arguments.len() as f64).max(0.0);
        }
        let name = target.get(self, self.names.name)?.as_string().unwrap_or(self.names.empty);
        let name = self.static_string("bound ").concat(self, name)?;
        bound.start_realizing(self, length.into(), name);
        Ok(bound)
    }
}
