//! What the library's own operations cost. `scripts/bench --suite breadth` runs this.

use std::time::Instant;

use grivet::{Engine, Result, Value};

/// Prints the time of one operation, out of `count` and out of ten times as many.
fn row(name: &str, count: u32, run: &mut dyn FnMut(u32) -> Result<()>) -> Result<()> {
    print!("| {name} |");
    for count in [count, 10 * count] {
        let start = Instant::now();
        run(count)?;
        print!(" {:.0} |", start.elapsed().as_secs_f64() * 1e9 / f64::from(count));
    }
    println!();
    Ok(())
}

fn each(name: &str, count: u32, operation: &mut dyn FnMut(u32) -> Result<Value>) -> Result<()> {
    row(name, count, &mut |count| (0..count).try_for_each(|index| operation(index).map(drop)))
}

fn main() -> Result<()> {
    println!("## The library\n\nNanoseconds for one.\n\n| Operation | Usual count | Tenfold |\n| --- | ---: | ---: |");
    each("Create and drop an engine", 100, &mut |_| Engine::new().map(|_| Value::Undefined))?;
    each("The same, with one `eval`", 100, &mut |_| Engine::new()?.eval("[1, 2].map((x) => x + 1).join()"))?;

    let engine = &mut Engine::new()?;
    let (echo, object) = (engine.eval("(x) => x")?, engine.object());
    let native = engine.function("echo", |_, call| Ok(call.argument(0).clone()));
    let repeat = engine.eval("(f, x, n) => { while (n--) f(x); }")?;
    each("`eval` of an expression", 2_000, &mut |index| engine.eval(&format!("{index} + 1")))?;
    for (kind, value) in [("a number", 1.into()), ("a string", "some words".into()), ("an object", object.clone())] {
        let arguments = [value.clone()];
        each(&format!("Rust calls JavaScript with {kind}"), 50_000, &mut |_| {
            engine.call(&echo, &Value::Undefined, &arguments)
        })?;
        row(&format!("JavaScript calls Rust with {kind}"), 50_000, &mut |count| {
            engine.call(&repeat, &Value::Undefined, &[native.clone(), value.clone(), count.into()]).map(drop)
        })?;
    }
    each("Set and get a property", 50_000, &mut |index| {
        engine.set(&object, "count", index)?;
        engine.get(&object, "count")
    })?;
    each("Create an object", 50_000, &mut |_| Ok(engine.object()))?;
    each("Create a function", 20_000, &mut |_| Ok(engine.function("f", |_, _| Ok(Value::Undefined))))?;
    println!();
    Ok(())
}
