//! What seldom happens by chance: an operation that throws now and then, and one whose very assumption is broken.

use super::Generator;

#[rustfmt::skip]
const THROWS: &[&str] = &[
    "%x = check(%n);", "%x = check(%k + %c);", "%x = (%k % 5 === 3 ? null : %o).x;", "%x = (%k % 7 === 2 ? o0 : total)(%n);",
    "%x = view.getInt8(%k * 19);", "%x = %n - (%k % 9 === 4 ? 1n : 1);", "%x = ({ get x() { return check(%n); } }).x;",
    "%x = -{ valueOf: () => check(%n) };", "for (const c of upTo(3)) %x += check(c + %k);", "[%x] = %k % 6 === 1 ? 0 : a0;",
    "%x = [%n, %k].map(check)[0];", "%x = new (function (x) { this.x = check(x); })(%n).x;", "%x = new Array(%k % 8 - 1).length;",
    "{ const early = () => late; if (%k % 6 === 2) early(); let late = %n; %x = early(); }", "if (%b) throw new Point(%n, %n);",
    "try { if (%b) throw %n; } finally { %x = %n; }", "for (const c of range(4)) if (c + %k === %l) throw c;",
];

/// A statement that lets a trace assume something, and one that makes it untrue.
#[rustfmt::skip]
const ASSUMPTIONS: &[(&str, &str)] = &[
    ("%x = o0.size(%n);", "Point.prototype.size = (k) => k - %c;"), ("%x = o0.size(%n);", "o0.size = Math.abs;"),
    ("%x = o1.size(%n);", "delete Derived.prototype.size;"), ("%x = o1.size(%n);", "Base.prototype.size = (k) => -k;"),
    ("%x = o0.size(%n);", "Object.setPrototypeOf(o0, o2);"), ("%x = +(o0 instanceof Point);", "Point.prototype = o2;"),
    ("%x = +(o1 instanceof Base);", "Object.defineProperty(Base, Symbol.hasInstance, { value: () => calls++ & 1 });"),
    ("%x = o1.w; o1.w = %n;", "Object.defineProperty(Base.prototype, 'w', { value: %c });"),
    ("%x = o0.x; o0.x = %n;", "Object.defineProperty(o0, 'x', { get: () => calls++, set: note });"),
    ("%x = o0.y; o0.y = %n;", "delete o0.x;"), ("o2.y = %n; %x = o2.y;", "Object.freeze(o2);"),
    ("%x = o0.absent ?? %n;", "Point.prototype.absent = %c;"), ("%x = o1.absent ?? %n;", "Base.prototype.absent = %c;"),
    ("%x = new Point(%n, %n).y;", "Object.defineProperty(Point.prototype, 'y', { get: () => calls++, set: note });"),
    ("%x = new Derived(%n, %n).y;", "Object.setPrototypeOf(Derived, Point);"),
    ("%x = new Derived(%n, %n).x;", "Object.setPrototypeOf(Derived, function (x, y) { return new Point(y, x); });"),
    ("%x = a3[%k & 3] ?? %n;", "Array.prototype[2] = %c;"), ("%x = a0[%k % 3 + 500] ?? %n;", "Object.prototype[501] = %c;"),
    ("%x = a0[%i]; a0[%i] = %n;", "a0[3] = 0.5;"), ("%x = a0[%k & 7];", "delete a0[%k + 1 & 7];"),
    ("a1[%k & 7] = %n; %x = a1[3];", "Object.freeze(a1);"), ("%x = a1[%k & 63];", "a1.length = 9;"),
    ("for (const c of [%n, %n]) %x -= c;", "Object.getPrototypeOf([].values()).return = () => ({ value: calls++ });"),
    ("[%x, %x] = [%n, %n];", "Object.getPrototypeOf([].values()).return = () => ({ value: calls++ });"),
    ("for (const c of a3) { %x = c ?? %n; break; }", "a3[Symbol.iterator] = () => upTo(3);"),
    ("%x = ticks.next(%n).value;", "ticks.next = () => ({ value: calls++ });"), ("%x = ticks.next().value;", "ticks.return(%c);"),
    ("t1[%i] = %n; %x = t1[%i];", "if (!bytes.detached) bytes.transfer();"), ("%x = elastic[%i] | 0;", "growable.resize(8);"),
    ("%x = t3.length;", "Object.defineProperty(t3, 'length', { value: 77 });"),
    ("%x = Math.floor(%n);", "Math.floor = Math.ceil;"), ("%x = Math.min(%n, %n);", "Math.min = total;"),
    ("%x = a1.push(%n); a1.pop();", "a1.push = total;"), ("%x = map.get(%k & 15) ?? 0;", "Map.prototype.get = (k) => k;"),
    ("%x = total.call(null, %n);", "total.call = () => %c;"), ("%x = descend(2, %n);", "descend = Math.max;"),
    ("%x = c0(%n);", "c0 = counter(%c);"), ("%x = typeof unborn === 'number' ? unborn : %n;", "globalThis.unborn = %c;"),
    ("%x = 'abc'.charCodeAt(%k & 1);", "String.prototype.charCodeAt = () => 7;"),
];

/// `$` is the change, which may come from beneath the running trace.
const CARRIERS: &[&str] = &[
    "if (%k === %l) $",
    "if (%k === %l) $",
    "((now) => { if (now) $ })(%k === %l);",
    "%x = %n - { valueOf() { if (%k === %l) $ return 1; } };",
    "[%k].forEach((k) => { if (k === %l) $ });",
];

impl Generator<'_> {
    pub(super) fn throwing(&mut self) {
        let template = self.random.pick(THROWS);
        if self.random.one_in(3) && self.cost < self.budget {
            let escape = self.random.pick(&[template, "if (%k > %l) throw %n;", "if (%k === %l) throw %k;"]);
            self.guarded(|g| g.loop_ending_with(escape));
        } else {
            self.guarded(|g| g.emit(template));
        }
    }

    pub(super) fn betrayal(&mut self) {
        let (reliance, change) = self.random.pick(ASSUMPTIONS);
        let change = self.random.pick(CARRIERS).replace('$', change);
        self.guarded(|g| [reliance, &change, reliance, "note(%x);"].into_iter().for_each(|template| g.emit(template)));
    }
}
