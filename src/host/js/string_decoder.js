// Decodes a series of chunks, keeping back the bytes of a character that a chunk cuts short.
'use strict';
const { normalize, decode } = require('native/encoding');

function unfinishedUtf8(bytes) {
  for (let count = 1; count <= Math.min(3, bytes.length); count++) {
    const byte = bytes[bytes.length - count];
    if ((byte & 0xc0) !== 0x80) return byte < 0xf8 && count < Math.clz32(~byte << 24) ? count : 0;
  }
  return 0;
}

// How many of the last bytes must wait for more.
const unfinished = {
  utf8: unfinishedUtf8,
  utf16le: (bytes) => (bytes.length % 2) + ((bytes[(bytes.length & ~1) - 1] & 0xfc) === 0xd8 ? 2 : 0),
  base64: (bytes) => bytes.length % 3,
  base64url: (bytes) => bytes.length % 3,
};

const held = Symbol('held');

function StringDecoder(encoding) {
  this.encoding = normalize(encoding) ?? decode(new Uint8Array(), encoding);
  this[held] = [];
}

Object.assign(StringDecoder.prototype, {
  write(chunk) {
    if (typeof chunk === 'string') return chunk;
    let bytes = chunk;
    if (this[held].length > 0) {
      bytes = new Uint8Array(this[held].length + chunk.length);
      bytes.set(this[held]);
      bytes.set(chunk, this[held].length);
    }
    const end = bytes.length - (unfinished[this.encoding]?.(bytes) ?? 0);
    if (bytes !== chunk || end < bytes.length) this[held] = [...bytes.subarray(end)];
    return decode(bytes, this.encoding, 0, end);
  },

  end(chunk = '') {
    return this.write(chunk) + decode(new Uint8Array(this[held].splice(0)), this.encoding);
  },
});

return { StringDecoder };
