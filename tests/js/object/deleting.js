// A small object keeps a shared shape when it loses a property, so the slots after that move down.
const sum = (object) => `${Object.entries(object).join(" ")} ${"k3" in object} ${object.k6}`;
for (const size of [1, 4, 7, 12]) {
  for (const gone of new Set([0, 3 % size, size - 1])) {
    const object = {};
    for (let i = 0; i < size; i++) object[`k${i}`] = [i];
    for (let round = 0; round < 100; round++) sum(object);
    delete object[`k${gone}`];
    const without = sum(object);
    object[`k${gone}`] = "back";
    console.log(without, "|", sum(object));
  }
}

class Mixed {
  first = 1;
  #secret = 2;
  last = 3;
  reveal = () => this.#secret;
}
const mixed = Object.defineProperty(new Mixed(), "fixed", { get: () => 4 });
console.log(delete mixed.first, delete mixed.fixed, mixed.reveal(), mixed.last, mixed.fixed, Object.keys(mixed).join());
const closed = Object.preventExtensions({ a: 1, b: 2 });
console.log(delete closed.b, Reflect.set(closed, "b", 3), Object.isExtensible(closed));

const queue = {};
for (let i = 0; i < 3000; i++) {
  queue[i] = i;
  delete queue[i - 3];
}
console.log(JSON.stringify(queue));
