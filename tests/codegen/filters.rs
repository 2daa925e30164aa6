//! The forward filters and the verifier, text in and text out.

use grivet::codegen::lir::{Cond, Filters, Op, Range, Type, fold};
use grivet::codegen::verify;

use crate::client::{BOXING, parsed};
use crate::random::Random;

const HEADER: &str = "b0(v0: i32, v1: i32, v2: i64, v3: i64, v4: f64):";

/// Lines are separated by `|`. The inputs are the integers `v0` and `v1`, the words `v2` and `v3`, and the double `v4`.
fn text(lines: &str) -> String {
    format!("{HEADER}\n{}", lines.replace('|', "\n"))
}

#[track_caller]
fn assert_filters(input: &str, expected: &str) {
    let output = parsed(&text(input), Filters::ALL).to_string();
    assert_eq!(output.lines().skip(1).map(str::trim).collect::<Vec<_>>().join(" | "), expected);
}

#[track_caller]
fn assert_kept(input: &str) {
    assert_eq!(parsed(&text(input), Filters::ALL).to_string(), parsed(&text(input), Filters::NONE).to_string());
}

#[test]
fn constants_fold_unless_they_would_trap() {
    assert_filters("a = add 2147483647, 1 | b = box.int32 a | return b", "return 0xfffe000080000000L");
    assert_filters("a = fmin 0.0, -0.0 | b = ftobits a | return b", "return 0x8000000000000000L");
    assert_kept("a = div -2147483648, -1 | b = div -1, 0");
}

#[test]
fn algebra_respects_zeros_and_nans() {
    assert_filters(
        "a = or v2, 0L | b = mul a, 1L | c = sub b, 3L | d = add c, 5L | keep d",
        "v5 = add v2, -3L | v6 = add v2, 2L | keep v6",
    );
    assert_filters("a = fdiv v4, 4.0", "v5 = fmul v4, 0.25");
    assert_kept("a = fadd v4, 0.0 | b = fmul v4, 0.0 | c = fsub v4, v4 | d = fcmp.eq v4, v4 | e = fdiv v4, 3.0");
}

#[test]
fn shifts_become_rotations() {
    assert_filters("a = shl v0, 5 | b = shr v0, 27 | c = or a, b", "v5 = shl v0, 5 | v6 = shr v0, 27 | v7 = rol v0, 5");
    assert_kept("n = sub 32, v1 | a = shl v0, v1 | b = shr v0, n | c = xor b, a");
}

#[test]
fn boxes_cancel() {
    assert_filters("a = box.double v4 | b = cmp.eq a, 10L | c = zext b | return c", "v5 = box.double v4 | return 0L");
    assert_filters(
        "a = box.int32 v0 | b = is.number a | guard.true b -> e #0() | c = unbox.number a",
        "v5 = box.int32 v0 | v6 = itof v0",
    );
    assert_filters(
        "c = is.double v2 | guard.true c -> e #0() | a = unbox.double v2 | b = box.double a | return b",
        "v5 = is.double v2 | guard.true v5 -> e0 #0() | v6 = unbox.double v2 | return v2",
    );
}

#[test]
fn doubles_narrow_only_while_they_are_exact() {
    assert_filters(
        "a = itof v0 | b = itof v1 | c = fadd a, b | d = wrap c | e = fcmp.lt b, a",
        "v5 = itof v0 | v6 = itof v1 | v7 = fadd v6, v5 | v8 = add v1, v0 | v9 = cmp.lt v1, v0",
    );
    assert_filters(
        "a = itof v0 | b = fdiv a, 10.0 | c = wrap b",
        "v5 = itof v0 | v6 = fdiv v5, 10.0 | v7 = div v0, 10",
    );
    assert_kept("a = itof v0 | b = itof v1 | c = fmul b, a | d = wrap c");
}

#[test]
fn guards_teach() {
    assert_filters(
        "n = load.u31 @2 [v2] | a = cmp.ult v0, n | guard.true a -> e #0() | guard.true a -> e | b = cmp.uge v0, n \
         | guard.false b -> e | c = add_overflows v0, 1 | guard.false c -> e | d = rem v0, 8",
        "v5 = load.u31 @2 [v2] | v6 = cmp.ugt v5, v0 | guard.true v6 -> e0 #0() | v7 = and v0, 7",
    );
    assert_filters("a = and v0, 255 | b = add_overflows a, 1 | guard.false b -> e #0()", "v5 = and v0, 255");
}

#[test]
fn each_side_of_a_branch_knows_its_own_way_and_a_join_neither() {
    assert_filters(
        "c = is.int32 v2 | branch c, yes, no | yes: | guard.true c -> e #0() | a = add v0, 1 | jump end \
         | no: | guard.false c -> e | b = add v0, 1 | jump end | end: join | guard.true c -> e | return v2",
        "v5 = is.int32 v2 | branch v5, b1, b2 | b1: | v6 = add v0, 1 | jump b3 | b2: | v7 = add v0, 1 | jump b3 \
         | b3: join | guard.true v5 -> e0 #0() | return v2",
    );
}

#[test]
fn loads_are_forwarded_past_what_cannot_alias() {
    assert_filters(
        "store.i64 @3 v3, [v2 + 8] | store.i64 @3 0L, [v3 + 16] | store.i64 @4 0L, [v3 + 8] | call.poke v2, v3 \
         | a = load.i64 @3 [v2 + 8] | return a",
        "store.i64 @3 v3, [v2 + 8] | store.i64 @3 0L, [v3 + 16] | store.i64 @4 0L, [v3 + 8] | call.poke v2, v3 | return v3",
    );
    assert_filters(
        "a = load.i64 @0 [v2] | call.anything v2, a | b = load.i64 @0 [v2] | return b",
        "v5 = load.i64 @0 [v2] | call.anything v2, v5 | return v5",
    );
    assert_kept("a = load.i64 @3 [v2] | store.i64 @3 0L, [v3] | b = load.i64 @3 [v2]");
    assert_kept("a = load.i64 @2 [v2] | call.poke v2, a | b = load.i64 @2 [v2]");
    assert_kept("a = load.u8 @1 [v2] | b = load.u8 @1 [v2]");
}

#[test]
fn barriers_go_for_numbers_and_for_owners_that_are_still_young() {
    assert_filters(
        "a = box.int32 v0 | barrier v2, a, 0L | b = alloc.16 | barrier b, v3, 0L",
        "v5 = box.int32 v0 | v6 = alloc.16",
    );
    assert_kept("a = alloc.16 | call.anything v2, a | barrier a, v3, 0L");
}

#[test]
fn the_verifier_finds_faults() {
    for (lines, fault) in [
        ("a = add v0, v2 | return v2", "`v5 = add v0, v2` is ill-formed"),
        ("exit -> e #0(v0)", "`exit -> e0 #0(v0)` is ill-formed"),
        ("keep v2", "Block(0) can be reached but is not finished"),
        ("branch v0, a, b | a: | jump b | b: | return v2", "Block(2) is not a join, but has several predecessors"),
        (
            "branch v0, a, b | a: | x = neg v2 | return x | b: | return x",
            "`return v5` uses a value that does not dominate it",
        ),
    ] {
        assert_eq!(verify(&parsed(&text(lines), Filters::NONE)), Err(fault.into()));
    }
}

/// A range, and a number in it.
fn sample(random: &mut Random, ty: Type) -> (Range, u64) {
    let mut three = [(); 3].map(|_| ty.signed(random.integer()));
    three.sort_unstable();
    let [lo, hi] = if random.one_in(3) { [three[1]; 2] } else { [three[0], three[2]] };
    (Range::new(lo, hi), ty.mask(random.pick(&three).clamp(lo, hi) as u64))
}

#[test]
fn ranges_hold_every_result_and_every_operand_that_passes_a_test() {
    use Op::*;
    let random = &mut Random::new(7);
    let arithmetic = [Add, Sub, Mul, Div, Rem, UDiv, URem, And, Or, Xor, Shl, Shr, Sar, Rol, Neg, Not, Clz];
    for _ in 0..50_000 {
        let ty = random.pick(&[Type::I32, Type::I64]);
        let ((a, x), (b, y)) = (sample(random, ty), sample(random, ty));
        let conversions = match ty {
            Type::I32 => [(SignExtend8, ty), (SignExtend16, ty), (SignExtend, Type::I64), (ZeroExtend, Type::I64)],
            _ => [(Truncate, Type::I32); 4],
        };
        let comparisons = Cond::ALL.map(|cond| (Cmp(cond), Type::I32));
        for (op, to) in arithmetic.map(|op| (op, ty)).into_iter().chain(conversions).chain(comparisons) {
            let Some(result) = fold(&op, ty, &[x, y], &BOXING) else { continue };
            assert!(Range::of(&op, to, a, b).contains(to.signed(result)), "{op:?} {ty:?} {a:?} {b:?} {x} {y}");
            if let (Cmp(cond), 1) = (op, result) {
                assert!(a.given(cond, b).is_some_and(|left| left.contains(ty.signed(x))), "{op:?} {a:?} {b:?} {x} {y}");
            }
        }
    }
}

#[test]
fn accesses_to_the_same_array_overlap_exactly_when_their_bytes_do() {
    let mems = ["u8", "u16", "i32", "i64"].into_iter().zip([1, 2, 4, 8]);
    for ((first, size), (second, other_size)) in mems.clone().flat_map(|a| mems.clone().map(move |b| (a, b))) {
        for step in -9..=9 {
            let lines = format!("i = add v0, {step} | load.{first} @3 [v2 + v0 * 1] | load.{second} @3 [v2 + i * 1]");
            let graph = parsed(&text(&lines), Filters::NONE);
            let addresses: Vec<_> = graph.vals().iter().filter_map(|val| graph.address(val)).collect();
            assert_eq!(
                addresses[0].may_overlap(&addresses[1], &graph),
                step < size && step + other_size > 0,
                "{lines}"
            );
        }
    }
}

#[test]
fn only_the_result_of_arithmetic_is_made_canonical() {
    let output =
        parsed(&text("a = canonicalize v4 | b = fmul a, a | c = fcmp.lt b, a | d = box.double b"), Filters::ALL);
    let expected = "v6 = fmul v4, v4\n  v7 = canonicalize v6\n  v8 = fcmp.lt v6, v4\n  v9 = box.double v7";
    assert!(output.to_string().contains(expected), "{output}");
}

#[test]
fn a_rotation_is_found_among_other_terms() {
    let input = "a = shr v0, 7 | b = xor a, v1 | c = shl v0, 25 | d = xor b, c";
    assert_filters(input, "v5 = shr v0, 7 | v6 = xor v5, v1 | v7 = shl v0, 25 | v8 = rol v0, 25 | v9 = xor v8, v1");
}
