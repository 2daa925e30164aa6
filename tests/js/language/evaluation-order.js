// A variable that is used in place as an operand keeps the value that it had when it was read.
function operands(a, o) {
  const seen = [a + (a = 5), a * a++, a + a++ + a, (a = 1) + (a = 2), a < (a = 0)];
  a += (a = 10);
  seen.push(a);
  const first = o;
  o.x = (o = { x: "new" }).x;
  seen.push(first.x);
  let i = 0;
  const list = [];
  list[i] = i++;
  list[i++] = i;
  [list[i], i] = [7, 8];
  seen.push(list.join());
  switch (i) {
    case (i = 0): seen.push("changed"); break;
    case 8: seen.push("kept");
  }
  return seen.join(" ");
}
console.log(operands(1, {}));

// A variable is written only when its new value is complete.
function targets(a) {
  const fail = () => { throw 0; };
  a = [a, ...[a]];
  a = { a, ["b"]: a.length };
  a = a.b && a.a;
  a = `${a}-${a}`;
  try { a = 0 || fail(); } catch {}
  try { a = [1, ...fail()]; } catch {}
  try { a = class extends fail() {}; } catch {}
  return a;
}
console.log(targets(1));

const key = { toString: () => "k" };
const counter = { k: 1 };
counter[key] += 1;
counter[key]++;
counter[key] ??= 0;
console.log(counter.k);

const terms = Array.from({ length: 500 }, (_, i) => i);
console.log(eval(terms.join(" - ")), eval(`"" ${terms.map((i) => `+ ${i % 10}`).join("")}`).length);
const chain = { n: 0, step() { this.n++; return this; }, get self() { return this; } };
console.log(eval(`chain${".step().self?.['step']()".repeat(100)}.n`), eval(`chain.none${"?.a.b()".repeat(100)}`));
console.log(eval(`if (${"chain && ".repeat(200)} 0 || chain.n ${"< 1 ".repeat(100)}) 'yes'; else 'no'`));
