//! Built-ins written in JavaScript: those that call back in a loop, so that traces can inline them.
//!
//! A script is a series of strict function declarations, each starting and ending in the first column. Each is cut
//! out and compiled alone when first touched. It sees the script's helpers as closure variables, and must name no
//! global but `undefined`. It is no constructor, prints as native code, and is left out of stack traces.

use std::rc::Rc;

use crate::bytecode::{FunctionKind, compile_function_body};
use crate::runtime::{Code, Member, Object, Scope, ScopeInfo, Value, Vm};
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

pub(super) use hosted;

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
        let wrapper = compile_function_body(source, &names, 0).and_then(|wrapper| wrapper.compile(0));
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
