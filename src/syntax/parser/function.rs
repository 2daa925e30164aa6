//! Functions of every kind, and the summaries that stand for them.

use std::collections::BTreeSet;
use std::mem::{replace, take};

use super::primary::OCTAL_ESCAPE;
use super::{Context, Parse, Parser, STRICT_EVAL, STRICT_RESERVED, error_at};
use crate::syntax::ast::{Body, ExprId, ExprKind, Function, FunctionId, List, Stmt, StmtId};
use crate::syntax::names::Name;
use crate::syntax::outline::{FunctionKind, Outline, Summary, SummaryId};
use crate::syntax::scope::{FreeVariable, ScopeKind, VariableKind};
use crate::syntax::source::{Span, SyntaxError};
use crate::syntax::token::Kind;

/// What precedes a function's parameters.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub kind: FunctionKind,
    pub is_async: bool,
    pub is_generator: bool,
    pub is_eager: bool,
    pub name: Option<(Name, Span)>,
    pub start: u32,
}

/// The parser's knowledge of functions. A first reading collects their summaries; a later one follows them.
#[derive(Default)]
pub(super) struct Functions<'a> {
    pub summaries: Vec<Summary>,
    pub free_variables: Vec<FreeVariable>,
    outline: Option<&'a Outline>,
    /// The summary in `outline` of the next function.
    cursor: u32,
    /// Where that function starts, if it is an arrow function.
    next_arrow: Option<u32>,
    /// The starts of the arrow functions that have functions in their parameters. Were these found by trial each
    /// time, nesting them would take exponential time.
    nesting_arrows: BTreeSet<u32>,
    /// A function whose previous token ends here is taken to be called at once.
    pub eager_after: u32,
    /// Where the body of the first function must start.
    pub first_body_start: Option<u32>,
    pub duplicate_parameter: Option<Span>,
    pub parameters_have_expressions: bool,
}

/// What to undo if an expression proves to be the parameters of an arrow function.
#[derive(Clone, Copy)]
pub(super) struct Attempt {
    previous_end: u32,
    references: usize,
    summaries: usize,
}

impl<'a> Functions<'a> {
    pub fn new(outline: Option<&'a Outline>) -> Functions<'a> {
        Functions { outline, eager_after: u32::MAX, ..Functions::default() }
    }

    pub fn is_rereading(&self) -> bool {
        self.outline.is_some()
    }

    pub fn seek(&mut self, cursor: u32) {
        let next = self.outline.and_then(|outline| outline.summaries.get(cursor as usize));
        self.cursor = cursor;
        self.next_arrow = next.filter(|next| next.kind == FunctionKind::Arrow).map(|next| next.span.start);
    }

    #[inline]
    pub fn is_known_arrow(&self, start: u32) -> bool {
        self.next_arrow == Some(start) || (!self.nesting_arrows.is_empty() && self.nesting_arrows.contains(&start))
    }
}

impl Parser<'_> {
    #[inline]
    pub(super) fn attempt(&self) -> Attempt {
        let (references, summaries) = (self.scopes.references.len(), self.functions.summaries.len());
        Attempt { previous_end: self.lexer.previous_end, references, summaries }
    }

    /// Goes back to `start`, now that an arrow has shown what the expression there was.
    pub(super) fn reread_as_arrow(&mut self, start: u32, attempt: Attempt) -> Parse<ExprId> {
        if self.functions.summaries.len() > attempt.summaries {
            self.functions.nesting_arrows.insert(start);
        }
        self.functions.summaries.truncate(attempt.summaries);
        self.scopes.references.truncate(attempt.references);
        self.lexer.resume_at(start);
        self.lexer.previous_end = attempt.previous_end;
        self.arrow_function()
    }

    pub(super) fn arrow_function(&mut self) -> Parse<ExprId> {
        let start = self.start();
        let is_async = self.at_word(Name::ASYNC) && self.lexer.peek(1).kind != Kind::Arrow;
        if is_async {
            self.lexer.advance();
            if self.lexer.token.newline_before {
                return Err(self.error(MALFORMED_ARROW));
            }
        }
        let kind = FunctionKind::Arrow;
        let function =
            self.function(Header { kind, is_async, is_generator: false, is_eager: false, name: None, start })?;
        Ok(self.add(ExprKind::Function(function), start))
    }

    pub(super) fn at_async_function(&mut self) -> bool {
        self.at_word(Name::ASYNC) && {
            let next = self.lexer.peek(1);
            next.kind == Kind::Function && !next.newline_before
        }
    }

    pub(super) fn function_expression(&mut self) -> Parse<ExprId> {
        let is_eager = self.lexer.previous_end == self.functions.eager_after;
        let header = self.function_header(false)?;
        let function = self.function(Header { is_eager, ..header })?;
        Ok(self.add(ExprKind::Function(function), header.start))
    }

    /// `async function* name`, or as much of it as there is.
    pub(super) fn function_header(&mut self, is_declaration: bool) -> Parse<Header> {
        let start = self.start();
        let is_async = self.eat_word(Name::ASYNC);
        self.expect(Kind::Function)?;
        let is_generator = self.eat(Kind::Star);
        let (kind, context) = if is_declaration {
            (FunctionKind::Declaration, self.context)
        } else {
            let context = self.context.only(Context::STRICT).with_if(is_async, Context::AWAIT);
            (FunctionKind::Expression, context.with_if(is_generator, Context::YIELD))
        };
        let name = if self.at(Kind::LeftParen) { None } else { Some(self.within(context, Self::binding_name)?) };
        Ok(Header { kind, is_async, is_generator, is_eager: false, name, start })
    }

    /// A function from its parameters on.
    pub(super) fn function(&mut self, header: Header) -> Parse<FunctionId> {
        self.check_limits()?;
        let (summary, body) = match self.functions.outline {
            Some(outline) => self.known_function(outline)?,
            None => self.new_function(header)?,
        };
        let body = body.map(|body| self.tree.add(body));
        Ok(self.tree.add(Function { summary, body }))
    }

    fn known_function(&mut self, outline: &Outline) -> Parse<(SummaryId, Option<Body>)> {
        let id = SummaryId(self.functions.cursor);
        let summary = &outline[id];
        if summary.is_eager {
            self.functions.seek(id.0 + 1);
            return Ok((id, Some(self.parameters_and_body(&mut summary.clone())?)));
        }
        for free in &outline.free_variables[summary.free_variables.start as usize..summary.free_variables.end as usize]
        {
            self.analysis().reference(free.name, free.usage, 0);
        }
        self.scopes.current().has_eval |= summary.has_eval;
        self.functions.seek(summary.next);
        self.lexer.resume_at(summary.span.end);
        Ok((id, None))
    }

    fn new_function(&mut self, header: Header) -> Parse<(SummaryId, Option<Body>)> {
        let (mark, first_reference) = (self.tree.mark(), self.scopes.references.len());
        let index = self.functions.summaries.len();
        let mut summary = Summary {
            kind: header.kind,
            is_async: header.is_async,
            is_generator: header.is_generator,
            is_strict: false,
            uses_home: false,
            name: header.name.map(|(name, _)| name),
            length: 0,
            parameter_count: 0,
            span: Span { start: header.start, end: 0 },
            has_eval: false,
            is_eager: header.is_eager,
            parameters_start: self.start(),
            context: self.context,
            free_variables: 0..0,
            next: 0,
        };
        self.functions.summaries.push(summary.clone());
        let body = self.parameters_and_body(&mut summary)?;
        if body.is_strict && !self.is_strict() {
            let parameters =
                self.tree.variables(body.scope).filter(|variable| variable.kind == VariableKind::Parameter);
            let names = parameters.map(|parameter| (parameter.name, parameter.position));
            names.chain(header.name.map(|(name, span)| (name, span.start))).try_for_each(check_strict_name)?;
        }
        let Functions { summaries, free_variables, .. } = &mut self.functions;
        let first_free = free_variables.len() as u32;
        free_variables.extend(self.scopes.references[first_reference..].iter().map(|reference| reference.variable));
        summary.free_variables = first_free..free_variables.len() as u32;
        summary.next = summaries.len() as u32;
        summaries[index] = summary;
        if !header.is_eager {
            self.tree.truncate(mark);
        }
        Ok((SummaryId(index as u32), header.is_eager.then_some(body)))
    }

    /// Reads a function, and completes its summary with what that shows.
    pub(super) fn parameters_and_body(&mut self, summary: &mut Summary) -> Parse<Body> {
        let outer = (self.context, take(&mut self.labels), self.unless_pattern.take());
        let outer_duplicate = self.functions.duplicate_parameter.take();
        let outer_expressions = take(&mut self.functions.parameters_have_expressions);
        let body_start = self.functions.first_body_start.take();

        let is_arrow = summary.kind == FunctionKind::Arrow;
        let (parameter_context, body_context) = contexts(summary, self.context);
        self.scopes.open(if is_arrow { ScopeKind::Arrow } else { ScopeKind::Function }, self.start());
        self.context = parameter_context;
        let parameters = self.parameters(summary)?;
        let duplicate = replace(&mut self.functions.duplicate_parameter, outer_duplicate);
        let has_inner_scope = self.functions.parameters_have_expressions;
        if has_inner_scope {
            self.scopes.open(ScopeKind::FunctionBody, self.start());
        }
        if is_arrow && (self.lexer.token.newline_before || !self.eat(Kind::Arrow)) {
            return Err(self.error(MALFORMED_ARROW));
        }
        if body_start.is_some_and(|start| start != self.start()) {
            return Err(self.error("Arg string terminates parameters early"));
        }

        self.context = body_context;
        let (statements, use_strict) = self.function_body(is_arrow, outer.0)?;
        let is_identifier = |&parameter: &ExprId| matches!(self.tree[parameter].kind, ExprKind::Identifier(_));
        let is_simple = self.tree[parameters].iter().all(is_identifier);
        if let Some(span) = use_strict.filter(|_| !is_simple) {
            return Err(SyntaxError::new(
                span,
                "Illegal 'use strict' directive in function with non-simple parameter list",
            ));
        }
        let is_plain = matches!(summary.kind, FunctionKind::Declaration | FunctionKind::Expression);
        if let Some(span) = duplicate.filter(|_| self.is_strict() || !is_simple || !is_plain) {
            return Err(SyntaxError::new(span, "Duplicate parameter name not allowed in this context"));
        }

        let inner_scope = has_inner_scope.then(|| self.analysis().close(None));
        let scope = self.analysis().close(summary.name.filter(|_| summary.kind == FunctionKind::Expression));
        summary.is_strict = self.is_strict();
        summary.span.end = self.lexer.previous_end;
        (summary.uses_home, summary.has_eval) = (self.tree[scope].uses_home, self.tree[scope].has_eval);
        (self.context, self.labels, self.unless_pattern) = outer;
        self.functions.parameters_have_expressions = outer_expressions;
        Ok(Body { parameters, scope, inner_scope, statements, is_strict: summary.is_strict })
    }

    fn parameters(&mut self, summary: &mut Summary) -> Parse<List<ExprId>> {
        let (start, first) = (self.start(), self.pending.expression_lists.len());
        if summary.kind == FunctionKind::Arrow && !self.at(Kind::LeftParen) {
            if !self.at(Kind::Identifier) {
                return Err(self.error(MALFORMED_ARROW));
            }
            let parameter = self.binding_target(VariableKind::Parameter)?;
            self.pending.add(parameter);
        } else {
            self.expect(Kind::LeftParen)?;
            while !self.eat(Kind::RightParen) {
                let parameter = match self.kind() {
                    Kind::Ellipsis => self.binding_rest(VariableKind::Parameter, Kind::RightParen)?,
                    _ => self.binding_element(VariableKind::Parameter)?,
                };
                self.pending.add(parameter);
                self.comma_unless(Kind::RightParen)?;
            }
        }
        let list = self.list(first);
        let kinds = self.tree[list].iter().map(|&parameter: &ExprId| self.tree[parameter].kind);
        let named = kinds.take_while(|kind| !matches!(kind, ExprKind::Spread(_)));
        summary.parameter_count = named.clone().count() as u32;
        summary.length = named.take_while(|kind| !matches!(kind, ExprKind::Assign { .. })).count() as u32;
        match (summary.kind, self.tree[list].len(), summary.parameter_count) {
            (FunctionKind::Getter, 1.., _) => {
                Err(self.error_since(start, "Getter must not have any formal parameters."))
            }
            (FunctionKind::Setter, 0 | 2.., _) | (FunctionKind::Setter, _, 0) => {
                Err(self.error_since(start, "Setter must have exactly one formal parameter."))
            }
            _ => Ok(list),
        }
    }

    fn function_body(&mut self, is_arrow: bool, outer: Context) -> Parse<(List<StmtId>, Option<Span>)> {
        if is_arrow && !self.at(Kind::LeftBrace) {
            let value = self.within(self.context | outer.only(Context::NO_IN), Self::assignment)?;
            let first = self.pending.add(self.tree.add(Stmt::Return(Some(value)))).index();
            return Ok((self.list(first), None));
        }
        self.expect(Kind::LeftBrace)?;
        let body = self.directives_and_statements()?;
        self.expect(Kind::RightBrace)?;
        Ok(body)
    }

    /// The statements of a script or function, and its `"use strict"` directive if it has one.
    pub(super) fn directives_and_statements(&mut self) -> Parse<(List<StmtId>, Option<Span>)> {
        let first = self.pending.statement_lists.len();
        let (mut use_strict, mut octal_escape) = (None, None);
        while self.at(Kind::String) {
            let token = self.lexer.token;
            let statement = self.statement_list_item()?;
            self.pending.add(statement);
            if !matches!(self.tree[statement], Stmt::Expression(value) if matches!(self.tree[value].kind, ExprKind::String(_)))
            {
                break;
            }
            octal_escape = octal_escape.or(token.irregular.then_some(token.span));
            if matches!(&self.lexer.text[token.span.range()], b"'use strict'" | b"\"use strict\"") {
                (use_strict, self.context) = (Some(token.span), self.context | Context::STRICT);
            }
        }
        if let Some(span) = octal_escape.filter(|_| self.is_strict()) {
            return Err(SyntaxError::new(span, OCTAL_ESCAPE));
        }
        Ok((self.statements_from(first)?, use_strict))
    }
}

const MALFORMED_ARROW: &str = "Malformed arrow function parameter list";

/// The contexts of a function's parameters and of its body.
fn contexts(summary: &Summary, outer: Context) -> (Context, Context) {
    let method = Context::NEW_TARGET | Context::SUPER_PROPERTY;
    let (own, inherited_by_parameters) = match summary.kind {
        FunctionKind::Arrow => (
            outer.only(method | Context::SUPER_CALL | Context::NO_ARGUMENTS),
            Context::YIELD | Context::AWAIT | Context::STATIC_BLOCK,
        ),
        FunctionKind::Declaration | FunctionKind::Expression => (Context::NEW_TARGET, Context::NONE),
        FunctionKind::DerivedConstructor => (method | Context::SUPER_CALL, Context::NONE),
        _ => (method, Context::NONE),
    };
    let common = (own | outer.only(Context::STRICT)).with_if(summary.is_async, Context::AWAIT);
    let common = common.with_if(summary.is_generator, Context::YIELD);
    (common | outer.only(inherited_by_parameters) | Context::PARAMETERS, common | Context::RETURN)
}

/// Checks a name that was read before a `"use strict"` directive that governs it.
fn check_strict_name((name, position): (Name, u32)) -> Parse<()> {
    match name {
        _ if name.is_eval_or_arguments() => Err(error_at(position, STRICT_EVAL)),
        _ if name.is_reserved_in_strict_code() => Err(error_at(position, STRICT_RESERVED)),
        _ => Ok(()),
    }
}
