//! Statements and loops.

use super::{Generator, Temper};

const MAX_DEPTH: usize = 7;

#[rustfmt::skip]
const SIMPLE: &[&[&str]] = &[
    &["%x = %n;", "%x = %n;", "%x += %n;", "%x -= %n;", "%x ^= %n;", "%x = (%x + %n) | 0;", "%x++;", "%x--;", "note(%n);",
      "a0[%i] = %n;", "%t[%i] = %n;", "%t[%i] += %n;", "a0[%i] ^= %n;", "[%X, %x] = [%x, %X];", "%x = %n & 0xffff;",
      "view.setInt16(%i, %n);", "view.setUint32(%k & 63, %n, true);", "elastic[%i] = %n;", "%X = %T[%I]; %t[%i] = %n; note(%X - %T[%I]);"],
    &["%x *= %n;", "%x /= %n;", "%x += %n;", "%x = %n;", "%a[%i] = %n;", "%a[%i] += %n;", "%d[%i] = %n;", "%d[%i] *= %n;",
      "%a[%i]++;", "%x ||= %n;", "note(%n);"],
    &["%o.x = %n;", "%o.y += %n;", "o1.w = %n;", "%o.x++;", "%o.z = %v;", "%y = %v;", "%y = %o;", "%a.push(%n);", "%x = %a.pop();",
      "map.set(%k & 15, %n);", "map.delete(%n & 15);", "set.add(%n % 8 | 0);", "set.delete(%n);", "for (const key in %o) note(key);",
      "for (const [key, value] of map) { note(value); if (%b) map.delete(key); }", "ticks = ticker(%n);",
      "table['k' + (%k & 7)] = %n;", "({ x: %x, y: %x = 2 } = %o);", "objects[%k & 3 | 4] = %o;",
      "%y = clip(String(%y) + %s);", "note(%s);", "callees[%k & 1] = counter(%n);", "a2[%k & 7] = new Point(%n, %n);",
      "%o.link = new Link(%n, null, null);", "a2[9] = new Link(%n, %k & 7 ? root : null, null);", "root = raise(root, %n & 15);",
      "kept[%k & 3] = () => %k + %x++;", "kept[%k & 3] = ((x) => () => x -= %k)(%n);", "%X = %O.x; %o.x = %n; note(%X - %O.x);",
      "[%x, , %x = 7] = %a;", "[%x, %x] = upTo(%k & 3);", "for (const c of %s) note(c);", "%a.fill(%n, %k & 7, 9);",
      "%t.copyWithin(%k & 3, 2, 9);", "({ x: %x, ...%y } = %o);"],
    &["%y = %v;", "a2[%i] = %v;", "note(%v);", "note(%b);", "%y = clip(%y + %v);", "%y++;", "%x = %u;", "if (%k % 17 === 16) throw %v;"],
];

/// Each breaks something that a trace may have assumed.
#[rustfmt::skip]
const SURPRISES: &[&[&str]] = &[
    &["%x = %u;", "%x = %u;", "g1 = %n;", "l0 = %u;", "a0[%i] = %u;", "a0.length = %l;", "t0 = t1;", "t1 = t2;",
      "growable.resize(%n & 510);"],
    &["%a[%i] = %u;", "delete %a[%i];", "%a.length = 3;", "a1 = a0;", "a3[200] = 1;", "%a.shift();", "d0 = d2;", "%a.reverse();"],
    &["%o.x = %u;", "%o.extra = 1;", "delete %o.x;", "o0 = %o;", "c0 = counter(%n);", "Point.prototype.size = (k) => k * 2;",
      "o1.size = Math.sqrt;", "Base.prototype.size = function (k) { return %k + this.x; };", "Object.setPrototypeOf(o0, o2);",
      "Object.defineProperty(o2, 'x', { get: () => %x, set(v) { note(v); }, configurable: true });", "total = Math.max;",
      "Point = Base;", "ticks.return(%n);", "map.clear();", "Object.setPrototypeOf(Derived, Point);",
      "Object.defineProperty(Base.prototype, 'y', { get: () => %k, set(v) { note(v); }, configurable: true });",
      "delete Derived.prototype.size;", "Object.setPrototypeOf(Derived, function (x, y) { return new Point(y, x); });"],
    &["Array.prototype[%l] = 42;", "Object.prototype.missing = o2;", "Object.freeze(%o);", "Object.freeze(%a);",
      "Object.preventExtensions(%a);", "Math.abs = (x) => %k;", "Math.floor = Math.ceil;", "if (!bytes.detached) bytes.transfer();",
      "Object.defineProperty(%a, 5, { get: () => calls++, configurable: true });", "a1 = new Proxy(a1, {});", "o2 = o1;",
      "Array.prototype[Symbol.iterator] = ((own) => function () { calls++; return own.call(this); })(Array.prototype.values);"],
];

/// `#` is the counter and `@` the number of trips.
#[rustfmt::skip]
const LOOPS: &[&[(&str, &str)]] = &[
    &[("for (var # = 0; # < @; #++) {", "}"), ("for (let # = 0; # < @; #++) {", "}"), ("for (let # = @ - 1; # >= 0; #--) {", "}"),
      ("for (let # = 1; # <= 2 * @; # += 2) {", "}"), ("for (var # = 0; # < a0.length && # < @; ++#) {", "}"),
      ("for (var # = -1; ++# !== @;) {", "}"), ("for (var # = 0; # < 1; # = @) do {", "} while (++# < @);")],
    &[("for (let # = 0; # < @ / 2; # += 0.5) {", "}"), ("for (let # = 0, big = 2147483640; # < @; #++, g1 = big++) {", "}"),
      ("for (let # = 0; # < @; #++) {", "}")],
    &[("for (const # of upTo(@)) {", "}"), ("for (const # of pairs(@)) {", "}"), ("for (const # of range(@)) {", "}"),
      ("for (const # of new Set(upTo(@))) {", "}"), ("for (const [#] of new Map(new Int8Array(@).entries())) {", "}"),
      ("for (const # of Array.from({ length: @ }, (_, i) => i)) {", "}"),
      ("for (const [#] of new Int8Array(@).entries()) {", "}"), ("for (var # = 0; # < @; #++) {", "}"),
      ("new Uint8Array(@).map((_, i) => i).forEach((#) => {", "});"), ("Array.from({ length: @ }, (_, i) => i).forEach(function (#) {", "}, this);")],
];

/// Local names for what other names may stand for too. `#` is the name, and what follows are its numeric places.
#[rustfmt::skip]
const RECORDS: &[(&str, &[&str])] = &[
    ("let # = %o;", &["#.x", "#.y"]), ("let # = new Point(%n, %n);", &["#.x", "#.y"]), ("const # = [%n, %n];", &["#[0]", "#[1]"]),
];

impl Generator<'_> {
    pub(super) fn declaration(&mut self) {
        match self.random.below(8) {
            0 => self.array_alias(),
            1 | 2 if self.temper >= Temper::Objects => self.record(),
            _ => self.variable(),
        }
    }

    fn record(&mut self) {
        let ((template, places), name) = (self.random.pick(RECORDS), self.fresh("b"));
        self.emit(&template.replace('#', &name));
        self.scope.numeric.extend(places.iter().map(|place| place.replace('#', &name)));
        self.scope.objects.extend(template.starts_with("let").then_some(name));
    }

    fn variable(&mut self) {
        let is_general = self.temper >= Temper::Objects && self.random.one_in(3);
        let (keyword, name) = (self.random.pick(&["var", "let"]), self.fresh(if is_general { "v" } else { "n" }));
        self.emit(&format!("{keyword} {name} = {};", if is_general { "%v" } else { "%n" }));
        if is_general { &mut self.scope.general } else { &mut self.scope.numeric }.push(name);
    }

    pub(super) fn surprise(&mut self) {
        let change = self.choose(SURPRISES, 1);
        let when = self.fill("%k === %l", 0);
        self.line(&format!("if ({when}) {change}"));
    }

    fn statements(&mut self) {
        for _ in 0..=self.random.below(4) {
            self.statement();
        }
    }

    pub(super) fn statement(&mut self) {
        self.cost += self.scope.weight;
        let can_nest = self.depth < MAX_DEPTH && self.cost < self.budget;
        match self.random.below(24) {
            0..=2 if can_nest => {
                let test = self.fill("if (%b) {", 2);
                self.block(&test, "}", Generator::statements);
                if self.random.one_in(2) {
                    self.block("else {", "}", Generator::statements);
                }
            }
            3 | 4 if can_nest => self.repetition(),
            5 if can_nest => self.switch(),
            6 if can_nest && self.temper >= Temper::Objects => {
                let close = self.fill("} finally { %x = %n; }", 1);
                if self.random.one_in(3) {
                    self.block("try {", &close, Generator::statements)
                } else {
                    self.guarded(Generator::statements)
                }
            }
            7 if !self.scope.loops.is_empty() => {
                let label = self.scope.loops[self.random.below(self.scope.loops.len())].clone();
                let jump = self.random.pick(&["if (%b) continue", "if (%k > %l && %b) break"]);
                self.emit(&format!("{jump} {label};"));
            }
            8 | 9 if self.random.below(3) < self.scope.transfers.len() => {
                let transfer = self.random.pick(self.scope.transfers);
                self.emit(transfer);
            }
            10 => self.declaration(),
            11 => self.surprise(),
            12 if !self.scope.objects.is_empty() => {
                let name = self.scope.objects[self.random.below(self.scope.objects.len())].clone();
                let value = self.random.pick(&["%o", "new Point(%O.y, %n)", "%b ? %o : new Point(%n, %n)"]);
                self.emit(&format!("{name} = {value};"));
            }
            13 if can_nest && self.temper >= Temper::Objects && self.random.one_in(2) => {
                self.block("(() => {", "})();", |g| {
                    g.enter_callback();
                    g.statements();
                });
            }
            14 | 15 if self.depth < MAX_DEPTH + 2 && (self.temper >= Temper::Objects || self.random.one_in(4)) => {
                self.throwing()
            }
            16 | 17 if self.temper >= Temper::Objects || self.random.one_in(4) => self.betrayal(),
            _ => {
                let line = self.choose(SIMPLE, 2);
                self.line(&line);
            }
        }
    }

    fn enter_callback(&mut self) {
        self.scope.loops.clear();
        self.scope.transfers = super::function::RETURN;
    }

    fn switch(&mut self) {
        let open = self.choose(
            &[
                &["switch (%k % 7) {", "switch (%n & 7) {"],
                &["switch (%n) {"],
                &["switch (%k & 3) {"],
                &["switch (%v) {"],
            ],
            1,
        );
        self.block(&open, "}", |g| {
            for case in 0..g.random.pick(&[2, 4, 7]) {
                let open =
                    if case == 2 && g.random.one_in(2) { "default: {".into() } else { format!("case {case}: {{") };
                let close = if g.random.one_in(4) { "}" } else { "} break;" };
                g.block(&open, close, Generator::statement);
            }
        });
    }

    pub(super) fn repetition(&mut self) {
        if self.random.one_in(5) { self.kernel() } else { self.loop_ending_with("") }
    }

    pub(super) fn loop_ending_with(&mut self, last: &str) {
        let affordable = self.budget.saturating_sub(self.cost) / self.scope.weight / 3;
        let (trips, counter) = (self.random.pick(&[2, 5, 19, 38, 70, 115]).min(affordable).max(2), self.fresh("i"));
        let complete = |template: &str| template.replace('#', &counter).replace('@', &trips.to_string());
        let forms = self.random.pick(&LOOPS[..LOOPS.len().min(self.temper as usize + 1)]);
        let (open, close) = self.random.pick(forms);
        let (is_callback, label) = (close.ends_with(");") && !open.contains(" do "), format!("loop_{counter}"));
        let open = match open.split_once(" do ") {
            Some((once, body)) => format!("{once} {label}: do {body}"),
            None if is_callback => open.into(),
            None => format!("{label}: {open}"),
        };
        self.block(&complete(&open), &complete(close), |g| {
            if is_callback {
                g.enter_callback()
            } else {
                g.scope.loops.push(label)
            }
            g.scope.counters.push((counter.clone(), trips));
            g.scope.weight *= trips;
            if g.temper == Temper::Wild && !g.random.one_in(3) {
                g.guarded(Generator::statements)
            } else {
                g.statements()
            }
            g.emit(last);
        });
    }
}
