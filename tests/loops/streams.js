// A sieve from generators, merged streams, and a chain of array methods.
function* range(from, to, step = 1) { for (let i = from; i < to; i += step) yield i; }
function* filter(source, keep) { for (const x of source) if (keep(x)) yield x; }
function* chunks(source, size) {
  let chunk = [];
  for (const x of source) {
    chunk.push(x);
    if (chunk.length === size) {
      yield chunk;
      chunk = [];
    }
  }
}
function* merge(a, b) {
  let x = a.next(), y = b.next();
  while (!x.done && !y.done) {
    if (x.value <= y.value) { yield x.value; x = a.next(); } else { yield y.value; y = b.next(); }
  }
}
const isPrime = (n) => {
  for (const d of range(3, Math.floor(Math.sqrt(n)) + 1, 2)) if (n % d === 0) return false;
  return true;
};
let total = 0;
for (const prime of filter(range(3, 400000, 2), isPrime)) total += prime;
for (const chunk of chunks(merge(range(0, 6e6, 3), range(0, 6e6, 5)), 50)) {
  total += chunk.map((x) => x % 97).filter((x) => x & 1).reduce((a, b) => a + b, 0);
}
console.log(total);
