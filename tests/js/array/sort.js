let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const ascending = (a, b) => a - b;

for (const length of [0, 1, 2, 31, 32, 33, 64, 65, 97, 300]) {
  const records = Array.from({ length }, (_, order) => ({ key: random(10), order }));
  records.sort((a, b) => a.key - b.key);
  const stable = records.every((b, i) => !i || (records[i - 1].key - b.key || records[i - 1].order - b.order) < 0);
  console.log(length, stable);
}

const numbers = Array.from({ length: 200 }, (_, index) => index);
const keepsAll = (array) => array.toSorted(ascending).join() === numbers.join();
console.log("inconsistent", keepsAll(numbers.toSorted(() => random(3) - 1)), keepsAll(numbers.toSorted(() => NaN)));

let comparisons = 0;
numbers.toSorted((a, b) => (comparisons++, a - b));
numbers.toReversed().sort((a, b) => (comparisons++, a - b));
console.log("runs", comparisons);

const interrupted = numbers.toReversed();
try {
  interrupted.sort((a, b) => { if (a === 50) throw new Error("stop"); return a - b; });
} catch (error) {
  console.log(error.message, keepsAll(interrupted));
}

const emptied = numbers.toReversed();
emptied.sort((a, b) => ((emptied.length = 0), a - b));
console.log("emptied", emptied.join() === numbers.join());

console.log([10, 9, 1, -1, -10, -2, 100, 0, 2147483647, -2147483648, 21].sort().join());
console.log(["b", "abcde", "abcd", "é", "", "a\0", "a", "\u{1F600}", "\uFFFF"].sort().map(escape).join());
const holey = [3, , undefined, 1, , 2].sort();
console.log(holey.length, Object.keys(holey).join(), holey.join());
