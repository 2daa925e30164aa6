const log = [];
const handler = new Proxy({}, { get: (_, trap) => (...args) => (log.push(trap), Reflect[trap](...args)) });
const proxy = new Proxy({ a: 1 }, handler);
const operations = [() => (proxy.b = 2), () => ({ ...proxy }), () => Object.freeze(proxy), () => "a" in proxy];
for (const operation of operations) {
  operation();
  console.log(log.splice(0).join());
}

const fixed = Object.freeze({ a: 1 });
const { proxy: revoked, revoke } = Proxy.revocable([], {});
revoke();
let deep = {};
for (let depth = 0; depth < 100; depth++) deep = new Proxy(deep, {});
const endless = {};
Object.setPrototypeOf(endless, new Proxy(endless, {}));
const lies = [
  () => new Proxy(fixed, { get: () => 2 }).a,
  () => "a" in new Proxy(fixed, { has: () => false }),
  () => Object.keys(new Proxy(fixed, { ownKeys: () => [] })),
  () => Array.isArray(revoked),
  () => deep.missing,
  () => endless.missing,
];
for (const lie of lies) {
  try {
    console.log(lie());
  } catch (error) {
    console.log(error.name);
  }
}
