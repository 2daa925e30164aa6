//! The methods that depend on the locale, which is `en-US`.

use super::{this_string, transform};
use crate::builtins::locale::{Options, check_locale};
use crate::runtime::{Args, JsResult, Value, Vm};
use crate::unicode::{Case, Collator};

pub fn compare(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (string, other) = (this_string(vm, args)?, args.get(0).to_string(vm)?);
    let collator = if args.len() > 1 { collator(vm, args.get(1), args.get(2))? } else { Collator::default() };
    Ok(Value::int(collator.compare(string.units(vm), other.units(vm)) as i32))
}

fn collator(vm: &mut Vm, locales: Value, options: Value) -> JsResult<Collator> {
    check_locale(vm, locales)?;
    let options = Options::new(vm, options)?;
    options.choice(vm, "usage", &["sort", "search"])?;
    options.require_defaults(vm, &[("collation", "default")])?;
    let numeric = options.flag(vm, "numeric")? == Some(true);
    let upper_first = options.choice(vm, "caseFirst", &["upper", "lower", "false"])? == Some("upper");
    let sensitivity = options.choice(vm, "sensitivity", &["base", "accent", "case", "variant"])?;
    Ok(Collator {
        numeric,
        accents_matter: !matches!(sensitivity, Some("base" | "case")),
        case_matters: !matches!(sensitivity, Some("base" | "accent")),
        upper_first,
        ignore_punctuation: options.flag(vm, "ignorePunctuation")? == Some(true),
    })
}

pub fn change_case(vm: &mut Vm, args: Args, case: Case) -> JsResult<Value> {
    let converted = transform::change_case(vm, args, case)?;
    check_locale(vm, args.get(0)).map(|()| converted)
}
