// Digests and random numbers. There are no ciphers or keys.
'use strict';
const { Buffer } = require('buffer');
const { coded, expectInteger } = require('internal/errors');
const native = require('native/crypto');

const toBytes = (data) =>
  ArrayBuffer.isView(data) ? Buffer.from(data.buffer, data.byteOffset, data.byteLength) : Buffer.from(data);

class Hash {
  #state;

  constructor(algorithm) {
    this.#state = native.start(algorithm.toLowerCase().replace('-', ''));
  }

  get #live() {
    if (!this.#state) throw coded(Error, 'ERR_CRYPTO_HASH_FINALIZED', 'Digest already called');
    return this.#state;
  }

  update(data, encoding) {
    native.update(this.#live, typeof data === 'string' ? data : toBytes(data), encoding);
    return this;
  }

  digest(encoding = 'buffer') {
    const bytes = native.finish(this.#live, Buffer.prototype);
    this.#state = undefined;
    return encoding === 'buffer' ? bytes : bytes.toString(encoding);
  }
}

const hash = (algorithm, data, encoding = 'hex') => new Hash(algorithm).update(data).digest(encoding);

// RFC 2104. Every digest here has blocks of this size.
const BLOCK_SIZE = 64;

class Hmac extends Hash {
  #outer;

  constructor(algorithm, secret) {
    super(algorithm);
    const given = toBytes(secret);
    const key = Buffer.concat([given.length > BLOCK_SIZE ? hash(algorithm, given, 'buffer') : given], BLOCK_SIZE);
    this.#outer = new Hash(algorithm).update(key.map((byte) => byte ^ 0x5c));
    this.update(key.map((byte) => byte ^ 0x36));
  }

  digest(encoding) {
    return this.#outer.update(super.digest()).digest(encoding);
  }
}

function getRandomValues(array) {
  native.randomize(array);
  return array;
}

function randomBytes(size, callback) {
  const bytes = getRandomValues(Buffer.alloc(size));
  return callback ? void setImmediate(callback, null, bytes) : bytes;
}

function randomFillSync(array, offset = 0, size = array.length - offset) {
  native.randomize(array.subarray(offset, offset + size));
  return array;
}

// Small draws share one system call. Gives where in the pool `size` bytes are that no other draw gets.
let [pool, unused] = [undefined, 0];
function drawFromPool(size) {
  if (unused < size) [pool, unused] = [randomBytes(4096), 4096];
  return (unused -= size);
}

function randomInt(...bounds) {
  const [least, limit] = bounds.length > 1 ? bounds : [0, bounds[0]];
  const span = expectInteger('max - min', limit - least, 1, 2 ** 48 - 1);
  for (;;) {
    // A draw from the last, partial run of the span would favour low results.
    const start = drawFromPool(6);
    const draw = pool.readUIntLE(start, 6);
    if (draw < 2 ** 48 - (2 ** 48 % span)) return least + (draw % span);
  }
}

function randomUUID() {
  const start = drawFromPool(16);
  pool[start + 6] = (pool[start + 6] & 0x0f) | 0x40;
  pool[start + 8] = (pool[start + 8] & 0x3f) | 0x80;
  const hex = pool.toString('hex', start, start + 16);
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
}

return {
  Hash,
  Hmac,
  hash,
  getRandomValues,
  randomBytes,
  randomFillSync,
  randomInt,
  randomUUID,
  createHash: (algorithm) => new Hash(algorithm),
  createHmac: (algorithm, key) => new Hmac(algorithm, key),
  getHashes: () => ['md5', 'sha1', 'sha256'],
  webcrypto: { getRandomValues, randomUUID },
};
