// Waiting coroutines and queued jobs keep their values through collections.
const gate = Promise.withResolvers();
async function task(n) {
  const own = { text: "task " + n };
  await gate.promise;
  const later = await [own];
  return later[0].text.length;
}
Promise.all(Array.from({ length: 3000 }, (_, n) => task(n))).then((all) => console.log(all.reduce((a, b) => a + b)));
gate.resolve();

let chain = Promise.resolve([0]);
for (let i = 0; i < 3000; i++) chain = chain.then(([n]) => [n + 1]);
chain.then(([n]) => console.log(n));
