function attempt(f) {
  try { return f(); } catch (error) { return `${error.name}: ${error.message}`; }
}

console.log(attempt(() => { a; let a; }));
console.log(attempt(() => { const early = () => b; early(); const b = 1; }));
console.log(attempt(() => { for (let i = 0; i < 2; i++) switch (i) { case 0: let c = 1; break; case 1: c; } }));
console.log(attempt(() => { const d = 1; d++; }));
console.log(attempt(() => (function (a = b, b) {})()));
console.log(attempt(() => { for (const e of [e]); }));

const closures = [];
for (let i = 0, first = () => i; i < 3; i++) closures.push(first, () => i);
for (const k in { p: 1, q: 2 }) closures.push(() => k);
console.log(closures.map((f) => f()).join());

function stale(flag) {
  const seen = [];
  for (var i = 0; i < 2; i++) {
    seen.push(late);
    var late = i;
    let fresh;
    seen.push(fresh);
    fresh = 1;
  }
  if (flag) var maybe = 1;
  try { attempt.missing(); var never = 2; } catch { seen.push(never); }
  return [...seen, maybe].map(String).join();
}
console.log(stale(false, 1, 2, 3, 4, 5, 6));

console.log((function (a, read = () => a) { var a; const copy = a; a = 2; return [copy, a, read()].join(); })(1));
console.log((function self() { self = 0; return typeof self; })());
console.log((function () { const before = typeof f; { function f() {} } return `${before} ${typeof f}`; })());
console.log((function () { let f = 1; { function f() {} } return f; })());

function dynamic(o) {
  var x = "local";
  with (o) { x += "!"; var got = x; m(); }
  return `${x} ${got}`;
}
console.log(dynamic({ x: "own", m() { console.log(this.x); } }));
console.log(dynamic({ x: "hidden", m() {}, [Symbol.unscopables]: { x: true } }));
