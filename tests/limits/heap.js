// Each line is a script that must reach the heap limit.

// Objects and tables.
keep(() => ({}));
keep((i) => i + 0.5);
keep(() => Array(999).fill(0));
keep((i) => ({ ['k' + i]: i }));
keep((i) => Symbol('s' + i));
keep((i) => Symbol.for('s' + i) && 0);
keep(() => Object.create({}));
keep(() => Error());
keep(() => (function* () {})());
keep((i) => 1n << 9999n + BigInt(i & 1));
for (let head; ; ) head = { head };
for (let f; ; ) { const g = f; f = () => g; }
for (let i = 0, o = {}; ; i++) o['k' + i] = i;
for (let i = 0, a = []; ; i++) a[i * 200] = i;
for (let i = 0, m = new Map(); ; i++) m.set(i, i);
const m = new WeakMap(); keep(() => { const key = {}; m.set(key, [key]); return key; });
const r = new FinalizationRegistry(Object); for (;;) r.register(r, 1, r);
for (;;) new WeakRef({});
for (const s = new DisposableStack(); ; ) s.defer(Object);
const o = Object.fromEntries(list(9999, (i) => ['k' + i, i])); delete o.k0; keep(() => ({ ...o }));

// Jobs.
for (const p = Promise.resolve(); ; ) p.then();
for (const p = new Promise(Object); ; ) p.then();
for (;;) Promise.reject();
for (const g = (async function* () { await new Promise(Object); })(); ; ) g.next();
for (const a = new Int32Array(new SharedArrayBuffer(4)); ; ) Atomics.waitAsync(a, 0, 0);

// Arrays that one call makes.
sparse().fill(0);
Array.from(sparse());
[...sparse()];
[...endless(1)];
Promise.all(endless(1));
Object.groupBy(endless(1), Boolean);
Int8Array.from(endless(1));
sparse(2 ** 30).toReversed();
sparse(2 ** 30).with(0, 0);
sparse(2 ** 30).toSpliced(0, 0);
for (let a = [1]; ; ) a = a.concat(a);
const a = Array(M / 32).fill(0); a.concat(...Array(999).fill(a));
const a = Array(M / 32).fill(0); Array(999).fill(a).flat();
const a = Array(M / 32).fill(0); eval(`[${'...a,'.repeat(99)}]`);
text('a', M / 2).split('');
[...text('a', M / 2)];
text('a', M / 2).match(/a/g);
Object.keys(new Uint8Array(M / 2));
Object.entries(text('a', M / 2));
for (const key in new Uint8Array(M / 2));
({ ...new Uint8Array(M / 2) });
Array.from(new Uint8Array(M / 2));

// Buffers.
keep(() => new ArrayBuffer(1 << 16));
keep(() => new Uint8Array(M * 0.9).fill(1));
const a = new Uint8Array(M / 2).fill(1); eval(`[${'a.slice(),'.repeat(99)}]`);
keep(() => { const b = new ArrayBuffer(0, { maxByteLength: 2 ** 30 }); b.resize(M / 4); return new Uint8Array(b).fill(1); });
const x = 1n << BigInt(M); eval(`[${'-x,'.repeat(99)}]`);
const x = 1n << BigInt(M * 3); keep(() => x * x);
const x = 1n << BigInt(M * 3); keep(() => x.toString(2));

// Strings.
keep((i) => text('ab', 999).toUpperCase() + i);
for (let s = ''; ; ) s += 'abc';
for (let s = '€'; ; s += s) s.indexOf('b');
text('€', 2 ** 29 - 99).indexOf('b');
const s = text('€', M * 0.4); s.indexOf('b'); keep(() => (s + 1).indexOf('b') + s.toUpperCase());
const s = text('€', M / 4); eval(`const ${list(99, (i) => `s${i} = s + ${i}, c${i} = s${i}[9]`)}`); for (;;);
Array(2 ** 14).fill(text('€', 2 ** 14)).join();
sparse(2 ** 28).join('€');
text('€', 2 ** 14).replaceAll('€', text('€', 2 ** 14));
text('€', 2 ** 14).replace(/€/g, "$`$'");
text('€', 2 ** 14).replace(/.*/, text('$&', 2 ** 15));
text('€', 2 ** 14).replace(/€/g, () => text('€', 2 ** 14));
text('\ufdfa', M / 8).normalize('NFKD');
text('\u0390', M / 4).toUpperCase();
encodeURIComponent(text('€', M / 4));
escape(text('€', M / 4));
RegExp.escape(text('\u2028', M / 4));
'€'.link(text('"', M / 2));
new Float64Array(M / 16).fill(Math.PI).join('€');
new Uint8Array(M * 0.9).toHex();
Function(...Array(2 ** 14).fill(text('€', 2 ** 14)));
JSON.stringify(text('\0', M / 2) + '€');
JSON.stringify(chain(60, ['€'], (a) => [a, a]));
JSON.stringify(sparse(2 ** 26), null, 9);
JSON.parse(`[${text('[],', M / 2)}0]`);
JSON.parse(`[${text('0,', M / 2)}0]`, (key, value) => value);

// Code and patterns.
keep((i) => { const f = Function('x', text('x = x * 3 + 1;', 9999) + i); f(0); return f; });
keep((i) => Function(`/*${text(' ', 99999)}*/` + i));
keep((i) => eval(`() => ${i} /*${text(' ', 99999)}*/`));
keep((i) => eval(`(function () { ${text('() => 1;', 9999)} return () => ${i}; })()`));
eval(text('0;', M / 2));
eval(`[${text('[],', M / 4)}]`);
eval(`[${text(',', M / 2)}]`);
eval('a' + text('.a', M / 2));
eval('var a' + text(',a', M / 2));
eval(`/${text('a', M / 4)}/`);
eval(text('()=>0;', M / 4));
keep((i) => RegExp(text('(a|b)', 999) + i));
keep((i) => { const r = RegExp('[\\p{L}\\p{N}]\\P{Lu}' + i, 'u'); r.test('€'); return r; });
keep((i) => { const r = RegExp('\\p{RGI_Emoji}' + i, 'v'); r.test('€'); return r; });
RegExp(nest(399, '(?:', text('()', 60000), ')*')).test('');
RegExp(text('(?<a>)|', 140000) + text('\\k<a>', 100000)).test('');
RegExp(text('a|', M / 2)).test('');
RegExp(text('\\p{L}', M / 64), 'u').test('€');
RegExp(text('\\p{RGI_Emoji}', M / 1024), 'v').test('€');
repeat(() => /(?:(?:(?:){99999}){99999}){99999}/.test(''));
/^(?:(a)|b)*$/.test(text('ab', M / 4));
