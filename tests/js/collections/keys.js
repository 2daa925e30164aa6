// Keys are compared by SameValueZero, whatever form the engine holds them in.
const map = new Map();
const half = 0.5;
map.set(1, "int").set(half + half, "double").set(-0, "zero").set(NaN, "nan").set(2 ** 31, "large");
console.log(map.size, map.get(1), map.get(0), map.get(0 / 0), map.get(-(half - half) / 0), map.get(2147483648));
console.log(Object.is([...map.keys()][1], 0), map.has("1"), map.has(1n), map.has(true));

const long = "abcdefghijklmnopqrstuvwxyz";
const wide = ("\u0100" + long + long).slice(1);
map.set(long + long, "rope");
console.log(map.get(wide), map.get([long, long].join("")), map.get(long));

map.set(10n ** 30n, "big").set(-5n, "negative");
console.log(map.get(1000n ** 10n), map.get(0n - 5n), map.get(5n));

const set = new Set([undefined, null, false, "", 0, -0, 0n, Symbol.iterator, Symbol.iterator, {}, {}]);
console.log(set.size, set.has(), set.delete(null), set.delete(null), set.size);

console.log(map.getOrInsert(1, "other"), map.getOrInsert(7, "new"), map.getOrInsertComputed(8, (key) => key * 2));
console.log(JSON.stringify([...Map.groupBy([1, 2, 3, 4, 5], (n) => n % 2)]));
