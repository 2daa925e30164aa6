//! The compiled form of a function, which knows nothing of the heap.

use std::ops::Range;
use std::rc::Rc;

use super::compiler::{EvalSite, Pending};
use super::{ConstantId, Effect, Op, Reg};
use crate::syntax::ast::{Imported, ModuleRequest};
use crate::syntax::{Source, Span};
use crate::unicode::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// Declared with `function`: callable, and a constructor unless it is a generator or async.
    Normal,
    Arrow,
    /// A method, accessor or field initializer.
    Method,
    BaseConstructor,
    DerivedConstructor,
    /// A script, a module or eval code.
    TopLevel,
}

/// What is known of a function before it is compiled.
pub struct FunctionInfo {
    /// The initial value of the `name` property.
    pub name: Text,
    pub kind: FunctionKind,
    pub strict: bool,
    pub is_async: bool,
    pub is_generator: bool,
    /// The initial value of the `length` property.
    pub length: u16,
    pub source: Rc<Source>,
    /// The function's text in the source.
    pub range: Range<u32>,
    pub(super) pending: Pending,
}

#[derive(Default)]
pub struct Bytecode {
    pub ops: Vec<Op>,
    /// For each instruction, the byte offset in the source that an error there points at.
    pub positions: Vec<u32>,
    /// The size of the frame, its header and the frames of its calls included.
    pub register_count: u16,
    /// How many parameter registers a call fills with `undefined` if it has too few arguments.
    pub parameter_count: u16,
    pub constants: Vec<Constant>,
    /// The name (a `Constant::String`) at each instruction that has an inline cache.
    pub sites: Vec<ConstantId>,
    pub functions: Vec<Rc<FunctionInfo>>,
    pub scopes: Vec<Rc<ScopeLayout>>,
    pub switches: Vec<SwitchTable>,
    /// In order, and without overlaps.
    pub handlers: Vec<Handler>,
    pub evals: Vec<EvalSite>,
    pub globals: Option<Box<GlobalDeclarations>>,
}

/// What a script, or sloppy eval code outside every function, declares.
#[derive(Default)]
pub struct GlobalDeclarations {
    /// Each name, and whether it is a constant.
    pub lexicals: Vec<(Text, bool)>,
    /// Indices into [`Bytecode::functions`].
    pub functions: Vec<u32>,
    pub vars: Vec<Text>,
    /// The functions in blocks, which get a `var` wherever that is possible (Annex B.3.2).
    pub hoisted: Vec<Text>,
    pub deletable: bool,
}

/// A compiled module.
///
/// To link it, make a scope with `layout` and no parent, and put the module's record in slot 0, where `Publish` and
/// `ImportMeta` find it. An import is a copy: give its slot the exporter's present value, and repeat that on each
/// `Publish`. Call `instantiate` when linking, and later `evaluate`, both closed over the scope.
pub struct ModuleCode {
    pub requests: Vec<ModuleRequest>,
    /// Each with its slot.
    pub imports: Vec<(u32, Imported)>,
    /// Each name with its slot.
    pub local_exports: Vec<(Text, u32)>,
    pub indirect_exports: Vec<(Text, Imported)>,
    /// The requests of `export * from`.
    pub star_exports: Vec<u32>,
    pub layout: Rc<ScopeLayout>,
    /// Creates the hoisted functions.
    pub instantiate: Rc<FunctionInfo>,
    /// An async function if the module has a top-level `await`.
    pub evaluate: Rc<FunctionInfo>,
}

#[derive(Clone, Debug)]
pub enum Constant {
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    String(Text),
    /// A long string that is just these bytes of the source.
    Verbatim(Span),
    BigInt {
        negative: bool,
        limbs: Box<[u64]>,
    },
    /// The pattern and the flags.
    RegExp(Box<(Text, Text)>),
    /// Distinct property names, none of them an array index.
    Keys(Box<[Text]>),
    Array(Box<[Constant]>),
    /// An array of `length` numbers, which [`table_values`](crate::syntax::table_values) reads from the source.
    Table {
        text: Span,
        length: u32,
    },
    /// A literal with these `Keys` and values. Literals with the same keys should share the constant.
    Object {
        keys: ConstantId,
        values: Box<[Constant]>,
    },
    /// The cooked and raw strings of a tagged template.
    Template(Box<[(Option<Text>, Text)]>),
}

/// The variables of a scope that lives on the heap.
pub struct ScopeLayout {
    pub names: Vec<Text>,
    /// Slots below this start as `undefined`, the others as the hole.
    pub first_lexical: u32,
}

/// A `switch` over dense integer cases. Targets are instruction indices.
pub struct SwitchTable {
    pub low: i32,
    pub targets: Vec<u32>,
    pub default: u32,
}

impl SwitchTable {
    pub fn target(&self, case: Option<i32>) -> u32 {
        let target = case.and_then(|case| self.targets.get(case.wrapping_sub(self.low) as u32 as usize));
        target.copied().unwrap_or(self.default)
    }
}

/// An exception in the instructions `start..end` is put in a register, and execution goes on at `target`, which
/// lies after them.
#[derive(Clone, Copy, Debug)]
pub struct Handler {
    pub start: u32,
    pub end: u32,
    pub target: u32,
    pub exception: Reg,
}

impl Bytecode {
    pub fn handler_at(&self, pc: u32) -> Option<&Handler> {
        let index = self.handlers.partition_point(|handler| handler.end <= pc);
        self.handlers.get(index).filter(|handler| handler.start <= pc)
    }

    /// Reports where control can go from an instruction that does not throw.
    pub fn successors(&self, pc: u32, visit: &mut dyn FnMut(u32)) {
        let op = &self.ops[pc as usize];
        if op.falls_through() && (pc as usize + 1) < self.ops.len() {
            visit(pc + 1);
        }
        if let Op::Switch { table, .. } = *op {
            let table = &self.switches[table as usize];
            table.targets.iter().chain([&table.default]).for_each(|&target| visit(target));
        }
        op.effects(&mut |effect| {
            if let Effect::Jump(offset) = effect {
                visit(pc.wrapping_add_signed(offset));
            }
        });
    }
}
