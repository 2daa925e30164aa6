//! What the methods in `loops.js` need from Rust.

use super::{collect, copy_into, create, create_of_length, length_of};
use crate::builtins::array::{BIND_CALLBACK, IS_ARRAY, LOOPS_TEXT};
use crate::builtins::hosted::Script;
use crate::runtime::{Args, Attrs, Intrinsic, JsResult, Member, TypedArray, Value, Vm};

pub static LOOPS: Script = Script {
    text: include_str!("loops.js"),
    helpers: &[
        BIND_CALLBACK,
        Member::method("lengthOf", 1, |vm, args| {
            args.get(0).expect_object(vm).and_then(|items| length_of(vm, items)).map(Value::from)
        }),
        Member::method("copyAll", 3, |vm, args| {
            let (target, items, len) =
                (first_array(vm, args)?, args.get(1).expect_object(vm)?, args.get(2).to_length(vm)?);
            copy_into(vm, target, 0, items, len as usize).map(|()| target.into())
        }),
        Member::method("validLength", 1, valid_length),
        Member::method("expectConstructor", 1, |vm, args| args.get(0).expect_constructor(vm).map(Value::from)),
        Member::method("collect", 1, |vm, args| collect(vm, args.get(0), false).map(Value::from)),
        Member::method("create", 2, |vm, args| {
            let constructor = args.get(0).expect_object(vm)?;
            create(vm, constructor, args.rest(1)).map(Value::from)
        }),
        Member::method("createOfLength", 2, |vm, args| {
            let (model, len) = (first_array(vm, args)?, args.get(1).to_length(vm)?);
            create_of_length(vm, model, len as usize).map(Value::from)
        }),
        // Without a prototype, no setter sees what is appended.
        Member::method("newList", 0, |vm, _| Ok(vm.new_array(&[]).into_orphan(vm).into())),
        Member::method("createFromList", 2, create_from_list),
        Member::Intrinsic("TypeError", Intrinsic::TypeError, Attrs::NONE),
    ],
};

/// The searches of arrays differ only in how they find the length, which is also where the receiver is checked.
pub static SEARCHES: Script = Script {
    text: LOOPS_TEXT,
    helpers: &[
        IS_ARRAY,
        BIND_CALLBACK,
        Member::method("toObject", 1, |_, args| Ok(args.get(0))),
        Member::method("lengthOf", 1, valid_length),
    ],
};

fn valid_length(vm: &mut Vm, args: Args) -> JsResult<Value> {
    first_array(vm, args)?.checked_len(vm).map(Value::from)
}

fn first_array(vm: &mut Vm, args: Args) -> JsResult<TypedArray> {
    TypedArray::of(args.get(0)).ok_or_else(|| args.get(0).is_not(vm, "a typed array"))
}

/// `(model, list)`.
fn create_from_list(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (model, list) = (first_array(vm, args)?, args.get(1).expect_object(vm)?);
    let len = list.length_of_array_like(vm)? as usize;
    let result = create_of_length(vm, model, len)?;
    copy_into(vm, result, 0, list, len).map(|()| result.into())
}
