function add(a, b) {
  return a + b + (this?.id ?? 0);
}
function total() {
  let sum = 0;
  for (let i = 0; i < arguments.length; i++) sum += arguments[i];
  return sum;
}
class Point {
  #secret = 1;
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
  get sum() {
    return this.x + this.y + this.#secret;
  }
}
class Pixel extends Point {
  color = "red";
  get sum() {
    return super.sum + 1;
  }
}
const BOUND = add.bind(RECORDS[1], 2);

each("closure", 2e5, (i) =>
  (
    (x) => (y) =>
      x + y
  )(i)(1),
);
each("call, apply", 1e5, (i) => add.call(aRecord(i), i, 1) + total.apply(null, aList(i)));
each("bind", 1e5, (i) => add.bind(aRecord(i), i)(1));
each("bind and keep", 1e5, (i) => add.bind(aRecord(i)));
each("call a bound function", 2e5, (i) => BOUND(i));
each("rest and spread", 1e5, (i) => ((...all) => total(...all))(i, 1, 2));
each("Reflect.apply, construct", 5e4, (i) => Reflect.apply(add, null, [i, 1]) + Reflect.construct(Point, [i, 1]).x);
each("name, length", 5e4, (i) => ((x) => x + i).length + add.name);
each("toString", 2e4, () => add.toString());
each("properties", 2e4, (i) => Object.assign(() => i, { id: i }).id);
each("new Function", 300, (i) => new Function("a", `return a + ${i}`)(1));
each("eval", 300, (i) => eval(`i * ${i}`));
each("class instances", 1e5, (i) => new Pixel(i, 1).sum);
each(
  "class definitions",
  1e3,
  (i) =>
    new (class extends Point {
      method() {}
    })(i, 1).x,
);
each("instanceof", 2e5, (i) => (aRecord(i) instanceof Point) + (aList(i) instanceof Array));
each("using", 1e4, (i) => {
  using stack = new DisposableStack();
  return stack.adopt(i, () => {});
});
