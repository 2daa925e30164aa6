const table = (n) => Object.fromEntries(list(n, (i) => [word(i), i]));
const DEFAULTS = { name: "none", depth: 2, color: false };

each("keys", 1e5, (i) => Object.keys(aRecord(i)));
each("values", 5e4, (i) => Object.values(aRecord(i)));
each("entries", 2e4, (i) => Object.entries(aRecord(i)));
each("fromEntries", 1e4, (i) =>
  Object.fromEntries([
    ["a", i],
    ["b", 1],
    [aWord(i & 7), 2],
  ]),
);
each("assign", 2e4, (i) => Object.assign({}, DEFAULTS, aRecord(i)));
each("spread", 5e4, (i) => ({ ...aRecord(i), id: i }));
each("spread twice", 2e4, (i) => ({ ...DEFAULTS, ...aRecord(i) }));
each("rest", 2e4, (i) => {
  const { id, tags, ...rest } = aRecord(i);
  return rest;
});
each("computed key", 5e4, (i) => ({ [aWord(i & 3)]: i }));
each(
  "literal with accessors",
  1e4,
  (i) =>
    ({
      i,
      get twice() {
        return 2 * this.i;
      },
    }).twice,
);
each("create", 5e4, (i) => Object.create(i & 1 ? DEFAULTS : null));
each("create from a new prototype", 5e3, (i) => Object.create({ i }).i);
each("freeze", 2e4, (i) => Object.isFrozen(Object.freeze({ x: i, y: 1 })));
each("defineProperty", 2e4, (i) => Object.defineProperty({}, "x", { value: i, enumerable: true }));
each("redefine a property", 1e4, (i) => Object.defineProperty({ x: i, y: 1 }, "x", { enumerable: false }));
each("getOwnPropertyDescriptor", 5e4, (i) => Object.getOwnPropertyDescriptor(aRecord(i), "name"));
each("getOwnPropertyDescriptors", 2e3, (i) =>
  Object.defineProperties({}, Object.getOwnPropertyDescriptors(aRecord(i))),
);
each("getOwnPropertyNames", 2e4, (i) => Object.getOwnPropertyNames(aRecord(i)));
each("getOwnPropertySymbols", 2e4, (i) => Object.getOwnPropertySymbols(aRecord(i)));
each("getPrototypeOf", 2e5, (i) => Object.getPrototypeOf(aRecord(i)) === Object.prototype);
each("setPrototypeOf", 2e4, (i) => Object.setPrototypeOf({ i }, DEFAULTS).depth);
each("hasOwn", 1e5, (i) => Object.hasOwn(aRecord(i), "name") + aRecord(i).hasOwnProperty(aWord(i)));
each("in", 1e5, (i) => ("name" in aRecord(i)) + (aWord(i) in DEFAULTS));
each("is", 2e5, (i) => Object.is(aList(i)[0], i & 63));
each("isPrototypeOf", 1e5, (i) => Array.prototype.isPrototypeOf(aList(i)));
each("toString", 1e5, (i) => Object.prototype.toString.call(i & 1 ? aList(i) : aRecord(i)));
each("toString with a tag", 5e4, () => Object.prototype.toString.call(rows));
each("delete", 2e4, (i) => {
  const copy = { a: i, b: 2, c: 3 };
  delete copy[i & 1 ? "c" : "b"];
  return copy.a;
});
each("valueOf", 5e4, (i) => ({ valueOf: () => i }) + 1);
each("symbols", 5e4, (i) => Symbol(aWord(i)).description + Symbol.keyFor(Symbol.for(aWord(i))));
function countKeys(object) {
  let count = 0;
  for (const key in object) if (object[key]) count += key.length;
  return count;
}
each("for-in", 5e4, (i) => countKeys(aRecord(i)));
const HEIR = Object.assign(Object.create(DEFAULTS), record(1));
each("for-in with inherited keys", 1e4, () => countKeys(HEIR));
const WIDE = table(50);
each("for-in over 50 keys", 3e3, () => countKeys(WIDE));
each("spread 50 keys", 3e3, () => ({ ...WIDE }));
each("for-in over an array", 1e4, (i) => countKeys(aList(i)));
each("Reflect.get, set, has", 5e4, (i) =>
  Reflect.set(aRecord(i), "id", Reflect.get(aRecord(i), "id") + Reflect.has(HEIR, "x")),
);
each("Reflect.ownKeys", 2e4, (i) => Reflect.ownKeys(aRecord(i)));

job(
  "table: count words",
  5e4,
  (n) => prose(n).split(" "),
  (all) => {
    const counts = {};
    for (const key of all) counts[key] = (counts[key] ?? 0) + 1;
    return counts;
  },
);
whole("table: insert", 2e4, (n, _, made = {}) => times(n, (i) => (made["key" + i] = i)));
whole("table: integer keys", 2e4, (n, _, made = {}) => times(n, (i) => (made[scatter(i)] = i)));
whole("table: memo", 2e4, (n, _, memo = {}) => times(2 * n, (i) => (memo[`${(i % n) >> 6},${i & 63}`] ??= i)));
job("table: keys, values, entries", 1e4, table, (t) => [Object.keys(t), Object.values(t), Object.entries(t)]);
job("table: for-in", 1e4, table, countKeys);
job("table: copy", 1e4, table, (t) => ({ ...t }));
job("table: groupBy", 5e4, records, (all) => Object.keys(Object.groupBy(all, (r) => r.name.slice(0, 3))));
job("table: delete and add", 1e4, table, (t, n) => times(2 * n, (i) => delete t[word(i)] && (t[word(i + n)] = i)));
job("table: delete while enumerating", 1e4, table, (t) => {
  for (const key in t) delete t[key];
  return t;
});
job(
  "table: spread in reduce",
  5,
  (n) => list(n, () => words(100)),
  (groups) => groups.map((group) => group.reduce((all, key) => ({ ...all, [key]: 1 }), {})),
);
whole("table: trie", 5e3, (n, _, root = {}) =>
  times(n, (i) => [...word(i)].reduce((node, c) => (node[c] ??= {}), root)),
);
whole("table: queue of indices", 3e3, (n, _, queue = {}) =>
  times(n, (i) => (queue[i + 5] = i + 1) && delete queue[i] && Object.keys(queue).length),
);
