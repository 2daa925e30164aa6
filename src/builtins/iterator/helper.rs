//! Iterator helper objects (section 27.1.2): lazy iterators that behave as generators would.

use std::cell::Cell;

use super::incompatible_receiver;
use crate::runtime::{Args, Builtin, Instance, Intrinsic, IteratorRecord, JsResult, List, Member, Typed, Value, Vm};
use crate::{class, throw, traced, untraced};

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::typed("next", 0, |vm, args| step(vm, args.this()).map(|step| vm.step_result(step)), Typed::Step(step)),
    Member::method("return", 0, close),
    Member::tag("Iterator Helper"),
])
.inheriting(Some(Intrinsic::IteratorPrototype));

/// Produces a helper's next value. If it throws, the iterators that are still open are closed.
pub(super) type Advance = fn(&mut Vm, Helper) -> JsResult<Option<Value>>;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Fresh,
    Suspended,
    Running,
    Done,
}

untraced!(Advance, State);

traced! {
    pub(super) struct HelperData {
        advance: Advance,
        state: Cell<State>,
        pub source: Cell<IteratorRecord>,
        /// Further iterators, each as two values. They are closed before the source, from last to first.
        pub others: Option<List>,
        /// These two are for `advance`.
        pub argument: Value,
        pub count: Cell<f64>,
    }
}

class!(HelperData, "Iterator Helper");

pub(super) type Helper = Instance<HelperData>;

impl HelperData {
    pub fn new(source: IteratorRecord, advance: Advance) -> HelperData {
        let (state, source) = (State::Fresh.into(), source.into());
        HelperData { advance, state, source, others: None, argument: Value::UNDEFINED, count: Cell::default() }
    }

    pub fn with(self, argument: impl Into<Value>, count: f64) -> HelperData {
        HelperData { argument: argument.into(), count: count.into(), ..self }
    }

    pub fn with_others(self, others: List) -> HelperData {
        HelperData { others: Some(others), ..self }
    }

    pub fn finish(self, vm: &mut Vm) -> JsResult<Value> {
        Ok(vm.new_instance(Intrinsic::IteratorHelperPrototype, self).into())
    }

    /// The next value of the source.
    #[inline]
    pub fn pull(&self, vm: &mut Vm) -> JsResult<Option<Value>> {
        let mut source = self.source.get();
        let value = source.step(vm);
        self.source.set(source);
        value
    }

    /// Calls the function in `argument` with a value and its index.
    #[inline]
    pub fn apply(&self, vm: &mut Vm, value: Value) -> JsResult<Value> {
        vm.call(self.argument, Value::UNDEFINED, &[value, self.count.replace(self.count.get() + 1.0).into()])
    }

    /// Closes every iterator that is still open.
    pub fn close(&self, vm: &mut Vm, result: JsResult<()>) -> JsResult<()> {
        let result = self.others.map_or(result, |others| close_all(vm, others, result));
        close_one(vm, self.source.get(), result)
    }
}

/// Has `operation` work on the iterator with this index in a list of them.
pub(super) fn with_record<R>(
    vm: &mut Vm,
    list: List,
    index: usize,
    operation: impl FnOnce(&mut IteratorRecord, &mut Vm) -> R,
) -> R {
    let field = |offset| list.get(2 * index + offset).unwrap_or_default();
    let mut record = IteratorRecord { iterator: field(0), next: field(1) };
    let result = operation(&mut record, vm);
    list.set(vm, 2 * index, record.iterator);
    list.set(vm, 2 * index + 1, record.next);
    result
}

/// IteratorClose, which leaves an earlier error in place.
pub(super) fn close_one(vm: &mut Vm, record: IteratorRecord, result: JsResult<()>) -> JsResult<()> {
    result.map_err(|throw| record.close_after(vm, throw)).and_then(|()| record.close(vm))
}

/// IteratorCloseAll.
pub(super) fn close_all(vm: &mut Vm, list: List, result: JsResult<()>) -> JsResult<()> {
    (0..list.len() / 2).rev().fold(result, |result, index| {
        with_record(vm, list, index, |record, vm| close_one(vm, std::mem::take(record), result))
    })
}

fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    let Some(helper) = Helper::from_value(this) else {
        return Err(incompatible_receiver(vm, this, "Iterator Helper", "next"));
    };
    match helper.state.get() {
        State::Done => return Ok(None),
        State::Running => throw!(vm, TypeError, "Generator is already running"),
        State::Fresh | State::Suspended => helper.state.set(State::Running),
    }
    let result = (helper.advance)(vm, helper).or_else(|throw| helper.close(vm, Err(throw)).map(|()| None));
    helper.state.set(if matches!(result, Ok(Some(_))) { State::Suspended } else { State::Done });
    result
}

fn close(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let helper = Helper::this(vm, args)?;
    match helper.state.get() {
        State::Done => return Ok(vm.step_result(None)),
        State::Running => throw!(vm, TypeError, "Generator is already running"),
        State::Fresh => helper.state.set(State::Done),
        State::Suspended => helper.state.set(State::Running),
    }
    let result = helper.close(vm, Ok(()));
    helper.state.set(State::Done);
    result.map(|()| vm.step_result(None))
}
