const attempt = (run) => { try { return run(); } catch (error) { return error.name; } };
const show = (...arrays) => console.log(arrays.map((array) => Array.from(array, (x) => (Object.is(x, -0) ? "-0" : x))).join(" | "));
const numbers = [300.5, -1.5, NaN, -0, 0, 2 ** 32 + 2.5, -Infinity];
for (const Type of [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float16Array, Float32Array, Float64Array]) {
  const array = new Type(numbers);
  show(array, array.toSorted(), new Uint8ClampedArray(array), array.toSorted((a, b) => (b || 0) - (a || 0)).subarray(0, 1));
  console.log(array.indexOf(0), array.lastIndexOf(-0), array.includes(NaN), array.indexOf(NaN), array.includes(300), array.indexOf("0"));
}
show(BigInt64Array.of(2n ** 63n, -1n, 5n).sort(), new BigUint64Array(BigInt64Array.of(-1n)));

const long = Int16Array.from({ length: 200 }, (_, i) => i % 97);
console.log(long.indexOf(96), long.lastIndexOf(5), long.lastIndexOf(96, -10), long.indexOf(3, 101), long.indexOf(97), long.at(-1));

// Overlapping copies, with and without a conversion.
const bytes = Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8);
show(bytes.slice().copyWithin(2, 0, 5), bytes.with(-1, 9).toReversed(), bytes.slice().fill(7, -3, -1));
new Uint16Array(bytes.buffer).set(bytes.subarray(1, 5));
show(bytes, bytes.map((x) => x * 100), bytes.filter((x) => x));

bytes["-0"] = bytes[1.5] = bytes[8] = bytes["1e3"] = 1;
console.log(Object.keys(bytes).join(), delete bytes[8], "-1" in bytes, bytes.reduceRight((text, x) => text + x, ""));
console.log([() => new Int32Array(-1), () => new Int32Array(2 ** 40), () => new Int32Array(bytes.buffer, 1), () => bytes.set([1], 8), () => new BigInt64Array(bytes)].map(attempt).join(" "));
