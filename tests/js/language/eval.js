var outer = "global";
function adds() {
  const read = () => outer;
  const before = read();
  eval("var outer = 'added'; function made() { return outer; }");
  const during = made();
  delete outer;
  return [before, during, read()].join();
}
console.log(adds(), adds());
console.log((function () { "use strict"; eval("var hidden = 1"); return typeof hidden; })());
console.log((function (a) { eval("eval('a++')"); return eval("[a, arguments[0], this.tag, new.target]").join(); }).call({ tag: "t" }, 1));

try { (function () { let taken; { eval("var taken"); } })(); } catch (error) { console.log(error.message); }

// The same text at one place sees each call's own variables, and makes new objects.
const run = (x, text) => eval(text);
console.log(run(1, "x"), run(2, "x"), run(0, "() => 0") === run(0, "() => 0"), run(0, "(s => s)``") === run(0, "(s => s)``"));
let total = 0;
for (let i = 0; i < 200; i++) total += run(i, `x + ${i % 100}`);
console.log(total, run(0, 5));

class Secret {
  #value = eval("() => this")() instanceof Secret;
  reveal() { return eval("this.#value"); }
}
console.log(new Secret().reveal());

for (const text of ["1; var a", "1; if (0) 2", "1; do { 2; break } while (1)", "try { 1 } finally { 2 }",
  "1; l: try { 2 } finally { 3; break l }", "switch (1) { case 1: 'a'; case 2: }", "for (var i of [1, 2]) i"]) {
  console.log(eval(text));
}
console.log(eval("'\ud800'").charCodeAt(0));
