const { inspect, format } = require('util');
const { log } = console;
Error.stackTraceLimit = 0;

log(1, -0, 2n, 'text', Symbol('s'), null, undefined, true, [-0, 'a', "it's", 'a"b\'c', '\n\x01\ud800']);
log(new Proxy({ a: 1 }, {}), new ArrayBuffer(3), new DataView(new ArrayBuffer(2)), new Uint8Array(2), Buffer.from('ab'));
log({ [Symbol('a')]: 1, ['__proto__']: 2, 'a-b': 1, get x() {}, set y(v) {}, get z() {}, set z(v) {}, $a: 1, é: 1 });
log(new Map([[1, { a: 2 }]]), new Set('ab'), new Map([[1, 2]]).entries(), new Set([1]).values(), new WeakSet());
log([].values(), (function* () {})(), Promise.resolve(1), new Promise(() => {}), Math, Object.create(null));
log(class A extends Map {}, class {}, async function* g() {}, () => {}, Object.assign(function f() {}, { a: 1 }));
log(Object(1n), Object('ab'), Object(Symbol()), new Number(-0), new Date(0), new Date(NaN), /a/gi);
log((function () { return arguments; })(1), Object.create(Object.create(null)), new (class A extends Array {})(2));
log(new Error('x', { cause: 1 }), new AggregateError([1], 'a'), new (class Foo extends Error {})('m'));
log({ e: Object.assign(new TypeError('q'), { code: 1 }) });
log([, 1, , ,], Object.assign([], { a: 1 }), { a: { b: { c: new Map(), d: [], e: [1], f: new (class A { x = 1; })() } } });

const loop = { name: 'loop', list: [] };
loop.list.push(loop, { loop });
log(loop);
log(Array.from({ length: 120 }, (_, i) => i * i), 'abcdefghijklmnopqrstuvwxyz'.split(''));
log(Array.from({ length: 8 }, (_, i) => ({ id: i, label: '語'.repeat(i) })), Array(7).fill('語語'));
log({ long: `${'x'.repeat(60)}\n${'y'.repeat(60)}`, nested: [[1, [2, [3, [4]]]]] });
log({ [inspect.custom]: (depth, options, show) => `custom ${depth}\n${show([1], options)}` }, [{ [inspect.custom]: () => 'a\nb' }]);
log(inspect({ b: 1, a: [1, { c: 2 }] }, { sorted: true, compact: false }), inspect({ a: { b: { c: { d: 1 } } } }, false, null));
log(JSON.stringify(inspect({ s: 'x', n: null, u: undefined, f() {}, b: 1n }, { colors: true })));

log('%s %s %d %i %f %j %O %c|%% %x', { a: { b: 1 } }, -0, '0x1', 2.5, '1.5x', { a: 1 }, {}, 'x', 'more');
log(format('%s %s', 'one'), format('%%'), format('%o', [1]), format(1, 'a'), format('%s', { toString: () => 'own' }));
console.table([{ a: 1, b: 'x' }, { a: [1, 2], c: { d: 1 } }, 3]);
console.table(new Map([[1, 2]]));
console.group('group');
console.info('a\nb', { c: 1 });
console.count();
console.count();
console.groupEnd();
console.dir({ a: { b: 1 } }, { depth: 0 });

const { write } = process.stdout;
const captured = [];
process.stdout.write = (text) => captured.push(text);
log('hidden', 1);
process.stdout.write = write;
log(captured);
