'use strict';
const { Stream, extend, highWaterMarkOf, finished } = require('internal/stream-base');
const { Readable } = require('internal/readable');
const { Writable, initializeWritable, writing } = require('internal/writable');

function Duplex(options = {}) {
  if (!(this instanceof Duplex)) return new Duplex(options);
  Readable.call(this, options);
  initializeWritable(this, options);
}

extend(Duplex, Readable, writing);

// The callback of a write that waits for the readable side to be read.
const stalled = Symbol('stalled');

function Transform(options = {}) {
  if (!(this instanceof Transform)) return new Transform(options);
  Duplex.call(this, options);
  if (options.transform) this._transform = options.transform;
  if (options.flush) this._flush = options.flush;
}

// A callback that passes on the chunk that it may be given, and then calls `next` with any error.
const pushing = (stream, next) => (error, chunk) => {
  if (!error && chunk !== undefined && chunk !== null) stream.push(chunk);
  next(error);
};

extend(Transform, Duplex, {
  _write(chunk, encoding, done) {
    this._transform(
      chunk,
      encoding,
      pushing(this, (error) => {
        if (error || this._readableState.reading || this.readableLength < this.readableHighWaterMark) done(error);
        else this[stalled] = done;
      }),
    );
  },

  _read() {
    const done = this[stalled];
    this[stalled] = undefined;
    done?.();
  },

  _flush(done) {
    done();
  },

  _finish(done) {
    writing._finish.call(this, (failure) =>
      failure
        ? done(failure)
        : this._flush(
            pushing(this, (error) => {
              if (!error) this.push(null);
              done(error);
            }),
          ),
    );
  },
});

function PassThrough(options) {
  if (!(this instanceof PassThrough)) return new PassThrough(options);
  Transform.call(this, options);
}

extend(PassThrough, Transform, {
  _transform(chunk, _, done) {
    done(null, chunk);
  },
});

// A stage is a stream, or a function from the iterable before it; the first may be any iterable.
function pipeline(...values) {
  const callback = values.pop();
  const stages = Array.isArray(values[0]) && values.length === 1 ? values[0] : values;
  const streams = [];
  let isOver = false;

  function conclude(error, result) {
    if (isOver) return;
    isOver = true;
    if (error) streams.forEach((stream) => stream.destroy?.());
    callback(error, result);
  }

  function watch(stream, isLast) {
    streams.push(stream);
    finished(
      stream,
      isLast ? { readable: false } : { writable: false },
      (error) => (error || isLast) && conclude(error),
    );
    return stream;
  }

  return stages.reduce((source, stage, index) => {
    const isLast = index === stages.length - 1;
    if (typeof stage === 'function' && isLast) {
      return Promise.try(stage, source).then((result) => conclude(undefined, result), conclude);
    }
    const next = typeof stage === 'function' ? stage(source) : stage;
    if (!next.on) return watch(Readable.from(next), false);
    if (typeof stage !== 'function') source?.on('end', () => next.end()).pipe(next, { end: false });
    return watch(next, isLast);
  }, undefined);
}

const promised = (act, ...values) =>
  new Promise((resolve, reject) => {
    act(...values, (error, result) => (error ? reject(error) : resolve(result)));
  });

const promises = {
  finished: (stream, options = {}) => promised(finished, stream, options),
  // An object that is no stage holds options.
  pipeline: (...stages) =>
    promised(pipeline, ...stages.filter((stage) => Object.getPrototypeOf(stage) !== Object.prototype)),
};

return Object.assign(Stream, {
  Stream,
  Readable,
  Writable,
  Duplex,
  Transform,
  PassThrough,
  pipeline,
  finished,
  isReadable: (stream) => Boolean(stream?.readable),
  isWritable: (stream) => Boolean(stream?.writable),
  isErrored: (stream) => Boolean(stream?.errored),
  isDestroyed: (stream) => Boolean(stream?.destroyed),
  getDefaultHighWaterMark: (objectMode) => highWaterMarkOf({}, objectMode),
  promises,
});
