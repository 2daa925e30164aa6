//! Scope analysis, done while parsing: which variables each scope declares, which declarations conflict, and which
//! variables an inner function or an `eval` can reach.
//!
//! References wait on a stack. When a scope closes it claims those that name its variables and leaves the rest to its
//! parent. What a function leaves are its free variables, and they are all that its parent needs to know about it.

use super::ast::{FunctionId, Id, Stmt, StmtId, Tree};
use super::names::{Name, Names};

pub type ScopeId = Id<Scope>;
pub type VariableId = Id<Variable>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Script,
    Module,
    Eval,
    /// A function that has its own `this`.
    Function,
    Arrow,
    /// A field's initializer or a static block: a method without `arguments`.
    Initializer,
    /// The body of a function whose parameters hold expressions.
    FunctionBody,
    Block,
    /// The block of a `catch`, which may not declare its parameter again.
    CatchBody,
    /// A block in which control can jump over a declaration.
    Switch,
    With,
    ClassBody,
}

impl ScopeKind {
    /// Whether `var` declarations stop here.
    pub fn holds_vars(self) -> bool {
        self.starts_function() || self == ScopeKind::FunctionBody
    }

    /// Whether this is the outermost scope of some code.
    pub fn starts_function(self) -> bool {
        use ScopeKind::{Arrow, Eval, Function, Initializer, Module, Script};
        matches!(self, Script | Module | Eval | Function | Arrow | Initializer)
    }

    pub fn binds_this(self) -> bool {
        matches!(self, ScopeKind::Function | ScopeKind::Initializer)
    }
}

/// How a scope's `using` declarations are disposed of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Disposal {
    None,
    Sync,
    Async,
}

#[derive(Clone, Copy)]
pub struct Scope {
    pub kind: ScopeKind,
    pub disposal: Disposal,
    /// There is a direct `eval` somewhere inside.
    pub has_eval: bool,
    pub uses_home: bool,
    first: Option<VariableId>,
}

impl Tree {
    /// A scope's variables, in the order of their declarations.
    pub fn variables(&self, scope: ScopeId) -> impl Iterator<Item = &Variable> + Clone {
        std::iter::successors(self[scope].first.map(|id| &self[id]), |variable| variable.next.map(|id| &self[id]))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Var,
    /// A `var` that exists only because of a function in a block (Annex B.3.2).
    HoistedVar,
    Parameter,
    Arguments,
    Let,
    Const,
    /// A function in a block or at the top of a module.
    Function,
    /// A plain function in a block of sloppy code, which may be declared twice.
    SloppyFunction,
    /// The plain parameter of a `catch`, which a `var` may declare again.
    CatchParameter,
    /// A name in the pattern that is the parameter of a `catch`.
    CatchPattern,
    /// The name of a function expression, inside it.
    FunctionName,
    Import,
    /// `this`, and the variables that the compiler makes up.
    Internal,
    PrivateField,
    PrivateMethod {
        is_static: bool,
    },
    PrivateAccessor {
        is_static: bool,
        has_getter: bool,
        has_setter: bool,
    },
}

impl VariableKind {
    /// Whether a `var` of the same name, in this scope or inside it, is an error.
    pub fn excludes_var(self) -> bool {
        use VariableKind::{CatchPattern, Const, Function, Import, Let, SloppyFunction};
        matches!(self, Let | Const | Function | SloppyFunction | CatchPattern | Import)
    }
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub name: Name,
    pub kind: VariableKind,
    /// Code outside this function can reach it, so it cannot live in a register.
    pub captured: bool,
    /// Something besides its declaration may write to it.
    pub assigned: bool,
    /// Its value may be used for more than the reading of a property.
    pub escapes: bool,
    pub exported: bool,
    /// The function that it holds when the scope is entered.
    pub function: Option<FunctionId>,
    /// Where it was last declared.
    pub position: u32,
    depth: u32,
    next: Option<VariableId>,
    shadowed: Option<VariableId>,
}

/// How a variable is used.
pub(super) mod usage {
    /// Only a property of it is read.
    pub const INSPECTED: u8 = 0;
    pub const READ: u8 = 1;
    pub const ASSIGNED: u8 = 2;
    pub const CAPTURED: u8 = 4;
}

#[derive(Clone, Copy)]
pub(super) struct FreeVariable {
    pub name: Name,
    pub usage: u8,
}

#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub variable: FreeVariable,
    pub position: u32,
}

struct OpenScope {
    scope: Scope,
    last: Option<VariableId>,
    start: u32,
    /// The depth of the scope that holds its `var`s.
    var_depth: u32,
    first_reference: usize,
    first_block_function: usize,
    has_sloppy_eval: bool,
}

/// The scopes around the parser's position.
#[derive(Default)]
pub(super) struct Scopes {
    open: Vec<OpenScope>,
    pub references: Vec<Reference>,
    /// The innermost scope's `first_reference`.
    first_reference: usize,
    /// The functions in blocks that no declaration has yet kept from being hoisted, with their blocks' depths.
    block_functions: Vec<(Name, StmtId, u32)>,
}

/// The open scopes, with the tables that they write to.
pub(super) struct Analysis<'a> {
    pub scopes: &'a mut Scopes,
    pub tree: &'a mut Tree,
    pub names: &'a mut Names,
}

/// A declaration that an earlier one forbids.
pub(super) struct Conflict;

impl Scopes {
    #[inline]
    pub fn open(&mut self, kind: ScopeKind, start: u32) {
        let var_depth = if kind.holds_vars() { self.open.len() as u32 } else { self.top().var_depth };
        self.first_reference = self.references.len();
        self.open.push(OpenScope {
            scope: Scope { kind, disposal: Disposal::None, has_eval: false, uses_home: false, first: None },
            last: None,
            start,
            var_depth,
            first_reference: self.first_reference,
            first_block_function: self.block_functions.len(),
            has_sloppy_eval: false,
        });
    }

    #[inline]
    fn top(&mut self) -> &mut OpenScope {
        self.open.last_mut().expect("a scope is open")
    }

    pub fn depth(&self) -> u32 {
        self.open.len() as u32 - 1
    }

    pub fn current(&mut self) -> &mut Scope {
        &mut self.top().scope
    }

    pub fn note_direct_eval(&mut self, is_strict: bool) {
        self.current().has_eval = true;
        let var_depth = self.top().var_depth as usize;
        self.open[var_depth].has_sloppy_eval |= !is_strict;
    }

    pub fn note_block_function(&mut self, name: Name, statement: StmtId) {
        self.block_functions.push((name, statement, self.depth()));
    }
}

impl Analysis<'_> {
    #[inline]
    pub fn reference(&mut self, name: Name, usage: u8, position: u32) {
        let (entry, references) = (self.names.entry(name), &mut self.scopes.references);
        match references.get_mut(entry.hint as usize) {
            Some(earlier) if earlier.variable.name == name && entry.hint as usize >= self.scopes.first_reference => {
                earlier.variable.usage |= usage;
            }
            _ => {
                entry.hint = references.len() as u32;
                references.push(Reference { variable: FreeVariable { name, usage }, position });
            }
        }
    }

    /// The variable that the scope at `depth` has by this name.
    fn find_at(&mut self, name: Name, depth: u32) -> Option<VariableId> {
        let mut id = self.names.entry(name).variable?;
        while self.tree[id].depth > depth {
            id = self.tree[id].shadowed?;
        }
        (self.tree[id].depth == depth).then_some(id)
    }

    /// The variable that the innermost scope has by this name.
    #[inline]
    pub fn find(&mut self, name: Name) -> Option<VariableId> {
        self.names.entry(name).variable.filter(|&id| self.tree[id].depth == self.scopes.depth())
    }

    fn add(&mut self, name: Name, kind: VariableKind, depth: u32, position: u32) -> VariableId {
        let (mut inner, mut shadowed) = (None, self.names.entry(name).variable);
        while let Some(id) = shadowed.filter(|&id| self.tree[id].depth > depth) {
            (inner, shadowed) = (shadowed, self.tree[id].shadowed);
        }
        let id = self.tree.add(Variable {
            name,
            kind,
            captured: false,
            assigned: false,
            escapes: false,
            exported: false,
            function: None,
            position,
            depth,
            next: None,
            shadowed,
        });
        match inner {
            Some(inner) => self.tree[inner].shadowed = Some(id),
            None => self.names.entry(name).variable = Some(id),
        }
        let open = &mut self.scopes.open[depth as usize];
        match open.last.replace(id) {
            Some(last) => self.tree[last].next = Some(id),
            None => open.scope.first = Some(id),
        }
        id
    }

    /// Declares a variable that only made-up code uses, and that inner functions can reach.
    pub fn declare_internal(&mut self, name: Name) {
        if self.find(name).is_none() {
            let id = self.add(name, VariableKind::Internal, self.scopes.depth(), 0);
            self.tree[id].captured = true;
        }
    }

    pub fn declare(&mut self, name: Name, kind: VariableKind, position: u32) -> Result<VariableId, Conflict> {
        if kind == VariableKind::Var {
            return self.declare_var(name, position);
        }
        let depth = self.scopes.depth();
        if let Some(id) = self.find(name) {
            return redeclare(&mut self.tree[id].kind, kind).map(|()| id);
        }
        let &mut OpenScope { scope, start, var_depth, .. } = self.scopes.top();
        let shares_names = matches!(scope.kind, ScopeKind::FunctionBody | ScopeKind::CatchBody);
        let var_passed = self.find_at(name, var_depth).is_some_and(|id| self.tree[id].position > start);
        if var_passed || (shares_names && self.find_at(name, depth - 1).is_some()) {
            return Err(Conflict);
        }
        Ok(self.add(name, kind, depth, position))
    }

    fn declare_var(&mut self, name: Name, position: u32) -> Result<VariableId, Conflict> {
        let var_depth = self.scopes.top().var_depth;
        let mut next = self.names.entry(name).variable;
        while let Some(id) = next.filter(|&id| self.tree[id].depth >= var_depth) {
            let variable = &mut self.tree[id];
            if variable.kind.excludes_var() {
                return Err(Conflict);
            }
            variable.assigned = true;
            if variable.depth == var_depth {
                variable.position = position;
                return Ok(id);
            }
            next = variable.shadowed;
        }
        Ok(self.add(name, VariableKind::Var, var_depth, position))
    }

    /// Closes a scope that is kept only if it declares something.
    #[inline]
    pub fn close_block(&mut self) -> Option<ScopeId> {
        if self.scopes.top().last.is_some() {
            return Some(self.close(None));
        }
        self.pop();
        None
    }

    #[inline]
    fn pop(&mut self) -> Scope {
        let scope = self.scopes.open.pop().expect("a scope is open").scope;
        if let Some(parent) = self.scopes.open.last_mut() {
            parent.scope.has_eval |= scope.has_eval;
            self.scopes.first_reference = parent.first_reference;
        }
        scope
    }

    /// Closes a scope. `own_name` is the name of the function expression that it belongs to.
    pub fn close(&mut self, own_name: Option<Name>) -> ScopeId {
        self.hoist_block_functions();
        let &mut OpenScope { scope, first_reference, has_sloppy_eval, .. } = self.scopes.top();
        if has_sloppy_eval && matches!(scope.kind, ScopeKind::Function | ScopeKind::Arrow | ScopeKind::FunctionBody) {
            self.declare_internal(Name::EVAL_VARIABLES);
        }
        if scope.has_eval {
            let implicit = [Name::THIS, Name::NEW_TARGET, Name::CALLEE, Name::HOME, Name::ARGUMENTS];
            for name in implicit.into_iter().chain(own_name) {
                self.declare_implicitly(name, own_name);
            }
        }
        if scope.kind == ScopeKind::FunctionBody && self.find(Name::ARGUMENTS).is_some() {
            // The body's `var arguments` starts as a copy of the function's.
            self.pass_on_references(first_reference, own_name);
            let variable = FreeVariable { name: Name::ARGUMENTS, usage: usage::READ };
            self.scopes.references.push(Reference { variable, position: 0 });
        } else {
            self.pass_on_references(first_reference, own_name);
        }
        let scope = self.pop();
        let mut next = scope.first;
        while let Some(id) = next {
            let variable = &mut self.tree[id];
            variable.captured |= scope.has_eval;
            variable.assigned |= scope.has_eval;
            variable.escapes |= scope.has_eval;
            if variable.name == Name::ARGUMENTS
                && scope.kind == ScopeKind::Function
                && variable.function.is_none()
                && matches!(variable.kind, VariableKind::Var | VariableKind::HoistedVar)
            {
                (variable.kind, variable.assigned) = (VariableKind::Arguments, true);
            }
            self.names.entry(variable.name).variable = variable.shadowed;
            next = variable.next;
        }
        self.tree.add(scope)
    }

    /// Resolves the references to the innermost scope's variables, and keeps one of each of the others.
    fn pass_on_references(&mut self, first: usize, own_name: Option<Name>) {
        let leaves_function = self.scopes.current().kind.starts_function();
        let mut kept = first;
        for index in first..self.scopes.references.len() {
            let mut reference = self.scopes.references[index];
            let FreeVariable { name, usage } = reference.variable;
            let mut found = self.find(name);
            if found.is_none() && (name <= Name::HOME || Some(name) == own_name) {
                found = self.declare_implicitly(name, own_name);
            }
            if let Some(id) = found {
                let variable = &mut self.tree[id];
                variable.captured |= usage & usage::CAPTURED != 0;
                variable.assigned |= usage & usage::ASSIGNED != 0;
                variable.escapes |= usage != usage::INSPECTED;
            } else if name != Name::HOME || !self.scopes.current().uses_home {
                reference.variable.usage |= if leaves_function { usage::CAPTURED } else { 0 };
                let (entry, references) = (self.names.entry(name), &mut self.scopes.references);
                let earlier = entry.hint as usize;
                if (first..kept).contains(&earlier) && references[earlier].variable.name == name {
                    references[earlier].variable.usage |= reference.variable.usage;
                } else {
                    (references[kept], entry.hint) = (reference, kept as u32);
                    kept += 1;
                }
            }
        }
        self.scopes.references.truncate(kept);
    }

    /// Declares `name` if the innermost scope has it without a declaration.
    fn declare_implicitly(&mut self, name: Name, own_name: Option<Name>) -> Option<VariableId> {
        let scope = self.scopes.current();
        let kind = match name {
            Name::THIS | Name::NEW_TARGET | Name::CALLEE if scope.kind.binds_this() => VariableKind::Internal,
            Name::HOME if scope.kind.binds_this() => {
                scope.uses_home = true;
                return None;
            }
            Name::ARGUMENTS if scope.kind == ScopeKind::Function => VariableKind::Arguments,
            _ if Some(name) == own_name => VariableKind::FunctionName,
            _ => return None,
        };
        self.find(name).or_else(|| Some(self.add(name, kind, self.scopes.depth(), 0)))
    }

    /// Annex B.3.2: a function in a block is also a `var`, unless that `var` would be an error, a parameter or
    /// `arguments`.
    fn hoist_block_functions(&mut self) {
        let &mut OpenScope { scope, first_block_function, .. } = self.scopes.top();
        if first_block_function == self.scopes.block_functions.len() {
            return;
        }
        let depth = self.scopes.depth();
        for (name, statement, block_depth) in self.scopes.block_functions.split_off(first_block_function) {
            let rival = self.find(name).filter(|_| block_depth != depth);
            let is_parameter = match scope.kind {
                ScopeKind::FunctionBody => self.find_at(name, depth - 1).is_some(),
                _ => rival.is_some_and(|id| self.tree[id].kind == VariableKind::Parameter),
            };
            let function = &self.scopes.open[depth as usize - usize::from(scope.kind == ScopeKind::FunctionBody)];
            let is_arguments = name == Name::ARGUMENTS && function.scope.kind == ScopeKind::Function;
            if is_parameter || is_arguments || rival.is_some_and(|id| self.tree[id].kind.excludes_var()) {
                continue;
            }
            if scope.kind.holds_vars() {
                let id = rival.unwrap_or_else(|| self.add(name, VariableKind::HoistedVar, depth, 0));
                self.tree[id].assigned = true;
                self.tree[statement] = Stmt::BlockFunction { name, hoisted: true };
            } else {
                self.scopes.block_functions.push((name, statement, u32::MAX));
            }
        }
    }

    /// Forgets the open scopes after an error, so that the names can be used again.
    pub fn abandon(&mut self) {
        for variable in &self.tree.variables {
            self.names.entry(variable.name).variable = None;
        }
    }
}

/// Declares a name a second time in one scope, which few kinds allow.
fn redeclare(existing: &mut VariableKind, new: VariableKind) -> Result<(), Conflict> {
    use VariableKind::{PrivateAccessor, SloppyFunction};
    match (*existing, new) {
        (SloppyFunction, SloppyFunction) => Ok(()),
        (PrivateAccessor { is_static, has_getter, has_setter }, PrivateAccessor { .. })
            if new == (PrivateAccessor { is_static, has_getter: !has_getter, has_setter: !has_setter }) =>
        {
            *existing = PrivateAccessor { is_static, has_getter: true, has_setter: true };
            Ok(())
        }
        _ => Err(Conflict),
    }
}
