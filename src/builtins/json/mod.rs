//! The JSON object (§25.5).

mod parse;
mod revive;
mod scan;
mod stringify;
mod syntax_error;

pub use parse::parse_json;
pub use stringify::stringify_json;

use crate::runtime::{Args, Attrs, Builtin, JsResult, JsString, Member, Object, Property, Value, Vm};
use crate::{class, throw, traced};

pub static JSON: Builtin = Builtin::object(&[
    Member::method("parse", 2, parse),
    Member::method("stringify", 3, |vm, args| {
        Ok(stringify_json(vm, args.get(0), args.get(1), args.get(2))?.map(Value::from).unwrap_or_default())
    }),
    Member::method("rawJSON", 1, raw_json),
    Member::method("isRawJSON", 1, |_, args| Ok(args.get(0).as_object().is_some_and(Object::is::<RawJson>).into())),
    Member::tag("JSON"),
]);

traced! {
    struct RawJson {
        text: JsString,
    }
}

class!(RawJson, "Object");

fn parse(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let text = args.get(0).to_string(vm)?;
    if args.get(1).is_callable() {
        return revive::parse_and_revive(vm, text, args.get(1));
    }
    let units = text.units(vm);
    parse_json(vm, units)
}

fn raw_json(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let text = args.get(0).to_string(vm)?;
    let units = text.units(vm);
    let is_padded = [units.iter().next(), units.iter().next_back()].into_iter().flatten().any(scan::is_space);
    if is_padded || parse_json(vm, units)?.is_object() {
        throw!(vm, SyntaxError, "Invalid value for JSON.rawJSON");
    }
    let raw = Object::new(vm, None, RawJson { text });
    raw.add(vm, "rawJSON", Property::data(text, Attrs::ENUMERABLE));
    raw.ordinary_prevent_extensions(vm);
    Ok(raw.into())
}
