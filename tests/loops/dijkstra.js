// Shortest paths with a binary heap, and components by union and find.
class Heap {
  constructor(before) { this.items = []; this.before = before; }
  push(item) {
    let i = this.items.length;
    this.items.push(item);
    for (let parent; i > 0 && this.before(item, this.items[parent = i - 1 >> 1]); i = parent) this.items[i] = this.items[parent];
    this.items[i] = item;
  }
  pop() {
    const { items } = this, top = items[0], item = items.pop();
    if (items.length === 0) return top;
    let i = 0;
    for (let child = 1; child < items.length; i = child, child = 2 * i + 1) {
      if (child + 1 < items.length && this.before(items[child + 1], items[child])) child++;
      if (!this.before(items[child], item)) break;
      items[i] = items[child];
    }
    items[i] = item;
    return top;
  }
}
const size = 20000, edges = Array.from({ length: size }, (_, v) => [1, 2, 3, 4, 5].map((k) => ({ to: (v * k * 7 + k * k) % size, cost: 1 + (v * k) % 97 })));
function farthest(source) {
  const distances = new Array(size).fill(Infinity), heap = new Heap((a, b) => a[0] < b[0]);
  heap.push([distances[source] = 0, source]);
  let last = 0;
  while (heap.items.length > 0) {
    const [distance, v] = heap.pop();
    if (distance > distances[v]) continue;
    last = distance;
    for (const { to, cost } of edges[v]) if (distance + cost < distances[to]) heap.push([distances[to] = distance + cost, to]);
  }
  return last;
}
function components(limit) {
  const parent = Int32Array.from({ length: size }, (_, v) => v);
  const find = (v) => {
    while (parent[v] !== v) v = parent[v] = parent[parent[v]];
    return v;
  };
  edges.forEach((list, v) => list.forEach(({ to, cost }) => { if (cost < limit) parent[find(v)] = find(to); }));
  return parent.filter((p, v) => p === v).length;
}
let total = 0;
for (let round = 0; round < 35; round++) total += farthest(round) + components(round);
console.log(total);
