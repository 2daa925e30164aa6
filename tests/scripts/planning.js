// Dynamic programming, by table and by memo: a knapsack, change for a sum, and a longest common subsequence.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const pick = (items) => items[random(items.length)];

function knapsack(items, capacity) {
  const best = Array.from({ length: items.length + 1 }, () => new Array(capacity + 1).fill(0));
  items.forEach(({ weight, value }, i) => {
    for (let room = 0; room <= capacity; room++) {
      best[i + 1][room] = weight > room ? best[i][room] : Math.max(best[i][room], best[i][room - weight] + value);
    }
  });
  return best.at(-1).at(-1);
}

function memoize(compute) {
  const cache = new Map();
  return (...parameters) => {
    const key = JSON.stringify(parameters);
    if (!cache.has(key)) cache.set(key, compute(...parameters));
    return cache.get(key);
  };
}

function waysToPay(sum, coins) {
  const ways = [1n, ...Array(sum).fill(0n)];
  for (const coin of coins) for (let paid = coin; paid <= sum; paid++) ways[paid] += ways[paid - coin];
  return ways[sum];
}

const [first, second] = [0, 1].map(() => Array.from({ length: 450 }, () => pick("ACGT")).join(""));
const common = memoize((i, j) => {
  if (i === first.length || j === second.length) return 0;
  return first[i] === second[j] ? 1 + common(i + 1, j + 1) : Math.max(common(i + 1, j), common(i, j + 1));
});

const items = Array.from({ length: 400 }, () => ({ weight: 1 + random(200), value: random(1_000) }));
console.log(knapsack(items, 10_000), common(0, 0), `${waysToPay(100_000, [1, 2, 5, 10, 20, 50, 100, 200])}`);
