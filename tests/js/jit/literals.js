// Each evaluation of a constant literal is a fresh copy, and an empty array gets storage on its first push.
const kept = [];
for (let i = 0; i < 600; i++) {
  const value = { list: [[1, 2], [0.5, 3], ['a', , null]], table: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11], inner: { flag: true, none: [] }, 7: 1 };
  const plain = [{ a: 1n }, [[]], -0];
  value.list[0][0] += i;
  value.table[i % 12] = 'x';
  plain[1][0].push({ i });
  for (let count = 0; count < i % 7; count++) value.inner.none.push(count ? count / 2 : 'first');
  if (i % 199 === 0) kept.push([value, plain]);
}
console.dir(kept, { depth: 5, breakLength: Infinity, compact: true });

const values = [null, undefined, 1, 'a', {}, [], () => 0, class {}, Math.max, new Proxy(() => 0, {}), new Proxy({}, {}), Symbol(), 1n];
let objects = 0, functions = 0, letters = 0;
for (let i = 0; i < 1300; i++) {
  objects += typeof values[i % 13] === 'object';
  functions += typeof values[i % 13] === 'function';
  const text = i < 1000 ? 'a5Zz'[i % 4] + '' : ['', 'zz', 'é', '€', 'a'][i % 5];
  letters += [text][0] >= 'a' && 'z' >= text;
}
console.log(objects, functions, letters);
