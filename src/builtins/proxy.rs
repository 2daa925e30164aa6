//! Proxy.

use super::object::prototype_value;
use crate::runtime::{
    Args, Attrs, Builtin, Descriptor, Exotic, FastSet, JsResult, List, Member, NativeSpec, Object, Property,
    PropertyKey, Throw, Value, Vm,
};
use crate::{class, error, throw, traced};

pub static PROXY: Builtin =
    Builtin::constructor(NativeSpec::new("Proxy", 2, construct), &[Member::method("revocable", 2, revocable)]);

traced! {
    #[derive(Clone, Copy)]
    pub struct Proxy {
        /// The target and the handler, until the proxy is revoked.
        pub state: Option<(Object, Object)>,
    }

    struct CallableProxy {
        proxy: Proxy,
    }
}

class!(Proxy, "Object", opaque(&Traps));
class!(CallableProxy, "Function", opaque(&Traps), call(call));

impl Proxy {
    pub fn of(vm: &Vm, object: Object) -> Option<Proxy> {
        object.data::<Proxy>(vm).or_else(|| object.data::<CallableProxy>(vm).map(|data| &data.proxy)).copied()
    }

    /// The target and the handler.
    pub fn parts(self, vm: &mut Vm, operation: &str) -> JsResult<(Object, Object)> {
        self.state.ok_or_else(|| error!(vm, TypeError, "Cannot perform '{operation}' on a proxy that has been revoked"))
    }
}

/// ProxyCreate.
fn create(vm: &mut Vm, args: Args) -> JsResult<Object> {
    let (Some(target), Some(handler)) = (args.get(0).as_object(), args.get(1).as_object()) else {
        throw!(vm, TypeError, "Cannot create proxy with a non-object as target or handler");
    };
    let proxy = Proxy { state: Some((target, handler)) };
    if !target.is_callable() {
        return Ok(Object::new(vm, None, proxy));
    }
    let function = Object::new(vm, None, CallableProxy { proxy });
    if target.is_constructor() {
        function.make_constructor();
    }
    Ok(function)
}

fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    args.require_new(vm)?;
    create(vm, args).map(Value::from)
}

fn revocable(vm: &mut Vm, args: Args) -> JsResult<Value> {
    static REVOKE: NativeSpec = NativeSpec::new("", 0, revoke);
    let proxy = create(vm, args)?;
    let (result, revoke) = (vm.new_object(), vm.new_native(&REVOKE, [proxy.into(), Value::UNDEFINED]));
    result.add(vm, "proxy", Property::data(proxy, Attrs::ALL));
    result.add(vm, "revoke", Property::data(revoke, Attrs::ALL));
    Ok(result.into())
}

fn revoke(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = args.data(vm)[0].expect_object(vm)?;
    if let Some(callable) = object.data_mut::<CallableProxy>(vm) {
        callable.proxy.state = None;
    } else if let Some(proxy) = object.data_mut::<Proxy>(vm) {
        proxy.state = None;
    }
    Ok(Value::UNDEFINED)
}

/// A method of a handler.
struct Trap {
    name: &'static str,
    handler: Object,
    method: Value,
}

impl Trap {
    /// The proxy's target, and the trap if the handler has it.
    fn find(vm: &mut Vm, proxy: Object, name: &'static str) -> JsResult<(Object, Option<Trap>)> {
        vm.check_native_stack()?;
        let (target, handler) = Proxy::of(vm, proxy).expect("only proxies have traps").parts(vm, name)?;
        Ok((target, Value::from(handler).get_method(vm, name)?.map(|method| Trap { name, handler, method })))
    }

    fn call(&self, vm: &mut Vm, arguments: &[Value]) -> JsResult<Value> {
        vm.call(self.method, self.handler, arguments)
    }

    /// Calls with the target, the key, and at most two more arguments.
    fn call_keyed(&self, vm: &mut Vm, target: Object, key: PropertyKey, more: &[Value]) -> JsResult<Value> {
        let mut arguments = [target.into(), key.to_value(vm), Value::UNDEFINED, Value::UNDEFINED];
        arguments[2..2 + more.len()].copy_from_slice(more);
        self.call(vm, &arguments[..2 + more.len()])
    }

    #[cold]
    fn broke(&self, vm: &mut Vm, invariant: &str) -> Throw {
        error!(vm, TypeError, "'{}' on proxy: {invariant}", self.name)
    }

    #[cold]
    fn contradicted(&self, vm: &mut Vm, key: PropertyKey, fact: &str) -> Throw {
        self.broke(vm, &format!("trap result contradicts property '{key}' of the proxy target, which {fact}"))
    }

    /// Checks the trap's claim that the property is absent.
    fn check_absent(&self, vm: &mut Vm, target: Object, key: PropertyKey, own: Option<Property>) -> JsResult<()> {
        match own {
            Some(own) if !own.is_configurable() => Err(self.contradicted(vm, key, "is non-configurable")),
            Some(_) if !target.is_extensible(vm)? => {
                Err(self.contradicted(vm, key, "exists, while the target is not extensible"))
            }
            _ => Ok(()),
        }
    }

    /// Checks the trap's claim that the property is as described.
    fn check_described(
        &self,
        vm: &mut Vm,
        key: PropertyKey,
        claim: Descriptor,
        (own, is_extensible): (Option<Property>, bool),
    ) -> JsResult<()> {
        let fact = match own {
            None if !is_extensible => "is missing, while the target is not extensible",
            _ if !claim.is_compatible(vm, is_extensible, own) => "is incompatible with the descriptor",
            _ if claim.configurable == Some(false) && own.is_none_or(Property::is_configurable) => {
                "is either missing or configurable"
            }
            Some(own) if !own.is_configurable() && own.is_writable() && claim.writable == Some(false) => {
                "is non-configurable and writable"
            }
            _ => return Ok(()),
        };
        Err(self.contradicted(vm, key, fact))
    }

    /// Checks the trap's claim that the value was read, or else written.
    fn check_value(&self, vm: &mut Vm, target: Object, key: PropertyKey, value: Value, read: bool) -> JsResult<()> {
        let Some(own) = target.get_own_property(vm, key)?.filter(|own| !own.is_configurable()) else { return Ok(()) };
        let fact = match own.as_accessor() {
            None if !own.is_writable() && !value.same_value(vm, own.value) => "is read-only and non-configurable",
            Some(accessor) if read && accessor.getter.is_undefined() && !value.is_undefined() => {
                "is a non-configurable accessor without a getter"
            }
            Some(accessor) if !read && accessor.setter.is_undefined() => {
                "is a non-configurable accessor without a setter"
            }
            _ => return Ok(()),
        };
        Err(self.contradicted(vm, key, fact))
    }

    /// Checks the trap's claim that this is the prototype.
    fn check_prototype(&self, vm: &mut Vm, target: Object, prototype: Option<Object>) -> JsResult<()> {
        if !target.is_extensible(vm)? && target.get_prototype_of(vm)? != prototype {
            return Err(self.broke(vm, "the proxy target is not extensible, and has another prototype"));
        }
        Ok(())
    }

    fn check_extensible(&self, vm: &mut Vm, target: Object, claim: bool) -> JsResult<()> {
        if target.is_extensible(vm)? != claim {
            return Err(self.broke(vm, "trap result does not reflect the extensibility of the proxy target"));
        }
        Ok(())
    }
}

fn call(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let new_target = args.new_target();
    let (target, trap) = Trap::find(vm, args.callee(), if new_target.is_some() { "construct" } else { "apply" })?;
    let Some(trap) = trap else {
        return match new_target {
            Some(_) => vm.construct(target, args.as_slice(), new_target).map(Value::from),
            None => vm.call(target, args.this(), args.as_slice()),
        };
    };
    let arguments = vm.new_array(args.as_slice()).into();
    let Some(new_target) = new_target else { return trap.call(vm, &[target.into(), args.this(), arguments]) };
    let result = trap.call(vm, &[target.into(), arguments, new_target.into()])?;
    if result.is_object() { Ok(result) } else { Err(trap.broke(vm, "trap returned a non-object")) }
}

/// A prototype chain may lead back to a proxy. Were forwarding a tail call, that would never overflow the stack.
fn forward<T>(result: T) -> T {
    std::hint::black_box(result)
}

struct Traps;

impl Exotic for Traps {
    fn get_prototype_of(&self, vm: &mut Vm, proxy: Object) -> JsResult<Option<Object>> {
        let (target, trap) = Trap::find(vm, proxy, "getPrototypeOf")?;
        let Some(trap) = trap else { return target.get_prototype_of(vm) };
        let prototype = trap.call(vm, &[target.into()])?;
        if !prototype.is_object() && !prototype.is_null() {
            return Err(trap.broke(vm, "trap returned neither object nor null"));
        }
        trap.check_prototype(vm, target, prototype.as_object())?;
        Ok(prototype.as_object())
    }

    fn set_prototype_of(&self, vm: &mut Vm, proxy: Object, prototype: Option<Object>) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, "setPrototypeOf")?;
        let Some(trap) = trap else { return target.set_prototype_of(vm, prototype) };
        if !trap.call(vm, &[target.into(), prototype_value(prototype)])?.to_boolean() {
            return Ok(false);
        }
        trap.check_prototype(vm, target, prototype).map(|()| true)
    }

    fn is_extensible(&self, vm: &mut Vm, proxy: Object) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, "isExtensible")?;
        let Some(trap) = trap else { return target.is_extensible(vm) };
        let claim = trap.call(vm, &[target.into()])?.to_boolean();
        trap.check_extensible(vm, target, claim).map(|()| claim)
    }

    fn prevent_extensions(&self, vm: &mut Vm, proxy: Object) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, "preventExtensions")?;
        let Some(trap) = trap else { return target.prevent_extensions(vm) };
        if !trap.call(vm, &[target.into()])?.to_boolean() {
            return Ok(false);
        }
        trap.check_extensible(vm, target, false).map(|()| true)
    }

    fn get_own_property(&self, vm: &mut Vm, proxy: Object, key: PropertyKey) -> JsResult<Option<Property>> {
        let (target, trap) = Trap::find(vm, proxy, "getOwnPropertyDescriptor")?;
        let Some(trap) = trap else { return target.get_own_property(vm, key) };
        let result = trap.call_keyed(vm, target, key, &[])?;
        if !result.is_object() && !result.is_undefined() {
            return Err(trap.broke(vm, &format!("trap returned neither object nor undefined for property '{key}'")));
        }
        let own = target.get_own_property(vm, key)?;
        if result.is_undefined() {
            return trap.check_absent(vm, target, key, own).map(|()| None);
        }
        let is_extensible = target.is_extensible(vm)?;
        let property = Descriptor::from_value(vm, result)?.applied_to(vm, None);
        trap.check_described(vm, key, property.into(), (own, is_extensible)).map(|()| Some(property))
    }

    fn define_own_property(&self, vm: &mut Vm, proxy: Object, key: PropertyKey, new: Descriptor) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, "defineProperty")?;
        let Some(trap) = trap else { return target.define_own_property(vm, key, new) };
        let descriptor = new.to_object(vm);
        if !trap.call_keyed(vm, target, key, &[descriptor.into()])?.to_boolean() {
            return Ok(false);
        }
        let state = (target.get_own_property(vm, key)?, target.is_extensible(vm)?);
        trap.check_described(vm, key, new, state).map(|()| true)
    }

    fn has_property(&self, vm: &mut Vm, proxy: Object, key: PropertyKey) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, "has")?;
        let Some(trap) = trap else { return forward(target.has_property(vm, key)) };
        if trap.call_keyed(vm, target, key, &[])?.to_boolean() {
            return Ok(true);
        }
        let own = target.get_own_property(vm, key)?;
        trap.check_absent(vm, target, key, own).map(|()| false)
    }

    fn get(&self, vm: &mut Vm, proxy: Object, key: PropertyKey, receiver: Value) -> JsResult<Value> {
        let (target, trap) = Trap::find(vm, proxy, "get")?;
        let Some(trap) = trap else { return forward(target.get_keyed_for(vm, key, receiver)) };
        let value = trap.call_keyed(vm, target, key, &[receiver])?;
        trap.check_value(vm, target, key, value, true).map(|()| value)
    }

    fn set(&self, vm: &mut Vm, proxy: Object, key: PropertyKey, value: Value, receiver: Value) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, "set")?;
        let Some(trap) = trap else { return forward(target.set_for(vm, key, value, receiver)) };
        if !trap.call_keyed(vm, target, key, &[value, receiver])?.to_boolean() {
            return Ok(false);
        }
        trap.check_value(vm, target, key, value, false).map(|()| true)
    }

    fn delete(&self, vm: &mut Vm, proxy: Object, key: PropertyKey) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, "deleteProperty")?;
        let Some(trap) = trap else { return target.delete(vm, key) };
        if !trap.call_keyed(vm, target, key, &[])?.to_boolean() {
            return Ok(false);
        }
        let own = target.get_own_property(vm, key)?;
        trap.check_absent(vm, target, key, own).map(|()| true)
    }

    fn own_keys(&self, vm: &mut Vm, proxy: Object) -> JsResult<List> {
        let (target, trap) = Trap::find(vm, proxy, "ownKeys")?;
        let Some(trap) = trap else { return target.own_keys(vm) };
        let names = trap.call(vm, &[target.into()])?;
        let keys = key_list(vm, names)?;
        let mut unmatched = FastSet::default();
        if let Some(key) = keys.keys().find(|&key| !unmatched.insert(key)) {
            return Err(trap.broke(vm, &format!("trap returned duplicate entries: '{key}'")));
        }
        let (is_extensible, mut missing) = (target.is_extensible(vm)?, None);
        for key in target.own_keys(vm)?.keys() {
            let is_fixed = target.get_own_property(vm, key)?.is_some_and(|own| !own.is_configurable());
            if !unmatched.remove(&key) && (is_fixed || !is_extensible) {
                missing = missing.or(Some(key));
            }
        }
        match missing {
            Some(key) => Err(trap.broke(vm, &format!("trap result did not include '{key}'"))),
            None if is_extensible || unmatched.is_empty() => Ok(keys),
            None => Err(trap.broke(vm, "trap returned extra keys but proxy target is non-extensible")),
        }
    }
}

/// CreateListFromArrayLike, for strings and symbols.
fn key_list(vm: &mut Vm, names: Value) -> JsResult<List> {
    let Some(names) = names.as_object() else { throw!(vm, TypeError, "CreateListFromArrayLike called on non-object") };
    let keys = List::new(vm);
    for index in 0..names.length_of_array_like(vm)? {
        let name = names.get(vm, index)?;
        if !name.is_string() && name.as_symbol().is_none() {
            return Err(name.is_not(vm, "a valid property name"));
        }
        let key = name.to_key(vm)?;
        keys.push_key(vm, key);
        vm.poll()?;
    }
    Ok(keys)
}
