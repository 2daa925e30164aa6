//! Writes up a unit in the journal, while the passes still hold what they knew of it.

use super::backend::Passes;
use super::emit::Mark;
use super::journal::{ExitRecord, Piece, SourceLine};
use super::lir::{Block, Graph, Op, Printer, Val};
use super::lower::MOp;

/// What only the client knows about a unit.
pub struct Description<'a> {
    /// Short, and unlike any other unit's.
    pub name: String,
    /// What it was compiled from.
    pub title: String,
    pub remarks: Vec<String>,
    /// Reads a tag that was given to `Builder::set_source`.
    pub source: &'a dyn Fn(u32) -> Option<SourceLine>,
    /// Says why an exit is taken, by the client's id.
    pub reason: &'a dyn Fn(u32) -> String,
}

impl Passes {
    pub(super) fn describe(&self, graph: &Graph, description: Description, piece: &mut Piece) {
        (piece.name, piece.title, piece.remarks) = (description.name, description.title, description.remarks);
        let printer = Printer::new(graph);
        let mut exit_numbers = vec![None; graph.exit_count()];
        let mut is_in_snapshot = vec![false; graph.inst_count()];
        for (number, &(exit, stub)) in self.emitter.exits.iter().enumerate() {
            let (stub, reason) = (self.asm.offset_of(stub), (description.reason)(graph.exit_id(exit)));
            piece.labels.push((stub, format!("exit{number}")));
            piece.exits.push(ExitRecord { stub, reason, taken: 0, attached: None });
            exit_numbers[exit.index()] = Some(number);
            graph.snapshot(exit).iter().for_each(|value| is_in_snapshot[value.index()] = true);
        }
        let line_for = |val: Val| match graph.op(val).exit().and_then(|exit| exit_numbers[exit.index()]) {
            Some(number) => format!("  {} ; exit{number}", printer.inst(val)),
            None => format!("  {}", printer.inst(val)),
        };

        let mut unlisted = graph.body(Block::ENTRY).peekable();
        let mut has_slow_paths = false;
        for &(label, mark) in &self.emitter.marks {
            let offset = self.asm.offset_of(label);
            let mut source = None;
            match mark {
                Mark::Block(block) => {
                    unlisted = graph.body(block).peekable();
                    piece.listing.push((offset, printer.header(block)));
                    piece.labels.extend((block != Block::ENTRY).then(|| (offset, printer.block_name(block))));
                    source = unlisted.peek().copied();
                }
                Mark::Inst(inst) => {
                    // Those that it has absorbed, or that only exits need, are listed with it.
                    while let Some(val) = unlisted.next_if(|&val| val <= inst) {
                        if self.usage.uses(val) > 0 || is_in_snapshot[val.index()] {
                            piece.listing.push((offset, line_for(val)));
                        }
                    }
                    source = Some(inst);
                }
                Mark::SlowPath(inst) => {
                    if !std::mem::replace(&mut has_slow_paths, true) {
                        piece.labels.push((offset, "slow".into()));
                        piece.listing.push((offset, "slow paths:".into()));
                    }
                    piece.listing.push((offset, line_for(inst)));
                    source = Some(inst);
                }
                Mark::Tail(group) => piece.labels.push((offset, format!("leave{group}"))),
                Mark::Stubs => piece.listing.push((offset, "exit stubs:".into())),
            }
            let line = source.and_then(|val| (description.source)(graph.source(val)));
            piece.lines.pop_if(|last| last.0 == offset);
            if piece.lines.last().is_none_or(|last| last.1 != line) {
                piece.lines.push((offset, line));
            }
        }

        for inst in &self.mir.insts {
            if let MOp::Lir(Op::Call(helper)) = inst.op {
                let named =
                    self.mir.operands(inst).get(helper.params.len()).and_then(|target| graph.constant(target.val));
                let address = named.map_or(helper.address.addr(), |bits| bits as usize);
                piece.helpers.extend((address != 0).then_some((address, helper.name)));
            }
        }
    }
}
