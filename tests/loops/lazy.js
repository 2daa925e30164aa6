// Generators that feed one another, and one that walks a tree.
function* naturals() { for (let n = 1; ; n++) yield n; }
function* map(source, f) { for (const x of source) yield f(x); }
function* take(source, count) {
  if (count <= 0) return;
  for (const x of source) {
    yield x;
    if (--count === 0) return;
  }
}
function* pairs(source) {
  let previous;
  for (const x of source) {
    if (previous !== undefined) yield [previous, x];
    previous = x;
  }
}
function* inOrder(node) {
  if (node.left) yield* inOrder(node.left);
  yield node.key;
  if (node.right) yield* inOrder(node.right);
}
const build = (low, high) => {
  const key = low + high >> 1;
  return low > high ? null : { key, left: build(low, key - 1), right: build(key + 1, high) };
};
let sum = 0;
for (const [a, b] of pairs(take(map(naturals(), (n) => n * 3 % 1001), 3000000))) sum += Math.abs(a - b);
const tree = build(1, 1000);
for (let round = 0; round < 200; round++) for (const key of inOrder(tree)) sum += key;
console.log(sum);
