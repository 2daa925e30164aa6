//! LIR as text, which [`parse`](super::parse) reads back.
//!
//! ```text
//! b0:
//!   v0 = load.i64 @2 [frame + 16]             the alias class follows `@`
//!   jump b1(v0, 0)                            5 is an I32, 5L an I64, 5.0 an F64
//! b1(v1: i64, v2: i32): join
//!   v3 = cmp.lt v2, 100
//!   guard.true v3 -> e0 #7(v1, 0x10000L)      an exit's first mention gives its id and snapshot
//! ```

use std::fmt::{self, Debug, Display, Write};

use super::{Access, Block, Graph, Op, Type, Val};
use crate::sort::Order;

/// The name of a type, a kind or a condition.
pub(super) fn word(item: impl Debug) -> String {
    format!("{item:?}").to_lowercase()
}

/// Names a graph's values, blocks and exits by their order in the text.
pub struct Printer<'a> {
    graph: &'a Graph,
    order: Vec<Block>,
    values: Vec<u32>,
    blocks: Vec<Option<u32>>,
    /// With the instruction that mentions each first.
    exits: Vec<Option<(u32, Val)>>,
}

impl<'a> Printer<'a> {
    pub fn new(graph: &'a Graph) -> Printer<'a> {
        let mut order: Vec<Block> = graph.blocks().filter(|&block| graph.span(block).end != Val(0)).collect();
        order.order_by_key(|&block| graph.span(block).start);
        let (mut values, mut exits) = (vec![0; graph.inst_count()], vec![None; graph.exit_count()]);
        let (mut value_count, mut exit_count) = (0, 0);
        for val in graph.vals().iter().filter(|&val| !graph.op(val).is_floating()) {
            values[val.index()] = value_count;
            value_count += u32::from(graph.ty(val) != Type::Void);
            if let Some(exit) = graph.op(val).exit().filter(|exit| exits[exit.index()].is_none()) {
                exits[exit.index()] = Some((exit_count, val));
                exit_count += 1;
            }
        }
        let mut blocks = vec![None; graph.block_count()];
        order.iter().zip(0..).for_each(|(block, number)| blocks[block.index()] = Some(number));
        Printer { graph, order, values, blocks, exits }
    }

    fn value(&self, val: Val) -> String {
        let Some(&number) = self.values.get(val.index()) else { return "none".into() };
        match (*self.graph.op(val), self.graph.ty(val)) {
            (Op::Const(bits), Type::F64) if f64::from_bits(bits).is_nan() => format!("{bits:#x}F"),
            (Op::Const(bits), Type::F64) => format!("{:?}", f64::from_bits(bits)),
            (Op::Const(bits), Type::I32) => (bits as i32).to_string(),
            (Op::Const(bits), _) if i32::try_from(bits as i64).is_ok() => format!("{}L", bits as i64),
            (Op::Const(bits), _) => format!("{bits:#x}L"),
            (op @ (Op::Context | Op::Frame), _) => op.name().into(),
            _ => format!("v{number}"),
        }
    }

    fn list(&self, vals: &[Val]) -> String {
        vals.iter().map(|&val| self.value(val)).collect::<Vec<_>>().join(", ")
    }

    pub fn block_name(&self, block: Block) -> String {
        self.blocks[block.index()].map_or_else(|| "unstarted".into(), |number| format!("b{number}"))
    }

    /// The line that begins a block.
    pub fn header(&self, block: Block) -> String {
        let params =
            self.graph.params(block).iter().map(|val| format!("{}: {}", self.value(val), word(self.graph.ty(val))));
        let params = params.collect::<Vec<_>>().join(", ");
        let params = if params.is_empty() { params } else { format!("({params})") };
        let join = if self.graph.is_join(block) { " join" } else { "" };
        let remark = match self.graph.trips(block) {
            _ if self.graph.is_cold(block) => " cold".into(),
            0 => String::new(),
            trips => format!(" trips {trips}"),
        };
        format!("{}{params}:{join}{remark}", self.block_name(block))
    }

    pub fn inst(&self, val: Val) -> String {
        let mut line = String::new();
        self.write_inst(&mut line, val).expect("a string takes any text");
        line.truncate(line.trim_end().len());
        line
    }

    fn write_inst(&self, out: &mut String, val: Val) -> fmt::Result {
        let (op, args) = (*self.graph.op(val), self.graph.args(val));
        if self.graph.ty(val) != Type::Void {
            write!(out, "{} = ", self.value(val))?;
        }
        out.push_str(op.name());
        match op {
            Op::Cmp(cond) => write!(out, ".{}", word(cond))?,
            Op::FCmp(cond) => write!(out, ".{}", word(cond))?,
            Op::Is(kind) | Op::Unbox(kind) | Op::Box(kind) => write!(out, ".{}", word(kind))?,
            Op::Alloc(bytes) => write!(out, ".{bytes}")?,
            Op::Call(helper) => write!(out, ".{}", helper.name)?,
            Op::CallTrace(offset) => write!(out, ".{offset}")?,
            Op::Vector(kernel) => write!(out, ".{}", self.graph.kernel(kernel).lanes())?,
            Op::Guard(expected, _) => write!(out, ".{expected}")?,
            Op::Jump(target) if args.is_empty() => return write!(out, " {}", self.block_name(target)),
            Op::Jump(target) => return write!(out, " {}({})", self.block_name(target), self.list(args)),
            _ => {}
        }
        if let Some(address) = self.graph.address(val) {
            let access = address.access;
            write!(out, ".{} @{}", word(access.mem), access.alias.0)?;
            if access.parts != Access::ALL_PARTS {
                write!(out, ".{}", access.parts)?;
            }
            out.push(' ');
            if let Op::Store(_) = op {
                write!(out, "{}, ", self.value(args[0]))?;
            }
            write!(out, "[{}", self.value(address.base))?;
            if let Some(index) = address.index {
                write!(out, " + {} * {}", self.value(index), access.scale)?;
            }
            return if access.disp == 0 { write!(out, "]") } else { write!(out, " + {}]", access.disp) };
        }
        if !args.is_empty() {
            write!(out, " {}", self.list(args))?;
        }
        let targets = match &op {
            Op::Branch(then, otherwise) => &[*then, *otherwise],
            Op::Switch(table) => self.graph.table(*table),
            _ => &[],
        };
        targets.iter().try_for_each(|&target| write!(out, ", {}", self.block_name(target)))?;
        if let Some((exit, (number, first))) = op.exit().and_then(|exit| Some((exit, self.exits[exit.index()]?))) {
            write!(out, " -> e{number}")?;
            if first == val {
                write!(out, " #{}({})", self.graph.exit_id(exit), self.list(self.graph.snapshot(exit)))?;
            }
        }
        Ok(())
    }
}

impl Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let printer = Printer::new(self);
        for &block in &printer.order {
            writeln!(f, "{}", printer.header(block))?;
            for val in self.body(block) {
                writeln!(f, "  {}", printer.inst(val))?;
                if let Op::Vector(kernel) = *self.op(val) {
                    self.kernel(kernel).body.to_string().lines().try_for_each(|line| writeln!(f, "    ; {line}"))?;
                }
            }
        }
        Ok(())
    }
}
