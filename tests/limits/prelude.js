// Runs before each script, after `const M` has been set to the heap limit in bytes.
const text = (piece, length) => piece.repeat(length / piece.length);
const sparse = (length = 2 ** 32 - 1) => Object.assign([1, 2], { length });
const vast = { length: 2 ** 53 - 1 };
const endless = (value) => ({ [Symbol.iterator]: () => ({ next: Object.bind(null, { value }) }) });
const nest = (depth, open, middle, close) => open.repeat(depth) + middle + close.repeat(depth);
const chain = (length, value, wrap) => { while (length-- > 0) value = wrap(value); return value; };
const list = (length, item) => Array.from({ length }, (_, i) => item(i));
const noise = (Type, length) => new Type(length).map((_, i) => Math.imul(i, i * 2654435761) >> 3);
const keep = (make) => { for (const all = []; ; ) try { all.push(make(all.length)); } catch {} };
const repeat = (work) => { for (;;) try { work(); } catch {} };
const expect = (actual, expected) => { if (actual !== expected) throw Error(`${actual} is not ${expected}`); };
