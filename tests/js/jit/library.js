// Hot uses of bound functions, callbacks, array iterators and spreading, whose conditions then change.
function sum(count, term) {
  let total = 0;
  for (let index = 0; index < count; index++) total += term(index);
  return total;
}

function scaled(a, b = 1) { return this.factor * a + b; }
const bound = [scaled.bind({ factor: 2 }), scaled.bind({ factor: 3 }, 5), Math.abs.bind(null), scaled.bind({ factor: 1 }).bind(null, 7)];
const [first, second] = bound;
console.log(sum(300, (i) => first(i) + second(i)), sum(400, (i) => bound[(i / 100) | 0](-i)));

const numbers = Array.from({ length: 30 }, (_, index) => index);
const callbacks = [(x) => x + 1, (x) => x * 0.5, Math.sign, first, (x) => -x, (x) => x % 3];
console.log(sum(300, (i) => numbers.map(callbacks[(i / 50) | 0]).reduce((a, b) => a + b)));
console.log(sum(200, (i) => numbers.filter(function (x) { return x < this.limit; }, { limit: i % 7 }).length));
console.log(sum(100, (i) => [[1, 2], [i]].flatMap((row) => row.map((x) => x * 2)).sort((a, b) => b - a)[0]));

const sources = [numbers, new Int16Array(numbers), [1, , 2.5], new Float64Array(9), new BigInt64Array(2)];
console.log(sum(150, (i) => {
  const source = sources[(i / 30) | 0];
  let total = 0;
  for (const [index, value] of source.entries()) total += index + Number(value ?? 100);
  for (const key of source.keys()) total += key;
  for (const value of source.values()) total += Number(value ?? 1);
  return total;
}));
const shrinking = Array.from({ length: 400 }, (_, index) => index);
const iterator = shrinking.values();
let steps = 0;
for (const value of iterator) if (++steps === 300) shrinking.length = value + 10;
shrinking.length = 1000;
console.log(steps, iterator.next().done);

const wide = { a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8, i: 9, j: 10, k: 11 };
const records = [{ a: 1, b: 2 }, wide, { a: 1, b: 2, 0: 5 }, { get a() { return 9; } }, null];
console.log(sum(500, (i) => {
  const copy = { ...records[(i / 100) | 0], ...{ b: i, z: 1 } };
  return Object.values(copy).reduce((a, b) => a * 3 + b) % 1009;
}));
