// A seeded run of changes and live iterators, against a model that never removes an entry from its array.
let seed = 1;
const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
const map = new Map();
const model = [];
const cursors = [];
let checks = 0;

function expect(actual, wanted) {
  if (actual !== wanted) throw new Error(`check ${checks}: ${actual} is not ${wanted}`);
  checks++;
}

const live = {};
for (let turn = 0; turn < 30000; turn++) {
  const number = random(400);
  const key = number % 3 ? number : "k" + number;
  const shrinking = (turn >> 11) % 2;
  const action = random(100);
  if (action < (shrinking ? 2 : 60)) {
    map.set(key, [turn]);
    if (!live[key]) model.push((live[key] = { key }));
    live[key].value = turn;
  } else if (action < 85) {
    expect(map.delete(key), Boolean(live[key]));
    if (live[key]) live[key].gone = true;
    live[key] = undefined;
  } else if (turn % 997 === 0) {
    map.clear();
    for (const entry of model) (entry.gone = true), (live[entry.key] = undefined);
  } else {
    const which = random(random(20) + 1);
    const cursor = (cursors[which] ??= { iterator: map.entries(), position: 0 });
    while (model[cursor.position]?.gone) cursor.position++;
    const wanted = model[cursor.position++];
    const { value, done } = cursor.iterator.next();
    expect(value?.[0], wanted?.key);
    expect(value?.[1][0], wanted?.value);
    if (done) cursors[which] = undefined;
  }
}
console.log(checks, map.size, model.filter((entry) => !entry.gone).length);

// The oldest key of a cache that is used in turn.
const cache = new Set();
for (let i = 0; i < 5000; i++) {
  cache.delete(i % 7);
  cache.add(i % 7).add(i + 10);
  if (cache.size > 100) cache.delete(cache.values().next().value);
}
console.log(cache.size, cache.values().next().value);

const growing = new Set([0]);
for (const n of growing) if (n < 1000) growing.add(n + 1).delete(n);
console.log([...growing].join());
