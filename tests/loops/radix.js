// Radix sort, Shell sort and binary searches on typed arrays.
function radixSort(keys) {
  let from = keys.slice(), to = new Uint32Array(keys.length);
  for (let shift = 0; shift < 32; shift += 8) {
    const starts = new Int32Array(257);
    for (const key of from) starts[(key >>> shift & 255) + 1]++;
    for (let i = 0; i < 256; i++) starts[i + 1] += starts[i];
    for (let i = 0; i < from.length; i++) to[starts[from[i] >>> shift & 255]++] = from[i];
    [from, to] = [to, from];
  }
  return from;
}
function shellSort(a) {
  for (const gap of [1750, 701, 301, 132, 57, 23, 10, 4, 1]) {
    for (let i = gap; i < a.length; i++) {
      const value = a[i];
      let j = i;
      for (; j >= gap && a[j - gap] > value; j -= gap) a[j] = a[j - gap];
      a[j] = value;
    }
  }
  return a;
}
function lowerBound(a, key) {
  let low = 0, high = a.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (a[middle] < key) low = middle + 1;
    else high = middle;
  }
  return low;
}
let state = 1, total = 0;
const next = () => state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
for (let round = 0; round < 12; round++) {
  const keys = Uint32Array.from({ length: 100000 }, next), sorted = radixSort(keys);
  for (let i = 0; i < keys.length; i++) total += lowerBound(sorted, keys[i]) & 7;
  total += shellSort(Float64Array.from(keys.subarray(0, 30000)))[100];
}
console.log(total);
