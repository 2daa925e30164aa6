//! The JIT's thresholds and switches, each in one row.

use std::fmt::Write;

use crate::codegen::lir::Filters;
use crate::codegen::opt::{self, Pass, Passes};
use crate::codegen::{self, Features};
use crate::regexp;

macro_rules! thresholds {
    ($($field:ident $name:literal = $default:literal, eager $eager:literal: $help:literal;)*) => {
        #[derive(Clone, Debug)]
        pub struct Options {
            $(#[doc = $help] pub $field: u32,)*
            pub log: bool,
            pub stats: bool,
            pub print_lir: bool,
            /// The names of the passes and features that are switched off.
            disabled: Vec<String>,
        }

        impl Default for Options {
            fn default() -> Options {
                Options { $($field: $default,)* log: false, stats: false, print_lir: false, disabled: Vec::new() }
            }
        }

        const THRESHOLDS: &[Threshold] =
            &[$(Threshold { name: $name, default: $default, eager: $eager, help: $help, field: |options| &mut options.$field }),*];
    };
}

struct Threshold {
    name: &'static str,
    default: u32,
    eager: u32,
    help: &'static str,
    field: fn(&mut Options) -> &mut u32,
}

thresholds! {
    hot_loop "hot-loop" = 150, eager 1: "iterations before a loop is recorded";
    hot_call "hot-call" = 250, eager 1: "calls before a function is recorded";
    hot_exit "hot-exit" = 30, eager 1: "times a side exit is taken before it grows a branch trace";
    hot_fuse "hot-fuse" = 100000, eager 4: "traces entered before a tree is fused";
    hot_regexp "hot-regexp" = 6000, eager 1: "steps interpreted before a small regular expression is compiled";
    back_off "back-off" = 16, eager 1: "visits to wait after a failed recording, doubled each time";
    max_attempts "max-attempts" = 8, eager 8: "failed recordings before an anchor is blacklisted";
    max_peers "max-peers" = 4, eager 4: "trees for one anchor; the last has no typemap";
    max_branches "max-branches" = 2, eager 2: "branch traces in a tree before traces end at joins";
    max_trace "max-trace" = 1500, eager 1500: "bytecodes in a trace before it is cut and linked";
    max_inline "max-inline" = 160, eager 160: "bytecodes in a function that is inlined";
    max_frugal "max-frugal" = 200, eager 200: "LIR instructions in a new tree before it calls other trees rather than inline them";
    max_depth "max-depth" = 6, eager 6: "nested inlined calls";
    restraint "restraint" = 100000, eager 1000000000: "LIR instructions recorded for hot-loop, hot-call and hot-exit to rise by their first values";
    max_kept "max-kept" = 1000000, eager 1000000: "LIR instructions recorded before all trees are discarded";
    code_size "code-size" = 32768, eager 32768: "kilobytes of machine code before all of it is discarded";
    fail_guards "fail-guards" = 0, eager 0: "for testing: one guard in this many fails for no reason";
}

const SWITCHES: &[(&str, &str)] = &[
    ("inline", "inline calls"),
    ("specialize", "record more than generic calls to the interpreter's slow paths"),
    ("fuse", "compile hot trees again as one graph"),
    ("nest", "fuse small inner trees into the trees that call them"),
    ("fold", "forward filter: operations on constants"),
    ("algebra", "forward filter: identities and strength reduction"),
    ("narrow", "forward filter: doubles that int32s can stand for"),
    ("cse", "forward filter: common subexpressions"),
    ("facts", "forward filter: ranges and types known from guards"),
    ("memory", "forward filter: repeated loads and stores"),
    ("dead-code", "backward filter: unused instructions"),
    ("dead-stores", "backward filter: stores that are overwritten"),
    ("sse4.1", "processor feature"),
    ("avx", "processor feature"),
    ("avx2", "processor feature"),
    ("bmi2", "processor feature"),
    ("lzcnt", "processor feature"),
];

fn switches() -> impl Iterator<Item = (&'static str, &'static str)> {
    SWITCHES.iter().copied().chain(Pass::ALL.iter().map(|pass| (pass.name(), "pass over fused trees")))
}

impl Options {
    /// Applies a list such as `hot-loop=2,-fuse`.
    pub fn apply(&mut self, list: &str) -> Result<(), String> {
        for item in list.split(',').filter(|item| !item.is_empty()) {
            let (name, value) = item.split_once('=').unwrap_or((item, ""));
            let switch = name.trim_start_matches(['-', '+']);
            if item == "eager" {
                THRESHOLDS.iter().for_each(|row| *(row.field)(self) = row.eager);
            } else if let Some(row) = THRESHOLDS.iter().find(|row| row.name == name) {
                let parsed = value.parse().ok().filter(|&value| value > 0);
                *(row.field)(self) = parsed.ok_or_else(|| {
                    format!("{name} needs a positive whole number, as in {name}={}", row.default.max(1))
                })?;
            } else if value.is_empty() && switches().any(|row| row.0 == switch) {
                self.disabled.retain(|disabled| disabled != switch);
                self.disabled.extend(name.starts_with('-').then(|| switch.to_owned()));
            } else {
                return Err(format!("unknown JIT option '{item}'"));
            }
        }
        Ok(())
    }

    pub fn is_enabled(&self, switch: &str) -> bool {
        !self.disabled.iter().any(|disabled| disabled == switch)
    }

    pub(super) fn filters(&self) -> Filters {
        let [fold, algebra, narrow, cse, facts, memory] =
            ["fold", "algebra", "narrow", "cse", "facts", "memory"].map(|name| self.is_enabled(name));
        Filters { fold, algebra, narrow, cse, facts, memory }
    }

    fn features(&self) -> Features {
        let [sse41, avx, avx2, bmi2, lzcnt] =
            ["sse4.1", "avx", "avx2", "bmi2", "lzcnt"].map(|name| self.is_enabled(name));
        Features { sse41, avx, avx2, bmi2, lzcnt }
    }

    pub(super) fn backend(&self) -> codegen::Options {
        let (dead_code, dead_stores) = (self.is_enabled("dead-code"), self.is_enabled("dead-stores"));
        codegen::Options {
            features: self.features(),
            dead_code,
            dead_stores,
            cache_bytes: self.code_size as usize * 1024,
        }
    }

    pub(super) fn regexp(&self) -> regexp::Settings {
        regexp::Settings { hot: Some(self.hot_regexp - 1), vectors: self.features().avx && self.features().avx2 }
    }

    pub(super) fn optimizer(&self) -> opt::Settings {
        let passes =
            Pass::ALL.iter().copied().filter(|pass| !self.is_enabled(pass.name())).fold(Passes::ALL, Passes::without);
        opt::Settings { passes, features: self.features().available() }
    }

    pub fn help() -> String {
        let mut text = String::from("Thresholds, set with NAME=N; `eager` makes the first six as low as they go:\n");
        THRESHOLDS
            .iter()
            .for_each(|row| _ = writeln!(text, "  {:20} {}", format!("{}={}", row.name, row.default), row.help));
        text.push_str("\nPasses and features, switched off with -NAME:\n");
        switches().for_each(|(name, help)| _ = writeln!(text, "  {name:20} {help}"));
        text
    }
}
