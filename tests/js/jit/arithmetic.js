// Each case warms up on tame numbers, so that its trace speculates, and then meets every awkward pair.

const awkward = [
  0, -0, 1, -1, 2, -3, 7, 0.5, -0.5, 1.5, 2.5, 254.5, 255.5, 46341, -46341, 2 ** 31 - 1, -(2 ** 31), 2 ** 31, 2 ** 32 - 1,
  2 ** 40 + 1, 94906267, 2 ** 53, -(2 ** 53), 1e300, Infinity, -Infinity, NaN, '3', null, undefined,
];
const bytes = new Uint8ClampedArray(1), words = new Uint32Array(2), table = [5, 6, 7];
const mixed = [1, 2.5, 'x', , 4];
const cases = [
  (a, b) => (a + b) | 0,
  (a, b) => (a - b) >>> 0,
  (a, b) => (a + b + 0.5) | 0,
  (a, b) => (a * b + a + b) >> 1,
  (a, b) => (a * b) & 0xffff,
  (a, b) => { const sum = a + b; return (sum | 0) + ':' + sum; },
  (a, b) => { const sum = a + b; try { return sum ^ (b === 7 ? 1n : 1); } catch { return sum; } },
  (a, b) => ((a >>> 0) + (b >>> 0) + 0xefcdab89) >>> 0,
  (a, b) => a * b + 0,
  (a, b) => a * b - 0,
  (a, b) => b + a * b,
  (a, b) => a * b + a * a * b,
  (a, b) => { const product = a * b; const sum = product + 1; return 1 / product + sum; },
  (a, b) => table[a * b],
  (a, b) => (a * b) % 1000003,
  (a, b) => (a * 65536) * (b | 0) % 1000003,
  (a, b) => a ** 2 + Math.pow(b, 2),
  (a, b) => a * 4 / 4,
  (a, b) => (a * 6 + b * 3) / 3,
  (a, b) => a / 2,
  (a, b) => Math.floor(a / b),
  (a, b) => Math.floor(a / 8),
  (a, b) => Math.floor(a / 10),
  (a, b) => Math.floor(a * -0.5),
  (a, b) => (bytes[0] = a + b / 2, bytes[0]),
  (a, b) => (words[0] = a, words[1] = b, (words[0] + words[1] | 0) + (words[0] & words[1])),
  (a, b) => mixed[a > 7 ? 2 : b & 7] * 2,
  (a, b) => { const list = [1]; list.push(2); list.push(a, b); return list.push(b, a, b) + list.join(); },
];

function digest(f, tame) {
  let hash = 0;
  const add = (value) => {
    const text = Object.is(value, -0) ? '-0' : String(value);
    for (let i = 0; i < text.length; i++) hash = Math.imul(hash, 31) + text.charCodeAt(i) | 0;
  };
  for (let i = 0; i < 300; i++) add(f(tame + 2 * i, tame + 8));
  for (const a of awkward) for (const b of awkward) add(f(a, b));
  return hash;
}
for (const f of cases) {
  const fresh = () => eval(`(${f})`);
  console.log(digest(fresh(), 2), digest(fresh(), 50000), digest(fresh(), 3e9), String(f));
}
