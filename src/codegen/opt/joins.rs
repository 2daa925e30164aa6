//! Brings the edges to a block together, and gives the join a parameter for each thing in which they differ: an
//! argument, a tracked value, a field of a virtual object, or the contents of a place in memory.

use super::copy::{Copier, Edge, Path, Value};
use super::memory::{LoopEffects, Memory};
use super::params::{Arrival, Fact, common_kind, evident_kind, known_kind, reboxed, unboxed};
use super::settings::Pass;
use super::sink::Heap;
use super::source::Loop;
use super::unify::{Unified, unify};
use crate::codegen::lir::{Address, Block, Kind, Range, Type, Val};

/// A column of values that becomes a parameter.
#[derive(Clone, Copy)]
pub struct Variable {
    column: usize,
    ty: Type,
    fact: Fact,
}

impl Variable {
    /// The box that the parameter lacks.
    fn stripped(&self) -> Option<Kind> {
        self.fact.kind.filter(|&kind| kind != Kind::Cell)
    }
}

/// A loop whose header has been emitted, and whose back edges have not.
pub struct OpenLoop {
    header: Block,
    join: Block,
    variables: Vec<Variable>,
    /// As at the top of the loop.
    row: Vec<Value>,
    heap: Heap,
    carried: Vec<Address>,
}

impl Copier<'_> {
    /// Opens the copy of a block, if any edge leads to it.
    pub fn enter(&mut self, block: Block, mut edges: Vec<Edge>) -> bool {
        let row = match edges.pop() {
            None => return false,
            Some(only) if edges.is_empty() => self.resume(only),
            Some(last) => {
                edges.push(last);
                self.merge(block, edges)
            }
        };
        self.bind_row(block, &row);
        true
    }

    fn bind_row(&mut self, block: Block, row: &[Value]) {
        self.columns(block).zip(row).for_each(|(old, &value)| self.bind_value(old, value));
    }

    fn merge(&mut self, block: Block, mut edges: Vec<Edge>) -> Vec<Value> {
        let mut unified = loop {
            let sides: Vec<_> = edges.iter().map(|edge| (&edge.row[..], &edge.path.heap)).collect();
            match unify(&sides) {
                Ok(unified) => break unified,
                Err(conflicts) => {
                    let build = |(side, edge)| {
                        let row = self.resume(edge);
                        conflicts.iter().for_each(|conflict| _ = self.realize(conflict.values[side]));
                        self.suspend(row)
                    };
                    edges = edges.into_iter().enumerate().map(build).collect();
                }
            }
        };
        let first_place = unified.columns();
        let mut addresses = Vec::new();
        for &(address, _) in &edges[0].path.memory.known {
            if unified.add_column(edges.iter().map(|edge| edge.path.memory.get(&address))) {
                addresses.push(address);
            }
        }

        let origins: Vec<Val> = self.columns(block).collect();
        let mut variables = Vec::new();
        for column in 0..unified.columns() {
            let vals = unified.column(column);
            if vals.iter().any(|&val| val != vals[0]) {
                let mut fact = unified.position(column).map_or(Fact::NONE, |position| self.facts.of(origins[position]));
                if self.plan.passes.has(Pass::Parameters) {
                    let evident = vals.iter().map(|&val| evident_kind(self.b, val)).reduce(common_kind).flatten();
                    fact.kind = evident.or(fact.kind);
                }
                variables.push(Variable { column, ty: self.b.ty(vals[0]), fact });
            }
        }
        let join = self.new_join(&variables);
        let first_arrival = self.outcome.notes.arrivals.len();
        let mut dominator = edges[0].block;
        for (side, edge) in edges.iter().enumerate() {
            self.b.start(edge.block);
            dominator = self.b.common_ancestor(dominator, edge.block);
            self.arrive(join, &variables, |column| unified.column(column)[side]);
        }
        for (position, variable) in variables.iter_mut().enumerate().filter(|_| self.plan.passes.has(Pass::Ranges)) {
            let arrivals = self.outcome.notes.arrivals[first_arrival + position..].iter();
            let ranges = arrivals.step_by(self.b.graph().param_types(join).len()).map(|arrival| arrival.range);
            variable.fact.range = ranges.reduce(Range::union).unwrap_or(Range::I64);
        }

        let vals = self.start_join(join, dominator, &variables, &unified);
        let (row, heap) = unified.instantiate(&vals);
        let memory = Memory { known: addresses.into_iter().zip(vals[first_place..].iter().copied()).collect() };
        (self.path, self.shared_exit) = (Path { memory, heap }, None);
        if self.graph.is_cold(block) {
            self.b.mark_cold(join);
        }
        row
    }

    fn new_join(&mut self, variables: &[Variable]) -> Block {
        let ty = |variable: &Variable| variable.stripped().map_or(variable.ty, Kind::unboxed_type);
        self.b.new_join(&variables.iter().map(ty).collect::<Vec<_>>())
    }

    /// Jumps to a join, given the open block's value for each column.
    fn arrive(&mut self, join: Block, variables: &[Variable], val: impl Fn(usize) -> Val) {
        let mut args = Vec::with_capacity(variables.len());
        for (position, variable) in variables.iter().enumerate() {
            let whole = val(variable.column);
            let arg = variable.stripped().map_or(whole, |kind| unboxed(self.b, kind, whole));
            // What a box holds is not itself a box, whatever its bits look like.
            let kind = known_kind(self.b, arg).filter(|_| variable.stripped().is_none_or(|kind| kind == Kind::Double));
            self.outcome.notes.arrivals.push(Arrival { join, position, arg, range: self.b.range(arg), kind });
            args.push(arg);
        }
        self.b.jump(join, &args);
    }

    /// Gives the value that each column has in the join.
    fn start_join(&mut self, join: Block, dominator: Block, variables: &[Variable], unified: &Unified) -> Vec<Val> {
        let mut vals: Vec<Val> = (0..unified.columns()).map(|column| unified.column(column)[0]).collect();
        for (param, variable) in self.b.start_dominated(join, dominator).iter().zip(variables) {
            if self.b.ty(param).is_int() {
                self.b.assume_range(param, variable.fact.range);
                self.outcome.notes.assumed.push((param, self.b.range(param)));
            }
            if variable.fact.kind == Some(Kind::Cell) {
                self.b.assume_kind(param, Kind::Cell, true);
            }
            vals[variable.column] = variable.stripped().map_or(param, |kind| reboxed(self.b, kind, variable.ty, param));
        }
        vals
    }

    /// The variable for a column whose other values are yet to come.
    fn open_variable(&self, column: usize, first: Val, mut fact: Fact) -> Variable {
        if fact.kind.is_some_and(|kind| kind != Kind::Cell) {
            fact.range = Range::I64;
        }
        Variable { column, ty: self.b.ty(first), fact }
    }

    /// Makes the place where a loop's header has been entered the top of a new loop.
    pub fn open_loop(&mut self, cycle: &Loop, effects: &LoopEffects) -> OpenLoop {
        let header = cycle.header;
        let (origins, row) = (self.columns(header).collect::<Vec<_>>(), self.current_row(header));
        for (&origin, &value) in origins.iter().zip(&row) {
            if self.plan.escapes.as_ref().is_some_and(|escapes| escapes.is_real_at(header, origin)) {
                self.realize(value);
            }
        }
        let mut unified = loop {
            match unify(&[(&row, &self.path.heap)]) {
                Ok(unified) => break unified,
                Err(conflicts) => conflicts.iter().for_each(|conflict| _ = self.realize(conflict.values[0])),
            }
        };
        let mut variables = Vec::new();
        for column in 0..unified.columns() {
            let origin = unified.position(column).map(|position| origins[position]);
            let fact = origin.map_or(Fact::NONE, |origin| self.facts.of(origin));
            if origin.is_none_or(|origin| self.source.home(origin) == header && !fact.is_redundant) {
                variables.push(self.open_variable(column, unified.column(column)[0], fact));
            }
        }
        let (first_place, mut carried) = (unified.columns(), Vec::new());
        let mut memory = std::mem::take(&mut self.path.memory);
        memory.known.retain(|(address, value)| {
            let is_unchanged = !effects.may_change(self.b.graph(), address);
            if !is_unchanged && effects.should_carry(self.b.graph(), address) {
                variables.push(self.open_variable(unified.columns(), *value, Fact::NONE));
                unified.add_column([Some(*value)].into_iter());
                carried.push(*address);
            }
            is_unchanged
        });

        let (join, preheader) = (self.new_join(&variables), self.b.current_block().expect("an entered block"));
        self.b.expect_trips(join, if self.is_in_prologue { 1 } else { self.graph.trips(header) });
        self.arrive(join, &variables, |column| unified.column(column)[0]);
        let vals = self.start_join(join, preheader, &variables, &unified);
        let (row, heap) = unified.instantiate(&vals);
        memory.known.extend(carried.iter().copied().zip(vals[first_place..].iter().copied()));
        (self.path, self.shared_exit) = (Path { memory, heap: heap.clone() }, None);
        self.bind_row(header, &row);
        OpenLoop { header, join, variables, row, heap, carried }
    }

    /// Ends the open block with a back edge.
    pub fn close_loop(&mut self, open: &OpenLoop, row: &[Value]) {
        let mut unified = loop {
            let conflicts = match unify(&[(&open.row, &open.heap), (row, &self.path.heap)]) {
                Ok(unified) => break unified,
                Err(conflicts) => conflicts,
            };
            let mut is_mismatch = false;
            for conflict in conflicts {
                if let Value::Real(_) = conflict.values[0] {
                    self.realize(conflict.values[1]);
                } else {
                    self.outcome
                        .mismatches
                        .extend(self.columns(open.header).nth(conflict.root).map(|v| (open.header, v)));
                    is_mismatch = true;
                }
            }
            if is_mismatch {
                return self.b.ret(Val::FRAME);
            }
        };
        for &address in &open.carried {
            let value = self.emit_access(address, None);
            unified.add_column([Some(value); 2].into_iter());
        }
        self.arrive(open.join, &open.variables, |column| unified.column(column)[1]);
    }

    /// Opens a block on a cycle that is not a loop. It keeps its parameters, and knows nothing of memory.
    pub fn enter_tangle(&mut self, block: Block) -> bool {
        let Some(dominator) = self.ends[self.source.dominators.parent(block).index()] else { return false };
        let variable = |(column, param)| {
            let fact = Fact { range: Range::I64, ..self.facts.of(param) };
            Variable { column, ty: self.graph.ty(param), fact }
        };
        let variables: Vec<Variable> = self.source.params(block).enumerate().map(variable).collect();
        let join = self.new_join(&variables);
        self.open_joins[block.index()] = Some((join, variables.clone()));
        for edge in std::mem::take(&mut self.waiting[block.index()]) {
            self.jump_into_tangle(block, edge);
        }
        let placeholders = vec![Value::Real(Val::NONE); variables.len()];
        let Ok(unified) = unify(&[(&placeholders, &Heap::default())]) else { unreachable!("there is no object") };
        let vals = self.start_join(join, dominator, &variables, &unified);
        self.path = Path::default();
        self.bind_row(block, &unified.instantiate(&vals).0);
        true
    }

    pub fn jump_into_tangle(&mut self, block: Block, edge: Edge) {
        let Some((join, variables)) = self.open_joins[block.index()].clone() else { return };
        let row: Vec<Val> = self.resume(edge).into_iter().map(|value| self.realize(value)).collect();
        self.arrive(join, &variables, |column| row[column]);
    }
}
