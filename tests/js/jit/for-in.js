// `for-in` on trace, while its objects and their prototypes change.
function sum(object, other = object) {
  let total = 0;
  for (const key in object) total = total * 2 + (other[key] ?? 100);
  return total;
}
const parent = {};
const plain = { a: 1, b: 2, c: 3 };
const child = Object.assign(Object.create(parent), { x: 1, y: 2 });
const changes = [
  () => {},
  () => (parent.z = 5),
  () => (plain[0] = 7),
  () => Object.defineProperty(child, "x", { enumerable: false }),
  () => (Object.prototype.everywhere = 9),
];
for (const change of changes) {
  let result;
  for (let i = 0; i < 1000; i++) {
    if (i === 999) change();
    result = [sum(plain), sum(child), sum(plain, { c: 1, b: 2, a: 3 })].join();
  }
  console.log(result);
}
