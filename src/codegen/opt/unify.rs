//! Matches what several edges bring to a join.
//!
//! A virtual object stays virtual across the join if every edge has one of the same layout in its place, shared between
//! the same pointers. All that is left are *columns* of ordinary values, one value for each edge.

use std::rc::Rc;

use super::copy::Value;
use super::sink::{Field, Heap, Object};
use crate::codegen::lir::Val;

pub struct Unified {
    sides: usize,
    /// Column by column.
    vals: Vec<Val>,
    /// For each column that is not a field, its position in the rows.
    positions: Vec<Option<usize>>,
    /// In these two, a real value is the number of a column.
    row: Vec<Value>,
    objects: Vec<(u32, Vec<Field>)>,
}

/// Values that would have to be one, and are not alike.
pub struct Conflict {
    /// The position in the rows from which they were reached.
    pub root: usize,
    pub values: Vec<Value>,
}

struct Unifier<'a> {
    sides: &'a [(&'a [Value], &'a Heap)],
    unified: Unified,
    conflicts: Vec<Conflict>,
    /// By side and object: the unified object that it is.
    partners: Vec<Vec<Option<u32>>>,
    /// For each unified object: its root, and the fields that it has on each side.
    members: Vec<(usize, Vec<&'a [Field]>)>,
}

pub fn unify(sides: &[(&[Value], &Heap)]) -> Result<Unified, Vec<Conflict>> {
    let (vals, positions, row, objects) = Default::default();
    let mut unifier = Unifier {
        sides,
        unified: Unified { sides: sides.len(), vals, positions, row, objects },
        conflicts: Vec::new(),
        partners: sides.iter().map(|(_, heap)| vec![None; heap.objects.len()]).collect(),
        members: Vec::new(),
    };
    let mut values = Vec::with_capacity(sides.len());
    for root in 0..sides[0].0.len() {
        values.splice(.., sides.iter().map(|(row, heap)| heap.resolve(row[root])));
        let value = unifier.unify(&values, root, Some(root));
        unifier.unified.row.push(value);
    }
    let mut next = 0;
    while let Some((root, members)) = unifier.members.get(next).cloned() {
        for (index, field) in members[0].iter().enumerate() {
            values.splice(.., sides.iter().zip(&members).map(|((_, heap), fields)| heap.resolve(fields[index].value)));
            let value = unifier.unify(&values, root, None);
            unifier.unified.objects[next].1.push(Field { value, ..*field });
        }
        next += 1;
    }
    if unifier.conflicts.is_empty() { Ok(unifier.unified) } else { Err(unifier.conflicts) }
}

impl Unifier<'_> {
    fn unify(&mut self, values: &[Value], root: usize, position: Option<usize>) -> Value {
        let column = self.unified.columns();
        let as_real = |value: &Value| if let Value::Real(val) = *value { Some(val) } else { None };
        if self.unified.add_column(values.iter().map(as_real)) {
            self.unified.positions[column] = position;
            return Value::Real(Val(column as u32));
        }
        self.unify_objects(values, root).unwrap_or_else(|| {
            self.conflicts.push(Conflict { root, values: values.to_vec() });
            values[0]
        })
    }

    fn unify_objects(&mut self, values: &[Value], root: usize) -> Option<Value> {
        let Value::Virtual { object: first, offset } = values[0] else { return None };
        let partner = self.partners[0][first as usize];
        let (size, layout) = self.sides[0].1.contents(first)?;
        let mut members = Vec::new();
        for (side, &value) in values.iter().enumerate() {
            let Value::Virtual { object, offset: own_offset } = value else { return None };
            let (own_size, fields) = self.sides[side].1.contents(object)?;
            let is_alike = own_size == size && fields.iter().map(Field::layout).eq(layout.iter().map(Field::layout));
            if own_offset != offset || self.partners[side][object as usize] != partner || !is_alike {
                return None;
            }
            members.push(fields);
        }
        let unified = partner.unwrap_or(self.members.len() as u32);
        if partner.is_none() {
            for (partners, value) in self.partners.iter_mut().zip(values) {
                if let Value::Virtual { object, .. } = *value {
                    partners[object as usize] = Some(unified);
                }
            }
            self.members.push((root, members));
            self.unified.objects.push((size, Vec::new()));
        }
        Some(Value::Virtual { object: unified, offset })
    }
}

impl Unified {
    pub fn columns(&self) -> usize {
        self.positions.len()
    }

    pub fn column(&self, column: usize) -> &[Val] {
        &self.vals[column * self.sides..][..self.sides]
    }

    pub fn position(&self, column: usize) -> Option<usize> {
        self.positions[column]
    }

    /// Adds a column if every side has a value for it.
    pub fn add_column(&mut self, vals: impl Iterator<Item = Option<Val>>) -> bool {
        let start = self.vals.len();
        self.vals.extend(vals.map_while(|val| val));
        let is_whole = self.vals.len() == start + self.sides;
        if is_whole {
            self.positions.push(None);
        } else {
            self.vals.truncate(start);
        }
        is_whole
    }

    /// The row and the heap of the join, given the value that each column has there.
    pub fn instantiate(&self, vals: &[Val]) -> (Vec<Value>, Heap) {
        let fill = |value| if let Value::Real(column) = value { Value::Real(vals[column.index()]) } else { value };
        let object = |(size, fields): &(u32, Vec<Field>)| Object::Virtual {
            size: *size,
            fields: Rc::new(fields.iter().map(|field| Field { value: fill(field.value), ..*field }).collect()),
        };
        let heap = Heap { objects: self.objects.iter().map(object).collect(), pointers: Vec::new() };
        (self.row.iter().copied().map(fill).collect(), heap)
    }
}
