//! The parser and the bytecode compiler, without a runtime.

use std::rc::Rc;

use grivet::bytecode::{self, Bytecode, FunctionInfo, Liveness, Op, Reg};
use grivet::syntax::{ErrorKind, Limits, Source, SyntaxError};

/// Leaves the compiler half of a test thread's stack.
fn limits() -> Limits<'static> {
    let marker = 0u8;
    Limits::with_stack((&raw const marker).addr() - (1 << 20))
}

/// Compiles a function and all those inside it, outermost first, and checks the rules of the frame layout.
fn compile_all(info: &Rc<FunctionInfo>, out: &mut Vec<Bytecode>) -> Result<(), Box<SyntaxError>> {
    let code = info.compile(limits())?;
    check_frame_rules(&code, info);
    let inner = code.functions.clone();
    out.push(code);
    inner.iter().try_for_each(|info| compile_all(info, out))
}

fn check_frame_rules(code: &Bytecode, info: &FunctionInfo) {
    let (liveness, count) = (Liveness::new(code), usize::from(code.register_count));
    let first_local = Reg::FIRST_ARGUMENT.plus(code.parameter_count).index();
    assert!((first_local..count).all(|reg| !liveness.at(0).contains(reg)), "garbage is read:\n{}", code.listing(info));
    for (pc, op) in (0..).zip(&code.ops) {
        if let Op::Call { dst, frame } | Op::CallMethod { dst, frame } | Op::New { dst, frame } = *op {
            let is_dead = |reg| reg == dst.index() || !liveness.at(pc + 1).contains(reg);
            assert!((frame.base.index()..count).all(is_dead), "a call destroys a value:\n{}", code.listing(info));
        }
        code.successors(pc, &mut |next| assert!(next > pc || matches!(code.ops[next as usize], Op::Loop { .. })));
    }
}

fn script(text: impl Into<Vec<u8>>) -> Result<Vec<Bytecode>, Box<SyntaxError>> {
    let mut all = Vec::new();
    compile_all(&bytecode::compile_script(Source::new("test.js", text), false, limits())?, &mut all)?;
    Ok(all)
}

fn error(text: &str) -> Box<SyntaxError> {
    script(text).err().unwrap_or_else(|| panic!("accepted: {text}"))
}

/// The names of the instructions of the first function in a script.
fn opcodes(text: &str) -> String {
    script(text).unwrap()[1].ops.iter().map(Op::name).collect::<Vec<_>>().join(" ")
}

#[test]
fn accepts_the_corners_of_the_grammar() {
    for text in [
        "\u{FEFF}#!/usr/bin/env grivet\r\nvar é = 1, \\u0061b = é\u{2028}ab",
        "a = b\n/c/ 2; x = /[/]\\//g.test(y) / 2; if (a) /=/.exec(b)",
        "<!-- comment\n--> comment\nx --> 0",
        "var let, async, of, yield, await, using; for (let in a); for (async of => 1;;); for (using of b);",
        "({a = 1, b: [c = 2, ...d]} = e); [{a = 1}] = []; ({__proto__: a, __proto__: b} = c)",
        "(a, {b = 1}, [c] = [], ...d) => 0; async ({a = 1}) => await a; a ? b => c : (d) => e; () => {}\n(1)",
        "class A extends B { static; static static() {} get; set\n*x() {} async\nm() {} #p; static { this.#p } }",
        "try {} catch (e) { var e; } { function f() {} function f() {} } l: function g() {} if (a) function h() {}",
        "x = 1_000.5e1_0 + 0o17 + 017 + 08.5 + 0b1n + .5 + 5..toString(); tag`\\u{` `${`${1}`}`",
        "function* g() { yield\n/re/; yield* a; ({yield: yield}) } async function f() { for await (async of a); }",
        "a?.[0]?.(1)?.b; a ? .5 : 1; (a ?? b) || c; (-a) ** b ** c; new new A()(); do ; while (0) a",
    ] {
        if let Err(error) = script(text) {
            panic!("{text}: {error}");
        }
    }
}

#[test]
fn reports_early_errors_in_the_words_of_node() {
    for (text, message) in [
        ("let a; { var a }", "Identifier 'a' has already been declared"),
        ("{ { var a } let a }", "Identifier 'a' has already been declared"),
        ("function f(a = 1) { let a }", "Identifier 'a' has already been declared"),
        ("const a", "Missing initializer in const declaration"),
        ("f(1 2)", "missing ) after argument list"),
        ("a b", "Unexpected identifier 'b'"),
        ("({a = 1})", "Invalid shorthand property initializer"),
        ("[{a = 1}.b] = c", "Invalid shorthand property initializer"),
        ("a + b = c", "Invalid left-hand side in assignment"),
        ("[...a, b] = c", "Rest element must be last element"),
        ("a + b => c", "Malformed arrow function parameter list"),
        ("'a", "Invalid or unexpected token"),
        ("3in []", "Invalid or unexpected token"),
        ("function f() { function g() { break } }", "Illegal break statement"),
        ("a: { continue a }", "Illegal continue statement: 'a' does not denote an iteration statement"),
        ("function f(eval) { 'use strict' }", "Unexpected eval or arguments in strict mode"),
        ("function f() { '\\01'; 'use strict' }", "Octal escape sequences are not allowed in strict mode."),
        ("class A { m() { this.#x } }", "Private field '#x' must be declared in an enclosing class"),
        ("function f() { await g() }", "await is only valid in async functions and the top level bodies of modules"),
        ("import a from 'a'", "Cannot use import statement outside a module"),
        ("() => /(/", "Invalid regular expression: /(/: Unterminated group"),
    ] {
        assert_eq!(error(text).message, message, "{text}");
    }
}

#[test]
fn an_error_has_a_place_and_knows_whether_more_text_could_mend_it() {
    let text = "a;\r\n'😀' + ]";
    assert_eq!(Source::new("", text).line_column(error(text).span.start), (2, 8));
    assert!(["f(", "`a", "/* a", "class A {"].iter().all(|text| error(text).incomplete));
    assert!(!error("f(]").incomplete);
}

#[test]
fn long_flat_input_needs_no_deep_stack() {
    for (first, repeated, last) in [
        ("x = a", " + a", ""),
        ("if (a", " && a", ") b"),
        ("a", ".b().c[0]", ""),
        ("a", "?.b()", ""),
        ("x = ", "a ? b : ", "c"),
        ("", "if (a) b; else ", "c"),
        ("x = [", "a, ", "]"),
        ("x = {", "a: b, ", "}"),
        ("f(", "a, ", ")"),
        ("x = `", "${a}b", "`"),
        ("switch (a) {", "case b: ", "}"),
    ] {
        assert!(script([first, &repeated.repeat(50_000), last].concat()).is_ok(), "{repeated}");
    }
    let variables: String = (0..70_000).map(|index| format!("let v{index};")).collect();
    assert!(bytecode::compile_script(Source::new("", format!("{{{variables}}}")), false, limits()).is_ok());
}

#[test]
fn deep_nesting_is_refused() {
    for opener in ["(", "[", "{", "!", "a=", "a**", "new ", "x=>", "`${", "if(a)", "function f(){", "class A extends "]
    {
        assert_eq!(error(&opener.repeat(200_000)).kind, ErrorKind::Range, "{opener}");
    }
    assert_eq!(error(&format!("var {}", "[".repeat(200_000))).kind, ErrorKind::Range);
}

#[test]
fn arrows_nested_in_parameters_are_not_tried_exponentially_often() {
    assert_eq!(script(format!("{}0{}", "(a = ".repeat(100), ") => a".repeat(100))).unwrap().len(), 101);
}

#[test]
fn a_dynamic_function_keeps_its_parameters_and_its_body_apart() {
    let compiles = |parameters: &str, body: &str| {
        let (parameters, body) = (grivet::unicode::Text::from(parameters), grivet::unicode::Text::from(body));
        bytecode::compile_dynamic_function("", "function", parameters.units(), body.units(), limits()).is_ok()
    };
    assert!(compiles("a, b // two", "return a // one"));
    assert!(!compiles("/*", "*/) {"));
    assert!(!compiles("", "}; {"));
}

#[test]
fn variables_are_operands_and_results_go_straight_to_them() {
    assert_eq!(
        opcodes("function f(a, n) { var s = 0; for (let i = 0; i < n; i++) s += 2 * a[i]; return s }"),
        "LoadInt LoadInt JumpLt Loop GetElement MulImm Add Increment JumpLt Return"
    );
    assert_eq!(opcodes("function f(a) { return a == null ? a : -a }"), "JumpNullish Return Negate Return");
    assert_eq!(opcodes("function f(a) { return a + (a = 1) }"), "Move LoadInt Add Return");
}

#[test]
fn only_what_needs_a_check_or_a_scope_gets_one() {
    assert_eq!(opcodes("function f(a) { if (a) var b = 1; return b }"), "Clear JumpTruthy LoadInt Return");
    assert!(opcodes("function f() { a; let a }").contains("CheckInitialized"));
    assert!(!opcodes("function f() { for (let i = 0; ; i++) g(() => 0) }").contains("NewScope"));
    assert!(opcodes("function f() { for (let i = 0; ; i++) g(() => i) }").contains("CloneScope"));
    assert!(!opcodes("function f(a) { return arguments[a] }").contains("MapArguments"));
    assert!(opcodes("function f(a) { g(arguments) }").contains("MapArguments"));
}

#[test]
fn an_error_message_can_name_the_callee() {
    for (text, subject) in [
        ("save()", "save"),
        ("x = user.account\n  .save(1)", "user.account.save"),
        ("a.b(1, [2]).c[i]()", "a.b(...).c[i]"),
        ("new shapes.Circle(1)", "shapes.Circle"),
        ("(a || b).c()", "(intermediate value).c"),
    ] {
        let code = &script(text).unwrap()[0];
        let pc = code.ops.iter().rposition(|op| matches!(op, Op::Call { .. } | Op::CallMethod { .. } | Op::New { .. }));
        assert_eq!(code.subject_text(pc.unwrap() as u32, &Source::new("", text)).unwrap(), subject);
    }
}
