//! The methods that turn an array into text.

use super::{this_and_length, this_object};
use crate::builtins::object;
use crate::builtins::string::build;
use crate::runtime::{Args, JsResult, Object, Value, Vm};
use crate::unicode::Units;
use crate::{number, traced};

/// How deep arrays may nest. Each is looked for among all those around it.
const MAX_DEPTH: usize = 10_000;

traced! {
    /// The arrays being joined. As in other engines, one that contains itself gives the empty string there.
    #[derive(Default)]
    struct Joining {
        arrays: Vec<Object>,
    }
}

/// The elements are converted by `toLocaleString` with the `locale` arguments, if there are such.
fn join_with(vm: &mut Vm, object: Object, length: u64, separator: Units, locale: Option<&[Value]>) -> JsResult<Value> {
    let joining = &mut vm.state::<Joining>().arrays;
    if length == 0 || joining.contains(&object) {
        return Ok(vm.names.empty.into());
    }
    if joining.len() == MAX_DEPTH {
        return vm.stack_overflow();
    }
    joining.push(object);
    let result = build(vm, |vm, text| {
        for index in 0..length {
            if index > 0 && !separator.is_empty() {
                text.push_units(separator);
            }
            let element = match object.dense_element(index as usize) {
                None if !object.has_only_dense_elements(vm) => object.get(vm, index)?,
                element => element.unwrap_or_default(),
            };
            match (locale, element.as_int()) {
                _ if element.is_nullish() => {}
                (None, Some(int)) => {
                    text.push_units(Units::Latin1(number::format_int(int, &mut number::Buffer::default()).as_bytes()));
                }
                (None, None) => text.push_units(element.to_string(vm)?.units(vm)),
                (Some(arguments), _) => {
                    // Without Intl, the standard lets a script's own method see no arguments.
                    let method = element.get(vm, "toLocaleString")?;
                    let arguments =
                        if method.as_object().and_then(Object::native_spec).is_some() { arguments } else { &[] };
                    text.push_units(vm.call(method, element, arguments)?.to_string(vm)?.units(vm));
                }
            }
            vm.check_text(text)?;
            vm.poll()?;
        }
        Ok(())
    });
    vm.state::<Joining>().arrays.pop();
    result
}

/// `join` for an array or a typed array whose length has been read.
pub fn join(vm: &mut Vm, object: Object, length: u64, separator: Value) -> JsResult<Value> {
    let separator = match separator.defined() {
        Some(separator) => separator.to_string(vm)?.units(vm),
        None => Units::Latin1(b","),
    };
    vm.check_string_length((length.saturating_sub(1) as usize).saturating_mul(separator.len()))?;
    join_with(vm, object, length, separator, None)
}

/// `toLocaleString` for an array or a typed array whose length has been read.
pub fn to_locale_string(vm: &mut Vm, object: Object, length: u64, args: Args) -> JsResult<Value> {
    join_with(vm, object, length, Units::Latin1(b","), Some(&[args.get(0), args.get(1)]))
}

pub fn join_this(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, length) = this_and_length(vm, args)?;
    join(vm, object, length, args.get(0))
}

pub fn this_to_locale_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, length) = this_and_length(vm, args)?;
    to_locale_string(vm, object, length, args)
}

pub fn to_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let array = this_object(vm, args)?;
    let join = array.get(vm, "join")?;
    if join.is_callable() { vm.call(join, array, &[]) } else { object::to_string(vm, array.into()) }
}
