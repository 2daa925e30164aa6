const show = (value) => console.log(JSON.stringify(value));
const symbol = Symbol("s");

const mixed = { b: 1, 2: "two", a: 2, [symbol]: 3, 1: "one", get c() { return 4; } };
Object.defineProperty(mixed, "hidden", { value: 5 });
show([Object.keys(mixed), Object.values(mixed), Object.getOwnPropertyNames(mixed), { ...mixed }[symbol]]);

// A getter or a setter may change the source while it is being copied.
const changing = { get a() { delete this.b; this.d = 4; return 1; }, b: 2, c: 3 };
show(Object.entries(changing));
const source = { a: 1, b: 2, c: 3 };
show(Object.assign({ set a(_) { delete source.b; source.c = 9; } }, source));

// Copies of one shape stay independent, whatever the target already has.
for (const record of [{ x: 1, y: 2 }, { x: 3, y: 4 }]) {
  const [copy, merged] = [{ ...record }, { y: 0, z: 0, ...record }];
  copy.x = copy.w = 0;
  show([record, copy, merged]);
}
const wide = Object.fromEntries(Array.from({ length: 40 }, (_, index) => ["k" + index, index]));
delete wide.k3;
show([Object.values({ ...wide }).join(), Object.keys(Object.assign({}, wide)).length]);

const table = { first: 1 };
for (let round = 0; round < 100; round++) {
  table["key" + round] = round;
  if (round % 10) delete table["key" + round];
}
show(table);
show(Object.groupBy([1, 2, 3, 4], (value) => (value % 2 ? "odd" : "even")));

// for-in notices a prototype that gains or loses something enumerable, and computed reads a changed property.
const parent = Object.create(null);
const child = Object.assign(Object.create(parent), { own: 1 });
const edits = [
  () => Object.defineProperty(parent, "late", { value: 2, configurable: true }),
  () => Object.defineProperty(parent, "late", { enumerable: true }),
  () => delete parent.late,
  () => Object.defineProperty(child, "own", { get: () => 3 }),
  () => (parent.last = 4),
];
for (const edit of edits) {
  edit();
  const seen = [];
  for (const key in child) seen.push(key, child[key], child[key]);
  show(seen);
}
