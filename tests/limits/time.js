// Each line is a script that must reach the time limit.

// Loops, traces and jobs.
for (;;);
for (;;) try { for (;;); } catch {} finally { continue; }
for (let s = 0; ; ) for (let i = 0; i < 1e9; i++) for (let j = 0; j < 1e9; j++) s = (s + i * j) | 0;
const a = new Int32Array(M / 8); for (;;) for (let i = 0; i < a.length; i++) a[i] += 3;
(function f(n) { return n < 2 ? n : f(n - 1) + f(n - 2); })(99);
(function f() { try { f(); } catch { f(); } })();
for (const x of (function* () { for (;;) yield; })());
(async () => { for (;;) await 0; })();
(function f() { Promise.resolve().then(f); })();
const p = { then(resolve) { resolve(p); } }; Promise.resolve(p);
Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
const s = text('é', M / 64); eval('s.toUpperCase().length;'.repeat(20000));
const a = new Uint8Array(M / 4); repeat(Function('a', 'a.reverse();'.repeat(300)).bind(null, a));
const [s, t] = list(2, () => text('a', M / 4)); eval('s < t;'.repeat(50000));

// Regular expressions.
/(a+)+b/.test(text('a', 99));
/(?:a|aa)*?a\d/u.test(text('a', 99));
/^(?=(a*)*\1b)/.test(text('a', 99));
/(?<=b(a|aa)*)c/.test(text('a', 99) + 'c');
repeat(() => /a*[bc]d*e/.test(text('a', M / 8) + 'b'));
repeat(() => /(?=.*b$)c|(?=.*$)\d/.test(text('a', M / 8)));
repeat(() => /(.*)\1\d/i.test(text('aA', M / 8)));
repeat(() => /[^b]{1,9999999}\d/.test(text('a', M / 8)));
const s = text('a', M / 8); repeat(() => s.replace(/(?:)/g, ''));
const s = text('a', M / 64); repeat(() => s.match(/(?=a*$)/g));
let n = 0; repeat(() => RegExp(text('[\\p{L}--\\p{Lu}]', M / 16384) + n++, 'iv').test('€'));
let n = 0; repeat(() => RegExp('\\p{RGI_Emoji}'.repeat(4) + n++, 'v').test('€'));
let n = 0; repeat(() => RegExp(text('a?', M / 2048) + n++).test('a'));
let n = 0; repeat(() => RegExp(list(M / 8192, (i) => `(?<g${i}>a)`).join('|') + n++).test('a'));

// BigInt arithmetic.
repeat(() => 7n ** BigInt(M / 4));
const x = (1n << BigInt(M / 2)) - 12345n; repeat(() => x * x);
const x = (1n << BigInt(M / 2)) - 12345n, y = (x >> BigInt(M / 4)) - 99n; repeat(() => x / y);
const x = (1n << BigInt(M / 2)) - 12345n; repeat(() => x % 1000003n);
const x = (1n << BigInt(M / 2)) - 12345n; repeat(() => x.toString());
const x = (1n << BigInt(M / 2)) - 12345n; repeat(() => x.toString(16));
const x = (1n << BigInt(M / 2)) - 12345n; repeat(() => x.toLocaleString());
const x = (1n << BigInt(M / 2)) - 12345n; repeat(() => x());
const s = text('7', M / 8); repeat(() => BigInt(s));
const s = text('7', M / 8); repeat(() => s == 1n);
const s = text('7', M / 16) + 'n'; repeat(() => eval(s));

// Sorting.
const a = Array.from(noise(Int32Array, M / 128)); repeat(() => a.slice().sort());
const a = Array.from(noise(Int32Array, M / 128)); repeat(() => a.slice().sort((x, y) => x - y));
const a = Array.from(noise(Int32Array, M / 128)); repeat(() => a.toSorted(Math.max));
const s = text('a', M / 16), a = list(9999, (i) => s.slice(i * 7919 % 9999)); repeat(() => a.slice().sort());
const a = noise(Float64Array, M / 32); repeat(() => a.toSorted());
const a = noise(Int32Array, M / 16); repeat(() => a.toSorted());
const a = noise(Uint8Array, M / 4); repeat(() => a.toSorted());
repeat(() => sparse(2 ** 30).toSorted());
repeat(() => sparse().sort());

// Huge sparse arrays, and objects like them.
repeat(() => sparse().indexOf(3));
repeat(() => sparse().lastIndexOf(3));
repeat(() => sparse().includes(3));
repeat(() => sparse().join(''));
repeat(() => sparse().reverse());
repeat(() => sparse().copyWithin(0, 9));
repeat(() => sparse().shift());
repeat(() => sparse(2 ** 31).unshift(0));
repeat(() => sparse().splice(1, 1));
repeat(() => sparse().slice());
repeat(() => sparse(2 ** 31).concat(0));
repeat(() => sparse().flat());
repeat(() => sparse().forEach(Object));
repeat(() => sparse().reduceRight(Object));
repeat(() => sparse().findLast(Boolean));
repeat(() => Array.prototype.includes.call(vast, 3));
repeat(() => Array.prototype.fill.call(new Proxy(vast, { set: Boolean }), 3));
repeat(() => String.raw({ raw: new Proxy(vast, { get: (o, key) => o[key] ?? '' }) }));
repeat(() => JSON.stringify({}, sparse()));
repeat(() => JSON.parse('[0, 0]', function () { this[1] = sparse(); }));
const a = new Uint8Array(M / 2); repeat(() => a.set({ length: a.length }));

// Iterators that never end.
new Set(endless(1));
new Map(endless([1, 1]));
Object.fromEntries(endless([1, 1]));
Math.sumPrecise(endless(1));
Iterator.from(endless(1)).drop(Infinity).next();
Iterator.from(endless(1)).every(Boolean);
new Set([1]).isSupersetOf({ size: 0, has: Boolean, keys: endless(1)[Symbol.iterator] });
const p = new Proxy({}, { getPrototypeOf: () => p }); repeat(() => p instanceof Array);

// Long passes over text and bytes.
const s = text('a', M / 4), t = text('a', M / 16) + 'b' + text('a', M / 16); repeat(() => s.indexOf(t));
const s = text('a', M / 4), t = text('a', M / 16) + 'b' + text('a', M / 16); repeat(() => s.lastIndexOf(t));
const s = text('a', M / 8); repeat(() => s.replaceAll('a', ''));
const s = text('éΣ', M / 32); repeat(() => s.toLowerCase());
const s = text('ǆé', M / 32); repeat(() => s.normalize('NFKC'));
const s = 'a' + text('\u0301\u0316', M / 64); repeat(() => s.normalize());
const s = text('é', M / 16); repeat(() => s.localeCompare(s + 'a'));
const s = text('\ud800', M / 16); repeat(() => s.toWellFormed());
const s = text('é', M / 32); repeat(() => encodeURIComponent(s));
const s = text('%C3%A9', M / 4); repeat(() => decodeURIComponent(s));
const s = text('.', M / 8); repeat(() => RegExp.escape(s));
const s = text('/', M / 4); repeat(() => Date.parse(s));
const s = text('1', M / 4); repeat(() => [+s, parseInt(s), parseInt(s, 7), parseFloat(s)]);
const s = text(' ', M / 4); repeat(() => s.trim());
const s = text('\n', M / 8); repeat(() => JSON.stringify(s));
const s = `[${text('1.25e-7,', M / 8)}0]`; repeat(() => JSON.parse(s));
const a = chain(60, [], (a) => [a, a]); repeat(() => a.flat(Infinity));
const a = new Float64Array(M / 16); repeat(() => [a.includes(1), a.lastIndexOf(1), a.fill(0), a.reverse()]);
const a = new Uint8Array(M / 16); repeat(() => [new Float16Array(a), a.toBase64(), a.toHex()]);
const a = noise(Float64Array, M / 128); repeat(() => a.join());
const a = new Uint8Array(M / 1024); repeat(() => [Object.entries(a), { ...a }]);

// Compilation.
const s = text('x = x + 1;', M / 128); repeat(() => Function('x', s)(0));
const s = list(M / 4096, (i) => `let v${i} = () => v${i >> 1};`).join(''); repeat(() => Function(s)());
const s = list(M / 4096, (i) => `l${i}: for (var v${i} of []);`).join(''); repeat(() => Function(s)());
const s = nest(300, '(function () {', text('x;', M / 256), '})();'); repeat(() => Function('x', s)());
let i = 0; repeat(() => { const f = Function('x', `for (let i = 0; i < 200; i++) { ${text('x = x * 3 + 1 | 0;', 999)} }` + i++); f(0); });
const s = nest(40, '(a = ', '1', ') => 1'); repeat(() => eval(s));

// Tables whose keys were chosen to be slow.
const m = new Map(); repeat(() => { for (let i = 0; i < 1e5; i++) m.set(BigInt(i) << 200n, i); });
const o = chain(M / 512, {}, Object.create); repeat(() => { for (const key in o); });
const o = Object.fromEntries(list(M / 512, (i) => ['k' + i, i])); repeat(() => Object.freeze({ ...o }));
const all = list(M / 512, () => list(3, Object)); repeat(() => all.push(all.shift().slice()));
