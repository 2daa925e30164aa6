//! Random graphs must mean the same after the costly passes, evaluated and compiled.

use grivet::codegen::lir::{Builder, Filters, Graph, Outcome};
use grivet::codegen::opt::{Pass, Passes, Report, Settings, optimize};
use grivet::codegen::{Entry, Features, Options, verify};

use crate::client::{BOXING, Client, Memory};
use crate::differential::observe;
use crate::loops::{self, OBJECT_WORDS};
use crate::random::{self, Random};

/// What a run leaves, with each object in the place of its address. Only objects that `loops` made can be read.
fn result(client: &mut Client, (mut outcome, memory): (Outcome, Memory)) -> (Outcome, Vec<u64>) {
    let heap = client.memory().heap.as_ptr_range();
    let mut words = [&memory.frame[..], &[memory.log, memory.fuel]].concat();
    if let Outcome::Exit { values, .. } = &mut outcome {
        words.append(values);
    }
    let mut objects = Vec::new();
    for position in 0.. {
        let Some(&word) = words.get(position) else { break };
        if heap.contains(&(word as *const u64)) {
            let index = (word - heap.start as u64) as usize / 8;
            let (start, offset) = (index - index % OBJECT_WORDS, index % OBJECT_WORDS);
            let number = objects.iter().position(|&other| other == start).unwrap_or_else(|| {
                objects.push(start);
                words.extend(&memory.heap[start..][..OBJECT_WORDS]);
                objects.len() - 1
            });
            words[position] = (0xce11 << 32 | number << 8 | offset) as u64;
        }
    }
    (outcome, words)
}

/// Gives the sum of the reports.
fn check(generate: fn(&mut Random, u64) -> Graph, fill: fn(&mut Random, &mut Memory)) -> Report {
    let mut total = Report::default();
    for seed in Random::seeds(1000) {
        let report = std::panic::catch_unwind(|| {
            let random = &mut Random::new(seed);
            let mut client = Client::new(Options::default());
            let reference = generate(random, client.context_address());
            let passes = Pass::ALL.iter().filter(|_| !random.one_in(8)).fold(Passes::NONE, |all, &pass| all.with(pass));
            let builder = &mut Builder::new(BOXING, if random.one_in(20) { Filters::NONE } else { Filters::ALL });
            let (graph, report) = optimize(reference.clone(), builder, Settings { passes, features: Features::ALL });
            assert_eq!(verify(&graph), Ok(()), "{reference}\nbecame\n{graph}");
            let (unit, mut input) = (client.install(&graph, Entry::Function), client.memory().clone());
            for _ in 0..8 {
                fill(random, &mut input);
                let mut run = |how: &dyn Fn(&mut Client) -> Outcome| {
                    let observed = observe(&mut client, &input, how);
                    result(&mut client, observed)
                };
                let expected = run(&|client| client.evaluate(&reference));
                for (how, actual) in [("evaluated", run(&|c| c.evaluate(&graph))), ("compiled", run(&|c| c.run(unit)))]
                {
                    let word = expected.1.iter().zip(&actual.1).enumerate().find(|(_, (a, b))| a != b);
                    let outcomes = (&expected.0, &actual.0);
                    assert!(actual == expected, "{how}: {outcomes:?}, word {word:x?}\n{reference}\nbecame\n{graph}");
                }
            }
            report
        });
        let report = report.unwrap_or_else(|_| panic!("seed {seed} failed"));
        total.sunk += report.sunk;
        total.loops.extend(report.loops);
    }
    total
}

#[test]
fn any_graph() {
    let generate = |random: &mut Random, context| {
        let size = random.pick(&[3, 10, 30, 100]);
        random::graph(random, size, context, None)
    };
    check(generate, |random, input| {
        let is_small = random.one_in(2);
        input.frame.fill_with(|| if is_small { random.small() } else { random.word() });
        input.fuel = 1 + random.below(60) as u64;
    });
}

#[test]
fn loops_over_arrays() {
    let report = check(|random, _| loops::over_arrays(random), loops::fill_arrays);
    assert!(report.vectorized() * 6 > report.loops.len() || !Features::ALL.available().avx2);
}

#[test]
fn loops_with_objects() {
    let report = check(
        |random, _| loops::with_objects(random),
        |random, input| {
            input.frame.fill_with(|| random.small() & 0xff);
            input.fuel = 1 + random.below(12) as u64;
        },
    );
    assert!(report.sunk as usize > report.loops.len());
}
