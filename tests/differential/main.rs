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
use program::run::{self, Tally};
use program::{MODES, program};

/// How many failing programs are reduced and shown.
const REPORTED: usize = 3;

fn run(command: &[&str], text: &str) -> Output {
    let mut child = Command::new(command[0]);
    child.args(&command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = child.spawn().unwrap_or_else(|error| panic!("{}: {error}", command[0]));
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

fn grivet<'a>(flags: &[&'a str]) -> Vec<&'a str> {
    let program = std::env::var("GRIVET").map_or(env!("CARGO_BIN_EXE_grivet"), |path| path.leak());
    [&[program, "--timeout", "20s"], flags, &["--script", "-"]].concat()
}

/// How a command's run differs from the interpreter's, which is `expected`.
fn difference(expected: &Output, actual: &Output) -> Option<String> {
    let errors = String::from_utf8_lossy(&actual.stderr);
    if !actual.status.success() {
        return Some(format!("{}\n{}", actual.status, errors.lines().take(8).collect::<Vec<_>>().join("\n")));
    }
    let [expected, actual] = [expected, actual].map(|output| String::from_utf8_lossy(&output.stdout));
    let mut lines = expected.lines().zip(actual.lines().chain(std::iter::repeat("")));
    lines.find(|(a, b)| a != b).map(|(a, b)| format!("the interpreter prints `{a}`, and this `{b}`"))
}

/// Compares the commands with the interpreter on the programs.
fn compare(commands: &[Vec<&str>], count: u64) {
    let (interpreter, mut failures) = (grivet(&["--no-jit"]), Vec::new());
    for seed in Random::seeds(count) {
        let text = program(&mut Random::new(seed));
        let expected = run(&interpreter, &text);
        assert!(expected.status.success(), "seed {seed}, interpreted: {}\n{text}", expected.stderr.escape_ascii());
        let outputs: Vec<Output> = commands.iter().map(|command| run(command, &text)).collect();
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
        failures.push(format!("seed {seed}, `{}`: {fault}\n{reduced}", command.join(" ")));
        if failures.len() == REPORTED {
            break;
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn the_jit_agrees_with_the_interpreter() {
    let command = |(options, gc_stress): (&'static str, bool)| {
        grivet(&["--jit-opt", options, "--gc-stress"][..2 + usize::from(gc_stress)])
    };
    let mut commands = MODES.map(command).to_vec();
    // Counting bytecodes adds to the generated code, so it is a mode of its own.
    commands.push(grivet(&["--jit-stats", "--jit-opt", "eager"]));
    compare(&commands, 30);
}

#[test]
fn programs_reach_every_stage() {
    let mut tally = Tally::default();
    for seed in Random::seeds(120) {
        let mode = MODES[seed as usize % MODES.len()];
        tally.add(run::run(&program(&mut Random::new(seed)), Some(mode)).1);
    }
    println!("{tally}");
    let Tally { programs, reached: [native, fused, vector] } = tally;
    assert!(2 * native > programs && 2 * fused > programs && (vector > 0 || !is_x86_feature_detected!("avx2")));
}

#[test]
#[ignore = "needs Node.js: run scripts/compare-node"]
fn node_agrees_with_the_interpreter() {
    compare(&[vec!["node", "-e", "require('vm').runInThisContext(require('fs').readFileSync(0, 'utf8'))"]], 200);
}
