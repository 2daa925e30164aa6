'use strict';
const { Buffer } = require('buffer');
const { coded } = require('internal/errors');
const {
  Stream,
  adopt,
  isStandard,
  extend,
  destructible,
  initialize,
  construct,
  highWaterMarkOf,
  closeIfDone,
} = require('internal/stream-base');
const { nextTick } = require('native/loop');

function initializeWritable(stream, options) {
  const objectMode = Boolean(options.objectMode || options.writableObjectMode);
  stream._writableState = {
    objectMode,
    highWaterMark: highWaterMarkOf(options, objectMode),
    encoding: options.defaultEncoding ?? 'utf8',
    decodeStrings: options.decodeStrings !== false,
    queue: [],
    length: 0,
    corked: 0,
    callbacks: [],
    writing: false,
    isPumping: false,
    isSettleDue: false,
    needDrain: false,
    ended: false,
    finalizing: false,
    finished: false,
  };
  initialize(stream, options, ['write', 'writev', 'final']);
  construct(stream, stream._writableState, 'writing', pump);
}

function Writable(options = {}) {
  if (!(this instanceof Writable)) return new Writable(options);
  initializeWritable(this, options);
}

// Hands queued chunks to `_write`, one at a time. It loops, so that writes which finish at once do not recurse.
function pump(stream, state) {
  if (state.isPumping) return;
  state.isPumping = true;
  try {
    while (!state.writing && state.corked === 0 && state.queue.length > 0 && !stream.destroyed) {
      const { chunk, encoding, size, callback } = state.queue.shift();
      state.writing = true;
      stream._write(chunk, encoding, (error) => {
        state.writing = false;
        state.length -= size;
        if (callback) state.callbacks.push(() => callback(error ?? null));
        if (error) stream.destroy(error);
        pump(stream, state);
      });
    }
  } finally {
    state.isPumping = false;
  }
  if (state.isSettleDue || (!state.needDrain && !state.ended && state.callbacks.length === 0)) return;
  state.isSettleDue = true;
  nextTick(settle, stream, state);
}

// Tells the writer what has become of its writes.
function settle(stream, state) {
  state.isSettleDue = false;
  state.callbacks.splice(0).forEach((callback) => callback());
  if (state.writing || state.queue.length > 0 || stream.destroyed) return;
  if (state.ended && !state.finalizing) {
    state.finalizing = true;
    stream._finish((error) =>
      error
        ? stream.destroy(error)
        : nextTick(() => {
            state.finished = true;
            stream.emit('finish');
            closeIfDone(stream);
          }),
    );
  } else if (state.needDrain && !state.ended) {
    state.needDrain = false;
    stream.emit('drain');
  }
}

const writing = {
  get writable() {
    return !this.destroyed && !this._writableState.ended;
  },
  set writable(value) {
    Object.defineProperty(this, 'writable', { value, writable: true });
  },
  get writableEnded() {
    return this._writableState.ended;
  },
  get writableFinished() {
    return this._writableState.finished;
  },
  get writableLength() {
    return this._writableState.length;
  },
  get writableNeedDrain() {
    return this._writableState.needDrain;
  },
  get writableCorked() {
    return this._writableState.corked;
  },
  get writableObjectMode() {
    return this._writableState.objectMode;
  },
  get writableHighWaterMark() {
    return this._writableState.highWaterMark;
  },

  _write(chunk, encoding, done) {
    if (!this._writev) throw coded(Error, 'ERR_METHOD_NOT_IMPLEMENTED', 'The _write() method is not implemented');
    this._writev([{ chunk, encoding }], done);
  },

  _finish(done) {
    if (this._final) this._final(done);
    else done();
  },

  write(given, ...rest) {
    const state = this._writableState;
    const callback = typeof rest.at(-1) === 'function' ? rest.pop() : undefined;
    if (state.ended || this.destroyed) {
      const error = state.ended
        ? coded(Error, 'ERR_STREAM_WRITE_AFTER_END', 'write after end')
        : coded(Error, 'ERR_STREAM_DESTROYED', 'Cannot call write after a stream was destroyed');
      if (callback) nextTick(callback, error);
      this.destroy(error);
      return false;
    }
    const isKept = state.objectMode || (typeof given === 'string' && !state.decodeStrings);
    const encoding = rest[0] ?? state.encoding;
    const chunk = isKept || Buffer.isBuffer(given) ? given : Buffer.from(given, encoding);
    const size = state.objectMode ? 1 : chunk.length;
    state.length += size;
    const hasRoom = state.length < state.highWaterMark;
    state.needDrain ||= !hasRoom;
    state.queue.push({ chunk, encoding: isKept ? encoding : 'buffer', size, callback });
    pump(this, state);
    return hasRoom;
  },

  end(...values) {
    if (typeof values.at(-1) === 'function') this.once('finish', values.pop());
    if (values[0] !== undefined && values[0] !== null) this.write(...values);
    pump(this, Object.assign(this._writableState, { ended: true, corked: 0 }));
    return this;
  },

  cork() {
    this._writableState.corked++;
  },

  uncork() {
    this._writableState.corked = Math.max(0, this._writableState.corked - 1);
    pump(this, this._writableState);
  },

  setDefaultEncoding(encoding) {
    this._writableState.encoding = encoding;
    return this;
  },
};

extend(Writable, Stream, destructible);
extend(Writable, Stream, writing);

// A duplex stream inherits from `Readable`, and is writable all the same.
adopt(Writable, (object) => object?._writableState !== undefined || isStandard(object));

return { Writable, initializeWritable, writing };
