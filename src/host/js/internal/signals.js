// Calls back from the event loop when a signal has come.
'use strict';
const { read } = require('native/files');
const { watch } = require('native/loop');
const { pipe, forwardSignal } = require('native/process');
const { signals } = require('os').constants;

const [output, input] = pipe();
const received = new Uint8Array(64);
// For each callback, the name of its signal and whether the program has to wait for that.
const handlers = new Map();

function deliver() {
  for (const number of received.slice(0, read(output, received))) {
    [...handlers].forEach(([callback, { name }]) => signals[name] === number && callback());
  }
}

function update(name) {
  const all = [...handlers.values()];
  forwardSignal(signals[name], all.some((handler) => handler.name === name) ? input : undefined);
  watch(
    output,
    deliver,
    all.some((handler) => handler.keepsAlive),
  );
}

function handle(name, callback, keepsAlive) {
  handlers.set(callback, { name, keepsAlive });
  update(name);
}

function release(name, callback) {
  handlers.delete(callback);
  update(name);
}

const emitters = { __proto__: null };

// Makes `process` emit the event `name` for the signal of that name, if there is one, or stop doing so.
function relay(process, name, isWanted) {
  if (!Object.hasOwn(signals, name)) return;
  emitters[name] ??= () => process.emit(name, name, signals[name]);
  (isWanted ? handle : release)(name, emitters[name], false);
}

return { handle, release, relay };
