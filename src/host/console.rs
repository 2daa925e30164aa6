//! `console` and `print`.

use super::Stream;
use crate::runtime::{Args, ErrorData, JsResult, Member, Value, Vm};
use crate::unicode::Text;

pub static MEMBERS: &[Member] = &[
    Member::method("log", 0, |vm, args| log(vm, args, Stream::Out)),
    Member::method("error", 0, |vm, args| log(vm, args, Stream::Err)),
];

pub fn inspect(vm: &mut Vm, value: Value) -> JsResult<String> {
    Ok(match value.as_object() {
        Some(error) if error.is::<ErrorData>() => error.get(vm, "stack")?.to_string(vm)?.to_rust(vm),
        _ if value.as_symbol().is_some() => value.describe(vm),
        _ if value.as_bigint().is_some() => value.to_string(vm)?.to_rust(vm) + "n",
        _ if value == Value::double(-0.0) => "-0".into(),
        _ => value.to_string(vm)?.to_rust(vm),
    })
}

fn log(vm: &mut Vm, args: Args, stream: Stream) -> JsResult<Value> {
    let parts = args.as_slice().iter().map(|&value| inspect(vm, value)).collect::<JsResult<Vec<_>>>()?;
    stream.write((parts.join(" ") + "\n").as_bytes());
    Ok(Value::UNDEFINED)
}

/// As in engine shells: the arguments as strings, with spaces between them.
pub fn print(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let mut line = Text::new();
    for (index, argument) in args.as_slice().iter().enumerate() {
        line.push_str(if index == 0 { "" } else { " " });
        line.push_units(argument.to_string(vm)?.units(vm));
    }
    Stream::Out.write_line(line.units());
    Ok(Value::UNDEFINED)
}
