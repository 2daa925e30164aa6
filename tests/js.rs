//! Runs every script under `tests/js` that has a `.out` file beside it, in each of the engine's modes.
//!
//! A `.js` file is a global script, unless it lies under `tests/js/node`. Those, and `.cjs` and `.mjs` files, run as
//! Node.js would run them. `NAME.in` is the standard input. A line `// flags: ...` adds options, and `// exit: N`
//! names the exit code. `JS=text cargo test --test js` runs only the scripts whose paths contain the text.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/js");

fn find_scripts(directory: &Path, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(directory).unwrap() {
        let path = entry.unwrap().path();
        let is_script = path.extension().is_some_and(|end| end == "js" || end == "cjs" || end == "mjs");
        if path.is_dir() {
            find_scripts(&path, found);
        } else if is_script && path.with_extension("out").exists() {
            found.push(path);
        }
    }
}

fn check(script: &Path, mode: &[&str]) -> Result<(), String> {
    let source = String::from_utf8_lossy(&fs::read(script).unwrap()).into_owned();
    let directive = |prefix| source.lines().find_map(|line| line.strip_prefix(prefix));
    let is_global = script.extension().unwrap() == "js" && !script.starts_with(Path::new(ROOT).join("node"));
    let output = Command::new(env!("CARGO_BIN_EXE_grivet"))
        .args(["--timeout", "2m"])
        .args(directive("// flags:").unwrap_or_default().split_whitespace())
        .args(mode)
        .args(is_global.then_some("--script"))
        .arg(script.file_name().unwrap())
        .current_dir(script.parent().unwrap())
        .stdin(File::open(script.with_extension("in")).map_or(Stdio::null(), Stdio::from))
        .output()
        .unwrap();
    let expected = fs::read_to_string(script.with_extension("out")).unwrap();
    let actual = String::from_utf8_lossy(&output.stdout);
    let mut faults = Vec::new();
    if output.status.code() != Some(directive("// exit:").map_or(0, |code| code.trim().parse().unwrap())) {
        faults.push(format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr)));
    }
    if actual != expected {
        let line = actual.split('\n').zip(expected.split('\n')).take_while(|(a, b)| a == b).count();
        let [expected, actual] = [&*expected, &*actual].map(|text| text.split('\n').nth(line).unwrap_or_default());
        faults.push(format!("line {} of the output\n  expected: {expected}\n  actual:   {actual}", line + 1));
    }
    if faults.is_empty() { Ok(()) } else { Err(format!("{}: {}", script.display(), faults.join("\n"))) }
}

fn run_all(mode: &[&str]) {
    let (mut scripts, filter) = (Vec::new(), std::env::var("JS").unwrap_or_default());
    find_scripts(Path::new(ROOT), &mut scripts);
    scripts.retain(|script| script.to_str().unwrap()[ROOT.len()..].contains(&filter));
    scripts.sort();
    assert!(!scripts.is_empty(), "no script matches {filter:?}");
    let failures: Vec<_> = scripts.iter().filter_map(|script| check(script, mode).err()).collect();
    assert!(failures.is_empty(), "{} of {} scripts failed\n\n{}", failures.len(), scripts.len(), failures.join("\n\n"));
}

#[test]
fn default() {
    run_all(&[]);
}

#[test]
fn no_jit() {
    run_all(&["--no-jit"]);
}

#[test]
fn eager() {
    run_all(&["--jit-opt", "eager"]);
}

#[test]
fn gc_stress() {
    run_all(&["--gc-stress"]);
}

#[test]
fn only_sse2() {
    run_all(&["--jit-opt", "eager,-sse4.1,-avx,-avx2,-bmi2,-lzcnt"]);
}

#[test]
#[ignore = "slow in a debug build: cargo test --release --test js -- --ignored"]
fn each_switch_off() {
    let help = Command::new(env!("CARGO_BIN_EXE_grivet")).args(["--jit-opt", "help"]).output().unwrap();
    let help = String::from_utf8(help.stdout).unwrap();
    let rows = help.split_once("-NAME:\n").unwrap().1.lines();
    let switches: Vec<&str> = rows.filter_map(|row| row.split_whitespace().next()).collect();
    assert!(switches.contains(&"vectorize"), "{help}");
    std::thread::scope(|scope| {
        for share in switches.chunks(switches.len().div_ceil(4)) {
            scope.spawn(move || share.iter().for_each(|name| run_all(&["--jit-opt", &format!("eager,-{name}")])));
        }
    });
}
