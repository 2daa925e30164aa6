//! `require` and `module`.

use std::path::Path;

use super::resolve::{self, Style, Target};
use super::{Parsed, esm};
use crate::builtins::json::parse_json;
use crate::host::encoding::Encoding;
use crate::host::{library, system};
use crate::runtime::{
    Args, Attrs, Code, FastMap, JsResult, Member, NativeSpec, Object, Property, PropertyKey, Value, Vm,
};
use crate::syntax::Source;
use crate::{error, traced, untraced};

pub const PARAMETERS: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];

/// What each specifier has come to in each file, which spares a repeated `require` its system calls.
#[derive(Default)]
struct Resolved(FastMap<(String, String), Target>);

untraced!(Resolved);

traced! {
    #[derive(Default)]
    struct Registry {
        /// `require.cache`, which scripts may edit.
        cache: Option<Object>,
        main: Value,
        resolved: Resolved,
    }
}

pub static NATIVES: &[Member] = &[
    Member::method("createRequire", 1, |vm, args| {
        let name = args.get(0).to_string(vm)?.to_rust(vm);
        let name = if name.starts_with("file:") { resolve::url_path(&name).to_string_lossy().into() } else { name };
        let name = if name.ends_with('/') { name + "index.js" } else { name };
        let module = new_module(vm, &name, Value::UNDEFINED);
        module.get(vm, "require")
    }),
    Member::Lazy("builtinModules", |vm, _| system::strings(vm, library::public_names()), Attrs::ALL),
    Member::Lazy("cache", |vm, _| cache(vm).into(), Attrs::ALL),
];

fn cache(vm: &mut Vm) -> Object {
    let cache = vm.state::<Registry>().cache.unwrap_or_else(|| Object::new(vm, None, ()));
    *vm.state::<Registry>().cache.insert(cache)
}

fn key(vm: &mut Vm, path: &str) -> PropertyKey {
    let path = vm.string(path);
    vm.key(path)
}

fn new_module(vm: &mut Vm, path: &str, parent: Value) -> Object {
    static REQUIRE: NativeSpec = NativeSpec::new("require", 1, require);
    static RESOLVE: NativeSpec = NativeSpec::new("resolve", 2, require_resolve);
    let name = Value::from(vm.string(path));
    let directory = vm.string(&*Path::new(path).parent().unwrap_or(Path::new("")).to_string_lossy()).into();
    let (exports, children) = (vm.new_object().into(), vm.new_array(&[]).into());
    let fields = [
        ("id", name),
        ("path", directory),
        ("exports", exports),
        ("filename", name),
        ("loaded", Value::FALSE),
        ("children", children),
    ];
    let module = library::record(vm, &fields);
    let search_paths = |vm: &mut Vm, directory: Value| {
        let directory = directory.as_string().map(|directory| directory.to_rust(vm)).unwrap_or_default();
        system::strings(vm, resolve::search_paths(directory.as_ref()).map(|path| path.to_string_lossy().into_owned()))
    };
    let paths = Property::lazy(vm, search_paths, directory, Attrs::ALL);
    module.add(vm, "paths", paths);

    let [require, resolve] = [&REQUIRE, &RESOLVE].map(|spec| vm.new_native(spec, [name, module.into()]));
    let main = Property::lazy(vm, |vm, _| vm.state::<Registry>().main, Value::UNDEFINED, Attrs::ALL);
    let cache = cache(vm);
    require.realize(vm);
    require.add(vm, "resolve", Property::data(resolve, Attrs::ALL));
    require.add(vm, "main", main);
    require.add(vm, "cache", Property::data(cache, Attrs::ALL));
    module.add(vm, "parent", Property::data(parent, Attrs::HIDDEN));
    module.add(vm, "require", Property::data(require, Attrs::HIDDEN));
    module
}

/// The values of [`PARAMETERS`].
fn arguments(vm: &mut Vm, module: Object) -> [Value; 5] {
    [Some("exports"), Some("require"), None, Some("filename"), Some("path")]
        .map(|name| name.and_then(|name| module.peek(vm, name)).unwrap_or(module.into()))
}

fn require(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let [referrer, parent] = args.data(vm);
    let request = (referrer.to_string(vm)?.to_rust(vm), system::text(vm, "id", args.get(0))?);
    let target = match vm.state::<Registry>().resolved.0.get(&request) {
        Some(target) => target.clone(),
        None => {
            let target = resolve::resolve(vm, &request.0, &request.1, Style::Require)?;
            vm.state::<Registry>().resolved.0.insert(request, target.clone());
            target
        }
    };
    match target {
        Target::Builtin(name) => library::load(vm, name),
        Target::File(path) => load(vm, &path, parent),
    }
}

fn require_resolve(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let specifier = system::text(vm, "request", args.get(0))?;
    let mut referrers = vec![args.data(vm)[0].to_string(vm)?.to_rust(vm)];
    if let Some(paths) =
        args.get(1).as_object().map(|options| options.get(vm, "paths")).transpose()?.and_then(Value::defined)
    {
        let referrer = |vm: &mut Vm, path| system::text(vm, "paths", path).map(|path| path + "/index.js");
        referrers = paths.to_argument_list(vm)?.iter().map(|path| referrer(vm, path)).collect::<JsResult<_>>()?;
    }
    let mut failure = Value::UNDEFINED;
    for referrer in referrers {
        let result = resolve::resolve(vm, &referrer, &specifier, Style::Require);
        match vm.outcome(result)? {
            Ok(Target::Builtin(_)) => return Ok(args.get(0)),
            Ok(Target::File(path)) => return Ok(vm.string(&path).into()),
            Err(error) => failure = error,
        }
    }
    Err(vm.throw(failure))
}

/// The exports of a file, which runs unless it has already.
pub fn load(vm: &mut Vm, path: &str, parent: Value) -> JsResult<Value> {
    let key = key(vm, path);
    if let Some(module) = cache(vm).get(vm, key)?.defined() {
        return module.get(vm, "exports");
    }
    let parsed = match esm::existing_source_module(vm, path) {
        Some(module) => Parsed::Module(module),
        None => super::parse_file(vm, path)?.1,
    };
    let module = new_module(vm, path, parent);
    if let Some(children) = parent.as_object().and_then(|parent| parent.peek(vm, "children")?.as_object()) {
        let len = children.length_of_array_like(vm)?;
        children.set(vm, len, module)?;
    }
    run(vm, path, module, parsed)
}

fn run(vm: &mut Vm, path: &str, module: Object, parsed: Parsed) -> JsResult<Value> {
    let (cache, key) = (cache(vm), key(vm, path));
    cache.set(vm, key, module)?;
    let result = match parsed {
        Parsed::CommonJs(info) | Parsed::Script(info) => {
            let code = Code::new(vm, info, vm.realm);
            let (body, arguments) = (vm.new_closure(code, Value::UNDEFINED), arguments(vm, module));
            vm.call(body, arguments[0], &arguments).map(drop)
        }
        Parsed::Json(source) => json_value(vm, &source).and_then(|value| module.set(vm, "exports", value)),
        Parsed::Module(record) => esm::require(vm, record).and_then(|value| module.set(vm, "exports", value)),
    };
    result.map_err(|throw| vm.rethrow_after(throw, |vm| cache.delete(vm, key)))?;
    module.set(vm, "loaded", true)?;
    module.get(vm, "exports")
}

pub fn run_main(vm: &mut Vm, path: &str, parsed: Parsed) -> JsResult<()> {
    let (module, id) = (new_module(vm, path, Value::NULL), vm.static_string("."));
    module.set(vm, "id", id)?;
    vm.state::<Registry>().main = module.into();
    run(vm, path, module, parsed).map(drop)
}

/// Makes `require` and its kin global, for code that comes from no file.
pub fn add_globals(vm: &mut Vm, name: &str) -> JsResult<()> {
    let (global, module, directory) = (vm.global(), new_module(vm, name, Value::UNDEFINED), vm.static_string("."));
    module.set(vm, "path", directory)?;
    for (name, value) in PARAMETERS.into_iter().zip(arguments(vm, module)) {
        global.set(vm, name, value)?;
    }
    crate::host::globals::add_module_names(vm);
    Ok(())
}

/// Parses a JSON file, and names it in any error.
pub fn json_value(vm: &mut Vm, source: &Source) -> JsResult<Value> {
    let text = Encoding::Utf8.decode(vm, &source.text)?.units(vm);
    let result = parse_json(vm, text);
    vm.outcome(result)?.or_else(|error| {
        let message = error.get(vm, "message")?.to_string(vm)?.to_rust(vm);
        Err(error!(vm, SyntaxError, "{}: {message}", source.name))
    })
}
