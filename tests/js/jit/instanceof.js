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
