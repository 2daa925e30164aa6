//! Set (section 24.2).

use super::iterator::SET_LOOP;
use super::{SetData, SetIteratorData, is_native};
use crate::builtins::hosted::hosted;
use crate::runtime::{
    Args, Builtin, Instance, Intrinsic, IteratorRecord, JsResult, Member, NativeSpec, Object, Value, Vm,
};
use crate::throw;

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    NativeSpec::new("Set", 0, |vm, args| SetData::construct(vm, args, Intrinsic::SetPrototype)),
    &[Member::prototype(Intrinsic::SetPrototype), Member::SPECIES],
);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::Set),
    SetData::HAS,
    SetData::ADD,
    SetData::DELETE,
    Member::method("clear", 0, SetData::clear),
    SetIteratorData::ENTRIES,
    hosted!(SET_LOOP, "forEach"),
    SetData::SIZE,
    SetIteratorData::VALUES,
    Member::Alias("keys", "values"),
    Member::method("union", 1, union),
    Member::method("intersection", 1, intersection),
    Member::method("difference", 1, difference),
    Member::method("symmetricDifference", 1, symmetric_difference),
    Member::method("isSubsetOf", 1, is_subset_of),
    Member::method("isSupersetOf", 1, is_superset_of),
    Member::method("isDisjointFrom", 1, is_disjoint_from),
    Member::tag("Set"),
    Member::Alias("[Symbol.iterator]", "values"),
]);

type Set = Instance<SetData>;

impl SetData {
    /// `new Set()`.
    pub fn create(vm: &mut Vm) -> Set {
        let data = SetData::empty(vm);
        Set::with_intrinsic(vm, Intrinsic::SetPrototype, data)
    }
}

fn copy(vm: &mut Vm, set: Set) -> Set {
    let entries = set.entries.table().duplicate(vm).into();
    Set::with_intrinsic(vm, Intrinsic::SetPrototype, SetData { entries })
}

/// Says whether to go on.
type Visitor<'a> = &'a mut dyn FnMut(&mut Vm, Value) -> JsResult<bool>;

/// Visits the elements of a set, and tells whether it got to the end.
fn all(vm: &mut Vm, set: Set, visit: Visitor) -> JsResult<bool> {
    let mut cursor = set.entries.cursor();
    while let Some((element, _)) = cursor.advance() {
        if !visit(vm, element)? {
            return Ok(false);
        }
        vm.poll()?;
    }
    Ok(true)
}

/// The same for an iterator, which is closed if it is left early.
fn all_of(vm: &mut Vm, mut keys: IteratorRecord, visit: Visitor) -> JsResult<bool> {
    while let Some(element) = keys.step(vm)? {
        if !visit(vm, element)? {
            return keys.close(vm).map(|()| false);
        }
        vm.poll()?;
    }
    Ok(true)
}

/// A Set Record.
struct SetLike {
    object: Object,
    size: f64,
    has: Value,
    keys: Value,
}

impl SetLike {
    fn has(&self, vm: &mut Vm, element: Value) -> JsResult<bool> {
        match Set::from_value(self.object.into()) {
            Some(set) if is_native(self.has, SetData::has) => Ok(set.find(vm, element).is_some()),
            _ => vm.call(self.has, self.object, &[element]).map(Value::to_boolean),
        }
    }

    fn keys(&self, vm: &mut Vm) -> JsResult<IteratorRecord> {
        IteratorRecord::from_method(vm, self.object.into(), self.keys)
    }

    fn all(&self, vm: &mut Vm, visit: Visitor) -> JsResult<bool> {
        self.keys(vm).and_then(|keys| all_of(vm, keys, visit))
    }

    fn is_no_smaller_than(&self, set: Set) -> bool {
        f64::from(set.count()) <= self.size
    }
}

/// The receiver, and GetSetRecord of the argument.
fn operands(vm: &mut Vm, args: Args) -> JsResult<(Set, SetLike)> {
    let (this, object) = (Set::this(vm, args)?, args.get(0).expect_object(vm)?);
    let size = object.get(vm, "size")?.to_number(vm)?.trunc();
    if size.is_nan() {
        throw!(vm, TypeError, "The 'size' property must be a number");
    }
    if size < 0.0 {
        throw!(vm, RangeError, "'{size}' is an invalid size");
    }
    let has = object.get(vm, "has")?.expect_callable(vm)?.into();
    let keys = object.get(vm, "keys")?.expect_callable(vm)?.into();
    Ok((this, SetLike { object, size, has, keys }))
}

/// Adds the element if it is wanted, and says to go on.
fn add_if(vm: &mut Vm, is_wanted: bool, set: Set, element: Value) -> JsResult<bool> {
    if is_wanted {
        set.insert(vm, element, element)?;
    }
    Ok(true)
}

fn union(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (this, other) = operands(vm, args)?;
    let (keys, result) = (other.keys(vm)?, copy(vm, this));
    all_of(vm, keys, &mut |vm, element| add_if(vm, true, result, element))?;
    Ok(result.into())
}

fn intersection(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let ((this, other), result) = (operands(vm, args)?, SetData::create(vm));
    if other.is_no_smaller_than(this) {
        all(vm, this, &mut |vm, element| other.has(vm, element).and_then(|has| add_if(vm, has, result, element)))?;
    } else {
        other.all(vm, &mut |vm, element| {
            let has = this.find(vm, element).is_some();
            add_if(vm, has, result, element)
        })?;
    }
    Ok(result.into())
}

fn difference(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (this, other) = operands(vm, args)?;
    let result = copy(vm, this);
    if other.is_no_smaller_than(this) {
        all(vm, result, &mut |vm, element| Ok(!other.has(vm, element)? || result.remove(vm, element)))?;
    } else {
        other.all(vm, &mut |vm, element| {
            result.remove(vm, element);
            Ok(true)
        })?;
    }
    Ok(result.into())
}

fn symmetric_difference(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (this, other) = operands(vm, args)?;
    let (keys, result) = (other.keys(vm)?, copy(vm, this));
    all_of(vm, keys, &mut |vm, element| {
        let is_shared = this.find(vm, element).is_some();
        if is_shared {
            result.remove(vm, element);
        }
        add_if(vm, !is_shared, result, element)
    })?;
    Ok(result.into())
}

fn is_subset_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (this, other) = operands(vm, args)?;
    Ok((other.is_no_smaller_than(this) && all(vm, this, &mut |vm, element| other.has(vm, element))?).into())
}

fn is_superset_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (this, other) = operands(vm, args)?;
    Ok((f64::from(this.count()) >= other.size
        && other.all(vm, &mut |vm, element| Ok(this.find(vm, element).is_some()))?)
    .into())
}

fn is_disjoint_from(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (this, other) = operands(vm, args)?;
    let is_disjoint = match other.is_no_smaller_than(this) {
        true => all(vm, this, &mut |vm, element| Ok(!other.has(vm, element)?)),
        false => other.all(vm, &mut |vm, element| Ok(this.find(vm, element).is_none())),
    };
    is_disjoint.map(Value::from)
}
