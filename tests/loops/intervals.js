// Chains of matrices, palindromes and time warping: tables filled by diagonals and by rows.
function chain(sizes) {
  const n = sizes.length - 1, cost = Array.from({ length: n }, () => Array(n).fill(0));
  for (let span = 1; span < n; span++) {
    for (let i = 0, j = span; j < n; i++, j++) {
      cost[i][j] = Infinity;
      for (let k = i; k < j; k++) cost[i][j] = Math.min(cost[i][j], cost[i][k] + cost[k + 1][j] + sizes[i] * sizes[k + 1] * sizes[j + 1]);
    }
  }
  return cost[0][n - 1];
}
function palindrome(s) {
  let below = new Uint16Array(s.length), row = new Uint16Array(s.length);
  for (let i = s.length - 1; i >= 0; i--) {
    row[i] = 1;
    for (let j = i + 1; j < s.length; j++) row[j] = s[i] === s[j] ? below[j - 1] + 2 : Math.max(below[j], row[j - 1]);
    [below, row] = [row, below];
  }
  return below[s.length - 1];
}
function warp(a, b) {
  let previous = [0, ...b.map(() => Infinity)];
  for (const x of a) {
    const row = [Infinity];
    for (let j = 0; j < b.length; j++) row.push(Math.abs(x - b[j]) + Math.min(previous[j], previous[j + 1], row[j]));
    previous = row;
  }
  return previous[b.length];
}
const series = (length, f) => Array.from({ length }, (_, i) => f(i));
console.log(
  chain(series(420, (i) => 5 + i * 37 % 60)),
  palindrome(series(5000, (i) => 'abcde'[i * i % 1013 % 5]).join('')),
  warp(series(2500, (i) => Math.sin(i / 40)), series(2500, (i) => Math.sin(i / 37))).toFixed(3),
);
