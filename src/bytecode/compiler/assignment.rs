//! References to variables and properties, assignments to them, and destructuring.

use super::Compiler;
use super::control::ControlKind;
use super::emitter::Catcher;
use super::literal::Naming;
use super::operator::arithmetic;
use super::variable::Access;
use crate::bytecode::{ConstantId, Op, Reg, Right, Span, ThrownError};
use crate::syntax::Name;
use crate::syntax::ast::{ExprId, ExprKind, Key, Property};

/// A reference whose parts have been evaluated.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Variable(Access),
    /// A variable that gets its first value.
    Declaration(Name),
    /// A name that `base` has, if that is an object.
    Dynamic {
        base: Reg,
        name: Name,
    },
    Property {
        object: Reg,
        name: ConstantId,
        is_length: bool,
        position: u32,
    },
    Element {
        object: Reg,
        key: Right,
        position: u32,
    },
    Private {
        object: Reg,
        name: Name,
        position: u32,
    },
    Super {
        object: Reg,
        key: Reg,
        this: Reg,
    },
    /// A call, which has thrown already.
    Invalid,
}

/// What a pattern does to its identifiers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binder {
    Assign,
    Initialize,
}

impl Compiler<'_> {
    /// Evaluates the parts of a reference, which must last while everything up to `later` is evaluated.
    fn place(&mut self, target: ExprId, binder: Binder, later: ExprId) -> Place {
        self.code.position = self.tree[target].position;
        match self.kind(target) {
            ExprKind::Identifier(name) if binder == Binder::Initialize => Place::Declaration(name),
            ExprKind::Identifier(name) => match self.base_of(name) {
                Some(base) => Place::Dynamic { base, name },
                None => Place::Variable(self.resolve(name)),
            },
            ExprKind::Call { .. } => {
                self.effect(target);
                self.throw_error(ThrownError::Reference, "Invalid left-hand side in assignment");
                Place::Invalid
            }
            _ => self.member_place(target, later, None),
        }
    }

    /// As `place`, for a member. The object may be put in `scratch`.
    pub(super) fn member_place(&mut self, member: ExprId, later: ExprId, scratch: Option<Reg>) -> Place {
        let position = self.tree[member].position;
        match self.kind(member) {
            ExprKind::Member { object, .. } | ExprKind::Index { object, .. }
                if let ExprKind::Super = self.kind(object) =>
            {
                self.super_place(member)
            }
            ExprKind::Member { object, name } => {
                let (object, is_length) = (self.value_before(object, later, scratch), name == Name::LENGTH);
                Place::Property { object, name: self.name_constant(name), is_length, position }
            }
            ExprKind::PrivateMember { object, name } => {
                Place::Private { object: self.value_before(object, later, scratch), name, position }
            }
            ExprKind::Index { object, key } => {
                let object = self.value_before(object, later, scratch);
                self.keyed_place(object, key, later, position)
            }
            _ => unreachable!("the parser allows no other target"),
        }
    }

    fn keyed_place(&mut self, object: Reg, key: ExprId, later: ExprId, position: u32) -> Place {
        if let Some(name) = self.property_name(key) {
            let is_length = name == Name::LENGTH;
            return Place::Property { object, name: self.name_constant(name), is_length, position };
        }
        let index = self.constant_int(key).filter(|&index| index >= 0);
        let key = index.map_or_else(|| Right::Reg(self.value_before(key, later, None)), Right::Imm);
        Place::Element { object, key, position }
    }

    fn super_place(&mut self, member: ExprId) -> Place {
        let this = self.read_name(Name::THIS);
        let key = match self.kind(member) {
            ExprKind::Index { key, .. } => self.temporary_value(key),
            ExprKind::Member { name, .. } => {
                let constant = self.name_constant(name);
                self.produce(|dst| Op::LoadConstant { dst, constant })
            }
            _ => unreachable!("`super` has no private members"),
        };
        let object = self.read_name(Name::HOME);
        self.emit_at(self.tree[member].position, Op::GetPrototype { dst: object, object });
        Place::Super { object, key, this }
    }

    pub(super) fn get(&mut self, place: Place, dst: Reg) {
        match place {
            Place::Variable(access) => self.load(access, dst),
            Place::Dynamic { base, name } => self.load_name(name, Some(base), false, dst),
            Place::Property { object, name, is_length, position } => {
                let site = self.site(name);
                let op =
                    if is_length { Op::GetLength { dst, object, site } } else { Op::GetProperty { dst, object, site } };
                self.emit_at(position, op);
            }
            Place::Element { object, key: Right::Reg(key), position } => {
                self.emit_at(position, Op::GetElement { dst, object, key });
            }
            Place::Element { object, key: Right::Imm(index), position } => {
                self.emit_at(position, Op::GetElementImm { dst, object, index: index as u32 });
            }
            Place::Private { object, name, position } => {
                self.code.position = position;
                self.with_temporaries(|compiler| compiler.get_private(object, name, dst));
            }
            Place::Super { object, key, this } => self.emit(Op::GetSuper { dst, object, key, this }),
            Place::Declaration(_) | Place::Invalid => self.emit(Op::LoadUndefined { dst }),
        }
    }

    fn put(&mut self, place: Place, src: Reg) {
        let (strict, mark) = (self.strict, self.code.top());
        match place {
            Place::Variable(access) => self.store(access, src),
            Place::Declaration(name) => self.initialize(name, src),
            Place::Dynamic { base, name } => {
                let (access, name) = (self.resolve(name), self.name_constant(name));
                self.by_base(base, Op::SetBinding { strict, base, src, name }, &mut |this| this.store(access, src));
            }
            Place::Property { object, name, position, .. } => {
                let site = self.site(name);
                self.emit_at(position, Op::SetProperty { strict, object, src, site });
            }
            Place::Element { object, key, position } => {
                let key = match key {
                    Right::Reg(key) => key,
                    Right::Imm(value) => self.produce(|dst| Op::LoadInt { dst, value }),
                };
                self.emit_at(position, Op::SetElement { strict, object, key, src });
            }
            Place::Private { object, name, position } => {
                self.code.position = position;
                self.set_private(object, name, src);
            }
            Place::Super { object, key, this } => self.emit(Op::SetSuper { strict, object, key, this, src }),
            Place::Invalid => {}
        }
        self.code.free_from(mark);
    }

    /// A place that is read and then written, so that its key must be converted only once.
    fn updated_place(&mut self, target: ExprId, later: ExprId) -> Place {
        let mut place = self.place(target, Binder::Assign, later);
        if let ExprKind::Index { key: node, .. } = self.kind(target)
            && !self.is_primitive(node)
            && let Place::Element { object, key: Right::Reg(key), .. } | Place::Super { object, key, .. } = &mut place
        {
            let (src, object) = (*key, *object);
            *key = self.produce(|dst| Op::ToPropertyKey { dst, src, object });
        }
        place
    }

    /// The register that is the place, if writing to it is all that an assignment does.
    fn register_of(place: Place) -> Option<Reg> {
        if let Place::Variable(access) = place { access.writable_register() } else { None }
    }

    /// Compiles an assignment or an update. If its value `is_used`, that is in the register given.
    pub(super) fn assignment(&mut self, expression: ExprId, is_used: bool) -> Reg {
        let position = self.tree[expression].position;
        match self.kind(expression) {
            ExprKind::Assign { target, value } => self.assign(target, value, Binder::Assign),
            ExprKind::BinaryAssign { operator, target, value } => {
                let place = self.updated_place(target, value);
                let dst = Self::register_of(place).unwrap_or_else(|| self.code.temporary());
                let a = match Self::register_of(place) {
                    Some(_) => self.value_before(target, value, None),
                    None => self.got(place, dst),
                };
                let b = self.right_operand(operator, value);
                self.emit_at(position, arithmetic(operator, dst, a, b));
                self.put(place, dst);
                dst
            }
            ExprKind::LogicalAssign { operator, target, value } => {
                let (place, end) = (self.updated_place(target, value), self.code.label());
                let dst = Self::register_of(place).unwrap_or_else(|| self.code.temporary());
                self.get(place, dst);
                self.short_circuit(operator, dst, end);
                self.named_value_to(value, self.naming_of(target), dst);
                self.put(place, dst);
                self.code.bind(end);
                dst
            }
            ExprKind::Update { increment, prefix, target } => {
                let place = self.updated_place(target, target);
                let dst = Self::register_of(place).unwrap_or_else(|| self.code.temporary());
                let mut src = self.got(place, dst);
                self.code.position = position;
                if is_used && !prefix {
                    src = self.produce(|old| Op::ToNumeric { dst: old, src: dst });
                }
                self.emit(if increment { Op::Increment { dst, src } } else { Op::Decrement { dst, src } });
                self.put(place, dst);
                src
            }
            _ => unreachable!("not an assignment"),
        }
    }

    fn got(&mut self, place: Place, dst: Reg) -> Reg {
        self.get(place, dst);
        dst
    }

    pub(super) fn naming_of(&self, target: ExprId) -> Naming {
        match self.kind(target) {
            ExprKind::Identifier(name) if !self.tree[target].parenthesized => Naming::Variable(name),
            _ => Naming::None,
        }
    }

    fn is_pattern(&self, target: ExprId) -> bool {
        matches!(self.kind(target), ExprKind::Array(_) | ExprKind::Object(_))
    }

    /// `target = value`. Gives a register with the value, except after an initialization.
    pub(super) fn assign(&mut self, target: ExprId, value: ExprId, binder: Binder) -> Reg {
        if self.is_pattern(target) {
            let src = self.temporary_value(value);
            self.code.position = self.tree[value].position;
            self.destructure(target, binder, src);
            return src;
        }
        let (place, naming) = (self.place(target, binder, value), self.naming_of(target));
        if let Place::Declaration(name) = place {
            self.initialize_by(name, &mut |compiler, dst| compiler.named_value_to(value, naming, dst));
            return Reg::THIS;
        }
        let src = match Self::register_of(place) {
            None if !self.is_anonymous_function(value) => self.value(value),
            register => {
                let dst = register.unwrap_or_else(|| self.code.temporary());
                self.named_value_to(value, naming, dst);
                dst
            }
        };
        self.code.position = self.tree[target].position;
        self.put(place, src);
        src
    }

    /// Gives a value that is at hand to a target of any kind.
    pub(super) fn bind_value(&mut self, target: ExprId, binder: Binder, src: Reg) {
        self.with_temporaries(|compiler| {
            if compiler.is_pattern(target) {
                return compiler.destructure(target, binder, src);
            }
            let place = compiler.place(target, binder, target);
            compiler.put(place, src);
        });
    }

    /// A pattern's element as its target and its default value.
    pub(super) fn split_default(&self, element: ExprId) -> (ExprId, Option<ExprId>) {
        match self.kind(element) {
            ExprKind::Assign { target, value } => (target, Some(value)),
            _ => (element, None),
        }
    }

    pub(super) fn apply_default(&mut self, target: ExprId, default: Option<ExprId>, src: Reg) {
        let Some(default) = default else { return };
        let end = self.code.label();
        self.code.branch(end, |target| Op::JumpUndefined { when: false, src, target });
        self.named_value_to(default, self.naming_of(target), src);
        self.code.bind(end);
    }

    /// Binds an element of a pattern. Its target is evaluated first, and then `fetch` gets its value.
    pub(super) fn bind_element(&mut self, element: ExprId, binder: Binder, fetch: &mut dyn FnMut(&mut Self, Reg)) {
        let ((target, default), mark) = (self.split_default(element), self.code.top());
        let fetch_or_default = &mut |compiler: &mut Self, dst| {
            fetch(compiler, dst);
            compiler.apply_default(target, default, dst);
        };
        match (!self.is_pattern(target)).then(|| self.place(target, binder, element)) {
            Some(Place::Declaration(name)) if self.resolve(name).is_uninitialized() => {
                self.initialize_by(name, fetch_or_default);
            }
            place => {
                let src = self.code.temporary();
                fetch_or_default(self, src);
                match place {
                    Some(place) => self.put(place, src),
                    None => self.destructure(target, binder, src),
                }
            }
        }
        self.code.free_from(mark);
    }

    fn destructure(&mut self, pattern: ExprId, binder: Binder, src: Reg) {
        if self.too_deep() {
            return;
        }
        self.with_temporaries(|compiler| match compiler.kind(pattern) {
            ExprKind::Array(elements) => compiler.destructure_array(&compiler.tree[elements], binder, src),
            ExprKind::Object(properties) => compiler.destructure_object(&compiler.tree[properties], binder, src),
            _ => unreachable!("not a pattern"),
        });
    }

    fn destructure_array(&mut self, elements: &[ExprId], binder: Binder, iterable: Reg) {
        let (state, exception) = (self.code.temporaries(2), self.code.temporary());
        self.emit(Op::IteratorOpen { state, iterable });
        let (outer, closer) = (self.code.catcher(), Catcher { target: self.code.label(), exception });
        self.push_control(ControlKind::Iterator { state, is_async: false });
        let step = |compiler: &mut Self, dst, done| {
            let catcher = compiler.code.set_catcher(outer);
            compiler.code.branch(done, |done| Op::IteratorNext { dst, state, done });
            compiler.code.set_catcher(catcher);
        };
        let next = &mut |compiler: &mut Self, dst| {
            let done = compiler.code.label();
            step(compiler, dst, done);
            compiler.code.bind(done);
        };
        self.code.set_catcher(Some(closer));
        for &element in elements {
            match self.kind(element) {
                ExprKind::Elision => next(self, exception),
                ExprKind::Spread(rest) => self.bind_element(rest, binder, &mut |compiler, array| {
                    let (src, done) = (compiler.code.temporary(), compiler.code.label());
                    compiler.emit(Op::NewArray { dst: array, values: Span { first: src, count: 0 } });
                    let (header, end) = compiler.code.loop_header();
                    step(compiler, src, done);
                    compiler.emit(Op::AppendElement { array, src });
                    compiler.code.jump(header);
                    compiler.code.bind(end);
                    compiler.code.bind(done);
                }),
                _ => self.bind_element(element, binder, next),
            }
        }
        self.controls.pop();
        self.code.set_catcher(outer);
        self.close_iterator(state, false, false);
        self.close_on_exception(closer, state, false);
    }

    fn destructure_object(&mut self, properties: &[Property], binder: Binder, src: Reg) {
        let has_rest = matches!(properties.last(), Some(Property::Spread(_)));
        let keys = self.code.temporaries(if has_rest { properties.len() - 1 } else { 0 });
        // Reading a plain property for a declaration is the first thing that happens, and is check enough.
        if binder == Binder::Assign || !matches!(properties.first(), Some(Property::Value(key, _)) if !key.computed) {
            self.emit(Op::CheckDestructurable { src });
        }
        for (index, &property) in properties.iter().enumerate() {
            let mark = self.code.top();
            match property {
                Property::Value(key, element) | Property::Prototype(key, element) => {
                    let place = self.pattern_key(key, src, has_rest.then(|| Reg(keys.0.wrapping_add(index as u16))));
                    self.bind_element(element, binder, &mut |compiler, dst| compiler.get(place, dst));
                }
                Property::Spread(spread) if let ExprKind::Spread(rest) = self.kind(spread) => {
                    self.bind_element(rest, binder, &mut |compiler, object| {
                        compiler.new_object(Vec::new(), object, object);
                        let excluded = Span { first: keys, count: index as u16 };
                        compiler.emit(Op::CopyProperties { object, src, excluded });
                    });
                }
                _ => unreachable!("a pattern has no methods"),
            }
            self.code.free_from(mark);
        }
    }

    /// The property of `object` that a key of a pattern names. The key is also put in `kept`.
    fn pattern_key(&mut self, key: Key, object: Reg, kept: Option<Reg>) -> Place {
        let position = self.tree[key.expression].position;
        if kept.is_none() && !key.computed {
            return self.keyed_place(object, key.expression, key.expression, position);
        }
        let dst = kept.unwrap_or_else(|| self.code.temporary());
        self.key_to(key, dst);
        Place::Element { object, key: Right::Reg(dst), position }
    }
}
