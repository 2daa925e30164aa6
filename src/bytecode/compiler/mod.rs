//! From the syntax tree to bytecode, in one pass over each function.
//!
//! Registers are handed out like a stack: a scope's variables, then the temporaries of the expression at hand. A
//! variable is used in place as an operand, and a result is written straight to where it is needed.

mod assignment;
mod call;
mod class;
mod clearing;
mod control;
mod coroutine;
mod emitter;
mod expression;
mod function;
mod literal;
mod loops;
mod operator;
mod program;
mod scope;
mod statement;
mod variable;

use std::collections::BTreeMap;
use std::rc::Rc;

pub(super) use self::function::Pending;
pub use self::program::*;

use self::control::Control;
use self::emitter::{Emitter, Label};
use self::function::Shape;
use self::scope::StaticScope;
use super::{Bytecode, Constant, ConstantId, Op, Reg, SiteId, ThrownError};
use crate::syntax::ast::{ExprId, ExprKind, Tree};
use crate::syntax::{Escapes, Limits, Name, Outline, Span, SyntaxError, decode};
use crate::unicode::Text;

type Compile<T> = Result<T, Box<SyntaxError>>;

/// What the compilers of all the functions in one tree share.
#[derive(Clone, Copy)]
struct Unit<'a> {
    tree: &'a Tree,
    outline: &'a Rc<Outline>,
    limits: Limits<'a>,
}

/// Compiles one function.
struct Compiler<'a> {
    unit: Unit<'a>,
    tree: &'a Tree,
    code: Emitter,
    shape: Shape,
    /// Whether the code at hand is strict: a class makes a part of a sloppy function so.
    strict: bool,
    /// The scope that the function closes over.
    outer: Rc<StaticScope>,
    scope: Rc<StaticScope>,
    controls: Vec<Control>,
    /// The coroutine, and in the next register what the caller received.
    coroutine: Option<Reg>,
    /// The completion value, while statements may still contribute to it.
    completion: Option<Reg>,
    /// The resources of the innermost scope that has `using` declarations.
    resources: Option<Reg>,
    /// Where the innermost optional chain ends early.
    chain_exit: Option<Label>,
    /// A part of a long chain whose value is already in a register.
    evaluated: Option<(ExprId, Reg)>,
    nesting: u32,
    this: function::ThisState,
    /// For each constant, the name that it spells, if it was made from one.
    constant_names: Vec<Option<Name>>,
    key_lists: BTreeMap<Vec<Name>, ConstantId>,
    /// The first reason to refuse the function. Compilation goes on regardless, and its result is dropped.
    error: Option<Box<SyntaxError>>,
}

impl<'a> Compiler<'a> {
    fn new(unit: Unit<'a>, outer: Rc<StaticScope>, shape: Shape, position: u32) -> Compiler<'a> {
        Compiler {
            unit,
            tree: unit.tree,
            code: Emitter::new(position),
            shape,
            strict: shape.strict,
            scope: outer.clone(),
            outer,
            controls: Vec::new(),
            coroutine: None,
            completion: None,
            resources: None,
            chain_exit: None,
            evaluated: None,
            nesting: 0,
            this: function::ThisState::Unbound,
            constant_names: Vec::new(),
            key_lists: BTreeMap::new(),
            error: None,
        }
    }

    fn finish(self) -> Compile<Bytecode> {
        let here = self.here();
        match self.error {
            Some(error) => Err(error),
            None => self.code.finish().ok_or_else(|| SyntaxError::limit(here, "The function needs too many registers")),
        }
    }

    fn here(&self) -> Span {
        Span { start: self.code.position, end: self.code.position }
    }

    fn fail(&mut self, error: Box<SyntaxError>) {
        self.error.get_or_insert(error);
    }

    /// Whether recursion must stop here.
    #[inline]
    fn too_deep(&mut self) -> bool {
        let exhausted = self.unit.limits.is_stack_exhausted();
        if exhausted {
            self.fail(SyntaxError::too_deep(self.here()));
        }
        exhausted
    }

    #[inline]
    fn emit(&mut self, op: Op) {
        self.code.emit(op);
    }

    /// Emits an instruction whose errors point at `position`.
    #[inline]
    fn emit_at(&mut self, position: u32, op: Op) {
        self.code.position = position;
        self.code.emit(op);
    }

    fn copy(&mut self, dst: Reg, src: Reg) {
        if dst != src {
            self.emit(Op::Move { dst, src });
        }
    }

    /// Runs `compile`, and frees the registers that it takes.
    #[inline]
    fn with_temporaries<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.code.top();
        let result = compile(self);
        self.code.free_from(mark);
        result
    }

    /// A new temporary, filled by the instruction that `op` makes for it.
    fn produce(&mut self, op: impl FnOnce(Reg) -> Op) -> Reg {
        let dst = self.code.temporary();
        self.emit(op(dst));
        dst
    }

    #[inline]
    fn kind(&self, expression: ExprId) -> ExprKind {
        self.tree[expression].kind
    }

    fn text(&self, name: Name) -> Text {
        self.unit.outline.names.borrow().text(name)
    }

    fn source_text(&self, span: Span, escapes: Escapes) -> Text {
        decode(&self.unit.outline.source.text[span.range()], escapes)
    }

    fn constant(&mut self, constant: Constant) -> ConstantId {
        self.code.bytecode.constants.push(constant);
        self.constant_names.push(None);
        self.constant_names.len() as ConstantId - 1
    }

    fn name_constant(&mut self, name: Name) -> ConstantId {
        let mut names = self.unit.outline.names.borrow_mut();
        let hint = *names.hint(name);
        if self.constant_names.get(hint as usize) == Some(&Some(name)) {
            return hint;
        }
        let id = self.constant(Constant::String(names.text(name)));
        (*names.hint(name), self.constant_names[id as usize]) = (id, Some(name));
        id
    }

    fn site(&mut self, name: ConstantId) -> SiteId {
        self.code.bytecode.sites.push(name);
        self.code.bytecode.sites.len() as SiteId - 1
    }

    fn name_site(&mut self, name: Name) -> SiteId {
        let name = self.name_constant(name);
        self.site(name)
    }

    fn throw_error(&mut self, kind: ThrownError, message: &str) {
        let message = self.constant(Constant::String(message.into()));
        self.emit(Op::ThrowError { kind, message });
    }
}
