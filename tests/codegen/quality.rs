//! The instructions that common shapes get.

use grivet::codegen::lir::Filters;
use grivet::codegen::{Entry, Features, Options};

use crate::client::parsed;
use crate::dump::Dumper;

/// The instructions from one label to another, with SSE2 alone. Lines of LIR are separated by `|`.
fn instructions(lir: &str, from: &str, to: &str) -> Vec<String> {
    let mut dumper = Dumper::with_options(Options { features: Features::NONE, ..Options::default() });
    dumper.add(&parsed(&lir.replace('|', "\n"), Filters::ALL), Entry::Function, "u", "");
    let listing = dumper.read_with("objdump", &["-d", "-Mintel", "--no-show-raw-insn", "--no-addresses"]);
    let code = listing.split_once(&format!("<{from}>:")).unwrap().1.split(&format!("<{to}>:")).next().unwrap();
    let lines = code.lines().filter(|line| line.starts_with('\t') && !line.contains("nop") && !line.contains("xchg"));
    lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn mnemonics(instructions: &[String]) -> String {
    instructions.iter().map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_counted_loop_has_no_moves_and_closes_with_its_last_guard() {
    let sieve = "
        b0: | start = load.i32 @2 [frame] | i = load.i32 @2 [frame + 8] | a = load.i64 @2 [frame + 16]
          length = load.u31 @3 [a + 8] | jump b1(start)
        b1(k: i32): join | boxed = box.int32 k
          inside = cmp.ult k, length | guard.true inside -> e0 #0(boxed, a) | store.i64 @4 6L, [a + k * 8 + 16]
          over = add_overflows k, i | guard.false over -> e0 | next = add k, i | after = box.int32 next
          poll = load.u8 @1 [context + 300] | guard.false poll -> e1 #1(after, a) | jump b1(next)";
    assert_eq!(mnemonics(&instructions(sieve, "u.b1", "u.slow")), "cmp jae mov add jo cmp je jmp");
}

#[test]
fn what_only_exits_and_cold_calls_need_is_spilled_outside_the_loop() {
    let names: Vec<String> = (0..30).map(|n| format!("x{n}")).collect();
    let loads: String = (0..30).map(|n| format!("x{n} = load.i64 @2 [frame + {}] |", 8 * n)).collect();
    let lir = format!(
        "b0: | {loads} jump b1(0L, 0.0)
         b1(i: i64, sum: f64): join | more = cmp.lt i, x0 | boxed = box.double sum | guard.true more -> e #0(boxed, {})
           x = load.f64 @3 [x1 + i * 8] | total = fadd sum, x | rare = cmp.eq i, x2 | branch rare, slow, fast
         fast: | jump b4
         b4: join | next = add i, 1L | jump b1(next, total)
         slow: cold | call.poke context, i | jump b4",
        names.join(", ")
    );
    assert_eq!(mnemonics(&instructions(&lir, "u.b1", "u.b4")), "cmp jge addsd cmp je add jmp");
}

#[test]
fn loads_fold_into_their_users() {
    let lir = "b0: | a = load.i64 @2 [frame] | b = unbox.int32 a | c = load.i32 @3 [frame + 8] | d = xor c, b
               store.i32 @3 d, [frame + 8] | e = load.u8 @4 [frame + 16] | f = and e, 4 | guard.false f -> e0 #0() | return 0L";
    let expected = ["mov eax,DWORD PTR [r14]", "xor DWORD PTR [r14+0x8],eax", "test BYTE PTR [r14+0x10],0x4"];
    assert_eq!(instructions(lir, "u", "u.exit0")[1..4], expected);
}

#[test]
fn dead_code_and_dead_stores_get_no_instructions() {
    let stores = |between: &str| {
        let lir = format!(
            "b0: | a = load.i32 @3 [frame + 8] | b = div a, a | store.i64 @2 1L, [frame] | {between}
             store.i64 @2 2L, [frame] | exit -> e1 #1()"
        );
        mnemonics(&instructions(&lir, "u", "u.exit0"))
    };
    assert_eq!(stores(""), "sub mov jmp");
    assert_eq!(stores("guard.true a -> e0 #0()"), "sub mov mov test je mov jmp");
}

#[test]
fn division_by_a_constant_multiplies() {
    let lir = "b0: | a = load.i64 @2 [frame] | b = rem a, 1000000007L | exit -> e #0(b)";
    assert!(!mnemonics(&instructions(lir, "u", "u.exit0")).contains("div"));
}
