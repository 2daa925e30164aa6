//! Runs a generated program in this process.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use grivet::{Engine, JitOptions, Options};

/// The keys of the JIT's statistics that show a program to have reached native, fused and vector code.
const STAGES: [&str; 3] = ["trees", "fused", "vectorized"];

/// What a program logged, and which stages its generated part reached. The prelude and the report do not count.
pub fn run(text: &str, mode: Option<(&str, bool)>) -> (Vec<String>, [bool; 3]) {
    let jit = mode.map(|(options, _)| {
        let mut jit = JitOptions::default();
        jit.apply(options).map(|()| jit).unwrap()
    });
    let gc_stress = mode.is_some_and(|mode| mode.1);
    let mut engine = Engine::with_options(Options { jit, gc_stress, ..Options::default() }).unwrap();
    let entries = Rc::new(RefCell::new(Vec::new()));
    let (global, console, shared) = (engine.global(), engine.object(), entries.clone());
    let log = engine.function("log", move |context, call| {
        let statistics = context.jit_statistics();
        let counts = STAGES.map(|stage| statistics.split(',').find(|field| field.contains(stage)).unwrap().to_owned());
        shared.borrow_mut().push((context.to_string(call.argument(0))?, counts));
        Ok(().into())
    });
    engine.set(&console, "log", log).and_then(|()| engine.set(&global, "console", console)).unwrap();
    engine.eval(text).and_then(|_| engine.run_jobs()).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let (lines, counts): (Vec<_>, Vec<_>) = entries.take().into_iter().unzip();
    (lines, [0, 1, 2].map(|stage| counts[0][stage] != counts[1][stage]))
}

/// How many programs there have been, and how many reached each stage.
#[derive(Default)]
pub struct Tally {
    pub programs: u32,
    pub reached: [u32; 3],
}

impl Tally {
    pub fn add(&mut self, reached: [bool; 3]) {
        self.programs += 1;
        self.reached = [0, 1, 2].map(|stage| self.reached[stage] + u32::from(reached[stage]));
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Tally { programs, reached: [native, fused, vector] } = self;
        write!(out, "of {programs} programs, {native} were compiled, {fused} fused and {vector} vectorized")
    }
}
