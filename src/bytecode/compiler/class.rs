//! Classes and their private members.
//!
//! A private field is a property whose key is a private name, which the class's scope holds. A private method is a
//! variable of that scope, and the objects that may use it have one more private field, the class's brand.

use super::Compiler;
use super::function::Shape;
use super::literal::Naming;
use super::scope::{Binding, Home, Layout};
use super::variable::Access;
use crate::bytecode::{Constant, Definition, FunctionInfo, FunctionKind, Op, Reg, ThrownError};
use crate::syntax::Name;
use crate::syntax::ast::{Class, ExprId, ExprKind, FunctionId, Key, Member, MemberKind, MethodKind};
use crate::syntax::scope::{ScopeId, ScopeKind, VariableKind};

fn has_computed_field_key(member: &&Member) -> bool {
    matches!(member.kind, MemberKind::Field(key, _) if key.computed)
}

impl Compiler<'_> {
    pub(super) fn class(&mut self, class: &Class, naming: Naming, dst: Reg) {
        let outer_strict = std::mem::replace(&mut self.strict, true);
        let name_scope = self.enter_scope(class.scope);
        let prototypes = self.code.temporaries(2);
        let heritage = match class.heritage {
            Some(heritage) => self.value_in(heritage, Some(prototypes)),
            None => self.produce(|dst| Op::LoadHole { dst }),
        };
        self.emit_at(class.span.start, Op::NewPrototypes { dst: prototypes, heritage });

        let (members, first_register) = (&self.tree[class.members], self.code.top());
        let mut layout = self.lay_out(class.body_scope, Layout::default());
        let keys: Vec<u32> =
            members.iter().filter(has_computed_field_key).map(|_| layout.reserve(Name::FIELDS)).collect();
        let _body_scope = self.push_scope(ScopeKind::ClassBody, layout, first_register);
        self.create_private_names(class);
        self.constructor(class, class.name.map_or(naming, Naming::Variable), prototypes, dst);

        let mut slots = keys.iter().copied();
        for member in members {
            let mark = self.code.top();
            match member.kind {
                MemberKind::Method(kind, key, function) => {
                    self.class_method(kind, key, function, if member.is_static { dst } else { prototypes });
                }
                MemberKind::Field(key, _)
                    if key.computed
                        && let Some(slot) = slots.next() =>
                {
                    let src = self.code.temporary();
                    self.key_to(key, src);
                    self.write(self.class_slot(slot), true, src);
                }
                _ => {}
            }
            self.code.free_from(mark);
        }
        let initializer = self.code.temporary();
        if self.scope.get(Name::FIELDS).is_some() {
            self.initializer(class, false, &keys, prototypes, initializer);
            self.initialize(Name::FIELDS, initializer);
        }
        if let Some(name) = class.name {
            self.initialize(name, dst);
        }
        let is_static_element = |member: &Member| member.is_static && !matches!(member.kind, MemberKind::Method(..));
        if self.scope.get(Name::STATIC_BRAND).is_some() || members.iter().any(is_static_element) {
            self.initializer(class, true, &keys, dst, initializer);
            self.call_registers(initializer, dst, None, initializer);
        }
        self.leave_scope(name_scope);
        self.strict = outer_strict;
    }

    fn create_private_names(&mut self, class: &Class) {
        for variable in self.tree.variables(class.body_scope) {
            let description = match (variable.name, class.name) {
                _ if variable.kind == VariableKind::PrivateField => self.name_constant(variable.name),
                (Name::BRAND | Name::STATIC_BRAND, Some(name)) => self.name_constant(name),
                (Name::BRAND | Name::STATIC_BRAND, None) => self.constant(Constant::String("anonymous".into())),
                _ => continue,
            };
            self.initialize_with(variable.name, |dst| Op::NewPrivateName { dst, description });
        }
    }

    /// A nameless slot of the innermost class's scope.
    fn class_slot(&self, slot: u32) -> Access {
        let scope = self.scope.chain().find(|scope| scope.kind == ScopeKind::ClassBody).expect("inside a class");
        let binding =
            Binding { name: Name::FIELDS, kind: VariableKind::Internal, home: Home::Slot(slot), exported: false };
        self.access(scope, binding, binding.name)
    }

    fn constructor(&mut self, class: &Class, naming: Naming, prototypes: Reg, dst: Reg) {
        let name = self.static_name(naming);
        let home =
            self.enter_home(class.constructor.is_some_and(|function| self.summary(function).uses_home), prototypes);
        let info = match class.constructor {
            Some(function) => self.function_info(function, name),
            None => {
                let kind = class.heritage.map_or(FunctionKind::BaseConstructor, |_| FunctionKind::DerivedConstructor);
                let header = (Shape::plain(kind, true), name, class.span);
                self.unit.compile(self.scope.clone(), header, &mut |compiler| compiler.default_constructor())
            }
        };
        self.new_closure(info.map(|info| FunctionInfo { range: class.span.start..class.span.end, ..info }), dst);
        self.leave_scope(home);
        self.name_dynamically(naming, dst);
        self.emit(Op::MakeClass { constructor: dst, prototypes });
    }

    fn default_constructor(&mut self) {
        let mut this = Reg::THIS;
        if self.shape.kind == FunctionKind::DerivedConstructor {
            this = self.code.temporary();
            let mut frame = self.open_frame(Some(this));
            self.produce(|dst| Op::CollectArguments { dst, skip: 0 });
            frame.argc = 1;
            self.emit(Op::LoadNewTarget { dst: frame.slot(Reg::NEW_TARGET) });
            self.emit(Op::GetPrototype { dst: frame.slot(Reg::CALLEE), object: Reg::CALLEE });
            self.emit(Op::ConstructSpread { dst: this, frame });
        }
        let _scope = self.push_scope(ScopeKind::Function, Layout::default(), self.code.top());
        self.initialize_fields(this);
        self.emit(Op::Return { src: this });
    }

    /// Gives a new object the fields of the class whose constructor this code is in.
    pub(super) fn initialize_fields(&mut self, this: Reg) {
        let around = self.scope.chain().skip_while(|scope| scope.kind != ScopeKind::Function);
        let class = { around }.find(|scope| scope.kind == ScopeKind::ClassBody).expect("a constructor is in a class");
        let Some(binding) = class.get(Name::FIELDS) else { return };
        let (access, mark) = (self.access(class, binding, Name::FIELDS), self.code.top());
        let frame = self.open_frame(None);
        self.load(access, frame.slot(Reg::CALLEE));
        self.copy(frame.slot(Reg::THIS), this);
        self.emit(Op::CallMethod { dst: frame.base, frame });
        self.code.free_from(mark);
    }

    fn class_method(&mut self, kind: MethodKind, key: Key, function: FunctionId, object: Reg) {
        let (key_value, src) = (self.code.temporary(), self.code.temporary());
        let naming = Naming::by_key(kind.into(), key, key_value);
        if let ExprKind::PrivateName(name) = self.kind(key.expression) {
            self.method(function, naming, object, src);
            return self.write(self.resolve(name).plus(u32::from(kind == MethodKind::Setter)), true, src);
        }
        self.key_to(key, key_value);
        self.method(function, naming, object, src);
        self.emit(Op::Define { definition: kind.into(), enumerable: false, object, key: key_value, src });
    }

    /// Makes the method that defines the static fields or those of an instance. `keys` are the computed keys' slots.
    fn initializer(&mut self, class: &Class, is_static: bool, keys: &[u32], home: Reg, dst: Reg) {
        let (tree, members) = (self.tree, &self.tree[class.members]);
        let uses_home = members.iter().filter(|member| member.is_static == is_static).any(|member| match member.kind {
            MemberKind::Field(_, initializer) => initializer.is_some_and(|(scope, _)| tree[scope].uses_home),
            MemberKind::Block(body) => tree[tree[body].scope].uses_home,
            MemberKind::Method(..) => false,
        });
        let brand = Some(if is_static { Name::STATIC_BRAND } else { Name::BRAND });
        let brand = brand.filter(|&brand| self.scope.get(brand).is_some());
        let entered = self.enter_home(uses_home, home);
        let name = if is_static { "<static_initializer>" } else { "<instance_members_initializer>" };
        let header = (Shape::plain(FunctionKind::Method, true), name.into(), class.span);
        let info = self.unit.compile(self.scope.clone(), header, &mut |compiler| {
            if let Some(brand) = brand {
                let (name, site) = (compiler.read_name(brand), compiler.name_site(brand));
                let src = compiler.produce(|dst| Op::LoadUndefined { dst });
                compiler.emit(Op::DefinePrivate { object: Reg::THIS, name, src, site });
            }
            let mut slots = keys.iter().copied();
            for member in members {
                let slot = if has_computed_field_key(&member) { slots.next() } else { None };
                match member.kind {
                    _ if member.is_static != is_static => {}
                    MemberKind::Field(key, value) => compiler.with_temporaries(|this| this.field(key, slot, value)),
                    MemberKind::Block(body) => {
                        let entered = compiler.enter_function_scope(tree[body].scope, Layout::default());
                        compiler.scope_statements(Some(tree[body].scope), tree[body].statements);
                        compiler.leave_scope(entered);
                    }
                    MemberKind::Method(..) => {}
                }
            }
            compiler.finish_body(None);
        });
        self.new_closure(info, dst);
        self.leave_scope(entered);
    }

    fn field(&mut self, key: Key, slot: Option<u32>, initializer: Option<(ScopeId, ExprId)>) {
        let (object, key_value, src) = (Reg::THIS, self.code.temporary(), self.code.temporary());
        let define = if let Some(slot) = slot {
            self.load(self.class_slot(slot), key_value);
            Op::Define { definition: Definition::Value, enumerable: true, object, key: key_value, src }
        } else if let ExprKind::PrivateName(name) = self.kind(key.expression) {
            self.load(self.resolve(name), key_value);
            Op::DefinePrivate { object, name: key_value, src, site: self.name_site(name) }
        } else {
            self.definition(Definition::Value, key, object, key_value, src)
        };
        match initializer {
            Some((scope, value)) => {
                let entered = self.enter_function_scope(scope, Layout::default());
                self.named_value_to(value, Naming::by_key(Definition::Value, key, key_value), src);
                self.leave_scope(entered);
            }
            None => self.emit(Op::LoadUndefined { dst: src }),
        }
        self.emit_at(self.tree[key.expression].position, define);
    }

    /// A temporary with the private name that an object must have to have the member `name`.
    pub(super) fn private_brand(&mut self, name: Name) -> Reg {
        let found = self.scope.chain().find_map(|scope| Some((scope, scope.get_from(self.unit.outline, name)?)));
        let (scope, member) = found.expect("the parser checked that private names are declared");
        let brand = match member.kind {
            VariableKind::PrivateMethod { is_static } | VariableKind::PrivateAccessor { is_static, .. } => {
                scope.get(if is_static { Name::STATIC_BRAND } else { Name::BRAND })
            }
            _ => None,
        };
        self.read(self.access(scope, brand.unwrap_or(member), name))
    }

    /// Reads a private field, or checks the brand for any other member.
    fn read_private_name(&mut self, object: Reg, member: Name, dst: Option<Reg>) {
        let (name, site) = (self.private_brand(member), self.name_site(member));
        self.emit(Op::GetPrivate { dst: dst.unwrap_or(name), object, name, site });
    }

    pub(super) fn get_private(&mut self, object: Reg, name: Name, dst: Reg) {
        let member = self.resolve(name);
        self.read_private_name(object, name, Some(dst).filter(|_| member.kind == VariableKind::PrivateField));
        match member.kind {
            VariableKind::PrivateMethod { .. } => self.load(member, dst),
            VariableKind::PrivateAccessor { has_getter: true, .. } => {
                let getter = self.read(member);
                self.call_registers(getter, object, None, dst);
            }
            VariableKind::PrivateAccessor { .. } => {
                self.throw_error(ThrownError::Type, &format!("'{}' was defined without a getter", self.text(name)));
                self.emit(Op::LoadUndefined { dst });
            }
            _ => {}
        }
    }

    pub(super) fn set_private(&mut self, object: Reg, name: Name, src: Reg) {
        let member = self.resolve(name);
        if member.kind == VariableKind::PrivateField {
            let (site, name) = (self.name_site(name), self.read(member));
            return self.emit(Op::SetPrivate { object, name, src, site });
        }
        self.read_private_name(object, name, None);
        let message = match member.kind {
            VariableKind::PrivateAccessor { has_setter: true, .. } => {
                let setter = self.read(member.plus(1));
                return self.call_registers(setter, object, Some(src), setter);
            }
            VariableKind::PrivateAccessor { .. } => format!("'{}' was defined without a setter", self.text(name)),
            _ => format!("Private method '{}' is not writable", self.text(name)),
        };
        self.throw_error(ThrownError::Type, &message);
    }
}
