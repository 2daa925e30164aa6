//! The command line as a user meets it: options, exit codes, reports, pipes and limits.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

const GRIVET: &str = env!("CARGO_BIN_EXE_grivet");

struct Outcome {
    code: i32,
    out: String,
    err: String,
}

fn start(command: &mut Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn finish(child: Child) -> Outcome {
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { code: output.status.code().unwrap_or_else(|| panic!("{}: {err}", output.status)), out, err }
}

fn grivet(arguments: &[&str]) -> Outcome {
    finish(start(Command::new(GRIVET).args(arguments)))
}

/// A fresh directory with these files in it.
fn project(name: &str, files: &[(&str, &[u8])]) -> PathBuf {
    let root = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_dir_all(&root);
    fs::create_dir_all(&root).unwrap();
    files.iter().for_each(|(file, text)| fs::write(root.join(file), text).unwrap());
    root
}

fn grivet_in(root: &Path, arguments: &[&str]) -> Outcome {
    finish(start(Command::new(GRIVET).args(arguments).current_dir(root)))
}

#[test]
fn evaluates_code_with_arguments() {
    assert_eq!(grivet(&["-p", "[process.argv.slice(1), path.sep]", "a", "-b"]).out, "[ [ 'a', '-b' ], '/' ]\n");
    assert_eq!(grivet(&["-e", "import { EOL } from 'os'; console.log([await EOL])"]).out, "[ '\\n' ]\n");
    assert_eq!(grivet(&["-e", "process.exit(7); console.log(1)"]).code, 7);
}

#[test]
fn runs_standard_input() {
    let mut child = start(&mut Command::new(GRIVET));
    child.stdin.take().unwrap().write_all(b"console.log(typeof require)").unwrap();
    assert_eq!(finish(child).out, "function\n");
}

#[test]
fn scripts_share_the_global_scope_and_lack_require() {
    let root =
        project("scripts", &[("a.js", b"let a = 1"), ("b.js", b"print(a, typeof require, this === globalThis)")]);
    assert_eq!(grivet_in(&root, &["-I", "a.js", "--script", "b.js"]).out, "1 undefined true\n");
    let checked = grivet_in(&root, &["--check", "b.js"]);
    assert_eq!((checked.code, &*checked.out), (0, ""));
}

#[test]
fn wrong_usage_is_explained() {
    for arguments in
        [&["--wat"][..], &["--timeout", "2"], &["--max-heap=64"], &["-e"], &["--compile", "a.js"], &["--no-jit=1"]]
    {
        let outcome = grivet(arguments);
        assert!(outcome.code == 2 && outcome.err.contains("--help"), "{arguments:?}: {}", outcome.err);
    }
}

#[test]
fn errors_are_reported_with_their_place() {
    let root = project(
        "errors",
        &[
            ("throw.js", "\u{FEFF}function f(é) {\r\n\té.save();\r\n}\r\nf({});".as_bytes()),
            ("syntax.js", b"import 'fs';\nlet a b;"),
            ("reject.js", b"Promise.reject(new RangeError('late'))"),
            ("wide.js", b"\xFF\xFE1\0"),
        ],
    );
    for (file, parts) in [
        ("throw.js", &["throw.js:2:4\n\té.save();\n\t  ^\n", "TypeError: é.save is not a function\n    at f ("][..]),
        ("syntax.js", &["syntax.js:2:7\nlet a b;\n      ^\n\nSyntaxError: "]),
        ("reject.js", &["RangeError: late\n    at "]),
        ("wide.js", &["UTF-16"]),
        ("absent.js", &["absent.js", "No such file"]),
    ] {
        let outcome = grivet_in(&root, &[file]);
        assert!(outcome.code == 1 && parts.iter().all(|part| outcome.err.contains(part)), "{}", outcome.err);
    }
}

#[test]
fn files_work_as_people_save_them() {
    let files = [
        (
            "größe é.js",
            "\u{FEFF}const { name } = require('./漢');\r\nconsole.log([name, `a\r\nb`], require('./é.json')) // end",
        ),
        ("tool", "#!/usr/bin/env node\r\nconsole.log(process.argv.slice(2), new Error().stack.includes('tool:2:'))"),
        ("é #.mjs", "\u{FEFF}import { name } from './漢.js';\r\nconsole.log(name, import.meta.url.split('/').pop())"),
        ("漢.js", "#!/bin/false\r\nexports.name = 'ü'"),
        ("é.json", "\u{FEFF}{\"é\": 1}\r\n"),
        ("package.json", "\u{FEFF}{}\r\n"),
        ("empty.js", "\u{FEFF}"),
    ];
    let root = project("saved", &files.map(|(name, text)| (name, text.as_bytes())));
    for (file, expected) in [
        ("größe é.js", "[ 'ü', 'a\\nb' ] { 'é': 1 }\n"),
        ("tool", "[ 'ä' ] true\n"),
        ("é #.mjs", "ü %C3%A9%20%23.mjs\n"),
        ("empty.js", ""),
    ] {
        let outcome = grivet_in(&root, &[file, "ä"]);
        assert_eq!((outcome.code, &*outcome.out, &*outcome.err), (0, expected, ""), "{file}");
    }
}

#[test]
fn input_keeps_its_mark_and_needs_no_final_newline() {
    let lines = "[\"\u{FEFF}é\",\"\",\"b\u{FFFD}\",\"c\"]\n";
    let whole = "[\"\u{FEFF}é\\r\\n\\r\\nb\u{FFFD}\\rc\"]\n";
    for (code, expected) in [
        ("readline.createInterface(process.stdin).on('line', (line) => all.push(line))", lines),
        ("Array.fromAsync(readline.createInterface(process.stdin), (line) => all.push(line))", lines),
        ("all.push(fs.readFileSync(0, 'utf8'))", whole),
        ("all.push(`${fs.readFileSync('/dev/stdin')}`)", whole),
    ] {
        let code = format!("const all = []; process.on('exit', () => console.log('%j', all)); {code}");
        let mut child = start(Command::new(GRIVET).args(["-e", &code]));
        child.stdin.take().unwrap().write_all(b"\xEF\xBB\xBF\xC3\xA9\r\n\r\nb\xFF\rc").unwrap();
        assert_eq!(finish(child).out, expected, "{code}");
    }
}

#[test]
fn a_time_zone_may_be_given_as_a_rule() {
    let code = "[0, 6].map((month) => new Date(2030, month).getTimezoneOffset())";
    for (rule, expected) in [("EST5EDT,M3.2.0/2:30:15,M11.1.0", "[ 300, 240 ]\n"), ("NPT-5:45", "[ -345, -345 ]\n")] {
        assert_eq!(finish(start(Command::new(GRIVET).args(["-p", code]).env("TZ", rule))).out, expected);
    }
}

#[test]
fn built_in_modules_load_and_missing_ones_are_named() {
    let code = "require('module').builtinModules.filter((name) => Object.values(require(name)).length === 0)";
    assert_eq!(grivet(&["-p", code]).out, "[]\n");
    for (code, name) in [
        ("require('node:http')", "node:http"),
        ("import 'left-pad'", "left-pad"),
        ("new (require('worker_threads').Worker)('a.js')", "worker_threads.Worker"),
    ] {
        let outcome = grivet(&["-e", code]);
        assert!(outcome.code == 1 && outcome.err.lines().any(|line| line.starts_with("Error") && line.contains(name)));
    }
}

#[test]
fn output_is_whole_however_the_program_ends() {
    let expected: String = (0..3000).map(|line| format!("{line}\n")).collect();
    for (ending, code) in [("", 0), ("throw 1", 1), ("process.exit(9)", 9), ("for (let a;;) a = [a, Array(999)]", 3)] {
        let outcome =
            grivet(&["--max-heap", "8M", "-e", &format!("for (let i = 0; i < 3000; i++) console.log(i); {ending}")]);
        assert!(outcome.code == code && outcome.out == expected, "{ending}: {} {}", outcome.code, outcome.err);
    }
}

#[test]
fn output_shows_while_the_program_computes_or_waits() {
    for ending in ["for (;;);", "fs.readFileSync(0)"] {
        let code = format!("for (let i = 1; i <= 500; i++) console.log(i); {ending}");
        let mut child = start(Command::new(GRIVET).args(["--timeout", "1m", "-e", &code]));
        let last = BufReader::new(child.stdout.take().unwrap()).lines().nth(499).unwrap().unwrap();
        assert!(last == "500" && child.try_wait().unwrap().is_none());
        child.kill().unwrap();
        child.wait().unwrap();
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let mut child = start(Command::new(GRIVET).args(["--timeout", "1m", "-e", "for (;;) console.log('y')"]));
    drop(child.stdout.take());
    let outcome = finish(child);
    assert_eq!((outcome.code, &*outcome.err), (0, ""));
}

#[test]
fn the_time_limit_cannot_be_escaped() {
    for code in [
        "for (;;) try { for (;;); } finally { continue }",
        "setInterval(() => {}, 1e6)",
        "fs.readFileSync(0)",
        "(function f() { process.nextTick(f) })()",
    ] {
        let mut child = start(Command::new(GRIVET).args(["--timeout", "200ms", "-e", code]));
        let _open_input = child.stdin.take();
        assert_eq!(finish(child).code, 124, "{code}");
    }
}

#[test]
fn recursion_is_deep_and_then_catchable() {
    let code = "let n = 0; const o = { toString() { n++; return `${o}` } };
                try { `${o}` } catch (e) { print(e.name, n >= 10000) }";
    assert_eq!(grivet(&["-e", code]).out, "RangeError true\n");
}

#[test]
fn the_sandbox_has_only_the_console_and_timers() {
    let code = b"setTimeout(() => import('fs').catch((e) => console.log(typeof require, typeof process, e.name)))";
    assert_eq!(
        grivet_in(&project("sandbox", &[("a.js", code)]), &["--sandbox", "a.js"]).out,
        "undefined undefined TypeError\n"
    );
}

#[test]
fn a_compiled_program_needs_none_of_its_files() {
    let root = project(
        "compile",
        &[
            (
                "main.mjs",
                b"import { n } from './part.cjs';
                  console.log(n, (await import('./late.mjs')).default, process.argv.slice(2))",
            ),
            ("part.cjs", b"exports.n = require('./data').n; try { require('optional') } catch {}"),
            ("data.json", br#"{ "n": 1 }"#),
            ("late.mjs", b"export default 2"),
        ],
    );
    assert_eq!(grivet_in(&root, &["--compile", "-o", "part.cjs", "main.mjs"]).code, 2);
    let executable = project("compiled", &[]).join("tool");
    assert_eq!(grivet_in(&root, &["--compile", "-o", executable.to_str().unwrap(), "main.mjs"]).err, "");
    fs::remove_dir_all(root).unwrap();
    assert_eq!(finish(start(Command::new(executable).arg("--help"))).out, "1 2 [ '--help' ]\n");
}
