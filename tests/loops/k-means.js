// Clusters of points that are small arrays, and a Monte Carlo estimate.
function generator(a) {
  return () => {
    let t = a += 0x6d2b79f5;
    t = Math.imul(t ^ t >>> 15, t | 1);
    t ^= t + Math.imul(t ^ t >>> 7, t | 61);
    return ((t ^ t >>> 14) >>> 0) / 4294967296;
  };
}
function distance(p, q) {
  let sum = 0;
  for (let d = 0; d < p.length; d++) sum += (p[d] - q[d]) * (p[d] - q[d]);
  return sum;
}
const random = generator(1), points = Array.from({ length: 10000 }, () => [random(), random(), random(), random()]);
let centres = points.slice(0, 16);
for (let round = 0; round < 70; round++) {
  const sums = centres.map(() => [0, 0, 0, 0]), counts = centres.map(() => 0);
  for (const point of points) {
    let best = 0, least = Infinity;
    centres.forEach((centre, k) => {
      const d = distance(point, centre);
      if (d < least) [best, least] = [k, d];
    });
    counts[best]++;
    for (let d = 0; d < 4; d++) sums[best][d] += point[d];
  }
  centres = sums.map((sum, k) => sum.map((x) => x / counts[k]));
}
let inside = 0;
for (let i = 0; i < 2000000; i++) if (random() ** 2 + random() ** 2 < 1) inside++;
console.log(centres[0][0].toFixed(6), inside);
