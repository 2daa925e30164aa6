//! Everything that can be done with an engine, from outside or from within a callback.

use std::any::Any;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::function::new_function;
use super::value::Checked;
use super::watchdog::Watchdog;
use super::{Call, Error, Interrupt, Result, Value};
use crate::runtime::{self, ErrorKind, JsResult, List, Termination, Vm};
use crate::syntax::Source;
use crate::untraced;

/// Access to an engine. An [`Engine`](super::Engine) dereferences to this, and callbacks are lent one.
// It is a slice of one, and so unsized, in order that safe code cannot move a VM by swapping two contexts.
#[repr(transparent)]
pub struct Context([Vm]);

/// What the outermost call into the engine looks after.
#[derive(Default)]
pub(super) struct Entry {
    is_active: bool,
    time_limit: Option<Duration>,
    watchdog: Option<Watchdog>,
    pub panic: Option<Box<dyn Any + Send>>,
}

untraced!(Entry);

impl Context {
    pub(super) fn of(vm: &Vm) -> &Context {
        // SAFETY: a context is transparently a slice of VMs.
        unsafe { &*(std::slice::from_ref(vm) as *const [Vm] as *const Context) }
    }

    pub(super) fn of_mut(vm: &mut Vm) -> &mut Context {
        // SAFETY: as above.
        unsafe { &mut *(std::slice::from_mut(vm) as *mut [Vm] as *mut Context) }
    }

    pub(crate) fn vm(&mut self) -> &mut Vm {
        &mut self.0[0]
    }

    /// Runs code that may run a script, under the limits. No cell may leave `body` but inside a [`Value`].
    pub(crate) fn enter<R>(&mut self, body: impl FnOnce(&mut Vm) -> JsResult<R>) -> Result<R> {
        let is_outermost = self.begin()?;
        let result = self.vm().enter(|vm| {
            body(vm).map_err(|throw| match (vm.catch(throw), vm.termination()) {
                (Ok(exception), _) => Error::thrown(vm, exception),
                (_, Some(Termination::OutOfMemory)) => Error::OutOfMemory,
                (_, Some(Termination::OutOfFuel)) => Error::OutOfFuel,
                (_, Some(Termination::Exit(code))) => Error::Exit(code),
                (_, Some(Termination::Interrupted) | None) => Error::Interrupted,
            })
        });
        match (is_outermost && self.end(), result) {
            (true, Err(Error::Interrupted)) => Err(Error::TimedOut),
            (_, result) => result,
        }
    }

    /// Returns whether the engine was idle.
    fn begin(&mut self) -> Result<bool> {
        let entry = self.vm().state::<Entry>();
        if entry.is_active {
            return Ok(false);
        }
        if let Some(deadline) = entry.time_limit.and_then(|limit| Instant::now().checked_add(limit)) {
            let watchdog = match entry.watchdog.take() {
                Some(watchdog) => watchdog,
                None => Watchdog::new(self.interrupt()).map_err(Error::System)?,
            };
            self.vm().state::<Entry>().watchdog.insert(watchdog).arm(deadline);
        }
        self.vm().state::<Entry>().is_active = true;
        Ok(true)
    }

    /// Readies the engine for its next call, and returns whether the time ran out.
    fn end(&mut self) -> bool {
        let vm = self.vm();
        let entry = vm.state::<Entry>();
        entry.is_active = false;
        let (timed_out, panic) = (entry.watchdog.as_ref().is_some_and(Watchdog::disarm), entry.panic.take());
        vm.take_termination();
        if timed_out {
            // The request may have come too late for the script to see, and must not stop the next one.
            vm.terminate(Termination::Interrupted);
            vm.take_termination();
        }
        if let Some(payload) = panic {
            std::panic::resume_unwind(payload);
        }
        timed_out
    }

    /// Applies an operation to values that are brought into the engine for it.
    pub(super) fn operate<'a>(
        &mut self,
        values: impl IntoIterator<Item = &'a Value>,
        operation: impl FnOnce(&mut Vm, &[runtime::Value]) -> JsResult<runtime::Value>,
    ) -> Result<Value> {
        let checked = values.into_iter().map(|value| value.check(self.vm())).collect::<Result<Vec<Checked>>>()?;
        self.enter(|vm| {
            let list = List::with_capacity(vm, checked.len());
            for value in checked {
                let value = value.import(vm)?;
                list.push(vm, value);
            }
            let result = operation(vm, &list.iter().collect::<Vec<_>>())?;
            // The list is what has kept the copies in the vector alive.
            std::hint::black_box(list);
            Ok(Value::export(vm, result))
        })
    }

    /// Runs a global script, and gives the value of its last expression statement.
    ///
    /// ```
    /// let mut engine = grivet::Engine::new()?;
    /// engine.eval("var greeting = 'hello'")?;
    /// assert_eq!(engine.eval("greeting + ', world'")?.as_str(), Some("hello, world"));
    /// # Ok::<(), grivet::Error>(())
    /// ```
    pub fn eval(&mut self, source: &str) -> Result<Value> {
        self.eval_named("<script>", source)
    }

    /// As [`Context::eval`], with the name that errors and stack traces show.
    ///
    /// ```
    /// let error = grivet::Engine::new()?.eval_named("rules.js", "let a;\nlet a;").unwrap_err();
    /// assert_eq!(error.to_string(), "rules.js:2:5: SyntaxError: Identifier 'a' has already been declared");
    /// # Ok::<(), grivet::Error>(())
    /// ```
    pub fn eval_named(&mut self, name: &str, source: impl Into<Vec<u8>>) -> Result<Value> {
        let source = Source::new(name, source);
        self.operate([], |vm, _| vm.run_script(source, true))
    }

    /// The global object.
    pub fn global(&mut self) -> Value {
        self.make(|vm| vm.global())
    }

    /// `{}`.
    pub fn object(&mut self) -> Value {
        self.make(Vm::new_object)
    }

    /// An array of these elements.
    pub fn array(&mut self, elements: &[Value]) -> Result<Value> {
        self.operate(elements, |vm, elements| Ok(vm.new_array(elements).into()))
    }

    /// A function that calls a Rust closure.
    ///
    /// An [`Error::Exception`] that the closure returns is thrown. If it panics, the script is stopped and the panic
    /// goes on from the call that entered the engine. Handles that it captures stay alive as long as it does.
    ///
    /// ```
    /// let mut engine = grivet::Engine::new()?;
    /// let shout = engine.function("shout", |context, call| match call.argument(0).as_str() {
    ///     Some(text) => Ok(text.to_uppercase().into()),
    ///     None => Err(context.error("shout needs a string")),
    /// });
    /// let global = engine.global();
    /// engine.set(&global, "shout", shout)?;
    /// assert_eq!(engine.eval("shout('hi')")?, "HI".into());
    /// assert_eq!(engine.eval("try { shout() } catch (e) { e.message }")?, "shout needs a string".into());
    /// # Ok::<(), grivet::Error>(())
    /// ```
    pub fn function(&mut self, name: &str, body: impl Fn(&mut Context, Call) -> Result<Value> + 'static) -> Value {
        self.make(|vm| new_function(vm, name, Rc::new(body)))
    }

    /// An exception holding a new `Error`, for a callback to return.
    pub fn error(&mut self, message: &str) -> Error {
        self.vm().enter(|vm| {
            let message = vm.string(message);
            let error = vm.new_error(ErrorKind::Error, message);
            Error::thrown(vm, error.into())
        })
    }

    fn make(&mut self, make: impl FnOnce(&mut Vm) -> runtime::Object) -> Value {
        self.vm().enter(|vm| {
            let object = make(vm);
            Value::export(vm, object.into())
        })
    }

    /// `object[key]`.
    pub fn get(&mut self, object: &Value, key: impl Into<Value>) -> Result<Value> {
        self.operate([object, &key.into()], |vm, values| vm.get_element(values[0], values[1]))
    }

    /// `object[key] = value`, as in strict code.
    pub fn set(&mut self, object: &Value, key: impl Into<Value>, value: impl Into<Value>) -> Result<()> {
        self.operate([object, &key.into(), &value.into()], |vm, values| {
            vm.set_element(values[0], values[1], values[2], true).map(|()| runtime::Value::UNDEFINED)
        })
        .map(drop)
    }

    /// `function.call(this, ...arguments)`.
    ///
    /// ```
    /// use grivet::Value;
    ///
    /// let mut engine = grivet::Engine::new()?;
    /// let add = engine.eval("(a, b) => ({ sum: a + b })")?;
    /// let result = engine.call(&add, &Value::Undefined, &[2.into(), 3.into()])?;
    /// assert_eq!(engine.get(&result, "sum")?.as_number(), Some(5.0));
    /// # Ok::<(), grivet::Error>(())
    /// ```
    pub fn call(&mut self, function: &Value, this: &Value, arguments: &[Value]) -> Result<Value> {
        self.operate([function, this].into_iter().chain(arguments), |vm, values| {
            vm.call(values[0], values[1], &values[2..])
        })
    }

    /// `new constructor(...arguments)`.
    pub fn construct(&mut self, constructor: &Value, arguments: &[Value]) -> Result<Value> {
        self.operate([constructor].into_iter().chain(arguments), |vm, values| {
            vm.construct(values[0], &values[1..], None).map(Into::into)
        })
    }

    /// `` `${value}` ``.
    pub fn to_string(&mut self, value: &Value) -> Result<String> {
        let value = value.check(self.vm())?;
        self.enter(|vm| Ok(value.import(vm)?.to_string(vm)?.to_rust(vm)))
    }

    /// `+value`.
    pub fn to_number(&mut self, value: &Value) -> Result<f64> {
        let value = value.check(self.vm())?;
        self.enter(|vm| value.import(vm)?.to_number(vm))
    }

    /// Something that any thread can use to stop the running script, or else the next one.
    ///
    /// ```
    /// let mut engine = grivet::Engine::new()?;
    /// let interrupt = engine.interrupt();
    /// std::thread::spawn(move || interrupt.request());
    /// assert!(matches!(engine.eval("for (;;);"), Err(grivet::Error::Interrupted)));
    /// # Ok::<(), grivet::Error>(())
    /// ```
    pub fn interrupt(&mut self) -> Interrupt {
        self.vm().interrupt()
    }

    /// Replaces [`Options::time_limit`](super::Options::time_limit), from the next call into the engine.
    pub fn set_time_limit(&mut self, limit: Option<Duration>) {
        self.vm().state::<Entry>().time_limit = limit;
    }

    /// Limits scripts to this many more safepoints: roughly, calls and turns of loops. `None` lifts the limit.
    ///
    /// The same scripts always stop at the same place. While there is a limit, they are interpreted.
    ///
    /// ```
    /// let mut engine = grivet::Engine::new()?;
    /// engine.set_fuel(Some(1000));
    /// assert!(matches!(engine.eval("for (;;);"), Err(grivet::Error::OutOfFuel)));
    /// # Ok::<(), grivet::Error>(())
    /// ```
    pub fn set_fuel(&mut self, fuel: Option<u64>) {
        self.vm().set_fuel(fuel);
    }

    /// The fuel that is left.
    pub fn fuel(&self) -> Option<u64> {
        self.0[0].fuel()
    }

    /// What the JIT has done so far, as a line of JSON. Some figures need
    /// [`Options::statistics`](super::Options::statistics).
    pub fn jit_statistics(&mut self) -> String {
        crate::trace::statistics(self.vm())
    }

    /// Frees everything that neither a script nor a handle can reach, and gives the bytes that remain.
    pub fn collect_garbage(&mut self) -> usize {
        self.vm().enter(|vm| vm.collect(true));
        self.vm().heap.size()
    }
}
