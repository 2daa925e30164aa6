//! Checks that a graph keeps LIR's rules.

use super::Dominators;
use super::flow::Flow;
use super::lir::{Block, Class, Graph, Printer, Type, Val};

/// Gives a description of the first fault in the blocks that can be reached.
pub fn verify(graph: &Graph) -> Result<(), String> {
    let mut owners = vec![None; graph.inst_count()];
    let mut is_seen = vec![false; graph.block_count()];
    let mut unvisited = vec![Block::ENTRY];
    while let Some(block) = unvisited.pop() {
        if !std::mem::replace(&mut is_seen[block.index()], true) {
            if graph.body(block).next_back().is_none_or(|last| graph.op(last).class() != Class::Terminator) {
                return Err(format!("{block:?} can be reached but is not finished"));
            }
            graph.span(block).iter().for_each(|val| owners[val.index()] = Some(block));
            unvisited.extend(graph.successors(block));
        }
    }
    let mut flow = Flow::default();
    flow.analyze(graph);
    let dominators = Dominators::new(graph, &flow);
    for &block in &flow.forward {
        let predecessors = flow.predecessors(block);
        if !graph.is_join(block) && predecessors.iter().any(|&from| from != predecessors[0] || block == Block::ENTRY) {
            return Err(format!("{block:?} is not a join, but has several predecessors"));
        }
        for val in graph.body(block) {
            let is_available = |&used: &Val| {
                let is_earlier = |owner| if owner == block { used < val } else { dominators.dominates(owner, block) };
                owners
                    .get(used.index())
                    .is_some_and(|owner| graph.op(used).is_floating() || owner.is_some_and(is_earlier))
            };
            let snapshot = graph.op(val).exit().map_or(&[][..], |exit| graph.snapshot(exit));
            let fault = if !graph.args(val).iter().chain(snapshot).all(is_available) {
                "uses a value that does not dominate it"
            } else if !graph.is_well_formed(val) || snapshot.iter().any(|&value| graph.ty(value) != Type::I64) {
                "is ill-formed"
            } else {
                continue;
            };
            return Err(format!("`{}` {fault}", Printer::new(graph).inst(val)));
        }
    }
    Ok(())
}
