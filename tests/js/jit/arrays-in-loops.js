// Loops that fusing writes out or vectorizes, on arrays that overlap or change their kind.

const sum = (array) => array.reduce((hash, x) => (hash * 31 + x * 4) % 1000003, 0);
const numbers = (Type, length) => Type.from({ length }, (_, i) => i * i % 251 - 20);
const loops = {
  down(a, b) { for (let i = a.length - 1; i >= 0; i--) a[i] = b[i] + i; },
  downFromBelow(a, b) { let i = a.length; while (--i >= 2) a[i] = a[i - 2] + b[i] & 127; },
  downFromAbove(a, b) { for (let i = a.length - 3; i > 0; i--) a[i] = a[i + 2] - b[i] & 127; },
  readBack(a, b) { for (let i = 0; i < a.length; i++) { a[i] += 200; b[i] = 3; b[i] = a[i] & 255; } },
  divide(a, b) { for (let i = 0; i < a.length; i++) a[i] = ((b[i] & 255) / 3 | 0) + Math.floor((b[i] | 0) / 7) + i % 5; },
  window(a, b) {
    for (let i = 2; i < a.length - 2; i++) {
      let total = 0;
      for (let k = -2; k <= 2; k++) if (b[i + k] !== 5) total += b[i + k] * k; else break;
      a[i] = total % 100;
    }
  },
};
for (const [name, loop] of Object.entries(loops)) {
  for (const Type of [Uint8Array, Uint8ClampedArray, Int32Array, Float32Array, Array]) {
    const f = eval(`(function ${loop})`), results = [];
    for (const shift of [null, 0, 1, 5, 40, -1, -5]) {
      const whole = numbers(Type, 300), view = (from) => Type === Array ? whole : whole.subarray(from, from + 203);
      for (let round = 0; round < 3; round++) f(view(45), shift === null ? numbers(Type, 300) : view(45 + shift));
      results.push(sum(whole));
    }
    console.log(name, Type.name, ...results);
  }
}

// A row that is also read as an element of another kind, and that is widened through another name.
function relay(from, to, value) {
  let seen = '';
  for (let i = 0; i < 400; i++) {
    const before = from[1];
    to[1] = i < 390 ? i : value;
    if (i > 387 && i < 392) seen += ` ${before}>${from[1]}`;
  }
  return seen;
}
for (const value of [7, 0.5, 'text']) {
  const row = [1, 2, 3];
  console.log(relay([0, 'a'], row.slice(), value), relay(row, row, value));
}
