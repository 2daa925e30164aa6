const shared = new Int32Array(new SharedArrayBuffer(8));
console.log(JSON.stringify([Atomics.waitAsync(shared, 0, 1), Atomics.waitAsync(shared, 0, 0, 0)]));
for (const name of ["first", "second"]) Atomics.waitAsync(shared, 1, 0).value.then((result) => console.log(name, result));
console.log(Atomics.notify(shared, 0), Atomics.notify(shared.subarray(1), 0, 1));

const keepRunning = setInterval(() => {}, 1000);
Atomics.waitAsync(shared, 0, 0, 2).value.then((result) => {
  console.log(result, Atomics.notify(shared, 0), Atomics.notify(shared, 1));
  clearInterval(keepRunning);
});
