// Hot loops over maps and sets that change under them.
const N = 3000;
function check(name, run) {
  let result;
  try { result = run(); } catch (error) { result = "threw " + error.name; }
  console.log(`${name}: ${result}`);
}
const filled = () => { const map = new Map(); for (let i = 0; i < N; i++) map.set(i, i * 2); return map; };

check("counts", () => {
  const map = new Map();
  let sizes = 0;
  for (let i = 0; i < N; i++) {
    const key = i % 3 ? "k" + (i % 50) : (i % 40) / 2;
    map.set(key, (map.get(key) ?? 0) + 1);
    if (i % 7 === 0 && map.has("k7")) map.delete("k7");
    sizes += map.size;
  }
  return [sizes, map.get(3), map.get(1.5), map.get("k8")];
});
check("deletes ahead", () => { const map = filled(); let t = 0; for (const [k, v] of map) { t += v; if (k > N / 2) map.delete(k + 1); } return t; });
check("deletes behind", () => { const map = filled(); let t = 0; for (const k of map.keys()) t += k + map.delete(k) + map.size; return t; });
check("grows", () => { const set = new Set([0]); let t = 0; for (const k of set) { t += k; if (k < N) set.add(k + 1); } return t; });
check("is cleared", () => { const map = filled(); let t = 0; for (const v of map.values()) { t += v; if (v === N) map.clear(), map.set(0, 0.5); } return t; });
check("values change", () => { const map = filled(); let t = 0; for (const [k, v] of map) { t += v; if (map.has(k + 1)) map.set(k + 1, v + 1); } return t; });
check("kinds of iterator", () => {
  const map = new Map([[1, 2], [3, 4]]), set = new Set([5, 6]);
  let t = 0;
  for (let i = 0; i < N; i++) for (const x of i < N - 50 ? map.keys() : [map.values(), map, set, set.entries()][i % 4]) t += String(x).length + parseInt(x);
  return t;
});
check("is advanced from outside", () => { const keys = filled().keys(); let t = 0; for (const k of keys) t += k % 2 ? 1e6 : keys.next().value; return t; });
check("weak keys", () => { const map = new WeakMap(); for (let i = 0; ; i++) { const key = i < N ? { i } : i; if (map.set(key, i).get(key) !== i) return "lost"; } });
check("another receiver", () => { const map = filled(), { has } = map; for (let i = 0; ; i++) has.call(i < N ? map : new Set(), i); });
