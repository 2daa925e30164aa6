// For scripts/train: calls every built-in method on short data and on long. The compiler takes a loop that it has
// only seen run briefly, or never, for one that is not worth vectorizing.
const [LONG, CALLS] = [5000, 130];

const range = (length, make) => Array.from({ length }, (_, index) => make(index));
const texts = (length) => ['Some words, 12.5', ' Größe é%41', 'Ελλάς 漢😀'].map((text) => text.repeat(1 + length / 16));
const arrays = (length) => [(i) => (i * 7919) % 1009, (i) => i / 3, String].map((make) => range(length, make));
const records = (length) => [Object.fromEntries(range(length / 4, (i) => [`key${i}`, i % 2 ? `text${i}` : [i / 8]]))];
const TYPED = [Uint8Array, Uint8ClampedArray, Int16Array, Int32Array, Float32Array, Float64Array];
const typed = (length) => TYPED.map((Class) => Class.from(arrays(length)[0]));
const half = (value) => value / 2;

function repeat(times, call) {
  try {
    for (let count = 0; count < times; count++) call();
  } catch {
    // Not every method takes every argument.
  }
}

// `make` gives fresh receivers, since methods change them, and `argumentsFor` the lists of arguments for one.
function exercise(holder, make, argumentsFor) {
  for (const name of Object.getOwnPropertyNames(holder)) {
    const { value, get: method = value } = Object.getOwnPropertyDescriptor(holder, name);
    if (typeof method !== 'function' || /^(constructor|wait.*|eval|repeat|[A-Z].*)$/.test(name)) continue;
    for (const [length, times] of [
      [8, CALLS],
      [LONG, 1],
    ]) {
      for (const receiver of make(length)) {
        for (const values of argumentsFor(receiver)) repeat(times, () => method.apply(receiver, values));
      }
    }
  }
}

const statics = (holder, make, argumentsFor = (value) => [[value]]) =>
  exercise(
    holder,
    (length) => make(length).map((value) => ({ value })),
    ({ value }) => argumentsFor(value),
  );

exercise(String.prototype, texts, (text) => [
  [],
  [3, 9],
  ['s', 'x'],
  ['#?'],
  [text],
  ['NFD'],
  [/\w(o)/g, '$1'],
  [/é|s/g, half],
]);
exercise(
  RegExp.prototype,
  () => [/(\w+), (?<n>\d)/g, /[é-ü]\s*$/iu],
  () => texts(200).map((text) => [text]),
);
exercise(Array.prototype, arrays, () => [[-1], [0.5], ['x'], [], [2, 1], [half]]);
exercise(Object.getPrototypeOf(Uint8Array.prototype), typed, (array) => [[3000], [], [2, 1], [array]]);
exercise(
  Uint8Array.prototype,
  (length) => typed(length).slice(0, 1),
  (bytes) => [[], [bytes.toHex()], [bytes.toBase64()]],
);
exercise(
  ArrayBuffer.prototype,
  (length) => [new ArrayBuffer(length)],
  () => [[1]],
);
exercise(
  DataView.prototype,
  () => [new DataView(new ArrayBuffer(16))],
  () => [
    [1, 2, true],
    [4, 3n],
  ],
);
exercise(
  Set.prototype,
  (length) => arrays(length).map((items) => new Set(items)),
  (set) => [[new Set(set)], [1], [half]],
);
exercise(
  Map.prototype,
  (length) => records(length).map((record) => new Map(Object.entries(record))),
  () => [['key1', 1], [half]],
);
exercise(
  Number.prototype,
  () => [7, 1234.5678, 1e-7, 2 ** 40],
  () => [[], [2], [16]],
);
exercise(
  BigInt.prototype,
  (length) => [7n ** BigInt(length)],
  () => [[], [16]],
);
exercise(
  Date.prototype,
  () => [new Date(1e12), new Date(0)],
  () => [[], [5]],
);
exercise(Object.prototype, records, (record) => [['key1'], [record]]);
statics(Object, records, (record) => [[{}, record], [record], [record, 'key1'], [Object.entries(record)]]);
statics(Reflect, records, (record) => [
  [record, 'key1', {}],
  [new Proxy(record, Reflect), 'key1', {}],
  [half, null, [1]],
]);
statics(JSON, records, (record) => [[record], [record, null, 2], [JSON.stringify(record)]]);
statics(Date, () => ['2001-02-03T04:05:06.007Z', 'Sat, 03 Feb 2001 04:05:06 GMT', 2001]);
statics(Array, arrays);
const growing = {
  holes: ({ length }) => [new Array(length), new Array(length).fill(0.5), Object.assign([], { length })],
  copies: (items) => [
    [...items],
    items.concat(items),
    Math.max(...items),
    Object.assign([...items], { 0: 0.5, 1: '' }),
  ],
  emptied: (items) => [...items].splice(1).forEach((_, index, all) => (index % 2 ? all.shift() : all.unshift(index))),
};
statics(growing, arrays);
// Counts are shared by all callers, and nearly all others only shrink an array here.
repeat(2e4, () => new Array(300));
statics(
  {
    compare: (text) => [
      text < `${text}a`,
      text + text === text.repeat(2),
      { [text + 1]: 1 },
      [...text],
      `${text}€`.at(-1),
    ],
  },
  texts,
);
statics(
  {
    numbers: (items) => JSON.parse(JSON.stringify(items)),
    times: (items) => items.map((n) => new Date(n) - new Date(0)),
  },
  arrays,
);
statics(
  Atomics,
  () => typed(8),
  (array) => [[array, 1, 2, 3]],
);
for (const holder of [Math, Number, String])
  statics(
    holder,
    () => [65, 0.75, '12.5'],
    (value) => [[value, 3]],
  );
statics({ parseInt, parseFloat, isNaN, escape, unescape, encodeURIComponent, btoa, atob, structuredClone }, texts);
statics({ decodeURIComponent }, (length) => texts(length).map(encodeURIComponent));
statics({ convert: (array) => TYPED.map((Class) => new Class(array)) }, (length) => [
  ...typed(length),
  ...arrays(length),
]);
statics(
  { arithmetic: (a) => [(a * a) / (a + 1n), (a * (a >> 9n)) % (a - 2n), (a << 3n) ^ -a, BigInt(`${a}`)] },
  (length) => [7n ** BigInt(length * 9), 99n],
);
statics({ recode: (text, encoding) => Buffer.from(Buffer.from(text).toString(encoding), encoding) }, texts, (text) =>
  ['utf8', 'hex', 'base64', 'latin1', 'utf16le'].map((encoding) => [text, encoding]),
);
statics({ hash: require('crypto').hash }, texts, (text) => ['md5', 'sha1', 'sha256'].map((name) => [name, text]));
