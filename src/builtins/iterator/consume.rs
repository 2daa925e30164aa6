//! The methods of `Iterator.prototype` that use an iterator up.

use super::{check_count, expect_integral, open_receiver};
use crate::builtins::hosted::Script;
use crate::runtime::{
    Args, Attrs, Inline, Intrinsic, IteratorRecord, JsResult, Member, NativeSpec, Object, Property, Typed, Value, Vm,
    WellKnown,
};

pub static LOOPS: Script = Script {
    text: include_str!("consume.js"),
    helpers: &[
        Member::method("iterableFor", 2, iterable_for),
        Member::Intrinsic("TypeError", Intrinsic::TypeError, Attrs::NONE),
    ],
};

/// `(iterator, callback)`: checks both, and gives something that `for-of` takes the iterator from.
fn iterable_for(vm: &mut Vm, args: Args) -> JsResult<Value> {
    static OPEN: NativeSpec = NativeSpec::new("", 0, |vm, args| Ok(args.data(vm)[0]));
    let (iterator, key) = (args.get(0).expect_object(vm)?, vm.key(WellKnown::Iterator));
    args.get(1)
        .expect_callable(vm)
        .map_err(|throw| IteratorRecord::closable(iterator.into()).close_after(vm, throw))?;
    let method = vm.try_shared(iterator, key).flatten().and_then(|method| method.as_object()?.native_spec());
    if method.is_some_and(|method| matches!(method.typed, Typed::Inline(Inline::This))) {
        return Ok(iterator.into());
    }
    let (iterable, open) = (Object::new(vm, None, ()), vm.new_native(&OPEN, [iterator.into(); 2]));
    iterable.add(vm, key, Property::data(open, Attrs::ALL));
    Ok(iterable.into())
}

pub fn includes(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (mut source, mut skipped) = open_receiver(vm, args, |vm| {
        let skipped = expect_integral(vm, args.get(1).defined().unwrap_or(Value::int(0)))?;
        check_count(vm, skipped)
    })?;
    while let Some(value) = source.step(vm)? {
        if skipped <= 0.0 && value.same_value_zero(vm, args.get(0)) {
            return source.close(vm).map(|()| Value::TRUE);
        }
        skipped -= 1.0;
        vm.poll()?;
    }
    Ok(Value::FALSE)
}

pub fn to_array(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let ((source, ()), array) = (open_receiver(vm, args, |_| Ok(()))?, vm.new_array(&[]));
    source.append_to(vm, array).map(|()| array.into())
}
