function Point(x, y) {
  this.x = x;
  this.y = y;
}
const OnAxis = Point.bind(null, 0);
const point = new OnAxis(2);
console.log(OnAxis.name, OnAxis.length, point.x, point.y, point instanceof OnAxis, String(OnAxis));

// The name and length are those at the time of binding.
function renamed(a, b) {}
const early = renamed.bind().bind(null, 1);
Object.defineProperties(renamed, { name: { value: "later" }, length: { value: Infinity } });
const late = renamed.bind(null, 1);
console.log(early.name, early.length, late.name, late.length, Reflect.ownKeys(renamed.bind()).join());

function list() {
  "use strict";
  return [this, ...arguments].map(String).join();
}
console.log(list.apply(1, [2, , 3]), list.apply(null, { length: 1, 0: "a" }), list.call(), list.bind(1, 2)(3));
console.log(new Function("a", "b", "return a + b")(1, 2), JSON.stringify(String(Function("a", "return a"))));
