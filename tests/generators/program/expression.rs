//! Expressions, as tables of templates. `Generator::hole` says what each `%` stands for.

use super::{Generator, Temper};

#[rustfmt::skip]
const CONSTANTS: &[&[&str]] = &[
    &["0", "1", "1", "2", "3", "5", "7", "8", "16", "31", "32", "100", "255", "(-1)", "(-3)", "65535", "1000003"],
    &["2147483647", "(-2147483648)", "2147483648", "4294967295", "1073741824", "46341", "9007199254740991", "0.5", "(-0.5)",
      "1.5", "0.1", "(-0)", "1e21", "5e-324", "NaN", "Infinity", "0", "1", "2", "(-1)"],
];

#[rustfmt::skip]
const NUMBERS: &[&[&str]] = &[
    &["(%n + %n)", "(%n + %c)", "(%n - %n)", "(%n * %c)", "(%n * %n)", "(%n & %n)", "(%n | %n)", "(%n ^ %n)", "(%n << %n)",
      "(%n >> %c)", "(%n >>> %n)", "(%n >>> 0)", "(%n & 255)", "((%n + %n) | 0)", "((%n * %n) | 0)", "((%n / %c) | 0)", "(~%n)",
      "(%n % %c)", "(%n % %n)", "((%n * %n) % 1000003)", "((%X << 5) | (%X >>> 27))", "((%n << 24) >> 24)", "(%b ? %n : %n)",
      "Math.imul(%n, %n)", "Math.min(%n, %n)", "Math.max(%n, %c)", "Math.abs(%n)", "Math.clz32(%n)", "a0[%i]", "%t[%i]",
      "%t[%i]", "%a.length", "%f", "(%x = %n)", "(%x++)", "(--%x)", "(+%b)",
      "view.getInt16(%i)", "view.getUint32(%k & 63, true)", "(elastic[%i] | 0)", "%t.length"],
    &["(%n / %n)", "(%n / %c)", "(-%n)", "(%n * 0.5)", "(%n + %n)", "(%n * %n)", "(%x ** 2)", "Math.floor(%n)", "Math.ceil(%n)",
      "Math.round(%n)", "Math.trunc(%n)", "Math.floor(%n / %c)", "Math.sqrt(%n)", "Math.fround(%n)", "Math.sign(%n)",
      "Math.max(%n, %n, %n)", "%a[%i]", "%d[%i]", "r0[%i]", "r1[%i]", "(%n || %n)", "(%n && %n)", "(%a[%i] ?? %n)"],
    &["%o.x", "%o.y", "%o.x", "o1.w", "%o.size(%n)", "%o[%b ? 'x' : 'y']", "c0(%n)", "callees[(%k & 255) % 6](%n)",
      "descend(%k & 7, %n)", "total(%n, %n)", "total(...[%n, %n])", "total.call(null, %n)", "%s.length", "%s.charCodeAt(%i)",
      "%s.indexOf(%s)", "(map.get(%k & 15) ?? 0)", "(table['k' + (%k & 7)] | 0)", "[%n, %n][%k & 1]", "(() => %n)()",
      "ticks.next().value", "ticks.next(%n).value", "forward(%n, %n)", "Math.max.apply(null, [%n, %n])", "set.size",
      "[%n, %n].map((x) => x - %x)[1]", "[1, 2, 3].reduce((a, b) => a * b - %x, %n)",
      "a0.indexOf(%n)", "a1.at(%n)", "%o?.missing?.x", "%f", "kept[%k & 3]()", "(%o.link?.key ?? 0)", "view.getFloat32(%k & 63, %b)",
      "[...%s].length", "(%s.codePointAt(%k & 3) ?? 0)", "((a, b = %n, ...rest) => a - b + rest.length)(...[%n, %n, 1].slice(%k & 1))",
      "[%n, %n, %n].filter((x) => x > %x).length", "Object.keys(%o).length", "%a.slice(%k & 3, 6).length",
      "a0.at(-1 - (%k & 3))", "(%s[%k & 7] ?? '').length", "total.bind(null, %n)(%n)", "((a) => (a.push(%n), a.push(%n), a[%k & 1]))([])",
      "[...set].length", "(new Map([[%s, %n]]).get(%s) ?? 0)", "+/l+|2/.test(%s)", "a0.values().next().value", "(+%s)", "(%s + clip(String(%y))).slice(0, 3).length", "%s.split('l').length"],
    &["(%v - %n)", "(%v * %n)", "(%v | %n)", "(%v >>> 1)", "Number(%v)", "parseInt(%s)", "check(%n)", "Math.max(%v, %n)",
      "Math.floor(%v)", "%a[%n]", "%t[%n]", "(meddler - %n)", "note(%n)", "%f", "eval('%x')"],
];

#[rustfmt::skip]
const CONDITIONS: &[&[&str]] = &[
    &["(%n < %n)", "(%n <= %n)", "(%n > %c)", "(%n >= %n)", "(%n === %n)", "(%n !== %c)", "(%n == %n)", "((%k & 1) === 0)",
      "(%k % 3 === 1)", "((%n & 4) !== 0)", "(%k > %l)", "(%k === %l)", "(!%n)", "(!%b)", "(%b && %b)", "(%b || %b)"],
    &["(%X !== %X)", "Number.isInteger(%n)", "isNaN(%n)", "Object.is(%n, -0)", "(!(%n < %n))", "(%a[%i] === undefined)"],
    &["(%o instanceof Point)", "(%o === %o)", "('z' in %o)", "(%i in %a)", "(%s === %s)", "(%s < %s)", "map.has(%k)", "set.has(%n)",
      "Object.hasOwn(%o, 'z')", "%s.startsWith(%s)", "Boolean(%n)", "Object.is(%n, %n)"],
    &["(%v == %v)", "(%v === %v)", "(%v < %v)", "(%v >= %n)", "(%v == null)", "(!%v)", "(typeof %v === 'number')",
      "(typeof %v === 'object')", "Array.isArray(%v)"],
];

#[rustfmt::skip]
const STRINGS: &[&str] = &[
    "''", "'a'", "'12'", "'hello, world'", "'\\u20ac\\xe9x'", "' 0x1f'", "('' + %n)", "`${%k}:${%n}`", "(%s + %s)", "(typeof %v)",
    "String.fromCharCode(%n)", "%s.charAt(%i)", "%s.slice(%k & 3, %n)", "%s.substring(%n)", "%s.toUpperCase()", "String(%y)",
    "(%k).toString(2)", "%s.replace(/[l1]+/g, '-')",
];

#[rustfmt::skip]
const VALUES: &[&[&str]] = &[
    &["%n"],
    &["%n", "%b"],
    &["%y", "%o", "clip(%s)", "%n", "%o.z"],
    &["%y", "%y", "undefined", "null", "%u", "a2[%i]", "clip(%v + %v)", "clip(%y * %y)", "clip(%y % %y)", "clip(-%y)", "3n",
      "(%v ?? %v)", "(%v || %v)", "(%b ? %v : %v)", "clip(%s)[%i]"],
];

/// What a numeric place does not expect.
#[rustfmt::skip]
const UNEXPECTED: &[&[&str]] = &[
    &["2147483647", "(-2147483648)", "0.5", "(-0)", "4294967296"],
    &["NaN", "undefined", "1e300", "7"],
    &["null", "true", "meddler"],
];

#[rustfmt::skip]
const INDICES: &[&str] = &["%k", "%k", "%k", "%k + 1", "%k - 1", "%k & 31", "%k >> 1", "(%n) & 31", "%k * 2", "119 - %k", "3", "%n % 40"];

#[rustfmt::skip]
const OBJECTS: &[&str] = &[
    "o0", "o0", "o1", "o2", "objects[%k & 1]", "objects[%k & 7]", "new Point(%n, %n)", "new Derived(%n, %n)",
    "({ x: %n, y: %n, size: Point.prototype.size })", "(%b ? o0 : o2)", "({ ...o2, y: %n })",
    "({ x: %n, get y() { return %x; }, set y(v) { %x = v; }, size: (k) => k - %x })",
];

impl Generator<'_> {
    pub(super) fn hole(&mut self, letter: char, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        let is_leaf = depth == 0 || self.random.one_in(4);
        let pick = |random: &mut crate::choices::Random, names: &[String]| names[random.below(names.len())].clone();
        match letter {
            // A number, a condition, a string, an object with `x`, `y` and `size`, and any value.
            'n' if is_leaf => {
                let leaf = self.random.pick(&['x', 'x', 'x', 'k', 'k', 'c']);
                self.hole(leaf, 0)
            }
            'n' => self.choose(NUMBERS, inner),
            'b' if depth == 0 => self.choose(&[&CONDITIONS[0][..12]], 0),
            'b' => self.choose(CONDITIONS, inner),
            's' => self.choose(&[if is_leaf { &STRINGS[..6] } else { STRINGS }], inner),
            'o' if !self.scope.objects.is_empty() && self.random.one_in(2) => pick(self.random, &self.scope.objects),
            'o' => self.choose(&[if is_leaf { &OBJECTS[..6] } else { OBJECTS }], inner),
            'v' if depth == 0 => self.hole(if self.temper == Temper::Wild { 'y' } else { 'x' }, 0),
            'v' => self.choose(VALUES, inner),
            'c' => self
                .choose(&[CONSTANTS[0], if self.temper > Temper::Integers { CONSTANTS[1] } else { CONSTANTS[0] }], 0),
            'u' => self.choose(UNEXPECTED, 0),
            // A numeric variable, any other variable, a loop counter, and a number that a counter will reach.
            'x' => pick(self.random, &self.scope.numeric),
            'y' => pick(self.random, &self.scope.general),
            'k' | 'l' => {
                let counters = &self.scope.counters;
                let back = if self.random.one_in(4) { self.random.below(counters.len() + 1) } else { 0 };
                let (name, limit) = counters.iter().rev().nth(back).cloned().unwrap_or(("calls".into(), 9));
                if letter == 'k' { name } else { (limit - self.random.below(limit.div_ceil(2) + 1)).to_string() }
            }
            // An index, and arrays: ordinary, of integers, and of floating-point numbers.
            'i' => format!("({})", self.choose(&[INDICES], 0)),
            'a' => self.choose(&[&["a0"], &["a1", "a1", "a3"]], 0),
            't' if !self.scope.integers.is_empty() && !self.random.one_in(4) => pick(self.random, &self.scope.integers),
            't' => self.random.pick(&["t0", "t0", "t1", "t1", "t2", "t2", "t3"]).into(),
            'd' if !self.scope.floats.is_empty() && !self.random.one_in(4) => pick(self.random, &self.scope.floats),
            'd' => self.random.pick(&["d0", "d1", "d2"]).into(),
            'f' => self.call(inner),
            // In a kernel: an index, and what can be computed for each lane, in integers and in any numbers.
            'j' | 'e' | 'r' => self.lane(letter, is_leaf, inner),
            _ => unreachable!("%{letter}"),
        }
    }

    /// A call of an earlier function, if the budget allows.
    fn call(&mut self, depth: usize) -> String {
        let index = self.random.below(self.functions.len() + 1);
        match self.functions.get(index).map(|cost| self.cost + cost * self.scope.weight) {
            Some(cost) if cost <= self.budget => {
                self.cost = cost;
                let arguments = self.random.pick(&["%n, %n, %v", "%n, %n, %v", "%n, %n", "%n", "%n, %n, %v, %n"]);
                self.fill(&format!("f{index}({arguments})"), depth)
            }
            _ => self.hole('n', depth),
        }
    }
}
