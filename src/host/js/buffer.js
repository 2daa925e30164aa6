'use strict';
const native = require('native/encoding');
const { coded, wrongType, expectType, expectInteger, outOfRange } = require('internal/errors');

const { copy } = native;
const MAX_LENGTH = 2 ** 31 - 1;
const INSPECTED_BYTES = 50;
const fillBytes = Uint8Array.prototype.fill;

// Instances are made by this class. `Buffer` itself must be callable without `new`.
class Bytes extends Uint8Array {}

function Buffer(value, ...rest) {
  return typeof value === 'number' ? Buffer.alloc(value) : Buffer.from(value, ...rest);
}

Buffer.prototype = Bytes.prototype;
Buffer.prototype.constructor = Buffer;
Object.setPrototypeOf(Buffer, Uint8Array);
Object.defineProperty(Buffer, Symbol.species, { value: Bytes, configurable: true });

const encode = (text, encoding) => native.encode(text, encoding, Bytes.prototype);
const isArrayBuffer = (value) => value instanceof ArrayBuffer || value instanceof SharedArrayBuffer;

Object.assign(Buffer, {
  poolSize: 8192,
  compare: native.compare,
  isBuffer: (value) => value instanceof Bytes,
  isEncoding: (name) => typeof name === 'string' && name !== '' && native.normalize(name) !== undefined,
  allocUnsafe: (size) => Buffer.alloc(size),
  allocUnsafeSlow: (size) => Buffer.alloc(size),

  alloc(size, fill, encoding) {
    const buffer = new Bytes(expectInteger('size', Math.trunc(expectType('size', 'number', size)), 0, MAX_LENGTH));
    return fill === undefined ? buffer : buffer.fill(fill, encoding);
  },

  from(value, encodingOrOffset, length) {
    if (typeof value === 'string') return encode(value, typeof encodingOrOffset === 'string' && encodingOrOffset);
    if (typeof value === 'object' && value !== null) {
      if (value.length !== undefined && !(value instanceof String)) return new Bytes(value);
      if (isArrayBuffer(value)) return new Bytes(value, encodingOrOffset, length);
      if (value.type === 'Buffer') return new Bytes(value.data);
      const primitive = value[Symbol.toPrimitive]?.('string') ?? value.valueOf?.();
      if (typeof primitive === 'string') return Buffer.from(primitive, encodingOrOffset);
    }
    const expected = 'of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object';
    return wrongType('first', expected, value);
  },

  byteLength(value, encoding) {
    if (typeof value === 'string') return native.byteLength(value, encoding);
    return value?.byteLength ?? wrongType('string', 'of type string or an instance of Buffer or ArrayBuffer', value);
  },

  concat(list, length) {
    if (!Array.isArray(list)) wrongType('list', 'an instance of Array', list);
    const result = Buffer.alloc(length ?? list.reduce((sum, part) => sum + part.length, 0));
    let offset = 0;
    list.forEach((part, index) => {
      if (!(part instanceof Uint8Array)) wrongType(`list[${index}]`, 'an instance of Buffer or Uint8Array', part);
      offset += copy(part, result, offset);
    });
    return result;
  },
});

function search(buffer, value, from, encoding, isBackwards) {
  if (typeof from === 'string') [from, encoding] = [undefined, from];
  const needle =
    typeof value === 'string' ? encode(value, encoding) : typeof value === 'number' ? Uint8Array.of(value) : value;
  const start = from === undefined ? (isBackwards ? buffer.length : 0) : from < 0 ? from + buffer.length : from;
  return isBackwards && start < 0 ? -1 : native.search(buffer, needle, start, isBackwards);
}

function swap(buffer, size) {
  if (buffer.length % size !== 0) {
    throw coded(RangeError, 'ERR_INVALID_BUFFER_SIZE', `Buffer size must be a multiple of ${size * 8}-bits`);
  }
  for (let start = 0; start < buffer.length; start += size) buffer.subarray(start, start + size).reverse();
  return buffer;
}

const methods = Object.assign(Buffer.prototype, {
  toString(encoding, start, end) {
    return native.decode(this, encoding, start, end);
  },
  toJSON() {
    return { type: 'Buffer', data: Array.from(this) };
  },
  equals(other) {
    return native.compare(this, other) === 0;
  },
  slice(start, end) {
    return this.subarray(start, end);
  },
  copy(target, offset, start, end) {
    return copy(this, target, offset, start, end);
  },
  indexOf(value, from, encoding) {
    return search(this, value, from, encoding, false);
  },
  lastIndexOf(value, from, encoding) {
    return search(this, value, from, encoding, true);
  },
  includes(value, from, encoding) {
    return search(this, value, from, encoding, false) >= 0;
  },
  swap16() {
    return swap(this, 2);
  },
  swap32() {
    return swap(this, 4);
  },
  swap64() {
    return swap(this, 8);
  },

  compare(other, otherStart, otherEnd, start, end) {
    if (arguments.length === 1) return native.compare(this, other);
    return native.compare(this.subarray(start, end), other.subarray(otherStart, otherEnd));
  },

  write(text, ...rest) {
    const encoding = typeof rest.at(-1) === 'string' ? rest.pop() : rest[2];
    const [offset = 0, length = Infinity] = rest;
    const bytes = encode(expectType('string', 'string', text), encoding);
    let count = Math.min(bytes.length, length, this.length - expectInteger('offset', offset, 0, this.length));
    // A character is written whole or not at all.
    const name = count < bytes.length && native.normalize(encoding);
    if (name === 'utf16le') count &= ~1;
    while (name === 'utf8' && (bytes[count] & 0xc0) === 0x80) count--;
    return copy(bytes, this, offset, 0, count);
  },

  fill(value, ...rest) {
    const encoding = typeof rest.at(-1) === 'string' ? rest.pop() : undefined;
    const pattern = typeof value === 'string' ? encode(value, encoding) : value;
    if (!(pattern instanceof Uint8Array) || pattern.length === 0) return fillBytes.call(this, +value, ...rest);
    const range = this.subarray(...rest);
    for (let done = copy(pattern, range, 0); done < range.length; done *= 2) range.copyWithin(done, 0, done);
    return this;
  },

  [Symbol.for('nodejs.util.inspect.custom')]() {
    const [digits, left] = [this.toString('hex', 0, INSPECTED_BYTES), this.length - INSPECTED_BYTES];
    const more = left > 0 ? ` ... ${left} more byte${left > 1 ? 's' : ''}` : '';
    return `<Buffer ${digits.replace(/..(?!$)/g, '$& ')}${more}>`;
  },
});
methods.toLocaleString = methods.toString;

for (const encoding of ['ascii', 'base64', 'base64url', 'latin1', 'hex', 'ucs2', 'utf8']) {
  methods[`${encoding}Slice`] = function (start, end) {
    return native.decode(this, encoding, start, end);
  };
  methods[`${encoding}Write`] = function (text, offset, length) {
    return methods.write.call(this, text, offset, length, encoding);
  };
}

function checkOffset(buffer, offset, size) {
  if (buffer[offset] !== undefined && buffer[offset + size - 1] !== undefined) return;
  if (buffer.length >= size) expectInteger('offset', offset, 0, buffer.length - size);
  throw coded(RangeError, 'ERR_BUFFER_OUT_OF_BOUNDS', 'Attempt to access memory outside buffer bounds');
}

// Numbers of a fixed size pass through this, a byte at a time.
const scratch = new Uint8Array(8);

function defineAccessors(name, read, write) {
  for (const spelling of [name, name.replace('UInt', 'Uint')]) {
    methods[`read${spelling}`] = read;
    methods[`write${spelling}`] = write;
  }
}

function defineFixed(name, Class, least, most) {
  const [cell, size] = [new Class(scratch.buffer), Class.BYTES_PER_ELEMENT];
  for (const [suffix, flip] of size === 1
    ? [['', 0]]
    : [
        ['LE', 0],
        ['BE', size - 1],
      ]) {
    defineAccessors(
      name + suffix,
      function (offset = 0) {
        checkOffset(this, offset, size);
        for (let index = 0; index < size; index++) scratch[index ^ flip] = this[offset + index];
        return cell[0];
      },
      function (value, offset = 0) {
        if (value < least || value > most) outOfRange('value', `>= ${least} and <= ${most}`, value);
        checkOffset(this, offset, size);
        cell[0] = value;
        for (let index = 0; index < size; index++) this[offset + index] = scratch[index ^ flip];
        return offset + size;
      },
    );
  }
}

function defineVariable(name, isSigned, isBig) {
  const place = (offset, size, index) => offset + (isBig ? size - 1 - index : index);
  defineAccessors(
    name,
    function (offset, size) {
      checkOffset(this, offset, expectInteger('byteLength', size, 1, 6));
      let value = 0;
      for (let index = size - 1; index >= 0; index--) value = value * 256 + this[place(offset, size, index)];
      return isSigned && value >= 256 ** size / 2 ? value - 256 ** size : value;
    },
    function (value, offset, size) {
      checkOffset(this, offset, expectInteger('byteLength', size, 1, 6));
      const least = isSigned ? -(256 ** size) / 2 : 0;
      expectInteger('value', Math.trunc(value), least, least + 256 ** size - 1);
      for (let index = 0; index < size; index++) this[place(offset, size, index)] = Math.floor(value / 256 ** index);
      return offset + size;
    },
  );
}

defineFixed('UInt8', Uint8Array, 0, 0xff);
defineFixed('UInt16', Uint16Array, 0, 0xffff);
defineFixed('UInt32', Uint32Array, 0, 0xffffffff);
defineFixed('Int8', Int8Array, -0x80, 0x7f);
defineFixed('Int16', Int16Array, -0x8000, 0x7fff);
defineFixed('Int32', Int32Array, -0x80000000, 0x7fffffff);
defineFixed('BigUInt64', BigUint64Array, 0n, 2n ** 64n - 1n);
defineFixed('BigInt64', BigInt64Array, -(2n ** 63n), 2n ** 63n - 1n);
defineFixed('Float', Float32Array, -Infinity, Infinity);
defineFixed('Double', Float64Array, -Infinity, Infinity);
for (const name of ['UIntLE', 'UIntBE', 'IntLE', 'IntBE']) defineVariable(name, name[0] === 'I', name.endsWith('BE'));

return {
  Buffer,
  kMaxLength: MAX_LENGTH,
  INSPECT_MAX_BYTES: INSPECTED_BYTES,
  constants: { MAX_LENGTH, MAX_STRING_LENGTH: 2 ** 29 - 24 },
  isUtf8: native.isUtf8,
  isAscii: (bytes) => bytes.every((byte) => byte < 0x80),
  get atob() {
    return require('internal/encoding').atob;
  },
  get btoa() {
    return require('internal/encoding').btoa;
  },
};
