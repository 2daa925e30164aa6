//! The globals that the host adds to the language's own.

use super::{console, library, timers};
use crate::runtime::{Args, Attrs, Descriptor, Intrinsic, JsResult, Member, NativeSpec, Value, Vm};

/// A global that a built-in module provides. Loading one runs a script, so it is an accessor until first used.
macro_rules! provided {
    ($name:literal, $module:literal) => {
        provided!($name, |vm| library::load(vm, $module)?.get(vm, $name))
    };
    ($name:literal, $make:expr) => {
        Member::Accessor(&[
            NativeSpec::new(concat!("get ", $name), 0, |vm, _| {
                let make: fn(&mut Vm) -> JsResult<Value> = $make;
                make(vm).and_then(|value| settle(vm, $name, value))
            }),
            NativeSpec::new(concat!("set ", $name), 1, |vm, args| settle(vm, $name, args.get(0))),
        ])
    };
}

pub static COMMON: &[Member] = &[
    Member::Lazy("console", |vm, _| console::new(vm).into(), Attrs::HIDDEN),
    Member::method("print", 1, console::print),
    Member::method("setTimeout", 2, timers::set_timeout),
    Member::method("setInterval", 2, timers::set_interval),
    Member::method("setImmediate", 1, timers::set_immediate),
    Member::method("clearTimeout", 1, timers::clear),
    Member::method("clearInterval", 1, timers::clear),
    Member::method("clearImmediate", 1, timers::clear),
    Member::method("queueMicrotask", 1, queue_microtask),
    provided!("Intl", "internal/intl"),
    provided!("performance", "perf_hooks"),
    provided!("Buffer", "buffer"),
    provided!("TextEncoder", "internal/encoding"),
    provided!("TextDecoder", "internal/encoding"),
    provided!("atob", "internal/encoding"),
    provided!("btoa", "internal/encoding"),
    provided!("URL", "internal/url"),
    provided!("URLSearchParams", "internal/search-params"),
    provided!("structuredClone", "internal/clone"),
    provided!("crypto", |vm| library::load(vm, "crypto")?.get(vm, "webcrypto")),
    provided!("DOMException", "internal/errors"),
    provided!("Event", "internal/events"),
    provided!("CustomEvent", "internal/events"),
    provided!("EventTarget", "internal/events"),
    provided!("AbortController", "internal/events"),
    provided!("AbortSignal", "internal/events"),
];

/// What the sandbox lacks.
pub static SYSTEM: &[Member] = &[
    Member::Intrinsic("global", Intrinsic::Global, Attrs::HIDDEN),
    provided!("process", |vm| library::load(vm, "process")),
];

/// Makes the commonest built-in modules global, as Node does for code that comes from no file.
pub fn add_module_names(vm: &mut Vm) {
    macro_rules! modules {
        ($($name:literal)*) => { &[$(provided!($name, |vm| library::load(vm, $name))),*] };
    }
    static NAMES: &[Member] =
        modules!("assert" "child_process" "events" "fs" "os" "path" "readline" "stream" "url" "util");
    let global = vm.global();
    for (index, member) in NAMES.iter().enumerate() {
        let Member::Accessor([getter, _]) = member else { continue };
        if global.has_own_property(vm, &getter.name["get ".len()..]).is_ok_and(|is_taken| !is_taken) {
            global.add_members(vm, &NAMES[index..=index]);
        }
    }
}

fn settle(vm: &mut Vm, name: &'static str, value: Value) -> JsResult<Value> {
    let (global, key) = (vm.global(), vm.key(name));
    global.define_own_property(vm, key, Descriptor::data(value, Attrs::HIDDEN)).map(|_| value)
}

fn queue_microtask(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let callback = super::system::callback(vm, args.get(0))?;
    vm.enqueue_call(callback);
    Ok(Value::UNDEFINED)
}
