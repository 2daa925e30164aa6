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

extend(Stream, EventEmitter, {});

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
  if (options.autoDestroy === false) stream._staysOpen = true;
  options.signal?.addEventListener('abort', () => stream.destroy(errors().aborted(options.signal)));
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

return { Stream, extend, destructible, initialize, highWaterMarkOf, closeIfDone, finished };
