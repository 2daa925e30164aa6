//! Reading and writing variables.
//!
//! A heap slot checks for itself whether it is initialized. A register needs no check at run time: control cannot
//! go back over a declaration without entering its scope anew, so code that is compiled before the initialization
//! always runs before it. Only a `switch` can jump over a declaration.

use super::Compiler;
use super::function::ThisState;
use super::scope::{Binding, Home, StaticScope};
use crate::bytecode::{FunctionKind, Op, Reg, Span, ThrownError};
use crate::syntax::Name;
use crate::syntax::scope::{ScopeKind, VariableKind};

#[derive(Clone, Copy)]
pub(super) enum Location {
    Global,
    Register(Reg),
    /// A register that may hold the hole.
    Unchecked(Reg),
    /// A register whose declaration has not been reached.
    Uninitialized(Reg),
    Scoped(Reg, u32),
    Outer(u16, u32),
}

/// A resolved variable.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub name: Name,
    pub kind: VariableKind,
    pub location: Location,
    exported: bool,
}

impl Access {
    pub fn global(name: Name) -> Access {
        Access { name, kind: VariableKind::Var, location: Location::Global, exported: false }
    }

    /// The register that an assignment can simply write to.
    pub fn writable_register(self) -> Option<Reg> {
        match (self.location, self.kind) {
            (_, VariableKind::Const | VariableKind::FunctionName) => None,
            (Location::Register(reg), _) => Some(reg),
            _ => None,
        }
    }

    pub fn is_uninitialized(self) -> bool {
        matches!(self.location, Location::Uninitialized(_))
    }

    /// The slot `offset` further on in the same scope.
    pub fn plus(self, offset: u32) -> Access {
        let location = match self.location {
            Location::Scoped(scope, slot) => Location::Scoped(scope, slot + offset),
            Location::Outer(depth, slot) => Location::Outer(depth, slot + offset),
            other => other,
        };
        Access { location, ..self }
    }
}

impl Compiler<'_> {
    /// How the code at hand reaches a binding of `scope`, which it calls `name`.
    #[inline]
    pub(super) fn access(&self, scope: &StaticScope, binding: Binding, name: Name) -> Access {
        let location = match (binding.home, scope.register) {
            (Home::Register(reg), _) if self.code.variable_in(reg).is_none() => Location::Uninitialized(reg),
            (Home::Register(reg), _) if self.may_hold_hole(scope, binding) => Location::Unchecked(reg),
            (Home::Register(reg), _) => Location::Register(reg),
            (Home::Slot(slot), Some(reg)) if scope.function_depth > self.outer.function_depth => {
                Location::Scoped(reg, slot)
            }
            (Home::Slot(slot), _) => Location::Outer(self.outer.heap_depth - scope.heap_depth, slot),
        };
        Access { name, kind: binding.kind, location, exported: binding.exported }
    }

    #[inline]
    fn may_hold_hole(&self, scope: &StaticScope, binding: Binding) -> bool {
        match binding.kind {
            VariableKind::Let | VariableKind::Const => scope.kind == ScopeKind::Switch,
            VariableKind::Internal if binding.name == Name::THIS => {
                self.shape.kind == FunctionKind::DerivedConstructor && self.this != ThisState::Bound
            }
            _ => false,
        }
    }

    /// The declaration that a name refers to, if no object on the way has it.
    pub(super) fn resolve(&self, name: Name) -> Access {
        let found = self.scope.chain().find_map(|scope| Some((scope, scope.get_from(self.unit.outline, name)?)));
        found.map_or(Access::global(name), |(scope, binding)| self.access(scope, binding, name))
    }

    /// The objects, innermost first, that must be searched for a name before its declaration counts.
    pub(super) fn objects_before(&self, name: Name) -> Vec<Access> {
        let mut objects = Vec::new();
        for scope in self.scope.chain().take_while(|scope| scope.is_dynamic && !name.is_internal()) {
            let declared = scope.get_from(self.unit.outline, name).map(|binding| binding.kind);
            // A function expression's name lies outside the function's own variables.
            if declared.is_none_or(|kind| kind == VariableKind::FunctionName)
                && let Some(object) = scope.get(Name::WITH).or_else(|| scope.get(Name::EVAL_VARIABLES))
            {
                objects.push(self.access(scope, object, object.name));
            }
            if declared.is_some() {
                break;
            }
        }
        objects
    }

    #[inline]
    pub(super) fn is_dynamic(&self, name: Name) -> bool {
        self.scope.is_dynamic && !self.objects_before(name).is_empty()
    }

    /// Searches the objects that may have a name. Gives a register with the first that does, or `undefined`; the
    /// next register holds the `this` for a call.
    pub(super) fn find_base(&mut self, name: Name) -> Reg {
        let base = self.code.temporaries(2);
        self.emit(Op::Clear { regs: Span { first: base, count: 2 } });
        let constant = self.name_constant(name);
        for access in self.objects_before(name) {
            let (object, is_with, next) = (self.read(access), access.name == Name::WITH, self.code.label());
            if !is_with {
                self.code.branch(next, |target| Op::JumpUndefined { when: true, src: object, target });
            }
            self.emit(Op::FindBinding { is_with, base, object, name: constant });
            self.code.bind(next);
            self.code.free_from(base.plus(2));
        }
        base
    }

    /// Emits `found` for when `base` is an object, and `missing` for when it is not.
    pub(super) fn by_base(&mut self, base: Reg, found: Op, missing: &mut dyn FnMut(&mut Self)) {
        let (otherwise, end) = (self.code.label(), self.code.label());
        self.code.branch(otherwise, |target| Op::JumpUndefined { when: true, src: base, target });
        self.emit(found);
        self.code.jump(end);
        self.code.bind(otherwise);
        missing(self);
        self.code.bind(end);
    }

    /// Reads an identifier. With `or_undefined`, as for `typeof`, a missing global is no error.
    pub(super) fn load_name(&mut self, name: Name, base: Option<Reg>, or_undefined: bool, dst: Reg) {
        let access = self.resolve(name);
        let Some(base) = base else { return self.load_or(access, or_undefined, dst) };
        let found = Op::GetBinding { strict: self.strict, dst, base, name: self.name_constant(name) };
        self.by_base(base, found, &mut |compiler| compiler.load_or(access, or_undefined, dst));
    }

    pub(super) fn base_of(&mut self, name: Name) -> Option<Reg> {
        self.is_dynamic(name).then(|| self.find_base(name))
    }

    /// A register with the variable's value: its own, or a new temporary.
    pub(super) fn read(&mut self, access: Access) -> Reg {
        let dst = match access.location {
            Location::Register(reg) | Location::Unchecked(reg) => reg,
            _ => self.code.temporary(),
        };
        self.load(access, dst);
        dst
    }

    /// As `read`, but gives the hole as it is.
    pub(super) fn peek(&mut self, access: Access) -> Reg {
        match access.location {
            Location::Register(reg) | Location::Unchecked(reg) => reg,
            Location::Scoped(scope, slot) => self.produce(|dst| Op::PeekScoped { dst, scope, depth: 0, slot }),
            Location::Outer(depth, slot) => {
                let scope = self.produce(|dst| Op::LoadOuterScope { dst });
                self.produce(|dst| Op::PeekScoped { dst, scope, depth, slot })
            }
            Location::Global | Location::Uninitialized(_) => self.produce(|dst| Op::LoadHole { dst }),
        }
    }

    pub(super) fn read_name(&mut self, name: Name) -> Reg {
        self.read(self.resolve(name))
    }

    pub(super) fn load(&mut self, access: Access, dst: Reg) {
        self.load_or(access, false, dst);
    }

    fn load_or(&mut self, access: Access, or_undefined: bool, dst: Reg) {
        match access.location {
            Location::Register(src) => self.copy(dst, src),
            Location::Unchecked(src) => {
                let name = self.name_constant(access.name);
                self.emit(Op::CheckInitialized { src, name });
                self.copy(dst, src);
            }
            Location::Uninitialized(_) => self.with_temporaries(|compiler| {
                let src = compiler.produce(|dst| Op::LoadHole { dst });
                compiler.load(Access { location: Location::Unchecked(src), ..access }, dst);
            }),
            Location::Scoped(scope, slot) => self.emit(Op::GetScoped { dst, scope, slot }),
            Location::Outer(depth, slot) => self.emit(Op::GetOuter { dst, depth, slot }),
            Location::Global => self.load_global(access.name, or_undefined, dst),
        }
    }

    fn load_global(&mut self, name: Name, or_undefined: bool, dst: Reg) {
        match name {
            // These three properties of the global object can be neither changed nor shadowed by a script.
            Name::UNDEFINED | Name::NEW_TARGET => self.emit(Op::LoadUndefined { dst }),
            Name::NAN => self.load_number(f64::NAN, dst),
            Name::INFINITY => self.load_number(f64::INFINITY, dst),
            Name::THIS => {
                self.emit(Op::LoadUndefined { dst });
                if self.scope.chain().all(|scope| scope.kind != ScopeKind::Module) {
                    self.emit(Op::CoerceThis { this: dst });
                }
            }
            _ => {
                let site = self.name_site(name);
                self.emit(Op::GetGlobal { or_undefined, dst, site });
            }
        }
    }

    /// Assigns to a variable.
    pub(super) fn store(&mut self, access: Access, src: Reg) {
        let is_constant = matches!(access.kind, VariableKind::Const | VariableKind::Import);
        if access.kind == VariableKind::Const
            || matches!(access.location, Location::Unchecked(_) | Location::Uninitialized(_))
        {
            self.with_temporaries(|compiler| compiler.read(access));
        }
        if is_constant || (access.kind == VariableKind::FunctionName && self.strict) {
            self.throw_error(ThrownError::Type, "Assignment to constant variable.");
        } else if access.kind != VariableKind::FunctionName {
            self.write(access, false, src);
        }
    }

    /// Writes a variable, whatever its kind. Only its initialization may overwrite the hole.
    pub(super) fn write(&mut self, access: Access, init: bool, src: Reg) {
        match access.location {
            Location::Register(dst) | Location::Unchecked(dst) | Location::Uninitialized(dst) => {
                self.copy(dst, src);
                if init {
                    self.code.set_variable(dst, access.name);
                }
            }
            Location::Scoped(scope, slot) => self.emit(Op::SetScoped { init, src, scope, slot }),
            Location::Outer(depth, slot) => {
                self.emit(Op::SetOuter { init, src, depth, slot });
                if access.exported {
                    self.with_temporaries(|compiler| {
                        let module = compiler.read_name(Name::MODULE);
                        compiler.emit(Op::Publish { module, slot });
                    });
                }
            }
            Location::Global if init => {
                let name = self.name_constant(access.name);
                self.emit(Op::InitializeGlobal { src, name });
            }
            Location::Global => {
                let site = self.name_site(access.name);
                self.emit(Op::SetGlobal { strict: self.strict, src, site });
            }
        }
    }

    pub(super) fn initialize(&mut self, name: Name, src: Reg) {
        self.write(self.resolve(name), true, src);
    }

    /// Initializes a variable with what `compute` puts in a register, which is the variable's own if it has one.
    pub(super) fn initialize_by(&mut self, name: Name, compute: &mut dyn FnMut(&mut Self, Reg)) {
        let (access, mark) = (self.resolve(name), self.code.top());
        let dst = match access.location {
            Location::Register(reg) | Location::Unchecked(reg) | Location::Uninitialized(reg) => reg,
            _ => self.code.temporary(),
        };
        compute(self, dst);
        self.write(access, true, dst);
        self.code.free_from(mark);
    }

    pub(super) fn initialize_with(&mut self, name: Name, op: impl Fn(Reg) -> Op) {
        self.initialize_by(name, &mut |compiler, dst| compiler.emit(op(dst)));
    }

    /// The scope that a `var` in the code at hand belongs to. `None` is the global one.
    pub(super) fn var_scope(&self) -> Option<&StaticScope> {
        // Sloppy eval code, the only kind that asks, puts its variables in its caller's scope.
        let scope = self.scope.chain().find(|scope| scope.kind.holds_vars() && scope.kind != ScopeKind::Eval);
        scope.filter(|scope| scope.kind != ScopeKind::Script)
    }

    /// Writes a `var` of sloppy code, whatever scopes lie between.
    pub(super) fn write_var(&mut self, name: Name, src: Reg) {
        let constant = self.name_constant(name);
        let Some(scope) = self.var_scope() else { return self.emit(Op::SetHoistedGlobal { src, name: constant }) };
        match scope.get_from(self.unit.outline, name).filter(|binding| binding.kind != VariableKind::FunctionName) {
            Some(binding) => self.write(self.access(scope, binding, name), false, src),
            None => {
                let base = self.eval_variables();
                self.emit(Op::SetBinding { strict: false, base, src, name: constant });
            }
        }
    }

    /// A temporary with the object that holds the variables of sloppy eval code in a function. It is made only
    /// now, since most eval code declares nothing, and then no name need be looked for in it.
    pub(super) fn eval_variables(&mut self) -> Reg {
        let (access, end) = (self.resolve(Name::EVAL_VARIABLES), self.code.label());
        let dst = self.read(access);
        self.code.branch(end, |target| Op::JumpUndefined { when: false, src: dst, target });
        self.emit(Op::NewVariables { dst });
        self.write(access, false, dst);
        self.code.bind(end);
        dst
    }
}
