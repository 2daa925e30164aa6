'use strict';
const {
  Stream,
  extend,
  destructible,
  initialize,
  construct,
  isStandard,
  highWaterMarkOf,
  closeIfDone,
  finished,
} = require('internal/stream-base');
const { nextTick } = require('native/loop');

const buffers = () => require('buffer').Buffer;

function Readable(options = {}) {
  if (!(this instanceof Readable)) return new Readable(options);
  const objectMode = Boolean(options.objectMode || options.readableObjectMode);
  this._readableState = {
    objectMode,
    highWaterMark: highWaterMarkOf(options, objectMode),
    chunks: [],
    length: 0,
    decoder: null,
    pipes: new Map(),
    flowing: null,
    paused: false,
    reading: false,
    isInsideRead: false,
    isUpdateDue: false,
    ended: false,
    endEmitted: false,
  };
  initialize(this, options, ['read']);
  construct(this, this._readableState, 'reading', update);
  if (options.encoding) this.setEncoding(options.encoding);
}

const sizeOf = (state, chunk) => (state.objectMode ? 1 : chunk.length);

// Asks the source for more, unless it has been asked or enough is waiting.
function request(stream, state, wanted = state.highWaterMark) {
  if (state.reading || state.ended || stream.destroyed || (state.length > 0 && state.length >= wanted)) return;
  state.reading = state.isInsideRead = true;
  try {
    stream._read(state.highWaterMark);
  } catch (error) {
    stream.destroy(error);
  }
  state.isInsideRead = false;
}

// Moves data and announces it, in a tick of its own.
function update(stream, state) {
  if (state.isUpdateDue) return;
  state.isUpdateDue = true;
  nextTick(() => {
    state.isUpdateDue = false;
    if (stream.destroyed || state.endEmitted) return;
    while (state.flowing && !stream.destroyed && stream.read() !== null);
    if (stream.listenerCount('readable') === 0) return;
    if (state.length > 0 || state.ended) stream.emit('readable');
    request(stream, state);
  });
}

function take(state, count) {
  const parts = [];
  for (let left = count; left > 0; left -= sizeOf(state, parts.at(-1))) {
    const chunk = state.chunks.shift();
    if (sizeOf(state, chunk) > left) state.chunks.unshift(chunk.slice(left));
    parts.push(sizeOf(state, chunk) > left ? chunk.slice(0, left) : chunk);
  }
  state.length -= count;
  return parts.length === 1 ? parts[0] : state.decoder ? parts.join('') : buffers().concat(parts);
}

function store(state, chunk, method) {
  if (sizeOf(state, chunk) > 0) state.chunks[method](chunk);
  state.length += sizeOf(state, chunk);
}

function convert(state, chunk, encoding) {
  if (state.objectMode) return chunk;
  const bytes = buffers().isBuffer(chunk) ? chunk : buffers().from(chunk ?? '', encoding);
  return state.decoder?.write(bytes) ?? bytes;
}

function end(stream, state) {
  if (state.endEmitted || state.length > 0 || stream.destroyed) return;
  state.endEmitted = true;
  stream.emit('end');
  closeIfDone(stream);
}

// A stream of what `expand` gives for each chunk, up to the one after which `isDone`.
function derive(source, expand, isDone) {
  async function* chunks() {
    for await (const chunk of source) {
      yield* await expand(chunk);
      if (isDone?.()) return;
    }
  }
  return Readable.from(chunks());
}

extend(Readable, Stream, destructible);
extend(Readable, Stream, {
  get readable() {
    return !this.destroyed && !this._readableState.endEmitted;
  },
  set readable(value) {
    Object.defineProperty(this, 'readable', { value, writable: true });
  },
  get readableEnded() {
    return this._readableState.endEmitted;
  },
  get readableFlowing() {
    return this._readableState.flowing;
  },
  get readableLength() {
    return this._readableState.length;
  },
  get readableObjectMode() {
    return this._readableState.objectMode;
  },
  get readableHighWaterMark() {
    return this._readableState.highWaterMark;
  },
  get readableEncoding() {
    return this._readableState.decoder?.encoding ?? null;
  },

  _read() {
    throw require('internal/errors').coded(
      Error,
      'ERR_METHOD_NOT_IMPLEMENTED',
      'The _read() method is not implemented',
    );
  },
  isPaused() {
    return this._readableState.paused;
  },

  push(given, encoding) {
    const state = this._readableState;
    state.reading = false;
    if (given === null) {
      if (state.decoder && !state.ended) store(state, state.decoder.end(), 'push');
      state.ended = true;
    } else if (!this.destroyed) {
      const chunk = convert(state, given, encoding);
      const isDirect = state.flowing && state.length === 0 && !state.isInsideRead && this.listenerCount('data') > 0;
      if (isDirect && sizeOf(state, chunk) > 0) this.emit('data', chunk);
      else store(state, chunk, 'push');
    }
    update(this, state);
    return !state.ended && (state.length < state.highWaterMark || state.length === 0);
  },

  unshift(chunk, encoding) {
    const state = this._readableState;
    store(state, state.decoder && typeof chunk === 'string' ? chunk : convert(state, chunk, encoding), 'unshift');
    update(this, state);
  },

  read(size) {
    const state = this._readableState;
    request(this, state, Math.max(state.highWaterMark, size ?? 0));
    const wanted = state.objectMode
      ? Math.min(size ?? 1, 1)
      : (size ?? (state.flowing ? state.chunks[0]?.length : state.length));
    const count = wanted <= state.length ? wanted : state.ended ? state.length : 0;
    const chunk = count > 0 ? take(state, count) : null;
    if (state.length === 0 && state.ended) nextTick(end, this, state);
    if (chunk !== null) this.emit('data', chunk);
    return chunk;
  },

  setEncoding(encoding) {
    const state = this._readableState;
    state.decoder = new (require('string_decoder').StringDecoder)(encoding);
    state.length = 0;
    state.chunks
      .splice(0)
      .forEach((chunk) => store(state, state.objectMode ? chunk : state.decoder.write(chunk), 'push'));
    return this;
  },

  on(name, listener) {
    const state = this._readableState;
    Stream.prototype.on.call(this, name, listener);
    if (name === 'data' && state.flowing !== false) this.resume();
    if (name === 'readable') {
      state.flowing = false;
      update(this, state);
    }
    return this;
  },

  addListener(name, listener) {
    return this.on(name, listener);
  },

  resume() {
    const state = this._readableState;
    if (state.flowing) return this;
    Object.assign(state, { flowing: this.listenerCount('readable') === 0, paused: false });
    this.emit('resume');
    update(this, state);
    return this;
  },

  pause() {
    const wasPaused = this.isPaused();
    Object.assign(this._readableState, { flowing: false, paused: true });
    if (!wasPaused) this.emit('pause');
    return this;
  },

  pipe(target, { end: shouldEnd = true } = {}) {
    const { pipes } = this._readableState;
    const pipe = { isFull: false };
    const links = [
      [
        this,
        'data',
        (chunk) => {
          pipe.isFull = target.write(chunk) === false;
          if (pipe.isFull) this.pause();
        },
      ],
      [
        target,
        'drain',
        () => {
          pipe.isFull = false;
          if (![...pipes.values()].some(({ isFull }) => isFull)) this.resume();
        },
      ],
      [this, 'end', () => shouldEnd && !isStandard(target) && target.end()],
      [target, 'close', () => this.unpipe(target)],
    ];
    links.forEach(([emitter, name, listener]) => emitter.on(name, listener));
    pipes.set(target, Object.assign(pipe, { links }));
    target.emit('pipe', this);
    this.resume();
    return target;
  },

  unpipe(only) {
    const { pipes } = this._readableState;
    for (const [target, { links }] of pipes) {
      if (only && only !== target) continue;
      links.forEach(([emitter, name, listener]) => emitter.removeListener(name, listener));
      pipes.delete(target);
      target.emit('unpipe', this);
    }
    return pipes.size === 0 ? this.pause() : this;
  },

  async *[Symbol.asyncIterator]() {
    let [wake, outcome] = [() => {}, undefined];
    this.on('readable', () => wake());
    finished(this, { writable: false }, (error) => wake((outcome = { error })));
    try {
      for (;;) {
        const chunk = this.destroyed ? null : this.read();
        if (chunk !== null) yield chunk;
        else if (outcome?.error) throw outcome.error;
        else if (outcome) return;
        else
          await new Promise((resolve) => {
            wake = resolve;
          });
      }
    } finally {
      if (!outcome) this.destroy();
    }
  },

  toArray() {
    return Array.fromAsync(this);
  },

  async forEach(visit) {
    for await (const chunk of this) await visit(chunk);
  },

  async reduce(combine, ...total) {
    for await (const chunk of this) total[0] = total.length > 0 ? await combine(total[0], chunk) : chunk;
    return total[0];
  },

  async find(test) {
    return (await this.filter(test).take(1).toArray())[0];
  },
  async some(test) {
    return (await this.filter(test).take(1).toArray()).length > 0;
  },
  async every(test) {
    return !(await this.some(async (chunk) => !(await test(chunk))));
  },

  flatMap(expand) {
    return derive(this, expand);
  },
  map(change) {
    return derive(this, async (chunk) => [await change(chunk)]);
  },
  filter(test) {
    return derive(this, async (chunk) => ((await test(chunk)) ? [chunk] : []));
  },
  drop(count) {
    return derive(this, (chunk) => (count-- > 0 ? [] : [chunk]));
  },
  take(count) {
    return derive(
      this,
      (chunk) => (count-- > 0 ? [chunk] : []),
      () => count <= 0,
    );
  },
});

Readable.from = (source, options) => {
  const items = typeof source === 'string' || source instanceof Uint8Array ? [source] : source;
  const iterator = (async function* () {
    yield* items;
  })();
  return new Readable({
    objectMode: true,
    highWaterMark: 1,
    ...options,
    read() {
      iterator.next().then(
        ({ value, done }) => nextTick(() => this.push(done ? null : value)),
        (error) => this.destroy(error),
      );
    },
    destroy(error, done) {
      iterator.return().then(() => done(error), done);
    },
  });
};

return { Readable };
