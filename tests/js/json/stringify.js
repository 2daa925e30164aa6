const attempt = (run) => { try { return run(); } catch (error) { return `${error.name}: ${error.message}`; } };
const show = (...args) => console.log(String(attempt(() => JSON.stringify(...args))));
class Point { x = 1; #hidden = 2; get y() { return this.#hidden; } }
const sample = { n: [NaN, -0, 1e21, , () => {}], gone: undefined, [Symbol()]: 1, 2: new Point(), empty: [{}, [], { f() {} }] };
show(sample);
show(sample, null, 2);
show(sample, ["empty", 2, "x", "empty"], "\u2192");
show({ a: 1, b: [2] }, (key, value) => (typeof value === "number" ? `${key}:${value}` : value));
show([new Number(1), new String("s"), Object(false), new Date(0), new Map([[1, 2]]), new Uint8Array(2), new Proxy([1], {})]);
show('quote " slash \\ tab \t nul \0 del \x7f \u00e9');
show("\ud83d\ude00 \ud83d \ude00 and a tail of plain text\n");
show(undefined);
show(1n);

// A getter changes the object while it is being written.
for (let i = 0; i < 2; i++) show({ get a() { delete this.b; this.c = "new"; this.z = 0; return 1; }, b: 2, c: 3 });

// `toJSON` appears after objects of the same shape have been written.
show([{ a: 1 }]);
Object.prototype.toJSON = function (key) { return key === "0" ? "replaced" : this; };
show([{ a: 1 }]);
delete Object.prototype.toJSON;

const circle = { list: [{ a: { b: {} } }] };
circle.list[0].a.b.back = circle;
show(circle);

// Far down, an object may come twice, but not inside itself.
const bottom = {}, twice = {};
let deep = Object.assign(bottom, { a: twice, b: twice });
for (let i = 0; i < 40; i++) deep = [deep];
show(deep);
twice.up = bottom;
show(deep);
