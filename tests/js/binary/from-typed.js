// `from` copies a typed array without iterating over it, for as long as nothing could tell.
const source = Float64Array.of(1.5, -2, 300);
const attempt = (action) => {
  try {
    return action().join();
  } catch (error) {
    return error.name;
  }
};
console.log(attempt(() => Uint8Array.from(source)), attempt(() => Uint8ClampedArray.from(source)));
console.log(attempt(() => Int16Array.from(source, (x, index) => ((source[2] = 7), x + index))));
console.log(attempt(() => BigInt64Array.from(source)), attempt(() => BigInt64Array.from(source, (x) => BigInt(x | 0))));
console.log(attempt(() => BigInt64Array.from(new Uint8Array())), attempt(() => Uint8Array.from({ length: 2, 1: "5" })));

const prototype = Object.getPrototypeOf([].values());
const { next } = prototype;
prototype.next = function () {
  return next.call(this), next.call(this);
};
console.log(attempt(() => Int8Array.from(source)));
