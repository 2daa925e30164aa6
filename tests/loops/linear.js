// Elimination and a textbook matrix product, on arrays of arrays.
const matrix = (n, f) => Array.from({ length: n }, (_, i) => Array.from({ length: n }, (_, j) => f(i, j)));
function multiply(a, b) {
  const n = a.length, c = matrix(n, () => 0);
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < n; j++) {
      let sum = 0;
      for (let k = 0; k < n; k++) sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
  }
  return c;
}
function logDeterminant(a) {
  let result = 0;
  for (let p = 0; p < a.length; p++) {
    let best = p;
    for (let i = p + 1; i < a.length; i++) if (Math.abs(a[i][p]) > Math.abs(a[best][p])) best = i;
    [a[p], a[best]] = [a[best], a[p]];
    result += Math.log(Math.abs(a[p][p]));
    for (let i = p + 1; i < a.length; i++) {
      const factor = a[i][p] / a[p][p];
      for (let j = p; j < a.length; j++) a[i][j] -= factor * a[p][j];
    }
  }
  return result;
}
let total = 0;
for (let round = 1; round <= 14; round++) {
  const a = matrix(180, (i, j) => (i === j ? 9.5 : 0.25) + (i * round + j * j) % 17 / 16);
  total += logDeterminant(multiply(a, a));
}
console.log(total.toFixed(3));
