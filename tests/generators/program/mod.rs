//! Generates loop-heavy JavaScript programs that always end, and that mean the same in every engine.
//!
//! A program logs three times: after the prelude, after its generated part, and then a report of all that it did.
//! Each statement is one line, or a line and the lines indented under it, so that a reducer can take any of them out.
//!
//! Values are of two sorts. A *numeric* place may also hold `undefined`, `null`, a boolean or an object with
//! `valueOf`, but never a string or a BigInt, so arithmetic on it cannot grow without end. Any other place may hold
//! anything, and what goes there is clipped. No NaN's bits can be seen, since the views that read bytes as
//! floating-point numbers are never written through.

mod expression;
mod function;
mod hazard;
mod kernel;
pub mod run;
mod statement;

use crate::choices::Random;

/// The ways of running a program that must agree with the interpreter: `--jit-opt`, and whether to stress the heap.
pub const MODES: [(&str, bool); 11] = [
    ("", false),
    ("eager", false),
    ("eager", true),
    ("hot-loop=3,hot-call=4,hot-exit=2,hot-fuse=30", false),
    ("eager,max-trace=12,max-peers=1,max-branches=1,max-depth=2,code-size=24", false),
    // A cut after every instruction keeps only the registers that are thought to be live.
    ("hot-loop=3,hot-call=3,max-trace=1", false),
    ("hot-loop=3,hot-call=4,hot-exit=3,hot-fuse=10", true),
    // Trees are fused before they have grown branches, which suits the loop passes.
    ("hot-loop=4,hot-call=20,hot-exit=200,hot-fuse=4", false),
    ("hot-loop=2,hot-call=2,hot-exit=1000000,hot-fuse=4,fail-guards=60", false),
    ("hot-loop=2,hot-call=2,hot-exit=4,hot-fuse=8,fail-guards=150", true),
    ("hot-loop=2,hot-call=2,hot-exit=2,hot-fuse=8,-inline,-sse4.1,-avx,-avx2,-bmi2,-lzcnt", false),
];

/// About how many statements a function may execute in one call, and the whole program in all.
const FUNCTION_BUDGET: usize = 1500;
const PROGRAM_BUDGET: usize = 12_000;

const INTEGER_ARRAYS: [&str; 7] =
    ["Int8Array", "Uint8Array", "Uint8ClampedArray", "Int16Array", "Uint16Array", "Int32Array", "Uint32Array"];

/// How much a program mixes its types. Tame ones stay on trace and reach the costly passes.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Temper {
    Integers,
    Numbers,
    Objects,
    Wild,
}

/// What can be named at a point of the program.
#[derive(Clone, Default)]
struct Scope {
    numeric: Vec<String>,
    general: Vec<String>,
    /// Local names for objects with `x`, `y` and `size`, and for arrays of integers and of floating-point numbers.
    objects: Vec<String>,
    integers: Vec<String>,
    floats: Vec<String>,
    /// Loop counters, which are never assigned to, with their limits.
    counters: Vec<(String, usize)>,
    /// The labels of the enclosing loops.
    loops: Vec<String>,
    /// The templates of statements that this kind of function has, such as `return` and `yield`.
    transfers: &'static [&'static str],
    /// How often this point is reached in one call of the function.
    weight: usize,
}

struct Generator<'a> {
    random: &'a mut Random,
    temper: Temper,
    text: String,
    depth: usize,
    scope: Scope,
    /// The cost of each function so far.
    functions: Vec<usize>,
    cost: usize,
    budget: usize,
    names: usize,
}

pub fn program(random: &mut Random) -> String {
    let temper = random.pick(&[Temper::Integers, Temper::Numbers, Temper::Objects, Temper::Wild]);
    let (text, scope, functions) = Default::default();
    let mut g = Generator { random, temper, text, depth: 0, scope, functions, cost: 0, budget: 0, names: 0 };
    if g.random.one_in(3) {
        g.line("'use strict';");
    }
    if g.random.one_in(2) {
        g.top_level();
    } else {
        g.block("(function () {", "})();", Generator::top_level);
    }
    g.text
}

fn names(list: &[&str]) -> Vec<String> {
    list.iter().map(|name| name.to_string()).collect()
}

impl Generator<'_> {
    fn line(&mut self, line: &str) {
        self.text += &format!("{:1$}{line}\n", "", 2 * self.depth);
    }

    fn block(&mut self, open: &str, close: &str, body: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        self.line(open);
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.line(close);
        self.scope = outer;
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// Replaces each `%` and a letter by something generated, the same each time within a template if it is a capital.
    fn fill(&mut self, template: &str, depth: usize) -> String {
        let (mut text, mut repeated) = (String::new(), std::collections::HashMap::new());
        let mut characters = template.chars().peekable();
        while let Some(character) = characters.next() {
            match characters.next_if(|hole| character == '%' && hole.is_ascii_alphabetic()) {
                Some(hole) if hole.is_ascii_uppercase() => {
                    text += repeated.entry(hole).or_insert_with(|| self.hole(hole.to_ascii_lowercase(), depth));
                }
                Some(hole) => text += &self.hole(hole, depth),
                None => text.push(character),
            }
        }
        text
    }

    /// Fills in a template from the tables that the temper allows, which are in the order of the tempers.
    fn choose(&mut self, tables: &[&[&str]], depth: usize) -> String {
        let allowed = &tables[..tables.len().min(self.temper as usize + 1)];
        let template = self.random.pick(allowed);
        let template = self.random.pick(template);
        self.fill(template, depth)
    }

    fn emit(&mut self, template: &str) {
        let line = self.fill(template, 2);
        self.line(&line);
    }

    fn top_level(&mut self) {
        include_str!("prelude.js").lines().for_each(|line| self.line(line));
        let (kind, offset) = (self.random.pick(&INTEGER_ARRAYS), 4 * self.random.below(5));
        self.line(&format!("var t2 = new {kind}(bytes, {offset}, 130);"));
        let offset = self.random.below(6);
        self.line(&format!(
            "var d0 = doubles.subarray({offset}), d1 = doubles.subarray(2), d2 = new Float32Array(d0);"
        ));
        self.line("t1.set(t0.subarray(0, 120));");
        self.line("console.log('ready');");
        self.scope =
            Scope { numeric: names(&["g0", "g1", "l0"]), general: names(&["g2"]), weight: 1, ..Scope::default() };
        for _ in 0..=self.random.below(3) {
            self.function();
        }
        (self.cost, self.budget) = (0, PROGRAM_BUDGET);
        for index in (0..self.functions.len()).rev() {
            let rounds = (PROGRAM_BUDGET / 3 / self.functions[index]).clamp(2, 150);
            self.block(&format!("for (var round = 0; round < {rounds}; round++) {{"), "}", |g| {
                g.scope.counters.push(("round".into(), rounds));
                g.scope.weight = rounds;
                g.emit(&format!("try {{ note(f{index}(%n, %n, %v)); }} catch (e) {{ caught(e); }}"));
                if g.random.one_in(2) {
                    g.guarded(Generator::surprise);
                }
            });
            self.line("out.push(sum);");
        }
        if self.random.one_in(2) {
            (self.cost, self.budget) = (0, FUNCTION_BUDGET);
            self.guarded(Generator::repetition);
        }
        self.block("Promise.all(pending).then(() => {", "});", |g| {
            include_str!("report.js").lines().for_each(|line| g.line(line))
        });
    }

    fn guarded(&mut self, body: impl FnOnce(&mut Self)) {
        self.block("try {", "} catch (e) { caught(e); }", body);
    }
}
