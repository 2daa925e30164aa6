// Deep equality, strict or loose, and the partial kind in which the first value may have more than the second.
'use strict';
const { classOf, namedKeys } = require('native/console');
const { compare } = require('native/encoding');
const { types } = require('util');

const isObject = (value) => typeof value === 'object' && value !== null;
const tagOf = (value) => Object.prototype.toString.call(value);
const isPlain = (object) => Object.getPrototypeOf(object) === Object.prototype && classOf(object) === 'Object';
const isEnumerable = (object, key) => Object.prototype.propertyIsEnumerable.call(object, key);
const bytesOf = (value) =>
  value.buffer ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength) : new Uint8Array(value);

class Comparison {
  // The objects being compared further up, each with its depth, for each side.
  #ancestors = [new Map(), new Map()];

  constructor(isStrict, isPartial) {
    this.isStrict = isStrict;
    this.isPartial = isPartial;
  }

  equal(a, b) {
    if (Object.is(a, b)) return true;
    if (!isObject(a) || !isObject(b)) return !this.isStrict && !isObject(a) && !isObject(b) && a == b;
    if (tagOf(a) !== tagOf(b)) return false;
    if (this.isStrict && !this.isPartial && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
    const [left, right] = this.#ancestors;
    if (left.has(a) && right.has(b)) return left.get(a) === right.get(b);
    const depth = Math.max(left.size, right.size);
    left.set(a, depth);
    right.set(b, depth);
    const result = (isPlain(a) || this.#sameContents(a, b)) && this.#sameProperties(a, b);
    left.delete(a);
    right.delete(b);
    return result;
  }

  #sameSize(actual, expected) {
    return this.isPartial ? actual >= expected : actual === expected;
  }

  #sameContents(a, b) {
    if (Array.isArray(a)) return this.isPartial ? this.#hasSubsequence(a, b) : this.#sameElements(a, b);
    if (a instanceof Error) {
      const names = ['name', 'message', 'cause', 'errors'].filter((name) => !this.isPartial || b[name]);
      return names.every((name) => this.equal(a[name], b[name]));
    }
    if (types.isTypedArray(a)) {
      if (a.length !== b.length) return false;
      return compare(bytesOf(a), bytesOf(b)) === 0 || a.every((value, index) => this.equal(value, b[index]));
    }
    if (types.isAnyArrayBuffer(a) || types.isDataView(a)) return compare(bytesOf(a), bytesOf(b)) === 0;
    switch (classOf(a)) {
      case 'Date':
        return Object.is(a.getTime(), b.getTime());
      case 'RegExp':
        return a.source === b.source && a.flags === b.flags && a.lastIndex === b.lastIndex;
      case 'Map':
      case 'Set':
        return this.#sameSize(a.size, b.size) && this.#sameEntries(a, b);
      case 'WeakMap':
      case 'WeakSet':
      case 'Promise':
        return false;
    }
    if (tagOf(a) === '[object Object]') return true;
    return types.isBoxedPrimitive(a)
      ? Object.is(a.valueOf(), b.valueOf())
      : tagOf(a) !== '[object URL]' || a.href === b.href;
  }

  #sameElements(a, b) {
    if (a.length !== b.length) return false;
    let index = 0;
    for (; index in a && index in b; index++) if (!this.equal(a[index], b[index])) return false;
    // An array with holes may be far longer than it has elements.
    return index >= a.length || this.#sameKeys(a, b, Object.keys(a).slice(index), Object.keys(b).slice(index));
  }

  #hasSubsequence(a, b) {
    return (
      a.reduce((found, value) => (found < b.length && this.equal(value, b[found]) ? found + 1 : found), 0) === b.length
    );
  }

  // Entries with the same key are paired at once, and the others by trying each.
  #sameEntries(a, b) {
    const isPaired = (key) => a.has(key) && b.has(key) && (!a.get || this.equal(a.get(key), b.get(key)));
    const paired = new Set([...b.keys()].filter(isPaired));
    const [spare, wanted] = [a, b].map((side) => [...side.entries()].filter(([key]) => !paired.has(key)));
    return wanted.every(([key, value]) => {
      const index = spare.findIndex((entry) => this.equal(entry[0], key) && (!a.get || this.equal(entry[1], value)));
      return index >= 0 && spare.splice(index, 1);
    });
  }

  #sameKeys(a, b, actual, expected) {
    if (!this.#sameSize(actual.length, expected.length)) return false;
    return expected.every(
      (key, index) => (actual[index] === key || isEnumerable(a, key)) && this.equal(a[key], b[key]),
    );
  }

  #sameProperties(a, b) {
    return this.#sameKeys(a, b, namedKeys(a, this.isStrict), namedKeys(b, this.isStrict));
  }
}

return {
  isDeepEqual: (a, b) => new Comparison(false, false).equal(a, b),
  isDeepStrictEqual: (a, b) => new Comparison(true, false).equal(a, b),
  isPartialDeepStrictEqual: (a, b) => new Comparison(true, true).equal(a, b),
};
