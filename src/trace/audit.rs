//! Tells the code cache's journal what generated code means, for dumps and profiles.

use super::assemble::Stubs;
use super::report::Line;
use super::tree::Tree;
use super::{Jit, Owner};
use crate::codegen::journal::SourceLine;
use crate::codegen::lir::Graph;
use crate::codegen::{CodeCache, Description, UnitId};
use crate::runtime::Vm;

/// Lends the cache that holds the traces, if the VM has a JIT.
pub fn with_code_cache<R>(vm: &mut Vm, body: impl FnOnce(Option<&mut CodeCache>) -> R) -> R {
    let mut backend = vm.state::<Owner>().0.as_ref().map(|jit| jit.backend.borrow_mut());
    body(backend.as_mut().map(|backend| backend.cache_mut()))
}

impl Jit {
    /// A tag for the LIR of this line. Zero stands for the tree's anchor.
    #[inline]
    pub fn source_tag(&self, at: Line) -> u32 {
        let Some(mut lines) = self.source_lines.as_ref().map(|lines| lines.borrow_mut()) else { return 0 };
        let (name, line) = (&*at.0.info.source.name, at.number());
        let same_file = lines.last().filter(|last| &*last.file == name);
        if same_file.is_none_or(|last| last.line != line) {
            let file = same_file.map_or_else(|| name.into(), |last| last.file.clone());
            lines.push(SourceLine { file, line });
        }
        lines.len() as u32
    }

    pub fn source_line(&self, tag: u32, tree: &Tree) -> Option<SourceLine> {
        let tag = if tag == 0 { self.source_tag(tree.anchor.line()) } else { tag };
        self.source_lines.as_ref().map(|lines| lines.borrow()[tag as usize - 1].clone())
    }

    /// Describes the unit that has just been compiled, which is the tree's `what`.
    pub fn describe(&self, unit: UnitId, graph: &Graph, tree: &Tree, stubs: &Stubs, what: &str) {
        let mut backend = self.backend.borrow_mut();
        if backend.cache().journal().is_none() {
            return;
        }
        let exit = |id: u32| {
            let stub = &stubs.stubs[id as usize];
            &stub.trace.exits[stub.index as usize]
        };
        let (info, number) = (&tree.anchor.code.info, tree.units.borrow().len());
        let file = info.source.name.rsplit('/').next().unwrap_or_default();
        let description = Description {
            name: if number == 0 && what == "trunk" {
                format!("tree{}", tree.id)
            } else {
                format!("tree{}.{what}{number}", tree.id)
            },
            title: format!("{} {file}:{}", info.name, tree.anchor.line().number()).trim_start().into(),
            remarks: vec![format!("typemap {}", tree.typemap_text())],
            source: &|tag| self.source_line(tag, tree),
            reason: &|id| exit(id).reason.into(),
        };
        backend.describe(unit, graph, description);
    }

    pub fn describe_interpreter_entry(&self, unit: UnitId, graph: &Graph) {
        let (title, remarks) = Default::default();
        let description =
            Description { name: "interpret".into(), title, remarks, source: &|_| None, reason: &|_| String::new() };
        self.backend.borrow_mut().describe(unit, graph, description);
    }
}
