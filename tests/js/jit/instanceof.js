// A class that has no subclasses when its test gets hot may gain them, in any of these ways.
function count(Class, values) {
  let found = 0;
  for (let index = 0; index < 600; index++) if (values[index % values.length] instanceof Class) found++;
  return found;
}

const descendants = {
  subclass: (Class) => new (class extends Class {})(),
  instance: (Class) => Object.create(new Class()),
  reparented: (Class) => {
    const child = Object.create({});
    Object.setPrototypeOf(Object.getPrototypeOf(child), Class.prototype);
    return child;
  },
  proxy: (Class) => new Proxy(new Class(), {}),
  behindProxy: (Class) => Object.create(new Proxy({}, { getPrototypeOf: () => Class.prototype })),
};
for (const [name, make] of Object.entries(descendants)) {
  const test = new Function(`return ${count}`)();
  class Leaf {}
  const others = [new Leaf(), Leaf.prototype, 1, null, "text", {}];
  console.log(name, test(Leaf, others), test(Leaf, [...others.slice(1), make(Leaf)]));
}

// What a shape knows of its ancestors ends when one of them gets another prototype.
class Far {}
class Near extends Far {}
class Top {}
class Middle extends Top {}
const bottom = new (class extends Middle {})();
let found = 0;
for (let i = 0; i < 2000; i++) {
  if (i % 500 === 499) Object.setPrototypeOf(Top.prototype, i % 1000 < 500 ? Near.prototype : null);
  found += bottom instanceof Far;
}
console.log(found);
