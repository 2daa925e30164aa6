//! Operators, from the comma down to member accesses and calls.

use super::{Context, Parse, Parser};
use crate::syntax::ast::{BinaryOperator, ExprId, ExprKind, List, LogicalOperator, UnaryOperator};
use crate::syntax::names::Name;
use crate::syntax::scope::usage;
use crate::syntax::source::SyntaxError;
use crate::syntax::token::Kind;

#[derive(Clone, Copy)]
enum Operator {
    Binary(BinaryOperator),
    Logical(LogicalOperator),
}

const RELATIONAL: u8 = 8;
const EXPONENTIATION: u8 = 12;

/// The binary operator that a token is, and its precedence.
#[inline]
fn operator(kind: Kind) -> Option<(Operator, u8)> {
    use BinaryOperator::*;
    let binary = |operator, precedence| Some((Operator::Binary(operator), precedence));
    match kind {
        Kind::Coalesce => Some((Operator::Logical(LogicalOperator::Coalesce), 1)),
        Kind::Or => Some((Operator::Logical(LogicalOperator::Or), 2)),
        Kind::And => Some((Operator::Logical(LogicalOperator::And), 3)),
        Kind::BitOr => binary(BitOr, 4),
        Kind::BitXor => binary(BitXor, 5),
        Kind::BitAnd => binary(BitAnd, 6),
        Kind::Equal => binary(Equal, 7),
        Kind::NotEqual => binary(NotEqual, 7),
        Kind::StrictEqual => binary(StrictEqual, 7),
        Kind::StrictNotEqual => binary(StrictNotEqual, 7),
        Kind::Less => binary(Less, RELATIONAL),
        Kind::LessEqual => binary(LessEqual, RELATIONAL),
        Kind::Greater => binary(Greater, RELATIONAL),
        Kind::GreaterEqual => binary(GreaterEqual, RELATIONAL),
        Kind::In => binary(In, RELATIONAL),
        Kind::Instanceof => binary(Instanceof, RELATIONAL),
        Kind::ShiftLeft => binary(ShiftLeft, 9),
        Kind::ShiftRight => binary(ShiftRight, 9),
        Kind::ShiftRightUnsigned => binary(ShiftRightUnsigned, 9),
        Kind::Plus => binary(Add, 10),
        Kind::Minus => binary(Subtract, 10),
        Kind::Star => binary(Multiply, 11),
        Kind::Slash => binary(Divide, 11),
        Kind::Percent => binary(Remainder, 11),
        Kind::StarStar => binary(Exponentiate, EXPONENTIATION),
        _ => None,
    }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parse<ExprId> {
        let first = self.assignment()?;
        self.rest_of_sequence(first)
    }

    #[inline]
    pub(super) fn rest_of_sequence(&mut self, first: ExprId) -> Parse<ExprId> {
        if !self.at(Kind::Comma) {
            return Ok(first);
        }
        let start = self.pending.add(first).index();
        while self.eat(Kind::Comma) {
            let next = self.assignment()?;
            self.pending.add(next);
        }
        let list = self.list(start);
        Ok(self.add(ExprKind::Sequence(list), self.tree[first].position))
    }

    #[inline]
    pub(super) fn assignment(&mut self) -> Parse<ExprId> {
        self.assignment_or_pattern(false)
    }

    /// An AssignmentExpression. With `may_be_pattern`, it may also be a literal that is valid only as a pattern,
    /// which leaves its error in `unless_pattern`.
    pub(super) fn assignment_or_pattern(&mut self, may_be_pattern: bool) -> Parse<ExprId> {
        self.check_limits()?;
        let start = self.start();
        if self.context.has(Context::YIELD) && self.at_word(Name::YIELD) {
            return self.yield_expression();
        }
        if self.functions.is_known_arrow(start) {
            return self.arrow_function();
        }
        let attempt = self.attempt();
        let outer_error = self.unless_pattern.take();
        let mut left = self.binary(0)?;
        if self.kind() >= Kind::Question {
            if self.at(Kind::Arrow) {
                self.unless_pattern = outer_error;
                return self.reread_as_arrow(start, attempt);
            }
            left = self.assignment_tail(left, start)?;
        }
        if let Some((span, message)) = self.unless_pattern
            && !(may_be_pattern && self.is_literal(left))
        {
            return Err(SyntaxError::new(span, message));
        }
        self.unless_pattern = outer_error.or(self.unless_pattern);
        Ok(left)
    }

    /// Whatever of `?`, `=` and the compound assignments follows `target`.
    fn assignment_tail(&mut self, target: ExprId, start: u32) -> Parse<ExprId> {
        let token = self.lexer.token;
        match token.kind {
            Kind::Question => return self.conditional(target),
            Kind::Assign | Kind::CompoundAssign => {}
            _ => return Ok(target),
        }
        let operator = operator(token.operator).filter(|_| token.kind == Kind::CompoundAssign);
        if operator.is_none() && self.is_literal(target) {
            self.reinterpret_as_pattern(target)?;
            self.unless_pattern = None;
        } else {
            let allows_call = !matches!(operator, Some((Operator::Logical(_), _)));
            self.check_simple_target(target, allows_call, start, "Invalid left-hand side in assignment")?;
        }
        self.lexer.advance();
        let value = self.assignment()?;
        self.note_assignment(target);
        let kind = match operator {
            None => ExprKind::Assign { target, value },
            Some((Operator::Binary(operator), _)) => ExprKind::BinaryAssign { operator, target, value },
            Some((Operator::Logical(operator), _)) => ExprKind::LogicalAssign { operator, target, value },
        };
        Ok(self.add(kind, token.span.start))
    }

    /// Reads `test ? a : b ? c : d` in a loop, since generated code has very long chains.
    fn conditional(&mut self, mut test: ExprId) -> Parse<ExprId> {
        let first = self.pending.expression_lists.len();
        let mut alternate = loop {
            self.lexer.advance();
            let consequent = self.allowing_in(Self::assignment)?;
            self.pending.expression_lists.extend([test, consequent]);
            self.expect(Kind::Colon)?;
            let (start, attempt) = (self.start(), self.attempt());
            if self.at_word(Name::YIELD) || self.functions.is_known_arrow(start) {
                break self.assignment()?;
            }
            let outer_error = self.unless_pattern.take();
            test = self.binary(0)?;
            let last = match self.kind() {
                Kind::Question => None,
                Kind::Arrow => {
                    self.unless_pattern = None;
                    Some(self.reread_as_arrow(start, attempt)?)
                }
                _ => Some(self.assignment_tail(test, start)?),
            };
            self.unless_pattern = outer_error.or(self.unless_pattern);
            if let Some(last) = last {
                break last;
            }
        };
        while let [.., test, consequent] = self.pending.expression_lists[first..] {
            self.pending.expression_lists.truncate(self.pending.expression_lists.len() - 2);
            alternate = self.add(ExprKind::Conditional { test, consequent, alternate }, self.tree[test].position);
        }
        Ok(alternate)
    }

    fn yield_expression(&mut self) -> Parse<ExprId> {
        use Kind::{Colon, Comma, In, RightBracket, RightParen};
        if self.context.has(Context::PARAMETERS) {
            return Err(self.error("Yield expression not allowed in formal parameter"));
        }
        let start = self.start();
        self.lexer.advance();
        let kind = if self.at_statement_end() || matches!(self.kind(), RightParen | RightBracket | Comma | Colon | In) {
            ExprKind::Yield(None)
        } else if self.eat(Kind::Star) {
            ExprKind::YieldAll(self.assignment()?)
        } else {
            ExprKind::Yield(Some(self.assignment()?))
        };
        Ok(self.add(kind, start))
    }

    /// The operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Parse<ExprId> {
        let mut left = if self.at(Kind::PrivateName) { self.private_name_before_in(floor)? } else { self.unary()? };
        while let Some((operator, precedence)) = operator(self.kind())
            && precedence > floor
            && !(self.at(Kind::In) && self.context.has(Context::NO_IN))
        {
            let span = self.span();
            let has_unary_base = matches!(self.bare_kind(left), Some(ExprKind::Unary { .. } | ExprKind::Await(_)));
            if precedence == EXPONENTIATION && has_unary_base {
                return Err(self.error(
                    "Unary operator used immediately before exponentiation expression. \
                     Parenthesis must be used to disambiguate operator precedence",
                ));
            }
            self.lexer.advance();
            self.check_limits()?;
            let right = self.binary(precedence - u8::from(precedence == EXPONENTIATION))?;
            let kind = match operator {
                Operator::Binary(operator) => ExprKind::Binary { operator, left, right },
                Operator::Logical(operator) => ExprKind::Logical { operator, left, right },
            };
            if let Operator::Logical(LogicalOperator::Coalesce) = operator
                && [left, right].into_iter().any(|side| self.is_bare_and_or(side))
            {
                return Err(SyntaxError::new(span, "Unexpected token '??'"));
            }
            left = self.add(kind, span.start);
        }
        Ok(left)
    }

    /// The kind of an expression that is not in parentheses.
    #[inline]
    pub(super) fn bare_kind(&self, expression: ExprId) -> Option<ExprKind> {
        Some(&self.tree[expression]).filter(|node| !node.parenthesized).map(|node| node.kind)
    }

    fn is_bare_and_or(&self, expression: ExprId) -> bool {
        use LogicalOperator::{And, Or};
        matches!(self.bare_kind(expression), Some(ExprKind::Logical { operator: And | Or, .. }))
    }

    fn private_name_before_in(&mut self, floor: u8) -> Parse<ExprId> {
        if floor >= RELATIONAL || self.context.has(Context::NO_IN) || self.lexer.peek(1).kind != Kind::In {
            return Err(self.unexpected());
        }
        let start = self.start();
        let name = self.private_reference();
        Ok(self.add(ExprKind::PrivateName(name), start))
    }

    fn private_reference(&mut self) -> Name {
        let (name, start) = (self.lexer.token.name, self.start());
        self.analysis().reference(name, usage::READ, start);
        self.lexer.advance();
        name
    }

    fn unary(&mut self) -> Parse<ExprId> {
        let start = self.start();
        let operator = match self.kind() {
            Kind::Plus => UnaryOperator::Plus,
            Kind::Minus => UnaryOperator::Minus,
            Kind::Not => UnaryOperator::Not,
            Kind::Tilde => UnaryOperator::BitNot,
            Kind::Typeof => UnaryOperator::Typeof,
            Kind::Void => UnaryOperator::Void,
            Kind::Delete => UnaryOperator::Delete,
            Kind::Increment | Kind::Decrement => {
                let increment = self.at(Kind::Increment);
                let target = self.unary_operand()?;
                return self.update(increment, true, target, start);
            }
            _ if self.context.has(Context::AWAIT) && self.at_word(Name::AWAIT) => {
                self.note_await()?;
                let operand = self.unary_operand()?;
                return Ok(self.add(ExprKind::Await(operand), start));
            }
            _ => {
                let operand = self.left_hand_side()?;
                if !matches!(self.kind(), Kind::Increment | Kind::Decrement) || self.lexer.token.newline_before {
                    return Ok(operand);
                }
                let increment = self.at(Kind::Increment);
                self.lexer.advance();
                return self.update(increment, false, operand, start);
            }
        };
        // In `!function () {}()`, the operator only makes the function an expression.
        self.functions.eager_after = self.span().end;
        let operand = self.unary_operand()?;
        if operator == UnaryOperator::Delete {
            self.check_delete(operand, start)?;
        }
        Ok(self.add(ExprKind::Unary { operator, operand }, start))
    }

    /// Steps over a prefix operator and reads what it applies to.
    fn unary_operand(&mut self) -> Parse<ExprId> {
        self.check_limits()?;
        self.lexer.advance();
        self.unary()
    }

    pub(super) fn note_await(&mut self) -> Parse<()> {
        if self.context.has(Context::PARAMETERS) {
            return Err(self.error("Illegal await-expression in formal parameters of an async function"));
        }
        self.module.has_await |= self.context.has(Context::MODULE_LEVEL);
        Ok(())
    }

    fn update(&mut self, increment: bool, prefix: bool, target: ExprId, start: u32) -> Parse<ExprId> {
        let message = match prefix {
            true => "Invalid left-hand side expression in prefix operation",
            false => "Invalid left-hand side expression in postfix operation",
        };
        self.check_simple_target(target, true, start, message)?;
        self.note_assignment(target);
        Ok(self.add(ExprKind::Update { increment, prefix, target }, start))
    }

    fn check_delete(&mut self, mut operand: ExprId, start: u32) -> Parse<()> {
        if let ExprKind::OptionalChain(chain) = self.tree[operand].kind {
            operand = chain;
        }
        self.note_receiver(operand);
        match self.tree[operand].kind {
            ExprKind::Identifier(_) if self.is_strict() => {
                Err(self.error_since(start, "Delete of an unqualified identifier in strict mode."))
            }
            ExprKind::PrivateMember { .. } => Err(self.error_since(start, "Private fields can not be deleted")),
            _ => Ok(()),
        }
    }

    /// Notes that the object of `member` may be changed or handed on, which matters if it is `arguments`.
    #[inline]
    pub(super) fn note_receiver(&mut self, member: ExprId) {
        if let ExprKind::Member { object, .. } | ExprKind::Index { object, .. } = self.tree[member].kind
            && let ExprKind::Identifier(Name::ARGUMENTS) = self.tree[object].kind
        {
            self.analysis().reference(Name::ARGUMENTS, usage::READ, 0);
        }
    }

    #[inline]
    pub(super) fn left_hand_side(&mut self) -> Parse<ExprId> {
        let first = self.primary()?;
        if self.kind().starts_suffix() { self.suffixes(first, true) } else { Ok(first) }
    }

    pub(super) fn new_expression(&mut self) -> Parse<ExprId> {
        self.check_limits()?;
        let start = self.start();
        self.lexer.advance();
        if self.eat(Kind::Dot) {
            self.expect_word(Name::TARGET)?;
            if !self.context.has(Context::NEW_TARGET) {
                return Err(self.error_since(start, "new.target expression is not allowed here"));
            }
            self.analysis().reference(Name::NEW_TARGET, usage::READ, start);
            return Ok(self.add(ExprKind::NewTarget, start));
        }
        let first = self.primary()?;
        match self.bare_kind(first) {
            Some(ExprKind::Import { .. }) => return Err(self.error_since(start, "Cannot use new with import")),
            Some(ExprKind::Super) if self.at(Kind::LeftParen) => return Err(self.unexpected()),
            _ => {}
        }
        let callee = self.suffixes(first, false)?;
        let arguments = match self.kind() {
            Kind::LeftParen => self.arguments()?,
            Kind::QuestionDot => return Err(self.error("Invalid optional chain from new expression")),
            _ => List::EMPTY,
        };
        Ok(self.add(ExprKind::New { callee, arguments }, start))
    }

    /// The member accesses, calls and templates that follow `object`.
    fn suffixes(&mut self, mut object: ExprId, allows_calls: bool) -> Parse<ExprId> {
        let mut is_optional = false;
        loop {
            self.check_limits()?;
            let mut position = self.start();
            let kind = match self.kind() {
                Kind::Dot => {
                    self.lexer.advance();
                    position = self.start();
                    self.member(object)?
                }
                Kind::LeftBracket => {
                    self.lexer.advance();
                    let key = self.allowing_in(Self::expression)?;
                    self.expect(Kind::RightBracket)?;
                    ExprKind::Index { object, key }
                }
                Kind::LeftParen if allows_calls => {
                    match self.tree[object].kind {
                        ExprKind::Identifier(Name::EVAL) => self.scopes.note_direct_eval(self.is_strict()),
                        ExprKind::Identifier(_) | ExprKind::Super => {}
                        _ => self.note_receiver(object),
                    }
                    if let ExprKind::Identifier(_) | ExprKind::Member { .. } | ExprKind::Super = self.tree[object].kind
                    {
                        position = self.tree[object].position;
                    }
                    ExprKind::Call { callee: object, arguments: self.arguments()? }
                }
                Kind::QuestionDot if allows_calls => {
                    is_optional = true;
                    self.note_receiver(object);
                    self.lexer.advance();
                    object = self.add(ExprKind::Optional(object), position);
                    if matches!(self.kind(), Kind::LeftParen | Kind::LeftBracket | Kind::Backquote) {
                        continue;
                    }
                    self.member(object)?
                }
                Kind::Backquote if is_optional => return Err(self.error("Invalid tagged template on optional chain")),
                Kind::Backquote => {
                    self.note_receiver(object);
                    ExprKind::TaggedTemplate { tag: object, parts: self.template(true)? }
                }
                _ if is_optional => return Ok(self.add(ExprKind::OptionalChain(object), self.tree[object].position)),
                _ => return Ok(object),
            };
            object = self.add(kind, position);
        }
    }

    /// The name after a dot.
    #[inline]
    fn member(&mut self, object: ExprId) -> Parse<ExprKind> {
        if self.kind().is_word() {
            let name = self.lexer.token.name;
            self.lexer.advance();
            Ok(ExprKind::Member { object, name })
        } else if self.at(Kind::PrivateName) && !matches!(self.tree[object].kind, ExprKind::Super) {
            Ok(ExprKind::PrivateMember { object, name: self.private_reference() })
        } else {
            Err(self.unexpected())
        }
    }

    /// The arguments of a call. They may yet prove to be the parameters of an async arrow function.
    fn arguments(&mut self) -> Parse<List<ExprId>> {
        let first = self.pending.expression_lists.len();
        self.lexer.advance();
        while !self.eat(Kind::RightParen) {
            let argument = self.allowing_in(Self::element)?;
            self.pending.add(argument);
            if !self.eat(Kind::Comma) && !self.at(Kind::RightParen) {
                return Err(self.error("missing ) after argument list"));
            }
        }
        Ok(self.list(first))
    }

    /// An argument or an array's element, which may be spread.
    #[inline]
    pub(super) fn element(&mut self) -> Parse<ExprId> {
        let start = self.start();
        let is_spread = self.eat(Kind::Ellipsis);
        let value = self.assignment_or_pattern(true)?;
        Ok(if is_spread { self.add(ExprKind::Spread(value), start) } else { value })
    }
}
