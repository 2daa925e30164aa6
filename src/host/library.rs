//! The modules that are built in, each made when it is first required.
//!
//! A file under `js/` is the body of a function that is given `require` and returns the module. Its `require` reaches
//! every name below; a program's reaches those outside `internal/` and `native/`. There must be no cycle at load time.

use std::rc::Rc;

use super::unpack::unpack;
use super::{Settings, console, crypto, encoding, event_loop, files, modules, process, realms};
use crate::bytecode::compile_function_body;
use crate::runtime::{Args, Attrs, Code, JsResult, Member, NativeSpec, Object, Property, Value, Vm};
use crate::syntax::Source;
use crate::{throw, traced};

enum Body {
    Script(&'static [u8]),
    Native(&'static [Member]),
    /// Natives that reach outside the engine, and that the sandbox therefore lacks.
    System(&'static [Member]),
    /// A property of another module.
    Part(&'static str, &'static str),
    Global(&'static str),
}

macro_rules! script {
    ($name:literal) => {
        ($name, Body::Script(include_bytes!(concat!(env!("OUT_DIR"), "/js/", $name, ".js"))))
    };
}

static MODULES: &[(&str, Body)] = &[
    script!("assert"),
    ("assert/strict", Body::Part("assert", "strict")),
    script!("buffer"),
    script!("child_process"),
    ("console", Body::Global("console")),
    script!("constants"),
    script!("crypto"),
    script!("diagnostics_channel"),
    script!("events"),
    script!("fs"),
    ("fs/promises", Body::Part("fs", "promises")),
    script!("module"),
    script!("os"),
    script!("path"),
    ("path/posix", Body::Part("path", "posix")),
    ("path/win32", Body::Part("path", "win32")),
    script!("perf_hooks"),
    script!("process"),
    script!("querystring"),
    script!("readline"),
    ("readline/promises", Body::Part("readline", "promises")),
    script!("stream"),
    script!("stream/consumers"),
    ("stream/promises", Body::Part("stream", "promises")),
    script!("string_decoder"),
    script!("timers"),
    ("timers/promises", Body::Part("timers", "promises")),
    script!("tty"),
    script!("url"),
    script!("util"),
    ("util/types", Body::Part("util", "types")),
    script!("v8"),
    script!("vm"),
    script!("worker_threads"),
    script!("internal/clone"),
    script!("internal/console"),
    script!("internal/encoding"),
    script!("internal/equal"),
    script!("internal/errors"),
    script!("internal/events"),
    script!("internal/fs-async"),
    script!("internal/fs-streams"),
    script!("internal/glob"),
    script!("internal/inspect"),
    script!("internal/intl"),
    script!("internal/lazy"),
    script!("internal/parse-args"),
    script!("internal/path-win32"),
    script!("internal/pipes"),
    script!("internal/readable"),
    script!("internal/search-params"),
    script!("internal/signals"),
    script!("internal/spawn"),
    script!("internal/stdin"),
    script!("internal/stream-base"),
    script!("internal/url"),
    script!("internal/url-host"),
    script!("internal/url-legacy"),
    script!("internal/writable"),
    ("native/console", Body::Native(console::NATIVES)),
    ("native/crypto", Body::Native(crypto::NATIVES)),
    ("native/encoding", Body::Native(encoding::NATIVES)),
    ("native/files", Body::System(files::NATIVES)),
    ("native/loop", Body::Native(event_loop::NATIVES)),
    ("native/modules", Body::System(modules::NATIVES)),
    ("native/process", Body::System(process::NATIVES)),
    ("native/realms", Body::Native(realms::NATIVES)),
];

traced! {
    #[derive(Default)]
    struct Library {
        /// The modules made so far, by name.
        loaded: Option<Object>,
    }
}

/// The names that programs may require.
pub fn public_names() -> impl Iterator<Item = &'static str> {
    MODULES.iter().map(|(name, _)| *name).filter(|name| !name.starts_with("internal/") && !name.starts_with("native/"))
}

/// The module, if anything has needed it yet.
pub fn existing(vm: &mut Vm, name: &'static str) -> Option<Value> {
    vm.state::<Library>().loaded?.peek(vm, name)
}

pub fn load(vm: &mut Vm, name: &str) -> JsResult<Value> {
    let Some(&(name, ref body)) = MODULES.iter().find(|(known, _)| *known == name) else {
        throw!(vm, Error, "No such built-in module: node:{name}")
    };
    if let Some(module) = existing(vm, name) {
        return Ok(module);
    }
    let module = match *body {
        Body::Script(packed) => run_script(vm, name, unpack(packed))?,
        Body::System(_) if vm.state::<Settings>().sandbox => throw!(vm, Error, "This is not available in the sandbox"),
        Body::Native(members) | Body::System(members) => namespace(vm, members).into(),
        Body::Part(whole, part) => load(vm, whole)?.get(vm, part)?,
        Body::Global(name) => vm.global().get(vm, name)?,
    };
    let loaded = vm.state::<Library>().loaded.unwrap_or_else(|| Object::new(vm, None, ()));
    vm.state::<Library>().loaded = Some(loaded);
    let key = vm.key(name);
    loaded.put(vm, key, Property::data(module, Attrs::ALL));
    Ok(module)
}

fn run_script(vm: &mut Vm, name: &str, text: Vec<u8>) -> JsResult<Value> {
    static REQUIRE: NativeSpec = NativeSpec::new("require", 1, require);
    let mut source = Source::new(format!("node:{name}"), text);
    Rc::get_mut(&mut source).expect("the source is new").is_builtin = true;
    let compiled = compile_function_body(source.clone(), &["require"], vm.source_limits());
    let info = compiled.map_err(|error| vm.throw_syntax_error(&error, &source))?;
    let code = Code::new(vm, info, vm.realm);
    let (body, require) = (vm.new_closure(code, Value::UNDEFINED), vm.new_native(&REQUIRE, [Value::UNDEFINED; 2]));
    vm.call(body, Value::UNDEFINED, &[require.into()])
}

fn require(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let name = args.get(0).to_string(vm)?.to_rust(vm);
    load(vm, &name)
}

/// A plain object with these members.
pub fn namespace(vm: &mut Vm, members: &'static [Member]) -> Object {
    let object = vm.new_object();
    object.add_members(vm, members);
    object
}

/// A plain object with these properties.
pub fn record(vm: &mut Vm, properties: &[(&'static str, Value)]) -> Object {
    let object = vm.new_object();
    properties.iter().for_each(|&(name, value)| object.add(vm, name, Property::data(value, Attrs::ALL)));
    object
}
