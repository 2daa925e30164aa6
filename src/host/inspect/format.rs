//! `util.format`, which is what `console.log` does with its arguments.

use super::primitive::number_text;
use super::{Options, inspect};
use crate::builtins::json::stringify_json;
use crate::number;
use crate::runtime::{Intrinsic, JsResult, Value, Vm, WellKnown};
use crate::unicode::{Text, Units};

const PERCENT: u16 = b'%' as u16;

/// The values must stay alive by themselves, as a native's arguments do.
pub fn format(vm: &mut Vm, out: &mut Text, values: &[Value], options: Options) -> JsResult<()> {
    let mut rest = values.iter().copied();
    if let [first, _, ..] = values
        && let Some(template) = first.as_string()
    {
        rest.next();
        let template = template.units(vm);
        substitute(vm, out, template, &mut rest, options)?;
    }
    let first = values.len() - rest.len();
    for (index, value) in (first..).zip(rest) {
        if index > 0 {
            out.push(b' '.into());
        }
        match (value.as_string(), value.as_number()) {
            (Some(string), _) => out.push_units(string.units(vm)),
            (_, Some(number)) if !options.colors => out.push_str(number_text(number, &mut number::Buffer::default())),
            _ => out.push_str(&inspect(vm, value, options)?),
        }
        vm.check_string_length(out.len())?;
    }
    Ok(())
}

fn substitute(
    vm: &mut Vm,
    out: &mut Text,
    template: Units,
    values: &mut dyn Iterator<Item = Value>,
    options: Options,
) -> JsResult<()> {
    let (mut copied, mut index) = (0, 0);
    while index + 1 < template.len() {
        if template.at(index) != PERCENT {
            index += 1;
            continue;
        }
        let letter = u8::try_from(template.at(index + 1)).unwrap_or(0);
        let value = if b"sdifjoOc".contains(&letter) { values.next() } else { None };
        if value.is_some() || letter == b'%' {
            out.push_units(template.slice(copied..index));
            match value {
                Some(value) => convert(vm, out, letter, value, options)?,
                None => out.push(PERCENT),
            }
            vm.check_string_length(out.len())?;
            copied = index + 2;
        }
        index += 2;
    }
    out.push_units(template.slice(copied..template.len()));
    Ok(())
}

fn convert(vm: &mut Vm, out: &mut Text, letter: u8, value: Value, options: Options) -> JsResult<()> {
    let plain = Options { colors: false, ..options };
    let mut parse = |which| {
        let parser = vm.intrinsic(which);
        vm.call(parser, Value::UNDEFINED, &[value])
    };
    let (shown, options) = match letter {
        b'c' => return Ok(()),
        b'O' => (value, options),
        b'o' => (value, Options { depth: 4.0, show_hidden: true, ..options }),
        b'd' | b'i' if value.as_bigint().is_some() => (value, plain),
        b'd' | b'i' | b'f' if value.as_symbol().is_some() => (Value::NAN, plain),
        b'i' => (parse(Intrinsic::ParseInt)?, plain),
        b'f' => (parse(Intrinsic::ParseFloat)?, plain),
        b'd' => (value.to_number(vm)?.into(), plain),
        b'j' => {
            let text =
                stringify_json(vm, value, Value::UNDEFINED, Value::UNDEFINED)?.map(Value::from).unwrap_or_default();
            return text.to_string(vm).map(|text| out.push_units(text.units(vm)));
        }
        _ if value.is_string() || value.is_callable() || spells_itself(vm, value)? => {
            return value.to_string(vm).map(|text| out.push_units(text.units(vm)));
        }
        _ => (value, Options { depth: 0.0, ..plain }),
    };
    out.push_str(&inspect(vm, shown, options)?);
    Ok(())
}

/// Whether the value is an object that a script has given its own conversion to a string.
fn spells_itself(vm: &mut Vm, value: Value) -> JsResult<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    let methods = [object.get(vm, "toString")?, object.get(vm, WellKnown::ToPrimitive)?];
    Ok(methods.iter().any(|method| method.as_object().is_some_and(|method| method.as_closure().is_some())))
}
