// `arguments`, rest, spread, `call` and `apply` in hot code, with lengths and callees that change.
function Point() {
  this.init.apply(this, arguments);
}
Point.prototype.init = function (x, y = 7) {
  this.sum = x + y;
};
function count() {
  if (arguments[0] === 999) arguments.length = 1;
  return add.apply(null, arguments);
}
function add(...values) {
  return values.length * 1000 + Math.max(...values);
}
class Base {
  constructor(a, b) {
    this.value = a * b;
  }
}
class Derived extends Base {}

let total = 0;
for (let i = 0; i < 3000; i++) {
  total += (i % 3 ? new Point(i, 1) : new Point(i)).sum;
  total += i % 5 ? count(i, 2) : count(i, 2.5, 3);
  total += new Derived(i, 2).value + Math.abs.call(null, -i);
}
console.log(total);
