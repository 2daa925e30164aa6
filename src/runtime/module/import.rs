//! `import()`.

use super::{Module, ModuleRequest, check_attributes};
use crate::runtime::{Continuation, ErrorKind, Job, JsResult, Object, Promise, Property, Value, Vm};
use crate::sort::Order;
use crate::unicode::Text;
use crate::{class, throw, untraced};

struct Import {
    referrer: String,
    request: ModuleRequest,
}

untraced!(Import);
class!(Import, "Import");

impl Vm {
    /// EvaluateImportCall. The module is loaded in a later job.
    pub fn import(&mut self, referrer: &str, specifier: Value, options: Value) -> JsResult<Promise> {
        let (promise, request) = (Promise::new(self), read_request(self, specifier, options));
        match self.outcome(request)? {
            Ok(request) => {
                let import = Object::new(self, None, Import { referrer: referrer.into(), request });
                self.enqueue(Job { run: continue_import, data: [promise.into(), import.into(), Value::UNDEFINED] });
            }
            Err(error) => promise.settle(self, Err(error)),
        }
        Ok(promise)
    }
}

fn read_request(vm: &mut Vm, specifier: Value, options: Value) -> JsResult<ModuleRequest> {
    let mut request = ModuleRequest { specifier: specifier.to_string(vm)?.units(vm).into(), attributes: Vec::new() };
    if options.is_undefined() {
        return Ok(request);
    }
    let Some(options) = options.as_object() else {
        throw!(vm, TypeError, "The second argument of import() must be an object")
    };
    let Some(attributes) = options.get(vm, "with")?.defined() else { return Ok(request) };
    let Some(attributes) = attributes.as_object() else { throw!(vm, TypeError, "The 'with' option must be an object") };
    let mut are_strings = true;
    for key in attributes.own_keys(vm)?.keys().filter(|key| key.as_symbol().is_none()) {
        if attributes.get_own_property(vm, key)?.is_some_and(Property::is_enumerable) {
            match (attributes.get(vm, key)?.as_string(), key.to_value(vm).as_string()) {
                (Some(value), Some(key)) => {
                    request.attributes.push((Text::from(key.units(vm)), value.units(vm).into()))
                }
                _ => are_strings = false,
            }
        }
    }
    if !are_strings {
        throw!(vm, TypeError, "Import attribute values must be strings");
    }
    request.attributes.order_by(|a, b| a.0.units().cmp(&b.0.units()));
    check_attributes(vm, &request, ErrorKind::TypeError).map(|()| request)
}

/// ContinueDynamicImport.
fn continue_import(vm: &mut Vm, [promise, import, _]: [Value; 3]) -> JsResult<()> {
    let evaluated: Continuation = |vm, [promise, module, ..], outcome| {
        let namespace = outcome.map_err(|error| vm.throw(error)).and_then(|_| Module::known(module).namespace(vm));
        let outcome = vm.outcome(namespace)?;
        Promise::known(promise).complete(vm, outcome.map(Value::from))
    };
    let import = crate::runtime::Instance::<Import>::known(import);
    // A copy, since nothing keeps the object alive while the loader runs.
    let (referrer, request) = (import.referrer.clone(), import.request.clone());
    let started = vm.load_module(&referrer, &request).and_then(|module| Ok((module, module.run(vm)?)));
    match vm.outcome(started)? {
        Ok((module, evaluation)) => {
            let listener = vm.callback(evaluated, &[promise, module.into()]);
            evaluation.listen(vm, listener);
        }
        Err(error) => Promise::known(promise).settle(vm, Err(error)),
    }
    Ok(())
}
