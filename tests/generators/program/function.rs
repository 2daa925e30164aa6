//! Functions: a generated body, in one of the forms that the language has for running one.

use super::{FUNCTION_BUDGET, Generator, Temper, names};

pub const RETURN: &[&str] = &["if (%k === %l && %b) return %n;"];
const YIELD: &[&str] = &["yield %n;", "%x = (yield %n) ?? %n;", "yield* upTo(%k & 3);", RETURN[0]];
const AWAIT: &[&str] = &["await %n;", "%x = await %n;", "%x = await (async () => check(%n))();", RETURN[0]];
const CONSTRUCT: &[&str] =
    &["if (%k === %l) return %o;", "if (%k === %l) return;", "if (%k === %l && %b) super(1, 2);"];

/// Defines `f@`, which takes two numbers and any value and gives a number.
struct Form {
    open: &'static str,
    /// The body's last statement.
    end: &'static str,
    close: &'static str,
    /// Numeric places besides the parameters.
    places: &'static [&'static str],
    transfers: &'static [&'static str],
}

const PLAIN: Form =
    Form { open: "function f@(p0, p1, q0) {", end: "return %n;", close: "};", places: &[], transfers: RETURN };
const GENERATOR: Form = Form { open: "function* h@(p0, p1, q0) {", transfers: YIELD, ..PLAIN };
const DERIVED: Form = Form {
    open: "class K@ extends Derived { #p = 1; constructor(p0, p1, q0) { super(p0, p1);",
    end: "this.y = this.size(%n);",
    close: "} }; function f@(a, b, c) { return new K@(a, b, c).y; }",
    places: &["this.x", "this.w", "this.#p"],
    transfers: CONSTRUCT,
};

#[rustfmt::skip]
const FORMS: &[Form] = &[
    PLAIN,
    Form { open: "var f@ = (p0, p1 = 4, q0) => {", ..PLAIN },
    Form { places: &["arguments[0]"], ..PLAIN },
    Form { open: "function f@(p0, p1, q0, again = true) {", end: "return again === true && %b ? f@(%n, %n, q0, false) - %n : %n;", ..PLAIN },
    Form { open: "var f@ = ((s0, s1) => (p0, p1, q0) => {", close: "})(1, 2);", places: &["s0", "s1"], ..PLAIN },
    Form { close: "}; function f@(a, b, c) { var t = 0; for (const v of h@(a, b, c)) t -= note(v); return t; }", ..GENERATOR },
    Form {
        close: "}; function f@(a, b, c) { var g = h@(a, b, c), n = 0, r; while (!(r = ++n === 40 ? g[a & 1 ? 'throw' : 'return'](b) : g.next(n)).done) note(r.value); return r.value; }",
        ..GENERATOR
    },
    Form { open: "async function h@(p0, p1, q0) {", close: "}; function f@(a, b, c) { return pending.push(h@(a, b, c).then(note, caught)); }", transfers: AWAIT, ..PLAIN },
    DERIVED,
    Form { open: "class K@ extends Base { #p = 1; constructor(p0, p1, q0) { if (p0 > p1) super(p1, check(p0)); else super(p0, p1);", ..DERIVED },
    Form {
        open: "var k@ = new (class extends Base { #p = 2; get result() { var { p0, p1, q0 } = this;",
        close: "} })(3, 4); function f@(a, b, c) { k@.p0 = a; k@.p1 = b; k@.q0 = c; return k@.result; }",
        places: &["this.x", "this.#p"],
        ..PLAIN
    },
];

impl Generator<'_> {
    pub(super) fn function(&mut self) {
        let choices = if self.temper < Temper::Objects && self.random.one_in(2) { 2 } else { FORMS.len() };
        let (form, number) = (&FORMS[self.random.below(choices)], self.functions.len().to_string());
        let [open, end, close] = [form.open, form.end, form.close].map(|template| template.replace('@', &number));
        (self.cost, self.budget) = (1, self.random.pick(&[30, 300, FUNCTION_BUDGET]));
        self.block(&open, &close, |g| {
            g.scope.transfers = form.transfers;
            if g.random.one_in(2) {
                g.scope.numeric.truncate(1);
            }
            g.scope.numeric.extend(names(&[&["p0", "p1"], form.places].concat()));
            g.scope.general.push("q0".into());
            for _ in 0..g.random.pick(&[1, 2, 4, 4, 14]) {
                g.declaration();
            }
            for _ in 0..=g.random.below(3) {
                if g.random.one_in(4) { g.statement() } else { g.repetition() }
            }
            let variables = [&g.scope.numeric[..], &g.scope.general[..]].concat();
            variables.iter().for_each(|name| g.line(&format!("note({name});")));
            g.emit(&end);
        });
        self.functions.push(self.cost);
    }
}
