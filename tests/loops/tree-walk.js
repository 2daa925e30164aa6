// An expression tree evaluated by methods, and the same tree compiled to closures.
class Constant {
  constructor(value) { this.value = value; }
  evaluate() { return this.value; }
  compile() { const { value } = this; return () => value; }
}
class Variable {
  constructor(index) { this.index = index; }
  evaluate(env) { return env[this.index]; }
  compile() { const { index } = this; return (env) => env[index]; }
}
class Binary {
  constructor(op, left, right) { this.op = op; this.left = left; this.right = right; }
  evaluate(env) {
    const a = this.left.evaluate(env), b = this.right.evaluate(env);
    switch (this.op) {
      case 'add': return a + b;
      case 'sub': return a - b;
      case 'mul': return a * b;
      default: return Math.min(a, b);
    }
  }
  compile() {
    const a = this.left.compile(), b = this.right.compile();
    if (this.op === 'add') return (env) => a(env) + b(env);
    if (this.op === 'sub') return (env) => a(env) - b(env);
    return this.op === 'mul' ? (env) => a(env) * b(env) : (env) => Math.min(a(env), b(env));
  }
}
let seed = 3;
const pick = (n) => (seed = seed * 48271 % 2147483647) % n;
function grow(depth) {
  if (depth === 0) return pick(2) ? new Variable(pick(3)) : new Constant(pick(100) / 64);
  return new Binary(['add', 'sub', 'mul', 'min'][pick(4)], grow(depth - 1), grow(pick(depth)));
}
const tree = grow(11), compiled = tree.compile();
let sum = 0;
for (let i = 0; i < 70000; i++) {
  const env = [i / 70000, 0.5, 1 - i / 99999];
  sum += tree.evaluate(env) + compiled(env);
}
console.log(sum.toFixed(4));
