const assert = require('assert');
const { isDeepStrictEqual } = require('util');
const { log } = console;

const ring = () => { const list = [1]; list.push(list); return list; };
const pairs = [
  [1, '1'], [NaN, NaN], [0, -0], [[1, [2]], [1, [2]]], [[, 1], [undefined, 1]], [{ a: 1, b: 2 }, { b: 2, a: 1 }], [{ a: 1 }, { a: '1' }],
  [{}, Object.create(null)], [{ a: undefined }, { b: undefined }], [new Date(1), new Date(2)], [/a/g, /a/g], [ring(), ring()], [[], {}],
  [new Set([{ a: 1 }, { b: 2 }]), new Set([{ b: 2 }, { a: 1 }])], [new Map([[1, [1]]]), new Map([[1, [2]]])], [Object(1), Object(2)],
  [new Error('a'), new Error('b')], [Buffer.from('a'), Buffer.from('a')], [new Uint8Array(1), new Int8Array(1)], [{ [Symbol.iterator]: 1 }, {}],
];
const holds = (check, ...values) => { try { check(...values); return true; } catch { return false; } };
for (const [a, b] of pairs) log(isDeepStrictEqual(a, b), holds(assert.deepEqual, a, b), holds(assert.equal, a, b), holds(assert.strict.equal, a, b));

const fail = () => { throw Object.assign(new RangeError('too far'), { code: 7 }); };
log([RangeError, TypeError, /far/, /near/, { code: 7, message: /too/ }, { code: 8 }, () => true].map((wanted) => holds(assert.throws, fail, wanted)));
log(holds(assert.partialDeepStrictEqual, { a: [1, 2, 3], b: 1 }, { a: [1, 3] }), holds(assert.match, 'abc', /b/), holds(assert.ifError, 0));

for (const act of [
  () => assert(0, 'own words'), () => assert.strictEqual(1, 2), () => assert.equal(1, 2), () => assert.fail(), () => assert.throws(() => {}),
  () => assert.deepStrictEqual({ a: 1, b: 2 }, { a: 1, b: 3 }), () => assert.notStrictEqual(1, 1),
]) {
  try {
    act();
  } catch (error) {
    log(error instanceof assert.AssertionError, error.name, error.code, error.operator, error.generatedMessage, error.message);
  }
}
assert.rejects(async () => fail(), RangeError).then(() => assert.rejects(async () => {})).catch((error) => log(error.message));
