//! Random graphs must mean the same evaluated, filtered and compiled. `GRIVET_SEEDS=a..b` tries other seeds.

use grivet::codegen::lir::{Builder, Filters, Graph, Op, Outcome, Val};
use grivet::codegen::{Entry, ExitId, Features, Options, UnitId, verify};

use crate::client::{BOXING, Client, Memory, PEEK, parsed};
use crate::random::{self, Random};

fn random_options(random: &mut Random) -> Options {
    let mut mostly = || !random.one_in(4);
    let features = Features { sse41: mostly(), avx: mostly(), avx2: mostly(), bmi2: mostly(), lzcnt: mostly() };
    Options { features, dead_code: mostly(), dead_stores: mostly(), ..Options::default() }
}

fn random_filters(random: &mut Random) -> Filters {
    let mut on = || !random.one_in(8);
    Filters { fold: on(), algebra: on(), narrow: on(), cse: on(), facts: on(), memory: on() }
}

/// Gives a run its input, and gives back how it ended and what it left.
pub fn observe(client: &mut Client, input: &Memory, run: impl FnOnce(&mut Client) -> Outcome) -> (Outcome, Memory) {
    *client.memory() = input.clone();
    (run(client), client.memory().clone())
}

/// Attaches a unit that hands the exit's values on in reverse, after a call that makes it move them.
fn attach_reversal(client: &mut Client, exit: ExitId) -> UnitId {
    let (mut b, mut values) = (Builder::new(BOXING, Filters::ALL), Vec::new());
    client.backend.begin_at_exit(exit, &mut b, &mut values);
    let word = b.call(&PEEK, &[Val::CONTEXT]);
    let word = b.unary(Op::ZeroExtend, word);
    b.unary(Op::Keep, word);
    values.reverse();
    let reversed = b.new_exit(client.backend.client_id(exit), &values);
    b.exit(reversed);
    client.install(b.graph(), Entry::Attached(exit))
}

/// Panics unless a random graph means the same in every way of running it.
pub fn check(random: &mut Random) {
    let mut client = Client::with_placement(random_options(random), random.pick(&[0, 1 << 30, 1 << 40]));
    // The callee has no loops to use up its caller's fuel.
    let callee = std::iter::repeat_with(|| random::graph(random, 8, client.context_address(), None));
    let callee = callee.into_iter().find(|graph| !graph.to_string().contains("tick")).unwrap();
    let callee = client.install(&callee, Entry::Function);
    let (size, callee) = (random.pick(&[3, 10, 30, 100]), client.backend.code(callee).start as u64);
    let reference = random::graph(random, size, client.context_address(), Some(callee));
    let text = reference.to_string();
    assert_eq!(parsed(&text, Filters::NONE).to_string(), text);
    let filtered = parsed(&text, random_filters(random));
    assert_eq!(verify(&filtered), Ok(()), "{text}");

    let graphs: [&Graph; 2] = [&reference, &filtered];
    let units = graphs.map(|graph| client.install(graph, Entry::Function));
    let mut input = client.memory().clone();
    for round in 0..8 {
        input.frame.fill_with(|| if round % 2 == 0 { random.word() } else { random.small() });
        input.fuel = 1 + random.below(60) as u64;
        let expected = observe(&mut client, &input, |client| client.evaluate(&reference));
        let compare = |what: &str, graph: &Graph, (outcome, memory): (Outcome, Memory)| {
            assert_eq!(outcome, expected.0, "{what}\n{graph}");
            assert!(memory == expected.1, "{what}: memory differs\n{graph}");
        };
        compare("filtered", &filtered, observe(&mut client, &input, |client| client.evaluate(&filtered)));
        for (graph, unit) in graphs.into_iter().zip(units) {
            compare("compiled", graph, observe(&mut client, &input, |client| client.run(unit)));
            if let Outcome::Exit { .. } = expected.0 {
                let exit = client.last_exit();
                let branch = attach_reversal(&mut client, exit);
                let mut attached = observe(&mut client, &input, |client| client.run(unit));
                assert_eq!(client.last_exit().unit, branch);
                let Outcome::Exit { values, .. } = &mut attached.0 else { panic!("no exit") };
                values.reverse();
                compare("attached", graph, attached);
                client.backend.detach(exit);
                client.backend.free(branch);
                client.backend.install().unwrap();
            }
        }
    }
}

#[test]
fn machine_code_agrees_with_the_evaluator() {
    for seed in Random::seeds(1000) {
        std::panic::catch_unwind(|| check(&mut Random::new(seed))).unwrap_or_else(|_| panic!("seed {seed} failed"));
    }
}
