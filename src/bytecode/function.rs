//! The compiled form of a function, which knows nothing of the heap.

use std::rc::Rc;

use super::{ConstantId, Effect, Op, Reg};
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
    /// Inner handlers come before the ones that enclose them.
    pub handlers: Vec<Handler>,
}

#[derive(Clone, Debug)]
pub enum Constant {
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    String(Text),
    BigInt {
        negative: bool,
        limbs: Box<[u64]>,
    },
    RegExp {
        pattern: Text,
        flags: Text,
    },
    /// Distinct property names, none of them an array index.
    Keys(Box<[Text]>),
    Array(Box<[Constant]>),
    /// A literal with these `Keys` and values. Literals with the same keys should share the constant.
    Object {
        keys: ConstantId,
        values: Box<[Constant]>,
    },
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
        self.handlers.iter().find(|handler| (handler.start..handler.end).contains(&pc))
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
