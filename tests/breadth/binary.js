const floats = (n) => Float64Array.from(doubles(n));
const bytes = (n) => Uint8Array.from(integers(n));
const BYTES = bytes(1024);
const VIEW = new DataView(BYTES.buffer);
const SHARED = new Int32Array(new SharedArrayBuffer(64));

each("new, small", 2e4, () => new Float32Array(4));
each("new, from an array", 2e4, (i) => new Int32Array(aList(i)));
each("new, 4 KB", 2e3, () => new Uint8Array(4096).length);
each("of, from", 1e4, (i) => Uint8Array.from(Int16Array.of(i, 1, 2)));
each("subarray", 2e4, (i) => BYTES.subarray(i & 255, 300));
each("slice", 2e4, (i) => BYTES.slice(i & 255, (i & 255) + 16));
each("set, fill", 5e4, (i) => BYTES.fill(i, 0, 16).set(aList(i), 16));
each("at, byteLength", 1e5, (i) => BYTES.at(-1 - (i & 7)) + BYTES.byteLength + BYTES.byteOffset);
each("DataView", 2e5, (i) => VIEW.setUint16(i & 511, i) ?? VIEW.getInt32(i & 255, true));
each("DataView of BigInts", 5e4, (i) => VIEW.getBigUint64(i & 255));
each("new DataView", 2e4, (i) => new DataView(BYTES.buffer, i & 255).getUint8(0));
each("Atomics", 1e5, (i) => Atomics.add(SHARED, i & 15, 1) + Atomics.load(SHARED, 0));
each("ArrayBuffer slice, transfer", 5e3, (i) => BYTES.buffer.slice(i & 255).transfer().byteLength);
whole("resize", 5e3, (n, _, buffer = new ArrayBuffer(0, { maxByteLength: 1e7 })) =>
  times(n, (i) => buffer.resize(16 * i)),
);
job("long: sort", 2e4, floats, (items) => items.sort());
job("long: sort with a function", 1e4, floats, (items) => items.toSorted((a, b) => b - a));
job("long: map, filter, reduce", 5e4, floats, (a) =>
  a
    .map((x) => 2 * x)
    .filter((x) => x > 99)
    .reduce((x, y) => x + y),
);
job("long: convert", 1e5, floats, (items) => times(5, () => new Float32Array(new Int32Array(items)).length));
job("long: from", 1e5, floats, (items) => Float32Array.from(items).length);
job("long: indexOf", 1e5, floats, (items) => times(10, (i) => [items.includes(-i - 1), items.lastIndexOf(-1)]));
job("long: reverse, copyWithin", 1e5, bytes, (items) => times(20, () => items.reverse().copyWithin(1, 0).length));
job("long: to an array", 5e4, bytes, (items) => [[...items].length, Array.from(items).length]);
job("long: join", 5e4, bytes, (items) => items.join());
job("long: fromCharCode", 1e4, bytes, (items) => times(20, () => String.fromCharCode.apply(null, items).length));
job("long: base64, hex", 2e5, bytes, (a) => Uint8Array.fromHex(Uint8Array.fromBase64(a.toBase64()).toHex()).length);
job("long: for-of", 2e5, bytes, (items, sum) => {
  for (const item of items) sum += item;
  return sum;
});
