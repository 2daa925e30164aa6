// Each line is a script that is long or deep, and must run to its end.

// Long flat source.
expect(eval('let x = 1;' + Array(200000).fill('x').join('+')), 200000);
expect(eval('let x = "a";' + Array(200000).fill('x').join('+')).length, 200000);
expect(eval('let x = 0;' + Array(200000).fill('x').join('||') + '|| 7'), 7);
expect(eval(Array(200000).fill('1').join()), 1);
expect(eval(`[${list(200000, (i) => i)}]`).length, 200000);
expect(eval(`let x; [${list(200000, () => 'x')}]`).length, 200000);
expect(eval(`[${list(50000, (i) => `{ a: ${i}, b: ['${i}'] }`)}]`)[49999].a, 49999);
expect(eval(`({${list(100000, (i) => `k${i}: ${i}`)}})`).k99999, 99999);
expect(eval(`'${text('a', M / 16)}'`).length, M / 16);
expect(eval('`' + '${1}'.repeat(100000) + '`').length, 100000);
expect(eval('let x = 0;' + 'x++;'.repeat(200000) + 'x'), 200000);
expect(Function(list(70000, (i) => `var v${i} = ${i};`).join('') + 'return v69999')(), 69999);
expect(Function('x', `switch (x) {${list(50000, (i) => `case ${i}: return ${i};`).join('')}}`)(49999), 49999);
expect(Function('x', list(20000, (i) => `if (x === ${i}) return ${i};`).join(' else '))(19999), 19999);
expect(Function('x', 'return ' + list(20000, (i) => `x === ${i} ? ${i} :`).join('') + '0')(19999), 19999);
const o = { f: () => o }; expect(eval('o' + '.f()'.repeat(50000)), o);
expect(Math.max(...list(60000, (i) => i)), 59999);
expect(RegExp(list(20000, (i) => 'w' + i + ';').join('|')).test('w19999;'), true);
expect(JSON.parse(JSON.stringify(list(200000, (i) => [i]))).length, 200000);

// Deep data, which the collector must follow.
expect(chain(M / 128, null, (next) => ({ next })) !== null, true);
expect(chain(M / 128, [], (a) => [a]).length, 1);
expect(chain(M / 256, '', (s) => text('a', 30).slice(0, 1) + s).indexOf('b'), -1);
expect(chain(M / 512, '', (s) => 'a' + s + 'c').indexOf('b'), -1);
const m = new WeakMap(), first = {}; chain(M / 512, first, (key) => m.set(key, {}).get(key)); list(M / 64, () => [1].length);
expect(chain(M / 1024, { x: 1 }, Object.create).x, 1);
chain(M / 512, Promise.resolve(), (p) => p.then());
chain(M / 1024, Promise.resolve(), (p) => new Promise((resolve) => resolve(p)));

// Work that is done in pieces, or in stages.
expect(text('aΣ Σa ', 60000).toLowerCase(), text('aς σa ', 60000));
expect(text('\u{10428}é', 60000).toUpperCase(), text('\u{10400}É', 60000));
expect(text('e\u0301\u1100\u1161\u11a8\u0b47\u0b3e', 7e4).normalize(), text('\xe9\uac01\u0b4b', 3e4));
expect(text('\u{10428}\ud800', 60000).toWellFormed(), text('\u{10428}\ufffd', 60000));
expect(noise(Float64Array, 2.2e6).sort().every((x, i, a) => i === 0 || a[i - 1] <= x), true);
expect(new Int16Array(2.2e6).fill(-7).fill(-8, 2e6).sort().indexOf(-7), 2e5);
expect(Array.from(noise(Int32Array, 3e5)).sort().every((x, i, a) => i === 0 || `${a[i - 1]}` <= `${x}`), true);
expect(list(3e5, (i) => i % 2 ? 'b' : [`a`]).sort().indexOf('b'), 1.5e5);
const s = text('a', M / 16) + 'b'; expect(list(20, (i) => s.slice(i * 7 % 20)).sort()[0], s);

// Garbage is not held against a script, though a trace took it for a constant.
for (let n = 0; n < 9; n++) Function('a', 'const f = () => a[1]; for (let i = 0; i < 999; i++) f();')(new Uint8Array(M / 4));
for (let i = 0; i < 3000; i++) Function(`/*${text(' ', M / 1024)}*/` + i);
for (let i = 0; i < 200; i++) RegExp(text('a', M / 32768) + i);
