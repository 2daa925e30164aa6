//! Closures, and the code at a function's start and end.

use std::cell::Cell;
use std::rc::Rc;

use super::assignment::Binder;
use super::emitter::Catcher;
use super::literal::Naming;
use super::scope::{Entered, Home, Layout, StaticScope, is_var};
use super::variable::Location;
use super::{Compile, Compiler, Unit};
use crate::bytecode::{Bytecode, FunctionInfo, FunctionKind, Op, Reg};
use crate::sort::Order;
use crate::syntax::ast::{Body, ExprId, ExprKind, FunctionId};
use crate::syntax::scope::{ScopeId, ScopeKind, Variable, VariableKind};
use crate::syntax::{self, Limits, Name, Outline, Span, Summary, SummaryId, SyntaxError, parse_function};
use crate::unicode::Text;

/// The properties of a function that shape its code.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub kind: FunctionKind,
    pub strict: bool,
    pub is_async: bool,
    pub is_generator: bool,
}

impl Shape {
    pub fn plain(kind: FunctionKind, strict: bool) -> Shape {
        Shape { kind, strict, is_async: false, is_generator: false }
    }

    fn of(summary: &Summary) -> Shape {
        let kind = match summary.kind {
            syntax::FunctionKind::Declaration | syntax::FunctionKind::Expression => FunctionKind::Normal,
            syntax::FunctionKind::Arrow => FunctionKind::Arrow,
            syntax::FunctionKind::BaseConstructor => FunctionKind::BaseConstructor,
            syntax::FunctionKind::DerivedConstructor => FunctionKind::DerivedConstructor,
            _ => FunctionKind::Method,
        };
        Shape { kind, strict: summary.is_strict, is_async: summary.is_async, is_generator: summary.is_generator }
    }

    pub fn is_async_function(self) -> bool {
        self.is_async && !self.is_generator
    }
}

/// What the code compiled so far shows about `this` in a derived constructor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ThisState {
    Unbound,
    Unknown,
    Bound,
}

/// What a function's bytecode will come from.
pub(in crate::bytecode) struct Pending(Origin);

enum Origin {
    Text { outline: Rc<Outline>, summary: SummaryId, outer: Rc<StaticScope> },
    Compiled(Cell<Option<Box<Bytecode>>>),
}

impl FunctionInfo {
    /// The function's bytecode, which may be asked for only until it has been given.
    pub fn compile(&self, limits: Limits) -> Compile<Bytecode> {
        match &self.pending.0 {
            Origin::Compiled(bytecode) => Ok(*bytecode.take().expect("a function is compiled once")),
            Origin::Text { outline, summary, outer } => {
                let program = parse_function(outline, *summary, limits)?;
                let (unit, summary) = (Unit { tree: &program.tree, outline, limits }, &outline[*summary]);
                let mut compiler = Compiler::new(unit, outer.clone(), Shape::of(summary), summary.span.start);
                compiler.function_code(&program.body);
                compiler.finish()
            }
        }
    }
}

fn describe(outline: &Outline, shape: Shape, name: Text, span: Span, origin: Origin) -> FunctionInfo {
    let Shape { kind, strict, is_async, is_generator } = shape;
    let (source, range, pending) = (outline.source.clone(), span.start..span.end, Pending(origin));
    FunctionInfo { name, kind, strict, is_async, is_generator, length: 0, source, range, pending }
}

impl Unit<'_> {
    /// Compiles a function now, with `compile` to make its code.
    pub(super) fn compile(
        self,
        outer: Rc<StaticScope>,
        (shape, name, span): (Shape, Text, Span),
        compile: &mut dyn FnMut(&mut Compiler),
    ) -> Compile<FunctionInfo> {
        let mut compiler = Compiler::new(self, outer, shape, span.start);
        compile(&mut compiler);
        let origin = Origin::Compiled(Cell::new(Some(Box::new(compiler.finish()?))));
        Ok(describe(self.outline, shape, name, span, origin))
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn summary(&self, function: FunctionId) -> &'a Summary {
        &self.unit.outline[self.tree[function].summary]
    }

    /// Describes an inner function, which is called `name` unless it has a name of its own.
    pub(super) fn function_info(&mut self, function: FunctionId, name: Text) -> Compile<FunctionInfo> {
        let (node, summary, outline) = (self.tree[function], self.summary(function), self.unit.outline);
        let (shape, name) = (Shape::of(summary), summary.name.map_or(name, |own| self.text(own)));
        let info = match node.body.map(|body| self.tree[body]) {
            Some(body) => {
                let compile = &mut |compiler: &mut Compiler| compiler.function_code(&body);
                self.unit.compile(self.scope.clone(), (shape, name, summary.span), compile)?
            }
            None => {
                let origin =
                    Origin::Text { outline: outline.clone(), summary: node.summary, outer: self.scope.clone() };
                describe(outline, shape, name, summary.span, origin)
            }
        };
        Ok(FunctionInfo { length: summary.length as u16, ..info })
    }

    /// Adds an inner function to the table, and gives its index.
    pub(super) fn add_function(&mut self, info: Compile<FunctionInfo>) -> u32 {
        let index = self.code.bytecode.functions.len() as u32;
        match info {
            Ok(info) => self.code.bytecode.functions.push(Rc::new(info)),
            Err(error) => self.fail(error),
        }
        index
    }

    pub(super) fn new_closure(&mut self, info: Compile<FunctionInfo>, dst: Reg) {
        let (function, mark) = (self.add_function(info), self.code.top());
        let scope = self.heap_scope();
        self.emit(Op::NewClosure { dst, scope, function });
        self.code.free_from(mark);
    }

    pub(super) fn closure(&mut self, function: FunctionId, naming: Naming, dst: Reg) {
        let info = self.function_info(function, self.static_name(naming));
        self.new_closure(info, dst);
        self.name_dynamically(naming, dst);
    }

    /// If a function needs its home object, enters a scope for it to close over that holds just that.
    pub(super) fn enter_home(&mut self, is_needed: bool, home: Reg) -> Entered {
        if !is_needed {
            return self.enter_scope(None);
        }
        let entered = self.push_scope(ScopeKind::Block, Layout::of_home_object(), self.code.top());
        self.initialize(Name::HOME, home);
        entered
    }

    pub(super) fn method(&mut self, function: FunctionId, naming: Naming, home: Reg, dst: Reg) {
        let entered = self.enter_home(self.summary(function).uses_home, home);
        self.closure(function, naming, dst);
        self.leave_scope(entered);
    }

    /// The whole code of a function.
    pub(super) fn function_code(&mut self, body: &Body) {
        let (parameters, rest) = match self.tree[body.parameters] {
            [ref named @ .., last] if let ExprKind::Spread(rest) = self.kind(last) => (named, Some(rest)),
            ref named => (named, None),
        };
        let count = parameters.len() as u16;
        self.code.bytecode.parameter_count = count;
        self.code.temporaries(parameters.len());
        if self.code.top().index() < parameters.len() + Reg::FIRST_ARGUMENT.index() {
            return self.fail(SyntaxError::limit(self.here(), "Too many parameters in function definition"));
        }
        let arguments = self.tree.variables(body.scope).find(|variable| variable.kind == VariableKind::Arguments);
        let all_values = arguments.map(|_| self.produce(|dst| Op::CollectArguments { dst, skip: 0 }));
        let rest_values = rest.map(|_| match all_values {
            Some(values) => self.produce(|dst| Op::SliceArguments { dst, values, skip: count }),
            None => self.produce(|dst| Op::CollectArguments { dst, skip: count }),
        });
        let rejection = self.start_async_function();

        let is_identifier = |&parameter: &ExprId| matches!(self.kind(parameter), ExprKind::Identifier(_));
        let is_simple = rest.is_none() && parameters.iter().all(is_identifier);
        let is_mappable = is_simple && !self.strict;
        let is_mapped = is_mappable && arguments.is_some_and(|arguments| self.mapping_shows(arguments, body.scope));
        let mut layout = self.parameter_layout(body.scope, parameters, is_mapped);
        layout.only_parameters = body.inner_scope.is_some();
        if let (Some(arguments), Some(values)) = (arguments.filter(|arguments| !arguments.captured), all_values) {
            layout.bind(arguments, Home::Register(values));
        }
        let _function_scope = self.enter_function_scope(body.scope, layout);
        if let Some(values) = all_values {
            self.emit(Op::NewArguments { strict: !is_mappable, dst: values, values, callee: Reg::CALLEE });
            if let Some(scope) = self.scope_register().filter(|_| is_mapped) {
                self.emit(Op::MapArguments { arguments: values, scope, count });
            }
            self.initialize(Name::ARGUMENTS, values);
        }
        if self.shape.kind == FunctionKind::BaseConstructor {
            self.initialize_fields(Reg::THIS);
        }
        self.bind_parameters(parameters, is_simple, is_mapped);
        if let (Some(rest), Some(values)) = (rest, rest_values) {
            self.bind_value(rest, Binder::Initialize, values);
        }
        if let Some(scope) = body.inner_scope {
            self.enter_body_scope(scope);
        }
        let scope = body.inner_scope.unwrap_or(body.scope);
        self.hoist_functions(scope);
        self.start_generator();
        self.top_level_statements(scope, &self.tree[body.statements]);
        self.finish_body(rejection);
    }

    /// Whether a program could tell a mapped `arguments` object from a copy of the arguments.
    fn mapping_shows(&self, arguments: &Variable, scope: ScopeId) -> bool {
        let mut parameters = self.tree.variables(scope).filter(|variable| variable.kind == VariableKind::Parameter);
        parameters.any(|parameter| parameter.assigned || arguments.escapes)
    }

    /// The name that a parameter binds, unless it is a pattern.
    fn parameter_name(&self, parameter: ExprId) -> Option<Name> {
        match self.kind(self.split_default(parameter).0) {
            ExprKind::Identifier(name) => Some(name),
            _ => None,
        }
    }

    /// Leaves parameters where their arguments arrive if possible, or maps them to the first slots.
    fn parameter_layout(&mut self, scope: ScopeId, parameters: &[ExprId], is_mapped: bool) -> Layout {
        let mut layout = Layout::default();
        let named = parameters.iter().zip(0..).filter_map(|(&node, index)| Some((self.parameter_name(node)?, index)));
        let mut indices: Vec<(Name, u16)> = named.collect();
        if is_mapped {
            for &(name, _) in &indices {
                layout.reserve(name);
            }
        }
        indices.order();
        for variable in self.tree.variables(scope).filter(|variable| variable.kind == VariableKind::Parameter) {
            // Of parameters with the same name, the last one counts.
            match indices[..indices.partition_point(|&(name, _)| name <= variable.name)].last() {
                Some(&(name, _)) if name != variable.name => {}
                Some(&(_, index)) if is_mapped => layout.bind(variable, Home::Slot(index.into())),
                Some(&(_, index)) if !variable.captured => {
                    layout.bind(variable, Home::Register(Reg::FIRST_ARGUMENT.plus(index)));
                }
                _ => {}
            }
        }
        layout
    }

    /// Enters the outermost scope of a function or an initializer, and sets the variables that it has implicitly.
    pub(super) fn enter_function_scope(&mut self, scope: ScopeId, mut layout: Layout) -> Entered {
        let (first_register, is_derived) = (self.code.top(), self.shape.kind == FunctionKind::DerivedConstructor);
        let is_implicit = |variable: &&Variable| {
            matches!(variable.kind, VariableKind::Internal | VariableKind::FunctionName)
                && variable.name != Name::EVAL_VARIABLES
        };
        let implicit = self.tree.variables(scope).filter(is_implicit);
        for variable in implicit.clone().filter(|variable| !variable.captured) {
            match variable.name {
                Name::THIS if !is_derived => layout.bind(variable, Home::Register(Reg::THIS)),
                Name::THIS | Name::NEW_TARGET => {}
                _ => layout.bind(variable, Home::Register(Reg::CALLEE)),
            }
        }
        let layout = self.lay_out(scope, layout);
        let entered = self.push_scope(self.tree[scope].kind, layout, first_register);
        for variable in implicit {
            match variable.name {
                Name::THIS if is_derived => self.initialize_with(Name::THIS, |dst| Op::LoadHole { dst }),
                Name::THIS => {
                    if !self.strict {
                        self.emit(Op::CoerceThis { this: Reg::THIS });
                    }
                    self.initialize(Name::THIS, Reg::THIS);
                }
                Name::NEW_TARGET => self.initialize_with(Name::NEW_TARGET, |dst| Op::LoadNewTarget { dst }),
                name => self.initialize(name, Reg::CALLEE),
            }
        }
        entered
    }

    fn bind_parameters(&mut self, parameters: &[ExprId], is_simple: bool, is_mapped: bool) {
        for (index, &parameter) in (0..).zip(parameters) {
            let src = Reg::FIRST_ARGUMENT.plus(index);
            if is_mapped && let Some(scope) = self.scope_register() {
                self.emit(Op::SetScoped { init: true, src, scope, slot: index.into() });
            } else if is_simple && let Some(name) = self.parameter_name(parameter) {
                match self.resolve(name).location {
                    Location::Register(reg) | Location::Uninitialized(reg) => self.code.set_variable(reg, name),
                    _ => self.initialize(name, src),
                }
            } else {
                let (target, default) = self.split_default(parameter);
                self.apply_default(target, default, src);
                self.bind_value(target, Binder::Initialize, src);
            }
        }
    }

    /// Enters the scope of a body whose parameters have expressions. A `var` starts as the parameter of its name.
    fn enter_body_scope(&mut self, scope: ScopeId) {
        let parameters = self.scope.clone();
        let _body_scope = self.enter_scope(Some(scope));
        for variable in self.tree.variables(scope).filter(|variable| is_var(variable)) {
            if let Some(binding) = parameters.get(variable.name).filter(|b| b.kind != VariableKind::FunctionName) {
                let parameter = self.access(&parameters, binding, variable.name);
                self.initialize_by(variable.name, &mut |compiler, dst| compiler.load(parameter, dst));
            }
        }
    }

    /// Returns at the end of the code, and rejects an async function's promise with what `rejection` catches.
    pub(super) fn finish_body(&mut self, rejection: Option<Catcher>) {
        self.leave_function(self.completion);
        if let (Some(Catcher { target, exception }), Some(coroutine)) = (rejection, self.coroutine) {
            self.code.set_catcher(None);
            self.code.bind(target);
            self.emit(Op::Settle { rejected: true, coroutine, src: exception });
            self.emit(Op::Return { src: coroutine.plus(1) });
        }
    }

    /// Returns, once every enclosing `finally` and iterator has been dealt with.
    pub(super) fn leave_function(&mut self, value: Option<Reg>) {
        let (catcher, mark) = (self.code.set_catcher(None), self.code.top());
        if self.shape.kind == FunctionKind::DerivedConstructor {
            self.leave_derived_constructor(value);
        } else {
            let mut src = value.unwrap_or_else(|| self.produce(|dst| Op::LoadUndefined { dst }));
            if let Some(coroutine) = self.coroutine.filter(|_| self.shape.is_async_function()) {
                self.emit(Op::Settle { rejected: false, coroutine, src });
                src = coroutine.plus(1);
            }
            self.emit(Op::Return { src });
        }
        self.code.set_catcher(catcher);
        self.code.free_from(mark);
    }

    fn leave_derived_constructor(&mut self, value: Option<Reg>) {
        if let Some(src) = value {
            let implicit = self.code.label();
            self.code.branch(implicit, |target| Op::JumpUndefined { when: true, src, target });
            self.emit(Op::CheckDerivedResult { src });
            self.emit(Op::Return { src });
            self.code.bind(implicit);
        }
        // A constructor that never mentions `super` or `this` has no such variable.
        let own_scope = self.scope.chain().find(|scope| scope.kind == ScopeKind::Function);
        let this = own_scope.and_then(|scope| Some(self.access(scope, scope.get(Name::THIS)?, Name::THIS)));
        let src = match this {
            Some(this) if self.this == ThisState::Bound => self.read(this),
            Some(this) => self.peek(this),
            None => self.produce(|dst| Op::LoadHole { dst }),
        };
        if self.this != ThisState::Bound {
            self.emit(Op::CheckDerivedResult { src });
        }
        self.emit(Op::Return { src });
    }
}
