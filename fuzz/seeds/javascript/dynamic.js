function f(a, b) { arguments[0] = b; with ({ b: 2n }) return eval("a + b ** b"); }
async function g(p) { for await (const x of [p, f(1, 2n)]) `${x}`.replace(/(?<d>\d)+/gu, (m) => m.repeat(2)); }
g(new Proxy({}, { get: (o, k) => k === Symbol.toPrimitive ? () => JSON.stringify(new Map([[1, o]])) : undefined }));
