const log = [];
const flush = (result) => console.log(`${result}: ${log.splice(0).join(" ")}`);
function tracked(name, length) {
  let i = 0;
  return {
    [Symbol.iterator]() { return this; },
    next() { if (i === 9) throw "next"; return { done: i === length, value: i++ }; },
    return() { log.push(`close-${name}`); return {}; },
  };
}

function nested(action) {
  let value = "first";
  outer: for (const a of tracked("a", 2)) {
    try {
      for (const b of tracked("b", 2)) {
        try {
          if (action === "continue") continue outer;
          if (action === "break") break outer;
          if (action === "return") return value;
          if (action === "throw") throw b;
        } finally { value = "second"; log.push("inner"); }
      }
    } catch { log.push("catch"); } finally { log.push("outer"); }
  }
  return "end";
}
for (const action of ["none", "continue", "break", "return", "throw"]) flush(nested(action));

flush((() => { try { throw 1; } finally { return "overridden"; } })());
try { for (const x of tracked("unclosed", 20)); } catch (error) { flush(error); }
{ const [a, , b = 5] = tracked("short", 5); flush(a + b); }
{ const [a, ...rest] = tracked("spent", 4); flush(rest); }
try { const [{ x = null.x }] = tracked("failed", 4); } catch (error) { flush(error.name); }
{ const { a, ["b"]: { length }, 0: zero = "z", ...others } = { a: 1, b: "bb", c: 3 }; flush([a, length, zero, Object.keys(others)]); }

function classify(x) {
  switch (x) {
    case 0: case 1: return "low";
    default: x = "other";
    case 2: return x;
    case 1: case 7: break;
  }
  return "seven";
}
console.log([-0, 1, 2, 7, 7.5, "1", 3].map(classify).join());

const table = () => [1, -0, -2.5, 1e3, 0xff, 9007199254740993, 4294967296, 0.1, 0,9999999,10000000,-1234567,10,];
table()[0] = table()[1] = table()[2] = 5;
console.log(table().join(), Object.is(table()[1], -0));
console.log([1,2,3,4,5,6,7,010,11,12,13,14].join(), eval(`"${"x".repeat(62)}😀é"`).length);
