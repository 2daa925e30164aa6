function* count(n) {
  for (let i = 0; i < n; i++) yield i;
}
function sum(iterable) {
  let total = 0;
  for (const item of iterable) total += item;
  return total;
}
const tree = (n) => (n < 1 ? null : { left: tree((n - 1) >> 1), value: n, right: tree(n >> 1) });
function* walk(node) {
  if (node.left) yield* walk(node.left);
  yield node.value;
  if (node.right) yield* walk(node.right);
}
function* nest(depth, n) {
  yield* depth ? nest(depth - 1, n) : count(n);
}
function* flatten(lists) {
  for (const items of lists) yield* items;
}
const custom = (n, i = 0) => ({ [Symbol.iterator]: () => ({ next: () => ({ done: i >= n, value: i++ }) }) });

whole("generator", 1e5, (n) => sum(count(n)));
whole("generator by hand", 1e5, (n, _, numbers = count(n)) => times(n, () => numbers.next().value));
whole("spread a generator", 5e4, (n) => [...count(n)].length);
whole("Array.from a generator", 5e4, (n) => Array.from(count(n)).length);
each("short generators", 2e4, (i) => sum(count(i & 3)));
each("destructure a generator", 2e4, () => {
  const [first, second] = count(5);
  return first + second;
});
job("yield* over a tree", 5e3, tree, (root) => sum(walk(root)));
whole("yield* 50 deep", 2e3, (n) => sum(nest(50, n)));
job(
  "yield* over arrays",
  1e4,
  (n) => list(n, aList),
  (lists) => sum(flatten(lists)),
);
whole("custom iterator", 2e5, (n) => sum(custom(n)));
whole("spread a custom iterator", 5e4, (n) => [...custom(n)].length);
whole("map, filter", 5e4, (n) =>
  sum(
    count(n)
      .map((x) => x * 3)
      .filter((x) => x & 1),
  ),
);
whole("drop, take, toArray", 5e4, (n) => count(Infinity).drop(n).take(n).toArray().length);
whole("flatMap", 5e3, (n) => sum(count(n).flatMap(aList)));
job("reduce", 1e5, integers, (items) => items.values().reduce((a, b) => a ^ b));
job("some, find, forEach", 5e4, integers, (a) => [
  a.values().some((x) => x < 0),
  a.keys().find((x) => x < 0),
  a.values().forEach(() => {}),
]);
whole("Iterator.from", 5e4, (n) => sum(Iterator.from(custom(n))));
whole("Iterator.concat", 5e4, (n) => sum(Iterator.concat(count(n), count(n))));
each("short pipelines", 5e3, (i) =>
  aList(i)
    .values()
    .filter((x) => x & 1)
    .map((x) => x + i)
    .toArray(),
);
