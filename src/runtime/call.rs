//! Calls from Rust, and calls to natives.

use super::{Code, Frame, JsResult, Link, List, MAX_ARGUMENTS, Native, Object, Throw, Value, Vm};
use crate::bytecode::Reg;
use crate::{error, throw};

/// The arguments of a native, which stay where they are on the stack for the whole call.
#[derive(Clone, Copy)]
pub struct Args {
    frame: Frame,
    link: Link,
}

impl Args {
    #[inline(always)]
    pub fn new(frame: Frame, link: Link) -> Args {
        Args { frame, link }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.link.argc()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn as_slice<'a>(self) -> &'a [Value] {
        self.frame.values(Reg::FIRST_ARGUMENT, self.len())
    }

    /// The arguments from this index on.
    #[inline]
    pub fn rest<'a>(self, first: usize) -> &'a [Value] {
        self.as_slice().get(first..).unwrap_or_default()
    }

    /// The argument, or `undefined`.
    #[inline(always)]
    pub fn get(self, index: usize) -> Value {
        self.as_slice().get(index).copied().unwrap_or_default()
    }

    /// `undefined` in a construct call.
    #[inline(always)]
    pub fn this(self) -> Value {
        self.frame.get(Reg::THIS)
    }

    #[inline(always)]
    pub fn callee(self) -> Object {
        self.frame.callee()
    }

    #[inline(always)]
    pub fn new_target(self) -> Option<Object> {
        if self.link.has(Link::CONSTRUCT) { self.frame.get(Reg::NEW_TARGET).as_object() } else { None }
    }

    /// `new.target`, for a constructor that must be called with `new`.
    pub fn require_new(self, vm: &mut Vm) -> JsResult<Object> {
        let name = self.callee().native_spec().map_or("", |spec| spec.name);
        self.new_target().ok_or_else(|| error!(vm, TypeError, "Constructor {name} requires 'new'"))
    }

    /// What [`Vm::new_native`] was given.
    pub fn data(self, vm: &Vm) -> [Value; 2] {
        self.callee().data::<Native>(vm).map_or([Value::UNDEFINED; 2], |native| native.data)
    }

    /// The `this` of a method that needs an object with this payload.
    #[inline]
    pub fn this_as<T: super::Payload>(self, vm: &mut Vm) -> JsResult<Object> {
        self.this()
            .as_object()
            .filter(|this| this.is::<T>())
            .ok_or_else(|| self.incompatible_receiver(vm, T::class().name))
    }

    #[cold]
    pub fn incompatible_receiver(self, vm: &mut Vm, class: &str) -> Throw {
        let (name, this) = (self.callee().native_spec().map_or("", |spec| spec.name), self.this().describe(vm));
        let (prefix, name) = name.strip_prefix("get ").map_or(("", name), |name| ("get ", name));
        error!(vm, TypeError, "Method {prefix}{class}.prototype.{name} called on incompatible receiver {this}")
    }
}

impl Value {
    #[inline]
    pub fn expect_callable(self, vm: &mut Vm) -> JsResult<Object> {
        self.as_object().filter(|object| object.is_callable()).ok_or_else(|| self.is_not(vm, "a function"))
    }

    #[inline]
    pub fn expect_constructor(self, vm: &mut Vm) -> JsResult<Object> {
        self.as_object().filter(|object| object.is_constructor()).ok_or_else(|| self.is_not(vm, "a constructor"))
    }

    #[inline]
    pub fn expect_object(self, vm: &mut Vm) -> JsResult<Object> {
        self.as_object().ok_or_else(|| self.is_not(vm, "an object"))
    }

    #[cold]
    pub fn is_not(self, vm: &mut Vm, what: &str) -> Throw {
        error!(vm, TypeError, "{} is not {what}", self.describe(vm))
    }

    /// CreateListFromArrayLike.
    pub fn to_argument_list(self, vm: &mut Vm) -> JsResult<List> {
        let Some(object) = self.as_object() else {
            throw!(vm, TypeError, "CreateListFromArrayLike called on non-object")
        };
        let len = object.length_of_array_like(vm)?;
        if len > MAX_ARGUMENTS as u64 {
            return vm.stack_overflow();
        }
        let list = List::with_capacity(vm, len as usize);
        for index in 0..len {
            let element = object.get(vm, index)?;
            list.push(vm, element);
        }
        Ok(list)
    }
}

impl Vm {
    /// Call. The arguments are copied before any script runs.
    #[inline]
    pub fn call(&mut self, callee: impl Into<Value>, this: impl Into<Value>, arguments: &[Value]) -> JsResult<Value> {
        self.call_with_parts(callee.into(), this.into(), None, &[], arguments)
    }

    /// Construct. `new_target` must be a constructor; it defaults to the callee.
    #[inline]
    pub fn construct(
        &mut self,
        callee: impl Into<Value>,
        arguments: &[Value],
        new_target: Option<Object>,
    ) -> JsResult<Object> {
        let callee = callee.into().expect_constructor(self)?;
        self.call_with_parts(callee.into(), Value::UNDEFINED, new_target.or(Some(callee)), &[], arguments)?
            .expect_object(self)
    }

    /// A call whose arguments are a list, or a construct call if there is a `new_target`, followed by `more`.
    pub fn call_with_list(
        &mut self,
        callee: Value,
        this: Value,
        new_target: Option<Object>,
        list: List,
        more: &[Value],
    ) -> JsResult<Value> {
        self.call_with_parts(callee, this, new_target, list.as_array().element_storage().values(), more)
    }

    /// As [`Vm::call_with_list`], for the dense elements of an object, which must have no holes.
    pub fn call_with_elements(
        &mut self,
        callee: Value,
        this: Value,
        new_target: Option<Object>,
        source: Object,
    ) -> JsResult<Value> {
        self.call_with_parts(callee, this, new_target, &[], source.element_storage().values())
    }

    fn call_with_parts(
        &mut self,
        callee: Value,
        this: Value,
        new_target: Option<Object>,
        first: &[Value],
        rest: &[Value],
    ) -> JsResult<Value> {
        let callee =
            if new_target.is_some() { callee.expect_constructor(self)? } else { callee.expect_callable(self)? };
        let argc = first.len() + rest.len();
        let frame = self.stack_top();
        let end = frame.plus(Reg::FIRST_ARGUMENT.index() + argc);
        if argc > MAX_ARGUMENTS || end.address() > self.stack.limit() {
            return self.stack_overflow();
        }
        frame.set(Reg::CALLEE, callee);
        frame.set(Reg::THIS, this);
        new_target.inspect(|&new_target| frame.set(Reg::NEW_TARGET, new_target));
        for (part, start) in [(first, 0), (rest, first.len())] {
            for (slot, argument) in (Reg::FIRST_ARGUMENT.index() + start..).zip(part) {
                // Most calls have a few, which a vectorized loop would only slow down.
                frame.set_word(std::hint::black_box(slot), argument.bits());
            }
        }
        let outer = self.reserve_stack(frame, argc);
        let result = self.call_frame(frame, argc, new_target.is_some());
        self.stack.reserved = outer;
        result
    }

    /// Calls the callable object in a frame that has been filled in above the published one.
    #[inline]
    pub fn call_frame(&mut self, frame: Frame, argc: usize, construct: bool) -> JsResult<Value> {
        self.check_native_stack()?;
        let flags = Link::ENTRY | if construct { Link::CONSTRUCT } else { 0 };
        let link = Link::new(frame.slots_above(self.frame), Reg(0), argc, flags);
        let Some(closure) = frame.callee().as_closure() else {
            return (frame.callee().class().call.expect("the callee is callable"))(self, Args::new(frame, link));
        };
        let (caller, position, realm) = (self.frame, self.position, self.realm);
        frame.set_caller(position, link);
        let result = self.prepare_call(frame, closure.code).and_then(|()| {
            self.realm = closure.code.realm;
            (self.hooks.run)(self, frame)
        });
        (self.frame, self.position, self.realm) = (caller, position, realm);
        result
    }

    /// Readies a linked frame for its closure: compiles the code, and makes `this` for a construct call.
    #[inline(always)]
    pub fn prepare_call(&mut self, frame: Frame, code: crate::heap::Gc<Code>) -> JsResult<()> {
        Code::prepare(code, self)?;
        if frame.link().has(Link::CONSTRUCT) {
            let this = match frame.get(Reg::NEW_TARGET).as_object().filter(|_| !code.is_derived) {
                Some(new_target) => {
                    let shape = self.shape_for_new(new_target)?;
                    Object::with_slots(&mut self.heap, shape, (), &[]).into()
                }
                None => Value::HOLE,
            };
            frame.set(Reg::THIS, this);
        } else if code.is_class {
            let name = &code.info.name;
            return Err(self.in_realm(code.realm, |vm| {
                error!(vm, TypeError, "Class constructor {name} cannot be invoked without 'new'")
            }));
        }
        Ok(())
    }

    /// Calls the native that is the callee of these arguments.
    #[inline(always)]
    pub fn call_native(&mut self, args: Args) -> JsResult<Value> {
        debug_assert!(args.callee().native_spec().is_some());
        // SAFETY: the callee is a native.
        let Native { spec, realm, .. } = *unsafe { &*args.callee().payload_ptr::<Native>() };
        if realm == self.realm { (spec.call)(self, args) } else { self.in_realm(realm, |vm| (spec.call)(vm, args)) }
    }
}
