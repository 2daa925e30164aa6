// The web's conversions between text and bytes.
'use strict';
const native = require('native/encoding');
const errors = () => require('internal/errors');

class TextEncoder {
  get encoding() {
    return 'utf-8';
  }
  encode(text = '') {
    return native.encode(text);
  }

  encodeInto(text, target) {
    const bytes = native.encode(text.slice(0, target.length + 1));
    let written = Math.min(bytes.length, target.length);
    while ((bytes[written] & 0xc0) === 0x80) written--;
    target.set(bytes.subarray(0, written));
    return { read: native.decode(bytes, 'utf8', 0, written).length, written };
  }
}

// prettier-ignore
const labels = {
  __proto__: null,
  'utf-8': 'utf-8', utf8: 'utf-8', 'utf-16le': 'utf-16le', 'utf-16': 'utf-16le', 'utf-16be': 'utf-16be',
  latin1: 'windows-1252', ascii: 'windows-1252', 'us-ascii': 'windows-1252', 'iso-8859-1': 'windows-1252',
  'windows-1252': 'windows-1252',
};

// What Windows-1252 has at 0x80 to 0x9F, where it differs from Latin-1.
const WINDOWS_1252 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

class TextDecoder {
  #decoder;
  #isAtStart = true;
  // The bytes that have been given but not yet accounted for by text.
  #unread = [];
  // In big-endian text, the first byte of a pair that a chunk cut short.
  #odd = [];

  constructor(label = 'utf-8', { fatal = false, ignoreBOM = false } = {}) {
    const encoding = labels[`${label}`.trim().toLowerCase()];
    if (!encoding)
      throw errors().coded(RangeError, 'ERR_ENCODING_NOT_SUPPORTED', `The "${label}" encoding is not supported`);
    Object.assign(this, { encoding, fatal, ignoreBOM });
    const inner = { 'windows-1252': 'latin1', 'utf-16be': 'utf-16le' }[encoding] ?? encoding;
    this.#decoder = new (require('string_decoder').StringDecoder)(inner);
  }

  #toLittleEndian(given, isLast) {
    const { Buffer } = require('buffer');
    const bytes = Buffer.concat([Buffer.from(this.#odd), given]);
    const pairs = bytes.subarray(0, bytes.length & ~1).swap16();
    this.#odd = isLast ? [] : bytes.subarray(pairs.length);
    return isLast ? bytes : pairs;
  }

  // Bad bytes decode to U+FFFD, so text that does not encode back to its bytes has had some.
  #check(text, bytes, isLast) {
    const [given, expected] = [
      new Uint8Array(this.#unread.length + bytes.length),
      native.encode(text, this.#decoder.encoding),
    ];
    given.set(this.#unread);
    given.set(bytes, this.#unread.length);
    this.#unread = isLast ? [] : given.slice(expected.length);
    if (text.isWellFormed() && native.compare(isLast ? given : given.subarray(0, expected.length), expected) === 0)
      return;
    const message = `The encoded data was not valid for encoding ${this.encoding}`;
    throw errors().coded(TypeError, 'ERR_ENCODING_INVALID_ENCODED_DATA', message);
  }

  decode(input = new Uint8Array(), { stream = false } = {}) {
    if (input?.byteLength === undefined)
      errors().wrongType('input', 'an instance of ArrayBuffer or ArrayBufferView', input);
    const given = ArrayBuffer.isView(input)
      ? new Uint8Array(input.buffer, input.byteOffset, input.byteLength)
      : new Uint8Array(input);
    const bytes = this.encoding === 'utf-16be' ? this.#toLittleEndian(given, !stream) : given;
    const text = stream ? this.#decoder.write(bytes) : this.#decoder.end(bytes);
    if (this.encoding === 'windows-1252')
      return text.replace(/[\x80-\x9f]/g, (unit) => WINDOWS_1252[unit.charCodeAt(0) - 0x80]);
    const hasMark = this.#isAtStart && !this.ignoreBOM && text[0] === '\ufeff';
    this.#isAtStart = !stream || (this.#isAtStart && text === '');
    if (this.fatal) this.#check(text, bytes, !stream);
    return (hasMark ? text.slice(1) : text).toWellFormed();
  }
}

function invalid(message) {
  throw new (errors().DOMException)(message, 'InvalidCharacterError');
}

const btoa = (text) => native.btoa(text) ?? invalid('Invalid character');

function atob(text) {
  const isMiscounted = () => /^[A-Za-z0-9+/\t\n\f\r ]*$/.test(text);
  return (
    native.atob(text) ??
    invalid(isMiscounted() ? 'The string to be decoded is not correctly encoded.' : 'Invalid character')
  );
}

return { TextEncoder, TextDecoder, atob, btoa };
