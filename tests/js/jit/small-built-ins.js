// The built-ins that traces translate, first with their usual operands and then with odd ones.
function show(value) {
  if (Object.is(value, -0)) return "-0";
  return typeof value === "string" || Array.isArray(value) ? JSON.stringify(value) : String(value);
}

function check(name, operation, usual, odd) {
  const results = new Set();
  for (const operands of [usual, odd]) {
    for (let round = 0; round < 200; round++) {
      try {
        results.add(`${round % operands.length}:${show(operation(operands[round % operands.length]))}`);
      } catch (error) {
        results.add(error.name);
      }
    }
  }
  console.log(name, [...results].join(" "));
}

const indices = [0, 2, 3, -3, -4, 1.5, -0, NaN, "1", undefined];
const numbers = [0.5, -0, NaN, Infinity, 2 ** 53, 2 ** 53 - 1, -(2 ** 53), 1e308, "3", null, 1n];
const holey = [1, , 3];
check("Array at", (index) => holey.at(index), [-1], [1, ...indices]);
check("receivers of at", (items) => Array.prototype.at.call(items, -1), [[1, 2]], [[], [0.5], "ab", { length: 1, 0: 7 }]);
check("String at", (index) => "ab€".at(index), [-1], indices);
check("codePointAt", (index) => "a😀b".codePointAt(index), [0], [1, ...indices]);
check("past the end", (index) => "abc"[index], [5], [-1, ...indices]);
for (const test of [Number.isFinite, Number.isInteger, Number.isSafeInteger, Number.isNaN, isFinite, isNaN]) {
  check(test.name, new Function("test", "return (x) => test(x)")(test), [1, -7], numbers);
}
check("Boolean", (x) => Boolean(x), [1, 0], [...numbers, "", {}]);
check("Number", (x) => Number(x), [1], numbers);
check("String", (x) => String(x), [1023, 1024], [...numbers, Symbol("s"), -1]);
check("Object.is", (x) => Object.is(x, 0), [0, 1], [0.5 - 0.5, ...numbers]);
check("Object.is of objects", (x) => Object.is(x, holey), [holey, {}], numbers);
check("typeof", (adds) => (adds && (globalThis.window = 1), typeof window), [false], [true]);

function add(a, b, c) {
  return `${this.id}${a}${b}${c}`;
}
const described = (bound) => [bound.name, bound.length, bound("x")];
check("bind", (id) => described(add.bind({ id }, 1)), [1], ["a"]);
check("bind a closure", (id) => described(((a, b) => id + a + b).bind(null)), [1], ["a"]);
check("bind twice", (id) => described(add.bind({ id }, 1).bind(null, 2)), [1], ["a"]);
check("bind a native", (id) => described(parseInt.bind(null, id)), [1], ["a"]);
check("rename", (name) => (name && Object.defineProperty(add, "name", { value: name }), add.bind(0).name), [""], ["z"]);
check("bound arguments", (bound) => bound(9), [add.bind({}, 1), add.bind({}, 2)], [add.bind({}), add.bind({}, 1, 2)]);

const pair = ([a, b]) => [a, b];
check("string patterns", pair, ["abc"], ["", "😀a", "a".repeat(30) + String(pair), [1], new Set([1, 2])]);
check("typed patterns", ([a, b]) => [a, b], [Uint8Array.of(1, 2, 3)], [new Uint8Array(1), Float32Array.of(0.5, 2)]);
check("entries", (items) => pair(Array.prototype.entries.call(items)), [[5, 6]], [[], "ab", null]);
check("rest", ([, ...rest]) => [...rest, , 0], [[1, 2, 3]], [[1, 0.5, "a"], holey, "abc"]);

class Stack extends Array {}
const doubled = (items) => items.map((x) => x + x).filter((x) => x !== 4);
check("map, filter", (items) => [doubled(items), doubled(items) instanceof Stack], [[1, 2, 3]], [[], Stack.of(1)]);
check("holes at the end", (items) => Object.keys(items.map((x) => x)).concat(items.length), [[1]], [[1, , ,]]);

function ownKeys(object) {
  const keys = [];
  for (const key in object) {
    if (key === "drop") delete object.last;
    keys.push(key + Object.hasOwn(object, key) + object.hasOwnProperty(key) + object[key]);
  }
  return keys;
}
const hidden = Object.defineProperty({ a: 1, b: 2, c: 3 }, "a", { enumerable: false });
const odd = [{ __proto__: { up: 1 }, a: 2 }, { get a() { return 5; } }, hidden, { drop: 1, last: 2 }, [7]];
check("for-in", ownKeys, [{ a: 1, b: 2 }], odd);

check("parse", (text) => [+text, Number(text)], ["12"], ["", " 1 ", "01", "4294967295", "1e3", "x", 2]);
const twice = (iterator) => JSON.stringify([iterator.next(), iterator.next()]);
check("next", (items) => twice(items[Symbol.iterator]()), [new Set([1, 2])], [new Map([[1, 2]]), "a", [1, 2], []]);
check("inherited", (adds) => (adds && (String.prototype[7] = "up"), "abc"[7]), [false], [true]);

const moved = new Date(2020, 0, 1);
const getters = (date) => [date.getMonth(), date.setMonth(date.getMonth() ^ 1) && date.getMonth(), date.getUTCSeconds()];
check("dates", getters, [moved], [new Date(NaN), Object.create(moved)]);
const collected = (iterator) => Iterator.prototype.reduce.call(iterator, (all, item, index) => `${all} ${item}${index}`);
check("reduce", (make) => collected(make()), [() => "abc"[Symbol.iterator]()], [() => [].values(), () => ({ next: 1 })]);

const [fixed, resizable] = [new ArrayBuffer(64), new ArrayBuffer(64, { maxByteLength: 128 })];
const views = [new DataView(resizable, 8), new Int16Array(resizable, 2, 3), new Uint8Array(fixed, 64), new DataView(fixed)];
check("typed extent", (view) => [view.byteLength, view.byteOffset], [new Float64Array(fixed, 16, 2)], views);
check("view extent", (view) => [view.byteLength, view.byteOffset], [new DataView(fixed, 3, 9)], views);
const doomed = new Int32Array(new ArrayBuffer(64), 4);
check("detached", (ends) => (ends && doomed.length && doomed.buffer.transfer(), doomed.byteOffset), [false], [true]);
