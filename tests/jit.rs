//! Each of the JIT's mechanisms, seen happening through the command line.

use std::io::{Read, Write};
use std::process::{Command, Stdio};

const GRIVET: &str = env!("CARGO_BIN_EXE_grivet");

/// The example of Gal et al., Figure 1.
const SIEVE: &str = "\
var primes = new Array(100).fill(true);
for (var i = 2; i < 100; ++i) {
  if (!primes[i]) continue;
  for (var k = i + i; k < 100; k += i) primes[k] = false;
}
print(primes.filter(Boolean).length - 2);";

struct Run {
    code: Option<i32>,
    output: String,
    errors: String,
}

fn grivet(flags: &[&str], script: &str) -> Run {
    let mut command = Command::new(GRIVET);
    command.args(["--timeout", "1m"]).args(flags).args(["--script", "-"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    _ = child.stdin.take().unwrap().write_all(script.as_bytes());
    let output = child.wait_with_output().unwrap();
    let [stdout, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { code: output.status.code(), output: stdout.trim_end().into(), errors }
}

/// Runs a script with the log, the statistics and the LIR on, and checks what it prints.
#[track_caller]
fn traced(options: &str, script: &str, expected: &str) -> Run {
    let run = grivet(&["--jit-log", "--jit-stats", "--print", "lir", "--jit-opt", options], script);
    assert_eq!((run.code, &*run.output), (Some(0), expected), "{}", run.errors);
    run
}

impl Run {
    fn statistic(&self, key: &str) -> u64 {
        let (_, rest) = self.errors.split_once(&format!("\"{key}\": ")).unwrap();
        rest.split([',', '}']).next().unwrap().parse().unwrap()
    }

    /// Each event of the log, with its line.
    fn events(&self) -> Vec<String> {
        let entries = self.errors.lines().filter_map(|line| line.strip_prefix('['));
        entries.map(|entry| entry.replace("[stdin]:", "").split(' ').take(2).collect::<Vec<_>>().join(" ")).collect()
    }

    #[track_caller]
    fn assert_says(&self, text: &str) {
        assert!(self.errors.contains(text), "no `{text}` in\n{}", self.errors);
    }

    #[track_caller]
    fn assert_native(&self) {
        assert!(self.statistic("native") > 10 * self.statistic("interpreted"), "{}", self.errors);
    }

    /// The LIR of the first tree's trunk.
    fn trunk(&self) -> &str {
        self.errors.split_once("; trunk of tree").unwrap().1.split("\n\n").next().unwrap()
    }
}

#[test]
fn the_papers_sieve_grows_as_the_paper_tells() {
    let script = SIEVE.replace("primes.filter(Boolean).length - 2", "primes[97], primes[91]");
    let run = traced("hot-loop=2,hot-exit=2", &script, "true false");
    // The inner loop's tree, then the outer loop's with its call of that tree, then the branch for the
    // `continue`, which goes to `++i`. One more is for the primes whose inner loop never starts.
    assert_eq!(run.events(), ["tree 4", "nested 4", "tree 2", "branch 2", "branch 2"], "{}", run.errors);
    assert_eq!(run.statistic("exits"), 4);
    run.assert_native();
}

#[test]
fn the_monitor_records_a_loop_only_once_it_is_hot() {
    let script = "var s = 0; for (var i = 0; i < 30; i++) s += i; print(s)";
    assert_eq!(traced("hot-loop=50", script, "435").statistic("code_bytes"), 0);
    assert_eq!(traced("hot-loop=5", script, "435").events(), ["tree 1"]);
}

#[test]
fn a_side_exit_restores_inlined_frames() {
    let script = "
        function inner(a, i) { var twice = a * 2; return i === 900 ? twice + '!' + new Error().stack.match(/inner|outer/g) : twice }
        function outer(i) { var before = i + 1; return [before, inner(before, i)][1] }
        (function () { for (var i = 0, last; i <= 900; i++) last = outer(i); print(last) })()";
    let run = traced("hot-loop=2", script, "1802!inner,outer");
    assert!(!run.trunk().contains("call"), "{}", run.trunk());
    assert_eq!(run.statistic("exits"), 1);
    run.assert_native();
}

#[test]
fn a_hot_exit_grows_a_branch_and_is_taken_no_more() {
    let script =
        "(function () { for (var i = 0, s = 0; i < 9000; i++) if (i % 50 === 49) s += 2; else s--; print(s) })()";
    let run = traced("hot-exit=5", script, "-8460");
    assert_eq!((run.events(), run.statistic("exits")), (vec!["tree 1".into(), "branch 1".into()], 5));
    run.assert_native();
}

#[test]
fn another_typemap_gets_a_peer_tree() {
    let script = "
        function f(x) { for (var i = 0, s = x; i < 2000; i++) s = s - x + x; return s }
        print(f(1), f(0.5), f(0.5), f(1))";
    let run = traced("hot-exit=2", script, "1 0.5 0.5 1");
    run.assert_says(":double");
    run.assert_says("a peer of tree 1");
    assert_eq!(run.statistic("trees"), 2);
    run.assert_native();
}

#[test]
fn type_unstable_iterations_link_to_each_other_natively() {
    let script = "
        function f(x, y) { for (var i = 0, s = 0; i < 9000; i++) { s += x | 0; var t = x; x = y; y = t } return s }
        print(f(true, 3))";
    let run = traced("hot-exit=4", script, "18000");
    run.assert_says("is type-unstable, and links to its peers");
    assert!(run.statistic("exits") < 30);
    run.assert_native();
}

#[test]
fn the_oracle_stops_speculating_on_an_integer_that_becomes_a_double() {
    let run =
        traced("hot-loop=1", "(function () { for (var i = 0, s = 0; i < 2000; i++) s += 0.5; print(s) })()", "1000");
    assert_eq!(run.events()[0], "oracle 1");
    assert_eq!((run.statistic("trees"), run.statistic("exits")), (1, 0));
    run.assert_native();
}

#[test]
fn an_overflow_leaves_the_trace_and_goes_on_with_doubles() {
    let script = "(function () { for (var i = 0, s = 1; i < 9000; i++) s += i * 10000; print(s) })()";
    let run = traced("", script, "404955000001");
    assert!(run.trunk().contains("add_overflows") && run.statistic("exits") > 0);
    run.assert_native();
}

#[test]
fn a_counter_stays_an_integer_when_it_is_first_used_as_a_double() {
    let script = "(function () { for (var i = 0, s = 0; i < 9000; i++) s = Math.sin(i) + i % 3; print(s < 4) })()";
    let run = traced("", script, "true");
    assert_eq!(run.statistic("exits"), 0);
    run.assert_native();
}

#[test]
fn an_outer_loop_is_forgiven_once_its_inner_loop_has_a_tree() {
    let script = "(function () {
        for (var i = 0, s = 0; i < 300; i++)
            for (var j = 0; j < (i < 4 ? 0 : 50); j++) s++;
        print(s) })()";
    let run = traced("hot-loop=3,back-off=1000", script, "14800");
    run.assert_says("has no tree yet");
    run.assert_says("[forgive [stdin]:2");
    assert!(run.statistic("nested_calls") > 0);
    run.assert_native();
}

#[test]
fn failed_recordings_back_off_and_end_in_a_blacklisting() {
    // Every recording of the loop finds that it ends at once.
    let script = format!("function f(n) {{ do; while (n) }} {} print(1)", "f(0);".repeat(30));
    let run = traced("hot-loop=2,hot-call=1000,back-off=2,max-attempts=2", &script, "1");
    assert_eq!((run.statistic("aborts"), run.statistic("blacklisted")), (2, 1), "{}", run.errors);
}

#[test]
fn the_forward_filters_fold_merge_and_narrow() {
    let script = "(function () {
        for (var i = 0, s = 0, o = { x: 3 }; i < 9000; i++) s = (s + o.x * 1 + (o.x & (1 << 4) - 1) + 0.0) | 0;
        print(s) })()";
    let count = |run: &Run, op: &str| run.trunk().matches(op).count();
    let (filtered, plain) = (traced("", script, "54000"), traced("-cse,-memory", script, "54000"));
    assert!(count(&filtered, "load") < count(&plain, "load") && count(&filtered, "guard") < count(&plain, "guard"));
    assert_eq!((count(&filtered, "shl"), count(&filtered, "wrap")), (0, 0));
    filtered.assert_native();
}

#[test]
fn natives_are_called_with_their_types() {
    let script = "(function () {
        for (var i = 0, s = 0, a = []; i < 9000; i++) a.push(s += Math.floor(Math.cos(i * 0)) + 'abc'.charCodeAt(i % 3));
        print(s, a.length) })()";
    let run = traced("", script, "891000 9000");
    assert!(run.trunk().contains("call.math") && !run.trunk().contains("call.call"), "{}", run.trunk());
    run.assert_native();
}

#[test]
fn recursion_is_a_native_call() {
    let run = traced("", "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) } print(fib(22))", "17711");
    run.assert_says("function, typemap");
    run.assert_says("call_trace");
    run.assert_native();
}

#[test]
fn joins_keep_a_branchy_tree_linear() {
    let tests: String = (0..12).map(|bit| format!("if (i & {}) s += {bit};", 1 << bit)).collect();
    let run = traced(
        "",
        &format!("(function () {{ for (var i = 0, s = 0; i < 8192; i++) {{ {tests} }} print(s) }})()"),
        "270336",
    );
    assert!(run.statistic("joins") > 0 && run.statistic("branches") < 40, "{:?}", run.events());
    run.assert_native();
}

#[test]
fn a_broken_assumption_ends_the_tree_that_made_it() {
    let script = "
        var step = 1;
        function change() { step = 2 }
        (function () { for (var i = 0, s = 0; i < 9000; i++) { s += step; if (i === 5000) change() } print(s) })()";
    let run = traced("", script, "12999");
    run.assert_says("tree 1: property \"step\" was assigned");
    run.assert_native();
}

/// A row has what to set up, what the loop adds up, what breaks the assumption, the sum, and the log's reason.
const ASSUMPTIONS: &[[&str; 5]] = &[
    [
        "var o = Object.create(p = Object.create({ v: 1 }))",
        "o.v",
        "Object.setPrototypeOf(p, { v: 2 })",
        "12999",
        "restructured",
    ],
    ["var o = Object.create(p = Object.create({ v: 1 }))", "o.v", "p.v = 2", "12999", "added, deleted or redefined"],
    ["var o = Object.create(p = { v: 1 })", "o.v ?? 2", "delete p.v", "12999", "added, deleted or redefined"],
    ["class A { f() { return 1 } } var o = new A", "o.f()", "A.prototype.f = () => 2", "12999", "\"f\" was assigned"],
    ["function F() {} F.prototype.v = 1", "new F().v", "F.prototype = { v: 2 }", "12999", "\"prototype\" was assigned"],
    ["", "Math.abs(-1)", "Math.abs = () => 2", "12999", "\"abs\" was assigned"],
    ["let step = 1", "step", "step = 2", "12999", "\"step\" was assigned"],
    [
        "var o = Object.create(p = {}); o.a = 0",
        "(() => { let n = 0; for (let k in o) n++; return n })()",
        "p.b = 0",
        "12999",
        "keys changed",
    ],
    [
        "class A {} class B {} new A; var o = new B",
        "o instanceof A ? 2 : 1",
        "Object.setPrototypeOf(B.prototype, A.prototype)",
        "12999",
        "got a subclass",
    ],
    ["function make(v) { return () => v } var get = make(1)", "get()", "make(2)", "9000", "created again"],
    ["var [get, set] = (v => [() => v, w => v = w])(1)", "get()", "set(2)", "12999", "variable \"v\" was assigned"],
    ["var a = [0, , 0]", "a[1] ?? 1", "Array.prototype[1] = 2", "12999", "indexed property"],
    ["var a = new Uint8Array([1])", "a[0] ?? 2", "a.buffer.transfer()", "12999", "detached"],
    [
        "var a = [1]",
        "(([x]) => x)(a)",
        "Array.prototype[Symbol.iterator] = function* () { yield 2 }",
        "12999",
        "was assigned",
    ],
];

#[test]
fn each_assumption_can_break_under_a_running_trace() {
    for [setup, term, change, sum, reason] in ASSUMPTIONS {
        // The trace never branches on the count: a built-in makes the call that breaks the assumption.
        let script = format!(
            "{setup}; var count = 0;
            var tick = new Proxy(function () {{}}, {{ apply() {{ if (count++ === 5000) {{ {change} }} }} }});
            (function () {{ for (var i = 0, s = 0; i < 9000; i++) {{ s += {term}; tick() }} print(s) }})()"
        );
        for options in ["", "hot-fuse=100"] {
            let run = traced(options, &script, sum);
            run.assert_says(reason);
            assert!(run.statistic("native") > 3 * run.statistic("interpreted"), "{}", run.errors);
        }
    }
}

#[test]
fn the_scripts_that_test_the_jit_run_natively() {
    let scripts = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/js/jit")).unwrap();
    for path in scripts.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "js") {
        let run = grivet(&["--jit-stats", "--jit-opt", "eager"], &std::fs::read_to_string(&path).unwrap());
        assert!(run.statistic("native") > run.statistic("interpreted"), "{}: {}", path.display(), run.errors);
    }
}

#[test]
fn shapes_that_agree_on_a_field_need_no_branches() {
    let script = "
        var all = [0, 1, 2, 3, 4, 5, 6, 7].map(i => ({ size: i, ['only' + i]: 0 }));
        (function () { for (var i = 0, s = 0; i < 8000; i++) s += all[i & 7].size++; print(s) })()";
    let run = traced("", script, "4024000");
    assert_eq!(run.statistic("branches"), 0);
    assert!(!run.errors.contains("_property"), "{}", run.errors);
    run.assert_native();
}

#[test]
fn thresholds_rise_with_what_has_been_compiled() {
    let script = "
        var all = Array.from({ length: 200 }, (_, i) => Function('x', 'return x * 3 + ' + i)), s = 0;
        for (var round = 0; round < 400; round++) for (var f of all) s = f(s) % 1000;
        (function () { for (var i = 0; i < 1e6; i++) s = (s + i) % 1000 })();
        print(s > -1)";
    let (free, restrained) = (traced("", script, "true"), traced("restraint=200", script, "true"));
    assert!(free.statistic("trees") > 190 && restrained.statistic("trees") < 50);
    restrained.assert_native();
}

#[test]
fn an_odd_key_in_the_trunk_leaves_indices_on_the_fast_path() {
    let script = "
        var a = [1, 2, 3];
        (function () { for (var i = 0, s = 0; i < 9000; i++) s += a[1 - 2 * (i >= 50 & i <= 300)] ?? 0; print(s) })()";
    let run = traced("", script, "17498");
    run.assert_says("the exit for: an index");
    run.assert_native();
}

#[test]
fn a_tree_that_stays_hot_is_fused() {
    let script = "(function () { for (var i = 0, s = 0; i < 9000; i++) s += i & 1 ? 3 : -1; print(s) })()";
    let run = traced("hot-fuse=500", script, "9000");
    assert!(run.statistic("fused") > 0);
    run.assert_native();
}

#[test]
fn a_native_loop_is_preempted() {
    let run = grivet(&["--jit-log", "--timeout", "2s"], "for (;;) try { for (;;); } catch {}");
    assert_eq!(run.code, Some(124));
    run.assert_says("[tree");
}

#[test]
fn a_full_code_cache_is_emptied_and_used_again() {
    let script = "
        for (var n = 0, s = 0; n < 200; n++) s += Function('for (var i = 0; i < 2000 + ' + n + '; i++); return i')();
        print(s)";
    let run = traced("code-size=8", script, "419900");
    run.assert_says("the code cache is full");
    assert!(run.statistic("code_bytes") > 3 * 8192);
}

/// The permissions of the executable mappings that no file backs, after a hot loop and a hot pattern.
fn generated_mappings(flags: &[&str]) -> Vec<String> {
    let script = "for (var i = 0; i < 9000; i++) /a+b/.test('aaab' + i); console.error('ready'); for (;;);";
    let mut command = Command::new(GRIVET);
    command.args(["--timeout", "1m"]).args(flags).args(["-e", script]);
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    child.stderr.as_mut().unwrap().read_exact(&mut [0; 5]).unwrap();
    let maps = std::fs::read_to_string(format!("/proc/{}/maps", child.id()));
    child.kill().unwrap();
    child.wait().unwrap();
    let maps = maps.unwrap();
    let anonymous = maps.lines().map(|line| line.split_whitespace().collect::<Vec<_>>()).filter(|map| map.len() == 5);
    anonymous.map(|map| map[1].to_string()).filter(|permissions| permissions.contains('x')).collect()
}

#[test]
fn code_is_mapped_only_with_the_jit_and_never_writable() {
    let mappings = generated_mappings(&[]);
    assert!(!mappings.is_empty() && mappings.iter().all(|permissions| permissions == "r-xp"), "{mappings:?}");
    assert_eq!(generated_mappings(&["--no-jit"]), [""; 0]);
}

#[test]
fn a_run_that_fails_still_leaves_a_dump_with_its_source() {
    let stem = format!("{}/dump-{}", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let (script, dump) = (format!("{stem}.js"), format!("{stem}.elf"));
    let text = "function square(x) {\n  return x * x;\n}\nvar o = { 'a>\\n\\0b'() {\n  for (var i = 0; i < 999; i++) square(i);\n} };\n";
    for (ending, code) in [("throw 1", 1), ("for (;;);", 124)] {
        std::fs::write(&script, format!("{text}Object.values(o)[0]();\n{ending}")).unwrap();
        let run = Command::new(GRIVET).args(["--timeout", "2s", "--jit-dump", &dump, "--script", &script]).output();
        assert_eq!(run.unwrap().status.code(), Some(code));
        let listing = Command::new("objdump").args(["-dSl", &dump]).output().unwrap();
        assert_eq!(listing.stderr, b"");
        let listing = String::from_utf8(listing.stdout).unwrap();
        assert!(listing.contains("<tree1:a___b:dump-") && listing.contains("  return x * x;\n"), "{listing}");
    }
    [script, dump].into_iter().for_each(|path| std::fs::remove_file(path).unwrap());
}

#[test]
fn the_trees_are_drawn_with_their_exit_counts() {
    let run = grivet(&["--jit-opt", "hot-loop=2,hot-exit=2", "--print", "trees"], SIEVE);
    run.assert_says("digraph trees {");
    run.assert_says(": the other branch, 2x\"];");
}

#[test]
fn perf_gets_a_map_of_the_traces() {
    let mut child = Command::new(GRIVET)
        .args(["--perf-map", "-e", "function f() { for (var i = 0; i < 999; i++); } f()"])
        .spawn()
        .unwrap();
    assert!(child.wait().unwrap().success());
    let path = format!("/tmp/perf-{}.map", child.id());
    assert!(std::fs::read_to_string(&path).unwrap().contains(" tree1:f:"));
    std::fs::remove_file(path).unwrap();
}

#[test]
fn each_callback_of_a_shared_method_is_inlined() {
    let calls: String = (0..6).map(|step| format!("numbers.forEach(n => {{ sum += n & {step} }});")).collect();
    let script = format!("var sum = 0, numbers = new Array(20000).fill(7); {calls} print(sum);");
    let run = traced("", &script, "300000");
    run.assert_native();
    assert_eq!(run.errors.matches("; trunk of tree").count(), 6, "{}", run.errors);
}

#[test]
fn statistics_describe_the_code_of_a_plain_run() {
    let script = "
        function count(a, b) { let n = 0; for (let i = 0; i < a.length; i++) { b[i] = a[i] + 1; if (a[i] & 1) n++; } return n; }
        const a = Int32Array.from({ length: 5000 }, (_, i) => i), b = new Int32Array(5000);
        let total = 0;
        for (let round = 0; round < 200; round++) total += count(a, b);
        print(total, b[4999]);";
    let (counted, plain) = (traced("", script, "500000 5000"), grivet(&["--jit-log"], script));
    let fusions =
        |run: &Run| run.errors.lines().filter(|line| line.starts_with("[fuse")).collect::<Vec<_>>().join("\n");
    assert_eq!(fusions(&counted), fusions(&plain));
    assert_eq!(counted.statistic("vectorized") > 0, is_x86_feature_detected!("avx2"), "{}", counted.errors);
    let scalar = traced("-vectorize", script, "500000 5000");
    assert_eq!(counted.statistic("native"), scalar.statistic("native"));
}

#[test]
fn every_nan_in_a_buffer_has_the_same_bits() {
    let script = "
        function mix(a, b, out, singles) {
          for (let i = 0; i < out.length; i++) { out[i] = -(a[i] * b[i] + a[i] / b[i]); singles[i] = a[i] - b[i]; }
        }
        const odd = [0x7ff0000000000001n, 0xffffffffffffffffn, 0xfff8000000000000n, 0n, 0x7ff0000000000000n];
        const doubles = (step) => new Float64Array(BigUint64Array.from({ length: 999 }, (_, i) => odd[(i / step | 0) % 5]).buffer);
        const a = doubles(1), b = doubles(5), out = new Float64Array(999), singles = new Float32Array(999), seen = new Set();
        for (let round = 0; round < 400; round++) {
          mix(a, b, out, singles);
          if (round % 133) continue;
          new BigUint64Array(out.buffer).forEach((bits, i) => isNaN(out[i]) && seen.add(bits.toString(16)));
          new Uint32Array(singles.buffer).forEach((bits, i) => isNaN(singles[i]) && seen.add(bits.toString(16)));
        }
        print(...seen);";
    let expected = "7ff8000000000000 7fc00000";
    assert_eq!(grivet(&["--no-jit"], script).output, expected);
    traced("-vectorize", script, expected).assert_native();
    assert_eq!(traced("", script, expected).statistic("vectorized") > 0, is_x86_feature_detected!("avx2"));
}

/// A loop that allocates leaves its trace for every collection, so the exits count what it allocates.
#[test]
fn the_steady_loop_of_the_vectors_kernel_allocates_nothing() {
    let exits = |options: &str, steps: &str| {
        let script = include_str!("kernels/vectors.js").replace("30000000", steps);
        let run = grivet(&["--jit-stats", "--jit-opt", options], &script);
        run.assert_native();
        run.statistic("exits")
    };
    assert_eq!(exits("", "1000000"), exits("", "5000000"));
    assert!(exits("-sink", "1000000") < exits("-sink", "5000000"));
}

#[test]
fn a_rare_branch_does_not_keep_a_loop_from_being_vectorized() {
    let script = "
        function fall(y) { for (let i = 0; i < y.length; i++) { y[i] -= 1; if (y[i] < 0) y[i] = Math.hypot(y[i], 0) * 999; } }
        const y = Int32Array.from({ length: 5000 }, (_, i) => i % 1000);
        for (let round = 0; round < 300; round++) fall(y);
        print(y[0], y[4999]);";
    let run = traced("", script, "700 699");
    assert_eq!(run.statistic("vectorized") > 0, is_x86_feature_detected!("avx2"), "{}", run.errors);
    run.assert_native();
}

#[test]
fn a_loop_is_recorded_anew_when_its_data_has_changed_form() {
    let script = "
        function copy(from, to) { for (let i = 0; i < from.length; i++) to[i] = from[i]; }
        const to = new Float64Array(1000), halves = Array.from(to, (_, i) => i + 0.5);
        copy(Array.from(to, (_, i) => i), to);
        for (let round = 0; round < 300; round++) copy(halves, to);
        print(to[999]);";
    let run = traced("", script, "999.5");
    run.assert_says("its data has changed form");
    run.assert_native();
}
