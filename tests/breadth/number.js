const REALS = doubles(1024);
const NUMERALS = REALS.map(String);
const aReal = (i) => REALS[i & 1023];

each("integer to text", 1e5, (i) => "" + scatter(i));
each("double to text", 2e4, (i) => String(i / 7));
each("toString(16)", 5e4, (i) => scatter(i).toString(16));
each("toString(2) of a fraction", 5e3, (i) => aReal(i).toString(2));
each("toFixed", 2e4, (i) => aReal(i).toFixed(2));
each("toPrecision, toExponential", 1e4, (i) => aReal(i).toPrecision(5) + aReal(i).toExponential(3));
each("toLocaleString", 3e3, (i) => aReal(i).toLocaleString("en-US"));
each("Number()", 3e4, (i) => Number(NUMERALS[i & 1023]));
each("parseFloat", 3e4, (i) => parseFloat(NUMERALS[i & 1023]));
each("parseInt", 5e4, (i) => parseInt(NUMERALS[i & 1023]) + parseInt(aWord(i), 36));
each(
  "isInteger, isNaN",
  2e5,
  (i) => Number.isInteger(aReal(i)) + isNaN(aReal(i)) + Number.isSafeInteger(i) + isFinite(i),
);
each("wrapper objects", 5e4, (i) => new Number(i) + new Boolean(i).valueOf());
each("round, floor, sign", 2e5, (i) => Math.round(aReal(i)) + Math.floor(aReal(i)) + Math.sign(i) + Math.trunc(i / 3));
each("min, max, abs", 2e5, (i) => Math.min(Math.max(aReal(i), 10, i), Math.abs(500 - i)));
each("sin, cos, atan2", 3e4, (i) => Math.sin(i) + Math.cos(i) + Math.atan2(i, 7));
each("exp, log, pow", 3e4, (i) => Math.exp(-aReal(i) / 1e4) + Math.log(i + 1) + Math.log2(i + 1) + aReal(i) ** 0.3);
each("hypot, cbrt, tanh", 3e4, (i) => Math.hypot(i, 3) + Math.cbrt(i) + Math.tanh(i / 1e5));
each("clz32, fround", 2e5, (i) => Math.clz32(i) + Math.fround(aReal(i)) + Math.f16round(i & 1023));
each("random", 2e5, () => Math.random() < 1);
each("remainder of doubles", 1e5, (i) => (i * 1103515245 + 12345) % 2147483647);
