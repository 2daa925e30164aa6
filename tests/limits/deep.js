// Each line is a script that nests deeply. It must run to its end, or throw a RangeError or a SyntaxError.

// Source.
eval(nest(2e5, '(', '1', ')'));
eval(nest(2e5, '[', '1', ']'));
eval(nest(2e5, '{', '1', '}'));
eval(nest(1e5, '({a:', '1', '})'));
eval(nest(1e5, '`${', '1', '}`'));
eval(nest(2e5, '!', '1', ''));
eval(nest(2e5, 'a=', '1', ''));
eval(nest(2e5, '1**', '1', ''));
eval(nest(1e5, 'a=>', '1', ''));
eval(nest(1e5, 'new ', 'Function', ''));
eval(nest(1e5, 'if(1)', '1', ''));
eval(nest(5e4, 'for(;0;)', '1', ''));
eval(nest(5e4, 'try{', '1', '}finally{}'));
eval(nest(5e4, '{let a;', '() => a', '}'));
eval(nest(5e4, 'with(0)', 'Object', ''));
eval(nest(3e4, 'function f(){', '1', '}f()'));
eval(nest(2e4, '(class extends ', 'Object', '{})'));
eval(list(5e4, (i) => `l${i}:`).join('') + '1');
eval(`var ${nest(1e5, '[', 'a', ']')} = 'a'`);
eval(`${nest(1e5, '[', 'a', ']')} = 'a'`);
eval('Object' + '?.constructor'.repeat(5e4));
const s = 'eval(s)'; eval(s);

// JSON.
JSON.parse(nest(2e5, '[', '1', ']'));
JSON.parse(nest(1e5, '{"a":', '1', '}'), (key, value) => value);
JSON.stringify(chain(1e5, [], (a) => [a]));
JSON.stringify(chain(1e5, {}, (a) => ({ a })), (key, value) => value);
const o = { toJSON: () => [o] }; JSON.stringify(o);

// Patterns.
RegExp(nest(2e4, '(', 'a', ')')).test('a');
RegExp(nest(1e4, '(?:', 'a', ')*')).test('a');
RegExp(nest(1e4, '(?<=', 'a', ')')).test('a');
RegExp(nest(2e4, '[', 'a', ']'), 'v').test('a');
(function f() { try { f(); } catch { RegExp(nest(200, '(', 'a', ')+')).test('a'); } })();

// Proxies and bound functions.
chain(1e5, {}, (o) => new Proxy(o, {})).x;
chain(1e5, {}, (o) => new Proxy(o, {})).x = 1;
chain(1e5, {}, (o) => new Proxy({}, o)).x;
chain(1e5, Object, (f) => new Proxy(f, {}))();
new (chain(1e5, Object, (f) => new Proxy(f, {})))();
Object.keys(chain(1e5, {}, (o) => new Proxy(o, {})));
Object.freeze(chain(1e5, {}, (o) => new Proxy(o, {})));
Array.isArray(chain(1e5, [], (o) => new Proxy(o, {})));
const o = {}; Object.setPrototypeOf(o, new Proxy(o, {})); 'x' in o;
chain(5e4, Object, (f) => Object.defineProperty(f.bind(), 'name', { value: '' }))();
({}) instanceof chain(5e4, Object, (f) => Object.defineProperty(f.bind(), 'name', { value: '' }));

// Object graphs and recursion.
String(chain(1e5, [], (a) => [a]));
chain(1e5, [], (a) => [a]).flat(Infinity);
chain(1e5, [], (a) => [a]).toLocaleString();
chain(5e4, [].values(), (i) => i.map(Object)).next();
chain(5e4, [].values(), (i) => i.drop(0)).return();
chain(2e4, [], function* (g) { yield* g; }).next();
chain(2e4, [], async function* (g) { yield* g; }).next().catch(Object);
new (chain(1e4, Object, (Base) => class extends Base {}))();
(function f() { f(); })();
(function f() { [1, 2].sort(f); })();
(function f() { 'a'.replace(/a/, f); })();
({ get x() { return this.x; } }).x;
const e = Error(); e.name = e; String(e);
(async function f() { await f(); })().catch(Object);
