//! The recursive-descent parser, which reports every early error.

mod class;
mod expression;
mod function;
mod module;
mod pattern;
mod primary;
mod statement;

use std::cell::{Cell, RefCell};
use std::ops::BitOr;
use std::rc::Rc;

use self::function::{Functions, Header};
use self::statement::Label;
use super::ast::{Body, Expr, ExprId, ExprKind, List, ModuleItems, Node, Program, Stmt, Tree};
use super::lexer::Lexer;
use super::limits::{Limits, MAX_NESTING};
use super::names::{Name, Names};
use super::outline::{Outline, SummaryId};
use super::scope::{Analysis, ScopeKind, Scopes, VariableKind};
use super::source::{Source, Span, SyntaxError};
use super::token::Kind;

type Parse<T> = Result<T, Box<SyntaxError>>;

/// Offsets are 32 bits wide.
const MAX_SOURCE_BYTES: usize = 1 << 31;
/// The bytes of source between two looks at the time and memory limits.
const CHECK_INTERVAL: u32 = 1 << 15;
/// A tree and the code made from it take about this many times as much as the tree.
const COMPILED_GROWTH: usize = 3;

/// What the code at some point may contain: the grammar's parameters, and its rules about enclosing constructs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Context(u16);

impl Context {
    pub const NONE: Context = Context(0);
    pub const STRICT: Context = Context(1);
    pub const NEW_TARGET: Context = Context(1 << 1);
    pub const SUPER_PROPERTY: Context = Context(1 << 2);
    pub const SUPER_CALL: Context = Context(1 << 3);
    pub const NO_ARGUMENTS: Context = Context(1 << 4);
    /// The head of a `for` statement, where `in` is no operator.
    const NO_IN: Context = Context(1 << 5);
    const YIELD: Context = Context(1 << 6);
    const AWAIT: Context = Context(1 << 7);
    /// A static block, where `await` is neither an operator nor an identifier.
    const STATIC_BLOCK: Context = Context(1 << 8);
    const PARAMETERS: Context = Context(1 << 9);
    const RETURN: Context = Context(1 << 10);
    const BREAK: Context = Context(1 << 11);
    const CONTINUE: Context = Context(1 << 12);
    /// Outside every function of a module, or of a line in the REPL.
    const MODULE_LEVEL: Context = Context(1 << 13);
    /// A declaration whose names are exported.
    const EXPORT: Context = Context(1 << 14);

    fn has(self, any: Context) -> bool {
        self.0 & any.0 != 0
    }

    fn only(self, kept: Context) -> Context {
        Context(self.0 & kept.0)
    }

    fn without(self, dropped: Context) -> Context {
        Context(self.0 & !dropped.0)
    }

    #[must_use]
    pub fn with_if(self, condition: bool, added: Context) -> Context {
        if condition { self | added } else { self }
    }
}

impl BitOr for Context {
    type Output = Context;

    fn bitor(self, other: Context) -> Context {
        Context(self.0 | other.0)
    }
}

/// What a direct `eval` inherits from its caller.
#[derive(Clone, Copy)]
pub struct EvalContext<'a> {
    pub context: Context,
    pub has_private_name: &'a dyn Fn(&[u8]) -> bool,
}

/// What a source is read as.
#[derive(Clone, Copy)]
pub enum Goal<'a> {
    Script,
    /// A script that may use `await`, as in the REPL.
    Line,
    Module,
    Eval(EvalContext<'a>),
    /// The statements of a function that has these parameters, as in a CommonJS module.
    FunctionBody(&'a [&'a str]),
    /// A script that is one function, built by the `Function` constructor, whose body must open at this offset.
    DynamicFunction {
        body_start: u32,
    },
}

/// Checks a whole source.
pub fn parse(source: Rc<Source>, goal: Goal, limits: Limits) -> Parse<(Rc<Outline>, Program)> {
    if source.text.len() >= MAX_SOURCE_BYTES {
        return Err(SyntaxError::limit(Span::default(), "The source is too long: the limit is 2 GiB"));
    }
    let (mut names, is_module) = (Names::new(), matches!(goal, Goal::Module));
    let mut parser = Parser::new(&source, &mut names, is_module, None, limits);
    parser.lexer.start();
    let body = parser.program(goal)?;
    let Parser { tree, module, functions: Functions { summaries, free_variables, .. }, .. } = parser;
    source.note_outline(names.size() + size_of_val(&*summaries) + size_of_val(&*free_variables));
    let outline = Outline { source, names: RefCell::new(names), is_module, summaries, free_variables };
    Ok((Rc::new(outline), Program { tree, body, module }))
}

/// Reads again a function that [`parse`] has checked. This fails only at a limit.
pub fn parse_function(outline: &Outline, id: SummaryId, limits: Limits) -> Parse<Program> {
    let mut names = outline.names.borrow_mut();
    let mut parser = Parser::new(&outline.source, &mut names, outline.is_module, Some(outline), limits);
    let mut summary = outline[id].clone();
    parser.functions.seek(id.0 + 1);
    parser.context = summary.context;
    parser.scopes.open(ScopeKind::Script, 0);
    parser.lexer.resume_at(summary.parameters_start);
    let body = parser.parameters_and_body(&mut summary).inspect_err(|_| parser.analysis().abandon())?;
    Ok(Program { tree: parser.tree, body, module: parser.module })
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    tree: Tree,
    /// The elements of the lists that are not yet complete.
    pending: Tree,
    scopes: Scopes,
    functions: Functions<'a>,
    context: Context,
    labels: Vec<Label>,
    /// The error that the literal being read is, unless it turns out to be a pattern.
    unless_pattern: Option<(Span, &'static str)>,
    is_module: bool,
    module: ModuleItems,
    limits: Limits<'a>,
    /// The offset from which the limits are due to be looked at.
    next_check: Cell<u32>,
}

impl<'a> Parser<'a> {
    fn new(
        source: &'a Source,
        names: &'a mut Names,
        is_module: bool,
        outline: Option<&'a Outline>,
        limits: Limits<'a>,
    ) -> Parser<'a> {
        Parser {
            lexer: Lexer::new(&source.text, names, !is_module),
            tree: Tree::default(),
            pending: Tree::default(),
            scopes: Scopes::default(),
            functions: Functions::new(outline),
            context: Context::NONE,
            labels: Vec::new(),
            unless_pattern: None,
            is_module,
            module: ModuleItems::default(),
            limits,
            next_check: CHECK_INTERVAL.into(),
        }
    }

    fn program(&mut self, goal: Goal) -> Parse<Body> {
        let kind;
        (kind, self.context) = match goal {
            Goal::Script | Goal::DynamicFunction { .. } => (ScopeKind::Script, Context::NONE),
            Goal::Line => (ScopeKind::Script, Context::AWAIT | Context::MODULE_LEVEL),
            Goal::Module => (ScopeKind::Module, Context::STRICT | Context::AWAIT | Context::MODULE_LEVEL),
            Goal::Eval(eval) => (ScopeKind::Eval, eval.context),
            Goal::FunctionBody(_) => (ScopeKind::Function, Context::RETURN | Context::NEW_TARGET),
        };
        self.scopes.open(kind, 0);
        if let Goal::FunctionBody(parameters) = goal {
            for parameter in parameters {
                let name = self.lexer.names.intern(parameter.as_bytes());
                self.declare(name, VariableKind::Parameter, Span::default())?;
                let parameter = self.add(ExprKind::Identifier(name), 0);
                self.pending.add(parameter);
            }
        }
        let parameters = self.list(0);
        let statements = match goal {
            Goal::Module => self.module_items()?,
            Goal::DynamicFunction { body_start } => {
                self.functions.first_body_start = Some(body_start);
                let header = self.function_header(true)?;
                let function = self.function(Header { is_eager: true, ..header })?;
                let function = self.add(ExprKind::Function(function), 0);
                self.pending.add(self.tree.add(Stmt::Expression(function)));
                self.list(0)
            }
            _ => self.directives_and_statements()?.0,
        };
        if !self.at(Kind::End) {
            return Err(self.unexpected());
        }
        let scope = self.analysis().close(None);
        let is_declared = |name: &[u8]| matches!(goal, Goal::Eval(eval) if (eval.has_private_name)(name));
        for reference in &self.scopes.references {
            let (names, name) = (&self.lexer.names, reference.variable.name);
            if names.is_private(name) && !is_declared(names.bytes(name)) {
                let message = format!("Private field '{}' must be declared in an enclosing class", names.text(name));
                return Err(error_at(reference.position, &message));
            }
        }
        Ok(Body { parameters, scope, inner_scope: None, statements, is_strict: self.is_strict() })
    }

    #[inline(always)]
    fn kind(&self) -> Kind {
        self.lexer.token.kind
    }

    #[inline(always)]
    fn span(&self) -> Span {
        self.lexer.token.span
    }

    #[inline(always)]
    fn start(&self) -> u32 {
        self.lexer.token.span.start
    }

    #[inline(always)]
    fn at(&self, kind: Kind) -> bool {
        self.kind() == kind
    }

    /// Whether the token is this contextual keyword.
    #[inline]
    fn at_word(&self, name: Name) -> bool {
        self.lexer.token.is_word(name)
    }

    #[inline]
    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.lexer.advance();
        }
        found
    }

    fn eat_word(&mut self, name: Name) -> bool {
        self.at_word(name) && self.eat(Kind::Identifier)
    }

    #[inline]
    fn expect(&mut self, kind: Kind) -> Parse<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn expect_word(&mut self, name: Name) -> Parse<()> {
        if self.eat_word(name) { Ok(()) } else { Err(self.unexpected()) }
    }

    /// Whether a statement can end here, with a semicolon or by the insertion of one.
    #[inline]
    fn at_statement_end(&self) -> bool {
        matches!(self.kind(), Kind::Semicolon | Kind::RightBrace | Kind::End) || self.lexer.token.newline_before
    }

    #[inline]
    fn semicolon(&mut self) -> Parse<()> {
        if self.eat(Kind::Semicolon) || self.at_statement_end() { Ok(()) } else { Err(self.missing_semicolon()) }
    }

    #[cold]
    fn missing_semicolon(&self) -> Box<SyntaxError> {
        let end = self.lexer.previous_end;
        match self.tree.expressions.last() {
            Some(&Expr { kind: ExprKind::Identifier(Name::AWAIT), position, .. }) if position + 5 == end => {
                let message = "await is only valid in async functions and the top level bodies of modules";
                SyntaxError::new(Span { start: position, end }, message)
            }
            _ => self.unexpected(),
        }
    }

    fn is_strict(&self) -> bool {
        self.context.has(Context::STRICT)
    }

    #[inline]
    fn within<T>(&mut self, context: Context, parse: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        let outer = std::mem::replace(&mut self.context, context);
        let result = parse(self);
        self.context = outer;
        result
    }

    /// Parses something in brackets, where `in` is an operator again.
    #[inline]
    fn allowing_in<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        self.within(self.context.without(Context::NO_IN), parse)
    }

    #[inline]
    fn check_limits(&self) -> Parse<()> {
        if self.limits.is_stack_exhausted() || self.start() >= self.next_check.get() {
            self.check_slowly()
        } else {
            Ok(())
        }
    }

    #[inline]
    fn check_nesting(&self) -> Parse<()> {
        if (self.scopes.depth() as usize).max(self.labels.len()) > MAX_NESTING {
            return Err(SyntaxError::too_deep(self.span()));
        }
        self.check_limits()
    }

    #[cold]
    fn check_slowly(&self) -> Parse<()> {
        if self.limits.is_stack_exhausted() {
            return Err(SyntaxError::too_deep(self.span()));
        }
        self.next_check.set(self.start() + CHECK_INTERVAL);
        let trees = self.tree.size() + self.pending.size() + size_of_val(&*self.functions.summaries);
        if COMPILED_GROWTH * trees + self.lexer.names.size() > self.limits.memory || self.limits.is_interrupted() {
            return Err(SyntaxError::exhausted(self.span()));
        }
        Ok(())
    }

    #[inline]
    fn add(&mut self, kind: ExprKind, position: u32) -> ExprId {
        self.tree.add(Expr { kind, position, parenthesized: false })
    }

    /// The list of the pending nodes from `start` on.
    #[inline]
    fn list<T: Node>(&mut self, start: usize) -> List<T> {
        self.tree.add_list(&mut self.pending, start)
    }

    #[inline]
    fn analysis(&mut self) -> Analysis<'_> {
        Analysis { scopes: &mut self.scopes, tree: &mut self.tree, names: self.lexer.names }
    }

    /// An error at the current token.
    #[cold]
    fn error(&self, message: &str) -> Box<SyntaxError> {
        if self.at(Kind::Invalid) {
            return self.unexpected();
        }
        let mut error = SyntaxError::new(self.span(), message);
        error.incomplete = self.at(Kind::End);
        error
    }

    /// An error about the text from `start` to the last token read.
    #[cold]
    fn error_since(&self, start: u32, message: &str) -> Box<SyntaxError> {
        SyntaxError::new(Span { start, end: self.lexer.previous_end }, message)
    }

    #[cold]
    fn unexpected(&self) -> Box<SyntaxError> {
        let (name, text) = (self.lexer.token.name, &self.lexer.text[self.span().range()]);
        let spelling = String::from_utf8_lossy(text);
        self.error(&match self.kind() {
            Kind::Invalid => {
                let mut error = SyntaxError::new(self.span(), self.lexer.problem);
                error.incomplete = text.starts_with(b"/*");
                return error;
            }
            Kind::End => "Unexpected end of input".into(),
            Kind::Number | Kind::BigInt => "Unexpected number".into(),
            Kind::String => "Unexpected string".into(),
            Kind::Backquote => "Unexpected template string".into(),
            Kind::EscapedReserved => "Keyword must not contain escaped characters".into(),
            Kind::Enum => "Unexpected reserved word".into(),
            Kind::Identifier if self.is_strict() && name.is_reserved_in_strict_code() => STRICT_RESERVED.into(),
            Kind::Identifier | Kind::PrivateName => format!("Unexpected identifier '{spelling}'"),
            _ => format!("Unexpected token '{spelling}'"),
        })
    }
}

const STRICT_RESERVED: &str = "Unexpected strict mode reserved word";
const STRICT_EVAL: &str = "Unexpected eval or arguments in strict mode";

#[cold]
fn error_at(position: u32, message: &str) -> Box<SyntaxError> {
    SyntaxError::new(Span { start: position, end: position + 1 }, message)
}
