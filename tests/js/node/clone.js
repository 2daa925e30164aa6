const { log } = console;
const bytes = new Uint8Array([1, 2, 3]);
const original = { list: [1, , 3], date: new Date(0), map: new Map([[{}, new Set([1n])]]), pattern: /a/g, bytes, tail: bytes.subarray(1), boxed: Object('s') };
original.self = original;
const copy = structuredClone(original);
log(copy, copy !== original, copy.bytes.buffer === copy.tail.buffer, structuredClone(new (class A { x = 1; get y() { return 2; } })()));
const error = structuredClone(new RangeError('far', { cause: [1] }));
log(error instanceof RangeError, error.message, error.cause, structuredClone(bytes, { transfer: [bytes.buffer] }), bytes.length);
for (const value of [() => {}, Symbol('s'), new WeakMap()]) {
  try {
    structuredClone({ value });
  } catch ({ name, message }) {
    log(name, message);
  }
}
