//! The JIT's thresholds and switches, each in one row.

use std::fmt::Write;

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
    hot_loop "hot-loop" = 40, eager 1: "iterations before a loop is recorded";
    hot_call "hot-call" = 60, eager 1: "calls before a function is recorded";
    hot_exit "hot-exit" = 8, eager 1: "times a side exit is taken before it grows a branch trace";
    hot_fuse "hot-fuse" = 20000, eager 4: "traces entered before a tree is fused";
    back_off "back-off" = 16, eager 1: "visits to wait after a failed recording, doubled each time";
    max_attempts "max-attempts" = 8, eager 8: "failed recordings and invalidations before an anchor is blacklisted";
    max_peers "max-peers" = 4, eager 4: "trees for one anchor; the last has no typemap";
    max_branches "max-branches" = 2, eager 2: "branch traces in a tree before traces end at joins";
    max_trace "max-trace" = 1500, eager 1500: "bytecodes in a trace before it is cut and linked";
    max_inline "max-inline" = 160, eager 160: "bytecodes in a function that is inlined";
    max_depth "max-depth" = 6, eager 6: "nested inlined calls";
    code_size "code-size" = 65536, eager 65536: "kilobytes of machine code before all of it is discarded";
}

const SWITCHES: &[(&str, &str)] = &[
    ("inline", "inline calls"),
    ("specialize", "record more than generic calls to the interpreter's slow paths"),
    ("fuse", "compile hot trees again as one graph"),
];

fn switches() -> impl Iterator<Item = (&'static str, &'static str)> {
    SWITCHES.iter().copied()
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
                *(row.field)(self) = parsed
                    .ok_or_else(|| format!("{name} needs a positive whole number, as in {name}={}", row.default))?;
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

    pub fn help() -> String {
        let mut text = String::from("Thresholds, set with NAME=N; `eager` makes the first five as low as they go:\n");
        THRESHOLDS
            .iter()
            .for_each(|row| _ = writeln!(text, "  {:20} {}", format!("{}={}", row.name, row.default), row.help));
        text.push_str("\nPasses and features, switched off with -NAME:\n");
        switches().for_each(|(name, help)| _ = writeln!(text, "  {name:20} {help}"));
        text
    }
}
