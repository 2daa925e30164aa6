//! Classes.

use std::mem::take;

use super::primary::Modifiers;
use super::{Context, Parse, Parser};
use crate::syntax::ast::{Body, Class, ExprId, ExprKind, FunctionId, Key, List, Member, MemberKind, MethodKind};
use crate::syntax::names::Name;
use crate::syntax::outline::FunctionKind;
use crate::syntax::scope::{ScopeId, ScopeKind, VariableKind};
use crate::syntax::source::Span;
use crate::syntax::token::Kind;

struct Constructor {
    kind: FunctionKind,
    function: Option<FunctionId>,
}

impl Parser<'_> {
    /// A class, and its name for a declaration to bind.
    pub(super) fn class(&mut self, needs_name: bool) -> Parse<(ExprId, Option<(Name, Span)>)> {
        self.check_nesting()?;
        let (start, outer) = (self.start(), self.context);
        self.context = outer.without(Context::NO_IN) | Context::STRICT;
        self.lexer.advance();
        let has_name = needs_name || !matches!(self.kind(), Kind::Extends | Kind::LeftBrace);
        let name = if has_name { Some(self.binding_name()?) } else { None };
        self.scopes.open(ScopeKind::Block, start);
        if let Some((name, span)) = name {
            self.declare(name, VariableKind::Const, span)?;
        }
        let heritage = if self.eat(Kind::Extends) { Some(self.left_hand_side()?) } else { None };
        let kind = heritage.map_or(FunctionKind::BaseConstructor, |_| FunctionKind::DerivedConstructor);
        let mut constructor = Constructor { kind, function: None };
        self.scopes.open(ScopeKind::ClassBody, self.start());
        self.expect(Kind::LeftBrace)?;
        let first = self.pending.members.len();
        while !self.eat(Kind::RightBrace) {
            self.check_limits()?;
            if !self.eat(Kind::Semicolon) {
                self.class_member(&mut constructor)?;
            }
        }
        let class = Class {
            name: name.map(|(name, _)| name),
            heritage,
            constructor: constructor.function,
            members: self.list(first),
            span: Span { start, end: self.lexer.previous_end },
            body_scope: self.analysis().close(None),
            scope: self.analysis().close_block(),
        };
        self.context = outer;
        let class = self.tree.add(class);
        Ok((self.add(ExprKind::Class(class), start), name))
    }

    fn class_member(&mut self, constructor: &mut Constructor) -> Parse<()> {
        if self.at_word(Name::STATIC) && self.lexer.peek(1).kind == Kind::LeftBrace {
            return self.static_block();
        }
        let is_static = self.at_word(Name::STATIC) && self.precedes_key(true, false) && self.eat(Kind::Identifier);
        let modifiers = self.modifiers();
        let start = self.start();
        let key = if self.at(Kind::PrivateName) { self.private_key(modifiers, is_static)? } else { self.key()? };
        if is_static && self.key_is(key, "prototype") {
            return Err(self.error_since(start, "Classes may not have a static property named 'prototype'"));
        }
        let is_constructor = self.key_is(key, "constructor");
        let kind = if modifiers.is_empty() && !self.at(Kind::LeftParen) {
            if is_constructor {
                return Err(self.error_since(start, "Classes may not have a field named 'constructor'"));
            }
            self.field(key, is_static)?
        } else if is_constructor && !is_static {
            return self.constructor(constructor, modifiers);
        } else {
            MemberKind::Method(modifiers.kind, key, self.method(modifiers, None)?)
        };
        self.pending.add(Member { kind, is_static });
        Ok(())
    }

    fn constructor(&mut self, constructor: &mut Constructor, modifiers: Modifiers) -> Parse<()> {
        let problem = match modifiers {
            Modifiers { is_async: true, .. } => "Class constructor may not be an async method",
            Modifiers { is_generator: true, .. } => "Class constructor may not be a generator",
            Modifiers { kind: MethodKind::Getter | MethodKind::Setter, .. } => {
                "Class constructor may not be an accessor"
            }
            _ if constructor.function.is_some() => "A class may only have one constructor",
            _ => {
                constructor.function = Some(self.method(modifiers, Some(constructor.kind))?);
                return Ok(());
            }
        };
        Err(self.error_since(modifiers.start, problem))
    }

    fn private_key(&mut self, modifiers: Modifiers, is_static: bool) -> Parse<Key> {
        let (name, span) = (self.lexer.token.name, self.span());
        if name == Name::PRIVATE_CONSTRUCTOR {
            return Err(self.error("Classes may not have a private field named '#constructor'"));
        }
        self.lexer.advance();
        let kind = match modifiers.kind {
            MethodKind::Method if self.at(Kind::LeftParen) => VariableKind::PrivateMethod { is_static },
            MethodKind::Method => VariableKind::PrivateField,
            accessor => {
                let has_getter = accessor == MethodKind::Getter;
                VariableKind::PrivateAccessor { is_static, has_getter, has_setter: !has_getter }
            }
        };
        let variable = self.declare(name, kind, span)?;
        self.tree[variable].captured = true;
        if kind != VariableKind::PrivateField {
            self.analysis().declare_internal(if is_static { Name::STATIC_BRAND } else { Name::BRAND });
            if !is_static {
                self.analysis().declare_internal(Name::FIELDS);
            }
        }
        Ok(Key { expression: self.add(ExprKind::PrivateName(name), span.start), computed: false })
    }

    fn field(&mut self, key: Key, is_static: bool) -> Parse<MemberKind> {
        if !is_static {
            self.analysis().declare_internal(Name::FIELDS);
        }
        let initializer = match self.eat(Kind::Assign) {
            true => Some(self.initializer(Context::NONE, Self::assignment)?),
            false => None,
        };
        self.semicolon()?;
        Ok(MemberKind::Field(key, initializer))
    }

    fn static_block(&mut self) -> Parse<()> {
        self.lexer.advance();
        self.lexer.advance();
        let first = self.pending.statement_lists.len();
        let (scope, statements) = self.initializer(Context::STATIC_BLOCK, |parser| parser.statements_from(first))?;
        self.expect(Kind::RightBrace)?;
        let body =
            self.tree.add(Body { parameters: List::EMPTY, scope, inner_scope: None, statements, is_strict: true });
        self.pending.add(Member { kind: MemberKind::Block(body), is_static: true });
        Ok(())
    }

    /// Parses code that runs as a method of the class or of its instances.
    fn initializer<T>(&mut self, extra: Context, parse: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<(ScopeId, T)> {
        let context = Context::STRICT | Context::NEW_TARGET | Context::SUPER_PROPERTY | Context::NO_ARGUMENTS | extra;
        let labels = take(&mut self.labels);
        self.scopes.open(ScopeKind::Initializer, self.start());
        let code = self.within(context, parse)?;
        self.labels = labels;
        Ok((self.analysis().close(None), code))
    }
}
