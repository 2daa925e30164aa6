const attempt = (run) => { try { return run(); } catch (error) { return `${error.name}: ${error.message}`; } };
const show = (text) => console.log(attempt(() => JSON.stringify(JSON.parse(text))));
[
  ' [ 1, -0, 1e2, 0.1, 12345678901234567890, 1.5E-400, -2147483649, true, null, {}, [] ] ',
  '{"b":1,"a":2,"b":3,"1":4,"0":5,"__proto__":6}',
  '"\\u00e9\\ud83d\\ude00\\ud800\\/\\b\\n" ',
  '{"\u4e16\u754c":"\ud83d\ude00 a longer run of wide text","\u00e9":1.25}',
  // The predicted key is a prefix of the real one, or is spelt otherwise.
  '[{"id":1,"x":2},{"id":1,"xy":2},{"id":1},{"i\\u0064":1,"x\\"":2},{"id":1,"x":2,"x":3},{"id":{"id":[{"id":0}]}}]',
  "", "{", "[", "[1", "[1,]", '{"a"', '{"a":1', '{"a":1,}', "{a:1}", "01", "-", "1.", "1e+", "tru", "nul1", "1 2", '"a', '"\\x"', '"\\u12g4"', '"\t"',
  '{\r\n  "a": 1\r\n  "b": 2\n}', "[object Object]", "<!DOCTYPE html><html><head>", '["a long enough text", oops, "and some more"]', "\ufeff{}",
].forEach(show);

const wide = Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`k${i}`, i]));
console.log(JSON.stringify(JSON.parse(JSON.stringify(wide))) === JSON.stringify(wide));

let depth = 0;
for (let nest = JSON.parse("[".repeat(20000) + "]".repeat(20000)); nest; nest = nest[0]) depth++;
console.log(depth);
