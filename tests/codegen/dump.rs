//! Dumps, read back with binutils.

use std::path::PathBuf;
use std::process::Command;

use grivet::codegen::journal::SourceLine;
use grivet::codegen::lir::{Filters, Graph};
use grivet::codegen::{Description, Entry, Options, UnitId, dump};

use crate::client::{Client, parsed};
use crate::random::{self, Random};

/// A client whose cache keeps a journal, and the file that it dumps to.
pub struct Dumper {
    pub client: Client,
    pub path: PathBuf,
}

impl Dumper {
    pub fn new() -> Dumper {
        Dumper::with_options(Options::default())
    }

    pub fn with_options(options: Options) -> Dumper {
        let mut client = Client::new(options);
        client.backend.cache_mut().keep_journal();
        let name = format!("dump-{}-{:x}.elf", std::process::id(), client.context_address());
        Dumper { client, path: PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name) }
    }

    /// Every instruction is said to come from the first line of this file.
    pub fn add(&mut self, graph: &Graph, entry: Entry, name: &str, title: &str) -> UnitId {
        let unit = self.client.backend.compile(graph, entry).unwrap();
        let source = |_| Some(SourceLine { file: concat!(env!("CARGO_MANIFEST_DIR"), "/", file!()).into(), line: 1 });
        let reason = |id| format!("reason {id}");
        let description =
            Description { name: name.into(), title: title.into(), remarks: vec![], source: &source, reason: &reason };
        self.client.backend.describe(unit, graph, description);
        self.client.backend.install().unwrap();
        unit
    }

    pub fn write(&self) {
        std::fs::write(&self.path, dump::elf(&[self.client.backend.cache()])).unwrap();
    }

    /// Runs a tool on the dump, which must not complain.
    pub fn read_with(&self, tool: &str, flags: &[&str]) -> String {
        self.write();
        let output = Command::new(tool).args(flags).arg(&self.path).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        assert!(output.status.success());
        String::from_utf8(output.stdout).unwrap()
    }
}

impl Drop for Dumper {
    fn drop(&mut self) {
        std::fs::remove_file(&self.path).ok();
    }
}

const TRUNK: &str = "
    b0:
      v = load.i64 @2 [frame]
      ok = is.int32 v
      guard.true ok -> e #1(v)
      call.poke context, v
      return v";

fn trunk_and_branch(title: &str) -> (Dumper, [UnitId; 2]) {
    let mut dumper = Dumper::new();
    let trunk = dumper.add(&parsed(TRUNK, Filters::ALL), Entry::Function, "tree1", title);
    dumper.client.run(trunk);
    let exit = dumper.client.last_exit();
    dumper.client.backend.count_exit(exit);
    let branch = dumper.add(&parsed("b0(v: i64):\nreturn v", Filters::ALL), Entry::Attached(exit), "branch2", "");
    (dumper, [trunk, branch])
}

#[test]
fn objdump_names_units_helpers_and_constants_and_shows_the_source() {
    let (dumper, _) = trunk_and_branch("sieve sieve.js:4");
    let listing = dumper.read_with("objdump", &["-dSl"]);
    let has = |mnemonic: &str, name: &str| listing.lines().any(|line| line.contains(mnemonic) && line.ends_with(name));
    assert!(has("", "<tree1:sieve:sieve.js:4>:") && has("", "<tree1.exit0>:"), "{listing}");
    assert!(has("\tjb ", "<branch2>"), "the exit is shown as it was patched\n{listing}");
    assert!(has("\tcall ", "poke>") && has("\tcmp ", "<constant.0xfffe000000000000>"), "{listing}");
    assert!(listing.contains("dump.rs:1\n//! Dumps, read back with binutils.\n"), "{listing}");
    assert!(!dumper.read_with("readelf", &["--all", "--debug-dump", "--enable-checks"]).contains("Warning"));
}

#[test]
fn the_dump_holds_the_very_bytes_of_the_cache_even_once_freed() {
    let (mut dumper, units) = trunk_and_branch("");
    let ranges = units.map(|unit| dumper.client.backend.code(unit));
    let live =
        ranges.clone().map(|code| unsafe { std::slice::from_raw_parts(code.start as *const u8, code.len()) }.to_vec());
    dumper.client.backend.reset();
    dumper.add(&parsed(TRUNK, Filters::ALL), Entry::Function, "tree3", "");
    for (code, bytes) in ranges.into_iter().zip(live) {
        let bounds = [format!("--start-address={}", code.start), format!("--stop-address={}", code.end)];
        let listing = dumper.read_with("objdump", &["-dz", &bounds[0], &bounds[1]]);
        let dumped = listing.lines().filter_map(|line| line.split('\t').nth(1)).flat_map(str::split_whitespace);
        assert_eq!(dumped.map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect::<Vec<_>>(), bytes);
    }
}

#[test]
fn a_hostile_name_stays_one_harmless_symbol() {
    let (dumper, units) = trunk_and_branch(&format!("a\0b>:\n\x1b[2J@é\t{}", "x".repeat(10_000)));
    let symbol = format!("tree1:a_b_:___2J___{}", "x".repeat(141));
    assert!(dumper.read_with("objdump", &["-d"]).contains(&format!(" <{symbol}>:\n")));
    let code = dumper.client.backend.code(units[0]);
    let map = dump::perf_map(&[dumper.client.backend.cache()]);
    assert_eq!(map.lines().nth(1), Some(&*format!("{:x} {:x} {symbol}", code.start, code.len())));
    assert_eq!(map.lines().count(), 3);
}

#[test]
fn a_dump_of_nothing_is_a_valid_file() {
    assert!(Dumper::new().read_with("readelf", &["--all"]).contains("X86-64"));
}

fn audit(dumper: &Dumper) -> (bool, String) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/audit");
    let output = Command::new(script).arg("--dump").arg(&dumper.path).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn the_audit_passes_random_code() {
    let mut dumper = Dumper::new();
    for seed in 0..20 {
        let graph = random::graph(&mut Random::new(seed), 100, dumper.client.context_address(), None);
        dumper.add(&graph, Entry::Function, &format!("tree{seed}"), "");
    }
    dumper.write();
    let (passed, report) = audit(&dumper);
    assert!(passed && report.contains("21 pieces"), "{}", &report[report.len().saturating_sub(2000)..]);
}

#[test]
fn the_audit_explains_exits_and_fails_on_a_corrupted_dump() {
    let (dumper, [trunk, _]) = trunk_and_branch("");
    dumper.write();
    let (passed, report) = audit(&dumper);
    assert!(passed && report.contains("; exit0: reason 1, taken 1x, then branch2"), "{report}");

    let file = std::fs::read(&dumper.path).unwrap();
    let code = dumper.client.backend.code(trunk);
    let code = unsafe { std::slice::from_raw_parts(code.start as *const u8, code.len()) };
    let start = file.windows(code.len()).position(|window| window == code).unwrap();
    // Each replaces the four bytes of `sub rsp, 8`.
    for (bytes, complaint) in [
        ([0x06, 0x90, 0x90, 0x90], "does not decode"),
        ([0x0f, 0x05, 0x90, 0x90], "`syscall` is not an instruction that Grivet may emit"),
        ([0xeb, 0x03, 0x90, 0x90], "goes neither to an instruction nor to a helper"),
    ] {
        std::fs::write(&dumper.path, [&file[..start], &bytes, &file[start + 4..]].concat()).unwrap();
        let (passed, report) = audit(&dumper);
        assert!(!passed && report.contains(complaint), "{report}");
    }
}
