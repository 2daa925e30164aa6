// Hot loops over generators and iterators, in which something unusual happens late.
const N = 3000;
function check(name, run) {
  let result;
  try { result = run(); } catch (error) { result = "threw " + (error.name ?? error); }
  console.log(`${name}: ${result}`);
}
const sum = (iterable) => { let total = 0; for (const x of iterable) total += x; return total; };
const pull = (iterator, send) => {
  let total = 0, result;
  for (let i = 0; !(result = iterator.next(send?.(i))).done; i++) total += result.value;
  return [total, result.value, iterator.next().done];
};
function* range(n) { for (let i = 0; i < n; i++) yield i; return "end"; }
function* mapped(source, f) { for (const x of source) yield f(x); }
function* filtered(source, keep) { for (const x of source) if (keep(x)) yield x; }

check("chain", () => { let t = 0; for (const x of filtered(mapped(range(N), (i) => i * 3), (i) => i % 2 === 0)) t += x; return t; });
check("rare yields", () => { let t = 0; for (const x of filtered(range(N * 4), (i) => i % 37 === 0 || i % 5 === 1)) t += x; return t; });
check("short lives", () => { let t = 0, after = 0; for (let i = 0; i < N; i++) { const y = i; for (const x of range(i % 4)) t += x; after += y; } return [t, after]; });
check("calls of next", () => pull(range(N)));
check("sent values", () => pull((function* () { let t = 0; for (let i = 0; i < N; i++) t += yield t % 7; return t; })(), (i) => i / 2));
check("types change", () => sum((function* () { for (let i = 0, x = 2 ** 31 - N; i < N + 9; i++) yield i > N + 5 ? "s" : x++; })()));
check("many yields", () => sum((function* () { for (let i = 0; i < N; i++) { yield 1; yield 2; yield 3; if (i & 1) yield 4; yield 5; yield 6; yield i; } })()));
check("nested loops", () => sum((function* () { for (let i = 0; i < 90; i++) for (let j = 0; j < i % 9; j++) { let t = 0; for (let k = 0; k < j; k++) t += k; yield t; } })()));
check("objects are kept", () => sum((function* () { let list = null; for (let i = 0; i < N; i++) { list = { i, list: i % 9 ? list : null }; yield list.list?.i ?? 0; } })()));
check("throws", () => {
  const generator = (function* () { for (let i = 0; ; i++) { if (i === N) null.x; yield i; } })();
  let t = 0;
  try { for (const x of generator) t += x; } catch (error) { return [t, error.name, generator.next().done]; }
});
check("catches", () => sum((function* () { for (let i = 0; i < N; i++) try { yield i % 50 ? i : null.x; } catch { yield -i; } })()));
check("reenters", () => { const generator = (function* () { for (let i = 0; ; i++) yield i < N ? i : generator.next(); })(); for (const _ of generator); });
check("is closed", () => {
  let closed = 0;
  function* guarded() { try { yield* range(9); } finally { closed++; } }
  for (let i = 0; i < N; i++) for (const x of guarded()) if (x === i % 12) break;
  return closed;
});
check("is thrown into", () => {
  const generator = (function* () { for (let i = 0, j = 0; ; i++) try { yield i + j; } catch (error) { j += error; } })();
  let t = 0;
  for (let i = 0; i < N; i++) t += (i % 100 === 99 ? generator.throw(i) : generator.next()).value;
  return t;
});
check("destructures", () => { let t = 0; for (let i = 0; i < N; i++) { const [a = 5, b = 7, c = 11] = range(i % 5); t += a + b + c; } return t; });
check("delegates", () => [sum((function* () { for (let i = 0; i < 99; i++) yield (yield* range(i)).length; })()), pull((function* () { return yield* range(N); })())]);
check("recurses", () => { function* tree(d) { if (d) { yield* tree(d - 1); yield d; for (const x of tree(d - 1)) yield x; } } return sum(tree(9)); });
check("takes turns", () => {
  const all = [range(N), mapped(range(N), (x) => -x / 2), range(N / 2)];
  let t = 0;
  for (let i = 0; i < 3 * N; i++) t += all[i % 3].next().value | 0;
  return t;
});
check("prototype changes", () => {
  function* own() { yield 1; }
  let t = 0;
  for (let i = 0; i < N; i++) { if (i === N - 5) own.prototype = { next: () => ({ value: 100 }) }; t += own().next().value; }
  return t;
});

const iterable = (next) => ({ i: 0, [Symbol.iterator]() { return this; }, next });
check("own iterator", () => { let t = 0; for (let n = 0; n < 99; n++) for (const x of iterable(function () { return this.i < n ? { done: false, value: this.i++ } : { done: 1 }; })) t += x; return t; });
check("result with a getter", () => { let t = 0; for (const x of iterable(function () { return ++this.i < N ? { value: 1 } : this.i < N + 20 ? { get value() { return 1000; } } : { done: "yes" }; })) t += x; return t; });
check("result is no object", () => { for (const _ of iterable(function () { return ++this.i < N ? { value: 1, done: false } : 5; })); });
check("next throws", () => { for (const _ of iterable(function () { if (++this.i === N) throw "late"; return {}; })); });

async function half(n) { if (n % 97 === 0) throw n; return n % 3 ? n / 2 : await n; }
async function* ticks(n) { for (let i = 0; i < n; i++) yield i % 5 ? i : await half(i * 97 + 1); }
(async () => {
  let t = 0;
  for (let i = 1; i < N; i++) try { t += await half(i); } catch (error) { t -= error; }
  console.log("awaits:", t);
  for await (const x of ticks(N)) t += x;
  console.log("for await:", t);
  const started = [];
  for (let i = 0; i < N; i++) started.push(half(i).catch(() => 0));
  console.log("starts:", sum(await Promise.all(started)));
})();
