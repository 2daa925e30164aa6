//! `console` and `print`. The console's rarer methods are in `js/internal/console.js`.

use std::io::IsTerminal;

use super::inspect::{self, Options};
use super::output::push_utf8;
use super::{Stream, encoding, library, system};
use crate::builtins::proxy::Proxy;
use crate::runtime::{Args, Attrs, JsResult, List, Member, NativeSpec, Object, TypedArray, Value, Vm};
use crate::traced;
use crate::unicode::Text;

traced! {
    #[derive(Default)]
    struct Console {
        /// How many spaces the open groups put before each line.
        indentation: usize,
        /// For each stream, whether it gets colours, once that has been asked.
        colors: [Option<bool>; 2],
        /// `process.stdout` and `process.stderr` once they exist, each with its original `write`.
        streams: [Option<(Object, Value)>; 2],
        /// The line being built, kept for its capacity.
        line: Text,
    }
}

const fn method(name: &'static str, call: crate::runtime::NativeFn) -> Member {
    Member::Method(NativeSpec::new(name, 0, call), Attrs::ALL)
}

static MEMBERS: &[Member] = &[
    method("log", |vm, args| log(vm, Stream::Out, args.as_slice())),
    method("info", |vm, args| log(vm, Stream::Out, args.as_slice())),
    method("debug", |vm, args| log(vm, Stream::Out, args.as_slice())),
    method("warn", |vm, args| log(vm, Stream::Err, args.as_slice())),
    method("error", |vm, args| log(vm, Stream::Err, args.as_slice())),
    method("dirxml", |vm, args| log(vm, Stream::Out, args.as_slice())),
    method("dir", forward),
    method("time", forward),
    method("timeEnd", forward),
    method("timeLog", forward),
    method("trace", forward),
    method("assert", forward),
    method("clear", forward),
    method("count", forward),
    method("countReset", forward),
    method("group", forward),
    method("groupCollapsed", forward),
    method("groupEnd", forward),
    method("table", forward),
    // These speak only to a debugger.
    method("timeStamp", |_, _| Ok(Value::UNDEFINED)),
    Member::Alias("profile", "timeStamp"),
    Member::Alias("profileEnd", "timeStamp"),
    Member::getter("get Console", |vm, _| library::load(vm, "internal/console")?.get(vm, "Console")),
    Member::tag("console"),
];

pub static NATIVES: &[Member] = &[
    Member::method("log", 0, |vm, args| log(vm, stream(args.get(0)), args.rest(1))),
    Member::method("indent", 1, |vm, args| {
        let (change, console) = (args.get(0).to_int32(vm)?, vm.state::<Console>());
        console.indentation = console.indentation.saturating_add_signed(change as isize);
        Ok(Value::UNDEFINED)
    }),
    Member::method("hasColors", 1, |vm, args| Ok(has_colors(vm, stream(args.get(0))).into())),
    Member::method("attach", 2, attach),
    Member::method("inspect", 2, |vm, args| {
        let options = Options::from_value(vm, args.get(1))?;
        inspect::inspect(vm, args.get(0), options).map(|text| vm.string(&text).into())
    }),
    Member::method("format", 1, |vm, args| {
        let (mut text, options) = (Text::new(), Options::from_value(vm, args.get(0))?);
        inspect::format(vm, &mut text, args.rest(1), options).map(|()| vm.string(&text).into())
    }),
    // Changes the default options, and gives them all.
    Member::method("defaults", 1, |vm, args| {
        let (options, library) = (Options::from_value(vm, args.get(0))?, library::load(vm, "internal/inspect")?);
        *vm.state() = options;
        options.to_object(vm, library).map(Value::from)
    }),
    Member::method("width", 1, |vm, args| Ok(inspect::display_width(&system::text(vm, "text", args.get(0))?).into())),
    // What kind of object the value really is, whatever it claims.
    Member::method("classOf", 1, |vm, args| {
        let Some(object) = args.get(0).as_object() else { return Ok(Value::UNDEFINED) };
        let name = if Proxy::of(vm, object).is_some() { "Proxy" } else { object.class().name };
        Ok(vm.static_string(name).into())
    }),
    // (object, withSymbols): the enumerable keys, but for the indices of an array or a typed array.
    Member::method("namedKeys", 2, |vm, args| {
        let (object, names) = (args.get(0).expect_object(vm)?, List::new(vm));
        let is_list = object.is_array() || TypedArray::of(object).is_some();
        for key in if is_list { inspect::named_keys(vm, object) } else { object.own_keys(vm)? }.keys() {
            let is_wanted = key.as_symbol().is_none() || args.get(1).to_boolean();
            if is_wanted && object.get_own_property(vm, key)?.is_some_and(|property| property.is_enumerable()) {
                let name = key.to_value(vm);
                names.push(vm, name);
            }
        }
        Ok(names.as_array().into())
    }),
    Member::method("wrongType", 3, |vm, args| {
        let (name, expected) = (args.get(0).to_string(vm)?.to_rust(vm), args.get(1).to_string(vm)?.to_rust(vm));
        Err(system::wrong_type(vm, &name, &expected, args.get(2)))
    }),
];

pub fn new(vm: &mut Vm) -> Object {
    library::namespace(vm, MEMBERS)
}

fn stream(fd: Value) -> Stream {
    if fd.as_exact_int() == Some(Stream::Err as i32) { Stream::Err } else { Stream::Out }
}

fn forward(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let name = args.callee().native_spec().map_or("", |spec| spec.name);
    library::load(vm, "internal/console")?.get(vm, "standard")?.invoke(vm, name, args.as_slice())
}

fn has_colors(vm: &mut Vm, stream: Stream) -> bool {
    *vm.state::<Console>().colors[stream.index()].get_or_insert_with(|| match std::env::var("FORCE_COLOR") {
        Ok(level) => matches!(&*level, "" | "1" | "2" | "3" | "true"),
        Err(_) if std::env::var_os("NO_COLOR").is_some() => false,
        Err(_) if std::env::var_os("TERM").is_some_and(|name| name == "dumb") => false,
        Err(_) if stream == Stream::Out => std::io::stdout().is_terminal(),
        Err(_) => std::io::stderr().is_terminal(),
    })
}

/// How values are shown on this stream.
pub fn options(vm: &mut Vm, stream: Stream) -> Options {
    let defaults = *vm.state::<Options>();
    Options { colors: defaults.colors || has_colors(vm, stream), ..defaults }
}

pub fn log(vm: &mut Vm, stream: Stream, values: &[Value]) -> JsResult<Value> {
    let console = vm.state::<Console>();
    let (mut line, indentation) = (std::mem::take(&mut console.line), console.indentation);
    let attached = console.streams[stream.index()];
    let options = if values.iter().all(|value| value.is_string()) { Options::default() } else { options(vm, stream) };
    inspect::format(vm, &mut line, values, options)?;
    if indentation > 0 {
        let margin = " ".repeat(indentation);
        line = (margin.clone() + &line.to_string().replace('\n', &format!("\n{margin}"))).as_str().into();
    }
    line.push(b'\n'.into());
    match attached {
        // A script that replaces the stream's method, to capture output, gets the console's too.
        Some((object, write)) if object.get(vm, "write")? != write => {
            let text = vm.string(&line);
            Value::from(object).invoke(vm, "write", &[text.into()])?;
        }
        _ => stream.write_with(|pending| push_utf8(pending, line.units())),
    }
    if line.len() < 1 << 16 {
        line.clear();
        vm.state::<Console>().line = line;
    }
    Ok(Value::UNDEFINED)
}

/// Gives an object the `write` method of a standard stream.
fn attach(vm: &mut Vm, args: Args) -> JsResult<Value> {
    static WRITE: NativeSpec = NativeSpec::new("write", 3, write);
    let (object, write) = (args.get(1).expect_object(vm)?, vm.new_native(&WRITE, [args.get(0); 2]));
    vm.state::<Console>().streams[stream(args.get(0)).index()] = Some((object, write.into()));
    object.set(vm, "write", write).map(|()| object.into())
}

fn write(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (stream, chunk) = (stream(args.data(vm)[0]), args.get(0));
    match chunk.as_string().map(|text| text.units(vm)) {
        Some(text) if args.get(1).is_string() => stream.write(&encoding::Encoding::of(vm, args.get(1))?.encode(text)),
        Some(text) => stream.write_with(|pending| push_utf8(pending, text)),
        None if !chunk.is_object() => {
            let expected = "of type string or an instance of Buffer, TypedArray, or DataView";
            return Err(system::wrong_type(vm, "chunk", expected, chunk));
        }
        None => stream.write(system::bytes(vm, "chunk", chunk)?.get(vm)),
    }
    if let Some(&callback) = args.rest(1).iter().find(|argument| argument.is_callable()) {
        super::event_loop::next_tick(vm, &[callback]);
    }
    Ok(Value::TRUE)
}

/// As in engine shells: the arguments as strings, with spaces between them.
pub fn print(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let mut line = Text::new();
    for (index, argument) in args.as_slice().iter().enumerate() {
        line.push_str(if index == 0 { "" } else { " " });
        line.push_units(argument.to_string(vm)?.units(vm));
        vm.check_string_length(line.len())?;
    }
    line.push(b'\n'.into());
    Stream::Out.write_with(|pending| push_utf8(pending, line.units()));
    Ok(Value::UNDEFINED)
}
