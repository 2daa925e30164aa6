//! Reads the command line.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use grivet::host::{Bundle, Format, Input, Program, Settings};
use grivet::{JitOptions, Options};

pub enum Command {
    Print(String),
    Run(Box<Run>),
}

#[derive(Default)]
pub struct Run {
    pub engine: Options,
    pub host: Settings,
    pub program: Program,
    /// Whether the command line names a program, if only as `-`.
    pub has_input: bool,
    pub timeout: Option<Duration>,
    pub jit_stats: bool,
    pub jit_dump: Option<PathBuf>,
    pub perf_map: bool,
    pub print_trees: bool,
    /// Where `--compile` writes.
    pub executable: Option<PathBuf>,
}

/// Multiplies the number that starts the text by the unit that ends it.
fn quantity(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let (number, unit) = text.split_at(text.find(|letter: char| letter.is_ascii_alphabetic())?);
    let (_, scale) = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
    Some(number.parse::<f64>().ok().filter(|&number| number > 0.0)? * scale)
}

fn duration(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(quantity(text, &[("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("h", 3600.0)])?).ok()
}

fn size(text: &str) -> Option<usize> {
    let text = text.strip_suffix("iB").or_else(|| text.strip_suffix(['B', 'b'])).unwrap_or(text);
    let [kilo, mega, giga] = [10, 20, 30].map(|shift| f64::from(1 << shift));
    Some(quantity(text, &[("K", kilo), ("M", mega), ("G", giga)])? as usize)
}

/// An executable made by `--compile` has no options: its whole command line is the program's.
pub fn for_bundle(bundle: Bundle, words: impl Iterator<Item = OsString>) -> Run {
    let arguments = words.map(|word| word.to_string_lossy().into_owned()).collect();
    let program = Program { input: Input::File(PathBuf::new()), ..Program::default() };
    Run {
        host: Settings { arguments, bundle: Some(bundle), ..Settings::default() },
        program,
        has_input: true,
        ..Run::default()
    }
}

/// `words` is the command line without the program's name. An error is the complaint to show.
pub fn parse(mut words: impl Iterator<Item = OsString>) -> Result<Command, String> {
    let (mut run, mut jit) = (Run::default(), JitOptions::default());
    let (mut use_jit, mut compile, mut operand) = (true, false, None);
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        if !text.starts_with('-') || text == "-" || text == "--" {
            operand = if text == "--" { words.next() } else { Some(word) };
            break;
        }
        let (name, mut attached) = match text.split_once('=') {
            Some((name, value)) if name.starts_with("--") => (name, Some(OsString::from(value))),
            _ => (&*text, None),
        };
        let mut value = || attached.take().or_else(|| words.next()).ok_or_else(|| format!("{name} needs a value"));
        let mut text_value = || value().map(|value| value.to_string_lossy().into_owned());
        match name {
            "-h" | "--help" => return Ok(Command::Print(include_str!("help.txt").into())),
            "-v" | "--version" => {
                return Ok(Command::Print(concat!("grivet ", env!("CARGO_PKG_VERSION"), "\n").into()));
            }
            "--script" => run.program.format = Some(Format::Script),
            "--module" => run.program.format = Some(Format::Module),
            "-I" => run.program.preludes.push(value()?.into()),
            "-e" | "--eval" | "-p" | "-pe" => {
                run.program.input = Input::Code(text_value()?);
                run.program.print = name.starts_with("-p");
                run.has_input = true;
            }
            "-c" | "--check" => run.program.check = true,
            "--compile" => compile = true,
            "-o" => run.executable = Some(value()?.into()),
            "--timeout" => {
                let problem = "--timeout needs a time with its unit, such as 500ms, 2s or 5m";
                run.timeout = Some(duration(&text_value()?).ok_or(problem)?);
            }
            "--max-heap" => {
                let problem = "--max-heap needs a size with its unit, such as 64M or 2G";
                run.engine.heap_limit = size(&text_value()?).ok_or(problem)?;
            }
            "--sandbox" => run.host.sandbox = true,
            "--test262" => run.host.test262 = true,
            "--gc-stress" => run.engine.gc_stress = true,
            "--no-jit" => use_jit = false,
            "--jit-opt" => match &*text_value()? {
                "help" => return Ok(Command::Print(JitOptions::help())),
                list => jit.apply(list)?,
            },
            "--jit-log" => jit.log = true,
            "--jit-stats" => (jit.stats, run.jit_stats) = (true, true),
            "--jit-dump" => run.jit_dump = Some(value()?.into()),
            "--perf-map" => run.perf_map = true,
            "--print" => {
                for listing in text_value()?.split(',') {
                    match listing {
                        "bytecode" => run.engine.print_bytecode = true,
                        "lir" => jit.print_lir = true,
                        "trees" => run.print_trees = true,
                        _ => {
                            return Err(format!(
                                "--print lists bytecode, lir or trees, not {listing:?}; -p prints a value"
                            ));
                        }
                    }
                }
            }
            _ => return Err(format!("there is no option {name}")),
        }
        if attached.is_some() {
            return Err(format!("{name} takes no value"));
        }
    }
    if let Some(operand) = operand.as_ref().filter(|_| !run.has_input) {
        run.program.input = if operand == "-" { Input::Stdin } else { Input::File(operand.into()) };
        run.has_input = true;
    }
    if !run.has_input && !run.program.check && std::io::stdin().is_terminal() {
        run.program.input = Input::Terminal;
    }
    run.host.arguments = operand.into_iter().chain(words).map(|word| word.to_string_lossy().into_owned()).collect();
    if compile != run.executable.is_some() || compile && !matches!(run.program.input, Input::File(_)) {
        return Err("to make an executable, write: grivet --compile -o OUT FILE".into());
    }
    run.engine.statistics = run.jit_stats;
    run.engine.keep_code = run.jit_dump.is_some() || run.perf_map || run.print_trees;
    run.engine.jit = use_jit.then_some(jit);
    Ok(Command::Run(Box::new(run)))
}
