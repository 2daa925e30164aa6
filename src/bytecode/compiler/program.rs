//! Scripts, modules and eval code: the entry points of the compiler.

use std::rc::Rc;

use super::function::Shape;
use super::literal::Naming;
use super::scope::{Home, Layout, StaticScope, function_variables, is_var};
use super::{Compile, Compiler, Unit};
use crate::bytecode::{ConstantId, FunctionInfo, FunctionKind, GlobalDeclarations, ModuleCode, Op};
use crate::syntax::ast::{Body, Exported, Stmt};
use crate::syntax::scope::{ScopeId, ScopeKind, VariableKind};
use crate::syntax::{Context, EvalContext, Goal, Limits, MAX_NESTING, Name, Source, Span, SyntaxError, parse};
use crate::unicode::{Text, Units};

/// A script. Its function returns the completion value if that is needed.
pub fn compile_script(source: Rc<Source>, needs_value: bool, limits: Limits) -> Compile<Rc<FunctionInfo>> {
    compile_goal(source, Goal::Script, None, needs_value, limits)
}

/// Input to the REPL: a script that returns its completion value, and is an async function if it uses `await`.
pub fn compile_line(source: Rc<Source>, limits: Limits) -> Compile<Rc<FunctionInfo>> {
    compile_goal(source, Goal::Line, None, true, limits)
}

/// The code of an indirect `eval`.
pub fn compile_eval(source: Rc<Source>, limits: Limits) -> Compile<Rc<FunctionInfo>> {
    let goal = Goal::Eval(EvalContext { context: Context::NONE, has_private_name: &|_| false });
    compile_goal(source, goal, None, true, limits)
}

/// A function in the global scope whose statements are the whole source, as for a CommonJS module.
pub fn compile_function_body(source: Rc<Source>, parameters: &[&str], limits: Limits) -> Compile<Rc<FunctionInfo>> {
    compile_goal(source, Goal::FunctionBody(parameters), None, false, limits)
}

/// CreateDynamicFunction: a script that returns the function. `prefix` is `function`, `async function*` and so on.
pub fn compile_dynamic_function(
    source_name: &str,
    prefix: &str,
    parameters: Units,
    body: Units,
    limits: Limits,
) -> Compile<Rc<FunctionInfo>> {
    let mut text = format!("{prefix} anonymous(").into_bytes();
    Source::append(&mut text, parameters);
    text.extend(b"\n) ");
    let goal = Goal::DynamicFunction { body_start: text.len() as u32 };
    text.extend(b"{\n");
    Source::append(&mut text, body);
    text.extend(b"\n}");
    compile_goal(Source::new(source_name, text), goal, None, true, limits)
}

/// A call that may be a direct `eval`.
pub struct EvalSite {
    pub(super) scope: Rc<StaticScope>,
    pub(super) strict: bool,
    /// A spare constant, in which the runtime keeps the code that was compiled here.
    pub cache: ConstantId,
}

impl EvalSite {
    /// Compiles eval code, whose function must close over the scope of the call.
    pub fn compile(&self, source: Rc<Source>, limits: Limits) -> Compile<Rc<FunctionInfo>> {
        if self.scope.chain().nth(MAX_NESTING).is_some() {
            return Err(SyntaxError::too_deep(Span::default()));
        }
        let has_private_name = &|name: &[u8]| self.scope.chain().any(|scope| scope.find(name).is_some());
        let context = self.scope.allowed.with_if(self.strict, Context::STRICT);
        let goal = Goal::Eval(EvalContext { context, has_private_name });
        compile_goal(source, goal, Some(self.scope.clone()), true, limits)
    }
}

fn whole(source: &Source) -> Span {
    Span { start: 0, end: source.text.len() as u32 }
}

fn compile_goal(
    source: Rc<Source>,
    goal: Goal,
    outer: Option<Rc<StaticScope>>,
    needs_value: bool,
    limits: Limits,
) -> Compile<Rc<FunctionInfo>> {
    let (outline, program) = parse(source, goal, limits)?;
    let unit = Unit { tree: &program.tree, outline: &outline, limits };
    let outer = outer.unwrap_or_else(|| StaticScope::root(ScopeKind::Script, &outline, Layout::default()));
    let kind = if let Goal::FunctionBody(_) = goal { FunctionKind::Normal } else { FunctionKind::TopLevel };
    let shape = Shape { is_async: program.module.has_await, ..Shape::plain(kind, program.body.is_strict) };
    let header = (shape, Text::new(), whole(&outline.source));
    let info = unit.compile(outer, header, &mut |compiler| match kind {
        FunctionKind::Normal => compiler.function_code(&program.body),
        _ => compiler.top_level_code(&program.body, needs_value),
    });
    info.map(Rc::new)
}

pub fn compile_module(source: Rc<Source>, limits: Limits) -> Compile<ModuleCode> {
    let (outline, program) = parse(source, Goal::Module, limits)?;
    let (unit, items) = (Unit { tree: &program.tree, outline: &outline, limits }, program.module);
    let mut shared: Vec<_> = unit.tree.variables(program.body.scope).filter(|variable| variable.captured).collect();
    // The module's record is declared first, and must stay first.
    let mut layout = Layout::default();
    let record = layout.reserve(Name::MODULE);
    layout.bind(shared.remove(0), Home::Slot(record));
    layout.add_slots(&shared);
    let (layout, scope) = (layout.describe(&outline), StaticScope::root(ScopeKind::Module, &outline, layout));

    let shape = Shape::plain(FunctionKind::TopLevel, true);
    let header = |shape| (shape, Text::new(), whole(&outline.source));
    let instantiate = unit.compile(scope.clone(), header(shape), &mut |compiler| {
        shared.iter().for_each(|variable| compiler.hoist_function(variable));
        compiler.finish_body(None);
    })?;
    let evaluate =
        unit.compile(scope.clone(), header(Shape { is_async: items.has_await, ..shape }), &mut |compiler| {
            compiler.top_level_code(&program.body, false);
        })?;

    let slot = |name| match scope.get(name).map(|binding| binding.home) {
        Some(Home::Slot(slot)) => slot,
        _ => unreachable!("imports and exports are captured"),
    };
    let (mut local_exports, mut indirect_exports) = (Vec::new(), Vec::new());
    for export in items.exports {
        match export.value {
            Exported::Local(name) => local_exports.push((export.name, slot(name))),
            Exported::Indirect(imported) => indirect_exports.push((export.name, imported)),
        }
    }
    Ok(ModuleCode {
        requests: items.requests,
        imports: items.imports.into_iter().map(|(name, imported)| (slot(name), imported)).collect(),
        local_exports,
        indirect_exports,
        star_exports: items.star_exports,
        layout,
        instantiate: Rc::new(instantiate),
        evaluate: Rc::new(evaluate),
    })
}

impl Compiler<'_> {
    fn top_level_code(&mut self, body: &Body, needs_value: bool) {
        let rejection = self.start_async_function();
        let _scope = self.enter_scope(Some(body.scope));
        match self.tree[body.scope].kind {
            ScopeKind::Eval if !self.strict => self.declare_eval_variables(body.scope),
            ScopeKind::Script => self.declare_globals(body.scope),
            _ => {}
        }
        self.hoist_functions(body.scope);
        let mut statements = &self.tree[body.statements];
        if needs_value {
            // Nothing before the last expression statement can supply the value.
            let last = statements.iter().rposition(|&statement| matches!(self.tree[statement], Stmt::Expression(_)));
            self.top_level_statements(body.scope, &statements[..last.unwrap_or(0)]);
            statements = &statements[last.unwrap_or(0)..];
            let completion = self.produce(|dst| Op::LoadUndefined { dst });
            self.code.set_variable(completion, Name::THIS);
            self.completion = Some(completion);
        }
        self.top_level_statements(body.scope, statements);
        self.finish_body(rejection);
    }

    fn declare_globals(&mut self, scope: ScopeId) {
        let deletable = self.tree[scope].kind == ScopeKind::Eval;
        let mut globals = GlobalDeclarations { deletable, ..GlobalDeclarations::default() };
        for variable in self.tree.variables(scope).filter(|variable| variable.function.is_none()) {
            let name = self.text(variable.name);
            match variable.kind {
                VariableKind::Var => globals.vars.push(name),
                VariableKind::HoistedVar if !self.blocks_var(variable.name) => globals.hoisted.push(name),
                VariableKind::HoistedVar => {}
                _ if deletable => {}
                kind => globals.lexicals.push((name, kind == VariableKind::Const)),
            }
        }
        for function in function_variables(self.tree, scope).iter().filter_map(|variable| variable.function) {
            let info = self.function_info(function, Text::new());
            globals.functions.push(self.add_function(info));
        }
        let GlobalDeclarations { lexicals, functions, vars, hoisted, .. } = &globals;
        if lexicals.len() + functions.len() + vars.len() + hoisted.len() > 0 {
            self.code.bytecode.globals = Some(Box::new(globals));
            let scope = self.heap_scope();
            self.emit(Op::DeclareGlobals { scope });
        }
    }

    /// Whether a declaration around the call of this eval code keeps it from having a `var` of this name.
    pub(super) fn blocks_var(&self, name: Name) -> bool {
        if self.shape.kind != FunctionKind::TopLevel {
            return false;
        }
        for scope in self.outer.chain() {
            if let Some(binding) = scope.get_from(self.unit.outline, name)
                && (binding.kind.excludes_var()
                    || (scope.only_parameters && binding.kind != VariableKind::FunctionName))
            {
                return true;
            }
            if scope.kind.holds_vars() && scope.kind != ScopeKind::Eval {
                break;
            }
        }
        false
    }

    /// EvalDeclarationInstantiation for sloppy code, whose `var`s and functions go to its caller.
    fn declare_eval_variables(&mut self, scope: ScopeId) {
        let variables = self.tree.variables(scope).filter(|variable| is_var(variable));
        for variable in variables.clone() {
            if variable.kind == VariableKind::Var && self.blocks_var(variable.name) {
                let message = format!("Identifier '{}' has already been declared", self.text(variable.name));
                return self.fail(SyntaxError::new(Span { start: variable.position, end: variable.position }, message));
            }
        }
        if self.var_scope().is_none() {
            return self.declare_globals(scope);
        }
        for variable in variables {
            let mark = self.code.top();
            let declared = self.var_scope().and_then(|scope| scope.get_from(self.unit.outline, variable.name));
            if let Some(function) = variable.function {
                let dst = self.code.temporary();
                self.closure(function, Naming::None, dst);
                self.write_var(variable.name, dst);
            } else if declared.is_none_or(|b| b.kind == VariableKind::FunctionName) && !self.blocks_var(variable.name) {
                let (variables, name) = (self.eval_variables(), self.name_constant(variable.name));
                self.emit(Op::DeclareVariable { variables, name });
            }
            self.code.free_from(mark);
        }
    }
}
