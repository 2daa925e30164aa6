const double = async (x) => 2 * x;
async function* stream(n) {
  for (let i = 0; i < n; i++) yield i;
}
async function repeat(n, step) {
  let sum = 0;
  for (let i = 0; i < n; i++) sum += await step(i);
  return sum;
}
async function drain(source) {
  let sum = 0;
  for await (const item of source) sum += item;
  return sum;
}
const chain = (n, schedule) =>
  new Promise((done) =>
    (function next() {
      n-- ? schedule(next) : done();
    })(),
  );

whole("await a value", 3e4, (n) => repeat(n, (i) => i));
whole("await a call", 3e4, (n) => repeat(n, double));
whole("await a thenable", 1e4, (n) => repeat(n, (i) => ({ then: (resolve) => resolve(i) })));
whole("constructor", 2e4, (n) => repeat(n, (i) => new Promise((resolve) => resolve(i))));
whole("withResolvers, try", 1e4, (n) => repeat(n, (i) => Promise.withResolvers().resolve(i) ?? Promise.try(double, i)));
whole("then chain", 2e4, (n, _, last = Promise.resolve(0)) => times(n, () => (last = last.then((x) => x + 1))));
whole("catch, finally", 2e3, (n) =>
  repeat(n, (i) =>
    Promise.reject(i)
      .catch((x) => x)
      .finally(() => {}),
  ),
);
whole("all", 2e4, (n) => Promise.all(list(n, double)));
whole("allSettled", 1e4, (n) => Promise.allSettled(list(n, double)));
whole("race, any", 5e3, (n) => repeat(n, (i) => Promise.race([double(i), Promise.any([i, 1])])));
whole("recursion", 1e4, function down(n) {
  return n ? Promise.resolve(n - 1).then(down) : 0;
});
whole("async generator", 1e4, (n) => drain(stream(n)));
job("for await over an array", 1e4, integers, drain);
whole("Array.fromAsync", 1e4, (n) => Array.fromAsync(stream(n)));
whole("queueMicrotask", 1e4, (n) => chain(n, queueMicrotask));
whole("nextTick", 1e4, (n) => chain(n, process.nextTick));
whole("setImmediate", 2e3, (n) => chain(n, setImmediate));
job("set and clear timers", 1e4, integers, (delays) =>
  delays.map((ms) => setTimeout(double, ms % 999)).forEach(clearTimeout),
);
