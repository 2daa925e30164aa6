'use strict';
const { Buffer } = require('buffer');
const { openSync, readSync, writeSync, closeSync } = require('fs');
const { Readable } = require('internal/readable');
const { extend } = require('internal/stream-base');
const { Writable } = require('internal/writable');

const later = setImmediate;
const toOptions = (options) => (typeof options === 'string' ? { encoding: options } : (options ?? {}));
const STANDARD = { __proto__: null, '/dev/stdin': 0, '/dev/stdout': 1, '/dev/stderr': 2 };

// Opens the stream's file, and arranges for it to be closed.
function open(stream, path, { fd, flags, mode, autoClose = true }) {
  const shared = STANDARD[path];
  Object.assign(stream, { path, fd: fd?.fd ?? fd ?? shared });
  stream._destroy = (error, done) => {
    if (autoClose && stream.fd !== undefined && shared === undefined) {
      if (fd?.close) fd.close();
      else closeSync(stream.fd);
    }
    later(done, error);
  };
  stream.close = (callback) => {
    if (callback) stream.once('close', callback);
    if (stream.end) stream.end();
    else stream.destroy();
  };
  try {
    stream.fd ??= openSync(path, flags, mode);
    later(() => stream.destroyed || ['open', 'ready'].forEach((event) => stream.emit(event, stream.fd)));
  } catch (error) {
    stream.destroy(error);
  }
}

function ReadStream(path, given) {
  const options = toOptions(given);
  if (!(this instanceof ReadStream)) return new ReadStream(path, options);
  Readable.call(this, options);
  this.bytesRead = 0;
  this.range = { start: options.start, length: (options.end ?? Infinity) + 1 - (options.start ?? 0) };
  open(this, path, { flags: 'r', ...options });
}

extend(ReadStream, Readable, {
  _read(size) {
    later(() => this.destroyed || this._fetch(size));
  },

  _fetch(size) {
    const { start, length } = this.range;
    const chunk = Buffer.alloc(Math.min(size, length - this.bytesRead));
    let count;
    try {
      count = readSync(this.fd, chunk, 0, chunk.length, start === undefined ? null : start + this.bytesRead);
    } catch (error) {
      this.destroy(error);
      return;
    }
    this.bytesRead += count;
    this.push(count === 0 ? null : chunk.subarray(0, count));
  },
});

function WriteStream(path, given) {
  const options = toOptions(given);
  if (!(this instanceof WriteStream)) return new WriteStream(path, options);
  Writable.call(this, { ...options, defaultEncoding: options.encoding });
  this.bytesWritten = 0;
  this.start = options.start;
  open(this, path, { flags: 'w', ...options });
}

extend(WriteStream, Writable, {
  _write(chunk, _, done) {
    try {
      this.bytesWritten += writeSync(
        this.fd,
        chunk,
        0,
        chunk.length,
        this.start === undefined ? null : this.start + this.bytesWritten,
      );
    } catch (error) {
      done(error);
      return;
    }
    done();
  },

  _final(done) {
    later(done);
  },
});

return { ReadStream, WriteStream };
