//! The embedding API, beyond the examples in its documentation.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use grivet::{Call, Context, Engine, Error, Options, Result, Value};

fn define(engine: &mut Engine, name: &str, body: impl Fn(&mut Context, Call) -> Result<Value> + 'static) {
    let (global, function) = (engine.global(), engine.function(name, body));
    engine.set(&global, name, function).unwrap();
}

#[test]
fn an_engine_has_no_host() {
    let mut engine = Engine::new().unwrap();
    assert_eq!(engine.eval("typeof console + typeof process + typeof require").unwrap(), "undefined".repeat(3).into());
    let import = engine.eval("import('fs')").unwrap();
    assert!(matches!(engine.settle(&import), Err(Error::Exception(_))));
}

#[test]
fn handles_outlive_collections() {
    let mut engine = Engine::with_options(Options { gc_stress: true, ..Options::default() }).unwrap();
    let make = engine.eval("(n, text) => ({ text: text + n })").unwrap();
    let objects: Vec<_> =
        (0..100).map(|n| engine.call(&make, &Value::Null, &[n.into(), "é".into()]).unwrap()).collect();
    engine.collect_garbage();
    for (n, object) in objects.iter().enumerate() {
        assert_eq!(engine.get(object, "text").unwrap(), format!("é{n}").into());
    }
}

#[test]
fn a_dropped_handle_frees_its_value() {
    let mut engine = Engine::new().unwrap();
    let buffers: Vec<_> = (0..16).map(|_| engine.eval("new ArrayBuffer(1 << 20)").unwrap()).collect();
    assert!(engine.collect_garbage() >= 16 << 20);
    drop(buffers);
    assert!(engine.collect_garbage() < 4 << 20);
}

#[test]
fn handles_are_tied_to_their_engine() {
    let (orphan, mut engine) = (Engine::new().unwrap().object(), Engine::new().unwrap());
    assert!(matches!(engine.get(&orphan, "x"), Err(Error::ForeignHandle)));
    define(&mut engine, "smuggle", move |_, _| Ok(orphan.clone()));
    assert_eq!(engine.eval("try { smuggle() } catch (e) { e.name }").unwrap(), "TypeError".into());
}

#[test]
fn callbacks_may_enter_again_but_cannot_swallow_a_limit() {
    let mut engine = Engine::new().unwrap();
    define(&mut engine, "relay", |context, call| context.call(call.argument(0), &Value::Undefined, &[]));
    define(&mut engine, "ignore", |context, call| {
        Ok(context.call(call.argument(0), &Value::Undefined, &[]).is_ok().into())
    });
    assert_eq!(
        engine.eval("const o = {}; try { relay(() => { throw o }) } catch (e) { e === o }").unwrap(),
        true.into()
    );
    engine.set_fuel(Some(100));
    assert!(matches!(engine.eval("ignore(() => { for (;;); }); 1"), Err(Error::OutOfFuel)));
}

#[test]
fn a_panic_in_a_callback_reaches_the_embedder() {
    let mut engine = Engine::new().unwrap();
    define(
        &mut engine,
        "check",
        |_, call| if *call.argument(0) == 500.into() { panic!("on purpose") } else { Ok(().into()) },
    );
    assert!(
        catch_unwind(AssertUnwindSafe(|| engine.eval("for (var i = 0; i < 999; i++) try { check(i) } catch {}")))
            .is_err()
    );
    assert_eq!(engine.eval("i").unwrap(), 500.into());
}

#[test]
fn fuel_is_deterministic_on_every_thread() {
    let count = || {
        let mut engine = Engine::new().unwrap();
        engine.set_fuel(Some(5000));
        assert!(matches!(engine.eval("var n = 0; for (;;) [n++]"), Err(Error::OutOfFuel)));
        engine.set_fuel(None);
        engine.eval("n").unwrap().as_number().unwrap()
    };
    let counts = [(); 3].map(|()| std::thread::spawn(count)).map(|thread| thread.join().unwrap());
    assert!(counts[0] > 1000.0 && counts == [counts[0]; 3], "{counts:?}");
}

#[test]
fn an_engine_survives_its_heap_limit() {
    let mut engine = Engine::with_options(Options { heap_limit: 8 << 20, ..Options::default() }).unwrap();
    assert!(matches!(
        engine.eval("for (const all = [];;) try { all.push(Array(999).fill(0)) } catch {}"),
        Err(Error::OutOfMemory)
    ));
    assert_eq!(engine.eval("[1, 2].join()").unwrap(), "1,2".into());
}

#[test]
fn unhandled_rejections_come_from_the_jobs() {
    let mut engine = Engine::new().unwrap();
    engine.eval("Promise.resolve().then(() => null.x)").unwrap();
    assert!(
        matches!(engine.run_jobs(), Err(Error::Exception(exception)) if exception.message.starts_with("TypeError"))
    );
    engine.run_jobs().unwrap();
}

#[test]
fn dropping_an_engine_drops_its_closures() {
    let (witness, mut engine) = (Rc::new(0), Engine::new().unwrap());
    let captured = witness.clone();
    define(&mut engine, "f", move |_, _| Ok((*captured).into()));
    drop(engine);
    assert_eq!(Rc::strong_count(&witness), 1);
}
