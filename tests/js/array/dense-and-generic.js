// Each method gives the same result on a dense array as on a proxy for one, which takes the step-by-step path.
let seed = 7;
const random = (limit) => (seed = (seed * 1103515245 + 12345) & 0x7fffffff, (seed >> 8) % limit);
const pools = [[1, 2, 3, -4, 10, 0], [1.5, 2, -0, 0, NaN], ["a", "b", 1, 2.5, null, undefined, true]];
const show = (value) =>
  Array.isArray(value)
    ? `[${Array.from(value, (item, index) => (index in value ? show(item) : "_")).join()}]`
    : Object.is(value, -0) ? "-0" : String(value);
const item = () => { const pool = pools[random(3)]; return pool[random(pool.length)]; };
const items = () => Array.from({ length: random(4) }, item);
const index = () => random(40) - 15;
const calls = {
  at: () => [index()], concat: () => [items(), item()], copyWithin: () => [index(), index(), index()],
  fill: () => [item(), index(), index()], flat: () => [], includes: () => [item(), index()],
  indexOf: () => [item(), index()], join: () => ["-"], lastIndexOf: () => [item(), index()], pop: () => [],
  push: items, reverse: () => [], shift: () => [], slice: () => [index(), index()], sort: () => [],
  splice: () => [index(), random(5), ...items()], toReversed: () => [], toSorted: () => [],
  toSpliced: () => [index(), random(5), ...items()], unshift: items, with: () => [0, item()],
  map: () => [(value) => value], filter: () => [(value) => value], flatMap: () => [(value) => [value, 1]],
};
for (const name of Object.keys(calls)) {
  let digest = 0;
  for (let round = 0; round < 12; round++) {
    const pool = pools[round % 3];
    const dense = Array.from({ length: 1 + random(24) }, () => pool[random(pool.length)]);
    if (round % 4 === 3) delete dense[random(dense.length)];
    const proxy = new Proxy(dense.slice(), {});
    const args = calls[name]();
    const [quick, slow] = [dense, proxy].map((array) => show(array[name](...args)) + show(array));
    if (quick !== slow) console.log(name, show(args), quick, slow);
    for (let at = 0; at < quick.length; at++) digest = (digest * 31 + quick.charCodeAt(at)) | 0;
  }
  console.log(name, digest);
}
