'use strict';
const errors = () => require('internal/errors');

// It is a function and not a class, since older code calls it on an object of its own, or only inherits from it.
function EventEmitter() {
  if (!Object.hasOwn(this, '_events')) this._events = { __proto__: null };
}

const errorMonitor = Symbol('events.errorMonitor');
const NONE = [];
const unwrap = (listener) => listener.listener ?? listener;

// An event's array only ever grows or is replaced, so an emission can go on using the one that it began with.
const listenersOf = (emitter, name) => emitter._events?.[name] ?? NONE;

function checked(listener) {
  return typeof listener === 'function' ? listener : errors().wrongType('listener', 'of type function', listener);
}

function add(emitter, name, listener, isFirst) {
  checked(listener);
  const events = (emitter._events ??= { __proto__: null });
  if (events.newListener) emitter.emit('newListener', name, unwrap(listener));
  if (isFirst || !events[name]) events[name] = [listener, ...listenersOf(emitter, name)];
  else events[name].push(listener);
  return emitter;
}

function onlyOnce(emitter, name, listener) {
  let isSpent = false;
  function wrapper(...values) {
    if (isSpent) return undefined;
    isSpent = true;
    emitter.removeListener(name, wrapper);
    return listener.apply(emitter, values);
  }
  wrapper.listener = checked(listener);
  return wrapper;
}

function unhandled(error) {
  if (error instanceof Error) return error;
  const message = `Unhandled error. (${require('native/console').inspect(error)})`;
  return Object.assign(errors().coded(Error, 'ERR_UNHANDLED_ERROR', message), { context: error });
}

const methods = Object.assign(EventEmitter.prototype, {
  addListener(name, listener) {
    return add(this, name, listener, false);
  },
  prependListener(name, listener) {
    return add(this, name, listener, true);
  },
  once(name, listener) {
    return this.on(name, onlyOnce(this, name, listener));
  },
  prependOnceListener(name, listener) {
    return this.prependListener(name, onlyOnce(this, name, listener));
  },
  listeners(name) {
    return listenersOf(this, name).map(unwrap);
  },
  rawListeners(name) {
    return [...listenersOf(this, name)];
  },
  eventNames() {
    return Reflect.ownKeys(this._events ?? {});
  },
  getMaxListeners() {
    return this._maxListeners ?? EventEmitter.defaultMaxListeners;
  },

  setMaxListeners(count) {
    this._maxListeners = count;
    return this;
  },

  listenerCount(name, listener) {
    const all = listenersOf(this, name);
    return (listener ? all.filter((known) => unwrap(known) === listener) : all).length;
  },

  emit(name, ...values) {
    const listeners = listenersOf(this, name);
    const count = listeners.length;
    if (name === 'error') {
      if (this._events?.[errorMonitor]) this.emit(errorMonitor, ...values);
      if (count === 0) throw unhandled(values[0]);
    }
    for (let index = 0; index < count; index++) listeners[index].apply(this, values);
    return count > 0;
  },

  removeListener(name, listener) {
    checked(listener);
    const all = listenersOf(this, name);
    const index = all.findLastIndex((known) => known === listener || known.listener === listener);
    if (index < 0) return this;
    if (all.length === 1) delete this._events[name];
    else this._events[name] = all.toSpliced(index, 1);
    if (this._events.removeListener) this.emit('removeListener', name, unwrap(all[index]));
    return this;
  },

  removeAllListeners(...names) {
    for (const name of names.length > 0 ? names : this.eventNames()) {
      listenersOf(this, name)
        .toReversed()
        .forEach((listener) => this.removeListener(name, listener));
    }
    return this;
  },
});
methods.on = methods.addListener;
methods.off = methods.removeListener;

// Listens to an emitter or an EventTarget, and gives the function that stops doing so.
function subscribe(source, signal, name, receive, fail) {
  const [add, remove] = source.on ? ['on', 'removeListener'] : ['addEventListener', 'removeEventListener'];
  const abort = () => fail(errors().aborted(signal));
  if (signal?.aborted) throw errors().aborted(signal);
  source[add](name, receive);
  if (source.on && name !== 'error') source.on('error', fail);
  signal?.addEventListener('abort', abort);
  return () => {
    source[remove](name, receive);
    source[remove]('error', fail);
    signal?.removeEventListener('abort', abort);
  };
}

function once(source, name, { signal } = {}) {
  return new Promise((resolve, reject) => {
    const stop = subscribe(
      source,
      signal,
      name,
      (...values) => {
        stop();
        resolve(values);
      },
      (error) => {
        stop();
        reject(error);
      },
    );
  });
}

// The source is paused while more than `highWaterMark` events wait. `firstOnly` yields each event's first value.
function on(source, name, { signal, close = [], highWaterMark = Infinity, firstOnly = false } = {}) {
  const [queued, waiting] = [[], []];
  let [isDone, isPaused, failure] = [false, false, undefined];

  function receive(...values) {
    const value = firstOnly ? values[0] : values;
    if (waiting.length > 0) waiting.shift().resolve({ value, done: false });
    else if (queued.push(value) > highWaterMark && !isPaused) {
      isPaused = true;
      source.pause();
    }
  }

  function finish() {
    isDone = true;
    stop();
    close.forEach((event) => source.removeListener(event, finish));
    waiting.splice(0).forEach(({ resolve }) => resolve({ value: undefined, done: true }));
  }

  function fail(error) {
    if (waiting.length > 0) waiting.shift().reject(error);
    else failure = { error };
    finish();
  }

  const stop = subscribe(source, signal, name, receive, fail);
  close.forEach((event) => source.on(event, finish));
  return {
    [Symbol.asyncIterator]() {
      return this;
    },

    next() {
      if (queued.length > 0) return Promise.resolve({ value: queued.shift(), done: false });
      if (failure) {
        const { error } = failure;
        failure = undefined;
        return Promise.reject(error);
      }
      if (isDone) return Promise.resolve({ value: undefined, done: true });
      if (isPaused) source.resume();
      isPaused = false;
      return new Promise((resolve, reject) => waiting.push({ resolve, reject }));
    },

    return(value) {
      finish();
      return Promise.resolve({ value, done: true });
    },
  };
}

function addAbortListener(signal, listener) {
  if (signal.aborted) Promise.resolve().then(() => listener());
  else signal.addEventListener('abort', listener, { once: true });
  return { [Symbol.dispose]: () => signal.removeEventListener('abort', listener) };
}

return Object.assign(EventEmitter, {
  errorMonitor,
  addAbortListener,
  getMaxListeners: (emitter) => emitter.getMaxListeners?.() ?? EventEmitter.defaultMaxListeners,
  EventEmitter,
  once,
  on,
  defaultMaxListeners: 10,
  getEventListeners: (emitter, name) => emitter.listeners(name),
  listenerCount: (emitter, name) => emitter.listenerCount(name),
  setMaxListeners: (count, ...emitters) => emitters.forEach((emitter) => emitter.setMaxListeners?.(count)),
});
