// Three tables: a knapsack, ways to make change, and a longest common subsequence.
function knapsack(items, capacity) {
  const best = new Array(capacity + 1).fill(0);
  for (const { weight, value } of items) {
    for (let w = capacity; w >= weight; w--) best[w] = Math.max(best[w], best[w - weight] + value);
  }
  return best[capacity];
}
function change(coins, amount) {
  const ways = new Int32Array(amount + 1);
  ways[0] = 1;
  coins.forEach((coin) => {
    for (let sum = coin; sum <= amount; sum++) ways[sum] = (ways[sum] + ways[sum - coin]) % 1000000007;
  });
  return ways[amount];
}
function common(a, b) {
  const table = Array.from({ length: a.length + 1 }, () => new Array(b.length + 1).fill(0));
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1; j <= b.length; j++) {
      if (a[i - 1] === b[j - 1]) table[i][j] = table[i - 1][j - 1] + 1;
      else table[i][j] = Math.max(table[i - 1][j], table[i][j - 1]);
    }
  }
  return table[a.length][b.length];
}
const items = Array.from({ length: 1000 }, (_, i) => ({ weight: 10 + i * 37 % 90, value: 5 + i * 91 % 200 }));
const text = (step) => Array.from({ length: 1200 }, (_, i) => 'acgt'[i * i * step % 1009 & 3]).join('');
let total = knapsack(items, 40000) + change(items.slice(0, 400).map((item) => item.value), 50000);
for (let step = 1; step < 8; step++) total += common(text(step), text(step + 9));
console.log(total);
