//! The syntax tree: plain nodes in flat arrays, which are dropped by truncating those.
//!
//! A pattern has the same nodes as the literal that it looks like, with `Assign` for a default value.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use super::names::Name;
use super::outline::SummaryId;
use super::scope::{Scope, ScopeId, Variable};
use super::source::Span;
use crate::unicode::Text;

/// A node's place in its array. Children come before their parent, in source order.
pub struct Id<T>(NonZeroU32, PhantomData<T>);

/// Consecutive nodes.
pub struct List<T> {
    start: u32,
    end: u32,
    node: PhantomData<T>,
}

impl<T> Id<T> {
    #[inline]
    fn new(index: usize) -> Id<T> {
        Id(NonZeroU32::MIN.saturating_add(index as u32), PhantomData)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> List<T> {
    pub const EMPTY: List<T> = List { start: 0, end: 0, node: PhantomData };
}

/// A type that the tree has an array of.
pub trait Node: Copy {
    fn array(tree: &Tree) -> &Vec<Self>;
    fn array_mut(tree: &mut Tree) -> &mut Vec<Self>;
}

macro_rules! tree {
    ($($(#[$doc:meta])* $field:ident: $node:ty,)*) => {
        #[derive(Default)]
        pub struct Tree {
            $($(#[$doc])* pub(super) $field: Vec<$node>,)*
        }

        /// The size of a tree at some moment.
        #[derive(Clone, Copy)]
        pub(super) struct Mark {
            $($field: usize,)*
        }

        impl Tree {
            pub(super) fn mark(&self) -> Mark {
                Mark { $($field: self.$field.len(),)* }
            }

            /// In bytes.
            pub(super) fn size(&self) -> usize {
                0 $(+ size_of_val(&*self.$field))*
            }

            pub(super) fn truncate(&mut self, mark: Mark) {
                $(self.$field.truncate(mark.$field);)*
            }
        }

        $(impl Node for $node {
            #[inline]
            fn array(tree: &Tree) -> &Vec<Self> {
                &tree.$field
            }

            #[inline]
            fn array_mut(tree: &mut Tree) -> &mut Vec<Self> {
                &mut tree.$field
            }
        })*
    };
}

tree! {
    expressions: Expr,
    expression_lists: ExprId,
    statements: Stmt,
    statement_lists: StmtId,
    properties: Property,
    cases: Case,
    functions: Function,
    bodies: Body,
    classes: Class,
    members: Member,
    scopes: Scope,
    variables: Variable,
    /// Every identifier that is assigned to, in order.
    assignments: Assignment,
}

impl Tree {
    #[inline]
    pub(super) fn add<T: Node>(&mut self, node: T) -> Id<T> {
        let array = T::array_mut(self);
        array.push(node);
        Id::new(array.len() - 1)
    }

    /// Moves the nodes that `pending` holds from `start` on into a list.
    #[inline]
    pub(super) fn add_list<T: Node>(&mut self, pending: &mut Tree, start: usize) -> List<T> {
        let (array, pending) = (T::array_mut(self), T::array_mut(pending));
        let first = array.len() as u32;
        array.extend_from_slice(&pending[start..]);
        pending.truncate(start);
        List { start: first, end: array.len() as u32, node: PhantomData }
    }

    /// Whether the nodes after `earlier`, up to `later`, might assign to `name`.
    pub fn may_assign(&self, name: Name, earlier: ExprId, later: ExprId) -> bool {
        const EXAMINED: usize = 16;
        let first = self.assignments.partition_point(|assignment| assignment.after <= earlier.index());
        let between = self.assignments[first..].iter().take_while(|assignment| assignment.after <= later.index());
        between.enumerate().any(|(count, assignment)| assignment.name == name || count == EXAMINED)
    }
}

impl<T: Node> Index<Id<T>> for Tree {
    type Output = T;

    #[inline]
    fn index(&self, id: Id<T>) -> &T {
        &T::array(self)[id.index()]
    }
}

impl<T: Node> IndexMut<Id<T>> for Tree {
    #[inline]
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        &mut T::array_mut(self)[id.index()]
    }
}

impl<T: Node> Index<List<T>> for Tree {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        &T::array(self)[list.start as usize..list.end as usize]
    }
}

pub type ExprId = Id<Expr>;
pub type StmtId = Id<Stmt>;
pub type FunctionId = Id<Function>;

#[derive(Clone, Copy)]
pub struct Assignment {
    pub(super) name: Name,
    /// The number of expressions that preceded it.
    pub(super) after: usize,
}

#[derive(Clone, Copy)]
pub struct Expr {
    pub kind: ExprKind,
    /// The offset that an error here points at.
    pub position: u32,
    pub parenthesized: bool,
}

#[derive(Clone, Copy)]
pub enum ExprKind {
    Null,
    Boolean(bool),
    Number(f64),
    /// The digits, with any prefix and separators.
    BigInt(Span),
    /// The text between the quotes, or a part of a template.
    String(Span),
    /// A part of a tagged template that has a bad escape.
    RawString(Span),
    /// An identifier that stands for its spelling, as a property's key.
    Word(Name),
    /// The pattern; the flags follow its closing slash.
    RegExp {
        pattern: Span,
        flags_end: u32,
    },
    /// Strings alternating with substitutions, a string first and last.
    Template(List<ExprId>),
    TaggedTemplate {
        tag: ExprId,
        parts: List<ExprId>,
    },
    Identifier(Name),
    /// A private name as a key, or before `in`.
    PrivateName(Name),
    This,
    /// Only as the object of a member or the callee of a call.
    Super,
    NewTarget,
    ImportMeta,
    Array(List<ExprId>),
    /// An array of plain numbers: the text between its brackets, and its length.
    Table(Span, u32),
    Elision,
    Spread(ExprId),
    Object(List<Property>),
    Function(FunctionId),
    Class(Id<Class>),
    Member {
        object: ExprId,
        name: Name,
    },
    PrivateMember {
        object: ExprId,
        name: Name,
    },
    Index {
        object: ExprId,
        key: ExprId,
    },
    Call {
        callee: ExprId,
        arguments: List<ExprId>,
    },
    New {
        callee: ExprId,
        arguments: List<ExprId>,
    },
    Import {
        specifier: ExprId,
        options: Option<ExprId>,
    },
    /// What stands before `?.`: if it is nullish, the enclosing `OptionalChain` ends.
    Optional(ExprId),
    OptionalChain(ExprId),
    Unary {
        operator: UnaryOperator,
        operand: ExprId,
    },
    Update {
        increment: bool,
        prefix: bool,
        target: ExprId,
    },
    Binary {
        operator: BinaryOperator,
        left: ExprId,
        right: ExprId,
    },
    Logical {
        operator: LogicalOperator,
        left: ExprId,
        right: ExprId,
    },
    Conditional {
        test: ExprId,
        consequent: ExprId,
        alternate: ExprId,
    },
    Assign {
        target: ExprId,
        value: ExprId,
    },
    BinaryAssign {
        operator: BinaryOperator,
        target: ExprId,
        value: ExprId,
    },
    LogicalAssign {
        operator: LogicalOperator,
        target: ExprId,
        value: ExprId,
    },
    Sequence(List<ExprId>),
    Yield(Option<ExprId>),
    YieldAll(ExprId),
    Await(ExprId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnaryOperator {
    Plus,
    Minus,
    Not,
    BitNot,
    Typeof,
    Void,
    Delete,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Exponentiate,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Equal,
    NotEqual,
    StrictEqual,
    StrictNotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    In,
    Instanceof,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LogicalOperator {
    And,
    Or,
    Coalesce,
}

#[derive(Clone, Copy)]
pub struct Key {
    /// Unless computed: a `Word`, `String`, `Number`, `BigInt` or `PrivateName`.
    pub expression: ExprId,
    pub computed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MethodKind {
    Method,
    Getter,
    Setter,
}

#[derive(Clone, Copy)]
pub enum Property {
    Value(Key, ExprId),
    Method(MethodKind, Key, FunctionId),
    /// `__proto__: value`, which in a pattern is an ordinary property.
    Prototype(Key, ExprId),
    /// Holds an `ExprKind::Spread`.
    Spread(ExprId),
}

#[derive(Clone, Copy)]
pub struct Function {
    pub summary: SummaryId,
    /// Present if the function is to be compiled along with its parent.
    pub body: Option<Id<Body>>,
}

/// The code of a function, a script, a module, an `eval`, a field's initializer or a static block.
#[derive(Clone, Copy)]
pub struct Body {
    /// Patterns, the last of which may be a `Spread`.
    pub parameters: List<ExprId>,
    pub scope: ScopeId,
    /// The statements' own scope, if the parameters hold expressions, which must not see it.
    pub inner_scope: Option<ScopeId>,
    pub statements: List<StmtId>,
    pub is_strict: bool,
}

#[derive(Clone, Copy)]
pub struct Class {
    pub name: Option<Name>,
    /// Holds the name.
    pub scope: Option<ScopeId>,
    pub heritage: Option<ExprId>,
    /// Holds the private names.
    pub body_scope: ScopeId,
    pub constructor: Option<FunctionId>,
    pub members: List<Member>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub kind: MemberKind,
    pub is_static: bool,
}

#[derive(Clone, Copy)]
pub enum MemberKind {
    Method(MethodKind, Key, FunctionId),
    Field(Key, Option<(ScopeId, ExprId)>),
    Block(Id<Body>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DeclarationKind {
    Var,
    Let,
    Const,
    Using,
    AwaitUsing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Iteration {
    In,
    Of,
    AwaitOf,
}

#[derive(Clone, Copy)]
pub enum Stmt {
    Empty,
    Expression(ExprId),
    /// Each declarator is a pattern, or an `Assign` of its initializer to one.
    Declaration(DeclarationKind, List<ExprId>),
    /// A function in a block of sloppy code. If `hoisted`, it is copied to a `var` here (Annex B.3.2).
    BlockFunction {
        name: Name,
        hoisted: bool,
    },
    Block(Option<ScopeId>, List<StmtId>),
    If {
        test: ExprId,
        consequent: StmtId,
        alternate: Option<StmtId>,
    },
    /// Also `while`.
    For {
        scope: Option<ScopeId>,
        init: Option<StmtId>,
        test: Option<ExprId>,
        update: Option<ExprId>,
        body: StmtId,
    },
    DoWhile {
        body: StmtId,
        test: ExprId,
    },
    ForEach {
        iteration: Iteration,
        scope: Option<ScopeId>,
        declaration: Option<DeclarationKind>,
        target: ExprId,
        subject: ExprId,
        body: StmtId,
    },
    Switch {
        discriminant: ExprId,
        scope: Option<ScopeId>,
        cases: List<Case>,
    },
    Labeled(Name, StmtId),
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<ExprId>),
    Throw {
        value: ExprId,
        position: u32,
    },
    TryCatch {
        body: StmtId,
        scope: Option<ScopeId>,
        parameter: Option<ExprId>,
        handler: StmtId,
    },
    TryFinally {
        body: StmtId,
        finalizer: StmtId,
    },
    With {
        object: ExprId,
        scope: ScopeId,
        body: StmtId,
    },
}

impl Stmt {
    /// Whether its completion value is `undefined`, and not the previous statement's, when nothing in it gives one.
    pub fn always_has_value(&self) -> bool {
        use Stmt::{DoWhile, For, ForEach, If, Switch, TryCatch, TryFinally, With};
        matches!(self, If { .. } | For { .. } | DoWhile { .. } | ForEach { .. } | Switch { .. })
            || matches!(self, TryCatch { .. } | TryFinally { .. } | With { .. })
    }
}

#[derive(Clone, Copy)]
pub struct Case {
    pub test: Option<ExprId>,
    pub body: List<StmtId>,
}

/// A parsed script, module, `eval` or function.
pub struct Program {
    pub tree: Tree,
    pub body: Body,
    pub module: ModuleItems,
}

/// What a module imports and exports.
#[derive(Default)]
pub struct ModuleItems {
    pub requests: Vec<ModuleRequest>,
    pub imports: Vec<(Name, Imported)>,
    pub exports: Vec<Export>,
    /// The requests of `export * from`.
    pub star_exports: Vec<u32>,
    pub has_await: bool,
}

/// A module specifier with its import attributes, sorted by key.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ModuleRequest {
    pub specifier: Text,
    pub attributes: Vec<(Text, Text)>,
}

/// An export of another module.
#[derive(Clone, Debug)]
pub struct Imported {
    /// An index into the requests.
    pub request: u32,
    /// `None` for the module's namespace object.
    pub name: Option<Text>,
    pub position: u32,
}

pub struct Export {
    pub name: Text,
    pub value: Exported,
    pub span: Span,
}

pub enum Exported {
    Local(Name),
    Indirect(Imported),
}
