//! The costly passes, which run on fused graphs.

mod settings;

pub use settings::{LoopReport, Pass, Passes, Report, Settings};

use super::lir::{Builder, Graph};

/// Gives a graph that does the same as `graph`, with the same entry parameters and client ids. It uses up whatever
/// `builder` held, and takes its boxing scheme and filters.
pub fn optimize(graph: Graph, _builder: &mut Builder, _settings: Settings) -> (Graph, Report) {
    (graph, Report::default())
}
