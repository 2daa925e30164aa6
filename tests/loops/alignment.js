// Local alignment of sequences, the longest rising run, and subset sums.
function align(a, b) {
  const columns = b.length + 1, score = new Int16Array((a.length + 1) * columns);
  let best = 0;
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1; j <= b.length; j++) {
      const match = score[(i - 1) * columns + j - 1] + (a.charAt(i - 1) === b.charAt(j - 1) ? 2 : -1);
      const value = Math.max(0, match, score[(i - 1) * columns + j] - 2, score[i * columns + j - 1] - 2);
      score[i * columns + j] = value;
      if (value > best) best = value;
    }
  }
  return best;
}
function longestRising(values) {
  const lengths = values.map(() => 1);
  for (let i = 1; i < values.length; i++) {
    for (let j = 0; j < i; j++) if (values[j] < values[i] && lengths[j] + 1 > lengths[i]) lengths[i] = lengths[j] + 1;
  }
  return Math.max(...lengths);
}
function reachable(values, limit) {
  const can = new Uint8Array(limit + 1);
  can[0] = 1;
  for (const value of values) for (let sum = limit; sum >= value; sum--) can[sum] |= can[sum - value];
  return can.reduce((a, b) => a + b, 0);
}
let seed = 99;
const numbers = (count, range) => Array.from({ length: count }, () => (seed = seed * 69069 % 2147483647) % range);
const sequence = () => numbers(1500, 4).map((n) => 'ACGT'[n]).join('');
let total = longestRising(numbers(5000, 1e6)) + reachable(numbers(500, 3000).map((n) => 3 * n + 20), 100000);
for (let round = 0; round < 4; round++) total += align(sequence(), sequence());
console.log(total);
