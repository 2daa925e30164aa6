"use strict";
function attempt(change) {
  try {
    change();
    return "ok";
  } catch (error) {
    return error.name;
  }
}

// The same sites see open and restricted objects that started with one shape.
const changes = [(o) => (o.x = 5), (o) => (o.z = 5), (o) => delete o.y, (o) => Object.setPrototypeOf(o, null)];
for (const restrict of [Object, Object.preventExtensions, Object.seal, Object.freeze, Object]) {
  for (let round = 0; round < 2; round++) {
    const object = restrict({ x: 1, y: 2 });
    const state = [Object.isExtensible(object), Object.isSealed(object), Object.isFrozen(object)];
    console.log(restrict.name, state.join(), changes.map((c) => attempt(() => c(object))).join(), object.x);
  }
}

const frozen = Object.freeze([3, 1, 2]);
console.log(["push", "pop", "shift", "sort", "reverse", "fill", "slice"].map((m) => attempt(() => frozen[m]())).join());
console.log(frozen.join(), frozen.slice().sort().join(), Object.isFrozen(Object.freeze(Object.seal({ a: 1 }))));
