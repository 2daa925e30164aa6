//! Symbol.

use crate::runtime::{
    Args, Attrs, Builtin, Intrinsic, JsResult, JsString, Member, NativeSpec, Object, Property, Symbol, SymbolKind,
    Value, Vm, WellKnown,
};
use crate::{error, throw, traced};

/// The well-known symbols come first, so that a member's position tells which one it is.
const MEMBERS: [Member; WellKnown::ALL.len() + 3] = {
    let mut members = [Member::prototype(Intrinsic::SymbolPrototype); _];
    let mut index = 0;
    while index < WellKnown::ALL.len() {
        members[index] = Member::Lazy(WellKnown::ALL[index].1, well_known, Attrs::NONE);
        index += 1;
    }
    members[index + 1] = Member::method("for", 1, registered);
    members[index + 2] = Member::method("keyFor", 1, key_for);
    members
};

pub static SYMBOL: Builtin = Builtin::constructor(NativeSpec::new("Symbol", 0, symbol), &MEMBERS);

pub static PROTOTYPE: Builtin = Builtin::object(&[
    Member::constructor(Intrinsic::Symbol),
    Member::method("toString", 0, to_string),
    Member::method("valueOf", 0, value_of),
    Member::getter("get description", description),
    Member::tag("Symbol"),
    Member::Method(NativeSpec::new("[Symbol.toPrimitive]", 1, value_of), Attrs::CONFIGURABLE),
]);

traced! {
    /// An object whose properties are the symbols of `Symbol.for`.
    #[derive(Default)]
    struct Registry {
        symbols: Option<Object>,
    }
}

fn well_known(vm: &mut Vm, position: Value) -> Value {
    vm.well_known(WellKnown::ALL[position.as_int().unwrap_or(0) as usize].0).into()
}

fn symbol(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if args.new_target().is_some() {
        throw!(vm, TypeError, "Symbol is not a constructor");
    }
    let description = args.get(0).defined().map(|description| description.to_string(vm)).transpose()?;
    Ok(Symbol::new(vm, description, SymbolKind::Unique).into())
}

fn registered(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let name = args.get(0).to_string(vm)?;
    Ok(registered_symbol(vm, name).into())
}

/// `Symbol.for`.
pub fn registered_symbol(vm: &mut Vm, name: JsString) -> Symbol {
    let symbols = vm.state::<Registry>().symbols.unwrap_or_else(|| Object::new(vm, None, ()));
    vm.state::<Registry>().symbols = Some(symbols);
    let key = vm.key(name);
    if let Some(symbol) = symbols.ordinary_get_own_property(vm, key).and_then(|known| known.value.as_symbol()) {
        return symbol;
    }
    let symbol = Symbol::new(vm, Some(name), SymbolKind::Registered);
    symbols.add(vm, name, Property::data(symbol, Attrs::ALL));
    symbol
}

fn key_for(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let symbol = args.get(0).as_symbol().ok_or_else(|| args.get(0).is_not(vm, "a symbol"))?;
    Ok(symbol.description().filter(|_| symbol.is_registered()).map(Value::from).unwrap_or_default())
}

/// ThisSymbolValue.
fn this_symbol(vm: &mut Vm, args: Args) -> JsResult<Symbol> {
    let name = || args.callee().native_spec().map_or("", |spec| spec.name).trim_start_matches("get ");
    let symbol = args.this().unwrapped(vm).as_symbol();
    symbol.ok_or_else(|| error!(vm, TypeError, "Symbol.prototype.{} requires that 'this' be a Symbol", name()))
}

/// SymbolDescriptiveString.
pub fn descriptive_string(vm: &mut Vm, symbol: Symbol) -> JsResult<JsString> {
    let (open, close) = (vm.static_string("Symbol("), vm.string(")"));
    open.concat(vm, symbol.description().unwrap_or(vm.names.empty))?.concat(vm, close)
}

fn to_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    this_symbol(vm, args).and_then(|symbol| descriptive_string(vm, symbol)).map(Value::from)
}

fn value_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    this_symbol(vm, args).map(Value::from)
}

fn description(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(this_symbol(vm, args)?.description().map(Value::from).unwrap_or_default())
}
