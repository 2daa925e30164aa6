//! Scopes as the compiler sees them: where each variable lives.
//!
//! A function that is not yet compiled, and a direct `eval`, keep the chain of scopes around them. So every name is
//! resolved when its code is compiled, and only `with` objects and the variables added by `eval` are searched later.

use std::iter::successors;
use std::rc::Rc;

use super::Compiler;
use super::literal::Naming;
use crate::bytecode::{FunctionKind, Op, Reg, ScopeLayout, Span};
use crate::sort::Order;
use crate::syntax::ast::Tree;
use crate::syntax::scope::{ScopeId, ScopeKind, Variable, VariableKind};
use crate::syntax::{Context, Name, Outline, SyntaxError};
use crate::unicode::Text;

/// Beyond this many registers, variables live on the heap even if nothing captures them.
const MAX_VARIABLE_REGISTERS: usize = 8192;

#[derive(Clone, Copy)]
pub(super) enum Home {
    Register(Reg),
    Slot(u32),
}

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub name: Name,
    pub kind: VariableKind,
    pub home: Home,
    pub exported: bool,
}

pub(super) struct StaticScope {
    pub kind: ScopeKind,
    pub parent: Option<Rc<StaticScope>>,
    /// Whose names the bindings use.
    pub outline: Rc<Outline>,
    /// Sorted by name.
    bindings: Vec<Binding>,
    /// The register of the innermost heap scope, if that belongs to the same function.
    pub register: Option<Reg>,
    /// How many scopes on the heap there are, from the outermost to this one.
    pub heap_depth: u16,
    /// How many functions lie around it.
    pub function_depth: u32,
    /// It or a scope around it has an object whose properties are variables.
    pub is_dynamic: bool,
    /// What the nearest function that is not an arrow function allows in eval code.
    pub allowed: Context,
    /// A function's parameters are declared here, and its body has a scope of its own.
    pub only_parameters: bool,
}

impl StaticScope {
    /// The scope around a script or a module. Only a module's has a `layout`.
    pub fn root(kind: ScopeKind, outline: &Rc<Outline>, layout: Layout) -> Rc<StaticScope> {
        let heap_depth = u16::from(!layout.slots.is_empty());
        let (outline, bindings) = (outline.clone(), layout.into_bindings());
        let (parent, register) = (None, None);
        Rc::new(StaticScope {
            kind,
            parent,
            outline,
            bindings,
            register,
            heap_depth,
            function_depth: 0,
            is_dynamic: false,
            allowed: Context::NONE,
            only_parameters: false,
        })
    }

    #[inline]
    pub fn get(&self, name: Name) -> Option<Binding> {
        self.bindings.binary_search_by_key(&name, |binding| binding.name).ok().map(|index| self.bindings[index])
    }

    /// As `get`, for a name from `outline`, which differs from this scope's inside eval code.
    #[inline]
    pub fn get_from(&self, outline: &Rc<Outline>, name: Name) -> Option<Binding> {
        if Rc::ptr_eq(outline, &self.outline) { self.get(name) } else { self.find(outline.names.borrow().bytes(name)) }
    }

    pub fn find(&self, spelling: &[u8]) -> Option<Binding> {
        self.get(self.outline.names.borrow().find(spelling)?)
    }

    pub fn has_slots(&self) -> bool {
        self.parent.as_ref().is_some_and(|parent| parent.heap_depth < self.heap_depth)
    }

    /// This scope and those around it.
    #[inline]
    pub fn chain(&self) -> impl Iterator<Item = &StaticScope> {
        successors(Some(self), |scope| scope.parent.as_deref())
    }
}

impl Drop for StaticScope {
    /// Nested `eval`s can make a chain too long for recursion.
    fn drop(&mut self) {
        let mut next = self.parent.take();
        while let Some(mut scope) = next.and_then(Rc::into_inner) {
            next = scope.parent.take();
        }
    }
}

/// The homes of one scope's variables, while they are being chosen.
#[derive(Default)]
pub(super) struct Layout {
    bindings: Vec<Binding>,
    slots: Vec<Name>,
    first_lexical: u32,
    pub only_parameters: bool,
}

impl Layout {
    pub fn bind(&mut self, variable: &Variable, home: Home) {
        self.bindings.push(Binding { name: variable.name, kind: variable.kind, home, exported: variable.exported });
    }

    /// A slot that no name resolves to.
    pub fn reserve(&mut self, name: Name) -> u32 {
        self.slots.push(name);
        self.slots.len() as u32 - 1
    }

    /// Gives slots to variables: first to those that start as `undefined`.
    pub fn add_slots(&mut self, variables: &[&Variable]) {
        for starts_undefined in [true, false] {
            for variable in variables.iter().filter(|variable| is_var(variable) == starts_undefined) {
                let slot = self.reserve(variable.name);
                self.bind(variable, Home::Slot(slot));
                if let VariableKind::PrivateAccessor { .. } = variable.kind {
                    // The setter follows the getter.
                    self.reserve(variable.name);
                }
            }
            if starts_undefined {
                self.first_lexical = self.slots.len() as u32;
            }
        }
    }

    pub fn of_home_object() -> Layout {
        let home = Binding { name: Name::HOME, kind: VariableKind::Internal, home: Home::Slot(0), exported: false };
        Layout { bindings: vec![home], slots: vec![Name::HOME], ..Layout::default() }
    }

    pub fn describe(&self, outline: &Outline) -> Rc<ScopeLayout> {
        let names = outline.names.borrow();
        let names: Vec<Text> = self.slots.iter().map(|&name| names.text(name)).collect();
        Rc::new(ScopeLayout { names, first_lexical: self.first_lexical })
    }

    fn into_bindings(mut self) -> Vec<Binding> {
        self.bindings.order_by_key(|binding| binding.name);
        self.bindings
    }
}

pub(super) fn is_var(variable: &Variable) -> bool {
    matches!(variable.kind, VariableKind::Var | VariableKind::HoistedVar)
}

/// The variables of `scope` that start as functions, in the order of the declarations that count.
pub(super) fn function_variables(tree: &Tree, scope: ScopeId) -> Vec<&Variable> {
    let mut variables: Vec<_> = tree.variables(scope).filter(|variable| variable.function.is_some()).collect();
    variables.order_by_key(|variable| variable.function.map(|function| function.index()));
    variables
}

/// What [`Compiler::leave_scope`] restores.
#[must_use]
pub(super) struct Entered {
    outer: Rc<StaticScope>,
    first_register: Reg,
}

impl<'a> Compiler<'a> {
    /// Whether a variable is kept in the scope that declares it, and not in the global object, a caller's scope or
    /// the scope that a module shares with its importers.
    pub(super) fn is_local(&self, scope: ScopeId, variable: &Variable) -> bool {
        match self.tree[scope].kind {
            ScopeKind::Script => false,
            ScopeKind::Eval => self.strict || !is_var(variable),
            ScopeKind::Module => !variable.captured,
            _ => true,
        }
    }

    /// Whether a scope entered now would keep its variables in registers.
    pub(super) fn stays_in_registers(&self, scope: ScopeId) -> bool {
        let fits = self.code.top().index() + self.tree.variables(scope).count() < MAX_VARIABLE_REGISTERS;
        fits && self.tree.variables(scope).all(|variable| !variable.captured)
    }

    /// Finds homes for those variables of `scope` that `layout` does not have yet, and gives the registers of the
    /// `var`s among them their first value.
    pub(super) fn lay_out(&mut self, scope: ScopeId, mut layout: Layout) -> Layout {
        let mut placed: Vec<Name> = layout.bindings.iter().map(|binding| binding.name).collect();
        placed.order();
        let mut on_heap = Vec::new();
        for starts_undefined in [true, false] {
            let first = self.code.top();
            for variable in self.tree.variables(scope) {
                let is_undefined = is_var(variable) && variable.function.is_none();
                if is_undefined != starts_undefined
                    || !self.is_local(scope, variable)
                    || placed.binary_search(&variable.name).is_ok()
                {
                    continue;
                }
                if variable.captured || self.code.top().index() >= MAX_VARIABLE_REGISTERS {
                    on_heap.push(variable);
                    continue;
                }
                let dst = self.code.temporary();
                layout.bind(variable, Home::Register(dst));
                if is_undefined {
                    self.code.set_variable(dst, variable.name);
                } else if self.tree[scope].kind == ScopeKind::Switch && variable.function.is_none() {
                    self.code.set_variable(dst, variable.name);
                    self.emit(Op::LoadHole { dst });
                }
            }
            if starts_undefined && self.code.top() > first {
                self.emit(Op::Clear { regs: Span { first, count: self.code.top().0 - first.0 } });
            }
        }
        layout.add_slots(&on_heap);
        layout
    }

    /// Makes a scope with this layout the current one. Its registers start at `first_register`.
    pub(super) fn push_scope(&mut self, kind: ScopeKind, layout: Layout, first_register: Reg) -> Entered {
        let (mut register, mut heap_depth) = (self.scope_register(), self.scope.heap_depth);
        if !layout.slots.is_empty() {
            let dst = self.code.temporary();
            let parent = register.unwrap_or(dst);
            if register.is_none() {
                self.emit(Op::LoadOuterScope { dst });
            }
            self.emit(Op::NewScope { dst, parent, layout: self.code.bytecode.scopes.len() as u32 });
            self.code.bytecode.scopes.push(layout.describe(self.unit.outline));
            (register, heap_depth) = (Some(dst), heap_depth.saturating_add(1));
            if heap_depth == u16::MAX {
                self.fail(SyntaxError::too_deep(self.here()));
            }
        }
        let has_object = layout.slots.iter().any(|&name| name == Name::WITH || name == Name::EVAL_VARIABLES);
        let scope = StaticScope {
            kind,
            parent: Some(self.scope.clone()),
            outline: self.unit.outline.clone(),
            register,
            heap_depth,
            function_depth: self.outer.function_depth + 1,
            is_dynamic: self.scope.is_dynamic || has_object,
            allowed: if kind.binds_this() { self.allowed_in(kind) } else { self.scope.allowed },
            only_parameters: layout.only_parameters,
            bindings: layout.into_bindings(),
        };
        let outer = std::mem::replace(&mut self.scope, Rc::new(scope));
        if has_object && kind != ScopeKind::With {
            self.initialize_with(Name::EVAL_VARIABLES, |dst| Op::LoadUndefined { dst });
        }
        Entered { outer, first_register }
    }

    fn allowed_in(&self, kind: ScopeKind) -> Context {
        Context::NEW_TARGET
            .with_if(self.shape.kind != FunctionKind::Normal, Context::SUPER_PROPERTY)
            .with_if(self.shape.kind == FunctionKind::DerivedConstructor, Context::SUPER_CALL)
            .with_if(kind == ScopeKind::Initializer, Context::NO_ARGUMENTS)
    }

    pub(super) fn enter_scope(&mut self, scope: Option<ScopeId>) -> Entered {
        let first_register = self.code.top();
        let Some(scope) = scope else { return Entered { outer: self.scope.clone(), first_register } };
        let layout = self.lay_out(scope, Layout::default());
        self.push_scope(self.tree[scope].kind, layout, first_register)
    }

    pub(super) fn leave_scope(&mut self, entered: Entered) {
        self.scope = entered.outer;
        self.code.free_from(entered.first_register);
    }

    /// Creates the functions that the current scope declares.
    pub(super) fn hoist_functions(&mut self, scope: ScopeId) {
        for variable in self.tree.variables(scope) {
            if variable.function.is_some() && self.is_local(scope, variable) {
                self.hoist_function(variable);
            }
        }
    }

    pub(super) fn hoist_function(&mut self, variable: &Variable) {
        let Some(function) = variable.function else { return };
        self.initialize_by(variable.name, &mut |compiler, dst| compiler.closure(function, Naming::None, dst));
    }

    /// The register of the innermost heap scope, if this function made it.
    pub(super) fn scope_register(&self) -> Option<Reg> {
        self.scope.register.filter(|_| self.scope.function_depth > self.outer.function_depth)
    }

    /// A register that holds the innermost heap scope.
    pub(super) fn heap_scope(&mut self) -> Reg {
        self.scope_register().unwrap_or_else(|| self.produce(|dst| Op::LoadOuterScope { dst }))
    }
}
