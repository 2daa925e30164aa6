// flags: --jit-opt hot-loop=2,max-trace=1
// An inlined constructor's new.target must survive a cut or a side exit that comes before it is read.
class Base {
  constructor() { this.made = new.target; }
}
class Derived extends Base {}
function Plain() {
  return { self: this, made: new.target };
}
function scribble(a, b, c, d, e, f) {
  return [a, b, c, d, e, f].length;
}
let right = 0;
for (let i = 0; i < 200; i++) {
  scribble(1, 2, 3, 4, 5, 6);
  right += new Derived(i).made === Derived;
  scribble(1, 2, 3, 4, 5, 6);
  right += new Plain().made === Plain;
  right += Plain().made === undefined;
}
console.log(right);
