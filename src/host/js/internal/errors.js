// Errors with Node's codes, and the checks of arguments that throw them.
'use strict';
const { wrongType, inspect } = require('native/console');

const coded = (Class, code, message) => Object.assign(new Class(message), { code });

function expectType(name, type, value) {
  if (typeof value !== type) wrongType(name, `of type ${type}`, value);
  return value;
}

function outOfRange(name, range, value) {
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${inspect(value)}`;
  throw coded(RangeError, 'ERR_OUT_OF_RANGE', message);
}

function expectInteger(name, value, least, most) {
  if (!Number.isInteger(expectType(name, 'number', value))) outOfRange(name, 'an integer', value);
  if (value < least || value > most) outOfRange(name, `>= ${least} and <= ${most}`, value);
  return value;
}

function wrongValue(name, value) {
  throw coded(TypeError, 'ERR_INVALID_ARG_VALUE', `The argument '${name}' is invalid. Received ${inspect(value)}`);
}

// Stands for a function that is out of reach here. Packages import many that they never call.
const unsupported = (name) =>
  function () {
    throw coded(Error, 'ERR_FEATURE_UNAVAILABLE_ON_PLATFORM', `${name} is not supported by Grivet`);
  };

// prettier-ignore
const legacyCodes = {
  __proto__: null,
  IndexSizeError: 1, InvalidCharacterError: 5, NotFoundError: 8, NotSupportedError: 9, InvalidStateError: 11,
  SyntaxError: 12, TypeMismatchError: 17, AbortError: 20, QuotaExceededError: 22, TimeoutError: 23, DataCloneError: 25,
};

class DOMException extends Error {
  #name;

  constructor(message = '', name = 'Error') {
    super(message, typeof name === 'object' ? name : undefined);
    this.#name = `${name?.name ?? name}`;
    Error.captureStackTrace(this);
    this.stack = this.stack.replace(/^Error/, this.#name);
  }

  get name() {
    return this.#name;
  }
  get code() {
    return legacyCodes[this.#name] ?? 0;
  }
  get [Symbol.toStringTag]() {
    return 'DOMException';
  }
}

function aborted(signal) {
  const error = new Error('The operation was aborted', { cause: signal?.reason });
  return Object.assign(error, { code: 'ABORT_ERR', name: 'AbortError' });
}

return { coded, wrongType, wrongValue, expectType, expectInteger, outOfRange, aborted, unsupported, DOMException };
