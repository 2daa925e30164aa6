// Shortest paths on a map: breadth first over a grid, and Dijkstra with a binary heap.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;

class Heap {
  #items = [];
  #compare;

  constructor(compare) {
    this.#compare = compare;
  }

  get size() {
    return this.#items.length;
  }

  push(item) {
    const items = this.#items;
    for (let i = items.push(item) - 1, parent; i > 0; i = parent) {
      parent = Math.floor((i - 1) / 2);
      if (this.#compare(items[i], items[parent]) >= 0) break;
      [items[i], items[parent]] = [items[parent], items[i]];
    }
  }

  pop() {
    const items = this.#items;
    const [top] = items;
    const last = items.pop();
    if (items.length > 0) items[0] = last;
    for (let i = 0, least = 0; ; i = least) {
      for (const child of [2 * i + 1, 2 * i + 2]) {
        if (child < items.length && this.#compare(items[child], items[least]) < 0) least = child;
      }
      if (least === i) return top;
      [items[i], items[least]] = [items[least], items[i]];
    }
  }
}

const SIZE = 300;
const grid = Array.from({ length: SIZE }, () => Array.from({ length: SIZE }, () => (random(8) ? 1 + random(9) : 0)));
const key = ({ x, y }) => `${x},${y}`;
const neighbours = ({ x, y }) =>
  [
    [0, 1],
    [1, 0],
    [0, -1],
    [-1, 0],
  ]
    .map(([dx, dy]) => ({ x: x + dx, y: y + dy }))
    .filter(({ x, y }) => grid[y]?.[x]);

function flood(start) {
  const [queue, seen] = [[{ ...start, steps: 0 }], new Set([key(start)])];
  let farthest = 0;
  while (queue.length > 0) {
    const place = queue.shift();
    farthest = Math.max(farthest, place.steps);
    for (const next of neighbours(place)) {
      if (seen.has(key(next))) continue;
      seen.add(key(next));
      queue.push({ ...next, steps: place.steps + 1 });
    }
  }
  return `${seen.size} places within ${farthest} steps`;
}

function cheapest(start) {
  const [heap, costs] = [new Heap((a, b) => a.cost - b.cost), new Map([[key(start), 0]])];
  heap.push({ place: start, cost: 0 });
  while (heap.size > 0) {
    const { place, cost } = heap.pop();
    if (cost > costs.get(key(place))) continue;
    for (const next of neighbours(place)) {
      const total = cost + grid[next.y][next.x];
      if (total >= (costs.get(key(next)) ?? Infinity)) continue;
      costs.set(key(next), total);
      heap.push({ place: next, cost: total });
    }
  }
  return costs;
}

console.log(flood({ x: 5, y: 5 }));
console.log(`the dearest costs ${[...cheapest({ x: 5, y: 5 }).values()].reduce((a, b) => Math.max(a, b))}`);
