//! What JSON.parse accepts survives a round trip, with or without a reviver and indentation.

#![no_main]

use grivet::{Engine, Value};

const CHECK: &str = "(text) => {
    try {
        const once = JSON.stringify(JSON.parse(text));
        const revived = JSON.parse(JSON.stringify(JSON.parse(once), (_, value) => value, 2), (_, value) => value);
        return JSON.stringify(revived) === once;
    } catch (error) {
        return error instanceof RangeError || (error instanceof SyntaxError && !isValid(text));
    }
    function isValid(text) {
        try { JSON.parse(text, (_, value) => value); return true; } catch { return false; }
    }
}";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut engine = Engine::new().unwrap();
    let check = engine.eval(CHECK).unwrap();
    assert_eq!(engine.call(&check, &Value::Undefined, &[text.into()]).unwrap().as_bool(), Some(true));
});
