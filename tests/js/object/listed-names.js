// Shapes remember their enumerable names, and copies take all slots at once. Neither may outlive a change.
function report(object) {
  const visited = [];
  for (const key in object) visited.push(key);
  const views = [Object.keys, Object.values, Object.entries, Reflect.ownKeys, (source) => ({ ...source })];
  const texts = [visited, ...views.map((view) => view(object)), Object.assign({}, object)].map((x) => JSON.stringify(x));
  console.log(texts.map((text) => (text.length > 60 ? `${text.length}…${text.slice(-24)}` : text)).join(" "));
}

for (const size of [2, 40]) {
  const table = Object.fromEntries(Array.from({ length: size }, (_, i) => [`k${i}`, i]));
  const changes = [
    () => {},
    () => (table.added = 1),
    () => delete table.k0,
    () => (table.k0 = "again"),
    () => Object.defineProperty(table, "k1", { get: () => "got" }),
    () => Object.defineProperty(table, "added", { enumerable: false }),
    () => (table[1e6] = "far"),
    () => Object.setPrototypeOf(table, { added: "shadowed", inherited: 1, 3: "element" }),
    () => Object.freeze(table),
  ];
  for (const change of changes) report((change(), table));

  const source = Object.fromEntries(Array.from({ length: size }, (_, i) => [`k${i}`, i]));
  const copy = { ...source };
  copy.k0 = "mine";
  console.log(source.k0, Object.keys(Object.assign(Object.create({ set k1(_) {} }), source)).length);
  Object.keys(source).pop();
  console.log(Object.keys(source).length);
}

const states = (object) => `${Object.isSealed(object)}/${Object.isFrozen(object)}`;
for (const restrict of [Object.preventExtensions, Object.seal, Object.freeze]) {
  const samples = [{}, [1], { a: 1 }, { get a() {} }, { 1e6: 1 }, () => {}, new (class { #a; })()];
  console.log(samples.map(restrict).map(states).join(" "));
}
