//! `import`, and how each kind of module looks to the other.

use super::resolve::{self, Style, Target};
use super::{Parsed, commonjs, scan};
use crate::host::{library, system};
use crate::runtime::{
    Args, ErrorKind, FastMap, JsResult, Module, ModuleLoader, ModuleRequest, ModuleStatus, NativeSpec, Object, Value,
    Vm,
};
use crate::sort::Order;
use crate::syntax::Source;
use crate::unicode::Text;
use crate::{throw, traced};

pub static LOADER: ModuleLoader = ModuleLoader { load, import_meta };

traced! {
    #[derive(Default)]
    struct Registry {
        /// By path, with any query that the specifier had.
        modules: FastMap<String, Module>,
        main: Option<Module>,
    }
}

pub fn register_main(vm: &mut Vm, module: Module) {
    let name = std::fs::canonicalize(&module.name).map_or(module.name.clone(), |path| path.to_string_lossy().into());
    let registry = vm.state::<Registry>();
    registry.modules.insert(name, module);
    registry.main = Some(module);
}

pub fn existing_source_module(vm: &mut Vm, path: &str) -> Option<Module> {
    vm.state::<Registry>().modules.get(path).copied().filter(|module| module.code().is_some())
}

/// Fails unless the request has `type: "json"` exactly if it names JSON.
fn check_attributes(vm: &mut Vm, request: &ModuleRequest, name: &str) -> JsResult<()> {
    let is_json = |(key, value): &(Text, Text)| key.units() == "type" && value.units() == "json";
    if let Some((key, value)) = request.attributes.iter().find(|attribute| !is_json(attribute)) {
        throw!(vm, TypeError, "Import attribute \"{key}\" with value \"{value}\" is not supported");
    }
    let (code, problem) = match (name.ends_with(".json"), request.attributes.is_empty()) {
        (true, true) => ("ERR_IMPORT_ATTRIBUTE_MISSING", "needs an import attribute of \"type: json\""),
        (false, false) => ("ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE", "is not of type \"json\""),
        _ => return Ok(()),
    };
    Err(system::coded(vm, ErrorKind::TypeError, code, &format!("Module \"{name}\" {problem}")))
}

fn load(vm: &mut Vm, referrer: &str, request: &ModuleRequest) -> JsResult<Module> {
    let specifier = request.specifier.to_string();
    let target = resolve::resolve(vm, referrer, &specifier, Style::Import)?;
    let name = match &target {
        Target::Builtin(name) => &format!("node:{name}"),
        Target::File(path) => path,
    };
    check_attributes(vm, request, name)?;
    let query = specifier.find(['?', '#']).filter(|&start| start > 0).map_or("", |start| &specifier[start..]);
    let key = format!("{name}{query}");
    if let Some(&module) = vm.state::<Registry>().modules.get(&key) {
        return Ok(module);
    }
    let module = match &target {
        Target::Builtin(builtin) => {
            let exports = library::load(vm, builtin)?;
            let keys = exports.to_object(vm)?.enumerable_names(vm)?.dense_elements(vm).to_vec();
            let names = keys.iter().map(|name| Ok(name.to_string(vm)?.to_rust(vm))).collect::<JsResult<_>>()?;
            facade(vm, name, names, exports)
        }
        Target::File(path) => match super::parse_file(vm, path)? {
            (_, Parsed::Module(module)) => module,
            (_, Parsed::Json(_)) => {
                let value = commonjs::load(vm, path, Value::UNDEFINED)?;
                Module::with_default_export(vm, path, value)
            }
            (source, _) => {
                let mut names = vec!["module.exports".into()];
                add_export_names(vm, &source, &mut names, &mut Vec::new())?;
                facade(vm, path, names, Value::UNDEFINED)
            }
        },
    };
    vm.state::<Registry>().modules.insert(key, module);
    Ok(module)
}

/// Finds what a CommonJS file exports without running it, since it must not run before its turn.
fn add_export_names(vm: &mut Vm, source: &Source, names: &mut Vec<String>, seen: &mut Vec<String>) -> JsResult<()> {
    vm.check_native_stack()?;
    seen.push(source.name.clone());
    let found = scan::exports(&source.text);
    names.extend(found.names);
    for specifier in found.reexports {
        let result = resolve::resolve(vm, &source.name, &specifier, Style::Require);
        if let Ok(Target::File(path)) = vm.outcome(result)?
            && !seen.contains(&path)
            && let Ok(source) = super::read_source(vm, path.as_ref())
        {
            add_export_names(vm, &source, names, seen)?;
        }
    }
    Ok(())
}

/// A module whose default export is `exports`, or if that is `undefined`, what requiring the named file gives.
fn facade(vm: &mut Vm, name: &str, mut names: Vec<String>, exports: Value) -> Module {
    fn evaluate(vm: &mut Vm, module: Module, data: Value) -> JsResult<()> {
        let (names, exports) = (data.get(vm, "names")?.to_argument_list(vm)?, data.get(vm, "exports")?);
        let exports = exports.defined().map_or_else(|| commonjs::load(vm, &module.name, Value::UNDEFINED), Ok)?;
        for name in names.iter().filter_map(Value::as_string) {
            let text = name.units(vm);
            let value = match exports.as_object() {
                _ if text == "default" || text == "module.exports" => exports,
                Some(object) => {
                    let result = object.get(vm, name);
                    vm.outcome(result)?.unwrap_or_default()
                }
                None => Value::UNDEFINED,
            };
            module.set_export(vm, &text.into(), value);
        }
        Ok(())
    }
    names.push("default".into());
    names.order();
    names.dedup();
    let list = system::strings(vm, &names);
    let data = library::record(vm, &[("names", list), ("exports", exports)]);
    Module::synthetic(vm, name, names.iter().map(|name| name.as_str().into()).collect(), evaluate, data.into())
}

/// What `require` gives for an ES module.
pub fn require(vm: &mut Vm, module: Module) -> JsResult<Value> {
    vm.state::<Registry>().modules.insert(module.name.clone(), module);
    module.link(vm)?;
    let refusal = match module.status() {
        ModuleStatus::Evaluating => Some(("ERR_REQUIRE_CYCLE_MODULE", "in a cycle")),
        _ if module.is_graph_async() => {
            Some(("ERR_REQUIRE_ASYNC_MODULE", "with top-level await; use import() instead"))
        }
        _ => None,
    };
    if let Some((code, reason)) = refusal {
        return Err(system::coded(
            vm,
            ErrorKind::Error,
            code,
            &format!("Cannot require() ES Module {} {reason}", module.name),
        ));
    }
    let promise = module.evaluate(vm)?;
    promise.mark_handled();
    if let Some(Err(error)) = promise.outcome() {
        return Err(vm.throw(error));
    }
    let namespace = module.namespace(vm)?;
    match namespace.get_if_present(vm, "module.exports")? {
        Some(exports) => Ok(exports),
        None => Ok(namespace.into()),
    }
}

fn import_meta(vm: &mut Vm, module: Module, meta: Object) -> JsResult<()> {
    static RESOLVE: NativeSpec = NativeSpec::new("resolve", 1, meta_resolve);
    let directory = resolve::directory_of(&module.name);
    let path = directory.join(module.name.rsplit('/').next().unwrap_or_default());
    let (directory, path) = (directory.to_string_lossy(), path.to_string_lossy());
    let [directory, url, path] =
        [&*directory, &resolve::file_url(&path), &path].map(|text| Value::from(vm.string(text)));
    let (main, resolve) = (vm.state::<Registry>().main == Some(module), vm.new_native(&RESOLVE, [path; 2]));
    let fields =
        [("dirname", directory), ("filename", path), ("main", main.into()), ("resolve", resolve.into()), ("url", url)];
    fields.into_iter().try_for_each(|(name, value)| meta.set(vm, name, value))
}

fn meta_resolve(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (referrer, specifier) = (args.data(vm)[0].to_string(vm)?.to_rust(vm), args.get(0).to_string(vm)?.to_rust(vm));
    let url = if specifier.starts_with(['.', '/']) {
        let path = resolve::normalize(&resolve::directory_of(&referrer).join(resolve::url_path(&specifier)));
        resolve::file_url(&path.to_string_lossy()) + if specifier.ends_with('/') { "/" } else { "" }
    } else {
        match resolve::resolve(vm, &referrer, &specifier, Style::Import)? {
            Target::Builtin(name) => format!("node:{name}"),
            Target::File(path) => resolve::file_url(&path),
        }
    };
    Ok(vm.string(&url).into())
}
