//! Copies instructions from one graph into a builder, through its filters.

use super::graph::Inst;
use super::{Builder, Exit, Graph, Op, Val};

/// Maps the values and exits of a source graph to their copies. The caller emits the blocks and terminators that name
/// other blocks.
#[derive(Default)]
pub struct Replay {
    vals: Vec<Val>,
    exits: Vec<Option<Exit>>,
    /// For a shallow replay, by value: whether its copy says more than it did.
    is_news: Vec<bool>,
    operands: Vec<Val>,
}

impl Replay {
    /// Forgets all copies, and gets ready for `source`.
    pub fn begin(&mut self, source: &Graph) {
        self.vals.clear();
        self.vals.resize(source.inst_count(), Val::NONE);
        self.is_news.clear();
        self.is_news.resize(source.inst_count(), false);
        self.exits.clear();
        self.exits.resize(source.exit_count(), None);
    }

    /// Substitutes a value, such as an input or a parameter.
    pub fn bind(&mut self, original: Val, copy: Val) {
        self.vals[original.index()] = copy;
    }

    /// Substitutes a value of which the builder knows something, so that its users go through the filters again.
    pub fn bind_news(&mut self, original: Val, copy: Val) {
        self.bind(original, copy);
        self.is_news[original.index()] = true;
    }

    pub fn is_news(&self, original: Val) -> bool {
        self.is_news[original.index()]
    }

    /// As `inst`, for a source that has been through the filters, and an instruction with no exit. Only what uses news
    /// is filtered again, which is several times quicker, and leaves the builder knowing little.
    #[inline]
    pub fn inst_shallowly(&mut self, builder: &mut Builder, source: &Graph, original: Val) {
        let (&Inst { op, ty, .. }, args) = (source.inst(original), source.args(original));
        if args.len() > 3 || args.iter().any(|&arg| self.is_news(arg)) {
            let next = builder.position();
            let copy = self.inst(builder, source, original);
            self.is_news[original.index()] = copy != Val::NONE && (copy < next || *builder.graph().op(copy) != op);
        } else {
            let mut operands = [Val::NONE; 3];
            args.iter().zip(&mut operands).for_each(|(&arg, operand)| *operand = self.val(builder, source, arg));
            builder.set_source(source.source(original));
            self.bind(original, builder.emit_unfiltered(op, ty, &operands[..args.len()]));
        }
    }

    /// Substitutes an exit.
    pub fn bind_exit(&mut self, original: Exit, copy: Exit) {
        self.exits[original.index()] = Some(copy);
    }

    /// The copy of a value that is floating, or has been bound or replayed.
    #[inline]
    pub fn val(&mut self, builder: &mut Builder, source: &Graph, original: Val) -> Val {
        if self.vals[original.index()] == Val::NONE {
            self.vals[original.index()] = match *source.op(original) {
                Op::Const(bits) => builder.constant(source.ty(original), bits),
                Op::Context | Op::Frame => original,
                _ => panic!("{original:?} is used before it is replayed"),
            };
        }
        self.vals[original.index()]
    }

    /// The copies of several values.
    pub fn vals(&mut self, builder: &mut Builder, source: &Graph, originals: &[Val]) -> &[Val] {
        self.operands.clear();
        for &original in originals {
            let copy = self.val(builder, source, original);
            self.operands.push(copy);
        }
        &self.operands
    }

    /// The copy of an exit, made on first use with the same id.
    pub fn exit(&mut self, builder: &mut Builder, source: &Graph, original: Exit) -> Exit {
        self.exits[original.index()].unwrap_or_else(|| {
            let snapshot = self.vals(builder, source, source.snapshot(original));
            let copy = builder.new_exit(source.exit_id(original), snapshot);
            self.bind_exit(original, copy);
            copy
        })
    }

    /// Emits a copy of an instruction, with its source position, and binds the original to it.
    pub fn inst(&mut self, builder: &mut Builder, source: &Graph, original: Val) -> Val {
        let mut op = *source.op(original);
        debug_assert!(!matches!(op, Op::Jump(_) | Op::Branch(..) | Op::Switch(_)), "blocks are not mapped");
        if op.is_floating() {
            return self.val(builder, source, original);
        }
        if let Some(exit) = op.exit() {
            op = op.with_exit(self.exit(builder, source, exit));
        }
        if let Op::Vector(kernel) = op {
            op = Op::Vector(builder.new_kernel(source.kernel(kernel).clone()));
        }
        builder.set_source(source.source(original));
        let operands = self.vals(builder, source, source.args(original));
        let copy = builder.emit(op, operands);
        self.bind(original, copy);
        copy
    }
}
