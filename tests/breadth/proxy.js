const PLAIN = new Proxy(record(1), {});
const TRAPPED = new Proxy(record(1), {
  get: (target, key, receiver) => Reflect.get(target, key, receiver),
  set: (target, key, value) => ((target[key] = value), true),
  has: (target, key) => key in target,
  ownKeys: (target) => Reflect.ownKeys(target),
});
const CALLABLE = new Proxy((x) => x + 1, { apply: (target, self, all) => target(...all) });
const COUNTS = new Proxy({}, { get: (target, key) => target[key] ?? 0 });
const ARRAY = new Proxy(integers(8), { get: (target, key) => target[key] });

each("create", 5e4, (i) => new Proxy(aRecord(i), {}));
each("get without a trap", 1e5, () => PLAIN.id);
each("get", 5e4, () => TRAPPED.id);
each("set", 5e4, (i) => (TRAPPED.id = i));
each("has", 5e4, (i) => aWord(i) in TRAPPED);
each("keys", 2e3, () => Object.keys(TRAPPED));
each("apply", 5e4, (i) => CALLABLE(i));
each("default values", 1e4, (i) => COUNTS[aWord(i)]++);
each("array methods", 2e3, (i) => ARRAY.map((x) => x + i));
