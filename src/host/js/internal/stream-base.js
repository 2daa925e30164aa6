// What readable and writable streams share: how they end.
'use strict';
const EventEmitter = require('events');
const { nextTick } = require('native/loop');

const errors = () => require('internal/errors');

// The stream classes are functions, since older code calls them on objects of its own.
function Stream() {
  EventEmitter.call(this);
}

function extend(Class, Parent, members) {
  Object.setPrototypeOf(Class, Parent);
  Object.setPrototypeOf(Class.prototype, Parent.prototype);
  Object.defineProperties(Class.prototype, Object.getOwnPropertyDescriptors(members));
}

const isStandard = (stream) => stream instanceof require('tty').WriteStream;

extend(Stream, EventEmitter, {
  // For the oldest kind of stream, which only emits `data` and `end`.
  pipe(target, { end = true } = {}) {
    this.on('data', (chunk) => target.writable && target.write(chunk) === false && this.pause?.());
    this.once('end', () => end && !isStandard(target) && target.end());
    target.on('drain', () => this.readable && this.resume?.());
    target.emit('pipe', this);
    return target;
  },
});

// Makes `instanceof Class` hold for some objects that do not inherit from it.
function adopt(Class, isAdopted) {
  Object.defineProperty(Class, Symbol.hasInstance, {
    value(object) {
      return Function.prototype[Symbol.hasInstance].call(this, object) || (this === Class && isAdopted(object));
    },
  });
}

adopt(Stream, isStandard);

const destructible = {
  destroyed: false,
  closed: false,
  errored: null,
  _destroy(error, done) {
    done(error);
  },

  destroy(reason) {
    if (this.destroyed) return this;
    this.destroyed = true;
    this.errored = reason ?? null;
    this._destroy(this.errored, (error) =>
      nextTick(() => {
        this.closed = true;
        if (error) this.emit('error', error);
        this.emit('close');
      }),
    );
    return this;
  },
};

// Takes the named hooks from the options.
function initialize(stream, options, hooks) {
  Stream.call(stream);
  for (const name of [...hooks, 'destroy']) {
    if (typeof options[name] === 'function') stream[`_${name}`] = options[name];
  }
  if (options.construct) stream._construct = options.construct;
  if (options.autoDestroy === false) stream._staysOpen = true;
  options.signal?.addEventListener('abort', () => stream.destroy(errors().aborted(options.signal)));
}

// Runs any `_construct` hook, once for both sides. Until it is done, `state[busy]` holds up that side.
function construct(stream, state, busy, proceed) {
  if (!stream._construct) return;
  state[busy] = true;
  stream._constructed ??= new Promise((resolve) => nextTick(() => stream._construct(resolve)));
  stream._constructed.then((error) => {
    state[busy] = false;
    nextTick(() => (error ? stream.destroy(error) : proceed(stream, state)));
  });
}

const highWaterMarkOf = (options, objectMode) => options.highWaterMark ?? (objectMode ? 16 : 1 << 16);

// Closes a stream once each of its sides is done.
function closeIfDone(stream) {
  if (stream.readableEnded !== false && stream.writableFinished !== false && !stream._staysOpen) stream.destroy();
}

// Calls back once the stream is done or has failed, and gives a function that cancels that.
function finished(stream, options, callback = options) {
  const reads = options.readable ?? stream.readableEnded !== undefined;
  const writes = options.writable ?? stream.write !== undefined;
  const waiting = new Set(
    [reads && !stream.readableEnded && 'end', writes && !stream.writableFinished && 'finish'].filter(Boolean),
  );
  const early = () => errors().coded(Error, 'ERR_STREAM_PREMATURE_CLOSE', 'Premature close');
  let isOver = false;
  const report = (error) => {
    if (!isOver) nextTick(callback, error);
    isOver = true;
  };
  const listeners = {
    end: () => waiting.delete('end') && waiting.size === 0 && report(),
    finish: () => waiting.delete('finish') && waiting.size === 0 && report(),
    error: report,
    close: () => report(stream.errored ?? (waiting.size > 0 ? early() : undefined)),
  };
  Object.entries(listeners).forEach((entry) => stream.on(...entry));
  if (stream.closed || waiting.size === 0) listeners.close();
  return () => Object.entries(listeners).forEach((entry) => stream.removeListener(...entry));
}

return {
  Stream,
  adopt,
  extend,
  destructible,
  initialize,
  construct,
  isStandard,
  highWaterMarkOf,
  closeIfDone,
  finished,
};
