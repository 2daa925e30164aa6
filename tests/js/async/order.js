// Each kind of waiting takes the number of jobs that the specification gives it.
let tick = 0;
(function count() { if (++tick < 20) Promise.resolve().then(count); })();
const note = (name, promise) => promise.then((value) => console.log(tick, name, JSON.stringify(value)), (error) => console.log(tick, name, "failed:", String(error)));
const done = Promise.resolve(1);
class Sub extends Promise {}

note("primitive", (async () => await 1)());
note("promise", (async () => await done)());
note("subclass", (async () => await Sub.resolve(1))());
note("thenable", (async () => await { then: (resolve) => resolve(1) })());
note("returned", (async () => done)());
note("finally", done.finally(() => 2));
note("skipped", Promise.reject(3).then(() => 4));
note("all", Promise.all([done, 2, Sub.resolve(3), { then(f) { f(4); f(5); } }]));
note("settled", Promise.allSettled([done, Promise.reject(2)]));
note("any", Promise.any([Promise.reject(1), Promise.reject(2)]).catch((error) => error.errors));
note("race", Promise.race([new Promise(() => {}), done]));
note("once", new Promise((resolve, reject) => { resolve(done); reject(2); throw 3; }));
note("try", Promise.try((n) => { throw n; }, 5));
note("for await", (async () => { let sum = 0; for await (const n of [done, 2]) sum += n; return sum; })());
const cycle = done.then(() => cycle);
note("cycle", cycle.catch((error) => error.name));

const shared = Promise.withResolvers();
for (const name of "abc") note(name, shared.promise);
shared.resolve(0);

const generator = (async function* () { try { yield done; yield* [2]; } finally { await 0; } })();
for (const method of ["next", "next", "return", "next", "throw", "return"]) note(method, generator[method](9));
