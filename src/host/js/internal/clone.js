// `structuredClone`.
'use strict';
const { classOf } = require('native/console');
const { types } = require('util');

const ERRORS = { __proto__: null, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };
const UNCLONABLE = ['WeakMap', 'WeakSet', 'WeakRef', 'FinalizationRegistry', 'Promise', 'Proxy'];

function refuse(value) {
  const text = typeof value === 'object' ? `#<${classOf(value)}>` : String(value);
  throw new (require('internal/errors').DOMException)(`${text} could not be cloned.`, 'DataCloneError');
}

function defineOwn(object, key, value, enumerable) {
  Object.defineProperty(object, key, { value, enumerable, writable: true, configurable: true });
}

function copyProperties(from, to, clone) {
  for (const key of Object.keys(from)) {
    if (key in to) defineOwn(to, key, clone(from[key]), true);
    else to[key] = clone(from[key]);
  }
}

function copyError(from, to, clone) {
  for (const key of ['stack', 'message', 'cause'])
    if (Object.hasOwn(from, key)) defineOwn(to, key, clone(from[key]), false);
}

// An object like `value`, and the function that fills it in if it has parts.
function shell(value, clone) {
  if (Array.isArray(value)) return [new Array(value.length), copyProperties];
  switch (classOf(value)) {
    case 'Date':
      return [new Date(value)];
    case 'RegExp':
      return [new RegExp(value.source, value.flags)];
    case 'Map':
      return [new Map(), (from, to) => from.forEach((entry, key) => to.set(clone(key), clone(entry)))];
    case 'Set':
      return [new Set(), (from, to) => from.forEach((entry) => to.add(clone(entry)))];
    case 'Error':
      return [new (ERRORS[value.name] ?? Error)(), copyError];
    case 'Object':
      return [{}, copyProperties];
  }
  if (types.isSharedArrayBuffer(value)) return [value];
  if (types.isArrayBuffer(value)) {
    const buffer = new ArrayBuffer(value.byteLength, {
      maxByteLength: value.resizable ? value.maxByteLength : undefined,
    });
    new Uint8Array(buffer).set(new Uint8Array(value.detached ? refuse(value) : value));
    return [buffer];
  }
  if (ArrayBuffer.isView(value)) {
    return [
      new globalThis[value[Symbol.toStringTag]](
        clone(value.buffer),
        value.byteOffset,
        value.length ?? value.byteLength,
      ),
    ];
  }
  return types.isBoxedPrimitive(value) ? [Object(clone(value.valueOf()))] : refuse(value);
}

function structuredClone(root, options) {
  const copies = new Map();

  function clone(value) {
    if (typeof value === 'function' || typeof value === 'symbol') refuse(value);
    if (typeof value !== 'object' || value === null) return value;
    if (copies.has(value)) return copies.get(value);
    if (UNCLONABLE.includes(classOf(value))) refuse(value);
    const [copy, fill] = shell(value, clone);
    copies.set(value, copy);
    fill?.(value, copy, clone);
    return copy;
  }

  const result = clone(root);
  for (const buffer of options?.transfer ?? []) buffer.transfer(0);
  return result;
}

return { structuredClone };
