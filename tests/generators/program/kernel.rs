//! Loops that can be vectorized, or nearly, over arrays that may overlap. `#` is the counter and `@` its limit.

use super::{Generator, Temper};

#[rustfmt::skip]
const HEADS: &[&str] = &[
    "let # = 0; # < @; #++", "let # = 0; # < @; #++", "let # = 3; # <= @; #++", "let # = 1; # < %t.length - 9; #++",
    "let # = %k & 7; # < @ + (%k & 15); #++", "let # = @; # > 0; #--", "let # = 0; # < @; # += 2",
];

#[rustfmt::skip]
const BODIES: &[&[&str]] = &[
    &["%t[%j] = %e;", "%t[%j] = %e;", "%t[%j] = %t[%j] + %c;", "%t[%j] += %e;", "%X = (%X + %e) | 0;", "%x += %t[%j];", "%x ^= %e;",
      "%X = Math.max(%X, %t[%j]);", "a0[%j] = %e;", "if (%e > %e) %t[%j] = %e;", "if (%t[%j] < %c) %x++;", "if (%t[%j] === %x) break;"],
    &["%d[%j] = %r;", "%d[%j] = %r;", "%d[%j] *= %r;", "%x += %r;", "%t[%j] = %r;", "a1[%j] = %r;", "if (%r < %r) %d[%j] = %r;"],
];

const INDICES: &[&str] = &["#", "#", "#", "#", "# + 1", "# + 2", "# + 7", "# - 1", "# + (%k & 3)", "4"];
const INTEGER_LEAVES: &[&str] = &["%t[%j]", "%t[%j]", "%t[%j]", "%t[%j]", "a0[%j]", "#", "%c", "(%k & 15)", "%x"];
const FLOAT_LEAVES: &[&str] = &["%d[%j]", "%d[%j]", "%d[%j]", "%t[%j]", "a1[%j]", "0.3", "%c", "%x"];

#[rustfmt::skip]
const INTEGERS: &[&str] = &[
    "(%e + %e)", "(%e - %e)", "(%e * %c)", "(%e & %e)", "(%e ^ %e)", "(%e >> 1)", "(%e << 3)", "(%e >>> 8)", "(%e >>> 0)", "(~%e)",
    "Math.imul(%e, %e)", "Math.min(%e, %e)", "Math.abs(%e)", "(%e > %e ? %e : %e)", "((%e / 3) | 0)",
];

#[rustfmt::skip]
const FLOATS: &[&str] = &[
    "(%r + %r)", "(%r - %r)", "(%r * %r)", "(%r / %r)", "(-%r)", "Math.sqrt(%r)", "Math.abs(%r)", "Math.max(%r, %r)", "Math.floor(%r)",
    "Math.round(%r)", "Math.fround(%r)", "(%r < %r ? %r : %r)", "%e",
];

impl Generator<'_> {
    /// A loop over any arrays, or over two views of one that lie a few elements apart.
    pub(super) fn kernel(&mut self) {
        if self.random.one_in(2) {
            return self.counted_loop(BODIES);
        }
        let (is_float, views) =
            (self.temper > Temper::Integers && self.random.one_in(3), ["u", "u"].map(|prefix| self.fresh(prefix)));
        let ([a, b], array) = (&views, if is_float { "%D" } else { "%T" });
        let offset = self.random.pick(&["%k & 7", "%k % 11", "1", "3", "4", "9"]);
        self.block("{", "}", |g| {
            g.emit(&format!("const {a} = {array}.subarray({offset}), {b} = {array}.subarray(2);"));
            *if is_float { &mut g.scope.floats } else { &mut g.scope.integers } = views.to_vec();
            let flow = format!("{a}[#] = {b}[#] + {};", g.random.pick(&["%c", if is_float { "%r" } else { "%e" }]));
            if g.random.one_in(2) {
                g.counted_loop(&[&[&flow]])
            } else {
                g.counted_loop(BODIES)
            }
            g.line(&format!("note({a}[5]); note({b}[18]); note({a}[33]);"));
        });
    }

    fn counted_loop(&mut self, bodies: &[&[&str]]) {
        let (trips, counter) = (self.random.pick(&[9, 19, 38, 70, 110]), self.fresh("i"));
        // Each statement costs less than most, and the number of trips matters more.
        self.cost += trips * self.scope.weight / 4;
        if self.cost > 2 * self.budget {
            return self.line(";");
        }
        let head = self.choose(&[HEADS], 0);
        let statements: Vec<String> = (0..self.random.pick(&[1, 1, 1, 2, 3])).map(|_| self.choose(bodies, 2)).collect();
        // A private name has a `#` too.
        let text = format!("for ({head}) {{ {} }}", statements.join(" ")).replace('#', &counter);
        self.line(&text.replace(&format!(".{counter}"), ".#").replace('@', &trips.to_string()));
    }

    pub(super) fn lane(&mut self, letter: char, is_leaf: bool, depth: usize) -> String {
        let table = match (letter, is_leaf || self.random.one_in(3)) {
            ('j', _) => INDICES,
            ('e', true) => INTEGER_LEAVES,
            ('e', false) => INTEGERS,
            (_, true) => FLOAT_LEAVES,
            (_, false) => FLOATS,
        };
        self.choose(&[table], depth)
    }

    /// A local name for an array, which the JIT cannot take for a constant.
    pub(super) fn array_alias(&mut self) {
        let (is_float, name) = (self.temper > Temper::Integers && self.random.one_in(2), self.fresh("u"));
        let value = self.random.pick(&["%t", "%k & 1 ? %t : %t", "%t.subarray(%k & 7)", "%t.subarray(1)"]);
        self.emit(&format!("const {name} = {};", if is_float { value.replace("%t", "%d") } else { value.into() }));
        if is_float { &mut self.scope.floats } else { &mut self.scope.integers }.push(name);
    }
}
