//! Promises and modules.

use super::{Context, Result, Value};
use crate::runtime::{self, FastMap, JsResult, Module, ModuleLoader, ModuleRequest, Promise, Vm};
use crate::syntax::Source;
use crate::{error, throw, traced};

traced! {
    #[derive(Default)]
    struct Modules {
        by_name: FastMap<String, Module>,
    }
}

static LOADER: ModuleLoader = ModuleLoader { load, import_meta: |_, _, _| Ok(()) };

fn load(vm: &mut Vm, _: &str, request: &ModuleRequest) -> JsResult<Module> {
    let known = vm.state::<Modules>().by_name.get(&request.specifier.to_string()).copied();
    known.ok_or_else(|| error!(vm, Error, "Cannot find module '{}'", request.specifier))
}

fn settle(vm: &mut Vm, promise: Promise) -> JsResult<runtime::Value> {
    promise.mark_handled();
    vm.run_jobs()?;
    match promise.outcome() {
        Some(outcome) => outcome.map_err(|reason| vm.throw(reason)),
        None => throw!(vm, Error, "The promise is still pending, and no job is left to settle it"),
    }
}

impl Context {
    /// Runs the reactions of promises until none is due. Evaluating a script does not do this by itself.
    ///
    /// A rejection that nothing has handled is then given as an exception, one for each call.
    pub fn run_jobs(&mut self) -> Result<()> {
        self.enter(|vm| {
            vm.run_jobs()?;
            match vm.take_unhandled_rejection().and_then(Promise::outcome) {
                Some(Err(reason)) => Err(vm.throw(reason)),
                _ => Ok(()),
            }
        })
    }

    /// Runs jobs, and gives what `await value` would. A promise that is still pending then is an exception.
    ///
    /// ```
    /// let mut engine = grivet::Engine::new()?;
    /// let promise = engine.eval("(async () => 2 * await 21)()")?;
    /// assert_eq!(engine.settle(&promise)?, 42.into());
    /// # Ok::<(), grivet::Error>(())
    /// ```
    pub fn settle(&mut self, value: &Value) -> Result<Value> {
        self.operate([value], |vm, values| {
            let promise = Promise::resolve(vm, values[0])?;
            settle(vm, promise)
        })
    }

    /// Runs an ES module to its end, and gives its namespace.
    ///
    /// Later modules can import it by `name`, unless the [host](crate::host) is installed, which looks for files.
    ///
    /// ```
    /// let mut engine = grivet::Engine::new()?;
    /// engine.eval_module("units", "export const dozen = await 12")?;
    /// let main = engine.eval_module("main", "import { dozen } from 'units'; export default dozen ** 2")?;
    /// assert_eq!(engine.get(&main, "default")?, 144.into());
    /// # Ok::<(), grivet::Error>(())
    /// ```
    pub fn eval_module(&mut self, name: &str, source: impl Into<Vec<u8>>) -> Result<Value> {
        let source = Source::new(name, source);
        self.operate([], |vm, _| {
            if !vm.has_module_loader() {
                vm.set_module_loader(&LOADER);
            }
            let module = Module::parse(vm, source)?;
            vm.state::<Modules>().by_name.insert(name.into(), module);
            let promise = module.run(vm)?;
            settle(vm, promise)?;
            module.namespace(vm).map(Into::into)
        })
    }
}
