//! Rust closures as JavaScript functions.

use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use super::context::Entry;
use super::{Context, Error, Result, Value};
use crate::runtime::{self, Args, Attrs, JsResult, NativeSpec, Object, Property, Termination, Throw, Vm};
use crate::{class, error, untraced};

/// What a closure made by [`Context::function`] is called with.
#[derive(Debug)]
pub struct Call {
    pub this: Value,
    pub arguments: Vec<Value>,
}

impl Call {
    /// The argument, or `undefined`.
    pub fn argument(&self, index: usize) -> &Value {
        self.arguments.get(index).unwrap_or(&Value::Undefined)
    }
}

pub(super) type Body = Rc<dyn Fn(&mut Context, Call) -> Result<Value>>;

struct Callback(Body);

untraced!(Callback);
class!(Callback, "Callback");

pub(super) fn new_function(vm: &mut Vm, name: &str, body: Body) -> Object {
    static SPEC: NativeSpec = NativeSpec::new("", 0, call);
    let callback = Object::new(vm, None, Callback(body));
    let function = vm.new_native(&SPEC, [callback.into(), runtime::Value::UNDEFINED]);
    let (key, name) = (vm.key("name"), vm.string(name));
    function.realize(vm);
    function.put(vm, key, Property::data(name, Attrs::CONFIGURABLE));
    function
}

fn call(vm: &mut Vm, args: Args) -> JsResult<runtime::Value> {
    let holder = args.data(vm)[0].as_object();
    let body = holder.and_then(|holder| holder.data::<Callback>(vm)).expect("made by new_function").0.clone();
    let arguments = args.as_slice().iter().map(|&argument| Value::export(vm, argument)).collect();
    let call = Call { this: Value::export(vm, args.this()), arguments };
    // A panic must not unwind through generated code. It waits until the script has been stopped.
    let result = panic::catch_unwind(AssertUnwindSafe(|| body(Context::of_mut(vm), call))).map_err(|payload| {
        vm.state::<Entry>().panic = Some(payload);
        vm.terminate(Termination::Interrupted)
    })?;
    if vm.termination().is_some() {
        return Err(Throw::pending());
    }
    import_result(vm, result)
}

fn import_result(vm: &mut Vm, result: Result<Value>) -> JsResult<runtime::Value> {
    match result {
        Ok(value) => match value.check(vm) {
            Ok(value) => value.import(vm),
            Err(error) => import_result(vm, Err(error)),
        },
        Err(Error::Exception(exception)) => {
            let value = import_result(vm, Ok(exception.value))?;
            Err(vm.throw(value))
        }
        Err(Error::Interrupted | Error::TimedOut | Error::OutOfFuel) => Err(vm.terminate(Termination::Interrupted)),
        Err(Error::OutOfMemory) => Err(vm.terminate(Termination::OutOfMemory)),
        Err(Error::Exit(code)) => Err(vm.terminate(Termination::Exit(code))),
        Err(error @ (Error::ForeignHandle | Error::System(_))) => Err(error!(vm, TypeError, "{error}")),
    }
}
