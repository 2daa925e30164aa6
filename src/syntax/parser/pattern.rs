//! What can be assigned to or declared: identifiers, members and destructuring patterns.

use super::{Parse, Parser, STRICT_EVAL, error_at};
use crate::syntax::ast::{Assignment, ExprId, ExprKind, Property};
use crate::syntax::names::Name;
use crate::syntax::scope::{VariableId, VariableKind, usage};
use crate::syntax::source::{Span, SyntaxError};
use crate::syntax::token::Kind;

const INVALID_TARGET: &str = "Invalid destructuring assignment target";
const REST_NOT_LAST: &str = "Rest element must be last element";

impl Parser<'_> {
    /// Whether this is an array or object literal that could be a pattern.
    pub(super) fn is_literal(&self, expression: ExprId) -> bool {
        matches!(self.bare_kind(expression), Some(ExprKind::Array(_) | ExprKind::Object(_)))
    }

    /// Checks the target of an assignment. On the web, sloppy code may assign to a call, which throws when it runs.
    #[inline]
    pub(super) fn check_simple_target(
        &self,
        target: ExprId,
        allows_call: bool,
        start: u32,
        message: &str,
    ) -> Parse<()> {
        match self.tree[target].kind {
            ExprKind::Identifier(name) if name.is_eval_or_arguments() && self.is_strict() => {
                Err(self.error_since(start, STRICT_EVAL))
            }
            ExprKind::Identifier(_) | ExprKind::Member { .. } | ExprKind::PrivateMember { .. } => Ok(()),
            ExprKind::Index { .. } => Ok(()),
            ExprKind::Call { .. } if allows_call && !self.is_strict() => Ok(()),
            _ => Err(self.error_since(start, message)),
        }
    }

    #[inline]
    pub(super) fn note_assignment(&mut self, target: ExprId) {
        if let ExprKind::Identifier(name) = self.tree[target].kind {
            self.analysis().reference(name, usage::ASSIGNED, 0);
            self.tree.add(Assignment { name, after: self.tree.expressions.len() });
        } else {
            self.note_receiver(target);
        }
    }

    /// Checks that what was read as an expression is also an assignment's target.
    pub(super) fn reinterpret_as_pattern(&mut self, target: ExprId) -> Parse<()> {
        self.check_limits()?;
        let position = self.tree[target].position;
        match self.bare_kind(target) {
            Some(ExprKind::Array(elements)) => {
                for index in 0..self.tree[elements].len() {
                    let element = self.tree[elements][index];
                    match self.tree[element].kind {
                        ExprKind::Elision => {}
                        ExprKind::Spread(_) => self.reinterpret_rest(element, true)?,
                        _ => self.reinterpret_element(element)?,
                    }
                }
            }
            Some(ExprKind::Object(properties)) => {
                for index in 0..self.tree[properties].len() {
                    match self.tree[properties][index] {
                        Property::Value(_, value) | Property::Prototype(_, value) => self.reinterpret_element(value)?,
                        Property::Spread(spread) => self.reinterpret_rest(spread, false)?,
                        Property::Method(..) => return Err(error_at(position, INVALID_TARGET)),
                    }
                }
            }
            _ => {
                self.check_simple_target(target, false, position, INVALID_TARGET)?;
                self.note_assignment(target);
            }
        }
        Ok(())
    }

    fn reinterpret_element(&mut self, element: ExprId) -> Parse<()> {
        match self.bare_kind(element) {
            // A pattern before `=` was checked when the `=` was read.
            Some(ExprKind::Assign { target, .. }) if self.is_literal(target) => Ok(()),
            Some(ExprKind::Assign { target, .. }) => self.reinterpret_as_pattern(target),
            _ => self.reinterpret_as_pattern(element),
        }
    }

    fn reinterpret_rest(&mut self, spread: ExprId, allows_pattern: bool) -> Parse<()> {
        match self.bare_kind(spread) {
            Some(ExprKind::Spread(target)) if allows_pattern || !self.is_literal(target) => {
                self.reinterpret_as_pattern(target)
            }
            Some(_) => Err(error_at(self.tree[spread].position, INVALID_TARGET)),
            None => Err(error_at(self.tree[spread].position, REST_NOT_LAST)),
        }
    }

    /// An identifier that may be declared here.
    pub(super) fn binding_name(&mut self) -> Parse<(Name, Span)> {
        let span = self.span();
        let name = self.identifier()?;
        if name.is_eval_or_arguments() && self.is_strict() {
            return Err(SyntaxError::new(span, STRICT_EVAL));
        }
        Ok((name, span))
    }

    pub(super) fn declare(&mut self, name: Name, kind: VariableKind, span: Span) -> Parse<VariableId> {
        self.analysis().declare(name, kind, span.start).map_err(|_| {
            SyntaxError::new(span, format!("Identifier '{}' has already been declared", self.lexer.names.text(name)))
        })
    }

    fn binding_identifier(&mut self, kind: VariableKind) -> Parse<ExprId> {
        let (name, span) = self.binding_name()?;
        if name == Name::LET && matches!(kind, VariableKind::Let | VariableKind::Const) {
            return Err(SyntaxError::new(span, "let is disallowed as a lexically bound name"));
        }
        if kind == VariableKind::Parameter && self.analysis().find(name).is_some() {
            self.functions.duplicate_parameter.get_or_insert(span);
        } else {
            self.declare(name, kind, span)?;
        }
        self.export_declared(name, span, false);
        Ok(self.add(ExprKind::Identifier(name), span.start))
    }

    /// An identifier or a pattern, whose names are declared as `kind`.
    #[inline]
    pub(super) fn binding_target(&mut self, kind: VariableKind) -> Parse<ExprId> {
        match self.kind() {
            Kind::LeftBracket => self.allowing_in(|parser| parser.array_binding(kind)),
            Kind::LeftBrace => self.allowing_in(|parser| parser.object_binding(kind)),
            _ => self.binding_identifier(kind),
        }
    }

    /// A target with its initializer, if it has one.
    pub(super) fn binding_element(&mut self, kind: VariableKind) -> Parse<ExprId> {
        let target = self.binding_target(kind)?;
        let position = self.tree[target].position;
        if !self.eat(Kind::Assign) {
            return Ok(target);
        }
        self.functions.parameters_have_expressions = true;
        let value = self.assignment()?;
        Ok(self.add(ExprKind::Assign { target, value }, position))
    }

    /// `...target`, which `closer` must follow.
    pub(super) fn binding_rest(&mut self, kind: VariableKind, closer: Kind) -> Parse<ExprId> {
        let start = self.start();
        self.lexer.advance();
        let target =
            if closer == Kind::RightBrace { self.binding_identifier(kind) } else { self.binding_target(kind) }?;
        if !self.at(closer) {
            return Err(self.error(REST_NOT_LAST));
        }
        Ok(self.add(ExprKind::Spread(target), start))
    }

    fn array_binding(&mut self, kind: VariableKind) -> Parse<ExprId> {
        self.check_limits()?;
        let (start, first) = (self.start(), self.pending.expression_lists.len());
        self.lexer.advance();
        while !self.eat(Kind::RightBracket) {
            let element = match self.kind() {
                Kind::Comma => self.add(ExprKind::Elision, self.start()),
                Kind::Ellipsis => self.binding_rest(kind, Kind::RightBracket)?,
                _ => self.binding_element(kind)?,
            };
            self.pending.add(element);
            self.comma_unless(Kind::RightBracket)?;
        }
        let elements = self.list(first);
        Ok(self.add(ExprKind::Array(elements), start))
    }

    fn object_binding(&mut self, kind: VariableKind) -> Parse<ExprId> {
        self.check_limits()?;
        let (start, first) = (self.start(), self.pending.properties.len());
        self.lexer.advance();
        while !self.eat(Kind::RightBrace) {
            self.check_limits()?;
            let property = if self.at(Kind::Ellipsis) {
                Property::Spread(self.binding_rest(kind, Kind::RightBrace)?)
            } else {
                let (bookmark, is_word) = (self.lexer.bookmark(), self.kind().is_word());
                let key = self.key()?;
                self.functions.parameters_have_expressions |= key.computed;
                if is_word && !self.at(Kind::Colon) {
                    self.lexer.rewind(bookmark);
                } else {
                    self.expect(Kind::Colon)?;
                }
                Property::Value(key, self.binding_element(kind)?)
            };
            self.pending.add(property);
            self.comma_unless(Kind::RightBrace)?;
        }
        let properties = self.list(first);
        Ok(self.add(ExprKind::Object(properties), start))
    }

    #[inline]
    pub(super) fn comma_unless(&mut self, closer: Kind) -> Parse<()> {
        if self.at(closer) { Ok(()) } else { self.expect(Kind::Comma) }
    }
}
