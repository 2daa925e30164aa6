//! Statements and declarations.

use super::{Context, Parse, Parser};
use crate::syntax::ast::{Case, DeclarationKind, ExprId, ExprKind, Iteration, List, Stmt, StmtId};
use crate::syntax::names::Name;
use crate::syntax::scope::{Disposal, ScopeKind, VariableKind};
use crate::syntax::source::{Span, SyntaxError};
use crate::syntax::token::Kind;

pub(super) struct Label {
    name: Name,
    /// Where the labelled statement starts, after any further labels.
    body_start: u32,
    is_loop: bool,
}

/// Where a statement stands, which decides whether it may be a function declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    List,
    /// Behind labels in a statement list.
    Label,
    Nested,
}

impl Parser<'_> {
    /// Statements up to the end of their block, in one list with those pending from `first` on.
    pub(super) fn statements_from(&mut self, first: usize) -> Parse<List<StmtId>> {
        while !matches!(self.kind(), Kind::RightBrace | Kind::End | Kind::Case | Kind::Default) {
            let statement = self.statement_list_item()?;
            self.pending.add(statement);
        }
        Ok(self.list(first))
    }

    pub(super) fn statement_list_item(&mut self) -> Parse<StmtId> {
        match self.declaration()? {
            Some(declaration) => Ok(declaration),
            None => self.statement_at(Place::List),
        }
    }

    #[inline]
    pub(super) fn declaration(&mut self) -> Parse<Option<StmtId>> {
        if self.at(Kind::Function) || self.at_async_function() {
            return self.function_declaration(false).map(Some);
        }
        if self.at(Kind::Class) {
            return self.class_declaration(false).map(Some);
        }
        let Some(kind) = self.declaration_keyword(false)? else { return Ok(None) };
        self.variable_statement(kind).map(Some)
    }

    fn statement(&mut self) -> Parse<StmtId> {
        self.statement_at(Place::Nested)
    }

    fn statement_at(&mut self, place: Place) -> Parse<StmtId> {
        self.check_nesting()?;
        let statement = match self.kind() {
            Kind::LeftBrace => return self.block(ScopeKind::Block),
            Kind::If => return self.if_statement(),
            Kind::Try => return self.try_statement(),
            Kind::Var => {
                self.lexer.advance();
                return self.variable_statement(DeclarationKind::Var);
            }
            Kind::Function if place == Place::Label => return self.sloppy_function(),
            Kind::Function => return Err(self.misplaced_function()),
            Kind::Class => return Err(self.unexpected()),
            Kind::Semicolon | Kind::Debugger => {
                self.eat(Kind::Debugger);
                self.semicolon()?;
                Stmt::Empty
            }
            Kind::For => self.for_statement()?,
            Kind::While => {
                self.lexer.advance();
                let test = Some(self.condition()?);
                Stmt::For { scope: None, init: None, test, update: None, body: self.loop_body()? }
            }
            Kind::Do => {
                self.lexer.advance();
                let body = self.loop_body()?;
                self.expect(Kind::While)?;
                let test = self.condition()?;
                self.eat(Kind::Semicolon);
                Stmt::DoWhile { body, test }
            }
            Kind::Switch => self.switch_statement()?,
            Kind::Break | Kind::Continue => self.jump_statement()?,
            Kind::Return => self.return_statement()?,
            Kind::Throw => self.throw_statement()?,
            Kind::With => self.with_statement()?,
            _ => self.expression_statement(place)?,
        };
        Ok(self.tree.add(statement))
    }

    fn expression_statement(&mut self, place: Place) -> Parse<Stmt> {
        if self.at(Kind::Identifier) && self.lexer.may_precede_colon() && self.lexer.peek(1).kind == Kind::Colon {
            return self.labeled_statement(place);
        }
        if place != Place::List {
            if self.at_async_function() {
                return Err(self.error("Async functions can only be declared at the top level or inside a block."));
            }
            if self.at_word(Name::LET) && self.lexer.peek(1).kind == Kind::LeftBracket {
                return Err(self.error("Lexical declaration cannot appear in a single-statement context"));
            }
        }
        let expression = self.expression()?;
        self.semicolon()?;
        Ok(Stmt::Expression(expression))
    }

    fn block(&mut self, kind: ScopeKind) -> Parse<StmtId> {
        self.scopes.open(kind, self.start());
        self.expect(Kind::LeftBrace)?;
        let statements = self.statements_from(self.pending.statement_lists.len())?;
        self.expect(Kind::RightBrace)?;
        let scope = self.analysis().close_block();
        Ok(self.tree.add(Stmt::Block(scope, statements)))
    }

    fn condition(&mut self) -> Parse<ExprId> {
        self.expect(Kind::LeftParen)?;
        let condition = self.expression()?;
        self.expect(Kind::RightParen)?;
        Ok(condition)
    }

    /// Reads the words that start a declaration of variables, if they are here.
    #[inline]
    fn declaration_keyword(&mut self, in_for: bool) -> Parse<Option<DeclarationKind>> {
        let kind = match (self.kind(), self.lexer.token.name) {
            (Kind::Var, _) => DeclarationKind::Var,
            (Kind::Const, _) => DeclarationKind::Const,
            (Kind::Identifier, Name::LET | Name::USING | Name::AWAIT) => match self.contextual_declaration(in_for)? {
                Some(kind) => kind,
                None => return Ok(None),
            },
            _ => return Ok(None),
        };
        self.lexer.advance();
        Ok(Some(kind))
    }

    /// Decides whether `let`, `using` or `await` starts a declaration, and stops on its last keyword if so.
    fn contextual_declaration(&mut self, in_for: bool) -> Parse<Option<DeclarationKind>> {
        let next = self.lexer.peek(1);
        if self.at_word(Name::LET) {
            let is_binding = matches!(next.kind, Kind::Identifier | Kind::LeftBracket | Kind::LeftBrace);
            return Ok(is_binding.then_some(DeclarationKind::Let));
        }
        if next.kind != Kind::Identifier || next.newline_before {
            return Ok(None);
        }
        let after = self.lexer.peek(2);
        let kind = if self.at_word(Name::USING) && !(in_for && next.is_word(Name::OF) && after.kind != Kind::Assign) {
            DeclarationKind::Using
        } else if self.at_word(Name::AWAIT)
            && self.context.has(Context::AWAIT)
            && next.is_word(Name::USING)
            && after.kind == Kind::Identifier
            && !after.newline_before
        {
            self.note_await()?;
            self.lexer.advance();
            DeclarationKind::AwaitUsing
        } else {
            return Ok(None);
        };
        if matches!(self.scopes.current().kind, ScopeKind::Script | ScopeKind::Eval | ScopeKind::Switch) {
            return Err(self.error("A using declaration must stand in a block, a function or a module"));
        }
        let scope = self.scopes.current();
        scope.disposal =
            scope.disposal.max(if kind == DeclarationKind::Using { Disposal::Sync } else { Disposal::Async });
        Ok(Some(kind))
    }

    fn variable_statement(&mut self, kind: DeclarationKind) -> Parse<StmtId> {
        let first = self.declarator(kind)?;
        let declaration = self.declarators(kind, first)?;
        self.semicolon()?;
        Ok(declaration)
    }

    fn declarator(&mut self, kind: DeclarationKind) -> Parse<ExprId> {
        self.binding_element(match kind {
            DeclarationKind::Var => VariableKind::Var,
            DeclarationKind::Let => VariableKind::Let,
            DeclarationKind::Const => VariableKind::Const,
            _ if self.at(Kind::Identifier) => VariableKind::Const,
            _ => return Err(self.unexpected()),
        })
    }

    fn declarators(&mut self, kind: DeclarationKind, mut declarator: ExprId) -> Parse<StmtId> {
        let first = self.pending.expression_lists.len();
        loop {
            let lacking = match (self.tree[declarator].kind, kind) {
                (ExprKind::Assign { .. }, _) => None,
                (ExprKind::Identifier(_), DeclarationKind::Var | DeclarationKind::Let) => None,
                (ExprKind::Identifier(_), DeclarationKind::Const) => Some("const"),
                (ExprKind::Identifier(_), _) => Some("using"),
                _ => Some("destructuring"),
            };
            if let Some(what) = lacking {
                let message = format!("Missing initializer in {what} declaration");
                return Err(self.error_since(self.tree[declarator].position, &message));
            }
            self.pending.add(declarator);
            if !self.eat(Kind::Comma) {
                let declarators = self.list(first);
                return Ok(self.tree.add(Stmt::Declaration(kind, declarators)));
            }
            declarator = self.declarator(kind)?;
        }
    }

    pub(super) fn function_declaration(&mut self, is_default_export: bool) -> Parse<StmtId> {
        let mut header = self.function_header(true)?;
        let (name, span) = match header.name {
            Some(name) => name,
            None if is_default_export => {
                header.name = Some((Name::DEFAULT, self.span()));
                (Name::DEFAULT_EXPORT, self.span())
            }
            None => return Err(self.error("Function statements require a function name")),
        };
        let scope = self.scopes.current().kind;
        let kind = match scope {
            _ if scope.holds_vars() && scope != ScopeKind::Module => VariableKind::Var,
            _ if self.is_strict() || header.is_async || header.is_generator => VariableKind::Function,
            _ => VariableKind::SloppyFunction,
        };
        let variable = self.declare(name, kind, span)?;
        self.export_declared(name, span, is_default_export);
        self.tree[variable].function = Some(self.function(header)?);
        if kind != VariableKind::SloppyFunction {
            return Ok(self.tree.add(Stmt::Empty));
        }
        let statement = self.tree.add(Stmt::BlockFunction { name, hoisted: false });
        self.scopes.note_block_function(name, statement);
        Ok(statement)
    }

    /// A function declaration behind a label or as the branch of an `if`, which Annex B allows.
    fn sloppy_function(&mut self) -> Parse<StmtId> {
        if self.lexer.peek(1).kind == Kind::Star {
            return Err(self.error("Generators can only be declared at the top level or inside a block."));
        }
        if self.is_strict() { Err(self.misplaced_function()) } else { self.function_declaration(false) }
    }

    fn misplaced_function(&self) -> Box<SyntaxError> {
        self.error(if self.is_strict() {
            "In strict mode code, functions can only be declared at top level or inside a block."
        } else {
            "In non-strict mode code, functions can only be declared at top level, inside a block, or as the body of \
             an if statement."
        })
    }

    pub(super) fn class_declaration(&mut self, is_default_export: bool) -> Parse<StmtId> {
        let start = self.span();
        let (class, name) = self.class(!is_default_export)?;
        let (name, span) = name.unwrap_or((Name::DEFAULT_EXPORT, start));
        self.export_declared(name, span, is_default_export);
        self.let_declaration(name, span, class)
    }

    /// The tree of `let name = value`.
    pub(super) fn let_declaration(&mut self, name: Name, span: Span, value: ExprId) -> Parse<StmtId> {
        self.declare(name, VariableKind::Let, span)?;
        let target = self.add(ExprKind::Identifier(name), span.start);
        let declarator = self.add(ExprKind::Assign { target, value }, span.start);
        let first = self.pending.add(declarator).index();
        let declarators = self.list(first);
        Ok(self.tree.add(Stmt::Declaration(DeclarationKind::Let, declarators)))
    }

    /// Reads a chain of `else if` in a loop.
    fn if_statement(&mut self) -> Parse<StmtId> {
        let first = self.pending.statements.len();
        let mut last = loop {
            self.lexer.advance();
            let (test, consequent) = (self.condition()?, self.branch()?);
            self.pending.add(Stmt::If { test, consequent, alternate: None });
            if !self.eat(Kind::Else) {
                break None;
            }
            if !self.at(Kind::If) {
                break Some(self.branch()?);
            }
        };
        for mut statement in self.pending.statements.drain(first..).rev() {
            if let Stmt::If { alternate, .. } = &mut statement {
                *alternate = last;
            }
            last = Some(self.tree.add(statement));
        }
        Ok(last.expect("the chain has an `if`"))
    }

    fn branch(&mut self) -> Parse<StmtId> {
        if !self.at(Kind::Function) {
            return self.statement();
        }
        self.scopes.open(ScopeKind::Block, self.start());
        let declaration = self.sloppy_function()?;
        let first = self.pending.add(declaration).index();
        let block = Stmt::Block(self.analysis().close_block(), self.list(first));
        Ok(self.tree.add(block))
    }

    fn loop_body(&mut self) -> Parse<StmtId> {
        self.within(self.context | Context::BREAK | Context::CONTINUE, Self::statement)
    }

    fn for_statement(&mut self) -> Parse<Stmt> {
        self.lexer.advance();
        let is_await = self.context.has(Context::AWAIT) && self.eat_word(Name::AWAIT);
        if is_await {
            self.note_await()?;
        }
        self.scopes.open(ScopeKind::Block, self.start());
        self.expect(Kind::LeftParen)?;
        let (start, head) = (self.start(), self.context | Context::NO_IN);
        // `for (let of x)` and `for (async of x)` would be ambiguous.
        let forbids_of = self.at_word(Name::LET) || (!is_await && self.at_word(Name::ASYNC) && self.next_is_of());
        let declaration = self.declaration_keyword(true)?;
        let first = match declaration {
            Some(kind) => Some(self.within(head, |parser| parser.declarator(kind))?),
            None if self.at(Kind::Semicolon) => None,
            None => Some(self.within(head, |parser| parser.assignment_or_pattern(true))?),
        };
        let iteration = match self.kind() {
            Kind::In if !is_await => Some(Iteration::In),
            _ if self.at_word(Name::OF) && (declaration.is_some() || !forbids_of) => {
                Some(if is_await { Iteration::AwaitOf } else { Iteration::Of })
            }
            _ if is_await => return Err(self.unexpected()),
            _ => None,
        };
        if let (Some(iteration), Some(target)) = (iteration, first) {
            self.check_loop_target(iteration, declaration, target, start)?;
            self.lexer.advance();
            let subject = if iteration == Iteration::In { self.expression()? } else { self.assignment()? };
            self.expect(Kind::RightParen)?;
            let body = self.loop_body()?;
            let scope = self.analysis().close_block();
            return Ok(Stmt::ForEach { iteration, scope, declaration, target, subject, body });
        }
        if let Some((span, message)) = self.unless_pattern {
            return Err(SyntaxError::new(span, message));
        }
        let init = match (declaration, first) {
            (_, None) => None,
            (Some(kind), Some(first)) => Some(self.within(head, |parser| parser.declarators(kind, first))?),
            (None, Some(first)) => {
                let expression = self.within(head, |parser| parser.rest_of_sequence(first))?;
                Some(self.tree.add(Stmt::Expression(expression)))
            }
        };
        self.expect(Kind::Semicolon)?;
        let (test, update) = (self.expression_before(Kind::Semicolon)?, self.expression_before(Kind::RightParen)?);
        let body = self.loop_body()?;
        Ok(Stmt::For { scope: self.analysis().close_block(), init, test, update, body })
    }

    fn next_is_of(&mut self) -> bool {
        self.lexer.peek(1).is_word(Name::OF)
    }

    fn expression_before(&mut self, closer: Kind) -> Parse<Option<ExprId>> {
        let expression = if self.at(closer) { None } else { Some(self.expression()?) };
        self.expect(closer)?;
        Ok(expression)
    }

    fn check_loop_target(
        &mut self,
        iteration: Iteration,
        declaration: Option<DeclarationKind>,
        target: ExprId,
        start: u32,
    ) -> Parse<()> {
        match (declaration, self.tree[target].kind) {
            (None, _) if self.is_literal(target) => {
                self.unless_pattern = None;
                self.reinterpret_as_pattern(target)
            }
            (None, _) => {
                self.note_assignment(target);
                self.check_simple_target(target, true, start, "Invalid left-hand side in for-loop")
            }
            (Some(DeclarationKind::Using | DeclarationKind::AwaitUsing), _) if iteration == Iteration::In => {
                Err(self.error_since(start, "Invalid 'using' in for-in loop"))
            }
            (Some(kind), ExprKind::Assign { target, .. }) => {
                let is_legacy = kind == DeclarationKind::Var && iteration == Iteration::In && !self.is_strict();
                if is_legacy && !self.is_literal(target) {
                    return Ok(());
                }
                let word = if iteration == Iteration::In { "in" } else { "of" };
                Err(self
                    .error_since(start, &format!("for-{word} loop variable declaration may not have an initializer.")))
            }
            _ => Ok(()),
        }
    }

    fn switch_statement(&mut self) -> Parse<Stmt> {
        self.lexer.advance();
        let discriminant = self.condition()?;
        self.scopes.open(ScopeKind::Switch, self.start());
        self.expect(Kind::LeftBrace)?;
        let (first, mut has_default) = (self.pending.cases.len(), false);
        while !self.eat(Kind::RightBrace) {
            self.check_limits()?;
            if self.at(Kind::Default) && std::mem::replace(&mut has_default, true) {
                return Err(self.error("More than one default clause in switch statement"));
            }
            let test = match self.eat(Kind::Default) {
                true => None,
                false => Some(self.expect(Kind::Case).and_then(|()| self.expression())?),
            };
            self.expect(Kind::Colon)?;
            let first = self.pending.statement_lists.len();
            let body = self.within(self.context | Context::BREAK, |parser| parser.statements_from(first))?;
            self.pending.add(Case { test, body });
        }
        Ok(Stmt::Switch { discriminant, scope: self.analysis().close_block(), cases: self.list(first) })
    }

    fn labeled_statement(&mut self, place: Place) -> Parse<Stmt> {
        let start = self.start();
        let name = self.identifier()?;
        if self.labels.iter().any(|label| label.name == name) {
            let message = format!("Label '{}' has already been declared", self.lexer.names.text(name));
            return Err(self.error_since(start, &message));
        }
        self.lexer.advance();
        let (body_start, is_loop) = (self.start(), matches!(self.kind(), Kind::For | Kind::While | Kind::Do));
        for label in self.labels.iter_mut().rev().take_while(|label| label.body_start == start) {
            (label.body_start, label.is_loop) = (body_start, is_loop);
        }
        self.labels.push(Label { name, body_start, is_loop });
        let body = self.statement_at(if place == Place::Nested { place } else { Place::Label })?;
        self.labels.pop();
        Ok(Stmt::Labeled(name, body))
    }

    fn jump_statement(&mut self) -> Parse<Stmt> {
        let (start, is_break) = (self.start(), self.at(Kind::Break));
        self.lexer.advance();
        let label = if self.at_statement_end() { None } else { Some(self.identifier()?) };
        let problem = match label {
            None if is_break && !self.context.has(Context::BREAK) => Some("Illegal break statement".into()),
            None if !is_break && !self.context.has(Context::CONTINUE) => {
                Some("Illegal continue statement: no surrounding iteration statement".into())
            }
            None => None,
            Some(name) => match (self.labels.iter().find(|label| label.name == name), self.lexer.names.text(name)) {
                (Some(label), _) if is_break || label.is_loop => None,
                (Some(_), name) => {
                    Some(format!("Illegal continue statement: '{name}' does not denote an iteration statement"))
                }
                (None, name) => Some(format!("Undefined label '{name}'")),
            },
        };
        if let Some(message) = problem {
            return Err(self.error_since(start, &message));
        }
        self.semicolon()?;
        Ok(if is_break { Stmt::Break(label) } else { Stmt::Continue(label) })
    }

    fn return_statement(&mut self) -> Parse<Stmt> {
        if !self.context.has(Context::RETURN) {
            return Err(self.error("Illegal return statement"));
        }
        self.lexer.advance();
        let value = if self.at_statement_end() { None } else { Some(self.expression()?) };
        self.semicolon()?;
        Ok(Stmt::Return(value))
    }

    fn throw_statement(&mut self) -> Parse<Stmt> {
        let position = self.start();
        self.lexer.advance();
        if self.lexer.token.newline_before {
            return Err(self.error_since(position, "Illegal newline after throw"));
        }
        let value = self.expression()?;
        self.semicolon()?;
        Ok(Stmt::Throw { value, position })
    }

    fn try_statement(&mut self) -> Parse<StmtId> {
        self.lexer.advance();
        let mut body = self.block(ScopeKind::Block)?;
        if !matches!(self.kind(), Kind::Catch | Kind::Finally) {
            return Err(self.error("Missing catch or finally after try"));
        }
        if self.eat(Kind::Catch) {
            self.scopes.open(ScopeKind::Block, self.start());
            let mut parameter = None;
            if self.eat(Kind::LeftParen) {
                let kind =
                    if self.at(Kind::Identifier) { VariableKind::CatchParameter } else { VariableKind::CatchPattern };
                parameter = Some(self.binding_target(kind)?);
                self.expect(Kind::RightParen)?;
            }
            let handler = self.block(ScopeKind::CatchBody)?;
            let scope = self.analysis().close_block();
            body = self.tree.add(Stmt::TryCatch { body, scope, parameter, handler });
        }
        if self.eat(Kind::Finally) {
            let finalizer = self.block(ScopeKind::Block)?;
            body = self.tree.add(Stmt::TryFinally { body, finalizer });
        }
        Ok(body)
    }

    fn with_statement(&mut self) -> Parse<Stmt> {
        if self.is_strict() {
            return Err(self.error("Strict mode code may not include a with statement"));
        }
        self.lexer.advance();
        let object = self.condition()?;
        self.scopes.open(ScopeKind::With, self.start());
        self.analysis().declare_internal(Name::WITH);
        let body = self.statement()?;
        Ok(Stmt::With { object, scope: self.analysis().close(None), body })
    }
}
