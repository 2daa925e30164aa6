const attempt = (run) => { try { return run(); } catch (error) { return error.name; } };
const buffer = new ArrayBuffer(4, { maxByteLength: 1 << 16 });
const tracking = new Uint8Array(buffer, 1), fixed = new Uint16Array(buffer, 2, 1);
tracking.fill(1);
buffer.resize(50000);
console.log(tracking.length, tracking.subarray(0, 5).join(), fixed[0]);
buffer.resize(3);
console.log(tracking.length, fixed.length, fixed[0], attempt(() => fixed.join()));
buffer.resize(4);
console.log(fixed[0], attempt(() => buffer.resize(1 << 17)));

// The buffer shrinks while an argument is converted.
console.log(tracking.fill({ valueOf: () => (buffer.resize(2), 9) }).join());

const view = new DataView(new ArrayBuffer(12), 2);
view.setFloat64(1, -1.5);
view.setInt16(8, -2, true);
console.log(view.getUint8(1), view.getFloat16(1), view.getInt32(1, true), String(view.getBigUint64(2)), attempt(() => view.getInt16(9)));
view.setBigUint64(0, 2n ** 64n - 1n);
console.log(view.getFloat64(0), new Float64Array(view.buffer.slice(2, 10))[0]);

// A hot loop notices that its buffer was taken away.
const counts = new Int32Array(4);
let moved, sum = 0;
for (let i = 0; i < 400; i++) {
  if (i === 300) moved = counts.buffer.transfer(8);
  counts[1] = i;
  sum += counts[1] ?? 0;
}
console.log(sum, counts.length, counts.buffer.detached, new Int32Array(moved).join());

const shared = new Int32Array(new SharedArrayBuffer(8));
console.log(Atomics.store(shared, 0, 5.9), Atomics.sub(shared, 0, 7), Atomics.compareExchange(shared, 0, -2, 1), Atomics.load(shared, 0));
console.log(Atomics.wait(shared, 0, 0), Atomics.wait(shared, 0, 1, 0), Atomics.notify(shared, 0));
