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
