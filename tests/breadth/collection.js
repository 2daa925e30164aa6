const mapOf = (n) => new Map(list(n, (i) => [word(i), i]));
const setOf = (n) => new Set(integers(n));
const twoSets = (n) => [setOf(n), new Set(list(n, (i) => scatter(2 * i)))];
function fillMap(keys, _, map = new Map()) {
  for (const key of keys) map.set(key, 1);
  return keys.reduce((sum, key) => sum + map.get(key), 0);
}
function fillSet(keys, _, set = new Set()) {
  for (const key of keys) set.add(key);
  return keys.reduce((sum, key) => sum + set.has(key), 0);
}

job("Map: integer keys", 2e4, integers, fillMap);
job("Map: double keys", 2e4, doubles, fillMap);
job("Map: string keys", 2e4, words, fillMap);
job("Map: object keys", 2e4, records, fillMap);
job("Map: BigInt keys", 2e4, (n) => integers(n).map(BigInt), fillMap);
job("Map: symbol keys", 2e4, (n) => words(n).map(Symbol), fillMap);
job("Map: keys with equal low bits", 2e4, (n) => list(n, (i) => i * 2 ** 20), fillMap);
job("Map: long keys", 2e3, (n) => list(n, (i) => "x".repeat(500) + i), fillMap);
job("Set: integer keys", 2e4, integers, fillSet);
job("Set: string keys", 2e4, words, fillSet);
job("Set: object keys", 2e4, records, fillSet);
job("WeakMap", 2e4, records, (keys, n) => fillMap(keys, n, new WeakMap()));
job("WeakSet", 2e4, records, (keys, n) => fillSet(keys, n, new WeakSet()));
whole("WeakMap: dying keys", 2e4, (n, _, map = new WeakMap()) => times(n, (i) => map.set({ i }, [i]).has(map)));
each("WeakRef", 1e4, (i) => new WeakRef(aRecord(i)).deref());
const REGISTRY = new FinalizationRegistry(() => {});
job("FinalizationRegistry", 5e3, records, (all) => {
  for (const item of all) REGISTRY.register(item, item.id, item);
  return all.filter((item) => REGISTRY.unregister(item)).length;
});

each(
  "small Map",
  2e4,
  (i) =>
    new Map([
      ["a", i],
      ["b", 2],
    ]),
);
each("small Set", 2e4, (i) => new Set(aList(i)));
each("empty Map", 5e4, () => new Map());
each("unique", 1e4, (i) => [...new Set(aList(i))]);
const SMALL = mapOf(8);
each("small forEach", 2e4, (i) => SMALL.forEach((value) => (i += value)) ?? i);
each("small Array.from", 2e4, () => Array.from(SMALL.values()));
whole("Set of coordinates", 2e4, (n, _, seen = new Set()) => times(n, (i) => seen.add(`${i >> 7},${i & 127}`).size));
job("Map: copy", 2e4, mapOf, (map) => new Map(map).size);
job("Set: copy", 2e4, setOf, (set) => new Set(set).size);
job("Map: spread", 2e4, mapOf, (map) => [[...map].length, [...map.keys()].length]);
job("Set: spread", 2e4, setOf, (set) => times(10, () => [...set].length));
job("Set: Array.from", 2e4, setOf, (set) => times(10, () => Array.from(set).length));
job("Map: Array.from with a function", 2e4, mapOf, (map) => Array.from(map, ([key, value]) => key.length + value));
job("Map: to an object", 1e4, mapOf, (map) => Object.fromEntries(map));
job("Map: for-of", 2e4, mapOf, (map, sum) =>
  times(5, () => {
    for (const [key, value] of map) sum += key.length + value;
    return sum;
  }),
);
job("Map: forEach", 2e4, mapOf, (map, sum) => times(5, () => map.forEach((value) => (sum += value)) ?? sum));
job("Map: groupBy", 5e4, records, (all) => Map.groupBy(all, (r) => r.id % 100).size);
whole("Map: getOrInsert", 5e4, (n, _, map = new Map()) =>
  times(n, (i) => map.getOrInsertComputed(aWord(i), () => []).push(i)),
);
job("Set: union, intersection", 2e4, twoSets, ([a, b]) => [a.union(b).size, a.intersection(b).size]);
job("Set: differences", 2e4, twoSets, ([a, b]) => [a.difference(b).size, a.symmetricDifference(b).size]);
job("Set: subsets", 2e4, setOf, (set) => [set.isSubsetOf(set), set.isSupersetOf(set)]);

// Each of these is quadratic in a naive engine.
job("Map: delete and add", 2e4, mapOf, (map, n) => times(n, (i) => map.delete(aWord(i)) && map.set(aWord(i), i).size));
job("Map: evict the oldest", 1e3, mapOf, (map, n) =>
  times(4 * n, (i) => map.set(i, i).delete(map.keys().next().value)),
);
job("Set: take the first", 2e3, setOf, (set, n) => times(n, () => set.delete(...set.values().take(1))));
job("Set: destructure the first", 2e3, setOf, (set, n) => times(n, () => (([first]) => set.delete(first))(set)));
job(
  "Set: add while iterating",
  2e4,
  () => new Set([0]),
  (set, n) => {
    for (const item of set) if (item < n) set.add(item + 1).delete(item);
    return set;
  },
);
job("Set: clear", 2e4, setOf, (set, n) => times(n, (i) => set.add(i).clear()));
