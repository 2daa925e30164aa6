//! Iteration by code points, §22.1.5.

use super::this_string;
use crate::runtime::{Args, Builtin, Intrinsic, JsResult, JsString, Member, Typed, Value, Vm};
use crate::{class, throw, traced};

traced! {
    #[derive(Clone, Copy)]
    pub struct CodePoints {
        pub string: JsString,
        pub position: usize,
    }
}

class!(CodePoints, "String Iterator");

pub static ITERATOR_PROTOTYPE: Builtin = Builtin::object(&[
    Member::typed("next", 0, |vm, args| step(vm, args.this()).map(|step| vm.step_result(step)), Typed::Step(step)),
    Member::tag("String Iterator"),
])
.inheriting(Some(Intrinsic::IteratorPrototype));

pub fn iterate(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    Ok(vm.new_instance(Intrinsic::StringIteratorPrototype, CodePoints { string, position: 0 }).into())
}

fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    let Some(&CodePoints { string, position }) = this.as_object().and_then(|this| this.data(vm)) else {
        let receiver = this.describe(vm);
        throw!(vm, TypeError, "Method String Iterator.prototype.next called on incompatible receiver {receiver}");
    };
    let Some(point) = string.units(vm).code_point_at(position) else { return Ok(None) };
    let (character, length) = match u16::try_from(point) {
        Ok(unit) => (vm.char_string(unit), 1),
        Err(_) => (string.substring(vm, position..position + 2), 2),
    };
    if let Some(iterator) = this.as_object().and_then(|this| this.data_mut::<CodePoints>(vm)) {
        iterator.position += length;
    }
    Ok(Some(character.into()))
}
