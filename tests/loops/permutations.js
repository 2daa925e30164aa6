// Recursive generators, and an iterator written as a class.
function* permutations(items, n = items.length) {
  if (n <= 1) {
    yield items;
    return;
  }
  for (let i = 0; i < n; i++) {
    yield* permutations(items, n - 1);
    const j = n % 2 ? 0 : i;
    [items[j], items[n - 1]] = [items[n - 1], items[j]];
  }
}
class Range {
  constructor(from, to) { this.from = from; this.to = to; }
  [Symbol.iterator]() {
    let at = this.from;
    const { to } = this;
    return { next: () => at < to ? { value: at++, done: false } : { value: undefined, done: true } };
  }
}
function* triples(limit) {
  for (const c of new Range(1, limit)) for (const b of new Range(1, c)) for (const a of new Range(1, b)) if (a * a + b * b === c * c) yield a + b + c;
}
let total = 0;
for (const p of permutations([1, 2, 3, 4, 5, 6, 7, 8, 9])) if (p[0] < p[8]) total += p[4];
for (const perimeter of triples(500)) total += perimeter;
console.log(total);
