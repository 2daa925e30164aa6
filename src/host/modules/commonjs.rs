//! `require` and `module`.
//!
//! Packages hook into loading through the class in `js/module.js`. Once a program has that, each step goes through it.

use std::path::Path;

use super::resolve::{self, Style, Target};
use super::{Parsed, esm};
use crate::builtins::json::parse_json;
use crate::host::encoding::Encoding;
use crate::host::{Format, library, system};
use crate::runtime::{
    Args, Attrs, Code, FastMap, JsResult, List, Member, NativeSpec, Object, Property, PropertyKey, Value, Vm,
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
        prototype: Option<Object>,
        main: Value,
        resolved: Resolved,
    }
}

pub static NATIVES: &[Member] = &[
    Member::Lazy("builtinModules", |vm, _| system::strings(vm, library::public_names()), Attrs::ALL),
    Member::Lazy("cache", |vm, _| cache(vm).into(), Attrs::ALL),
    Member::Lazy("prototype", |vm, _| prototype(vm).into(), Attrs::ALL),
    Member::method("main", 0, |vm, _| Ok(vm.state::<Registry>().main)),
    // (path, parent)
    Member::method("create", 2, |vm, args| {
        system::text(vm, "id", args.get(0)).map(|path| new_module(vm, &path, args.get(1)).into())
    }),
    Member::method("load", 2, |vm, args| {
        system::text(vm, "id", args.get(0)).and_then(|path| load(vm, &path, args.get(1)))
    }),
    // (referrer, request, options)
    Member::method("resolve", 3, |vm, args| resolve_request(vm, args.get(0), args.get(1), args.get(2))),
    Member::method("searchPaths", 1, |vm, args| Ok(search_paths(vm, args.get(0)))),
    // (module, path, code). Without code it reads the file.
    Member::method("execute", 3, |vm, args| {
        let (module, path) = (args.get(0).expect_object(vm)?, system::text(vm, "filename", args.get(1))?);
        let parsed = match args.get(2).as_string().map(|code| Source::from_units(&path, code.units(vm))) {
            Some(source) => super::parse(vm, &source, None, Format::CommonJs, false),
            None => read(vm, &path),
        };
        parsed.and_then(|parsed| execute(vm, module, &path, parsed))
    }),
    Member::method("requireOf", 2, |vm, args| Ok(new_require(vm, args.get(0), args.get(1)).into())),
];

/// An accessor for what only `js/module.js` has.
macro_rules! from_class {
    ($name:literal, $property:literal) => {
        Member::getter(concat!("get ", $name), |vm, _| library::load(vm, "module")?.get(vm, $property))
    };
}

fn is_hooked(vm: &mut Vm) -> bool {
    library::existing(vm, "module").is_some()
}

/// What each `module` inherits from. `js/module.js` completes it.
fn prototype(vm: &mut Vm) -> Object {
    static MEMBERS: &[Member] = &[
        from_class!("constructor", "Module"),
        Member::method("require", 1, |vm, args| {
            library::load(vm, "module")?.invoke(vm, "_load", &[args.get(0), args.this()])
        }),
    ];
    let prototype = vm.state::<Registry>().prototype.unwrap_or_else(|| library::namespace(vm, MEMBERS));
    *vm.state::<Registry>().prototype.insert(prototype)
}

fn cache(vm: &mut Vm) -> Object {
    let cache = vm.state::<Registry>().cache.unwrap_or_else(|| Object::new(vm, None, ()));
    *vm.state::<Registry>().cache.insert(cache)
}

fn key(vm: &mut Vm, path: &str) -> PropertyKey {
    let path = vm.string(path);
    vm.key(path)
}

fn directory_of(vm: &mut Vm, path: &str) -> Value {
    let parent = Path::new(path).parent().filter(|parent| *parent != "").unwrap_or(Path::new("."));
    vm.string(&*parent.to_string_lossy()).into()
}

fn search_paths(vm: &mut Vm, directory: Value) -> Value {
    let directory = directory.as_string().map(|directory| directory.to_rust(vm)).unwrap_or_default();
    let directory = resolve::directory_of(&(directory + "/-"));
    system::strings(vm, resolve::search_paths(&directory).map(|path| path.to_string_lossy().into_owned()))
}

fn new_module(vm: &mut Vm, path: &str, parent: Value) -> Object {
    let (name, directory) = (Value::from(vm.string(path)), directory_of(vm, path));
    let (exports, children) = (vm.new_object().into(), vm.new_array(&[]).into());
    let fields = [
        ("id", name),
        ("path", directory),
        ("exports", exports),
        ("filename", name),
        ("loaded", Value::FALSE),
        ("children", children),
    ];
    let prototype = prototype(vm);
    let module = Object::new(vm, Some(prototype), ());
    fields.iter().for_each(|&(name, value)| module.add(vm, name, Property::data(value, Attrs::ALL)));
    let paths = Property::lazy(vm, search_paths, directory, Attrs::ALL);
    module.add(vm, "paths", paths);
    module.add(vm, "parent", Property::data(parent, Attrs::HIDDEN));
    module
}

fn new_require(vm: &mut Vm, module: Value, path: Value) -> Object {
    static REQUIRE: NativeSpec = NativeSpec::new("require", 1, require);
    static RESOLVE: NativeSpec = NativeSpec::new("resolve", 2, |vm, args| match args.data(vm) {
        [_, module] if is_hooked(vm) => library::load(vm, "module")?.invoke(
            vm,
            "_resolveFilename",
            &[args.get(0), module, Value::FALSE, args.get(1)],
        ),
        [referrer, _] => resolve_request(vm, referrer, args.get(0), args.get(1)),
    });
    static PATHS: NativeSpec = NativeSpec::new("paths", 1, |vm, args| args.data(vm)[0].get(vm, "paths"));
    static MEMBERS: &[Member] = &[
        Member::Lazy("main", |vm, _| vm.state::<Registry>().main, Attrs::ALL),
        Member::Lazy("cache", |vm, _| cache(vm).into(), Attrs::ALL),
        from_class!("extensions", "_extensions"),
    ];
    let [require, resolve] = [&REQUIRE, &RESOLVE].map(|spec| vm.new_native(spec, [path, module]));
    require.realize(vm);
    resolve.realize(vm);
    let paths = Property::lazy(vm, |vm, module| vm.new_native(&PATHS, [module; 2]).into(), module, Attrs::ALL);
    resolve.add(vm, "paths", paths);
    require.add(vm, "resolve", Property::data(resolve, Attrs::ALL));
    require.add_members(vm, MEMBERS);
    require
}

/// The values of [`PARAMETERS`].
fn arguments(vm: &mut Vm, module: Object, path: &str) -> [Value; 5] {
    let (exports, name) = (module.peek(vm, "exports").unwrap_or_default(), vm.string(path).into());
    [exports, new_require(vm, module.into(), name).into(), module.into(), name, directory_of(vm, path)]
}

fn find(vm: &mut Vm, referrer: Value, specifier: Value) -> JsResult<Target> {
    let request = (referrer.to_string(vm)?.to_rust(vm), system::text(vm, "id", specifier)?);
    if let Some(target) = vm.state::<Registry>().resolved.0.get(&request) {
        return Ok(target.clone());
    }
    let target = resolve::resolve(vm, &request.0, &request.1, Style::Require)?;
    vm.state::<Registry>().resolved.0.insert(request, target.clone());
    Ok(target)
}

fn require(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let [referrer, parent] = args.data(vm);
    if is_hooked(vm) {
        return parent.invoke(vm, "require", &[args.get(0)]);
    }
    match find(vm, referrer, args.get(0))? {
        Target::Builtin(name) => library::load(vm, name),
        Target::File(path) => load(vm, &path, parent),
    }
}

/// `require.resolve`. The options may have other directories to start from.
fn resolve_request(vm: &mut Vm, referrer: Value, specifier: Value, options: Value) -> JsResult<Value> {
    let paths = options.as_object().map(|options| options.get(vm, "paths")).transpose()?.and_then(Value::defined);
    let starts = paths.map_or(Ok(List::from_slice(vm, &[referrer])), |paths| paths.to_argument_list(vm))?;
    let mut failure = Value::UNDEFINED;
    for start in starts.iter() {
        let referrer = system::text(vm, "paths", start)? + if paths.is_some() { "/index.js" } else { "" };
        let referrer = vm.string(&referrer).into();
        let result = find(vm, referrer, specifier);
        match vm.outcome(result)? {
            Ok(Target::Builtin(_)) => return Ok(specifier),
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
    let module = new_module(vm, path, parent);
    if let Some(children) = parent.as_object().and_then(|parent| parent.peek(vm, "children")?.as_object()) {
        let len = children.length_of_array_like(vm)?;
        children.set(vm, len, module)?;
    }
    run(vm, path, module, None)
}

fn read(vm: &mut Vm, path: &str) -> JsResult<Parsed> {
    match esm::existing_source_module(vm, path) {
        Some(module) => Ok(Parsed::Module(module)),
        None => super::parse_file(vm, path).map(|(_, parsed)| parsed),
    }
}

fn execute(vm: &mut Vm, module: Object, path: &str, parsed: Parsed) -> JsResult<Value> {
    let exports = match parsed {
        Parsed::CommonJs(info) | Parsed::Script(info) => {
            let code = Code::new(vm, info, vm.realm);
            let (body, arguments) = (vm.new_closure(code, Value::UNDEFINED), arguments(vm, module, path));
            return vm.call(body, arguments[0], &arguments);
        }
        Parsed::Json(source) => json_value(vm, &source)?,
        Parsed::Module(record) => esm::require(vm, record)?,
    };
    module.set(vm, "exports", exports).map(|()| Value::UNDEFINED)
}

/// Runs a module, which is in the cache meanwhile, and afterwards unless it fails.
fn run(vm: &mut Vm, path: &str, module: Object, parsed: Option<Parsed>) -> JsResult<Value> {
    let (cache, key) = (cache(vm), key(vm, path));
    cache.set(vm, key, module)?;
    let result = match parsed {
        Some(parsed) => execute(vm, module, path, parsed),
        None if is_hooked(vm) => {
            module.get(vm, "filename").and_then(|name| Value::from(module).invoke(vm, "load", &[name]))
        }
        None => read(vm, path).and_then(|parsed| execute(vm, module, path, parsed)),
    };
    result.map_err(|throw| vm.rethrow_after(throw, |vm| cache.delete(vm, key)))?;
    module.set(vm, "loaded", true)?;
    module.get(vm, "exports")
}

pub fn run_main(vm: &mut Vm, path: &str, parsed: Parsed) -> JsResult<()> {
    let (module, id) = (new_module(vm, path, Value::NULL), vm.static_string("."));
    module.set(vm, "id", id)?;
    vm.state::<Registry>().main = module.into();
    run(vm, path, module, Some(parsed)).map(drop)
}

/// Makes `require` and its kin global, for code that comes from no file.
pub fn add_globals(vm: &mut Vm, name: &str) -> JsResult<()> {
    let (global, module) = (vm.global(), new_module(vm, name, Value::UNDEFINED));
    for (name, value) in PARAMETERS.into_iter().zip(arguments(vm, module, name)) {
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
