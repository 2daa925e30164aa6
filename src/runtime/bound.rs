//! Bound functions.

use super::{Args, JsResult, List, Object, Value, Vm};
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

impl Vm {
    /// BoundFunctionCreate.
    pub fn new_bound(&mut self, target: Object, prototype: Option<Object>, this: Value, arguments: &[Value]) -> Object {
        let arguments = (!arguments.is_empty()).then(|| List::from_slice(self, arguments));
        let bound = Object::new(self, prototype, Bound { target, this, arguments });
        if target.is_constructor() {
            bound.make_constructor();
        }
        bound
    }
}
