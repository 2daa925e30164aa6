each("literal", 2e5, (i) => [i, i + 1, i + 2]);
each("Array(n).fill", 5e4, (i) => new Array(16).fill(i));
each("Array.of", 1e5, (i) => Array.of(i, 1, 2));
each("Array.from a length", 1e4, (i) => Array.from({ length: 8 }, (_, j) => i + j));
each("Array.from an array", 5e4, (i) => Array.from(aList(i)));
each("at", 2e5, (i) => aList(i).at(-1));
each("concat", 5e4, (i) => aList(i).concat(aList(i + 1), i));
each("slice", 1e5, (i) => aList(i).slice(1));
each("spread", 5e4, (i) => [...aList(i), i, ...aList(i + 1)]);
each("spread into a call", 5e4, (i) => Math.max(...aList(i)));
each("destructure", 1e5, (i) => {
  const [first, second, ...rest] = aList(i);
  return first + second + rest.length;
});
each("includes, indexOf", 1e5, (i) => aList(i).includes(i & 63) + aList(i).indexOf(7) + aList(i).lastIndexOf(9));
each("includes of a literal", 1e5, (i) => ["w1", "get", "put", "post"].includes(aWord(i)));
each("spread holes", 2e4, () => [...Array(8)].map((_, j) => j));
each("join", 2e4, (i) => aList(i).join(", "));
each("toString", 2e4, (i) => `${[i & 255, i >> 8]}`);
each("reverse", 1e5, (i) => aList(i).reverse());
each("toReversed, with", 5e4, (i) => aList(i).toReversed().with(2, i));
each("toSpliced", 5e4, (i) => aList(i).toSpliced(2, 1, i, i));
each("toSorted", 1e4, (i) => aList(i).toSorted((a, b) => a - b));
each("sort as text", 1e4, (i) => aWord(i).split("").sort());
each("copyWithin", 2e4, (i) => aList(i).copyWithin(0, 4));
each("flat", 1e4, (i) => [aList(i), [i, [i]]].flat(2));
each("map", 5e4, (i) => aList(i).map((x) => x + i));
each("filter", 5e4, (i) => aList(i).filter((x) => x & 1));
each("map a built-in", 1e4, (i) => aList(i).map(String).map(Number).filter(Boolean));
each(
  "some, every, find",
  5e4,
  (i) => aList(i).some((x) => x > 95) || aList(i).every((x) => x) + aList(i).find((x) => x),
);
each("reduce", 5e4, (i) => aList(i).reduce((sum, x) => sum + x, 0));
each("flatMap", 5e3, (i) => aList(i).flatMap((x) => [x, i]));
each("slice of arguments", 5e4, function () {
  return Array.prototype.slice.call(arguments);
});
class Stack extends Array {}
each("subclass", 1e4, (i) => Stack.of(i, 1, 2).map((x) => x + 1));

job("long: pipeline", 5e4, records, (all) =>
  all
    .filter((r) => r.active)
    .map((r) => r.score)
    .reduce((a, b) => a + b),
);
job("long: forEach with this", 2e5, integers, (items) => {
  const total = { sum: 0 };
  items.forEach(function (x) {
    this.sum ^= x;
  }, total);
  return total;
});
job("long: findLast, reduceRight", 2e5, integers, (a) => [a.findLastIndex((x) => !x), a.reduceRight((x, y) => x ^ y)]);
job("long: entries", 1e5, integers, (items) => {
  let sum = 0;
  for (const [index, item] of items.entries()) sum ^= index + item;
  return sum;
});
job("long: for-in", 2e4, integers, (items) => {
  let sum = 0;
  for (const key in items) sum ^= items[key];
  return sum;
});
whole("long: keys", 1e5, (n) => [...Array(n).keys()].length);
job("long: indexOf of a number", 1e4, doubles, (items) => times(200, (i) => items.indexOf(i + 0.5)));
job("long: includes of a string", 1e4, words, (items) => times(50, (i) => items.includes("w" + i + "1234")));
job("long: lastIndexOf", 1e4, integers, (items) => times(100, (i) => items.lastIndexOf(-i - 1)));
job("long: join", 2e4, doubles, (items) => items.join());
job("long: copy", 2e4, integers, (items) => times(20, () => [...items].concat(items.slice()).length));
job(
  "long: flat",
  1e4,
  (n) => list(n, aList),
  (items) => items.flat().length,
);
job("long: reverse, fill", 2e4, integers, (items) => times(50, (i) => items.reverse().fill(i, 100).length));
job("sort numbers", 1e4, doubles, (items) => items.sort((a, b) => a - b));
job("sort strings", 1e4, words, (items) => items.sort());
job("sort records", 5e3, records, (items) => items.sort((a, b) => b.active - a.active || (a.name < b.name ? -1 : 1)));
job(
  "sort nearly sorted",
  2e4,
  (n) => list(n, (i) => i),
  (a) => times(5, (i) => a.sort((x, y) => x - y).push(i * 999)),
);
whole("matrix", 300, (n) => Array.from({ length: n }, () => Array(500).fill(0)).length);
whole("push and pop", 2e5, (n) => {
  const stack = [];
  for (let i = 0; i < n; i++) if (stack.push(i, i) % 3 === 0) stack.pop();
  return stack.length;
});

// Each of these is quadratic in a naive engine.
job("shift queue", 1e3, integers, (queue, n) => times(20 * n, () => queue.push(queue.shift())));
job("unshift queue", 500, integers, (queue, n) => times(10 * n, () => queue.unshift(queue.pop())));
job("splice at the front", 2e3, integers, (items, n) => times(n, () => items.splice(0, 1)));
job(
  "splice in the middle",
  1e3,
  () => integers(200),
  (a, n) => times(20 * n, (i) => a.splice(99, 0, a.splice(i % 200, 1))).length,
);
job("splice objects near the end", 2e4, records, (items, n) => times(n, (i) => items.splice(-3, 1, { i }, i).length));
job("truncate", 5e4, integers, (items, n) => times(n, () => --items.length));
whole("grow by length", 2e4, (n, _, items = []) => times(n, () => ++items.length));
job(
  "concat in reduce",
  20,
  (n) => list(n, () => list(200, aList)),
  (groups) => groups.map((group) => group.reduce((all, part) => all.concat(part), []).length),
);
job(
  "spread in reduce",
  20,
  (n) => list(n, () => integers(200)),
  (groups) => groups.map((group) => group.reduce((all, item) => [...all, item], []).length),
);
whole("push a spread", 2e4, (n, _, all = []) => times(n, (i) => all.push(...aList(i))));
whole("fill from the top", 2e4, (n, _, items = []) => times(n, (i) => (items[n - 1 - i] = i)));
whole("sparse", 1e4, (n, _, items = []) => times(n, (i) => (items[scatter(i)] = i)) + Object.keys(items).length);
job("delete elements", 5e4, integers, (items, n) => times(n, (i) => delete items[i]));
