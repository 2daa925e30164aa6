'use strict';
const { aborted } = require('internal/errors');

// A promise for `value`, once the timer that `start` sets has fired.
function after(start, value, { signal, ref = true } = {}) {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw aborted(signal);
    const timer = start(() => {
      signal?.removeEventListener('abort', cancel);
      resolve(value);
    });
    function cancel() {
      timer.close();
      reject(aborted(signal));
    }
    if (!ref) timer.unref();
    signal?.addEventListener('abort', cancel);
  });
}

const promises = {
  setTimeout: (delay, value, options) => after((fire) => setTimeout(fire, delay), value, options),
  setImmediate: (value, options) => after(setImmediate, value, options),
  scheduler: {
    wait: (delay, options) => promises.setTimeout(delay, undefined, options),
    yield: () => after(setImmediate),
  },

  async *setInterval(delay, value, options) {
    for (;;) yield promises.setTimeout(delay, value, options);
  },
};

return { setTimeout, setInterval, setImmediate, clearTimeout, clearInterval, clearImmediate, promises };
