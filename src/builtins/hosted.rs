//! Built-ins written in JavaScript: those that call back in a loop, so that traces can inline them.
//!
//! A script is a series of strict function declarations, each starting and ending in the first column. Each is cut
//! out and compiled alone when first touched. It sees the script's helpers as closure variables, and must name no
//! global but `undefined`. It is no constructor, prints as native code, and is left out of stack traces.
//!
//! One loop for all of a program's callbacks could inline only the first few. So a *looping* method is a native that
//! passes the call on to a copy of the function, and each hot callback gets its own copy, with its own traces.

use std::rc::Rc;

use crate::bytecode::{FunctionKind, compile_function_body};
use crate::heap::Gc;
use crate::runtime::{
    Args, Code, JsResult, List, Member, Native, NativeSpec, Object, Scope, ScopeInfo, Typed, Value, Vm,
};
use crate::syntax::Source;

pub struct Script {
    pub text: &'static str,
    /// Methods, intrinsics, and lazy members such as other hosted functions.
    pub helpers: &'static [Member],
}

/// The member for a function of a script: `hosted!(LOOPS, "forEach")`.
macro_rules! hosted {
    ($script:expr, $name:literal) => {
        $crate::runtime::Member::Lazy($name, |vm, _| $script.function(vm, $name).into(), $crate::runtime::Attrs::HIDDEN)
    };
}

/// The member for a looping method: `looping!(LOOPS, "from", 1)` if its second argument is the callback.
macro_rules! looping {
    ($script:expr, $name:literal) => {
        looping!($script, $name, 0)
    };
    ($script:expr, $name:literal, $callback:literal) => {
        $crate::runtime::Member::typed(
            $name,
            1,
            $crate::builtins::hosted::call_looping,
            $crate::runtime::Typed::Hosted { make: |vm, name| $script.function(vm, name), callback: $callback },
        )
    };
}

pub(super) use {hosted, looping};

/// A callback is hot once it has been given this many elements. A call counts for a few more.
const HOT: usize = 400;
const CALL_HEAT: usize = 8;

fn parts_of(method: Object) -> (&'static str, fn(&mut Vm, &str) -> Object, usize) {
    match method.native_spec() {
        Some(&NativeSpec { name, typed: Typed::Hosted { make, callback }, .. }) => (name, make, callback.into()),
        _ => unreachable!("the method is a looping one"),
    }
}

/// The function that a looping method runs for a callback that is to get `count` more elements.
pub fn copy_for(vm: &mut Vm, method: Object, callback: Option<Gc<Code>>, count: usize) -> Object {
    let (name, make, _) = parts_of(method);
    let hot = callback.filter(|code| {
        let heat = (code.callback_heat.get() as usize + CALL_HEAT).saturating_add(count).min(HOT);
        code.callback_heat.set(heat as u32);
        heat == HOT && vm.config.jit
    });
    let Some(code) = hot else {
        let common = method.data::<Native>(vm).and_then(|native| native.data[0].as_object());
        return common.unwrap_or_else(|| {
            let common = make(vm, name);
            method.data_mut::<Native>(vm).into_iter().for_each(|native| native.data[0] = common.into());
            common
        });
    };
    let copies = code.method_copies.get().unwrap_or_else(|| List::new(vm));
    let known =
        copies.as_slice(vm).chunks(2).find(|pair| pair[0] == method.into()).and_then(|pair| pair[1].as_object());
    known.unwrap_or_else(|| {
        let copy = make(vm, name);
        [method, copy].into_iter().for_each(|item| copies.push(vm, item));
        code.method_copies.set(Some(copies));
        vm.heap.touch(code.raw());
        copy
    })
}

pub(super) fn call_looping(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let callback = args.get(parts_of(args.callee()).2).as_object().and_then(Object::as_closure);
    let count = args.this().as_object().map_or(0, |this| match this.fixed_typed_view(vm) {
        Some((_, view)) => view.len,
        None if this.is_array() => this.element_storage().len(),
        // How much an iterator has to give is not known.
        None => HOT / 4,
    });
    let copy = copy_for(vm, args.callee(), callback.map(|closure| closure.code), count);
    vm.call(copy, args.this(), args.as_slice())
}

fn name_of(helper: &Member) -> &'static str {
    match *helper {
        Member::Method(spec, _) => spec.name,
        Member::Intrinsic(name, ..) | Member::Lazy(name, ..) => name,
        _ => unreachable!("a helper is a method, an intrinsic or lazy"),
    }
}

fn value_of(vm: &mut Vm, helper: &'static Member) -> Value {
    match helper {
        Member::Method(spec, _) => vm.new_native(spec, [Value::UNDEFINED; 2]).into(),
        Member::Intrinsic(_, which, _) => vm.intrinsic(*which).into(),
        Member::Lazy(_, make, _) => make(vm, Value::UNDEFINED),
        _ => unreachable!("a helper is a method, an intrinsic or lazy"),
    }
}

impl Script {
    fn declaration(&self, name: &str) -> Option<&'static str> {
        let is_header = |start: &usize| {
            let rest = self.text[*start..].trim_start_matches("async ");
            let rest = rest.strip_prefix("function").map(|rest| rest.trim_start_matches(['*', ' ']));
            rest.and_then(|rest| rest.strip_prefix(name)).is_some_and(|rest| rest.starts_with('('))
        };
        let rest = &self.text[self.text.match_indices('\n').map(|(end, _)| end + 1).find(is_header)?..];
        Some(&rest[..rest.find("\n}")? + 2])
    }

    /// Makes the function without running any script.
    pub fn function(&self, vm: &mut Vm, name: &str) -> Object {
        let declaration = self.declaration(name).expect("the script declares the function");
        let mut source = Source::new("", ["'use strict';", declaration].concat());
        Rc::get_mut(&mut source).expect("the source is new").is_builtin = true;

        // The declaration is wrapped in a function of the helpers, whose scope is filled here and not by a call.
        let names: Vec<&str> = self.helpers.iter().map(name_of).filter(|helper| *helper != name).collect();
        let limits = crate::syntax::Limits::with_stack(0);
        let wrapper = compile_function_body(source, &names, limits).and_then(|wrapper| wrapper.compile(limits));
        let mut wrapper = wrapper.expect("a built-in has no syntax error");
        let mut info = wrapper.functions.remove(0);
        Rc::get_mut(&mut info).expect("the function is new").kind = FunctionKind::Method;
        let code = Code::new(vm, info, vm.realm);
        let Some(layout) = wrapper.scopes.pop() else { return vm.new_closure(code, Value::UNDEFINED) };

        let info = ScopeInfo::new(vm, layout.clone());
        let scope = Scope::new(vm, info, Value::UNDEFINED);
        let function = vm.new_closure(code, Value::cell(scope));
        for (variable, slot) in layout.names.iter().map(ToString::to_string).zip(0..) {
            let helper = self.helpers.iter().find(|helper| name_of(helper) == variable && variable != name);
            let value = helper.map_or(function.into(), |helper| value_of(vm, helper));
            scope.assign(vm, slot, value);
        }
        function
    }
}
