//! From kept traces to installed code, and back to free memory.

use std::rc::Rc;

use super::assemble::{Assembler, Assembly, Stubs};
use super::report::{Phase, add};
use super::slots::Slots;
use super::tree::{End, Trace, Tree};
use super::{Jit, helpers};
use crate::codegen::lir::{Builder, Graph, Val};
use crate::codegen::{Entry, Error, ExitId, UnitId, opt};
use crate::runtime::{FastMap, Vm};

/// What the exit handler must know of a compiled graph.
pub struct Unit {
    pub tree: Rc<Tree>,
    pub stubs: Stubs,
}

impl Jit {
    fn emit(&self, graph: &Graph, entry: Entry, title: std::fmt::Arguments) -> Result<(UnitId, usize), Error> {
        if self.options.print_lir {
            eprintln!("; {title}\n{graph}");
        }
        let mut backend = self.backend.borrow_mut();
        let unit = backend.compile(graph, entry)?;
        add(&self.counters.code_bytes, backend.code(unit).len());
        Ok((unit, backend.code(unit).start))
    }

    /// Compiles a graph of the tree's, and gives the address of its code.
    fn add_unit(&self, tree: &Rc<Tree>, graph: &Graph, stubs: Stubs, entry: Entry, what: &str) -> Result<usize, Error> {
        let (id, start) = self.emit(graph, entry, format_args!("{what} of tree {}", tree.id))?;
        self.describe(id, graph, tree, &stubs, what);
        let mut units = self.units.borrow_mut();
        if units.len() <= id.0 as usize {
            units.resize(id.0 as usize + 1, None);
        }
        units[id.0 as usize] = Some(Rc::new(Unit { tree: tree.clone(), stubs }));
        tree.units.borrow_mut().push(id);
        Ok(start)
    }

    /// Runs the compilations of `work` and installs them with one change of protection. Failure ends the tree.
    fn build<R>(&self, vm: &mut Vm, tree: &Rc<Tree>, work: impl FnOnce(&mut Builder) -> Result<R, Error>) -> Option<R> {
        let mut builder = self.take_builder();
        let result = self.counters.during(Phase::Compile, || {
            self.ensure_interpreter_entry(&mut builder)?;
            let result = work(&mut builder);
            self.backend.borrow_mut().install().and(result)
        });
        self.return_builder(builder);
        match result {
            Ok(_) if self.kept.get() > self.options.max_kept as usize => {
                self.discard_all(vm, "the kept traces are too many");
                return None;
            }
            Ok(_) => {}
            Err(Error::TooLarge) => self.abandon(tree, "its code needs too large a frame"),
            Err(Error::Full) => self.discard_all(vm, "the code cache is full"),
            Err(Error::Refused) => {
                self.is_refused.set(true);
                self.discard_all(vm, "the system refuses executable memory");
            }
        }
        result.ok()
    }

    fn assemble(
        &self,
        tree: &Rc<Tree>,
        builder: &mut Builder,
        is_fusing: bool,
        start: impl FnOnce(&mut Assembler),
    ) -> Stubs {
        let mut assembly = Assembly::default();
        start(&mut Assembler::new(self, tree, builder, &mut assembly, is_fusing));
        assembly.stubs
    }

    fn ensure_interpreter_entry(&self, builder: &mut Builder) -> Result<(), Error> {
        if self.interpreter_entry.get() == 0 {
            builder.begin(&[]);
            let result = builder.call(&helpers::INTERPRET, &[Val::CONTEXT, Val::FRAME]);
            builder.ret(result);
            let (unit, start) =
                self.emit(builder.graph(), Entry::Function, format_args!("entry to the interpreter"))?;
            self.describe_interpreter_entry(unit, builder.graph());
            self.interpreter_entry.set(start);
        }
        Ok(())
    }

    /// Compiles the new joins that a trace leads to, the last first, so that each can jump straight to the next.
    fn compile_joins(&self, tree: &Rc<Tree>, builder: &mut Builder, trace: &Rc<Trace>) -> Result<(), Error> {
        let following = |trace: &Rc<Trace>| match &trace.end {
            End::Join(join) if join.entry.get() == 0 => Some(join.clone()),
            _ => None,
        };
        let joins: Vec<Rc<Trace>> = std::iter::successors(following(trace), following).collect();
        for join in joins.iter().rev() {
            builder.begin(&[]);
            let stubs = self.assemble(tree, builder, false, |assembler| assembler.from(join, Slots::default()));
            join.entry.set(self.add_unit(tree, builder.graph(), stubs, Entry::Function, "join")?);
        }
        Ok(())
    }

    /// Compiles a new tree, and gives its entry.
    pub fn compile_trunk(&self, vm: &mut Vm, tree: &Rc<Tree>, trunk: &Rc<Trace>) -> Option<usize> {
        self.build(vm, tree, |builder| {
            self.compile_joins(tree, builder, trunk)?;
            builder.begin(&[]);
            let stubs = self.assemble(tree, builder, false, |assembler| assembler.root(Slots::default()));
            self.add_unit(tree, builder.graph(), stubs, Entry::Function, "trunk")
        })
    }

    /// Compiles a branch trace for where one exit leaves its values, and patches the exit to jump to it.
    pub fn stitch(&self, vm: &mut Vm, unit: &Unit, exit: ExitId, branch: &Rc<Trace>) {
        self.build(vm, &unit.tree, |builder| {
            self.compile_joins(&unit.tree, builder, branch)?;
            let (mut values, mut slots) = (Vec::new(), Slots::default());
            let stub = &unit.stubs.stubs[self.backend.borrow().client_id(exit) as usize];
            self.backend.borrow().begin_at_exit(exit, builder, &mut values);
            unit.stubs.slots[stub.slots.clone()]
                .iter()
                .zip(values)
                .for_each(|(&slot, value)| slots.put(slot, value, true));
            let stubs = self.assemble(&unit.tree, builder, false, |assembler| {
                let exit = &stub.trace.exits[stub.index as usize];
                assembler.count(exit.executed);
                if unit.tree.anchor.body.is_some() {
                    assembler.tally(1, exit.runs.as_ptr());
                }
                assembler.from(branch, slots);
            });
            self.add_unit(&unit.tree, builder.graph(), stubs, Entry::Attached(exit), "branch")
        });
    }

    /// Compiles all of a tree's traces again as one graph, with the costly passes.
    pub fn fuse(&self, vm: &mut Vm, tree: &Rc<Tree>) {
        let fused = self.build(vm, tree, |builder| {
            builder.begin(&[]);
            let stubs = self.assemble(tree, builder, true, |assembler| assembler.root(Slots::default()));
            let (graph, report) = opt::optimize(builder.take_graph(), builder, self.options.optimizer());
            Ok((self.add_unit(tree, &graph, stubs, Entry::Function, "fusion")?, report))
        });
        let Some((entry, report)) = fused else { return };
        if tree.anchor.entry().get() == tree.entry.replace(entry) {
            tree.anchor.entry().set(entry);
        }
        add(&self.counters.fused, 1);
        add(&self.counters.vectorized, report.vectorized());
        self.log("fuse", tree.anchor.line(), format_args!("tree {}, {} instructions", tree.id, tree.size.get()));
        for outcome in &report.loops {
            self.log("fuse", tree.anchor.line(), format_args!("tree {} {outcome}", tree.id));
        }
    }

    /// Frees the trees that have died, unless a return address points into their code.
    pub fn free_dead_trees(&self, vm: &Vm) {
        let code_of = |id: u32| {
            let units = self.trees.borrow().get(&id).map(|tree| tree.units.borrow().clone()).unwrap_or_default();
            units.into_iter().map(move |unit| (self.backend.borrow().code(unit), id))
        };
        let mut ranges: Vec<_> = self.dead_trees.borrow().iter().copied().flat_map(code_of).collect();
        ranges.sort_unstable_by_key(|(range, _)| range.start);
        let owner = |word: usize| {
            ranges[..ranges.partition_point(|(range, _)| range.start < word)]
                .last()
                .filter(|(range, _)| word <= range.end)
        };
        let running: FastMap<u32, ()> = vm
            .native_stack_words()
            .take_while(|_| !ranges.is_empty())
            .filter_map(|word| Some((owner(word)?.1, ())))
            .collect();
        let (kept, freed): (Vec<u32>, Vec<u32>) =
            self.dead_trees.take().into_iter().partition(|id| running.contains_key(id));
        self.running_dead_trees.set(kept.len());
        self.dead_trees.replace(kept);
        for id in freed {
            let units = self.trees.borrow_mut().remove(&id).map(|tree| tree.units.take());
            for unit in units.unwrap_or_default() {
                self.backend.borrow_mut().free(unit);
                self.units.borrow_mut()[unit.0 as usize] = None;
            }
        }
    }
}
