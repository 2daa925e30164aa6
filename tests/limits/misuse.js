// Calls built-ins on values chosen at random, some of which change the others when they are looked at. Nothing may
// crash. `SEED` and `CALLS` are set before it runs.
(() => {
  const { apply, construct, ownKeys, getOwnPropertyDescriptor, getPrototypeOf } = Reflect, { imul } = Math;
  let state = SEED;
  const below = (limit) => ((state = imul(state, 1664525) + 1013904223 | 0) >>> 8) % limit;
  const pick = (items) => items[below(items.length)];

  let array, doubles, buffer, map, pattern, record;
  const changes = [
    () => { array.length = 0; }, () => { array[40] = {}; }, () => { doubles[1] = 'a'; }, () => { doubles.length = 1; },
    () => { delete array[1]; }, () => buffer.resize(8), () => buffer.resize(256), () => buffer.transfer(), () => map.clear(),
    () => map.set({}, 1), () => { pattern.lastIndex = 99; }, () => pattern.compile('(x)(y)(z)'), () => { delete record.a; },
    () => Object.freeze(array), () => Array(9999).fill(0.5).join(), () => array.shift(),
  ];
  const meddle = (result) => () => { pick(changes)(); return result; };
  const numbers = [0, -0, 1, 2, 3, -1, 7, 33, 64, 0.5, NaN, Infinity, -Infinity, -(2 ** 31), -(2 ** 53), 2 ** 53];
  const fresh = () => {
    [array, doubles, map, record] = [[3, 1, 2, 9, 5], [0.5, 2, -1.5], new Map([[1, 2], ['a', {}]]), { a: 1, b: [2] }];
    [buffer, pattern] = [new ArrayBuffer(64, { maxByteLength: 256 }), /(?<n>a)|b*/g];
    return [
      array, doubles, map, record, buffer, pattern, [1, , 'x', , record], [array, [doubles]], new Set(array), new WeakMap(),
      new Uint8Array(buffer), new Float64Array(buffer, 8, 4), new BigInt64Array(buffer), new Int16Array(9), new DataView(buffer, 1),
      new Int32Array(new SharedArrayBuffer(16)), new Date(0), Error('e'), Promise.resolve(), array.values(), map.entries(),
      (function* () { yield* array; })(), (async function* () { yield 1; })(), (function () { return arguments; })(1, 2),
      new Proxy(array, { get: (o, key) => meddle(o[key])() }), { length: 3, get 1() { return meddle(1)(); } }, Object('abc'),
      '', 'a', 'abab\n', '€\ud800é', 'ab'.repeat(400), '$<n>$1$`', '[1,{"a":2}]', 'length', '12', 5n, -(2n ** 70n), Symbol(),
      null, undefined, true, class extends Array {}, meddle(1), meddle(array), meddle(undefined), new DisposableStack(),
    ];
  };

  let values = fresh();
  const methodsOf = (object) => ownKeys(object).flatMap((key) => {
    const { value, get, set } = getOwnPropertyDescriptor(object, key);
    return [value, get, set].filter((method) => typeof method === 'function' && method !== Atomics.wait);
  });
  const holders = ownKeys(globalThis).filter((key) => !['globalThis', 'console'].includes(key)).map((key) => globalThis[key]).filter((value) => Object(value) === value);
  const functions = holders.flatMap(methodsOf);
  const argument = () => [pick(numbers), { valueOf: meddle(pick(numbers)) }, pick(values), pick(values)][below(4)];
  for (let call = 0; call < CALLS; call++) {
    try {
      if (call % 16 === 0) values = fresh();
      const receiver = pick(values), list = [argument(), argument(), argument()];
      list.length = below(4);
      const inherited = getPrototypeOf(Object(receiver)), way = below(8);
      const method = pick(way < 2 ? functions : methodsOf(way < 5 ? inherited : getPrototypeOf(inherited) ?? inherited));
      const result = way === 0 && below(2) ? construct(method, list) : apply(method, receiver, list);
      // A constructor or a prototype among the values would soon be spoilt.
      if (!holders.includes(result) && result?.constructor?.prototype !== result) values[below(values.length)] = result;
    } catch {}
  }
})();
