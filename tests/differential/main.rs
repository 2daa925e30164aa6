//! Generated programs must do the same with and without the JIT. `GRIVET_SEEDS=start..end` tries other seeds,
//! and `GRIVET=path` another build.

#[path = "../generators/choices.rs"]
mod choices;
#[path = "../generators/program/mod.rs"]
mod program;
mod reduce;

use std::io::Write;
use std::process::{Command, Output, Stdio};

use choices::Random;
use program::{MODES, program};

/// How many failing programs are reduced and shown.
const REPORTED: usize = 3;

/// Prints the program's completion value.
fn run(command: &[&str], text: &str) -> Output {
    let mut child = Command::new(command[0]);
    child.args(&command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = child.spawn().unwrap_or_else(|error| panic!("{}: {error}", command[0]));
    child.stdin.take().unwrap().write_all(printing(text).as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

fn printing(text: &str) -> String {
    text.replacen("out.join('\\n')", "console.log(out.join('\\n'))", 1)
}

fn grivet<'a>(flags: &[&'a str]) -> Vec<&'a str> {
    let program = std::env::var("GRIVET").map_or(env!("CARGO_BIN_EXE_grivet"), |path| path.leak());
    [&[program, "--timeout", "20s"], flags, &["--script", "-"]].concat()
}

/// How a command's run differs from the interpreter's, which is `expected`.
fn difference(expected: &Output, actual: &Output) -> Option<String> {
    let errors = String::from_utf8_lossy(&actual.stderr);
    if !actual.status.success() {
        return Some(format!(
            "{}\n{}",
            actual.status,
            errors.lines().filter(|line| !line.starts_with('[')).take(8).collect::<Vec<_>>().join("\n")
        ));
    }
    let [expected, actual] = [expected, actual].map(|output| String::from_utf8_lossy(&output.stdout));
    let mut lines = expected.lines().zip(actual.lines().chain(std::iter::repeat("")));
    lines.find(|(a, b)| a != b).map(|(a, b)| format!("the interpreter prints `{a}`, and this `{b}`"))
}

/// Compares the commands with the interpreter on the programs, and gives what they wrote to standard error.
fn compare(commands: &[Vec<&str>], count: u64) -> Vec<String> {
    let (interpreter, mut failures, mut logs) = (grivet(&["--no-jit"]), Vec::new(), Vec::new());
    for seed in Random::seeds(count) {
        let text = program(&mut Random::new(seed));
        let expected = run(&interpreter, &text);
        assert!(expected.status.success(), "seed {seed}, interpreted: {}\n{text}", expected.stderr.escape_ascii());
        let outputs: Vec<Output> = commands.iter().map(|command| run(command, &text)).collect();
        logs.push(outputs.iter().map(|output| String::from_utf8_lossy(&output.stderr)).collect());
        let Some((command, output)) =
            commands.iter().zip(&outputs).find(|pair| difference(&expected, pair.1).is_some())
        else {
            continue;
        };
        let failure = |text: &str| {
            let expected = Some(run(&interpreter, text)).filter(|expected| expected.status.success())?;
            let actual = run(command, text);
            difference(&expected, &actual).filter(|_| actual.status == output.status)
        };
        let reduced = reduce::reduce(&text, |text| failure(text).is_some());
        let fault = failure(&reduced).unwrap_or_else(|| "it failed only once".into());
        failures.push(format!("seed {seed}, `{}`: {fault}\n{}", command.join(" "), printing(&reduced)));
        if failures.len() == REPORTED {
            break;
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
    logs
}

#[test]
fn the_jit_agrees_with_the_interpreter() {
    let command = |(options, gc_stress): (&'static str, bool)| {
        grivet(&["--jit-log", "--jit-opt", options, "--gc-stress"][..3 + usize::from(gc_stress)])
    };
    let mut commands = MODES.map(command).to_vec();
    // Counting bytecodes changes the generated code, so it is a mode of its own.
    commands.push(grivet(&["--jit-stats", "--jit-opt", "eager"]));
    let logs = compare(&commands, 40);
    let reached = |event: &str| logs.iter().filter(|log| log.contains(event)).count();
    let (native, fused, vectorized) = (reached("[tree "), reached("[fuse "), reached(" vectorized, "));
    println!("of {} programs, {native} ran natively, {fused} were fused and {vectorized} vectorized", logs.len());
    assert!(2 * native > logs.len() && 2 * fused > logs.len());
}

#[test]
#[ignore = "needs Node.js: run scripts/compare-node"]
fn node_agrees_with_the_interpreter() {
    compare(&[vec!["node", "-e", "require('vm').runInThisContext(require('fs').readFileSync(0, 'utf8'))"]], 200);
}
