//! The costly passes, text in and text out. Lines are separated by `|`.

use grivet::codegen::Features;
use grivet::codegen::lir::{Builder, Filters};
use grivet::codegen::opt::{Pass, Passes, Report, Settings, optimize};

use crate::client::{BOXING, parsed};

fn optimized(input: &str, passes: &[Pass]) -> (String, Report) {
    let passes = passes.iter().fold(Passes::NONE, |all, &pass| all.with(pass));
    let (graph, builder) = (parsed(&input.replace('|', "\n"), Filters::ALL), &mut Builder::new(BOXING, Filters::ALL));
    let (graph, report) = optimize(graph, builder, Settings { passes, features: Features::ALL });
    (graph.to_string(), report)
}

/// The output must contain the expected lines in a row, and must not without the last of the passes.
#[track_caller]
fn assert_gives(passes: &[Pass], input: &str, expected: &str) {
    let lines = |text: &str| text.split(['|', '\n']).map(str::trim).collect::<Vec<_>>().join("\n");
    let (output, _) = optimized(input, passes);
    assert!(lines(&output).contains(&lines(expected)), "it gave\n{output}");
    assert!(!lines(&optimized(input, &passes[..passes.len() - 1]).0).contains(&lines(expected)));
}

#[test]
fn parameters_are_unboxed_or_removed() {
    assert_gives(
        &[Pass::Parameters],
        "b0(x: i32, w: i64): | jump head(0xfffe000000000000L, w)
         head(n: i64, same: i64): join | int = is.int32 n | guard.true int -> e #0(n, same) | i = unbox.int32 n
           branch x, add, skip
         add: | j = add i, x | boxed = box.int32 j | jump meet(boxed, same)
         skip: | jump meet(n, same)
         meet(m: i64, still: i64): join | keep m | keep still | jump head(m, still)",
        "b1(v2: i32): join | branch v0, b2, b3 | b2: | v3 = add v2, v0 | jump b4(v3) | b3: | jump b4(v2)
         b4(v4: i32): join | v5 = box.int32 v4 | keep v5 | keep v1 | jump b1(v4)",
    );
}

#[test]
fn loads_are_forwarded_across_a_join() {
    assert_gives(
        &[Pass::Forward],
        "b0(c: i32, p: i64): | a = load.i64 @2 [p] | branch c, set, other
         set: | store.i64 @2 5L, [p + 8] | jump meet
         other: | b = load.i64 @2 [p + 8] | keep b | jump meet
         meet: join | x = load.i64 @2 [p] | y = load.i64 @2 [p + 8] | exit -> e #0(a, x, y)",
        "jump b3(5L) | b2: | v3 = load.i64 @2 [v1 + 8] | keep v3 | jump b3(v3) | b3(v4: i64): join | exit -> e0 #0(v2, v2, v4)",
    );
}

const FIELD_LOOP: &str = "
    b0(p: i64): | jump head
    head: join | cell = is.cell p | guard.true cell -> e #0() | shape = load.i32 @3 [p] | same = cmp.eq shape, 7
      guard.true same -> e | step = load.i32 @2 [p + 16] | old = load.i64 @2 [p + 24] | int = is.int32 old
      guard.true int -> e | n = unbox.int32 old | over = add_overflows n, step | guard.false over -> e | sum = add n, step
      new = box.int32 sum | store.i64 @2 new, [p + 24] | jump head";

#[test]
fn peeling_leaves_a_loop_only_what_changes() {
    assert_gives(
        &[Pass::Parameters, Pass::Forward, Pass::Peel],
        FIELD_LOOP,
        "b1(v11: i32): join | v12 = add_overflows v11, v4 | guard.false v12 -> e0 | v13 = add v11, v4
         v14 = box.int32 v13 | store.i64 @2 v14, [v0 + 24] | jump b1(v13)",
    );
}

#[test]
fn peeling_waits_for_the_arm_that_has_the_invariant_work() {
    let input = "b0(p: i64, start: i32): | jump head(start)
        head(i: i32): join | odd = and i, 1 | branch odd, work, skip
        work: | cell = is.cell p | guard.true cell -> e #0() | shape = load.i32 @3 [p] | same = cmp.eq shape, 7
          guard.true same -> e | q = load.i64 @2 [p + 8] | store.i32 @4 i, [q] | jump meet
        skip: | jump meet
        meet: join | next = add i, 1 | jump head(next)";
    let (output, _) = optimized(input, &[Pass::Forward, Pass::Peel]);
    let counts = ["is.cell", "load.i32", "load.i64", "store.i32"].map(|name| output.matches(name).count());
    assert_eq!(counts, [1, 1, 1, 2], "{output}");
    assert_eq!(output.split_once("store.i32").unwrap().1.matches("guard").count(), 0, "{output}");
}

#[test]
fn an_object_that_goes_round_a_loop_is_built_only_for_an_exit() {
    assert_gives(
        &[Pass::Parameters, Pass::Peel, Pass::Sink],
        "b0(first: i64): | jump head(first)
         head(p: i64): join | shape = load.i32 @3 [p] | same = cmp.eq shape, 7 | guard.true same -> e #0(p)
           slot = load.i64 @2 [p + 8] | x = unbox.double slot | y = fmul x, 0.5 | boxed = box.double y
           q = alloc.16 | store.i32 @3 7, [q] | store.i64 @2 boxed, [q + 8] | barrier q, boxed, 0L
           more = fcmp.gt y, 1.0 | guard.true more -> f #1(q) | jump head(q)",
        "b3(v9: f64): join | v10 = fmul v9, 0.5 | v11 = fcmp.gt v10, 1.0 | branch v11, b4, b5 | b4: | jump b3(v10)
         b5: cold | v12 = alloc.16 | store.i32 @3 7, [v12] | v13 = box.double v10 | store.i64 @2 v13, [v12 + 8]
         exit -> e2 #1(v12)",
    );
}

#[test]
fn an_object_that_escapes_on_one_path_is_built_on_that_path() {
    assert_gives(
        &[Pass::Sink],
        "b0(c: i32, v: i64): | p = alloc.16 | store.i64 @2 v, [p + 8] | branch c, rare, usual
         rare: | call.poke context, p | jump meet
         usual: | jump meet
         meet: join | return v",
        "branch v0, b1, b2 | b1: | v2 = alloc.16 | store.i64 @2 v1, [v2 + 8] | call.poke context, v2 | jump b3",
    );
}

/// `for (; i < n; i++) body`, where `a` and `b` have lengths `la` and `lb`, and `s` is carried as `t`.
fn counted(body: &str) -> String {
    format!(
        "b0(start: i32, n: i32, a: i64, b: i64, k: i32, x: f64):
           la = load.u31 @3 [a + -8] | lb = load.u31 @3 [b + -8] | jump head(start, 0)
         head(i: i32, s: i32): join | boxed = box.int32 s | more = cmp.lt i, n | guard.true more -> e #0(boxed)
           ina = cmp.ult i, la | guard.true ina -> e | inb = cmp.ult i, lb | guard.true inb -> e
           {body}
           over = add_overflows i, 1 | guard.false over -> e | next = add i, 1
           poll = load.u8 @1 [context + 300] | guard.false poll -> e | jump head(next, t)"
    )
}

const HASH: &str = "v = load.i32 @4 [a + i * 4] | m = mul s, 31 | t = add m, v";

#[test]
fn a_counted_loop_runs_without_checks_while_its_index_is_in_bounds() {
    assert_gives(
        &[Pass::Ranges],
        &counted(HASH),
        "b4(v27: i32, v28: i32): join | v29 = load.i32 @4 [v2 + v27 * 4] | v30 = mul v28, 31 | v31 = add v30, v29
         v32 = add v27, 1 | v33 = cmp.le v32, v26 | branch v33, b5, b6 | b5: | jump b4(v32, v31)",
    );
}

#[test]
fn a_tiny_loop_is_unrolled() {
    assert_gives(
        &[Pass::Ranges, Pass::Unroll],
        &counted(HASH),
        "v39 = load.i32 @4 [v2 + v28 * 4 + 12] | v40 = mul v38, 31 | v41 = add v40, v39 | v42 = add v28, 4
         v43 = cmp.le v42, v27 | branch v43, b5, b6",
    );
}

#[test]
fn a_small_branch_becomes_a_select() {
    assert_gives(
        &[Pass::Select],
        "b0(c: i32, n: i32): | branch c, count, skip
         count: | over = add_overflows n, 1 | guard.false over -> e #0() | m = add n, 1 | jump meet(m, 3)
         skip: | jump meet(n, n)
         meet(x: i32, y: i32): join | a = box.int32 x | b = box.int32 y | exit -> f #1(a, b)",
        "v2 = cmp.ne v0, 0 | v3 = add_overflows v2, v1 | guard.false v3 -> e0 #0() | v4 = add v2, v1
         v5 = select v0, 3, v1",
    );
}

#[test]
fn loops_are_vectorized_or_say_why_not() {
    let scaled = "v = load.f64 @4 [a + i * 8] | w = fmul v, x | store.f64 @4 w, [b + i * 8] | t = or s, 0";
    let cases = [
        (scaled, Ok(4)),
        ("v = load.u8 @4 [a + i * 1] | o = add_overflows s, v | guard.false o -> e | t = add s, v", Ok(8)),
        (HASH, Err("a value passes from one iteration to the next")),
        (
            "v = load.u8 @4 [a + i * 1] | store.u8 @4 v, [a + i * 1 + 1] | t = or s, 0",
            Err("an iteration needs what the one before it stored"),
        ),
        (
            "j = load.u8 @4 [a + i * 1] | v = load.i32 @4 [b + j * 4] | t = add s, v",
            Err("it does not go through an array one element at a time"),
        ),
    ];
    if Features::ALL.available().avx2 {
        for (body, lanes) in cases {
            assert_eq!(optimized(&counted(body), Pass::ALL).1.loops[0].lanes, lanes, "{body}");
        }
        let kernel = "v42 = vector.4 v19, v40, v3, v2, v41 | ; b0(v0: i32): | ;   v1 = input | ;   v2 = input
            ;   v3 = load.f64 @4 [v2 + v0 * 8] | ;   v4 = input | ;   v5 = bitstof v4 | ;   v6 = fmul v5, v3
            ;   store.f64 @4 v6, [v1 + v0 * 8]";
        assert_gives(&[Pass::Parameters, Pass::Vectorize], &counted(scaled), kernel);
    }
}

#[test]
fn a_loop_between_constants_is_written_out() {
    assert_gives(
        &[Pass::Expand],
        "b0(a: i64): | jump head(0, 0)
         head(i: i32, s: i32): join | poll = load.u8 @1 [context + 300] | guard.false poll -> e #0()
           v = load.i32 @4 [a + i * 4] | t = xor s, v | next = add i, 1 | more = cmp.lt next, 3 | branch more, again, done
         again: | jump head(next, t)
         done: | wide = zext t | return wide",
        "b0(v0: i64): | v1 = load.i32 @4 [v0 + 0 * 4] | v2 = load.i32 @4 [v0 + 1 * 4] | v3 = xor v2, v1
         v4 = load.i32 @4 [v0 + 2 * 4] | v5 = xor v4, v3 | v6 = zext v5 | return v6",
    );
}

#[test]
fn a_double_that_is_always_an_integer_goes_round_as_one() {
    assert_gives(
        &[Pass::Peel, Pass::Parameters],
        "b0(first: f64): | jump head(first)
         head(x: f64): join | n = wrap x | m = mul n, 31 | guard.true m -> e #0() | y = itof m | jump head(y)",
        "b1(v3: i32): join | v4 = mul v3, 31 | guard.true v4 -> e0 | jump b1(v4)",
    );
}

#[test]
fn a_store_to_another_part_of_a_class_leaves_a_load_invariant() {
    let loads = |part: u8| {
        let input = format!(
            "b0(rows: i64, k: i32): | jump head(0)
             head(i: i32): join | row = load.i64 @4.4 [rows + k * 8] | store.i64 @4.{part} 7L, [row + i * 8]
               next = add i, 1 | jump head(next)"
        );
        optimized(&input, &[Pass::Forward, Pass::Peel]).0.matches("load.i64").count()
    };
    assert_eq!([1, 4, 7].map(loads), [1, 2, 2]);
}

#[test]
fn a_loop_of_few_iterations_gets_no_second_body() {
    let bodies = |trips: u32| {
        let input = counted(HASH).replace("join", &format!("join trips {trips}"));
        optimized(&input, &[Pass::Ranges]).0.matches("mul").count()
    };
    assert_eq!([2, 100].map(bodies), [1, 2]);
}
