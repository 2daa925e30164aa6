// Pipelines over numbers, and a moving window.
const compose = (...steps) => (x) => steps.reduce((value, step) => step(value), x);
const sum = (xs) => xs.reduce((a, b) => a + b, 0), mean = (xs) => sum(xs) / xs.length;
const deviation = (xs) => {
  const m = mean(xs);
  return Math.sqrt(mean(xs.map((x) => (x - m) ** 2)));
};
const smooth = (xs) => xs.map((x, i) => i < 2 ? x : (x + xs[i - 1] + xs[i - 2]) / 3);
const analyse = compose((xs) => xs.filter((x) => x > -40), smooth, (xs) => xs.map(Math.abs), deviation);
const samples = Array.from({ length: 5000 }, (_, i) => 50 * Math.sin(i / 17) + i % 7);
let total = 0;
for (let round = 0; round < 1500; round++) {
  samples[round] += 1;
  total += analyse(samples) + (samples.some((x) => x > 1000) ? 1 : 0);
}
console.log(total.toFixed(4));
