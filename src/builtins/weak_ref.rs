//! WeakRef and FinalizationRegistry (section 26).
//!
//! Only a major collection clears weak references. Until the next one, whatever these objects refer to is tenured.

use std::cell::{Cell, RefCell};

use super::collection::can_be_held_weakly;
use crate::heap::{Trace, Tracer};
use crate::runtime::{
    Args, Builtin, CleanupJobs, FastMap, Instance, Intrinsic, Job, JsResult, Member, NativeSpec, Value, Vm, WeakPayload,
};
use crate::{class, throw, untraced};

pub static CONSTRUCTOR: Builtin =
    Builtin::constructor(NativeSpec::new("WeakRef", 1, construct), &[Member::prototype(Intrinsic::WeakRefPrototype)]);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::WeakRef),
    Member::method("deref", 0, deref),
    Member::tag("WeakRef"),
]);

pub static REGISTRY_CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("FinalizationRegistry", 1, construct_registry),
    &[Member::prototype(Intrinsic::FinalizationRegistryPrototype)],
);

pub static REGISTRY_PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::FinalizationRegistry),
    Member::method("register", 2, register),
    Member::method("unregister", 1, unregister),
    Member::tag("FinalizationRegistry"),
]);

fn tenure(vm: &mut Vm, value: Value) {
    value.as_cell().into_iter().for_each(|cell| vm.heap.tenure(cell));
}

/// The value, or `undefined` if it has died.
fn surviving(value: Value, tracer: &Tracer) -> Value {
    if value.as_cell().is_some_and(|cell| tracer.is_marked(cell)) { value } else { Value::UNDEFINED }
}

fn expect_weak(vm: &mut Vm, value: Value, role: &str) -> JsResult<Value> {
    if !can_be_held_weakly(value) {
        throw!(vm, TypeError, "Invalid {role}: {} cannot be held weakly", value.describe(vm));
    }
    Ok(value)
}

pub struct WeakRefData {
    /// `undefined` once it has been collected.
    pub target: Cell<Value>,
    kept_until: Cell<u64>,
}

untraced!(WeakRefData);
class!(WeakRefData, "WeakRef", weak::<WeakRefData>());

impl WeakPayload for WeakRefData {
    fn sweep(&self, tracer: &Tracer) {
        self.target.set(surviving(self.target.get(), tracer));
    }
}

fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    args.require_new(vm)?;
    let target = expect_weak(vm, args.get(0), "WeakRef target")?;
    let this = Instance::construct(vm, args, Intrinsic::WeakRefPrototype, |_| WeakRefData {
        target: target.into(),
        kept_until: 0.into(),
    })?;
    tenure(vm, target);
    vm.keep_during_job(target, &this.kept_until);
    Ok(this.into())
}

fn deref(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let this = Instance::<WeakRefData>::this(vm, args)?;
    vm.keep_during_job(this.target.get(), &this.kept_until);
    Ok(this.target.get())
}

struct Registration {
    /// `undefined` once it has been collected, as is the token.
    target: Value,
    token: Value,
    /// The hole once the registration is over.
    held: Value,
}

#[derive(Default)]
struct Registrations {
    list: Vec<Registration>,
    /// Positions in the list: of those with each token, and of those whose callbacks are due.
    by_token: FastMap<Value, Vec<usize>>,
    due: Vec<usize>,
}

impl Registrations {
    fn push(&mut self, registration: Registration) {
        if !registration.token.is_undefined() {
            self.by_token.entry(registration.token).or_default().push(self.list.len());
        }
        if registration.target.is_undefined() {
            self.due.push(self.list.len());
        }
        self.list.push(registration);
    }

    /// Ends a registration, and gives its held value if it had not ended before.
    fn end(&mut self, position: usize) -> Option<Value> {
        std::mem::replace(&mut self.list[position].held, Value::HOLE).present()
    }
}

struct RegistryData {
    callback: Value,
    /// The registry itself, for its job.
    this: Cell<Value>,
    registrations: RefCell<Registrations>,
    jobs: CleanupJobs,
}

impl Trace for RegistryData {
    fn trace(&self, tracer: &mut Tracer) {
        self.callback.trace(tracer);
        if tracer.is_major() {
            let list = &self.registrations.borrow().list;
            list.iter().for_each(|registration| registration.held.trace(tracer));
            // Sweeping makes a second list.
            tracer.weigh(2 * size_of_val(&**list));
        }
    }
}

class!(RegistryData, "FinalizationRegistry", weak::<RegistryData>());

impl WeakPayload for RegistryData {
    fn sweep(&self, tracer: &Tracer) {
        let (old, mut new) = (self.registrations.take(), self.registrations.borrow_mut());
        for Registration { target, token, held } in old.list.into_iter().filter(|old| !old.held.is_hole()) {
            new.push(Registration { target: surviving(target, tracer), token: surviving(token, tracer), held });
        }
        if old.due.is_empty() && !new.due.is_empty() {
            self.jobs.borrow_mut().push(Job { run: clean_up, data: [self.this.get(); 3] });
        }
    }
}

/// CleanupFinalizationRegistry, one callback at a time, so that one which throws does not hold up the others.
fn clean_up(vm: &mut Vm, data: [Value; 3]) -> JsResult<()> {
    let registry = Instance::<RegistryData>::known(data[0]);
    let mut registrations = registry.registrations.borrow_mut();
    let held = std::iter::from_fn(|| registrations.due.pop().map(|due| registrations.end(due))).flatten().next();
    drop(registrations);
    let Some(held) = held else { return Ok(()) };
    registry.jobs.borrow_mut().push(Job { run: clean_up, data });
    vm.call(registry.callback, Value::UNDEFINED, &[held]).map(drop)
}

fn construct_registry(vm: &mut Vm, args: Args) -> JsResult<Value> {
    args.require_new(vm)?;
    let callback = args.get(0).expect_callable(vm)?.into();
    let data = |vm: &mut Vm| RegistryData {
        callback,
        this: Cell::default(),
        registrations: RefCell::default(),
        jobs: vm.cleanup_jobs(),
    };
    let registry = Instance::construct(vm, args, Intrinsic::FinalizationRegistryPrototype, data)?;
    registry.this.set(registry.into());
    Ok(registry.into())
}

fn register(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let registry = Instance::<RegistryData>::this(vm, args)?;
    let (target, held, token) = (expect_weak(vm, args.get(0), "target")?, args.get(1), args.get(2));
    if target == held {
        throw!(vm, TypeError, "The target and the held value must not be the same");
    }
    token.defined().map(|token| expect_weak(vm, token, "unregister token")).transpose()?;
    [target, held, token].into_iter().for_each(|value| tenure(vm, value));
    vm.heap.charge(size_of::<Registration>());
    registry.registrations.borrow_mut().push(Registration { target, token, held });
    Ok(Value::UNDEFINED)
}

fn unregister(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let registry = Instance::<RegistryData>::this(vm, args)?;
    let token = expect_weak(vm, args.get(0), "unregister token")?;
    let mut registrations = registry.registrations.borrow_mut();
    let positions = registrations.by_token.remove(&token).unwrap_or_default();
    Ok((positions.into_iter().filter_map(|position| registrations.end(position)).count() > 0).into())
}
