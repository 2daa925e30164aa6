function show(x) {
  return Object.is(x, -0) ? "-0" : typeof x === "object" && x !== null ? "object" : typeof x + " " + String(x);
}
function note(x) {
  var digest = typeof x === "number" ? (x === 0 ? (1 / x < 0 ? 3 : 5) : x !== x ? 7 : x ^ ((x % 1) * 1e9) ^ (x / 4294967296)) : typeof x === "string" ? x.length + (x.charCodeAt(x.length >> 1) | 0) : x ? 11 : x === undefined ? 13 : 17;
  sum = (Math.imul(sum, 31) + digest) | 0;
  return x;
}
function caught(e) {
  note(e instanceof Error ? e.name : e);
}
function clip(x) {
  return typeof x === "string" ? x.slice(-24) : typeof x === "bigint" ? BigInt.asIntN(70, x) : x;
}
function Point(x, y) {
  this.x = x;
  this.y = y;
}
Point.prototype.size = function (k) { return this.x - k; };
class Base {
  #hidden = 1;
  constructor(x, y) { this.x = x; this.y = y; }
  size(k) { return this.y * k; }
  get w() { return this.#hidden; }
  set w(value) { this.#hidden = value; }
}
class Derived extends Base {
  z = "z";
  size(k) { return super.size(k) + 1; }
}
function counter(n) {
  return function (step) { return n = n - step; };
}
function* upTo(n) {
  try { for (let i = 0; i < n; i++) yield i; } finally { sum = sum + 1 | 0; }
}
function* ticker(x) {
  for (;;) x = (yield x) ?? x - 1;
}
function* pairs(n) {
  for (const i of upTo(n)) { if (i & 1) yield i; else yield* [i]; }
}
function range(n) {
  var i = 0;
  return { [Symbol.iterator]() { return this; }, next: () => i < n ? { value: i++, done: false } : { done: true }, return() { calls++; return {}; } };
}
function forward() {
  return total.apply(this, arguments);
}
function descend(n, x) {
  return n <= 0 ? x : descend(n - 1, x - n) + 1;
}
function total() {
  var t = 0;
  for (var i = 0; i < arguments.length; i++) t -= arguments[i];
  return t;
}
function check(x) {
  if (x % 13 === 5) throw x;
  return x;
}
function Link(key, left, right) {
  this.key = key; this.left = left; this.right = right;
}
function weigh(node) {
  return node instanceof Link ? (Math.imul(weigh(node.left), 3) + note(node.key) - weigh(node.right)) | 0 : 1;
}
function raise(node, key) {
  if (node === null) return new Link(key, null, null);
  if (node.key === key) return node;
  var top = raise(key < node.key ? node.left : node.right, key);
  if (key < node.key) { node.left = top.right; top.right = node; } else { node.right = top.left; top.left = node; }
  return top;
}
var root = null, pending = [], kept = [() => 0, () => 1, () => 2.5, () => 3];
var out = [], sum = 0, calls = 0;
var g0 = 1, g1 = 2, g2 = "g";
let l0 = 3;
var meddler = { valueOf() { g0 = calls++ & 7; a0.length = 100 + (calls & 15); return calls; } };
var a0 = Array.from({ length: 120 }, (_, i) => i * 7 - 30);
var a1 = Array.from({ length: 120 }, (_, i) => i / 4);
var a2 = [1, , 2.5, "3", null, , undefined, true, -0, 9];
var a3 = new Array(120);
var bytes = new ArrayBuffer(1024), doubles = new Float64Array(200).map((_, i) => i - 9.5);
var t0 = new Int32Array(bytes).map((_, i) => i * i * 40503), t1 = new Int32Array(bytes, 8, 120);
var t3 = new Uint8Array(160).map((_, i) => i * 37), view = new DataView(bytes, 3);
var growable = new ArrayBuffer(256, { maxByteLength: 512 }), elastic = new Int16Array(growable);
var r0 = new Float64Array(bytes), r1 = new Float32Array(bytes);
var o0 = new Point(1, 2), o1 = new Derived(3, 4.5), o2 = { y: 5, x: 6, size: (k) => k };
var objects = [o0, o1, o2, new Base(7, 8), new Point(0.5, -1), Object.create(o0), { x: 1, get y() { return calls++; }, set y(v) { note(v); }, size: Math.abs }, new Proxy(new Point(2, 3), {})];
var c0 = counter(100), callees = [c0, counter(0.5), Math.floor, total, (x) => x + 1, o0.size.bind(o0)];
var ticks = ticker(5), set = new Set(), map = new Map(), table = {};
