// The short cuts for ordinary promises end when a script changes what they skip.
async function main() {
  for (let i = 0; i < 200; i++) await Promise.all([Promise.resolve(i).then()]);
  const then = Promise.prototype.then;
  let calls = 0;
  Promise.prototype.then = function (...handlers) { calls++; return then.apply(this, handlers); };
  await Promise.all([1, 2]);
  await new Promise((resolve) => resolve(Promise.resolve()));
  await Promise.resolve().catch();
  console.log(calls);
  Object.defineProperty(Promise.prototype, "constructor", { get() { throw "constructor"; } });
  try { await new Promise(() => {}); } catch (error) { console.log(error); }
}
main();
