//! Units in the code cache: calls between them, limits, and protection.

use grivet::codegen::lir::{Filters, Outcome};
use grivet::codegen::{Entry, Error, Options, UnitId};

use crate::client::{Client, parsed};

fn install(client: &mut Client, lir: &str) -> UnitId {
    client.install(&parsed(&lir.replace('|', "\n"), Filters::ALL), Entry::Function)
}

/// The permissions of each of the process's mappings, with its addresses.
fn mappings() -> Vec<(std::ops::Range<usize>, String)> {
    let hex = |text| usize::from_str_radix(text, 16).unwrap();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let fields = maps.lines().map(|line| line.split([' ', '-']).take(2).map(hex).collect::<Vec<_>>());
    fields.zip(maps.lines()).map(|(ends, line)| (ends[0]..ends[1], line.split(' ').nth(1).unwrap().into())).collect()
}

#[test]
fn a_unit_calls_itself_with_an_advanced_frame_and_another_by_a_tail_jump() {
    let mut client = Client::new(Options::default());
    let fibonacci = install(
        &mut client,
        "b0: | n = load.i64 @2 [frame] | small = cmp.lt n, 2L | branch small, base, recur | base: | return n
         recur: | own = load.i64 @1 [context + 264] | a = add n, -1L | store.i64 @2 a, [frame + 8] | x = call_trace.8 own
           b = add n, -2L | store.i64 @2 b, [frame + 8] | y = call_trace.8 own | sum = add x, y | return sum",
    );
    let address = client.backend.code(fibonacci).start as u64;
    client.memory().log = address;
    for target in [format!("{address}L"), "own".into()] {
        let lir = format!("b0: | store.i64 @2 20L, [frame] | own = load.i64 @1 [context + 264] | tail_jump {target}");
        let start = install(&mut client, &lir);
        assert_eq!(client.run(start), Outcome::Return(6765));
    }
}

#[test]
fn a_full_cache_refuses_and_then_reuses_what_is_freed() {
    let mut client = Client::new(Options { cache_bytes: 4096, ..Options::default() });
    let graph = parsed("b0:\nreturn 7L", Filters::ALL);
    let units: Vec<UnitId> = std::iter::from_fn(|| client.backend.compile(&graph, Entry::Function).ok()).collect();
    assert_eq!(client.backend.compile(&graph, Entry::Function), Err(Error::Full));
    let freed = client.backend.code(units[3]);
    client.backend.free(units[3]);
    let unit = install(&mut client, "b0: | return 8L");
    assert_eq!(client.backend.code(unit), freed);
    assert_eq!((client.run(unit), client.run(units[4])), (Outcome::Return(8), Outcome::Return(7)));
    client.backend.reset();
    assert_eq!(std::iter::from_fn(|| client.backend.compile(&graph, Entry::Function).ok()).count(), units.len());
}

#[test]
fn a_graph_with_too_many_live_values_is_refused() {
    let mut client = Client::new(Options::default());
    let graph = |count: usize| {
        let loads: String = (0..count).map(|n| format!("x{n} = load.i64 @1 [frame + {}]\n", n % 100 * 8)).collect();
        let names: String = (0..count).map(|n| format!("x{n} ")).collect();
        parsed(&format!("b0:\n{loads}exit -> e #0({names})"), Filters::ALL)
    };
    assert_eq!(client.backend.compile(&graph(3000), Entry::Function), Err(Error::TooLarge));
    let unit = client.install(&graph(2000), Entry::Function);
    client.memory().frame = std::array::from_fn(|index| index as u64);
    assert_eq!(client.run(unit), Outcome::Exit { id: 0, values: (0..2000).map(|n| n % 100).collect() });
}

#[test]
fn code_is_never_writable_and_executable() {
    let mut client = Client::new(Options::default());
    assert!(client.backend.trampoline().is_none());
    let done = std::sync::atomic::AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(std::sync::atomic::Ordering::Relaxed) {
                assert_eq!(mappings().iter().find(|(_, permissions)| permissions.starts_with("rwx")), None);
            }
        });
        let units: Vec<UnitId> = (0..500).map(|n| install(&mut client, &format!("b0: | return {n}L"))).collect();
        done.store(true, std::sync::atomic::Ordering::Relaxed);
        let start = client.backend.code(units[499]).start;
        assert_eq!(mappings().into_iter().find(|(range, _)| range.contains(&start)).unwrap().1, "r-xp");
    });
}
